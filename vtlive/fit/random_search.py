"""The method of Prom-on, Birkholz and Xu (2013): keep-if-better random search on the synthesizer itself."""

from collections.abc import Iterator

import numpy as np
import torch

from vtlive.fit.original import Original
from vtlive.fit.synthesis import Resynthesis, attempt
from vtlive.fit.target_approximation import GROUPS, HIGH, LOW, NAMES, SCALE, TIME_CONSTANTS_S, Targets, time_constants_s
from vtlive.learn.vtl import SHAPE

_TIME_CONSTANT_S = 0.015  # to begin with
_RETIMING = 0.05  # the share of tries that change the time constant, not a target
_COUPLING = 0.2
_TONGUE = ("TT", "TB", "TC", "TR")  # tip, blade, body and root: each drags its neighbours
# The paper gives no step. Here one moves a few parameters of one target, by anything from a nudge to a leap.
_MOVED_AT_ONCE, _STEPS = 4, (0.15, 1.5)
_PATIENCE = 60  # tries for each target that bring nothing, after which the error has converged


def coupling(embodiment: bool = True) -> np.ndarray:
    """The change in every parameter that goes with a change in each, (SHAPE, SHAPE)."""
    matrix = np.eye(SHAPE)
    if embodiment:
        for axis in "XY":
            chain = [NAMES.index(part + axis) for part in _TONGUE]
            matrix[chain[:-1], chain[1:]] = matrix[chain[1:], chain[:-1]] = _COUPLING
    return matrix


def search(
    original: Original, labels: list[str], ends_s: np.ndarray, seed: int = 0, embodiment: bool = True
) -> Iterator[Resynthesis]:
    """Every try, until the error converges. If the segments have labels, those with one label share a target."""
    random, coupled = np.random.default_rng(seed), coupling(embodiment)
    shared = np.unique(labels, return_inverse=True)[1] if any(labels) else np.arange(len(labels))
    low, high, scale = (values.numpy()[:SHAPE] for values in (LOW, HIGH, SCALE))

    def say(shapes: np.ndarray, tau_s: float) -> Resynthesis:
        values = torch.tensor(np.pad(shapes[shared], ((0, 0), (0, len(NAMES) - SHAPE)))).float()
        together = torch.zeros(len(labels) - 1, len(GROUPS))
        return attempt(original, Targets(labels, ends_s, values, time_constants_s(tau_s), together))

    shapes, tau_s, fruitless = random.uniform(low, high, (shared.max() + 1, SHAPE)), _TIME_CONSTANT_S, 0
    yield (best := say(shapes, tau_s))
    while fruitless < _PATIENCE * len(shapes):
        change, tried, tried_s = np.zeros(SHAPE), shapes.copy(), tau_s
        if random.random() < _RETIMING:
            tried_s = float(np.clip(tau_s * np.exp(random.normal(0, 0.3)), *TIME_CONSTANTS_S))
        else:
            moved, which = random.choice(SHAPE, _MOVED_AT_ONCE, replace=False), random.integers(len(shapes))
            change[moved] = scale[moved] * np.exp(random.uniform(*np.log(_STEPS))) * random.standard_normal(len(moved))
            tried[which] = np.clip(shapes[which] + change @ coupled, low, high)
        yield (result := say(tried, tried_s))
        fruitless += 1
        if result.error < best.error:
            best, shapes, tau_s, fruitless = result, tried, tried_s, 0
