"""What one student may do in a quiz, and see of it, given what their classmates still may."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, select

from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.accounts import WEB
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import Grade
from autograder.gradebook.lateness import late_from
from autograder.gradebook.openings import Opening, is_launched, launched_by, read_openings
from autograder.gradebook.schema.record import aliases, decisions
from autograder.gradebook.sittings import (
    Sitting,
    is_anyone_sitting,
    last_deadline_given,
    sittings_of,
    was_started,
)
from autograder.gradebook.student_access import StudentAccess, released

# For an answer that was typed in time, and is still on its way.
GRACE = timedelta(seconds=5)
TAKING_IT = "taking it now"


@dataclass(frozen=True)
class QuizPhase:
    """Of the whole class."""

    # Somebody may be taking it now.
    is_being_given: bool
    # Students may see the right answers. A leak cannot be undone, so a mere pause is not enough.
    is_over: bool
    # It was given on the site, and nobody can take it now. Its answers wait for an instructor.
    awaits_release: bool = False


def _deadlines(db: Connection, course: Course, assignment: Assignment) -> dict[datetime, bool]:
    """Each first late moment in force, and whether it was still to come when it was given.

    Empty if the quiz never stops being taken.
    """
    settings = course.settings
    if not assignment.settings.due or settings.late.charged_by:
        return {}
    made, alias = decisions.c, aliases.c
    query = (
        select(decisions, alias.person_id.label("owner"))
        .outerjoin(aliases, (alias.kind == WEB) & (alias.value == made.student))
        .where(made.assignment == assignment.id, made.kind == "extension")
    )
    rows = db.execute(query.order_by(made.id))
    newest = {row.person_id or row.owner or row.student: row for row in rows}.values()
    extensions = {late_from(settings, r.moment): r.made_at < r.moment for r in newest if r.moment}
    return extensions | {late_from(settings, assignment.settings.due): True}


def read_phase(
    db: Connection, course: Course, assignment: Assignment, opening: Opening, now: datetime
) -> QuizPhase:
    if is_anyone_sitting(db, assignment.id):
        return QuizPhase(True, False)
    deadlines = _deadlines(db, course, assignment)
    has_passed = bool(deadlines) and now >= max(deadlines)
    if not has_passed and opening.admits(is_launched(db, assignment.id)):
        return QuizPhase(True, False)
    # A deadline that students started under was not mistyped. One set since then may be.
    is_sure = (
        has_passed
        and all(deadlines.values())
        and last_deadline_given(db, assignment.id) in deadlines
    )
    is_over = is_sure or assignment.id in released(db)
    return QuizPhase(False, is_over, not is_over and was_started(db, assignment.id))


def phase_now(db: Connection, course: Course, assignment: Assignment) -> QuizPhase:
    opening = read_openings(db, course, now := datetime.now(UTC))[assignment.id]
    return read_phase(db, course, assignment, opening, now)


def refuse_feedback_while_given(book: Gradebook, course: Course, assignment: Assignment) -> None:
    """For the routes that send feedback with a grade."""
    if not assignment.settings.quiz:
        return
    with book.reading() as db:
        phase = phase_now(db, course, assignment)
    if phase.is_being_given:
        raise UserError(
            f"Students can still take {assignment.id} on the site, and its feedback holds the "
            "right answers, so nothing was sent. Wait until it is over, or close it on its page."
        )
    if phase.awaits_release:
        raise UserError(
            f"The feedback on {assignment.id} holds the right answers, so nothing was sent. "
            f"If nobody else is to take it, run `autograder lms release {assignment.id}`."
        )


def status_in_words(grade: Grade, sitting: set[str]) -> str:
    """A grade's status in words. `sitting` holds the accounts of those who are in mid-quiz."""
    is_sitting = sitting and not sitting.isdisjoint(grade.record.accounts)
    return TAKING_IT if is_sitting else grade.status.replace("_", " ")


def deadline_for(access: StudentAccess, started_at: datetime) -> datetime | None:
    """Today's first late moment. None if there is none, or the quiz was started after it."""
    deadline = access.due and late_from(access.course.settings, access.due)
    return deadline if deadline and deadline > started_at else None


def next_sitting(access: StudentAccess, account: str = "") -> Sitting:
    """The one that would start now."""
    quiz, now = access.assignment.settings.quiz, access.now
    limits = quiz.minutes if quiz else None, deadline_for(access, now)
    return Sitting(0, access.assignment.id, account, now, *limits)


def end_of(access: StudentAccess, sitting: Sitting) -> datetime | None:
    """An edit to the rules may give a running quiz more time, and never takes any away."""
    quiz, today = access.assignment.settings.quiz, deadline_for(access, sitting.started_at)
    ends = (
        [max(sitting.deadline, today or sitting.deadline)]
        if sitting.deadline and access.due
        else []
    )
    if quiz and quiz.minutes and sitting.minutes:
        ends.append(sitting.started_at + timedelta(minutes=max(quiz.minutes, sitting.minutes)))
    elif not access.is_open:
        # With no time limit, closing is what ends it, or a deadline that was set meanwhile.
        return access.now - GRACE
    elif today and not ends:
        ends.append(today)
    return min(ends) + timedelta(minutes=access.grade.record.extra_minutes) if ends else None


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


def read_quiz_access(db: Connection, accesses: Sequence[StudentAccess]) -> dict[str, QuizAccess]:
    """For those of one student's assignments that are quizzes."""
    quizzes = [(own, quiz) for own in accesses if (quiz := own.assignment.settings.quiz)]
    if not quizzes:
        return {}
    course, now, person = accesses[0].course, accesses[0].now, accesses[0].grade.record.person
    openings, found = read_openings(db, course, now), {}
    launched = launched_by(db, person.id) if person else set()
    reached = {id for id, opening in openings.items() if opening.admits(id in launched)}
    for own, quiz in quizzes:
        assignment, sittings = own.assignment, own_sittings(db, own)
        phase = read_phase(db, course, assignment, openings[assignment.id], now)
        running = still_running(sittings)
        is_known = own.is_visible or assignment.settings.opens or reached & {*quiz.builds_on}
        is_wanted = bool(is_known) if quiz.practice is None else quiz.practice
        may_be_taken = phase.is_being_given or phase.awaits_release
        is_paused = bool(running) or (may_be_taken and not quiz.practice)
        found[assignment.id] = QuizAccess(
            sittings,
            end_of(own, running or next_sitting(own)),
            shows_answers=own.shown and phase.is_over,
            offers_practice=is_wanted and not is_paused,
            is_practice_paused=is_wanted and is_paused,
        )
    return found
