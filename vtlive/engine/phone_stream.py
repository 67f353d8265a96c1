"""A stream of timed phones."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from vtlive import FRAME_MS
from vtlive.engine.frames import Frames
from vtlive.engine.model import Model
from vtlive.engine.stream import SETTLE_FRAMES, Stream
from vtlive.errors import VtliveError
from vtlive.phones.segment import Phone, TimedPhone
from vtlive.phones.timeline import WINDOW_TICKS, Timeline

SILENT_DB = -90.0
# A phrase starts high and sinks toward the low pitch, as unmarked speech does.
_HIGH_HZ, _LOW_HZ, _SINKS_A_FRAME = 135.0, 100.0, 0.985
_LEVELS_DB = {"pause": SILENT_DB, "vowel": -20.0, "approximant": -23.0, "nasal": -26.0, "fricative": -32.0}
_CLOSED_DB = -45.0
_ONSET_MS, _HELD_MS = 216.0, 1080.0  # a held diphthong glides once; then the hold is queued a piece at a time


class PhoneStream(Stream):
    """`take` never waits: a frame whose future has not arrived is made without it."""

    def __init__(self, model: Model, lookahead_ms: float | None = None) -> None:
        super().__init__(model, lookahead_ms)
        self._timeline = Timeline()
        self._past_lookahead = int((2 * self.lookahead >= WINDOW_TICKS).sum())  # the window's first such place
        self._shown: list[TimedPhone | None] = []
        self._pitch_hz = _HIGH_HZ
        self._held: Phone | None = None  # as it was asked for
        self._sustained: TimedPhone | None = None  # the piece that prolongs it
        self._held_pitch_hz: float | None = None
        self._held_level_db: float | None = None

    def push(self, phones: Iterable[TimedPhone]) -> None:
        """Queue phones after those already queued. They end a hold, and take back an `end`."""
        phones = list(phones)
        for place, timed in enumerate(phones, 1):
            if not 0 <= timed.duration_ms < math.inf:
                raise VtliveError(f"phone {place} has a duration of {timed.duration_ms} ms; it must be 0 or more")
        if phones:
            self._release()
        for timed in phones:
            self._timeline.push(timed)

    def hold(self, phone: Phone | None, pitch_hz: float | None = None, level_db: float | None = None) -> None:
        """Drop what is queued, move to a phone at once and stay there. None leaves a value as it is held."""
        if phone is not None and phone != self._held:
            self._timeline.clear()
            if phone.segments[-1].manner == "release":  # a held stop stays shut
                steady = replace(phone, segments=phone.segments[:1], shares=(1.0,))
            elif len(phone.segments) > 1 and not phone.trill:
                steady = replace(phone, segments=phone.segments[-1:], shares=(1.0,))
                self._timeline.push(TimedPhone(phone, _ONSET_MS))
            else:
                steady = phone
            self._held, self._sustained = phone, TimedPhone(steady, _HELD_MS)
            self._timeline.push(self._sustained)
        self._held_pitch_hz = self._held_pitch_hz if pitch_hz is None else pitch_hz
        self._held_level_db = self._held_level_db if level_db is None else level_db

    def end(self) -> None:
        self._release()
        self._timeline.end()

    def cancel(self) -> None:
        self._timeline.clear()
        self.end()

    @property
    def holding(self) -> bool:
        return self._held is not None

    @property
    def queued_ms(self) -> float:
        """Speech still to be played; below 0, how long the stream has been starved."""
        return self._timeline.end_ms - self.index * FRAME_MS

    @property
    def ready(self) -> int:
        frames = math.ceil(self._timeline.end_ms / FRAME_MS - 1e-6)
        return max(0, frames + (SETTLE_FRAMES if self._timeline.ended else -self.lookahead) - self.index)

    @property
    def finished(self) -> bool:
        return self._timeline.ended and not self.ready

    def _release(self) -> None:
        if self._held is not None:
            self._timeline.clear()
            self._held = self._sustained = None

    def _read(self, count: int) -> np.ndarray:
        while self._sustained is not None and self.ready < count:
            self._timeline.push(self._sustained)
        rows, self._shown = self._timeline.read(count)
        if self._past_lookahead < len(WINDOW_TICKS):
            rows[:, self._past_lookahead :] = 0
        if self.model.feature_columns is not None:
            rows = rows[..., self.model.feature_columns]
        return rows.reshape(count, -1)

    def _describe(self, frames: Frames) -> None:
        pitches, levels = [], []
        for timed in self._shown:
            if timed is None or not timed.phone.symbol:
                self._pitch_hz += (_HIGH_HZ - self._pitch_hz) * 0.15
                frames.phones.append("")
                pitches.append(0.0)
                levels.append(SILENT_DB)
                continue
            segment = timed.phone.segments[0]
            pitch_hz, level_db = timed.pitch_hz, _LEVELS_DB.get(segment.manner, _CLOSED_DB)
            if self._held is None:
                self._pitch_hz = _LOW_HZ + (self._pitch_hz - _LOW_HZ) * _SINKS_A_FRAME
            else:
                pitch_hz = self._held_pitch_hz
                level_db = level_db if self._held_level_db is None else self._held_level_db
            frames.phones.append(timed.phone.symbol)
            pitches.append((pitch_hz or self._pitch_hz) if segment.voiced else 0.0)
            levels.append(level_db)
        at = self.model.signal_columns
        frames.signals[:, at["pitch_hz"]], frames.signals[:, at["level_db"]] = pitches, levels
