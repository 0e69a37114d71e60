"""What a student is told about each question that is marked by hand."""

from collections.abc import Mapping
from typing import NamedTuple

from autograder.course.layout import Assignment
from autograder.course.rubrics import RubricItem, written_questions
from autograder.errors import CourseError
from autograder.gradebook.attempt_score import points_today
from autograder.gradebook.decisions import Mark
from autograder.gradebook.grades import Grade
from classkit.reading.written import heading_of


class RubricLine(NamedTuple):
    is_earned: bool
    # None for an item that has been reworded since.
    points: float | None
    text: str


class HandMark(NamedTuple):
    question: str
    out_of: float
    # None until it is marked.
    points: float | None = None
    rubric: tuple[RubricLine, ...] = ()
    comment: str = ""
    note: str = ""

    @property
    def title(self) -> str:
        return heading_of(self.question)

    def as_text(self) -> str:
        lines = [f"{self.title}: {self.points:g} of {self.out_of:g}", self.note, self.comment]
        for line in self.rubric:
            worth = "" if line.points is None else f" ({line.points:g})"
            lines.append(f"{'Earned' if line.is_earned else 'Missed'}{worth}: {line.text}")
        return "\n".join(filter(None, lines))


def hand_marks(assignment: Assignment, grade: Grade) -> list[HandMark]:
    """Of the attempt that counts."""
    told = []
    for name, score in grade.by_hand.items():
        shown = hand_mark(assignment, name, score.mark)
        if name in grade.overrides:
            shown = shown._replace(points=score.points, note="The teaching staff set these points.")
        elif not score.mark and score.earlier_mark:
            outcome = "it waits for a new mark" if score.key else "it counts 0"
            note = f"You changed this answer after it was marked, so {outcome}."
            shown = shown._replace(note=note)
        told.append(shown)
    return told


def hand_mark(assignment: Assignment, question: str, mark: Mark | None) -> HandMark:
    out_of = assignment.settings.by_hand[question]
    if mark is None:
        return HandMark(question, out_of)
    points = points_today(mark, out_of)
    lines = _rubric_lines(mark, rubrics(assignment).get(question, ()))
    earned = [line.points for line in lines if line.is_earned]
    is_sum = not lines or None in earned or abs(sum(filter(None, earned)) - points) < 1e-4
    note = "" if is_sum else "The marker's points count, in place of the rubric's sum."
    if not is_sum and mark.out_of not in (None, out_of):
        note = f"It was marked {mark.points:g} of {mark.out_of:g}, and keeps that share."
        lines = tuple(line._replace(points=None) for line in lines)
    return HandMark(question, out_of, points, lines, mark.comment, note)


def _rubric_lines(mark: Mark, rubric: tuple[RubricItem, ...]) -> tuple[RubricLine, ...]:
    """An item is called missed only where the marker really passed it over."""
    if not set(mark.rubric) <= {item.text for item in rubric}:
        return tuple(RubricLine(True, None, text) for text in mark.rubric)
    if mark.points and not mark.rubric:
        return ()
    return tuple(RubricLine(item.text in mark.rubric, item.points, item.text) for item in rubric)


def rubrics(assignment: Assignment) -> Mapping[str, tuple[RubricItem, ...]]:
    """Empty while the solution cannot be read, so that students still see their marks."""
    try:
        return {name: each.rubric for name, each in written_questions(assignment).items()}
    except CourseError:
        return {}
