"""Causes for values that are a simple function of the right ones, on every case."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from classkit.compare import Floats, close, numbers
from classkit.diagnosis.known import LEAST_EVIDENCE
from classkit.report import Cause


class Pair(NamedTuple):
    got: Floats
    expected: Floats
    # The case's arguments, by name.
    inputs: dict[str, Any]
    # The expected values are labels or counts.
    is_discrete: bool


# `{}` is the subject: "Your result", or the name of one part.
MAPPINGS: list[tuple[str, Callable[[Floats], Any], str]] = [
    ("sign", np.negative, "{} has the right size but the opposite sign."),
    ("other_class", lambda e: 1 - e, "{} is 1 minus the right value: it fits the other outcome."),
    ("reciprocal", np.reciprocal, "{} is 1 divided by the right value: a ratio is upside down."),
    ("odds", lambda e: e / (1 - e), "{} is the odds, where the probability is wanted."),
    ("missing_log", np.exp, "{} is exp of the right value: a logarithm is missing."),
    ("extra_log", np.log, "{} is the logarithm of the right value."),
    ("squared", np.square, "{} is the square of the right value."),
    ("square_root", np.sqrt, "{} is the square root of the right value."),
    ("absolute_value", np.abs, "{} has the right size, but is never negative."),
    ("signed_labels", lambda e: 2 * e - 1, "{} uses -1 and +1, where 0 and 1 are wanted."),
    ("truncated", np.trunc, "{} has lost its fractions: look for an integer array, or `//`."),
    ("accumulated", lambda e: np.cumsum(e, -1), "{} is a running total: a sum is never reset."),
    *(
        ("rounded", partial(np.round, decimals=places), "{} is rounded. Keep every digit.")
        for places in range(9)
    ),
]
NEARLY = 1e-3
CONSTANTS = {
    "2": 2.0,
    "4": 4.0,
    "100": 100.0,
    "sqrt(2)": math.sqrt(2),
    "sqrt(pi)": math.sqrt(math.pi),
    "sqrt(2 pi)": math.sqrt(2 * math.pi),
    "pi": math.pi,
    "2 pi": 2 * math.pi,
    "ln 10 (is your logarithm the natural one?)": math.log(10),
    "ln 2 (is your logarithm the natural one?)": math.log(2),
}


def _is_enough(wrong: list[Pair]) -> bool:
    """Labels and counts fit a pattern by chance far more easily than measurements do."""
    evidence = sum(min(pair.got.size, 2) / 2 if pair.is_discrete else 1 for pair in wrong)
    return evidence >= LEAST_EVIDENCE


def relation(subject: str, pairs: list[Pair]) -> Cause | None:
    wrong = [pair for pair in pairs if not close(pair.got, pair.expected)]
    if not _is_enough(wrong) or not all(np.isfinite(pair.got).all() for pair in wrong):
        return None
    pairs = sorted(pairs, key=lambda pair: close(pair.got, pair.expected))
    for name, mapping, hint in MAPPINGS:
        if all(_equal(pair.got, mapping(pair.expected)) for pair in pairs):
            return Cause(name, hint.format(subject))
    if all(close(pair.got, pair.expected, rtol=NEARLY, atol=NEARLY / 10) for pair in pairs):
        hint = (
            f"{subject} is very nearly right. If your method is sound, look for rounding, "
            "clipping, an added epsilon, or a constant typed with too few digits."
        )
        return Cause("imprecise", hint)
    return _factor(subject, pairs) or _offset(subject, pairs)


def position_for_value(subject: str, pairs: list[Pair]) -> Cause | None:
    """For a selection from a list, such as the best of some degrees."""
    if any(pair.got.size != 1 for pair in pairs) or len({p.got.item() for p in pairs}) < 3:
        return None
    for name in (name for name, first in pairs[0].inputs.items() if isinstance(first, list)):
        lists = [pair.inputs.get(name, []) for pair in pairs]
        if any(numbers(items) is None for items in lists):
            continue
        for orders, start in itertools.product((lists, [*map(sorted, lists)]), (0, 1)):
            if all(
                dict[float, Any](enumerate(items, start)).get(pair.got.item())
                == pair.expected.item()
                for items, pair in zip(orders, pairs, strict=True)
            ):
                hint = f"{subject} is a position in `{name}`, where the entry itself is wanted."
                return Cause("index_for_value", hint)
    return None


def loose_relation(subject: str, pairs: list[Pair]) -> Cause | None:
    """Weaker patterns, for when nothing more exact fits."""
    wrong = [p for p in pairs if p.got.size and not close(p.got, p.expected)]
    values = np.concatenate([pair.got.ravel() for pair in pairs])
    if not _is_enough(wrong) or not np.isfinite(values).all():
        return None
    if close(values, values[0], rtol=1e-12, atol=0):
        return Cause("constant_result", f"{subject} is {values[0]:g} in every public example.")
    if all(pair.is_discrete for pair in pairs):
        return not_whole(subject, [values])
    for name, holds, hint in LOOSE if _is_enough([p for p in wrong if p.got.size > 1]) else ():
        if all(pair.got.size == 1 or holds(pair.got, pair.expected) for pair in wrong):
            return Cause(name, hint.format(subject))
    return _impossible(subject, pairs)


def not_whole(subject: str, arrays: list[Floats]) -> Cause | None:
    hint = f"{subject} holds fractions, where whole numbers are wanted."
    return Cause("not_whole", hint) if any((a % 1 > 0).any() for a in arrays) else None


def _impossible(subject: str, pairs: list[Pair]) -> Cause | None:
    """A cause for a result that lacks a property of every right one, such as a sum of 1."""
    if all(p.expected.ndim and np.allclose(p.expected.sum(axis=-1), 1) for p in pairs):
        totals = np.concatenate([pair.got.sum(axis=-1).ravel() for pair in pairs])
        if (off := totals[~np.isclose(totals, 1)]).size:
            rows = " in each row" * (pairs[0].got.ndim > 1)
            hint = f"{subject} should add up to 1{rows}, but in one example gives {off[0]:.4g}."
            return Cause("not_normalised", hint)
    got = np.concatenate([pair.got.ravel() for pair in pairs])
    right = np.concatenate([pair.expected.ravel() for pair in pairs])
    wrong = got[~np.isclose(got, right)]
    if LEAST_EVIDENCE < len(wrong) < 0.75 * len(got) and len(values := set(wrong.tolist())) == 1:
        hint = f"{subject} is wrong only in entries where it gives exactly {values.pop():g}."
        return Cause("stuck_entries", f"{hint} Are those ever worked out?")
    if len(right) > 2 * LEAST_EVIDENCE and got.min() < 0 <= right.min():
        hint = f"{subject} can be negative, and the right value never is in the public examples."
        return Cause("negative", f"{hint} Find the step that makes it so.")
    return None


def _equal(got: Floats, wanted: Any) -> bool:
    return np.shape(wanted) == got.shape and close(got, wanted)


def _ratio(got: Floats, expected: Floats) -> float | None:
    """The one number by which `got` is a multiple of `expected`, if there is one."""
    ratio = float(np.vdot(got, expected) / np.vdot(expected, expected))
    return ratio if ratio and math.isfinite(ratio) and close(got, ratio * expected) else None


def _shift(got: Floats, expected: Floats) -> float | None:
    shift = float(got.flat[0] - expected.flat[0])
    return shift if math.isfinite(shift) and close(got, expected + shift) else None


def _quantities(inputs: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """Numbers by which a learner may have forgotten to divide."""
    sized = [(name, value) for name, value in inputs.items() if getattr(value, "ndim", 0)]
    for name, array in sized:
        n, meaning = len(array), f", where n is the length of `{name}`"
        yield f"n{meaning}", n
        yield f"n / (n - 1){meaning}", n / (n - 1) if n > 1 else math.nan
        if array.ndim == 2:
            yield f"d, the number of columns of `{name}`", array.shape[1]
    for name, value in inputs.items():
        if isinstance(value, (int, float)):
            yield f"`{name}`", value
            yield f"the square root of `{name}`", math.sqrt(abs(value))


def _factor(subject: str, pairs: list[Pair]) -> Cause | None:
    pairs = [pair for pair in pairs if pair.expected.any() or pair.got.any()]
    ratios = [_ratio(pair.got, pair.expected) for pair in pairs]
    if None in ratios:
        return None
    sizes = np.abs(np.array(ratios, dtype=float))
    signs = np.sign(np.array(ratios, dtype=float))
    tables = [CONSTANTS | dict(_quantities(pair.inputs)) for pair in pairs]
    tables = [
        table | {f"{max(sizes[0], 1 / sizes[0]):.4g}": max(sizes[0], 1 / sizes[0])}
        for table in tables
    ]
    flipped = " Its sign is wrong too." if signs[0] < 0 else ""
    for label in tables[0] if (signs == signs[0]).all() else ():
        factors = np.array([table.get(label, math.nan) for table in tables], dtype=float)
        for verb, wanted in (("multiplied", factors), ("divided", 1 / factors)):
            if close(sizes, wanted):
                hint = f"{subject} is the right value {verb} by {label}.{flipped}"
                return Cause("constant_factor", hint)
    return None


def _offset(subject: str, pairs: list[Pair]) -> Cause | None:
    shifts = [_shift(pair.got, pair.expected) for pair in pairs if pair.got.size]
    first = shifts[0]
    if first is None or not all(
        s is not None and math.isclose(s, first, rel_tol=1e-4) for s in shifts
    ):
        return None
    direction = "large" if first > 0 else "small"
    counting = " Are you counting from 0?" if math.isclose(abs(first), 1) else ""
    return Cause("offset", f"{subject} is always too {direction} by {abs(first):.4g}.{counting}")


def _each_row(test: Callable[[Floats, Floats], Any], axis: int) -> Callable[..., bool]:
    def holds(got: Floats, expected: Floats) -> bool:
        rows = zip(np.moveaxis(got, axis, 0), np.moveaxis(expected, axis, 0), strict=True)
        return got.ndim == 2 and got.shape[1 - axis] > 1 and all(test(*r) is not None for r in rows)

    return lambda got, expected: got.ndim == 2 and (1 in got.shape or holds(got, expected))


LOOSE: list[tuple[str, Callable[[Floats, Floats], bool], str]] = [
    (
        "wrong_scale",
        lambda got, expected: _ratio(got, expected) is not None,
        "{} has the right proportions but the wrong scale: check what you divide or multiply by.",
    ),
    (
        "missing_term",
        lambda got, expected: _shift(got, expected) is not None,
        "{} is off by the same amount in every entry: check the term that all entries share.",
    ),
    (
        "wrong_row_scale",
        _each_row(_ratio, 0),
        "{} has the right proportions within each row, but not the right scale: check what you "
        "divide by, and along which axis.",
    ),
    (
        "wrong_axis",
        _each_row(_ratio, 1),
        "{} is off by one factor in each column: check what you divide by, and along which axis.",
    ),
    (
        "missing_term",
        _each_row(_shift, 1),
        "{} is off by one amount in each column: check the term that a column's entries share.",
    ),
]
