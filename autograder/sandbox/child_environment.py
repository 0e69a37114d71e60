"""The environment that student code starts in: nobody reads, types or waits."""

import bdb
import builtins
import functools
import io
import itertools
import math
import os
import random
import sys
import tempfile
import time
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from autograder.sandbox.moved_files import find_moved_files
from classkit.calling import WaitedTooLong


class Sleeper:
    """Counts a sleep against the limit without spending the time."""

    allowed = slept = 0.0

    @classmethod
    def sleep(cls, seconds: float) -> None:
        cls.slept += seconds
        if cls.slept > cls.allowed:
            raise WaitedTooLong


class Screen(io.TextIOWrapper):
    """Standard output. Code that kept it, as by `from sys import stdout`, is still heard."""

    listener: io.StringIO | None = None

    def write(self, text: str) -> int:
        return self.listener.write(text) if self.listener else len(text)


@functools.lru_cache(maxsize=1)
def work_in(scratch: Path) -> None:
    os.chdir(scratch)
    os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)


def prepare() -> None:
    """Set up, once in the server, the world that every child starts from."""
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        os.environ.pop(name, None)
    sys.argv = ["notebook"]
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    os.close(nowhere)
    warnings.simplefilter("ignore")
    real_print = print
    sys.stdout = screen = Screen(io.FileIO(1, "w", closefd=False), "utf-8")

    def quiet_print(*values: Any, **options: Any) -> None:
        # Nobody reads the output, so it is not even formatted.
        if Screen.listener or (options.get("file") or sys.stdout) not in (screen, sys.__stderr__):
            real_print(*values, **options)

    builtins.print = quiet_print
    time.sleep = Sleeper.sleep  # type: ignore[assignment]
    # Nobody is there to debug.
    bdb.Bdb.set_trace = lambda *args: None  # type: ignore[method-assign]
    _add_newer_functions()
    find_moved_files()
    # BLAS sets up its buffers on first use.
    np.linalg.inv(np.eye(3) @ np.eye(3))


def _add_newer_functions() -> None:
    """Add the few functions of Python 3.12 and 3.13 that an answer is likely to compute with."""

    def batched(items: Iterable[Any], n: int, *, strict: bool = False) -> Iterator[tuple[Any, ...]]:
        if n < 1:
            raise ValueError("n must be at least one")
        unread = iter(items)
        while batch := tuple(itertools.islice(unread, n)):
            if strict and len(batch) < n:
                raise ValueError("batched(): incomplete batch")
            yield batch

    def sumprod(p: Iterable[Any], q: Iterable[Any], /) -> Any:
        return sum(a * b for a, b in zip(p, q, strict=True))

    def fma(x: float, y: float, z: float, /) -> float:
        return float(x * y + z)

    for module, function in ((itertools, batched), (math, sumprod), (math, fma)):
        vars(module).setdefault(function.__name__, function)


def seed_numpy() -> None:
    """Work that draws random numbers still gets the same score every time."""
    np.random.seed(0)
    np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]
