"""Serve a small notebook of our own in the fork server, before any child is forked.

Python and NumPy fill their caches on first use. Every child would otherwise do that again, and copy
each page that it wrote to.
"""

import socket
import sys

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.child import Child
from classkit.calling import Outcome
from classkit.plain import MAX_BYTES, pack
from classkit.reading.cells import Cell
from classkit.reading.program import Names, steps_of
from classkit.reading.runnable import runnables_of

# Python specialises a function after eight calls.
TIMES = 9
NOTEBOOK = """
import numpy as np
text = "1 + x"
def answer(X, w):
    with np.errstate(all="ignore"):
        p = np.where(X @ w >= 0, 1 / (1 + np.exp(-np.asarray(X @ w, dtype=float))), w.clip(0, 1))
    total = np.sum(np.log(np.abs(p) + 1)) - np.mean(p**2) + np.dot(w, w) * X[0, 0]
    return np.column_stack([p, np.zeros_like(p)]).T.copy(), float(total), [total, len(p)]
"""


def rehearse() -> None:
    requests: list[wire.Request] = [
        wire.Begin(Names({"answer": "function", "text": "text"}), 1, MAX_BYTES),
        *map(wire.Run, runnables_of(steps_of([Cell(True, NOTEBOOK, "")]))),
        wire.Finish(),
        wire.Call("answer", [pack(np.eye(2)), pack(np.ones(2))], begins="answer"),
        wire.Call("text", [], operation="value"),
    ]
    main = sys.modules["__main__"]
    for _ in range(TIMES):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            # An outcome that nobody asked for ends the child's work.
            ours.sendall(wire.frame(requests) + wire.frame(Outcome()))
            Child(theirs.fileno()).serve()
    sys.modules["__main__"] = main
