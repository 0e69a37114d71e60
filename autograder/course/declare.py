"""The words in which `examples.py`, `mistakes.py` and `alternatives.py` are written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from classkit.compare import ATOL, RTOL

F = TypeVar("F", bound=Callable[..., Any])


def mistake(question: str, *, textbook: bool = False) -> Callable[[F], F]:
    """Mark a wrong answer: its name is the mistake's id, and its docstring the hint.

    A `textbook` answer misses only the question's stable part.
    """
    return lambda answer: answer


def alternative(question: str) -> Callable[[F], F]:
    """Mark a right answer in another style."""
    return lambda answer: answer


@dataclass(frozen=True)
class Check:
    """A sentence, and the public inputs that test it."""

    sentence: str
    # A tuple of arguments for a function; a dict of the symbols' values for a derivation.
    inputs: Sequence[tuple[Any, ...] | dict[str, float]]
    # Ends the sentence "It is right unless ...", said when no other check fails.
    unless: str = ""
    stable: bool = False
    rtol: float = RTOL
    atol: float = ATOL


@dataclass(frozen=True)
class Picture:
    """A call whose result is drawn over `x` as a curve, or over the grid of `x` and `y`."""

    title: str
    arguments: tuple[Any, ...]
    x: Sequence[float]
    x_label: str
    y_label: str
    y: Sequence[float] = ()
    # Which part of a tuple to draw.
    part: int | None = None


@dataclass(frozen=True)
class Scores:
    """For an answer that picks the best of some candidates. A failing example lists the scores."""

    # Such as "validation error".
    name: str
    # Given a public input's arguments, the score of each candidate.
    of: Callable[..., dict[Any, float]]


@dataclass(frozen=True)
class Public:
    """What students may see of one question's checks."""

    checks: Sequence[Check] = ()
    # The names of a tuple's parts, such as ("dw", "db").
    parts: Sequence[str] = ()
    # judge(result, expected, *arguments), from classkit.judges, where several results are right.
    judge: Callable[..., Any] | None = None
    picture: Picture | None = None
    # `>>>` examples, in the place of `checks`: for a class, a value or anything else.
    examples: str = ""
    scores: Scores | None = None
    # For an open-ended task: measure(answer), from classkit.judges, gives a `Measurement`.
    measure: Callable[..., Any] | None = None
