"""Grade on every core. Each worker is a process with a sandbox of its own."""

import contextlib
import itertools
import os
import queue
import socket
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

import msgspec

from autograder.course.layout import Course
from autograder.errors import UserError
from autograder.grading.result import Result, ungraded
from autograder.intake.submission import Submission
from autograder.sandbox.launcher import Launcher, launcher_of_servers

# Otherwise glibc keeps freed blocks of up to 32 MB, which is the size of a large table's columns.
SMALL_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(2**22), "MALLOC_TRIM_THRESHOLD_": str(2**24)}
# Submissions held in memory for each worker, so that none waits for the next to be read.
QUEUED_PER_WORKER = 3
LULL_SECONDS = 0.1
decode = msgspec.msgpack.Decoder(Result | None).decode


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Worker:
    def __init__(
        self, launcher: Launcher, servers: Launcher, arguments: tuple[Course, Sequence[Path], bool]
    ) -> None:
        self.core: int | None = None
        self._lifeline, theirs = socket.socketpair()
        with theirs:
            self._connection = Connection(launcher.start(theirs, servers.control).detach())
        with contextlib.suppress(ConnectionError):
            self._connection.send(arguments)

    def ask(self, assignment: str, submission: Submission | None) -> Any:
        self._connection.send((assignment, submission, self.core))
        if isinstance(reply := self._connection.recv(), UserError):
            raise reply
        return decode(reply)

    def dismiss(self) -> None:
        self._lifeline.close()

    def close(self) -> None:
        self.dismiss()
        self._connection.close()


class Pool:
    """Grades submissions somewhere. A subclass says where, in `submit`."""

    jobs: int

    def submit(self, assignment: str, submission: Submission) -> Future[Result]:
        raise NotImplementedError

    def warm(self, assignments: Iterable[str]) -> None:
        """Start every worker and load these checks. Call it before the first `submit`."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def grade(
        self,
        assignment: str,
        submissions: Iterable[Submission],
        lull: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[Submission, Result]]:
        """Each submission with its result, as they finish. Only a few are held at a time.

        `lull` is called while nothing finishes, so that no result waits on a slow one to be saved.
        """
        waiting = iter(submissions)
        running: dict[Future[Result], Submission] = {}
        while True:
            for submission in itertools.islice(
                waiting, QUEUED_PER_WORKER * self.jobs - len(running)
            ):
                running[self.submit(assignment, submission)] = submission
            if not running:
                return
            while not (done := wait(running, LULL_SECONDS, FIRST_COMPLETED).done):
                lull()
            for future in done:
                yield running.pop(future), future.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class GraderPool(Pool):
    """`private` names the gradebook and the submissions, which student code must not reach.

    The checks of the assignment `first` are loaded at once, while the caller gathers the work.
    """

    def __init__(
        self,
        course: Course,
        *,
        jobs: int | None = None,
        private: Sequence[Path] = (),
        unconfined: bool = False,
        first: str = "",
    ) -> None:
        self.jobs = jobs or cores()
        self._course, self._arguments = course, (course, tuple(private), unconfined)
        self._threads = ThreadPoolExecutor(self.jobs)
        self._lock, self._closed = threading.Lock(), False
        self._workers: list[Worker] = []
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._launchers: list[Launcher] = []
        # One starts now. The others start when there is work for them.
        self._idle.put(self._start())
        if first:
            # Whatever goes wrong will do so again for the first submission, and be reported then.
            self._threads.submit(self._ask, first, None)

    def _start(self, afresh: bool = False) -> Worker:
        with self._lock:
            if self._closed:
                raise CancelledError
            # Whatever ended a worker may have ended the launchers too.
            if afresh or not self._launchers:
                for launcher in self._launchers:
                    launcher.control.close()
                kinds = {each.kind for each in self._course.settings.assignments.values()}
                of_workers = Launcher.of(
                    "autograder.grading.worker", os.environ | SMALL_HEAP, *kinds
                )
                self._launchers += of_workers, launcher_of_servers()
            self._workers.append(Worker(self._launchers[-2], self._launchers[-1], self._arguments))
            if len(self._workers) == self.jobs == cores() and hasattr(os, "sched_getaffinity"):
                for worker, core in zip(self._workers, os.sched_getaffinity(0), strict=True):
                    worker.core = core
            return self._workers[-1]

    def _ask(self, assignment: str, submission: Submission | None) -> Any:
        """A worker's reply, or None if two in turn died. The first may be nobody's fault."""
        for attempt in range(2):
            worker = None
            with contextlib.suppress(queue.Empty):
                worker = None if attempt else self._idle.get_nowait()
            worker = worker or self._start(afresh=attempt > 0)
            try:
                reply = worker.ask(assignment, submission)
            except (EOFError, OSError):
                worker.close()
                continue
            except UserError:
                self._idle.put(worker)
                raise
            self._idle.put(worker)
            return reply
        return None

    def _grade(self, assignment: str, submission: Submission) -> Result:
        graded = self._course.assignment(assignment)
        result: Result | None = self._ask(assignment, submission)
        return result or ungraded(graded, submission, "grader_error", "its worker died")

    def submit(self, assignment: str, submission: Submission) -> Future[Result]:
        return self._threads.submit(self._grade, assignment, submission)

    def warm(self, assignments: Iterable[str]) -> None:
        while len(self._workers) < self.jobs:
            self._idle.put(self._start())
        names = list(assignments)
        list(self._threads.map(lambda w: [w.ask(name, None) for name in names], self._workers))

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.dismiss()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()
        for launcher in self._launchers:
            launcher.close()
