"""Who is in each LMS course, and which account is theirs."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection, func, select

from autograder.gradebook.accounts import WEB
from autograder.gradebook.schema.record import aliases
from autograder.gradebook.schema.server import lms_courses, lms_launches, lms_users, platforms

Enrolment = Literal["student", "staff", "left", "ignored"]
user, launch = lms_users.c, lms_launches.c
ACCOUNT = (aliases.c.kind == WEB) & (aliases.c.value == user.account)


class LmsUser(NamedTuple):
    """One user in one course. A user id means the same person in all of an issuer's courses."""

    issuer: str
    user_id: str
    course_id: int
    connected: bool
    role: Enrolment
    account: str
    person_id: int | None


def read_users(
    db: Connection, *, user_id: str | None = None, person_id: int | None = None
) -> list[LmsUser]:
    """Everyone, or those with this id in the LMS or on the roster."""
    issuer = platforms.c.settings["issuer"].as_string()
    query = (
        select(issuer, user.user_id, user.course_id, lms_courses.c.connected, user.role)
        .add_columns(user.account, aliases.c.person_id)
        .select_from(lms_users.join(lms_courses).join(platforms).outerjoin(aliases, ACCOUNT))
        .order_by(user.id)
    )
    if user_id is not None:
        query = query.where(user.user_id == user_id)
    if person_id is not None:
        query = query.where(aliases.c.person_id == person_id)
    return [LmsUser(*row) for row in db.execute(query)]


def save_user(db: Connection, course_id: int, user_id: str, role: Enrolment, account: str) -> None:
    same = (user.course_id == course_id) & (user.user_id == user_id)
    values = {"role": role, "account": account}
    if not db.execute(lms_users.update().where(same).values(values)).rowcount:
        db.execute(lms_users.insert(), values | {"course_id": course_id, "user_id": user_id})


def mark_as_left(db: Connection, course_id: int, user_ids: Collection[str]) -> None:
    gone = (user.course_id == course_id) & user.user_id.in_(user_ids)
    db.execute(lms_users.update().where(gone).values(role="left"))


def note_launch(db: Connection, course_id: int, user_id: str, assignment: str) -> None:
    row = db.scalar(select(user.id).where(user.course_id == course_id, user.user_id == user_id))
    same = (launch.lms_user_id == row) & (launch.assignment == assignment)
    db.execute(lms_launches.delete().where(same))
    new = {"lms_user_id": row, "assignment": assignment, "launched_at": datetime.now(UTC)}
    db.execute(lms_launches.insert(), new)


class CourseMember(NamedTuple):
    """A student's place in a connected LMS course."""

    course_id: int
    user_id: str


def read_course_members(db: Connection, assignment: str) -> dict[int, list[CourseMember]]:
    """By person. First comes where they last opened this assignment, then any, then joined."""
    latest = func.max(launch.launched_at)
    here = latest.filter(launch.assignment == assignment)
    query = (
        select(aliases.c.person_id, user.course_id, user.user_id)
        .select_from(lms_users.join(lms_courses).join(aliases, ACCOUNT).outerjoin(lms_launches))
        .where(lms_courses.c.connected, user.role == "student")
        .group_by(user.id, user.course_id, user.user_id, aliases.c.person_id)
        .order_by(here.desc().nulls_last(), latest.desc().nulls_last(), user.id.desc())
    )
    members = defaultdict(list)
    for person_id, *member in db.execute(query):
        members[person_id].append(CourseMember(*member))
    return dict(members)
