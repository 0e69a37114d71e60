"""Start fork servers, and ask them for confined processes."""

import contextlib
import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Self

import msgspec

from autograder.course.layout import Course, packaged_course
from autograder.course.settings import Limits
from autograder.sandbox import wire
from autograder.sandbox.launcher import Launcher, is_open, launcher_of_servers, refusal
from autograder.sandbox.process import Process
from autograder.sandbox.scratch import SCRATCH, SOLUTIONS_SCRATCH
from classkit.plain import MAX_BYTES

CLOSING_SECONDS = 10


def secrets_of(course: Course) -> list[Path]:
    """The parts of this course, and of the packaged one, that students must not see."""
    parts = ("course.yml", "solutions", "tests/hidden", ".git")
    return [root / part for root in {course.root, packaged_course()} for part in parts]


class Role(Enum):
    """Which other processes one may meet, since files could carry anything between them."""

    # It runs until the next process is given the scratch folder.
    ALONE = auto()
    # It holds objects of the solution's for the next process, and shares the folder with that.
    LENDER = auto()
    # It serves one submission after another, so it has a folder that none of them can reach.
    LASTING = auto()


@dataclass(frozen=True)
class Resources:
    """What one assignment's code gets in the sandbox."""

    limits: Limits
    files: wire.Files | None = None
    # The libraries that its solution imports.
    modules: tuple[str, ...] = ()
    # Of one value that comes back.
    max_bytes: int = MAX_BYTES
    # Loaded for any code: a check may pass a table or an Axes to an answer that imports nothing.
    always_loaded: tuple[str, ...] = ()
    role: Role = Role.ALONE


class ForkServer:
    """Starts loading at once. Only the first fork waits for it."""

    def __init__(self, launcher: Launcher, setup: wire.Setup) -> None:
        self._control = launcher.start()
        with contextlib.suppress(ConnectionError):
            self._control.sendall(wire.frame(setup))
        self._ready: wire.Ready | None = None
        self._children: list[Process] = []

    @property
    def ready(self) -> wire.Ready:
        if self._ready is None:
            message = b""
            with contextlib.suppress(ConnectionError):
                message = self._control.recv(2**16)
            lost = wire.Ready(problem="the fork server did not start")
            self._ready = msgspec.msgpack.decode(message, type=wire.Ready) if message else lost
        if self._ready.problem:
            raise refusal(self._ready.problem)
        return self._ready

    @property
    def alive(self) -> bool:
        return is_open(self._control)

    def fork(self, resources: Resources, modules: list[str], core: int | None) -> Process:
        limits = resources.limits
        name = SOLUTIONS_SCRATCH if resources.role is Role.LASTING else SCRATCH
        scratch = os.path.join(self.ready.folder, name)
        finished = [child.pid for child in self._children if not child.alive]
        self._children = [child for child in self._children if child.alive]
        ours, theirs = socket.socketpair()
        with theirs:
            request = wire.Fork(
                modules, limits.memory_mb, limits.scratch_mb, resources.files, name, finished, core
            )
            socket.send_fds(self._control, [wire.frame(request)], [theirs.fileno()])
        (pid,) = wire.HEADER.unpack(self._control.recv(wire.HEADER.size))
        self._children.append(Process(pid, ours, scratch, limits, resources.max_bytes))
        return self._children[-1]

    def close(self) -> None:
        for child in self._children:
            child.close()
        # The server tidies up when it sees the end of its input, and its socket closes after that.
        with self._control, contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
            self._control.settimeout(CLOSING_SECONDS)
            while self._control.recv(2**16):
                pass


class Sandbox:
    """One worker's fork servers: a lean one, and one for work that needs heavy libraries."""

    def __init__(
        self,
        course: Course,
        private: Sequence[Path] = (),
        unconfined: bool = False,
        launcher: Launcher | None = None,
    ) -> None:
        self.course, self.confined = course, not unconfined
        self.private = [path.resolve() for path in (*secrets_of(course), *private)]
        self._setup = wire.Setup(str(course.kit), list(map(str, self.private)), self.confined)
        self._servers: dict[bool, ForkServer] = {}
        self._launcher = launcher
        self._alone: Process | None = None
        # The one that the worker is pinned to.
        self.core: int | None = None
        self.server()

    def server(self, heavy: bool = False) -> ForkServer:
        if heavy not in self._servers:
            if not (self._launcher and self._launcher.alive):
                self._close_launcher()
                self._launcher = launcher_of_servers()
            self._servers[heavy] = ForkServer(self._launcher, self._setup)
        return self._servers[heavy]

    def fork(self, resources: Resources, modules: list[str]) -> Process:
        if self._alone and resources.role is not Role.LASTING:
            self._alone.close()
        process = self.server(heavy=bool(modules)).fork(resources, modules, self.core)
        if resources.role is Role.ALONE:
            self._alone = process
        return process

    @property
    def intact(self) -> bool:
        """False if a server was killed from outside, which looks like a child's crash."""
        return all(server.alive for server in self._servers.values())

    def close(self) -> None:
        """End every process. A later fork starts afresh."""
        while self._servers:
            self._servers.popitem()[1].close()
        self._close_launcher()

    def _close_launcher(self) -> None:
        if self._launcher:
            self._launcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
