"""Recognise the right values in another order or layout. Scoring gives half marks for those."""

import itertools
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from classkit.compare import Floats, Mismatch, as_parts, close, is_a, matches, numbers
from classkit.diagnosis.known import LEAST_EVIDENCE
from classkit.report import Cause

MOST_PARTS, MOST_IN_ANY_ORDER = 4, 200
MOST_LEADING_ENTRIES, FEW_ROWS = 4, 50
SETS = (set, frozenset)


class Compared(NamedTuple):
    got: Any
    expected: Any
    arguments: Sequence[Any]


def _same(got: Floats, expected: Floats) -> bool:
    return got.shape == expected.shape and close(got, expected)


def _same_rows(got: Floats, expected: Floats) -> bool:
    """In any order."""
    if got.shape != expected.shape or not got.ndim:
        return False
    if not close(np.sort(got, axis=0), np.sort(expected, axis=0)):
        return False
    rows = expected[:MOST_IN_ANY_ORDER] if got.ndim > 1 and not close(got, expected) else ()
    return all(_has_row(got, wanted) for wanted in rows)


def _has_row(table: Floats, wanted: Floats) -> bool:
    """Only the rows that begin alike are compared whole, since there may be a million."""
    leading = itertools.islice(np.ndindex(wanted.shape), MOST_LEADING_ENTRIES)
    for at in leading if len(table) > FEW_ROWS else ():
        table = table[np.isclose(table[(slice(None), *at)], wanted[at], equal_nan=True)]
    return any(close(row, wanted) for row in table)


def _without_ones(table: Floats) -> Floats:
    return table[:, (table != 1).any(axis=0)] if table.ndim == 2 else table


class Layout(NamedTuple):
    id: str
    # Ends the sentence "Your result holds the right values, but".
    how: str
    # Takes the result, and the expected one.
    fits: Callable[[Floats, Floats], bool]
    in_any_order: bool = False


# The first that fits every result is named.
LAYOUTS = [
    Layout("wrong_type", "in another type of collection, or under other labels", _same),
    Layout("transposed", "its rows and columns are exchanged", lambda a, b: _same(a.T, b)),
    Layout("wrong_shape", "in the wrong shape", lambda a, b: _same(a.ravel(), b.ravel())),
    Layout(
        "reversed",
        "in reverse order",
        lambda a, b: _same(np.atleast_1d(a)[..., ::-1], np.atleast_1d(b)),
    ),
    Layout(
        "reversed", "its rows are in reverse order", lambda a, b: a.ndim > 1 and _same(a[::-1], b)
    ),
    Layout(
        "column_of_ones",
        "it differs by a column of ones",
        lambda a, b: a.shape != b.shape and _same(_without_ones(a), _without_ones(b)),
    ),
    Layout("wrong_order", "in the wrong order", _same_rows, in_any_order=True),
    Layout(
        "wrong_order",
        "its columns are in the wrong order",
        lambda a, b: _same_rows(a.T, b.T),
        in_any_order=True,
    ),
    Layout(
        "column_of_ones",
        "it differs by a column of ones, and in the order of its columns",
        lambda a, b: a.shape != b.shape and _same_rows(_without_ones(a).T, _without_ones(b).T),
        in_any_order=True,
    ),
]


def can_be_rearranged(expected: Any) -> bool:
    return type(expected) is tuple or _as_array(expected) is not None


def other_layout(results: list[Compared], parts: Sequence[str] = ()) -> Cause | None:
    """One rearrangement that turns every result into the right one."""
    lengths = {len(each.expected) if type(each.expected) is tuple else 0 for each in results}
    if len(lengths) != 1 or not 1 < (count := min(lengths)) <= MOST_PARTS:
        return _of_one_part("Your result", results)
    try:
        split = [as_parts(each.got, count) for each in results]
    except Mismatch:
        return None
    for order in itertools.permutations(range(count)):
        causes = []
        for at, source in enumerate(order):
            column = [
                Compared(got[source], each.expected[at], each.arguments)
                for got, each in zip(split, results, strict=True)
            ]
            if not all(matches(each.got, each.expected) for each in column):
                causes.append(
                    _of_one_part(f"Your `{parts[at]}`" if parts else f"Part {at + 1}", column)
                )
                if not causes[-1]:
                    break
        else:
            if list(order) == sorted(order):
                return causes[0] if causes else None
            if not _shows_enough(results):
                return None
            wanted = f" Return `({', '.join(parts)})`." if parts else ""
            hint = f"The values are right, but are returned in the wrong order.{wanted}"
            return Cause("swapped_results", " ".join([hint, *(c.hint for c in causes if c)]))
    return None


def _of_one_part(subject: str, results: list[Compared]) -> Cause | None:
    fitting, pairs = LAYOUTS, []
    for each in results:
        got, expected = _as_array(each.got), _as_array(each.expected)
        if got is None or expected is None:
            return None
        if _has_the_same_labels(each) and not _same(got, expected):
            return None
        if isinstance(each.expected, SETS) and _same_rows(got, expected):
            got = expected
        is_right = matches(each.got, each.expected)
        # Large integers that differ are still close as floats.
        if not (is_right or _may_differ_in_type(each)) and _same(got, expected):
            return None
        # Where a result is right, a rearrangement that would have changed it did not happen.
        if not (is_right and expected.size < 2):
            fitting = [layout for layout in fitting if layout.fits(got, expected)]
        if not fitting:
            return None
        pairs += [] if is_right else [(each, expected)]
    if not _shows_enough([each for each, _ in pairs]):
        return None
    for layout in fitting:
        if not layout.in_any_order or any(_is_more_than_an_order(*pair) for pair in pairs):
            return Cause(layout.id, f"{subject} holds the right values, but {layout.how}.")
    return None


def _has_the_same_labels(result: Compared) -> bool:
    """Then a value in another place belongs to another label, and is simply wrong."""
    if not all(is_a(each, "pandas", "Series") for each in result[:2]):
        return False
    labels = result.expected.index
    are_row_numbers = labels.name is None and labels.dtype.kind in "iu"
    return not are_row_numbers and bool(labels.equals(result.got.index))


def _may_differ_in_type(result: Compared) -> bool:
    """Only for a set or a table does `matches` ask for more than the values."""
    is_one_a_set = isinstance(result.got, SETS) != isinstance(result.expected, SETS)
    return is_one_a_set or is_a(result.expected, "pandas", "DataFrame", "Series")


def _shows_enough(wrong: list[Compared]) -> bool:
    """Not if it only hands an argument back, nor if a few labels could have agreed by chance."""
    if all(any(matches(each.got, given) for given in each.arguments) for each in wrong):
        return False
    values = _as_array(wrong[0].expected)
    if values is None or (values != np.round(values)).any():
        return True
    # A value has no arguments, and so is compared only once.
    return len(wrong) >= LEAST_EVIDENCE or (not wrong[0].arguments and len(np.unique(values)) > 2)


def _is_more_than_an_order(result: Compared, expected: Floats) -> bool:
    """Where the task is to sort, to rank or to label, the order is the whole of the answer."""
    values = np.sort(expected, axis=None)
    free = [np.arange(values.size), np.arange(values.size) + 1, *map(_as_array, result.arguments)]
    if any(each is not None and _same(np.sort(each, axis=None), values) for each in free):
        return False
    is_labels = (values == np.round(values)).all() and len(np.unique(values)) < values.size
    return values.size > 2 and not is_labels


def _as_array(value: Any) -> Floats | None:
    """Words are given numbers, since only their places matter here."""
    if isinstance(value, SETS):
        value = sorted(value, key=repr)
    if isinstance(value, (list, tuple)) and value and all(type(item) is str for item in value):
        value = [zlib.crc32(item.encode(errors="replace")) for item in value]
    return numbers(value)
