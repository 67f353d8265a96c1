"""MBROLA's .pho: `phone duration_ms`, then pairs of a position in per cent and a pitch."""

import re
from collections.abc import Iterator
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import NUMBER, Declared, Entry, time_value
from vtlive.files.text import read_lines

_RATIO = re.compile(r";;\s*([TF])\s*=\s*(\S+)")


def read_mbrola(path: Path) -> Iterator[Entry | Declared]:
    yield Declared(unit_s=0.001, usual_alphabet="xsampa")
    start, ratios = 0.0, {"T": 1.0, "F": 1.0}
    for number, line in enumerate(read_lines(path), 1):
        if ratio := _RATIO.match(line.strip()):
            ratios[ratio[1]] = time_value(ratio[2], number)
        label, *fields = line.partition(";")[0].split() or ["#"]
        if label == "#" and not (fields and NUMBER.fullmatch(fields[0])):
            continue
        if not fields:
            raise VtliveError(f"line {number}: expected a phone and its duration in milliseconds")
        end = start + time_value(fields[0], number) * ratios["T"]
        pitches = [float(value) for value in re.findall(r"\d+(?:\.\d+)?(?:[eE][-+]?\d+)?", " ".join(fields[1:]))[1::2]]
        yield Entry("", label, start, end, number, ratios["F"] * sum(pitches) / len(pitches) if pitches else None)
        start = end
