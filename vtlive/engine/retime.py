"""Frames at another speed."""

import math

import numpy as np

from vtlive.engine.frames import Frames


def interpolate(frames: Frames, positions: np.ndarray, first: int = 0) -> Frames:
    """The frames at fractional rows (N,). Phones and signals are the nearest frame's, since pitch jumps."""
    positions = np.clip(positions, 0, len(frames) - 1)
    before, after, nearest = (rounded(positions).astype(int) for rounded in (np.floor, np.ceil, np.rint))
    share = (positions - before).astype(np.float32)[:, None]
    variables = frames.tract_variables[before] * (1 - share) + frames.tract_variables[after] * share
    contours = frames.contours[before] + (frames.contours[after] - frames.contours[before]) * share[..., None, None]
    phones = [frames.phones[row] for row in nearest]
    names = frames.variable_names, frames.signal_names
    return Frames(first, frames.articulators, contours, variables, frames.signals[nearest], phones, None, *names)


class Retimer:
    """Takes consecutive runs from frame 0, and gives as frame k what frame k × speed showed."""

    def __init__(self, speed: float) -> None:
        self._speed, self._given = speed, 0
        self._last: Frames | None = None

    def push(self, run: Frames, final: bool = False) -> Frames:
        """The frames that a run completes, which may be none. After a final run they end with its last pose."""
        known, self._last = run if self._last is None else Frames.join([self._last, run]), run[-1:]
        first, reach = self._given, self._last.first / self._speed
        self._given = 1 + (max(first, math.ceil(reach - 1e-9)) if final else math.floor(reach + 1e-9))
        return interpolate(known, np.arange(first, self._given) * self._speed - known.first, first)
