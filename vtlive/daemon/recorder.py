"""Writing a live stream to a recording: its utterances one after another, with every gap marked."""

import math
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from vtlive import FRAME_MS, FRAME_S
from vtlive.daemon.subscriber import Subscriber
from vtlive.daemon.wire import Frame, SharedInput
from vtlive.errors import VtliveError
from vtlive.files.output import refuse_existing
from vtlive.files.recording import describe_gap
from vtlive.files.recording_format import (
    SUFFIX,
    Gap,
    Header,
    MfccIn,
    PhonesIn,
    Pose,
    RecordWriter,
    SoundIn,
    is_recording,
)

_EARLY_INPUTS = 20_000  # messages kept while their utterance's first frame is awaited


class Recorder(AbstractContextManager["Recorder"]):
    """Records the stream of the first frame that it is given. The file appears with that frame."""

    def __init__(self, path: Path, overwrite: bool = False, report: Callable[[str], None] = lambda _: None) -> None:
        if path.suffix.lower() != SUFFIX:
            raise VtliveError(f"a recording's name ends in {SUFFIX}, such as {path.stem or 'take'}{SUFFIX}")
        refuse_existing(path, overwrite, is_recording)
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()  # fail now, not once someone has started to speak
        self.path, self._overwrite, self._report = path, overwrite, report
        self.header: Header | None = None
        self.length = self.gaps = self.utterances = 0  # the last counts final frames
        self.has_input = False
        self._writer: RecordWriter | None = None
        self._offset: int | None = None  # position less index, while an utterance is under way
        self._broken = False
        self._early: deque[SharedInput] = deque(maxlen=_EARLY_INPUTS)
        self._reported: set[str] = set()

    def __exit__(self, *_: object) -> None:
        if self._writer is not None:
            self._writer.close()

    def follow(self, subscriber: Subscriber, done: Callable[[], bool]) -> None:
        """Record what a subscriber receives until `done` says so."""
        while not done():
            item = subscriber.receive_any(0.05)
            if item is not None:
                self.add(item)
            elif not subscriber.connected:
                self.break_off()

    def add(self, item: Frame | SharedInput) -> None:
        if self.header is not None and item.stream != self.header.stream:
            self._report_once(f"'{item.stream}' is also live, and is not recorded: --stream chooses one")
            return
        try:
            if isinstance(item, Frame):
                self._add_frame(item)
            elif self._offset is None:
                self._early.append(item)
            else:
                self._add_input(item)
        except OSError as error:
            kept = f"its first {self.length * FRAME_S:.1f} s are safe" if self.length else "nothing was recorded"
            raise VtliveError(f"cannot write to {self.path} ({error.strerror}); {kept}") from None

    def break_off(self) -> None:
        """The utterance under way, if any, will get no final frame."""
        if self._offset is not None:
            self._offset, self._broken = None, True
            self._add_gap(None)
        self._early.clear()

    def _report_once(self, message: str) -> None:
        if message not in self._reported and len(self._reported) < 10:
            self._reported.add(message)
            self._report(message)

    def _add_frame(self, frame: Frame) -> None:
        frames = frame.as_frames()
        header = self.header or Header(frame.stream, frame.articulators, frames.variable_names, frames.signal_names)
        if frame.articulators != header.articulators:
            raise VtliveError(f"the stream changed to a model with other articulators, so {self.path} ends here")
        if self._offset is not None and frame.index + self._offset < self.length:
            self.break_off()
        if self._offset is None:
            joined_late = self._writer is None or self._broken
            self._offset, self._broken = self.length - (frame.index if joined_late else 0), False
        position, named = frame.index + self._offset, frames.channels(0)
        values = np.array([named.pop(name, math.nan) for name in header.tract_variables + header.signals], "<f4")
        if named:
            self._report_once(f"the stream changed to a model with more channels; not recorded: {', '.join(named)}")
        pose = Pose(position, frame.kind, frame.phone, frame.contours, values.tobytes())
        if self._writer is None:
            self.header = header
            self._writer = RecordWriter(self.path, self.header, pose, self._overwrite)
            self._report(f"recording '{frame.stream}'")
        else:
            if position > self.length:
                self._add_gap(position - self.length)
            self._writer.append(pose)
        self.length = position + 1
        while self._early:
            if (early := self._early.popleft()).stream == frame.stream:
                self._add_input(early)
        if frame.final:
            self._offset = None
            self.utterances += 1

    def _add_gap(self, frames: int | None) -> None:
        assert self._writer is not None
        gap = Gap(self.length, frames)
        self.gaps += 1
        self._report(describe_gap(gap))
        self._writer.append(gap)

    def _add_input(self, shared: SharedInput) -> None:
        assert self._writer is not None and self._offset is not None
        start_ms = shared.start_ms + self._offset * FRAME_MS
        if shared.phones is not None:
            phones = [(event.phone, event.duration_ms, event.pitch_hz) for event in shared.phones]
            self._writer.append(PhonesIn(start_ms, shared.language, phones))
        elif shared.samples is not None and shared.sample_rate:
            self._writer.append(SoundIn(start_ms, shared.sample_rate, shared.samples))
        elif shared.mfcc is not None:
            self._writer.append(MfccIn(start_ms, shared.mfcc))
        self.has_input = True
