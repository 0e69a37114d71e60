"""A table's labels say what each entry is, so their order means nothing."""

from typing import Any

from classkit.compare import is_a


def in_any_order(result: Any, expected: Any, *arguments: Any) -> Any:
    """The result, with its rows and columns in the expected order if it has just those."""
    if not is_a(result, "pandas", "DataFrame") or result.shape != expected.shape:
        return result
    if any(set(own) != set(wanted) for own, wanted in zip(result.axes, expected.axes, strict=True)):
        return result
    return result.loc[list(expected.index), list(expected.columns)]
