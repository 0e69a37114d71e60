"""The rows behind one student's grade that no longer count, or never did."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from autograder.gradebook.schema.record import marks, moves, results, roster_changes

Rows = Sequence[Row[Any]]


def all_results(db: Connection, attempt_ids: Collection[int]) -> Rows:
    short = (column for column in results.c if column.name != "body")
    return db.execute(select(*short).where(results.c.attempt_id.in_(attempt_ids))).all()


def all_marks(db: Connection, assignment: str, answers: Collection[str]) -> Rows:
    theirs = marks.c.assignment == assignment, marks.c.answer.in_(answers)
    return db.execute(select(marks).where(*theirs)).all()


def all_moves(db: Connection, assignment: str, owners: Collection[str]) -> Rows:
    theirs = moves.c.assignment == assignment, moves.c.owner.in_(owners)
    return db.execute(select(moves).where(*theirs)).all()


def all_roster_changes(db: Connection, person_id: int) -> Rows:
    return db.execute(select(roster_changes).where(roster_changes.c.person_id == person_id)).all()
