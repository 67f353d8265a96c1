"""Shapes and text, put on anything that Qt can paint: an image, an SVG file, a PDF page."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QImage,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
)
from shiboken6 import VoidPtr

from vtlive.view.look import PALETTES, Theme
from vtlive.view.painters.lettering import font_family as font_family
from vtlive.view.painters.lettering import typeset

FINE_MM = 0.28  # under a pixel at 720p, where Qt draws a line several times faster
_WINDING = Qt.FillRule.WindingFill


def blank_image(width: int, height: int, transparent: bool) -> QImage:
    """An opaque one is left unfilled, since the scene covers it."""
    image = QImage(
        width, height, QImage.Format.Format_ARGB32_Premultiplied if transparent else QImage.Format.Format_RGB32
    )
    if transparent:
        image.fill(0)
    return image


def pixels(image: QImage) -> np.ndarray:
    """A view (height, width, 4) of a 32-bit image, as blue, green, red and alpha. It lives as long as the image."""
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)


class Shape(NamedTuple):
    """A filled polygon, or an open line if it has no fill. Colours are roles in the palette."""

    points: np.ndarray  # (N, 2)
    fill: str | None = None
    edge: str | None = None
    width: float = 0.45
    alpha: float = 1.0
    dashed: bool = False


def _polygon(points: np.ndarray) -> QPolygonF:
    polygon = QPolygonF()
    polygon.resize(len(points))
    # Filling Qt's buffer at once spares a QPointF for each point.
    memory = VoidPtr(polygon.data(), 16 * len(points), True)  # type: ignore[call-arg, arg-type]
    np.frombuffer(memory, np.float64)[:] = points.ravel()  # type: ignore[call-overload]
    return polygon


@lru_cache(maxsize=1024)
def _colour(theme: Theme, role: str, alpha: float) -> QColor:
    colour = QColor(PALETTES[theme][role])
    colour.setAlphaF(alpha)
    return colour


@lru_cache(maxsize=1024)
def _tools(
    theme: Theme, fill: str | None, edge: str | None, width: float, alpha: float, dashed: bool
) -> tuple[QBrush, QPen]:
    brush = QBrush(_colour(theme, fill, alpha)) if fill else QBrush()
    if edge is None:
        return brush, QPen(Qt.PenStyle.NoPen)
    pen = QPen(_colour(theme, edge, alpha), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.BevelJoin)
    if dashed:
        pen.setDashPattern([1.6, 2.2])
    return brush, pen


class Ink:
    """A painter with a palette."""

    def __init__(self, painter: QPainter, theme: Theme) -> None:
        self.painter, self.theme = painter, theme
        self._outlines = painter.paintEngine().type() == QPaintEngine.Type.SVG  # its reader may lack the font
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def colour(self, role: str, alpha: float = 1.0) -> QColor:
        return _colour(self.theme, role, alpha)

    def _take(self, fill: str | None, edge: str | None, width: float, alpha: float, dashed: bool = False) -> None:
        brush, pen = _tools(self.theme, fill, edge, width, alpha, dashed)
        self.painter.setBrush(brush)
        self.painter.setPen(pen)

    def draw(self, *shapes: Shape) -> None:
        for shape in shapes:
            if shape.alpha > 0.02 and len(shape.points) > 1:
                self._take(shape.fill, shape.edge, shape.width, shape.alpha, shape.dashed)
                if shape.fill:
                    self.painter.drawPolygon(_polygon(shape.points), _WINDING)
                else:
                    self.painter.drawPolyline(_polygon(shape.points))

    def card(self, box: QRectF, radius: float, role: str = "card", alpha: float = 1.0) -> None:
        self._take(role, None, 0, alpha)
        self.painter.drawRoundedRect(box, radius, radius)

    def width(self, words: str, size_px: float, bold: bool = False) -> float:
        return typeset(words, size_px, bold)[1]

    def text(
        self,
        words: str,
        x: float,
        y: float,
        size_px: float,
        role: str = "text",
        align: float = 0.0,
        bold: bool = False,
        room_px: float = np.inf,
    ) -> None:
        """One line, centred on `y`, shrunk to fit its room. `align` is 0 to start at `x` and 1 to end there."""
        width = self.width(words, size_px, bold)
        if width > room_px:
            size_px = int(size_px * room_px / width)
            width = self.width(words, size_px, bold)
        start, font = QPointF(x - align * width, y + 0.33 * size_px), typeset(words, size_px, bold)[0]
        if self._outlines:
            letters = QPainterPath()
            letters.setFillRule(_WINDING)
            letters.addText(start, font, words)
            self.painter.fillPath(letters, self.colour(role))
        else:
            self.painter.setFont(font)
            self.painter.setPen(self.colour(role))
            self.painter.drawText(start, words)

    def tag(self, words: str, x: float, y: float, size_px: float, align: float = 0.5, room_px: float = np.inf) -> None:
        """A line of text on a card, to be read over anything."""
        width, pad = min(self.width(words, size_px), room_px - size_px), 0.5 * size_px
        left = x - align * (width + 2 * pad)
        self.card(QRectF(left, y - 0.8 * size_px, width + 2 * pad, 1.6 * size_px), pad, "card", 0.92)
        self.text(words, left + pad, y, size_px, room_px=width + 0.5)
