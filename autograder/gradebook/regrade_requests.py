"""A student asks staff to look at one question again, and gets one reply."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, select

from autograder.errors import UserError
from autograder.gradebook.accounts import WEB
from autograder.gradebook.decisions import Conflict
from autograder.gradebook.schema.record import aliases, people
from autograder.gradebook.schema.server import regrade_requests

MAX_CHARACTERS = 2000
MAX_FOR_A_QUESTION = 3
asked = regrade_requests.c
RegradeRequest = Row[Any]
# With the person, since a merge leaves them with two accounts.
WITH_STUDENT = (
    select(regrade_requests, people.c.name, aliases.c.person_id)
    .outerjoin(aliases, (aliases.c.kind == WEB) & (aliases.c.value == asked.account))
    .outerjoin(people, people.c.id == aliases.c.person_id)
    .order_by(asked.id)
)


def checked_text(text: str) -> str:
    if not 0 < len(text := text.strip().replace("\r\n", "\n")) <= MAX_CHARACTERS:
        raise UserError(f"Write a message of 1 to {MAX_CHARACTERS:,} characters.")
    return text


def requests_of(db: Connection, person_id: int, assignment: str = "") -> Sequence[RegradeRequest]:
    """About one assignment, or about all."""
    query = WITH_STUDENT.where(aliases.c.person_id == person_id)
    return db.execute(query.where(asked.assignment == assignment) if assignment else query).all()


def open_requests(db: Connection) -> Sequence[RegradeRequest]:
    return db.execute(WITH_STUDENT.where(asked.reply.is_(None))).all()


def answered_requests(db: Connection) -> Sequence[RegradeRequest]:
    """The newest first."""
    return db.execute(WITH_STUDENT.where(asked.reply.is_not(None))).all()[::-1]


def read_request(db: Connection, request_id: int) -> RegradeRequest:
    if row := db.execute(WITH_STUDENT.where(asked.id == request_id)).first():
        return row
    raise UserError("There is no such request.")


def ask(
    db: Connection, assignment: str, person_id: int, account: str, question: str, text: str
) -> None:
    text = checked_text(text)
    earlier = [row for row in requests_of(db, person_id, assignment) if row.question == question]
    if waiting := [row.text for row in earlier if row.reply is None]:
        if waiting == [text]:
            return
        raise Conflict(f"Your request about {question} is still waiting for a reply.")
    if len(earlier) >= MAX_FOR_A_QUESTION:
        raise UserError(f"You have asked about {question} {len(earlier)} times. Talk to your TA.")
    row = {"assignment": assignment, "account": account, "question": question, "text": text}
    db.execute(regrade_requests.insert(), row | {"made_at": datetime.now(UTC)})


def is_unanswered(request: RegradeRequest, reply: str, author: str) -> bool:
    """False if it has this very reply. Raises Conflict if it has another."""
    reply = checked_text(reply)
    if request.reply is not None and (request.reply, request.author) != (reply, author):
        raise Conflict(f"{request.author} has already replied: {request.reply}")
    return request.reply is None


def reply_to(db: Connection, request_id: int, reply: str, author: str) -> None:
    if is_unanswered(read_request(db, request_id), reply, author):
        answer = {"reply": checked_text(reply), "author": author, "replied_at": datetime.now(UTC)}
        this = regrade_requests.update().where(asked.id == request_id)
        db.execute(this.values(answer | {"is_news": True}))


def note_read(db: Connection, request_ids: Sequence[int]) -> None:
    db.execute(regrade_requests.update().where(asked.id.in_(request_ids)).values(is_news=False))
