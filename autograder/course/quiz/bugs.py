"""Find-the-bug questions, made from an assignment's listed mistakes."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from autograder.course.quiz.draw import Draw
from autograder.course.quiz.questions import Choice
from autograder.course.quiz.sources import Answers
from autograder.course.quiz.writing import decimal
from classkit.compare import close, numbers

PLACES = 3
MOST_OPTIONS = 4
COMPARE = "Make each mistake on these numbers, and compare:"
# Results that are nearer than this cannot be told apart by hand.
LEAST_GAP = 3 * 10.0**-PLACES


def find_the_bug(
    draw: Draw,
    reference: Answers,
    name: str,
    *arguments: Any,
    among: Mapping[str, str] | Iterable[str],
    prompt: str = "",
    worked: str = "",
) -> Choice:
    """Show what a mistake returns for these arguments, and ask which mistake it is.

    `among` gives each mistake's id and its option. With ids alone, the options are the hints.
    A mistake's code is one edit from the solution, so it is shown only with `reveals_solutions`.
    """
    sources, function = reference._sources, getattr(reference, name)
    listed = {mistake.id: mistake for mistake in sources.mistakes(name)}
    for unknown in sorted(set(among) - listed.keys()):
        raise ValueError(f"{name} has no listed mistake {unknown!r}")
    options = among if isinstance(among, Mapping) else {id: listed[id].hint for id in among}
    ids = draw.sample(options, min(len(options), MOST_OPTIONS))
    results = {id: sources.of(name).wrong_value(listed[id])(*arguments) for id in ids}
    right, (bug, *others) = function(*arguments), ids
    draw.require(
        all(_is_apart(results[bug], results[id]) for id in others)
        and all(_is_apart(result, right) for result in results.values()),
        "the mistake's result is another option's, or an option's result is the right one",
    )
    named = inspect.signature(function).bind(*arguments).arguments
    call = f"{name}({', '.join(f'{key}={_shown(value)}' for key, value in named.items())})"
    code = f"```python\n{listed[bug].code}\n```\n\n" * sources.reveals_solutions
    lines = [f"- {options[id].rstrip('.')}: `{_shown(results[id])}`" for id in ids]
    return Choice(
        prompt=f"{inspect.cleandoc(prompt)}\n\n{code}A classmate's `{call}` returns "
        f"`{_shown(results[bug])}`, where `{_shown(right)}` is right. "
        "Which mistake gives that result?".lstrip(),
        answer=options[bug],
        wrong=[
            (options[id], f"“{options[id]}” would give `{_shown(results[id])}`.") for id in others
        ],
        worked="\n".join([inspect.cleandoc(worked), "", COMPARE, "", *sorted(lines)]).lstrip(),
    )


def _shown(value: Any) -> str:
    value = value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value
    if isinstance(value, (list, tuple)):
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(_shown, value)))
    if not isinstance(value, float):
        return repr(value)
    is_exact = abs(value - round(value, PLACES + 1)) < 1e-12
    return decimal(value, PLACES + is_exact)


def _is_apart(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple) and len(one) == len(other):
        return any(map(_is_apart, one, other))
    first, second = numbers(one), numbers(other)
    if first is None or second is None:
        return _shown(one) != _shown(other)
    return first.shape != second.shape or not close(first, second, 0, LEAST_GAP)
