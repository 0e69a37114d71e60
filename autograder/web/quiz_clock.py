"""Save a quiz's answers while there is time, and hand it in afterwards, even if nobody looks."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from autograder.actions import sit_quiz
from autograder.actions.sit_quiz import TypedAnswer
from autograder.gradebook.database import Gradebook
from autograder.gradebook.openings import read_openings
from autograder.gradebook.quiz_access import GRACE
from autograder.gradebook.sittings import (
    Sitting,
    last_saved,
    lengthen,
    read_sitting,
    running_sittings,
)
from autograder.gradebook.student_access import StudentAccess
from autograder.web.classroom import Classroom
from autograder.web.grading_queue import GradingQueue, Job

# In the gradebook's folder. Its date is when the server last ran with a quiz under way.
LAST_TICK = ".quiz-clock"


class Saved(NamedTuple):
    # As it is afterwards.
    sitting: Sitting
    # By question, what was typed but not saved.
    refused: dict[str, str]


def update_sitting(
    book: Gradebook,
    queue: GradingQueue,
    access: StudentAccess,
    sitting: Sitting,
    edits: Mapping[str, TypedAnswer] = {},
    hands_in: bool = False,
) -> Saved:
    """One transaction, so that no answer is called saved unless the attempt will have it."""
    is_over, attempt_id = sit_quiz.is_out_of_time(access, sitting), None
    if not (edits or hands_in or is_over):
        return Saved(sitting, {})
    with book.writing() as db:
        sitting = read_sitting(db, sitting.id) or sitting
        if sitting.attempt_id:
            return Saved(sitting, sit_quiz.unsaved(db, sitting, edits))
        refused = (sit_quiz.unsaved if is_over else sit_quiz.save_edits)(db, sitting, edits)
        if is_over or (hands_in and not refused):
            attempt_id = sit_quiz.hand_in(db, access, sitting)
    if attempt_id:
        queue.add(Job(attempt_id, sitting.assignment, sitting.student))
    return Saved(sitting._replace(attempt_id=attempt_id), refused)


def give_back_outage(classroom: Classroom) -> None:
    """At the server's start. Nobody could save an answer while it was down."""
    tick, now = classroom.book.folder / LAST_TICK, datetime.now(UTC)
    with classroom.book.writing() as db:
        # A backup lacks that file, and all that was typed after it was made.
        stopped = (
            datetime.fromtimestamp(tick.stat().st_mtime, UTC) if tick.exists() else last_saved(db)
        )
        for sitting in running_sittings(db, classroom.course.settings.assignments):
            if (lost := now - max(stopped or sitting.started_at, sitting.started_at)) > GRACE:
                lengthen(db, sitting, lost)
    tick.touch()


def collect_overdue(classroom: Classroom, queue: GradingQueue) -> None:
    course, now = classroom.course, datetime.now(UTC)
    quizzes = [each.id for each in course.assignments() if each.settings.quiz]
    if not quizzes:
        return
    with classroom.book.reading() as db:
        running, openings = running_sittings(db, quizzes), read_openings(db, course, now)
    if running:
        (classroom.book.folder / LAST_TICK).touch()
    for sitting in running:
        is_open = openings[sitting.assignment].admits(has_launched=True)
        if sit_quiz.may_be_out_of_time(course, sitting, is_open, now):
            assignment = course.assignment(sitting.assignment)
            with classroom.book.reading() as db:
                [access] = classroom.access_of(db, sitting.student, [assignment], now)
            update_sitting(classroom.book, queue, access, sitting)
