"""Timed phones laid end to end as the teacher reads them, and the rows of its table that each segment draws on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from vtlive import FRAME_S
from vtlive.phones.segment import PAUSE, Phone, Segment, TimedPhone

REACH = 6  # segments on each side that may shape a frame
_BETWEEN_S = 2.0  # of silence between utterances


class Unit(NamedTuple):
    """A segment, with the names of the rows whose fitted corrections apply to it, general before particular."""

    segment: Segment
    rows: tuple[str, ...]


def _quality(vowel: Segment) -> str:
    rhotic = " rhotic" if vowel.rhotic else ""
    return f"height {vowel.height:.2f} back {vowel.backness:.2f} round {vowel.rounding:.1f}{rhotic}"


def _rows(segment: Segment, phone: Phone, before_vowel: bool) -> tuple[str, ...]:
    if segment.manner == "pause":
        return ("pause",)
    if segment.manner == "vowel":
        name = f"{'English ' if segment.english else ''}vowel {_quality(segment)}"
        rows = [name]
        if segment.english and len(phone.segments) == 2 and phone.segments[1].glide:
            other = phone.segments[0 if segment.glide else 1]
            rows.append(f"{name} {'from' if segment.glide else 'to'} {_quality(other)}")
        return (*rows, f"{name} weak") if segment.english and segment.weak else tuple(rows)
    marks = ["sibilant"] * segment.sibilant + ["lateral"] * segment.lateral
    if segment.manner == "approximant":
        marks += ["rounded"] * (segment.rounding > 0) + ["dark"] * (segment.lateral and segment.secondary == "velar")
    kind = "closure" if segment.manner in ("stop", "nasal", "release") else segment.manner
    rows = [" ".join([segment.place, *marks, kind])]
    rows.append(" ".join([segment.place, *marks, "voiced" if segment.voiced else "voiceless", segment.manner]))
    if segment.english:
        rows.append(f"English {rows[-1]} {'before a vowel' if before_vowel else 'elsewhere'}")
    return tuple(rows)


def _pieces(timed: TimedPhone, start_s: float) -> Iterable[tuple[Segment, float]]:
    phone, duration_s = timed.phone, timed.duration_ms / 1000
    if not phone.trill:
        return zip(phone.segments, start_s + duration_s * np.cumsum(phone.shares), strict=True)
    first = np.ceil(start_s / FRAME_S - 1e-6) + 0.5  # a trill's beats are centred on frames, as the timeline's are
    ends = [*np.arange(first * FRAME_S, start_s + duration_s, FRAME_S), start_s + duration_s]
    return ((phone.segments[turn % len(phone.segments)], end) for turn, end in enumerate(ends))


class SegmentSequence:
    """Any number of utterances on one time axis. Each begins on a frame, at `origins_s`."""

    def __init__(self, utterances: Iterable[Sequence[TimedPhone]]) -> None:
        numbers = {Unit(PAUSE.segments[0], ("pause",)): 0}
        units, ends, origins, beats = [0] * REACH, [0.0] * REACH, [], [False] * REACH

        def add(unit: Unit, end_s: float, beat: bool = False) -> None:
            number = numbers.setdefault(unit, len(numbers))
            if number == 0 == units[-1] and len(units) > REACH:
                ends[-1] = end_s
            elif end_s > ends[-1]:
                units.append(number)
                ends.append(end_s)
                beats.append(beat)

        silence = next(iter(numbers))
        for phones in utterances:
            origins.append(round((ends[-1] + _BETWEEN_S) / FRAME_S) * FRAME_S)
            add(silence, origins[-1])
            for timed, after in zip(phones, [*phones[1:], None], strict=False):
                before_vowel = after is not None and after.phone.segments[0].manner == "vowel"
                for segment, end_s in _pieces(timed, ends[-1]):
                    add(Unit(segment, _rows(segment, timed.phone, before_vowel)), end_s, timed.phone.trill)
        add(silence, ends[-1] + _BETWEEN_S)
        self.units = list(numbers)
        self.origins_s = np.array(origins)
        self.unit = np.array(units + [0] * REACH)  # of each segment
        self.end_s = np.array(ends + [ends[-1]] * REACH)
        self.start_s = np.r_[0.0, self.end_s[:-1]]
        self.beat = np.array(beats + [False] * REACH)  # part of a trill

    def at(self, time_s: np.ndarray) -> np.ndarray:
        """The number of the segment that holds each instant."""
        return np.clip(np.searchsorted(self.end_s, time_s, side="right"), REACH, len(self.unit) - REACH - 1)
