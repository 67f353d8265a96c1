"""Sound in, one row of features every 18 ms out. Any chunking of the sound gives the same rows."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from vtlive.audio import mfcc
from vtlive.audio.mfcc import COEFFICIENTS, HOP, SAMPLE_RATE, WINDOW, frame_count
from vtlive.audio.pitch import PITCH_WINDOW, estimate_pitch
from vtlive.audio.resample import NO_SAMPLES, Resampler, check_rate, lag_s
from vtlive.errors import VtliveError

_BATCH = 96  # frames at a time: their spectra stay in the processor's cache
_LOUDEST = 1e10  # far above any real sample, even one left on a 32-bit integer's scale; its power fits float32


class Analysis(NamedTuple):
    mfcc: np.ndarray  # (T, COEFFICIENTS)
    pitch_hz: np.ndarray  # (T,) 0 where unvoiced
    voicing: np.ndarray  # (T,) 0 to 1; voiced above 0.5
    level_db: np.ndarray  # (T,) dBFS: a full-scale sine is -3

    @staticmethod
    def join(runs: Sequence["Analysis"]) -> "Analysis":
        return Analysis(*map(np.concatenate, zip(_NO_FRAMES, *runs, strict=True)))


_NO_WINDOWS = np.zeros((0, PITCH_WINDOW), np.float32)
_NO_FRAMES = Analysis(np.zeros((0, COEFFICIENTS), np.float32), NO_SAMPLES, NO_SAMPLES, NO_SAMPLES)


def check_samples(samples: np.ndarray) -> None:
    """Refuse samples that would turn the features, and so a model's state, into NaN."""
    if samples.size and not np.abs(samples).max() <= _LOUDEST:
        raise VtliveError("the sound holds samples that are NaN, infinite or absurdly large")


class Analyser:
    """The features of one stream. Frame k comes out as soon as the sound reaches 18k + 12.5 ms."""

    def __init__(self, sample_rate: int) -> None:
        check_rate(sample_rate)
        self.sample_rate = sample_rate
        self._resampler = None if sample_rate == SAMPLE_RATE else Resampler(sample_rate, SAMPLE_RATE)
        # From the start of the next frame's pitch window, which ends where its MFCC window does.
        self._held = np.zeros(PITCH_WINDOW - WINDOW // 2, np.float32)

    def push(self, samples: np.ndarray) -> Analysis:
        """Take mono samples (N,) and return the frames they complete. Refused samples change nothing."""
        return measure_each([self.windows(samples)])[0]

    def windows(self, samples: np.ndarray) -> np.ndarray:
        """The first half of `push`: the windows that the samples complete, (T, PITCH_WINDOW), for `measure_each`."""
        check_samples(samples)
        return self._advance(self._resampler.push(samples) if self._resampler else samples)

    def finish(self) -> Analysis:
        """End the stream: the remaining frames whose instant lies inside the sound."""
        rest = self._resampler.finish() if self._resampler else NO_SAMPLES
        owed = frame_count(len(self._held) + len(rest) - (PITCH_WINDOW - WINDOW // 2))
        frames = _measure(self._advance(np.pad(rest, (0, WINDOW // 2))))
        return Analysis(*(track[:owed] for track in frames))

    def _advance(self, samples: np.ndarray) -> np.ndarray:
        held = np.concatenate((self._held, samples), dtype=np.float32)
        count = (len(held) - PITCH_WINDOW) // HOP + 1
        if count <= 0:
            self._held = held
            return _NO_WINDOWS
        self._held = held[count * HOP :].copy()
        return mfcc.cut(held, PITCH_WINDOW, count)


def measure_each(runs: Sequence[np.ndarray]) -> list[Analysis]:
    """The features of several streams' windows, in one call: a lone frame costs several times one in a batch."""
    if len(runs) <= 1:
        return [_measure(windows) for windows in runs]
    cepstra, pitch_hz, voicing, levels_db = _measure(np.concatenate(runs))
    parts = (slice(*ends) for ends in pairwise(accumulate(map(len, runs), initial=0)))
    return [Analysis(cepstra[part], pitch_hz[part], voicing[part], levels_db[part]) for part in parts]


def _measure(windows: np.ndarray) -> Analysis:
    if not len(windows):
        return _NO_FRAMES
    if len(windows) > _BATCH:
        return Analysis.join([_measure(windows[first : first + _BATCH]) for first in range(0, len(windows), _BATCH)])
    bands = mfcc.window_power(windows[:, -WINDOW:]) @ mfcc.FILTERS
    return Analysis(mfcc.cepstra(bands), *estimate_pitch(windows), mfcc.band_level_db(bands + mfcc.FLOOR))


def samples_to_next_frame(taken: int, sample_rate: int) -> int:
    """How many more samples an Analyser that has taken so many needs to be sure of another frame."""
    first = WINDOW // 2 + lag_s(sample_rate, SAMPLE_RATE) * SAMPLE_RATE
    past = (taken * SAMPLE_RATE / sample_rate - first) % HOP
    return math.ceil((HOP - past) * sample_rate / SAMPLE_RATE)


def analyse(samples: np.ndarray, sample_rate: int) -> Analysis:
    """The features of a whole recording (N,)."""
    analyser = Analyser(sample_rate)
    seconds = [analyser.push(samples[first : first + sample_rate]) for first in range(0, len(samples), sample_rate)]
    return Analysis.join([*seconds, analyser.finish()])
