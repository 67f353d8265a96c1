"""A progress bar for a batch of files, with its failures printed above it."""

import sys
from typing import Self

from rich import progress
from rich.console import Console


class Progress:
    """Drawn on standard error, and only if that is a terminal."""

    def __init__(self, total: int) -> None:
        console = Console(stderr=True)
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def advance(self) -> None:
        self._bar.advance(self._task)

    def report(self, problem: str) -> None:
        print(f"vtlive: {problem}", file=sys.stderr)
