"""What people decide: marks, overrides, extensions and excuses. A regrade never touches them."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import Literal

import msgspec
from sqlalchemy import ColumnElement, Connection, select

from autograder.errors import UserError
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.schema.record import decisions, marks

# The question that `written: 10` means.
WRITTEN = "written"
# What an override of the whole grade is for. No question can have this id.
TOTAL = ""


class Conflict(UserError):
    """Someone else got there first."""


def _now() -> datetime:
    return datetime.now(UTC)


class Mark(msgspec.Struct, frozen=True, kw_only=True):
    assignment: str
    question: str = WRITTEN
    answer: str
    # The id on a hand-in, if the mark is for that one alone.
    student: str = ""
    points: float
    out_of: float | None = None
    rubric: list[str] = []
    comment: str = ""
    withdrawn: bool = False
    author: str
    made_at: datetime = msgspec.field(default_factory=_now)
    id: int | None = None


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    """See the `decisions` table."""

    assignment: str
    kind: Literal["override", "extension", "extra_time", "excuse", "time", "choice", "discard"]
    student: str | None = None
    person_id: int | None = None
    question: str = ""
    points: float | None = None
    out_of: float | None = None
    moment: datetime | None = None
    attempt_id: int | None = None
    withdrawn: bool = False
    basis: str = ""
    reason: str = ""
    author: str
    made_at: datetime = msgspec.field(default_factory=_now)
    id: int | None = None


# By question, answer and student.
Marks = dict[tuple[str, str, str], Mark]


def _row(record: Mark | Decision) -> dict[str, object]:
    return {key: value for key, value in msgspec.structs.asdict(record).items() if key != "id"}


def read_marks(db: Connection, assignment: str, answers: Iterable[str] | None = None) -> Marks:
    """The marks that count, for all answers or for these."""
    names = Mark.__struct_fields__
    query = (
        select(*(marks.c[name] for name in names))
        .where(marks.c.assignment == assignment)
        .order_by(marks.c.id)
    )
    if answers is not None:
        query = query.where(marks.c.answer.in_(set(answers)))
    found = (Mark(**dict(zip(names, row, strict=True))) for row in db.execute(query).all())
    newest = {(mark.question, mark.answer, mark.student): mark for mark in found}
    return {key: mark for key, mark in newest.items() if not mark.withdrawn}


def mark_for(marks: Marks, attempt: Attempt, question: str, key: str | None = None) -> Mark | None:
    """One for this hand-in alone comes before one for everybody who gave the answer."""
    if key is None:
        key = (attempt.answers or {}).get(question, attempt.digest)
    return marks.get((question, key, attempt.student)) or marks.get((question, key, ""))


def save_mark(db: Connection, mark: Mark, replaces: int | None) -> None:
    """`replaces` is the id of the mark that the marker saw, so that none is overwritten unseen."""
    same = read_marks(db, mark.assignment, [mark.answer])
    newest = same.get((mark.question, mark.answer, mark.student))
    if newest and newest.id != replaces:
        raise Conflict(f"{newest.author} has already given this answer {newest.points:g} points.")
    db.execute(marks.insert(), _row(mark))


def fill_in_maxima(db: Connection, assignment: str, maxima: dict[str, float]) -> None:
    """Points from before their maximum was stored are taken to be out of today's."""
    for table in marks, decisions:
        row = table.c
        unknown = row.assignment == assignment, row.out_of.is_(None), row.points.is_not(None)
        for question in maxima.keys() & db.scalars(select(row.question).where(*unknown).distinct()):
            rows = table.update().where(*unknown, row.question == question)
            db.execute(rows.values(out_of=maxima[question]))


def read_decisions(db: Connection, assignment: str, *only: ColumnElement[bool]) -> list[Decision]:
    """Oldest first."""
    query = select(decisions).where(decisions.c.assignment == assignment, *only)
    return [Decision(**row) for row in db.execute(query.order_by(decisions.c.id)).mappings()]


def save_decisions(db: Connection, made: Collection[Decision]) -> None:
    if made:
        db.execute(decisions.insert(), [_row(decision) for decision in made])


def discard_of(assignment: str, student: str, attempt_id: int, reason: str, by: str) -> Decision:
    return Decision(
        assignment=assignment,
        kind="discard",
        student=student,
        question=str(attempt_id),
        attempt_id=attempt_id,
        reason=reason,
        author=by,
    )
