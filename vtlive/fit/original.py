"""The recording to imitate: its voice, its loudness, and how far another sound is from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_closing, binary_dilation, binary_opening, median_filter

from vtlive import FRAME_MS
from vtlive.audio.analysis import analyse
from vtlive.audio.mfcc import BAND_HZ, BANDS, DCT, HOP, WINDOW, band_powers, log_power, mel
from vtlive.audio.mfcc import SAMPLE_RATE as RATE
from vtlive.audio.pitch import PITCH_WINDOW
from vtlive.errors import VtliveError
from vtlive.phones.segment import TimedPhone

CEPSTRA = DCT[:, 1:13]  # the MFCCs that the error compares; c0 is only loudness
_RANGE_DB = 35  # below the loudest frame, within which a frame counts as speech
_ABOVE_NOISE_DB = 8
_SILENT_DB = -75
_PITCH_LAG = (PITCH_WINDOW - WINDOW) / 2 / HOP  # frames: the live tracker's window lies before its frame
# A tone control stands for the microphone and the voice's tilt. It is straight across F1 to F3, so it cannot fake them.
TONE_HZ = (100, 350, 3300, 4500, 6000, 7800)


def tone_curves(hertz: np.ndarray) -> np.ndarray:
    """How much each of the tone control's knots counts at some frequencies (N,), (N, knots)."""
    return np.stack([np.interp(mel(hertz), mel(TONE_HZ), knot) for knot in np.eye(len(TONE_HZ))], 1)


_CURVES = tone_curves(BAND_HZ)
_CENTRED = _CURVES - _CURVES.mean(0)
# From a difference in log band power to the knots that best remove it, (40, knots).
TONE_FIT = np.linalg.solve(_CENTRED.T @ _CENTRED + 0.02 * np.eye(len(TONE_HZ)), _CENTRED.T).T


def log_bands(samples: np.ndarray) -> np.ndarray:
    """Log mel band powers (T, 40) of 16 kHz sound."""
    return log_power(band_powers(samples))


@dataclass(frozen=True)
class Original:
    samples: np.ndarray  # (N,) at 16 kHz
    bands: np.ndarray  # (T, 40) log power
    level_db: np.ndarray  # (T,)
    pitch_hz: np.ndarray  # (T,), bridged across unvoiced frames
    voiced: np.ndarray  # (T,) bool
    speech: np.ndarray  # (T,) bool: the frames that the error counts

    def __len__(self) -> int:
        return len(self.bands)

    @property
    def duration_s(self) -> float:
        return len(self.samples) / RATE

    @property
    def breathing(self) -> np.ndarray:
        """Where the lungs push, (T,) bool: through speech and its closures, and a little to each side."""
        return binary_dilation(binary_closing(np.pad(self.speech, 12), np.ones(12))[12:-12], iterations=2)

    def error(self, bands: np.ndarray) -> float:
        """The summed squared difference in MFCCs 1 to 12 over the speech, for another sound's log bands (T, 40)."""
        return float(np.square((bands - self.bands)[self.speech] @ CEPSTRA).sum())

    def in_db(self, error: float) -> float:
        """An error as the root mean square difference between the smoothed spectra, whatever the sound's length."""
        return float(10 / np.log(10) * np.sqrt(error / (BANDS * self.speech.sum())))


def _steady_pitch(pitch_hz: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    """A pitch for every frame, leaving out the tracker's leaps of an octave."""
    at = np.flatnonzero(voiced & (pitch_hz > 0))
    if not len(at):
        return np.full(len(voiced), 120.0)
    octaves = np.log2(pitch_hz[at])
    kept = np.abs(octaves - median_filter(octaves, 9, mode="mirror")) < 0.35
    kept &= np.abs(octaves - np.quantile(octaves, 0.5, method="nearest")) < 0.9
    kept |= not kept.any()
    return 2 ** np.interp(np.arange(len(voiced)), at[kept] - _PITCH_LAG, octaves[kept])


def _near_phones(phones: Sequence[TimedPhone], frames: int) -> np.ndarray:
    ends_ms = np.cumsum([one.duration_ms for one in phones])
    spoken = np.array([*(bool(one.phone.symbol) for one in phones), False])
    return binary_dilation(spoken[np.searchsorted(ends_ms, np.arange(frames) * FRAME_MS, "right")], iterations=3)


def listen(samples: np.ndarray, phones: Sequence[TimedPhone] | None = None) -> Original:
    """Analyse 16 kHz sound (N,). What its phones call a pause is not speech, however loud."""
    heard = analyse(samples, RATE)
    if len(heard.mfcc) < 4:
        raise VtliveError("it is too short to fit: it must last 0.06 s or more")
    level_db = heard.level_db
    labelled = np.ones(len(level_db), bool) if phones is None else _near_phones(phones, len(level_db))
    if (loudest_db := float(level_db[labelled].max(initial=-np.inf))) < _SILENT_DB:
        raise VtliveError("it is silent" + ("" if labelled.all() else " wherever its segments have a phone"))
    # A clip may be all speech, so its quietest frames are taken for noise only if they are far below the loudest.
    noise_db = min(float(np.quantile(level_db, 0.05)), loudest_db - 25)
    speech = labelled & (level_db > max(loudest_db - _RANGE_DB, noise_db + _ABOVE_NOISE_DB))
    frames = np.arange(len(speech))
    voiced = (np.interp(frames + _PITCH_LAG, frames, heard.voicing) > 0.45) & speech
    voiced = binary_opening(binary_closing(np.pad(voiced, 2), np.ones(2)), np.ones(2))[2:-2]
    return Original(samples, log_bands(samples), level_db, _steady_pitch(heard.pitch_hz, voiced), voiced, speech)
