"""Everything that a mapping can send, by name. Each is worked out only when asked for, and once a frame."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from vtlive import FRAME_S
from vtlive.engine import Frames
from vtlive.tract import ARTICULATORS, CHANNELS, POINTS
from vtlive.tract.air import AirColumn, air_column, nasal_cm2
from vtlive.tract.channels import UNNAMED_VARIABLES
from vtlive.tract.cuts import CUTS, REGIONS

Range = tuple[float, float]
_ORAL_CUTS = CUTS - REGIONS["pharynx"]


class Moment:
    """One frame of one stream."""

    def __init__(self, stream: str, frames: Frames, row: int, final: bool) -> None:
        self.stream, self.frames, self.row, self.final = stream, frames, row, final
        self.index = frames.first + row
        self._channels: dict[str, float] = {}
        self._measured: dict[object, list[float]] = {}
        # Always the first release's eight, in their order, since a receiver counts its arguments.
        self.variables: list[float] = frames.tract_variables[row].tolist()
        if frames.variable_names != UNNAMED_VARIABLES:
            self.variables = list(map(self.channel, UNNAMED_VARIABLES))

    def channel(self, name: str) -> float:
        """A tract variable or a signal; NaN if the model lacks it."""
        if not self._channels:
            self._channels = self.frames.channels(self.row)
        return self._channels.get(name, math.nan)

    @cached_property
    def column(self) -> AirColumn | None:
        return air_column(self.frames.contours[self.row], self.frames.articulators, self.channel("lateral"))

    def of_column(self, read: Callable[[AirColumn, int], Any], sections: int, size: int) -> list[float]:
        """Some measure of the air column; NaN if the contours enclose none."""
        if (read, size) not in self._measured:
            column = self.column
            values = [math.nan] * size if column is None else np.ravel(read(column, sections)).tolist()
            self._measured[read, size] = values
        return self._measured[read, size]

    def contour(self, articulator: str) -> np.ndarray:
        """(50, 2); NaN if the model lacks it."""
        if articulator not in self.frames.articulators:
            return np.full((POINTS, 2), np.nan)
        return self.frames.contour(articulator)[self.row]


@dataclass(frozen=True)
class Signal:
    read: Callable[[Moment, int], Sequence[Any]]  # given the mapping's number of sections
    usual: Sequence[Range] = ()  # what `to` scales from by default; repeated along the values
    size: int = 1
    per_section: bool = False
    tag: Literal["f", "i", "s"] = "f"
    slow: bool = False  # needs the air column


def _one(read: Callable[[Moment], Any], usual: Range | None = None, tag: Literal["f", "i", "s"] = "f") -> Signal:
    return Signal(lambda moment, _: (read(moment),), [usual] if usual else (), tag=tag)


def channel_signal(name: str) -> Signal:
    usual = CHANNELS[name].usual if name in CHANNELS else None
    if name in UNNAMED_VARIABLES:
        column = UNNAMED_VARIABLES.index(name)
        return _one(lambda moment: moment.variables[column], usual)
    return _one(lambda moment: moment.channel(name), usual)


def _contour(name: str) -> Signal:
    return Signal(lambda moment, _: moment.contour(name).ravel().tolist(), _PICTURE_MM, 2 * POINTS)


def _air(read: Callable[[AirColumn, int], Any], usual: Sequence[Range], per_section: bool = False) -> Signal:
    size = len(usual)

    def measure(moment: Moment, sections: int) -> list[float]:
        return moment.of_column(read, sections, size * sections if per_section else size)

    return Signal(measure, usual, size, per_section, slow=True)


def _midi(pitch_hz: float) -> float:
    return 69 + 12 * math.log2(pitch_hz / 440) if pitch_hz > 0 else 0.0


def _amplitude(level_db: float) -> float:
    return 0.0 if level_db <= CHANNELS["level_db"].usual[0] else 10 ** (min(level_db, 0) / 20)


_PICTURE_MM = ((-110.0, 40.0), (-100.0, 50.0))  # a square, so that scaled contours keep their shape

SENDABLE: dict[str, Signal] = {
    "tv": Signal(
        lambda moment, _: moment.variables, [CHANNELS[name].usual for name in UNNAMED_VARIABLES], len(UNNAMED_VARIABLES)
    ),
    **{name: channel_signal(name) for name in CHANNELS},
    "pitch_midi": _one(lambda moment: _midi(moment.channel("pitch_hz")), (0, 127)),
    "amplitude": _one(lambda moment: _amplitude(moment.channel("level_db")), (0, 1)),
    "jaw_mm": _one(lambda moment: -float(moment.contour("lower-incisor")[:, 1].max()), (0, 12)),
    "tongue_front_mm": _one(lambda moment: float(moment.contour("tongue")[:, 0].max()), (-30, 5)),
    **{name: _contour(name) for name in ARTICULATORS},
    "area_cm2": _air(AirColumn.areas_cm2, [(0, 10)], per_section=True),
    "width_mm": _air(AirColumn.widths_mm, [(0, 30)], per_section=True),
    "centre_mm": _air(AirColumn.centre_mm, _PICTURE_MM, per_section=True),
    "length_mm": _air(lambda column, _: column.length_mm, [(140, 210)]),
    "formants_hz": _air(lambda column, _: column.formants_hz(), [(150, 950), (500, 2600), (1500, 3500), (2500, 4500)]),
    "narrowest_cm2": _air(lambda column, _: column.cut_areas_cm2[-_ORAL_CUTS:].min(), [(0, 3)]),
    "nasal_cm2": _one(lambda moment: nasal_cm2(moment.channel("VEL")), (0, 2)),
    "phone": _one(lambda moment: moment.frames.phones[moment.row], tag="s"),
    "stream": _one(lambda moment: moment.stream, tag="s"),
    "index": _one(lambda moment: moment.index, tag="i"),
    "time_s": _one(lambda moment: moment.index * FRAME_S),
    "final": _one(lambda moment: int(moment.final), (0, 1), tag="i"),
}
