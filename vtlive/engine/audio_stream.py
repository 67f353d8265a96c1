"""A stream of sound, or of its MFCC frames."""

from collections.abc import Sequence

import numpy as np

from vtlive.audio.analysis import Analyser, Analysis, measure_each
from vtlive.audio.mfcc import COEFFICIENTS, level_db
from vtlive.engine.frames import Frames
from vtlive.engine.model import Model
from vtlive.engine.phone_stream import SILENT_DB
from vtlive.engine.stream import SETTLE_FRAMES, Stream
from vtlive.errors import VtliveError

LIVE_LOOKAHEAD_MS = 18
_TRUSTED_PITCH_HZ, _USELESS_PITCH_HZ = 460.0, 700.0  # harmonics this far apart miss the formants
_VOICING, _PITCH, _LEVEL = -3, -2, -1  # a waiting row is the model's input, then these


class AudioStream(Stream):
    """The model's answer to input frame k + lookahead is frame k, so `take` gives no more than `ready` frames."""

    def __init__(self, model: Model, lookahead_ms: float | None = LIVE_LOOKAHEAD_MS) -> None:
        super().__init__(model, lookahead_ms)
        self.sample_rate: int | None = None
        self._analyser: Analyser | None = None
        self._inputs = model.input_size
        self._waiting = np.zeros((0, self._inputs + 3), np.float32)  # from the next frame's own instant on
        self._heard = self._waiting
        self._primed = self.lookahead == 0
        self._rest = np.array(model.description.rest_state, np.float32)
        self.input_frames = 0  # how many the sound has had so far
        self._settling_from: int | None = None

    def push_audio(self, samples: np.ndarray, sample_rate: int) -> None:
        """Queue mono samples, full scale being 1."""
        push_sounds([(self, samples, sample_rate)])

    def _windows(self, samples: np.ndarray, sample_rate: int) -> np.ndarray:
        self._require_open()
        if self.sample_rate not in (None, sample_rate):
            raise VtliveError(f"this stream's sample rate is {self.sample_rate} Hz and cannot change to {sample_rate}")
        if self._analyser is None and self.input_frames:
            raise VtliveError("this stream takes MFCC frames, not audio")
        analyser = self._analyser or Analyser(sample_rate)
        windows = analyser.windows(samples)
        self._analyser, self.sample_rate = analyser, sample_rate
        return windows

    def push_mfcc(self, mfcc: np.ndarray) -> None:
        """Queue MFCC frames, (T, coefficients)."""
        self._require_open()
        if self._analyser is not None:
            raise VtliveError("this stream takes audio, not MFCC frames")
        if mfcc.ndim != 2 or mfcc.shape[1] != COEFFICIENTS or not (np.abs(mfcc) < 1e4).all():
            raise VtliveError(f"each MFCC frame must be {COEFFICIENTS} finite numbers, made by the documented recipe")
        self._queue(mfcc, np.nan, np.nan, level_db(mfcc))

    def end(self) -> None:
        if self._settling_from is None:
            if self._analyser is not None:
                self._queue_analysis(self._analyser.finish())
            self._settle()

    def cancel(self) -> None:
        if self._settling_from is None or self._settling_from > self.index:
            self._waiting, self.input_frames = self._waiting[: self.lookahead], self.index
            self._settle()

    @property
    def ready(self) -> int:
        return max(0, len(self._waiting) - self.lookahead)

    @property
    def finished(self) -> bool:
        return self._settling_from is not None and not self.ready

    def _require_open(self) -> None:
        if self._settling_from is not None:
            raise VtliveError("this stream has ended")

    def _queue_analysis(self, heard: Analysis) -> None:
        self._queue(heard.mfcc, heard.voicing, heard.pitch_hz, heard.level_db)

    def _queue(self, mfcc: np.ndarray, *measures: np.ndarray | float) -> None:
        if len(mfcc):
            rows = np.zeros((len(mfcc), self._inputs + 3), np.float32)
            rows[:, :COEFFICIENTS], rows[:, COEFFICIENTS + self.lookahead] = mfcc, 1
            rows[:, _VOICING], rows[:, _PITCH], rows[:, _LEVEL] = measures
            self._waiting = np.concatenate([self._waiting, rows]) if len(self._waiting) else rows
            self.input_frames += len(mfcc)

    def _settle(self) -> None:
        """Prolong the last sound so that every frame has a future; `_steer` fades what follows it to rest."""
        self._settling_from = self.input_frames
        last = self._waiting[-1:] if len(self._waiting) else self._heard[-1:]
        if not len(last):
            last = np.zeros((1, self._inputs + 3), np.float32)
        missing = self.input_frames + SETTLE_FRAMES + self.lookahead - self.index - len(self._waiting)
        self._waiting = np.concatenate([self._waiting, np.repeat(last, missing, axis=0)])
        self._waiting[self.input_frames - self.index :, _VOICING:] = 0, 0, SILENT_DB

    def _read(self, count: int) -> np.ndarray:
        if count > self.ready:
            raise VtliveError(f"only {self.ready} frames have their sound and its lookahead, not {count}")
        if not self._primed:  # the answers to the first inputs would show instants before the start
            _, self.hidden = self.model.step(self._waiting[: self.lookahead, None, : self._inputs], self.hidden)
            self._primed = True
        inputs = self._waiting[self.lookahead : self.lookahead + count, : self._inputs]
        self._heard, self._waiting = self._waiting[:count], self._waiting[count:]
        return inputs

    def _steer(self, states: np.ndarray) -> np.ndarray:
        if self._settling_from is None or self.index + len(states) <= self._settling_from:
            return states
        after = np.arange(1, len(states) + 1, dtype=np.float32) + (self.index - self._settling_from)
        left = np.cos(np.pi / 2 * np.clip(after / (SETTLE_FRAMES // 2), 0, 1)) ** 2
        return self._rest + left[:, None] * (states - self._rest)

    def _describe(self, frames: Frames) -> None:
        frames.phones = [""] * len(self._heard)
        signals, at, pitch_hz = frames.signals, self.model.signal_columns, self._heard[:, _PITCH]
        signals[:, at["pitch_hz"]], signals[:, at["level_db"]] = pitch_hz, self._heard[:, _LEVEL]
        if self._analyser is not None:
            signals[:, at["voicing"]] = self._heard[:, _VOICING]
            if max(pitch_hz.tolist()) > _TRUSTED_PITCH_HZ:
                signals[:, at["confidence"]] *= np.interp(pitch_hz, (_TRUSTED_PITCH_HZ, _USELESS_PITCH_HZ), (1, 0))


def push_sounds(sounds: Sequence[tuple[AudioStream, np.ndarray, int]]) -> None:
    """`push_audio` for several streams, each with its samples and their rate, analysed in one call."""
    windows = [stream._windows(samples, sample_rate) for stream, samples, sample_rate in sounds]
    for (stream, _, _), heard in zip(sounds, measure_each(windows), strict=True):
        stream._queue_analysis(heard)
