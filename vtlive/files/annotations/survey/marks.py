"""Synthesizers time every symbol of a transcription, marks too. A mark's time goes to its sound."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from vtlive.files.annotations.entry import Declared, Entry
from vtlive.files.annotations.survey.tier import Tier
from vtlive.phones.alphabets import is_pause
from vtlive.phones.chart import DIACRITICS
from vtlive.phones.parse import MAX_SYMBOL_LENGTH

_STRESS = frozenset("ˈˌ'\"%")  # belongs to the sound after it
_TIES = ("\u0361", "\u035c")
_MARKS = frozenset((*DIACRITICS, *_TIES, ":", "~"))  # and these to the sound before
_ENDS = frozenset("^$")  # Piper's, of a sentence
_PUNCTUATION = frozenset(',.;!¡¿—"“”«»()')


def tiers_with_marks(tiers: Iterable[Tier]) -> dict[str, dict[str, str]]:
    """For each such tier, what its other signs mean: a pause, or nothing where they only lengthen the sound before."""
    found = {}
    for tier in tiers:
        labels = tier.labels.keys()
        if tier.in_order and labels & (_STRESS | _MARKS | _ENDS):
            padded = all("_" in pair for pair in pairwise(tier.sequence))  # as Piper does, after every symbol
            signs = dict.fromkeys(_ENDS | _PUNCTUATION, "sil") | {"‿": "", "\u200d": ""}
            if labels & _ENDS or padded:
                signs |= {"_": "", "": ""}  # the empty one was the space between two words
            else:
                signs |= {".": "", '"': '"'}  # a syllable's end, and X-SAMPA's stress
            if any(max(label, default="") >= "\u0250" for label in labels):  # so no IPA was lost in saving
                signs["?"] = "sil" if tier.sequence[-1] == "?" or labels & _ENDS else "?"
            found[tier.name] = signs
    return found


def join_marks(
    entries: Iterable[Entry | Declared], marked: Mapping[str, Mapping[str, str]]
) -> Iterator[Entry | Declared]:
    held: dict[str, Entry] = {}  # each tier's last sound, until it is known that no mark follows
    for entry in entries:
        if isinstance(entry, Declared):
            yield from held.values()
            held.clear()
        if isinstance(entry, Declared) or entry.tier not in marked:
            yield entry
            continue
        sign, last = marked[entry.tier].get(entry.label), held.get(entry.tier)
        label = entry.label if sign is None else sign
        if last and last.label in _STRESS:
            lengthens = sign == "" or label in _STRESS
            entry = last._replace(end=entry.end) if lengthens else entry._replace(label=label, start=last.start)
        elif last and (sign == "" or label in _MARKS or (last.label.endswith(_TIES) and not is_pause(label))):
            joined = last.label if is_pause(last.label) or len(last.label) > MAX_SYMBOL_LENGTH else last.label + label
            entry = last._replace(label=joined, end=entry.end, pitch_hz=last.pitch_hz or entry.pitch_hz)
        else:
            yield from [last] if last else []
            entry = entry._replace(label=label)
        held[entry.tier] = entry
    yield from held.values()
