"""Decide what the LMS should show for each student, and in which of its cells."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from msgspec.structs import replace
from sqlalchemy import Connection

from autograder.gradebook.lms_courses import read_columns, read_courses
from autograder.gradebook.lms_users import CourseMember, read_course_members
from autograder.gradebook.outbox import ScoreUpdate
from autograder.gradebook.sending import verdict
from autograder.gradebook.student_access import StudentAccess

NOT_IN_LMS = (
    "They are in no connected LMS course. Fetch the class list, or have the student open the link."
)
NO_COLUMN = "Their LMS course has no graded link to this assignment. Add one, and open it once."
EXCUSED = "Excused. LTI cannot say so: excuse the student in the LMS too."


def score_updates(
    db: Connection, assignment: str, students: Iterable[StudentAccess]
) -> Iterator[ScoreUpdate]:
    columns = {each.course_id: each.url for each in read_columns(db, assignment) if each.chosen}
    products = {course.id: course.product for course in read_courses(db)}
    members = read_course_members(db, assignment)
    for access in students:
        person = access.grade.record.person
        if person and (columns or person.id in members):
            yield from _updates(access, person.id, members.get(person.id, []), columns, products)


def _updates(
    access: StudentAccess,
    person_id: int,
    members: list[CourseMember],
    columns: Mapping[int, str],
    products: Mapping[int, str],
) -> Iterator[ScoreUpdate]:
    grade, today = access.grade, verdict(access, "so_far")
    out_of = access.assignment.settings.total
    nowhere = ScoreUpdate(person_id=person_id, student=grade.student, out_of=out_of)
    cells = [
        replace(nowhere, course_id=course_id, user_id=user_id, line_item=columns[course_id])
        for course_id, user_id in members
        if course_id in columns
    ]
    cell, *elsewhere = cells or [nowhere]
    if today.state == "ready" and cells:
        scored = (attempt.id for attempt in grade.record.kept if attempt.score is not None)
        yield replace(
            cell,
            points=today.points,
            provisional=today.partial,
            submitted_at=_time_for(products[cell.course_id or 0], access),
            # Canvas would date work without a time to the moment of sending, and call it late.
            attempt=max(scored, default=0) if grade.submitted_at else 0,
        )
    elif today.state == "ready":
        yield replace(cell, problem=NO_COLUMN if members else NOT_IN_LMS)
    elif today.state in ("held", "unmarked"):
        yield replace(cell, problem=today.why)
    elif today.state != "dropped":
        failed = today.state == "no_score" and grade.status != "pending"
        problem = EXCUSED if today.state == "excused" else today.why if failed else ""
        yield replace(cell, clears=True, problem=problem)
        yield from (replace(other, clears=True) for other in elsewhere)


def _time_for(product: str, access: StudentAccess) -> datetime | None:
    """Canvas's late policy covers our scores too, and goes by this time. Only one may charge."""
    time, due = access.grade.submitted_at, access.assignment.settings.due
    settings = access.course.settings
    if time and due and product == "canvas" and settings.late.charged_by == "autograder":
        return min(time, settings.local(due))
    return time
