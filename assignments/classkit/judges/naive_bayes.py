"""Scores that fall short of -inf are one mistake, whichever tiny number caused them."""

from typing import Any

import numpy as np

from classkit.compare import Floats, numbers


def any_epsilon(result: Any, expected: Floats, *arguments: Any) -> Any:
    """The result, with each finite stand-in for -inf rounded to one of two wrong values."""
    scores = numbers(result)
    if scores is None or scores.shape != expected.shape:
        return result
    stand_in = np.isinf(expected) & np.isfinite(scores) & (scores < -10)
    # The logarithm of any tiny float is above -1000, so a lower score was put there directly.
    return np.where(stand_in, np.where(scores > -1e3, -1e2, -1e9), scores)
