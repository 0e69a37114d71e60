"""A real Dask scheduler, two workers and a real PostgreSQL, all on this machine."""

import contextlib
import json
import os
import subprocess
import sys
import time

import psutil
import pytest
import sqlalchemy as sql

from autograder.demo.notebooks import as_bytes
from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.database import URL_VARIABLE
from autograder.grading.cluster import ClusterPool
from tests.support import COURSE, FULL, WRITER, autograder, solved, submission

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SIZE = 60


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and its workers' processes."""
    contact = tmp_path / "scheduler.json"
    with contextlib.ExitStack() as stack:

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", contact]
            environment = os.environ | {"TMPDIR": str(tmp_path)}
            process = subprocess.Popen(
                [*command, *LOOPBACK], env=environment, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        yield json.loads(contact.read_text())["address"], workers


def results(out):
    return {path.name: path.read_text() for path in (out / "logistic/results").iterdir()}


def is_grading(worker):
    """A worker's third generation of children runs student code."""
    launchers = psutil.Process(worker.pid).children()
    with contextlib.suppress(psutil.NoSuchProcess):
        return any(server.children() for each in launchers for server in each.children())


def test_results_equal_the_local_ones_though_a_worker_is_killed(cluster, postgres, tmp_path):
    (address, workers), work, url = cluster, tmp_path / "class", postgres()
    work.mkdir()
    for student, answers in WRITER.class_of(SIZE):
        (work / f"{student}.ipynb").write_bytes(as_bytes(WRITER.notebook(answers)))
    assert autograder("grade", "logistic", work, "--out", tmp_path / "local").returncode == 0

    arguments = ["grade", "logistic", work, "--out", tmp_path / "remote", "--cluster", address]
    command, environment = (
        [sys.executable, "-m", "autograder", *arguments],
        os.environ | {URL_VARIABLE: url},
    )
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as run:
        wait_for(lambda: all(map(is_grading, workers)))
        left_behind = psutil.Process(workers[0].pid).children(recursive=True)
        assert run.poll() is None
        workers[0].kill()
    assert run.returncode == 0
    assert len(results(tmp_path / "remote")) == SIZE
    assert results(tmp_path / "remote") == results(tmp_path / "local")
    assert not (tmp_path / "remote/gradebook.db").exists()
    with sql.create_engine(url, poolclass=sql.NullPool).connect() as db:
        assert db.scalar(sql.select(sql.func.count()).select_from(schema.record.results)) == SIZE
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(left_behind, 0)[1])


def test_the_scheduler_is_out_of_reach_and_another_version_is_refused(cluster):
    address, _ = cluster
    port = int(address.rpartition(":")[2])
    reaching = solved(f"import socket\nsocket.create_connection(('127.0.0.1', {port}))")
    with ClusterPool(COURSE, address) as pool:
        result = pool.submit("logistic", submission(reaching)).result()
        assert result.score == FULL
        assert "PermissionError" in result.notes[0]
        pool._fingerprints["logistic"] = "of another version"
        with pytest.raises(UserError, match="another version"):
            pool.warm(["logistic"])
