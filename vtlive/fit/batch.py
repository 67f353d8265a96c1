"""Run the planned fits, and say how they are going."""

import sys
from collections.abc import Sequence
from functools import partial

from rich import progress
from rich.console import Console

from vtlive.batch.pool import run_jobs
from vtlive.errors import VtliveError
from vtlive.fit.job import fit_file
from vtlive.fit.plan import Job

_LOG_STEP = 0.1  # where no bar can be drawn, a line is printed for each such share of a lone search


def fit_all(jobs: Sequence[Job], workers: int | None, scheduler: str | None) -> bool:
    """Whether every input was fitted. A lone fit shows its own search; several show how many are done."""
    console, failed, logged = Console(stderr=True), 0, -1.0
    columns = progress.SpinnerColumn(), progress.BarColumn(), progress.TimeElapsedColumn(), "{task.description}"
    bar = progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=len(jobs))

    def show(share: float, error_db: float) -> None:
        nonlocal logged
        bar.update(task, completed=share, description=f"error {error_db:.1f} dB")
        if not console.is_terminal and share >= logged + _LOG_STEP:
            print(f"{min(share, 1):.0%}, error {error_db:.1f} dB", file=sys.stderr)
            logged = share

    work = partial(fit_file, progress=show) if len(jobs) == 1 and scheduler is None else fit_file
    with bar:
        for job, result in run_jobs(work, jobs, workers, scheduler):
            if isinstance(result, VtliveError):
                failed += 1
                named = str(result) if job.source.name in str(result) else f"{job.source}: {result}"
                print(f"vtlive: {named}", file=sys.stderr)
            else:
                print(
                    f"{job.folder}: {result.segments} targets, error {result.error_db:.1f} dB, warp {result.warp:.2f}"
                )
            bar.advance(task)
    return not failed
