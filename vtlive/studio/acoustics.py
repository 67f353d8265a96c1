"""What is measured on the sound itself: bandwidth, bursts and clipping."""

import numpy as np

from vtlive.audio.mfcc import BIN_HZ, SAMPLE_RATE, power_spectra
from vtlive.audio.resample import resample
from vtlive.studio.cutting import Take

_MIDDLE_BAND, _HIGH_BAND = (BIN_HZ > 2000) & (BIN_HZ < 3400), (BIN_HZ > 6000) & (BIN_HZ < 7500)
_HIGH_UNDER_MIDDLE_DB, _HIGH_OVER_ROOM_DB = 30.0, 6.0
_LOW_BURST, _HIGH_BURST, _DULL_DB = (BIN_HZ > 1200) & (BIN_HZ < 3200), (BIN_HZ > 3800) & (BIN_HZ < 7500), 10.0
_FULL_SCALE, _CLIPPED_SHARE = 0.985, 0.003


def spectra_of(take: Take) -> np.ndarray:
    """Power spectra (T, 257), one for each of the take's frames."""
    return power_spectra(resample(*take, SAMPLE_RATE))


def is_wide_band(spectra: np.ndarray) -> bool:
    """Whether the speech in spectra (T, 257) reaches past 6 kHz, as a telephone's and many headsets' does not.

    Hiss that was added after the narrow channel does not count, since it does not rise with the speech.
    """
    high, middle = (10 * np.log10(spectra[:, band].mean(1) + 1e-14) for band in (_HIGH_BAND, _MIDDLE_BAND))
    loud = np.sort(high)[-3:][0]  # a click, which reaches everywhere, fills two frames at most
    return bool(loud > max(middle.max() - _HIGH_UNDER_MIDDLE_DB, np.percentile(high, 20) + _HIGH_OVER_ROOM_DB))


def has_dull_burst(spectra: np.ndarray) -> bool:
    """Whether the loudest noise in a stop's voiceless frames (T, 257) lies low, as that of k does and of t does not."""
    low, high = (spectra[:, band].sum(1) for band in (_LOW_BURST, _HIGH_BURST))
    return bool(len(spectra) and high.max() < low.max() * 10 ** (-_DULL_DB / 10))


def is_clipped(take: Take) -> bool:
    return bool((np.abs(take.samples) >= _FULL_SCALE).mean() > _CLIPPED_SHARE)
