"""Compare pandas frames and series: labels first, then each column's values."""

from typing import Any

import pandas as pd

from classkit.compare import Mismatch, assert_matches, matches


def assert_tables_match(got: Any, expected: Any, rtol: float, atol: float) -> None:
    kind = pd.DataFrame if isinstance(expected, pd.DataFrame) else pd.Series
    if not isinstance(got, kind):
        raise Mismatch(f"The result should be a pandas {kind.__name__}.")
    if kind is pd.DataFrame:
        _assert_labels(got.columns, expected.columns, "columns")
    _assert_labels(got.index, expected.index, "rows")
    if kind is pd.Series:
        return _assert_entries(got, expected, rtol, atol)
    for at, label in enumerate(expected.columns):
        try:
            _assert_entries(got.iloc[:, at], expected.iloc[:, at], rtol, atol)
        except Mismatch:
            raise Mismatch(f"The values in the column `{label}` differ.") from None


def _assert_labels(got: Any, expected: Any, what: str) -> None:
    if len(got) != len(expected):
        raise Mismatch(f"The result has {len(got)} {what}, where {len(expected)} are expected.")
    # Labels that were computed, such as the edges of bins, may differ in their last digits.
    if got.equals(expected) or (expected.dtype.kind == "f" and matches(got, expected, 1e-9, 0)):
        return
    if got.dtype == expected.dtype and expected.dtype.kind in "iuMm":
        is_reordered = got.sort_values().equals(expected.sort_values())
    else:
        labels, wanted = list(map(repr, got.tolist())), list(map(repr, expected.tolist()))
        if labels == wanted:
            return
        is_reordered = sorted(labels) == sorted(wanted)
    fault = "are in another order" if is_reordered else "have other labels"
    raise Mismatch(f"The result's {what} {fault}.")


def _assert_entries(got: Any, expected: Any, rtol: float, atol: float) -> None:
    got, expected = (pd.Series(s.array, dtype=s.dtype, copy=False) for s in (got, expected))
    if got.equals(expected):
        return
    missing = expected.isna().to_numpy()
    if (got.isna().to_numpy() != missing).any():
        raise Mismatch("Other entries are missing than expected.")
    if missing.any():
        got, expected = got[~missing], expected[~missing]
    if got.dtype.kind == expected.dtype.kind in "Mm":
        # Whatever their units and zones.
        if (got != expected).any():
            raise Mismatch("The values differ.")
    else:
        assert_matches(got.to_numpy(), expected.to_numpy(), rtol, atol)
