"""One method's scores on the test sentences, and the statistics over folds."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import ttest_rel

from vtlive.engine import Frames, Model, replay_phones
from vtlive.mri.measures import CLOSURES, VARIABLES, closure_of, correlation, p2cp, tract_variables
from vtlive.mri.sentences import Sentence
from vtlive.tract import CONTACT_MM

Predictor = Callable[[Sentence], np.ndarray]  # to contours like the sentence's own
Key = tuple[str, str]  # a measure, and the articulator, variable or closure that it is taken on


class Score(NamedTuple):
    values: np.ndarray  # (sentences,) NaN where a sentence has nothing to measure
    weights: np.ndarray  # (sentences,) the frames or phones behind each value, or 1

    @property
    def mean(self) -> float:
        known = ~np.isnan(self.values)
        return float(np.average(self.values[known], weights=self.weights[known])) if known.any() else np.nan


Scores = dict[Key, Score]


def served(model: Model, articulators: Sequence[str], lookahead_ms: float | None) -> Predictor:
    """A model folder, through the engine that serves it. Articulators that it lacks are NaN."""

    def predict(sentence: Sentence) -> np.ndarray:
        frames = Frames.join(list(replay_phones(model, sentence.phones, lookahead_ms)))[: len(sentence)]
        contours = np.full_like(sentence.contours, np.nan)
        for number, name in enumerate(articulators):
            if name in model.articulators:
                contours[: len(frames), number] = frames.contour(name)
        return contours

    return predict


def _mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    known = ~np.isnan(values)
    return np.where(known.any(axis), np.nansum(values, axis) / known.sum(axis).clip(1), np.nan)


def _closures(sentence: Sentence, variables: np.ndarray) -> dict[str, list[bool]]:
    """Whether each stop and nasal touches at its place, within a frame of its time."""
    reached = defaultdict(list)
    for number, timed in enumerate(sentence.phones):
        if closure := closure_of(timed.phone.segments[0]):
            first, stop = np.searchsorted(sentence.phone_numbers, (number, number + 1))
            gaps_mm = variables[max(first - 1, 0) : stop + 1, VARIABLES.index(CLOSURES[closure][0])]
            if not np.isnan(gaps_mm).all():
                reached[closure].append(bool((gaps_mm <= CONTACT_MM).any()))
    return reached


def _scores(rows: dict[Key, list[tuple[float, float]]]) -> Scores:
    scores = {key: Score(*np.array(own, float).T) for key, own in rows.items()}
    return {key: score for key, score in scores.items() if not np.isnan(score.mean)}


class Scorer:
    """Scores methods against the same sentences."""

    def __init__(self, sentences: Sequence[Sentence], articulators: Sequence[str]) -> None:
        self.sentences, self.articulators = sentences, articulators
        self.measured = [tract_variables(sentence.contours, articulators) for sentence in sentences]

    def __call__(self, method: Predictor) -> Scores:
        rows: dict[Key, list[tuple[float, float]]] = defaultdict(list)
        predicted = []

        def add(measure: str, names: Sequence[str], values: Sequence[float] | np.ndarray, weight: float = 1) -> None:
            for name, value in zip(names, values, strict=True):
                rows[measure, name].append((value, weight))

        for sentence, measured in zip(self.sentences, self.measured, strict=True):
            contours = method(sentence)
            variables = tract_variables(contours, self.articulators)
            distances = _mean(p2cp(contours, sentence.contours))
            add("p2cp_mm", [*self.articulators, "mean"], [*distances, float(_mean(distances))])
            r_x, r_y = _mean(correlation(contours, sentence.contours), 1).T
            add("r_x", self.articulators, r_x)
            add("r_y", self.articulators, r_y)
            add("r", VARIABLES, correlation(variables, measured))
            manners = np.array([timed.phone.segments[0].manner for timed in sentence.phones])[sentence.phone_numbers]
            for kind, own in {"vowel": manners == "vowel", "consonant": ~np.isin(manners, ("vowel", "pause"))}.items():
                add(f"{kind}_error_mm", VARIABLES, _mean(np.abs(variables - measured)[own]), own.sum())
            predicted.append(variables)
        return _scores(rows) | self.closures(predicted)

    def closures(self, variables: Sequence[np.ndarray] | None = None) -> Scores:
        """The share of closures reached by each sentence's tract variables, or by the speaker as tracked."""
        reached = [_closures(*each) for each in zip(self.sentences, variables or self.measured, strict=True)]
        counted = {name: [np.array(own[name], float) for own in reached] for name in CLOSURES}
        return _scores({("closed", name): [(float(_mean(a)), len(a)) for a in own] for name, own in counted.items()})


def summarise(folds: Sequence[Scores]) -> dict[str, dict[str, dict[str, float | None]]]:
    """Measure, then item, then its mean and spread over folds, and its least and greatest over sentences."""
    summary: dict = defaultdict(dict)
    for measure, item in folds[0]:
        own = [fold[measure, item] for fold in folds]
        means = [score.mean for score in own]
        summary[measure][item] = {
            "mean": float(np.mean(means)),
            "sd": float(np.std(means, ddof=1)) if len(means) > 1 else None,
            "least": float(np.mean([np.nanmin(score.values) for score in own])),
            "greatest": float(np.mean([np.nanmax(score.values) for score in own])),
        }
    return dict(summary)


def p_values(one: Sequence[Scores], other: Sequence[Scores]) -> dict[str, dict[str, float | None]]:
    """Paired two-sided t-tests: over folds, as in the paper, or over sentences when there is one fold."""
    found: dict = defaultdict(dict)
    for key in (key for key in one[0] if key in other[0]):
        sides = [[fold[key].mean for fold in own] if len(own) > 1 else own[0][key].values for own in (one, other)]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of identical or too few values, for which the answer is NaN
            p = float(ttest_rel(*sides, nan_policy="omit").pvalue)
        found[key[0]][key[1]] = None if np.isnan(p) else p
    return dict(found)
