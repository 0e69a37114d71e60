"""Limits on the worker's own work with what student code gave it.

A check is trusted, but may loop up to a number that an answer returned, or raise 10 to it.
"""

import contextlib
import functools
import gc
import resource
import signal
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

import psutil

# A live check may take this many times the requests and the time that it took on the solution.
SLACK = 20
LEAST_REQUESTS = 20_000
AGAIN_SECONDS = 0.2
# A loop inside C, such as `sum(range(n))`, cannot be interrupted. A worker then ends after this
# many times the limit, and its pool reports the submission.
FATAL_AFTER = 3
IN_A_WORKER = threading.Event()
_expired: list[bool] = []
T = TypeVar("T")


class WorkerTimeout(BaseException):
    pass


def free_large_values() -> None:
    """Python sweeps after a count of new objects, though a few may hold a million rows."""
    gc.collect(1)


def _interrupt(*_: object) -> None:
    # Again soon, in case the check catches it.
    signal.setitimer(signal.ITIMER_VIRTUAL, AGAIN_SECONDS)
    _expired.append(True)
    raise WorkerTimeout


@functools.cache
def _listen() -> None:
    signal.signal(signal.SIGVTALRM, _interrupt)


def within_time(cpu_seconds: float, work: Callable[[], T]) -> T:
    """Raises WorkerTimeout once this process has used that much."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    _listen()
    _expired.clear()
    try:
        _set_timers(cpu_seconds)
        result = work()
        _set_timers(0)
    except BaseException as error:
        _set_timers(0)
        if not _expired or isinstance(error, KeyboardInterrupt):
            raise
    # Inside a call from student code, the order to stop is caught and handed to that code.
    if _expired:
        raise WorkerTimeout
    return result


def _set_timers(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    if IN_A_WORKER.is_set():
        signal.setitimer(signal.ITIMER_PROF, FATAL_AFTER * seconds)


@contextlib.contextmanager
def within_memory(memory_mb: int, max_bytes: int) -> Iterator[None]:
    """This process gets MemoryError if it grows by far more than the answer and its results may."""
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    most = psutil.Process().memory_info().vms + 2 * memory_mb * 2**20 + SLACK * max_bytes
    if soft != resource.RLIM_INFINITY:
        most = min(most, soft)
    resource.setrlimit(resource.RLIMIT_AS, (most, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
