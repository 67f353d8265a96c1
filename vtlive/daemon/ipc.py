"""Listening at an ipc:// path. Left to itself, libzmq deletes whatever is there: a file, or a live daemon's socket."""

import errno
import fcntl
import os
import socket
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LOCK_TRIES, _LOCK_PAUSE_S = 500, 0.01


def listen_at(name: str, backlog: int) -> int:
    """The descriptor of a listening socket that only this account can reach, in place of a dead one if need be."""
    with socket.socket(socket.AF_UNIX) as listener:
        if name.startswith("@") and sys.platform == "linux":  # an abstract name, which has no file and no owner
            listener.bind("\0" + name[1:])
            listener.listen(backlog)
        else:
            with _locked(Path(name).parent):
                _remove_if_dead(name)
                listener.bind(name)
                Path(name).chmod(0o600)  # no one can connect before it listens
                listener.listen(backlog)
        return listener.detach()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Of two daemons that start together, the second looks only once the first is listening."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        for _ in range(_LOCK_TRIES):
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(_LOCK_PAUSE_S)
        else:
            raise OSError(errno.EBUSY, "another program keeps its folder locked")
        yield
    finally:
        os.close(descriptor)


def _remove_if_dead(name: str) -> None:
    if not os.path.lexists(name):
        return
    if not stat.S_ISSOCK(os.lstat(name).st_mode):
        raise OSError(errno.EEXIST, "that would delete the file of that name")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        if probe.connect_ex(name) == errno.ECONNREFUSED:
            Path(name).unlink()
