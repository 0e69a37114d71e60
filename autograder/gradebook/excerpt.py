"""One student's grades, by the same code as the class's, in time that ignores the class's size."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Select, event, select

from autograder.course.layout import Assignment, Course
from autograder.gradebook import schema
from autograder.gradebook.accounts import accounts_of
from autograder.gradebook.grades import Grade, read_grades
from autograder.gradebook.roster import name_key


def read_own_grades(
    db: Connection,
    course: Course,
    assignments: Collection[Assignment],
    person_id: int,
    other_ids: Collection[str],
) -> list[Grade]:
    """`other_ids` are on the person's hand-ins that did not come through the server."""
    team = _with_teammates(db, person_id)
    with _narrowed(db, course, team, {*accounts_of(db, team), *other_ids}):
        return [
            grade
            for assignment in assignments
            for grade in read_grades(db, course, assignment)
            if grade.dossier.person and grade.dossier.person.id == person_id
        ]


def _with_teammates(db: Connection, person_id: int) -> list[int]:
    member, group = schema.memberships.c.person_id, schema.memberships.c.group_name
    own = {name_key(name) for name in db.scalars(select(group).where(member == person_id)) if name}
    if not own:
        return [person_id]
    spellings = [name for name in db.scalars(select(group).distinct()) if name_key(name) in own]
    return list(db.scalars(select(member).where(group.in_(spellings)).distinct()))


@contextmanager
def _narrowed(db: Connection, course: Course, team: list[int], ids: set[str]) -> Iterator[None]:
    """Meanwhile, a query of one of these tables sees only the rows that concern the team."""
    attempt, result, decision = schema.attempts.c, schema.results.c, schema.decisions.c
    theirs = attempt.assignment.in_(course.settings.assignments) & attempt.student.in_(ids)
    their_results = result.attempt_id.in_(db.scalars(select(attempt.id).where(theirs)).all())
    answers = db.scalars(select(result.answer).where(their_results)).all()
    conditions = {
        schema.people: schema.people.c.id.in_(team),
        schema.aliases: schema.aliases.c.person_id.in_(team),
        schema.memberships: schema.memberships.c.person_id.in_(team),
        schema.attempts: attempt.student.in_(ids),
        schema.results: their_results,
        schema.marks: schema.marks.c.answer.in_(answers),
        schema.decisions: decision.student.in_(ids) | decision.person_id.in_(team),
    }

    def narrow(_: Connection, query: Any, many: Any, one: Any, options: Any) -> Any:
        if isinstance(query, Select):
            table: Any = getattr(query.selected_columns[0], "table", None)
            query = query.where(conditions[table]) if table in conditions else query
        return query, many, one

    event.listen(db, "before_execute", narrow, retval=True)
    try:
        yield
    finally:
        event.remove(db, "before_execute", narrow)
