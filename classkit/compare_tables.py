"""Compare pandas frames and series: labels first, then each column's values."""

from typing import Any

import pandas as pd

from classkit.compare import Mismatch, assert_matches, matches


def assert_tables_match(got: Any, expected: Any, rtol: float, atol: float) -> None:
    kind = pd.DataFrame if isinstance(expected, pd.DataFrame) else pd.Series
    if not isinstance(got, kind):
        raise Mismatch(f"The result should be a pandas {kind.__name__}.")
    # A column is known by its label. Rows are often sorted for a reason.
    if kind is pd.DataFrame:
        got = _in_order_of(expected, got, "columns")
        if not got.index.equals(expected.index) and _was_renumbered(got.index, expected.index):
            got = got.set_axis(expected.index)
    if (ordered := _in_order_of(expected, got, "index")) is not got:
        also = "" if matches(ordered, expected, rtol, atol) else ", and its values differ too"
        raise Mismatch(f"The result's rows are in another order{also}.")
    if kind is pd.Series:
        return _assert_entries(got, expected, rtol, atol)
    for at, label in enumerate(expected.columns):
        try:
            _assert_entries(got.iloc[:, at], expected.iloc[:, at], rtol, atol)
        except Mismatch:
            raise Mismatch(f"The values in the column `{label}` differ.") from None


def _was_renumbered(got: Any, expected: Any) -> bool:
    """The row numbers that a filter or a sort leaves behind say nothing, so they may be reset.

    Only a RangeIndex demands that they are.
    """
    counting = pd.RangeIndex(len(expected))
    are_numbers = (each.name is None and each.dtype.kind in "iu" for each in (got, expected))
    may_be_any = expected.equals(counting) and not isinstance(expected, pd.RangeIndex)
    return len(got) == len(expected) and all(are_numbers) and (may_be_any or got.equals(counting))


def _in_order_of(expected: Any, table: Any, axis: str) -> Any:
    """The table, with its labels along that axis in the expected order. Itself if they are."""
    got, wanted = getattr(table, axis), getattr(expected, axis)
    what = "rows" if axis == "index" else axis
    if len(got) != len(wanted):
        raise Mismatch(f"The result has {len(got)} {what}, where {len(wanted)} are expected.")
    # Labels that were computed, such as the edges of bins, may differ in their last digits.
    if got.equals(wanted) or (wanted.dtype.kind == "f" and matches(got, wanted, 1e-9, 0)):
        return table
    if not (got.dtype == wanted.dtype and wanted.dtype.kind in "iuMm"):
        got, wanted = (pd.Index(map(repr, labels.tolist())) for labels in (got, wanted))
        if got.equals(wanted):
            return table
    theirs, ours = got.argsort(kind="stable"), wanted.argsort(kind="stable")
    if not got[theirs].equals(wanted[ours]):
        raise Mismatch(f"The result's {what} have other labels.")
    ordered = table.take(theirs[ours.argsort()], axis=axis)
    return ordered.set_axis(getattr(expected, axis), axis=axis)


def _assert_entries(got: Any, expected: Any, rtol: float, atol: float) -> None:
    got, expected = (pd.Series(s.array, dtype=s.dtype, copy=False) for s in (got, expected))
    if got.equals(expected):
        return
    missing = expected.isna().to_numpy()
    if (got.isna().to_numpy() != missing).any():
        raise Mismatch("Its missing values are in other places than expected.")
    if missing.any():
        got, expected = got[~missing], expected[~missing]
    if got.dtype.kind == expected.dtype.kind in "Mm":
        # Whatever their units and zones.
        if (got != expected).any():
            raise Mismatch("The values differ.")
    else:
        assert_matches(got.to_numpy(), expected.to_numpy(), rtol, atol)
