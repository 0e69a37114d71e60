"""Run one question's hidden checks once, and say what that shows of its answer."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.course.reference import Reference
from autograder.course.settings import Limits
from autograder.grading.caller import Caller
from autograder.grading.checks import HiddenCheck
from autograder.grading.half_marks import SHARE_KEPT, OrdinaryCall, WrongForm, wrong_form_in
from autograder.grading.loans import Loan
from autograder.grading.result import Soundness
from autograder.grading.student_and_reference import StudentAndReference
from autograder.grading.suite import Suite
from autograder.sandbox.process import Allowance
from classkit.calling import Outcome
from classkit.kinds import KINDS
from classkit.plain import Packed


@dataclass
class CheckRun:
    """One run of a question's checks. `results` come from hidden inputs: never show them."""

    passed: list[bool]
    # Of the question's points, from 0 to 1.
    share: float
    stand_ins: Sequence[str] = ()
    limit: str = ""
    banned: str = ""
    changed: bool = False
    results: Sequence[Packed] = ()
    # Whether other answers had been called in its process, and so could have spoiled it.
    after_others: bool = False
    ordinary_calls: Sequence[OrdinaryCall] = ()
    # Why it keeps half of the points, although its checks earned less.
    wrong_form: WrongForm = ""
    loans: Sequence[Loan] = ()


def run_checks(
    suite: Suite, reference: Reference, checks: list[HiddenCheck], caller: Caller, banned: str
) -> CheckRun:
    sides = StudentAndReference(caller.link, reference, suite.functions)
    sides.scratch = caller.scratch
    suite.rewind_reference()
    passed: list[bool] = []
    results: list[Packed] = []
    ordinary: list[OrdinaryCall] = []
    with reference.working_folder.entered():
        # In the file's order, since a live check may change what the next one reads.
        for _, alike in itertools.groupby(checks, key=lambda check: check.is_live):
            run = list(alike)
            for check, outcomes in zip(run, _outcomes_for(suite, run, caller), strict=True):
                passed.append(check.passes(sides, outcomes, suite.limits))
                results += (outcome.value for outcome in outcomes)
                if not (check.stable or check.guide.raised):
                    made = zip(check.calls, outcomes, check.results, strict=True)
                    ordinary += (each for each in made if each[0].target == check.question)
                if stopped := caller.link.stopped:
                    caller.link.stopped = ""
                    caller.seen.append(Outcome(limit=stopped))
    # These two are seen from inside, so they can only take points away.
    changed = any(outcome.changed for outcome in caller.seen)
    reported = {outcome.banned for outcome in caller.seen}
    banned = banned or next((name for name in suite.assignment.banned if name in reported), "")
    passed = [
        ok and not banned and not (changed and check.unchanged)
        for check, ok in zip(checks, passed, strict=True)
    ]
    earned = sum(check.weight for check, ok in zip(checks, passed, strict=True) if ok)
    share, limit = earned / sum(check.weight for check in checks), _limit_in(caller.seen)
    may_keep_half = share < SHARE_KEPT and not (banned or limit)
    wrong_form = wrong_form_in(ordinary, caller.until_limit) if may_keep_half else ""
    return CheckRun(
        passed,
        SHARE_KEPT if wrong_form else share,
        caller.stand_ins,
        limit=limit,
        banned=banned,
        changed=changed and any(check.unchanged for check in checks),
        results=results,
        ordinary_calls=ordinary,
        wrong_form=wrong_form,
    )


def _outcomes_for(suite: Suite, checks: list[HiddenCheck], caller: Caller) -> list[list[Outcome]]:
    """The steps of an open-ended task judge one measurement. Elsewhere a repeat may be the test."""
    groups, question = [check.calls for check in checks], suite.public.questions[checks[0].question]
    if not KINDS[question.kind].is_exact and groups.count(groups[0]) == len(groups):
        return caller.in_groups(groups[:1]) * len(groups)
    return caller.in_groups(groups)


def _limit_in(outcomes: list[Outcome]) -> str:
    return next((outcome.limit for outcome in outcomes if outcome.limit), "")


def soundness_of(check_run: CheckRun | None, checks: list[HiddenCheck]) -> Soundness:
    if check_run is None:
        return Soundness(is_missing=True, is_faulty=True, is_broken=True, is_styled=False)
    pairs = zip(
        check_run.results, (each for check in checks for each in check.results), strict=True
    )
    return Soundness(
        is_missing=False,
        is_faulty=check_run.share < 1,
        is_broken=bool(check_run.limit) or check_run.share <= 0.5,
        is_styled=any(_form(a) != _form(b) for a, b in pairs),
    )


def _form(result: Packed) -> object:
    match result:
        case ["array", dtype, shape, _]:
            return dtype, shape
        case ["tuple", *parts]:
            return [
                _form(part) for part in parts if isinstance(part, list) and part[:1] == ["array"]
            ]
        case ["pandas frame", rows, columns, *_]:
            return rows, columns
        case ["pandas series", _, rows, *_]:
            return rows
        case ["scalar", *_] | int() | float():
            return "number"
        case [str(tag), *_]:
            return tag
    return "other"


def allowance_after(limits: Limits, check_run: CheckRun | None) -> Allowance:
    """An answer that has already run out of time once is not waited for as long again."""
    return Allowance(limits, timeouts=bool(check_run and check_run.limit == "time"))
