"""Praat's TextGrids, long, short or chronological, read a line at a time.

Praat itself reads only the numbers and quoted strings of a file and skips the rest. Doing the same covers every
tool's layout, keeps memory flat, and notices a file that was cut short.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Declared, Entry, time_value
from vtlive.files.text import MAX_LINE_LENGTH, read_lines

_VALUE = re.compile(r'"[^"]*(?:""[^"]*)*"|(?<![^\s=])[-+.]?\d[^\s"]*|!.*')


class _Values:
    def __init__(self, path: Path) -> None:
        self.line = 0
        self._values = self._read(path)

    def _read(self, path: Path) -> Iterator[str]:
        pending: list[str] = []  # a label may run over several lines
        length = 0
        for self.line, text in enumerate(read_lines(path), 1):
            if bool(pending) != (text.count('"') % 2 == 1) and (pending or not text.lstrip().startswith("!")):
                pending.append(text)
                length += len(text)
                if length > MAX_LINE_LENGTH:
                    raise VtliveError(f"line {self.line - len(pending) + 1}: a quotation mark is never closed")
                continue
            if pending:
                text, pending, length = "".join(pending) + text, [], 0
            for value in _VALUE.findall(text):
                if value[0] != "!":
                    yield value

    def next(self, required: bool = True) -> str:
        value = next(self._values, "")
        if required and not value:
            raise VtliveError(f"it ends at line {self.line}, before the TextGrid does: it was cut short")
        return value

    def text(self) -> str:
        value = self.next()
        if value[0] != '"':
            raise VtliveError(f"line {self.line}: expected text in quotation marks, not {value[:40]!r}")
        return value[1:-1].replace('""', '"')

    def time(self) -> float:
        return time_value(self.next(), self.line)


def read_textgrid(path: Path) -> Iterator[Entry | Declared]:
    values = _Values(path)
    kind = values.next(required=False)
    chronological = kind.startswith('"Praat chronological TextGrid')
    if not chronological and not (kind.startswith('"ooTextFile') and values.text() == "TextGrid"):
        raise VtliveError("it is not a TextGrid; in Praat, choose Save as text file")
    yield Declared(unit_s=1.0, named_tiers=True)
    values.time(), values.time()
    tiers: dict[str, bool] = {}  # whether each holds intervals
    for number in range(1, int(values.time()) + 1):
        intervals, name = values.text() == "IntervalTier", values.text().strip()
        name = name if name and name not in tiers else f"{name}#{number}"
        tiers[name] = intervals
        values.time(), values.time()
        for _ in range(0 if chronological else int(values.time())):
            yield from _entry(values, name, intervals)
    by_number = {str(number): tier for number, tier in enumerate(tiers.items(), 1)}
    while value := values.next(required=False):
        if not chronological or value not in by_number:
            raise VtliveError(f"line {values.line}: there are more intervals or tiers than the TextGrid says it has")
        yield from _entry(values, *by_number[value])


def _entry(values: _Values, tier: str, interval: bool) -> Iterator[Entry]:
    start = values.time()
    if interval:
        end = values.time()
        yield Entry(tier, values.text().strip(), start, end, values.line)
    else:
        values.text()
