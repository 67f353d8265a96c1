"""ELAN's tab-delimited export: a tier, a participant, the start, end and duration in one form or several, a label."""

import math
import unicodedata
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import CLOCK, NUMBER, Declared, Entry, time_value
from vtlive.files.table import Row, read_rows, separator_of

_SAMPLE_ROWS = 50


def _is_time(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or CLOCK.fullmatch(cell))


def _rows(path: Path) -> Iterator[Row]:
    """Without the notes above them, or the names of files after them."""
    for number, cells in read_rows(path):
        if any(cells[1:]) and not cells[0].startswith(("#", "file:")):
            yield number, list(takewhile(lambda cell: not cell.lower().endswith(".eaf"), cells))


def _times_at(cells: list[str]) -> range:
    """The columns of a row's times."""
    first = next((at for at, cell in enumerate(cells) if _is_time(cell)), 0)
    return range(first, first + len(list(takewhile(_is_time, cells[first:-1]))))


def is_elan_text(path: Path) -> bool:
    times_at = _times_at(next(_rows(path), (0, []))[1])
    return times_at.start in (1, 2) and len(times_at) > (1 if separator_of(path) == "\t" else 2)


def read_elan_text(path: Path) -> Iterator[Entry | Declared]:
    sample = list(islice(_rows(path), _SAMPLE_ROWS))
    number, cells = sample[0]
    label_at = max(at for _, each in sample for at, cell in enumerate(each) if cell)
    start_at, *later = _times_at(cells)
    start = time_value(cells[start_at], number)
    again = [at for at in later if any(math.isclose(time_value(cells[at], number), start * n) for n in (1, 1e3, 1e-3))]
    end_at = next((at for at in later if at not in again), later[0])
    yield Declared(unit_s=1.0 if ":" in cells[start_at] else None, named_tiers=True)
    for number, cells in _rows(path):
        if len(cells) <= end_at or any(cells[label_at + 1 :]):
            raise VtliveError(f"line {number} is not laid out like the first")
        start, end = time_value(cells[start_at], number), time_value(cells[end_at], number)
        yield Entry(unicodedata.normalize("NFKC", cells[0]), "".join(cells[label_at:]), start, end, number)
