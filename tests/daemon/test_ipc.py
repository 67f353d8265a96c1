import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import zmq

from vtlive.daemon.catalogue import Catalogue
from vtlive.daemon.client import Address, Client, Subscriber
from vtlive.daemon.private import ANY_PORT, PrivateDaemon
from vtlive.daemon.server import Server
from vtlive.daemon.sockets import bind
from vtlive.errors import VtliveError

needs_ipc = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no ipc://")


@pytest.fixture
def context(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path is at most about 100 bytes
    context = zmq.Context()
    yield context
    context.destroy(linger=0)


@needs_ipc
def test_a_live_daemon_keeps_its_address_and_a_dead_one_gives_it_up(context, tmp_path):
    with PrivateDaemon(address=Address("ipc://my events", "ipc://frames"), keyed=False) as first:
        assert {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {
            "my events": 0o600,
            "frames": 0o600,
        }
        for address in (Address("ipc://./my events", ANY_PORT), Address(ANY_PORT, "ipc://./frames")):
            with pytest.raises(VtliveError, match="already in use"):
                Server(address, Catalogue())
        with Client(first.address, 20) as client:
            assert {frame.phone for frame in client.say([("a", 50)])} == {"a", ""}
            assert client.status().senders == 1
        first.process.kill()
        first.process.wait()
        with Server(first.address, Catalogue()) as second, Subscriber(second.address) as subscriber:
            assert subscriber.wait_for_daemon(30)


@needs_ipc
def test_of_daemons_that_start_together_one_gets_a_dead_socket(context):
    together = threading.Barrier(6)

    def binds(own, name):
        together.wait()
        try:
            return bool(bind(own, f"ipc://{name}"))
        except VtliveError as error:
            assert "already in use" in str(error)
            return False

    for name in map(str, range(20)):
        with socket.socket(socket.AF_UNIX) as dead:
            dead.bind(name)
        with ExitStack() as stack, ThreadPoolExecutor(6) as pool:
            sockets = [stack.enter_context(context.socket(zmq.ROUTER)) for _ in range(6)]
            assert sum(pool.map(binds, sockets, [name] * 6)) == 1


@needs_ipc
def test_nothing_but_a_dead_socket_is_replaced(context, tmp_path):
    (tmp_path / "notes").write_text("kept")
    (tmp_path / "link").symlink_to("nowhere")
    (tmp_path / "folder").mkdir()
    with context.socket(zmq.ROUTER) as own:
        for name in ("notes", "link", "folder"):
            with pytest.raises(VtliveError, match="would delete"):
                bind(own, f"ipc://{name}")
        for name in ("missing/socket", "x" * 200):
            with pytest.raises(VtliveError, match="cannot listen"):
                bind(own, f"ipc://{name}")
        if sys.platform == "linux":
            namesake = tmp_path / f"@vtlive-test-{id(own)}"
            namesake.write_text("kept")
            assert bind(own, f"ipc://{namesake.name}") == f"ipc://{namesake.name}" and namesake.read_text() == "kept"
    assert (tmp_path / "notes").read_text() == "kept" and (tmp_path / "link").is_symlink()


def test_a_system_without_ipc_is_told_so(context, monkeypatch):
    monkeypatch.setattr(zmq, "has", lambda feature: False)
    for start in (lambda address: Server(address, Catalogue()), Client, Subscriber):
        with pytest.raises(VtliveError, match="Windows has no ipc://"):
            start(Address("ipc://events", "ipc://frames"))
