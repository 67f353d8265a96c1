"""What every annotation reader yields, before labels are understood as phones."""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from vtlive.errors import VtliveError
from vtlive.files.table import Row
from vtlive.files.text import read_lines

NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,eE+-]*")
CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d\d?):(\d\d(?:[.,]\d+)?)")


class Entry(NamedTuple):
    tier: str  # empty in a format with one list of labels
    label: str
    start: float  # in the file's own unit
    end: float
    number: int  # of its line, row or item, for messages
    pitch_hz: float | None = None


class Declared(NamedTuple):
    """What the file, or its format, says of the tiers that follow."""

    unit_s: float | None = None
    counts_steps: bool = False  # its times are frames or samples, of a length that it does not give
    alphabet: str | None = None
    usual_alphabet: str | None = None  # settles what the labels leave open
    symbols: Mapping[str, str] = {}  # the format's own labels, as a phone map
    language: str | None = None
    named_tiers: bool = False  # names say what the tiers hold, rather than whose recording each is
    counted_in: str = "line"  # what an entry's number counts


def read_fields(path: Path, comments: tuple[str, ...] = ()) -> Iterator[Row]:
    """The lines of a format whose fields are parted by spaces."""
    for number, line in enumerate(read_lines(path), 1):
        if (fields := line.split()) and not fields[0].startswith(comments):
            yield number, fields


def time_value(text: str, line: int) -> float:
    """A time in which a comma can only be a decimal mark. One written as on a clock comes back in seconds."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        clock = CLOCK.fullmatch(text.replace(",", "."))
        value = 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3]) if clock else math.nan
    if not math.isfinite(value):
        raise VtliveError(f"line {line}: {text[:40]!r} is not a time")
    return value
