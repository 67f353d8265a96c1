"""Any file of timed labels as phones. It is read twice, to learn what it holds and then to yield it in flat memory."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vtlive.errors import VtliveError
from vtlive.files.annotations.entry import Entry
from vtlive.files.annotations.formats import READERS, reader_of
from vtlive.files.annotations.survey.labels import Reading, read_labels
from vtlive.files.annotations.survey.marks import join_marks, tiers_with_marks
from vtlive.files.annotations.survey.tier import Tier, choose_tier, survey
from vtlive.files.annotations.survey.time_unit import MAX_PHONE_S, find_unit_s, time_unit_s
from vtlive.files.naming import naming
from vtlive.phones import PAUSE, TimedPhone, accent_of
from vtlive.phones.parse import alphabet_named

__all__ = ["READERS", "Annotation", "ReadOptions", "read_phones"]

MAX_HOURS = 48
_OVERLAP_S = 0.011  # times that were rounded to hundredths can cross by this much
_GAP_S = 0.0015  # and times that were rounded to milliseconds can part by this much
_PITCH_HZ = (20, 4000)

# TIMIT labels a stop's closure apart from its release.
_RELEASES = {"pcl": "p", "bcl": "b", "tcl": "t ch", "dcl": "d jh", "kcl": "k", "gcl": "g"}
_ROMAJI_RELEASES = dict.fromkeys(("cl", "q"), "p py b t ts ch d z j k ky g s sh h f")  # the hold of a double consonant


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


class Annotation:
    """A file's phones from time 0, with gaps as pauses. Iterate over it as often as needed.

    Errors do not name the file; `read_phones` and `open_source` do.
    """

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self._read = reader_of(path)
        tiers = survey(self._read(path))
        self._marked = tiers_with_marks(tiers)
        if self._marked:
            tiers = survey(join_marks(self._read(path), self._marked))

        def as_phones(tier: Tier) -> tuple[str, Reading]:
            alphabet, language = options.alphabet or tier.declared.alphabet, options.language or tier.declared.language
            return read_labels(tier, alphabet and alphabet_named(alphabet), language, options.phone_map)

        self._tier = choose_tier(tiers, options.tier, as_phones)
        self.tier = self._tier.name
        self.alphabet, self._phones = as_phones(self._tier)
        self.language = options.language or self._tier.declared.language
        self.language = self.language or ("en" if self.alphabet == "arpabet" else None)
        romaji = self.alphabet == "romaji" and not options.phone_map.keys() & _ROMAJI_RELEASES
        self._releases = {hold: then.split() for hold, then in (_ROMAJI_RELEASES if romaji else _RELEASES).items()}
        self.unit_s = find_unit_s(self._tier, self._phones, options.time_unit, path.suffix.lower())
        self.duration_s = self._tier.end * self.unit_s
        if not 0 < self.duration_s <= MAX_HOURS * 3600:
            raise VtliveError(f"it lasts {self.duration_s:g} s; it must last more than 0 and up to {MAX_HOURS} hours")
        self.pauses: Counter[str] = Counter()  # by label, with gaps under ""; whole once the phones have been read

    def _entries(self) -> Iterator[Entry]:
        """The tier's entries in order of time, each closure joined to its release."""
        read = join_marks(self._read(self.path), self._marked) if self._marked else self._read(self.path)
        entries = (entry for entry in read if isinstance(entry, Entry) and entry.tier == self.tier)
        held = None
        for entry in entries if self._tier.in_order else sorted(entries, key=lambda entry: (entry.start, entry.end)):
            if held and entry.label.lower() in self._releases.get(held.label.lower(), ()):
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
        return VtliveError(f"{self._tier.declared.counted_in} {entry.number}: {entry.label!r} {what}")


def read_phones(path: Path | str, **options: Any) -> list[TimedPhone]:
    """An annotation file's phones from time 0, with gaps as pauses. The options are those of `ReadOptions`."""
    with naming(Path(path)):
        return list(Annotation(Path(path), ReadOptions(**options)))
