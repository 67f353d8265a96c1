"""ELAN's tab-delimited export: a tier, a participant, the start, end and duration in one form or several, a label."""

import math
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import CLOCK, NUMBER, Declared, Entry, time_value
from vtlive.files.table import Row, read_rows


def _is_time(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or CLOCK.fullmatch(cell))


def _rows(path: Path) -> Iterator[Row]:
    """Without the notes above them, or the names of files after them."""
    for number, cells in read_rows(path):
        if not cells[0].startswith(("#", "file:")):
            yield number, list(takewhile(lambda cell: not cell.lower().endswith(".eaf"), cells))


def _first_time(cells: list[str]) -> int | None:
    first = next((at for at, cell in enumerate(cells[:-2]) if _is_time(cell) and _is_time(cells[at + 1])), None)
    return first if first in (1, 2) else None


def is_elan_text(path: Path) -> bool:
    return _first_time(next(_rows(path), (0, []))[1]) is not None


def _unit_s(cell: str) -> float:
    return 0.001 if cell.isdigit() else 1.0


def read_elan_text(path: Path) -> Iterator[Entry | Declared]:
    number, cells = next(_rows(path))
    start_at, label_at = _first_time(cells) or 0, len(cells) - 1
    times_s = [time_value(cell, number) * _unit_s(cell) for cell in takewhile(_is_time, cells[start_at:label_at])]
    end_at = start_at + next((at for at, each in enumerate(times_s) if not math.isclose(each, times_s[0])), 1)
    yield Declared(unit_s=_unit_s(cells[end_at]), named_tiers=True)
    for number, cells in _rows(path):
        if len(cells) <= end_at or any(cells[label_at + 1 :]):
            raise VtliveError(f"line {number} is not laid out like the first")
        start, end = time_value(cells[start_at], number), time_value(cells[end_at], number)
        yield Entry(cells[0], "".join(cells[label_at:]), start, end, number)
