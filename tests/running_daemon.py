"""A real daemon on free loopback ports. Import the fixtures by name: `from running_daemon import daemon`."""

import socket
import time

import pytest

from vtlive.daemon.client import Address, Client
from vtlive.daemon.private import PrivateDaemon


@pytest.fixture(scope="module")
def daemon():
    """With no keys, as `vtlive serve` is, so that commands and raw sockets can reach it."""
    with PrivateDaemon(keyed=False) as running:
        yield running


@pytest.fixture
def client(daemon):
    with Client(daemon.address, timeout_s=20) as connected:
        yield connected


@pytest.fixture
def silent_address():
    """A loopback port that is held, and where no daemon listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        endpoint = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        yield Address(endpoint, endpoint)


def until_final(subscriber, timeout_s=30):
    """The frames up to and including the next final one."""
    frames = []
    while not (frames and frames[-1].final):
        frame = subscriber.receive(timeout_s)
        assert frame is not None, f"no final frame came after {len(frames)} frames"
        frames.append(frame)
    return frames


def wait_for(condition, timeout_s=30):
    """The first true value of a function that is called again and again."""
    until_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < until_s, "the condition never came true"
        time.sleep(0.02)
    return value
