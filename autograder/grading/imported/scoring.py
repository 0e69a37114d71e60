"""The verdicts on a test's cases become its question's score and feedback."""

import math
from typing import Literal

from autograder.course.imported import Test
from autograder.grading.imported.notebook_run import CaseVerdict
from autograder.grading.result import MOST_CODE_KEPT, QuestionResult
from classkit.calling import Outcome
from classkit.diagnosis.accidents import accident
from classkit.reading.cells import Cell
from classkit.render import as_text
from classkit.report import Cause, CheckLine, Report

MOST_FURTHER_FAILURES = 5
HIDDEN_FAILED = "A hidden test failed. It tries other cases than those that you can see."


def result_of_test(
    test: Test,
    points: float,
    scores: list[CaseVerdict],
    shown: list[CaseVerdict],
    cells: list[Cell],
    blank: str,
) -> QuestionResult:
    """`shown` come from the run that saw nothing hidden. `blank` says why there is no answer."""
    report = Report(test.id)
    is_right = bool(scores) and all(verdict.share == 1 for verdict in scores)
    weights = [case.points if test.points else 1 for case in test.cases]
    share = sum(w * v.share for w, v in zip(weights, scores, strict=False)) / (sum(weights) or 1)
    share = 1.0 if is_right else 0.0 if test.all_or_nothing else share
    status: Literal["correct", "partial", "wrong", "missing"]
    status = "correct" if is_right else "partial" if share else "missing" if blank else "wrong"
    if status == "missing":
        report.notes.append(blank)
    elif scores:
        _explain(report, test, scores, shown)
    # Rounding must never turn a wrong answer into full marks.
    rounded = round(points * share, 4)
    is_short = share < 1 - 1e-9 and rounded >= points > 0
    return QuestionResult(
        id=test.id,
        status=status,
        score=math.floor(points * share * 1e4) / 1e4 if is_short else rounded,
        max_score=points,
        mistakes=report.cause_ids,
        feedback=as_text(report) or "All checks passed.",
        report=report,
        code="\n\n".join(cell.text for cell in cells if cell.is_code)[:MOST_CODE_KEPT],
    )


def _explain(
    report: Report, test: Test, scores: list[CaseVerdict], shown: list[CaseVerdict]
) -> None:
    # How many hidden and visible cases have come so far.
    counts = {True: 0, False: 0}
    for case, score, seen in zip(test.cases, scores, shown, strict=True):
        counts[case.hidden] += 1
        failed, shows = score.share < 1, score.share < 1 and seen.example is not None
        gave_a_number = failed and not (score.error or score.limit)
        if case.kind == "cell" and gave_a_number:
            # Its visible and hidden parts add up to one number, which does not say which failed.
            report.checks.append(_line("The test as a whole", failed))
            has_hidden = " Some of its cases are hidden." * bool(case.hidden_lines)
            report.notes.append(f"The test gave {score.share:.0%} of its points.{has_hidden}")
        elif case.kind == "cell":
            if not case.hidden:
                report.checks.append(_line("The tests that you can see", shows))
            if case.hidden or case.hidden_lines or (failed and not shows):
                name = "The hidden tests" if case.hidden_lines else "The test as a whole"
                report.checks.append(CheckLine(name, "not run") if shows else _line(name, failed))
        elif case.hidden:
            report.checks.append(_line(f"Hidden test {counts[True]}", failed))
        else:
            report.checks.append(_line(case.name or f"Test {counts[False]}", failed))
        if shows and case.message:
            report.notes.append(case.message)
        if shows and report.example is None:
            report.example = seen.example
        elif shows and seen.example and len(report.notes) < MOST_FURTHER_FAILURES:
            call, got = (
                " ".join(text.split())[:200] for text in (seen.example.call, seen.example.got)
            )
            wanted = f", where `{seen.example.expected[:200]}` is expected" * bool(
                seen.example.expected
            )
            report.notes += [f"`{call}` gives `{got}`{wanted}."] * bool(got)
        if limit := failed and (score.limit or seen.limit):
            cause: Cause = accident(Outcome(limit=limit))
            report.causes += [cause] * (cause not in report.causes)
    is_lost = any(score.error or score.limit for score in scores)
    if is_lost and report.example is None and any(c.hidden or c.hidden_lines for c in test.cases):
        report.notes.append(HIDDEN_FAILED)


def _line(sentence: str, failed: bool) -> CheckLine:
    return CheckLine(sentence, "failed" if failed else "passed")
