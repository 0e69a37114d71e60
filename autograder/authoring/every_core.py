"""Spread an author's long jobs over the cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

from autograder.grading.pool import cores

Job = TypeVar("Job")
Done = TypeVar("Done")


def on_every_core(work: Callable[[Job], Done], jobs: Sequence[Job]) -> Iterator[Done]:
    """What each job gives, in their order. The first error cancels those that have not begun."""
    if len(jobs) < 2:
        yield from map(work, jobs)
        return
    with ProcessPoolExecutor(min(cores(), len(jobs)), get_context("spawn")) as pool:
        yield from pool.map(work, jobs)
