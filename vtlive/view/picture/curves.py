"""Plane geometry on lines of points, each an array (N, 2)."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from vtlive.tract.polyline import lengths


def chain(*parts: ArrayLike) -> np.ndarray:
    """Points and lines, one after another."""
    return np.concatenate([np.asarray(part).reshape(-1, 2) for part in parts])


@cache
def _hermite(steps: int) -> np.ndarray:
    t = np.arange(steps) / steps
    return np.c_[2 * t**3 - 3 * t**2 + 1, t**3 - 2 * t**2 + t, 3 * t**2 - 2 * t**3, t**3 - t**2]


def spline(*parts: ArrayLike, closed: bool = False, steps: int = 6) -> np.ndarray:
    """A smooth line through control points. Tangents scale with each span, so uneven spacing makes no loops."""
    points = chain(*parts)
    if closed:
        points = np.concatenate([points, points[:1]])
    spans = points[1:] - points[:-1]
    size = lengths(spans)[:, None] + 1e-9
    along = spans / size
    around = np.concatenate([along[-1:], along, along[:1]] if closed else [along[:1], along, along[-1:]])
    tangents = (around[1:] + around[:-1]) / 2
    controls = np.concatenate([points[:-1], tangents[:-1] * size, points[1:], tangents[1:] * size], 1).reshape(-1, 4, 2)
    return np.concatenate([(_hermite(steps) @ controls).reshape(-1, 2), points[-1:]])


_BEZIER = np.array([[(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3] for t in np.linspace(0, 1, 7)])


def corner(*controls: np.ndarray) -> np.ndarray:
    """A curve (7, 2) from the first of four points to the last, which rounds off the two between."""
    return _BEZIER @ np.array(controls)


def left_of(line: np.ndarray) -> np.ndarray:
    """Unit normals, to the left of the way that the line runs."""
    ends = np.concatenate([line[:1], line, line[-1:]])
    along = ends[2:] - ends[:-2]
    return along[:, ::-1] * (-1, 1) / (lengths(along)[:, None] + 1e-9)


@cache
def _taper(count: int, sharpness: float) -> np.ndarray:
    return np.sin(np.linspace(0, np.pi, count))[:, None].clip(0) ** sharpness


def band(line: np.ndarray, width_mm: float, taper: float = 0.3) -> np.ndarray:
    """A strip along the line's left (its right, for a negative width) that narrows to both ends."""
    return np.concatenate([line, (line + left_of(line) * width_mm * _taper(len(line), taper))[::-1]])


def pinned(line: np.ndarray, start: np.ndarray | None = None, end: np.ndarray | None = None) -> np.ndarray:
    """The line, bent so that its ends meet the given points."""
    share = np.linspace(0, 1, len(line))[:, None]
    if start is not None:
        line = line + (start - line[0]) * (1 - share) ** 2
    return line if end is None else line + (end - line[-1]) * share**2


@cache
def _round(squareness: float) -> np.ndarray:
    circle = np.exp(2j * np.pi * (np.arange(24) + 0.5) / 24).view(float).reshape(-1, 2)
    return np.sign(circle) * np.abs(circle) ** (1 - squareness)


def oval(centre: ArrayLike, width_mm: float, height_mm: float, lean: float = 0.0, squareness: float = 0) -> np.ndarray:
    """An ellipse, leaning forward by an angle in radians; a rounded box as `squareness` nears 1."""
    cos, sin = math.cos(lean) / 2, math.sin(lean) / 2
    return _round(squareness) @ ((width_mm * cos, -width_mm * sin), (height_mm * sin, height_mm * cos)) + centre


def ramp(value: float, start: float, end: float) -> float:
    """0 at `start` and for NaN, rising to 1 at `end`."""
    share = (value - start) / (end - start)
    return min(float(share), 1.0) if share > 0 else 0.0
