"""Causes that take a closer look: state between calls, a special case, or a worse choice."""

from classkit.calling import Ask
from classkit.compare import matches
from classkit.diagnosis.wording import show
from classkit.plain import unpack
from classkit.public import CaseResult, Question
from classkit.report import Cause


def keeps_state(results: list[CaseResult], ask: Ask) -> list[Cause]:
    first = results[0]
    if repr(ask([first.case.arguments])[0].value) == repr(first.outcome.value):
        return []
    hint = (
        "The same input gives a different result each time. Look for random numbers, or for a "
        "variable or a default argument that lives on between calls."
    )
    return [Cause("not_repeatable", hint)]


def special_case(results: list[CaseResult]) -> str:
    """A sentence that names the special cases, if it fails all their examples and no other."""
    ordinary = [each for each in results if not each.case.stable]
    conditions = dict.fromkeys(each.case.unless for each in ordinary if each.complaint)
    inside = [each for each in ordinary if each.case.unless in conditions]
    if "" in conditions or not 0 < len(inside) < len(ordinary):
        return ""
    if not all(each.complaint for each in inside):
        return ""
    return f"Of the public examples, it fails only those in which {', or '.join(conditions)}."


def _place_of_candidates(question: Question) -> int | None:
    """The argument that lists them in every case. In one, another may happen to be the same."""
    cases = [case for case in question.cases if case.scores]
    for at in range(min(len(case.values) for case in cases)):
        if all(matches(case.values[at], [*dict(case.scores)]) for case in cases):
            return at
    return None


def worse_choice(question: Question, results: list[CaseResult], ask: Ask) -> list[Cause]:
    """For a selection whose candidates' scores are known. The example then shows them."""
    first, name = next(each for each in results if each.complaint), question.score_name
    scores = dict(first.case.scores)
    theirs = [score for candidate, score in scores.items() if matches(first.got, candidate)]
    if scores and not theirs:
        return [Cause("not_a_candidate", f"It gives {show(first.got, 60)}, which is no candidate.")]
    if not scores or matches(theirs[0], scores[first.case.expected], atol=0):
        return []
    advice = f"Print your {name} for each candidate, and compare with the example."
    at = _place_of_candidates(question)
    # With one clear winner, the order of the list cannot matter.
    for case, got in ((each.case, each.got) for each in results if not each.case.unless):
        best = dict(case.scores)[case.expected]
        if at is not None and sum(matches(score, best, atol=0) for _, score in case.scores) == 1:
            (again,) = ask([case.arguments_with(at, case.values[at][::-1])])
            if again.returned and not matches(unpack(again.value), got):
                hint = (
                    f"Its choice changes when `{question.parameters[at]}` is put in reverse order. "
                    "Check what carries over from one candidate to the next, and what is reset."
                )
                return [Cause("depends_on_order", f"{hint} {advice}")]
    return [
        Cause("worse_choice", f"It picks {show(first.got)}, whose {name} is not the best. {advice}")
    ]
