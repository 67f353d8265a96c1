"""ELAN's .eaf. Annotations with no times of their own share their parent's evenly, as ELAN shows them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Declared, Entry
from vtlive.files.text import read_text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Span = tuple[float, float]


def read_eaf(path: Path) -> Iterator[Entry | Declared]:
    from xml.etree import ElementTree  # which other formats need not wait for

    text = read_text(path)
    if "<!DOCTYPE" in text:  # the only place for entities, which can expand without end or read other files
        raise VtliveError("it has a DOCTYPE, which ELAN never writes; open it in ELAN and save it again")
    try:
        root = ElementTree.fromstring(text.lstrip())
        if root.tag != "ANNOTATION_DOCUMENT":
            raise VtliveError("it is not an ELAN document")
        slots = root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
        times = {slot.get("TIME_SLOT_ID", ""): float(int(slot.attrib["TIME_VALUE"])) for slot in slots}
    except (ElementTree.ParseError, ValueError, OverflowError) as error:
        raise VtliveError(f"it is damaged or cut short: {error}") from None
    yield Declared(unit_s=0.001, named_tiers=True, counted_in="annotation")
    children = defaultdict(list)
    tiers = root.findall("TIER")
    names = {tier.get("TIER_ID") for tier in tiers}
    for tier in tiers:
        children[tier.get("PARENT_REF") if tier.get("PARENT_REF") in names else None].append(tier)
    spans: dict[str, Span] = {}
    waiting = children.pop(None, [])
    for tier in waiting:  # parents come first
        waiting += children.pop(tier.get("TIER_ID", ""), [])
        spans |= _aligned(tier, times) | _referring(tier, spans)
        for number, each in enumerate(tier.iterfind("ANNOTATION/*"), 1):
            name, span = tier.get("TIER_ID", ""), spans.get(each.get("ANNOTATION_ID", ""))
            if span is None:
                raise VtliveError(f"annotation {number} of the tier {name[:40]!r} has no times")
            yield Entry(name, each.findtext("ANNOTATION_VALUE", "").strip(), *span, number)


def _evenly(start: float, end: float, parts: int) -> list[float]:
    return [start + (end - start) * part / parts for part in range(parts + 1)]


def _aligned(tier: "Element", times: dict[str, float]) -> dict[str, Span]:
    """Also gives `times` the slots that had none."""
    slots = {
        each.get("ANNOTATION_ID", ""): (each.get("TIME_SLOT_REF1", ""), each.get("TIME_SLOT_REF2", ""))
        for each in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")
    }
    following = dict(slots.values())
    for first in [slot for slot in following if slot in times]:
        run = [first, following[first]]
        while run[-1] not in times and run[-1] in following:
            run.append(following.pop(run[-1]))
        if run[-1] in times:
            times.update(zip(run, _evenly(times[first], times[run[-1]], len(run) - 1), strict=True))
    return {name: (times[start], times[end]) for name, (start, end) in slots.items() if start in times and end in times}


def _referring(tier: "Element", spans: dict[str, Span]) -> dict[str, Span]:
    families: dict[str, dict[str | None, str]] = defaultdict(dict)  # for a parent, each child by the one before it
    for each in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
        families[each.get("ANNOTATION_REF", "")][each.get("PREVIOUS_ANNOTATION")] = each.get("ANNOTATION_ID", "")
    found: dict[str, Span] = {}
    for parent in families.keys() & spans.keys():
        bounds, name = _evenly(*spans[parent], len(families[parent])), None
        for span in pairwise(bounds):
            found[name := families[parent].get(name, "")] = span
    return found
