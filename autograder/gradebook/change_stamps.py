"""Cheap queries for the server. A stamp is a value that changes whenever its rows do."""

from collections.abc import Collection
from typing import Any, NamedTuple, cast

from sqlalchemy import Connection, Select, func, select

from autograder.gradebook.accounts import WEB
from autograder.gradebook.moves import APPROVED
from autograder.gradebook.schema import lms, quiz, record, server

attempt = record.attempts.c
Stamp = tuple[object, ...]


class GradesStamp(NamedTuple):
    """Changes when an assignment's grades may have."""

    marks: Stamp
    decisions: Stamp
    attempts: Stamp
    approvals: Stamp
    roster: Stamp
    # Of the assignments with which they share slip days.
    elsewhere: Stamp

    @property
    def newest_attempt(self) -> int:
        return cast(int, self.attempts[0] or 0)

    @property
    def of_everyone(self) -> Stamp:
        """The parts whose change may concern any student."""
        return self.approvals, self.roster, self.elsewhere

    @property
    def is_blank(self) -> bool:
        return not any((*self.marks, *self.decisions, *self.attempts))


def _one(db: Connection, query: Select[*tuple[Any, ...]]) -> Stamp:
    return tuple(db.execute(query).one())


def roster_stamp(db: Connection) -> Stamp:
    person = record.people.c
    groups = db.execute(select(record.memberships)).all()
    return (
        *_one(db, select(func.count(), func.sum(record.aliases.c.person_id))),
        *_one(
            db, select(func.sum(func.length(person.name)), func.count().filter(person.self_named))
        ),
        *_one(db, select(func.max(record.roster_changes.c.id))),
        hash(frozenset(map(tuple, groups))),
    )


def _work_stamps(db: Connection, assignments: Collection[str]) -> tuple[Stamp, Stamp, Stamp]:
    mark, decision = record.marks.c, record.decisions.c
    work = func.max(attempt.id), func.sum(attempt.result_id), func.sum(attempt.proposed_id)
    return (
        _one(db, select(func.max(mark.id)).where(mark.assignment.in_(assignments))),
        _one(db, select(func.max(decision.id)).where(decision.assignment.in_(assignments))),
        _one(db, select(*work).where(attempt.assignment.in_(assignments))),
    )


def grades_stamp(
    db: Connection, assignments: Collection[str], others: Collection[str] = ()
) -> GradesStamp:
    """`others` count too, since a slip day that is spent on one is gone for the rest."""
    seen, move = record.seen.c, record.moves.c
    waiting = seen.assignment.in_([*assignments, *others]) & (seen.waits_for != "")
    # A move may be found and approved between two stamps, which leaves that count as it was.
    approved = select(func.max(move.id)).where(move.cause == APPROVED)
    return GradesStamp(
        *_work_stamps(db, assignments),
        (db.scalar(select(func.count()).where(waiting)), db.scalar(approved)),
        roster_stamp(db),
        _work_stamps(db, others) if others else (),
    )


CLOCK_STAMP = select(
    select(func.max(record.decisions.c.id)).scalar_subquery(),
    select(func.max(record.roster_changes.c.id)).scalar_subquery(),
    select(func.max(server.openings.c.made_at)).scalar_subquery(),
    select(func.count()).select_from(server.openings).scalar_subquery(),
)


def clock_stamp(db: Connection) -> Stamp:
    """Changes when the end of a running quiz may have, or whose it is."""
    return _one(db, CLOCK_STAMP)


def lms_stamp(db: Connection) -> Stamp:
    """Changes when a grade may have to go to another cell of the LMS."""
    user, course = server.lms_users.c, server.lms_courses.c
    return (
        *_one(db, select(func.count(), func.sum(user.id)).where(user.role == "student")),
        *db.scalars(select(course.id).where(course.connected).order_by(course.id)),
        frozenset(map(tuple, db.execute(select(server.line_items)))),
        # With one course, it makes no difference where a student launched.
        db.scalar(select(func.count()).where(course.connected)) != 1
        and db.scalar(select(func.max(server.lms_launches.c.launched_at))),
    )


def status_stamp(db: Connection) -> Stamp:
    """Changes when what is left to do may have, though no grade has."""
    asked, sent = server.regrade_requests.c, lms.told.c
    return (
        *_one(db, select(func.count(), func.count(asked.reply))),
        *_one(db, select(func.max(sent.id), func.sum(func.length(sent.accepted)))),
        *_one(db, select(func.max(quiz.sittings.c.id))),
        *clock_stamp(db),
        frozenset(db.scalars(select(server.releases.c.assignment))),
    )


def downloads_since(db: Connection, last: int) -> tuple[int, dict[str, int]]:
    """The newest attempt's id, and each assignment's newest after `last` that is no upload."""
    since = select(attempt.id, attempt.assignment, attempt.source).where(attempt.id > last)
    rows = db.execute(since.order_by(attempt.id)).all()
    newest = {row.assignment: row.id for row in rows if row.source != WEB}
    return rows[-1].id if rows else last, newest
