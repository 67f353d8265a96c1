"""A daemon of one's own: a child process that no other account can use, and that ends when its parent does."""

import os
import re
import subprocess
import sys
from contextlib import AbstractContextManager, suppress
from dataclasses import replace

import zmq

from vtlive.daemon.address import Address, SharedKey
from vtlive.errors import VtliveError

ANY_PORT = "tcp://127.0.0.1:*"


def own_imports() -> dict[str, str]:
    """An environment in which `python -P` imports what this process does, and not a random.py in the working folder."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}


class PrivateDaemon(AbstractContextManager["PrivateDaemon"]):
    """Ready once made, on free loopback ports. `arguments` are further options of `vtlive serve`.

    Only `address` holds its key, unless `--keys` gives it others or it is not `keyed`. Given the address of an earlier
    one, it takes that one's place, key and all.
    """

    def __init__(self, *arguments: object, address: Address | None = None, keyed: bool = True) -> None:
        address, options, secret = address or Address(ANY_PORT, ANY_PORT), list(map(str, arguments)), b""
        if keyed and not any(option.startswith("--keys") for option in options):
            secret = address.keys.secret if isinstance(address.keys, SharedKey) else zmq.curve_keypair()[1]
            address = replace(address, keys=SharedKey(secret))
        command = ["-m", "vtlive", "serve", "--events", address.events, "--frames", address.frames]
        # Its input closes however the parent dies, on every system. Its own session keeps Ctrl-C for the parent.
        self.process = subprocess.Popen(
            [sys.executable, "-P", *command, "--child", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=own_imports(),
            text=True,
            start_new_session=True,
        )
        assert self.process.stdin is not None and self.process.stdout is not None
        with suppress(OSError):  # it has stopped already
            print(secret.decode(), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            if ready := re.search(r"events (.+), frames (.+)", line):
                self.address = Address(ready[1], ready[2], address.keys)
                return
        self.close()
        raise VtliveError("the daemon did not start, for the reason above")

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        assert self.process.stdin is not None
        if not self.process.stdin.closed:
            try:
                self.process.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.wait()
