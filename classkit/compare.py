"""The one place that knows about shapes, tolerances and accepted styles."""

import dataclasses
import datetime
import itertools
import sys
from collections.abc import Iterable, Iterator, KeysView, ValuesView
from decimal import Decimal
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
RTOL, ATOL = 1e-5, 1e-8
MOST_ITEMS_OF_AN_ITERATOR = 100_000
# This many of an array's first entries are compared without NumPy.
FEW = 12
# Larger arrays are compared in parts, which saves memory and ends at the first part that differs.
MOST_AT_ONCE = 100_000
# NumPy makes arrays with more, but cannot work on them.
MOST_DIMENSIONS = 32
# Two of one of these types match if they are equal, which is quick to see.
ATOMS = {str, bytes, int, float, bool, type(None), datetime.date, datetime.datetime}


class Mismatch(AssertionError):
    """A result differs from the expected one."""


class Remote:
    """A value that lives in another process. Only a copy of it is ever compared."""

    __slots__ = ()

    def __as_data__(self) -> Any:
        """A copy of the value."""
        raise NotImplementedError

    def __outline__(self) -> Any:
        """What `classkit.plots.outline` gives for the value."""
        raise NotImplementedError


def as_data(value: Any) -> Any:
    return Remote.__getattribute__(value, "__as_data__")() if isinstance(value, Remote) else value


def is_a(value: Any, module: str, *names: str) -> bool:
    """`isinstance`, for a library that may not be loaded, and is not loaded for this."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, n) for n in names))


def _block(value: Any) -> NDArray[Any] | None:
    """The value as an array of numbers, each as exact as it was given."""
    if type(value) in (np.ndarray, np.float64, float):
        return _if_numbers(np.asarray(value))
    if isinstance(value := as_data(value), ValuesView):
        value = list(value)
    # NumPy would first make an object of each of a table's entries, or pad each text.
    if is_a(value, "pandas", "DataFrame") and value.size:
        columns = [block for _, each in value.items() if (block := _block(each)) is not None]
        return np.column_stack(columns) if len(columns) == value.shape[1] else None
    if _is_times_or_texts(value):
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        # A list may mix plain numbers with one-element arrays. A list inside it is no number.
        items = [None if isinstance(item, (list, tuple)) else _block(item) for item in value]
        if any(item is None or item.size != 1 for item in items):
            return None
        array = np.array([item.item() for item in items if item is not None])
    # NumPy rounds a list of integers to floats if some fit only int64, and others only uint64.
    may_be_rounded = array.dtype.char == "d" and array.size and type(value) in (list, tuple)
    if may_be_rounded and type(value[0]) in (int, list, tuple) and array.max() >= 2.0**63:
        array = np.array(value, dtype=object)
    return _if_numbers(array)


def _if_numbers(array: NDArray[Any]) -> NDArray[Any] | None:
    if array.ndim > MOST_DIMENSIONS:
        return None
    if array.dtype.kind == "O":
        kinds = set(map(type, array.flat))
        return array if all(issubclass(kind, (Number, np.bool_)) for kind in kinds) else None
    return array if array.dtype.kind in "biufc" else None


def _is_times_or_texts(value: Any) -> bool:
    if type(value) in (list, tuple):
        return bool(value) and type(value[0]) is str
    return is_a(value, "pandas", "Series", "Index") and value.dtype.kind in "Mm"


def _inexact(array: NDArray[Any]) -> NDArray[Any]:
    """Floats, or complex numbers if any has an imaginary part."""
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False)
    if array.dtype.kind == "O":
        array = np.fromiter(map(_rounded, array.flat), complex, array.size).reshape(array.shape)
    return array if array.imag.any() else array.real.astype(float)


def _rounded(number: Any) -> complex:
    try:
        return complex(np.nan if isinstance(number, Decimal) and number.is_nan() else number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf


def numbers(value: Any) -> Floats | None:
    """The value as a float array, or None if it is not a regular block of real numbers."""
    if is_a(value, "pandas", "DataFrame") and value.size:
        # One by one, since a column of objects would make objects of all the others' entries.
        columns = [array for _, each in value.items() if (array := numbers(each)) is not None]
        return np.column_stack(columns) if len(columns) == value.shape[1] else None
    if (block := _block(value)) is None:
        return None
    array = _inexact(block)
    return array if array.dtype.kind == "f" else None


def _shaped(array: NDArray[Any] | None, shape: tuple[int, ...]) -> NDArray[Any]:
    if array is None:
        raise Mismatch("The result is not made of numbers.")
    if array.shape == shape:
        return array
    is_row = len(shape) == 1 and array.shape == (1, *shape)
    is_column = array.shape[: len(shape)] == shape and set(array.shape[len(shape) :]) == {1}
    if not (is_row or is_column):
        raise Mismatch(f"The result has shape {array.shape}, where {shape} is expected.")
    return array.reshape(shape)


def as_numbers(value: Any, shape: tuple[int, ...]) -> Floats:
    """The value as floats of this shape. A row or a column passes for a vector."""
    return _shaped(numbers(value), shape)


def as_parts(value: Any, count: int) -> list[Any]:
    """The parts of a result such as `(w, b)`."""
    value = as_data(value)
    is_sequence = isinstance(value, (tuple, list, ValuesView)) or hasattr(value, "maxlen")
    if not (is_sequence or isinstance(value, range) or _has_rows(value)) or len(value) != count:
        raise Mismatch(f"The result should have {count} parts.")
    return list(value if is_sequence else np.asarray(value))


def _has_rows(value: Any) -> bool:
    return hasattr(type(value), "__array__") and np.ndim(value) > 0


def close(got: Floats, expected: Floats, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Whether two arrays of one shape agree. Infinities and NaNs must stand in the same places."""
    # The first entries mostly settle it, and NumPy is slow to start.
    if got.shape == expected.shape and got.dtype.char == expected.dtype.char == "d":
        for a, b in zip(got.flat[:FEW].tolist(), expected.flat[:FEW].tolist(), strict=True):
            if not _agree(a, b, rtol, atol):
                return False
        if got.size <= FEW:
            return True
    if got.size > MOST_AT_ONCE and got.shape == expected.shape:
        halves = (np.array_split(each, 2, np.argmax(got.shape)) for each in (got, expected))
        return all(close(a, b, rtol, atol) for a, b in zip(*halves, strict=True))
    with np.errstate(all="ignore"):
        return bool(_agree(got, expected, rtol, atol).all())


def _agree(got: Any, expected: Any, rtol: float, atol: float) -> Any:
    """For two numbers, or two arrays. Only NaN differs from itself."""
    near = abs(got - expected) - rtol * abs(expected) <= atol
    return near | (got == expected) | (got != got) & (expected != expected)


def _is_whole(array: NDArray[Any]) -> bool:
    kind = array.dtype.kind
    return kind in "biu" or (kind == "O" and all(type(item) is int for item in array.flat))


def _are_same_integers(got: NDArray[Any], wanted: NDArray[Any]) -> bool:
    """Across dtypes, NumPy would compare them as floats."""
    if got.dtype == wanted.dtype:
        return np.array_equal(got, wanted)
    return bool(got.tolist() == wanted.tolist())


def _assert_numbers(got: Any, wanted: NDArray[Any], rtol: float, atol: float) -> None:
    given = _shaped(_block(got), wanted.shape)
    if not close(_inexact(given), _inexact(wanted), rtol, atol):
        raise Mismatch("The values differ.")
    # A check that sets its own tolerance means it for whole numbers too.
    if (rtol, atol) == (RTOL, ATOL) and _is_whole(wanted):
        whole = given if _is_whole(given) else np.round(_inexact(given).real)
        if not _are_same_integers(whole, wanted):
            raise Mismatch("The values differ.")


def assert_matches(got: Any, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> None:
    """Compare kind, then shape and labels, then values. A tuple is compared part by part."""
    if type(expected) not in (np.ndarray, float, np.float64, tuple):
        if (described := _described(got, as_data(expected))) is not None:
            return assert_matches(*described, rtol, atol)
        if is_a(expected, "pandas", "DataFrame", "Series"):
            from classkit.compare_tables import assert_tables_match

            return assert_tables_match(as_data(got), expected, rtol, atol)
    wanted = None if isinstance(expected, tuple) else _block(expected)
    if wanted is not None:
        # A row may stand for a vector, but `[[1, 2]]` is not the list `[1, 2]`.
        if type(expected) is list and _nesting(got) > wanted.ndim:
            raise Mismatch("The result holds lists, where numbers are expected.")
        _assert_numbers(got, wanted, rtol, atol)
    elif isinstance(expected, (tuple, list, ValuesView)) or _has_rows(expected):
        _assert_each(as_parts(got, len(expected)), expected, rtol, atol)
    elif isinstance(expected, dict):
        if not isinstance(got := as_data(got), dict) or got.keys() != expected.keys():
            raise Mismatch("The result is not a dict with the expected keys.")
        _assert_each(map(got.__getitem__, expected), expected.values(), rtol, atol)
    elif not _is_equal(as_data(got), as_data(expected)):
        raise Mismatch("The values differ.")


def _nesting(value: Any) -> int:
    depth = 0
    while type(value) in (list, tuple) and depth <= MOST_DIMENSIONS:
        depth, value = depth + 1, value[0] if value else None
    return depth


def _assert_each(parts: Iterable[Any], expected: Iterable[Any], rtol: float, atol: float) -> None:
    for part, wanted in zip(parts, expected, strict=True):
        if not (type(part) is type(wanted) in ATOMS and part == wanted):
            assert_matches(part, wanted, rtol, atol)


def _described(got: Any, expected: Any) -> tuple[Any, Any] | None:
    """Both as data, if the expected value is an object that data can describe."""
    if isinstance(expected, Iterator):
        most = MOST_ITEMS_OF_AN_ITERATOR
        if len(items := list(itertools.islice(expected, most + 1))) > most:
            raise ValueError("This iterator may never end. Compare itertools.islice of it.")
        return list(itertools.islice(got, most + 1)) if isinstance(got, Iterator) else got, items
    if type(expected) is bytearray or (type(expected) is bytes and type(got) is bytearray):
        return (bytes(got), bytes(expected)) if type(got) in (bytes, bytearray) else None
    if is_a(expected, "scipy.sparse", "sparray", "spmatrix"):
        return _sparse_entries(as_data(got), expected)
    if is_a(expected, "numpy.ma", "MaskedArray") and np.ma.is_masked(expected):
        # A masked entry becomes None, whatever lies under the mask.
        is_masked = is_a(got := as_data(got), "numpy.ma", "MaskedArray")
        return got.tolist() if is_masked else got, expected.tolist()
    if is_a(expected, "matplotlib.figure", "Figure", "Axes"):
        from classkit.compare_plots import comparable

        return comparable(got, expected)
    if dataclasses.is_dataclass(expected):
        names = [field.name for field in dataclasses.fields(expected) if field.compare]
        if not all(hasattr(got, name) for name in names):
            raise Mismatch(f"The result should have {', '.join(names)}.")
        return tuple(getattr(got, n) for n in names), tuple(getattr(expected, n) for n in names)
    return None


def _sparse_entries(got: Any, expected: Any) -> tuple[Any, Any]:
    """The entries that either has, so that neither is ever written out in full."""
    is_sparse = is_a(got, "scipy.sparse", "sparray", "spmatrix")
    if not is_sparse:
        return got, expected.toarray()
    if got.shape != expected.shape:
        raise Mismatch(f"The result has shape {got.shape}, where {expected.shape} is expected.")
    places = ((got != 0) + (expected != 0)).nonzero()
    if not len(places[0]):
        return 0, 0
    first, second = (np.asarray(each.tocsr()[places]).ravel() for each in (got, expected))
    return first, second


def _is_equal(got: Any, expected: Any) -> bool:
    if isinstance(expected, (set, frozenset, KeysView)):
        return isinstance(got, (set, frozenset, KeysView)) and got == expected
    if _has_rows(got) or _block(got) is not None:
        return False
    if type(got) is type(expected) in (np.datetime64, np.timedelta64) and np.isnat(expected):
        return bool(np.isnat(got))
    equal = got is expected or got == expected
    return isinstance(equal, (bool, np.bool_)) and bool(equal)


def matches(got: Any, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> bool:
    try:
        assert_matches(got, expected, rtol, atol)
    except Mismatch:
        return False
    return True
