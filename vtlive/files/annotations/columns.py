"""Phones in named columns, from CSV or JSON: a label, and a duration or a start and an end."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Declared, Entry
from vtlive.files.table import read_rows
from vtlive.files.text import read_text

# The names that each column goes by, best first.
_NAMES = {
    "label": "phone phoneme phones phonemes ipa arpabet sampa xsampa symbol label segment mark text annotation value",
    "start": "start begin onset xmin tmin from",
    "end": "end stop xmax tmax to offset",
    "duration": "duration dur length",
    "pitch": "pitch f0",
}
_TIER_NAMES = ("file", "filename", "recording", "utterance", "speaker", "tier", "type")
_TIMES = ("start", "end", "duration")
_UNITS_S = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds"), 0.001),
}
_FILLER = {"time", "in", "hz", "name", "of", "the"}
_CELL = re.compile(r"([-+]?[\d.,]+(?:e[-+]?\d+)?)([a-z]*)")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SAMPLE_ROWS = 1000
_WANTED = "a column named phone, and either duration (or duration_ms) or start and end"

Row = tuple[int, list[str]]


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|S$)", " ", unicodedata.normalize("NFKC", name[:80]))
    return [word for word in re.findall(r"[a-z0-9]+", spaced.lower()) if word not in _FILLER]


class _Columns:
    """Where a header puts each thing, and the units that it gives."""

    def __init__(self, header: list[str]) -> None:
        self.width = len(header)
        words = [_words(name) for name in header]
        names = [" ".join(word for word in each if word not in _UNITS_S) for each in words]
        names = [re.sub(r"^(?:phone|phoneme|segment) (?=\w)", "", name) for name in names]
        self.at = {
            role: names.index(found[0])
            for role, options in _NAMES.items()
            if (found := [name for name in options.split() if name in names])
        }
        self.tiers = [names.index(name) for name in _TIER_NAMES if name in names]
        self.named_tiers = "tier" in names or "type" in names
        self.times = [role for role in _TIMES if role in self.at]
        self.units = {role: _UNITS_S[word] for role in self.times for word in words[self.at[role]] if word in _UNITS_S}
        self.complete = "label" in self.at and bool({"end", "duration"} & set(self.at))
        self.of_words = "word" in names or "words" in names


def _plain(cell: str) -> str:
    return "".join(unicodedata.normalize("NFKC", cell[:60]).replace("−", "-").lower().split()).strip("()[]")


def _decimal_marks(cells: list[str]) -> set[str]:
    """The marks that these cells show to be decimal, so that 1,250 can be told from 1250."""
    numbers = [match[1] for cell in cells if (match := _CELL.fullmatch(_plain(cell)))]
    marks = {mark for mark in ".," for text in numbers if mark in text and not _MAYBE_THOUSANDS.fullmatch(text)}
    return marks or (set() if any(text.isdigit() and len(text) > 1 for text in numbers) else {"."})


def _number(cell: str, decimal_marks: set[str], place: str) -> tuple[float, float | None]:
    """A cell's value, and the unit written after it."""
    match = _CELL.fullmatch(_plain(cell))
    if match and _MAYBE_THOUSANDS.fullmatch(match[1]) and match[1][-4] not in decimal_marks:
        raise VtliveError(f"{place}: {cell!r} could be a decimal or thousands; write it without a thousands mark")
    try:
        if match and match[2] in ("", *_UNITS_S) and math.isfinite(value := float(match[1].replace(",", "."))):
            return value, _UNITS_S.get(match[2])
    except ValueError:
        pass
    raise VtliveError(f"{place}: {cell[:40]!r} is not a time" if cell else f"{place}: a time is missing")


def _entries(columns: _Columns, rows: Iterable[Row], declared: Declared, tier: str = "") -> Iterator[Entry | Declared]:
    rows = ((number, cells + [""] * (columns.width - len(cells))) for number, cells in rows)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if sample and not any(re.search(r"\d", cell) for cell in sample[0][1]):  # perhaps a row of units
        under = {role: _plain(sample[0][1][columns.at[role]]) for role in columns.times}
        if set(under.values()) <= {*_UNITS_S, "-"}:
            columns.units |= {role: _UNITS_S[unit] for role, unit in under.items() if unit in _UNITS_S}
            del sample[0]
    times = [cells[columns.at[role]] for _, cells in sample for role in columns.times]
    marks = {"."} if declared.counted_in == "item" else _decimal_marks(times)
    in_cells = (_UNITS_S.get(match[2]) for cell in times if (match := _CELL.fullmatch(_plain(cell))))
    stated_unit = next(filter(None, chain(columns.units.values(), in_cells)), None)
    yield declared._replace(unit_s=1.0 if stated_unit else None)
    ends: dict[str, float] = {}
    for number, cells in chain(sample, rows):
        place, label = f"{declared.counted_in} {number}", cells[columns.at["label"]]
        if cells[0].lower() in ("total", "sum") or (cells[0].startswith("# ") and not any(cells[1:])):
            continue
        if any(cells[columns.width :]):
            raise VtliveError(f"{place} has more cells than the header; a decimal comma needs quotation marks")
        time: dict[str, float] = {}
        for role in columns.times[:2]:
            value, unit = _number(cells[columns.at[role]], marks, place)
            time[role] = value * (unit or columns.units.get(role) or stated_unit or 1.0)
        name = " ".join(filter(None, [tier, *(cells[at] for at in columns.tiers)]))
        if "start" not in time:
            time["start"] = time["end"] - time["duration"] if len(time) == 2 else ends.get(name, 0.0)
        ends[name] = time["end"] if "end" in time else time["start"] + time["duration"]
        pitch = re.match(r"\d+(?:[.,]\d+)?", cells[columns.at["pitch"]]) if "pitch" in columns.at else None
        pitch_hz = float(pitch[0].replace(",", ".")) if pitch else None
        yield Entry(name, label, time["start"], ends[name], number, pitch_hz)


def _no_columns(candidates: Iterable[_Columns]) -> VtliveError:
    of_words = any(columns.of_words and columns.times and "label" not in columns.at for columns in candidates)
    return VtliveError(f"it holds words, not phones: it needs {_WANTED}" if of_words else f"it needs {_WANTED}")


def read_csv(path: Path) -> Iterator[Entry | Declared]:
    rows, tried = read_rows(path), []
    for _, cells in islice(rows, 30):  # a title and notes may stand above the header
        tried.append(columns := _Columns(cells))
        if columns.complete:
            return _entries(columns, rows, Declared(named_tiers=columns.named_tiers))
    raise _no_columns(tried)


def read_json(path: Path) -> Iterator[Entry | Declared]:
    """A list of phones, alone, one a line, or under a key; or tiers, as the Montreal Forced Aligner saves."""
    text = read_text(path)
    try:
        if path.suffix.lower() == ".jsonl":
            document = [json.loads(line) for line in text.split("\n") if line.strip()]
        else:
            document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise VtliveError(f"it is not valid JSON: {error}") from None
    lists, declared = {"": document}, Declared(named_tiers=True, counted_in="item")
    if isinstance(document, dict):
        document = {key.strip().lower(): value for key, value in document.items()}
        said: dict[str, Any] = {key: str(document[key]) for key in ("alphabet", "language") if document.get(key)}
        declared = declared._replace(**said)
        lists = document["tiers"] if isinstance(document.get("tiers"), dict) else document
    found = {name: _json_table(value) for name, value in lists.items()}
    tables = {name: table for name, table in found.items() if table}
    if not any(columns.complete for columns, _ in tables.values()):
        raise _no_columns(columns for columns, _ in tables.values())
    for name, (columns, rows) in tables.items():
        if columns.complete:
            yield from _entries(columns, rows, declared, name)


def _json_table(items: Any) -> tuple[_Columns, Iterator[Row]] | None:
    items = items.get("entries") if isinstance(items, dict) else items
    if not isinstance(items, list) or not items:
        return None
    if isinstance(items[0], dict):
        header = list(dict.fromkeys(key for item in items[:_SAMPLE_ROWS] if isinstance(item, dict) for key in item))
    elif isinstance(items[0], list) and len(items[0]) in (2, 3):
        header = ["duration"] if len(items[0]) == 2 else ["start", "end"]
        header.insert(0 if isinstance(items[0][0], str) else len(header), "phone")
    else:
        return None
    header = header[:100]
    columns = _Columns(header)

    def rows() -> Iterator[Row]:
        for number, item in enumerate(items, 1):
            values = [item.get(key) for key in header] if isinstance(item, dict) else item
            if not isinstance(values, list) or len(values) != len(header):
                raise VtliveError(f"item {number} is not laid out like the first")
            if not isinstance(values[columns.at["label"]], str):
                raise VtliveError(f"item {number} has no phone; a pause is an empty string")
            yield number, [str(value).strip() if isinstance(value, str | int | float) else "" for value in values]

    return columns, rows()
