"""Record the extensions that were granted in Moodle, which its worksheet lists."""

from sqlalchemy import Connection

from autograder.course.layout import Course
from autograder.errors import UserError
from autograder.gradebook.decisions import Decision, save_decisions
from autograder.gradebook.grades import read_grades
from autograder.intake.dates import read_time
from autograder.integrations.lms_files.moodle_status import extension_in
from autograder.integrations.lms_files.sheet import LmsSheet

AUTHOR = "Moodle's worksheet"


def take_extensions(
    db: Connection, course: Course, sheet: LmsSheet, people: dict[int, int], name: str
) -> None:
    """Each is taken once, so that a TA may withdraw it. None shortens one that a TA gave."""
    assignment, granted = course.assignment(name), {}
    is_at_stake = course.settings.late.charges or assignment.settings.show_results != "immediately"
    for number, person in people.items():
        text = extension_in(sheet.cell(sheet.table.rows[number], "status"))
        if moment := read_time(text, course.settings.zone):
            granted[person] = moment
        elif text and is_at_stake:
            raise UserError(
                f"{sheet.path}, row {number}: the extension until {text!r} cannot be read with "
                "certainty. Download the worksheet with Moodle set to English."
            )
    if not granted:
        return
    new = []
    for record in (grade.record for grade in read_grades(db, course, assignment)):
        if not (record.person and (moment := granted.get(record.person.id))):
            continue
        known = {made.moment for made in record.decisions if made.kind == "extension"}
        now = record.in_force("extension").get("")
        is_shorter = now and now.author != AUTHOR and now.moment and moment < now.moment
        if moment not in known and not is_shorter:
            new.append(
                Decision(
                    assignment=name,
                    kind="extension",
                    person_id=record.person.id,
                    moment=moment,
                    author=AUTHOR,
                )
            )
    save_decisions(db, new)
