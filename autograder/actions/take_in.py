"""Put the submissions in a download, a folder or a sheet of answers on record."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.accounts import WEB
from autograder.gradebook.attempts import (
    Novelty,
    first_places,
    read_attempts,
    save_attempts,
)
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import discard_of, save_decisions
from autograder.gradebook.people import dropped_ids
from autograder.gradebook.results import load_result
from autograder.gradebook.roster import all_ids, canvas_ids
from autograder.intake.collect import collect
from autograder.intake.download_formats import ClassContext
from autograder.intake.submission import Origin, Submission

# A transaction for each row would cost more than the grading.
CHUNK_SUBMISSIONS = 200
CHUNK_BYTES = 16 << 20
# Fewer hand-ins of another assignment may be the students' own mistakes.
FEWEST_MISPLACED = 3
NOTES: dict[Novelty, str] = {
    "older": "this download is older than one that was graded, so it gives an earlier attempt. "
    "To make that count, use `autograder choose`.",
    "restored": "an earlier version came in again, and is now the last.",
    "repeated": "this was handed in before, and a later attempt counts. "
    "To go back to it, use `autograder choose`.",
}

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
            novelties = save_attempts(db, assignment.id, chunk)
        for (submission, origin), novelty in zip(chunk, novelties, strict=True):
            found[origin.source] += 1
            if novelty == "new":
                new.add(submission.student)
            elif novelty in NOTES:
                note(f"{submission.student}: {NOTES[novelty]}")
    if not found:
        raise UserError(
            f"There are no submissions in {', '.join(map(str, paths))}. "
            "Name .ipynb or .py files, a folder of them, or an LMS's download."
        )
    with book.reading() as db:
        for student in sorted(new & dropped_ids(db, assignment.id)):
            note(f"{student}: dropped from the roster, so this hand-in does not count.")
    return found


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
        why = "It came in another assignment's download."
        save_decisions(db, [discard_of(assignment.id, a.student, a.id, why, by) for a in new])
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
