"""The unit in which a file's phones last as long as phones do."""

import math
import re
import statistics
from collections.abc import Callable
from itertools import pairwise

from vtlive.errors import VtliveError
from vtlive.files.annotations.survey.labels import Reading, is_vowel
from vtlive.files.annotations.survey.tier import Tier
from vtlive.phones import Phone

MAX_PHONE_S = 600
_UNITS_S = {"s": 1.0, "ms": 1e-3, "10ms": 1e-2, "us": 1e-6, "100ns": 1e-7}
_TIMIT_UNIT = "16000hz"
# The median phone, in seconds, for which a unit is chosen; a sung note can be long.
_TYPICAL_S = (0.012, 5.0)
# And for which whole numbers could as well count these steps. They are never chosen, as steps come in many lengths.
_STEPS_S = {"10ms": (0.025, 0.495), _TIMIT_UNIT: (0.04, 1.0), "us": (0.03, 0.35)}
_LONGEST_BRIEF_S = 0.33  # of the median stop, tap or weak vowel within a word
_SHORTEST_CONSONANT_S = 0.025  # of the median one
_SHORTEST_ALONE_S = 0.1  # of the median vowel that is said on its own


def time_unit_s(name: str) -> float:
    """The length of a unit that is named as --time-unit takes it."""
    name = name.strip().lower()
    if rate := re.fullmatch(r"([1-9]\d{0,8}(?:\.\d{1,9})?) ?hz", name):
        return 1 / float(rate[1])
    if name not in _UNITS_S:
        raise VtliveError(f"unknown time unit {name!r}: give {', '.join(_UNITS_S)}, or a rate such as 16000hz")
    return _UNITS_S[name]


def find_unit_s(tier: Tier, phones: Reading, given: str | None, suffix: str) -> float:
    """The file's own unit, else the one given, else the only one that fits; but never one that gives absurd phones."""
    stated = [unit_s for unit_s in (tier.declared.unit_s, given and time_unit_s(given)) if unit_s]
    if not tier.durations:
        if not stated:
            raise VtliveError("it holds only pauses, so its time unit cannot be found; give --time-unit")
        return stated[0]
    typical = statistics.median([each for _, each in tier.durations if each] or [0.0])
    longest_s = 10 if len(tier.durations) > 2 else 60  # a sound or two may be held for a whole breath
    if possible := [unit_s for unit_s in stated if 0.0099 <= typical * unit_s <= longest_s]:
        return possible[0]

    def fits(name: str, bounds_s: tuple[float, float] = _TYPICAL_S) -> bool:
        return bounds_s[0] <= typical * time_unit_s(name) <= bounds_s[1]

    units = list(filter(fits, ("s", "ms", "100ns")))
    steps = [name for name, bounds_s in _STEPS_S.items() if tier.whole_numbers and fits(name, bounds_s)]
    choices = " or ".join(units + steps or _UNITS_S)
    if stated and not given and not units + steps and typical * stated[0] > MAX_PHONE_S:
        return stated[0]  # no other unit would help, and the limits on length say what is wrong
    if stated:
        typical_s = typical * stated[-1]
        length = f"{typical_s * 1000:.3g} ms" if typical_s < 1 else f"{typical_s:g} s"
        raise VtliveError(
            f"in the unit that {'--time-unit gives' if given else 'it states'}, a typical phone lasts {length}, "
            f"which is past the limit for a phone of speech; correct the file, or give --time-unit {choices}"
        )
    if tier.declared.counts_steps:
        raise VtliveError("its times count frames or samples; give their rate, as in --time-unit 100hz or 22050hz")
    if suffix == ".phn" and tier.whole_numbers and fits(_TIMIT_UNIT):
        return time_unit_s(_TIMIT_UNIT)
    least_s, most_s = _limits_of_unit_s(tier, phones)
    likely = [name for name in units + steps if time_unit_s(name) <= most_s] or units + steps
    if len(likely) == 1 and likely[0] in units:
        if time_unit_s(likely[0]) >= least_s or not tier.whole_numbers:
            return time_unit_s(likely[0])
        choices = " or ".join([*likely, "10ms" if likely == ["ms"] else "us"])
    raise VtliveError(f"its time unit is unclear, as a typical phone lasts {typical:g}; give --time-unit {choices}")


def _limits_of_unit_s(tier: Tier, phones: Reading) -> tuple[float, float]:
    """What the labels allow: a vowel on its own is held, and within a word some sounds cannot be."""

    def unit_in_which(kind: Callable[[Phone], bool], lasts_s: float) -> float | None:
        labels = {label for label, each in phones.items() if kind(each[0])}
        durations = [each for label, each in tier.durations if each and label in labels]
        return lasts_s / statistics.median(durations) if durations else None

    spoken = [any(phone.symbol for phone in phones.get(label, ())) for label in tier.sequence]
    if len(spoken) > 1 and not any(map(all, pairwise(spoken))):
        return unit_in_which(lambda phone: is_vowel((phone,)), _SHORTEST_ALONE_S) or 0.0, math.inf
    least_s = unit_in_which(lambda phone: bool(phone.symbol) and not is_vowel((phone,)), _SHORTEST_CONSONANT_S)
    return least_s or 0.0, (len(spoken) > 1 and unit_in_which(_is_brief, _LONGEST_BRIEF_S)) or math.inf


def _is_brief(phone: Phone) -> bool:
    held = phone.trill or "ː" in phone.symbol
    return not held and all(each.weak or each.manner in ("stop", "release", "tap") for each in phone.segments)
