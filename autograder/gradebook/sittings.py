"""A sitting is a quiz that a student started on the server: their paper and their answers."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from autograder.course.quiz.paper import Paper
from autograder.gradebook.schema.base import decode
from autograder.gradebook.schema.quiz import answers_seen, sitting_answers, sittings

column, answer = sittings.c, sitting_answers.c


class Sitting(NamedTuple):
    id: int
    assignment: str
    student: str
    started_at: datetime
    # The class's time limit and the student's deadline when it was started, plus any outage since.
    minutes: float | None
    deadline: datetime | None
    # None until it is handed in.
    attempt_id: int | None = None
    ran_out: bool = False


# Built once, since a class runs these many times a second.
ALL = select(*(column[name] for name in Sitting._fields)).order_by(column.id)
SITTING = ALL.where(column.id == bindparam("sitting"))
OF_SITTING = answer.sitting_id == bindparam("sitting")
ANSWERS = select(answer.question, answer.text).where(OF_SITTING)
FORGET = sitting_answers.delete().where(OF_SITTING, answer.question == bindparam("id"))


def _read(db: Connection, *conditions: ColumnElement[bool]) -> list[Sitting]:
    return [Sitting(*row) for row in db.execute(ALL.where(*conditions))]


def sittings_of(db: Connection, assignment: str, accounts: Collection[str]) -> list[Sitting]:
    return _read(db, column.assignment == assignment, column.student.in_(accounts))


def running_sittings(db: Connection, assignments: Collection[str]) -> list[Sitting]:
    return _read(db, column.assignment.in_(assignments), column.attempt_id.is_(None))


def accounts_in_mid_quiz(db: Connection, assignment: str) -> set[str]:
    return {each.student for each in running_sittings(db, [assignment])}


def is_anyone_sitting(db: Connection, assignment: str) -> bool:
    running = column.assignment == assignment, column.attempt_id.is_(None)
    return db.scalar(select(column.id).where(*running).limit(1)) is not None


def read_sitting(db: Connection, sitting_id: int) -> Sitting | None:
    row = db.execute(SITTING, {"sitting": sitting_id}).first()
    return Sitting(*row) if row else None


def was_started(db: Connection, assignment: str) -> bool:
    return db.scalar(select(column.id).where(column.assignment == assignment).limit(1)) is not None


def last_deadline_given(db: Connection, assignment: str) -> datetime | None:
    """The one under which the last student started."""
    query = select(column.deadline).where(column.assignment == assignment)
    last: datetime | None = db.scalar(query.order_by(column.id.desc()).limit(1))
    return last


def lengthen(db: Connection, sitting: Sitting, span: timedelta) -> None:
    minutes = sitting.minutes and sitting.minutes + span / timedelta(minutes=1)
    own = sittings.update().where(column.id == sitting.id)
    db.execute(own.values(minutes=minutes, deadline=sitting.deadline and sitting.deadline + span))


def add_sitting(db: Connection, new: Sitting, paper: bytes) -> int:
    """The id that it is given."""
    row = {name: value for name, value in new._asdict().items() if name != "id"}
    number = len(sittings_of(db, new.assignment, [new.student])) + 1
    db.execute(sittings.insert(), row | {"number": number, "paper": paper})
    newest: int = db.execute(select(func.max(column.id))).scalar_one()
    return newest


def read_paper(db: Connection, sitting_id: int) -> Paper:
    return decode(
        db.execute(select(column.paper).where(column.id == sitting_id)).scalar_one(), Paper
    )


def saved_answers(db: Connection, sitting_id: int) -> dict[str, str]:
    return dict(db.execute(ANSWERS, {"sitting": sitting_id}).all())


def last_saved(db: Connection) -> datetime | None:
    """When anyone last saved an answer."""
    last: datetime | None = db.scalar(select(func.max(answer.saved_at)))
    return last


def store_answers(db: Connection, sitting_id: int, texts: Mapping[str, str]) -> None:
    if texts:
        db.execute(FORGET, [{"sitting": sitting_id, "id": question} for question in texts])
        common = {"sitting_id": sitting_id, "saved_at": datetime.now(UTC)}
        rows = [common | {"question": question, "text": text} for question, text in texts.items()]
        db.execute(sitting_answers.insert(), rows)


def end_sitting(
    db: Connection, sitting_id: int, attempt_id: int, time: datetime, ran_out: bool
) -> None:
    ended = sittings.update().where(column.id == sitting_id)
    db.execute(ended.values(attempt_id=attempt_id, handed_in_at=time, ran_out=ran_out))


def who_saw_answers(db: Connection, assignment: str) -> set[str]:
    seen = answers_seen.c
    return set(db.scalars(select(seen.student).where(seen.assignment == assignment)))


def note_answers_seen(db: Connection, assignment: str, student: str) -> None:
    row = {"assignment": assignment, "student": student}
    db.execute(answers_seen.delete().filter_by(**row))
    db.execute(answers_seen.insert(), row)
