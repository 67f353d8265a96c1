"""Frames to any number of OSC receivers."""

import socket
import sys
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing

from vtlive.daemon.osc.mapping import load_mapping
from vtlive.daemon.osc.message import Memory
from vtlive.daemon.osc.sources import Moment
from vtlive.daemon.osc.udp import bundles, is_loopback, open_socket
from vtlive.engine import Frames
from vtlive.errors import VtliveError


class Destination:
    """One `[MAPPING@]HOST:PORT`. It has a socket of its own, so that a host that is down fills no other's buffer."""

    def __init__(self, text: str, channels: Collection[str]) -> None:
        name, _, place = text.rpartition("@")
        if text.lower().endswith(".toml") or not (name or ":" in text or text.isdecimal()):
            name, place = text, ""
        self._mapping = load_mapping(name or "default", channels)
        if not place and self._mapping.port is None:
            raise VtliveError(f"the mapping {name} names no `port`: write {name}@HOST:PORT")
        self._socket, self._address = open_socket(place or str(self._mapping.port))
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, True)
        # Connecting saves a route's look-up in each send. To another host it would tie us to today's network.
        self._connected = is_loopback(self._address)
        if self._connected:
            self._socket.connect(self._address)
        self._text, self._warned = text, False
        self.slow = any(message.slow for message in self._mapping.messages)
        self._streams: dict[str, Memory] = {}  # in the order of their starts

    def close(self) -> None:
        self._socket.close()

    def send(self, moment: Moment) -> None:
        mapping, stream = self._mapping, moment.stream
        if mapping.streams is not None and stream not in mapping.streams:
            return
        memory = self._streams.setdefault(stream, {})
        heard = mapping.shared or stream == next(reversed(self._streams))  # two streams would fight over one mouth
        if moment.final:
            del self._streams[stream]
        if not heard:
            memory.clear()
            return
        messages = []
        for message in mapping.messages:  # no comprehension: with cold caches, making its function shows in the cost
            if data := message.encode(moment, memory):
                messages.append(data)
        try:
            for datagram in bundles(messages) if mapping.bundle else messages:
                self._deliver(datagram)
        except OSError as error:
            if not self._warned:
                self._warned = True
                print(f"vtlive: OSC to {self._text} is being lost: {error}", file=sys.stderr)

    def _deliver(self, datagram: bytes) -> None:
        if not self._connected:
            self._socket.sendto(datagram, self._address)
            return
        try:
            self._socket.send(datagram)
        except ConnectionRefusedError:  # news of the datagram before; the receiver may have started since
            self._socket.send(datagram)


class Destinations:
    def __init__(self, destinations: Sequence[str], channels: Collection[str] = ()) -> None:
        with ExitStack() as stack:
            self._destinations = [stack.enter_context(closing(Destination(text, channels))) for text in destinations]
            self.close = stack.pop_all().close
        self._destinations.sort(key=lambda destination: destination.slow)  # the air column keeps no other waiting

    def send(self, stream: str, frames: Frames, final: bool) -> None:
        """Send a run of frames, the last of which may be the stream's final one."""
        last = len(frames.phones) - 1
        for row in range(last + 1):
            moment = Moment(stream, frames, row, final and row == last)
            for destination in self._destinations:
                destination.send(moment)
