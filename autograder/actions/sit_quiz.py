"""Start a quiz on the server, save its answers, and hand it in as an ordinary attempt."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from autograder.actions.upload import Closed, TooSoon
from autograder.course.layout import Course
from autograder.course.quiz.paper import Paper
from autograder.gradebook import sittings
from autograder.gradebook.lateness import late_from
from autograder.gradebook.quiz_access import GRACE, deadline_for, end_of
from autograder.gradebook.sittings import Sitting
from autograder.gradebook.student_access import StudentAccess
from autograder.gradebook.uploads import record_upload
from autograder.grading.quiz_suite import as_submission
from classkit.formula import FormulaError


class TypedAnswer(NamedTuple):
    """What one tab has in an answer's box."""

    text: str
    # What that tab believes to be saved. There are several if a reply did not reach it.
    replaces: list[str]


def refuse_start(access: StudentAccess) -> None:
    if access.refusal:
        raise Closed(access.refusal)
    if access.wait:
        raise TooSoon(access.wait, access.wait_seconds)


def unsaved(db: Connection, sitting: Sitting, edits: Mapping[str, TypedAnswer]) -> dict[str, str]:
    return _differing(edits, sittings.saved_answers(db, sitting.id))


def _differing(edits: Mapping[str, TypedAnswer], saved: Mapping[str, str]) -> dict[str, str]:
    return {id: edit.text for id, edit in edits.items() if edit.text != saved.get(id, "")}


def save_edits(
    db: Connection, sitting: Sitting, edits: Mapping[str, TypedAnswer]
) -> dict[str, str]:
    """Returns the texts that were not saved, since another tab has changed those answers."""
    saved = sittings.saved_answers(db, sitting.id)
    fitting = {id: edit.text for id, edit in edits.items() if saved.get(id, "") in edit.replaces}
    sittings.store_answers(db, sitting.id, fitting)
    return _differing(edits, saved | fitting)


def may_be_out_of_time(course: Course, sitting: Sitting, is_open: bool, now: datetime) -> bool:
    """A quick test by the class's rules alone. Extensions and extra time only add to those."""
    settings = course.assignment(sitting.assignment).settings
    if settings.due and now >= late_from(course.settings, settings.due) + GRACE:
        return True
    if sitting.minutes and settings.quiz and settings.quiz.minutes:
        return now >= sitting.started_at + timedelta(minutes=sitting.minutes) + GRACE
    return not is_open


def is_out_of_time(access: StudentAccess, sitting: Sitting) -> bool:
    end = end_of(access, sitting)
    return bool(end and access.now >= end + GRACE)


def _left_unreadable(paper: Paper, answers: Mapping[str, str]) -> Iterator[str]:
    """For staff, since the student was not asked about these as one who hands in is."""
    for id, typed in answers.items():
        try:
            if typed.strip():
                paper.questions[id].as_read(typed)
        except FormulaError:
            yield f"Time ran out on an answer to {id} that cannot be read: {typed[:40]!r}."


def hand_in(db: Connection, access: StudentAccess, sitting: Sitting) -> int:
    """The new attempt's id. Neither extra time nor a server that was down makes it late."""
    deadline = deadline_for(access, sitting.started_at)
    on_time = deadline and deadline - timedelta(seconds=1)
    end = end_of(access, sitting)
    time = max(sitting.started_at, min(filter(None, (access.now, on_time, end))))
    paper = sittings.read_paper(db, sitting.id)
    answers = sittings.saved_answers(db, sitting.id)
    submission = as_submission(sitting.student, access.grade.name, paper, answers, time)
    if ran_out := is_out_of_time(access, sitting):
        submission = replace(submission, problems=tuple(_left_unreadable(paper, answers)))
    attempt_id = record_upload(db, sitting.assignment, submission)
    sittings.end_sitting(db, sitting.id, attempt_id, time, ran_out)
    return attempt_id
