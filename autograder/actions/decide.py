"""Record what staff decide for one student: points, deadlines, excuses, times and attempts."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from autograder.course.layout import Assignment, Course
from autograder.course.settings import parse_moment
from autograder.errors import UserError
from autograder.gradebook.attempt_score import maxima
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import TOTAL, Decision, save_decisions
from autograder.gradebook.grades import Grade, Term, read_term
from autograder.gradebook.roster import Roster
from autograder.gradebook.student_records import ABOUT_WORK
from autograder.words import count

MAX_EXTRA_MINUTES = 10_000


def find_grade(
    book: Gradebook, course: Course, assignment: Assignment, student: str, term: Term | None = None
) -> Grade:
    """`term` saves reading the grades again, unless the student is dropped or not in it."""
    with book.reading() as db:
        roster = Roster(db, assignment.id)
        if term and not any(person.dropped for person in roster.find(student)):
            with suppress(UserError):
                return _pick_grade(term[assignment.id], roster, student)
        grades = read_term(db, course, [assignment.id], with_dropped=True)[assignment.id]
        return _pick_grade(grades, roster, student)


def _pick_grade(grades: list[Grade], roster: Roster, student: str) -> Grade:
    """By the id on a hand-in, or any id or the name on the roster."""
    people = roster.find(student)
    ids = {person.id for person in people}
    found = [
        grade
        for grade in grades
        if student in grade.record.ids or (grade.record.person and grade.record.person.id in ids)
    ]
    if not found:
        raise UserError(
            f"{student!r} has not handed in {roster.assignment}, and is not on the roster. "
            "Check the id, or add the class with `autograder roster add FILE`."
        )
    if len(found) > 1:
        names = " or ".join(f"{grade.name} ({grade.student})" for grade in found)
        raise UserError(f"{student!r} could be {names}. Give an id that only one of them has.")
    return found[0]


def _moment(typed: str) -> datetime:
    try:
        return parse_moment(typed)
    except ValueError as error:
        raise UserError(f"{error}.") from None


@dataclass(frozen=True)
class Decider:
    """Records a staff member's decisions on one grade. A value of None withdraws one."""

    book: Gradebook
    course: Course
    assignment: Assignment
    grade: Grade
    author: str
    reason: str = ""

    def override(self, question: str, points: float | None) -> None:
        """`total` means the whole grade, unless a question has that id."""
        most = maxima(self.assignment)
        question = TOTAL if question == "total" and question not in most else question
        if points is None:
            return self._save(self._decision("override", True, question))
        if question not in most:
            names = ", ".join(dict.fromkeys(name or "total" for name in most))
            raise UserError(f"There is no question {question!r}. Choose from: {names}.")
        if not self.reason.strip():
            raise UserError("An override needs a reason. Add --reason.")
        if not 0 <= points <= most[question]:
            name = question or "total"
            raise UserError(f"{name} is out of {most[question]:g}: {points:g} is not.")
        if question != TOTAL and self.grade.automatic is None:
            raise UserError(f"{self.grade.student} has no graded work. Override the total.")
        given = {"points": points, "out_of": most[question], "basis": self.grade.basis(question)}
        self._save(self._decision("override", False, question, self.grade.attempt, **given))

    def extend(self, until: str | None) -> None:
        local, due = self.course.settings.local, self.assignment.settings.due
        moment = None if until is None else local(_moment(until))
        if moment and due and moment < local(due):
            raise UserError(
                f"{moment:%F %R} is before the class's deadline, {local(due):%F %R}, "
                "so it is no extension. Check the date and its year."
            )
        self._save(self._decision("extension", until is None, moment=moment))

    def give_extra_time(self, minutes: float | None) -> None:
        quiz = self.assignment.settings.quiz
        if minutes is not None and not (quiz and quiz.minutes):
            raise UserError(f"{self.assignment.id} is not a quiz with a time limit.")
        if minutes is not None and not 0 < minutes <= MAX_EXTRA_MINUTES:
            raise UserError(f"Extra time is above 0 minutes, and at most {MAX_EXTRA_MINUTES:,}.")
        self._save(self._decision("extra_time", minutes is None, points=minutes, out_of=minutes))

    def excuse(self, excused: bool = True) -> None:
        self._save(self._decision("excuse", not excused))

    def choose(self, number: int | None) -> None:
        """Make an attempt count, whatever the course's rule. They are numbered from 1."""
        attempt = None if number is None else self._attempt(number)
        if attempt and (attempt.score is None or attempt not in self.grade.record.kept):
            raise UserError(f"Attempt {number} has no score or was discarded, so it cannot count.")
        self._save(self._decision("choice", attempt is None, attempt=attempt))

    def discard(self, number: int, discarded: bool = True) -> None:
        """It stays on record, and counts for nothing."""
        attempt = self._attempt(number)
        if discarded != (str(attempt.id) in self.grade.record.in_force("discard")):
            self._save(self._decision("discard", not discarded, str(attempt.id), attempt))
        elif not discarded:
            raise UserError(f"Attempt {number} was not discarded.")

    def submitted(self, time: str) -> None:
        self._save(self.time_given(_moment(time)))

    def time_given(self, time: datetime) -> Decision:
        """The time goes to the attempt that counts if it has none, else to the last without."""
        record, moment = self.grade.record, self.course.settings.local(time)
        lacking = [each for each in record.kept if not each.submitted_at]
        if not lacking:
            raise UserError(
                f"{self.grade.student} has no hand-in that lacks a time. "
                "To forgive lateness, use `autograder extend`."
            )
        attempt = self.grade.attempt if self.grade.attempt in lacking else lacking[-1]
        assert attempt
        if moment > attempt.received_at:
            raise UserError(
                f"{self.grade.student}'s work was already in the gradebook before {moment:%F %R}."
            )
        return self._decision("time", False, attempt=attempt, moment=moment, basis=attempt.digest)

    def _attempt(self, number: int) -> Attempt:
        attempts = self.grade.record.attempts
        if not 1 <= number <= len(attempts):
            raise UserError(
                f"{self.grade.student} has {count(len(attempts), 'attempt')}, and no number "
                f"{number}. `autograder history` lists them."
            )
        return attempts[number - 1]

    def _decision(
        self,
        kind: Any,
        withdrawn: bool,
        question: str = "",
        attempt: Attempt | None = None,
        **details: Any,
    ) -> Decision:
        record = self.grade.record
        current = record.in_force(kind).get(question)
        if withdrawn and not current:
            raise UserError(
                f"{self.grade.student} has no such {kind.replace('_', ' ')} to withdraw."
            )
        # Stored under the hand-in's id, so it follows the work if that is linked to someone else.
        student = record.ids[0] if record.ids else None
        if kind in ABOUT_WORK:
            student = attempt.student if attempt else current.student if current else None
        return Decision(
            assignment=self.assignment.id,
            kind=kind,
            student=student,
            person_id=record.person.id if record.person and not student else None,
            question=question,
            attempt_id=attempt.id if attempt else None,
            withdrawn=withdrawn,
            reason=self.reason.strip(),
            author=self.author,
            **details,
        )

    def _save(self, decision: Decision) -> None:
        with self.book.writing() as db:
            save_decisions(db, [decision])
