"""What the daemon publishes: frames, and the input of streams that share it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from vtlive import FRAME_S
from vtlive.daemon.protocol import MALFORMED, PhoneEvent, Word, encode
from vtlive.engine.frames import Frames
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError
from vtlive.tract import ARTICULATORS, POINTS
from vtlive.tract.channels import UNNAMED_SIGNALS, UNNAMED_VARIABLES, check_channel_names


class Frame(Struct, omit_defaults=True, gc=False):
    """One frame as it travels. It always has the first release's channels, NaN if need be, since clients read them."""

    stream: str
    index: int
    time_s: float
    final: bool
    contours: bytes
    tract_variables: dict[str, float]
    kind: Kind  # of the model that made it: the intended sound, or an estimate from audio
    phone: Word
    lateral: float
    voicing: float
    confidence: float
    pitch_hz: float
    level_db: float
    articulators: Annotated[tuple[Word, ...], Meta(min_length=1, max_length=64)] = ARTICULATORS
    signals: dict[str, float] | None = None  # all of them by name, if they are not just the five above

    @property
    def contours_mm(self) -> np.ndarray:
        """(articulators, 50, 2), read-only."""
        return np.frombuffer(self.contours, "<f4").reshape(-1, POINTS, 2)

    def as_frames(self) -> Frames:
        return join_frames([self])


class SharedInput(Struct, omit_defaults=True):
    """Phones or sound as the daemon took them. Whatever was queued from `start_ms` on is replaced."""

    start_ms: float
    phones: list[PhoneEvent] | None = None  # IPA
    language: str | None = None
    sample_rate: int | None = None
    samples: bytes | None = None
    mfcc: bytes | None = None
    stream: str = ""


_decode_frame = msgspec.msgpack.Decoder(Frame).decode
decode_input = msgspec.msgpack.Decoder(SharedInput).decode


@lru_cache
def _variables_type(names: tuple[str, ...]) -> type:
    """It encodes as a map, at half a dict's cost."""
    lacking = [(name, float, math.nan) for name in UNNAMED_VARIABLES if name not in names]
    return msgspec.defstruct("Variables", [*names, *lacking], gc=False)


def topic(stream: str | None, of: str = "frame") -> bytes:
    """The topic of one stream's frames or input; for None, the prefix of them all."""
    return f"{of}/".encode() if stream is None else f"{of}/{stream}/".encode()


def encode_frame(stream: str, frames: Frames, row: int = 0, final: bool = False, kind: Kind = "phonemes") -> bytes:
    """One row of a run of frames, as the second part of a published message."""
    index = frames.first + row
    values, signals = frames.signals[row].tolist(), None
    if frames.signal_names != UNNAMED_SIGNALS:
        signals = dict(zip(frames.signal_names, values, strict=True))
        values = [signals.get(name, math.nan) for name in UNNAMED_SIGNALS]
    lateral, voicing, confidence, pitch_hz, level_db = values
    return encode(
        Frame(
            stream,
            index,
            index * FRAME_S,
            final,
            frames.contours[row].tobytes(),
            _variables_type(frames.variable_names)(*frames.tract_variables[row].tolist()),
            kind,
            frames.phones[row],
            lateral,
            voicing,
            confidence,
            pitch_hz,
            level_db,
            ARTICULATORS if frames.articulators == ARTICULATORS else frames.articulators,  # omitted by identity
            signals,
        )
    )


def decode_frame(data: bytes) -> Frame:
    try:
        frame = _decode_frame(data)
    except MALFORMED as error:
        raise VtliveError(f"bad frame: {str(error)[:200]}") from None
    if len(frame.contours) != len(frame.articulators) * POINTS * 8:
        raise VtliveError(f"bad frame: its contours are not float32 ({len(frame.articulators)}, {POINTS}, 2)")
    return frame


@lru_cache
def _channels(variables: tuple[str, ...], signals: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the columns that a frame's maps become. Not every language keeps a map's order."""
    variables = tuple(dict.fromkeys(UNNAMED_VARIABLES + variables))
    try:
        check_channel_names(variables + signals)
    except ValueError as error:
        raise VtliveError(f"bad frame: {error}") from None
    return variables, signals


def join_frames(run: Sequence[Frame]) -> Frames:
    """Consecutive frames of one stream as arrays, with the channels of the first."""
    first = run[0]
    variable_names, signal_names = _channels(tuple(first.tract_variables), tuple(first.signals or UNNAMED_SIGNALS))
    variables = [[frame.tract_variables.get(name, math.nan) for name in variable_names] for frame in run]
    maps = [frame.signals or {name: getattr(frame, name) for name in UNNAMED_SIGNALS} for frame in run]
    signals = [[named.get(name, math.nan) for name in signal_names] for named in maps]
    return Frames(
        first.index,
        first.articulators,
        np.array([frame.contours_mm for frame in run]),
        np.array(variables, np.float32),
        np.array(signals, np.float32),
        [frame.phone for frame in run],
        variable_names=variable_names,
        signal_names=signal_names,
    )
