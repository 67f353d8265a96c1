import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from vtlive.cli import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
JOBS = Path(__file__).with_name("pool_jobs.py")


def until(condition):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.005)


@contextmanager
def started(folder, *arguments, hang_up=signal.SIG_DFL):
    """Python in a process group of its own, as a shell starts it. A test runner may be ignoring these signals."""
    before = {signal.SIGINT: signal.default_int_handler, signal.SIGHUP: hang_up}
    before = {number: signal.signal(number, handler) for number, handler in before.items()}
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stderr=subprocess.PIPE, process_group=0)
    for number, handler in before.items():
        signal.signal(number, handler)
    with process:
        try:
            yield process
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)


def errors_once_all_have_ended(process):
    """Every worker holds the pipe of standard error open for as long as it lives."""
    return process.communicate(timeout=60)[1].decode()


@pytest.mark.parametrize(
    ("send", "name", "moment"),
    [
        (os.kill, "SIGTERM", "working"),
        (os.kill, "SIGKILL", "working"),
        (os.killpg, "SIGHUP", "working"),
        (os.killpg, "SIGINT", "working"),
        (os.kill, "SIGKILL", "starting"),
        (os.killpg, "SIGINT", "starting"),
    ],
)
def test_no_worker_and_no_partial_file_outlives_a_batch(tmp_path, send, name, moment):
    with started(tmp_path, JOBS, "2") as process:
        if moment == "working":
            until(lambda: len(list(tmp_path.iterdir())) == 2)
        else:
            until(lambda: len(psutil.Process(process.pid).children()) == 3)  # with Python's resource tracker
            time.sleep(0.05)
        send(process.pid, getattr(signal, name))
        assert errors_once_all_have_ended(process) == ""
    assert not list(tmp_path.iterdir())


def test_a_lone_job_stops_too_but_not_for_a_hang_up_under_nohup(tmp_path):
    with started(tmp_path, JOBS, "1", hang_up=signal.SIG_IGN) as process:
        until(lambda: list(tmp_path.iterdir()))
        process.send_signal(signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.terminate()
        assert (errors_once_all_have_ended(process), process.returncode) == ("", -signal.SIGTERM)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_command_removes_its_partial_file_or_else_the_next_one_does(tmp_path, name):
    (tmp_path / "long.pho").write_text("a 100\nm 100\n" * 5000)
    (tmp_path / "short.pho").write_text("a 100\n")
    out = tmp_path / "out"
    with started(tmp_path, "-m", "vtlive", "replay", "long.pho", "--out", out, "--format", "csv") as process:
        until(lambda: list(out.glob("*")))
        process.send_signal(getattr(signal, name))
        assert errors_once_all_have_ended(process) == ""
    assert len(list(out.iterdir())) == (name == "SIGKILL")
    with pytest.raises(SystemExit):
        main(["replay", str(tmp_path / "short.pho"), "--out", str(out)])
    assert [path.name for path in out.iterdir()] == ["short.npz"]
