"""The small instruments: the gauge's dial, the microphone's level, and a row of ratings."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from vtlive.studio.gauge import PASS
from vtlive.studio.history import shown_score
from vtlive.studio.qt.style import RATING_COLOURS
from vtlive.studio.store import Rating
from vtlive.view.painters.qpainter import QtPainter

_SWEEP = 200  # degrees of the dial
_QUIETEST_DB = -65.0


class Drawn(QWidget):
    """A widget that is only a drawing."""

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(QtPainter(painter, "light"), QRectF(self.rect()))

    def draw(self, ink: QtPainter, area: QRectF) -> None:
        raise NotImplementedError


def pen(ink: QtPainter, role: str, width: float, alpha: float = 1.0) -> None:
    ink.painter.setPen(QPen(ink.colour(role, alpha), width, c=Qt.PenCapStyle.RoundCap))
    ink.painter.setBrush(Qt.BrushStyle.NoBrush)


def dot(ink: QtPainter, role: str, at: QPointF, radius: float, alpha: float = 1.0) -> None:
    ink.painter.setPen(Qt.PenStyle.NoPen)
    ink.painter.setBrush(ink.colour(role, alpha))
    ink.painter.drawEllipse(at, radius, radius)


class Dial(Drawn):
    def __init__(self) -> None:
        super().__init__()
        self.score: float | None = None
        self.caption = ""
        self.setMinimumSize(240, 140)
        self.setMaximumHeight(220)
        self.setAccessibleName("Closeness to the target")

    def set(self, score: float | None, caption: str = "") -> None:
        score = shown_score(score)
        if (score, caption) != (self.score, self.caption):
            self.score, self.caption = score, caption
            self.setAccessibleDescription(f"{score or ''} {caption}")
            self.update()

    def draw(self, ink: QtPainter, area: QRectF) -> None:
        radius = min(area.width() / 2.4, area.height() / 1.55)
        centre = QPointF(area.center().x(), 1.15 * radius)
        box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        passed = (self.score or 0) >= PASS
        arcs = [("card", 0.0, 100.0, 1.0), ("voice", PASS + 3, 100, 0.2)]
        if self.score is not None:
            arcs.append(("voice" if passed else "flow", 0, max(self.score, 0.2), 1))
        for role, first, last, alpha in arcs:
            pen(ink, role, 0.2 * radius, alpha)
            ink.painter.drawArc(box, round(16 * _angle(first)), round(16 * (_angle(last) - _angle(first))))
        mark = np.exp(-1j * np.radians(_angle(PASS))) * radius
        pen(ink, "text", 2.5)
        ink.painter.drawLine(*(centre + QPointF(mark.real, mark.imag) * reach for reach in (0.84, 1.15)))
        number = "–" if self.score is None else str(self.score)
        role = "rule" if self.score is None else "voice" if passed else "text"
        ink.text(number, centre.x(), centre.y() - 0.28 * radius, 0.5 * radius, role, 0.5, bold=True)
        ink.text(self.caption, centre.x(), centre.y() + 0.17 * radius, 15, "quiet", 0.5, room_px=1.65 * radius)


def _angle(score: float) -> float:
    return 90 + _SWEEP * (0.5 - score / 100)


class LevelMeter(Drawn):
    def __init__(self) -> None:
        super().__init__()
        self.share, self._role = 0.0, "voice"
        self.setMinimumWidth(90)
        self.setFixedHeight(14)
        self.setAccessibleName("Microphone level")

    def set(self, level_db: float, clipping: bool) -> None:
        share, role = round(min(max(1 - level_db / _QUIETEST_DB, 0), 1), 2), "line0" if clipping else "voice"
        if (share, role) != (self.share, self._role):
            self.share, self._role = share, role
            self.update()

    def draw(self, ink: QtPainter, area: QRectF) -> None:
        ink.painter.setPen(Qt.PenStyle.NoPen)
        for role, share in (("rule", 1), (self._role, self.share)):
            ink.painter.setBrush(ink.colour(role))
            ink.painter.drawRoundedRect(QRectF(0, 0, share * area.width(), area.height()), 7, 7)


class Tally(Drawn):
    """The latest ratings, each with a mark as well as a colour."""

    def __init__(self) -> None:
        super().__init__()
        self.ratings: Sequence[Rating | None] = ()
        self.setFixedHeight(26)

    def draw(self, ink: QtPainter, area: QRectF) -> None:
        shown = self.ratings[-int(area.width() // 28) :]
        for place, rating in enumerate(shown):
            at = area.center() + QPointF(28 * (place - (len(shown) - 1) / 2), 0)
            dot(ink, RATING_COLOURS[rating], at, 11)
            ink.text(MARKS[rating], at.x(), at.y(), 14, "halo", 0.5, bold=True)


MARKS: dict[Rating | None, str] = {"correct": "✓", "close": "~", "not yet": "×", None: ""}
