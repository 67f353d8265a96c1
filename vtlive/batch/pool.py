"""Many independent jobs, on this machine's cores or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing import connection, resource_tracker
from multiprocessing.process import BaseProcess
from typing import TypeVar

from vtlive.batch.stopping import AGAIN_S, UNWIND_S, insist_on_stopping, unwinding_on_termination
from vtlive.errors import VtliveError
from vtlive.extras import import_extra

Job = TypeVar("Job")
Result = TypeVar("Result")

_CONNECT_S = 10
_CLUSTER_QUEUE = 4096  # a cluster may grow while it works, so its queue is not sized to it
_MAX_WORKERS = 61  # the most that Windows can wait on
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Spawning is all that Windows has, and forking a process that has threads is unsafe everywhere.
_SPAWN = multiprocessing.get_context("spawn")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _attempt(function: Callable[[Job], Result], job: Job) -> Result | VtliveError:
    try:
        return function(job)
    except (VtliveError, OSError) as error:
        return VtliveError(str(error))
    except Exception as error:  # whatever one job does, the others finish
        return VtliveError(f"unexpected {type(error).__name__}: {error}")


def _work(pipe: connection.Connection) -> None:
    """A worker's life. It leaves Ctrl-C to the parent, and never outlives it."""

    def stop_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            insist_on_stopping()

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=stop_with_parent, daemon=True).start()
    with unwinding_on_termination(), suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_attempt(*pipe.recv()))


def _start(process: BaseProcess) -> None:
    """For a thread of its own, into which no signal breaks. The process inherits its deafness to Ctrl-C."""
    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # which the first start would do, and so unblock the signal
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    process.start()


def _on_cores(
    function: Callable[[Job], Result], waiting: deque[Job], workers: int
) -> Generator[tuple[Job, Result | VtliveError], None, deque[Job]]:
    """Return the jobs whose workers died.

    Each worker has one job and a pipe of its own, so it sees when the parent is gone, and the parent knows which job
    died. On ProcessPoolExecutor's shared queue, neither holds.
    """
    for name in _THREAD_VARIABLES:  # the workers already fill the cores
        os.environ.setdefault(name, "1")
    processes: list[BaseProcess] = []
    running: dict[connection.Connection, Job] = {}
    lost: deque[Job] = deque()

    def give_a_job(pipe: connection.Connection) -> None:
        running[pipe] = waiting.popleft()
        with suppress(ConnectionError):  # reading the answer finds it too
            pipe.send((function, running[pipe]))

    try:
        while waiting or running:
            while waiting and len(running) < workers:
                pipe, far_end = _SPAWN.Pipe()
                processes.append(_SPAWN.Process(target=_work, args=(far_end,), daemon=True))
                with far_end, ThreadPoolExecutor(1) as thread:
                    thread.submit(_start, processes[-1]).result()
                give_a_job(pipe)
            ready = connection.wait(running)
            for pipe in [each for each in running if each in ready]:
                job = running.pop(pipe)
                try:
                    result = pipe.recv()
                except (EOFError, OSError):
                    lost.append(job)
                    pipe.close()
                    continue
                if waiting:
                    give_a_job(pipe)
                else:
                    pipe.close()
                yield job, result
        for each in processes:
            each.join()
    finally:
        _stop(processes)
    return lost


def _stop(processes: list[BaseProcess]) -> None:
    """Ask until they have ended, for a little less time than this process has itself.

    Once is not enough: a signal that reaches another thread does not wake a worker that waits.
    """
    deadline_s = time.monotonic() + 0.8 * UNWIND_S
    try:
        while (processes := [each for each in processes if each.is_alive()]) and time.monotonic() < deadline_s:
            for process in processes:
                process.terminate()
            processes[0].join(AGAIN_S)
    finally:
        for process in processes:
            process.kill()


def _on_cluster(
    function: Callable[[Job], Result], waiting: deque[Job], address: str
) -> Iterator[tuple[Job, Result | VtliveError]]:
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
        executor = client.get_executor(pure=False)
        running: dict[Future[Result | VtliveError], Job] = {}
        while waiting or running:
            while waiting and len(running) < _CLUSTER_QUEUE:
                job = waiting.popleft()
                running[executor.submit(_attempt, function, job)] = job
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                try:
                    result = future.result()
                except Exception as error:  # Dask reruns a dead worker's jobs, and gives up on one that keeps killing
                    result = VtliveError(f"the cluster could not run it: {type(error).__name__}: {error}")
                yield running.pop(future), result


def run_jobs(
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int | None = None, scheduler: str | None = None
) -> Generator[tuple[Job, Result | VtliveError]]:
    """Yield each job with its result, or its error, as it ends. Closing the generator stops the workers.

    The function must be importable and the jobs picklable, with absolute paths. A job runs again if its worker dies.
    One job, or one worker, runs in this process. A script that calls this needs `if __name__ == "__main__":`.
    """
    waiting = deque(jobs)
    workers = min(workers or usable_cores(), len(waiting), _MAX_WORKERS)
    if scheduler is not None:
        yield from _on_cluster(function, waiting, scheduler)
    elif workers <= 1:
        yield from ((job, _attempt(function, job)) for job in waiting)
    else:
        lost = yield from _on_cores(function, waiting, workers)
        lost = yield from _on_cores(function, lost, 1)  # alone, a job has all the memory
        for job in lost:
            yield job, VtliveError("its worker process died, twice; it may need more memory than there is")
