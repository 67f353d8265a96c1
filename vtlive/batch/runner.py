"""The one loop of every command that takes many files. A command plans its jobs; this does the rest."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic

from vtlive.batch.pool import Job, Result, run_jobs
from vtlive.batch.progress import progress_bar
from vtlive.errors import VtliveError


@dataclass
class BatchPlan(Generic[Job, Result]):
    work: Callable[..., Result]  # does one job; see `run_jobs`
    summary: Callable[[list[Result]], str]  # the number of failures is added to its first line
    problems: list[VtliveError] = field(default_factory=list)  # with inputs that got no job
    passed_over: dict[Path, str] = field(default_factory=dict)  # files that are no inputs, and the kind of each
    jobs: dict[Path, Job] = field(default_factory=dict)  # under the names by which their failures are reported
    announce: Callable[[Result], object] = lambda _: None  # is given each result as it comes
    takes_progress: bool = False  # whether `work` does, so that a lone job can move the bar itself
    worth_a_pool: bool = True

    @contextmanager
    def planning(self) -> Iterator[None]:
        """What goes wrong in planning one job is reported, and the others go on."""
        try:
            yield
        except VtliveError as problem:
            self.problems.append(problem)

    def run(self, workers: int | None = None, scheduler: str | None = None) -> int:
        """Do the jobs, report each failure and then the whole, and return the exit code."""
        jobs, results, failed = self.jobs, list[Result](), len(self.problems)
        names = {id(job): name for name, job in jobs.items()}
        for problem in self.problems:
            print(f"vtlive: {problem}", file=sys.stderr)
        with progress_bar() as show:
            alone = self.takes_progress and len(jobs) == 1 and scheduler is None
            work = partial(self.work, progress=show) if alone else self.work
            show(0, len(jobs))
            with closing(
                run_jobs(work, jobs.values(), workers or (None if self.worth_a_pool else 1), scheduler)
            ) as run:
                for done, (job, result) in enumerate(run, 1):
                    if isinstance(result, VtliveError):
                        name, failed = names[id(job)], failed + 1
                        print("vtlive:", result if name.name in str(result) else f"{name}: {result}", file=sys.stderr)
                    else:
                        results.append(result)
                        self.announce(result)
                    show(done, len(jobs))
        first, *more = self.summary(results).split("\n")
        print(f"{first}, {failed} failed", *more, sep="\n")
        if count := len(self.passed_over):
            print(f"{count} file{'s' * (count > 1)} passed over: {tally(Counter(self.passed_over.values()))}")
        return int(failed > 0)


def tally(counts: Counter[str], most: int = 20) -> str:
    """Such as "3 .txt, 1 .pdf"."""
    rest = counts.total() - sum(count for _, count in counts.most_common(most))
    return ", ".join(f"{count} {name}" for name, count in [*counts.most_common(most), ("others", rest)] if count)
