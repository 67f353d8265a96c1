"""The one picture that the window, the studio and the videos share."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QTransform

from vtlive import FRAME_S
from vtlive.engine.frames import Frames
from vtlive.engine.model import Kind
from vtlive.engine.retime import interpolate
from vtlive.view.application import application
from vtlive.view.backdrop import Backdrop
from vtlive.view.camera import Box, Camera
from vtlive.view.cues import Cues
from vtlive.view.curves import ramp
from vtlive.view.head import Head
from vtlive.view.ink import Ink, Shape, blank_image
from vtlive.view.labels import label_contours, label_head
from vtlive.view.legend import ROW_HEIGHT, draw_legend
from vtlive.view.look import Look, Region
from vtlive.view.painters.lettering import require_fonts
from vtlive.view.picture.titles import title_lines
from vtlive.view.plot import draw_grid, plot_shapes
from vtlive.view.pose import Fit, Pose, fit_head
from vtlive.view.traces import SPAN_FRAMES, draw_traces

SOURCES = {"phonemes": "Model of the intended sound", "audio": "Estimate from the sound"}
_HEAD_BOX = (-132.0, -116.0, 60.0, 92.0)
_CLOSE_BOX = (-112.0, -100.0, 48.0, 60.0)
_PLOT_BOX = (-128.0, -108.0, 52.0, 56.0)
_WIDE = 1.5  # from this ratio of width to height, words and traces stand beside the picture
_CONFIDENCE_FRAMES = 10  # averaged, so that the picture does not flicker
_MOST_FADE = 0.7
_TARGET_PARTS = {"tongue": slice(2, 47), "upper-lip": slice(8, 42), "lower-lip": slice(8, 42)}


class Scene:
    """Set what it shows, then paint it anywhere. Use one scene from one thread at a time."""

    def __init__(self, look: Look | None = None) -> None:
        application()
        self.look = look or Look()
        self.kind: Kind = "phonemes"
        self.target: Frames | None = None  # its last frame is drawn as a dashed outline
        self.region: Region | None = None  # marked on the target if there is one, or else on the pose
        self.hidden = False
        self.title = ""
        self.notice = ""
        self.clock_s = 0.0  # moves the air and the voice
        self.pose: Pose | None = None
        self._history: Frames | None = None
        self._now = 0.0
        self._backdrop = Backdrop()
        self._bounds: np.ndarray | None = None

    @property
    def title(self) -> str:
        return self._title

    @title.setter
    def title(self, words: str) -> None:
        require_fonts(" ".join(title_lines(words, 2)))
        self._title = words

    def show(self, frames: Frames, kind: Kind = "phonemes", at: float | None = None) -> None:
        """Show the last of some frames, or the fractional row `at`. Earlier frames and calls feed the traces."""
        row = len(frames) - 1 if at is None else min(max(at, 0), len(frames) - 1)
        self.kind, self._now = kind, frames.first + row
        self.clock_s = self._now * FRAME_S
        self.pose = Pose.last_of(interpolate(frames, np.array([row])))
        recent = frames[max(int(row) - SPAN_FRAMES, 0) : int(row) + 1]
        recent = replace(recent, contours=recent.contours[:, :0], states=None)
        before = self._history
        if before is None or before.articulators != frames.articulators:
            self._bounds = None
        elif before.first < recent.first <= before.first + len(before):
            recent = Frames.join([before[: recent.first - before.first], recent])
        self._history = recent[-SPAN_FRAMES - 1 :]

    def clear(self) -> None:
        """Forget the traces, before showing another stream."""
        self._history = None

    @property
    def fade(self) -> float:
        """How far low confidence washes the picture out, from 0 to 1."""
        if self._history is None:
            return 0.0
        confidence = np.nan_to_num(self._history.track("confidence")[-_CONFIDENCE_FRAMES:], nan=1.0)
        return _MOST_FADE * ramp(float(confidence.mean()), 0.7, 0.2)

    @property
    def description(self) -> str:
        """The picture in words, for those who cannot see it."""
        if self.pose is None:
            return ""
        phone = self.pose.phone and f"[{self.pose.phone}]"
        return ". ".join(filter(None, (self.title, phone, *_read(self.pose)[2].words(), self._source())))

    def image(self, width: int, height: int) -> QImage:
        image = blank_image(width, height, self.look.transparent)
        with QPainter(image) as painter:
            self.paint(painter, width, height)
        return image

    def paint(self, painter: QPainter, width: float, height: float) -> None:
        """Fill the rectangle from the painter's origin."""
        painter.save()
        ink, whole = Ink(painter, self.look.theme), QRectF(0, 0, width, height)
        if not self.look.transparent:
            painter.fillRect(whole, ink.colour("paper"))
        size_px = min(width, height) / 40
        area = whole
        if self.hidden:
            ink.text("The picture is hidden", width / 2, height / 2, 1.5 * size_px, "quiet", 0.5)
        elif self.pose is not None:
            area = self._compose(ink, self.pose, whole, size_px)
        if self.notice:
            # Over the hair, under the source's tag if that is there too.
            x = area.right() - 0.6 * size_px if self.look.mirror else area.left() + 0.6 * size_px
            y = (2.2 if area.width() < width or not (self.look.source or self.title) else 4.2) * size_px
            ink.tag(self.notice, x, y, max(size_px, 11), float(self.look.mirror), area.width() - 1.2 * size_px)
        painter.restore()

    def _compose(self, ink: Ink, pose: Pose, whole: QRectF, size_px: float) -> QRectF:
        """Lay out and draw everything, and return the picture's area."""
        look, area, traces = self.look, QRectF(whole), None
        panel = None
        if whole.width() >= _WIDE * whole.height() and (look.legend or look.traces):
            width = round(min(0.36 * whole.width(), 0.8 * whole.height()))
            area.adjust(*((width, 0, 0, 0) if look.mirror else (0, 0, -width, 0)))
            panel = QRectF(0 if look.mirror else area.right(), 0, width, whole.height())
            panel.adjust(*(1.4 * size_px * side for side in (1, 1, -1, -1)))
            if look.transparent:  # words need a ground of their own on a slide
                ink.card(panel.adjusted(-size_px, -size_px, size_px, size_px), size_px, "paper", 0.9)
            traces = panel.adjusted(0, 0.6 * panel.height(), 0, 0)
        elif look.traces:
            area.setHeight(round(whole.height() - 9 * size_px))
            traces = QRectF(0, area.bottom(), whole.width(), 9 * size_px)
            traces.adjust(*(0.3 * size_px * side for side in (1, 1, -1, -1)))
        ink.painter.save()
        ink.painter.setClipRect(area.toRect())
        cues, corner = self._picture(ink, pose, area, size_px)
        ink.painter.restore()
        if panel is None:
            self._words_in_corner(ink, cues, area, corner, size_px)
        else:
            self._words_in_panel(ink, cues, panel, size_px)
        if look.traces and traces is not None and self._history is not None:
            draw_traces(ink, traces, self._history, self._now, 0.85 * size_px)
        return area

    def _picture(self, ink: Ink, pose: Pose, area: QRectF, size_px: float) -> tuple[Cues, QRectF]:
        """Draw the tract. Return its cues, and the free corner under the chin."""
        look, (fit, head, cues) = self.look, _read(pose)
        anatomy = head if look.style == "anatomy" else None
        if fit and anatomy:
            box = fit.box(_CLOSE_BOX if look.close and not look.labels else _HEAD_BOX)
            camera = Camera.showing(box, area, look.mirror, 0.8, 1.0)
        else:
            box = fit.box(_PLOT_BOX) if fit else self._grown_box(pose)
            camera = Camera.showing(box, area, look.mirror)
            draw_grid(ink, camera, area, 0.75 * size_px)
            ink.painter.setClipRect(area.adjusted(0, 0, 0, -1.4 * size_px).toRect())
        painter, page = ink.painter, ink.painter.transform()
        in_mm = camera.transform * page
        in_artwork = QTransform(*fit.matrix.ravel().tolist(), *fit.shift.tolist()) * in_mm if fit else in_mm
        painter.setTransform(in_artwork if anatomy else in_mm)
        if anatomy:
            self._backdrop.draw(ink, anatomy.wall, page.mapRect(area).toRect(), not look.transparent)
        ink.draw(*(anatomy.shapes() if anatomy else plot_shapes(pose)))
        if look.cues:
            painter.setTransform(in_artwork)
            ink.draw(*cues.shapes(self.clock_s))
        if fade := self.fade:
            painter.setTransform(page)
            painter.save()
            if look.transparent:
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceAtop)
            painter.fillRect(area, ink.colour("paper", fade))
            painter.restore()
        painter.setTransform(in_mm)
        ink.draw(*self._overlays(pose))
        painter.setTransform(page)
        if look.labels and fit and anatomy:
            label_head(ink, camera, anatomy, fit)
        elif look.labels:
            label_contours(ink, camera, pose, 0.8 * size_px)
        return cues, _corner(camera, box, fit)

    def _grown_box(self, pose: Pose) -> Box:
        """For an unknown anatomy: a box that only ever grows, so that the picture stands still."""
        points = np.concatenate([*pose.contours.values(), np.empty((0, 2))])
        if len(points):
            low, high = points.min(0), points.max(0)
            if self._bounds is None or (low < self._bounds[:2]).any() or (high > self._bounds[2:]).any():
                self._bounds = np.r_[low - 10, high + 10]
        left, bottom, right, top = (_PLOT_BOX if self._bounds is None else self._bounds + (-15, -30, 15, 8))[:]
        return left, bottom, right, top

    def _overlays(self, pose: Pose) -> list[Shape]:
        target = None if self.target is None else Pose.last_of(self.target)
        shapes, marked = [], (target or pose).contours
        if self.region and self.region.articulator in marked:
            line = marked[self.region.articulator][self.region.first : self.region.last + 1]
            shapes.append(Shape(line, edge="place", width=8, alpha=0.55))
        for name, points in _TARGET_PARTS.items():
            if target and name in target.contours:
                line = target[name][points]
                shapes += [Shape(line, edge="halo", width=1.7, alpha=0.7), Shape(line, None, "target", 0.9, 1, True)]
        return shapes

    def _source(self) -> str:
        return SOURCES[self.kind] + (": unsure" if self.fade > _MOST_FADE / 2 else "")

    def _words_in_panel(self, ink: Ink, cues: Cues, panel: QRectF, size_px: float) -> None:
        look, left, width = self.look, panel.left(), panel.width()
        if look.source:
            ink.tag(self._source(), left, panel.top() + 0.8 * size_px, size_px, 0, width)
        y = panel.top() + (3.6 if look.traces else 8) * size_px
        lines = title_lines(self.title, 2)
        for number, line in enumerate(lines):
            title_px = (1.7 if len(lines) == 1 else 1.05) * size_px
            ink.text(
                line, left, y + 1.3 * size_px * (number + (1 - len(lines)) / 2), title_px, bold=True, room_px=width
            )
        if look.symbol and cues.pose.phone:
            ink.text(cues.pose.phone, left + 0.2 * size_px, y + 5.4 * size_px, 7 * size_px, room_px=width)
        if look.legend:
            draw_legend(ink, cues, left, y + 10.4 * size_px, width, 1.2 * size_px)

    def _words_in_corner(self, ink: Ink, cues: Cues, area: QRectF, corner: QRectF, size_px: float) -> None:
        look, y = self.look, area.top() + 1.5 * size_px
        back, front = (area.left() + 0.6 * size_px, area.right() - 0.6 * size_px)[:: -1 if look.mirror else 1]
        if look.source:
            ink.tag(self._source(), back, y, size_px, float(look.mirror))
        for title in title_lines(self.title, 1):
            room_px = area.width() - (21 if look.source else 2) * size_px
            ink.tag(title, front, y + 0.4 * size_px, 1.5 * size_px, float(not look.mirror), room_px)
        size_px = corner.width() / 15.5
        if look.transparent and (look.legend or look.symbol) and cues.sound > 0.5:
            ink.card(corner.adjusted(-0.4 * size_px, 0, 0, 0), size_px, "paper", 0.9)
        legend_px = 3 * ROW_HEIGHT * size_px * look.legend
        if look.legend:
            draw_legend(ink, cues, corner.left(), corner.bottom() - legend_px, corner.width(), size_px)
        if look.symbol and cues.pose.phone:
            room_px = corner.height() - legend_px
            x, y = corner.center().x(), corner.top() + 0.42 * room_px
            ink.text(cues.pose.phone, x, y, 0.75 * room_px, align=0.5, room_px=corner.width())


def _read(pose: Pose) -> tuple[Fit | None, Head | None, Cues]:
    fit = fit_head(pose)
    head = Head(fit.to_artwork(pose)) if fit else None
    return fit, head, Cues(head.pose if head else pose, head)


def _corner(camera: Camera, box: Box, fit: Fit | None) -> QRectF:
    left, bottom, right, top = box
    share = 0.39 if fit else 0.3
    ends = camera.to_px(
        np.array([(right - share * (right - left), bottom + 0.7 * share * (top - bottom)), (right - 3, bottom)])
    )
    ends[:, 1] -= 5 * camera.px_a_mm * np.array([0.3, 1])
    return QRectF(*ends.min(0).tolist(), *np.ptp(ends, axis=0).tolist())
