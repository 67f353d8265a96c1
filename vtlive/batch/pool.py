"""Many independent jobs, on this machine's cores or on a Dask cluster, through one loop."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

from vtlive.errors import VtliveError
from vtlive.extras import import_extra

Job = TypeVar("Job")
Result = TypeVar("Result")

_CONNECT_S = 10
_QUEUED_A_WORKER = 4
_CLUSTER_QUEUE = 4096  # a cluster may grow while it works, so its queue is not sized to it
_MAX_WORKERS = 61  # the most that Windows can wait on
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class _Stop(SystemExit):
    """Unwinds a worker that is told to stop, so that its job removes its half-written file."""


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise _Stop(1)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _attempt(function: Callable[[Job], Result], job: Job) -> Result | VtliveError:
    try:
        return function(job)
    except (VtliveError, OSError) as error:
        return VtliveError(str(error))
    except Exception as error:  # whatever one job does, the others finish
        return VtliveError(f"unexpected {type(error).__name__}: {error}")
    except _Stop:
        os._exit(1)  # or the executor would go on to the next job


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _stop)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def _local(workers: int) -> Iterator[Executor]:
    for name in _THREAD_VARIABLES:  # the workers already fill the cores
        os.environ.setdefault(name, "1")
    others = set(multiprocessing.active_children())
    # Spawning is all that Windows has, and forking a process that has threads is unsafe everywhere.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as executor:
        try:
            yield executor
        except BaseException:
            for process in set(multiprocessing.active_children()) - others:
                process.terminate()
            raise


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    distributed = import_extra("distributed", "cluster")
    try:
        distributed.comm.resolve_address(address)  # a Client that is given a malformed one hangs as it is deleted
        client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise VtliveError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _CONNECT_S)
        except TimeoutError:
            raise VtliveError(f"the Dask scheduler at {address} has no workers") from None
        yield client.get_executor(pure=False)


def _drive(
    executor: Executor, function: Callable[[Job], Result], waiting: deque[Job], most: int, lost: list[Job]
) -> Iterator[tuple[Job, Result | VtliveError]]:
    """Run the waiting jobs, `most` at a time. If a local worker dies, stop: the jobs under way go to `lost`."""
    running: dict[Future[Result | VtliveError], Job] = {}
    broken = False
    while running or (waiting and not broken):
        while waiting and len(running) < most and not broken:
            try:
                future = executor.submit(_attempt, function, waiting[0])
                running[future] = waiting.popleft()
            except BrokenProcessPool:
                broken = True
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            job = running.pop(future)
            try:
                result = future.result()
            except BrokenProcessPool:
                broken = True
                lost.append(job)
                continue
            except (
                Exception
            ) as error:  # Dask reruns a dead worker's jobs itself, and gives up on one that keeps killing
                result = VtliveError(f"the cluster could not run it: {type(error).__name__}: {error}")
            yield job, result


def run_jobs(
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Job, Result | VtliveError]]:
    """Yield each job with its result, or its error, as it ends.

    The function must be importable and the jobs picklable, with absolute paths. A job runs again if its worker dies.
    One job, or one worker, runs in this process. A script that calls this needs `if __name__ == "__main__":`.
    """
    waiting = deque(jobs)
    workers = min(workers or usable_cores(), len(waiting), _MAX_WORKERS)
    if scheduler is not None:
        with _cluster(scheduler) as executor:
            yield from _drive(executor, function, waiting, _CLUSTER_QUEUE, [])
    elif workers <= 1:
        yield from ((job, _attempt(function, job)) for job in waiting)
    else:
        while waiting:
            lost: list[Job] = []
            with _local(workers) as executor:
                yield from _drive(executor, function, waiting, _QUEUED_A_WORKER * workers, lost)
            yield from _one_by_one(function, deque(lost))


def _one_by_one(function: Callable[[Job], Result], suspects: deque[Job]) -> Iterator[tuple[Job, Result | VtliveError]]:
    """Alone in a worker, a job that kills it is the one to blame."""
    while suspects:
        guilty: list[Job] = []
        with _local(1) as executor:
            yield from _drive(executor, function, suspects, 1, guilty)
        for job in guilty:
            again: list[Job] = []  # it may only have been queued when the shared pool broke, so that was no try
            with _local(1) as executor:
                yield from _drive(executor, function, deque([job]), 1, again)
            if again:
                yield job, VtliveError("its worker process died, twice; it may need more memory than there is")
