"""Read what a matplotlib plot shows, and leave out how it is styled."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from classkit.automatic_labels import automatic_labels_in
from classkit.compare import Floats, Mismatch, Remote, is_a

# The one key of a plot's outline.
PLOT = "the parts of each plot"
TEXTS = ("title", "x_label", "y_label", "legend", "names")
# Where the expected plot has none of one of these, it is the student's to choose.
OPTIONAL = (*TEXTS, "shapes")
# An axis with one of these shows names at its ticks.
NAMING = ("StrCategoryFormatter", "FixedFormatter", "FuncFormatter")


@dataclass
class Drawn:
    title: str
    x_label: str
    y_label: str
    x_scale: str
    y_scale: str
    legend: list[str]
    # The (x, y) rows of each line.
    lines: list[Floats]
    # The (x, y) rows of the markers that no line joins, sorted. `scatter` or `plot` drew them.
    points: Floats
    # A row for each bar, sorted: its place along the axis, its base, its length.
    bars: Floats
    bar_direction: str
    # The share of each slice of a pie.
    slices: Floats
    # What the bars or slices are called.
    names: list[str]
    images: list[Floats]
    # The sorted corners of anything else, such as a filled area, a contour or error bars.
    shapes: list[Floats]
    # The texts above that nobody gave this panel, as where pandas or seaborn chose them.
    automatic_labels: list[str]

    @property
    def is_empty(self) -> bool:
        count = len(self.points) + len(self.bars) + len(self.slices)
        return not (count or self.lines or self.images or self.shapes)


def outline(value: Any) -> Any:
    """A plot as data, which can leave the sandbox. Any other value is its own outline."""
    if isinstance(value, Remote):
        return Remote.__getattribute__(value, "__outline__")()
    if is_a(value, "matplotlib.figure", "Figure", "Axes"):
        panels = [value] if hasattr(value, "get_xlabel") else sorted(value.axes, key=_place)
        # Not every plot is made of numbers: a bar's length may be a length of time.
        with contextlib.suppress(TypeError, ValueError):
            return {PLOT: [vars(_read(a)) for a in panels if a.get_label() != "<colorbar>"]}
    return value


def _place(axes: Any) -> tuple[float, float]:
    """Panels are read as a page is, in whatever order they were made."""
    box = axes.get_position(original=True)
    return -round(box.y1, 2), round(box.x0, 2)


def plots_in(value: Any) -> list[Drawn] | None:
    """Each Axes of a plot or an outline. Student code may have made the outline."""
    found = outline(value)
    plots = found.get(PLOT) if type(found) is dict else None
    if type(plots) is not list or not all(map(_is_sound, plots)):
        return None
    return [Drawn(**plot) for plot in plots]


def _is_sound(plot: Any) -> bool:
    def fits(value: Any, kind: Any) -> bool:
        if kind in (list[str], list[Floats]):
            return type(value) is list and all(fits(item, *kind.__args__) for item in value)
        if kind is str:
            return type(value) is str
        return type(value) is np.ndarray and value.dtype == float

    kinds = {field.name: field.type for field in fields(Drawn)}
    is_complete = type(plot) is dict and plot.keys() == kinds.keys()
    return is_complete and all(fits(plot[name], kind) for name, kind in kinds.items())


def drawn(plot: Any) -> Drawn:
    """What an Axes shows, or a Figure that has only one."""
    if (found := plots_in(plot)) is None:
        raise Mismatch("The result should be a matplotlib Axes or Figure.")
    if len(found) != 1:
        raise Mismatch(f"The figure has {len(found)} plots, where one is expected.")
    return found[0]


def _read(axes: Any) -> Drawn:
    lines: list[Floats] = []
    points = [np.empty((0, 2))]
    for line in axes.get_lines():
        if np.isfinite(rows := _rows_of(line)).all(axis=1).any():
            (points if line.get_linestyle() == "None" else lines).append(rows)
    points += (
        _floats(each.get_offsets()) for each in _of_class(axes.collections, "PathCollection")
    )
    direction, bars, names = _bars(axes)
    wedges, legend = _of_class(axes.patches, "Wedge"), axes.get_legend()
    grids = [*axes.get_images(), *_of_class(axes.collections, "QuadMesh")]
    figure, title = axes.figure, "".join(map(axes.get_title, ("left", "center", "right")))
    own = {"title": title, "x_label": axes.get_xlabel(), "y_label": axes.get_ylabel()}
    # The figure's texts serve a panel that has none, and are never demanded of one.
    shared = figure.get_suptitle(), figure.get_supxlabel(), figure.get_supylabel()
    title, x_label, y_label = (a or b for a, b in zip(own.values(), shared, strict=True))
    return Drawn(
        *(title, x_label, y_label, axes.get_xscale(), axes.get_yscale()),
        legend=[] if legend is None else [text.get_text() for text in legend.get_texts()],
        lines=[_as_labelled(rows, axes) for rows in lines],
        points=_sorted(_as_labelled(np.concatenate(points), axes)),
        bars=bars,
        bar_direction=direction,
        slices=_floats([(wedge.theta2 - wedge.theta1) / 360 for wedge in wedges]),
        names=names + [str(wedge.get_label()) for wedge in wedges],
        images=[_floats(grid.get_array()) for grid in grids],
        shapes=[_sorted(np.unique(_floats(corners), axis=0)) for corners in _shapes(axes)],
        automatic_labels=sorted({*automatic_labels_in(axes), *(n for n in own if not own[n])}),
    )


def _of_class(artists: Any, *kinds: str) -> list[Any]:
    return [each for each in artists if type(each).__name__ in kinds]


def _floats(values: Any) -> Floats:
    return np.array(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))


def _sorted(rows: Floats) -> Floats:
    # Rounded, so that an error in the last digit cannot change the order.
    return _floats(rows[np.lexsort(rows.astype(np.float32).T[::-1])])


def _rows_of(line: Any) -> Floats:
    rows, given = _floats(line.get_xydata()), line.get_xdata()
    if len(rows) and is_a(next(iter(given)), "pandas", "Period"):
        from matplotlib.dates import date2num

        # pandas counts in periods, where matplotlib counts in days.
        rows[:, 0] = date2num([period.start_time for period in given])  # type: ignore[no-untyped-call]
    return rows


def _as_labelled(rows: Floats, axes: Any) -> Floats:
    """Years that were given as text are drawn at 0, 1, 2, under their own labels."""
    if _of_class([formatter := axes.xaxis.get_major_formatter()], "StrCategoryFormatter"):
        with contextlib.suppress(ValueError):
            return np.column_stack([_floats(formatter.format_ticks(rows[:, 0])), rows[:, 1]])
    return rows


def _bars(axes: Any) -> tuple[str, Floats, list[str]]:
    """A bar's width is a matter of style, and so is the gap within a group under one name."""
    groups = _of_class(axes.containers, "BarContainer")
    is_sideways = any(group.orientation == "horizontal" for group in groups)
    boxes = _floats([box.get_bbox().bounds for group in groups for box in group]).reshape(-1, 4)
    start, base, width, length = boxes[:, [1, 0, 3, 2] if is_sideways else slice(None)].T
    rows = np.column_stack([start + width / 2, base, length])[width != 0]
    rows = np.concatenate([rows, *map(_steps_in, axes.patches)])
    if not len(rows):
        return "", rows, []
    axis, rows = axes.yaxis if is_sideways else axes.xaxis, _sorted(rows)
    ticks, names = axis.get_majorticklocs(), []
    if (
        _of_class([axis.get_major_formatter()], *NAMING)
        and len(ticks)
        and np.allclose(np.diff(ticks), 1)
    ):
        at = np.round(rows[:, 0] - ticks[0]).astype(int).clip(0, len(ticks) - 1)
        names = [label.get_text() for label in axis.get_majorticklabels()]
        try:
            # pandas puts the bars for 2020 and 2021 at 0 and 1.
            rows[:, 0], names = np.array(names, dtype=float)[at], []
        except ValueError:
            rows[:, 0] = at
    return "horizontal" if is_sideways else "vertical", rows, names


def _steps_in(patch: Any) -> Floats:
    """The bars of a histogram that is drawn as one outline. Empty for any other patch."""
    if not _of_class([patch], "Polygon", "StepPatch"):
        return np.empty((0, 3))
    corners = _floats(patch.get_path().vertices)
    # It goes up, along and down each bar in turn. A filled one then returns along its base.
    top = corners[: 2 + int(corners[:, 0].argmax())]
    x, y = top.T
    is_stairs = len(top) > 4 and len(top) % 2 == 0 and y[0] == y[-1]
    if not (is_stairs and (x[::2] == x[1::2]).all() and (y[1:-1:2] == y[2:-1:2]).all()):
        return np.empty((0, 3))
    middles = (x[1:-1:2] + x[2:-1:2]) / 2
    return np.column_stack([middles, np.full(len(middles), y[0]), y[1:-1:2] - y[0]])


def _shapes(axes: Any) -> Iterator[Any]:
    bars = {box for group in _of_class(axes.containers, "BarContainer") for box in group}
    bars |= {patch for patch in axes.patches if len(_steps_in(patch))}
    for patch in {*axes.patches} - bars - {*_of_class(axes.patches, "Wedge", "Shadow")}:
        yield patch.get_patch_transform().transform(patch.get_path().vertices)
    for each in {*axes.collections} - {*_of_class(axes.collections, "PathCollection", "QuadMesh")}:
        if hasattr(each, "U"):
            yield np.column_stack([each.get_offsets(), each.U, each.V])
        elif len(each.get_offsets()) > 1 and each.get_array() is not None:
            yield np.column_stack([each.get_offsets(), each.get_array()])
        else:
            yield from (path.vertices for path in each.get_paths())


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
    kept = [_demanded(plot) for plot in wanted]
    first, second = (
        [{n: _tidy(plot, n) for n in names} for plot, names in zip(side, kept, strict=True)]
        for side in (theirs, wanted)
    )
    return first, second


def _demanded(plot: Drawn) -> list[str]:
    present = (n for n, part in vars(plot).items() if n not in OPTIONAL or any(map(len, part)))
    return [name for name in present if name not in ("automatic_labels", *plot.automatic_labels)]


def _is_a_guide(line: Floats) -> bool:
    """As `axhline` and `axvline` draw it: level, and from 0 to 1 of the way across."""
    columns = line.T.tolist() if line.shape == (2, 2) else []
    return [0, 1] in columns and any(first == last for first, last in columns)


def _without_extras(plot: Drawn, right: Drawn) -> Drawn:
    """Without a line that is drawn twice, a guide across the plot, or markers put on a line."""
    lines, points = plot.lines, plot.points
    if len(lines) > len(right.lines):
        lines = [*{rows.tobytes(): rows for rows in lines}.values()]
    if len(lines) > len(right.lines) and not any(map(_is_a_guide, right.lines)):
        lines = [rows for rows in lines if not _is_a_guide(rows)]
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
        texts = [
            " ".join(t.casefold().replace("$", "").split())
            for t in ([value] if type(value) is str else value)
        ]
        return tuple(sorted(texts) if name == "legend" else texts)
    if name == "lines":
        value = [rows[::-1] if _runs_backwards(rows) else rows for rows in value]
    if name in ("lines", "shapes"):
        value = sorted(value, key=lambda rows: np.nan_to_num(rows).astype("f").ravel().tolist())
    return tuple(value) if type(value) is list else value
