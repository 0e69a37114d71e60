"""Rules for the questions of `naive_bayes` that have no one right result."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classkit import data
from classkit.compare import Floats, Mismatch, numbers
from classkit.measuring import Measurement

# The accuracies, in percent, at which `digit_features` earns another share of its points.
STEPS = (35, 55, 75)
TRAINING_SCANS, MOST_FEATURES = 300, 300
FAINT_INK = 12


def any_epsilon(result: Any, expected: Floats, *arguments: Any) -> Any:
    """The result, with each finite stand-in for -inf rounded to one of two wrong values.

    So scores that fall short of -inf are one mistake, whichever tiny number caused them.
    """
    scores = numbers(result)
    if scores is None or scores.shape != expected.shape:
        return result
    stand_in = np.isinf(expected) & np.isfinite(scores) & (scores < -10)
    # The logarithm of any tiny float is above -1000, so a lower score was put there directly.
    return np.where(stand_in, np.where(scores > -1e3, -1e2, -1e9), scores)


def as_features(result: Any, count: int) -> Floats:
    features = numbers(result)
    if features is None:
        raise Mismatch("The result is not an array of numbers, with as many for every scan.")
    if features.ndim != 2 or len(features) != count:
        raise Mismatch(f"For {count} scans the result has shape {features.shape}.")
    if not 1 <= features.shape[1] <= MOST_FEATURES:
        raise Mismatch(f"There are {features.shape[1]} features, and not 1 to {MOST_FEATURES}.")
    if ((features != 0) & (features != 1)).any():
        raise Mismatch("Some features are neither 0 nor 1.")
    return features


def read_rightly(features: Floats, digits: NDArray[np.int64]) -> NDArray[np.bool_]:
    """For each scan after those that make the templates: whether its own is the nearest."""
    known, new = np.split(features, [TRAINING_SCANS])
    sizes = np.bincount(digits[:TRAINING_SCANS])
    totals = known.T @ np.eye(10)[digits[:TRAINING_SCANS]]
    # Squared distances, less what all ten share. The sums are whole, so every machine agrees.
    distances = (totals**2).sum(axis=0) / sizes**2 - 2 * (new @ totals) / sizes
    return np.array(distances.argmin(axis=1) == digits[TRAINING_SCANS:])


@functools.cache
def _public_scans() -> tuple[Floats, NDArray[np.int64]]:
    return data.scans(for_check=True)


def estimated_accuracy(digit_features: Callable[[Floats], Any]) -> Measurement:
    scans, digits = _public_scans()
    features = as_features(digit_features(scans), len(scans))
    right = read_rightly(features, digits)
    is_faint = scans[TRAINING_SCANS:].max(axis=(1, 2)) <= FAINT_INK
    return Measurement(
        f"Reaches an accuracy of {STEPS[2]}% (part marks start at {STEPS[0]}% and {STEPS[1]}%)",
        100 * right.sum() >= STEPS[-1] * len(right),
        f"With these {features.shape[1]} features, the accuracy on {len(right)} public scans is "
        f"{right.mean():.1%}: {right[is_faint].mean():.1%} on the faint ones, and "
        f"{right[~is_faint].mean():.1%} on the dark ones.",
    )
