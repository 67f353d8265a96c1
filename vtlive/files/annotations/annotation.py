"""Any file of timed labels as phones. It is read twice, to learn what it holds and then to yield it in flat memory."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from vtlive.errors import VtliveError
from vtlive.files.annotations.columns import read_csv, read_json
from vtlive.files.annotations.entry import Declared, Entry
from vtlive.files.annotations.label_files import read_ctm, read_labels, read_mbrola
from vtlive.files.annotations.survey import Tier, choose_tier, choose_time_unit, read_labels_as_phones, time_unit_s
from vtlive.files.annotations.textgrid import read_textgrid
from vtlive.files.naming import naming
from vtlive.phones import PAUSE, TimedPhone, accent_of
from vtlive.phones.alphabets import is_pause
from vtlive.phones.parse import alphabet_named

MAX_HOURS = 48
MAX_PHONE_S = 600
MAX_TIERS = 10_000
_OVERLAP_S = 0.011  # times that were rounded to hundredths can cross by this much
_GAP_S = 0.0015  # and times that were rounded to milliseconds can part by this much
_PITCH_HZ = (20, 4000)

READERS: dict[str, Callable[[Path], Iterator[Entry | Declared]]] = {
    ".textgrid": read_textgrid,
    **dict.fromkeys((".lab", ".phn", ".rec", ".mlf", ".segs", ".txt"), read_labels),
    ".pho": read_mbrola,
    ".ctm": read_ctm,
    **dict.fromkeys((".csv", ".tsv"), read_csv),
    **dict.fromkeys((".json", ".jsonl"), read_json),
}

# TIMIT labels a stop's closure apart from its release.
_RELEASES = {"pcl": "p", "bcl": "b", "tcl": "t ch", "dcl": "d jh", "kcl": "k", "gcl": "g"}


@dataclass(frozen=True)
class ReadOptions:
    """How to read an input. What is left out is found from the file."""

    tier: str | None = None
    alphabet: str | None = None
    language: str | None = None
    time_unit: str | None = None  # for files that do not state theirs
    phone_map: Mapping[str, str] = field(default_factory=dict)
    transcript: Path | None = None  # for sound: its text, or a folder of texts named after the sound files

    def __post_init__(self) -> None:
        accent_of(self.language)
        if self.alphabet is not None:
            alphabet_named(self.alphabet)
        if self.time_unit is not None:
            time_unit_s(self.time_unit)


def _lost_its_ipa(labels: Iterable[str]) -> bool:
    """A spreadsheet writes `?` for a letter that its code page lacks, and what is left can pass for X-SAMPA."""
    return bool(re.fullmatch(r"[a-z:]*\?[a-z:?]*", "".join(label for label in labels if not is_pause(label))))


class Annotation:
    """A file's phones from time 0, with gaps as pauses. Iterate over it as often as needed.

    Errors do not name the file; `read_phones` and `open_source` do.
    """

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        if path.suffix.lower() not in READERS:
            raise VtliveError(f"it is not a kind of annotation that vtlive reads: {' '.join(READERS)}")
        self._read = READERS[path.suffix.lower()]
        declared, tiers = self._survey()
        language, alphabet = options.language or declared.language, options.alphabet or declared.alphabet
        accent_of(language)
        self._counted_in = declared.counted_in
        as_phones = partial(
            read_labels_as_phones,
            alphabet=alphabet and alphabet_named(alphabet),
            language=language,
            phone_map=options.phone_map,
            counted_in=declared.counted_in,
        )
        self._tier = choose_tier(tiers, options.tier, declared.named_tiers, as_phones)
        self.tier = self._tier.name
        self.alphabet, self._phones = as_phones(self._tier)
        if not alphabet and self._read is read_csv and _lost_its_ipa(self._tier.labels.keys() - options.phone_map):
            raise VtliveError(
                "its '?' may be IPA letters that were lost in saving; save it as CSV UTF-8, "
                "or give --alphabet xsampa if they are glottal stops"
            )
        self.language = language or ("en" if self.alphabet == "arpabet" else None)
        self.unit_s = declared.unit_s or time_unit_s(
            options.time_unit or choose_time_unit(self._tier, path.suffix.lower())
        )
        self.duration_s = self._tier.end * self.unit_s
        if not 0 < self.duration_s <= MAX_HOURS * 3600:
            raise VtliveError(f"it lasts {self.duration_s:g} s; it must last more than 0 and up to {MAX_HOURS} hours")
        self.pauses: Counter[str] = Counter()  # by label, with gaps under ""; whole once the phones have been read

    def _survey(self) -> tuple[Declared, list[Tier]]:
        declared = Declared()
        tiers: dict[str, Tier] = {}
        for entry in self._read(self.path):
            if isinstance(entry, Declared):
                declared = entry
                continue
            if entry.tier not in tiers:
                if len(tiers) == MAX_TIERS:
                    raise VtliveError(f"it has more than {MAX_TIERS:,} tiers or recordings; split it")
                tiers[entry.tier] = Tier(entry.tier)
            if entry.end < entry.start:
                raise VtliveError(f"{declared.counted_in} {entry.number}: {entry.label[:40]!r} ends before it starts")
            tiers[entry.tier].add(entry)
        return declared, list(tiers.values())

    def _entries(self) -> Iterator[Entry]:
        """The tier's entries in order of time, each closure joined to its release."""
        entries = (entry for entry in self._read(self.path) if isinstance(entry, Entry) and entry.tier == self.tier)
        held = None
        for entry in entries if self._tier.in_order else sorted(entries, key=lambda entry: (entry.start, entry.end)):
            if held and entry.label.lower() in _RELEASES.get(held.label.lower(), "").split():
                entry = entry._replace(start=held.start)
            elif held:
                yield held
            held = entry
        if held:
            yield held

    def __iter__(self) -> Iterator[TimedPhone]:
        self.pauses.clear()
        now_s = 0.0
        for entry in self._entries():
            start_s, end_s, phones = entry.start * self.unit_s, entry.end * self.unit_s, self._phones[entry.label]
            silent = phones[0] is PAUSE
            if start_s < now_s - _OVERLAP_S and not (silent and now_s == 0):
                raise self._fault(entry, "starts before the label before it ends" if now_s else "starts before time 0")
            if end_s - start_s > MAX_PHONE_S and not silent:
                raise self._fault(entry, f"lasts {end_s - start_s:g} s, and the limit for a phone is {MAX_PHONE_S} s")
            if start_s > now_s + _GAP_S and not silent:
                self.pauses[""] += 1
                yield TimedPhone(PAUSE, (start_s - now_s) * 1000)
                now_s = start_s
            if end_s <= now_s:
                continue
            if silent:
                self.pauses[entry.label] += 1
            pitch_hz = entry.pitch_hz if _PITCH_HZ[0] <= (entry.pitch_hz or 0) <= _PITCH_HZ[1] else None
            for phone in phones:
                yield TimedPhone(phone, (end_s - now_s) * 1000 / len(phones), pitch_hz)
            now_s = end_s

    def _fault(self, entry: Entry, what: str) -> VtliveError:
        return VtliveError(f"{self._counted_in} {entry.number}: {entry.label!r} {what}")


def read_phones(path: Path | str, **options: Any) -> list[TimedPhone]:
    """An annotation file's phones from time 0, with gaps as pauses. The options are those of `ReadOptions`."""
    with naming(Path(path)):
        return list(Annotation(Path(path), ReadOptions(**options)))
