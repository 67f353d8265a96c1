"""Finding a file's phone tier, alphabet and time unit, or saying which choices there are."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Entry
from vtlive.phones import ALPHABETS, Phone, parse_phone
from vtlive.phones.alphabets import is_pause, normal_ipa

MAX_LABELS = 2000  # different ones in a tier; no language has so many phones
_SAMPLE = 2000
_PHONE_TIER = re.compile(r"(?i)phon|fon[eé]|(?<![a-z])(?:mau|seg|segments?|ipa|x?-?sampa|ph)(?![a-z])")
_OTHER_TIER = re.compile(
    r"(?i)word|wort|token|syll|phrase|sentence|(?<![a-z])(?:ort|ortho\w*|kan|mots?|tones?)(?![a-z])"
)
_WORD_POSITION = re.compile(r"_[BEIS]$")  # Kaldi's
_TIME_UNITS_S = {"s": 1.0, "ms": 1e-3, "10ms": 1e-2, "100ns": 1e-7}
_TYPICAL_PHONE_S = (0.012, 5.0)
_TIMIT_UNIT = "16000hz"

Reading = dict[str, tuple[Phone, ...]]  # a label's phone; two where a cluster was given one label


@dataclass
class Tier:
    """What one pass over a tier's entries keeps, which does not grow with its length."""

    name: str
    labels: Counter[str] = field(default_factory=Counter)
    first_seen: dict[str, int] = field(default_factory=dict)
    durations: list[float] = field(default_factory=list)  # of the first few that are not pauses
    whole_numbers: bool = True
    in_order: bool = True
    last_start: float = float("-inf")
    end: float = 0.0

    def add(self, entry: Entry) -> None:
        if entry.label in self.labels or len(self.labels) <= MAX_LABELS:
            self.labels[entry.label] += 1
            self.first_seen.setdefault(entry.label, entry.number)
        if len(self.durations) < _SAMPLE and not is_pause(entry.label):
            self.durations.append(entry.end - entry.start)
        self.whole_numbers = self.whole_numbers and entry.end.is_integer()
        self.in_order = self.in_order and entry.start >= self.last_start
        self.last_start, self.end = entry.start, max(self.end, entry.end)


def listed(names: Iterable[str], most: int = 12) -> str:
    quoted = [repr(name[:40]) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")


def choose_tier(tiers: list[Tier], wanted: str | None, named: bool, read: Callable[[Tier], object]) -> Tier:
    """The tier asked for, or the only one that holds phones. `read` raises if a tier's labels are not phones."""
    if not tiers:
        raise VtliveError("it holds no timed labels")
    if len(tiers) == 1 and not tiers[0].name:
        return tiers[0]
    names = listed(tier.name for tier in tiers)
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


@lru_cache(maxsize=4096)  # every file of a batch tries its labels in each alphabet, and refusals are slow
def _phones(label: str, alphabet: str, language: str | None) -> tuple[Phone, ...]:
    try:
        return (parse_phone(label, alphabet, language),)
    except VtliveError:
        return ()


def _cluster(label: str, alphabet: str, language: str | None) -> tuple[Phone, ...]:
    """Two stops under one label, as in "ripped", where a labeller finds no boundary between the closures."""
    phones = tuple(phone for letter in label[:3] for phone in _phones(letter, alphabet, language))
    return phones if len(label) == len(phones) == 2 and all(p.segments[0].manner == "stop" for p in phones) else ()


def read_labels_as_phones(
    tier: Tier, alphabet: str | None, language: str | None, phone_map: Mapping[str, str], counted_in: str
) -> tuple[str, Reading]:
    """The alphabet, and each label's phones."""
    if not any(tier.labels):
        raise NotPhonesError(f"every label{f' of the tier {tier.name!r}' if tier.name else ''} is empty")
    if len(tier.labels) > MAX_LABELS:
        raise NotPhonesError(f"it has more than {MAX_LABELS} different labels, so it holds words, not phones")
    spoken = {label: count for label, count in tier.labels.items() if not is_pause(label)}
    kaldi = all(_WORD_POSITION.search(label) for label in spoken)
    bare = {label: _WORD_POSITION.sub("", label) if kaldi else label for label in tier.labels}
    mapped = {normal_ipa(label): phone for label, phone in phone_map.items()}
    own = {label: mapped[key] for label in bare for key in (normal_ipa(bare[label]), label) if key in mapped}
    written = {label: own.get(label, bare[label]) for label in tier.labels}
    total = sum(spoken.values())
    if alphabet is None and sum(n for label, n in spoken.items() if written[label].isdigit()) > total / 2:
        raise NotPhonesError("its labels are numbers; give their phones with --phone-map")

    def reading(name: str) -> Reading:
        def phones(label: str, text: str) -> tuple[Phone, ...]:
            fallback = _phones(text, "ipa", language or ("en" if name == "arpabet" else None)) if label in own else ()
            return _phones(text, name, language) or fallback or _cluster(text, name, language)

        return {label: phones(label, text) for label, text in written.items()}

    readings = {name: reading(name) for name in ([alphabet] if alphabet else ALPHABETS)}
    refused = {name: sum(n for label, n in tier.labels.items() if not each[label]) for name, each in readings.items()}
    alphabet = alphabet or _choose_alphabet(tier, written, readings, refused)
    if bad := [label for label, phones in readings[alphabet].items() if not phones]:
        if refused[alphabet] >= total / 2:
            raise NotPhonesError(
                f"it holds words or unknown symbols, not phones: {listed(bad, 5)}. For words, align the sound first "
                "(--transcript, or an aligner); for your own symbols, give --phone-map or --alphabet"
            )
        raise VtliveError(
            f"{counted_in} {tier.first_seen[bad[0]]}: not a phone in {alphabet}: {listed(bad)}. "
            "Translate such labels with --phone-map, or choose another --alphabet"
        )
    return alphabet, readings[alphabet]


def _choose_alphabet(tier: Tier, written: dict[str, str], readings: dict[str, Reading], refused: dict[str, int]) -> str:
    # Most of ARPAbet is also X-SAMPA for something else, so its two-letter vowels decide, even beside a slip.
    vowels = sum(
        count
        for label, count in tier.labels.items()
        if any(phone.segments[0].manner == "vowel" for phone in _phones(written[label], "arpabet", None))
    )
    if vowels > refused["arpabet"]:
        return "arpabet"
    fewest = [name for name in ALPHABETS if refused[name] == min(refused.values())]
    if fewest == ["arpabet", "xsampa"] and not refused["arpabet"]:
        raise VtliveError("its labels could be ARPAbet or X-SAMPA; choose with --alphabet arpabet or --alphabet xsampa")
    if {"ipa", "xsampa"} <= set(fewest) and not refused["ipa"] and readings["ipa"] != readings["xsampa"]:
        raise VtliveError("its labels could be IPA or X-SAMPA; choose with --alphabet ipa or --alphabet xsampa")
    return fewest[0]


def time_unit_s(name: str) -> float:
    """The length of a unit that is named as --time-unit takes it."""
    name = name.strip().lower()
    if rate := re.fullmatch(r"([1-9]\d{0,8}) ?hz", name):
        return 1 / int(rate[1])
    if name not in _TIME_UNITS_S:
        raise VtliveError(f"unknown time unit {name!r}: give {', '.join(_TIME_UNITS_S)}, or a rate such as 16000hz")
    return _TIME_UNITS_S[name]


def choose_time_unit(tier: Tier, suffix: str) -> str:
    """The one unit in which the phones last as long as phones do."""
    if not tier.durations:
        raise VtliveError("it holds only pauses, so its time unit cannot be found; give --time-unit")
    typical = statistics.median(tier.durations)
    shortest, longest = _TYPICAL_PHONE_S
    fitting = [name for name in ("s", "ms", "100ns") if shortest <= typical * time_unit_s(name) <= longest]
    as_samples_s = typical * time_unit_s(_TIMIT_UNIT) if tier.whole_numbers else 0.0
    if suffix == ".phn" and shortest <= as_samples_s <= longest:
        return _TIMIT_UNIT
    if 0.04 <= as_samples_s <= 1.0:
        fitting.append(_TIMIT_UNIT)
    if len(fitting) == 1 and fitting != [_TIMIT_UNIT]:  # samples do not say their rate
        return fitting[0]
    choices = " or ".join(fitting or _TIME_UNITS_S)
    raise VtliveError(f"its time unit is unclear, as a typical phone lasts {typical:g}; give --time-unit {choices}")
