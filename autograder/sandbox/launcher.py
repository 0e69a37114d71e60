"""Start our own processes, or say why grading cannot run here."""

import contextlib
import functools
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable

from autograder.errors import ConfinementError

WAYS_OUT = """Nothing was graded. You can:
  - grade on Linux 5.13 or later with libseccomp, or on Windows under WSL 2 (run `wsl --update`);
  - use the Dockerfile: build it in the checkout, and run it where the submissions are:
      docker build -t autograder .
      docker run --rm -it -v "$PWD:/private/work" autograder grade ASSIGNMENT FOLDER
  - or pass --unconfined, if you trust every submission with your files."""
# Workers fill the cores already.
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
STUDENT_ENVIRONMENT = {
    "MALLOC_ARENA_MAX": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "agg",
    "MATPLOTLIBRC": os.devnull,
    "CLASSKIT_QUIET": "1",
    # So that `n_jobs=-1` means one job, and starts no process.
    "JOBLIB_MULTIPROCESSING": "0",
}
# What the interpreter may need in order to start and to compute correctly.
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "TMPDIR")
MOST_SOCKETS = 3


def refusal(why: str) -> ConfinementError:
    return ConfinementError(f"Student code cannot be confined here: {why}.\n{WAYS_OUT}")


class Launcher:
    """A fresh interpreter that imports one module, then forks whenever a process is wanted.

    So the imports are paid for once. It is sent nothing but sockets.
    """

    def __init__(self, control: socket.socket, own: subprocess.Popen[bytes] | None = None) -> None:
        self.control, self._own = control, own

    @classmethod
    def of(cls, module: str, environment: dict[str, str], *arguments: str) -> "Launcher":
        if not hasattr(os, "fork"):
            raise refusal("this system cannot fork, so even --unconfined will not work")
        # The current folder may hold submissions, and one of them may be called numpy.py.
        path = [entry for entry in sys.path if os.path.isabs(entry) and not _holds_only_work(entry)]
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno()), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(path)},
                # Ctrl-C goes to the command alone. Here it would look like a student's crash.
                start_new_session=True,
            )
        return cls(ours, process)

    @property
    def alive(self) -> bool:
        return is_open(self.control)

    def start(self, *more: socket.socket) -> socket.socket:
        """A connection to a new process, which is also given these sockets."""
        ours, theirs = socket.socketpair()
        # If the launcher has died, the caller finds the connection closed.
        with theirs, contextlib.suppress(ConnectionError):
            socket.send_fds(self.control, [b"."], [each.fileno() for each in (theirs, *more)])
        return ours

    def close(self) -> None:
        """Its owner waits here until all its processes have ended."""
        self.control.close()
        if self._own:
            self._own.wait()


def launcher_of_servers() -> Launcher:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    return Launcher.of("autograder.sandbox.fork_server", STUDENT_ENVIRONMENT | inherited)


def fork_on_request(serve: Callable[..., None]) -> None:
    """The launcher's own work. `serve` runs in each new process, and takes its sockets."""
    control = socket.socket(fileno=int(sys.argv[1]))
    # A reply then waits until its sender pauses, instead of costing a switch of its own.
    with contextlib.suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(control, 1, MOST_SOCKETS)[1]:
        sockets = [socket.socket(fileno=each) for each in descriptors]
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            control.close()
            serve(*sockets)
            os._exit(0)
        for each in sockets:
            each.close()
    with contextlib.suppress(ChildProcessError):
        os.wait()
    os._exit(0)


def is_open(connection: socket.socket) -> bool:
    try:
        return bool(connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT))
    except OSError as error:
        return isinstance(error, BlockingIOError)


@functools.cache
def pin(core: int | None) -> None:
    """A worker and its sandbox take turns, which is quickest when they share one core."""
    if core is not None:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, [core])


def _holds_only_work(entry: str) -> bool:
    return entry == os.getcwd() and not os.path.isdir(os.path.join(entry, "autograder"))
