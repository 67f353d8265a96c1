"""Slow work, kept off the window's thread."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from vtlive.errors import VtliveError


class Worker(QObject):
    """Runs jobs one at a time, in order. Results and failures come back in the window's thread."""

    _ended = Signal(object)

    def __init__(self, tell: Callable[[str], object]) -> None:
        super().__init__()
        self.pending, self.closed = 0, False
        self._tell, self._pool = tell, ThreadPoolExecutor(1)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        job: Callable[[], Any],
        then: Callable[[Any], object] = lambda _: None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        def work() -> None:
            try:
                self._ended.emit((then, job()))
            except Exception as error:  # the session goes on, whatever one job met
                if not isinstance(error, VtliveError | OSError):
                    logging.getLogger(__name__).exception("a job failed")
                self._ended.emit((failed or self._tell, str(error)))

        if not self.closed:
            self.pending += 1
            self._pool.submit(work)

    def _deliver(self, outcome: tuple[Callable[[Any], object], Any]) -> None:
        self.pending -= 1
        if not self.closed:
            outcome[0](outcome[1])

    def close(self) -> None:
        """Finish the jobs that wait: one may be an attempt on its way to the disk."""
        self.closed = True
        self._pool.shutdown()
