"""Display lists as an SVG file, in which each part has its name as its class. It needs no Qt."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, SubElement, tostring

from vtlive.view.look import PALETTES
from vtlive.view.picture.display_list import DASHES, DisplayList, Group, Item, Measure, Patch, Rect, Shape, Text
from vtlive.view.picture.titles import right_to_left

Outline = Callable[[str, int, bool], str]  # path data for some words at a size, bold or not; empty if there is none
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _rough_width(words: str, size: int, bold: bool) -> float:
    spacing = (letter for letter in words if unicodedata.category(letter) not in ("Mn", "Cf"))
    return size * sum(1 if unicodedata.east_asian_width(letter) == "W" else 0.55 + 0.05 * bold for letter in spacing)


def svg_document(
    pages: Sequence[DisplayList], measure: Measure = _rough_width, outline: Outline = lambda *_: ""
) -> bytes:
    """Pages side by side. Words are set in the reader's fonts, or lie unseen over their `outline` if they have one."""
    width, height = sum(page.width for page in pages), max(page.height for page in pages)
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width:g} {height:g}")
    root.attrib |= {"width": f"{width:g}", "height": f"{height:g}"}
    _add(root, "title").text = "The vocal tract"
    _add(root, "desc").text = " | ".join(page.description for page in pages)
    clips, left = _add(root, "defs"), 0.0
    top = _add(root, "g", stroke_linecap="round", stroke_linejoin="bevel", font_family="Noto Sans, sans-serif")
    for page in pages:
        paper = [] if page.transparent else [Patch(Rect(0, 0, page.width, page.height), "paper")]
        placed = Group("picture", [*paper, *page.items], (1, 0, 0, 1, left, 0))
        _SvgPainter(PALETTES[page.theme], clips, measure, outline).draw(top, placed)
        left += page.width
    return _NOT_XML.sub("\ufffd", tostring(root, "unicode")).encode()


def _add(parent: Element, tag: str, **attributes: str | float | None) -> Element:
    known = {name.strip("_").replace("_", "-"): value for name, value in attributes.items() if value not in (None, "")}
    return SubElement(parent, tag, {name: v if isinstance(v, str) else f"{v:.5g}" for name, v in known.items()})


def _add_rect(parent: Element, rect: Rect, **attributes: str | float | None) -> None:
    _add(parent, "rect", x=rect.left, y=rect.top, width=max(rect.width, 0), height=max(rect.height, 0), **attributes)


def _mix(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(own + share * (theirs - own)) for own, theirs in pairs).hex()


@dataclass(frozen=True)
class _SvgPainter:
    palette: dict[str, str]
    clips: Element
    measure: Measure
    outline: Outline

    def draw(self, parent: Element, item: Item) -> None:
        if isinstance(item, Patch):
            _add_rect(parent, item.rect, rx=item.radius, fill=self.palette[item.fill], fill_opacity=item.alpha)
        elif isinstance(item, Shape):
            self._shape(parent, item)
        elif isinstance(item, Text):
            self._text(_add(parent, "g", class_=item.name, fill=self.palette[item.fill]), item)
        elif item.items:
            self._group(parent, item)

    def _shape(self, parent: Element, shape: Shape) -> None:
        alpha = shape.alpha if shape.alpha < 1 else None
        _add(
            parent,
            "polygon" if shape.fill else "polyline",
            class_=shape.name,
            fill=self.palette[shape.fill] if shape.fill else "none",
            fill_opacity=shape.fill and alpha,
            stroke=shape.edge and self.palette[shape.edge],
            stroke_opacity=shape.edge and alpha,
            stroke_width=shape.edge and shape.width,
            stroke_dasharray=" ".join(f"{length * shape.width:g}" for length in DASHES) if shape.dashed else None,
            points=" ".join(f"{x:.2f},{y:.2f}" for x, y in shape.points.tolist()),
        )

    def _text(self, parent: Element, text: Text) -> None:
        card, x, base, size = text.fitted(self.measure)
        if card:
            self.draw(parent, card)
        if letters := self.outline(text.words, size, text.bold):
            left = x - text.align * self.measure(text.words, size, text.bold)
            _add(parent, "path", transform=f"translate({left:.2f} {base:.2f})", d=letters)
        anchor, weight = ("start", "middle", "end")[round(2 * text.align)], "bold" if text.bold else None
        line = _add(parent, "text", x=x, y=base, font_size=size, font_weight=weight, text_anchor=anchor)
        # An embedding gives it its direction. The attribute `direction` would also swap the anchor, in some readers.
        line.text = f"\u202b{text.words}\u202c" if right_to_left(text.words) else text.words
        line.attrib |= {"fill-opacity": "0"} if letters else {}

    def _group(self, parent: Element, group: Group) -> None:
        if group.clip:
            name = f"clip{len(self.clips)}"
            _add_rect(_add(self.clips, "clipPath", id=name), group.clip)
            parent = _add(parent, "g", clip_path=f"url(#{name})")
        matrix = group.transform and "matrix({:g} {:g} {:g} {:g} {:g} {:g})".format(*group.transform)
        parent = _add(parent, "g", class_=group.name, transform=matrix)
        faded = {role: _mix(colour, self.palette["paper"], group.fade) for role, colour in self.palette.items()}
        for item in group.items:
            replace(self, palette=faded).draw(parent, item)
