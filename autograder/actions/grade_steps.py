"""The two halves of grading: put submissions on record, then grade from the record."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.accounts import WEB
from autograder.gradebook.attempts import (
    first_places,
    newest_id,
    read_attempts,
    record,
)
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Decision, save_decisions
from autograder.gradebook.people import dropped_ids
from autograder.gradebook.results import load_for_grading, load_result, save_results, ungraded
from autograder.gradebook.roster import all_ids, canvas_ids
from autograder.grading.result import Result
from autograder.intake.collect import collect
from autograder.intake.download_formats import ClassContext
from autograder.intake.submission import Origin, Submission

if TYPE_CHECKING:
    from autograder.grading.pool import Pool

# A transaction for each row would cost more than the grading.
CHUNK_SUBMISSIONS = 200
CHUNK_BYTES = 16 << 20
SAVE_EVERY_SECONDS = 0.5
# Fewer hand-ins of another assignment may be the students' own mistakes.
FEWEST_MISPLACED = 3

HandIn = tuple[Submission, Origin]


def _hand_ins(
    book: Gradebook,
    course: Course,
    assignment: Assignment,
    paths: Sequence[Path],
    note: Callable[[str], None],
) -> Iterable[HandIn]:
    if assignment.settings.quiz:
        from autograder.actions.answer_sheet import read_sheets

        return read_sheets(book, course, assignment, paths, note)
    with book.reading() as db:
        known = canvas_ids(db), all_ids(db), first_places(db, assignment.id)
    imported = assignment.sources.glob("*.*") if assignment.settings.imported else ()
    given = {path.name for path in (*assignment.files, *imported)} - {assignment.handout.name}
    context = ClassContext(assignment.id, course.settings.zone, *known, given)
    return collect(paths, context, skip=book.folder, note=note)


def take_in(
    book: Gradebook,
    course: Course,
    assignment: Assignment,
    paths: Sequence[Path],
    note: Callable[[str], None],
) -> dict[str, int]:
    """Store what is new in `paths`. Returns how many submissions they hold, by source."""
    found: Counter[str] = Counter()
    new = set()
    for chunk in _chunks(_hand_ins(book, course, assignment, paths, note)):
        with book.writing() as db:
            novelties = record(db, assignment.id, chunk)
        for (submission, origin), novelty in zip(chunk, novelties, strict=True):
            found[origin.source] += 1
            if novelty == "new":
                new.add(submission.student)
            elif novelty == "older":
                note(
                    f"{submission.student}: this download is older than one that was graded, so "
                    "it gives an earlier attempt. To make that count, use `autograder choose`."
                )
            elif novelty == "restored":
                note(
                    f"{submission.student}: an earlier version came in again, and is now the last."
                )
            elif novelty == "repeated":
                note(
                    f"{submission.student}: this was handed in before, and a later attempt counts. "
                    "To go back to it, use `autograder choose`."
                )
    if not found:
        raise UserError(
            f"There are no submissions in {', '.join(map(str, paths))}. "
            "Name .ipynb or .py files, a folder of them, or an LMS's download."
        )
    with book.reading() as db:
        for student in sorted(new & dropped_ids(db, assignment.id)):
            note(f"{student}: dropped from the roster, so this hand-in does not count.")
    return found


def last_attempt(book: Gradebook) -> int:
    with book.reading() as db:
        return newest_id(db)


def discard_if_misplaced(
    book: Gradebook, assignment: Assignment, after: int, hand_ins: int, by: str
) -> bool:
    """Discard another assignment's download, or it would be everyone's last attempt."""
    if hand_ins < FEWEST_MISPLACED:
        return False
    with book.writing() as db:
        # A student may have handed in on the site meanwhile.
        new = [a for a in read_attempts(db, assignment.id) if a.id > after and a.source != WEB]
        if any(each.score is not None for each in new):
            return False
        unreadable = (load_result(db, a.result_id) for a in new if a.status == "unreadable")
        if 2 * sum(result.is_other_assignment for result in unreadable) <= hand_ins:
            return False
        discards = [
            Decision(
                assignment=assignment.id,
                kind="discard",
                student=each.student,
                question=str(each.id),
                attempt_id=each.id,
                reason="It came in another assignment's download.",
                author=by,
            )
            for each in new
        ]
        save_decisions(db, discards)
    return True


def _chunks(hand_ins: Iterable[HandIn]) -> Iterator[list[HandIn]]:
    chunk, size = [], 0
    for hand_in in hand_ins:
        chunk.append(hand_in)
        size += sum(len(file.data) for file in hand_in[0].files)
        if len(chunk) >= CHUNK_SUBMISSIONS or size >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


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
        due = ungraded(db, assignment.id, checks)
    if not due:
        return 0
    in_flight: dict[int, int] = {}

    def submissions() -> Iterator[Submission]:
        for attempt_id in due:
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

    progress(0, len(due))
    saved_at = time.monotonic()
    try:
        results = pool().grade(assignment.id, submissions(), lull=save)
        for done, (submission, result) in enumerate(results, 1):
            finished.append((in_flight.pop(id(submission)), result))
            if time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                save()
                saved()
                saved_at = time.monotonic()
            progress(done, len(due))
    finally:
        save()
    return len(due)
