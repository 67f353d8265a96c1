"""A display list on anything that Qt can paint: an image, a widget, a PDF page."""

from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPaintEngine, QPainter, QPen, QPolygonF, QTransform
from shiboken6 import VoidPtr

from vtlive.view.look import PALETTES, Theme
from vtlive.view.painters.lettering import line_width, typeset
from vtlive.view.picture.display_list import DASHES, DisplayList, Group, Item, Patch, Rect, Shape, Text

_WINDING = Qt.FillRule.WindingFill
Stills = dict[str, tuple[object, QImage]]  # by name, the last image of each still group and what it was drawn for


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
        pen.setDashPattern(DASHES)
    return brush, pen


def _rect(rect: Rect) -> QRectF:
    return QRectF(rect.left, rect.top, rect.width, rect.height)


class QtPainter:
    """Give it the same `stills` for each frame, and it copies still groups in place of drawing them."""

    def __init__(self, painter: QPainter, theme: Theme, stills: Stills | None = None) -> None:
        self.painter, self.theme, self._transparent = painter, theme, False
        raster = painter.paintEngine().type() == QPaintEngine.Type.Raster and painter.device().devicePixelRatio() == 1
        self._stills = stills if raster else None
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def colour(self, role: str, alpha: float = 1.0) -> QColor:
        return _colour(self.theme, role, alpha)

    def page(self, page: DisplayList) -> None:
        self._transparent = page.transparent
        if not page.transparent:
            self.draw(Patch(Rect(0, 0, page.width, page.height), "paper"))
        self.draw(*page.items)

    def text(self, *fields: Any, room_px: float | None = None, **named: Any) -> None:
        self.draw(Text(*fields, room=room_px, **named))  # type: ignore[misc]

    def draw(self, *items: Item) -> None:
        painter = self.painter
        for item in items:
            if isinstance(item, Shape):
                if len(item.points) > 1:
                    self._take(item.fill, item.edge, item.width, item.alpha, item.dashed)
                    if item.fill:
                        painter.drawPolygon(_polygon(item.points), _WINDING)
                    else:
                        painter.drawPolyline(_polygon(item.points))
            elif isinstance(item, Text):
                self._text(item)
            elif isinstance(item, Group):
                self._group(item)
            elif item.radius:
                self._take(item.fill, None, 0, item.alpha, False)
                painter.drawRoundedRect(_rect(item.rect), item.radius, item.radius)
            else:
                painter.fillRect(_rect(item.rect), self.colour(item.fill, item.alpha))

    def _take(self, fill: str | None, edge: str | None, width: float, alpha: float, dashed: bool) -> None:
        brush, pen = _tools(self.theme, fill, edge, width, alpha, dashed)
        self.painter.setBrush(brush)
        self.painter.setPen(pen)

    def _text(self, text: Text) -> None:
        card, x, base, size = text.fitted(line_width)
        if card:
            self.draw(card)
        font, width = typeset(text.words, size, text.bold)
        self.painter.setFont(font)
        self.painter.setPen(self.colour(text.fill))
        self.painter.drawText(QPointF(x - text.align * width, base), text.words)

    def _group(self, group: Group) -> None:
        if group.items:
            self.painter.save()
            try:
                self._inside(group)
            finally:
                self.painter.restore()

    def _inside(self, group: Group) -> None:
        painter, clip = self.painter, group.clip and _rect(group.clip).toRect()
        page = painter.transform()
        if clip:
            painter.setClipRect(clip, Qt.ClipOperation.IntersectClip)
        if clip and group.still and self._stills is not None:
            on_device, key = page.mapRect(clip), (group.still, self.theme, page)
            if self._stills.get(group.name, (None,))[0] != key:
                image = blank_image(on_device.width(), on_device.height(), True)
                with QPainter(image) as own:
                    own.setTransform(page * QTransform.fromTranslate(-on_device.left(), -on_device.top()))
                    QtPainter(own, self.theme).draw(group)
                self._stills[group.name] = key, image
            painter.resetTransform()
            painter.drawImage(on_device.topLeft(), self._stills[group.name][1])
        else:
            if group.transform:
                painter.setTransform(QTransform(*group.transform), True)
            self.draw(*group.items)
            if clip and group.fade:
                painter.setTransform(page)
                if self._transparent:
                    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceAtop)
                painter.fillRect(clip, self.colour("paper", group.fade))
