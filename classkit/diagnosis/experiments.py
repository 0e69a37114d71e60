"""Narrow a fault down to a special case, or to one term of a formula."""

import contextlib
import itertools
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from classkit.calling import Outcome
from classkit.compare import matches
from classkit.diagnosis.variations import IGNORED, undigest
from classkit.diagnosis.wording import listed, show
from classkit.formula import FormulaError, evaluate
from classkit.plain import Packed, pack, unpack
from classkit.public import Case, CaseResult, Question
from classkit.report import Cause

# Calls the answer with each list of arguments.
Ask = Callable[[list[list[Packed]]], list[Outcome]]
# A letter at a time, since `am` may be a product.
TOKEN, MOST_TOKENS = re.compile(r"exp|log|ln|sqrt|[A-Za-z]\d?|[\d.]+|[-)]"), 16
MEASURES: dict[str, Callable[[float, float], float]] = {
    "formula": lambda got, right: got,
    "term": lambda got, right: got - right,
    "factor": lambda got, right: got / right if right else math.nan,
}


def keeps_state(question: Question, attempts: list[CaseResult], ask: Ask) -> list[Cause]:
    first = attempts[0]
    if repr(ask([first.case.arguments])[0].value) == repr(first.outcome.value):
        return []
    hint = (
        "The same input gives a different result each time. Look for random numbers, or for a "
        "variable or a default argument that lives on between calls."
    )
    return [Cause("not_repeatable", hint)]


def special_case(attempts: list[CaseResult]) -> str:
    """A sentence that names the special cases, if it fails all their examples and no other."""
    ordinary = [each for each in attempts if not each.case.stable]
    conditions = dict.fromkeys(each.case.unless for each in ordinary if each.complaint)
    inside = [each for each in ordinary if each.case.unless in conditions]
    if "" in conditions or not 0 < len(inside) < len(ordinary):
        return ""
    if not all(each.complaint for each in inside):
        return ""
    return f"Of the public examples, it fails only those in which {', or '.join(conditions)}."


def _with(case: Case, position: int, value: Any) -> list[Packed]:
    return [pack(value) if at == position else each for at, each in enumerate(case.arguments)]


def worse_choice(question: Question, attempts: list[CaseResult], ask: Ask) -> list[Cause]:
    """For a selection whose candidates' scores are known. The example then shows them."""
    first, name = next(each for each in attempts if each.complaint), question.score_name
    scores = dict(first.case.scores)
    theirs = [score for candidate, score in scores.items() if matches(first.got, candidate)]
    if scores and not theirs:
        return [Cause("not_a_candidate", f"It gives {show(first.got, 60)}, which is no candidate.")]
    if not scores or matches(theirs[0], scores[first.case.expected], atol=0):
        return []
    advice = f"Print your {name} for each candidate, and compare with the example."
    # With one clear winner, the order of the list cannot matter.
    for case, got in ((each.case, each.got) for each in attempts if not each.case.unless):
        at = next((at for at, v in enumerate(case.values) if matches(v, [*dict(case.scores)])), -1)
        best = dict(case.scores)[case.expected]
        if at >= 0 and sum(matches(score, best, atol=0) for _, score in case.scores) == 1:
            (again,) = ask([_with(case, at, case.values[at][::-1])])
            if again.returned and not matches(unpack(again.value), got):
                hint = (
                    f"Its choice changes when `{question.parameters[at]}` is put in reverse order. "
                    "Check what carries over from one candidate to the next, and what is reset."
                )
                return [Cause("depends_on_order", f"{hint} {advice}")]
    return [
        Cause("worse_choice", f"It picks {show(first.got)}, whose {name} is not the best. {advice}")
    ]


def missing_brackets(question: Question, formula: str) -> list[Cause]:
    """Whether one more pair of brackets makes a formula right at every public point."""
    tokens = list(TOKEN.finditer(formula))
    for first, last in itertools.combinations(tokens if len(tokens) <= MOST_TOKENS else (), 2):
        start, end = first.start(), last.end()
        text = f"{formula[:start]}({formula[start:end]}){formula[end:]}"
        with contextlib.suppress(FormulaError):
            points = (dict(zip(question.parameters, c.values, strict=True)) for c in question.cases)
            values = (evaluate(text, **at) for at in points)
            if all(map(matches, values, (case.expected for case in question.cases))):
                hint = "One more pair of brackets makes it right. Look at how it was read."
                return [Cause("missing_brackets", hint)]
    return []


def wrong_term(question: Question, attempts: list[CaseResult], ask: Ask) -> list[Cause]:
    """Halve each of a formula's symbols in turn, and see on which ones the error depends."""
    if not all(math.isfinite(each.got) for each in attempts):
        return []
    before = [(each.got, each.case.expected) for each in attempts]
    depends: dict[str, list[str]] = {kind: [] for kind in MEASURES}
    for position, symbol in enumerate(question.parameters):
        stored = question.variations.get(f"halved {position}", [None])
        if None in stored:
            return []
        halved = ask(
            [_with(each.case, position, each.case.values[position] / 2) for each in attempts]
        )
        after = [
            (each.value, undigest(right or 0)) for each, right in zip(halved, stored, strict=True)
        ]
        for kind, measure in MEASURES.items():
            if not matches([measure(*p) for p in after], [measure(*p) for p in before], atol=1e-6):
                depends[kind].append(f"`{symbol}`")
    used = depends.pop("formula")
    # Of two symbols that add up to 1, either will do.
    columns = dict(
        zip(question.parameters, np.transpose([a.case.values for a in attempts]), strict=True)
    )
    spare = {
        name for name, a in columns.items() if any(np.allclose(a + b, 1) for b in columns.values())
    }
    if unused := [f"`{name}`" for name in columns if f"`{name}`" not in used and name not in spare]:
        return [Cause(IGNORED, f"Your formula does not depend on {listed(unused)}, but it should.")]
    kind, symbols = min(depends.items(), key=lambda each: len(each[1]))
    if not 0 < len(symbols) < len(question.parameters):
        return []
    hint = f"Your formula is off by a {kind} that depends only on {listed(symbols)}: look there."
    return [Cause(f"wrong_{kind}", hint)]
