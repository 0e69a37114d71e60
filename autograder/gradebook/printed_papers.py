"""Keep each paper as it was printed, since that is what its student answers."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from autograder.course.quiz.paper import Paper
from autograder.gradebook.schema.base import decode
from autograder.gradebook.schema.quiz import printed_papers


class PrintedPaper(NamedTuple):
    person_id: int
    # The id that is printed on it.
    student: str
    paper: Paper


def read_papers(db: Connection, assignment: str) -> list[PrintedPaper]:
    """The newest under each id, oldest first. Two people who were merged have one each."""
    row = printed_papers.c
    query = select(row.person_id, row.student, row.paper).where(row.assignment == assignment)
    newest = {
        (each.person_id, each.student): each.paper for each in db.execute(query.order_by(row.id))
    }
    return [PrintedPaper(*whose, decode(data, Paper)) for whose, data in newest.items()]


def save_papers(db: Connection, assignment: str, papers: Sequence[PrintedPaper]) -> None:
    common = {"assignment": assignment, "made_at": datetime.now(UTC)}
    rows = [common | each._asdict() | {"paper": each.paper.as_bytes()} for each in papers]
    if rows:
        db.execute(printed_papers.insert(), rows)
