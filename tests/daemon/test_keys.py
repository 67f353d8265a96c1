import shutil
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest
import zmq

from vtlive.daemon.address import SharedKey
from vtlive.daemon.catalogue import Catalogue
from vtlive.daemon.client import Address, Client, NoDaemonError, Subscriber
from vtlive.daemon.keys import make_keys
from vtlive.daemon.private import ANY_PORT, PrivateDaemon
from vtlive.daemon.server import Server
from vtlive.errors import VtliveError


@pytest.mark.parametrize("endpoint", ["tcp://0.0.0.0:*", "tcp://*:*", "tcp://[::]:*"])
def test_binding_beyond_loopback_is_refused_without_keys(endpoint):
    for address in (Address(endpoint, ANY_PORT), Address(ANY_PORT, endpoint)):
        with pytest.raises(VtliveError, match="vtlive keys"):
            Server(address, Catalogue())


def test_only_an_authorised_client_gets_anything(tmp_path):
    subprocess.run([sys.executable, "-m", "vtlive", "keys", tmp_path, "--client", "clinic"], check=True)
    make_keys(tmp_path, "revoked")
    (tmp_path / "daemon" / "authorised" / "revoked.key").unlink()
    with PrivateDaemon("--keys", tmp_path / "daemon") as own:
        admitted, revoked = (replace(own.address, keys=tmp_path / name) for name in ("clinic", "revoked"))
        with Subscriber(own.address) as keyless, Subscriber(revoked) as unknown, Client(admitted, 20) as client:
            assert {frame.phone for frame in client.say([("a", 100)])} == {"a", ""}
            for address in (own.address, revoked):
                with Client(address, 0.3) as stranger, pytest.raises(NoDaemonError):
                    stranger.hold("intruder", "a")
            assert not client.has_stream("intruder")
            assert not (keyless.drain() or unknown.drain() or keyless.connected or unknown.connected)
    assert own.process.returncode == 0


def test_a_private_daemon_serves_only_its_own_address_and_shows_its_key_nowhere(tmp_path, monkeypatch):
    for name in ("HOME", "TMPDIR", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    with PrivateDaemon() as own, Client(own.address, 20) as client, zmq.Context() as context:
        secret, process = own.address.keys.secret, psutil.Process(own.process.pid)
        keyless, other = (replace(own.address, keys=keys) for keys in (None, SharedKey(zmq.curve_keypair()[1])))
        with Subscriber(keyless) as first, Subscriber(other) as second, context.socket(zmq.SUB) as third:
            third.curve_publickey, third.curve_secretkey = zmq.curve_keypair()
            third.curve_serverkey = zmq.curve_public(secret)  # enough to encrypt, so only the authenticator stops it
            third.subscribe(b"")
            with third.get_monitor_socket(zmq.EVENT_HANDSHAKE_FAILED_AUTH) as refusals:
                third.connect(own.address.frames)
                assert refusals.poll(30_000)
                third.disable_monitor()
            assert {frame.phone for frame in client.say([("a", 100)])} == {"a", ""}
            assert not (first.drain() or second.drain() or third.poll(0))
        for address in (keyless, other):
            with Client(address, 0.2) as stranger, pytest.raises(NoDaemonError):
                stranger.hold("unasked", "a")
        assert not client.has_stream("unasked")
        assert client.status().senders == 1
        shown = [*process.cmdline(), *process.environ().values(), repr(own.address)]
        shown += [path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
        assert not any(secret.decode() in text for text in shown)


def test_overwriting_replaces_only_a_clients_keys(tmp_path):
    make_keys(tmp_path, "one")
    old = (tmp_path / "one" / "client.key").read_bytes()
    make_keys(tmp_path, "one", overwrite=True)
    assert (
        old != (tmp_path / "one" / "client.key").read_bytes() == (tmp_path / "daemon/authorised/one.key").read_bytes()
    )
    (tmp_path / "one" / "notes.txt").write_text("kept")
    (tmp_path / "file").write_text("kept")
    (tmp_path / "tls").mkdir()
    (tmp_path / "tls" / "client.key").write_text("another program's")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for name in ("one", "file", "tls"):
        with pytest.raises(VtliveError, match="did not make"):
            make_keys(tmp_path, name, overwrite=True)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_a_client_whose_folder_has_moved_is_not_revoked_unasked(tmp_path):
    make_keys(tmp_path, "laptop")
    shutil.rmtree(tmp_path / "laptop")
    with pytest.raises(VtliveError, match=r"laptop\.key already exists"):
        make_keys(tmp_path, "laptop")


def test_keys_are_private_and_never_replaced_unasked(tmp_path):
    make_keys(tmp_path, "one")
    secrets = {path: path.read_bytes() for path in tmp_path.glob("*/*.key_secret")}
    make_keys(tmp_path, "two")
    with pytest.raises(VtliveError, match="already exists"):
        make_keys(tmp_path, "one")
    for name in ("daemon", "../out"):
        with pytest.raises(VtliveError, match="cannot name a client"):
            make_keys(tmp_path, name, overwrite=True)
    assert len(secrets) == 2 and all(path.read_bytes() == was for path, was in secrets.items())
    assert sys.platform == "win32" or not any(path.stat().st_mode & 0o077 for path in secrets)


def test_the_wrong_folder_of_keys_is_named(tmp_path):
    make_keys(tmp_path, "one")
    with pytest.raises(VtliveError, match="not a daemon's folder"):
        Server(Address(ANY_PORT, ANY_PORT, tmp_path / "one"), Catalogue())
    with pytest.raises(VtliveError, match="not a client's folder"):
        Client(Address(keys=tmp_path / "daemon"))
    shutil.copy(tmp_path / "one" / "daemon.key", tmp_path / "one" / "client.key_secret")
    with pytest.raises(VtliveError, match="damaged"):
        Client(Address(keys=tmp_path / "one"))
