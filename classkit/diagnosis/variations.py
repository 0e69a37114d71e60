"""Causes of the form "this is the right result for other arguments".

The build calls the reference with each change below, and stores one number for each result.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from classkit.compare import numbers
from classkit.diagnosis.known import LEAST_EVIDENCE
from classkit.plain import unpack
from classkit.public import Question
from classkit.report import Cause

IGNORED = "ignored_argument"
MISUSED = "misused_argument"
# name: (cause, how the argument was changed). Earlier entries are preferred.
CHANGES = {
    "default": (IGNORED, "`{}` always had its default value, so what is passed has no effect"),
    "zero": (IGNORED, "`{}` were 0, so its part is missing"),
    "one": (IGNORED, "`{}` were 1, so its part is missing"),
    "uniform": (IGNORED, "all of `{}` were equal, so its values have no effect"),
    "identity": (IGNORED, "`{}` were the identity matrix, so its values have no effect"),
    "negated": ("sign", "`{}` had the opposite sign"),
    "complement": ("other_class", "`{0}` were `1 - {0}`"),
    "doubled": ("constant_factor", "`{}` were twice as large"),
    "halved": ("constant_factor", "`{}` were half as large"),
    "squared": (MISUSED, "`{}` were squared"),
    "root": (MISUSED, "`{}` were replaced by its square root"),
    "inverse": (MISUSED, "`{}` were inverted"),
    "diagonal": (MISUSED, "`{}` were 0 off its diagonal"),
    "mirrored": ("other_class", "the two classes were exchanged"),
    "swapped": ("swapped_arguments", "`{}` and `{}` were exchanged"),
}


def _changes_of(value: Any) -> dict[str, Callable[[], Any]]:
    """Only measurements are changed. With lists and counts, a change fits too often by chance."""
    if not isinstance(value, (float, np.ndarray)) or np.asarray(value).dtype.kind != "f":
        return {}
    changes: dict[str, Callable[[], Any]] = {
        "zero": lambda: value * 0,
        "one": lambda: value * 0 + 1,
        "complement": lambda: 1 - value,
        "doubled": lambda: value * 2,
        "halved": lambda: value / 2,
        "squared": lambda: value**2,
        "root": lambda: np.sqrt(np.abs(value)),
    }
    if isinstance(value, float):
        return changes | {"negated": lambda: -value, "inverse": lambda: 1 / value}
    if value.ndim > 1 and value.shape[-1] == value.shape[-2]:
        changes |= {
            "inverse": lambda: np.linalg.inv(value),
            "diagonal": lambda: value * np.eye(value.shape[-1]),
            "identity": lambda: value * 0 + np.eye(value.shape[-1]),
        }
    return changes | {"uniform": lambda: np.full_like(value, value.mean())}


def variations(question: Question, values: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each change's name and positions, with the changed arguments."""
    for position, default in question.defaults:
        yield f"default {position}", _with(values, {position: unpack(default)})
    for position, value in enumerate(values):
        for name, change in _changes_of(value).items():
            try:
                yield f"{name} {position}", _with(values, {position: change()})
            except (ArithmeticError, ValueError, TypeError, LookupError, AttributeError):
                continue
    for i, j in itertools.combinations(range(len(values)), 2):
        if type(values[i]) is type(values[j]) is float:
            yield f"swapped {i} {j}", _with(values, {i: values[j], j: values[i]})
    by_name = dict(zip(question.parameters, values, strict=False))
    twins = [name.translate(str.maketrans("01", "10")) for name in by_name]
    if twins != list(by_name) and set(twins) == set(by_name):
        yield "mirrored", [by_name[twin] for twin in twins]


def _with(values: list[Any], changed: dict[int, Any]) -> list[Any]:
    return [changed.get(position, value) for position, value in enumerate(values)]


@functools.cache
def _weights(size: int) -> Any:
    return 2 + np.cos(np.arange(size) * 2.399963)


def checksum(result: Any, has_parts: bool) -> float | None:
    """One number that tells results apart, whatever their style."""
    pieces = result if has_parts and isinstance(result, (tuple, list)) else [result]
    arrays = [numbers(piece) for piece in pieces]
    if not arrays or any(array is None for array in arrays):
        return None
    flat = np.concatenate([array.ravel() for array in arrays if array is not None])
    if not np.isfinite(flat).all():
        return None
    # arcsinh keeps one large entry from drowning the small ones.
    return float(f"{np.arcsinh(flat) @ _weights(flat.size):.9g}")


def _agrees(first: float | None, second: float | None) -> bool:
    if first is None or second is None:
        return False
    return abs(first - second) <= 2e-6 * abs(second) + 1e-9


def varied_argument(
    question: Question, checksums: list[float | None], wrong: list[bool]
) -> Cause | None:
    """The change of argument under which the reference gives these results."""
    # Many changes make the reference give one result for every input.
    if len(set(checksums)) < LEAST_EVIDENCE:
        return None
    fitting = []
    for key, stored in question.variations.items():
        evidence = 0
        for theirs, varied, is_wrong in zip(checksums, stored, wrong, strict=True):
            if varied is not None and not _agrees(theirs, varied):
                break
            evidence += is_wrong and varied is not None
        else:
            if evidence >= max(LEAST_EVIDENCE, sum(wrong)):
                fitting.append(key.split())
    if not fitting:
        return None
    name, *positions = min(fitting, key=lambda key: list(CHANGES).index(key[0]))
    cause, change = CHANGES[name]
    change = change.format(*(question.parameters[int(position)] for position in positions))
    return Cause(cause, f"Your result is what the right answer would give if {change}.")


def number_with_checksum(value: float) -> float:
    """The single number that has this checksum."""
    return math.sinh(value / _weights(1)[0])
