"""The total that staff last saw for each student, against which a move shows."""

import functools
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, select

from autograder.course.settings import Settings
from autograder.gradebook.attempts import digest
from autograder.gradebook.schema.base import decode
from autograder.gradebook.schema.record import seen

# Views show four decimals.
SMALLEST_MOVE = 1e-4
# A total's parts, besides its questions. No question's id has a space.
AUTOMATIC, PENALTY, SLIP_DAYS = "automatic points", "late penalty", "slip days"
OVERRIDE = "total override"
# Ends the rules of a course in which notebooks give points too.
IMPORTS = "+imports"
# In the place of the rules, where undoing an edit to them must not lift the hold.
NO_RULES = "none"
# In the place of the latest rules, once the assignment has left course.yml.
REMOVED = "removed"


class Total(msgspec.Struct, frozen=True):
    # While a mark is missing, the automatic points after any penalty.
    points: float | None = None
    complete: bool = False
    out_of: float | None = None
    # What it is made of, so that a move can be explained.
    parts: dict[str, float] = {}
    status: str = ""
    # The id of the decision that set it, if it is overridden.
    override_id: int | None = None

    def differs(self, other: "Total") -> bool:
        if self.points is None or other.points is None:
            return self.points != other.points
        moved = abs(self.points - other.points) >= SMALLEST_MOVE
        return moved or self.complete != other.complete or self.has_other_maximum(other)

    def has_other_maximum(self, other: "Total") -> bool:
        if self.out_of is None or other.out_of is None:
            return False
        return abs(self.out_of - other.out_of) >= SMALLEST_MOVE

    def __str__(self) -> str:
        if self.points is None:
            return self.status if self.status in ("excused", "dropped") else "no total"
        return f"{self.points:g}" if self.complete else f"{self.points:g} before marks"


class SeenTotal(NamedTuple):
    """See the `seen` table."""

    owner: str
    student: str
    total: Total
    rules: str
    latest_rules: str
    waits_for: str

    def why_held(self, total: Total, rules: str) -> str:
        """What moved it to `total`, if that needs approval.

        Under the rules that it was approved by, only a change to the record can move a total.
        """
        if not (self.owner and rules != self.rules and self.total.differs(total)):
            return ""
        is_upgrade = not self.rules.startswith(_code_digest())
        edited = "an imported notebook or course.yml" if rules.endswith(IMPORTS) else "course.yml"
        return self.waits_for or (
            "the autograder was upgraded" if is_upgrade else f"{edited} changed"
        )


def in_short(before: Total, after: Total) -> str:
    if before.out_of and after.out_of and before.has_other_maximum(after):
        return " -> ".join(
            f"{total.points:g} of {total.out_of:g}" + " before marks" * (not total.complete)
            for total in (before, after)
        )
    return f"{before} -> {after}"


def describe(before: Total, after: Total) -> str:
    """As in `90 -> 80 (-10): late penalty 0 -> 10`."""
    text = in_short(before, after)
    if before.points is None or after.points is None:
        return text
    was, now = before.parts, after.parts
    if before.out_of is None:  # A migrated total has only some of its parts.
        now = {name: now.get(name, 0) for name in was}
    moved = [name for name in was | now if abs(was.get(name, 0) - now.get(name, 0)) > SMALLEST_MOVE]
    if len(moved) > 1 and AUTOMATIC in moved and before.out_of:
        moved.remove(AUTOMATIC)
    parts = ", ".join(_part(name, was.get(name), now.get(name)) for name in moved)
    change = round(after.points - before.points, 4)
    return text + (f" ({change:+g})" if change else "") + (f": {parts}" if parts else "")


def _part(name: str, was: float | None, now: float | None) -> str:
    if name in (PENALTY, SLIP_DAYS) or (was is not None and now is not None):
        return f"{name} {was or 0:g} -> {now or 0:g}"
    return f"without {name}" if now is None else f"{name} {now:g}"


@functools.cache
def _code_digest() -> str:
    return digest([path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))])


def rules_of(settings: Settings) -> str:
    """A digest of all, besides the record, that a total depends on."""
    each = [
        (name, own.questions, own.by_hand, own.due, own.groups, own.show_results)
        for name, own in settings.assignments.items()
    ]
    policy = settings.time_zone, settings.late, settings.attempt_that_counts
    has_imports = any(own.imported for own in settings.assignments.values())
    return _code_digest() + digest([policy, each]) + IMPORTS * has_imports


def read_seen(
    db: Connection, assignment: str, owners: Collection[str] | None = None
) -> dict[str, SeenTotal]:
    query = select(*(seen.c[name] for name in SeenTotal._fields)).where(
        seen.c.assignment == assignment
    )
    if owners is not None:
        query = query.where(seen.c.owner.in_(owners))
    return {
        owner: SeenTotal(owner, student, decode(total, Total), *rest)
        for owner, student, total, *rest in db.execute(query)
    }


def note_removed(db: Connection, assignments: Collection[str]) -> dict[str, list[SeenTotal]]:
    """The totals of removed assignments, given once. They are kept in case one comes back."""
    others = seen.c.assignment.not_in(list(assignments)), seen.c.latest_rules != REMOVED
    ids = db.scalars(select(seen.c.assignment).where(*others).distinct()).all()
    found = {id: [*read_seen(db, id).values()] for id in ids}
    if found:
        # These match no course's rules, so a total that comes back changed is held.
        db.execute(seen.update().where(*others).values(rules=_code_digest(), latest_rules=REMOVED))
    return found


def stored_owners(db: Connection, assignment: str, among: Collection[str] | None) -> set[str]:
    query = select(seen.c.owner).where(seen.c.assignment == assignment)
    return set(db.scalars(query if among is None else query.where(seen.c.owner.in_(among))))


def save_seen(
    db: Connection, assignment: str, rows: list[SeenTotal], gone: Collection[str]
) -> None:
    if replaced := [{"old": owner} for owner in (*gone, *(row.owner for row in rows))]:
        same = (seen.c.assignment == assignment) & (seen.c.owner == bindparam("old"))
        db.execute(seen.delete().where(same), replaced)
    if rows:
        db.execute(
            seen.insert().values(assignment=assignment),
            [row._asdict() | {"total": msgspec.json.encode(row.total)} for row in rows],
        )
