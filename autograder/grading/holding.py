"""Hold each question that lost points because the grader lacks something that students have."""

from autograder.grading.check_run import CheckRun, allowance_after
from autograder.grading.missing_libraries import Needs, lines_for_staff, may_miss_something
from autograder.grading.result import QuestionResult
from autograder.grading.scoring import Scorer
from autograder.grading.session import Session
from autograder.grading.suite import Suite
from classkit.reading.program import Program


def with_holds(
    suite: Suite, program: Program, session: Session, scorer: Scorer, results: list[QuestionResult]
) -> tuple[list[QuestionResult], list[str]]:
    """The results, and lines for the TA. Call this last: it may send hidden inputs."""
    lost = [result for result in results if result.status != "correct"]
    if not (lost and may_miss_something(program, suite.given_modules)):
        return results, []
    held, unknown = {}, set()
    for result in lost:
        check_run = scorer.check_runs[result.id]
        if check_run and check_run.banned:
            continue
        needs = Needs(suite.assignment, program, [result.id], suite.given_modules)
        unknown |= needs.unknown
        if needs.stopped_loading(session.failures) or (
            check_run
            and needs.lacks
            and _stopped_a_call(needs, suite, scorer, result.id, check_run)
        ):
            held[result.id] = needs.hold(result)
    results = [held.get(result.id, result) for result in results]
    return results, lines_for_staff(results, unknown)


def _stopped_a_call(
    needs: Needs, suite: Suite, scorer: Scorer, name: str, check_run: CheckRun
) -> bool:
    if suite.forms[name] != "function":
        return False
    checks = suite.checks[name]
    if any(check.is_live and not ok for check, ok in zip(checks, check_run.passed, strict=True)):
        # A live check keeps its errors to itself, so the student has the benefit of the doubt.
        return True
    allowance = allowance_after(suite.limits, check_run)
    with scorer.calling(name, check_run.stand_ins, allowance, check_run.loans) as caller:
        groups = caller.in_groups([check.calls for check in checks])
    return any(needs.accounts_for(outcome) for group in groups for outcome in group)
