"""A person's life on the roster: dropped, back again, renamed or merged. Their record stays."""

from datetime import UTC, datetime

from sqlalchemy import Connection, select

from autograder.errors import UserError
from autograder.gradebook import tokens
from autograder.gradebook.accounts import accounts_of
from autograder.gradebook.attempts import read_attempts
from autograder.gradebook.matching import owners_of
from autograder.gradebook.roster import (
    FORMER,
    SHARED_KINDS,
    Person,
    Roster,
    keep_former_name,
    link,
    name_key,
    set_name,
)
from autograder.gradebook.schema.lms import told
from autograder.gradebook.schema.quiz import printed_papers
from autograder.gradebook.schema.record import (
    aliases,
    decisions,
    memberships,
    moves,
    people,
    roster_changes,
)


def is_dropped(db: Connection, person_id: int) -> bool:
    return db.scalar(select(people.c.dropped_at).where(people.c.id == person_id)) is not None


def dropped_ids(db: Connection, assignment: str) -> set[str]:
    """The ids on those hand-ins that only dropped students made."""
    if db.scalar(select(people.c.id).where(people.c.dropped_at.is_not(None)).limit(1)) is None:
        return set()
    owners = owners_of(Roster(db, assignment), read_attempts(db, assignment))
    return {id for id, found in owners.items() if found and all(p.dropped for p in found)}


def drop(db: Connection, person_id: int, by: str) -> None:
    if not is_dropped(db, person_id):
        _change(db, person_id, "dropped", by, dropped_at=datetime.now(UTC))
    _end_access(db, person_id)


def restore(db: Connection, person_id: int, by: str) -> None:
    if is_dropped(db, person_id):
        _change(db, person_id, "back in the class", by, dropped_at=None)


def rename(db: Connection, person_id: int, by: str, *, name: str = "", id: str = "") -> None:
    """The id replaces the one that staff know them by. Work under the old one stays theirs."""
    roster = Roster(db)
    person = roster.people[person_id]
    if id and id != person.label:
        if others := roster.by_value.get(id.casefold(), set()) - {person}:
            raise UserError(
                f"{id} is already {others.pop().name or 'another student'}'s id. "
                "If they are one person, use `autograder roster merge`."
            )
        kind = next((kind for kind in SHARED_KINDS if person.has(kind)), "id")
        _retire(db, person, [kind])
        db.execute(aliases.delete().where(aliases.c.kind == FORMER, aliases.c.value == id))
        link(db, kind, id, person)
        _change(db, person_id, f"id changed from {person.label} to {id}", by)
    if name and name != person.name:
        set_name(db, person, name)
        _change(db, person_id, f"renamed from {person.name} to {name}", by)


def merge(db: Connection, keep_id: int, gone_id: int, by: str) -> None:
    """All of one person's ids, work and decisions become the other's."""
    roster = Roster(db)
    keep, gone = roster.people[keep_id], roster.people[gone_id]
    if keep is gone:
        raise UserError(f"Both are {keep.name or keep.label} already.")
    _end_access(db, gone_id)
    # Of two ids of one kind, or two groups, the kept person's is the right one.
    _retire(db, gone, [kind for kind in SHARED_KINDS if keep.has(kind)])
    member = memberships.c
    both = select(member.assignment, member.group_name).where(member.person_id == keep_id)
    theirs = member.assignment.in_(select(member.assignment).where(member.person_id == gone_id))
    for assignment, group in db.execute(both.where(theirs)).all():
        loser = member.person_id == (gone_id if group else keep_id)
        db.execute(memberships.delete().where(loser, member.assignment == assignment))
    for table in aliases, decisions, memberships, printed_papers, roster_changes, told:
        db.execute(table.update().where(table.c.person_id == gone_id).values(person_id=keep_id))
    logged = moves.update().where(moves.c.owner == f"person:{gone_id}")
    db.execute(logged.values(owner=f"person:{keep_id}"))
    merged = (people.c.id == gone_id) | (people.c.merged_into == gone_id)
    db.execute(people.update().where(merged).values(merged_into=keep_id))
    if not keep.name:
        renamed = people.update().where(people.c.id == keep_id)
        db.execute(renamed.values(name=gone.name, self_named=gone.self_named))
    elif name_key(gone.name) != name_key(keep.name):
        keep_former_name(db, gone, keep)
    _change(db, keep_id, f"merged with {gone.name} ({gone.label})", by)


def _end_access(db: Connection, person_id: int) -> None:
    for account in accounts_of(db, [person_id]):
        tokens.withdraw(db, f"student:{account}")


def _retire(db: Connection, person: Person, kinds: list[str]) -> None:
    for kind, value in person.aliases:
        if kind in kinds:
            db.execute(aliases.delete().where(aliases.c.kind == kind, aliases.c.value == value))
            link(db, FORMER, value, person)


def _change(db: Connection, person_id: int, what: str, by: str, **values: object) -> None:
    if values:
        db.execute(people.update().where(people.c.id == person_id).values(**values))
    row = {"person_id": person_id, "what": what, "author": by, "made_at": datetime.now(UTC)}
    db.execute(roster_changes.insert(), row)
