"""A student's curve or regions beside the right ones. Each distinct figure is drawn once."""

import base64
import functools
import io
import threading
from html import escape
from typing import Any

import msgspec
import numpy as np

from classkit.figures import COLOURS
from classkit.report import Plot

RIGHT, THEIRS = COLOURS[:2]
# matplotlib's settings are global, and a server draws from several threads.
drawing = threading.Lock()


def svg_address(figure: Any) -> str:
    """A matplotlib figure as a `data:` address. Its text stays text, which is quick and small."""
    import matplotlib

    image = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "autograder"}):
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def figure_markup(plot: Plot) -> str:
    return _markup(msgspec.msgpack.encode(plot))


@functools.lru_cache(maxsize=512)
def _markup(encoded: bytes) -> str:
    plot = msgspec.msgpack.decode(encoded, type=Plot)
    with drawing:
        address = svg_address(_regions(plot) if plot.y else _curves(plot))
    key = (
        "yours on the left, the right one beside it"
        if plot.y
        else "yours solid, the right one dashed"
    )
    return (
        f'<figure><img src="{address}" alt="{escape(_description(plot))}">'
        f"<figcaption>{escape(plot.title)}: {key}.</figcaption></figure>"
    )


def _description(plot: Plot) -> str:
    if plot.y:
        differing = sum(a != b for a, b in zip(plot.theirs, plot.right, strict=True))
        share = differing / len(plot.right)
        return f"Your regions differ from the right ones on {share:.0%} of the plane."
    ends = f"{plot.theirs[0]} to {plot.theirs[-1]}", f"{plot.right[0]} to {plot.right[-1]}"
    return f"Your curve runs from {ends[0]}; the right one runs from {ends[1]}."


@functools.lru_cache(maxsize=32)
def _blank(panels: int, x_label: str, y_label: str) -> Any:
    """Axes cost more to make than to draw, so they are used again."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.2, 2.7))
    margins = {"left": 0.14, "right": 0.98, "bottom": 0.18, "top": 0.9, "wspace": 0.08}
    for axes in figure.subplots(1, panels, sharey=True, squeeze=False, gridspec_kw=margins)[0]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.locator_params(nbins=4)
        axes.set_xlabel(x_label)
        # Fixed places spare matplotlib from measuring the text around them.
        axes.xaxis.set_label_coords(0.5, -0.15)
        axes.yaxis.set_label_coords(-0.12 * panels, 0.5)
    figure.axes[0].set_ylabel(y_label)
    return figure


def _curves(plot: Plot) -> Any:
    figure = _blank(1, plot.x_label, plot.y_label)
    axes = figure.axes[0]
    if not axes.lines:
        axes.plot([], [], color=THEIRS, linewidth=2)
        axes.plot([], [], color=RIGHT, linewidth=2, linestyle="--")
        axes.set_title("", y=1)
        figure.text(0.14, 0.93, "—— yours", color=THEIRS)
        figure.text(0.34, 0.93, "– – right", color=RIGHT)
    for line, values in zip(axes.lines, (plot.theirs, plot.right), strict=True):
        line.set_data(plot.x, np.array(values, dtype=float))
    axes.relim()
    axes.autoscale_view()
    return figure


def _regions(plot: Plot) -> Any:
    from matplotlib.colors import ListedColormap

    figure = _blank(2, plot.x_label, plot.y_label)
    classes = sorted({value for value in plot.right if value is not None})
    shades = ListedColormap([f"{colour}99" for colour in COLOURS[: len(classes)]])
    colours = shades.with_extremes(under="#bbbbbb", over="#bbbbbb")
    panels = zip(figure.axes, (plot.theirs, plot.right), ("yours", "right"), strict=True)
    for axes, values, title in panels:
        grid = np.array(values, dtype=float).reshape(len(plot.y), len(plot.x))
        if not axes.images:
            axes.imshow(grid, origin="lower", aspect="auto", interpolation="none")
            axes.set_title(title, y=1, fontsize=10)
        extent = (plot.x[0], plot.x[-1], plot.y[0], plot.y[-1])
        axes.images[0].set(data=grid, cmap=colours, clim=(classes[0], classes[-1]), extent=extent)
    return figure
