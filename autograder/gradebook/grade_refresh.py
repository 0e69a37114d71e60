"""Bring a class's grades up to date by reading only the students whom a change concerns."""

from collections import Counter
from collections.abc import Callable

from sqlalchemy import Connection, select

from autograder.course.layout import Assignment, Course
from autograder.gradebook.accounts import WEB, person_of
from autograder.gradebook.attempts import former_answers
from autograder.gradebook.change_stamps import GradesStamp
from autograder.gradebook.grade_inputs import OneStudent
from autograder.gradebook.grades import Grade, read_grades
from autograder.gradebook.schema.record import attempts, decisions, marks

# Reading one student alone takes as long as reading this many with the class.
COST_OF_ONE = 100
NOBODY = 0


def refreshed(
    db: Connection,
    course: Course,
    assignment: Assignment,
    grades: list[Grade],
    stamps: tuple[GradesStamp, GradesStamp],
    only: Callable[[int], OneStudent],
) -> list[Grade] | None:
    """`stamps` are that of `grades`, and today's. None if the whole class must be read."""
    then, now = stamps
    if then.of_everyone != now.of_everyone:
        return None
    people = _changed_people(db, assignment.id, grades, then, now)
    known = {grade.record.person.id: grade for grade in grades if grade.record.person}
    if len(people) * COST_OF_ONE > len(grades) or not people <= known.keys():
        return None
    people |= {mate.person.id for id in people for mate in known[id].record.team if mate.person}
    # By the `id()` of the grade that each replaces.
    fresh = {}
    for person_id in people:
        old = known[person_id]
        [new] = read_grades(db, course, assignment, only(person_id))
        new.person, new.record.person = old.person, old.record.person
        fresh[id(old)] = new
    grades = sorted((fresh.get(id(g), g) for g in grades), key=lambda grade: grade.student)
    # Only the whole class shows that two ids differ by no more than letter case.
    ids = Counter(grade.student.casefold() for grade in grades)
    return None if len(ids) < len(grades) else grades


def _changed_people(
    db: Connection, assignment: str, grades: list[Grade], then: GradesStamp, now: GradesStamp
) -> set[int]:
    """With NOBODY among them, if a change is to work that is not known to be any one person's."""
    mark, made, attempt = marks.c, decisions.c, attempts.c
    new_marks = mark.assignment == assignment, mark.id > (then.marks[0] or 0)
    keys = set(db.scalars(select(mark.answer).where(*new_marks)))
    new_decisions = made.assignment == assignment, made.id > (then.decisions[0] or 0)
    decided = db.execute(select(made.student, made.person_id).where(*new_decisions)).all()
    people = {row.person_id for row in decided if row.person_id}
    students = {row.student for row in decided if not row.person_id}
    owned = [(grade, each) for grade in grades for each in grade.record.attempts]
    if students - {each.student for _, each in owned}:
        people.add(NOBODY)

    former = former_answers(db, assignment) if keys else {}
    for grade, each in owned:
        answers = [each.answers or {}, *former.get(each.id, ())]
        is_marked = each.digest in keys or any(keys.intersection(a.values()) for a in answers)
        if is_marked or each.student in students:
            people.add(grade.record.person.id if grade.record.person else NOBODY)

    if then.attempts != now.attempts:
        results = {each.id: (each.result_id, each.proposed_id) for _, each in owned}
        columns = attempt.id, attempt.result_id, attempt.proposed_id, attempt.student
        rows = db.execute(select(*columns, attempt.source).where(attempt.assignment == assignment))
        changed = {
            (row.student, row.source)
            for row in rows.all()
            if row.id > then.newest_attempt or results.get(row.id, row[1:3]) != row[1:3]
        }
        if len(changed) * COST_OF_ONE > len(grades) or any(s != WEB for _, s in changed):
            return {NOBODY}
        people |= {person_of(db, account) or NOBODY for account, _ in changed}
    return people
