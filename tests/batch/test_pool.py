import os
import subprocess
import sys
from pathlib import Path

import pytest
from annotation_samples import SAMPLES
from pool_jobs import double

from vtlive.batch.pool import run_jobs
from vtlive.errors import VtliveError


@pytest.mark.parametrize("workers", [1, 2])
def test_a_failing_job_leaves_the_others_alone(workers):
    results = dict(run_jobs(double, range(20), workers))
    assert "ZeroDivisionError" in str(results.pop(0))
    assert results == {job: 2 * job for job in range(1, 20)}


def test_only_a_job_that_keeps_killing_its_worker_fails(tmp_path):
    jobs = [1, tmp_path / "always", *range(2, 20), tmp_path / "once"]
    results = list(run_jobs(double, jobs, 2))
    assert len(results) == len(jobs)
    assert [job for job, result in results if isinstance(result, VtliveError)] == [tmp_path / "always"]
    assert dict(results)[tmp_path / "once"] == "survived"


def test_a_cluster_finishes_the_work_of_a_killed_worker(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", local_directory=tmp_path
    ) as cluster:
        results = dict(run_jobs(double, [tmp_path / "once", *range(1, 20)], scheduler=cluster.scheduler_address))
        assert results == {tmp_path / "once": "survived", **{job: 2 * job for job in range(1, 20)}}

        for name in ("a.pho", "b.pho"):
            (tmp_path / name).write_text(SAMPLES["mbrola.pho"])
        command = ["-m", "vtlive", "replay", "*.pho", "--out", "out", "--scheduler", cluster.scheduler_address]
        subprocess.run([sys.executable, *command], cwd=tmp_path, check=True)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.npz", "b.npz"]


@pytest.mark.parametrize("address", ["nonsense://", "127.0.0.1"])
def test_a_malformed_scheduler_address_is_refused_before_a_client_is_made(monkeypatch, address):
    monkeypatch.delattr(pytest.importorskip("distributed"), "Client")
    with pytest.raises(VtliveError, match="no Dask scheduler"):
        list(run_jobs(double, [1], scheduler=address))
