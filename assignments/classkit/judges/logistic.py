"""Many pairs of weights show that the squared error is not convex."""

from typing import Any

import numpy as np

from classkit.compare import Floats, Mismatch, as_numbers, as_parts

# The statement's 1e-3, less a rounding error.
LEAST_GAP = 1e-3 - 1e-12


def witness(result: Any, expected: Any, x: Floats, y: Floats) -> Any:
    """Any pair whose midpoint lies far enough above its chord counts as the expected one."""
    w1, w2 = (float(as_numbers(part, ())) for part in as_parts(result, 2))
    if not np.isfinite([w1, w2]).all():
        raise Mismatch("Both weights must be finite numbers.")
    if w1 == w2:
        raise Mismatch("The two weights are equal, so there is no chord between them.")
    with np.errstate(over="ignore"):
        scores = np.outer([w1, w1 / 2 + w2 / 2, w2], x)
    left, middle, right = np.mean((np.tanh(scores / 2) + 1 - 2 * y) ** 2, axis=1) / 4
    gap = middle - (left + right) / 2
    if gap < 0:
        raise Mismatch("At the midpoint of your pair, J lies below the chord, not above it.")
    if gap < LEAST_GAP:
        raise Mismatch("At the midpoint of your pair, J lies less than 1e-3 above the chord.")
    return expected
