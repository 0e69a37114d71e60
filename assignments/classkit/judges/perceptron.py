"""Read a plot of a decision boundary, however it is styled."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from classkit.compare import Floats, close
from classkit.plots import drawn

CLASSES = {"class -1": -1, "class +1": 1}


class Shown(NamedTuple):
    points: Floats
    # Its heights at the smallest and the largest first feature, or why it has none.
    line: Floats | str
    axis_labels: list[str]
    classes_in_legend: list[str]
    points_under_wrong_label: int


def read_plot(ax: Any, plot_boundary: Callable[..., Any], X: Floats, y: Any, *others: Any) -> Shown:
    """What the function draws on this Axes, whose figure is then closed."""
    import matplotlib.pyplot as plt

    ends = np.sort(X[:, 0])[[0, -1]]
    try:
        plot_boundary(ax, X.copy(), y.copy(), *others)
        plot, mislabelled = drawn(ax), _mislabelled(ax, X, y)
        endless = [_over(line, ends) for line in ax.get_lines() if hasattr(line, "get_xy1")]
    finally:
        plt.close(ax.figure)
    entries = set(map(_plain, plot.legend))
    return Shown(
        plot.points,
        _heights(endless if len(endless) == len(plot.lines) else plot.lines, ends),
        [" ".join(label.lower().split()) for label in (plot.x_label, plot.y_label)],
        [name for name in CLASSES if _plain(name) in entries],
        mislabelled,
    )


def _plain(text: str) -> str:
    return "".join(text.lower().split()).replace("−", "-")


def _mislabelled(ax: Any, X: Floats, y: Any) -> int:
    others = {_plain(name): X[y != label] for name, label in CLASSES.items()}
    count = 0
    for artist, text in zip(*ax.get_legend_handles_labels(), strict=True):
        if (foreign := others.get(_plain(text))) is not None:
            rows = artist.get_offsets() if hasattr(artist, "get_offsets") else artist.get_xydata()
            points = np.reshape(rows.tolist(), (-1, 1, 2))
            count += int(np.isclose(points, foreign).all(axis=2).sum())
    return count


def _over(line: Any, ends: Floats) -> Floats:
    """A line from `axline` has no ends of its own, only a point and a slope or a second point."""
    (across, up), second = line.get_xy1(), line.get_xy2()
    slope = line.get_slope() if second is None else np.divide(second[1] - up, second[0] - across)
    return np.column_stack([ends, up + slope * (ends - across)])


def _heights(lines: list[Floats], ends: Floats) -> Floats | str:
    if len(lines) != 1:
        return f"{len(lines)} lines are drawn"
    across, up = lines[0][np.argsort(lines[0][:, 0])].T
    if not (across[0] <= ends[0] + 1e-6 and across[-1] >= ends[1] - 1e-6):
        return "the line does not reach from the smallest first feature to the largest"
    if not close(np.interp(across, across[[0, -1]], up[[0, -1]]), up, atol=1e-5):
        return "the line is not straight"
    return np.array(np.interp(ends, across, up))
