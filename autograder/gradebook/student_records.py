"""Gather, for each student, all that the gradebook holds on one assignment."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from autograder.course.layout import Assignment
from autograder.course.settings import Settings
from autograder.gradebook.accounts import WEB
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import Decision
from autograder.gradebook.grade_inputs import GradeInputs
from autograder.gradebook.roster import Person, name_key
from autograder.intake.submission import PAPER

# Facts about a hand-in hold for the whole team. The other decisions are personal.
ABOUT_WORK = ("time", "choice", "discard")


class _History(NamedTuple):
    # As they were handed in. A correction comes right after what it corrects.
    ordered: list[Attempt]
    # By the id of each correction.
    corrected: dict[int, Attempt]


@dataclass(eq=False)
class StudentRecord:
    settings: Settings = field(repr=False)
    # None if the id on the hand-in matches nobody on the roster.
    person: Person | None
    # The student's own and the team's, in the order of their arrival.
    attempts: list[Attempt] = field(default_factory=list)
    # The ids that mean this student alone, oldest first.
    ids: list[str] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    # In group work, every member's, this one included.
    team: "list[StudentRecord]" = field(default_factory=list, repr=False)

    @property
    def owner_key(self) -> str:
        """What this student's total is stored under in the tables `seen` and `moves`."""
        return f"person:{self.person.id}" if self.person else f"id:{self.ids[0]}"

    @property
    def owner_keys(self) -> list[str]:
        """Today's key, then those from before the roster said whose each hand-in is."""
        own = [f"person:{self.person.id}"] if self.person else []
        return own + [f"id:{id}" for id in self.ids]

    @property
    def accounts(self) -> list[str]:
        """On the server. After a merge, there are two."""
        return [id for kind, id in (self.person.aliases if self.person else ()) if kind == WEB]

    def in_force(self, kind: str) -> dict[str, Decision]:
        """The newest decision of a kind for each question, unless it was withdrawn."""
        if not self.decisions:
            return {}
        newest = {made.question: made for made in self.decisions if made.kind == kind}
        return {question: made for question, made in newest.items() if not made.withdrawn}

    def due(self, assignment: Assignment) -> datetime | None:
        """An extension never brings a deadline forward."""
        due = assignment.settings.due and self.settings.local(assignment.settings.due)
        extension = self.in_force("extension").get("")
        return max(due, extension.moment) if due and extension and extension.moment else due

    @property
    def extra_minutes(self) -> float:
        """On top of a quiz's time limit."""
        made = self.in_force("extra_time").get("")
        return (made and made.points) or 0

    @cached_property
    def kept(self) -> list[Attempt]:
        """Those not discarded or copied again from paper, in the order of their handing in."""
        discarded = {m.attempt_id: not m.withdrawn for m in self.decisions if m.kind == "discard"}
        kept = [attempt for attempt in self._history.ordered if not discarded.get(attempt.id)]
        copies = [attempt for attempt in kept if attempt.source == PAPER]
        return [attempt for attempt in kept if attempt not in copies[:-1]] if copies[1:] else kept

    @property
    def has_paper(self) -> bool:
        """Whether their answers to a printed quiz are on record."""
        return any(attempt.source == PAPER for attempt in self.kept)

    @property
    def choice(self) -> Decision | None:
        """Which attempt staff chose, unless that one is discarded or is another team's."""
        made = self.in_force("choice").get("")
        if made and any(a.id == made.attempt_id and a.source == PAPER for a in self.attempts):
            # The paper was chosen, whichever copy of it counts now.
            copies = (each.id for each in self.kept if each.source == PAPER)
            made = replace(made, attempt_id=next(copies, None))
        return made if made and any(each.id == made.attempt_id for each in self.kept) else None

    def corrected(self, attempt: Attempt) -> Attempt | None:
        """The LMS hand-in that this plain file corrects, if any. The file takes over its time.

        So does a quiz's paper that was copied again.
        """
        return self._history.corrected.get(attempt.id)

    def is_late(self, attempt: Attempt) -> bool:
        """Whether the LMS marked it late."""
        original = self.corrected(attempt)
        return self.is_late(original) if original else attempt.late

    def time_of(self, attempt: Attempt) -> datetime | None:
        """A time given later, by a TA or a worksheet, fits an attempt that was in by then."""
        if attempt.submitted_at:
            return attempt.submitted_at
        original = self.corrected(attempt)
        # What a newer download had replaced was in before that download's work.
        newer = [a for a in self.attempts if a.packed > attempt.packed] if attempt.packed else ()
        end = self.time_of(min(newer, key=lambda each: each.packed)) if newer else None
        for made in reversed(self.decisions):
            if made.kind == "time" and made.moment and made.moment <= attempt.received_at:
                if end and not made.basis and made.moment >= end:
                    continue
                # A TA's time is for one attempt, and for any corrected file that replaces it.
                inherits = not original and (attempt.source == "files" or not made.basis)
                if inherits or made.basis == attempt.digest:
                    return made.moment
        return self.time_of(original) if original else None

    @cached_property
    def _history(self) -> _History:
        ordered: list[Attempt] = []
        corrected: dict[int, Attempt] = {}
        for attempt in self.attempts:
            place = len(ordered)
            copies = [a for a in ordered if a.source == PAPER] if attempt.source == PAPER else []
            if copies:
                corrected[attempt.id], place = copies[-1], ordered.index(copies[-1]) + 1
            elif attempt.source == "files" and not attempt.submitted_at:
                if ordered and (ordered[-1].source != "files" or ordered[-1].id in corrected):
                    corrected[attempt.id] = ordered[-1]
            else:
                for earlier in reversed(range(place)):
                    if ordered[earlier].id not in corrected:
                        if not _is_newer(ordered[earlier], attempt):
                            break
                        place = earlier
            ordered.insert(place, attempt)
        return _History(ordered, corrected)


def _is_newer(one: Attempt, other: Attempt) -> bool:
    if not (one.submitted_at and other.submitted_at) and one.attachment and other.attachment:
        return one.attachment > other.attachment
    if one.packed and other.packed:
        return one.packed > other.packed
    if one.source == other.source and not one.submitted_at:
        return False
    return (one.submitted_at or one.received_at) > (other.submitted_at or other.received_at)


def gather(settings: Settings, assignment: Assignment, inputs: GradeInputs) -> list[StudentRecord]:
    listed = {person.id: StudentRecord(settings, person) for person in inputs.people.values()}
    teams: dict[str, list[StudentRecord]] = defaultdict(list)
    for person in inputs.people.values():
        if assignment.settings.groups and person.group:
            listed[person.id].team = teams[name_key(person.group)]
            if not person.dropped:
                listed[person.id].team.append(listed[person.id])
    by_id: dict[str, list[StudentRecord]] = {}
    unmatched = []
    for student in dict.fromkeys(attempt.student for attempt in inputs.attempts):
        found = inputs.owners.get(student, [])
        if not found:
            unmatched.append(StudentRecord(settings, None))
        by_id[student] = [listed[id] for id in found if id in listed] or unmatched[-1:]
        if len(found) <= 1:
            by_id[student][0].ids.append(student)
    for attempt in inputs.attempts:
        authors = by_id[attempt.student]
        left = authors[0].person and authors[0].person.dropped_at
        too_late = left and (attempt.submitted_at or attempt.received_at) > left
        for record in authors if too_late else _with_team(authors):
            record.attempts.append(attempt)
    for made in inputs.decisions:
        if made.person_id:
            concerned = [listed[made.person_id]]
        else:
            concerned = by_id.get(made.student or "", [])
        for record in _with_team(concerned) if made.kind in ABOUT_WORK else concerned:
            record.decisions.append(made)
    people = inputs.people
    taking_part = [
        r for id, r in listed.items() if r.attempts or people[id].takes_part(assignment.id)
    ]
    return taking_part + unmatched


def _with_team(records: list[StudentRecord]) -> list[StudentRecord]:
    return list(dict.fromkeys(records + records[0].team)) if records else []
