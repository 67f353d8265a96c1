"""An utterance of audio or of MFCC frames."""

import copy
import math
from collections import deque

import numpy as np

from vtlive import FRAME_MS, FRAME_S
from vtlive.audio.analysis import check_samples
from vtlive.audio.mfcc import COEFFICIENTS, SAMPLE_RATE, WINDOW
from vtlive.audio.resample import check_rate
from vtlive.daemon.protocol import Audio, InputMessage, Mfcc, Options
from vtlive.daemon.utterance import BURST_FRAMES, Utterance, require_room
from vtlive.daemon.wire import SharedInput
from vtlive.engine import AudioStream, Frames, Model
from vtlive.engine.stream import SETTLE_FRAMES
from vtlive.errors import VtliveError

_BURST_PAUSE_S = 0.002  # between the pieces of a backlog, so that subscribers keep up
_HALF_WINDOW_MS = 1000 * (WINDOW // 2 - 1) / SAMPLE_RATE  # less a sample, for rounding
_PATIENCE_S = 1.0  # after the sound would have run out in real time, so that long messages may be far apart
_MFCC_BYTES = 170  # what a queued frame takes in memory


def _floats(data: bytes, field: str, group: int = 1) -> np.ndarray:
    if len(data) % (4 * group):
        raise VtliveError(
            f"`{field}` has {len(data)} bytes, which is not a multiple of {4 * group} (float32 × {group})"
        )
    return np.frombuffer(data, "<f4")


class SoundUtterance(Utterance):
    """Paced by its input: a frame is due as soon as its lookahead has arrived."""

    kind, takes, what = "audio", (Audio, Mfcc), "sound"
    stream: AudioStream
    leaves_cycles = True  # 0.4 MB, in PyAV's resampler

    def __init__(self, options: Options, model: Model, lookahead_ms: float) -> None:
        super().__init__(options)
        self.stream = self._fed = AudioStream(model, lookahead_ms)  # they differ while it is starved
        self.model = model
        self._replaced = 0  # the frames before this one are not to be published: others went out in their place
        self._runs_out_s = 0.0
        self._sample_rate: int | None = None  # 0 for MFCC frames
        self._unheard: deque[np.ndarray] = deque()  # analysed a piece at a time, so that a long message stalls no one
        self._received_ms = 0.0

    @property
    def queued_ms(self) -> float:
        return self._received_ms - self.stream.index * FRAME_MS

    def push(self, message: InputMessage, now_s: float, room_ms: float) -> None:
        if isinstance(message, Audio):
            duration_ms = self._queue_samples(message, room_ms)
        else:
            assert isinstance(message, Mfcc)
            duration_ms = self._queue_mfcc(message, room_ms)
        self._received_ms += duration_ms
        self._runs_out_s = max(self._runs_out_s, now_s) + duration_ms / 1000
        if self.stream is not self._fed:
            self._replaced, self.stream, self.due_s = max(self._replaced, self.stream.index), self._fed, math.inf
        completes_a_frame = self._received_ms >= self.stream.input_frames * FRAME_MS + _HALF_WINDOW_MS
        if self.due_s == math.inf and (completes_a_frame or self.stream.ready):
            self.due_s = now_s

    def rest_if_starved(self, now_s: float) -> None:
        """Bring a copy of the stream to rest, so that sound which comes after all keeps its place on the clock."""
        waiting = self.stream is self._fed and self.stream.index and self.due_s == math.inf
        if waiting and now_s > self._runs_out_s + _PATIENCE_S:
            if sound := self.next_sound():  # too little for a frame, and the copy can take no sound
                self._fed.push_audio(*sound[1:])
            self.stream = copy.copy(self._fed)
            self.stream.hidden = self._fed.hidden.copy()
            self.stream.cancel()
            self.due_s = now_s

    def end(self, now_s: float, cancel: bool = False) -> None:
        if cancel:
            self._unheard.clear()
            self.stream.cancel()
            self.queued_bytes, self._received_ms = 0, self.stream.index * FRAME_MS
        self.ended = True
        self.due_s = min(self.due_s, now_s)

    def owed(self, now_s: float) -> int:
        stream = self.stream
        if self.ended and not self._unheard:
            stream.end()
            sounding = stream.input_frames - stream.index
            if sounding <= 0:
                return stream.ready if self.hurried else 1
            return min(sounding, BURST_FRAMES)
        return min(stream.ready, BURST_FRAMES if stream is self._fed else 1)

    def deliver(self, made: Frames | None, now_s: float) -> list[Frames]:
        stream = self.stream
        if self._sample_rate == 0:
            self.queued_bytes = stream.ready * _MFCC_BYTES
        rests = not self.ended and stream.index - self._fed.index >= SETTLE_FRAMES // 2
        if rests or not (self._unheard or stream.ready):
            self.due_s = math.inf
        elif self._unheard or self.hurried or stream.index < stream.input_frames:
            self.due_s = now_s + _BURST_PAUSE_S
        else:  # coming to rest, at a pace that can be watched
            self.due_s = now_s + FRAME_S
        if made is None or stream.index <= self._replaced:
            return []
        return [made[self._replaced - made.first :] if self._replaced > made.first else made]

    def next_sound(self) -> tuple[AudioStream, np.ndarray, int] | None:
        """The waiting pieces as one, up to a burst of them."""
        if not (self._unheard and self._sample_rate) or self.stream.ready >= BURST_FRAMES:
            return None
        pieces, most = [], int(BURST_FRAMES * FRAME_S * self._sample_rate)
        while self._unheard and most:
            piece = self._unheard.popleft()
            if len(piece) > most:
                self._unheard.appendleft(piece[most:])
                piece = piece[:most]
            pieces.append(piece)
            most -= len(piece)
        samples = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
        self.queued_bytes -= samples.nbytes
        return self.stream, samples, self._sample_rate

    def _queue_samples(self, message: Audio, room_ms: float) -> float:
        rate = round(message.sample_rate)
        check_rate(rate)
        if self._sample_rate == 0:
            raise VtliveError("this stream takes MFCC frames, not audio")
        if self._sample_rate not in (None, rate):
            raise VtliveError(f"this stream's sample rate is {self._sample_rate} Hz and cannot change to {rate}")
        samples = _floats(message.samples, "samples")
        duration_ms = 1000 * len(samples) / rate
        require_room(duration_ms, room_ms)
        check_samples(samples)
        self._sample_rate = rate
        if len(samples):
            self._unheard.append(samples)
            self.queued_bytes += samples.nbytes
        if self.options.share_input:
            self.shared.append(SharedInput(self._received_ms, sample_rate=rate, samples=message.samples))
        return duration_ms

    def _queue_mfcc(self, message: Mfcc, room_ms: float) -> float:
        if self._sample_rate:
            raise VtliveError("this stream takes audio, not MFCC frames")
        mfcc = _floats(message.frames, "frames", COEFFICIENTS).reshape(-1, COEFFICIENTS)
        require_room(len(mfcc) * FRAME_MS, room_ms)
        self._fed.push_mfcc(mfcc)
        self._sample_rate, self.queued_bytes = 0, self._fed.ready * _MFCC_BYTES
        if self.options.share_input:
            self.shared.append(SharedInput(self._received_ms, mfcc=message.frames))
        return len(mfcc) * FRAME_MS
