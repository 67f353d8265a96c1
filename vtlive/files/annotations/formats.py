"""The table of annotation formats. To add one, write its module beside this one and give it a line."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vtlive.errors import VtliveError
from vtlive.files.annotations.bas import read_partitur
from vtlive.files.annotations.buckeye import read_buckeye
from vtlive.files.annotations.csv_table import has_header, read_csv
from vtlive.files.annotations.ctm import read_ctm
from vtlive.files.annotations.elan import read_eaf
from vtlive.files.annotations.elan_text import is_elan_text, read_elan_text
from vtlive.files.annotations.entry import Declared, Entry
from vtlive.files.annotations.festival import is_festival, read_festival
from vtlive.files.annotations.htk import read_htk
from vtlive.files.annotations.json_tree import read_json
from vtlive.files.annotations.mbrola import read_mbrola
from vtlive.files.annotations.textgrid import read_textgrid

Reader = Callable[[Path], Iterator[Entry | Declared]]


class Format(NamedTuple):
    suffixes: str
    read: Reader
    recognises: Callable[[Path], bool] | None = None  # with none, it takes what no other format of its suffix knows


FORMATS = (
    Format(".textgrid", read_textgrid),
    Format(".lab .phn .rec .mlf .segs .txt", read_festival, is_festival),
    Format(".txt", read_csv, has_header),
    Format(".txt", read_elan_text, is_elan_text),
    Format(".lab .phn .rec .mlf .segs .txt", read_htk),
    Format(".pho", read_mbrola),
    Format(".ctm", read_ctm),
    Format(".csv .tsv", read_elan_text, lambda path: is_elan_text(path) and not has_header(path)),
    Format(".csv .tsv", read_csv),
    Format(".json .jsonl", read_json),
    Format(".eaf", read_eaf),
    Format(".par", read_partitur),
    Format(".phones", read_buckeye),
)


def by_suffix(formats: Iterable[Format]) -> dict[str, list[Format]]:
    """Each suffix in lower case, with its formats in the order in which they are tried."""
    found: dict[str, list[Format]] = {}
    for each in formats:
        for suffix in each.suffixes.lower().split():
            found.setdefault(suffix, []).append(each)
    return {suffix: sorted(shared, key=lambda each: each.recognises is None) for suffix, shared in found.items()}


READERS = by_suffix(FORMATS)


def reader_of(path: Path) -> Reader:
    for each in READERS.get(path.suffix.lower(), ()):
        with suppress(VtliveError):  # if the fault is the file's, its own reader will say so
            if each.recognises is None or each.recognises(path):
                return each.read
    raise VtliveError(f"it is not a kind of annotation that vtlive reads: {' '.join(READERS)}")
