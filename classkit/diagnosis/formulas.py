"""Causes for a wrong formula: missing brackets, or the symbols on which its error depends."""

import contextlib
import itertools
import math
import re
from collections.abc import Callable

import numpy as np

from classkit.calling import Ask
from classkit.compare import matches
from classkit.diagnosis.variations import IGNORED, number_with_checksum
from classkit.diagnosis.wording import listed
from classkit.formula import FormulaError, evaluate
from classkit.public import CaseResult, Question
from classkit.report import Cause

# A letter at a time, since `am` may be a product.
TOKEN, MOST_TOKENS = re.compile(r"exp|log|ln|sqrt|[A-Za-z]\d?|[\d.]+|[-)]"), 16
# What stays the same when a symbol changes, if the formula ignores it, or if the wrong term or
# factor does not hold it.
MEASURES: dict[str, Callable[[float, float], float]] = {
    "formula": lambda got, right: got,
    "term": lambda got, right: got - right,
    "factor": lambda got, right: got / right if right else math.nan,
}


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


def wrong_term(question: Question, results: list[CaseResult], ask: Ask) -> list[Cause]:
    """Halve each of a formula's symbols in turn, and see on which ones the error depends."""
    if not all(math.isfinite(each.got) for each in results):
        return []
    before = [(each.got, each.case.expected) for each in results]
    depends: dict[str, list[str]] = {kind: [] for kind in MEASURES}
    for position, symbol in enumerate(question.parameters):
        stored = question.variations.get(f"halved {position}", [None])
        if None in stored:
            return []
        halved = ask(
            [each.case.arguments_with(position, each.case.values[position] / 2) for each in results]
        )
        after = [
            (each.value, number_with_checksum(right or 0))
            for each, right in zip(halved, stored, strict=True)
        ]
        for kind, measure in MEASURES.items():
            if not matches([measure(*p) for p in after], [measure(*p) for p in before], atol=1e-6):
                depends[kind].append(f"`{symbol}`")
    used = depends.pop("formula")
    # Of two symbols that add up to 1, either will do.
    columns = dict(
        zip(question.parameters, np.transpose([each.case.values for each in results]), strict=True)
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
