"""What CSV and JSON share: phones in named columns, with a label, and a duration or a start and an end."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import CLOCK, Declared, Entry, time_value
from vtlive.files.annotations.survey.tier import SPELLING
from vtlive.files.table import Row, TableHeader, words_of

SAMPLE_ROWS = 1000
_TIMES = ("start", "end", "duration")
_TIERS = ("file", "filename", "recording", "utterance", "speaker", "tier", "type")
_NAMES = {
    "label": "phone phoneme ipa arpabet sampa x.?sampa symbol label segment mark text annotation value token",
    "start": "start begin onset xmin tmin from",
    "end": "end stop xmax tmax to",
    "offset": "offset audio.offset",  # a start or an end
    "duration": "duration dur length (num|n).(sample|frame)",
    "pitch": "pitch f0",
    "word": "word",
    "letter": "char character letter grapheme",
}
_UNITS_S = {
    **dict.fromkeys(("s", "ss", "sec", "secs", "second", "seconds"), 1.0),  # ELAN's ss.msec is in seconds
    **dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "μs", "microseconds"), 1e-6),
    **dict.fromkeys(("ticks", "100ns"), 1e-7),
}
_STEPS = "(frame|sample)s?"
HEADINGS = {
    field: ", ".join(f"((phone|phoneme|segment) )?{name}s?( {_STEPS})?" for name in names.split())
    for field, names in _NAMES.items()
} | {name: name for name in _TIERS}
IGNORED = {"time", "times", "in", "hz", "name", "of", "the", "hh", "mm", *_UNITS_S}
_ALPHABETS = {"ipa": "ipa", "arpabet": "arpabet", "sampa": "xsampa", "xsampa": "xsampa"}
_STEP_LENGTH = re.compile(r"\(\D*(\d+(?:\.\d+)?) ?([a-zμ]+)")
_OTHER_TIMES = re.compile(r"(?i)\((?:in )?(?:min|mins|minutes|h|hours|%|beats|z|log.*)\)")
_OTHER_PITCHES = {"st", "semitones", "cents", "midi", "mel", "bark", "erb", "khz", "log", "z"}
_PLAIN = re.compile(r"[0-9]{1,20}(?:\.[0-9]+)?")
_CELL = re.compile(r"([-+]?[\d.,]+(?:e[-+]?\d+)?)([a-zμ]*)")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_LARGER_UNIT = re.compile(r"(?i)(?:word|syllable|phrase|sentence|utterance|char|character|letter)s?")
_WANTED = "a column named phone, and either duration (or duration_ms) or start and end"

_Times = dict[str, float]


def is_complete(header: TableHeader) -> bool:
    return "label" in header.at and bool({"end", "offset", "duration"} & header.at.keys())


def no_columns(headers: Iterable[TableHeader | None]) -> VtliveError:
    fields = {field for each in headers if each and "label" not in each.at for field in each.at}
    if "letter" in fields:
        return VtliveError(SPELLING)
    of_words = "it holds words, not phones: " if "word" in fields else ""
    return VtliveError(f"{of_words}it needs {_WANTED}")


def stated_unit_s(heading: str) -> float | None:
    """The unit that a heading names, as in `start_ms` and `Duration (10 ms)`."""
    if (step := _STEP_LENGTH.search(heading[:80].lower())) and step[2] in _UNITS_S:
        return float(step[1]) * _UNITS_S[step[2]]
    return next((_UNITS_S[word] for word in words_of(heading) if word in _UNITS_S), None)


def _plain(cell: str) -> str:
    if _PLAIN.fullmatch(cell):
        return cell
    return "".join(unicodedata.normalize("NFKC", cell[:60]).replace("−", "-").lower().split()).strip("()[]'")


def _decimal_marks(cells: list[str]) -> set[str]:
    """The marks that these cells show to be decimal, so that 1,250 can be told from 1250."""
    numbers = [match[1] for cell in cells if (match := _CELL.fullmatch(_plain(cell)))]
    marks = {mark for mark in ".," for text in numbers if mark in text and not _MAYBE_THOUSANDS.fullmatch(text)}
    return marks or (set() if any(text.isdigit() and len(text) > 1 for text in numbers) else {"."})


def _number(cell: str, decimal_marks: set[str], place: str) -> tuple[float, float | None]:
    """A cell's value, and the unit that it is written with."""
    if _PLAIN.fullmatch(cell) and ("." in decimal_marks or "." not in cell):
        return float(cell), None
    match = _CELL.fullmatch(_plain(cell))
    if match and _MAYBE_THOUSANDS.fullmatch(match[1]) and match[1][-4] not in decimal_marks:
        raise VtliveError(f"{place}: {cell!r} could be a decimal or thousands; write it without a thousands mark")
    try:
        if match and match[2] in ("", *_UNITS_S) and math.isfinite(value := float(match[1].replace(",", "."))):
            return value, _UNITS_S.get(match[2])
    except ValueError:
        pass
    if CLOCK.fullmatch(cell):
        return time_value(cell, 0), 1.0
    raise VtliveError(f"{place}: {cell[:40]!r} is not a time" if cell else f"{place}: a time is missing")


def _pitch_hz(cell: str) -> float | None:
    """Whatever is no number, such as Praat's --undefined--, means that there is none."""
    match = re.match(r"\+?\d+(?:\.\d+)?(?:e[-+]?\d+)?", _plain(cell).replace(",", "."))
    return float(match[0]) if match else None


def _offset_is_start(times: list[_Times]) -> bool:
    """Beside only a duration, an offset is a start, unless it is as ends that the offsets leave no gaps."""
    steps = [(then["offset"] - first["offset"], first["duration"], then["duration"]) for first, then in pairwise(times)]
    as_starts, as_ends = (sum(math.isclose(step[0], step[at], rel_tol=0.01) for step in steps) for at in (1, 2))
    return as_starts >= as_ends or 2 * as_ends <= len(steps)


def _duration_scale(times: Iterable[tuple[str, _Times]], exact: bool) -> float | None:
    """How many units of the starts and ends make one of the durations, if the rows show it.

    It is `exact` where every row has all three, so that no gap can be in the way.
    """
    ratios: list[float] = []
    since: dict[str, tuple[float, float]] = {}  # for a tier: the last time that was given, and the durations after it
    for tier, time in times:
        last, total = since.get(tier, (math.nan, 0.0))
        if "start" in time:
            ratios += [(time["start"] - last) / total] if total else []
            last, total = time["start"], 0.0
        total += time.get("duration", 0.0)
        if "end" in time:
            ratios += [(time["end"] - last) / total] if total else []
            last, total = time["end"], 0.0
        since[tier] = last, total
    if not (ratios := sorted(ratio for ratio in ratios if ratio > 0)):
        return None
    ratio = ratios[len(ratios) // 4]  # gaps make the others larger
    if exact:
        return next((scale for scale in (1e-3, 1.0, 1e3) if 0.8 < ratio / scale < 1.25), None)
    return 1e-3 if ratio < 0.1 else 1e3 if 900 < ratio < 1100 else 1.0


class _TimeColumns:
    """Which columns give the times, and in what units, going by the header and the first rows."""

    def __init__(
        self, header: TableHeader, sample: list[Row], tiers_at: list[int], counted_in: str, in_words: bool
    ) -> None:
        self._counted_in, self._in_words = counted_in, in_words
        self._at = at = {field: header.at[field] for field in (*_TIMES, "offset") if field in header.at}
        names = {field: header.cells[column] for field, column in at.items()}
        if sample and {_plain(sample[0][1][column]) for column in at.values()} <= {*_UNITS_S, "-", ""}:
            under = {field: _plain(sample[0][1][column]) for field, column in at.items()}
            if any(under.values()):  # a row of units
                names |= {field: f"{names[field][:60]} {unit}" for field, unit in under.items() if unit in _UNITS_S}
                del sample[0]
        units = {field: unit for field in at if (unit := stated_unit_s(names[field]))}
        written = [cells[column] for _, cells in sample for column in at.values()]
        self._marks = {"."} if counted_in == "item" else _decimal_marks(written)
        times: list[_Times] = [{} for _ in sample]
        for time, (_, cells) in zip(times, sample, strict=True):
            for field, column in at.items():
                try:
                    time[field], unit = _number(cells[column], self._marks, "")
                except VtliveError:
                    continue  # it is reported when its row is read, if the column is used
                if unit:
                    time[field] *= unit / units.setdefault(field, unit)
        if "offset" in at:
            meant = self._meaning_of_offset(times)
            renamed: list[dict[str, Any]] = [at, units, names, *times]
            for each in renamed:
                if "offset" in each:
                    each.setdefault(meant, each.pop("offset"))
        self._used = ["start", "duration"] if in_words else [field for field in _TIMES if field in at][:2]
        if other := [names[field] for field in self._used if _OTHER_TIMES.search(names[field][:80])]:
            raise VtliveError(f"{other[0][:40]!r} is in no unit that vtlive reads; give it in seconds or milliseconds")
        self.counts_steps = any(re.fullmatch(_STEPS, word) for field in self._used for word in words_of(names[field]))
        tiers = ("\0".join(cells[column] for column in tiers_at) for _, cells in sample)
        all_three = at.keys() >= set(_TIMES) and not in_words
        scale = _duration_scale(zip(tiers, times, strict=True), all_three) if "duration" in at else None
        if all_three and scale is None:  # the durations tell nothing of the others' unit
            units.pop("duration", None)
        self._set_units(units, scale, times)

    def _meaning_of_offset(self, times: list[_Times]) -> str:
        if "start" in self._at or "end" in self._at or self._in_words:
            return "end" if "start" in self._at else "start"
        if "duration" in self._at:
            return "start" if _offset_is_start([time for time in times if len(time) == 2]) else "end"
        if times and times[0].get("offset") == 0:
            raise VtliveError("its offsets are starts, so the last phone has no end; add a column of durations")
        return "end"

    def _set_units(self, units: dict[str, float], scale: float | None, times: list[_Times]) -> None:
        """A column that states no unit has the one in which it agrees with the others."""
        place_s, duration_s = units.get("start") or units.get("end"), units.get("duration")
        if not place_s and duration_s:
            late = any(time.get("start", 0) % 1 or time.get("end", 0) % 1 for time in times)
            if scale is None and duration_s != 1 and late:
                raise VtliveError("only its durations state their unit; name the other column start_s or start_ms")
            place_s = duration_s / (scale or 1.0)
        self.unit_s = place_s
        self._factors = {field: units.get(field, place_s or 1.0) / (place_s or 1.0) for field in self._used}
        if not duration_s:
            self._factors["duration"] = scale or 1.0

    def span(self, number: int, cells: list[str], last_end: float) -> tuple[float, float]:
        time: _Times = {}
        for field in self._used:
            if (cell := cells[self._at[field]]) or not (self._in_words and field == "start"):
                value, unit = _number(cell, self._marks, f"{self._counted_in} {number}")
                time[field] = value * (unit / self.unit_s if unit and self.unit_s else self._factors[field])
        start = time.get("start", time["end"] - time["duration"] if time.keys() == {"end", "duration"} else last_end)
        return start, time["end"] if "end" in time else start + time["duration"]


def _types_are_tiers(header: TableHeader, sample: list[Row]) -> bool:
    """Tiers run side by side, or are named for what they hold. Classes, such as stop and vowel, take turns."""
    rows = [header.fields(cells) for _, cells in sample]
    time = next((field for field in ("start", "offset", "end") if field in header.at), "")
    moments = {(*(row.get(name) for name in (time, *_TIERS[:-1])), row["type"]) for row in rows if row.get(time)}
    side_by_side = len({moment[:-1] for moment in moments}) < len(moments)
    return side_by_side or any(_LARGER_UNIT.fullmatch(row["type"]) for row in rows)


def table_entries(
    header: TableHeader, rows: Iterable[Row], declared: Declared, tier: str = "", in_words: bool = False
) -> Iterator[Entry | Declared]:
    """With `in_words`, only a word's first phone has a start, and only its last an end."""
    width, label_at = len(header.cells), header.at["label"]
    rows = (
        (number, cells + [""] * (width - len(cells)))
        for number, cells in rows
        if cells[0].lower() not in ("total", "sum") and not (cells[0].startswith("# ") and not any(cells[1:]))
    )
    sample = list(islice(rows, SAMPLE_ROWS))
    tiers = [name for name in _TIERS if name in header.at and (name != "type" or _types_are_tiers(header, sample))]
    tiers_at = [header.at[name] for name in tiers]
    times = _TimeColumns(header, sample, tiers_at, declared.counted_in, in_words)
    yield declared._replace(
        unit_s=times.unit_s,
        counts_steps=times.counts_steps,
        named_tiers=declared.named_tiers or "tier" in tiers or "type" in tiers,
        usual_alphabet=_ALPHABETS.get("".join(words_of(header.cells[label_at])[-1:])),
    )
    in_hz = "pitch" in header.at and _OTHER_PITCHES.isdisjoint(words_of(header.cells[header.at["pitch"]]))
    ends: dict[str, float] = {}
    for number, cells in chain(sample, rows):
        if any(cells[width:]):
            raise VtliveError(f"line {number} has more cells than the header; a decimal comma needs quotation marks")
        name = unicodedata.normalize("NFKC", " ".join(filter(None, [tier, *(cells[at] for at in tiers_at)])))
        start, ends[name] = times.span(number, cells, ends.get(name, 0.0))
        pitch_hz = _pitch_hz(cells[header.at["pitch"]]) if in_hz else None
        yield Entry(name, cells[label_at], start, ends[name], number, pitch_hz)
