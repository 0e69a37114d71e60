"""Read a plot of a decision boundary, however it is styled."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from classkit.compare import Floats, close, matches
from classkit.plots import Drawn, drawn

CLASSES = {"class -1": -1, "class +1": 1}
PARTS = ("points", "line", "labels")


class Series(NamedTuple):
    """The points that one call drew."""

    label: str
    colour: tuple[float, ...]
    points: set[tuple[float, ...]]


def what_is_wrong(plot_boundary: Callable[..., Any], *arguments: Any) -> str:
    import matplotlib.pyplot as plt

    return first_fault(PARTS, plt.subplots()[1], plot_boundary, *arguments) or "Nothing."


def first_fault(
    parts: Sequence[str],
    ax: Any,
    plot_boundary: Callable[..., Any],
    X: Floats,
    y: Any,
    w: Floats,
    b: float,
    names: list[str],
) -> str:
    """Let the function draw on this Axes, and judge these parts. The figure is then closed."""
    import matplotlib.pyplot as plt

    try:
        plot_boundary(ax, X.copy(), y.copy(), w.copy(), b, list(names))
        plot = drawn(ax)
        judges = {
            "points": lambda: _of_points(plot, X),
            "line": lambda: _of_line(ax, plot, X, w, b),
            "labels": lambda: next(_of_labels(ax, plot, X, y, names), ""),
        }
        return next(filter(None, (judges[part]() for part in parts)), "")
    finally:
        plt.close(ax.figure)


def _distinct(points: Any) -> set[tuple[float, ...]]:
    return set(map(tuple, np.round(points, 6).tolist()))


def _listed(points: Any) -> str:
    return ", ".join(f"({across + 0:.4g}, {up + 0:.4g})" for across, up in sorted(points)[:5])


def _of_points(plot: Drawn, X: Floats) -> str:
    if plot.is_empty:
        return "Nothing is drawn on ax."
    if not len(plot.points):
        return "No points are drawn, only lines or shapes."
    # A point may be drawn twice, say to put a ring around it.
    points = _distinct(plot.points)
    return "" if points == _distinct(X) else f"The points are {_listed(points)}: not the rows of X."


def _over(line: Any, ends: Floats) -> Floats:
    """A line from `axline` has no ends of its own, only a point and a slope or a second point."""
    (across, up), second = line.get_xy1(), line.get_xy2()
    slope = line.get_slope() if second is None else np.divide(second[1] - up, second[0] - across)
    return np.column_stack([ends, up + slope * (ends - across)])


def _of_line(ax: Any, plot: Drawn, X: Floats, w: Floats, b: float) -> str:
    ends = np.sort(X[:, 0])[[0, -1]]
    endless = [_over(line, ends) for line in ax.get_lines() if hasattr(line, "get_xy1")]
    lines = endless if len(endless) == len(plot.lines) else plot.lines
    if len(lines) != 1:
        return f"{len(lines)} lines are drawn, where there should be one."
    across, up = lines[0][np.argsort(lines[0][:, 0])].T
    if not (across[0] <= ends[0] + 1e-6 and across[-1] >= ends[1] - 1e-6):
        return "The line does not reach from the smallest x1 to the largest."
    if matches(lines[0] @ w, np.full(len(up), -b), atol=1e-5):
        return ""
    if not close(np.interp(across, across[[0, -1]], up[[0, -1]]), up, atol=1e-5):
        return "The line is not straight."
    passed = _listed(np.column_stack([ends, np.interp(ends, across, up)]).round(6).tolist())
    return f"The line passes through {passed}. The score is not 0 all along it."


def _plain(text: str) -> str:
    """Letter case, spaces and a plus sign mean nothing."""
    return "".join(text.lower().split()).replace("−", "-").replace("+", "")


def _of_labels(ax: Any, plot: Drawn, X: Floats, y: Any, names: list[str]) -> Iterator[str]:
    if [_plain(plot.x_label), _plain(plot.y_label)] != list(map(_plain, names)):
        yield f"The axes are labelled {plot.x_label!r} and {plot.y_label!r}."
    entries = list(map(_plain, plot.legend))
    if not entries:
        yield "There is no legend."
    elif not set(map(_plain, CLASSES)) <= set(entries):
        yield f"The legend has {', '.join(plot.legend)}. It needs {' and '.join(CLASSES)}."
    else:
        keys, series = ax.get_legend().legend_handles, list(_series(ax))
        for name, label in CLASSES.items():
            own, key = _distinct(X[y == label]), keys[entries.index(_plain(name))]
            named = [each.points for each in series if each.label == _plain(name)]
            # Texts that were given to the legend itself belong to whatever has their colour.
            alike = [] if named else [s.points for s in series if s.colour == _colour(key)]
            points = set().union(*named, *alike)
            if (named and not points <= own) or (alike and not own <= points):
                yield f"In the legend, {name} stands for the points {_listed(points)}."
        first, second = (_look(keys[entries.index(_plain(name))]) for name in CLASSES)
        if first == second:
            yield "The two classes have the same colour and marker, so they cannot be told apart."


def _look(key: Any) -> str:
    """Of an entry in the legend."""
    if hasattr(key, "get_marker"):
        fill, edge = key.get_markerfacecolor(), key.get_markeredgecolor()
        return str([fill, edge, key.get_marker(), key.get_markersize(), key.get_fillstyle()])
    if not hasattr(key, "get_sizes"):
        return str([key.get_facecolor(), key.get_edgecolor(), key.get_hatch()])
    # Colours from a colour map are otherwise worked out only when the figure is drawn.
    key.update_scalarmappable()
    fill, edge = key.get_facecolor()[:1], key.get_edgecolor()[:1]
    return str([fill, edge, key.get_sizes(), key.get_paths()[0].vertices])


def _series(ax: Any) -> Iterator[Series]:
    scattered = [
        (each, each.get_offsets()) for each in ax.collections if hasattr(each, "legend_elements")
    ]
    marked = [
        (each, each.get_xydata()) for each in ax.get_lines() if each.get_linestyle() == "None"
    ]
    for artist, rows in scattered + marked:
        yield Series(_plain(artist.get_label()), _colour(artist), _distinct(rows.tolist()))


def _colour(artist: Any) -> tuple[float, ...]:
    from matplotlib.colors import to_rgba_array

    if hasattr(artist, "get_markerfacecolor"):
        inside, edge = artist.get_markerfacecolor(), artist.get_markeredgecolor()
    else:
        inside, edge = artist.get_facecolor(), artist.get_edgecolor()
    colours = [*to_rgba_array(inside), *to_rgba_array(edge)]
    return next((tuple(colour[:3].round(3)) for colour in colours if colour[3]), ())
