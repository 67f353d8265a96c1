"""Plays a sound, at any speed, and says which instant of it to show."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from vtlive.audio.devices import DeviceError
from vtlive.audio.speaker import Playback
from vtlive.audio.stretch import stretch
from vtlive.studio.cutting import Take
from vtlive.studio.qt.worker import Worker

SLOW = 0.35
_TICK_MS = 16
_ECHO_S = 0.2  # the room, and the sound system's buffers, still hold the sound for this long


class Player(QObject):
    playing_changed = Signal(bool)

    def __init__(self, tell: Callable[[str], object]) -> None:
        super().__init__()
        self.playing = False
        self._tell, self._worker = tell, Worker(tell)
        self._playback: Playback | None = None  # the worker's alone
        self._turn = 0
        self._start_s = self._duration_s = 0.0
        self._speed = 1.0
        self._show: Callable[[float], object] = lambda _: None
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    def play(self, sound: Take | None, duration_s: float, speed: float, show: Callable[[float], object]) -> None:
        """`show` is called with each instant, in the sound's own seconds. With no sound, the picture still moves."""
        self._timer.stop()
        self._turn += 1
        self._duration_s, self._speed, self._show, turn = duration_s, speed, show, self._turn
        self._set_playing(True)
        self._worker.run(
            lambda: self._open(sound if turn == self._turn else None, speed),
            lambda opened: self._begin(turn, *opened),
            lambda message: self._begin(turn, time.monotonic(), message),
        )

    def stop(self) -> None:
        if self.playing:
            self._timer.stop()
            self._turn += 1
            self._worker.run(self._release)
            self._set_playing(False)

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()
        self._release()

    def _set_playing(self, playing: bool) -> None:
        self.playing = playing
        self.playing_changed.emit(playing)

    def _release(self) -> None:
        if self._playback:
            self._playback.close()
            self._playback = None

    def _open(self, sound: Take | None, speed: float) -> tuple[float, str]:
        self._release()
        if sound is None:
            return time.monotonic(), ""
        try:
            self._playback = Playback(sound.samples if speed == 1 else stretch(*sound, speed), sound.sample_rate)
        except DeviceError as error:
            return time.monotonic(), f"Playing without sound. {error}"
        return self._playback.start_s, ""

    def _begin(self, turn: int, start_s: float, problem: str) -> None:
        if turn == self._turn:
            self._start_s = start_s
            self._timer.start()
            if problem:
                self._tell(problem)

    def _tick(self) -> None:
        past_s = time.monotonic() - self._start_s
        self._show(min(max(past_s * self._speed, 0), self._duration_s))
        if past_s > self._duration_s / self._speed + _ECHO_S:
            self.stop()
