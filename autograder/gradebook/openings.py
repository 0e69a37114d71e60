"""Whether students may start on an assignment."""

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from autograder.course.layout import Course
from autograder.gradebook.lms_users import ACCOUNT
from autograder.gradebook.schema.record import aliases
from autograder.gradebook.schema.server import lms_launches, lms_users, openings


class Opening(NamedTuple):
    is_open: bool = False
    # Who opened or closed it by hand, if that is what decides.
    author: str = ""
    # Its `opens` is still to come.
    is_early: bool = False

    def admits(self, has_launched: bool) -> bool:
        """An LMS's link opens it for whoever follows it, unless it is early or was closed."""
        return self.is_open or (has_launched and not (self.author or self.is_early))


def read_openings(db: Connection, course: Course, now: datetime) -> dict[str, Opening]:
    """A choice of the staff's beats `opens`, but closing it early does not cancel that time."""
    chosen, found = {row.assignment: row for row in db.execute(select(openings))}, {}
    for id, settings in course.settings.assignments.items():
        opens, row = settings.opens and course.settings.local(settings.opens), chosen.get(id)
        has_come = bool(opens and opens <= now)
        if row and not (opens and has_come and row.made_at < opens):
            found[id] = Opening(row.is_open, row.author)
        else:
            found[id] = Opening(has_come, is_early=bool(opens) and not has_come)
    return found


def set_opening(db: Connection, assignment: str, is_open: bool | None, by: str) -> None:
    """None leaves it to `opens` and to the LMS again."""
    db.execute(openings.delete().where(openings.c.assignment == assignment))
    if is_open is not None:
        row = {"assignment": assignment, "is_open": is_open, "author": by}
        db.execute(openings.insert(), row | {"made_at": datetime.now(UTC)})


def is_launched(db: Connection, assignment: str) -> bool:
    """Whether any student has followed an LMS's link to it."""
    theirs = lms_launches.c.assignment == assignment, lms_users.c.role == "student"
    query = select(lms_users.c.id).select_from(lms_launches.join(lms_users)).where(*theirs)
    return db.scalar(query.limit(1)) is not None


def launched_by(db: Connection, person_id: int) -> set[str]:
    """The assignments that a student has reached through an LMS's link."""
    theirs = lms_launches.join(lms_users).join(aliases, ACCOUNT)
    query = select(lms_launches.c.assignment).select_from(theirs)
    return set(db.scalars(query.where(aliases.c.person_id == person_id)))
