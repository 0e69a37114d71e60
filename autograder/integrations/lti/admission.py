"""Record a launch: who has come, under which account, and where their grades go."""

from typing import Any

from sqlalchemy import Connection

from autograder.course.layout import Course
from autograder.errors import UserError
from autograder.gradebook import lms_courses, lms_users, people, tokens
from autograder.gradebook.accounts import Accounts, person_of
from autograder.gradebook.grade_inputs import OneStudent
from autograder.gradebook.grades import read_term
from autograder.gradebook.lms_courses import CourseDetails, LmsCourse
from autograder.gradebook.lms_users import LmsUser
from autograder.integrations.lti.messages import Launch, Member, storable
from autograder.integrations.lti.tool import RESULT_SCOPE

BY_THE_LMS = "a launch from the LMS"


class Dropped(UserError):
    def __init__(self) -> None:
        super().__init__(
            "You are no longer on this class's roster. If you should be, tell the staff."
        )


def details_of(platform_id: int, launch: Launch) -> CourseDetails:
    return CourseDetails(
        platform_id=platform_id,
        deployment=launch.deployment,
        context=launch.context.id,
        title=storable(launch.context.title),
        product=storable(launch.product.product_family_code),
        roster_url=launch.roster.context_memberships_url or "",
        shares_results=RESULT_SCOPE in (launch.grades.scope or ()),
    )


def admit(db: Connection, ours: Course, course: LmsCourse, launch: Launch, assignment: str) -> str:
    """A student's account, which is made at the first launch. Staff have none."""
    _learn_services(db, course, launch, assignment)
    member, issuer = launch.member, course.platform.issuer
    known = [u for u in lms_users.read_users(db, user_id=member.user_id) if u.issuer == issuer]
    here = next((user for user in known if user.course_id == course.id), None)
    account = next((user.account for user in known if user.account), "")
    if here and here.role != member.role:
        end_sessions(db, course.id, {member.user_id})
    if member.role == "staff":
        lms_users.save_user(db, course.id, member.user_id, "staff", account)
        if here and here.role == "student" and here.person_id:
            _unenrol_teacher(db, ours, here.person_id)
        return ""
    account = account or _first_account(db, course, member)
    person_id = person_of(db, account)
    if person_id and people.is_dropped(db, person_id):
        if not had_left(known):
            raise Dropped
        people.restore(db, person_id, BY_THE_LMS)
    if not (here and here.role == "student"):
        lms_users.save_user(db, course.id, member.user_id, "student", account)
    lms_users.note_launch(db, course.id, member.user_id, assignment)
    return account


def had_left(rows: list[LmsUser]) -> bool:
    """Whether they had left every LMS course. Only then may a launch undo their drop."""
    with_account = [user for user in rows if user.account]
    return bool(with_account) and not any(u.role == "student" and u.connected for u in with_account)


def end_sessions(db: Connection, course_id: int, user_ids: set[str] | None = None) -> None:
    """Of these users of a course, or of all."""

    def ends(visitor: dict[str, Any]) -> bool:
        if not visitor.get("launched"):
            return False
        if visitor.get("lms_course") is None:
            # A migrated session does not name its course, so it may be anyone's.
            return user_ids is None or visitor["role"] == "staff"
        is_meant = user_ids is None or visitor["lms_user"] in user_ids
        return is_meant and visitor["lms_course"] == course_id

    tokens.end_where(db, ends)


def fallback_account(course: LmsCourse, member: Member) -> str:
    """Not the bare address, which is unproven: a file of that name would count as theirs."""
    return f"lms{course.platform_id}-{member.ids.get('email') or member.user_id}"


def _learn_services(db: Connection, course: LmsCourse, launch: Launch, assignment: str) -> None:
    """A launch that leaves a claim out says nothing about that service."""
    details, grades = details_of(course.platform_id, launch), launch.grades
    news = {
        "title": details.title or course.title,
        "roster_url": details.roster_url or course.roster_url,
        "shares_results": details.shares_results if grades.scope else course.shares_results,
    }
    if any(getattr(course, name) != value for name, value in news.items()):
        lms_courses.update_course(db, course.id, **news)
    if assignment and grades.lineitem and launch.resource_link:
        title = storable(launch.resource_link.title)
        lms_courses.note_column(db, course.id, assignment, grades.lineitem, title)


def _first_account(db: Connection, course: LmsCourse, member: Member) -> str:
    accounts, ids = Accounts(db), member.proven_ids(course.product)
    person_id = accounts.find(ids)
    if person_id:
        others = lms_users.read_users(db, person_id=person_id)
        if any(user.issuer == course.platform.issuer for user in others):
            # Two users of one LMS are two people, even if it gives them one address or number.
            person_id = None
    person_id = person_id or accounts.add_person(storable(member.name), self_named=True)
    return accounts.open(person_id, ids, fallback_account(course, member))


def _unenrol_teacher(db: Connection, ours: Course, person_id: int) -> None:
    """Moodle's class list calls a non-editing teacher a learner. Only a launch says otherwise."""
    term = read_term(db, ours, only=OneStudent(person_id))
    has_grades = any(g.attempt or g.record.decisions for grades in term.values() for g in grades)
    if not has_grades and had_left(lms_users.read_users(db, person_id=person_id)):
        people.drop(db, person_id, BY_THE_LMS)
