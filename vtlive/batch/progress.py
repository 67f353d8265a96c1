"""The progress bar of a batch, a video or a search."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

_LOG_STEP = 0.1


class Progress(Protocol):
    def __call__(self, done: float, total: float, note: str = "", /) -> object: ...


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Drawn on standard error, below whatever is printed meanwhile. Where that is no terminal, notes are logged."""
    from rich import progress
    from rich.console import Console

    console, logged = Console(stderr=True), -math.inf
    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        "{task.description}",
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    )
    task = bar.add_task("", total=None)

    def show(done: float, total: float, note: str = "") -> None:
        nonlocal logged
        bar.update(task, completed=done, total=total, description=note)
        if note and not console.is_terminal and done / total >= logged + _LOG_STEP:
            logged = done / total
            print(f"{logged:.0%}, {note}", file=sys.stderr)

    with bar:
        yield show
