"""What one student may do in a quiz, and see of it, given what their classmates still may."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, select

from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.accounts import WEB
from autograder.gradebook.database import Gradebook
from autograder.gradebook.lateness import late_from
from autograder.gradebook.openings import Opening, is_launched, launched_by, read_openings
from autograder.gradebook.schema.record import aliases, decisions
from autograder.gradebook.sittings import Sitting, is_anyone_sitting, sittings_of
from autograder.gradebook.student_access import StudentAccess

# For an answer that was typed in time, and is still on its way.
GRACE = timedelta(seconds=5)


@dataclass(frozen=True)
class QuizPhase:
    """Of the whole class."""

    # Somebody may be taking it now.
    is_being_given: bool
    # Nobody is taking it, and nobody can start unless the staff change something.
    is_over: bool


def _last_deadline(db: Connection, course: Course, assignment: Assignment) -> datetime | None:
    """Anybody's. None if it never stops being taken."""
    if not assignment.settings.due or course.settings.late.charged_by:
        return None
    made, alias = decisions.c, aliases.c
    query = (
        select(made.person_id, alias.person_id.label("owner"), made.student, made.moment)
        .outerjoin(aliases, (alias.kind == WEB) & (alias.value == made.student))
        .where(made.assignment == assignment.id, made.kind == "extension")
    )
    rows = db.execute(query.order_by(made.id))
    newest = {row.person_id or row.owner or row.student: row.moment for row in rows}
    return max([course.settings.local(assignment.settings.due), *filter(None, newest.values())])


def read_phase(
    db: Connection, course: Course, assignment: Assignment, opening: Opening, now: datetime
) -> QuizPhase:
    if is_anyone_sitting(db, assignment.id):
        return QuizPhase(True, False)
    settings, opens = course.settings, assignment.settings.opens
    is_coming = opens and settings.local(opens) > now
    is_closed = opening.author and not (opening.is_open or is_coming)
    last = _last_deadline(db, course, assignment)
    if is_closed or (last and now >= late_from(settings, last)):
        return QuizPhase(False, True)
    return QuizPhase(opening.admits(is_launched(db, assignment.id)), False)


def refuse_feedback_while_given(book: Gradebook, course: Course, assignment: Assignment) -> None:
    """For the routes that send feedback with a grade."""
    if not assignment.settings.quiz:
        return
    with book.reading() as db:
        opening = read_openings(db, course, now := datetime.now(UTC))[assignment.id]
        phase = read_phase(db, course, assignment, opening, now)
    if phase.is_being_given:
        raise UserError(
            f"Students can still take {assignment.id} on the site, and its feedback holds the "
            "right answers, so nothing was sent. Wait until it is over, or close it on its page."
        )


def deadline_for(access: StudentAccess, started_at: datetime) -> datetime | None:
    """Whoever starts on time ends on time. None for one who starts late, where that is allowed."""
    settings = access.course.settings
    deadline = access.due and late_from(settings, access.due)
    return None if deadline and deadline <= started_at and settings.late.charged_by else deadline


def end_of(access: StudentAccess, started_at: datetime, minutes: float | None) -> datetime | None:
    """By today's rules, but a time limit is never cut below the `minutes` that it began with."""
    quiz = access.assignment.settings.quiz
    ends = [deadline_for(access, started_at)]
    if quiz and quiz.minutes and minutes:
        ends.append(started_at + timedelta(minutes=max(quiz.minutes, minutes)))
    elif not access.is_open:
        # With no time limit, closing is what ends it.
        return access.now - GRACE
    end = min(filter(None, ends), default=None)
    return end and max(started_at, end + timedelta(minutes=access.grade.record.extra_minutes))


def own_sittings(db: Connection, access: StudentAccess) -> list[Sitting]:
    return sittings_of(db, access.assignment.id, access.grade.record.accounts)


def still_running(sittings: Sequence[Sitting]) -> Sitting | None:
    return next((each for each in sittings if not each.attempt_id), None)


@dataclass(frozen=True)
class QuizAccess:
    sittings: list[Sitting]
    # Of the sitting that is running, or else of one that would start now.
    end: datetime | None
    # Some questions have the same answer on every paper, so these wait for the whole class.
    shows_answers: bool
    offers_practice: bool
    is_practice_paused: bool

    @property
    def running(self) -> Sitting | None:
        return still_running(self.sittings)


def read_quiz_access(db: Connection, terms: Sequence[StudentAccess]) -> dict[str, QuizAccess]:
    """For those of one student's assignments that are quizzes."""
    quizzes = [(own, quiz) for own in terms if (quiz := own.assignment.settings.quiz)]
    if not quizzes:
        return {}
    course, now, person = terms[0].course, terms[0].now, terms[0].grade.record.person
    openings, found = read_openings(db, course, now), {}
    launched = launched_by(db, person.id) if person else set()
    reached = {id for id, opening in openings.items() if opening.admits(id in launched)}
    for own, quiz in quizzes:
        assignment, sittings = own.assignment, own_sittings(db, own)
        phase = read_phase(db, course, assignment, openings[assignment.id], now)
        running = still_running(sittings)
        is_known = own.is_visible or assignment.settings.opens or reached & {*quiz.builds_on}
        is_wanted = bool(is_known) if quiz.practice is None else quiz.practice
        is_paused = bool(running) or (phase.is_being_given and not quiz.practice)
        begun = (running.started_at, running.minutes) if running else (now, quiz.minutes)
        found[assignment.id] = QuizAccess(
            sittings,
            end_of(own, *begun),
            shows_answers=own.shown and phase.is_over,
            offers_practice=is_wanted and not is_paused,
            is_practice_paused=is_wanted and is_paused,
        )
    return found
