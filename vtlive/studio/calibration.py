"""Fits the picture and the vowel gauge to one voice, from three vowels and a sentence.

It must not make an error look right. So a vowel that is heard as another is left out; no vowel is drawn or judged
with the help of its own sample; and the consonant gauges never see a calibration.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from vtlive.audio.formants import formants_hz
from vtlive.engine import Frames
from vtlive.errors import VtliveError
from vtlive.studio.acoustics import is_clipped
from vtlive.studio.contrasts import ACCENTED
from vtlive.studio.cutting import Take
from vtlive.studio.gauge import vowel_context, vowel_versions
from vtlive.studio.hearing import HeardTake
from vtlive.studio.mouth_shape import POSTURE, shape_of
from vtlive.studio.norms import SHIFTS, VOWELS, VoiceEstimate, load_norms
from vtlive.studio.practice_target import Models, Target
from vtlive.studio.vowel_space import held_pose

FORMAT_VERSION = 1
_MISHEARD = 6.0  # by this much another vowel fits better
_ACCENT = 0.2**2 * SHIFTS[:, :2] @ SHIFTS[:, :2].T  # how one vowel may stray while the voice's others do not
_SENTENCE_DOUBT = np.diag([0.06, 0.1]) ** 2  # of its F3 and pitch
_REACH_MM, _TRUST = 35.0, 1.0  # a sample corrects shapes this near to it, by TRUST / (1 + TRUST) of its error
_MOST_MM = 4.0


class Prompt(NamedTuple):
    how: str
    text: str
    vowel: Target | None


PROMPTS = (
    Prompt("Hold it for a second, as in “bee”", "eee", Target("eee", "i")),
    Prompt("Hold it for a second, as in “spa”", "aah", Target("aah", "ɑ")),
    Prompt("Hold it for a second, as in “boo”", "ooo", Target("ooo", "u")),
    Prompt("Now say", "We found a tiny puppy at home", None),
)


class VowelSample(msgspec.Struct):
    vowel: str
    strays: list[float]  # (10,) from the vowel's norm
    shape: list[float]
    contours: bytes  # float32 (articulators, 50, 2), as the audio model drew it


Answer = VowelSample | tuple[float, float] | None  # to a prompt: a vowel, the sentence, or nothing of use


class Calibration(msgspec.Struct):
    format_version: int
    model: str  # the fingerprint of the audio model; with another, only the formants still hold
    samples: list[VowelSample]
    sentence: tuple[float, float] | None  # how its log F3 and pitch stray from the norm

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @staticmethod
    def read(stored: bytes | None) -> "Calibration | None":
        found = msgspec.msgpack.decode(stored) if stored else None
        return msgspec.convert(found, Calibration) if found and found["format_version"] == FORMAT_VERSION else None

    def without(self, vowel: str) -> "Calibration":
        return msgspec.structs.replace(self, samples=[sample for sample in self.samples if sample.vowel != vowel])

    def voice(self) -> VoiceEstimate:
        norms = load_norms()
        seen = [(SHIFTS, norms.scatter[VOWELS.index(each.vowel)] + _ACCENT, each.strays) for each in self.samples]
        seen += [(np.eye(4)[2:], _SENTENCE_DOUBT, list(self.sentence))] if self.sentence else []
        precision, pull = np.linalg.inv(norms.anyone.doubt), np.zeros(4)
        for sees, scatter, strays in seen:
            weights = sees.T @ np.linalg.inv(scatter)
            precision, pull = precision + weights @ sees, pull + weights @ strays
        return VoiceEstimate(np.linalg.solve(precision, pull), np.linalg.inv(precision))


class ShapeCorrection:
    """Moves the estimated shapes near each sample toward the model's own shape for that vowel."""

    def __init__(self, samples: Sequence[VowelSample], models: Models) -> None:
        self._anchors = np.array([sample.shape for sample in samples])
        wanted = np.array([held_pose(models.phonemes, sample.vowel, "en").contours.ravel() for sample in samples])
        errors = wanted - np.array([np.frombuffer(sample.contours, np.float32) for sample in samples])
        self._moves = np.linalg.solve(self._nearness(self._anchors) + np.eye(len(samples)) / _TRUST, errors)

    def _nearness(self, shapes: np.ndarray) -> np.ndarray:
        return np.exp(-((shapes[:, None] - self._anchors) ** 2).sum(2) / (2 * _REACH_MM**2))

    def apply(self, frames: Frames) -> Frames:
        moves = (self._nearness(shape_of(frames)[:, POSTURE]) @ self._moves).reshape(frames.contours.shape)
        # It fades as anything nears contact, so that it opens no closure and pushes nothing through the palate.
        gap_mm = np.fmin.reduce([frames.track(name) for name in ("LA", "TTCD", "TBCD")])
        room = np.clip(gap_mm, 0, _MOST_MM) / np.maximum(np.abs(moves).max((1, 2, 3)), _MOST_MM)
        return replace(frames, contours=(frames.contours + room[:, None, None, None] * moves).astype(np.float32))


def sample_of(heard: HeardTake, target: Target, models: Models) -> VowelSample | None:
    """None if it is not that vowel, as far as the gauge can tell without knowing the voice."""
    norms, versions, own = load_norms(), vowel_versions(target, models.phonemes), VOWELS.index(target.sound)
    rows = versions.rows_of(path := heard.align(versions)[0])
    measured, means = heard.vowel(versions, path), norms.means(vowel_context(target))
    if measured is None or not len(rows) or np.isnan(measured).any() or is_clipped(heard.take):
        return None
    misfits = norms.misfits(measured, means, norms.anyone)
    allowed = [VOWELS.index(vowel) for vowel in (ACCENTED - {"ɛ"} if target.sound in ACCENTED else [target.sound])]
    if misfits[allowed].min() > misfits.min() + _MISHEARD:
        return None
    middle = heard.frames[rows[len(rows) // 4] : rows[-1 - len(rows) // 4] + 1]
    shape = shape_of(middle)[:, POSTURE].mean(0).tolist()
    return VowelSample(target.sound, (measured - means[own]).tolist(), shape, middle.contours.mean(0).tobytes())


def _sentence_strays(heard: HeardTake) -> tuple[float, float] | None:
    """It has no r, so its F3 tells the size of the tract and little else."""
    rows = np.flatnonzero(heard.voiced & (heard.level_db > heard.level_db.max() - 10))
    if len(rows) < 15:
        return None
    f3_hz = [formants_hz(heard.spectra[part[:3]], heard.pitch_hz)[2] for part in np.array_split(rows, len(rows) // 4)]
    usual = np.median(load_norms().means(vowel_context(Target("", "ə"))), axis=0)
    strays = np.log([np.nanmedian(f3_hz), heard.pitch_hz]) - usual[[5, -1]]
    return (float(strays[0]), float(strays[1])) if np.isfinite(strays).all() else None


def calibrate(answers: Sequence[Answer], models: Models) -> Calibration:
    samples = [each for each in answers if isinstance(each, VowelSample)]
    if len(samples) < 2:
        raise VtliveError("Calibration needs two of the three vowels. Try again, or do without it.")
    sentence = next((each for each in answers if isinstance(each, tuple)), None)
    return Calibration(FORMAT_VERSION, models.audio.fingerprint, samples, sentence)


def answer(prompt: Prompt, take: Take, models: Models) -> Answer:
    """What a take tells of the voice; None if it was not what the prompt asked for."""
    heard = HeardTake(take, models.audio)
    return sample_of(heard, prompt.vowel, models) if prompt.vowel else _sentence_strays(heard)
