"""The one grade that a student is shown, and how it came about."""

import dataclasses
from typing import NamedTuple

from msgspec.structs import replace

from autograder.course.layout import Assignment
from autograder.gradebook.attempt_score import is_for
from autograder.gradebook.grades import Grade
from autograder.grading.result import QuestionResult, Result

SET_BY_STAFF = "The teaching staff set these points. The checks gave {:g}."
FIRST_CHOICE = "Your first answer counts, since you were told its result. This one would earn {:g}."


class ShownGrade(NamedTuple):
    points: float
    out_of: float
    # Why it may yet change. Empty if it is final.
    doubts: list[str]

    @property
    def headline(self) -> tuple[str, str]:
        rest = f"of {round(self.out_of, 2):g}" + ", provisional" * bool(self.doubts)
        return f"{round(self.points, 2):g}", rest


def shown_grade(grade: Grade) -> ShownGrade | None:
    final, doubts = grade.total(), []
    if (points := grade.total(automatic_only=True) if final is None else final) is None:
        return None
    if final is None:
        doubts.append("A written answer waits for its mark.")
    made = grade.record.in_force("override")
    outdated = [q for q in grade.overrides if not is_for(made[q], grade.attempt, grade.record)]
    doubts += (
        f"Your work changed after the staff set {question or 'your grade'}. "
        "They have been asked to look again."
        for question in outdated
    )
    not_run = {*((grade.attempt and grade.attempt.holds) or {}).values()} & {*grade.holds}
    if not_run:
        doubts.append("The grader could not judge all of your work. The staff have been told.")
    if len(grade.holds) > len(outdated) + len(not_run):
        doubts.append("The staff have yet to confirm it.")
    return ShownGrade(points, grade.out_of, doubts)


def without_removed(result: Result, assignment: Assignment) -> Result:
    """Leave out the questions that are no longer scored automatically, until a regrade does."""
    kept = [each for each in result.questions if each.id in assignment.points]
    if result.score is None or len(kept) == len(result.questions):
        return result
    score, most = sum(each.score for each in kept), sum(each.max_score for each in kept)
    return replace(result, questions=kept, score=round(score, 6), max_score=round(most, 6))


def as_counted(result: Result, assignment: Assignment, grade: Grade) -> Result:
    """The result of the attempt that counts, with the points that count in place of its own."""
    result = without_removed(result, assignment)
    notes = dict.fromkeys(grade.first_choices, FIRST_CHOICE)
    notes |= dict.fromkeys(grade.overrides, SET_BY_STAFF)
    if result.score is None or not notes:
        return result
    questions = [
        _with_points(each, grade.scores[each.id], notes[each.id]) if each.id in notes else each
        for each in result.questions
    ]
    return replace(result, questions=questions, score=grade.automatic)


def _with_points(question: QuestionResult, points: float, note: str) -> QuestionResult:
    notes = [*question.report.notes, note.format(question.score)]
    report = dataclasses.replace(question.report, notes=notes)
    if points >= question.max_score:
        return replace(question, score=points, status="correct", report=report)
    return replace(question, score=points, status="partial" if points else "wrong", report=report)
