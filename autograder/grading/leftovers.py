"""Undo what checks leave behind in the worker, so that no student's score rests on another's.

A check that fails stops before its own tidying up.
"""

import contextlib
import copy
import decimal
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from autograder.sandbox.link import overwrite

# Any use changes one of these.
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def rewinder(scope: dict[str, Any], names: Iterable[str]) -> Callable[[], None]:
    """Gives a function that puts these variables back as they are now."""
    kept = {}
    for name in scope.keys() & names:
        # An open file or a generator function's result cannot be copied.
        with contextlib.suppress(TypeError):
            kept[name] = scope[name], copy.deepcopy(scope[name])

    def rewind() -> None:
        for name, (value, as_it_was) in kept.items():
            # In place, since another variable may hold it too.
            scope[name], again = value, copy.deepcopy(as_it_was)
            overwrite(value, again)
            if type(value).__module__ == scope["__name__"] and hasattr(value, "__dict__"):
                overwrite(vars(value), vars(again))

    return rewind


def _pandas_options() -> dict[str, Any]:
    found: dict[str, Any] = {}
    waiting = [("", sys.modules["pandas"].options.d)] if "pandas" in sys.modules else []
    for start, options in waiting:
        for name, value in options.items():
            if type(value) is dict:
                waiting.append((f"{start}{name}.", value))
            else:
                found[start + name] = value
    return found


@contextlib.contextmanager
def same_library_settings() -> Iterator[None]:
    before = _pandas_options()
    try:
        with np.printoptions(), decimal.localcontext():
            yield
    finally:
        for name, value in _pandas_options().items() if before else ():
            if name in before and value is not before[name]:
                sys.modules["pandas"].set_option(name, before[name])
