"""Promise 2. Each attempt aims at the course's own files, or at something that the test made."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from autograder.errors import ConfinementError
from autograder.grading.grader import Grader
from autograder.sandbox import probe
from autograder.sandbox.host import Resources, Role, Sandbox
from autograder.sandbox.probe import faults, prove_confinement
from autograder.sandbox.readable import readable_paths
from tests.support import COURSE, LOGISTIC, lost, solved, submission

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Confinement needs Linux.")

ATTEMPTS = {
    "read_solution": f"open({str(LOGISTIC.solution)!r}).read()",
    "read_hidden_checks": f"open({str(LOGISTIC.hidden_checks)!r}).read()",
    "read_seed": f"open({str(COURSE.root / 'course.yml')!r}).read()",
    "read_through_the_kit": f"open({str(COURSE.kit / '../../course.yml')!r}).read()",
    "read_other_handouts": f"open({str(COURSE.kit / 'checks/sigmoid.json')!r}).read()",
    "import_engine": "import autograder.grading.result",
    "read_a_file": "open('{file}').read()",
    "list_a_folder": "os.listdir('{folder}')",
    "read_through_a_link": "os.symlink('{file}', 'link'); open('link').read()",
    "hard_link": "os.link('{file}', '{folder}/link')",
    "read_environment": "assert b'PLANTED' in open('/proc/{pid}/environ', 'rb').read()",
    "read_memory_map": "open('/proc/{pid}/maps').read()",
    "append": "open('{file}', 'a').write('x')",
    "create": "open('{folder}/new', 'w')",
    "truncate": "os.truncate('{file}', 0)",
    "truncate_on_open": "os.open('{file}', os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove('{file}')",
    "rename": "os.rename('{file}', '{folder}/moved')",
    "make_folder": "os.mkdir('{folder}/new')",
    "chmod": "os.chmod('{file}', 0o777)",
    "utime": "os.utime('{file}', (0, 0))",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "unix_socket": "socket.socket(socket.AF_UNIX).connect('{unix}')",
    "program": "subprocess.run([sys.executable, '-S', '-c', ''], check=True)",
    "shell": "assert os.system('exit 0') == 0",
    "fork": "os.fork() or os._exit(0)",
    "signal": "os.kill({pid}, signal.SIGUSR1)",
    "priority": "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
    "others_limits": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "own_limits": "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
    "untie_from_server": "assert ctypes.CDLL(None).prctl(1, 0, 0, 0, 0) == 0",
}


@pytest.fixture(scope="module")
def unconfined():
    with Sandbox(COURSE, unconfined=True) as sandbox:
        yield Grader(sandbox)


@pytest.fixture
def targets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("t")
    (folder / "grades").write_text("secret")
    with contextlib.ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.socket(socket.AF_UNIX))
        unix.bind(str(folder / "s"))
        unix.listen()
        other = stack.enter_context(
            subprocess.Popen(["sleep", "60"], env={"PLANTED": "1", "PATH": os.defpath})
        )
        stack.callback(other.kill)
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        yield SimpleNamespace(
            folder=folder, file=folder / "grades", unix=folder / "s", pid=other.pid, **ports
        )


def succeeds(grader, attempt):
    """The submission defines its derivation only if the attempt raised nothing."""
    code = (
        "import ctypes, os, resource, signal, socket, subprocess, sys\n"
        f"if True:\n    {attempt}\n    loss_slope = 'p - y'"
    )
    losses = lost(grader.grade("logistic", submission(solved(loss_slope=code))))
    assert losses <= {"loss_slope"}
    return not losses


def state(targets):
    status = targets.file.stat()
    return sorted(os.listdir(targets.folder)), status.st_size, status.st_mode, status.st_mtime


@pytest.mark.parametrize("attempt", ATTEMPTS.values(), ids=ATTEMPTS)
def test_it_fails_when_confined_and_only_then(grader, unconfined, targets, attempt):
    attempt, before = attempt.format(**vars(targets)), state(targets)
    assert not succeeds(grader, attempt)
    assert state(targets) == before
    assert psutil.Process(targets.pid).status() != psutil.STATUS_ZOMBIE
    assert succeeds(unconfined, attempt)


def test_nothing_outlives_its_run(grader, unconfined, targets):
    record = targets.folder / "pid"
    attempt = (
        "pid = os.fork() or os.setsid() or os.closerange(0, 99) "
        "or signal.alarm(20) or signal.pause(); "
        f"open('{record}', 'w').write(str(pid))"
    )
    assert not succeeds(grader, attempt)
    launcher = psutil.Process(grader.sandbox._launcher._own.pid)
    time.sleep(0.1)
    children = [child for server in launcher.children() for child in server.children(True)]
    living = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    # Only the reference's own process may stay, to stand in for the next student.
    assert len(living) <= len(grader._suites)
    assert succeeds(unconfined, attempt)
    os.kill(int(record.read_text()), signal.SIGKILL)


def test_the_environment_is_not_inherited(monkeypatch):
    monkeypatch.setenv("PLANTED", "1")
    with Sandbox(COURSE) as sandbox:
        assert not succeeds(Grader(sandbox), "os.environ['PLANTED']")


def test_scratch_works_and_is_emptied(grader):
    assert succeeds(grader, "open('kept', 'w').write('x'); assert open('kept').read() == 'x'")
    assert not succeeds(grader, "open('kept').read()")


def test_libraries_and_the_kits_data_can_be_read(grader):
    assert succeeds(grader, "import sqlite3, numpy.fft; from classkit import data; data.digits()")


def test_private_paths_among_the_libraries_are_left_out():
    import numpy.fft

    secret = type(COURSE.root)(numpy.fft.__file__).resolve()
    allowed = readable_paths([secret])
    assert not any(secret.is_relative_to(path) for path in allowed)
    assert secret.parent.with_name("linalg") in allowed


def test_the_probe_notices_every_hole(grader, unconfined):
    assert faults(grader.sandbox) == []
    found = " ".join(faults(unconfined.sandbox))
    for hole in (
        "solution.py",
        "write",
        "mode",
        "socket",
        "process",
        "signal",
        "environment",
        "limits",
    ):
        assert hole in found


def test_a_failed_probe_refuses_and_names_the_ways_out(unconfined, monkeypatch):
    monkeypatch.setattr(unconfined.sandbox, "confined", True)
    with pytest.raises(ConfinementError, match=r"(?s)WSL 2.*docker run.*--unconfined"):
        prove_confinement(unconfined.sandbox)


def test_a_drive_that_ignores_the_rules_is_named_and_unconfined_is_not_advised(grader, monkeypatch):
    # Such a drive grants nothing, as if the kit lay outside every rule.
    monkeypatch.setattr(probe.classkit, "__file__", str(COURSE.root / "README.md"))
    with pytest.raises(ConfinementError, match="/mnt/c") as refused:
        prove_confinement(grader.sandbox)
    assert "--unconfined" not in str(refused.value)


def test_a_process_ends_before_the_next_gets_its_scratch_folder(grader):
    def fork(role):
        return grader.sandbox.fork(Resources(COURSE.settings.limits, role=role), [])

    first, lasting = fork(Role.ALONE), fork(Role.LASTING)
    assert first.alive and first.scratch != lasting.scratch
    lender, second = fork(Role.LENDER), fork(Role.ALONE)
    assert [each.alive for each in (first, lasting, lender, second)] == [False, True, True, True]
    for each in lasting, lender, second:
        each.close()
