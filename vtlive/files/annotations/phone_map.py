"""A lab's own symbols: a file with a symbol and its phone on each line."""

import re
from contextlib import suppress
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.survey.spellings import shows_sampa
from vtlive.files.naming import naming
from vtlive.files.table import TableHeader, find_header, read_rows, separator_of
from vtlive.files.text import LOST_LETTERS, lost_letters, read_lines
from vtlive.phones import ALPHABETS, parse_phone
from vtlive.phones.alphabets import is_pause

_MAX_BYTES = 2**20
_HEADINGS = {
    "phone": ", ".join(f"(.* )?{name}" for name in ("ipa", "to", "target", "phone", "phoneme", "arpabet", "x?sampa")),
    "symbol": "(.* )?(symbol|label|from|source)s?, .+",
}


def _is_phone(text: str) -> bool:
    for alphabet in ALPHABETS:
        with suppress(VtliveError):
            return bool(parse_phone(text, alphabet))
    return False


def _is_comment(line: str) -> bool:
    """`#` is also a symbol that labs use, so a line that gives it a phone is no comment."""
    first, *rest = re.split(r"[\s,;]+", line.strip(" \t\n,;"))
    if first == "#":
        return not (rest and (is_pause(rest[0]) or (len(rest) == 1 and _is_phone(rest[0]))))
    return first.startswith("#") and len(first) > 3


def _is_header(header: TableHeader) -> bool:
    return len(header.at) == 2 and not _is_phone(header.cells[header.at["symbol"]])


def read_phone_map(path: Path) -> dict[str, str]:
    """Symbol to phone. The two are parted by spaces, a tab, a comma or a semicolon; a header is optional."""
    with naming(Path(path)):
        return _read(Path(path))


def _read(path: Path) -> dict[str, str]:
    lines = list(enumerate(read_lines(path, _MAX_BYTES), 1))
    comments = {number for number, line in lines if _is_comment(line)}
    separator = separator_of(path)
    if separator and any(separator in line for number, line in lines if number not in comments):
        rows = list(read_rows(path, separator))
    else:
        rows = [(number, line.split()) for number, line in lines if line.strip()]
    rows = [(number, cells) for number, cells in rows if number not in comments]
    symbol_at = min((next(at for at, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    header, body = find_header(rows, _HEADINGS, _is_header)
    symbol_at, phone_at = (header.at["symbol"], header.at["phone"]) if header else (symbol_at, symbol_at + 1)
    pairs = [
        (number, "".join(cells[symbol_at : symbol_at + 1]), "".join(cells[phone_at : phone_at + 1]))
        for number, cells in body
    ]
    in_sampa = any(shows_sampa(phone) and not is_pause(phone) for _, _, phone in pairs)
    phones: dict[str, str] = {}
    for number, symbol, phone in pairs:
        if not symbol:
            raise VtliveError(f"line {number} has no symbol")
        if (lost_letters(phone) or "?" in phone) and not (in_sampa and _is_phone(phone) and "??" not in phone):
            raise VtliveError(f"line {number}: {phone[:40]!r} {LOST_LETTERS}. For a glottal stop, write ʔ")
        if not phone or not _is_phone(phone):
            raise VtliveError(f"line {number}: {symbol[:40]!r} needs a phone or sil after it, not {phone[:40]!r}")
        if phones.setdefault(symbol, phone) != phone:
            raise VtliveError(f"line {number}: {symbol!r} was already given as {phones[symbol]!r}")
    if not phones:
        raise VtliveError("it has no line with a symbol and then its phone")
    return phones
