"""Smooth deformations of a vocal tract: from a few proportions, or inferred from one tracing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, solve
from scipy.spatial.distance import cdist
from scipy.special import expit

from vtlive.errors import VtliveError
from vtlive.tract import POINTS

Field = Callable[[np.ndarray], np.ndarray]  # points (N, 2) to their movements (N, 2), in millimetres

# What is expected of another speaker before the tracing is seen, as standard deviations.
_PROPORTIONS_SD = np.array([0.1, 0.15, 0.1, 3.0])  # of mouth, pharynx, the angle's tangent, and the palate in mm
_SMOOTH_MM = ((10.0, 1e4), (2.5, 30.0), (1.2, 12.0))  # of the rest of the warp: a size, and the distance that it spans
_OWN_MM, _OWN_POINTS = 2.5, 8.0  # of one articulator apart from its neighbours, and the points that this spans
_TRACING_MM, _TRACING_POINTS = 3.0, 3.0  # of the tracing's own errors
# Times that, by articulator. A scan shows neither bone nor tooth, but the velum stands clear.
_HARD_TO_TRACE = {"tongue": 2.0, "epiglottis": 2.0, "upper-incisor": 1.7, "soft-palate": 0.6}
_LIVELIER = 2.0  # a speaker varies more than a model, which shows the average of her ways
_UNSURE_MM = 5.0  # for parts that every lab draws in its own way, and along a line whose points do not correspond
_DRAWN_FREELY = ("lower-incisor", "epiglottis", "thyroid-cartilage", "arytenoid")
_ROUNDS = 5


@dataclass(frozen=True)
class Proportions:
    mouth: float = 1.0  # length, as a share of the model's
    pharynx: float = 1.0
    angle_deg: float = 0.0  # added to the angle between the two
    palate_mm: float = 0.0  # added to the height of the palate's dome

    def check(self) -> None:
        limits = {"mouth": (0.5, 1.4), "pharynx": (0.4, 1.5), "angle": (-25, 25), "palate": (-8, 8)}
        for (name, (low, high)), value in zip(limits.items(), vars(self).values(), strict=True):
            if not low <= value <= high:
                raise VtliveError(f"--{name} must be from {low} to {high}, not {value:g}")


# A woman's tract and a child's are shorter than a man's mostly in the pharynx.
SPEAKERS = {"man": Proportions(), "woman": Proportions(0.92, 0.82), "child": Proportions(0.8, 0.62)}


class Warp(NamedTuple):
    field: Field
    own: np.ndarray | float  # (articulators, 50, 2): what each point moves besides
    proportions: Proportions


def _effects(points: np.ndarray, mouth_mm: float) -> np.ndarray:
    """The movement (N, 2, 4) of points for one unit of each proportion. The incisor's tip stays where it is."""
    x, y = points.T
    none = np.zeros_like(x)
    depth = 8 * np.logaddexp(0, -(y + 8) / 8)  # below the mouth's plane, starting smoothly
    behind = expit((-x / mouth_mm - 0.45) / 0.12)
    dome = np.exp(-0.5 * ((x / mouth_mm + 0.4) / 0.17) ** 2) * expit((y + 8) / 5)
    effects = [(x, y + behind * depth), (none, -behind * depth), (-behind * depth, none), (none, dome)]
    return np.array(effects).T


def from_proportions(proportions: Proportions, mouth_mm: float) -> Warp:
    mouth, pharynx, angle_deg, palate_mm = vars(proportions).values()
    amounts = np.array([mouth - 1, pharynx - 1, np.tan(np.radians(angle_deg)) * pharynx, palate_mm])
    return Warp(lambda points: _effects(points, mouth_mm) @ amounts, 0.0, proportions)


def _smooth(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    squares = cdist(one, other, "sqeuclidean")
    return np.sum([size**2 * np.exp(-0.5 * squares / span**2) for size, span in _SMOOTH_MM], 0)


def _along_line(size_mm: float, span: float) -> np.ndarray:
    return size_mm**2 * np.exp(-0.5 * (np.subtract.outer(np.arange(POINTS), np.arange(POINTS)) / span) ** 2)


def from_tracing(
    pose: np.ndarray,
    variation: np.ndarray,
    tracing: np.ndarray,
    articulators: Sequence[str],
    alike: Sequence[bool],
    mouth_mm: float,
) -> Warp:
    """The likeliest warp from a model's mean `pose` to a `tracing`, both (articulators, 50, 2); NaN is untraced.

    Part of their difference is what the speaker was saying, not how she is built. `variation` (N, articulators, 50, 2)
    samples how far the model strays from `pose`, and that part is explained away. The points of an articulator
    that is `alike` correspond one to one; the others are matched to whichever is closest.
    """
    points, targets = pose.reshape(-1, 2).astype(float), tracing.reshape(-1, 2).astype(float)
    seen = np.flatnonzero(~np.isnan(targets[:, 0]))
    effects, strays = _effects(points, mouth_mm).reshape(-1, 4), variation.reshape(len(variation), -1).astype(float)
    own = block_diag(*(_along_line(_OWN_MM * same, _OWN_POINTS) for same in alike))
    prior = np.kron(_smooth(points, points) + own, np.eye(2)) + (effects * _PROPORTIONS_SD**2) @ effects.T
    prior += _LIVELIER**2 * strays.T @ strays / len(strays)

    loose = ~np.repeat(alike, POINTS)
    free = np.repeat([name in _DRAWN_FREELY for name in articulators], POINTS) & loose
    tangents = np.gradient(tracing.astype(float), axis=1).reshape(-1, 2)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-9
    slides = [loose[at] * np.outer(tangents[at], tangents[at]) + free[at] * np.eye(2) for at in seen]
    sizes_mm = [_TRACING_MM * _HARD_TO_TRACE.get(name, 1) for name in articulators]
    errors = block_diag(*(_along_line(size_mm, _TRACING_POINTS) + np.eye(POINTS) for size_mm in sizes_mm))
    noise = np.kron(errors[np.ix_(seen, seen)], np.eye(2)) + block_diag(*slides) * _UNSURE_MM**2 * POINTS / 10

    moved = points
    for _ in range(_ROUNDS if loose[seen].any() else 1):
        lines = moved.reshape(pose.shape)
        closest = np.array([cdist(*pair).argmin(1) for pair in zip(tracing, lines, strict=True)]).ravel()
        matched = np.where(loose, closest + np.arange(len(points)) // POINTS * POINTS, np.arange(len(points)))[seen]
        rows = (2 * matched[:, None] + (0, 1)).ravel()
        found = solve(prior[np.ix_(rows, rows)] + noise, (targets[seen] - points[matched]).ravel(), assume_a="pos")
        weights = np.bincount(rows, found, points.size)
        moved = points + (prior @ weights).reshape(-1, 2)

    amounts, pulls = _PROPORTIONS_SD**2 * (effects.T @ weights), weights.reshape(-1, 2)
    return Warp(
        lambda places: _effects(places, mouth_mm) @ amounts + _smooth(places, points) @ pulls,
        (own @ pulls).reshape(pose.shape),
        Proportions(1 + amounts[0], 1 + amounts[1], np.degrees(np.arctan(amounts[2] / (1 + amounts[1]))), amounts[3]),
    )
