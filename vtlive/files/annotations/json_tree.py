"""JSON: phones at any depth, as objects, as short lists, or as parallel lists of labels and times."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from vtlive.errors import VtliveError
from vtlive.files.annotations.columns import (
    HEADINGS,
    IGNORED,
    SAMPLE_ROWS,
    is_complete,
    no_columns,
    stated_unit_s,
    table_entries,
)
from vtlive.files.annotations.entry import Declared, Entry
from vtlive.files.annotations.survey.word_clock import Word, on_one_clock
from vtlive.files.table import Row, TableHeader
from vtlive.files.text import read_text

_MAX_DEPTH, _MAX_KEYS, _MAX_PLACES = 12, 100, 10_000
_RANKED = ("nbest", "alternatives")  # a recogniser's guesses, best first
_UNNAMED = ("tiers", "entries", "intervals")
_NOTHING: dict[str, Any] = {}
_CONTAINERS = frozenset((dict, list))

Place = tuple[str, ...]  # the keys that lead to a list


class _Run(NamedTuple):
    items: list[Any]
    holders: tuple[dict[str, Any], ...]  # the word or whatever else has the list, then its segment, and so on outwards

    def holder(self, level: int = 0) -> dict[str, Any]:
        return self.holders[level] if level < len(self.holders) else _NOTHING


def _document(path: Path) -> Any:
    """Its one value, or a list of them if each line has one."""
    text = read_text(path)
    try:
        try:
            whole = json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError) as error:
        raise VtliveError(f"it is not valid JSON: {error}") from None
    return [whole] if path.suffix.lower() == ".jsonl" else whole


def _from_pocketsphinx(item: Any, inside: tuple[str, ...] = ("words", "phones")) -> Any:
    """Its keys are single letters, and `w` holds an utterance's words, a word's phones and a phone's states."""
    if not isinstance(item, dict):
        return item
    named = {"start": item.get("b"), "duration": item.get("d"), "text": item.get("t")}
    if inside and isinstance(parts := item.get("w"), list):
        named[inside[0]] = [_from_pocketsphinx(part, inside[1:]) for part in parts]
    return named


def read_json(path: Path) -> Iterator[Entry | Declared]:
    document = _document(path)
    lines = document if isinstance(document, list) else [document]
    first = lines[0] if lines and isinstance(lines[0], dict) else {}
    if first.keys() >= {"b", "d", "t", "w"}:
        document = list(map(_from_pocketsphinx, lines))
    if first.keys() >= {"time", "value"} and first.get("type") in ("sentence", "word", "viseme", "ssml"):
        raise VtliveError(
            "it holds speech marks, which are words or visemes, not phones; "
            "align the sound first (--transcript, or an aligner)"
        )
    top: dict[str, Any] = (
        {key.strip().lower(): value for key, value in document.items()} if isinstance(document, dict) else {}
    )
    said: dict[str, Any] = {key: str(top[key]).strip() for key in ("alphabet", "language") if top.get(key)}
    declared = Declared(named_tiers=True, counted_in="item", **said)
    runs: dict[Place, list[_Run]] = defaultdict(list)
    _gather(document, (), (document,) if top.keys() & {"word", "words"} else (), runs)
    headers = {place: _header(each) for place, each in runs.items()}
    places = [place for place, header in headers.items() if is_complete(header)]
    if not places:
        raise no_columns(headers.values())
    holders = {place[:at] for place in places if re.search("(?i)phon", "".join(place[-1:])) for at in range(len(place))}
    places = [place for place in places if place not in holders]
    last_keys = Counter(place[-1:] for place in places)
    for place in places:
        name = ".".join(place[-1:] if last_keys[place[-1:]] == 1 else place)
        yield from _entries(headers[place], runs[place], declared, name)


def _gather(value: Any, place: Place, holders: tuple[Any, ...], runs: dict[Place, list[_Run]], depth: int = 0) -> None:
    if depth > _MAX_DEPTH or len(runs) > _MAX_PLACES:
        return
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        runs[place].append(_Run(value, holders))
        for item in value[:1] if place and place[-1].lower() in _RANKED else value:
            if isinstance(item, dict) and not _CONTAINERS.isdisjoint(map(type, item.values())):
                named = (str(item["name"]),) if place == () and "name" in item and item.keys() & _UNNAMED else ()
                _gather(item, place + named, (item, *holders), runs, depth + 1)
    elif isinstance(value, dict):
        lists = {key: each for key, each in value.items() if each and isinstance(each, list)}
        lists = {key: each for key, each in lists.items() if not isinstance(each[0], dict | list)}
        if len(lists) > 1 and is_complete(header := TableHeader(list(lists)[:_MAX_KEYS], HEADINGS, IGNORED)):
            keys = [header.cells[at] for field, at in header.at.items() if field not in ("word", "letter")]
            if len({len(lists[key]) for key in keys}) > 1:
                raise VtliveError(f"its lists {', '.join(keys)} differ in length")
            items = [dict(zip(keys, each, strict=True)) for each in zip(*map(lists.__getitem__, keys), strict=True)]
            runs[(*place, header.cells[header.at["label"]])].append(_Run(items, holders))
        elif len(lists) > 1 and "label" not in header.at:  # so that a refusal can say what they are
            runs[(*place, "")].append(_Run([dict.fromkeys(header.cells)], holders))
        for key, each in value.items():
            if isinstance(each, dict | list):
                _gather(each, place if key.lower() in _UNNAMED else (*place, key), holders, runs, depth + 1)


def _keys(objects: Iterable[Any]) -> list[str]:
    pairs = (pair for each in islice(objects, SAMPLE_ROWS) if isinstance(each, dict) for pair in each.items())
    return list(dict.fromkeys(key for key, value in pairs if not isinstance(value, dict | list)))[:_MAX_KEYS]


def _header(runs: list[_Run]) -> TableHeader:
    first = runs[0].items[0]
    if isinstance(first, dict):
        return TableHeader(_keys(item for run in runs for item in run.items), HEADINGS, IGNORED)
    names = {2: ["duration"], 3: ["start", "end"]}.get(len(first), [])
    names.insert(0 if names and isinstance(first[0], str) else len(names), "phone")
    return TableHeader(names, HEADINGS, IGNORED)


def _cell(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _entries(header: TableHeader, runs: list[_Run], declared: Declared, tier: str) -> Iterator[Entry | Declared]:
    """Phones that have only durations start where their word does, and any clock may start with a word or segment."""
    keys, outer = header.cells, _holders_header(runs, 0)
    starts = _start_keys(outer)
    in_words = bool(starts) and not header.at.keys() & {"start", "end", "offset"}
    ends = [outer.cells[outer.at["end"]]] if "end" in outer.at else []

    def rows() -> Iterator[Row]:
        items = ((item, at, run) for run in runs for at, item in enumerate(run.items))
        for number, (item, at, run) in enumerate(items, 1):
            values = [item.get(key) for key in keys] if isinstance(item, dict) else item
            if not isinstance(values, list) or len(values) != len(keys):
                raise VtliveError(f"item {number} is not laid out like the first")
            if not isinstance(values[header.at["label"]], str):
                raise VtliveError(f"item {number} has no phone; a pause is an empty string")
            if in_words:
                if not _cell(run.holder().get(starts[0])):
                    raise VtliveError(f"item {number}: its word has no {starts[0]}")
                values = [*values, run.holder().get(starts[0]) if at == 0 else None]
                values += [run.holder().get(key) if at == len(run.items) - 1 else None for key in ends]
            yield number, list(map(_cell, values))

    whole = TableHeader(keys + starts + ends, HEADINGS, IGNORED) if in_words else header
    entries = table_entries(whole, rows(), declared, tier, in_words)
    for level in range(in_words, len(runs[0].holders)):
        outer = _holders_header(runs, level)
        for key in _start_keys(outer):
            holders = [run.holder(level) for run in runs for _ in run.items]
            entries = _on_one_clock(entries, holders, outer, key, key in whole.cells)
    return entries


def _holders_header(runs: list[_Run], level: int) -> TableHeader:
    return TableHeader(_keys(run.holder(level) for run in runs), HEADINGS, IGNORED)


def _start_keys(header: TableHeader) -> list[str]:
    return [header.cells[header.at[field]] for field in ("start", "offset") if field in header.at][:1]


def _on_one_clock(
    entries: Iterator[Entry | Declared], holders: list[Any], outer: TableHeader, start_key: str, same_key: bool
) -> Iterator[Entry | Declared]:
    yield (declared := cast(Declared, next(entries)))
    keys, words = outer.fields(outer.cells), []
    for _, group in groupby(cast(Iterator[Entry], entries), lambda entry: id(holders[entry.number - 1])):
        phones = list(group)
        word = holders[phones[0].number - 1]
        start, end, duration = (
            _number(word.get(key)) for key in (start_key, keys.get("end", ""), keys.get("duration", ""))
        )
        words.append(Word(start, end - start if "end" in keys else duration, phones))
    word_s, phone_s = stated_unit_s(start_key), declared.unit_s
    yield from on_one_clock(words, word_s / phone_s if word_s and phone_s else None, same_key)


def _number(value: Any) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(_cell(value))):
            return number
    return math.nan
