"""An utterance in slow or fast motion."""

import math
from collections import deque

import numpy as np

from vtlive import FRAME_S
from vtlive.daemon.protocol import Audio, InputMessage, Limits, Mfcc, Phones
from vtlive.daemon.utterance import BURST_FRAMES, Utterance
from vtlive.engine import AudioStream, Frames
from vtlive.engine.retime import Retimer


class RetimedUtterance(Utterance):
    """Runs another on a clock that goes `speed` times as fast, and shows as frame k that one's frame k × speed.

    The model gets what it would at speed 1. Longer phones would make other movements, not the same ones slower.
    """

    index = 0

    def __init__(self, inner: Utterance) -> None:
        super().__init__(inner.options)
        self.kind, self.model, self.leaves_cycles = inner.kind, inner.model, inner.leaves_cycles
        self.takes = tuple({Phones, Audio, Mfcc}.intersection(inner.takes))
        self.what = f"{inner.what} at another speed"
        self._inner, self._speed = inner, inner.options.speed
        self._waiting: deque[Frames] = deque()  # a frame each
        self._retimer = Retimer(self._speed)
        self._has_final = False  # ending a starved inner one leaves it `finished` with that frame still to make
        self._inner_due_s = self._zero_s = math.inf  # of its next frame, and of this one's first
        self._making = False  # whether the inner one is having its turn

    @property
    def queued_ms(self) -> float:
        return self._inner.queued_ms

    @property
    def finished(self) -> bool:
        return self._has_final and not self._waiting

    @property
    def gives_way(self) -> bool:
        return self._inner.gives_way

    def push(self, message: InputMessage, now_s: float, room_ms: float) -> None:
        self._inner.push(message, now_s * self._speed, room_ms)
        self._follow()

    def end(self, now_s: float, cancel: bool = False) -> None:
        self._inner.end(now_s * self._speed, cancel)
        self._follow()

    def start(self, now_s: float) -> None:
        self._inner.start(now_s * self._speed)
        self._follow()

    def hurry(self, now_s: float) -> None:
        self._inner.hurry(now_s * self._speed)
        self._follow()
        super().hurry(now_s)

    def rest_if_starved(self, now_s: float) -> None:
        self._inner.rest_if_starved(now_s * self._speed)
        self._follow()

    def expired(self, quiet_ms: float, limits: Limits) -> bool:
        return self._inner.expired(quiet_ms, limits)

    def next_sound(self) -> tuple[AudioStream, np.ndarray, int] | None:
        return self._inner.next_sound()

    def owed(self, now_s: float) -> int:
        self._making = self._inner_due_s <= now_s
        return self._inner.owed(now_s * self._speed) if self._making else 0

    def deliver(self, made: Frames | None, now_s: float) -> list[Frames]:
        for run in self._inner.deliver(made, now_s * self._speed) if self._making else ():
            self._zero_s = min(self._zero_s, now_s + FRAME_S / self._speed)  # a frame needs the one after it too
            self._has_final = self._inner.finished
            frames = self._retimer.push(run, self._has_final)
            self._waiting.extend(frames[row : row + 1] for row in range(len(frames)))
        due = []
        while self._waiting and (self.hurried or self._zero_s + self.index * FRAME_S <= now_s):
            due.append(self._waiting.popleft())
            self.index += 1
        self._follow()
        return due

    def _follow(self) -> None:
        inner = self._inner
        self.stream, self.queued_bytes = inner.stream, inner.queued_bytes
        self.ended, self.hurried = inner.ended, inner.hurried
        inner.shared.clear()  # its times are not the frames'
        # Sound that comes early waits as sound, which is far smaller than its frames.
        waits = self._has_final or (len(self._waiting) > BURST_FRAMES and not self.hurried)
        self._inner_due_s = math.inf if waits else inner.due_s / self._speed - 1e-6
        self.due_s = min(self._inner_due_s, self._zero_s + self.index * FRAME_S if self._waiting else math.inf)
