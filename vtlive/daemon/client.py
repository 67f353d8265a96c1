"""The Python client: send phones or sound to a daemon, and read its frames."""

import itertools
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager

import numpy as np
import zmq

from vtlive.daemon import protocol
from vtlive.daemon.address import Address
from vtlive.daemon.protocol import LIMITS, Error, Message, Options, PhoneEvent, Reply, Status, Welcome
from vtlive.daemon.sockets import DONTWAIT, EVENTS, POLLIN, POLLOUT, client_socket, connect
from vtlive.daemon.subscriber import Subscriber
from vtlive.daemon.wire import Frame, encode_frame, join_frames
from vtlive.engine.frames import Frames
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError
from vtlive.phones import TimedPhone, spell

__all__ = ["Address", "Client", "Frame", "NoDaemonError", "Subscriber", "join_frames"]

PhoneLike = TimedPhone | tuple[str, float] | tuple[str, float, float | None]
_ANSWER_S = 30.0  # a daemon that is connected but silent may only be suspended


class NoDaemonError(VtliveError):
    def __init__(self, address: Address) -> None:
        keys = "that it admits these keys" if address.keys else "whether it needs --keys"
        super().__init__(f"no daemon answers at {address.events}: start one with `vtlive serve`, or check {keys}")


class Client(AbstractContextManager["Client"]):
    """One sender. Use it from one thread at a time.

    Calls wait for the daemon's answer and raise VtliveError if it refuses, except `audio` and `mfcc`, which do not
    wait: a later call raises their refusal. After a daemon restarts, the next input opens its stream again.
    """

    def __init__(self, address: Address | None = None, timeout_s: float = 2.0) -> None:
        self.address, self.timeout_s = address or Address(), timeout_s
        self._options: dict[str, Options] = {}
        self._ids = itertools.count(1)
        self._socket = client_socket(zmq.DEALER)
        self._socket.immediate = True  # never queue for an absent daemon: stale speech would play when it came
        self._socket.linger = 1000
        connect(self._socket, self.address.events, self.address.keys)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave. The daemon plays out what this client has queued, then ends its streams."""
        self._socket.close()

    def hello(self) -> Welcome:
        reply = self.request(protocol.Hello())
        assert isinstance(reply, Welcome)
        return reply

    def status(self) -> Status:
        reply = self.request(protocol.AskStatus())
        assert isinstance(reply, Status)
        return reply

    def has_stream(self, stream: str) -> bool:
        return not isinstance(self._exchange(protocol.Ping(stream=stream)), Error)

    def open(
        self,
        stream: str,
        *,
        model: str | None = None,
        language: str | None = None,
        lookahead_ms: float | None = None,
        delay_ms: float | None = None,
        share_input: bool = False,
        speed: float = 1.0,
    ) -> None:
        """Set a stream's options. They hold whenever this client uses the name, until it opens it again."""
        message = protocol.Open(stream, model, language, lookahead_ms, delay_ms, share_input, speed)
        self.request(message)
        self._options[stream] = message.options

    def phones(self, stream: str, phones: Iterable[PhoneLike], alphabet: str = "ipa") -> None:
        """Queue (symbol, duration_ms) or (symbol, duration_ms, pitch_hz) tuples, or TimedPhones."""
        events = [_event(phone) for phone in phones]
        for at in range(0, len(events), LIMITS.phones_per_message):
            part = events[at : at + LIMITS.phones_per_message]
            self.request(protocol.Phones(stream, part, alphabet, options=self._options.get(stream)))

    def hold(
        self,
        stream: str,
        phone: str | None = None,
        pitch_hz: float | None = None,
        level_db: float | None = None,
        alphabet: str = "ipa",
    ) -> None:
        """Move to a phone at once and stay there. A value that is None stays as it is held."""
        pitch_hz, level_db = (None if value is None else float(value) for value in (pitch_hz, level_db))
        self.request(protocol.Hold(stream, phone, pitch_hz, level_db, alphabet, options=self._options.get(stream)))

    def audio(self, stream: str, samples: np.ndarray, sample_rate: int) -> bool:
        """Send mono samples (N,), full scale being 1. False if no daemon could take them, and they were dropped."""
        samples = np.asarray(samples)
        if samples.dtype.kind != "f" or samples.shape[1:] not in ((), (1,)):
            raise VtliveError(f"samples must be mono floats from -1 to 1, not {samples.dtype} of shape {samples.shape}")
        data = samples.astype("<f4", copy=False).tobytes()
        return self.post(protocol.Audio(stream, int(sample_rate), data, options=self._options.get(stream)))

    def mfcc(self, stream: str, frames: np.ndarray) -> bool:
        """Send MFCC frames (T, coefficients), made by the daemon's recipe, as `audio` sends samples."""
        return self.post(protocol.Mfcc(stream, np.asarray(frames, "<f4").tobytes(), options=self._options.get(stream)))

    def show(self, stream: str, frames: Frames, kind: Kind = "phonemes") -> None:
        """Have frames that are already made published at once."""
        for row in range(len(frames)):
            self.request(protocol.Show(stream, encode_frame(stream, frames, row, kind=kind)))

    def end(self, stream: str) -> None:
        self.request(protocol.End(stream))

    def cancel(self, stream: str) -> None:
        self.request(protocol.Cancel(stream))

    def subscribe(self, stream: str | None = None, inputs: bool = False) -> Subscriber:
        """A subscriber that the daemon already knows of, so that it misses no frame from now on."""
        self.request(protocol.Ping())
        subscriber = Subscriber(self.address, stream, inputs)
        until_s = time.monotonic() + 2 * self.timeout_s
        while isinstance(self._exchange(protocol.Ping(subscriber.token)), Error):
            if time.monotonic() > until_s:
                subscriber.close()
                raise VtliveError(f"the daemon at {self.address.events} does not publish at {self.address.frames}")
            subscriber.socket.poll(2)
        return subscriber

    def say(
        self, phones: Iterable[PhoneLike], language: str | None = None, alphabet: str = "ipa", stream: str | None = None
    ) -> Iterator[Frame]:
        """Speak phones as one whole stream, and yield its frames as they come."""
        name = stream or f"say-{secrets.token_hex(4)}"
        with self.subscribe(name) as subscriber:
            self.request(protocol.Open(name, language=language))
            final = False
            try:
                self.phones(name, phones, alphabet)
                self.end(name)
                while not final:
                    if (frame := subscriber.receive(0.25)) is not None:
                        final = frame.final
                        yield frame
                    elif not self.has_stream(name) and not subscriber.socket.poll(1000):
                        raise VtliveError("the daemon stopped before the stream's final frame")
            finally:
                if not final and not self._socket.closed:
                    self.post(protocol.Cancel(name))

    def post(self, message: Message) -> bool:
        """Send without waiting. False if no daemon could take the message."""
        while self._socket.get(EVENTS) & POLLIN:  # type: ignore[operator]
            reply = protocol.decode_reply(self._socket.recv())
            if isinstance(reply, Error) and reply.id is None:
                raise VtliveError(reply.message)
        try:
            self._socket.send(protocol.encode(message), DONTWAIT)
        except zmq.Again:
            return False
        return True

    def request(self, message: Message) -> Reply:
        """Send, and wait until the daemon has acted on this message and so on all before it."""
        reply = self._exchange(message)
        if isinstance(reply, Error):
            raise VtliveError(reply.message)
        return reply

    def _exchange(self, message: Message) -> Reply:
        message.id = next(self._ids)
        if not (self._socket.poll(round(1000 * self.timeout_s), POLLOUT) and self.post(message)):
            raise NoDaemonError(self.address)
        until_s = time.monotonic() + _ANSWER_S
        while time.monotonic() < until_s:
            if self._socket.poll(50):
                reply = protocol.decode_reply(self._socket.recv())
                if reply.id == message.id:
                    return reply
                if isinstance(reply, Error) and reply.id is None:
                    raise VtliveError(reply.message)
            elif not self._socket.poll(0, POLLOUT):
                if isinstance(message, protocol.Hello | protocol.AskStatus | protocol.Ping):
                    return self._exchange(message)  # the daemon died with the question; the next one can answer it
                break
        raise NoDaemonError(self.address)


def _event(phone: PhoneLike) -> PhoneEvent:
    if isinstance(phone, TimedPhone):
        phone = (spell(phone.phone), phone.duration_ms, phone.pitch_hz)
    symbol, duration_ms, pitch_hz = (*phone, None)[:3]
    return PhoneEvent(str(symbol), float(duration_ms), None if pitch_hz is None else float(pitch_hz))  # type: ignore[arg-type]
