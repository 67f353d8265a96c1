"""Frames and sound at another speed."""

import math
import sys
from collections.abc import Iterable, Iterator

import numpy as np

from vtlive.engine.frames import Frames

_GRAIN_S = 0.024
_REACH_S = 0.006  # either way, which spans a period of a low voice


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


def stretch(samples: np.ndarray, sample_rate: int, speed: float) -> np.ndarray:
    """Mono samples (N,) at another speed and the same pitch, (N / speed,)."""
    return np.concatenate([np.zeros(0, np.float32), *stretch_blocks([samples], sample_rate, speed)])


def stretch_blocks(blocks: Iterable[np.ndarray], sample_rate: int, speed: float) -> Iterator[np.ndarray]:
    """`stretch` in bounded memory, the same for any split into blocks.

    Overlapping grains are each centred on their own instant, give or take the shift that best continues the last
    one's wave. FFmpeg's atempo does not centre them, and at quarter speed runs two video frames ahead of the picture.
    """
    hop, reach = round(_GRAIN_S / 2 * sample_rate), round(_REACH_S * sample_rate)
    window = np.hanning(2 * hop + 1)[:-1].astype(np.float32)
    coming, held, tail = iter(blocks), np.zeros(hop + reach, np.float32), np.zeros(hop, np.float32)
    at, taken, dropped, natural, count = 0, 0, 0, reach, sys.maxsize
    while at - hop < count:
        first = round(at * speed) - dropped
        while (missing := max(first + 2 * reach, natural) + 2 * hop - len(held)) > 0:
            if (block := next(coming, None)) is None:
                count, block = round(taken / speed), np.zeros(missing)
            else:
                taken += len(block)
            used = min(first, natural, len(held))
            held = np.concatenate([held[used:], block], dtype=np.float32)
            dropped, first, natural = dropped + used, first - used, natural - used
        near = held[first : first + 2 * (hop + reach)]
        energy = np.cumsum(np.r_[0, near**2])
        match = np.correlate(near, held[natural : natural + 2 * hop]) / np.sqrt(
            energy[2 * hop :] - energy[: -2 * hop] + 1e-9
        )
        start = first + (int(match.argmax()) if match.any() else reach)
        grain = window * held[start : start + 2 * hop]
        if at:
            yield (tail + grain[:hop])[: count - (at - hop)]
        at, natural, tail = at + hop, start + hop, grain[hop:]
