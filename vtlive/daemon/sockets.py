"""Binding and connecting, with errors that say what to do, and knowing which senders are still there."""

import errno
import ipaddress
from collections.abc import Hashable
from pathlib import Path

import zmq
from zmq.utils.monitor import parse_monitor_message

from vtlive.daemon.address import SharedKey
from vtlive.daemon.keys import lock_client
from vtlive.errors import VtliveError

# Plain integers: pyzmq's enums cost a microsecond an operation.
DONTWAIT, SNDMORE, EVENTS = int(zmq.DONTWAIT), int(zmq.SNDMORE), int(zmq.EVENTS)
POLLIN, POLLOUT = int(zmq.POLLIN), int(zmq.POLLOUT)


def is_local(endpoint: str) -> bool:
    """Whether only this machine can reach an endpoint."""
    transport, _, place = endpoint.partition("://")
    if transport not in ("tcp", "ipc"):
        raise VtliveError(f"'{endpoint}' is not an endpoint: write one like tcp://127.0.0.1:5570")
    host = place.rpartition(":")[0].strip("[]")
    try:
        return transport == "ipc" or host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _tune(socket: zmq.Socket, endpoint: str) -> None:
    if endpoint.startswith("ipc://") and not zmq.has("ipc"):
        raise VtliveError(
            f"'{endpoint}' cannot be used, since Windows has no ipc://: use one like tcp://127.0.0.1:5570"
        )
    socket.ipv6 = "[" in endpoint
    # Notices a peer whose cable was pulled. ZeroMQ's own heartbeats would also drop one that is only suspended.
    socket.tcp_keepalive, socket.tcp_keepalive_idle, socket.tcp_keepalive_intvl, socket.tcp_keepalive_cnt = 1, 10, 2, 5


def bind(socket: zmq.Socket, endpoint: str) -> str:
    """Bind, and give the endpoint with its port, which the system chooses for `*`."""
    _tune(socket, endpoint)
    try:
        if endpoint.startswith("ipc://") and not endpoint.startswith("ipc://*"):
            from vtlive.daemon.ipc import listen_at

            socket.use_fd = listen_at(endpoint.removeprefix("ipc://"), socket.get(zmq.BACKLOG))  # type: ignore[arg-type]
        socket.bind(endpoint.replace("//localhost:", "//127.0.0.1:"))
    except (zmq.ZMQError, OSError) as error:
        if error.errno in (zmq.EADDRINUSE, errno.EADDRINUSE):
            raise VtliveError(
                f"{endpoint} is already in use, perhaps by another daemon: stop that, "
                "or choose other endpoints with --events and --frames"
            ) from None
        raise VtliveError(f"cannot listen on {endpoint}: {error.strerror or error}") from None
    return socket.get_string(zmq.LAST_ENDPOINT)


def client_socket(kind: int) -> zmq.SyncSocket:
    context: zmq.SyncContext = zmq.Context.instance()
    return context.socket(kind)


def connect(socket: zmq.Socket, endpoint: str, keys: Path | SharedKey | None) -> None:
    """Connect now or whenever a daemon appears. A failure closes the socket."""
    try:
        _tune(socket, endpoint)
        if keys is not None:
            lock_client(socket, keys)
        socket.connect(endpoint)
    except zmq.ZMQError:
        socket.close(0)
        raise VtliveError(f"'{endpoint}' is not an endpoint: write one like tcp://127.0.0.1:5570") from None
    except VtliveError:
        socket.close(0)
        raise


class Senders:
    """Who is connected to a ROUTER. It does not say, so its monitor's file descriptors are matched to its messages'."""

    def __init__(self, router: zmq.Socket) -> None:
        self.monitor = router.get_monitor_socket(zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED)
        self._by_descriptor: dict[int, set[bytes]] = {}
        self._connected: set[bytes] = set()

    def __len__(self) -> int:
        return len(self._connected)

    def alive(self, sender: Hashable) -> bool:
        """A sender that came another way, such as by OSC, has no connection to lose."""
        return sender in self._connected or not isinstance(sender, bytes)

    def heard(self, sender: bytes, part: zmq.Frame) -> None:
        if sender not in self._connected:
            self.update()
            sharers = self._by_descriptor.get(part.get(zmq.SRCFD))
            if sharers is not None:
                sharers.add(sender)
                self._connected.add(sender)

    def update(self) -> None:
        while self.monitor.get(EVENTS) & POLLIN:  # type: ignore[operator]
            event = parse_monitor_message(self.monitor.recv_multipart())
            self._connected -= self._by_descriptor.pop(int(event["value"]), set())
            if event["event"] == zmq.EVENT_ACCEPTED:
                self._by_descriptor[int(event["value"])] = set()
