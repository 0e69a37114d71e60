"""The seeded numbers of one question."""

import random
from collections.abc import Collection, Iterable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


class PoorNumbers(Exception):
    """These numbers make a poor question, so others are drawn."""


class Draw:
    """In a replay, `require` refuses nothing, so the numbers stay the same under another key."""

    def __init__(self, seed: str, is_replay: bool = False) -> None:
        self._random, self._is_replay = random.Random(seed), is_replay

    def integer(self, low: int, high: int, but: Collection[int] = ()) -> int:
        """From `low` to `high`, both included."""
        if but:
            return self.pick(*(n for n in range(low, high + 1) if n not in but))
        return self._random.randint(low, high)

    def integers(
        self, low: int, high: int, shape: int | tuple[int, ...], but: Collection[int] = ()
    ) -> Any:
        """An array of them."""
        found = np.empty(shape, dtype=int)
        found.flat[:] = [self.integer(low, high, but) for _ in range(found.size)]
        return found

    def pick(self, *items: T) -> T:
        return self._random.choice(items)

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """Different ones, in a random order."""
        # A set's order differs from one process to the next.
        listed = sorted(items, key=repr) if isinstance(items, (set, frozenset)) else list(items)
        return self._random.sample(listed, count)

    def require(self, condition: object, why: str = "`draw.require` is not met") -> None:
        if not (self._is_replay or condition):
            raise PoorNumbers(why)
