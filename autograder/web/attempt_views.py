"""One student's attempts, with their receipts, feedback and files, for them and for staff alike."""

import functools
import threading
from dataclasses import dataclass
from typing import NamedTuple

from fastapi import HTTPException
from fastapi.responses import Response
from markupsafe import Markup

from autograder.actions.upload import Contents, contents_of
from autograder.course.layout import Assignment
from autograder.gradebook.attempts import Attempt, load_submission
from autograder.gradebook.decisions import mark_for, read_marks
from autograder.gradebook.grades import Grade
from autograder.gradebook.results import load_result
from autograder.gradebook.uploads import NO_ANSWERS
from autograder.grading.result import Result
from autograder.reports.feedback import feedback_page
from autograder.reports.hand_marks import hand_mark, hand_marks
from autograder.reports.shown_grade import as_counted
from autograder.web.classroom import Classroom
from autograder.web.rendering import download
from autograder.web.site import Site

ONLY_ONE_IS_MARKED = "Only the attempt that counts is marked."
# One file is parsed at a time, which bounds the memory that odd ones can take.
parsing = threading.Lock()


class NumberedAttempt(NamedTuple):
    attempt: Attempt
    # Among those that use an attempt. 0 for the others, with why not.
    number: int
    why_not: str = ""

    @property
    def title(self) -> str:
        return f"Attempt {self.number}" if self.number else "Not counted"


def numbered_attempts(grade: Grade) -> list[NumberedAttempt]:
    """In the order of their arrival."""
    record = grade.record
    used = [each.id for each in record.kept if each.status in (None, "graded")]
    discards, found = record.in_force("discard"), []
    for attempt in record.attempts:
        if attempt.id in used:
            found.append(NumberedAttempt(attempt, used.index(attempt.id) + 1))
        elif made := discards.get(str(attempt.id)):
            why = "No answers" if made.reason == NO_ANSWERS else "Set aside by the staff"
            found.append(NumberedAttempt(attempt, 0, why))
        elif attempt not in record.kept:
            found.append(NumberedAttempt(attempt, 0, "Replaced by a later copy"))
        else:
            why = "Not readable" if attempt.status == "unreadable" else "The grader failed"
            found.append(NumberedAttempt(attempt, 0, why))
    return found


def find_attempt(grade: Grade, attempt_id: int) -> NumberedAttempt:
    for upload in numbered_attempts(grade):
        if upload.attempt.id == attempt_id:
            return upload
    raise HTTPException(404)


@dataclass(frozen=True)
class ScoreChanges:
    """The checks' points for each question that moved since the attempt before."""

    since: NumberedAttempt
    better: list[tuple[str, float, float]]
    worse: list[tuple[str, float, float]]


def score_changes(grade: Grade, upload: NumberedAttempt) -> ScoreChanges | None:
    earlier = [
        u for u in numbered_attempts(grade) if 0 < u.number < upload.number and u.attempt.scores
    ]
    if not (earlier and upload.attempt.scores):
        return None
    since = max(earlier, key=lambda each: each.number)
    was = since.attempt.scores or {}
    # A choice keeps the points of its first answer.
    free = was.keys() - {name for each in earlier for name in each.attempt.choices or ()}
    both = [(name, was[name], now) for name, now in upload.attempt.scores.items() if name in free]
    return ScoreChanges(since, [m for m in both if m[2] > m[1]], [m for m in both if m[2] < m[1]])


@functools.lru_cache(maxsize=1024)
def _contents(classroom: Classroom, assignment_id: str, attempt_id: int) -> Contents:
    with classroom.book.reading() as db:
        submission = load_submission(db, attempt_id)
    with parsing:
        course = classroom.course
        return contents_of(course, course.assignment(assignment_id), submission)


def receipt_of(site: Site, assignment: Assignment, attempt: Attempt) -> Contents:
    if assignment.settings.quiz:
        return Contents([], {}, [])
    return _contents(site.classroom, assignment.id, attempt.id)


def feedback_on(
    site: Site, assignment: Assignment, grade: Grade, attempt: Attempt
) -> tuple[Result, Markup]:
    """The feedback page from its first section on. The site gives the grade in its own way."""
    with site.book.reading() as db:
        result = load_result(db, attempt.result_id)
        marks = read_marks(db, assignment.id, [*(attempt.answers or {}).values(), attempt.digest])
    if attempt == grade.attempt:
        result, theirs = as_counted(result, assignment, grade), hand_marks(assignment, grade)
    else:
        theirs = [
            hand_mark(assignment, question, mark)
            if (mark := mark_for(marks, attempt, question))
            else hand_mark(assignment, question, None)._replace(note=ONLY_ONE_IS_MARKED)
            for question in assignment.settings.by_hand
        ]
    _, start, rest = feedback_page(site.course, result, marks=theirs).partition("<h2>")
    return result, Markup(start + rest.rpartition("</main>")[0])


def file_of(site: Site, grade: Grade, attempt_id: int, number: int) -> Response:
    with site.book.reading() as db:
        files = load_submission(db, find_attempt(grade, attempt_id).attempt.id).files
    if not 0 <= number < len(files):
        raise HTTPException(404)
    return download(files[number].name, files[number].data)
