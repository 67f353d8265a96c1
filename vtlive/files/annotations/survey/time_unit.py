"""The unit in which a file's phones last as long as phones do."""

import re
import statistics

from vtlive.errors import VtliveError
from vtlive.files.annotations.survey.tier import Tier

MAX_PHONE_S = 600
_UNITS_S = {"s": 1.0, "ms": 1e-3, "10ms": 1e-2, "us": 1e-6, "100ns": 1e-7}
_TIMIT_UNIT = "16000hz"
# The median phone, in seconds, for which a unit is chosen; a sung note can be long.
_TYPICAL_S = (0.012, 5.0)
# And for which whole numbers could as well count these steps. They are never chosen, as steps come in many lengths.
_STEPS_S = {"10ms": (0.025, 0.495), _TIMIT_UNIT: (0.04, 1.0), "us": (0.03, 0.35)}


def time_unit_s(name: str) -> float:
    """The length of a unit that is named as --time-unit takes it."""
    name = name.strip().lower()
    if rate := re.fullmatch(r"([1-9]\d{0,8}(?:\.\d{1,9})?) ?hz", name):
        return 1 / float(rate[1])
    if name not in _UNITS_S:
        raise VtliveError(f"unknown time unit {name!r}: give {', '.join(_UNITS_S)}, or a rate such as 16000hz")
    return _UNITS_S[name]


def find_unit_s(tier: Tier, given: str | None, suffix: str) -> float:
    """The file's own unit, else the one given, else the only one that fits; but never one that gives absurd phones."""
    stated = [unit_s for unit_s in (tier.declared.unit_s, given and time_unit_s(given)) if unit_s]
    if not tier.durations:
        if not stated:
            raise VtliveError("it holds only pauses, so its time unit cannot be found; give --time-unit")
        return stated[0]
    typical = statistics.median([each for each in tier.durations if each] or [0.0])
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
    if len(units) == 1 and not steps:
        return time_unit_s(units[0])
    raise VtliveError(f"its time unit is unclear, as a typical phone lasts {typical:g}; give --time-unit {choices}")
