"""Gather, for each student, all that the gradebook holds on one assignment."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection

from autograder.course.layout import Assignment
from autograder.gradebook.attempts import Attempt, read_attempts
from autograder.gradebook.decisions import Decision, read_decisions
from autograder.gradebook.roster import Person, Roster, name_key


@dataclass(eq=False)
class Dossier:
    # None if the id on the hand-in matches nobody on the roster.
    person: Person | None
    # The student's own and the team's, in the order of their arrival.
    attempts: list[Attempt] = field(default_factory=list)
    # The ids that mean this student alone, oldest first.
    ids: list[str] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)

    def in_force(self, kind: str) -> dict[str, Decision]:
        """The newest decision of a kind for each question, unless it was withdrawn."""
        newest = {made.question: made for made in self.decisions if made.kind == kind}
        return {question: made for question, made in newest.items() if not made.withdrawn}

    def time_of(self, attempt: Attempt) -> datetime | None:
        """A time given later, by a TA or a worksheet, fits an attempt that was in by then."""
        if attempt.submitted_at:
            return attempt.submitted_at
        for made in reversed(self.decisions):
            time = made.moment if made.kind == "time" else None
            # A TA's time is for one attempt, and for any corrected file that replaces it.
            applies = made.basis in ("", attempt.digest) or attempt.source == "files"
            if time and applies and time <= attempt.received_at:
                return time
        return None


def read_dossiers(db: Connection, assignment: Assignment, roster: Roster) -> list[Dossier]:
    attempts = read_attempts(db, assignment.id)
    owners = roster.owners(attempts)
    listed = {person.id: Dossier(person) for person in roster.people.values()}
    by_id: dict[str, list[Dossier]] = defaultdict(list)
    sharing: dict[str, list[Dossier]] = {}
    unmatched = []
    for student in dict.fromkeys(attempt.student for attempt in attempts):
        found = owners.get(student, [])
        if not found:
            unmatched.append(Dossier(None))
        by_id[student] = sharing[student] = [listed[p.id] for p in found] or unmatched[-1:]
        if len(found) <= 1:
            by_id[student][0].ids.append(student)
        if assignment.settings.groups and found and found[0].group:
            sharing[student] = [listed[p.id] for p in roster.by_group[name_key(found[0].group)]]
    for attempt in attempts:
        for dossier in sharing[attempt.student]:
            dossier.attempts.append(attempt)
    for made in read_decisions(db, assignment.id):
        # When the work came in is a fact about the team's hand-in. The rest is personal.
        concerned = (sharing if made.kind == "time" else by_id).get(made.student or "", [])
        for dossier in [listed[made.person_id]] if made.person_id else concerned:
            dossier.decisions.append(made)
    return [dossier for dossier in listed.values() if _takes_part(dossier, assignment)] + unmatched


def _takes_part(dossier: Dossier, assignment: Assignment) -> bool:
    """A nameless participant of another assignment is someone who is on the roster already."""
    assert dossier.person
    scopes = {kind.partition(":")[2] for kind, _ in dossier.person.aliases}
    return bool(dossier.attempts or dossier.person.name or scopes & {"", assignment.id})
