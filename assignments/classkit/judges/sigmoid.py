"""Rules for the questions of `sigmoid` that have several right results."""

from typing import Any

import numpy as np

from classkit.compare import Floats, as_numbers, as_parts


def symmetrised(result: Any, expected: Any, *arguments: Any) -> tuple[Floats, Any, Any]:
    """`(A, w, b)` with A made symmetric, since x'Ax depends only on A + A'."""
    A, w, b = as_parts(result, 3)
    square = as_numbers(A, np.shape(expected[0]))
    with np.errstate(all="ignore"):
        return (square + square.T) / 2, w, b
