"""What the picture shows, and where on the page each part of it goes."""

from dataclasses import replace

import numpy as np

from vtlive import FRAME_S
from vtlive.engine.frames import Frames
from vtlive.engine.model_json import Kind
from vtlive.engine.retime import interpolate
from vtlive.view.look import Look, Region
from vtlive.view.picture.captions import Captions
from vtlive.view.picture.curves import ramp
from vtlive.view.picture.display_list import DisplayList, Item, Patch, Rect, Text
from vtlive.view.picture.posture import Posture
from vtlive.view.picture.section import Section, overlays
from vtlive.view.picture.traces import SPAN_FRAMES, traces

SOURCES = {"phonemes": "Model of the intended sound", "audio": "Estimate from the sound"}
_WIDE = 1.5  # from this ratio of width to height, words and traces stand beside the picture
_CONFIDENCE_FRAMES = 10  # averaged, so that the picture does not flicker
_MOST_FADE = 0.7


class Composer:
    """Set what it shows, then `compose` it at any size. Use one from one thread at a time."""

    def __init__(self, look: Look | None = None) -> None:
        self.look = look or Look()
        self.kind: Kind = "phonemes"
        self.target: Frames | None = None  # its last frame is drawn as a dashed outline
        self.region: Region | None = None  # marked on the target if there is one, or else on the pose
        self.hidden = False
        self.title = ""
        self.notice = ""
        self.clock_s = 0.0  # moves the air and the voice
        self.pose: Posture | None = None
        self._history: Frames | None = None
        self._now = 0.0
        self._section = Section()

    def show(self, frames: Frames, kind: Kind = "phonemes", at: float | None = None) -> None:
        """Show the last of some frames, or the fractional row `at`. Earlier frames and calls feed the traces."""
        row = len(frames) - 1 if at is None else min(max(at, 0), len(frames) - 1)
        self.kind, self._now = kind, frames.first + row
        self.clock_s = self._now * FRAME_S
        self.pose = Posture.last_of(interpolate(frames, np.array([row])))
        recent = frames[max(int(row) - SPAN_FRAMES, 0) : int(row) + 1]
        recent = replace(recent, contours=recent.contours[:, :0], states=None)
        before = self._history
        if before is None or _names(before) != _names(frames):
            self._section.bounds = None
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

    def compose(self, width: float, height: float) -> DisplayList:
        look, size_px = self.look, min(width, height) / 40
        area, description = Rect(0, 0, width, height), ""
        items: list[Item] = []
        if self.hidden:
            description = "The picture is hidden"
            items = [Text(description, width / 2, height / 2, 1.5 * size_px, "quiet", 0.5)]
        elif self.pose is not None:
            area, panel, strip = _layout(look, width, height, size_px)
            fade, marks = self.fade, overlays(self.pose, self.target, self.region)
            items, cues, corner = self._section.draw(self.pose, look, area, size_px, self.clock_s, fade, marks)
            captions = Captions(look, cues, self.title, SOURCES[self.kind] + ": unsure" * (fade > _MOST_FADE / 2))
            if panel and look.transparent:  # words need a ground of their own on a slide
                items.insert(0, Patch(panel.inset(-size_px), "paper", size_px, 0.9))
            items.append(captions.in_panel(panel, size_px) if panel else captions.in_corner(area, corner, size_px))
            if look.traces and self._history is not None:
                items.append(traces(strip, self._history, self._now, 0.85 * size_px))
            description = captions.description
        if self.notice:
            # Over the hair, under the source's tag if that is there too.
            x = area.right - 0.6 * size_px if look.mirror else area.left + 0.6 * size_px
            y = (2.2 if area.width < width or not (look.source or self.title) else 4.2) * size_px
            size, align, room = max(size_px, 11), float(look.mirror), area.width - 1.2 * size_px
            items.append(Text(self.notice, x, y, size, align=align, room=room, card=True, name="notice"))
        return DisplayList(width, height, look.theme, look.transparent, items, description)


def _names(frames: Frames) -> tuple[tuple[str, ...], ...]:
    return frames.articulators, frames.variable_names, frames.signal_names


def _layout(look: Look, width: float, height: float, size_px: float) -> tuple[Rect, Rect | None, Rect]:
    """The places of the tract, of the words if they stand beside it, and of the traces."""
    if width >= _WIDE * height and (look.legend or look.traces):
        side = round(min(0.36 * width, 0.8 * height))
        split = side if look.mirror else width - side
        area, panel = (Rect(0, 0, split, height), Rect(split, 0, width, height))[:: -1 if look.mirror else 1]
        panel = panel.inset(1.4 * size_px)
        return area, panel, panel._replace(top=panel.top + 0.6 * panel.height)
    bottom = round(height - 9 * size_px) if look.traces else height
    return Rect(0, 0, width, bottom), None, Rect(0, bottom, width, bottom + 9 * size_px).inset(0.3 * size_px)
