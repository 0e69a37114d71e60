"""Every way in which an LMS differs from today's grades, and what to do about each."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from msgspec.structs import replace
from sqlalchemy import Connection, select

from autograder.course.layout import Course
from autograder.errors import UserError
from autograder.gradebook import outbox
from autograder.gradebook.grades import Grade, read_grades
from autograder.gradebook.lms_log import (
    NOTHING,
    LmsEntry,
    cell_for,
    cell_of,
    is_ours,
    person_id_of,
    read_lms_log,
    save_accepted,
)
from autograder.gradebook.next_steps import lms_name, next_step
from autograder.gradebook.roster import Roster
from autograder.gradebook.schema.record import people
from autograder.gradebook.sending import SendVerdict, is_automatic_column, scale_to, verdict
from autograder.gradebook.student_access import StudentAccess, read_access
from autograder.gradebook.student_records import StudentRecord

# One cell's past, oldest first.
History = list[LmsEntry]
FILE_ROUTES = ("canvas", "moodle", "blackboard", "brightspace")
Kind = Literal[
    "unsent", "changed", "excused", "withdrawn", "held", "hidden", "dropped", "moved", "removed"
]
# Why a cell of the LMS no longer has a grade to follow.
GONE: dict[Kind, str] = {
    "dropped": "the student was dropped",
    "moved": "the grade now goes to another account or course",
    "removed": "the assignment is no longer in course.yml",
}
WITHHELD: dict[str, tuple[Kind, str]] = {
    "excused": ("excused", "the student is excused"),
    "dropped": ("dropped", GONE["dropped"]),
    "hidden": ("hidden", "results are hidden"),
    "held": ("held", "the grade is held"),
    "unmarked": ("held", "the grade waits for a mark"),
    "missing": ("withdrawn", "there is no grade here"),
    "no_score": ("withdrawn", "there is no grade here"),
}


@dataclass(frozen=True)
class Difference:
    student: str
    name: str
    kind: Kind
    # For a grade that was never sent, this holds nothing and has no id.
    told: LmsEntry
    # Today's side, as a clause: "the grade is 70".
    today: str
    # The same words for all the students of an assignment whom one command will do for.
    next_step: str

    @property
    def assignment(self) -> str:
        return self.told.assignment

    @property
    def what(self) -> str:
        """As a sentence, such as: Canvas has 90, but the grade is 70."""
        lms = lms_name(self.told.route)
        if self.told.accepted:
            return f"What {lms} holds was accepted for another grade. Now {self.today}."
        if self.told.id is None:
            return f"No grade is known to have gone to {lms}."
        has = f"The file for {lms} had" if self.told.how == "written" else f"{lms} has"
        return f"{has.replace('the LMS', 'The LMS')} {self.told.cell}, but {self.today}."


def differences(
    db: Connection,
    course: Course,
    grades: Mapping[str, list[Grade]] | None = None,
    now: datetime | None = None,
    only: Collection[str] | None = None,
) -> list[Difference]:
    """In the whole course, or `only` these assignments. `grades` saves reading those again."""
    log = read_lms_log(db)
    by_assignment: dict[str, list[History]] = {name: [] for name in course.settings.assignments}
    for history in _cells(log):
        by_assignment.setdefault(history[0].assignment, []).append(history)
    names: dict[int | None, str] = dict(db.execute(select(people.c.id, people.c.name)).all())
    usual = log[-1].route if log else ""
    found: list[Difference] = []
    for name in only or by_assignment:
        cells = by_assignment.get(name, [])
        if cells and name not in course.settings.assignments:
            found += _left_behind(cells, "removed", names)
            continue
        assignment = course.assignment(name)
        theirs = (grades or {}).get(name) or read_grades(db, course, assignment)
        everyone = read_access(db, course, [(assignment, grade) for grade in theirs], now)
        for latest, of_lms in _by_lms(cells, name, theirs, usual):
            found += _in_one_lms(everyone, of_lms, latest, names)
    return [each for each in found if each.told.accepted != each.today]


def of_students(
    db: Connection, found: list[Difference], assignment: str, students: Collection[str]
) -> list[Difference]:
    """By the id that is listed, or any id or the name on the roster."""
    roster, chosen = Roster(db, assignment), set()
    for student in students:
        ids = {person.id for person in roster.find(student)}
        theirs = {each for each in found if each.student == student} or {
            each for each in found if len(ids) == 1 and each.told.person_id in ids
        }
        if not theirs:
            raise UserError(
                f"No difference is listed for {student!r} in {assignment}, so none was accepted. "
                "Use an id that `autograder lms differences` shows."
            )
        chosen |= theirs
    return [each for each in found if each in chosen]


def accept(db: Connection, found: Collection[Difference], author: str) -> None:
    """A person has put these right, or wants them so. Each returns if its grade changes again."""
    accepted = [replace(each.told, accepted=each.today, accepted_by=author) for each in found]
    save_accepted(db, accepted)
    for told in accepted:
        if told.route == "lti" and told.person_id:
            outbox.dismiss(db, told.assignment, told.person_id)


def _cells(log: list[LmsEntry]) -> list[History]:
    """The log's entries, grouped by LMS cell. The cell with the newest entry comes last."""
    cells = defaultdict(list)
    for each in log:
        who = each.lms_user or (each.person_id, each.student)
        cells[each.assignment, each.lms, who].append(each)
    return sorted(cells.values(), key=lambda history: history[-1].id or 0)


def _by_lms(
    cells: list[History], assignment: str, grades: list[Grade], usual: str
) -> list[tuple[LmsEntry, list[History]]]:
    """Each LMS's newest entry and its cells. With no entries, the LMS that the work came from."""
    by_lms = defaultdict(list)
    for history in cells:
        by_lms[history[-1].lms].append(history)
    if by_lms:
        return [(of_lms[-1][-1], of_lms) for of_lms in by_lms.values()]
    attempts = (attempt for grade in grades for attempt in grade.record.attempts)
    handed = next((attempt for attempt in attempts if attempt.source in FILE_ROUTES), None)
    route = handed.source if handed else usual
    if handed and route == "canvas" and handed.submitted_at:
        # Canvas's zip has no times.
        route = "canvas_api"
    blank = LmsEntry(assignment=assignment, route=route, lms_user="", person_id=None, cell=NOTHING)
    return [(replace(blank, parts="so_far" if route == "lti" else "all"), [])] if route else []


def _in_one_lms(
    everyone: list[StudentAccess],
    cells: list[History],
    latest: LmsEntry,
    names: Mapping[int | None, str],
) -> Iterator[Difference]:
    owners: dict[int | str | None, StudentRecord] = {}
    for record in (access.grade.record for access in everyone):
        owners |= dict.fromkeys(record.ids, record)
        if record.person:
            owners[record.person.id] = record
    theirs: dict[StudentRecord | None, list[History]] = defaultdict(list)
    for history in cells:
        last = history[-1]
        # nbgrader knows a student by the id on the hand-in, whoever that is linked to.
        by_hand_in = last.person_id is None or last.lms == "nbgrader"
        by_id = owners.get(last.student) if by_hand_in else None
        theirs[by_id or owners.get(last.person_id)].append(history)
    yield from _left_behind(theirs[None], "dropped", names)
    for access in everyone:
        own = theirs[access.grade.record]
        *earlier, current = [history for history in own if history[-1].lms_user] or (
            own[-1:] or [[_never_sent(latest, access.grade)]]
        )
        yield from _left_behind([h for h in earlier if _compare(access, h)], "moved", names)
        if difference := _compare(access, current):
            yield difference


def _never_sent(latest: LmsEntry, grade: Grade) -> LmsEntry:
    who = {"lms_user": "", "person_id": person_id_of(grade), "student": grade.student}
    return replace(latest, **who, id=None, how="seen", cell=NOTHING, download="", accepted="")


def _left_behind(
    cells: list[History], kind: Kind, names: Mapping[int | None, str]
) -> Iterator[Difference]:
    for history in cells:
        if (last := history[-1]).cell != NOTHING or last.accepted:
            name, step = names.get(last.person_id, ""), next_step(history, SendVerdict("dropped"))
            yield Difference(last.student or name, name, kind, last, GONE[kind], step)


def _compare(access: StudentAccess, history: History) -> Difference | None:
    told, parts = history[-1], history[-1].parts
    if parts == "automatic" and not is_automatic_column(told.out_of, access.assignment, parts):
        # That column is for the whole grade, so it lacks any marks that have come since.
        parts = "so_far"
    today = verdict(access, parts, told.out_of)
    # An LMS's own zero for missing work says what we do.
    if today.state == "missing" and told.cell == cell_of(0) and not is_ours(told.cell, history):
        return None
    # Whoever accepted a difference may have changed the cell by hand.
    if cell_for(today).matches(told.cell) and not told.accepted:
        return None
    if today.state == "ready":
        kind: Kind = "unsent" if told.cell == NOTHING else "changed"
        is_scaled = scale_to(told.out_of, access.assignment, parts) != 1
        of_its = f" of its {told.out_of:g}" if is_scaled else ""
        clause = f"the grade is {cell_for(today)}{of_its}"
    else:
        kind, clause = WITHHELD[today.state]
    grade = access.grade
    return Difference(grade.student, grade.name, kind, told, clause, next_step(history, today))
