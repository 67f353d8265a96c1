"""Formats with a label on each line: HTK, HTS, Festival, TIMIT, Audacity, MBROLA and CTM."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Declared, Entry, time_value
from vtlive.files.text import read_lines

_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,eE+-]*")
_IN_CONTEXT = re.compile(r"[^-+]+-([^-+]+)\+.+|[^-+]+-([^-+]+)|([^-+]+)\+[^-+]+")  # l-phone+r, l-phone, phone+r
_STATE = re.compile(r"\[(\d+)\]$")
_HEADER_LINES = 30
_MBROLA_RATIO = re.compile(r";;\s*([TF])\s*=\s*(\S+)")


def _fields(path: Path, comments: tuple[str, ...]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(read_lines(path), 1):
        if (fields := line.split()) and not fields[0].startswith(comments):
            yield number, fields


def read_labels(path: Path) -> Iterator[Entry | Declared]:
    """Festival's header ends with a line of just `#`; every other label file has a start and an end on each line."""
    head = [line.split() for line in islice(read_lines(path), _HEADER_LINES)]
    if ["#"] in head and not _has_start_and_end(head[head.index(["#"]) + 1 :]):
        return _read_festival(path, head.index(["#"]) + 1)
    return _read_htk(path)


def _has_start_and_end(rows: list[list[str]]) -> bool:
    """The second field is an end if the next line starts there. Festival has a colour in that place."""
    rows = [row for row in rows if len(row) > 2 and row[0] != "#"]
    return len(rows) > 1 and rows[0][1] == rows[1][0] != rows[1][1]


def _read_festival(path: Path, header_lines: int) -> Iterator[Entry | Declared]:
    yield Declared(unit_s=1.0)
    start = 0.0
    for number, fields in _fields(path, ("#",)):
        if number > header_lines:
            if len(fields) < 2 or not _NUMBER.fullmatch(fields[1]):
                raise VtliveError(f"line {number}: expected an end time, a colour number and a label")
            end = time_value(fields[0], number)
            yield Entry("", "".join(fields[2:3]).rstrip(";"), start, end, number)
            start = end


def _read_htk(path: Path) -> Iterator[Entry]:
    tier = ""
    held: Entry | None = None  # until it is known that the next line is not a later state of the same phone
    for number, fields in _fields(path, ("#", ";", "\\")):  # Audacity starts a line of frequencies with a backslash
        if len(fields) == 1 and fields[0].startswith(('"', ".")) and not _NUMBER.fullmatch(fields[0]):
            tier = fields[0].strip('"')  # a master label file names each utterance, and ends it with a full stop
            continue
        if len(fields) < 2 or not _NUMBER.fullmatch(fields[0]):
            raise VtliveError(
                f"line {number}: expected a start, an end and a label. Text with no times needs its sound: "
                "give the audio file, with --transcript"
            )
        start, end, label = time_value(fields[0], number), time_value(fields[1], number), "".join(fields[2:3])
        state = _STATE.search(label)
        if held and state and int(state[1]) > 2:  # HTS numbers a phone's states from 2
            held = held._replace(end=end)
            continue
        if held:
            yield held
        label = _STATE.sub("", label)
        context = None if label.lower() == "ax-h" or "_" in label.split("/")[0][:3] else _IN_CONTEXT.fullmatch(label)
        held = Entry(tier, context[context.lastindex or 0] if context else label, start, end, number)
    if held:
        yield held


def read_mbrola(path: Path) -> Iterator[Entry | Declared]:
    """`phone duration_ms`, then pairs of a position in per cent and a pitch."""
    yield Declared(unit_s=0.001)
    start, ratios = 0.0, {"T": 1.0, "F": 1.0}
    for number, line in enumerate(read_lines(path), 1):
        if ratio := _MBROLA_RATIO.match(line.strip()):
            ratios[ratio[1]] = time_value(ratio[2], number)
        label, *fields = line.partition(";")[0].split() or ["#"]
        if label == "#" and not (fields and _NUMBER.fullmatch(fields[0])):
            continue
        if not fields:
            raise VtliveError(f"line {number}: expected a phone and its duration in milliseconds")
        end = start + time_value(fields[0], number) * ratios["T"]
        pitches = [float(value) for value in re.findall(r"\d+(?:\.\d+)?", " ".join(fields[1:]))[1::2]]
        yield Entry("", label, start, end, number, ratios["F"] * sum(pitches) / len(pitches) if pitches else None)
        start = end


def read_ctm(path: Path) -> Iterator[Entry | Declared]:
    """`recording channel start_s duration_s label`. Each recording's channel is a tier."""
    yield Declared(unit_s=1.0)
    for number, fields in _fields(path, (";;", "#")):
        if len(fields) < 5:
            raise VtliveError(f"line {number}: expected a recording, a channel, a start, a duration and a label")
        start = time_value(fields[2], number)
        yield Entry(f"{fields[0]}:{fields[1]}", fields[4], start, start + time_value(fields[3], number), number)
