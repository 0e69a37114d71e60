"""Read what an assignment's grades rest on: the whole class's rows, or only one student's."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, select

from autograder.course.layout import Assignment
from autograder.gradebook import schema
from autograder.gradebook.accounts import WEB
from autograder.gradebook.attempts import Attempt, former_answers, read_attempts
from autograder.gradebook.decisions import Decision, Marks, read_decisions, read_marks
from autograder.gradebook.matching import owners_of
from autograder.gradebook.roster import Person, Roster, name_key

# For each id on a hand-in, the people whose it is.
Owners = dict[str, list[int]]


class GradeInputs(NamedTuple):
    people: dict[int, Person]
    owners: Owners
    attempts: list[Attempt]
    decisions: list[Decision]
    marks: Marks
    former_answers: dict[int, list[dict[str, str]]]


def _read_download_owners(db: Connection, assignment: str) -> Owners:
    return download_owners(Roster(db, assignment), read_attempts(db, assignment))


class OneStudent(NamedTuple):
    person_id: int
    # Gives an assignment's `download_owners`, which are slow to work out and seldom change.
    downloaded: Callable[[Connection, str], Owners] = _read_download_owners


def _owners(roster: Roster, attempts: Iterable[Attempt]) -> Owners:
    return {
        id: [person.id for person in found] for id, found in owners_of(roster, attempts).items()
    }


def download_owners(roster: Roster, attempts: Iterable[Attempt]) -> Owners:
    """Of what did not come through the server. Only the whole roster can say whose that is."""
    return _owners(roster, (attempt for attempt in attempts if attempt.source != WEB))


def _kept_apart(
    attempts: list[Attempt], downloaded: Owners, uploaded: Owners
) -> tuple[Owners, list[Attempt]]:
    """An LMS's number for one student may be another student's account on the server."""
    clashes = {id for id in uploaded if downloaded.get(id, uploaded[id]) != uploaded[id]}
    owners = {id + "~" * (id in clashes): found for id, found in downloaded.items()} | uploaded
    return owners, [
        replace(each, student=f"{each.student}~")
        if each.student in clashes and each.source != WEB
        else each
        for each in attempts
    ]


def class_inputs(db: Connection, assignment: str, roster: Roster, as_proposed: bool) -> GradeInputs:
    attempts = read_attempts(db, assignment, as_proposed=as_proposed)
    uploads = (attempt for attempt in attempts if attempt.source == WEB)
    return GradeInputs(
        roster.people,
        *_kept_apart(attempts, download_owners(roster, attempts), _owners(roster, uploads)),
        read_decisions(db, assignment),
        read_marks(db, assignment),
        former_answers(db, assignment),
    )


def team_inputs(
    db: Connection, assignment: Assignment, student: OneStudent, as_proposed: bool
) -> GradeInputs:
    """The student's and any teammates', without reading the rest of the class's."""
    team = _team(db, assignment, student.person_id)
    downloaded = student.downloaded(db, assignment.id)
    owners = {id: found for id, found in downloaded.items() if not team.keys().isdisjoint(found)}
    accounts = {id: [p.id] for p in team.values() for kind, id in p.aliases if kind == WEB}
    attempts = read_attempts(db, assignment.id, [*owners, *accounts], as_proposed)
    # A file that is named like an account may still be someone else's.
    uploaded = {
        each.student: accounts.get(each.student, []) for each in attempts if each.source == WEB
    }
    involved = {id: downloaded[id] for id in (*owners, *accounts) if id in downloaded}
    owners, attempts = _kept_apart(attempts, involved, uploaded)
    owners = {id: found for id, found in owners.items() if not team.keys().isdisjoint(found)}
    attempts = [attempt for attempt in attempts if attempt.student in owners]

    made = schema.record.decisions.c
    about_them = made.student.in_(owners) | made.person_id.in_(team)
    query = select(schema.record.decisions).where(made.assignment == assignment.id, about_them)
    decisions = [Decision(**row) for row in db.execute(query.order_by(made.id)).mappings()]
    former = former_answers(db, assignment.id, [id.removesuffix("~") for id in owners])
    shown = [a.answers or {} for a in attempts] + [one for all in former.values() for one in all]
    keys = [key for answers in shown for key in answers.values()] + [a.digest for a in attempts]
    return GradeInputs(
        team, owners, attempts, decisions, read_marks(db, assignment.id, keys), former
    )


def _team(db: Connection, assignment: Assignment, person_id: int) -> dict[int, Person]:
    group, ids = "", [person_id]
    if assignment.settings.groups:
        member = schema.record.memberships.c
        chosen = select(member.person_id, member.group_name).order_by(member.assignment)
        groups = dict(db.execute(chosen.where(member.assignment.in_(("", assignment.id)))).all())
        if group := groups.get(person_id, ""):
            spellings = {name for name in {*groups.values()} if name_key(name) == name_key(group)}
            ids = [id for id, name in groups.items() if name in spellings]
    named = select(schema.record.people).where(schema.record.people.c.id.in_(ids))
    team = {
        row.id: Person(row.id, row.name, group=group, dropped_at=row.dropped_at)
        for row in db.execute(named)
    }
    for kind, value, id in db.execute(
        select(schema.record.aliases).where(schema.record.aliases.c.person_id.in_(ids))
    ):
        team[id].aliases.add((kind, value))
    return team
