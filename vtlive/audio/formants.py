"""Formants by linear prediction."""

import numpy as np

from vtlive.audio.mfcc import BIN_HZ

_POLES = 10  # five formants under the ceiling
_APART = np.abs(np.arange(_POLES)[:, None] - np.arange(_POLES))
_LOWEST_HZ, _WIDEST_HZ = 200.0, 900.0
_WIDEST_TRACKED_HZ = 700.0  # a lone frame has no neighbours to outvote a false formant
_CEILINGS_HZ = np.geomspace(4200, 7800, 9)
_USUAL_CEILINGS = (120, 200, 260), (4800, 5700, 6400)  # at these pitches
_ROUGHNESS, _LOST = 10.0, 0.3


def resonances(spectra: np.ndarray, ceiling_hz: float, widest_hz: float = _WIDEST_HZ) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies and widths (T, 5) in hertz by linear prediction on power spectra (T, 257); NaN where fewer."""
    band = ceiling_hz >= BIN_HZ
    lags = np.fft.irfft(spectra[:, band] * (1 + (BIN_HZ[band] / 80) ** 2) + 1e-12)[:, : _POLES + 1]
    companion = np.tile(np.eye(_POLES, k=-1), (len(lags), 1, 1))
    matrix = lags[:, _APART] + 1e-7 * lags[:, :1, None] * np.eye(_POLES)
    companion[:, 0] = np.linalg.solve(matrix, lags[:, 1:, None])[..., 0]
    poles, top_hz = np.linalg.eigvals(companion), BIN_HZ[band][-1]
    hertz, width_hz = np.angle(poles) * top_hz / np.pi, -np.log(np.abs(poles) + 1e-12) * 2 * top_hz / np.pi
    hertz[(hertz < _LOWEST_HZ) | (width_hz > widest_hz) | (hertz > 0.98 * top_hz)] = np.nan
    order = np.argsort(hertz, axis=1)[:, :5]
    return np.take_along_axis(hertz, order, 1), np.take_along_axis(width_hz, order, 1)


def formant_tracks_hz(spectra: np.ndarray, ceiling_hz: float) -> np.ndarray:
    """F1 to F3 (T, 3) of each frame by itself, under a ceiling that suits the speaker; NaN where fewer are found."""
    return resonances(spectra, ceiling_hz, _WIDEST_TRACKED_HZ)[0][:, :3]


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
