"""The paper's measures, taken on contours alone, so that the speaker and every method are measured alike."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from vtlive.learn.networks.contact import to_line
from vtlive.phones import Segment
from vtlive.tract import LANDMARKS

VARIABLES = ("LA", "TTCD", "TBCD", "VEL")
# Each constriction that a stop can close: its tract variable, and the places of articulation that are made with it.
CLOSURES = {
    "lips": ("LA", ("bilabial",)),
    "tip": ("TTCD", ("dental", "alveolar", "postalveolar", "retroflex")),
    "body": ("TBCD", ("palatal", "velar", "uvular")),
}
_TIP = LANDMARKS["tongue"]["tip"]  # in every corpus, too
TONGUE_FRONT, TONGUE_BODY = slice(_TIP - 9, _TIP + 4), slice(_TIP - 28, _TIP - 12)  # to 2 cm behind it, and 3 to 8 cm
_ROOF = ("upper-incisor", "soft-palate")
_CHUNK = 128  # frames whose distances still fit in a core's cache
_STILL_MM = 1e-4


def closure_of(segment: Segment) -> str | None:
    """The constriction that a stop or nasal closes."""
    closing = segment.manner in ("stop", "nasal")
    return next((name for name, (_, places) in CLOSURES.items() if closing and segment.place in places), None)


def _variables(lines: dict[str, Tensor]) -> Tensor:
    def gap(one: str, other: str) -> Tensor:
        return torch.minimum(to_line(lines[one], lines[other]).amin(1), to_line(lines[other], lines[one]).amin(1))

    values = torch.full((len(next(iter(lines.values()))), len(VARIABLES)), torch.nan)
    if {"upper-lip", "lower-lip"} <= set(lines):
        values[:, 0] = gap("upper-lip", "lower-lip")
    if {"tongue", "upper-incisor"} <= set(lines):
        values[:, 1] = to_line(lines["tongue"][:, TONGUE_FRONT], lines["upper-incisor"]).amin(1)
        gaps = [to_line(lines["tongue"][:, TONGUE_BODY], lines[name]) for name in _ROOF if name in lines]
        values[:, 2] = torch.cat(gaps, 1).amin(1)
    if {"soft-palate", "pharynx"} <= set(lines):
        values[:, 3] = to_line(lines["soft-palate"], lines["pharynx"]).amin(1)
    return values


def tract_variables(contours: np.ndarray, articulators: Sequence[str]) -> np.ndarray:
    """VARIABLES (T, 4) of contours (T, articulators, 50, 2); NaN where an articulator is missing."""
    chunks = torch.from_numpy(contours).split(4 * _CHUNK)
    return torch.cat([_variables(dict(zip(articulators, chunk.unbind(1), strict=True))) for chunk in chunks]).numpy()


def point_error(contours: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The paper's loss as a sum and a count: each point's distance from its target, (..., points, 2), unless NaN."""
    known = ~targets[..., 0, 0].isnan()
    squares = (contours - targets.nan_to_num()).square()
    distances = (squares[..., 0] + squares[..., 1] + 1e-8).sqrt().mean(-1)
    return (distances * known).sum(), known.sum().clamp(min=1)


def p2cp(contours: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The paper's mean point-to-closest-point distance (T, articulators) between two (T, articulators, 50, 2)."""
    means = []
    for one, other in zip(*(torch.from_numpy(a).flatten(0, 1).split(_CHUNK) for a in (contours, targets)), strict=True):
        one, other = one - other[:, :1], other - other[:, :1]  # near the origin, squares lose no precision
        squares = torch.baddbmm(other.square().sum(-1)[:, None], one, other.mT, alpha=-2)
        squares += one.square().sum(-1, keepdim=True)
        there, back = (squares.amin(axis).clamp(min=0).sqrt().mean(1) for axis in (1, 2))
        means.append((there + back) / 2)
    return torch.cat(means).view(contours.shape[:2]).numpy()


def correlation(predicted: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Pearson's r along the first axis, over the frames that were measured. 0 if either keeps still, NaN if none."""
    known = ~np.isnan(measured + predicted)
    count = known.sum(0).clip(1)
    one, other = (np.where(known, a - np.where(known, a, 0).sum(0) / count, 0) for a in (predicted, measured))
    spreads = [np.sqrt((a * a).sum(0) / count) for a in (one, other)]
    moving = np.minimum(*spreads) > _STILL_MM
    r = np.divide((one * other).sum(0) / count, spreads[0] * spreads[1], out=np.zeros(count.shape), where=moving)
    return np.where(count > 2, r, np.nan)
