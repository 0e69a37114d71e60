"""Mark the written questions: each distinct answer once, with no names."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec

from autograder.course.layout import Assignment, Course
from autograder.course.rubrics import WrittenQuestion, written_questions
from autograder.errors import UserError
from autograder.gradebook.attempt_score import still_counts
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Conflict, Mark, Marks, read_marks, save_mark
from autograder.gradebook.grades import Grade, read_grades
from autograder.gradebook.history_rows import all_marks


@dataclass(frozen=True)
class Answer:
    """It holds no marks, so that it stays true while others are marking."""

    question: str
    out_of: float
    key: str
    # Everyone who gave it.
    grades: list[Grade]

    @property
    def attempts(self) -> list[Attempt]:
        """A team's hand-in is there once."""
        return [*{g.attempt.id: g.attempt for g in self.grades if g.attempt}.values()]

    @property
    def earlier_mark(self) -> Mark | None:
        """The mark that one of its authors had for an earlier form of the answer."""
        scores = (grade.by_hand[self.question] for grade in self.grades)
        marks = (mark for score in scores for mark in (score.mark, score.earlier_mark) if mark)
        return next((mark for mark in marks if mark.answer != self.key), None)

    @property
    def is_carried(self) -> bool:
        """Whether its mark was given when the grader showed the marker only part of it."""
        return any(grade.by_hand[self.question].carried for grade in self.grades)

    def mark(self, marks: Marks, student: str = "") -> Mark | None:
        return marks.get((self.question, self.key, student))

    def own_marks(self, marks: Marks) -> list[Mark]:
        """Those for one student alone, which a mark for everyone does not replace."""
        return [mark for each in self.attempts if (mark := self.mark(marks, each.student))]

    def is_waiting(self, marks: Marks) -> bool:
        def is_marked(student: str) -> bool:
            mark = self.mark(marks, student)
            return mark is not None and still_counts(mark, self.out_of)

        return not is_marked("") and any(
            grade.attempt
            and not is_marked(grade.attempt.student)
            and grade.total_override is None
            and self.question not in grade.overrides
            for grade in self.grades
        )


def questions_to_mark(assignment: Assignment, only: str = "") -> dict[str, WrittenQuestion]:
    questions = written_questions(assignment)
    if not questions:
        raise UserError(f"{assignment.id} has no written question, so there is nothing to mark.")
    if only and only not in questions:
        raise UserError(
            f"{assignment.id} has no written question {only!r}. "
            f"Choose from: {', '.join(questions)}."
        )
    return {only: questions[only]} if only else questions


def read_answers(book: Gradebook, course: Course, assignment: Assignment) -> list[Answer]:
    """Question by question: the commonest first, then in an order that says nothing of whose."""
    with book.reading() as db:
        grades = read_grades(db, course, assignment)
    authors = defaultdict(list)
    for grade in grades:
        for question, score in grade.by_hand.items():
            if grade.status == "graded" and score.key:
                authors[question, score.key].append(grade)
    points = assignment.settings.by_hand
    order = list(points)
    answers = [Answer(name, points[name], key, group) for (name, key), group in authors.items()]
    return sorted(answers, key=lambda a: (order.index(a.question), -len(a.grades), a.key))


def current_marks(book: Gradebook, assignment: Assignment, only: Answer | None = None) -> Marks:
    with book.reading() as db:
        return read_marks(db, assignment.id, [only.key] if only else None)


def waiting_answers(answers: list[Answer], marks: Marks, only: str = "") -> list[Answer]:
    """A question that is worth nothing waits only for a marker who asks for it."""
    wanted = (each for each in answers if (each.question == only if only else each.out_of))
    return [each for each in wanted if each.is_waiting(marks)]


def give_mark(
    book: Gradebook,
    assignment: Assignment,
    question: WrittenQuestion,
    key: str,
    *,
    items: Collection[int] = (),
    points: float | None = None,
    comment: str = "",
    student: str = "",
    author: str,
    replaces: int | None,
) -> Mark:
    """`items` are the rubric's, from 1. `points` replaces their sum. May raise Conflict."""
    rubric, out_of = question.rubric, question.points
    if not all(1 <= number <= len(rubric) for number in items):
        raise UserError(f"The rubric's items are numbered 1 to {len(rubric)}.")
    earned = [item for number, item in enumerate(rubric, 1) if number in items]
    if points is None:
        points = min(out_of, round(sum(item.points for item in earned), 6))
    if not 0 <= points <= out_of:
        raise UserError(f"A mark is between 0 and {out_of:g}, not {points:g}.")
    mark = Mark(
        assignment=assignment.id,
        question=question.id,
        answer=key,
        student=student,
        points=points,
        out_of=out_of,
        rubric=[item.text for item in earned],
        comment=comment.replace("\r\n", "\n").replace("\0", "").strip(),
        author=author,
    )
    with book.writing() as db:
        last = read_marks(db, assignment.id, [key]).get((question.id, key, student))
        # Save was pressed twice.
        if last and last == msgspec.structs.replace(mark, id=last.id, made_at=last.made_at):
            return last
        save_mark(db, mark, replaces)
    return mark


def undo_mark(book: Gradebook, assignment: Assignment, key: str, mark_id: int, author: str) -> None:
    """The answer gets the mark that it had before, or waits again. The record keeps both."""
    with book.writing() as db:
        rows = sorted(all_marks(db, assignment.id, [key]), key=lambda row: row.id)
        given = [Mark(**row._asdict()) for row in rows]
        if not (mark := next((each for each in given if each.id == mark_id), None)):
            raise UserError("There is no such mark.")
        same = [m for m in given if (m.question, m.student) == (mark.question, mark.student)]
        if same[-1] != mark:
            raise Conflict(f"{same[-1].author} has changed that mark since, so it was not undone.")
        before = same[-2] if same[1:] else msgspec.structs.replace(mark, withdrawn=True)
        again = msgspec.structs.replace(before, author=author, made_at=datetime.now(UTC), id=None)
        save_mark(db, again, mark_id)


def comments_to_reuse(marks: Marks, question: str, most: int = 30) -> list[str]:
    """The commonest first. One that was for a student alone may name them, so is left out."""
    shared = (m for m in reversed(marks.values()) if m.question == question and not m.student)
    return [text for text, _ in Counter(m.comment for m in shared if m.comment).most_common(most)]
