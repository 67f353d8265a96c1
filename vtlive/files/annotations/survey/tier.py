"""What one pass learns of each tier, and which of them holds the phones."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Declared, Entry
from vtlive.phones.alphabets import is_pause

MAX_TIERS = 10_000
MAX_LABELS = 2000  # different ones in a tier; no language has so many phones
_SAMPLE = 2000
_PHONE_TIER = re.compile(r"(?i)phon|fon[eé]|(?<![a-z])(?:mau|seg|segments?|ipa|x?-?sampa|ph)(?![a-z])")
_OTHER_TIER = re.compile(
    r"(?i)word|wort|token|syll|phrase|sentence|(?<![a-z])(?:ort|ortho\w*|kan|mots?|tones?)(?![a-z])"
)
LETTER_TIER = re.compile(r"(?i)(?<![a-z])(?:char|character|letter|grapheme)s?$")
SPELLING = "it times the letters of a spelling, not phones; align the sound first (--transcript, or an aligner)"


@dataclass
class Tier:
    """What one pass over a tier's entries keeps, which does not grow with its length."""

    name: str
    declared: Declared
    labels: Counter[str] = field(default_factory=Counter)
    first_seen: dict[str, int] = field(default_factory=dict)
    sequence: list[str] = field(default_factory=list)  # the first few labels, with an empty one for a gap
    durations: list[tuple[str, float]] = field(default_factory=list)  # of the first few that are not pauses
    whole_numbers: bool = True
    in_order: bool = True
    last_start: float = float("-inf")
    end: float = 0.0

    def add(self, entry: Entry) -> None:
        if entry.label in self.labels or len(self.labels) <= MAX_LABELS:
            self.labels[entry.label] += 1
            self.first_seen.setdefault(entry.label, entry.number)
        if len(self.sequence) < _SAMPLE:
            gap = entry.start - self.end > (entry.end - entry.start) / 4
            self.sequence += ["", entry.label] if gap else [entry.label]
        if len(self.durations) < _SAMPLE and not is_pause(entry.label):
            self.durations.append((entry.label, entry.end - entry.start))
        self.whole_numbers = self.whole_numbers and entry.end.is_integer()
        self.in_order = self.in_order and entry.start >= self.last_start
        self.last_start, self.end = entry.start, max(self.end, entry.end)


def survey(entries: Iterable[Entry | Declared]) -> list[Tier]:
    declared = Declared()
    tiers: dict[str, Tier] = {}
    for entry in entries:
        if isinstance(entry, Declared):
            declared = entry
            continue
        if entry.tier not in tiers:
            if len(tiers) == MAX_TIERS:
                raise VtliveError(f"it has more than {MAX_TIERS:,} tiers or recordings; split it")
            tiers[entry.tier] = Tier(entry.tier, declared)
        if entry.end < entry.start:
            raise VtliveError(f"{declared.counted_in} {entry.number}: {entry.label[:40]!r} ends before it starts")
        tiers[entry.tier].add(entry)
    return list(tiers.values())


def listed(names: Iterable[str], most: int = 12) -> str:
    quoted = [repr(name[:40]) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")


def choose_tier(tiers: list[Tier], wanted: str | None, read: Callable[[Tier], object]) -> Tier:
    """The tier asked for, or the only one that holds phones. `read` raises if a tier's labels are not phones."""
    if not tiers:
        raise VtliveError("it holds no timed labels")
    if len(tiers) == 1 and not tiers[0].name:
        return tiers[0]
    names, named = listed(tier.name for tier in tiers), tiers[0].declared.named_tiers
    if wanted is not None:
        for same in (str.strip, str.casefold, lambda name: name.rpartition(":")[0] or name):
            if len(found := [tier for tier in tiers if same(tier.name) in (wanted, wanted.casefold())]) == 1:
                return found[0]
        raise VtliveError(f"it has no tier {wanted!r}; give --tier one of {names}")
    possible = [
        tier for tier in tiers if not named or _PHONE_TIER.search(tier.name) or not _OTHER_TIER.search(tier.name)
    ]
    if not possible:
        raise VtliveError(f"it holds words, not phones, going by its tiers' names ({names}); --tier overrules that")
    possible = [tier for tier in possible if named and _PHONE_TIER.search(tier.name)] or possible
    possible = [tier for tier in possible if tier.durations] or possible[:1]
    if len(possible) > 1:
        possible = [tier for tier in possible if not _holds_words(tier, read)]
    if len(possible) == 1:
        return possible[0]
    if possible:
        raise VtliveError(f"several tiers hold phones; choose with --tier: {listed(tier.name for tier in possible)}")
    raise VtliveError(f"no tier holds phones: it has {names}. Name one with --tier to see which labels are refused")


class NotPhonesError(VtliveError):
    """Most labels are no phones, which is more than a slip in a tier of phones."""


def _holds_words(tier: Tier, read: Callable[[Tier], object]) -> bool:
    try:
        read(tier)
    except VtliveError as error:
        return isinstance(error, NotPhonesError)
    return False
