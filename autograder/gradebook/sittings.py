"""A sitting is one student's go at a quiz on the server: their paper, and their answers so far."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from autograder.gradebook.schema.quiz import sitting_answers, sittings

column, answer = sittings.c, sitting_answers.c


class Sitting(NamedTuple):
    id: int
    assignment: str
    student: str
    started_at: datetime
    # The class's time limit when it was started.
    minutes: float | None
    # None until it is handed in.
    attempt_id: int | None


def _read(db: Connection, *conditions: ColumnElement[bool]) -> list[Sitting]:
    query = select(*(column[name] for name in Sitting._fields)).where(*conditions)
    return [Sitting(*row) for row in db.execute(query.order_by(column.id))]


def sittings_of(db: Connection, assignment: str, accounts: Collection[str]) -> list[Sitting]:
    return _read(db, column.assignment == assignment, column.student.in_(accounts))


def running_sittings(db: Connection, assignments: Collection[str]) -> list[Sitting]:
    return _read(db, column.assignment.in_(assignments), column.attempt_id.is_(None))


def is_anyone_sitting(db: Connection, assignment: str) -> bool:
    running = column.assignment == assignment, column.attempt_id.is_(None)
    return db.scalar(select(column.id).where(*running).limit(1)) is not None


def read_sitting(db: Connection, sitting_id: int) -> Sitting:
    return _read(db, column.id == sitting_id)[0]


def add_sitting(
    db: Connection, assignment: str, student: str, paper: bytes, minutes: float | None
) -> int:
    """The new sitting's id."""
    row = {"assignment": assignment, "student": student, "paper": paper, "minutes": minutes}
    number = len(sittings_of(db, assignment, [student])) + 1
    db.execute(sittings.insert(), row | {"number": number, "started_at": datetime.now(UTC)})
    newest: int = db.execute(select(func.max(column.id))).scalar_one()
    return newest


def read_paper(db: Connection, sitting_id: int) -> bytes:
    paper: bytes = db.execute(select(column.paper).where(column.id == sitting_id)).scalar_one()
    return paper


def saved_answers(db: Connection, sitting_id: int) -> dict[str, str]:
    query = select(answer.question, answer.text).where(answer.sitting_id == sitting_id)
    return dict(db.execute(query).all())


def store_answers(db: Connection, sitting_id: int, texts: Mapping[str, str]) -> None:
    if texts:
        old = answer.sitting_id == sitting_id, answer.question.in_(texts)
        db.execute(sitting_answers.delete().where(*old))
        common = {"sitting_id": sitting_id, "saved_at": datetime.now(UTC)}
        rows = [common | {"question": question, "text": text} for question, text in texts.items()]
        db.execute(sitting_answers.insert(), rows)


def end_sitting(db: Connection, sitting_id: int, attempt_id: int, time: datetime) -> None:
    ended = sittings.update().where(column.id == sitting_id)
    db.execute(ended.values(attempt_id=attempt_id, handed_in_at=time))
