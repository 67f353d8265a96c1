"""Sound at another speed and the same pitch."""

import sys
from collections.abc import Iterable, Iterator

import numpy as np

_GRAIN_S = 0.024
_REACH_S = 0.006  # either way, which spans a period of a low voice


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
