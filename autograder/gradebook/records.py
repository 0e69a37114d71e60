"""Read what an assignment's grades rest on: the whole class's rows, or only one student's."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, select

from autograder.course.layout import Assignment
from autograder.gradebook import schema
from autograder.gradebook.accounts import WEB
from autograder.gradebook.attempts import Attempt, read_attempts
from autograder.gradebook.decisions import (
    Decision,
    Mark,
    marked_attempts,
    read_decisions,
    read_marks,
)
from autograder.gradebook.roster import Person, Roster, name_key

# For each id on a hand-in, the people whose it is.
Owners = dict[str, list[int]]


class Records(NamedTuple):
    people: dict[int, Person]
    owners: Owners
    attempts: list[Attempt]
    decisions: list[Decision]
    marks: dict[str, Mark]
    # Each attempt that has ever shown a marked answer, and that answer.
    marked: dict[int, str]


class OneStudent(NamedTuple):
    person_id: int
    # Gives an assignment's `imported_owners`, which are slow to work out and seldom change.
    imported: Callable[[Connection, str], Owners]


def _owners(roster: Roster, attempts: Iterable[Attempt]) -> Owners:
    return {id: [person.id for person in found] for id, found in roster.owners(attempts).items()}


def imported_owners(roster: Roster, attempts: Iterable[Attempt]) -> Owners:
    """Of what did not come through the server. Only the whole roster can say whose that is."""
    return _owners(roster, (attempt for attempt in attempts if attempt.source != WEB))


def class_records(db: Connection, assignment: str, roster: Roster) -> Records:
    attempts = read_attempts(db, assignment)
    uploads = (attempt for attempt in attempts if attempt.source == WEB)
    return Records(
        roster.people,
        imported_owners(roster, attempts) | _owners(roster, uploads),
        attempts,
        read_decisions(db, assignment),
        read_marks(db, assignment),
        marked_attempts(db, assignment),
    )


def team_records(db: Connection, assignment: Assignment, student: OneStudent) -> Records:
    """The student's and any teammates', without reading the rest of the class's."""
    team = _team(db, assignment, student.person_id)
    imported = student.imported(db, assignment.id)
    owners = {id: found for id, found in imported.items() if not team.keys().isdisjoint(found)}
    accounts = {id: [p.id] for p in team.values() for kind, id in p.aliases if kind == WEB}
    attempts = _attempts_under(db, assignment.id, [*owners, *accounts])
    # A file that is named like an account may still be someone else's.
    uploaded = {attempt.student for attempt in attempts if attempt.source == WEB}
    owners |= {id: found for id, found in accounts.items() if id in uploaded}
    attempts = [attempt for attempt in attempts if attempt.student in owners]

    def rows(table: Table, condition: ColumnElement[bool]) -> Iterable[Any]:
        query = select(table).where(table.c.assignment == assignment.id, condition)
        return db.execute(query.order_by(table.c.id)).mappings()

    made, result = schema.decisions.c, schema.results.c
    about_them = made.student.in_(owners) | made.person_id.in_(team)
    decisions = [Decision(**row) for row in rows(schema.decisions, about_them)]
    answered = select(result.attempt_id, result.answer).order_by(result.id)
    answers = db.execute(answered.where(result.attempt_id.in_([a.id for a in attempts]))).all()
    for_theirs = schema.marks.c.answer.in_({answer for _, answer in answers})
    marks = {row.answer: Mark(**row) for row in rows(schema.marks, for_theirs)}
    marked = {attempt_id: answer for attempt_id, answer in answers if answer in marks}
    return Records(team, owners, attempts, decisions, marks, marked)


def _attempts_under(db: Connection, assignment: str, ids: list[str]) -> list[Attempt]:
    attempts, results = schema.attempts, schema.results
    columns = {column.name: column for column in (*results.c, *attempts.c)}
    query = select(*(columns[name] for name in Attempt.__struct_fields__))
    query = query.outerjoin_from(attempts, results, results.c.id == attempts.c.result_id)
    theirs = query.where(attempts.c.assignment == assignment, attempts.c.student.in_(ids))
    rows: Sequence[Any] = db.execute(theirs.order_by(attempts.c.id)).all()
    return [Attempt(*row) for row in rows]


def _team(db: Connection, assignment: Assignment, person_id: int) -> dict[int, Person]:
    group, ids = "", [person_id]
    if assignment.settings.groups:
        member = schema.memberships.c
        chosen = select(member.person_id, member.group_name).order_by(member.assignment)
        groups = dict(db.execute(chosen.where(member.assignment.in_(("", assignment.id)))).all())
        if group := groups.get(person_id, ""):
            spellings = {name for name in {*groups.values()} if name_key(name) == name_key(group)}
            ids = [id for id, name in groups.items() if name in spellings]
    named = select(schema.people).where(schema.people.c.id.in_(ids))
    team = {id: Person(id, name, group=group) for id, name in db.execute(named)}
    for kind, value, id in db.execute(
        select(schema.aliases).where(schema.aliases.c.person_id.in_(ids))
    ):
        team[id].aliases.add((kind, value))
    return team
