"""The scene as a Qt widget."""

import math
import os
import re
from functools import cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QOffscreenSurface, QOpenGLContext, QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from vtlive.engine.frames import Frames
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError
from vtlive.view.look import Look
from vtlive.view.scene import Scene

_GL_RENDERER = 0x1F01
_SOFTWARE = re.compile("llvmpipe|softpipe|swiftshader|software|basic render|gdi generic", re.IGNORECASE)


@cache
def _has_graphics_card() -> bool:
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return False
    renderer = context.functions().glGetString(_GL_RENDERER)
    context.doneCurrent()
    return not _SOFTWARE.search(renderer)


def _uses_vispy() -> bool:
    """Software OpenGL spends longer copying a picture than the scene spends drawing it, so there Qt shows it."""
    choice = os.environ.get("VTLIVE_CANVAS")
    if choice and choice not in ("vispy", "qt"):
        raise VtliveError(f"VTLIVE_CANVAS must be vispy or qt, not '{choice}'")
    return choice == "vispy" if choice else _has_graphics_card()


class SceneWidget(QWidget):
    """Change `scene`, then call `refresh`."""

    def __init__(self, look: Look | None = None, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.scene, self.canvas = Scene(look), None
        self.setMinimumSize(160, 120)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        if _uses_vispy():
            from vtlive.view.canvas import SceneCanvas

            self.canvas = SceneCanvas(self.scene)
            layout = QVBoxLayout(self)
            layout.setContentsMargins(0, 0, 0, 0)
            layout.addWidget(self.canvas.native)
            # Keys and clicks are for whoever embeds the picture.
            self.canvas.native.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.canvas.native.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def show_frames(self, frames: Frames, kind: Kind = "phonemes") -> None:
        self.scene.show(frames, kind)
        self.refresh()

    def refresh(self) -> None:
        """Draw again when the event loop next can. Many calls make one drawing."""
        (self if self.canvas is None else self.canvas.native).update()

    def sizeHint(self) -> QSize:
        return QSize(640, 640)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.canvas is None:
            with QPainter(self) as painter:
                ratio = self.devicePixelRatio()
                image = self.scene.image(math.ceil(ratio * self.width()), math.ceil(ratio * self.height()))
                image.setDevicePixelRatio(ratio)
                painter.drawImage(0, 0, image)
