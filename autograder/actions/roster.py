"""Put a file's students on the roster, and say which of them an id on a hand-in means."""

from sqlalchemy import Connection

from autograder.actions.moodle_worksheet import check_worksheet, take_extensions, take_times
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.accounts import WEB
from autograder.gradebook.attempts import read_attempts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grade_inputs import APART
from autograder.gradebook.groups import keeping_other_groups
from autograder.gradebook.moves import holding_moves
from autograder.gradebook.people import drop
from autograder.gradebook.roster import Person, Roster, RosterRow, alias_kind, enrol, link
from autograder.integrations.lms_files.sheet import LmsSheet


def add_sheet(
    book: Gradebook, course: Course, sheet: LmsSheet, assignment: str = ""
) -> dict[int, int]:
    """Returns the person on each row. With an assignment, the file's groups are for it alone."""
    students = sheet.students(assignment)
    with book.writing() as db:
        if sheet.lms == "moodle":
            check_worksheet(db, sheet, list(students.values()), assignment)
        with holding_moves(db, course, "the roster"):
            ids = enrol(db, list(students.values()), assignment)
        people = dict(zip(students, ids, strict=True))
        if sheet.lms == "moodle":
            take_times(db, course, sheet, people, assignment)
            take_extensions(db, course, sheet, people, assignment)
    return people


def groups_not_taken(book: Gradebook, course: Course, rows: list[RosterRow]) -> list[str]:
    """After a file for the whole course: the assignments that keep other groups than it gives."""
    if all(row.group is None for row in rows):
        return []
    with book.reading() as db:
        keeping = keeping_other_groups(db)
    return [each.id for each in course.assignments() if each.settings.groups and each.id in keeping]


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
