"""What senders say to the daemon, what it answers, and its limits. docs/protocol.md is the reference."""

from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from vtlive.errors import VtliveError

VERSION = 1


class Limits(Struct, frozen=True):
    message_bytes: int = 4 << 20
    phones_per_message: int = 5000
    queued_ms: int = 600_000  # of one stream
    queued_phones: int = 20_000  # of one utterance
    queued_bytes: int = 256 << 20  # of all streams together
    queued_utterances: int = 256  # of one stream
    streams: int = 320
    delay_ms: int = 10_000
    starved_ms: int = 5000  # then a stream expires
    unused_ms: int = 60_000  # then a stream that was only opened is forgotten


LIMITS = Limits()

Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,64}\Z")]
Word = Annotated[str, Meta(max_length=64)]
Topic = Annotated[str, Meta(max_length=128)]
SLOWEST, FASTEST = 0.1, 4.0
Speed = Annotated[float, Meta(ge=SLOWEST, le=FASTEST)]
Lookahead = Annotated[float, Meta(ge=0, le=10_000)]
Delay = Annotated[float, Meta(ge=0, le=LIMITS.delay_ms)]
Pitch = Annotated[float, Meta(ge=0, le=20_000)]


class Options(Struct, omit_defaults=True):
    """How a stream is run. None is the daemon's default."""

    model: Word | None = None
    language: Word | None = None
    lookahead_ms: Lookahead | None = None
    delay_ms: Delay | None = None
    share_input: bool = False  # republish the phones or sound, so that a recorder can store them
    speed: Speed = 1.0


class Request(Struct, tag_field="type", omit_defaults=True, kw_only=True):
    id: Any = None  # an integer asks for an answer even when all is well, and comes back in it


class Hello(Request, tag="hello"):
    pass


class AskStatus(Request, tag="status"):
    pass


class Ping(Request, tag="ping"):
    subscription: Topic | None = None  # refused until the frames socket has a subscriber to this topic
    stream: Name | None = None  # refused unless this stream is open


class Open(Request, tag="open"):
    stream: Name
    model: Word | None = None
    language: Word | None = None
    lookahead_ms: Lookahead | None = None
    delay_ms: Delay | None = None
    share_input: bool = False
    speed: Speed = 1.0

    @property
    def options(self) -> Options:
        return Options(self.model, self.language, self.lookahead_ms, self.delay_ms, self.share_input, self.speed)


class InputRequest(Request, kw_only=True):
    options: Options | None = None  # used if this message opens the stream, as it does after an expiry or a restart


class PhoneEvent(Struct, omit_defaults=True):
    phone: Word
    duration_ms: Annotated[float, Meta(ge=0, le=LIMITS.queued_ms)]
    pitch_hz: Pitch | None = None


class Phones(InputRequest, tag="phones"):
    stream: Name
    phones: Annotated[list[PhoneEvent], Meta(max_length=LIMITS.phones_per_message)]
    alphabet: Word = "ipa"


class Hold(InputRequest, tag="hold"):
    stream: Name
    phone: Word | None = None
    pitch_hz: Pitch | None = None
    level_db: Annotated[float, Meta(ge=-200, le=20)] | None = None
    alphabet: Word = "ipa"


class Mfcc(InputRequest, tag="mfcc"):
    stream: Name
    frames: bytes


class Audio(InputRequest, tag="audio"):
    stream: Name
    sample_rate: Annotated[float, Meta(ge=0, le=1e9)]
    samples: bytes


class Show(InputRequest, tag="show"):
    """A frame that is already made, to publish as it is."""

    stream: Name
    frame: bytes


class End(Request, tag="end"):
    stream: Name


class Cancel(Request, tag="cancel"):
    stream: Name


InputMessage = Phones | Hold | Mfcc | Audio | Show
StreamMessage = Open | InputMessage | End | Cancel
Message = Hello | AskStatus | Ping | StreamMessage


class Answer(Struct, tag_field="type", omit_defaults=True, kw_only=True):
    id: int | None = None


class Ok(Answer, tag="ok"):
    pass


class Error(Answer, tag="error"):
    message: str
    stream: str | None = None


class ModelInfo(Struct):
    name: str
    kind: str
    default: bool
    articulators: tuple[str, ...]
    max_lookahead_ms: int
    lookahead_ms: int  # what a stream gets unless it asks


class Welcome(Answer, tag="welcome"):
    protocol_version: int
    frame_ms: int
    models: list[ModelInfo]
    articulators: tuple[str, ...]
    tract_variables: tuple[str, ...]
    mfcc: dict[str, Any]
    limits: dict[str, int]


class StreamStatus(Struct):
    stream: str
    state: str  # open, playing, holding, starved or ending
    model: str | None
    frames: int
    queued_ms: float
    late_ms: float  # of its latest frame


class Status(Answer, tag="status"):
    uptime_s: float
    senders: int
    frames: int
    late_ms: dict[str, float]  # median, p99 and worst, over the latest frames
    refused: int
    drops: int  # times that a subscriber fell so far behind that it began to lose frames
    streams: list[StreamStatus]


Reply = Ok | Error | Welcome | Status

encode = msgspec.msgpack.Encoder().encode
decode_reply = msgspec.msgpack.Decoder(Reply).decode
_decode = msgspec.msgpack.Decoder(Message).decode
MALFORMED = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)


class _Numbered(Struct):
    id: int | None = None


def decode(data: bytes | memoryview) -> Message:
    """One message, with its types, ranges and size checked."""
    if len(data) > LIMITS.message_bytes:
        raise VtliveError(f"the message has {len(data)} bytes and the limit is {LIMITS.message_bytes}: split it")
    try:
        message = _decode(data)
    except RecursionError:
        raise VtliveError("bad message: it is nested too deeply") from None
    except MALFORMED as error:
        if str(error).endswith("`$.stream`"):
            raise VtliveError("a stream's name is text of 1 to 64 letters, digits, - or _") from None
        if bytes(data[:1]) == b"{":
            raise VtliveError("bad message: this looks like JSON, and messages are msgpack") from None
        types = ", ".join(each.__struct_config__.tag for each in get_args(Message))
        hint = f"; the types are {types}" if str(error).endswith(("`$.type`", "field `type`")) else ""
        raise VtliveError(f"bad message: {str(error)[:200]}{hint}") from None
    if type(message.id) is not int:  # the sender's own label, ignored like any unknown field
        message.id = None
    return message


def id_of(data: bytes | memoryview) -> int | None:
    """The id of a refused message, if that much of it can be read."""
    try:
        return msgspec.msgpack.decode(data, type=_Numbered).id
    except MALFORMED:
        return None
