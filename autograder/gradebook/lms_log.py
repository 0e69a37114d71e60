"""A log of each grade that was sent to an LMS, or that the LMS was seen to hold."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
from sqlalchemy import Connection, bindparam, func, select

from autograder.gradebook.grades import Grade
from autograder.gradebook.schema.lms import told
from autograder.gradebook.schema.record import attempts
from autograder.gradebook.sending import Parts, SendVerdict

# Two numbers that agree to an LMS's two decimal places.
TOLERANCE = 0.0051


class LmsCell(msgspec.Struct, frozen=True, gc=False):
    """One student's place in an LMS's gradebook."""

    value: Literal["points", "excused", "nothing", "unknown"]
    points: float | None = None

    def __str__(self) -> str:
        words = {"excused": "excused", "nothing": "no grade", "unknown": "an unknown score"}
        return words.get(self.value) or f"{self.points:g}"

    def matches(self, other: "LmsCell") -> bool:
        near = abs((self.points or 0) - (other.points or 0)) < TOLERANCE
        return self.value == other.value != "unknown" and near


NOTHING, EXCUSED, UNKNOWN = LmsCell("nothing"), LmsCell("excused"), LmsCell("unknown")


def cell_of(points: float | None) -> LmsCell:
    return NOTHING if points is None else LmsCell("points", points)


def cell_for(verdict: SendVerdict) -> LmsCell:
    """What the LMS should hold."""
    return EXCUSED if verdict.state == "excused" else cell_of(verdict.points)


class LmsEntry(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    assignment: str
    # canvas, moodle, blackboard or brightspace for their files; canvas_api, lti or nbgrader.
    route: str
    # The column's heading, the address, or nbgrader's folder.
    place: str = ""
    # The student's id in the LMS. Empty if it is not known.
    lms_user: str
    person_id: int | None
    # The id on the hand-in, which must do for someone who is on no roster.
    student: str = ""
    # sent: the LMS took it. written: it is in a file to upload. seen: the LMS showed it to us.
    how: Literal["sent", "written", "seen"] = "sent"
    cell: LmsCell
    # As they were given to `verdict`.
    out_of: float | None = None
    parts: Parts = "all"
    # The digest of the LMS's file that it was seen in, or written into.
    download: str = ""
    told_at: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    # The grade, in words, for which a person said that this cell needs nothing more.
    accepted: str = ""
    accepted_by: str = ""
    id: int | None = None

    @property
    def lms(self) -> str:
        return lms_of(self.route)


def lms_of(route: str) -> str:
    """Canvas's files and its API reach the same cells."""
    return route.removesuffix("_api")


def person_id_of(grade: Grade) -> int | None:
    return grade.record.person.id if grade.record.person else None


def save_lms_entries(db: Connection, entries: Collection[LmsEntry]) -> None:
    rows = [msgspec.structs.asdict(each) | msgspec.structs.asdict(each.cell) for each in entries]
    for row in rows:
        del row["id"], row["cell"]
    if rows:
        db.execute(told.insert(), rows)


def save_accepted(db: Connection, accepted: Collection[LmsEntry]) -> None:
    save_lms_entries(db, [each for each in accepted if each.id is None])
    if rows := [
        {"row": each.id, "accepted": each.accepted, "accepted_by": each.accepted_by}
        for each in accepted
        if each.id is not None
    ]:
        db.execute(told.update().where(told.c.id == bindparam("row")), rows)


def read_lms_log(db: Connection, assignment: str | None = None) -> list[LmsEntry]:
    """Oldest first."""
    names = [name for name in LmsEntry.__struct_fields__ if name != "cell"]
    query = select(told.c.value, told.c.points, *(told.c[name] for name in names))
    if assignment is not None:
        query = query.where(told.c.assignment == assignment)
    rows: Sequence[Any] = db.execute(query.order_by(told.c.id)).all()
    return [
        LmsEntry(cell=LmsCell(value, points), **dict(zip(names, rest, strict=True)))
        for value, points, *rest in rows
    ]


def histories(db: Connection, assignment: str, lms: str) -> defaultdict[str, list[LmsEntry]]:
    """For each user of one LMS, oldest first."""
    found = defaultdict(list)
    for each in read_lms_log(db, assignment):
        if each.lms == lms:
            found[each.lms_user].append(each)
    return found


def places_told(db: Connection, lms: str) -> dict[str, str]:
    """Where in one LMS each assignment's grades last went."""
    theirs = told.c.route.in_((lms, f"{lms}_api"))
    latest = select(func.max(told.c.id)).where(theirs).group_by(told.c.assignment)
    return dict(
        db.execute(select(told.c.assignment, told.c.place).where(told.c.id.in_(latest))).all()
    )


def pulled_from(db: Connection, assignment: str) -> list[str]:
    """The addresses that the work came from through Canvas's API: one for each Canvas course."""
    a = attempts.c
    pulled = a.assignment == assignment, a.source == "canvas", a.submitted_at.is_not(None)
    return list(db.scalars(select(a.place).where(*pulled).distinct()))


def is_worth_logging(seen: LmsEntry, history: list[LmsEntry], agrees: bool) -> bool:
    """`agrees` says whether the entry shows today's grade."""
    if not history:
        return seen.cell != NOTHING
    last = history[-1]
    is_same = all(getattr(seen, x) == getattr(last, x) for x in ("person_id", "out_of", "parts"))
    if not (is_same and seen.cell.matches(last.cell)):
        return True
    return agrees if last.accepted else last.how == "written"


def is_ours(cell: LmsCell, history: list[LmsEntry]) -> bool:
    """Whether the LMS got this from us: by the last sending that arrived, or by a later file."""
    for each in reversed(history):
        if each.how != "seen" and each.cell.matches(cell):
            return True
        if each.how == "sent":
            break
    return False


def is_changed_by_hand(cell: LmsCell, history: list[LmsEntry]) -> bool:
    """Whether someone gave these points in the LMS after we sent ours, or chose to keep them."""
    if cell.points is None or is_ours(cell, history):
        return False
    if any(each.accepted and each.cell.matches(cell) for each in history):
        return True
    first = next((at for at, each in enumerate(history) if each.how != "seen"), len(history))
    # Until a file of ours is uploaded, the LMS keeps what it had before the first one.
    is_untouched = all(each.how == "written" or each.cell.matches(cell) for each in history[first:])
    was_there = first > 0 and history[first - 1].cell.matches(cell)
    return first < len(history) and not (was_there and is_untouched)


def is_clearable(history: list[LmsEntry]) -> bool:
    """Only what we put there may be blanked, and not if a person chose to keep it."""
    last = history[-1] if history else None
    return bool(last and not last.accepted and last.cell != NOTHING and is_ours(last.cell, history))
