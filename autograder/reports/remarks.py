"""Tell a student how the grade came from the automatic score."""

from autograder.course.layout import Assignment, Course
from autograder.gradebook.decisions import TOTAL
from autograder.gradebook.grades import Grade
from autograder.grading.result import Result
from autograder.reports.hand_marks import hand_marks
from autograder.reports.shown_grade import without_removed
from autograder.words import count
from classkit.diagnosis.wording import listed


def remarks(course: Course, assignment: Assignment, grade: Grade) -> list[str]:
    """An override's reason is for staff, so it is not among them."""
    if grade.status == "excused":
        return ["You are excused from this assignment."]
    lines = []
    overrides = grade.overrides
    for question, points in overrides.items():
        if question in assignment.points:
            lines.append(f"The teaching staff set {question} to {points:g} points.")
    lines += (f"Your first answer to {question} counts." for question in grade.first_choices)
    choice = grade.record.choice
    if choice and grade.attempt and choice.attempt_id == grade.attempt.id:
        lines.append("The teaching staff chose this attempt as the one that counts.")
    elif grade.automatic is not None and len(grade.record.kept) > 1:
        rule = course.settings.attempt_that_counts
        if rule == "best" and grade.total() is None:
            lines.append("This may be your best attempt. Its marks will decide that.")
        else:
            lines.append(f"This is the {rule} of your attempts that could be graded.")
    if TOTAL in overrides:
        lines.append("The teaching staff set your grade.")
    elif grade.days_late and course.settings.late.charges:
        slip = f", using {count(grade.slip_days, 'slip day')}" if grade.slip_days else ""
        cost = f"{grade.penalty:g} points off" if grade.penalty else "no penalty"
        lines.append(f"Handed in {count(grade.days_late, 'day')} late{slip}: {cost}.")
    is_marked = any(score.mark or name in overrides for name, score in grade.by_hand.items())
    held = (grade.attempt and grade.attempt.holds) or {}
    if TOTAL not in overrides and (names := [name for name in held if name not in overrides]):
        why = "the staff must look at" if assignment.settings.quiz else "the grader could not run"
        lines.append(f"This is not final: {why} your {listed(names)}.")
    elif (total := grade.total()) is not None and (lines or is_marked):
        lines.append(f"Your grade is {total:g} of {assignment.settings.total:g}.")
    return lines


def feedback_text(
    course: Course, assignment: Assignment, grade: Grade, result: Result | None
) -> str:
    """The feedback page's words, for where a page cannot go."""
    lines = remarks(course, assignment, grade)
    if result:
        result = without_removed(result, assignment)
        lines.insert(0, f"The checks give {result.score:g} of {result.max_score:g} points.")
        lines += result.notes
        for question in result.questions:
            if question.status != "correct":
                lines.append(f"\n{question.id}: {question.score:g} of {question.max_score:g}")
                lines.append(question.feedback)
    marks = hand_marks(assignment, grade)
    lines += (f"\n{mark.as_text()}" for mark in marks if mark.points is not None)
    return "\n".join(lines).strip()
