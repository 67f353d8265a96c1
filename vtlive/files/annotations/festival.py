"""Festival, MaryTTS and xwaves: a header, a line of just `#`, then `end_s colour label`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import NUMBER, Declared, Entry, read_fields, time_value

_HEADER_LINES = 30


def is_festival(path: Path) -> bool:
    head = [fields for _, fields in islice(read_fields(path), _HEADER_LINES)]
    if ["#"] not in head:
        return False
    # The second field is an end, not a colour, if the next line starts there.
    rows = [row for row in head[head.index(["#"]) :] if len(row) > 2 and row[0] != "#"]
    return not (len(rows) > 1 and rows[0][1] == rows[1][0] != rows[1][1])


def read_festival(path: Path) -> Iterator[Entry | Declared]:
    yield Declared(unit_s=1.0)
    lines, start = read_fields(path), 0.0
    if not any(fields == ["#"] for _, fields in lines):
        raise VtliveError("it has no line of just #, which ends the header")
    for number, fields in lines:
        if not fields[0].startswith("#"):
            if len(fields) < 2 or not NUMBER.fullmatch(fields[1]):
                raise VtliveError(f"line {number}: expected an end time, a colour number and a label")
            end = max(time_value(fields[0], number), 0.0)
            yield Entry("", "".join(fields[2:3]).partition(";")[0], start, end, number)
            start = end
