"""Say in which part a table or a plot differs from the solution's, and never what it should be."""

from collections.abc import Iterator, Sequence
from typing import Any

from classkit.compare import Floats, Mismatch, assert_matches, is_a, matches
from classkit.compare_plots import comparable
from classkit.diagnosis.wording import listed
from classkit.plots import plots_in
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
    parts = [*dict.fromkeys(part for pair in pairs for part in _differing_parts(*pair))]
    hint = f"It differs from the solution's plot in its {listed(parts)}."
    return Cause("plot_differs", hint) if parts else None


def _differing_parts(theirs: dict[str, Any], ours: dict[str, Any]) -> Iterator[str]:
    differing = [name for name in ours if not matches(theirs[name], ours[name])]
    for name in differing:
        if name == "lines":
            yield _of_lines(theirs[name], ours[name])
        elif name != "groups_of_points":
            yield name.replace("_", " ")
        elif "points" not in differing:
            yield "grouping of points by colour or marker"


def _of_lines(theirs: Sequence[Floats], ours: Sequence[Floats]) -> str:
    if len(theirs) != len(ours):
        return "number of lines"
    pairs = [*zip(theirs, ours, strict=True)]
    if any(a.shape != b.shape for a, b in pairs):
        return "number of points on a line"
    axes = [
        x for at, x in enumerate("xy") if not all(matches(a[:, at], b[:, at]) for a, b in pairs)
    ]
    return f"{listed(axes)} values along a line"


def _of_tables(got: Any, right: Any) -> Cause | None:
    if got.ndim == 2 and got.index.equals(right.columns) and not got.columns.equals(right.columns):
        return Cause("table_differs", "Its rows and columns are exchanged.")
    for what, theirs, ours in zip(("rows", "columns"), got.shape, right.shape, strict=False):
        if theirs != ours:
            return Cause("table_differs", f"It has another number of {what} than the solution's.")
    try:
        assert_matches(got, right)
    except Mismatch as why:
        return Cause("table_differs", str(why))
    return None
