"""Recognise one of the course's known mistakes by its behaviour."""

import dataclasses
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from classkit.compare import RTOL, matches
from classkit.public import CaseResult, Question
from classkit.report import Cause, Example

# One agreeing case could be chance.
LEAST_EVIDENCE = 2


def as_cause(mistake: dict[str, Any]) -> Cause:
    return Cause(mistake["id"], mistake["hint"], known=True)


def mistake_behind(question: Question, example: Example) -> list[Cause]:
    """Where a question has no cases: the mistake that fails in just this way, if only one does."""
    known = [each for each in question.mistakes if each.get("fails") == [example.call, example.got]]
    return [as_cause(known[0])] if len(known) == 1 else []


def same_behaviour(theirs: CaseResult, known: CaseResult) -> bool:
    if not (theirs.complaint and known.complaint):
        return theirs.complaint == known.complaint
    if theirs.outcome.returned and known.outcome.returned:
        return theirs.outcome.value == known.outcome.value or matches(
            theirs.got, known.got, RTOL, known.case.atol
        )
    return _how_it_failed(theirs) == _how_it_failed(known)


def _how_it_failed(result: CaseResult) -> tuple[str, str, str]:
    outcome = result.outcome
    return outcome.limit, outcome.error, re.sub(r"\d+", "", outcome.message)[:40]


def known_mistake(question: Question, results: list[CaseResult]) -> Cause | None:
    """The mistake that agrees on every ordinary case; if those are right, on every stable one."""
    ordinary = [i for i, each in enumerate(results) if not each.case.stable]
    if not any(results[i].complaint for i in ordinary):
        return next(iter(_agreeing(question, results, range(len(results)))), None)
    if exact := _agreeing(question, results, ordinary):
        return exact[0]
    # A second fault may show in a special case. Whole numbers agree by chance too easily for this.
    plain = [i for i in ordinary if not results[i].case.unless]
    is_coarse = question.score_name or all(is_discrete(results[i].case.expected) for i in plain)
    if len(plain) == len(ordinary) or is_coarse:
        return None
    partial = _agreeing(question, results, plain)
    if len(partial) != 1:
        return None
    # Its hint may speak of a special case, so the answer must fail wherever the mistake does.
    number = next(n for n, each in enumerate(question.mistakes) if each["id"] == partial[0].id)
    known = {i: question.mistaken(number, i) for i in ordinary}
    if any(known[i].complaint and not results[i].complaint for i in ordinary):
        return None
    return except_in_special_cases(
        [results[i] for i in known if not same_behaviour(results[i], known[i])], partial[0]
    )


def except_in_special_cases(others: list[CaseResult], cause: Cause) -> Cause:
    """A cause that does not account for these special cases."""
    conditions = ", or ".join(list(dict.fromkeys(each.case.unless for each in others))[:3])
    hint = (
        f"In the plainest examples: {cause.hint} When {conditions}, it goes wrong in another way."
    )
    return dataclasses.replace(cause, hint=hint, explains_all=False)


def _agreeing(question: Question, results: list[CaseResult], cases: Iterable[int]) -> list[Cause]:
    compared = sorted(cases, key=lambda i: not results[i].complaint)
    if sum(bool(results[i].complaint) for i in compared) < LEAST_EVIDENCE:
        return []
    return [
        as_cause(mistake)
        for number, mistake in enumerate(question.mistakes)
        if all(same_behaviour(results[i], question.mistaken(number, i)) for i in compared)
    ]


def is_discrete(expected: Any) -> bool:
    """Whether a result is made of labels, counts or a choice, and not of measurements."""
    if isinstance(expected, (tuple, list)):
        return all(map(is_discrete, expected))
    return np.asarray(expected).dtype.kind not in "fc"
