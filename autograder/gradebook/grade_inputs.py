"""Read what an assignment's grades rest on: the whole class's rows, or only one student's."""

from collections.abc import Callable, Iterable
from datetime import datetime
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
# Follows the id on a downloaded hand-in, where that is also another student's account.
APART = "~"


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


def _kept_apart(inputs: GradeInputs, uploaded: Owners) -> GradeInputs:
    """Add the uploads' owners to the downloads'.

    The id on a downloaded hand-in may be another student's account on the server. From that
    student's first upload, the download and all that was decided about it go by `ID~`.
    """
    downloaded = inputs.owners
    clashes = {id for id in uploaded if downloaded.get(id, uploaded[id]) != uploaded[id]}
    first_upload = {a.student: a.received_at for a in reversed(inputs.attempts) if a.source == WEB}

    def id_today(stored: str, made_at: datetime) -> str:
        id = stored.removesuffix(APART)
        if id not in uploaded:
            return stored
        is_download = stored != id or made_at < first_upload[id]
        return id + APART * (id in clashes and is_download)

    return inputs._replace(
        owners={id + APART * (id in clashes): found for id, found in downloaded.items()} | uploaded,
        attempts=[
            replace(a, student=a.student + APART) if a.student in clashes and a.source != WEB else a
            for a in inputs.attempts
        ],
        decisions=[
            replace(made, student=made.student and id_today(made.student, made.made_at))
            for made in inputs.decisions
        ],
        marks={
            (question, key, student and id_today(student, mark.made_at)): mark
            for (question, key, student), mark in inputs.marks.items()
        },
    )


def class_inputs(db: Connection, assignment: str, roster: Roster, as_proposed: bool) -> GradeInputs:
    attempts = read_attempts(db, assignment, as_proposed=as_proposed)
    inputs = GradeInputs(
        roster.people,
        download_owners(roster, attempts),
        attempts,
        read_decisions(db, assignment),
        read_marks(db, assignment),
        former_answers(db, assignment),
    )
    return _kept_apart(inputs, _owners(roster, (a for a in attempts if a.source == WEB)))


def team_inputs(
    db: Connection, assignment: Assignment, student: OneStudent, as_proposed: bool
) -> GradeInputs:
    """The student's and any teammates', without reading the rest of the class's."""
    team = _team(db, assignment, student.person_id)

    def of_team(owners: Owners) -> Owners:
        return {id: found for id, found in owners.items() if not team.keys().isdisjoint(found)}

    downloaded = student.downloaded(db, assignment.id)
    accounts = {id: [p.id] for p in team.values() for kind, id in p.aliases if kind == WEB}
    ids = [*of_team(downloaded), *accounts]
    attempts = read_attempts(db, assignment.id, ids, as_proposed)
    made = schema.record.decisions.c
    about_them = made.student.in_([*ids, *(id + APART for id in ids)]) | made.person_id.in_(team)
    former = former_answers(db, assignment.id, ids)
    answers = [a.answers or {} for a in attempts] + [one for all in former.values() for one in all]
    keys = [key for each in answers for key in each.values()] + [a.digest for a in attempts]
    inputs = GradeInputs(
        team,
        {id: downloaded[id] for id in ids if id in downloaded},
        attempts,
        read_decisions(db, assignment.id, about_them),
        read_marks(db, assignment.id, keys),
        former,
    )
    uploaded = {a.student: accounts.get(a.student, []) for a in attempts if a.source == WEB}
    inputs = _kept_apart(inputs, uploaded)
    owners = of_team(inputs.owners)
    theirs = [attempt for attempt in inputs.attempts if attempt.student in owners]
    return inputs._replace(owners=owners, attempts=theirs)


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
