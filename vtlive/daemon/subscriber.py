"""Reading frames. A subscriber waits for a daemon that is not there yet, and outlives one that restarts."""

import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager

import zmq
from zmq.utils.monitor import parse_monitor_message

from vtlive.daemon.address import Address
from vtlive.daemon.sockets import DONTWAIT, client_socket, connect
from vtlive.daemon.wire import Frame, SharedInput, decode_frame, decode_input, topic

_LONGEST_DRAIN_S = 0.1  # a daemon that publishes faster than this process reads must not trap it


class Subscriber(AbstractContextManager["Subscriber"]):
    """The frames of one stream, or of all. Use it from one thread at a time."""

    def __init__(self, address: Address | None = None, stream: str | None = None, inputs: bool = False) -> None:
        address = address or Address()
        self.token = f"~{secrets.token_hex(8)}"  # reaches the daemon after the real topics, so it can vouch for them
        self.socket = client_socket(zmq.SUB)
        self.socket.linger = 0
        self.socket.subscribe(topic(stream))
        if inputs:
            self.socket.subscribe(topic(stream, "input"))
        self.socket.subscribe(self.token)
        events = zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED
        self._monitor = self.socket.get_monitor_socket(events, f"inproc://{self.token}")
        self._connected = False
        try:
            connect(self.socket, address.frames, address.keys)
        except BaseException:
            self._monitor.close(0)
            raise

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Frame]:
        """Every frame, for ever."""
        while True:
            if (frame := self.receive(0.25)) is not None:  # short waits let Ctrl-C through on Windows
                yield frame

    def close(self) -> None:
        if not self.socket.closed:
            self.socket.disable_monitor()
            self._monitor.close(0)
            self.socket.close()

    @property
    def connected(self) -> bool:
        """Whether a daemon is at the other end."""
        while self._monitor.poll(0):
            event = parse_monitor_message(self._monitor.recv_multipart())["event"]
            self._connected = event == zmq.EVENT_HANDSHAKE_SUCCEEDED
        return self._connected

    def wait_for_daemon(self, timeout_s: float) -> bool:
        until_s = time.monotonic() + timeout_s
        while not self.connected and (left_s := until_s - time.monotonic()) > 0:
            self._monitor.poll(round(1000 * left_s))
        return self._connected

    def receive_any(self, timeout_s: float = 0) -> Frame | SharedInput | None:
        """The next frame or shared input, or None if none comes in time."""
        try:
            subject = self.socket.recv(DONTWAIT)
        except zmq.Again:
            if timeout_s <= 0 or not self.socket.poll(round(1000 * timeout_s)):
                _ = self.connected  # unread, the monitor's events would pile up
                return None
            subject = self.socket.recv()
        body = self.socket.recv()
        return decode_frame(body) if subject.startswith(b"frame/") else decode_input(body)

    def receive(self, timeout_s: float = 0) -> Frame | None:
        """The next frame, or None if none comes in time."""
        while isinstance(item := self.receive_any(timeout_s), SharedInput):
            pass
        return item

    def drain(self, timeout_s: float = 0) -> list[Frame]:
        """Every frame that has arrived, oldest first, after waiting up to `timeout_s` for one."""
        frames, frame = [], self.receive(timeout_s)
        until_s = time.monotonic() + _LONGEST_DRAIN_S
        while frame is not None:
            frames.append(frame)
            frame = self.receive() if time.monotonic() < until_s else None
        return frames

    def newest(self, timeout_s: float = 0) -> Frame | None:
        """The latest frame that has arrived. Older ones are dropped, so a display never trails."""
        frames = self.drain(timeout_s)
        return frames[-1] if frames else None
