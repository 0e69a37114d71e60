"""Follow the extensions that are granted and removed in Moodle, which its worksheet lists."""

from datetime import UTC, datetime

from sqlalchemy import Connection

from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.decisions import Decision, read_decisions, save_decisions
from autograder.gradebook.grades import read_grades
from autograder.gradebook.moves import holding_moves
from autograder.intake.dates import read_time
from autograder.integrations.lms_files.moodle_status import extension_in
from autograder.integrations.lms_files.sheet import LmsSheet

AUTHOR = "Moodle's worksheet"


def take_extensions(
    db: Connection, course: Course, sheet: LmsSheet, people: dict[int, int], name: str
) -> None:
    """What a TA gave or withdrew stands. A total that a removal moves waits for approval."""
    assignment = course.assignment(name)
    listed = _listed(course, assignment, sheet, people)
    if not (any(listed.values()) or any(d.kind == "extension" for d in read_decisions(db, name))):
        return
    saved_at = datetime.fromtimestamp(sheet.path.stat().st_mtime, UTC)
    granted, removed = [], []
    for record in (grade.record for grade in read_grades(db, course, assignment)):
        if not (record.person and record.person.id in listed):
            continue
        until, current = listed[record.person.id], record.in_force("extension").get("")
        decision = Decision(
            assignment=name,
            kind="extension",
            person_id=record.person.id,
            moment=until,
            withdrawn=until is None,
            author=AUTHOR,
        )
        if until is None:
            if current and current.author == AUTHOR and current.made_at < saved_at:
                removed.append(decision)
            continue
        past = [made for made in record.decisions if made.kind == "extension"]
        # Each is taken once, so that a TA may withdraw it, unless Moodle itself removed it.
        is_back = past and past[-1].withdrawn and past[-1].author == AUTHOR
        is_new = until not in {made.moment for made in past}
        is_shorter = current and current.author != AUTHOR and until < (current.moment or until)
        if (is_new and not is_shorter) or (is_back and past[-1].made_at < saved_at):
            granted.append(decision)
    save_decisions(db, granted)
    if removed:
        with holding_moves(db, course, "Moodle's list of extensions"):
            save_decisions(db, removed)


def _listed(
    course: Course, assignment: Assignment, sheet: LmsSheet, people: dict[int, int]
) -> dict[int, datetime | None]:
    """By person: the end of their extension, or None if their row shows that they have none.

    Where a user or a group has an override, each row has a due date. A later one is an extension.
    """
    is_at_stake = course.settings.late.charges or assignment.settings.show_results != "immediately"
    due = assignment.settings.due and course.settings.local(assignment.settings.due)
    listed = {}
    for number, person in people.items():
        status, own_due = (sheet.cell(sheet.table.rows[number], role) for role in ("status", "due"))
        extension = extension_in(status)
        until = read_time(text := extension or own_due, course.settings.zone)
        if until:
            listed[person] = until if extension or (due and until > due) else None
        elif status and not text:
            listed[person] = None
        elif text and is_at_stake:
            raise UserError(
                f"{sheet.path}, row {number}: the extension or due date {text!r} cannot be read "
                "with certainty. Download the worksheet with Moodle set to English."
            )
    return listed
