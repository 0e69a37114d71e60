"""Compare the LMS's class lists with the roster, and make the changes that staff agree to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from autograder.errors import UserError
from autograder.gradebook import lms_users, people
from autograder.gradebook.accounts import Accounts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.lms_courses import LmsCourse, read_courses
from autograder.gradebook.lms_users import LmsUser
from autograder.gradebook.roster import Person, Roster, RosterRow, name_key, same_person
from autograder.integrations.lti.admission import end_sessions, fallback_account, had_left
from autograder.integrations.lti.messages import Member, storable
from autograder.integrations.lti.services import Services
from autograder.integrations.lti.tool import LtiError


class ClassLists(msgspec.Struct):
    # The students of each course whose list could be read.
    students: dict[int, list[Member]] = {}
    problems: list[str] = []


def fetch(book: Gradebook, services: Services) -> ClassLists:
    """From all the courses at once, since someone who has left one may have joined another."""
    with book.reading() as db:
        courses = read_courses(db)
    lists = ClassLists()
    for course in courses:
        try:
            members = _members(services, course)
        except LtiError as error:
            lists.problems.append(f"The class list of {course.name} was not read. {error}")
            continue
        with book.writing() as db:
            lists.students[course.id] = _note_who_left(db, course, members)
    if not lists.students:
        raise UserError(" ".join(lists.problems) or "No LMS course is connected.")
    return lists


def _members(services: Services, course: LmsCourse) -> list[Member]:
    if not course.roster_url:
        raise LtiError("The LMS does not share it. Switch on its names service, and open a link.")
    if not (members := services.members(course.platform, course.roster_url)):
        raise LtiError("It has nobody, not even a teacher, as happens once a course has ended.")
    return members


def _note_who_left(db: Connection, course: LmsCourse, members: list[Member]) -> list[Member]:
    """Sign out those who have left, with no preview. Returns the course's students."""
    known = {u.user_id: u.role for u in lms_users.read_users(db) if u.course_id == course.id}
    roles = {member.user_id: member.role for member in members}
    if course.product == "moodle":
        # Its list calls a non-editing teacher a learner, where their launch has said otherwise.
        roles |= {id: "staff" for id, role in known.items() if role == "staff" and roles.get(id)}
    gone = {id for id, was in known.items() if was in ("student", "staff") and roles.get(id) != was}
    lms_users.mark_as_left(db, course.id, gone)
    end_sessions(db, course.id, gone)
    return [member for member in members if roles[member.user_id] == "student"]


@dataclass
class LmsStudent:
    """One of the LMS's students."""

    number: int
    member: Member
    courses: list[LmsCourse]
    # What the gradebook has on them already, from any course.
    rows: list[LmsUser]
    # Who they are for certain, and who they seem to be, or to be as well.
    person: Person | None = None
    likely: Person | None = None

    @property
    def name(self) -> str:
        return storable(self.member.name)

    @property
    def proven_ids(self) -> dict[str, str]:
        return self.member.proven_ids(self.courses[0].product)

    @property
    def was_ignored(self) -> bool:
        return any(row.role == "ignored" for row in self.rows)

    @property
    def stays_dropped(self) -> bool:
        return bool(self.person and self.person.dropped and not had_left(self.rows))


class Absent(NamedTuple):
    person: Person
    # If not, the LMS has never had them, and they may well use a personal link.
    has_left: bool


@dataclass
class Comparison:
    students: list[LmsStudent]
    absent: list[Absent] = field(default_factory=list)

    @property
    def matched(self) -> list[LmsStudent]:
        return [each for each in self.students if each.person and not each.stays_dropped]

    @property
    def doubtful(self) -> list[LmsStudent]:
        return [each for each in self.students if each.likely]

    @property
    def new(self) -> list[LmsStudent]:
        return [each for each in self.students if not (each.person or each.likely)]

    @property
    def dropped(self) -> list[LmsStudent]:
        return [each for each in self.students if each.stays_dropped]


def compare(db: Connection, lists: ClassLists) -> Comparison:
    roster, users = Roster(db), lms_users.read_users(db)
    students = _students(read_courses(db), lists, users)
    # Two users of one LMS are two people, so each has its own claim on a person.
    claimed = {(user.issuer, user.person_id) for user in users}

    def claim(student: LmsStudent, person: Person | None) -> Person | None:
        if not person or (key := (student.courses[0].platform.issuer, person.id)) in claimed:
            return None
        claimed.add(key)
        return person

    accounts = Accounts(db)
    for student in students:
        known = next((roster.people[row.person_id] for row in student.rows if row.person_id), None)
        student.person = known or claim(
            student, roster.people.get(accounts.find(student.proven_ids) or 0)
        )
    uses = Counter(name_key(student.name) for student in students)
    uses.update(
        id for student in students for id in {*map(str.casefold, student.member.ids.values())}
    )
    for student in students:
        student.likely = claim(student, _likely(roster, student, uses))
    present = {person.id for each in students for person in (each.person, each.likely) if person}
    unread = (u for u in users if u.connected and u.course_id not in lists.students)
    present |= {user.person_id for user in unread if user.role == "student" and user.person_id}
    once_there = {user.person_id for user in users}
    absent = [
        Absent(person, person.id in once_there)
        for person in roster.active.values()
        if person.id not in present and (person.name or person.id in once_there)
    ]
    return Comparison(students, absent)


def _students(
    courses: Sequence[LmsCourse], lists: ClassLists, users: list[LmsUser]
) -> list[LmsStudent]:
    rows = defaultdict(list)
    for user in users:
        rows[user.issuer, user.user_id].append(user)
    connected = {course.id: course for course in courses}
    listed = ((id, member) for id, members in lists.students.items() for member in members)
    students: dict[tuple[str, str], LmsStudent] = {}
    for number, (course_id, member) in enumerate(listed):
        if course := connected.get(course_id):
            key = course.platform.issuer, member.user_id
            student = students.setdefault(key, LmsStudent(number, member, [], rows[key]))
            student.courses.append(course)
    return list(students.values())


def _likely(roster: Roster, student: LmsStudent, uses: Counter[str]) -> Person | None:
    """As a roster file would match them: by any id, even one that they can edit, or by name.

    `uses` counts the students who give each name or id. One that is shared says nothing.
    """
    own, found = student.person, None
    ids = {
        kind: value
        for kind, value in student.member.ids.items()
        if uses[value.casefold()] == 1 and own not in roster.by_value[value.casefold()]
    }
    with suppress(UserError):  # Their ids fit several people, so there is no one to suggest.
        found = same_person(roster, RosterRow(student.name, ids), uses[name_key(student.name)] == 1)
    if not found or found is own or found.dropped:
        return None
    proven = student.proven_ids.items()
    differs = any(found.has(k) and found not in roster.by_value[v.casefold()] for k, v in proven)
    return None if differs else found


def agreement(student: LmsStudent) -> str:
    """The words by which staff agree to what is proposed for one student."""
    return (
        f"same {student.number} {student.likely.id}" if student.likely else f"add {student.number}"
    )


def drop_absent(db: Connection, lists: ClassLists, agreed: Collection[str], by: str) -> int:
    """Those for whom `agreed` holds `drop ID`."""
    chosen = [person for person, _ in compare(db, lists).absent if f"drop {person.id}" in agreed]
    for person in chosen:
        people.drop(db, person.id, by)
    return len(chosen)


def enrol_present(
    db: Connection, lists: ClassLists, agreed: Collection[str], by: str
) -> Counter[str]:
    """`agreed` holds `agreement`s. Counts those who were added, and those who were matched."""
    comparison, done = compare(db, lists), Counter[str]()
    for student in comparison.doubtful:
        if student.likely and agreement(student) in agreed:
            if student.person:
                people.merge(db, student.likely.id, student.person.id, by)
            student.person = student.likely
    accounts = Accounts(db)
    for student in comparison.students:
        if student.person or student.likely or agreement(student) in agreed:
            done["matched" if student.person else "added"] += 1
            _enrol(db, accounts, student, by)
        elif not student.was_ignored:
            lms_users.save_user(db, student.courses[0].id, student.member.user_id, "ignored", "")
    return done


def _enrol(db: Connection, accounts: Accounts, student: LmsStudent, by: str) -> None:
    person = student.person
    person_id = person.id if person else accounts.add_person(student.name, self_named=False)
    if person and student.name and (person.self_named or not person.name):
        accounts.confirm_name(person_id, student.name)
    if person and person.dropped and not student.stays_dropped:
        people.restore(db, person_id, by)
    fallback = fallback_account(student.courses[0], student.member)
    account = accounts.open(person_id, student.proven_ids, fallback)
    enrolled = {row.course_id for row in student.rows if row.role == "student"}
    for course in student.courses:
        if course.id not in enrolled:
            lms_users.save_user(db, course.id, student.member.user_id, "student", account)
