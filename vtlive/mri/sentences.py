"""A corpus as the methods see it: sentences of timed phones with contours every 18 ms, and how they are split."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vtlive import FRAME_MS, FRAME_S
from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Entry
from vtlive.files.annotations.textgrid import read_textgrid
from vtlive.phones import TimedPhone, spell

_SENTENCE_TIER = re.compile(r"(?i)sentence|utterance|phrase")
_MARGIN_S = 0.3  # of pause that is kept at either end of a sentence
_BETWEEN_S = 0.5  # a pause that parts sentences, where no tier does
_LONGEST_S = 15.0
_BRIDGED_S = 0.1  # a longer gap in the tracking stays a gap
TEST_EVERY, FOLDS = 4, 5


@dataclass(frozen=True)
class Sentence:
    name: str
    text: str  # empty where the annotation has no tier of sentences
    phones: list[TimedPhone]
    contours: np.ndarray  # (T, articulators, 50, 2) float32; NaN where an articulator was not tracked
    mfcc: np.ndarray | None = None  # (T, coefficients)

    def __len__(self) -> int:
        return len(self.contours)

    @cached_property
    def ends_ms(self) -> np.ndarray:
        return np.cumsum([timed.duration_ms for timed in self.phones])

    @cached_property
    def phone_numbers(self) -> np.ndarray:
        """Which phone holds each frame's instant, (T,)."""
        return np.searchsorted(self.ends_ms[:-1], np.arange(len(self)) * FRAME_MS + 1e-5, "right")

    @cached_property
    def symbols(self) -> np.ndarray:
        """Each frame's phone in IPA, empty in a pause, (T,)."""
        return np.array([spell(timed.phone) for timed in self.phones])[self.phone_numbers]

    @property
    def wording(self) -> str:
        """The same for every repetition of a sentence."""
        return re.sub(r"\W+", "", self.text.casefold()) or " ".join(t.phone.symbol for t in self.phones).strip()


class Split(NamedTuple):
    training: list[Sentence]
    validation: list[Sentence]
    test: list[Sentence]


def minutes(sentences: Sequence[Sentence]) -> float:
    return sum(map(len, sentences)) * FRAME_S / 60


def mean_contours(sentences: Sequence[Sentence]) -> np.ndarray:
    """Each articulator's mean over the frames that have it, (articulators, 50, 2)."""
    counts = np.sum([(~np.isnan(sentence.contours[:, :, :1, :1])).sum(0) for sentence in sentences], 0)
    if not counts.all():
        raise VtliveError("an articulator is tracked only in sentences that are held out; the corpus is too small")
    return (np.sum([np.nansum(sentence.contours, 0) for sentence in sentences], 0, float) / counts).astype(np.float32)


def fingerprint(sentences: Sequence[Sentence], *settings: object) -> str:
    """Changes with the data or the settings, so that no run resumes from another's checkpoint."""
    digest = hashlib.sha256(repr(settings).encode())
    for sentence in sentences:
        for array in (sentence.symbols, sentence.contours[:, :, ::12], sentence.mfcc):
            digest.update(b"" if array is None else array.tobytes())
    return digest.hexdigest()[:12]


def split(sentences: Sequence[Sentence], fold: int = 0, folds: int = FOLDS, test: bool = True) -> Split:
    """Every fourth sentence is the test set of all folds; the rest take turns at validation. Repeats stay together."""
    numbers = {wording: number for number, wording in enumerate(dict.fromkeys(s.wording for s in sentences))}
    others = [number for number in numbers.values() if not test or number % TEST_EVERY]
    if len(others) < max(2, fold + 1):
        raise VtliveError(f"the corpus has {len(numbers)} different sentences, too few to hold some of them out")
    parts = dict.fromkeys(others, 0) | dict.fromkeys(others[fold::folds], 1)
    return Split(*([s for s in sentences if parts.get(numbers[s.wording], 2) == part] for part in range(3)))


def sentence_tier(annotation: Path) -> list[Entry]:
    if annotation.suffix.lower() != ".textgrid":
        return []
    entries = [e for e in read_textgrid(annotation) if isinstance(e, Entry) and _SENTENCE_TIER.search(e.tier)]
    return [entry for entry in entries if entry.tier == entries[0].tier and re.search(r"\w", entry.label)]


def _bounds_s(phones: Sequence[TimedPhone]) -> np.ndarray:
    return np.cumsum([0, *(timed.duration_ms for timed in phones)]) / 1000


def spans(phones: Sequence[TimedPhone], tier: Sequence[Entry]) -> Iterator[tuple[str, range]]:
    """Each sentence's text and frames."""
    bounds = _bounds_s(phones)
    spoken = np.array([at for at, timed in enumerate(phones) if timed.phone.symbol], int)
    starts, ends = bounds[spoken], bounds[spoken + 1]
    groups: list[tuple]
    if tier:
        middles = (starts + ends) / 2
        groups = [(entry.label, *np.searchsorted(middles, (entry.start, entry.end))) for entry in tier]
    else:
        cuts = [0, *np.flatnonzero(starts[1:] - ends[:-1] >= _BETWEEN_S) + 1, len(spoken)]
        groups = [("", first, stop) for first, stop in pairwise(cuts)]
    # A margin reaches no further than halfway to the next speech.
    limits = np.r_[0, (ends[:-1] + starts[1:]) / 2, bounds[-1]]
    for text, first, stop in groups:
        if first < stop:
            start_s = max(starts[first] - _MARGIN_S, limits[first])
            end_s = min(ends[stop - 1] + _MARGIN_S, limits[stop])
            edges = np.linspace(start_s, end_s, math.ceil((end_s - start_s) / _LONGEST_S) + 1) / FRAME_S
            frames = np.ceil(edges - 1e-6).astype(int)
            yield from ((text, range(*piece)) for piece in pairwise(frames))


def phones_during(phones: Sequence[TimedPhone], frames: range) -> list[TimedPhone]:
    inside_ms = np.diff(np.clip(_bounds_s(phones), frames.start * FRAME_S, frames.stop * FRAME_S)) * 1000
    return [TimedPhone(phones[at].phone, float(inside_ms[at])) for at in np.flatnonzero(inside_ms > 1e-6).tolist()]


def at_frames(contours: np.ndarray, time_s: np.ndarray, frames: range) -> np.ndarray:
    """Contours (T, articulators, 50, 2) at the instants of 18 ms frames. Short gaps are bridged; the rest is NaN."""
    wanted = np.array(frames) * FRAME_S
    period_s = float(np.median(np.diff(time_s))) if len(time_s) > 1 else FRAME_S
    result = np.full((len(wanted), *contours.shape[1:]), np.nan, np.float32)
    for number in range(contours.shape[1]):
        there = np.flatnonzero(~np.isnan(contours[:, number, 0, 0]))
        if len(there):
            place = np.interp(wanted, time_s[there], np.arange(len(there)))
            before, after = there[np.floor(place).astype(int)], there[np.ceil(place).astype(int)]
            share = (place % 1).astype(np.float32)[:, None, None]
            known = time_s[after] - time_s[before] <= max(_BRIDGED_S, 2.5 * period_s)
            known &= (wanted >= time_s[there[0]] - period_s) & (wanted <= time_s[there[-1]] + period_s)
            result[known, number] = (contours[before, number] * (1 - share) + contours[after, number] * share)[known]
    return result
