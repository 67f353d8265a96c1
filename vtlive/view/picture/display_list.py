"""The picture as data: four kinds of item, back to front, all of which Canvas 2D and SVG can draw.

The page is in pixels, with y down. Colours are roles in the theme's palette. A `name` says which part an item shows.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from vtlive.view.look import Theme

FINE_MM = 0.28  # under a pixel at 720p, where Qt draws a line several times faster
DASHES = (1.6, 2.2)  # a dash and a gap, in widths of the line
Matrix = tuple[float, float, float, float, float, float]  # a to f, as in SVG and Canvas
Measure = Callable[[str, int, bool], float]  # the width of some words at a size, bold or not


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def inset(self, margin: float) -> "Rect":
        return Rect(self.left + margin, self.top + margin, self.right - margin, self.bottom - margin)


class _Item(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Shape(_Item, frozen=True):
    """A polygon filled by the non-zero rule, or an open line if it has no fill. Caps are round, joins bevelled."""

    points: np.ndarray  # (N, 2)
    fill: str | None = None
    edge: str | None = None
    width: float = 0.45
    alpha: float = 1.0
    dashed: bool = False
    name: str = ""


class Patch(_Item, frozen=True):
    rect: Rect
    fill: str
    radius: float = 0.0  # of its corners
    alpha: float = 1.0


class Text(_Item, frozen=True):
    """One line, centred on `y`, in the direction of its first letter. Only a painter knows how wide its font is."""

    words: str
    x: float
    y: float
    size: float
    fill: str = "text"
    align: float = 0.0  # 0 puts its left end at `x`, and 1 its right end
    bold: bool = False
    room: float | None = None  # it shrinks to this width
    card: bool = False  # it stands on a card, to be read over anything
    name: str = ""

    def fitted(self, measure: Measure) -> tuple[Patch | None, float, float, int]:
        """Its card, then the `x` to align it on, its base line and its whole size."""
        size, pad = self.size, 0.5 * self.size * self.card
        width = measure(self.words, max(round(size), 1), self.bold)
        if self.room is not None and width > (room := max(self.room - 2 * pad, 0)):
            size = max(int(size * room / width), 1)
            width = measure(self.words, size, self.bold)
        left = self.x - self.align * (width + 2 * pad)
        card = Rect(left, self.y - 1.6 * pad, left + width + 2 * pad, self.y + 1.6 * pad)
        x, base = self.x + (1 - 2 * self.align) * pad, self.y + 0.33 * size
        return Patch(card, "card", pad, 0.92) if self.card else None, x, base, max(round(size), 1)


class Group(_Item, frozen=True):
    name: str
    items: Sequence["Item"]
    transform: Matrix | None = None
    clip: Rect | None = None  # applied before the transform
    fade: float = 0.0  # the share of `paper` in every colour inside the clip
    still: str = ""  # while this stays the same so does the group, which need not be sent or drawn again


Item = Shape | Patch | Text | Group


class DisplayList(Struct, frozen=True):
    width: float
    height: float
    theme: Theme
    transparent: bool  # if not, the items lie on `paper`
    items: Sequence[Item]
    description: str  # for those who cannot see it
