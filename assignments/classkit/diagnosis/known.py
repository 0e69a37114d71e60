"""Recognise one of the course's known mistakes by its behaviour."""

import re

from classkit.compare import matches
from classkit.public import Attempt, Question
from classkit.report import Cause

# One agreeing case could be chance.
LEAST_EVIDENCE = 2


def same_behaviour(theirs: Attempt, known: Attempt) -> bool:
    if not (theirs.complaint and known.complaint):
        return theirs.complaint == known.complaint
    if theirs.outcome.returned and known.outcome.returned:
        return matches(theirs.got, known.got, atol=known.case.atol)
    return _how_it_failed(theirs) == _how_it_failed(known)


def _how_it_failed(attempt: Attempt) -> tuple[str, str, str]:
    outcome = attempt.outcome
    return outcome.limit, outcome.error, re.sub(r"\d+", "", outcome.message)[:40]


def known_mistake(question: Question, attempts: list[Attempt]) -> Cause | None:
    """The mistake that agrees on every ordinary case; if those are right, on every stable one."""
    ordinary_is_wrong = any(each.complaint for each in attempts if not each.case.stable)
    compared = [
        i for i, each in enumerate(attempts) if not (ordinary_is_wrong and each.case.stable)
    ]
    compared.sort(key=lambda i: not attempts[i].complaint)
    if sum(bool(attempts[i].complaint) for i in compared) < LEAST_EVIDENCE:
        return None
    for mistake, known in question.known:
        if all(same_behaviour(attempts[i], known[i]) for i in compared):
            return Cause(mistake["id"], mistake["hint"], known=True)
    return None
