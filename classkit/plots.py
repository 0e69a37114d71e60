"""Read what a matplotlib plot shows, and leave out how it is styled."""

import contextlib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from classkit.automatic_labels import automatic_labels_in
from classkit.compare import Floats, Mismatch, Remote, is_a

# The one key of a plot's outline.
PLOT = "the parts of each plot"
# More colours than this are a scale, which each library cuts into other steps.
MOST_GROUPS = 12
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
    # For each of those, the distinct y values and bar lengths that are drawn in its colour.
    in_legend: list[Floats]
    # The (x, y) rows of each line.
    lines: list[Floats]
    # Those that are not dashed or dotted.
    solid_lines: list[Floats]
    # The (x, y) rows of the markers that no line joins, sorted. `scatter` or `plot` drew them.
    points: Floats
    # The same rows, split by their markers' colour and shape. Empty if those are all alike.
    groups_of_points: list[Floats]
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
    lines: list[tuple[Floats, str]] = []
    markers = [np.empty((0, 5)), *map(_markers_in, _of_class(axes.collections, "PathCollection"))]
    for line in axes.get_lines():
        shown = np.flatnonzero(np.isfinite(rows := _rows_of(line)).all(axis=1))
        if not len(shown):
            continue
        # Missing values at either end draw nothing.
        rows = rows[shown[0] : shown[-1] + 1]
        if line.get_linestyle() == "None":
            colours = line.get_markerfacecolor(), line.get_markeredgecolor()
            markers.append(_with_looks(rows, *colours, [repr(line.get_marker()).encode()]))
        else:
            lines.append((_as_labelled(rows, axes), line.get_linestyle()))
    points, looks = np.hsplit(np.concatenate(markers), [2])
    points = _as_labelled(points, axes)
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
        in_legend=[] if legend is None else _in_colours_of(legend.legend_handles, axes),
        lines=[rows for rows, _ in lines],
        solid_lines=[rows for rows, style in lines if style == "-"],
        points=_sorted(points),
        groups_of_points=_grouped(points, looks),
        bars=bars,
        bar_direction=direction,
        slices=_floats([(wedge.theta2 - wedge.theta1) / 360 for wedge in wedges]),
        names=names + [str(wedge.get_label()) for wedge in wedges],
        images=[_floats(grid.get_array()) for grid in grids],
        shapes=[_sorted(np.unique(_floats(corners), axis=0)) for corners in _shapes(axes)],
        automatic_labels=sorted({*automatic_labels_in(axes), *(n for n in own if not own[n])}),
    )


def _markers_in(scatter: Any) -> Floats:
    # Colours that follow values are worked out only when the plot is drawn.
    scatter.update_scalarmappable()
    shapes = [path.vertices.tobytes() for path in scatter.get_paths()]
    colours = scatter.get_facecolors(), scatter.get_edgecolors()
    return _with_looks(_floats(scatter.get_offsets()), *colours, shapes)


def _with_looks(points: Floats, faces: Any, edges: Any, shapes: list[bytes]) -> Floats:
    """Add a number each for a marker's colour, its edge's colour and its shape."""
    looks = _colour_numbers(faces), _colour_numbers(edges), [*map(zlib.crc32, shapes)]
    # A short list of colours or shapes is used round and round.
    return np.column_stack([points, *(np.resize(each, len(points)) for each in looks)])


def _grouped(points: Floats, looks: Floats) -> list[Floats]:
    is_shown = np.isfinite(points).all(axis=1)
    points, looks = points[is_shown], looks[is_shown]
    kinds = {*map(tuple, looks.tolist())}
    if not 1 < len(kinds) <= MOST_GROUPS:
        return []
    return [_sorted(points[(looks == kind).all(axis=1)]) for kind in sorted(kinds)]


def _in_colours_of(handles: list[Any], axes: Any) -> list[Floats]:
    # Each row has a value, and a number for its colour.
    parts = [np.empty((0, 2))]
    parts += (_markers_in(each)[:, 1:3] for each in _of_class(axes.collections, "PathCollection"))
    for line in axes.get_lines():
        parts.append(_with_looks(_rows_of(line), _colour_of(line), "none", [])[:, 1:3])
    for group in _of_class(axes.containers, "BarContainer"):
        lengths = _floats(group.datavalues).reshape(-1, 1)
        parts.append(_with_looks(lengths, [*map(_colour_of, group)], "none", [])[:, :2])
    values, colours = np.concatenate(parts).T
    own = (_colour_numbers(_colour_of(handle))[:1] for handle in handles)
    return [np.unique(values[np.isin(colours, each)]) for each in own]


def _colour_of(artist: Any) -> Any:
    if not hasattr(artist, "get_markerfacecolor"):
        return artist.get_facecolor() if hasattr(artist, "get_facecolor") else "none"
    return artist.get_markerfacecolor() if artist.get_linestyle() == "None" else artist.get_color()


def _colour_numbers(colours: Any) -> Floats:
    from matplotlib.colors import to_rgba_array

    return _floats((to_rgba_array(colours)[:, :3] * 255).round() @ [1, 2**8, 2**16])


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
