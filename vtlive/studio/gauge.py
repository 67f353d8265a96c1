"""How close an attempt is to its target, from 0 to 100.

Closeness is always against the sounds that might have been said instead, and 50 is halfway to the nearest of them.
Consonants are judged by the estimated shape of the mouth, and vowels by their formants.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vtlive.audio.formants import formants_hz
from vtlive.engine import Frames, Model
from vtlive.phones import Phone, parse_phone
from vtlive.studio import contrasts
from vtlive.studio.acoustics import has_dull_burst, is_clipped, is_wide_band
from vtlive.studio.hearing import HeardTake, WordVersions
from vtlive.studio.mouth_shape import shape_of
from vtlive.studio.norms import MIDDLE, SHIFTS, VOWELS, VoiceEstimate, context, load_norms, steady
from vtlive.studio.practice_target import Target

PASS = 70
_SURE_MISS = 35  # from here to PASS, a hint might be wrong
LEAST_CONFIDENCE, _LEAST_RANGE_DB, _FARTHEST_MM = 0.5, 15.0, 6.5
_MARGIN_AT_PASS = 1.5  # of a vowel's misfit over the next best vowel's
_POSITION_AT_PASS = 0.65  # of a consonant, on the way from its nearest substitute
_F3_OF_R_AND_W, _F3_WEIGHT, _STEADY_FRAMES = (0.65, 0.92), 0.6, 4  # as shares of the voice's usual F3
_FULL_MARGIN, _RARE_SUBSTITUTE = 12.0, 3.0
_STAND_INS = ("i", "ɪ", "eɪ", "æ", "ɑ", "oʊ", "ʊ", "u", "ʌ", "ɝ")  # enough vowels to find any vowel in a word
_HINTED_STEP = 0.08  # in log hertz
NARROW_BAND = "Too little sound above 6 kHz to judge this one. Calls and Bluetooth headsets cut it off."
UNLIKE = "That did not sound enough like the word to judge."


class Verdict(NamedTuple):
    score: float | None
    hint: str = ""
    doubt: str = ""  # why there is no score
    f3_hz: float | None = None


class Gauge(ABC):
    live = True  # whether it can follow a voice, or only judge afterwards

    def __init__(self, target: Target, versions: WordVersions) -> None:
        self.sound, self.needs_high_band = contrasts.practised_sound(target), target.segment.sibilant
        self.versions, self.shows_f3 = versions, self.sound in ("ɹ", "w", "ɝ")

    def judge(self, heard: HeardTake) -> Verdict:
        if is_clipped(heard.take):
            return Verdict(None, doubt="Too loud to judge. Move back from the microphone.")
        if heard.level_db.max() - np.percentile(heard.level_db, 5) < _LEAST_RANGE_DB and not self.needs_high_band:
            return Verdict(None, doubt="Too much noise to judge. Move closer to the microphone.")
        if self.needs_high_band and not is_wide_band(heard.spectra):
            return Verdict(None, doubt=NARROW_BAND)
        path, distance_mm = heard.align(self.versions)
        rows = self.versions.rows_of(path)
        if not len(rows) or distance_mm > _FARTHEST_MM:
            return Verdict(None, doubt=UNLIKE)
        if heard.frames.track("confidence")[rows].mean() < LEAST_CONFIDENCE:
            return Verdict(None, doubt="Not sure of that one: it was noisy, or very high in pitch.")
        verdict = self._judge(heard, path, rows)
        return verdict if verdict.score is not None and verdict.score < _SURE_MISS else verdict._replace(hint="")

    @abstractmethod
    def _judge(self, heard: HeardTake, path: np.ndarray, rows: np.ndarray) -> Verdict:
        """Given the model's row at each frame, and the frames of the practised sound."""

    @abstractmethod
    def closeness(self, frames: Frames, formants: np.ndarray | None) -> float | None:
        """Of the latest live frame, with its F1 to F3 and pitch (4,) if it is voiced."""


def _positions(shape: np.ndarray, right: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """Where a shape (D,) lies on the line from each wrong shape (W, D), at 0, to the best of the right (R, D), at 1."""
    lines = right[:, None] - wrong
    return (((shape - wrong) * lines).sum(2) / ((lines**2).sum(2) + 1e-6)).max(0)


def _score_at(position: float) -> float:
    return float(np.interp(position, (0, 0.5, _POSITION_AT_PASS, 1), (0, 50, PASS, 100)))


class ConsonantGauge(Gauge):
    def __init__(self, target: Target, model: Model) -> None:
        sound = contrasts.practised_sound(target)
        self._hints = contrasts.SUBSTITUTES[sound]
        right = ["ɹ", "ɻ"] if sound == "ɹ" else [sound]
        sounds = [parse_phone(each, "ipa", "en") for each in (*right, *self._hints)]
        super().__init__(target, WordVersions(model, target.phones, target.focus, sounds))
        self.live, self._right = target.segment.manner not in ("stop", "nasal"), len(right)
        after = target.phones[target.focus + 1 :]
        self._released_t = sound == "t" and bool(after) and after[0].segments[0].manner == "vowel"
        self._shapes = self.versions.features[..., :-1]
        middle = self.versions.middle_rows[target.focus]
        others = np.r_[0, np.delete(self.versions.middle_rows, target.focus)]
        poses, rest = self._shapes[:, middle], self._shapes[0, others]
        # The rest of the word must not move the live score, unless it is the same sound again.
        self._poses = np.r_[poses, rest[np.linalg.norm(rest - poses[0], axis=1) > 8]]

    def _judge(self, heard: HeardTake, path: np.ndarray, rows: np.ndarray) -> Verdict:
        said, shapes = heard.features[rows, :-1].ravel(), self._shapes[:, path[rows]].reshape(len(self._shapes), -1)
        positions = _positions(said, shapes[: self._right], shapes[self._right :])
        f3_hz = self._f3_hz(heard, rows)
        if f3_hz and heard.voiced[rows].sum() >= _STEADY_FRAMES:
            self._weigh_f3(positions, f3_hz, heard.pitch_hz)
        # In high voices the picture leans toward t, so the burst must not say otherwise.
        voiceless = heard.spectra[rows[~heard.voiced[rows]]]
        if self._released_t and _score_at(positions.min()) >= PASS and has_dull_burst(voiceless):
            return Verdict(None, doubt="Not sure of that one: the picture says t, but the burst was more like k.")
        return Verdict(_score_at(positions.min()), list(self._hints.values())[positions.argmin()], f3_hz=f3_hz)

    def _weigh_f3(self, positions: np.ndarray, f3_hz: float, pitch_hz: float) -> None:
        """In high voices the picture confuses r and w, each the other's first substitute, and F3 does not."""
        r_like = np.interp(f3_hz / load_norms().usual_f3_hz(pitch_hz), _F3_OF_R_AND_W, (1, 0))
        positions[0] += _F3_WEIGHT * ((r_like if self.sound == "ɹ" else 1 - r_like) - positions[0])

    def _f3_hz(self, heard: HeardTake, rows: np.ndarray) -> float | None:
        voiced = np.flatnonzero(heard.voiced)
        if not self.shows_f3 or len(voiced) < 3:
            return None
        nearest = voiced[np.argsort(np.abs(voiced - np.percentile(rows, 35)))[: np.clip(len(rows) // 2, 3, 5)]]
        f3_hz = formants_hz(heard.spectra[nearest], heard.pitch_hz)[2]
        return float(f3_hz) if np.isfinite(f3_hz) else None

    def closeness(self, frames: Frames, formants: np.ndarray | None) -> float | None:
        positions = _positions(shape_of(frames[-1:])[0], self._poses[: self._right], self._poses[self._right :])
        if self.shows_f3 and formants is not None:
            self._weigh_f3(positions, *formants[2:])
        return _score_at(positions.min())


def vowel_context(target: Target) -> np.ndarray:
    phones, at = target.phones, target.focus
    before = phones[at - 1].segments[-1] if at else None
    return context(before, phones[at + 1].segments[0] if phones[at + 1 :] else None)


def vowel_versions(target: Target, model: Model) -> WordVersions:
    """They do not depend on the vowel, so finding it cannot favour the target."""
    return _vowel_versions(model, target.phones[: target.focus], target.phones[target.focus + 1 :])


@lru_cache(maxsize=64)
def _vowel_versions(model: Model, before: tuple[Phone, ...], after: tuple[Phone, ...]) -> WordVersions:
    vowels = [parse_phone(each, "ipa", "en") for each in _STAND_INS]
    return WordVersions(model, (*before, vowels[0], *after), len(before), vowels)


class VowelGauge(Gauge):
    def __init__(self, target: Target, model: Model, voice: VoiceEstimate | None = None) -> None:
        super().__init__(target, vowel_versions(target, model))
        self._norms = load_norms()
        self._voice, self._means = voice or self._norms.anyone, self._norms.means(vowel_context(target))
        self._own, self.live = VOWELS.index(self.sound), len(self.sound) == 1
        alike = contrasts.MERGED if self.sound in contrasts.MERGED else {self.sound}
        self._rivals = np.array([at for at, vowel in enumerate(VOWELS) if vowel not in alike])
        self._held = self.live and len(target.phones) == 1

    def _score(self, measured: np.ndarray) -> tuple[float, int]:
        """And the vowel that it is most like, other than the target."""
        misfits = self._norms.misfits(measured, self._means, self._voice)
        moves = np.isfinite(measured[:3]).any()  # otherwise a diphthong is not told from the vowels it passes
        rivals = np.array([at for at in self._rivals if moves or len(VOWELS[at]) == 1])
        misfits[rivals] += [_RARE_SUBSTITUTE * (VOWELS[at] in ("aɪ", "aʊ", "ɔɪ")) for at in rivals]
        rival = int(rivals[misfits[rivals].argmin()])
        margin = misfits[rival] - misfits[self._own]
        return float(np.interp(margin, (-_FULL_MARGIN, 0, _MARGIN_AT_PASS, _FULL_MARGIN), (0, 50, PASS, 100))), rival

    def _judge(self, heard: HeardTake, path: np.ndarray, rows: np.ndarray) -> Verdict:
        measured = heard.vowel(self.versions, path)
        if measured is None or np.isnan(steady(measured)[MIDDLE]).any():
            return Verdict(None, doubt="The vowel was too short or too breathy to judge.")
        score, rival = self._score(steady(measured) if self._held else measured)
        f3_hz = float(np.exp(steady(measured)[MIDDLE][2])) if self.shows_f3 else None
        return Verdict(score, self._hint(measured, rival), f3_hz=f3_hz)

    def name(self, heard: HeardTake, vowels: Iterable[str]) -> str:
        """Which of some vowels was said in the target's place; empty if none was heard."""
        measured = heard.vowel(self.versions, heard.align(self.versions)[0])
        if measured is None:
            return ""
        misfits = self._norms.misfits(measured, self._means, self._voice)
        return min(vowels, key=lambda vowel: misfits[VOWELS.index(vowel)])

    def _hint(self, measured: np.ndarray, rival: int) -> str:
        """Only where the vowel that was heard, and the formants themselves, lie the same way from the target."""
        if self.sound == "ɝ":
            return contrasts.R_VOWEL_HINT
        if VOWELS[rival] == "ɝ":
            return "Relax the tongue: no r in this one."
        if {self.sound, VOWELS[rival]} <= contrasts.ACCENTED or not self.live:
            return ""
        wanted = self._means[self._own, MIDDLE]
        by_vowel, said = wanted - self._means[rival, MIDDLE], (steady(measured) - SHIFTS @ self._voice.shift)[MIDDLE]
        steps = (by_vowel * (np.sign(by_vowel) == np.sign(wanted - said)))[:2]
        ways = (
            ("Tongue higher.", "Tongue lower: open the mouth more."),
            ("Tongue further back.", "Tongue further forward."),
        )
        largest = int(np.abs(steps).argmax())
        return ways[largest][int(steps[largest] > 0)] if abs(steps[largest]) > _HINTED_STEP else ""

    def closeness(self, frames: Frames, formants: np.ndarray | None) -> float | None:
        if formants is None:
            return None
        measured = np.full(len(SHIFTS), np.nan)
        measured[MIDDLE], measured[-1] = np.log(formants[:3]), np.log(formants[3])
        return self._score(measured)[0]


def has_gauge(target: Target) -> bool:
    """The vowels' norms are American."""
    sound = contrasts.practised_sound(target)
    return sound in contrasts.SUBSTITUTES or (sound in VOWELS and target.language == "en")


def gauge_for(target: Target, model: Model, voice: VoiceEstimate | None = None) -> Gauge | None:
    if not has_gauge(target):
        return None
    if contrasts.practised_sound(target) in contrasts.SUBSTITUTES:
        return ConsonantGauge(target, model)
    return VowelGauge(target, model, voice)
