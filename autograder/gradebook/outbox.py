"""Scores on their way to the LMS.

Each cell of the LMS's gradebook has one row, which holds the newest update. So an older score can
never arrive after a newer one, however the retries fall.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select

from autograder.gradebook.accounts import WEB
from autograder.gradebook.schema.record import aliases, people
from autograder.gradebook.schema.server import deliveries

# Changed: someone else has changed the cell in the LMS. Idle: there is nothing to do or to say.
DeliveryState = Literal["waiting", "sent", "refused", "held", "changed", "idle"]
STUCK: tuple[DeliveryState, ...] = ("refused", "held", "changed")
row = deliveries.c


class ScoreUpdate(msgspec.Struct, frozen=True, kw_only=True):
    """What one cell of the LMS should show, or why that cannot be sent."""

    person_id: int
    # The grade's id.
    student: str = ""
    course_id: int | None = None
    line_item: str = ""
    user_id: str = ""
    points: float | None = None
    out_of: float = 0
    provisional: bool = False
    submitted_at: datetime | None = None
    # The student's newest attempt with a score, if the time of the work is known.
    attempt: int = 0
    # The cell should be empty. Without this, an update with no points leaves it as it is.
    clears: bool = False
    problem: str = ""

    @property
    def cell(self) -> str:
        return f"{self.line_item} {self.user_id}" if self.line_item else f"person {self.person_id}"

    @property
    def fraction(self) -> float | None:
        """Of full marks. The LMS scales a score to its own maximum."""
        return None if self.points is None else self.points / (self.out_of or 1)

    @property
    def news(self) -> tuple[object, ...]:
        """An update that differs in none of these is not worth sending."""
        return self.points, self.out_of, self.provisional, self.attempt, self.clears, self.problem

    def withdrawn(self) -> "ScoreUpdate":
        return msgspec.structs.replace(self, points=None, clears=False, problem="")


class Sent(msgspec.Struct, frozen=True, kw_only=True):
    """What one cell has been sent, or may have been: a reply can be lost."""

    timestamp: datetime | None = None
    # The newest attempt that was announced, and whether the last comment said "provisional".
    attempt: int = 0
    provisional: bool = False
    # What we may have left in the cell, with None for nothing. Empty if that is not known.
    fractions: tuple[float | None, ...] = (None,)
    # What someone else was found to have put there, and whether staff chose to replace that.
    found: float | None = None
    replace: bool = False


class Delivery(NamedTuple):
    assignment: str
    update: ScoreUpdate
    sent: Sent
    # Goes up whenever the update is replaced.
    version: int
    tries: int


class Undelivered(NamedTuple):
    assignment: str
    person_id: int
    name: str
    account: str | None
    state: DeliveryState
    problem: str


def _delivery(stored: Row[Any]) -> Delivery:
    update = msgspec.convert(stored.score_update, ScoreUpdate)
    sent = msgspec.convert(stored.sent, Sent)
    return Delivery(stored.assignment, update, sent, stored.version, stored.tries)


def _is(assignment: str, cell: str, version: int | None = None) -> ColumnElement[bool]:
    same = (row.assignment == assignment) & (row.cell == cell)
    return same if version is None else same & (row.version == version)


def _queued() -> dict[str, Any]:
    return {"state": "waiting", "tries": 0, "next_try": datetime.now(UTC)}


def post(db: Connection, assignment: str, updates: Iterable[ScoreUpdate]) -> None:
    """Make these the assignment's updates. A cell that has none is left as it is in the LMS."""
    stored = db.execute(select(deliveries).where(row.assignment == assignment))
    before = {each.cell: _delivery(each) for each in stored}
    wanted = {cell: old.update.withdrawn() for cell, old in before.items()}
    wanted |= {update.cell: update for update in updates}
    added, replaced, touched = [], [], []
    for cell, update in wanted.items():
        old = before.get(cell)
        if old and old.update == update:
            continue
        content = {
            "score_update": msgspec.to_builtins(update),
            "person_id": update.person_id,
            "course_id": update.course_id,
        }
        state = _first_state(update, old.sent if old else Sent())
        fresh = content | _queued() | {"state": state, "problem": update.problem}
        if old and old.update.news == update.news:
            touched.append(content | {"which": cell})
        elif old:
            replaced.append(fresh | {"which": cell, "version": old.version + 1})
        elif state != "idle":
            key = {"assignment": assignment, "cell": cell}
            added.append(fresh | key | {"version": 0, "sent": {}})
    change = deliveries.update().where(row.assignment == assignment, row.cell == bindparam("which"))
    for statement, rows in (deliveries.insert(), added), (change, replaced), (change, touched):
        if rows:
            db.execute(statement, rows)


def _first_state(update: ScoreUpdate, sent: Sent) -> DeliveryState:
    """Only a score that is known to be ours is cleared."""
    has_ours = any(fraction is not None for fraction in sent.fractions)
    if update.points is not None or (update.clears and has_ours):
        return "waiting"
    return "held" if update.problem else "idle"


def next_due(db: Connection, now: datetime) -> Delivery | None:
    due = select(deliveries).where(row.state == "waiting", row.next_try <= now)
    stored = db.execute(due.order_by(row.next_try).limit(1)).first()
    return _delivery(stored) if stored else None


def is_newest(db: Connection, delivery: Delivery) -> bool:
    same = _is(delivery.assignment, delivery.update.cell, delivery.version)
    return db.scalar(select(row.cell).where(same)) is not None


def note_sent(db: Connection, delivery: Delivery, sent: Sent) -> None:
    """Record what was sent, even if a newer update has come meanwhile."""
    same = _is(delivery.assignment, delivery.update.cell)
    db.execute(deliveries.update().where(same).values(sent=msgspec.to_builtins(sent)))


def settle(db: Connection, delivery: Delivery, state: DeliveryState, problem: str) -> None:
    """Record the fate of an update, unless a newer one has taken its place."""
    same = _is(delivery.assignment, delivery.update.cell, delivery.version)
    db.execute(deliveries.update().where(same).values(state=state, problem=problem))


def retry_later(db: Connection, delivery: Delivery, when: datetime, problem: str) -> None:
    same = _is(delivery.assignment, delivery.update.cell, delivery.version)
    later = {"tries": delivery.tries + 1, "next_try": when, "problem": problem}
    db.execute(deliveries.update().where(same).values(later))


def postpone(db: Connection, course_id: int, until: datetime, problem: str) -> None:
    """An outage keeps all of a course's updates waiting, and so it is the reason for each."""
    early = (row.course_id == course_id) & (row.state == "waiting") & (row.next_try < until)
    db.execute(deliveries.update().where(early).values(next_try=until, problem=problem))


def retry_all(db: Connection) -> None:
    stuck = row.state.in_(("waiting", "refused", "changed"))
    db.execute(deliveries.update().where(stuck).values(_queued()))


def send_all_again(db: Connection) -> None:
    """For an LMS that has lost its grades, so an empty cell is not taken for a teacher's doing."""
    stored = db.execute(select(deliveries).where(row.state.in_(("sent", "waiting", "changed"))))
    rows = []
    for each in map(_delivery, stored.all()):
        if each.update.points is not None:
            sent = msgspec.structs.replace(each.sent, fractions=(*each.sent.fractions, None))
            key = {"whose": each.assignment, "which": each.update.cell}
            rows.append(_queued() | key | {"sent": msgspec.to_builtins(sent)})
    if rows:
        same = (row.assignment == bindparam("whose")) & (row.cell == bindparam("which"))
        db.execute(deliveries.update().where(same), rows)
    retry_all(db)


def replace_in_lms(db: Connection, assignment: str, person_id: int) -> None:
    """Send the student's update over what was found in the LMS."""
    theirs = (row.assignment == assignment) & (row.person_id == person_id)
    for stored in db.execute(select(deliveries).where(theirs, row.state == "changed")).all():
        again = _queued() | {"sent": stored.sent | {"replace": True}, "problem": ""}
        db.execute(deliveries.update().where(_is(assignment, stored.cell)).values(again))


def dismiss(db: Connection, assignment: str, person_id: int) -> None:
    """Staff have dealt with it in the LMS. It is taken up again when the grade next changes."""
    theirs = (row.assignment == assignment) & (row.person_id == person_id)
    db.execute(deliveries.update().where(theirs, row.state.in_(STUCK)).values(state="idle"))


def stop_course(db: Connection, course_id: int) -> None:
    """Drop a course's unsent updates. If it is connected again, they are posted as new."""
    theirs = select(deliveries).where(row.course_id == course_id, row.state != "sent")
    for each in map(_delivery, db.execute(theirs).all()):
        update = each.update.withdrawn()
        stopped = {"score_update": msgspec.to_builtins(update), "version": each.version + 1}
        same = _is(each.assignment, update.cell)
        db.execute(deliveries.update().where(same).values(stopped | {"state": "idle"}))


def undelivered(db: Connection) -> list[Undelivered]:
    """All that the LMS lacks. An update with no problem is simply waiting its turn."""
    theirs = (aliases.c.person_id == row.person_id) & (aliases.c.kind == WEB)
    account = select(func.min(aliases.c.value)).where(theirs).scalar_subquery()
    query = (
        select(row.assignment, row.person_id, people.c.name, account, row.state, row.problem)
        .join_from(deliveries, people)
        .where(row.state.in_(("waiting", *STUCK)))
        .order_by(row.state == "waiting", row.assignment, people.c.name)
    )
    return [Undelivered(*each) for each in db.execute(query)]
