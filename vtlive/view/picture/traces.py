"""The last seconds of four tract variables, with the phones."""

from itertools import groupby

import numpy as np

from vtlive.engine.frames import Frames
from vtlive.tract import CONTACT_MM
from vtlive.view.picture.display_list import Group, Item, Patch, Rect, Shape, Text

SPAN_FRAMES = 112  # two seconds
_LANES = (("LA", "Lips", 22.0), ("TTCD", "Tip", 22.0), ("TBCD", "Body", 22.0), ("VEL", "Velum", 8.0))  # full scale, mm


def traces(box: Rect, history: Frames, now: float, size_px: float) -> Group:
    """`now` is the fractional frame index at the right edge. A trace on its base line is a closure."""
    items: list[Item] = [Patch(box, "card", 0.6 * size_px)]
    inner = Rect(*(box + size_px * np.array([4.2, 0.4, -0.6, -0.5])).tolist())
    if inner.width < size_px:
        return Group("traces", items)
    index = history.first + np.arange(len(history))
    shown = (index <= now) & (index >= now - SPAN_FRAMES)
    step = inner.width / SPAN_FRAMES
    x = inner.right - (now - index[shown]) * step
    top = inner.top + 1.7 * size_px
    done, edges = 0, x.tolist()
    for phone, run in groupby(phone for phone, keep in zip(history.phones, shown, strict=True) if keep):
        first, done = done, done + len(list(run))
        if phone:
            left, right = max(edges[first] - step / 2, inner.left), min(edges[done - 1] + step / 2, inner.right)
            items.append(Patch(Rect(left + 0.5, inner.top, right - 0.5, inner.bottom), "paper"))
            if right - left > 0.4 * size_px:
                room = right - left + 0.2 * size_px
                items.append(Text(phone, (left + right) / 2, top - 0.9 * size_px, 1.1 * size_px, align=0.5, room=room))
    height = (inner.bottom - top) / len(_LANES)
    for lane, (name, words, full_mm) in enumerate(_LANES):
        base = top + (lane + 1) * height
        items.append(Text(words, box.left + 0.6 * size_px, base - height / 2, size_px, "quiet", room=3.4 * size_px))
        items.append(Patch(Rect(inner.left, round(base), inner.right, round(base) + 1), "rule"))
        # The square root parts a narrow gap from a closure.
        opening = np.sqrt(np.clip((history.track(name)[shown] - CONTACT_MM) / full_mm, 0, 1))
        line = np.stack([x, base - 0.9 * height * opening], axis=1)
        for part in np.split(line, np.flatnonzero(np.diff(np.isnan(line[:, 1]))) + 1):
            if len(part) > 1 and not np.isnan(part[0, 1]):
                items.append(Shape(part, edge=f"line{(1, 0, 4, 2)[lane]}", width=0.13 * size_px, name=name))
    return Group("traces", items)
