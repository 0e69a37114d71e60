"""Say in which part a table or a plot differs from the solution's, and never what it should be."""

from typing import Any

from classkit.compare import Mismatch, assert_matches, is_a, matches
from classkit.diagnosis.wording import listed
from classkit.plots import comparable, plots_in
from classkit.report import Cause


def has_parts(value: Any) -> bool:
    return plots_in(value) is not None or is_a(value, "pandas", "DataFrame", "Series")


def difference(got: Any, right: Any) -> Cause | None:
    if plots_in(right) is not None:
        return None if plots_in(got) is None else _of_plots(got, right)
    return _of_tables(got, right) if has_parts(right) and type(got) is type(right) else None


def _of_plots(got: Any, right: Any) -> Cause | None:
    try:
        pairs = zip(*comparable(got, right), strict=True)
    except Mismatch as why:
        return Cause("plot_differs", str(why))
    names = (
        name for theirs, ours in pairs for name in ours if not matches(theirs[name], ours[name])
    )
    parts = [name.replace("_", " ") for name in dict.fromkeys(names)]
    hint = f"It differs from the solution's plot in its {listed(parts)}."
    return Cause("plot_differs", hint) if parts else None


def _of_tables(got: Any, right: Any) -> Cause | None:
    for what, theirs, ours in zip(("rows", "columns"), got.shape, right.shape, strict=False):
        if theirs != ours:
            return Cause("table_differs", f"It has another number of {what} than the solution's.")
    try:
        assert_matches(got, right)
    except Mismatch as why:
        return Cause("table_differs", str(why))
    return None
