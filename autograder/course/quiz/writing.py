"""Put a student's numbers into a prompt or a formula."""

import functools
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np


def decimal(value: float, places: int) -> str:
    """With no zeros at the end, and never as -0."""
    return _decimal(float(value), places)


@functools.lru_cache(maxsize=4096)
def _decimal(value: float, places: int) -> str:
    text = f"{round(value, places) + 0.0:.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def tex(value: Any, places: int = 4, *, bracket: bool = False) -> str:
    """A number, a Fraction, a vector or a matrix as LaTeX. `bracket` encloses a negative number."""
    depth = 0 if isinstance(value, (int, float, np.generic)) else np.ndim(value)
    if depth == 2:
        rows = r" \\ ".join(" & ".join(tex(each, places) for each in row) for row in value)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    if depth == 1:
        return "(" + r",\ ".join(tex(each, places) for each in value) + ")"
    text = decimal(value, places)
    if isinstance(value, Fraction) and value.denominator > 1:
        text = "-" * (value < 0) + rf"\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    return f"({text})" if bracket and text.startswith("-") else text


def products(left: Iterable[Any], right: Iterable[Any]) -> str:
    """The terms of a dot product, as LaTeX."""
    pairs = zip(left, right, strict=True)
    return " + ".join(rf"{tex(a, bracket=True)} \cdot {tex(b, bracket=True)}" for a, b in pairs)


def table(*rows: Iterable[Any]) -> str:
    """A Markdown table, with the blank lines around it. The first row is its heading."""
    cells = [[each if isinstance(each, str) else f"${tex(each)}$" for each in row] for row in rows]
    cells.insert(1, ["---"] * len(cells[0]))
    return "\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in cells) + "\n\n"


def substitute(formula: str, /, **values: object) -> str:
    """The formula with numbers, or other symbols, in the place of some of its symbols."""

    def replaced(found: re.Match[str]) -> str:
        text = str(values.get(found[0], found[0]))
        return text if text.isidentifier() or text.isdigit() else f"({text})"

    return re.sub(r"\b[^\W\d]\w*", replaced, formula)
