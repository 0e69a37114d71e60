"""A run that is cut short, with the real engine and a submission that is still looping."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from autograder.demo.notebooks import as_bytes
from tests.support import autograder, solved

LOOP = "import os\ndef sigmoid(z):\n    while os.path.exists({!r}): pass"


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def is_looping(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return sum(process.cpu_times()[:2]) > 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_nothing_is_left_behind_and_the_next_run_finishes(tmp_path, how):
    work, scratch = tmp_path / "class", tmp_path / "scratch"
    work.mkdir()
    scratch.mkdir()
    (go_on := tmp_path / "go on").touch()
    for name, notebook in (("a", solved()), ("b", solved(sigmoid=LOOP.format(str(go_on))))):
        (work / f"{name}.ipynb").write_bytes(as_bytes(notebook))
    arguments = ["grade", "logistic", work, "--out", tmp_path / "out", "--jobs", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "autograder", *arguments],
        env=os.environ | {"TMPDIR": str(scratch)},
        # A shell starts background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as run:
        family = []
        while len(family) < 5 or not is_looping(max(family, key=psutil.Process.create_time)):
            assert run.poll() is None
            time.sleep(0.1)
            family = list(filter(is_running, psutil.Process(run.pid).children(recursive=True)))
        run.send_signal(how)
    deadline = time.monotonic() + 30
    while any(map(is_running, family)):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert list(scratch.iterdir()) == []
    go_on.unlink()
    again = autograder(*arguments).stdout
    assert "Graded 1 now" in again
    assert "2 graded" in again
