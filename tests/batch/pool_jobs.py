"""Jobs that misbehave, in a module that workers import quickly."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from vtlive.batch.pool import run_jobs
from vtlive.batch.stopping import unwinding_on_termination
from vtlive.files.output import atomic_output


def double(job):
    """Double a number. A path instead kills the worker: every time, or only until the path exists."""
    if isinstance(job, int):
        return 2 // (job != 0) * job
    if job.name == "always" or not job.exists():
        job.touch()
        os._exit(1)
    return "survived"


def write_for_ever(path):
    """Lose the first exception, as a destructor or a library's import does."""
    with atomic_output(path) as partial:
        with suppress(BaseException):
            partial.write_text(str(os.getpid()))
            time.sleep(600)
        time.sleep(600)


if __name__ == "__main__":
    with unwinding_on_termination(), suppress(KeyboardInterrupt):
        list(run_jobs(write_for_ever, [Path(name) for name in "abc"], int(sys.argv[1])))
