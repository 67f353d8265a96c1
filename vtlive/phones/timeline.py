"""Durations to frames: which segment each instant of a stream holds, and the window that a frame sees."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from vtlive import FRAME_MS
from vtlive.phones.features import FEATURE_NAMES, features
from vtlive.phones.segment import PAUSE, Phone, Segment, TimedPhone

TICK_MS = FRAME_MS // 2  # half a frame, so that a tap between two frames is still seen
WINDOW_TICKS = np.array([-1, 0, 1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 18, 20])  # what a frame sees, from its own instant
_REACH = int(WINDOW_TICKS[-1])
_FROM_BEFORE = WINDOW_TICKS + 1
_SPARE_TICKS = 128  # laid out beyond what is asked for, so that most live frames need only one look-up
_SILENCE = features(PAUSE.segments[0])
_UNKNOWN = np.zeros(len(FEATURE_NAMES), np.float32)


def tick_at(time_ms: float) -> int:
    """The first tick at or after this time."""
    return math.ceil(time_ms / TICK_MS - 1e-6)


def _segment_ends(phone: Phone, start_ms: float, duration_ms: float) -> Iterator[tuple[Segment, int]]:
    """Each segment of a phone in turn, with the tick before which it ends."""
    end = tick_at(start_ms + duration_ms)
    if phone.trill:
        first_frame = (tick_at(start_ms) + 1) // 2
        for turn, frame in enumerate(range(first_frame, end // 2 + 1)):
            yield phone.segments[turn % len(phone.segments)], min(2 * frame + 1, end)
        yield phone.segments[-1], end
        return
    done = 0.0
    for segment, share in zip(phone.segments[:-1], phone.shares, strict=False):
        done += share
        # However short a stop is, its closure gets a tick before its release does.
        yield segment, min(end, max(tick_at(start_ms) + 1, tick_at(start_ms + done * duration_ms)))
    yield phone.segments[-1], end


class Timeline:
    """A queue of timed phones that is read a frame at a time. Its memory is that of the phones not yet read."""

    def __init__(self) -> None:
        self.frame = 0  # the next to be read
        self.end_ms = 0.0  # the running total of durations
        self.ended = False  # silence follows, rather than phones that have not arrived yet
        self._queue: deque[tuple[float, TimedPhone]] = deque()  # with their starts; not yet wholly laid out
        self._first = -1  # the tick of the first row that is laid out
        self._rows = _SILENCE[None]
        self._phones: list[TimedPhone | None] = [None]
        self._known = 1  # rows beyond these only pad the window

    def push(self, phone: TimedPhone) -> None:
        """Queue a phone. One that comes late starts at the next unread frame."""
        late = tick_at(self.end_ms) <= 2 * (self.frame - 1)  # a frame that should have shown it has been read
        start_ms = self.frame * FRAME_MS if late else self.end_ms
        self._queue.append((start_ms, phone))
        self.end_ms = start_ms + phone.duration_ms
        self.ended = False
        self._drop_padding()

    def end(self) -> None:
        self.ended = True
        self._drop_padding()

    def clear(self) -> None:
        """Forget everything from the next unread frame on."""
        self._queue.clear()
        self.end_ms = min(self.end_ms, self.frame * FRAME_MS)
        self._known = min(self._known, 2 * self.frame - self._first)
        self._drop_padding()

    def read(self, count: int) -> tuple[np.ndarray, list[TimedPhone | None]]:
        """The next frames' features, (count, window, features), and the phone that holds each one's instant."""
        at = 2 * self.frame - self._first
        if at + 2 * (count - 1) + _REACH >= len(self._phones):
            self._lay_out(2 * (self.frame + count) + _REACH + _SPARE_TICKS)
            at = 1
        self.frame += count
        if count == 1:
            rows = self._rows[at - 1 :].take(_FROM_BEFORE, axis=0)[None]
        else:
            rows = self._rows.take(np.arange(at, at + 2 * count, 2)[:, None] + WINDOW_TICKS, axis=0)
        if at + 2 * (count - 1) >= self._known:  # starved: the present is a pause, whatever may follow
            present = rows[:, :2]
            present[present[..., 0] == 0] = _SILENCE
        return rows, self._phones[at : at + 2 * count : 2]

    def _drop_padding(self) -> None:
        self._rows, self._phones = self._rows[: self._known], self._phones[: self._known]

    def _lay_out(self, until: int) -> None:
        """Make the rows run from the tick before the next frame up to `until`."""
        first = 2 * self.frame - 1
        kept = slice(first - self._first, self._known)
        old, phones = self._rows[kept], self._phones[kept]
        rows: list[np.ndarray] = []
        lengths: list[int] = []

        def extend(row: np.ndarray, phone: TimedPhone | None, end: int) -> None:
            length = min(end, until) - first - len(phones)
            if length > 0:
                rows.append(row)
                lengths.append(length)
                phones.extend([phone] * length)

        while self._queue:
            start_ms, timed = self._queue[0]
            extend(_SILENCE, None, tick_at(start_ms))
            for segment, end in _segment_ends(timed.phone, start_ms, timed.duration_ms):
                extend(features(segment), timed, end)
            if tick_at(start_ms + timed.duration_ms) > until:
                break
            self._queue.popleft()
        self._known = len(phones)
        extend(_SILENCE if self.ended else _UNKNOWN, None, until)
        self._rows = np.concatenate([old, np.repeat(rows, lengths, axis=0)]) if rows else old
        self._first, self._phones = first, phones
