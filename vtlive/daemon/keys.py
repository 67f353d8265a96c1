"""CURVE keys: making them, putting them on sockets, and admitting those who hold them."""

import re
import shutil
from pathlib import Path

import zmq
from zmq.utils import z85

from vtlive.daemon.address import SharedKey
from vtlive.errors import VtliveError
from vtlive.files.output import atomic_output, holds_only, refuse_existing
from vtlive.files.owner_only import make_private_file, make_private_folder

DAEMON = "daemon"
_AUTHORISED = "authorised"


def make_keys(folder: Path, client: str, overwrite: bool = False) -> None:
    """Make `folder/daemon` unless it exists, and `folder/<client>`, which that daemon then admits."""
    if client.lower() == DAEMON or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", client):
        raise VtliveError(f"{client!r} cannot name a client: use letters, digits, - and _, and not '{DAEMON}'")
    daemon = folder / DAEMON
    admission = daemon / _AUTHORISED / f"{client}.key"
    with atomic_output(folder / client, overwrite, _is_clients_folder) as own:
        refuse_existing(admission, overwrite, _is_certificate)  # the client's folder may have moved to its machine
        if not daemon.exists():
            with atomic_output(daemon) as made:
                _make_certificates(made, DAEMON)
        _read(daemon / f"{DAEMON}.key", "a daemon's")
        _make_certificates(own, "client")
        shutil.copy(daemon / f"{DAEMON}.key", own)
        with atomic_output(admission, overwrite, _is_certificate) as made:
            shutil.copy(own / "client.key", made)


def _make_certificates(folder: Path, name: str) -> None:
    from zmq.auth import create_certificates

    make_private_folder(folder)
    make_private_file(folder / f"{name}.key_secret")
    create_certificates(folder, name)


def _is_certificate(path: Path) -> bool:
    try:
        return bool(_read(path, "a"))
    except VtliveError:
        return False


def _is_clients_folder(path: Path) -> bool:
    return holds_only(path, r"client\.key(_secret)?", r"daemon\.key") and _is_certificate(path / "client.key_secret")


def _read(path: Path, whose: str) -> tuple[bytes, bytes]:
    """A certificate's public key and its secret one, which is empty in a public certificate."""
    from zmq.auth import load_certificate

    try:
        public, secret = load_certificate(path)
    except (OSError, ValueError, IndexError):
        raise VtliveError(f"{path.parent} is not {whose} folder from `vtlive keys`: no key in {path.name}") from None
    if len(public) != 40 or (path.suffix == ".key_secret" and len(secret or b"") != 40):
        raise VtliveError(f"the key in {path} is damaged: make new ones with `vtlive keys`")
    return public, secret or b""


def lock_client(socket: zmq.Socket, keys: Path | SharedKey) -> None:
    if isinstance(keys, SharedKey):
        socket.curve_secretkey = keys.secret
        socket.curve_publickey = socket.curve_serverkey = zmq.curve_public(keys.secret)
    else:
        socket.curve_publickey, socket.curve_secretkey = _read(Path(keys, "client.key_secret"), "a client's")
        socket.curve_serverkey = _read(Path(keys, f"{DAEMON}.key"), "a client's")[0]


class Authenticator:
    """Encrypts sockets that are not bound yet, and decides who may connect to them (ZAP, rfc.zeromq.org/spec/27).

    Call `answer` whenever `requests` is readable. pyzmq's own needs a thread with asyncio, whose default loop on
    Windows cannot watch a socket.
    """

    def __init__(self, sockets: list[zmq.Socket], keys: Path | SharedKey) -> None:
        if isinstance(keys, SharedKey):
            secret, self._admitted = keys.secret, {zmq.curve_public(keys.secret)}
        else:
            secret = _read(keys / f"{DAEMON}.key_secret", "a daemon's")[1]
            self._admitted = {_read(path, "a daemon's")[0] for path in (keys / _AUTHORISED).glob("*.key")}
            if not self._admitted:
                raise VtliveError(f"{keys / _AUTHORISED} admits no client: add one with `vtlive keys`")
        for socket in sockets:
            socket.curve_secretkey, socket.curve_server, socket.zap_domain = secret, True, b"vtlive"
        self.requests = sockets[0].context.socket(zmq.REP)
        self.requests.bind("inproc://zeromq.zap.01")

    def answer(self) -> None:
        version, number, *_, mechanism, key = self.requests.recv_multipart()
        admitted = mechanism == b"CURVE" and z85.encode(key) in self._admitted
        self.requests.send_multipart([version, number, b"200" if admitted else b"400", b"", b"", b""])
