"""Cuts across the airway from glottis to lips: level in the pharynx, fanned round the bend, upright in the mouth.

Nothing here depends on which way a contour runs or how its points are spaced, so it serves any model.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from vtlive.tract import POINTS
from vtlive.tract.polyline import from_segments

REGIONS = {"pharynx": 28, "bend": 28, "mouth": 36, "lips": 16}  # how many cuts each has
CUTS = sum(REGIONS.values())
_INNER = ("tongue", "lower-lip", "lower-incisor", "epiglottis")
_OUTER = ("upper-incisor", "soft-palate", "upper-lip", "pharynx", "arytenoid")
_NEEDED = ("tongue", "upper-incisor", "pharynx")
# Other walls meet in the midline only: air passes between the teeth, and round the epiglottis.
_SEALING = {("tongue", "upper-incisor"), ("tongue", "soft-palate"), ("tongue", "pharynx"), ("lower-lip", "upper-lip")}
_HUB = 0.55 - 0.15j  # of the fan, in the tongue's body, as a share of the way from the incisor to the back wall
_LIP_SHARE = 0.8  # of the lips' reach; further out, they have curled apart

_SHARES = [np.linspace(0, 1, count, endpoint=name == "lips") for name, count in REGIONS.items()]
_REGION = np.repeat(np.arange(len(REGIONS)), list(REGIONS.values()))
_SHARE = np.concatenate(_SHARES)
_OUTWARD = np.exp(1j * np.pi * np.interp(_REGION + _SHARE, (1, 2), (1, 0.5)))
_ALONG = _OUTWARD * -1j
_ALONG_XY = np.c_[_ALONG.real, _ALONG.imag].astype(np.float32)
_CUT = np.arange(CUTS)
_BLUR = np.exp(-0.5 * ((_CUT[:, None] - _CUT) / 2.5) ** 2)
_BLUR[_BLUR < 1e-9] = 0


@dataclass(slots=True)
class Cuts:
    """Each array is (CUTS,). Points are complex, x + iy, in millimetres."""

    inner: np.ndarray  # where the cut meets the tongue's side of the airway
    outer: np.ndarray  # and the palate's
    centre: np.ndarray
    widths_mm: np.ndarray  # square to the centre line
    gaps_mm: np.ndarray  # from the outer point to the nearest of the inner wall
    sealing: np.ndarray  # whether contact there stops the air
    lingual: np.ndarray  # whether the tongue is that nearest wall


@cache
def _walls(articulators: tuple[str, ...]) -> tuple[list[int], int, np.ndarray]:
    """The contours that are walls, inner ones first; how many are inner; and which pairs of them seal."""
    inner, outer = ([name for name in side if name in articulators] for side in (_INNER, _OUTER))
    seals = np.array([[(low, high) in _SEALING for high in inner + outer] for low in inner])
    return [articulators.index(name) for name in inner + outer], len(inner), seals


def cut(contours: np.ndarray, articulators: tuple[str, ...]) -> Cuts | None:
    """The cuts through one frame's contours (articulators, 50, 2), or None if these enclose no airway."""
    if not all(name in articulators for name in _NEEDED) or not np.abs(contours).max() < 1e4:
        return None
    rows, inner_walls, seals = _walls(articulators)
    lines = np.ascontiguousarray(contours, np.float32).view(np.complex64)[..., 0]
    origins = _origins(dict(zip(articulators, lines, strict=True)))
    points = lines[rows].ravel()
    plane = points.view(np.float32).reshape(-1, 2)

    ahead = _ALONG_XY @ plane.T
    level = (origins * _ALONG.conj()).real.astype(np.float32)
    side = ahead > level[:, None]
    crossed = np.zeros_like(side)
    np.not_equal(side[:, :-1], side[:, 1:], out=crossed[:, :-1])
    crossed[:, POINTS - 1 :: POINTS] = False  # from one contour's end to the next one's start
    found = np.flatnonzero(crossed)
    line, point = np.divmod(found, len(points))
    before, after = ahead.ravel()[found], ahead.ravel()[found + 1]
    hits = points[point] + (points[point + 1] - points[point]) * ((level[line] - before) / (after - before))
    reach = ((hits - origins[line]) / _OUTWARD[line]).real

    is_inner = point < inner_walls * POINTS
    is_outer = ~is_inner & (reach > 0)
    near, far = np.full(CUTS, -np.inf), np.full(CUTS, np.inf)
    np.maximum.at(near, line[is_inner], reach[is_inner])
    np.minimum.at(far, line[is_outer], reach[is_outer])
    met = np.isfinite(near), np.isfinite(far)
    if not (met[0].any() and met[1].any()):
        return None
    outer_wall = np.zeros(CUTS, int)
    first = is_outer & (reach == far[line])
    outer_wall[line[first]] = point[first] // POINTS
    near, far = np.interp(_CUT, _CUT[met[0]], near[met[0]]), np.interp(_CUT, _CUT[met[1]], far[met[1]])

    chords = np.maximum(far - near, 0)
    outer = origins + far * _OUTWARD
    inner = outer - chords * _OUTWARD
    # Narrow places weigh most, so that the smoothed line still passes through them. It slides only along each cut.
    weights = 1 / (chords + 0.05) ** 2
    middle = (inner + outer) / 2 * weights
    sums = _BLUR @ np.stack([middle.real, middle.imag, weights], axis=1)
    depth = ((outer - (sums[:, 0] + 1j * sums[:, 1]) / sums[:, 2]) / _OUTWARD).real
    centre = outer - np.minimum(np.maximum(depth, 0), chords) * _OUTWARD
    heading = (centre[np.minimum(_CUT + 2, CUTS - 1)] - centre[np.maximum(_CUT - 2, 0)]) / _ALONG
    widths_mm = chords * np.abs(heading.real) / (np.abs(heading) + 1e-9)

    gaps_mm, inner_wall = _nearest(outer, points[: inner_walls * POINTS])
    gaps_mm = np.minimum(gaps_mm, chords)
    sealing = seals[inner_wall, outer_wall]
    return Cuts(inner, outer, centre, np.maximum(widths_mm, gaps_mm), gaps_mm, sealing, inner_wall == 0)


def _origins(lines: dict[str, np.ndarray]) -> np.ndarray:
    """A point of each cut, on the inner side of the outer wall."""
    wall = lines["pharynx"]
    nearness = np.exp(-np.abs(wall.imag) / 8) + 1e-20
    depth_mm = -float(wall.real @ nearness / nearness.sum())
    hub = depth_mm * complex(-_HUB.real, _HUB.imag)
    if "vocal-folds" in lines:
        glottis_y = float(lines["vocal-folds"].imag.max())
    else:
        lowest = min(lines[name].imag.min() for name in ("tongue", "epiglottis") if name in lines)
        glottis_y = float(max(lowest, wall.imag.min()))
    reaches = [float(lines[name].real.max()) for name in ("upper-lip", "lower-lip") if name in lines]
    end_x = max(_LIP_SHARE * min(reaches, default=0), 0.5)
    corners = np.array([complex(hub.real, glottis_y), hub, hub, hub.imag * 1j, complex(end_x, hub.imag)])
    return corners[_REGION] + _SHARE * (corners[_REGION + 1] - corners[_REGION])


def _nearest(places: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each place's distance from contours given as their points in a row, and the number of the nearest contour."""
    plane = points.view(np.float32).reshape(-1, 2)
    scores = places.astype(np.complex64).view(np.float32).reshape(-1, 2) @ plane.T
    scores -= np.abs(points) ** 2 / 2
    closest = scores.argmax(axis=1)
    wall, number = np.divmod(closest, POINTS)
    edges = points[np.array([closest - (number > 0), closest + (number < POINTS - 1)])] - points[closest]
    return np.abs(from_segments(places - points[closest], edges)).min(axis=0), wall
