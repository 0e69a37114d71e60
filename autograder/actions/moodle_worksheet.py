"""Take the hand-in times and the extensions that Moodle's grading worksheet lists."""

from datetime import UTC, datetime

from sqlalchemy import Connection

from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.attempts import read_attempts
from autograder.gradebook.decisions import Decision, read_decisions, save_decisions
from autograder.gradebook.grades import read_grades
from autograder.gradebook.moves import holding_moves
from autograder.gradebook.roster import RosterRow, alias_kind, name_key
from autograder.intake.dates import read_time
from autograder.integrations.lms_files.moodle_status import extension_in
from autograder.integrations.lms_files.sheet import LmsSheet

AUTHOR = "Moodle's worksheet"


def check_worksheet(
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


def take_times(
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
                    author=AUTHOR,
                )
            )
    save_decisions(db, times)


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
