"""What one student may see of one assignment, and whether they may hand in."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, select

from autograder.course.layout import Assignment, Course
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.grades import Grade
from autograder.gradebook.lateness import days_late
from autograder.gradebook.schema.server import releases
from autograder.gradebook.student_records import StudentRecord
from autograder.words import count

# Far above honest use. They bound what one account can cost, whatever course.yml allows.
BURST_UPLOADS, BURST = 20, timedelta(minutes=10)
MAX_UPLOADS = 300


def released(db: Connection) -> set[str]:
    return set(db.scalars(select(releases.c.assignment)))


def set_released(db: Connection, assignment: str, shown: bool) -> None:
    db.execute(releases.delete().where(releases.c.assignment == assignment))
    if shown:
        db.execute(releases.insert().values(assignment=assignment))


@dataclass(frozen=True)
class StudentAccess:
    course: Course
    assignment: Assignment
    grade: Grade
    released: bool
    now: datetime
    # To this student. Only the server asks.
    is_open: bool = True

    @property
    def is_visible(self) -> bool:
        """Closing an assignment hides nobody's work or grade from them."""
        return self.is_open or bool(self.grade.record.attempts or self.grade.overrides)

    @property
    def due(self) -> datetime | None:
        due = self.grade.record.due(self.assignment)
        return due and self.course.settings.local(due)

    @property
    def late(self) -> bool:
        return self._is_over_for(self.grade.record)

    def _is_over_for(self, record: StudentRecord) -> bool:
        due = record.due(self.assignment)
        return bool(due and days_late(self.course.settings, due, self.now))

    @property
    def shown(self) -> bool:
        """Whether the student, and so the LMS, may see results."""
        rule = self.assignment.settings.show_results
        if rule == "after_deadline":
            # Or a teammate could pass the results to one who is still working.
            return self.late and all(map(self._is_over_for, self.grade.record.team))
        return rule == "immediately" or (self.released and not self.waits_for_extension)

    @property
    def waits_for_extension(self) -> bool:
        """Theirs or a teammate's is still running, so a release does not reach them yet."""
        record, due = self.grade.record, self.assignment.settings.due
        extended = (each for each in (record, *record.team) if each.in_force("extension"))
        return bool(due) and not all(map(self._is_over_for, extended))

    @property
    def are_results_final(self) -> bool:
        """Whether they are held back so that nobody improves on them."""
        return self.assignment.settings.show_results != "immediately"

    @property
    def used(self) -> list[Attempt]:
        """A file that could not be graded, or was discarded for having no answers, costs none."""
        kept = self.grade.record.kept
        # Whatever became of a quiz, its paper has been seen.
        is_quiz = self.assignment.settings.quiz
        return [a for a in kept if is_quiz or a.status in (None, "graded")]

    @property
    def attempts_left(self) -> int | None:
        allowed = self.assignment.settings.attempts
        return allowed and max(0, allowed - len(self.used))

    @property
    def refusal(self) -> str:
        """Why no more work is taken, if it is not."""
        if not self.is_open:
            return "This assignment is closed."
        # With no late policy, late work would replace the grade at no cost.
        if self.late and not self.course.settings.late.charged_by:
            return "The deadline has passed. To hand in now, ask the staff for an extension."
        if self.are_results_final and self.shown and self.used:
            return "The results are out, so your work can no longer be replaced."
        if self.attempts_left == 0 or len(self.grade.record.attempts) >= MAX_UPLOADS:
            return "You have used all your attempts."
        return ""

    @property
    def wait_seconds(self) -> int:
        cool_down = timedelta(minutes=self.assignment.settings.cool_down_minutes)
        times = [attempt.received_at + cool_down for attempt in self.used[-1:] if cool_down]
        burst = self.grade.record.attempts[-BURST_UPLOADS:]
        if len(burst) == BURST_UPLOADS:
            times.append(burst[0].received_at + BURST)
        return math.ceil((max([self.now, *times]) - self.now).total_seconds())

    @property
    def wait(self) -> str:
        """In words, or empty if there is none."""
        if not (seconds := self.wait_seconds):
            return ""
        span = (
            count(seconds, "second") if seconds < 90 else count(math.ceil(seconds / 60), "minute")
        )
        return f"You can {'start' if self.assignment.settings.quiz else 'hand in'} again in {span}."


def read_access(
    db: Connection,
    course: Course,
    grades: list[tuple[Assignment, Grade]],
    now: datetime | None = None,
) -> list[StudentAccess]:
    shown, now = released(db), now or datetime.now(UTC)
    return [StudentAccess(course, each, grade, each.id in shown, now) for each, grade in grades]
