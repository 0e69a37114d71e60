"""Whether a grade may go to an LMS, and what number. Every route asks `verdict`."""

from dataclasses import dataclass
from typing import Literal

from autograder.course.layout import Assignment
from autograder.gradebook.grades import Grade
from autograder.gradebook.student_access import StudentAccess

# all: wait for every mark. automatic: leave out the questions that a person marks.
# so_far: the automatic part until the marks are in, and then the whole.
Parts = Literal["all", "automatic", "so_far"]
State = Literal["ready", "excused", "dropped", "missing", "hidden", "held", "no_score", "unmarked"]


@dataclass(frozen=True)
class SendVerdict:
    state: State
    # Why no number may go, with the next step. Empty when ready.
    why: str = ""
    # In the LMS's points. None unless ready.
    points: float | None = None
    # Whether the marks that a person gives are left out of `points`.
    partial: bool = False


def verdict(
    access: StudentAccess, parts: Parts = "all", out_of: float | None = None
) -> SendVerdict:
    """`out_of` is the LMS's maximum, if it is known."""
    grade, assignment = access.grade, access.assignment
    if grade.status == "dropped":
        return SendVerdict("dropped", "Dropped from the roster.")
    if grade.status == "excused":
        return SendVerdict("excused", "Excused. Mark that in the LMS.")
    if grade.status == "missing" and grade.total() is None:
        return SendVerdict("missing", "Nothing handed in.")
    if why := _why_hidden(access):
        return SendVerdict("hidden", why)
    if grade.holds:
        return SendVerdict("held", " ".join(grade.holds))
    partial = parts == "automatic" or (parts == "so_far" and grade.total() is None)
    total = grade.total(partial)
    if total is not None:
        points = round(total * scale_to(out_of, assignment, parts), 2)
        return SendVerdict("ready", points=points, partial=partial)
    if grade.status == "graded":
        marking = f"autograder marking start {assignment.id}"
        return SendVerdict("unmarked", f"The written answer is not marked. Run `{marking}`.")
    if grade.status == "unreadable":
        advice = "Grade a corrected file, or use `autograder override`."
    else:
        advice = f"Run `autograder regrade {assignment.id}`."
    return SendVerdict("no_score", f"No score: {grade.status.replace('_', ' ')}. {advice}")


def _why_hidden(access: StudentAccess) -> str:
    if access.shown:
        return ""
    if access.assignment.settings.show_results == "after_release":
        if access.released:
            return "Their extension is still running. Send it after that."
        return f"Results are not released. Run `autograder lms release {access.assignment.id}`."
    # With no `due`, another system keeps the deadline, as Gradescope does.
    if access.assignment.settings.due is None:
        return ""
    return "Results are shown after the deadline, and theirs has not passed. Send it after that."


def is_automatic_column(out_of: float | None, assignment: Assignment, parts: Parts) -> bool:
    """Whether the LMS keeps the automatic points in a column of their own."""
    return parts == "automatic" and out_of == assignment.max_score


def scale_to(out_of: float | None, assignment: Assignment, parts: Parts) -> float:
    """What our points are multiplied by, to fit the LMS's maximum."""
    total = assignment.settings.total
    if not (out_of and total) or is_automatic_column(out_of, assignment, parts):
        return 1
    return out_of / total


def notes_on(grade: Grade, checks: str) -> list[tuple[str, str]]:
    """What deserves a look before this grade goes to an LMS."""
    older = ["Graded by older checks: see `regrade`."] if grade.has_other_checks(checks) else []
    return [(grade.student, line) for line in grade.attention + older]
