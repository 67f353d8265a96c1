"""Capture from a microphone that may be missing, muted, too loud or pulled out, with a status that says which."""

import math
import threading
import time
from collections import deque
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from vtlive.audio.devices import (
    Device,
    DeviceError,
    NoPortAudioError,
    close_stream,
    has_stopped,
    hushed,
    open_stream,
    start_stream,
)

BLOCK_S = 0.01  # whole microseconds at 44.1 kHz; PulseAudio delivers blocks that are not in pairs, one of them late
SILENCE_DB = -100.0
_BACKLOG_BLOCKS = round(0.5 / BLOCK_S)  # a reader further behind than this has stalled, and wants the present
_RETRY_S = 0.5
_UNPLUGGED_S = 1.0
_FIRST_SOUND_S = 5.0  # Bluetooth headsets and sleeping sound servers take seconds to wake
_MUTED_DB, _MUTED_S = -95.0, 1.5  # under the noise of any live input
_QUIET_DB, _QUIET_S = -55.0, 4.0
_FULL_SCALE, _CLIPPED_SAMPLES, _CLIPPING_S = 0.99, 3, 1.5
_METER_FALL_DB_A_SECOND = 60.0


class State(StrEnum):
    STARTING = "starting"
    LISTENING = "listening"
    QUIET = "quiet"
    MUTED = "muted"
    CLIPPING = "clipping"
    UNPLUGGED = "unplugged"
    NO_DEVICE = "no-device"
    NO_PORTAUDIO = "no-portaudio"
    PAUSED = "paused"  # this state and the next two are set by whoever sends the sound on
    NO_DAEMON = "no-daemon"
    REFUSED = "refused"


_ADVICE = {
    State.STARTING: "Opening the microphone.",
    State.LISTENING: "Listening.",
    State.QUIET: "Very little sound. Speak, move closer, or turn the input volume up.",
    State.MUTED: "The microphone is silent. Unmute it, and check that the system's privacy settings allow it.",
    State.CLIPPING: "Too loud: the sound is clipping. Move back, or turn the input volume down.",
    State.UNPLUGGED: "The microphone stopped. Plug it back in, and capture will resume.",
}


class MicrophoneStatus(NamedTuple):
    state: State = State.STARTING
    message: str = _ADVICE[State.STARTING]  # for the user: what is wrong and what to do
    level_db: float = SILENCE_DB  # dBFS for a meter: rises at once, falls smoothly
    device: str = ""


class Block(NamedTuple):
    samples: np.ndarray  # (N,) float32, mono
    sample_rate: int
    callbacks_s: tuple[float, ...]  # `time.perf_counter()` at each callback; they delivered equal shares
    after_gap: bool  # sound was lost just before this block


class LevelWatch:
    """Judges an input by its recent sound. Time is counted in samples, so a stall is never taken for silence."""

    def __init__(self) -> None:
        self.level_db = SILENCE_DB
        self._since_signal_s = self._since_sound_s = 0.0
        self._since_clipping_s = math.inf

    def hear(self, channels: np.ndarray, duration_s: float) -> None:
        """Take a block (N, channels) before it is mixed, which would hide one channel's clipping."""
        energy = float(np.vdot(channels, channels))
        level_db = 10 * math.log10(energy / channels.size + 1e-12)
        self.level_db = max(level_db, self.level_db - _METER_FALL_DB_A_SECOND * duration_s, SILENCE_DB)
        clipped = energy > 1 and np.count_nonzero(np.abs(channels) >= _FULL_SCALE) >= _CLIPPED_SAMPLES
        self._since_signal_s = 0.0 if level_db > _MUTED_DB else self._since_signal_s + duration_s
        self._since_sound_s = 0.0 if level_db > _QUIET_DB else self._since_sound_s + duration_s
        self._since_clipping_s = 0.0 if clipped else self._since_clipping_s + duration_s

    @property
    def state(self) -> State:
        if self._since_clipping_s < _CLIPPING_S:
            return State.CLIPPING
        if self._since_signal_s > _MUTED_S:
            return State.MUTED
        return State.QUIET if self._since_sound_s > _QUIET_S else State.LISTENING


class Microphone(AbstractContextManager["Microphone"]):
    """One thread calls `read` in a loop, which also opens and reopens the device; any thread may look at `status`."""

    def __init__(self, device: Device | str | int | None = None) -> None:
        self.status = MicrophoneStatus()
        self._wanted = device
        self._stream: Any = None
        self._blocks: deque[tuple[bytes, float]] = deque(maxlen=_BACKLOG_BLOCKS)
        self._enough, self._blocks_wanted = threading.Event(), 1
        self._watch = LevelWatch()
        self._gap = False
        self._retry_at_s = self._patience_s = 0.0
        self._sample_rate, self._block_samples, self._mix = 0, 1, np.ones(1, np.float32)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the device. A later `read` opens it again."""
        if self._stream is not None:
            close_stream(self._stream)
            self._stream, self._gap = None, True
            self._blocks.clear()

    def read(self, timeout_s: float = 0.1, at_least: int = 1) -> Block | None:
        """The sound since the last call, once there are that many samples or the time is up; None if there is none.

        Faults go to `status` and never raise.
        """
        if self._stream is not None and self._stream.closed and not self._blocks:  # for a new speaker to be found
            self.close()
        if self._stream is None and time.monotonic() >= self._retry_at_s:
            self._open()
        self._blocks_wanted = -(-at_least // self._block_samples)
        self._enough.clear()
        if len(self._blocks) < self._blocks_wanted:
            self._enough.wait(timeout_s)
        if not self._blocks:
            self._patience_s -= timeout_s
            if self._stream is not None and (self._patience_s < 0 or has_stopped(self._stream)):
                self.close()
                self._fail(State.UNPLUGGED, _ADVICE[State.UNPLUGGED])
            return None
        blocks = [self._blocks.popleft() for _ in range(len(self._blocks))]
        after_gap, self._gap, self._patience_s = self._gap, False, _UNPLUGGED_S
        if len(blocks) >= _BACKLOG_BLOCKS:
            blocks, after_gap = blocks[-1:], True
        raw, callbacks_s = zip(*blocks, strict=True)
        channels = np.frombuffer(b"".join(raw), np.float32).reshape(-1, len(self._mix))
        if not np.vdot(channels, channels) <= channels.size:  # a virtual device passes on anything, NaN included
            channels = np.nan_to_num(channels).clip(-1, 1)
        self._watch.hear(channels, len(channels) / self._sample_rate)
        state = self._watch.state
        self.status = MicrophoneStatus(state, _ADVICE[state], self._watch.level_db, self.status.device)
        return Block(channels.dot(self._mix), self._sample_rate, callbacks_s, after_gap)

    def _open(self) -> None:
        try:
            with hushed() if self.status.state in (State.NO_DEVICE, State.UNPLUGGED) else nullcontext():
                stream, device = open_stream(self._wanted, "input", BLOCK_S, self._captured)
            start_stream(stream, device)
        except NoPortAudioError as error:
            self._fail(State.NO_PORTAUDIO, str(error))
            self._retry_at_s = math.inf
        except DeviceError as error:
            if self.status.state is State.UNPLUGGED:
                self._fail(State.UNPLUGGED, self.status.message)
            else:
                self._fail(State.NO_DEVICE, str(error))
        else:
            # Its number may be another device's by the time it is plugged back in.
            self._wanted = None if self._wanted is None else device
            self._stream, self._sample_rate, self._block_samples = stream, device.sample_rate, stream.blocksize
            # An interface's one microphone may be in either socket.
            self._mix = np.full(stream.channels, 1 / stream.channels, np.float32)
            self._watch, self._patience_s = LevelWatch(), _FIRST_SOUND_S
            self.status = MicrophoneStatus(device=device.name)

    def _fail(self, state: State, message: str) -> None:
        self.status = MicrophoneStatus(state, message, device=self.status.device)
        self._retry_at_s = time.monotonic() + _RETRY_S

    def _captured(self, raw: Any, _count: int, _times: Any, flags: Any) -> None:
        """PortAudio's callback: it must not wait, and an exception would end the stream."""
        if flags.input_overflow:
            self._gap = True
        self._blocks.append((bytes(raw), time.perf_counter()))
        if len(self._blocks) >= self._blocks_wanted:
            self._enough.set()
