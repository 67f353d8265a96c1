from vtlive.view.look import Look
from vtlive.view.painters.qpainter import QtPainter
from vtlive.view.picture.captions import Captions
from vtlive.view.picture.cues import Cues
from vtlive.view.picture.display_list import Group, Text


def draw_legend(ink: QtPainter, cues: Cues, left: float, top: float, width: float, size_px: float) -> None:
    for item in Captions(Look(), cues, "", "")._legend(left, top, width, size_px).items:
        if isinstance(item, Text):
            ink.text(item.words, item.x, item.y, item.size, room_px=item.room)
        elif isinstance(item, Group) and item.items:
            ink.draw(item)
