"""What every annotation reader yields, before labels are understood as phones."""

import math
from typing import NamedTuple

from vtlive.errors import VtliveError


class Entry(NamedTuple):
    tier: str  # empty in a format with one list of labels
    label: str
    start: float  # in the file's own unit
    end: float
    number: int  # of its line, row or item, for messages
    pitch_hz: float | None = None


class Declared(NamedTuple):
    """What the file, or its format, says of all its entries."""

    unit_s: float | None = None
    alphabet: str | None = None
    language: str | None = None
    named_tiers: bool = False  # names say what the tiers hold, rather than whose recording each is
    counted_in: str = "line"  # what an entry's number counts


def time_value(text: str, line: int) -> float:
    """A time in a format whose fields are parted by spaces, where a comma can only be a decimal mark."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise VtliveError(f"line {line}: {text[:40]!r} is not a time")
    return value
