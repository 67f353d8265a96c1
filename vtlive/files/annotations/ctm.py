"""CTM: `recording channel start_s duration_s label`. Each recording's channel is a tier."""

from collections.abc import Iterator
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Declared, Entry, read_fields, time_value


def read_ctm(path: Path) -> Iterator[Entry | Declared]:
    yield Declared(unit_s=1.0)
    for number, fields in read_fields(path, (";;", "#")):
        if len(fields) < 5:
            raise VtliveError(f"line {number}: expected a recording, a channel, a start, a duration and a label")
        start = time_value(fields[2], number)
        yield Entry(f"{fields[0]}:{fields[1]}", fields[4], start, start + time_value(fields[3], number), number)
