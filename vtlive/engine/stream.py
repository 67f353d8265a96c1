"""What every stream has, and how many of them advance in one model call."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from vtlive.engine.frames import Frames
from vtlive.engine.model import Model

SETTLE_FRAMES = 20  # after its last input, a stream is at rest within this many frames


class Stream(ABC):
    """One speaker's state. It knows nothing of sockets, clocks or files."""

    def __init__(self, model: Model, lookahead_ms: float | None) -> None:
        self.model = model
        self.lookahead = model.lookahead_frames(lookahead_ms)
        self.hidden = model.fresh_hidden()
        self.index = 0  # of the next frame

    @property
    @abstractmethod
    def ready(self) -> int:
        """How many frames can be taken whose whole lookahead has arrived."""

    @property
    @abstractmethod
    def finished(self) -> bool:
        """Whether the stream has been ended and its last frame, at rest, has been taken."""

    @abstractmethod
    def end(self) -> None:
        """No more input follows: play out what is queued, then come to rest."""

    @abstractmethod
    def cancel(self) -> None:
        """Drop what is queued, then come to rest."""

    @abstractmethod
    def _read(self, count: int) -> np.ndarray:
        """Consume the input of the next frames and give it as the model takes it, (count, features)."""

    def _steer(self, states: np.ndarray) -> np.ndarray:
        """The states (count, S) to draw, given those that the model found."""
        return states

    @abstractmethod
    def _describe(self, frames: Frames) -> None:
        """Add what the input says of the frames just read: phones, pitch and level."""

    def take(self, count: int) -> Frames:
        """The next frames of this stream alone."""
        return advance([self], count)[0]


def advance(streams: Sequence[Stream], count: int = 1) -> list[Frames]:
    """The next `count` frames of each of several streams of one model, in one call of it."""
    model = streams[0].model
    if len(streams) == 1:
        only = streams[0]
        states, only.hidden = model.step(only._read(count)[:, None], only.hidden)
        states = only._steer(states[:, 0])
    else:
        inputs = np.stack([stream._read(count) for stream in streams], axis=1)
        states, hidden = model.step(inputs, np.concatenate([stream.hidden for stream in streams], axis=1))
        for number, stream in enumerate(streams):
            stream.hidden = hidden[:, number : number + 1]
        states = np.concatenate([stream._steer(states[:, number]) for number, stream in enumerate(streams)])
    contours, values = model.decode(states)
    result = []
    for number, stream in enumerate(streams):
        own = slice(number * count, (number + 1) * count)
        frames = model.frames(stream.index, contours[own], values[own], [], states[own])
        stream._describe(frames)
        stream.index += count
        result.append(frames)
    return result
