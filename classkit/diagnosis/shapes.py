"""Causes for a result of the wrong kind or shape."""

from typing import Any

import numpy as np

from classkit.compare import Floats, Mismatch, as_numbers, matches, numbers
from classkit.diagnosis.wording import show
from classkit.report import Cause


def fitted(got: Any, expected: Floats) -> Floats | None:
    try:
        return as_numbers(got, expected.shape)
    except Mismatch:
        return None


def wrong_form(
    subject: str, pairs: list[tuple[Any, Floats]], has_arrays: bool, is_truth: bool
) -> Cause | None:
    """`pairs` holds what they gave and what was expected, on each case."""
    misfits = [(got, expected) for got, expected in pairs if fitted(got, expected) is None]
    if not misfits:
        return None
    arrays = [(array, e) for got, e in misfits if (array := numbers(got)) is not None]
    if len(arrays) < len(misfits):
        odd, expected = next(each for each in misfits if numbers(each[0]) is None)
        wanted = "True or False" if is_truth else _form(expected, has_arrays)
        return Cause("wrong_type", f"{subject} should be {wanted}, but is `{show(odd, 60)}`.")
    got, expected = arrays[0]
    said = f"{subject} is {_form(got, has_arrays)}, where {_form(expected, has_arrays)} is wanted."
    has_terms = any(
        np.count_nonzero(got.round(9)) > np.count_nonzero(e.round(9)) for got, e in arrays
    )
    if has_terms and all(_reduces_to(*each) for each in arrays):
        return Cause("not_reduced", f"{said} These are the separate terms, not yet combined.")
    if all(_reduces_to(e, got) for got, e in arrays):
        return Cause("reduced_too_far", f"{said} Values that should stay apart were combined.")
    if all(e.ndim == 1 and e.size > 1 and got.shape == e.shape * 2 for got, e in arrays):
        return Cause("broadcast", f"{said} A row combined with a column gives a whole table.")
    advice = " Print the shape after each step to see where it goes wrong." * has_arrays
    return Cause("wrong_shape", said + advice * (got.ndim > 1 or got.ndim != expected.ndim))


def _form(value: Floats, has_arrays: bool) -> str:
    if value.ndim == 0:
        return "a single number"
    if has_arrays:
        return f"an array of shape {value.shape}"
    *outer, last = value.shape
    lists = "".join(f"{count} list{'s' * (count != 1)} of " for count in outer)
    return f"a list of {lists}{last} number{'s' * (last != 1)}"


def _reduces_to(many: Floats, few: Floats) -> bool:
    axes = (None, *range(many.ndim)) if many.ndim > few.ndim and many.size else ()
    return any(matches(how(many, axis=axis), few) for how in (np.mean, np.sum) for axis in axes)
