"""One message of a mapping: from a frame's signals, through ranges and smoothing, to bytes."""

import math
import struct
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pythonosc.parsing.osc_types import write_string

from vtlive import FRAME_MS, FRAME_S
from vtlive.daemon.osc.sources import Moment, Signal
from vtlive.daemon.osc.udp import head

When = Literal["frame", "change", "start", "end"]
Memory = dict[object, Any]  # what one stream at one destination keeps from frame to frame
_LONGEST_NAME = "n" * 64
_LONGEST_TEXT_BYTES = 260  # a phone of 64 characters
_INT_LIMIT = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Curve:
    """Part of a signal, each value taken along straight lines from its `sources` to `to`, and held beyond them."""

    signal: Signal
    sections: int
    part: slice
    sources: Sequence[Sequence[float]]
    to: Sequence[float]

    @property
    def size(self) -> int:
        return self.part.stop - self.part.start

    def read(self, moment: Moment) -> Sequence[Any]:
        return self.signal.read(moment, self.sections)[self.part]

    def scale(self, values: Sequence[float]) -> Sequence[float]:
        return list(map(self._scale, values, self.sources)) if self.to else values

    def _scale(self, value: float, source: Sequence[float]) -> float:
        after = min(bisect(source, value, 1), len(source) - 1)
        share = min(max((value - source[after - 1]) / (source[after] - source[after - 1]), 0), 1)  # keeps NaN
        return self.to[after - 1] + share * (self.to[after] - self.to[after - 1])


class Constant:
    slow = False

    def __init__(self, value: float | str) -> None:
        self.tags = "s" if isinstance(value, str) else "i" if isinstance(value, int) else "f"
        self._bytes = write_string(value) if isinstance(value, str) else struct.pack(f">{self.tags}", value)
        self.most_bytes = len(self._bytes)

    def encode(self, moment: Moment, memory: Memory) -> bytes:
        return self._bytes


class Tracked:
    """Arguments that follow a signal."""

    def __init__(self, curve: Curve, factors: Sequence[Curve], smooth_ms: float, sustain: bool, tag: str) -> None:
        self._curve, self._factors, self._sustain, self._tag = curve, factors, sustain, tag
        self.slow = any(each.signal.slow for each in (curve, *factors))
        self._lag = math.exp(-FRAME_MS / smooth_ms) if smooth_ms else 0.0
        self._plain = tag == "f" and not (curve.to or factors or smooth_ms or sustain)
        self.tags = tag * curve.size
        self.most_bytes = _LONGEST_TEXT_BYTES if tag == "s" else 4 * curve.size
        self._pack = struct.Struct(f">{self.tags}").pack

    def encode(self, moment: Moment, memory: Memory) -> bytes:
        values = self._curve.read(moment)
        if self._plain and math.isfinite(sum(values)):
            return self._pack(*values)
        if self._tag == "s":
            return write_string(values[0].replace("\0", ""))
        if self._sustain:
            kept = zip(values, memory.get(self._curve, values), strict=True)
            values = memory[self._curve] = [now if now and math.isfinite(now) else old for now, old in kept]
        values = self._curve.scale(values)
        for factor in self._factors:
            (by,) = factor.scale(factor.read(moment))
            values = [value * by for value in values]
        if not math.hypot(*values) < 1e38:  # one test for NaN, infinity and what float32 cannot hold
            values = [value if abs(value) < 1e38 else 0.0 for value in values]
        if self._lag and not moment.final:  # the last frame arrives, so that nothing is left half open
            before = zip(values, memory.get(self, values), strict=True)
            values = memory[self] = [now + self._lag * (old - now) for now, old in before]
        if self._tag == "i":
            values = [max(-_INT_LIMIT, min(round(value), _INT_LIMIT)) for value in values]
        return self._pack(*values)


Argument = Constant | Tracked


class MappedMessage:
    def __init__(self, address: str, arguments: Sequence[Argument], when: When, rate_hz: float | None) -> None:
        self._address, self._arguments, self._when = address, arguments, when
        self.slow = any(argument.slow for argument in arguments)
        self._period_s = 1 / rate_hz if rate_hz else 0.0
        self.tags = "".join(argument.tags for argument in arguments)
        self.most_bytes = len(self._head(_LONGEST_NAME)) + sum(argument.most_bytes for argument in arguments)

    def _head(self, stream: str) -> bytes:
        return head(self._address.replace("{stream}", stream), self.tags)

    def encode(self, moment: Moment, memory: Memory) -> bytes | None:
        """The message for a frame, if one is due. Every frame must come here, for the smoothing's sake."""
        sent = memory.get(self)
        if (self._when == "start" and sent) or (self._when == "end" and not moment.final):
            return None
        body = b""
        for argument in self._arguments:
            body += argument.encode(moment, memory)
        if sent is None:
            sent = memory[self] = _Sent(self._head(moment.stream))
        if self._when == "change" and body == sent.body:
            return None
        if self._period_s:
            tick = math.floor(moment.index * FRAME_S / self._period_s + 1e-9)
            if tick == sent.tick and not moment.final:
                return None
            sent.tick = tick
        sent.body = body
        return sent.head + body


@dataclass(slots=True)
class _Sent:
    head: bytes
    body: bytes | None = None
    tick: int | None = None
