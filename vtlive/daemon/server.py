"""The daemon's loop: one thread that waits for a message or for the next frame's time."""

import math
import time
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any

import msgspec
import numpy as np
import zmq

from vtlive import FRAME_MS
from vtlive.audio.mfcc import RECIPE
from vtlive.daemon import protocol
from vtlive.daemon.address import Address
from vtlive.daemon.catalogue import Catalogue
from vtlive.daemon.keys import Authenticator
from vtlive.daemon.protocol import LIMITS, AskStatus, Error, Hello, Limits, Message, Ok, Ping, Reply, Status, Welcome
from vtlive.daemon.sockets import DONTWAIT, SNDMORE, Senders, bind, is_local
from vtlive.daemon.streams import Streams
from vtlive.daemon.wire import SharedInput, encode_frame, topic
from vtlive.engine import Frames
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError

_SWEEP_S = 0.25
_GATHER_S_A_STREAM, _LONGEST_GATHER_S = 50e-6, 0.005  # with many streams, wait a little so that batches are larger
_READING_S = 0.002  # the longest that messages may keep a due frame waiting
_SUSPENDED_S, _RESUMING_S = 1.0, 0.1
_SUBSCRIBER_BACKLOG = 4096  # messages, about 19 MB of frames
_clock = time.perf_counter  # monotonic, and unlike time.monotonic finer than 15 ms on Windows


class Server(AbstractContextManager["Server"]):
    """Bound once made; `run` serves until `stop`. Only `stop` may be called from another thread."""

    def __init__(self, address: Address, catalogue: Catalogue, limits: Limits = LIMITS) -> None:
        for endpoint in (address.events, address.frames):
            if not is_local(endpoint) and address.keys is None:
                raise VtliveError(
                    f"other machines could reach {endpoint}, and voices are personal data: "
                    "make keys with `vtlive keys`, and pass them with --keys"
                )
        self.outputs: list[Callable[[str, Frames, bool], None]] = []  # each gets (stream, frames, final) as published
        self.catalogue, self._limits = catalogue, limits
        self._poller = zmq.Poller()
        self._readers: dict[Any, Callable[[], None]] = {}
        self._subscriptions: set[bytes] = set()
        self._started_s, self._stopping = _clock(), False
        self._published = self._refused = self._drops = 0
        with ExitStack() as stack:
            context = zmq.Context()
            stack.callback(context.destroy, linger=200)
            self._events, self._frames = context.socket(zmq.ROUTER), context.socket(zmq.XPUB)
            self._events.maxmsgsize = 4 * limits.message_bytes  # beyond this ZeroMQ hangs up, and no error can be sent
            self._events.rcvhwm = 64
            self._frames.maxmsgsize, self._frames.sndhwm, self._frames.xpub_nodrop = 4096, _SUBSCRIBER_BACKLOG, True
            self._events.backlog = self._frames.backlog = 512
            self._senders = Senders(self._events)
            if address.keys is not None:
                authenticator = Authenticator([self._events, self._frames], address.keys)
                self.add_input(authenticator.requests, authenticator.answer)
            for socket in (self._events, self._frames):  # they close first: without the authenticator anyone gets in
                stack.callback(socket.close, linger=200)
            stack.callback(self._events.disable_monitor)
            self.address = Address(bind(self._events, address.events), bind(self._frames, address.frames))
            self._cleanup = stack.pop_all()
        self._streams = Streams(catalogue, self._publish, self._share, self._senders.alive, limits)
        self.add_input(self._frames, self._read_subscriptions)
        self.add_input(self._senders.monitor, self._senders.update)
        self.add_input(self._events, self._read_events)

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def add_input(self, source: Any, read: Callable[[], None]) -> None:
        """Call `read` whenever a ZeroMQ socket, or anything with a `fileno`, is readable. It must not block."""
        key = source if isinstance(source, zmq.Socket) else source.fileno()
        self._poller.register(key, zmq.POLLIN)
        self._readers[key] = read

    def submit(self, message: Message | dict[str, Any], sender: Hashable) -> None:
        """Act on a message from an added input as on one from the wire. A refusal raises VtliveError."""
        self._act(protocol.decode(protocol.encode(message)), sender)

    def stop(self) -> None:
        self._stopping = True

    def run(self) -> None:
        streams = self._streams
        sweep_s = gathered_s = before_s = _clock()
        while not self._stopping:
            self._wait(min(max(streams.due_s, gathered_s), sweep_s), gathered_s)
            now_s = _clock()
            if now_s - before_s > _SUSPENDED_S:  # read what was sent meanwhile before deciding that a stream starved
                while _clock() < now_s + _RESUMING_S:
                    self._wait(now_s + _RESUMING_S, 0)
                now_s = _clock()
            before_s = now_s
            if now_s >= streams.due_s and now_s >= gathered_s:
                streams.run(now_s)
                gathered_s = now_s + min(_GATHER_S_A_STREAM * len(streams), _LONGEST_GATHER_S)
            if now_s >= sweep_s:
                streams.sweep(now_s)
                sweep_s = now_s + _SWEEP_S
        streams.close(_clock())

    def _wait(self, until_s: float, quiet_until_s: float) -> None:
        """Sleep until a time, or until something has been read; but read nothing before `quiet_until_s`."""
        now_s = _clock()
        if now_s < quiet_until_s:
            time.sleep(quiet_until_s - now_s)
            now_s = _clock()
        ready = self._poller.poll(max(0, math.floor(1000 * (until_s - now_s))))
        for source, _ in ready:
            self._readers[source]()
        if not ready and (left_s := until_s - _clock()) > 0:  # poll counts whole milliseconds; sleep is finer
            time.sleep(left_s)

    def _read_events(self) -> None:
        """Answer waiting messages. ZeroMQ takes them from each sender in turn, so a flood delays only its own."""
        receive = self._events.recv
        until_s = _clock() + _READING_S + min(_GATHER_S_A_STREAM * len(self._streams), _LONGEST_GATHER_S)
        while _clock() < until_s:
            try:
                sender = receive(DONTWAIT)
            except zmq.Again:
                return
            part = receive(0, False)
            self._senders.heard(sender, part)
            whole = not part.more
            while part.more:
                part = receive(0, False)
            reply = self._answer(part.buffer, whole, sender)
            if reply is not None:
                self._events.send(sender, SNDMORE)
                self._events.send(protocol.encode(reply))

    def _answer(self, data: memoryview, whole: bool, sender: bytes) -> Reply | None:
        message = None
        try:
            if not whole:
                raise VtliveError("a message is one part holding one msgpack map: send it from a DEALER socket")
            message = protocol.decode(data)
            return self._act(message, sender)
        except VtliveError as error:
            self._refused += not isinstance(message, Ping)
            number = protocol.id_of(data) if message is None else message.id
            return Error(str(error), getattr(message, "stream", None), id=number)

    def _act(self, message: Message, sender: Hashable) -> Reply | None:
        if isinstance(message, Hello):
            return self._welcome(message.id)
        if isinstance(message, AskStatus):
            return self._status(message.id)
        if isinstance(message, Ping):
            self._read_subscriptions()
            if message.subscription is not None and message.subscription.encode() not in self._subscriptions:
                raise VtliveError(f"no one has subscribed to '{message.subscription}' at {self.address.frames}")
            if message.stream is not None and message.stream not in self._streams:
                raise VtliveError(f"there is no stream '{message.stream}'")
            return Ok(id=message.id)
        self._streams.submit(message, sender, _clock())
        return None if message.id is None else Ok(id=message.id)

    def _read_subscriptions(self) -> None:
        with suppress(zmq.Again):
            for _ in range(256):
                change = self._frames.recv(DONTWAIT)
                if change.startswith(b"\x01"):
                    self._subscriptions.add(change[1:])
                else:
                    self._subscriptions.discard(change[1:])

    def _publish(self, stream: str, frames: Frames, final: bool, kind: Kind) -> None:
        subject, count = topic(stream), len(frames.phones)
        for row in range(count):
            self._send(subject, encode_frame(stream, frames, row, final and row == count - 1, kind))
        self._published += count
        for output in self.outputs:
            output(stream, frames, final)

    def _share(self, shared: SharedInput) -> None:
        self._send(topic(shared.stream, "input"), protocol.encode(shared))

    def _send(self, subject: bytes, body: bytes) -> None:
        socket = self._frames
        try:
            socket.send(subject, SNDMORE | DONTWAIT)
        except zmq.Again:
            # A subscriber is full. Sending lossily once sets it aside until it reads again, and spares the others.
            self._drops += 1
            socket.xpub_nodrop = False
            socket.send_multipart([subject, body])
            socket.xpub_nodrop = True
        else:
            socket.send(body)

    def _welcome(self, number: int | None) -> Welcome:
        models, limits = self.catalogue.describe(), msgspec.structs.asdict(self._limits)
        usual = self.catalogue.defaults["phonemes"]
        names = usual.articulators, usual.variable_names
        return Welcome(protocol.VERSION, FRAME_MS, models, *names, RECIPE, limits, id=number)

    def _status(self, number: int | None) -> Status:
        late_s = np.sort(np.array(self._streams.lateness_s or [0.0]))
        shares = {"median": 0.5, "p99": 0.99, "worst": 1.0}
        late_ms = {name: 1000 * float(late_s[round(share * (len(late_s) - 1))]) for name, share in shares.items()}
        counts = (self._published, late_ms, self._refused, self._drops)
        return Status(_clock() - self._started_s, len(self._senders), *counts, self._streams.describe(), id=number)
