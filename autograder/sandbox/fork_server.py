"""The fork server: a fresh interpreter that never sees a solution, a check or a submission."""

import contextlib
import ctypes
import functools
import gc
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.course.kit import use_kit
from autograder.sandbox import child, child_environment
from autograder.sandbox.launcher import fork_on_request, pin
from autograder.sandbox.libraries import ALWAYS, load, postpone
from autograder.sandbox.rehearsal import rehearse
from autograder.sandbox.scratch import SCRATCH, SOLUTIONS_SCRATCH, empty, link_files
from autograder.sandbox.wire import HEADER, Files, Fork, Ready, Setup, encode

T = TypeVar("T")
LIBC = ctypes.PyDLL(None)


class ServerFolder:
    """The server's own folder. What children read is copied here, since Landlock's rules do not
    hold on every shared drive on which a course may lie."""

    def __init__(self, folder: Path, setup: Setup) -> None:
        self.path, self._setup, self.kit = folder, setup, folder / "classkit"
        for name in SCRATCH, SOLUTIONS_SCRATCH:
            (folder / name).mkdir()
        if Path(setup.kit).is_dir():
            # The public checks hold every handout, released or not.
            left_out = shutil.ignore_patterns("checks", "__pycache__")
            shutil.copytree(setup.kit, self.kit, ignore=left_out, copy_function=shutil.copyfile)
        self.copy_of = functools.cache(self._copy_of)
        self.confinement = functools.cache(self._confinement)

    def _copy_of(self, files: Files) -> Path:
        copy = Path(tempfile.mkdtemp(dir=self.path))
        for name in files.names:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(files.folder, name), copy / name)
        return copy

    def _confinement(self, files: Files | None, scratch: str) -> tuple[str, Callable[[Fork], None]]:
        """The method, and what each child does to itself first."""
        if sys.platform != "linux":
            if self._setup.confined:
                raise OSError("this system is not Linux")
            return "none", lambda request: None
        from autograder.sandbox.jail import Jail, limit

        if not self._setup.confined:
            return "none", limit
        given = [self.kit, *([self.copy_of(files)] if files else [])]
        jail = Jail(self._setup, self.path / scratch, given)
        if jail.method == "user":
            for path in (self.path, *self.path.rglob("*")):
                path.chmod(0o711 if path == self.path else 0o755)
        return jail.method, jail.enter


def _fork() -> int:
    """`os.fork` repairs what other threads leave behind, for which a child copies 200 pages."""
    pid: int = LIBC.fork() if threading.active_count() == 1 else os.fork()
    if pid < 0:
        raise ChildProcessError("no process could be started")
    return pid


def _reap(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def _receive(control: socket.socket, kind: type[T]) -> tuple[T, list[int]] | None:
    header, channels, *_ = socket.recv_fds(control, HEADER.size, 1)
    if not header:
        return None
    body = control.recv(HEADER.unpack(header)[0], socket.MSG_WAITALL)
    return msgspec.msgpack.decode(body, type=kind), channels


def serve(control: socket.socket, folder: ServerFolder) -> None:
    use_kit(folder.kit)
    load(["classkit.data"])
    try:
        method, _ = folder.confinement(None, SCRATCH)
    except (OSError, RuntimeError) as error:
        control.sendall(encode(Ready(problem=str(error))))
        return
    child_environment.prepare()
    control.sendall(encode(Ready(str(folder.path), method)))
    children: set[int] = set()
    rehearsed_with = 0
    try:
        while received := _receive(control, Fork):
            request, (channel,) = received
            pin(request.core)
            for pid in request.reap:
                children.remove(pid)
                _reap(pid)
            scratch = folder.path / request.scratch
            child_environment.work_in(scratch)
            empty(str(scratch))
            if request.files:
                link_files(scratch, folder.copy_of(request.files))
            _, confine = folder.confinement(request.files, request.scratch)
            load(request.modules)
            if len(sys.modules) != rehearsed_with:
                rehearse()
                rehearsed_with = len(sys.modules)
            child_environment.seed_numpy()
            # A collection in the child would otherwise copy every page that it scans.
            gc.freeze()
            if (pid := _fork()) == 0:
                try:
                    control.close()
                    confine(request)
                    child.serve(channel)
                finally:
                    os._exit(1)
            children.add(pid)
            os.close(channel)
            control.sendall(HEADER.pack(pid))
    finally:
        for pid in children:
            _reap(pid)


def run(control: socket.socket) -> None:
    # There is tidying up to do, so the server ends only when its socket closes.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    folder = Path(tempfile.mkdtemp(prefix="autograder-"))
    try:
        with contextlib.suppress(ConnectionError):
            if received := _receive(control, Setup):
                serve(control, ServerFolder(folder, received[0]))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    load([*ALWAYS, "autograder.sandbox.jail"])
    postpone("numpy.f2py")
    postpone("numpy.testing")
    fork_on_request(run)
