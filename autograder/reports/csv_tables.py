"""The spreadsheets: an assignment's `grades.csv`, and the term's `totals.csv`."""

from collections.abc import Iterable, Sequence

from autograder.course.layout import Assignment, Course
from autograder.gradebook.decisions import WRITTEN
from autograder.gradebook.grades import Grade, Term
from autograder.reports.spreadsheet import as_csv, as_number, as_text

BEFORE_QUESTIONS = ("student", "name", "status")
AFTER_QUESTIONS = (
    *("score", "max_score", "written", "late_penalty", "total", "submitted_at"),
    *("days_late", "slip_days", "attention", "person"),
)
BEFORE_ASSIGNMENTS = ("person", "name")
AFTER_ASSIGNMENTS = ("total", "out_of", "slip_days_left", "not_final")


def grades_table(course: Course, assignment: Assignment, grades: list[Grade]) -> bytes:
    by_hand = [] if [*assignment.settings.by_hand] == [WRITTEN] else [*assignment.settings.by_hand]
    fixed = (*BEFORE_QUESTIONS, *AFTER_QUESTIONS)
    header = [*BEFORE_QUESTIONS, *_apart(assignment.points, fixed, "question"), *AFTER_QUESTIONS]
    rows: list[Sequence[object]] = [header + _apart(by_hand, fixed, "question")]
    for grade in grades:
        numbers = [grade.scores.get(question) for question in assignment.points]
        numbers += grade.automatic, assignment.max_score, grade.written, grade.penalty
        time = grade.submitted_at and course.settings.local(grade.submitted_at)
        unconfined = ["Graded with --unconfined."] if grade.is_unconfined else []
        rows.append(
            [
                *(as_text(grade.student), as_text(grade.name), grade.status),
                *map(as_number, [*numbers, grade.total()]),
                *(time and time.isoformat(" ", "seconds"), grade.days_late, grade.slip_days),
                as_text(" ".join(grade.holds + grade.attention + unconfined).replace("\0", "")),
                as_text(grade.person),
                *(as_number(grade.by_hand[q].points if grade.by_hand else None) for q in by_hand),
            ]
        )
    return as_csv(rows)


def totals_table(course: Course, term: Term) -> bytes:
    """A row for each person, and one for each hand-in that matches nobody."""
    people: dict[tuple[str, str], dict[str, Grade]] = {}
    for id, grades in term.items():
        for grade in grades:
            # Ids that the roster does not know may be different people's in each assignment.
            who = (grade.person, "") if grade.person else (grade.student, id)
            people.setdefault(who, {})[id] = grade
    fixed = (*BEFORE_ASSIGNMENTS, *AFTER_ASSIGNMENTS)
    rows: list[Sequence[object]] = [
        [*BEFORE_ASSIGNMENTS, *_apart(term, fixed, "assignment"), *AFTER_ASSIGNMENTS]
    ]
    begun = {id for id, grades in term.items() if any(g.attempt or g.overrides for g in grades)}
    for (label, _), theirs in sorted(people.items()):
        totals = {id: grade.total() for id, grade in theirs.items()}
        excused = {id for id, grade in theirs.items() if grade.status == "excused"}
        out_of = sum(course.settings.assignments[id].total for id in begun - excused)
        doubts = (f"{id}: {why}" for id, grade in theirs.items() if (why := why_not_final(grade)))
        rows.append(
            [
                as_text(label),
                as_text(next((grade.name for grade in theirs.values() if grade.name), "")),
                *("excused" if id in excused else as_number(totals.get(id)) for id in term),
                as_number(sum(total or 0 for total in totals.values())),
                as_number(out_of),
                course.settings.late.slip_days - sum(grade.slip_days for grade in theirs.values()),
                "; ".join(doubts),
            ]
        )
    return as_csv(rows)


def why_not_final(grade: Grade) -> str:
    if grade.holds:
        return "held"
    if grade.total() is not None or grade.status in ("missing", "excused"):
        return ""
    return "unmarked" if grade.status == "graded" else "no score"


def _apart(ids: Iterable[str], fixed: Sequence[str], kind: str) -> list[str]:
    """No id holds a colon, so the column of a question called `total` clashes with no other."""
    return [f"{kind}:{id}" if id in fixed else id for id in ids]
