"""A lab's own symbols: a file with a symbol and its phone on each line."""

import re
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.naming import naming
from vtlive.files.table import read_rows, separator_of
from vtlive.files.text import read_lines
from vtlive.phones import ALPHABETS, parse_phone
from vtlive.phones.alphabets import is_pause

_MAX_BYTES = 2**20
_HEADER_ROWS = 10  # a title may stand above the header
_PHONE_HEADINGS = ("ipa", "to", "target", "phone", "phoneme", "arpabet", "xsampa", "sampa")
_SYMBOL_HEADINGS = ("symbol", "label", "from", "source")


def _is_phone(text: str) -> bool:
    for alphabet in ALPHABETS:
        try:
            return bool(parse_phone(text, alphabet))
        except VtliveError:
            continue
    return False


def _is_comment(line: str) -> bool:
    """`#` is also a symbol that labs use, so a line that gives it a phone is no comment."""
    first, *rest = re.split(r"[\s,;]+", line.strip(" \t\n,;"))
    if first == "#":
        return not (rest and (is_pause(rest[0]) or (len(rest) == 1 and _is_phone(rest[0]))))
    return first.startswith("#") and len(first) > 3


def _header(cells: list[str]) -> tuple[int, int] | None:
    """The columns of the symbols and of their phones, if this row names them."""
    names = {at: cell.lower().replace("-", "").rpartition(" ")[2] for at, cell in enumerate(cells) if cell}
    phone_at = next((at for wanted in _PHONE_HEADINGS for at, name in names.items() if name == wanted), None)
    others = sorted((at for at in names if at != phone_at), key=lambda at: names[at] not in _SYMBOL_HEADINGS)
    if phone_at is None or not others or _is_phone(cells[others[0]]):
        return None
    return others[0], phone_at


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
    phone_at = symbol_at + 1
    for index, (_, cells) in enumerate(rows[:_HEADER_ROWS]):
        if header := _header(cells):
            rows, (symbol_at, phone_at) = rows[index + 1 :], header
            break
    phones: dict[str, str] = {}
    for number, cells in rows:
        symbol, phone = ("".join(cells[at : at + 1]) for at in (symbol_at, phone_at))
        if not symbol:
            raise VtliveError(f"line {number} has no symbol")
        if not phone or not _is_phone(phone):
            raise VtliveError(f"line {number}: {symbol[:40]!r} needs a phone or sil after it, not {phone[:40]!r}")
        if "?" in phone and path.suffix.lower() == ".csv":
            raise VtliveError(
                f"line {number}: '?' may be a letter lost in saving; save as CSV UTF-8, with ʔ for a stop"
            )
        if phones.setdefault(symbol, phone) != phone:
            raise VtliveError(f"line {number}: {symbol!r} was already given as {phones[symbol]!r}")
    if not phones:
        raise VtliveError("it has no line with a symbol and then its phone")
    return phones
