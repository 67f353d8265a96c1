"""The OSC input socket. Each stream's commands take effect in their order, though text takes a while to prepare."""

import socket
import sys
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from pythonosc.parsing.osc_types import write_string

from vtlive.daemon.osc.commands import Command, OpenArguments
from vtlive.daemon.osc.udp import head, is_loopback, open_socket, unbundle
from vtlive.daemon.protocol import LIMITS
from vtlive.errors import VtliveError

WAITING_COMMANDS = 256  # of all streams together, behind text that is being prepared
_READING_S = 0.002  # the longest that datagrams may keep a due frame waiting
_ERROR = head("/vtlive/error", "s")
_ERROR_BYTES = 1000
_PRINT_EVERY_S = 0.5


@dataclass
class _Waiting:
    command: Command
    source: Any
    spoken: Future[dict[str, Any]] | None = None


class CommandSocket:
    """Call `read` when `socket` is readable, and `resume` when `bell` is."""

    def __init__(self, place: str, submit: Callable[[dict[str, Any], Hashable], None]) -> None:
        self.socket, address = open_socket(place)
        try:
            self.socket.bind(address)
        except OSError as error:
            self.socket.close()
            raise VtliveError(f"cannot listen for OSC on {place}: {error.strerror}") from None
        if not is_loopback(address):
            print(f"vtlive: OSC has no keys, so anyone who can reach {place} can play this daemon", file=sys.stderr)
        self._submit = submit
        self.bell, self._clapper = socket.socketpair()
        self._speaker = ThreadPoolExecutor(1)
        # By sending host and stream. Not by port, as tools such as oscsend take a new one for each message.
        self._settings: dict[tuple[str, str], OpenArguments] = {}
        self._waiting: dict[tuple[str, str], deque[_Waiting]] = {}
        self._printed_s = -_PRINT_EVERY_S

    def close(self) -> None:
        self._speaker.shutdown(cancel_futures=True)
        for each in (self.socket, self.bell, self._clapper):
            each.close()

    def read(self) -> None:
        until_s = time.perf_counter() + _READING_S
        while time.perf_counter() < until_s:
            try:
                datagram, source = self.socket.recvfrom(65536)
            except OSError:  # nothing more; or, on Windows, news that an earlier answer found no one
                return
            if datagram.startswith(_ERROR):  # answering an answer could go on for ever
                continue
            with self._refusals(source):
                for packet in unbundle(datagram):
                    with self._refusals(source):
                        self._take(_Waiting(Command.read(packet), source))

    def resume(self) -> None:
        self.bell.recv(4096)
        for key in list(self._waiting):
            self._advance(key)

    def _take(self, item: _Waiting) -> None:
        key = (item.source[0], item.command.stream)
        if item.command.verb in ("cancel", "hold"):  # both drop what is queued
            self._interrupt(key, item)
            return
        if sum(map(len, self._waiting.values())) >= WAITING_COMMANDS and (
            key in self._waiting or item.command.verb == "text"
        ):
            raise VtliveError(f"{WAITING_COMMANDS} messages are already waiting for text to be prepared: send slower")
        self._waiting.setdefault(key, deque()).append(item)
        self._advance(key)

    def _interrupt(self, key: tuple[str, str], item: _Waiting) -> None:
        self._act(key, item)  # first, since a refused message changes nothing
        for dropped in self._waiting.pop(key, ()):
            if dropped.spoken is not None:
                dropped.spoken.cancel()

    def _advance(self, key: tuple[str, str]) -> None:
        queue = self._waiting[key]
        while queue:
            item = queue[0]
            if item.command.verb == "text" and item.spoken is None:
                item.spoken = self._speaker.submit(item.command.message, self._settings.get(key, OpenArguments()))
                item.spoken.add_done_callback(lambda done: done.cancelled() or self._clapper.send(b"!"))
            if item.spoken is not None and not item.spoken.done():
                return
            with self._refusals(item.source):
                self._act(key, queue.popleft())
        del self._waiting[key]

    def _act(self, key: tuple[str, str], item: _Waiting) -> None:
        command = item.command
        settings = command.settings() if command.verb == "open" else self._settings.get(key, OpenArguments())
        self._submit(command.message(settings) if item.spoken is None else item.spoken.result(), ("osc", key[0]))
        if command.verb == "open" or key in self._settings:
            self._settings.pop(key, None)
            self._settings[key] = settings  # last, so that the one unused for longest is forgotten first
            if len(self._settings) > 4 * LIMITS.streams:
                del self._settings[next(iter(self._settings))]

    @contextmanager
    def _refusals(self, source: Any) -> Iterator[None]:
        """Tell the sender, and also the terminal, since few patches listen for an answer."""
        try:
            yield
        except VtliveError as error:
            text = str(error).replace("\0", "").encode()[:_ERROR_BYTES].decode(errors="ignore")
            with suppress(OSError):
                self.socket.sendto(_ERROR + write_string(text), source)
            if time.monotonic() >= self._printed_s + _PRINT_EVERY_S:
                self._printed_s = time.monotonic()
                print(f"vtlive: refused over OSC: {text}", file=sys.stderr)
