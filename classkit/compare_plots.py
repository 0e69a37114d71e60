"""Decide which parts of two plots must agree, and which are the student's to choose."""

from dataclasses import replace
from typing import Any

import numpy as np

from classkit.compare import Floats, Mismatch, matches
from classkit.plots import Drawn, plots_in

TEXTS = ("title", "x_label", "y_label", "legend", "names")
# Where the expected plot has none of one of these, it is the student's to choose.
OPTIONAL = (*TEXTS, "groups_of_points", "shapes")


def comparable(got: Any, expected: Any) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Both plots as the parts that must agree."""
    theirs, wanted = plots_in(got), plots_in(expected)
    if wanted is None:
        raise ValueError("This plot cannot be read as numbers. Check its parts one by one.")
    if theirs is None:
        raise Mismatch("The result should be a matplotlib Axes or Figure.")
    if len(theirs) != len(wanted):
        raise Mismatch("The figure has another number of plots than expected.")
    pairs = zip(theirs, wanted, strict=True)
    theirs = [_in_order_of(right, _without_extras(plot, right)) for plot, right in pairs]
    theirs = [
        replace(plot, legend=[]) if _is_mislabelled(plot, right) else plot
        for plot, right in zip(theirs, wanted, strict=True)
    ]
    kept = [_demanded(plot) for plot in wanted]
    first, second = (
        [{n: _tidy(plot, n) for n in names} for plot, names in zip(side, kept, strict=True)]
        for side in (theirs, wanted)
    )
    return first, second


def _demanded(plot: Drawn) -> list[str]:
    present = (n for n, part in vars(plot).items() if n not in OPTIONAL or any(map(len, part)))
    left_out = "in_legend", "solid_lines", "automatic_labels", *plot.automatic_labels
    return [name for name in present if name not in left_out]


def _is_mislabelled(plot: Drawn, right: Drawn) -> bool:
    """Whether its legend gives one series the name of another."""
    expected = [*zip(map(_plain, right.legend), right.in_legend, strict=False)]
    for text, values in zip(plot.legend, plot.in_legend, strict=False):
        names = [name for name, own in expected if len(own) and matches(values, own)]
        if names and _plain(text) not in names:
            return True
    return False


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("$", "").split())


def _is_a_guide(line: Floats) -> bool:
    """As `axhline` and `axvline` draw it: level, and from 0 to 1 of the way across."""
    columns = line.T.tolist() if line.shape == (2, 2) else []
    return [0, 1] in columns and any(first == last for first, last in columns)


def _is_an_error_bar(line: Floats, plot: Drawn) -> bool:
    """As seaborn adds one unasked: it runs the way that the bars do, and spans the end of one."""
    if line.shape != (2, 2):
        return False
    (place, same), (low, high) = line.T if plot.bar_direction == "vertical" else line.T[::-1]
    ends = plot.bars[:, 1:].sum(axis=1)
    return bool(place == same and ((low <= ends) & (ends <= high)).any())


def _without_extras(plot: Drawn, right: Drawn) -> Drawn:
    """Without a line drawn twice, a line to guide the eye, error bars, or markers on a line."""
    lines, points = plot.lines, plot.points
    if not right.lines and plot.bars.ndim == 2 and len(plot.bars):
        lines = [rows for rows in lines if not _is_an_error_bar(rows, plot)]
    if len(lines) > len(right.lines):
        lines = [*{rows.tobytes(): rows for rows in lines}.values()]
    if len(lines) > len(right.lines) and not any(map(_is_a_guide, right.lines)):
        lines = [rows for rows in lines if not _is_a_guide(rows)]
    # Only the solid lines then count, so a dashed one is no second try.
    if len(lines) > len(right.lines) == len(right.solid_lines) == len(plot.solid_lines) > 0:
        lines = plot.solid_lines
    if points.ndim == 2 and not len(right.points):
        corners = {row.tobytes() for rows in lines if rows.ndim == 2 for row in rows}
        points = right.points if all(row.tobytes() in corners for row in points) else points
    return replace(plot, lines=lines, points=points)


def _in_order_of(right: Drawn, plot: Drawn) -> Drawn:
    """Nobody chose an order of bars that merely follows their names, so any other is as good."""
    if not len(right.bars) or plot.bars.shape != right.bars.shape:
        return plot
    steps = np.diff(right.bars[:, 2])
    if len(steps) > 1 and ((steps > 0).all() or (steps < 0).all()):
        return plot
    wanted, names = (list(_tidy(each, "names")) for each in (right, plot))
    # Where the names are numbers, they are the bars' places.
    if not (wanted or names) and (np.diff(right.bars[:, 0]) >= 0).all():
        return replace(plot, bars=plot.bars[np.argsort(plot.bars[:, 0], kind="stable")])
    if len(wanted) != len(right.bars) or wanted != sorted(names):
        return plot
    moved = np.column_stack([right.bars[:, 0], plot.bars[np.argsort(names), 1:]])
    return replace(plot, bars=moved, names=right.names)


def _runs_backwards(line: Floats) -> bool:
    rows = np.nan_to_num(line).astype("f")
    return rows.ndim == 2 and bool(rows[::-1].tolist() < rows.tolist())


def _tidy(plot: Drawn, name: str) -> Any:
    """Letter case, spacing and the order of drawing mean nothing."""
    value = getattr(plot, name)
    if name in TEXTS:
        texts = [*map(_plain, [value] if type(value) is str else value)]
        return tuple(sorted(texts) if name == "legend" else texts)
    if name == "lines":
        value = [rows[::-1] if _runs_backwards(rows) else rows for rows in value]
    if name in ("lines", "groups_of_points", "shapes"):
        value = sorted(value, key=lambda rows: np.nan_to_num(rows).astype("f").ravel().tolist())
    return tuple(value) if type(value) is list else value
