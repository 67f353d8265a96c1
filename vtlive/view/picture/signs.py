"""The signs for air, contact and voice, as shapes in millimetres."""

import numpy as np

from vtlive.tract.polyline import arc_mm, points_at
from vtlive.view.picture.curves import oval
from vtlive.view.picture.display_list import Shape

_FLOW_MM_S = 70.0
_ARROW_SPACING_MM = 14.0


def air_stream(
    path: np.ndarray, time_s: float, strength: float, arrow: bool = True, hidden: np.ndarray | None = None
) -> list[Shape]:
    """Arrowheads drifting along a line. Where it is `hidden` behind the tongue, the line is dashed."""
    if strength < 0.05 or len(path) < 2:
        return []
    if hidden is None or not hidden.any():
        shapes = [Shape(path, edge="flow", width=0.6, alpha=0.6 * strength)]
    else:
        first, last = np.flatnonzero(hidden)[[0, -1]]
        shapes = [Shape(part, edge="flow", width=0.6, alpha=0.6 * strength) for part in (path[:first], path[last:])]
        beside = path[max(first - 1, 0) : last + 1]
        shapes += [Shape(beside, edge="halo", width=2.0, alpha=0.8 * strength)]
        shapes += [Shape(beside, edge="flow", width=0.8, alpha=strength, dashed=True)]
    arc = arc_mm(path)
    along = np.arange(time_s * _FLOW_MM_S % _ARROW_SPACING_MM, arc[-1] - 4, _ARROW_SPACING_MM)
    if hidden is not None:
        along = along[np.interp(along, arc, hidden) == 0]
    for tail, tip in zip(points_at(path, along), points_at(path, along + 2.6), strict=True):
        shapes.append(arrowhead(tail, tip, strength))
    if arrow:
        tail, tip = points_at(path, arc[-1] - np.array([4.6, 0]))
        shapes.append(arrowhead((tail + tip) / 2, tip + (tip - tail) * 0.7, strength))
    return shapes


_ARROWHEAD = np.array([1, 0.5j, 0.25, -0.5j])


def arrowhead(tail: np.ndarray, tip: np.ndarray, alpha: float = 1.0) -> Shape:
    points = complex(*tail) + complex(*(tip - tail)) * _ARROWHEAD
    return Shape(points.view(float).reshape(-1, 2), "flow", alpha=alpha)


_CIRCLE = np.exp(2j * np.pi * np.arange(37) / 36).view(float).reshape(-1, 2)


def place_mark(at: np.ndarray, closed: bool, alpha: float = 1.0, radius_mm: float = 6.5) -> list[Shape]:
    """A whole ring for contact, a dashed one for narrowing."""
    ring = at + radius_mm * _CIRCLE
    glow = Shape(ring, "place", alpha=(0.3 if closed else 0.15) * alpha)
    rim = Shape(ring, edge="place", width=1.5, alpha=alpha)
    return [glow, rim, Shape(ring, edge="mark", width=0.55, alpha=alpha, dashed=not closed)]


_ACROSS = np.linspace(-1, 1, 41)


def voice_mark(at: np.ndarray, half_mm: float, time_s: float, alpha: float = 1.0) -> list[Shape]:
    """A buzzing line across the folds."""
    wave = 2.2 * np.sin(4 * np.pi * _ACROSS - 40 * time_s) * np.cos(0.45 * np.pi * _ACROSS)
    line = at + np.stack([half_mm * _ACROSS, wave], axis=1)
    glow = Shape(oval(at, 2 * half_mm + 5, 10), "voice", alpha=0.2 * alpha)
    return [glow, Shape(line, edge="voice", width=0.8, alpha=alpha)]
