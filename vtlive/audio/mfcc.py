"""The features that the audio model hears: one set of MFCCs every 18 ms."""

from types import ModuleType
from typing import TypeVar

import numpy as np

SAMPLE_RATE = 16000
HOP = 288
WINDOW = 400
FFT = 512
BANDS = 40
LOW_HZ = 50.0
HIGH_HZ = 7800.0
COEFFICIENTS = 30
FLOOR = 1e-9  # about 13 dB under the rounding noise of 16-bit sound in the narrowest band

RECIPE = {
    "sample_rate": SAMPLE_RATE,
    "samples": "mono, full scale -1 to 1; no pre-emphasis, dither or gain control",
    "hop": HOP,
    "window": WINDOW,
    "framing": "frame k is samples hop*k - window/2 to hop*k + window/2 - 1, with zeros before the start",
    "taper": "periodic Hann: 0.5 - 0.5*cos(2*pi*n/window)",
    "fft": FFT,
    "power": "squared magnitude of the unscaled DFT of the tapered frame, zero-padded to fft",
    "bands": BANDS,
    "low_hz": LOW_HZ,
    "high_hz": HIGH_HZ,
    "mel": "2595*log10(1 + hz/700)",
    "filters": "triangles, straight in hertz with peak 1, on bands + 2 corners evenly spaced in mel",
    "floor": FLOOR,
    "log": "ln(band power + floor)",
    "coefficients": COEFFICIENTS,
    "dct": "orthonormal DCT-II, from c0; no liftering",
}

Array = TypeVar("Array")  # numpy's or torch's


def mel(hertz: np.ndarray | tuple[float, ...] | float) -> np.ndarray:
    """The mel scale, but for its factor."""
    return np.log1p(np.asarray(hertz) / 700)


BIN_HZ = np.fft.rfftfreq(FFT, 1 / SAMPLE_RATE)
_CORNERS_HZ = 700 * np.expm1(np.linspace(mel(LOW_HZ), mel(HIGH_HZ), BANDS + 2))
BAND_HZ = _CORNERS_HZ[1:-1]  # where each band peaks


def hann(length: int) -> np.ndarray:
    """The periodic Hann window, (length,)."""
    return (0.5 - 0.5 * np.cos(2 * np.pi * np.arange(length) / length)).astype(np.float32)


def mel_filters(warp: float = 1.0) -> np.ndarray:
    """Weights from a power spectrum to mel bands, (257, 40).

    Sound at f hertz is counted at `warp * f`, so a warp above 1 makes the speaker seem smaller.
    """
    bins = np.arange(FFT)
    heard_hz = bins * (SAMPLE_RATE / FFT) * warp
    weights = warp * np.stack([np.interp(heard_hz, _CORNERS_HZ[b : b + 3], [0, 1, 0]) for b in range(BANDS)], axis=1)
    # A warp below 1 reaches past the Nyquist frequency; the spectrum's mirror image keeps those bands from emptying.
    filters = np.zeros((FFT // 2 + 1, BANDS))
    np.add.at(filters, np.minimum(bins, FFT - bins), weights)
    return filters.astype(np.float32)


def _dct() -> np.ndarray:
    basis = np.sqrt(2 / BANDS) * np.cos(np.outer(np.arange(BANDS) + 0.5, np.arange(COEFFICIENTS)) * np.pi / BANDS)
    basis[:, 0] /= np.sqrt(2)
    return basis.astype(np.float32)


DCT = _dct()  # (BANDS, COEFFICIENTS)
FILTERS = mel_filters()
TAPER = hann(WINDOW)
_SCALED_TAPER = TAPER * FFT
# By Parseval, and because the triangles add up to 1: the sum of the bands times this is the frame's mean square.
_MEAN_SQUARE = np.full(BANDS, 2 / (FFT * float(TAPER @ TAPER)), np.float32)


def frame_count(samples: int) -> int:
    """How many frames have their instant inside that many samples."""
    return -(-samples // HOP)


def cut(samples: np.ndarray, length: int, count: int) -> np.ndarray:
    """A view of contiguous float32 samples as `count` windows a hop apart, (count, length)."""
    return np.ndarray((count, length), np.float32, samples, strides=(4 * HOP, 4))


def window_power(windows: np.ndarray) -> np.ndarray:
    """Power spectra (T, 257) of untapered windows (T, 400)."""
    # With the default norm numpy transforms float32 in double precision; the taper undoes this norm's 1 / FFT.
    spectra = np.fft.rfft(windows * _SCALED_TAPER, FFT, norm="forward")
    return np.square(np.abs(spectra))


def power_spectra(samples: np.ndarray) -> np.ndarray:
    """Power spectra (T, 257) of a whole 16 kHz recording (N,)."""
    padded = np.pad(np.asarray(samples, np.float32), WINDOW // 2)
    return window_power(cut(padded, WINDOW, frame_count(len(samples))))


def log_power(bands: Array, library: ModuleType = np) -> Array:
    """Of band powers (..., BANDS), which are power spectra times FILTERS. `library` is numpy or torch."""
    return library.log(library.add(bands, FLOOR))


def cepstra(bands: Array, library: ModuleType = np) -> Array:
    """The MFCCs (..., COEFFICIENTS) of band powers: one formula for serving and for training."""
    return log_power(bands, library) @ library.asarray(DCT)


def band_powers(samples: np.ndarray) -> np.ndarray:
    """(T, BANDS) of a whole 16 kHz recording."""
    return power_spectra(samples) @ FILTERS


def band_level_db(bands: np.ndarray) -> np.ndarray:
    """Level (T,) of floored band powers (T, 40), in dB from a mean square of 1."""
    return 10 * np.log10(bands @ _MEAN_SQUARE)


def level_db(mfcc: np.ndarray) -> np.ndarray:
    """Level (T,) in dBFS, estimated from MFCCs (T, COEFFICIENTS) alone."""
    # Senders compute their own MFCCs, and any finite ones must give a finite level.
    return band_level_db(np.exp(np.clip(mfcc @ DCT.T, -60, 60)))
