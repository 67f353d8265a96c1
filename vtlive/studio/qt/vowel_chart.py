"""The vowel chart, with a live dot."""

from collections import deque

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from vtlive.studio.qt.gauges import Drawn, dot, pen
from vtlive.studio.vowel_space import VowelSpace
from vtlive.view.painters.qpainter import QtPainter
from vtlive.view.picture.display_list import Shape

_TRAIL = 14
_SLANT = 0.4  # of the front edge


class VowelChart(Drawn):
    def __init__(self) -> None:
        super().__init__()
        self.space: VowelSpace | None = None
        self.target: np.ndarray | None = None
        self.note = ""
        self.trail: deque[np.ndarray] = deque(maxlen=_TRAIL)

    def move_to(self, place: np.ndarray | None, jump: bool = False) -> None:
        """Backness and height, or None in silence, when the trail runs out."""
        if jump:
            self.trail.clear()
        if place is not None:
            self.trail.append(place if not self.trail else (place + self.trail[-1]) / 2)
        elif self.trail:
            self.trail.popleft()
        self.update()

    def draw(self, ink: QtPainter, area: QRectF) -> None:
        side = min(area.width() / 1.25, area.height())
        box = QRectF(0, 0, 0.92 * side, 0.68 * side)
        box.moveCenter(area.center())

        def at(place: np.ndarray | tuple[float, float]) -> QPointF:
            back, height = np.clip(place, -0.12, 1.12)
            front = _SLANT * (1 - height)
            return QPointF(
                box.left() + (front + back * (1 - front)) * box.width(), box.bottom() - height * box.height()
            )

        corners = np.array([at(place).toTuple() for place in ((0, 0), (0, 1), (1, 1), (1, 0))])
        ink.draw(Shape(corners, "air", "rule", 2))
        pen(ink, "rule", 1)
        for ends in (((0.5, 0), (0.5, 1)), ((0, 1 / 3), (1, 1 / 3)), ((0, 2 / 3), (1, 2 / 3))):
            ink.painter.drawLine(*map(at, ends))
        size_px = side / 38
        for words, x, y, align in (
            ("tongue forward", box.left(), box.top() - 4.4 * size_px, 0),
            ("tongue back", box.right(), box.top() - 4.4 * size_px, 1),
            ("mouth open", at((0.5, 0)).x(), box.bottom() + 4.4 * size_px, 0.5),
        ):
            ink.text(words, x, y, size_px, "quiet", align)
        ink.text(self.note, area.center().x(), box.bottom() + 2.4 * size_px, size_px, align=0.5, room_px=area.width())
        if self.target is not None:
            dot(ink, "place", at(self.target), 2.7 * size_px, 0.7)
        for symbol, place in self.space.places.items() if self.space else ():
            ink.text(symbol, at(place).x(), at(place).y(), 2.2 * size_px, align=0.5)
        for age, place in enumerate(reversed(self.trail)):
            dot(ink, "fibre", at(place), (1.4 - 0.07 * age) * size_px, 0.2 if age else 1.0)
