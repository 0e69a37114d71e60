"""Before anyone is graded, the solution must earn full marks in the sandbox, as a submission."""

import json

from autograder.course.layout import Course
from autograder.course.solution import Solution
from autograder.errors import CourseError
from autograder.grading.check_run import CheckRun
from autograder.grading.choosing import choose_work
from autograder.grading.scoring import Scorer
from autograder.grading.suite import Suite
from autograder.intake.submission import File

LIMITS = {
    "time": "It runs out of time: raise `cpu_seconds` under the assignment's `limits`.",
    "memory": "It runs out of memory: raise `memory_mb` under the assignment's `limits`.",
    "crash": "It crashes Python.",
}


def handed_in(solution: Solution) -> tuple[File, ...]:
    """The solution as the files that a student would hand in."""
    cells = [
        {"cell_type": "code" if cell.is_code else "markdown", "source": cell.text.strip("\n")}
        for cell in solution.cells
    ]
    modules = (File(f"{name}.py", code.encode()) for name, code in solution.modules.items())
    return File(solution.assignment.handout.name, json.dumps({"cells": cells}).encode()), *modules


def prove(course: Course, suite: Suite) -> None:
    assignment = suite.assignment
    work = choose_work(course, assignment, suite.given, handed_in(suite.reference.solution))
    with suite.session(work.program) as session:
        scorer = Scorer(suite, work.program, session)
        scorer.score_all()
    for name in assignment.points:
        if not (check_run := scorer.check_runs[name]) or check_run.share < 1:
            raise CourseError(
                "\n".join(
                    [
                        f"{assignment.solution}: the solution to {name!r} does not earn full marks "
                        "in the sandbox, so no student's could.",
                        *(
                            f"  {line}"
                            for line in [*_reasons(suite, name, check_run), *scorer.notes[:3]]
                        ),
                        "See docs/checks.md for what a check can do. No grades were changed.",
                    ]
                )
            )


def _reasons(suite: Suite, name: str, check_run: CheckRun | None) -> list[str]:
    if check_run is None:
        return ["It is not defined there."]
    if check_run.banned:
        return [
            f"It calls `{check_run.banned}`, which is banned: give the assignment its own `banned`."
        ]
    if check_run.limit:
        return [LIMITS[check_run.limit]]
    if check_run.changed:
        return ["It changes an argument, and a check has unchanged=True."]
    path = suite.assignment.hidden_checks
    failed = [
        check for check, ok in zip(suite.checks[name], check_run.passed, strict=True) if not ok
    ]
    return [
        f'{path}, "{check.sentence}": {type(check.failure).__name__}: {check.failure!s:.300}'
        for check in failed[:3]
    ]
