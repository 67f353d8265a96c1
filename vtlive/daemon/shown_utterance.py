"""An utterance of frames made elsewhere, such as a recording's."""

import math

import numpy as np

from vtlive import FRAME_MS
from vtlive.daemon.protocol import InputMessage, Options, Show
from vtlive.daemon.utterance import Utterance, require_room
from vtlive.daemon.wire import decode_frame
from vtlive.engine import Frames
from vtlive.engine.phone_stream import SILENT_DB
from vtlive.errors import VtliveError

_SILENT = {"voicing": 0.0, "pitch_hz": 0.0, "level_db": SILENT_DB}


class ShownUtterance(Utterance):
    """Its sender keeps the time."""

    takes, what = (Show,), "finished frames"
    index = 0

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._waiting: list[Frames] = []  # a frame each, since each names its own articulators and channels
        self._last: Frames

    @property
    def queued_ms(self) -> float:
        return len(self._waiting) * FRAME_MS

    @property
    def finished(self) -> bool:
        return self.ended

    def push(self, message: InputMessage, now_s: float, room_ms: float) -> None:
        assert isinstance(message, Show)
        require_room(FRAME_MS, room_ms)
        frame = decode_frame(message.frame)
        frames = frame.as_frames()
        if not np.isfinite(frames.contours).all():
            raise VtliveError("the frame's contours hold NaN or infinity")
        self.kind, self._last = frame.kind, frames
        self._waiting.append(frames)
        self.queued_bytes += len(message.frame)
        self.due_s = min(self.due_s, now_s)

    def end(self, now_s: float, cancel: bool = False) -> None:
        if cancel:
            self._waiting.clear()
        if cancel or not self.ended:  # with no model to bring it to rest, the last pose is shown again, silent
            last = Frames.join([self._last])
            last.phones = [""]
            for name, value in _SILENT.items():
                last.track(name)[:] = value
            self._waiting.append(last)
        self.ended = True
        self.due_s = min(self.due_s, now_s)

    def deliver(self, made: Frames | None, now_s: float) -> list[Frames]:
        taken, self._waiting = self._waiting, []
        for frames in taken:
            frames.first = self.index
            self.index += 1
        self.due_s, self.queued_bytes = math.inf, 0
        return taken
