"""The Buckeye corpus's .phones: xwaves labels in ARPAbet, with nasal vowels and events of its own."""

import re
from collections.abc import Iterator
from pathlib import Path

from vtlive.files.annotations.entry import Declared, Entry
from vtlive.files.annotations.festival import read_festival
from vtlive.phones.alphabets import ARPABET_VOWELS

_EVENT = re.compile(r"\{.*|(?i:VOCNOISE|IVER|LAUGH|CUTOFF|ERROR|EXCLUDE|HESITATION).*|null")
_SYMBOLS = {
    **{f"{name.lower()}n": f"{ipa[0]}\u0303{ipa[1:]}" for name, ipa in ARPABET_VOWELS.items()},
    "tq": "ʔ",
    "UNKNOWN": "spn",
}


def read_buckeye(path: Path) -> Iterator[Entry | Declared]:
    for entry in read_festival(path):
        if isinstance(entry, Declared):
            yield entry._replace(usual_alphabet="arpabet", symbols=_SYMBOLS)
        else:
            label = entry.label.removesuffix("+1")
            yield entry._replace(label=f"<{label.strip('{}<>')}>" if _EVENT.fullmatch(label) else label)
