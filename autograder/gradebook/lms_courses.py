"""The LMSs that are registered for LTI, their connected courses, and those courses' columns."""

from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, select

from autograder.errors import UserError
from autograder.gradebook import outbox
from autograder.gradebook.schema.server import (
    line_items,
    lms_courses,
    lms_launches,
    lms_users,
    platforms,
)


class Platform(msgspec.Struct, frozen=True):
    """Hosted Canvas sites share one issuer, so only the client id tells them apart."""

    issuer: str
    client_id: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str


class CourseDetails(msgspec.Struct, frozen=True, kw_only=True):
    """An LMS course, as a launch describes it."""

    platform_id: int
    deployment: str
    context: str
    title: str
    product: str
    roster_url: str
    shares_results: bool = False

    @property
    def name(self) -> str:
        return self.title or self.context


class LmsCourse(CourseDetails, frozen=True, kw_only=True):
    id: int
    platform: Platform


class LineItem(NamedTuple):
    course_id: int
    assignment: str
    url: str
    title: str
    # Whether it is the one that gets the grades.
    chosen: bool


def read_platforms(db: Connection) -> dict[Platform, int]:
    stored = db.execute(select(platforms).order_by(platforms.c.id))
    return {Platform(**settings): id for id, settings in stored}


def save_platform(db: Connection, new: Platform, replaces: int | None = None) -> None:
    for old, id in read_platforms(db).items():
        if id != replaces and (old.issuer, old.client_id) == (new.issuer, new.client_id):
            raise UserError(
                f"{new.issuer} is already registered with the client id {new.client_id}."
            )
    statement = (
        platforms.update().where(platforms.c.id == replaces) if replaces else platforms.insert()
    )
    db.execute(statement.values(settings=msgspec.to_builtins(new)))


def remove_platform(db: Connection, platform_id: int) -> None:
    """Its students stay on the roster, with their work."""
    if any(course.platform_id == platform_id for course in read_courses(db)):
        raise UserError("A course is connected through this LMS. Disconnect that first.")
    courses = select(lms_courses.c.id).where(lms_courses.c.platform_id == platform_id)
    users = select(lms_users.c.id).where(lms_users.c.course_id.in_(courses))
    db.execute(lms_launches.delete().where(lms_launches.c.lms_user_id.in_(users)))
    for table in lms_users, line_items:
        db.execute(table.delete().where(table.c.course_id.in_(courses)))
    db.execute(lms_courses.delete().where(lms_courses.c.platform_id == platform_id))
    db.execute(platforms.delete().where(platforms.c.id == platform_id))


def read_courses(db: Connection) -> list[LmsCourse]:
    """The connected ones."""
    query = select(lms_courses, platforms.c.settings.label("platform")).join(platforms)
    stored = db.execute(query.where(lms_courses.c.connected).order_by(lms_courses.c.id))
    return [msgspec.convert(row, LmsCourse, from_attributes=True) for row in stored]


def _same_course(details: CourseDetails) -> list[Any]:
    keys = ("platform_id", "deployment", "context")
    return [lms_courses.c[key] == getattr(details, key) for key in keys]


def connected_course(db: Connection, details: CourseDetails) -> LmsCourse | None:
    id = db.scalar(select(lms_courses.c.id).where(*_same_course(details)))
    return next((course for course in read_courses(db) if course.id == id), None)


def connect(db: Connection, details: CourseDetails) -> None:
    values = msgspec.structs.asdict(details) | {"connected": True}
    if not db.execute(lms_courses.update().where(*_same_course(details)).values(values)).rowcount:
        db.execute(lms_courses.insert(), values)


def disconnect(db: Connection, course_id: int) -> None:
    db.execute(lms_courses.update().where(lms_courses.c.id == course_id).values(connected=False))
    outbox.stop_course(db, course_id)


def update_course(db: Connection, course_id: int, **details: object) -> None:
    db.execute(lms_courses.update().where(lms_courses.c.id == course_id).values(details))


def read_columns(db: Connection, assignment: str | None = None) -> list[LineItem]:
    """Of the connected courses."""
    query = select(line_items).join(lms_courses).where(lms_courses.c.connected)
    if assignment:
        query = query.where(line_items.c.assignment == assignment)
    ordered = query.order_by(line_items.c.course_id, line_items.c.title, line_items.c.url)
    return [LineItem(*row) for row in db.execute(ordered)]


def note_column(db: Connection, course_id: int, assignment: str, url: str, title: str) -> None:
    """The first column that is seen gets the grades. Any other waits for staff to choose it."""
    theirs = (line_items.c.course_id == course_id) & (line_items.c.assignment == assignment)
    known = dict(db.execute(select(line_items.c.url, line_items.c.title).where(theirs)).all())
    if url not in known:
        new = LineItem(course_id, assignment, url, title, chosen=not known)
        db.execute(line_items.insert(), new._asdict())
    elif known[url] != title:
        db.execute(line_items.update().where(theirs, line_items.c.url == url).values(title=title))


def choose_column(db: Connection, course_id: int, assignment: str, url: str) -> None:
    """The course's other columns are forgotten, until someone opens their links again."""
    theirs = (line_items.c.course_id == course_id) & (line_items.c.assignment == assignment)
    this = line_items.c.url == url
    if not db.execute(line_items.update().where(theirs, this).values(chosen=True)).rowcount:
        raise UserError("Someone has chosen another column meanwhile. Reload the page.")
    db.execute(line_items.delete().where(theirs, ~this))
