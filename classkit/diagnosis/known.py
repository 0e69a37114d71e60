"""Recognise one of the course's known mistakes by its behaviour."""

import dataclasses
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from classkit.compare import RTOL, matches
from classkit.public import CaseResult, Question
from classkit.report import Cause

# One agreeing case could be chance.
LEAST_EVIDENCE = 2


def same_behaviour(theirs: CaseResult, known: CaseResult) -> bool:
    if not (theirs.complaint and known.complaint):
        return theirs.complaint == known.complaint
    if theirs.outcome.returned and known.outcome.returned:
        return theirs.outcome.value == known.outcome.value or matches(
            theirs.got, known.got, RTOL, known.case.atol
        )
    return _how_it_failed(theirs) == _how_it_failed(known)


def _how_it_failed(attempt: CaseResult) -> tuple[str, str, str]:
    outcome = attempt.outcome
    return outcome.limit, outcome.error, re.sub(r"\d+", "", outcome.message)[:40]


def known_mistake(question: Question, attempts: list[CaseResult]) -> Cause | None:
    """The mistake that agrees on every ordinary case; if those are right, on every stable one."""
    ordinary = [i for i, each in enumerate(attempts) if not each.case.stable]
    if not any(attempts[i].complaint for i in ordinary):
        return next(iter(_agreeing(question, attempts, range(len(attempts)))), None)
    if exact := _agreeing(question, attempts, ordinary):
        return exact[0]
    # A second fault may show in a special case. Whole numbers agree by chance too easily for this.
    plain = [i for i in ordinary if not attempts[i].case.unless]
    is_coarse = question.score_name or all(is_whole(attempts[i].case.expected) for i in plain)
    if len(plain) == len(ordinary) or is_coarse:
        return None
    partial = _agreeing(question, attempts, plain)
    if len(partial) != 1:
        return None
    # Its hint may speak of a special case, so the answer must fail wherever the mistake does.
    number = next(n for n, each in enumerate(question.mistakes) if each["id"] == partial[0].id)
    known = {i: question.mistaken(number, i) for i in ordinary}
    if any(known[i].complaint and not attempts[i].complaint for i in ordinary):
        return None
    return apart_from(
        [attempts[i] for i in known if not same_behaviour(attempts[i], known[i])], partial[0]
    )


def apart_from(others: list[CaseResult], cause: Cause) -> Cause:
    """A cause that does not account for these special cases."""
    conditions = ", or ".join(list(dict.fromkeys(each.case.unless for each in others))[:3])
    hint = (
        f"In the plainest examples: {cause.hint} When {conditions}, it goes wrong in another way."
    )
    return dataclasses.replace(cause, hint=hint, explains_all=False)


def _agreeing(question: Question, attempts: list[CaseResult], cases: Iterable[int]) -> list[Cause]:
    compared = sorted(cases, key=lambda i: not attempts[i].complaint)
    if sum(bool(attempts[i].complaint) for i in compared) < LEAST_EVIDENCE:
        return []
    return [
        Cause(mistake["id"], mistake["hint"], known=True)
        for number, mistake in enumerate(question.mistakes)
        if all(same_behaviour(attempts[i], question.mistaken(number, i)) for i in compared)
    ]


def is_whole(expected: Any) -> bool:
    """Whether a result is made of labels, counts or a choice, and not of measurements."""
    if isinstance(expected, (tuple, list)):
        return all(map(is_whole, expected))
    return np.asarray(expected).dtype.kind not in "fc"
