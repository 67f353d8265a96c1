"""VocalTractLab's sound for a path, in time with a recording and on its pitch."""

from dataclasses import dataclass

import numpy as np
from scipy.fft import next_fast_len
from scipy.ndimage import minimum_filter1d

from vtlive.audio.mfcc import HOP, SAMPLE_RATE, band_level_db
from vtlive.fit.original import TONE_FIT, Original, log_bands, tone_curves
from vtlive.fit.target_approximation import Targets
from vtlive.learn.vtl_sound import synthesize

_MOST_BOOST_DB = 24.0  # of one frame over the voiced ones; more would make a closure's rumble into noise


@dataclass(frozen=True)
class Resynthesis:
    """Targets, tried on the real synthesizer."""

    targets: Targets
    samples: np.ndarray  # at 16 kHz, as many as the original has
    error: float  # of those samples
    tone_db: np.ndarray  # (knots,): the tone control's setting
    raw_bands: np.ndarray  # (T, 40): log band powers before tone and loudness were matched


def attempt(original: Original, targets: Targets) -> Resynthesis:
    """Say the targets with the original's pitch, voicing, loudness and tone. Every method is judged by this."""
    path = targets.path(len(original)).detach().numpy()
    raw = synthesize(path, original.pitch_hz, original.voiced, original.breathing, targets.warp)
    raw = raw[: len(original.samples)]
    raw_bands = log_bands(raw)
    tone = (original.bands - raw_bands)[original.speech].mean(0) @ TONE_FIT
    size = next_fast_len(len(raw) + 1024, real=True)
    response = np.exp(tone_curves(np.fft.rfftfreq(size, 1 / SAMPLE_RATE)) @ tone / 2)
    toned = np.fft.irfft(np.fft.rfft(raw, size) * response, size)[: len(raw)]

    gain_db = original.level_db - band_level_db(np.exp(log_bands(toned)))
    usual_db = np.median(gain_db[original.voiced if original.voiced.any() else original.speech])
    # A frame may not be raised far above its neighbours, or the edge of a vowel that it overlaps would click.
    gain_db = np.minimum(gain_db, np.minimum(usual_db + _MOST_BOOST_DB, minimum_filter1d(gain_db, 3) + 9))
    gain = 10 ** (np.interp(np.arange(len(raw)) / HOP, np.arange(len(gain_db)), gain_db) / 20)
    samples = (toned * gain).astype(np.float32)
    samples /= max(1.0, float(np.abs(samples).max()) / 0.99)
    return Resynthesis(targets, samples, original.error(log_bands(samples)), tone * 10 / np.log(10), raw_bands)
