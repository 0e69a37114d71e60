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
from autograder.gradebook.sittings import Sitting, is_anyone_sitting, last_start, sittings_of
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
    # Somebody started after the last deadline, so that was moved back, perhaps by a typing slip.
    doubts_deadline: bool = False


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
    has_passed = bool(last and now >= late_from(settings, last))
    started = last_start(db, assignment.id) if has_passed else None
    doubts = bool(last and started and started >= late_from(settings, last))
    if is_closed or (has_passed and not doubts):
        return QuizPhase(False, True)
    return QuizPhase(opening.admits(is_launched(db, assignment.id)), False, doubts)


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
        found[assignment.id] = QuizAccess(
            sittings,
            end_of(own, running or next_sitting(own)),
            shows_answers=own.shown and phase.is_over,
            offers_practice=is_wanted and not is_paused,
            is_practice_paused=is_wanted and is_paused,
        )
    return found
