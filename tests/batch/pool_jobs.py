"""Jobs that misbehave, in a module that workers import quickly."""

import os


def double(job):
    """Double a number. A path instead kills the worker: every time, or only until the path exists."""
    if isinstance(job, int):
        return 2 // (job != 0) * job
    if job.name == "always" or not job.exists():
        job.touch()
        os._exit(1)
    return "survived"
