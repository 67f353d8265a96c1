"""A stream from its frame 0 to its final frame: the one interface of every kind of input.

Times are seconds on the server's clock, and are passed in.
"""

import math
from abc import ABC, abstractmethod

import numpy as np

from vtlive.daemon.protocol import LIMITS, InputMessage, Limits, Options
from vtlive.daemon.wire import SharedInput
from vtlive.engine import AudioStream, Frames, Model, Stream
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError

BURST_FRAMES = 16  # a backlog is worked off in pieces this long, so that other streams keep their time


class Utterance(ABC):
    """When `due_s` has come: `next_sound` is analysed, the model makes what is `owed`, and `deliver` gets that."""

    kind: Kind
    takes: tuple[type, ...]  # of messages
    what: str  # those in words
    model: Model | None = None
    stream: Stream  # read only if there is a model
    leaves_cycles = False  # memory that only a collection frees

    def __init__(self, options: Options) -> None:
        self.options = options
        self.due_s = math.inf  # of the next frame
        self.ended = False
        self.hurried = False  # another waits: the frames that come to rest go out at once
        self.queued_bytes = 0
        self.shared: list[SharedInput] = []  # input to republish

    @property
    @abstractmethod
    def queued_ms(self) -> float:
        """Input not yet shown. Below 0, how long the frames have gone on without any."""

    @property
    def index(self) -> int:
        """Of the next frame."""
        return self.stream.index

    @property
    def finished(self) -> bool:
        """Whether the last frame delivered was the final one."""
        return self.ended and self.stream.finished

    @property
    def holding(self) -> bool:
        return False

    @property
    def gives_way(self) -> bool:
        """Whether an utterance that arrives behind this one is meant for now."""
        return True

    @abstractmethod
    def push(self, message: InputMessage, now_s: float, room_ms: float) -> None:
        """Take input of up to `room_ms`, or raise and change nothing."""

    @abstractmethod
    def end(self, now_s: float, cancel: bool = False) -> None: ...

    @abstractmethod
    def deliver(self, made: Frames | None, now_s: float) -> list[Frames]:
        """The runs to publish, given the frames that were owed, if any. It sets `due_s`."""

    def next_sound(self) -> tuple[AudioStream, np.ndarray, int] | None:
        """Take what `push_sounds` should analyse."""
        return None

    def owed(self, now_s: float) -> int:
        """How many frames the model should make."""
        return 0

    def start(self, now_s: float) -> None:
        """The utterance before this one has finished."""
        self.due_s = now_s

    def hurry(self, now_s: float) -> None:
        self.hurried = True
        if self.queued_ms <= 0:
            self.due_s = min(self.due_s, now_s)

    def expired(self, quiet_ms: float, limits: Limits) -> bool:
        """Whether to end it, its sender having been quiet for so long."""
        return quiet_ms > limits.starved_ms

    def rest_if_starved(self, now_s: float) -> None:  # noqa: B027
        """Called now and then, for a kind that does not come to rest by itself."""


def require_room(duration_ms: float, room_ms: float) -> None:
    if duration_ms > room_ms:
        raise VtliveError(f"a stream can queue at most {LIMITS.queued_ms // 1000} s of speech: send the rest later")
