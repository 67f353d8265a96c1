"""Mapping files: which signals go to which addresses. Whatever is wrong in one is found here, before any frame."""

import difflib
import re
import tomllib
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct, field

from vtlive.daemon.osc.message import Argument, Constant, Curve, MappedMessage, Tracked, When
from vtlive.daemon.osc.sources import SENDABLE, Signal, channel_signal
from vtlive.daemon.osc.udp import ARGUMENTS, BUNDLE_OVERHEAD_BYTES, DATAGRAM_BYTES
from vtlive.daemon.protocol import Name
from vtlive.errors import VtliveError
from vtlive.files.text import read_text

FORMAT_VERSION = 1
PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.toml"))}
_FILE_BYTES = 1 << 20
_ADDRESS = re.compile(r"(/(\{stream\}|[^\x00-\x20#*,/?\[\]{}\x7f-\U0010ffff])+)+")
_SIGNAL = re.compile(r"([^\[]*)(?:\[(\d{1,4})(?::(\d{1,4}))?\])?")

Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
Points = Annotated[list[Number], Meta(min_length=2, max_length=64)]
Smoothing = Annotated[float, Meta(ge=0, le=60_000)]
Rate = Annotated[float, Meta(gt=0, le=1000)]


class Scaling(Struct, forbid_unknown_fields=True, kw_only=True):
    signal: str | None = None
    source: Points | None = field(name="from", default=None)
    to: Points | None = None


class Value(Scaling, kw_only=True):
    text: Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")] | None = None
    times: Annotated[list[Scaling], Meta(max_length=3)] = []
    smooth_ms: Smoothing | None = None
    sustain: bool | None = None
    type: Literal["float", "int"] | None = None


class Send(Value, kw_only=True):
    address: str
    values: list[str | Annotated[int, Meta(ge=-(2**31), lt=2**31)] | Number | Value] | None = None
    rate_hz: Rate | None = None
    when: When = "frame"


class MappingFile(Struct, forbid_unknown_fields=True):
    send: Annotated[list[Send], Meta(min_length=1, max_length=256)]
    version: int = FORMAT_VERSION
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    streams: Annotated[list[Name], Meta(min_length=1)] | None = None
    bundle: bool = False
    sections: Annotated[int, Meta(ge=1, le=4096)] = 44
    rate_hz: Rate | None = None
    smooth_ms: Smoothing = 0


class Mapping(Struct):
    messages: list[MappedMessage]
    port: int | None
    streams: list[str] | None
    bundle: bool
    shared: bool  # whether the receiver can tell streams apart


def load_mapping(name: str, channels: Collection[str] = ()) -> Mapping:
    """A preset, or a TOML file. It may also send `channels`, which are the models' own."""
    known = {channel: channel_signal(channel) for channel in sorted(channels) if channel not in SENDABLE} | SENDABLE
    path = PRESETS.get(name) or Path(name).expanduser()
    if not path.is_file():
        raise VtliveError(f"'{name}' is not HOST:PORT, a file or a preset: the presets are {', '.join(PRESETS)}")
    try:
        table = tomllib.loads(read_text(path, _FILE_BYTES))
        if isinstance(version := table.get("version"), int) and version > FORMAT_VERSION:
            raise VtliveError(f"its `version` is {version}, newer than this vtlive: upgrade vtlive")
        file = msgspec.convert(table, MappingFile)
        messages = [_message(send, file, known, f"$.send[{number}]") for number, send in enumerate(file.send)]
    except (VtliveError, ValueError, msgspec.ValidationError, RecursionError) as error:
        raise VtliveError(f"the mapping {name} is wrong: {error}") from None
    shared = any(_names_stream(send) for send in file.send)
    return Mapping(messages, file.port, file.streams, file.bundle, shared)


def _names_stream(send: Send) -> bool:
    values = (getattr(value, "signal", value) for value in (send, *(send.values or ())))
    return "{stream}" in send.address or "stream" in values


def _wrong(problem: str, key: str) -> VtliveError:
    return VtliveError(f"{problem} - at `{key}`")  # as msgspec words its own


def _message(send: Send, file: MappingFile, known: dict[str, Signal], key: str) -> MappedMessage:
    if not _ADDRESS.fullmatch(send.address):
        rule = "it starts with /, is ASCII without spaces or # * , ? [ ] { }, and may hold {stream}"
        raise _wrong(f"{send.address!r} is not an OSC address: {rule}", f"{key}.address")
    arguments: list[Argument] = []
    if send.values is None and (send.signal is not None or send.text is not None):
        arguments.append(_argument(send, file, known, key))
    elif send.signal is not None or send.text is not None:
        raise _wrong("`values` goes without `signal` and `text`", f"{key}.values")
    elif not send.values and (send.to or send.source or send.times or send.smooth_ms or send.sustain or send.type):
        raise _wrong("`signal` is missing", key)
    own = {name: getattr(send, name) for name in Value.__struct_fields__}
    for number, value in enumerate(send.values or ()):
        if isinstance(value, int | float):
            arguments.append(Constant(value))
            continue
        # What the message says holds for each of its values that does not say otherwise.
        value = Value(signal=value) if isinstance(value, str) else value
        said = {name: it for name, it in msgspec.structs.asdict(value).items() if it not in (None, [])}
        numeric = value.signal is not None and value.signal not in ("phone", "stream")
        arguments.append(_argument(Value(**own | said) if numeric else value, file, known, f"{key}.values[{number}]"))
    message = MappedMessage(send.address, arguments, send.when, send.rate_hz or file.rate_hz)
    if len(message.tags) > ARGUMENTS or message.most_bytes + BUNDLE_OVERHEAD_BYTES > DATAGRAM_BYTES:
        size = f"{len(message.tags)} arguments and up to {message.most_bytes + BUNDLE_OVERHEAD_BYTES} bytes"
        advice = f"the limits are {ARGUMENTS} and {DATAGRAM_BYTES}: split it, as in `area_cm2[0:200]`"
        raise _wrong(f"this message has {size}, and {advice}", key)
    return message


def _argument(value: Value, file: MappingFile, known: dict[str, Signal], key: str) -> Argument:
    shaped = value.to or value.source or value.times or value.smooth_ms or value.sustain or value.type
    if value.text is not None:
        if shaped or value.signal is not None:
            raise _wrong("`text` goes alone", f"{key}.text")
        return Constant(value.text)
    curve = _curve(value, file.sections, known, key)
    if curve.signal.tag == "s":
        if shaped:
            raise _wrong(f"'{value.signal}' is text, which cannot be scaled or smoothed", key)
        return Tracked(curve, [], 0, False, "s")
    factors = [
        _curve(factor, file.sections, known, f"{key}.times[{number}]") for number, factor in enumerate(value.times)
    ]
    if any(factor.size != 1 or factor.signal.tag == "s" for factor in factors):
        raise _wrong("a factor must be one number", f"{key}.times")
    whole = value.type == "int" or (curve.signal.tag == "i" and not shaped)
    smooth_ms = file.smooth_ms if value.smooth_ms is None and curve.signal.tag == "f" else value.smooth_ms
    return Tracked(curve, factors, smooth_ms or 0, bool(value.sustain), "i" if whole else "f")


def _curve(scaling: Scaling, sections: int, known: dict[str, Signal], key: str) -> Curve:
    if scaling.signal is None:
        raise _wrong("`signal` is missing", key)
    parts = _SIGNAL.fullmatch(scaling.signal)
    if parts is None or parts[1] not in known:
        names = {name.lower(): name for name in known}
        near = difflib.get_close_matches(scaling.signal.lower()[:64], names, 1)
        advice = f"did you mean '{names[near[0]]}'?" if near else f"the signals are {', '.join(known)}"
        raise _wrong(f"there is no signal {scaling.signal[:64]!r}: {advice}", f"{key}.signal")
    signal = known[parts[1]]
    size = signal.size * (sections if signal.per_section else 1)
    start, stop = (0, size) if parts[2] is None else (int(parts[2]), int(parts[3] or int(parts[2]) + 1))
    if not start < stop <= size:
        raise _wrong(f"'{parts[1]}' has {size} values, counted from 0, so not {scaling.signal}", f"{key}.signal")
    source, to = scaling.source, scaling.to
    if source is None and to is None:
        return Curve(signal, sections, slice(start, stop), [], [])
    if source is None and not signal.usual:
        raise _wrong(f"'{parts[1]}' has no usual range, so `to` needs `from`", f"{key}.to")
    to = to or [0, 1]
    if source is None:
        usual = [signal.usual[place % len(signal.usual)] for place in range(start, stop)]
        sources: Sequence[Sequence[float]] = [np.linspace(low, high, len(to)).tolist() for low, high in usual]
    elif len(source) != len(to):
        raise _wrong(f"`from` has {len(source)} points and `to` has {len(to)}", f"{key}.from")
    elif any(low >= high for low, high in pairwise(source)):
        raise _wrong("`from` must rise; to invert a signal, let `to` fall", f"{key}.from")
    else:
        sources = [source] * (stop - start)
    return Curve(signal, sections, slice(start, stop), sources, to)
