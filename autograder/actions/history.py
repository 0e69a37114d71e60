"""Everything on record about one student's assignment."""

from collections.abc import Iterator
from datetime import datetime

from autograder.course.layout import Assignment, Course
from autograder.gradebook import history_rows
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import Grade
from autograder.grading.fingerprint import UNCONFINED
from autograder.intake.submission import PAPER

Event = tuple[datetime, str]


def history_of(
    book: Gradebook, course: Course, assignment: Assignment, grade: Grade
) -> list[Event]:
    record = grade.record
    numbers = {attempt.id: number for number, attempt in enumerate(record.attempts, 1)}
    with book.reading() as db:
        graded = history_rows.all_results(db, numbers)
        answers = {pair for row in graded for pair in row.answers.items()}
        marks = history_rows.all_marks(db, assignment.id, {key for _, key in answers})
        moves = history_rows.all_moves(db, assignment.id, record.owner_keys)
        changes = history_rows.all_roster_changes(db, record.person.id) if record.person else []
    events = [*_attempts(course, grade), *_decisions(course, grade, numbers)]
    states = {attempt.proposed_id: " (waits for approval)" for attempt in record.attempts}
    states[grade.attempt.result_id if grade.attempt else None] = " (counts)"
    for row in graded:
        checks = row.fingerprint[:8] + ", unconfined" * row.fingerprint.endswith(UNCONFINED)
        score = row.status if row.score is None else f"{row.score:g}"
        text = f"attempt {numbers[row.attempt_id]} by checks {checks}: {score}"
        events.append((row.graded_at, text + states.get(row.id, "")))
    hand_ins = {"", *(attempt.student for attempt in record.attempts)}
    events += [
        (mark.made_at, f"{mark.author}: {mark.question} mark {given}")
        for mark in marks
        if (mark.question, mark.answer) in answers and mark.student in hand_ins
        for given in ["undone." if mark.withdrawn else f"{mark.points:g}. {mark.comment}"]
    ]
    events += [(row.made_at, f"{row.author}: {row.what}.") for row in changes]
    for row in moves:
        why = ", ".join(filter(None, (row.cause, row.author)))
        events.append((row.made_at, f"total {row.what}" + (f" [{why}]" if why else "")))
    return sorted(events)


def _attempts(course: Course, grade: Grade) -> Iterator[Event]:
    record = grade.record
    for number, attempt in enumerate(record.attempts, 1):
        time = record.time_of(attempt)
        handed = f", handed in {course.settings.local(time):%F %R}" if time else ""
        is_copy = attempt.source == PAPER and attempt in map(record.corrected, record.attempts)
        discarded = "" if attempt in record.kept else " (replaced)" if is_copy else " (discarded)"
        yield attempt.received_at, f"attempt {number}: {attempt.entry}{handed}{discarded}"


def _decisions(course: Course, grade: Grade, numbers: dict[int, int]) -> Iterator[Event]:
    for made in grade.record.decisions:
        subject = made.question or "total" * (made.kind == "override")
        if made.kind in ("choice", "discard"):
            subject = f"of attempt {numbers[made.attempt_id]}" if made.attempt_id in numbers else ""
        value = "" if made.points is None else f"{made.points:g}"
        value = f"{course.settings.local(made.moment):%F %R}" if made.moment else value
        value += " minutes" * (made.kind == "extra_time")
        kind = made.kind.replace("_", " ")
        words = filter(None, (kind, subject, "withdrawn" if made.withdrawn else value))
        yield made.made_at, f"{made.author}: {' '.join(words)}. {made.reason}"
