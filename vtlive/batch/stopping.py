"""A process that is told to stop first unwinds, so that it ends its workers and removes its partial files."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

UNWIND_S = 20  # enough for a fit to save its best; after this the process ends wherever it is
AGAIN_S = 0.2


class _Stopped(SystemExit):
    pass


def _unwinding() -> bool:
    error = sys.exception()
    while error and not isinstance(error, _Stopped):
        error = error.__context__
    return error is not None


def insist_on_stopping() -> None:
    """For a thread of its own. Once is not enough: destructors, imports and C libraries can swallow an exception."""
    for _ in range(round(UNWIND_S / AGAIN_S)):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(AGAIN_S)
    os._exit(128 + signal.SIGTERM)


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """SIGTERM or SIGHUP leaves the block as an exception would, and then ends the process as SIGTERM does.

    A signal that is already ignored, as under nohup, or handled, stays so.
    """
    told = insisting = False

    def stop(*_: object) -> None:
        nonlocal told, insisting
        if not told:
            told = True
            threading.Thread(target=insist_on_stopping, daemon=True).start()
            insisting = True
        if insisting and not _unwinding():  # a second signal may break into the lines above
            raise _Stopped(128 + signal.SIGTERM)

    # A hang-up goes by way of SIGTERM, for which the block may set a handler of its own.
    handlers = {"SIGTERM": stop, "SIGHUP": lambda *_: signal.raise_signal(signal.SIGTERM)}
    settable = signal.Signals if threading.current_thread() is threading.main_thread() else ()
    taken = [each for each in settable if each.name in handlers and signal.getsignal(each) == signal.SIG_DFL]
    try:
        for number in taken:
            signal.signal(number, handlers[number.name])
        yield
    finally:
        if told:
            with suppress(OSError):  # the terminal may be gone
                print(end="", flush=True)
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if told:
            signal.raise_signal(signal.SIGTERM)
