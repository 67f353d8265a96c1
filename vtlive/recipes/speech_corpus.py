"""The corpus of real speech with phone timings."""

import math
from collections.abc import Sequence
from pathlib import Path

import msgspec

from vtlive.errors import VtliveError
from vtlive.phones import parse_phone
from vtlive.phones.segment import PAUSE, TimedPhone

INDEX = "speech/utterances.jsonl"
_SCHWA_MS = 75  # the timings have no stress marks, and an AH this short is nearly always unstressed


class SpeechFile(msgspec.Struct):
    audio: str
    speaker: str
    sex: str | None
    age: float | None
    duration_s: float
    phones: list[tuple[str, float, float]]

    @property
    def learner(self) -> bool:
        """Whether the phones are those that a learner meant, which may not be those said."""
        return self.audio.startswith("speechocean762")

    @property
    def child(self) -> bool:
        return self.age is not None and 0 < self.age < 13

    def timed_phones(self) -> list[TimedPhone]:
        timed, now_s = [], 0.0
        for label, start_s, end_s in self.phones:
            duration_ms = 1000 * (end_s - max(start_s, now_s))
            if start_s > now_s + 1e-6:
                timed.append(TimedPhone(PAUSE, 1000 * (start_s - now_s)))
            weak = label == "AH" and duration_ms < _SCHWA_MS
            timed.append(
                TimedPhone(parse_phone("AH0" if weak else "AH1" if label == "AH" else label, "arpabet"), duration_ms)
            )
            now_s = end_s
        return [*timed, TimedPhone(PAUSE, max(0.0, 1000 * (self.duration_s - now_s)))]


def read_speech(data: Path) -> list[SpeechFile]:
    if not (index := data / INDEX).is_file():
        raise VtliveError(f"{index} is missing; docs/models.md gives the data's layout")
    try:
        files = msgspec.json.Decoder(SpeechFile).decode_lines(index.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise VtliveError(f"{index}: {error}") from None
    if not files:
        raise VtliveError(f"{index} is empty")
    return files


def speech_files(data: Path) -> list[Path]:
    """The index and all the sound that it names."""
    paths = [data / "speech" / each.audio for each in read_speech(data)]
    if missing := [path for path in paths if not path.is_file()]:
        raise VtliveError(f"{missing[0]} is missing, though {data / INDEX} names it")
    return [data / INDEX, *paths]


def spread_out(files: Sequence[SpeechFile], most: int) -> Sequence[SpeechFile]:
    """At most so many, from all through the corpus."""
    return files[:: math.ceil(len(files) / most) or 1]
