from vtlive.view.painters.lettering import font_family
from vtlive.view.painters.qpainter import QtPainter as Ink
from vtlive.view.painters.qpainter import blank_image, pixels
from vtlive.view.picture.display_list import Shape

__all__ = ["Ink", "Shape", "blank_image", "font_family", "pixels"]
