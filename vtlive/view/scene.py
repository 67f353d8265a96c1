"""The one picture that the window, the studio and the videos share, drawn by Qt."""

from PySide6.QtGui import QImage, QPainter

from vtlive.view.application import application
from vtlive.view.look import Look
from vtlive.view.painters.lettering import require_fonts
from vtlive.view.painters.qpainter import QtPainter, Stills, blank_image
from vtlive.view.picture.composer import Composer
from vtlive.view.picture.titles import title_lines


class Scene(Composer):
    """Set what it shows, then paint it anywhere. Use one scene from one thread at a time."""

    def __init__(self, look: Look | None = None) -> None:
        application()
        super().__init__(look)
        self._stills: Stills = {}

    @property
    def title(self) -> str:
        return self._title

    @title.setter
    def title(self, words: str) -> None:
        require_fonts(" ".join(title_lines(words, 2)))
        self._title = words

    def image(self, width: int, height: int) -> QImage:
        image = blank_image(width, height, self.look.transparent)
        with QPainter(image) as painter:
            self.paint(painter, width, height)
        return image

    def paint(self, painter: QPainter, width: float, height: float) -> None:
        """Fill the rectangle from the painter's origin."""
        page = self.compose(width, height)
        painter.save()
        QtPainter(painter, page.theme, self._stills).page(page)
        painter.restore()
