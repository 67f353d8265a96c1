"""What is measured on the sound itself: formants, bandwidth and clipping."""

import numpy as np

from vtlive.audio.mfcc import FFT, SAMPLE_RATE, power_spectra
from vtlive.audio.resample import resample
from vtlive.studio.cutting import Take

_HZ = np.fft.rfftfreq(FFT, 1 / SAMPLE_RATE)
_POLES = 10  # five formants under the ceiling
_APART = np.abs(np.arange(_POLES)[:, None] - np.arange(_POLES))
_LOWEST_HZ, _WIDEST_HZ = 200.0, 900.0
_CEILINGS_HZ = np.geomspace(4200, 7800, 9)
_USUAL_CEILINGS = (120, 200, 260), (4800, 5700, 6400)  # at these pitches
_ROUGHNESS, _LOST = 10.0, 0.3
_MIDDLE_BAND, _HIGH_BAND = (_HZ > 2000) & (_HZ < 3400), (_HZ > 6000) & (_HZ < 7500)
_HIGH_UNDER_MIDDLE_DB, _HIGH_OVER_ROOM_DB = 30.0, 6.0
_LOW_BURST, _HIGH_BURST, _DULL_DB = (_HZ > 1200) & (_HZ < 3200), (_HZ > 3800) & (_HZ < 7500), 10.0
_FULL_SCALE, _CLIPPED_SHARE = 0.985, 0.003


def spectra_of(take: Take) -> np.ndarray:
    """Power spectra (T, 257), one for each of the take's frames."""
    return power_spectra(resample(*take, SAMPLE_RATE))


def resonances(spectra: np.ndarray, ceiling_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies and widths (T, 5) in hertz by linear prediction on power spectra (T, 257); NaN where fewer."""
    band = ceiling_hz >= _HZ
    lags = np.fft.irfft(spectra[:, band] * (1 + (_HZ[band] / 80) ** 2) + 1e-12)[:, : _POLES + 1]
    companion = np.tile(np.eye(_POLES, k=-1), (len(lags), 1, 1))
    matrix = lags[:, _APART] + 1e-7 * lags[:, :1, None] * np.eye(_POLES)
    companion[:, 0] = np.linalg.solve(matrix, lags[:, 1:, None])[..., 0]
    poles, top_hz = np.linalg.eigvals(companion), _HZ[band][-1]
    hertz, width_hz = np.angle(poles) * top_hz / np.pi, -np.log(np.abs(poles) + 1e-12) * 2 * top_hz / np.pi
    hertz[(hertz < _LOWEST_HZ) | (width_hz > _WIDEST_HZ) | (hertz > 0.98 * top_hz)] = np.nan
    order = np.argsort(hertz, axis=1)[:, :5]
    return np.take_along_axis(hertz, order, 1), np.take_along_axis(width_hz, order, 1)


def formants_hz(spectra: np.ndarray, pitch_hz: float) -> np.ndarray:
    """F1 to F3 (3,) of a few voiced frames' spectra (T, 257); NaN where one is not found.

    The speaker's size is unknown, so the analysis is the one whose formants are sharpest and steadiest.
    """
    hertz, width_hz = np.stack([resonances(spectra, ceiling_hz) for ceiling_hz in _CEILINGS_HZ], axis=1)[..., :4]
    typical = np.sort(hertz, axis=1)[:, (len(spectra) - 1) // 2]  # a median that a few lost frames do not spoil
    rough = np.nan_to_num(np.abs(np.log(hertz / typical[:, None])), nan=_LOST).mean((1, 2))
    broad = np.log(np.nan_to_num(width_hz[..., :3], nan=_WIDEST_HZ).clip(1, _WIDEST_HZ)).mean((1, 2))
    unusual = np.abs(np.log(_CEILINGS_HZ / np.interp(pitch_hz, *_USUAL_CEILINGS)))
    return typical[(_ROUGHNESS * rough + broad + unusual).argmin(), :3]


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
