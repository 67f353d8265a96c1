"""The tract from the side, in either style, with all that is drawn over it."""

import zlib
from collections.abc import Callable

import numpy as np

from vtlive.engine.frames import Frames
from vtlive.view.look import Look, Region
from vtlive.view.picture.artwork import backdrop
from vtlive.view.picture.camera import Camera
from vtlive.view.picture.cues import Cues
from vtlive.view.picture.display_list import Group, Item, Rect, Shape
from vtlive.view.picture.head import Head
from vtlive.view.picture.part_labels import contour_labels, head_labels
from vtlive.view.picture.plot import grid, plot_shapes
from vtlive.view.picture.posture import Box, Posture, fit_head

_HEAD_BOX = (-132.0, -116.0, 60.0, 92.0)
_CLOSE_BOX = (-112.0, -100.0, 48.0, 60.0)
_PLOT_BOX = (-128.0, -108.0, 52.0, 56.0)
_TARGET_PARTS = {"tongue": slice(2, 47), "upper-lip": slice(8, 42), "lower-lip": slice(8, 42)}
_SAME_PX = 0.3


class Section:
    """It remembers what keeps the picture steady from frame to frame."""

    def __init__(self) -> None:
        self.bounds: np.ndarray | None = None  # of an unknown anatomy
        self._kept = np.empty(0), Group("", [])

    def draw(
        self, pose: Posture, look: Look, area: Rect, size_px: float, clock_s: float, fade: float, marks: list[Group]
    ) -> tuple[list[Item], Cues, Rect]:
        """Its items, its cues, and the free corner under the chin. `marks` are in millimetres."""
        fit = fit_head(pose)
        head = Head(fit.to_artwork(pose)) if fit else None
        cues = Cues(head.pose if head else pose, head)
        if fit and head and look.style == "anatomy":
            box = fit.box(_CLOSE_BOX if look.close and not look.labels else _HEAD_BOX)
            camera, clip = Camera.showing(box, area, look.mirror, 0.8, 1.0), area
            wall, placed = head.wall, camera.matrix(fit)
            marks_px = camera.to_px(fit.to_speaker(np.concatenate([wall, [(0, 0)]])))
            still = self._still(area, marks_px, lambda key: Group("backdrop", backdrop(wall), placed, area, still=key))
            moving = [Group("head", head.shapes(), placed)]
            labels = head_labels(camera, head, fit) if look.labels else []
        else:
            box = fit.box(_PLOT_BOX) if fit else self._grown_box(pose)
            camera = Camera.showing(box, area, look.mirror)
            clip, marks_px = area._replace(bottom=area.bottom - 1.4 * size_px), camera.to_px(np.reshape(box, (2, 2)))
            still = self._still(
                area, marks_px, lambda key: Group("grid", grid(camera, area, 0.75 * size_px), clip=area, still=key)
            )
            moving = [Group("contours", plot_shapes(pose), camera.matrix(), clip)]
            labels = contour_labels(camera, pose, 0.8 * size_px) if look.labels else []
        if look.cues:
            moving.append(Group("cues", cues.signs(clock_s), camera.matrix(fit), clip))
        items: list[Item] = [Group("tract", [still, *moving], clip=area, fade=fade)]
        items += [Group("marks", marks, camera.matrix(), clip), Group("labels", labels, clip=clip)]
        return items, cues, _corner(camera, box, 0.39 if fit else 0.3)

    def _still(self, area: Rect, marks_px: np.ndarray, make: Callable[[str], Group]) -> Group:
        """The last still group, until its area or the points that place it have moved enough to be seen."""
        place, before = np.concatenate([area, marks_px.ravel()]), self._kept[0]
        if place.shape != before.shape or np.abs(place - before).max() > _SAME_PX:
            self._kept = place, make(f"{zlib.crc32(place.tobytes()):08x}")
        return self._kept[1]

    def _grown_box(self, pose: Posture) -> Box:
        """For an unknown anatomy: a box that only ever grows, so that the picture stands still."""
        points = np.concatenate([*pose.contours.values(), np.empty((0, 2))])
        if len(points):
            low, high = points.min(0), points.max(0)
            if self.bounds is None or (low < self.bounds[:2]).any() or (high > self.bounds[2:]).any():
                self.bounds = np.r_[low - 10, high + 10]
        left, bottom, right, top = _PLOT_BOX if self.bounds is None else (self.bounds + (-15, -30, 15, 8)).tolist()
        return left, bottom, right, top


def overlays(pose: Posture, target: Frames | None, region: Region | None) -> list[Group]:
    aim = None if target is None else Posture.last_of(target)
    groups, marked = [], (aim or pose).contours
    if region and region.articulator in marked:
        line = marked[region.articulator][region.first : region.last + 1]
        groups.append(Group("region", [Shape(line, edge="place", width=8, alpha=0.55)]))
    for name, points in _TARGET_PARTS.items():
        if aim and name in aim.contours:
            halo = Shape(aim[name][points], edge="halo", width=1.7, alpha=0.7)
            groups.append(Group(f"target-{name}", [halo, Shape(halo.points, edge="target", width=0.9, dashed=True)]))
    return groups


def _corner(camera: Camera, box: Box, share: float) -> Rect:
    left, bottom, right, top = box
    ends = camera.to_px(
        np.array([(right - share * (right - left), bottom + 0.7 * share * (top - bottom)), (right - 3, bottom)])
    )
    ends[:, 1] -= 5 * camera.px_a_mm * np.array([0.3, 1])
    return Rect(*ends.min(0).tolist(), *ends.max(0).tolist())
