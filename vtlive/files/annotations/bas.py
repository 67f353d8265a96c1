"""BAS Partitur, as MAUS saves it: `MAU: first_sample further_samples word label`."""

from collections.abc import Iterator
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Declared, Entry, read_fields, time_value

_PHONE_TIERS = ("MAU:", "PHO:", "SAP:")


def read_partitur(path: Path) -> Iterator[Entry | Declared]:
    declared = Declared(counts_steps=True, usual_alphabet="xsampa", named_tiers=True)
    yield declared
    found = False
    for number, (key, *fields) in read_fields(path):
        if key == "SAM:" and fields and (rate := time_value(fields[0], number)) >= 1:
            yield declared._replace(unit_s=1 / rate)
        elif key in _PHONE_TIERS:
            if len(fields) < 4:
                raise VtliveError(f"line {number}: expected a first sample, a length, a word's number and a label")
            start, found = time_value(fields[0], number), True
            yield Entry(key[:-1], fields[3], start, start + time_value(fields[1], number) + 1, number)
    if not found:
        raise VtliveError("it has no timed phones (a MAU, PHO or SAP tier); align it with MAUS first")
