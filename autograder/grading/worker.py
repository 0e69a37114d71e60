"""A worker process: it grades what its pool sends, and ends when the pool's process does."""

import contextlib
import gc
import os
import signal
import socket
import sys
import threading
from multiprocessing.connection import Connection

import msgspec

from autograder.errors import UserError
from autograder.grading.grader import Grader, suite_loader
from autograder.grading.worker_limits import IN_A_WORKER, free_large_values
from autograder.sandbox.host import Sandbox
from autograder.sandbox.launcher import Launcher, fork_on_request, pin


def _end_with(lifeline: socket.socket) -> None:
    lifeline.recv(1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def serve(channel: socket.socket, lifeline: socket.socket, servers: socket.socket) -> None:
    """The pool never writes to the `lifeline`. It closes it, to stop work that is under way."""
    pool, tidying = Connection(channel.detach()), contextlib.ExitStack()

    def end(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        tidying.close()
        os._exit(0)

    signal.signal(signal.SIGTERM, end)
    threading.Thread(target=_end_with, args=[lifeline], daemon=True).start()
    IN_A_WORKER.set()
    with contextlib.suppress(EOFError, ConnectionError):
        course, private, unconfined = pool.recv()
        sandbox = tidying.enter_context(Sandbox(course, private, unconfined, Launcher(servers)))
        grader, prepared = Grader(sandbox), set()
        tidying.callback(grader.close)
        while True:
            assignment, submission, sandbox.core = pool.recv()
            pin(sandbox.core)
            try:
                if assignment not in prepared:
                    grader.prepare(assignment)
                    prepared.add(assignment)
                    gc.freeze()
                pool.send(
                    msgspec.msgpack.encode(submission and grader.grade(assignment, submission))
                )
            except UserError as error:
                pool.send(error)
            free_large_values()
    end()


if __name__ == "__main__":
    # Most of what a worker holds stays alive, so frequent sweeps find nothing.
    gc.set_threshold(100_000)
    for kind in sys.argv[2:]:
        suite_loader(kind)
    gc.freeze()
    fork_on_request(serve)
