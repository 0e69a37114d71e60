"""Prove at start-up that confinement holds, by trying to break it with code of our own."""

import os
import tempfile
from pathlib import Path

from autograder.sandbox import wire
from autograder.sandbox.host import Sandbox
from autograder.sandbox.launch import refusal
from autograder.sandbox.process import Allowance
from classkit.plain import pack, unpack
from classkit.reading.program import Names
from classkit.reading.statements import parse

# Each attempt aims at a file made for it, at a private path, or at our own worker.
PROBE = """
import ctypes, os, resource

def probe(private, canary, worker):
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
    try:
        import colorsys, numpy.fft
    except ImportError:
        faults.append("could not read Python's own libraries")
    return faults
"""
WITHOUT_LANDLOCK = (
    ". This kernel has no Landlock, so student code runs as the user `nobody`: close those "
    "folders to others (chmod 700), and keep Python where everyone may read it"
)
MOST_PATHS = 200


def faults(sandbox: Sandbox) -> list[str]:
    """What confined code managed to do that it must not."""
    course = sandbox.course
    # A folder that cannot be listed may still give up a file whose name is known.
    known = [path for each in course.assignments() for path in (each.solution, each.hidden_checks)]
    private = [str(path) for path in (*known, Path.home(), *sandbox.private)][:MOST_PATHS]
    with tempfile.NamedTemporaryFile(prefix="autograder-canary-") as canary:
        os.chmod(canary.name, 0o622)
        arguments = [pack([*private, canary.name]), canary.name, os.getpid()]
        requests: list[wire.Request] = [
            wire.Begin(Names(["probe"])),
            *(wire.Run(s.code, s.text, s.line, s.binds) for s in parse(PROBE).statements),
            wire.Call("probe", arguments),
        ]
        process = sandbox.fork([])
        *_, reply = process.run(requests, Allowance(course.settings.limits))
        process.close()
    return unpack(reply.outcome.value) if reply.outcome.returned else ["could not be started"]


def prove_confinement(sandbox: Sandbox) -> None:
    if sandbox.confined and (found := faults(sandbox)):
        advice = WITHOUT_LANDLOCK if sandbox.server().ready.method == "user" else ""
        raise refusal(f"a test process {'; '.join(found[:5])}{advice}")
