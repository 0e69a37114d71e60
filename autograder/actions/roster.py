"""Put a file's students on the roster, and say which of them an id on a hand-in means."""

from sqlalchemy import Connection

from autograder.actions.moodle_extensions import take_extensions
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.accounts import WEB
from autograder.gradebook.attempts import read_attempts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Decision, read_decisions, save_decisions
from autograder.gradebook.grade_inputs import APART
from autograder.gradebook.moves import holding_moves
from autograder.gradebook.people import drop
from autograder.gradebook.roster import Person, Roster, RosterRow, alias_kind, enrol, link, name_key
from autograder.intake.dates import read_time
from autograder.integrations.lms_files.sheet import LmsSheet


def add_sheet(
    book: Gradebook, course: Course, sheet: LmsSheet, assignment: str = ""
) -> dict[int, int]:
    """Returns the person on each row. With an assignment, the file's groups are for it alone."""
    students = sheet.students(assignment)
    with book.writing() as db:
        if sheet.lms == "moodle":
            _check_worksheet(db, sheet, list(students.values()), assignment)
        with holding_moves(db, course, "the roster"):
            ids = enrol(db, list(students.values()), assignment)
        people = dict(zip(students, ids, strict=True))
        if sheet.lms == "moodle":
            _take_times(db, course, sheet, people, assignment)
            take_extensions(db, course, sheet, people, assignment)
    return people


def _check_worksheet(
    db: Connection, sheet: LmsSheet, students: list[RosterRow], assignment: str
) -> None:
    """Refuse another assignment's worksheet. Only the participants' ids tell them apart."""
    kind = alias_kind("moodle", assignment)
    handed = [attempt for attempt in read_attempts(db, assignment) if attempt.source == "moodle"]
    listed = {student.ids.get(kind) for student in students}
    teams = {name_key(student.group) for student in students if student.group}
    if handed and not any(a.student in listed or name_key(a.name) in teams for a in handed):
        raise UserError(
            f"{sheet.path} lists none of the participants who handed in {assignment}. "
            "Download the worksheet from the same Moodle assignment as the submissions."
        )


def _take_times(
    db: Connection, course: Course, sheet: LmsSheet, people: dict[int, int], assignment: str
) -> None:
    known = {(d.person_id, d.moment) for d in read_decisions(db, assignment) if d.kind == "time"}
    times = []
    for number, person in people.items():
        text = sheet.cell(sheet.table.rows[number], "submitted")
        moment = read_time(text, course.settings.zone)
        if moment is None and len(text) > 1 and course.settings.late.charges:
            raise UserError(
                f"{sheet.path}, row {number}: the time {text!r} cannot be read with certainty. "
                "Download the worksheet with Moodle set to English, and do not resave it."
            )
        if moment and (person, moment) not in known:
            times.append(
                Decision(
                    assignment=assignment,
                    kind="time",
                    person_id=person,
                    moment=moment,
                    author="Moodle's worksheet",
                )
            )
    save_decisions(db, times)


def confirm_link(book: Gradebook, assignment: Assignment, hand_in: str, student: str) -> Person:
    """Say whose a downloaded hand-in is. An account of the same id stays its own student's."""
    with book.writing() as db:
        named = [
            a for a in read_attempts(db, assignment.id) if hand_in in (a.student, a.student + APART)
        ]
        if not named:
            raise UserError(f"Nothing was handed in for {assignment.id} under the id {hand_in!r}.")
        if not (downloaded := {(a.source, a.student) for a in named if a.source != WEB}):
            raise UserError(
                f"{hand_in} was signed in, so the work is theirs. If they are on the roster twice, "
                "use `autograder roster merge`."
            )
        person = find_person(db, student, assignment.id)
        for source, id in downloaded:
            link(db, alias_kind(source, assignment.id), id, person)
    return person


def find_person(db: Connection, student: str, assignment: str = "") -> Person:
    found = Roster(db, assignment).find(student)
    if len(found) != 1:
        others = ", ".join(sorted(person.label for person in found)) or "nobody"
        raise UserError(
            f"On the roster, {student!r} means {others}. Give an id, username or email."
        )
    return found.pop()


def drop_all(book: Gradebook, gone: list[Person], by: str) -> None:
    with book.writing() as db:
        for person in gone:
            drop(db, person.id, by)
