"""An attempt as the gauge hears it, and where in it the practised sound lies."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import cycle

import numpy as np

from vtlive import FRAME_MS
from vtlive.engine import Frames, Model, replay_audio, replay_phones
from vtlive.phones import INVENTORIES, PAUSE, Phone, TimedPhone, parse_phone
from vtlive.studio.acoustics import spectra_of
from vtlive.studio.alignment import distances, warp
from vtlive.studio.cutting import Take
from vtlive.studio.mouth_shape import shape_of
from vtlive.studio.norms import measure_vowel

_PAUSE_ROWS, _VOWEL_ROWS, _CONSONANT_ROWS = 8, 10, 6
_RANGE_DB, _MM_A_DB = 35.0, 0.5  # loudness helps to align, in the units of shape
_VOWEL_UNDER_PEAK_DB = 12.0
_SONORANT = ("vowel", "approximant", "nasal", "tap")


def alignment_features(frames: Frames) -> np.ndarray:
    """Shape, then loudness, (T, 30): what a model and an attempt are aligned by."""
    level_db = frames.track("level_db")
    return np.c_[shape_of(frames), _MM_A_DB * np.maximum(level_db - level_db.max(), -_RANGE_DB)]


@lru_cache(maxsize=512)
def _features_of_word(model: Model, phones: tuple[Phone, ...], rows: tuple[int, ...]) -> np.ndarray:
    pause = TimedPhone(PAUSE, _PAUSE_ROWS * FRAME_MS)
    timed = [TimedPhone(phone, count * FRAME_MS) for phone, count in zip(phones, rows, strict=True)]
    return alignment_features(Frames.join(list(replay_phones(model, [pause, *timed, pause]))))


@cache
def _features_of_every_phone(model: Model) -> np.ndarray:
    """Features (N, 30) of a run through every English phone."""
    phones = [parse_phone(symbol, "ipa", "en") for symbol in INVENTORIES["en"]]
    vowels = [phone for phone in phones if phone.segments[0].manner == "vowel"]
    consonants = [phone for phone in phones if phone not in vowels]
    run = tuple(phone for pair in zip(consonants, cycle(vowels)) for phone in pair)
    return _features_of_word(model, run, (_CONSONANT_ROWS, _VOWEL_ROWS) * len(consonants))


class WordVersions:
    """A word as the model says it with each of several sounds in one place, all with the same timing."""

    def __init__(self, model: Model, phones: Sequence[Phone], focus: int, sounds: Sequence[Phone]) -> None:
        rows = tuple(_VOWEL_ROWS if phone.segments[0].manner == "vowel" else _CONSONANT_ROWS for phone in phones)
        words = [(*phones[:focus], sound, *phones[focus + 1 :]) for sound in sounds]
        self.features = np.stack([_features_of_word(model, word, rows) for word in words])  # (sounds, rows, 30)
        self.model = model
        self.first = _PAUSE_ROWS + sum(rows[:focus])
        self.end = self.first + rows[focus]
        # The voice itself shows where a vowel meets an obstruent, better than an alignment does.
        sides = ((focus - 1, -1), (focus + 1, 0))
        before, after = (0 <= at < len(phones) and phones[at].segments[end].manner in _SONORANT for at, end in sides)
        self.vowel_bounds = self.first - _CONSONANT_ROWS * (not before), self.end + _CONSONANT_ROWS * (not after)
        self.middle_rows = _PAUSE_ROWS + np.cumsum(rows) - np.array(rows) // 2  # of every phone

    def rows_of(self, path: np.ndarray) -> np.ndarray:
        """The frames that a path puts in the sound that varies."""
        return np.flatnonzero((path >= self.first) & (path < self.end))


class HeardTake:
    """A take at the model's longest lookahead."""

    def __init__(self, take: Take, model: Model) -> None:
        self.take, self.spectra = take, spectra_of(take)
        self.frames = replace(Frames.join(list(replay_audio(model, [take.samples], take.sample_rate))), states=None)
        self.level_db, self.voiced = self.frames.track("level_db"), self.frames.track("pitch_hz") > 0
        self._paths: dict[WordVersions, tuple[np.ndarray, float]] = {}
        self._vowels: dict[tuple[int, int], np.ndarray] = {}

    @cached_property
    def features(self) -> np.ndarray:
        return alignment_features(self.frames)

    @cached_property
    def pitch_hz(self) -> float:
        return float(np.median(self.frames.track("pitch_hz")[self.voiced])) if self.voiced.any() else 0.0

    def align(self, versions: WordVersions) -> tuple[np.ndarray, float]:
        """The model's row at each frame, favouring none of the versions, and how much further the speech is from
        the word than from English sounds in any order, in millimetres.
        """
        if versions not in self._paths:
            self._paths[versions] = self._align(versions)
        return self._paths[versions]

    def _align(self, versions: WordVersions) -> tuple[np.ndarray, float]:
        costs = np.min([distances(self.features, each) for each in versions.features], axis=0)
        path = warp(costs)
        loud = np.flatnonzero(self.level_db > self.level_db.max() - _RANGE_DB + 10)
        anything = distances(self.features[loud], _features_of_every_phone(versions.model)).min(1)
        return path, float((costs[loud, path[loud]] - anything).mean())

    def vowel(self, versions: WordVersions, path: np.ndarray) -> np.ndarray | None:
        """The measures (10,) of the vowel that varies between the versions, if enough of it is voiced."""
        rows = np.flatnonzero((path >= versions.vowel_bounds[0]) & (path < versions.vowel_bounds[1]) & self.voiced)
        rows = rows[self.level_db[rows] > self.level_db[rows].max(initial=-200) - _VOWEL_UNDER_PEAK_DB]
        rows = max(np.split(rows, np.flatnonzero(np.diff(rows) > 3) + 1), key=len)
        if len(rows) < 3:
            return None
        ends = int(rows[0]), int(rows[-1])
        if ends not in self._vowels:
            self._vowels[ends] = measure_vowel(self.spectra, self.pitch_hz, ends[0] - 0.5, ends[1] + 0.5)
        return self._vowels[ends]
