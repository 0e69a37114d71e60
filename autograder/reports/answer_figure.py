"""A student's curve or regions beside the right ones.

A class has hundreds of these, and matplotlib would take a tenth of its whole grading to draw them.
"""

import base64
import itertools
import math
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from classkit.figures import COLOURS
from classkit.report import Plot

RIGHT, THEIRS = COLOURS[:2]
NO_CLASS = "#bbbbbb"
WIDTH, HEIGHT = 500, 260
# The edges of the drawing, inside the labels.
LEFT, END, TOP, BOTTOM = 74, 488, 26, 214
BETWEEN_PANELS = 24
MOST_TICKS = 5


class Scale(NamedTuple):
    """From a range of values to a range of pixels."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self) -> list[float]:
        least = (self.high - self.low) / MOST_TICKS
        steps = (each * 10.0 ** math.floor(math.log10(least)) for each in (1, 2, 5, 10))
        step = next(each for each in steps if each >= least)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [number * step for number in range(first, last + 1)]


def _around(values: Sequence[float | None], start: float, end: float) -> Scale:
    known = [value for value in values if value is not None]
    margin = (max(known) - min(known) or abs(known[0]) or 1) / 20
    return Scale(min(known) - margin, max(known) + margin, start, end)


def figure_markup(plot: Plot) -> str:
    parts = "".join(_regions(plot) if plot.y else _curves(plot))
    side = _text(-(TOP + BOTTOM) / 2, 16, plot.y_label, more='transform="rotate(-90)"')
    image = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">'
        f'<rect width="100%" height="100%" fill="white"/>{parts}{side}</svg>'
    )
    address = "data:image/svg+xml;base64," + base64.b64encode(image.encode()).decode()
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


def _text(x: float, y: float, text: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{escape(text)}</text>'


def _axes(x: Scale, y: Scale, x_label: str) -> Iterator[str]:
    path = f"M{x.start} {TOP}V{BOTTOM}H{x.end}"
    for tick in x.ticks():
        path += f"M{x(tick):.1f} {BOTTOM}v5"
        yield _text(x(tick), BOTTOM + 19, f"{tick:.4g}".replace("-", "−"))
    for tick in y.ticks():
        path += f"M{x.start} {y(tick):.1f}h-5"
        if x.start == LEFT:
            yield _text(LEFT - 8, y(tick) + 4, f"{tick:.4g}".replace("-", "−"), "end")
    yield f'<path d="{path}" fill="none" stroke="black"/>'
    yield _text((x.start + x.end) / 2, BOTTOM + 39, x_label)


def _curves(plot: Plot) -> Iterator[str]:
    x, y = _around(plot.x, LEFT, END), _around([*plot.theirs, *plot.right], BOTTOM, TOP)
    yield from _axes(x, y, plot.x_label)
    curves = [("yours", plot.theirs, THEIRS, "none"), ("right", plot.right, RIGHT, "9 4")]
    for key_at, (name, values, colour, dashes) in zip((LEFT, LEFT + 100), curves, strict=True):
        # A value that is not a number leaves a gap.
        points = zip(plot.x, values, [None, *values], strict=False)
        path = "".join(
            f"{'M' if before is None else 'L'}{x(at):.1f} {y(value):.1f}"
            for at, value, before in points
            if value is not None
        )
        yield (
            f'<path d="M{key_at} 12h24{path}" fill="none" stroke="{colour}" stroke-width="2.5" '
            f'stroke-linejoin="round" stroke-dasharray="{dashes}"/>'
        )
        yield _text(key_at + 30, 16, name, "start")


def _regions(plot: Plot) -> Iterator[str]:
    classes = sorted({value for value in plot.right if value is not None})
    shades: dict[float | None, str] = dict(zip(classes, itertools.cycle(COLOURS)))
    width, columns = (END - LEFT - BETWEEN_PANELS) / 2, len(plot.x)
    y = Scale(plot.y[0], plot.y[-1], BOTTOM, TOP)
    for start, name, values in ((LEFT, "yours", plot.theirs), (END - width, "right", plot.right)):
        cell = f"scale({width / columns} {(TOP - BOTTOM) / len(plot.y)})"
        yield (
            f'<g transform="translate({start} {BOTTOM}) {cell}" opacity="0.6" '
            'shape-rendering="crispEdges">'
        )
        for row in range(len(plot.y)):
            at = 0
            for value, run in itertools.groupby(values[row * columns : (row + 1) * columns]):
                length, shade = len(list(run)), shades.get(value, NO_CLASS)
                yield f'<path d="M{at} {row}h{length}v1H{at}" fill="{shade}"/>'
                at += length
        yield "</g>" + _text(start + width / 2, 18, name)
        yield from _axes(Scale(plot.x[0], plot.x[-1], start, start + width), y, plot.x_label)
