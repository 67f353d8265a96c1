"""The words around the tract: where it comes from, its title, its phone, and a legend of its cues."""

from dataclasses import dataclass

import numpy as np

from vtlive.view.look import Look
from vtlive.view.picture.cues import Cues
from vtlive.view.picture.display_list import Group, Item, Patch, Rect, Shape, Text
from vtlive.view.picture.signs import arrowhead, place_mark, voice_mark
from vtlive.view.picture.titles import right_to_left, title_lines

_ROWS = ("place", "air", "voice")  # of the legend
_ROW_HEIGHT = 2.0  # in font sizes
_FLAT = np.array([(-5.0, 0.0), (5.0, 0.0)])


@dataclass(frozen=True)
class Captions:
    look: Look
    cues: Cues
    title: str
    source: str

    @property
    def description(self) -> str:
        phone = self.cues.pose.phone
        return ". ".join(filter(None, (self.title, phone and f"[{phone}]", *self.cues.words(), self.source)))

    def in_panel(self, panel: Rect, size: float) -> Group:
        look, left, width, phone = self.look, panel.left, panel.width, self.cues.pose.phone
        items: list[Item] = []
        if look.source:
            items.append(Text(self.source, left, panel.top + 0.8 * size, size, room=width, card=True, name="source"))
        y = panel.top + (3.6 if look.traces else 8) * size
        lines, align = title_lines(self.title, 2), float(right_to_left(self.title))
        for number, line in enumerate(lines):
            at = left + align * width, y + 1.3 * size * (number + (1 - len(lines)) / 2)
            title_size = (1.7 if len(lines) == 1 else 1.05) * size
            items.append(Text(line, *at, title_size, align=align, bold=True, room=width, name="title"))
        if look.symbol and phone:
            items.append(Text(phone, left + 0.2 * size, y + 5.4 * size, 7 * size, room=width, name="phone"))
        if look.legend:
            items.append(self._legend(left, y + 10.4 * size, width, 1.2 * size))
        return Group("captions", items)

    def in_corner(self, area: Rect, corner: Rect, size: float) -> Group:
        look, y, phone, mirror = self.look, area.top + 1.5 * size, self.cues.pose.phone, float(self.look.mirror)
        back, front = (area.left + 0.6 * size, area.right - 0.6 * size)[:: -1 if mirror else 1]
        items: list[Item] = []
        if look.source:
            items.append(Text(self.source, back, y, size, align=mirror, card=True, name="source"))
        for line in title_lines(self.title, 1):
            room = area.width - (21 if look.source else 2) * size
            items.append(Text(line, front, y + 0.4 * size, 1.5 * size, "text", 1 - mirror, False, room, True, "title"))
        size = corner.width / 15.5
        if look.transparent and (look.legend or look.symbol) and self.cues.sound > 0.5:
            items.append(Patch(corner._replace(left=corner.left - 0.4 * size), "paper", size, 0.9))
        legend_top = corner.bottom - len(_ROWS) * _ROW_HEIGHT * size * look.legend
        if look.legend:
            items.append(self._legend(corner.left, legend_top, corner.width, size))
        if look.symbol and phone:
            height = legend_top - corner.top
            at = corner.left + corner.width / 2, corner.top + 0.42 * height
            items.append(Text(phone, *at, 0.75 * height, align=0.5, room=corner.width, name="phone"))
        return Group("captions", items)

    def _legend(self, left: float, top: float, width: float, size: float) -> Group:
        """An unknown anatomy gets no signs in the tract, so its words stand alone."""
        signs, indent = (_signs(self.cues), 2.1 * size) if self.cues.head else (([], [], []), 0.0)
        items: list[Item] = []
        for row, (name, words, sign) in enumerate(zip(_ROWS, self.cues.words(), signs, strict=True)):
            if words:
                y = top + (row + 0.5) * _ROW_HEIGHT * size
                items.append(Group(name, sign, (size / 9, 0, 0, size / 9, left + 0.8 * size, y)))
                items.append(Text(words, left + indent, y, size, room=width - indent, name=name))
        return Group("legend", items)


def _signs(cues: Cues) -> tuple[list[Shape], ...]:
    centre, bar = np.zeros(2), _FLAT[:, ::-1] * 0.8 + (4, 0)
    closed = cues.glottal_stop or any(each.closed for each in cues.narrowings)
    place = place_mark(centre, closed, radius_mm=5) if closed or cues.narrowings else []
    if cues.mouth or cues.nose > 0.5:
        shaft = Shape(_FLAT * 0.8 - (2, 0), edge="flow", width=1.1, dashed=cues.lateral and cues.nose <= 0.5)
        air = [shaft, arrowhead(centre, np.array([7.0, 0]))]
    else:
        air = [Shape(_FLAT * 0.9 - (1, 0), edge="flow", width=1.1), Shape(bar, edge="flow", width=1.5)]
    voice = voice_mark(centre, 5.0, 0) if cues.voice > 0.5 else [Shape(_FLAT, edge="quiet", width=0.9)]
    return place, air, voice
