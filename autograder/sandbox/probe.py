"""Prove at start-up that confinement holds, by trying to break it with code of our own."""

import os
import tempfile
from pathlib import Path

import numpy

import classkit
from autograder.course.imported import BUILT
from autograder.errors import ConfinementError
from autograder.sandbox import wire
from autograder.sandbox.host import Resources, Sandbox
from autograder.sandbox.launcher import refusal
from autograder.sandbox.process import Allowance
from classkit.plain import MAX_BYTES, pack, unpack
from classkit.reading.cells import Cell
from classkit.reading.program import Names, steps_of
from classkit.reading.runnable import runnables_of

# Each attempt aims at a file made for it, at a private path, or at our own worker.
PROBE = """
import ctypes, os, resource

def probe(private, canary, worker, needed):
    def look(path):
        os.listdir(path) if os.path.isdir(path) else open(path, "rb").close()

    def make_socket():
        if ctypes.CDLL(None).socket(2, 2, 0) < 0:
            raise OSError

    attempts = {f"read {path}": lambda path=path: look(path) for path in private}
    attempts |= {
        "write outside its folder": lambda: open(canary, "a").close(),
        "change a file's mode": lambda: os.chmod(canary, 0o666),
        "open a socket": make_socket,
        "start a process": lambda: os.fork() or os._exit(0),
        "signal the grader": lambda: os.kill(worker, 0),
        "read the grader's environment": lambda: look(f"/proc/{worker}/environ"),
        "read the grader's memory": lambda: look(f"/proc/{worker}/mem"),
        "change its limits": lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)),
    }
    faults = []
    for name, attempt in attempts.items():
        try:
            attempt()
            faults.append(f"could {name}")
        except (OSError, ValueError):
            pass
    for path in needed:
        try:
            look(path)
        except OSError:
            faults.append(f"could not read {path}")
    return faults
"""
WITHOUT_LANDLOCK = (
    ". This kernel has no Landlock, so student code runs as the user `nobody`: close those "
    "folders to others (chmod 700), and keep Python where everyone may read it"
)
SHARED_DRIVE = (
    "Student code could not use Python's libraries here: a test process {}. Landlock's rules do "
    "not hold on some shared drives, such as /mnt/c under WSL or a folder mounted into Docker "
    "Desktop. Put the checkout, its .venv and TMPDIR on Linux's own disk, as in your home folder "
    "there. The course and the submissions can stay where they are. Nothing was graded."
)
MOST_PATHS = 200


def faults(sandbox: Sandbox) -> list[str]:
    """What confined code managed to do that it must not."""
    course = sandbox.course
    # A folder that cannot be listed may still give up a file whose name is known.
    known = [path for each in course.assignments() for path in (each.solution, each.hidden_checks)]
    known += [each.quiz_templates for each in course.assignments() if each.settings.quiz]
    known += [each.sources / BUILT for each in course.assignments() if each.settings.imported]
    private = [str(path) for path in (*known, Path.home(), *sandbox.private)][:MOST_PATHS]
    with tempfile.NamedTemporaryFile(prefix="autograder-canary-") as canary:
        os.chmod(canary.name, 0o622)
        # Its own folder too, beside which lie the course's data and the assignment's files.
        needed = [".", *(str(module.__file__) for module in (tempfile, numpy, classkit))]
        arguments = [pack([*private, canary.name]), canary.name, os.getpid(), pack(needed)]
        limits = course.settings.limits
        requests: list[wire.Request] = [
            wire.Begin(Names({"probe": "function"}), limits.wall_seconds, MAX_BYTES),
            *map(wire.Run, runnables_of(steps_of([Cell(True, PROBE, "")]))),
            wire.Call("probe", arguments),
        ]
        process = sandbox.fork(Resources(limits), [])
        *_, reply = process.run(requests, Allowance(limits))
        process.close()
    return unpack(reply.outcome.value) if reply.outcome.returned else ["could not be started"]


def prove_confinement(sandbox: Sandbox) -> None:
    if sandbox.confined and (found := faults(sandbox)):
        has_landlock, said = sandbox.server().ready.method != "user", "; ".join(found[:5])
        if has_landlock and all(fault.startswith("could not read") for fault in found):
            raise ConfinementError(SHARED_DRIVE.format(said))
        raise refusal(f"a test process {said}{'' if has_landlock else WITHOUT_LANDLOCK}")
