"""Grade the attempts on record, and save the results as they come."""

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from autograder.course.layout import Assignment
from autograder.gradebook.database import Gradebook
from autograder.gradebook.results import load_for_grading, save_results, ungraded_ids
from autograder.gradebook.uploads import discard_blank, ungraded_uploads
from autograder.grading.result import Result
from autograder.intake.submission import Submission

if TYPE_CHECKING:
    from autograder.grading.pool import Pool

# A transaction for each result would cost more than the grading.
SAVE_EVERY_SECONDS = 0.5


def grade_attempts(
    book: Gradebook,
    assignment: Assignment,
    checks: str,
    pool: "Callable[[], Pool]",
    progress: Callable[[int, int], None],
    saved: Callable[[], None] = lambda: None,
) -> int:
    """Grade each attempt that has no result from `checks`. With none, no worker is started."""
    with book.reading() as db:
        waiting = ungraded_ids(db, assignment.id, checks)
        uploads = ungraded_uploads(db, assignment.id)
    if not waiting:
        return 0
    in_flight: dict[int, int] = {}

    def submissions() -> Iterator[Submission]:
        for attempt_id in waiting:
            with book.reading() as db:
                submission = load_for_grading(db, attempt_id)
            in_flight[id(submission)] = attempt_id
            yield submission

    finished: list[tuple[int, Result]] = []

    def save() -> None:
        if finished:
            with book.writing() as db:
                save_results(db, checks, finished)
                finished.clear()

    progress(0, len(waiting))
    saved_at = time.monotonic()
    try:
        results = pool().grade(assignment.id, submissions(), lull=save)
        for done, (submission, result) in enumerate(results, 1):
            finished.append((attempt_id := in_flight.pop(id(submission)), result))
            if attempt_id in uploads:
                _discard_if_blank(book, assignment, attempt_id, submission, result)
            if time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                save()
                saved()
                saved_at = time.monotonic()
            progress(done, len(waiting))
    finally:
        save()
    return len(waiting)


def _discard_if_blank(
    book: Gradebook, assignment: Assignment, attempt_id: int, submission: Submission, result: Result
) -> None:
    """As the server would have. Few runs meet an upload, and this is slow to import."""
    from autograder.actions.upload import holds_no_answers

    if holds_no_answers(assignment, submission, result):
        with book.writing() as db:
            discard_blank(db, assignment.id, attempt_id)
