"""Sessions as a chart, for the window and for the report."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt

from vtlive.studio.history import PracticeSession
from vtlive.studio.qt.gauges import Drawn, dot, pen
from vtlive.view.painters.qpainter import QtPainter

_SERIES = (("gauge", "flow", "Gauge, median"), ("correct_percent", "voice", "Rated correct, %"))


def draw_progress(ink: QtPainter, area: QRectF, sessions: Sequence[PracticeSession], size_px: float) -> None:
    plot = area.adjusted(3 * size_px, 3.4 * size_px, -size_px, -4.2 * size_px)
    for value in range(0, 101, 25):
        y = plot.bottom() - plot.height() * value / 100
        pen(ink, "card" if value else "rule", size_px / 10)
        ink.painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
        ink.text(str(value), plot.left() - 0.6 * size_px, y, size_px, "quiet", 1)
    if not sessions:
        ink.text("No attempts yet", plot.center().x(), plot.top() + 0.37 * plot.height(), 1.5 * size_px, "quiet", 0.5)
        return
    step = plot.width() / len(sessions)
    xs = [plot.left() + (place + 0.5) * step for place in range(len(sessions))]
    every = math.ceil(5.5 * size_px / step)
    for x, session in list(zip(xs, sessions, strict=True))[::-every]:
        ink.text(f"{session.start.day} {session.start:%b}", x, plot.bottom() + 1.5 * size_px, size_px, align=0.5)
        ink.text(f"n = {len(session.attempts)}", x, plot.bottom() + 3 * size_px, 0.85 * size_px, "quiet", 0.5)
    for place, (measure, role, name) in enumerate(_SERIES):
        values = [(x, getattr(session, measure)) for x, session in zip(xs, sessions, strict=True)]
        points = [QPointF(x, plot.bottom() - plot.height() * value / 100) for x, value in values if value is not None]
        key = QPointF(plot.left() + (1 - place) * 14 * size_px, area.top() + size_px)
        pen(ink, role, size_px * (0.22 if place else 0.12))
        line = ink.painter.pen()
        line.setStyle(Qt.PenStyle.SolidLine if place else Qt.PenStyle.DashLine)  # it may be printed in grey
        ink.painter.setPen(line)
        ink.painter.drawPolyline(points)
        ink.painter.drawLine(key, key + QPointF(2.2 * size_px, 0))
        for point in points:
            dot(ink, role, point, min(size_px * (0.42 if place else 0.3), step / 2))
        ink.text(name, key.x() + 2.8 * size_px, key.y(), size_px)


class ProgressChart(Drawn):
    def __init__(self) -> None:
        super().__init__()
        self.sessions: Sequence[PracticeSession] = ()

    def draw(self, ink: QtPainter, area: QRectF) -> None:
        draw_progress(ink, area, self.sessions, 16)
