"""No total moves unseen: compare each with the one last seen, and hold what nobody asked for."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from autograder.course.layout import Assignment, Course
from autograder.gradebook import results
from autograder.gradebook.attempt_score import maxima
from autograder.gradebook.attempts import digest
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Conflict, fill_in_maxima
from autograder.gradebook.grade_inputs import OneStudent
from autograder.gradebook.grades import Grade, Term, read_term
from autograder.gradebook.schema.record import moves as move_log
from autograder.gradebook.seen_totals import (
    NO_RULES,
    SeenTotal,
    Total,
    describe,
    note_removed,
    rules_of,
    save_seen,
    stored_owners,
)
from autograder.grading.fingerprint import fingerprint

NEVER_SEEN = SeenTotal("", "", Total(), "", "", "")
REGRADE = "the checks changed"

# The cause under which approved moves are on record.
APPROVED = "approved"


class Move(msgspec.Struct, frozen=True):
    assignment: str
    student: str
    name: str
    before: Total
    after: Total
    # What caused it, if it waits for approval.
    waits_for: str = ""

    @property
    def is_first(self) -> bool:
        """Whether there was no grade before, so that no LMS can have been told another."""
        return self.before.points is None and self.before.status not in ("excused", "dropped")

    def __str__(self) -> str:
        text = describe(self.before, self.after)
        is_unexplained = ":" not in text and not self.before.differs(self.after)
        return text + ": the same total, from other questions" * is_unexplained


class Review(NamedTuple):
    term: Term
    # Since the last review. A move that waits is among them only when it is first found.
    moves: list[Move]
    # Those that waited, and are back at the approved total.
    undone: list[Move]
    # Whether what the views show may have changed, even where no total has.
    has_changes: bool = False


def review(
    book: Gradebook,
    course: Course,
    assignments: Collection[Assignment] | None = None,
    only: OneStudent | None = None,
    by: str = "",
    cause: str = "",
) -> Review:
    """Bring the totals last seen up to date, and say which moved."""
    ids = None if assignments is None else [assignment.id for assignment in assignments]
    if book.is_read_only:
        with book.reading() as db:
            return Review(read_term(db, course, ids, only), [], [])
    with book.writing() as db:
        withdrawn = 0
        for assignment in () if only else course.assignments(ids):
            fill_in_maxima(db, assignment.id, maxima(assignment))
            if results.has_proposals(db, assignment.id):
                checks = fingerprint(course, assignment)
                withdrawn += results.withdraw_proposals(db, assignment.id, checks)
        found = _review(db, course, ids, only, by, cause)
        return found._replace(has_changes=True) if withdrawn else found


def take_removed(book: Gradebook, course: Course) -> list[Move]:
    """The totals of the assignments that have left course.yml since this was last asked."""
    if book.is_read_only:
        return []
    with book.writing() as db:
        gone = note_removed(db, course.settings.assignments)
    lost = ((id, row) for id, rows in gone.items() for row in rows if row.total.points is not None)
    return [Move(id, row.student, "", row.total, Total()) for id, row in lost]


@contextmanager
def watching(
    book: Gradebook, course: Course, by: str, cause: str, only: OneStudent | None = None
) -> Iterator[list[Move]]:
    """Gives a list that afterwards holds every move of the meantime, in any assignment."""
    before, moves = review(book, course, only=only).term, list[Move]()
    yield moves
    moves += moves_between(before, review(book, course, only=only, by=by, cause=cause).term)


@contextmanager
def holding_moves(db: Connection, course: Course, what: str) -> Iterator[None]:
    """In a writing transaction: hold each total that moves inside this block for approval."""
    term = _review(db, course).term
    held = {(id, g.record.owner_key): g.as_total() for id in term for g in term[id] if g.waits}
    yield
    _review(db, course, waits_for=f"{what} changed", held_before=held)


def moves_between(before: Term, after: Term) -> list[Move]:
    """Compare two readings directly: another process may have updated the seen totals."""
    moves = []
    for id, grades in after.items():
        left = {grade.record.owner_key: grade for grade in before.get(id, ())}
        for grade in grades:
            keys = [key for key in grade.record.owner_keys if key in left]
            key = max(keys, key=lambda key: left[key].as_total().points is not None, default="")
            old = left.pop(key, None)
            was, now = old.as_total() if old else Total(), grade.as_total()
            if was.differs(now):
                # What moved it earlier, and still waits, is not what moved it this time.
                waited = old and old.seen and old.seen.waits_for
                cause = grade.seen.waits_for if grade.seen and not waited else ""
                moves.append(Move(id, grade.student, grade.name, was, now, cause))
        for grade in left.values():
            if (was := grade.as_total()).points is not None:
                # After a merge, the id on the hand-in names the other person.
                is_taken = any(grade.student in each.record.ids for each in grades)
                who = grade.person if is_taken and grade.person else grade.student
                moves.append(Move(id, who, grade.name, was, Total()))
    return moves


def _review(
    db: Connection,
    course: Course,
    ids: Collection[str] | None = None,
    only: OneStudent | None = None,
    by: str = "",
    cause: str = "",
    *,
    waits_for: str = "",
    held_before: Mapping[tuple[str, str], Total] = {},
    approved: bool = False,
) -> Review:
    """`waits_for` names a change that nobody asked for, and `held_before` the totals before it."""
    term, rules = _with_teammates(db, course, ids, only), rules_of(course.settings)
    moves, undone, log, has_changes = [], [], [], False
    for id, grades in term.items():
        changed = []
        for grade in grades:
            old, total = grade.seen or NEVER_SEEN, grade.as_total()
            why = "" if approved else _why_it_waits(old, total, rules, waits_for)
            row = SeenTotal(grade.record.owner_key, grade.student, total, rules, rules, why)
            if why:
                before = held_before.get((id, old.owner), old.total)
                can_be_undone = old.rules and not (waits_for and before.differs(total))
                row = row._replace(total=old.total, rules=old.rules if can_be_undone else NO_RULES)
            if row == old:
                continue
            changed.append(row)
            move = Move(id, grade.student, grade.name, old.total, total, why)
            if old.total.differs(total):
                moves.append(move)
                if not why and old.total.points is not None:
                    log.append({"assignment": id, "owner": row.owner, "what": str(move)})
            elif old.waits_for:
                undone.append(move)
            if not why and old.why_held(total, rules):
                grade.holds.remove(grade.waits)
                grade.waits = ""
            grade.seen, has_changes = row, True
        if changed or not only:
            owners = {grade.record.owner_key for grade in grades}
            former = [key for grade in grades for key in grade.record.owner_keys] if only else None
            save_seen(db, id, changed, stored_owners(db, id, former) - owners)
    if log:
        who = {"cause": cause, "author": by, "made_at": datetime.now(UTC)}
        db.execute(move_log.insert().values(who), log)
    return Review(term, moves, undone, has_changes)


def _why_it_waits(old: SeenTotal, total: Total, rules: str, unasked_change: str) -> str:
    if why := old.why_held(total, rules):
        # Whoever has excused the student since, or set the total, asked for just what it is now.
        is_overridden = total.override_id not in (None, old.total.override_id)
        return "" if is_overridden or total.status in ("excused", "dropped") else why
    return unasked_change if old.total.points is not None and old.total.differs(total) else ""


def _with_teammates(
    db: Connection, course: Course, ids: Collection[str] | None, only: OneStudent | None
) -> Term:
    term = read_term(db, course, ids, only)
    if only:
        teams = (grade.record.team for grades in term.values() for grade in grades)
        mates = {record.person.id for team in teams for record in team if record.person}
        for person_id in sorted(mates - {only.person_id}):
            mate = only._replace(person_id=person_id)
            for id, grades in read_term(db, course, ids, mate).items():
                term[id] += grades
    return term


def propose(book: Gradebook, course: Course, assignment: Assignment, checks: str) -> None:
    """After a regrade: its results count at once where they move nobody. The rest wait."""
    with book.writing() as db:
        if not results.propose_results(db, assignment.id, checks):
            return
        ids = [assignment.id]
        today = read_term(db, course, ids)[assignment.id]
        proposed = read_term(db, course, ids, as_proposed=True)[assignment.id]
        waiting = {
            attempt.id
            for old, new in zip(today, proposed, strict=True)
            if _needs_approval(old, new)
            for attempt in old.record.attempts
        }
        results.apply_proposals(db, assignment.id, but=waiting)


def _needs_approval(old: Grade, regraded: Grade) -> bool:
    """A student's first score does not, as where their only file could not be read before."""
    parts_differ = (old.scores, old.slip_days) != (regraded.scores, regraded.slip_days)
    return old.automatic is not None and (
        parts_differ or old.as_total().differs(regraded.as_total())
    )


def waiting_moves(
    book: Gradebook, course: Course, ids: Collection[str] | None = None
) -> list[Move]:
    with book.reading() as db:
        return _waiting(db, course, ids)


def _waiting(db: Connection, course: Course, ids: Collection[str] | None) -> list[Move]:
    now, rules, moves = read_term(db, course, ids), rules_of(course.settings), []
    regraded = [id for id in now if results.has_proposals(db, id)]
    proposed = now | read_term(db, course, regraded, as_proposed=True)
    for id, grades in now.items():
        for old, new in zip(grades, proposed[id], strict=True):
            if old.waits:
                was = old.as_total()
                cause = old.seen.why_held(was, rules) if old.seen else ""
                was = old.seen.total if cause and old.seen else was
                why = cause or REGRADE
                moves.append(Move(id, old.student, old.name, was, new.as_total(), why))
    return moves


def approve(
    book: Gradebook, course: Course, ids: Collection[str] | None, by: str, shown: str
) -> None:
    """`shown` is the digest of the waiting moves that the person saw."""
    with book.writing() as db:
        if digest(_waiting(db, course, ids)) != shown:
            raise Conflict("Other moves are waiting now than those you saw. Look at them again.")
        for id in course.settings.assignments if ids is None else ids:
            results.apply_proposals(db, id)
        _review(db, course, ids, by=by, cause=APPROVED, approved=True)
