"""The `contours` style: the published lines as they are, on a millimetre grid, with the air column."""

import numpy as np

from vtlive.tract import ARTICULATORS
from vtlive.tract.cuts import cut
from vtlive.view.picture.camera import Camera
from vtlive.view.picture.display_list import Item, Patch, Rect, Shape, Text
from vtlive.view.picture.posture import Posture

# Neighbours never share a colour.
_COLOURS = dict(zip(ARTICULATORS, (0, 1, 3, 5, 4, 2, 4, 3, 2, 1, 0), strict=True))
_GRID_MM = 10
_SMALLEST_PX = 3  # of its numbers; below this a grid is only grey


def plot_shapes(pose: Posture) -> list[Shape]:
    shapes = []
    cuts = cut(np.stack(list(pose.contours.values())), tuple(pose.contours)) if pose.contours else None
    if cuts is not None:
        inner, outer = (np.stack([side.real, side.imag], axis=1) for side in (cuts.inner, cuts.outer))
        shapes.append(Shape(np.concatenate([inner, outer[::-1]]), "column", name="airway"))
        shapes += [Shape(pair, edge="flow", width=0.2, alpha=0.45) for pair in np.stack([inner, outer], axis=1)[::3]]
    for number, (name, line) in enumerate(pose.contours.items()):
        shapes.append(Shape(line, edge=f"line{_COLOURS.get(name, number % 6)}", width=0.75, name=name))
    return shapes


def grid(camera: Camera, area: Rect, size_px: float) -> list[Item]:
    """Lines every centimetre, numbered in millimetres along the left and the bottom."""
    if size_px < _SMALLEST_PX:
        return []
    corners = camera.to_mm(np.array([(area.left, area.bottom), (area.right, area.top)]))
    step = _GRID_MM * int(np.ceil(1.4 * size_px / (camera.px_a_mm * _GRID_MM)))
    left, bottom = area.left + 3.2 * size_px, area.bottom - 1.8 * size_px
    items: list[Item] = []
    for axis in (0, 1):
        low, high = sorted(corners[:, axis])
        for mm in range(int(np.ceil(low / step)) * step, int(high) + 1, step):
            at = round(camera.to_px(np.array([mm, mm]))[axis])
            colour = "rule" if mm else "quiet"
            numbered = mm % (2 * step) == 0
            if axis == 0 and at > left + size_px:
                items.append(Patch(Rect(at, area.top, at + 1, bottom), colour, alpha=0.5))
                if numbered and at < area.right - size_px:
                    items.append(Text(str(mm).replace("-", "−"), at, bottom + size_px, size_px, "quiet", 0.5))
            elif axis == 1 and at < bottom - size_px:
                items.append(Patch(Rect(left, at, area.right, at + 1), colour, alpha=0.5))
                if numbered and at > area.top + size_px:
                    items.append(Text(str(mm).replace("-", "−"), left - 0.4 * size_px, at, size_px, "quiet", 1))
    return [*items, Text("mm", left - 0.4 * size_px, bottom + size_px, size_px, "quiet", 1)]
