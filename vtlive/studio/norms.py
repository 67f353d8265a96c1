"""The formants of American English vowels in real speech, and how likely a spoken vowel is to be each of them.

A vowel is measured as ten logarithms: F1 to F3 at three instants, then the voice's pitch. A speaker shifts all of
their vowels alike, by four numbers: one for each formant and one for pitch. recipes/vowel_norms.py fits it all.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from vtlive.audio.formants import formants_hz
from vtlive.engine.model_json import Provenance
from vtlive.phones import Segment
from vtlive.phones.chart import ORGAN

FILE = Path(__file__).with_name("norms.json")
FORMAT_VERSION = 1
VOWELS = ("i", "ɪ", "eɪ", "ɛ", "æ", "ɑ", "ɔ", "oʊ", "ʊ", "u", "ʌ", "ɝ", "aɪ", "aʊ", "ɔɪ")
NEIGHBOURS = ("lips", "tip", "body", "palatal", "w", "r", "l", "nasal")
SHIFTS = np.r_[np.tile(np.eye(4)[:3], (3, 1)), np.eye(4)[3:]]  # (10, 4): a speaker's four numbers to the ten
MIDDLE = slice(3, 6)
TAILS = 6  # Student's degrees of freedom: a tracker sometimes takes one formant for another
_INSTANTS = (0.25, 0.5, 0.75)
# Running speech fronts u. Said with care it may be as far back as in Peterson and Barney (1952), which is as right.
_BACK_U = np.log(910 / 1150) * SHIFTS[:, 1]


class StoredNorms(msgspec.Struct):
    format_version: int
    about: str
    means: list[list[float]]  # (vowels, 10), of a slow vowel between neutral sounds
    neighbours: list[list[list[float]]]  # (vowels, before and after × NEIGHBOURS, 10), added to the means
    scatter: list[list[list[float]]]  # (vowels, 10, 10), within a speaker
    speakers: list[list[float]]  # (4, 4), between speakers
    provenance: Provenance | None = None


class VoiceEstimate(NamedTuple):
    """What is known of a speaker's four numbers."""

    shift: np.ndarray  # (4,)
    doubt: np.ndarray  # (4, 4), its covariance


def measure_vowel(spectra: np.ndarray, pitch_hz: float, start: float, end: float) -> np.ndarray:
    """(10,) for the vowel between two fractional rows of spectra (T, 257); NaN where a formant is lost."""
    side = 2 if end - start > 8 else 1
    rows = [min(round(start + share * (end - start)), len(spectra) - 1) for share in _INSTANTS]
    found = [formants_hz(spectra[max(row - side, 0) : row + side + 1], pitch_hz) for row in rows]
    return np.log(np.r_[*found, pitch_hz])


def steady(measured: np.ndarray) -> np.ndarray:
    """The same vowel (10,) with its middle alone known, as the median of its instants."""
    instants = np.sort(measured[:-1].reshape(3, 3), axis=0)  # NaN sorts last
    return np.r_[[np.nan] * 3, np.where(np.isnan(instants[1]), instants[0], instants[1]), [np.nan] * 3, measured[-1]]


def context(before: Segment | None, after: Segment | None) -> np.ndarray:
    """Which kinds of consonant stand on each side, as flags (2 × NEIGHBOURS,)."""
    return np.array([_kind(segment) == kind for segment in (before, after) for kind in NEIGHBOURS], float)


def _kind(segment: Segment | None) -> str:
    if segment is None or segment.manner in ("pause", "vowel"):
        return ""
    if segment.place in ("postalveolar", "palatal"):
        return "palatal"
    if segment.manner == "approximant":
        return "l" if segment.lateral else "w" if segment.rounding == 1 else "r"
    return "nasal" if segment.manner == "nasal" and segment.place != "bilabial" else ORGAN[segment.place]


class Norms:
    def __init__(self, stored: StoredNorms) -> None:
        self._means, self._neighbours, self.scatter = map(np.array, (stored.means, stored.neighbours, stored.scatter))
        self.anyone = VoiceEstimate(np.zeros(4), np.array(stored.speakers))

    def means(self, around: np.ndarray) -> np.ndarray:
        """(vowels, 10) in a context."""
        return self._means + around @ self._neighbours

    def usual_f3_hz(self, pitch_hz: float) -> float:
        """Of a vowel without r, in a voice of this pitch."""
        usual, doubt = np.median(self._means, axis=0), self.anyone.doubt
        return float(np.exp(usual[5] + doubt[2, 3] / doubt[3, 3] * (np.log(pitch_hz) - usual[-1])))

    def misfits(self, measured: np.ndarray, means: np.ndarray, voice: VoiceEstimate) -> np.ndarray:
        """Twice the negative log likelihood of a measured vowel (10,) under each vowel, (vowels,).

        Accents differ in how far a vowel glides, so where it lies counts for as much as its whole course.
        """
        return (self._misfits(measured, means, voice) + self._misfits(steady(measured), means, voice)) / 2

    def _misfits(self, measured: np.ndarray, means: np.ndarray, voice: VoiceEstimate) -> np.ndarray:
        known, u = np.isfinite(measured), VOWELS.index("u")
        strays = (measured - SHIFTS @ voice.shift - np.r_[means, [means[u] + _BACK_U]])[:, known]
        spreads = (np.r_[self.scatter, self.scatter[u : u + 1]] + SHIFTS @ voice.doubt @ SHIFTS.T)[:, known][..., known]
        squared = (strays * np.linalg.solve(spreads, strays[..., None])[..., 0]).sum(1)
        misfits = (TAILS + known.sum()) * np.log1p(squared / TAILS) + np.linalg.slogdet(spreads)[1]
        misfits[u] = min(misfits[u], misfits[-1])
        return misfits[:-1]


@cache
def load_norms() -> Norms:
    return Norms(msgspec.json.decode(FILE.read_bytes(), type=StoredNorms))
