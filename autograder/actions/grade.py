"""Grade a batch, or regrade the record. Light to import, so that the workers start first."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.account import account_name
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.grading.pool_options import Workers

if TYPE_CHECKING:
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.grades import Grade, Term
    from autograder.gradebook.moves import Move, Review
    from autograder.grading.pool import Pool

FAILED_REGRADE = "The grader failed on a regrade, so the earlier score stands. Run it again."
MISPLACED = (
    "This is another assignment's download, so its hand-ins were discarded from {}. "
    "`autograder history` shows them."
)


@dataclass
class Batch:
    """What a run did, and the whole class's grades after it."""

    # How many submissions the paths held, by source, and how many attempts were graded.
    found: dict[str, int] = field(default_factory=dict)
    graded: int = 0
    notes: list[str] = field(default_factory=list)
    # The moves that needed approval.
    waiting: "list[Move]" = field(default_factory=list)
    grades: "list[Grade]" = field(default_factory=list)
    # The accounts of those who are taking the quiz now.
    sitting: set[str] = field(default_factory=set)


def grade_batch(
    course: Course,
    assignment: Assignment,
    paths: Sequence[Path],
    out: Path,
    *,
    workers: Workers,
    by: str = "",
    progress: Callable[[int, int], None] = lambda done, total: None,
    moved_before: "Callable[[Review], None]" = lambda review: None,
    approve: "Callable[[list[Move]], bool]" = lambda moves: False,
    moved: "Callable[[Gradebook, Course, list[Move], Term], None]" = lambda *_: None,
) -> Batch:
    """Record what is in `paths`, grade all that today's checks have not, and write the views.

    With no paths, that is a regrade. `moved_before` hears of moves from before it began, `approve`
    is asked about the moves that nobody asked for, and `moved` hears of the rest.
    """
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist. Name a notebook, a folder or an LMS's zip.")
        if path.resolve() == out.resolve():
            raise UserError(f"{path} is also the output folder. Choose another with --out.")
    with ExitStack() as stack:

        @cache
        def pool() -> "Pool":
            return stack.enter_context(workers.start(course, [out, *paths], first=assignment.id))

        was_graded = (out / assignment.id).exists()
        # A first run and a regrade all but surely need workers, which warm up during the imports.
        if (paths and not was_graded) or (was_graded and not paths):
            out.mkdir(mode=0o700, parents=True, exist_ok=True)  # The probe looks for it.
            pool()

        from autograder.actions.grade_attempts import grade_attempts
        from autograder.actions.take_in import discard_if_misplaced, take_in
        from autograder.gradebook import moves
        from autograder.gradebook.attempts import digest, newest_id
        from autograder.gradebook.database import Gradebook
        from autograder.gradebook.location import remember_course
        from autograder.gradebook.results import failed_regrades
        from autograder.gradebook.sittings import accounts_in_mid_quiz
        from autograder.grading.fingerprint import fingerprint
        from autograder.reports.views import refresh_views, views_meanwhile

        batch, checks = Batch(), fingerprint(course, assignment, workers.unconfined)
        book = stack.enter_context(Gradebook(out, create=bool(paths)))
        remember_course(out, course.root)
        moved_before(before := moves.review(book, course))
        with book.reading() as db:
            newest = newest_id(db)
        if paths:
            batch.found = take_in(book, course, assignment, paths, batch.notes.append)
        with views_meanwhile(book, course, assignment) as catch_up:
            batch.graded = grade_attempts(book, assignment, checks, pool, progress, catch_up)
        by, ids = by or account_name(), [assignment.id]
        if discard_if_misplaced(book, assignment, newest, sum(batch.found.values()), by):
            batch.notes.append(MISPLACED.format(assignment.id))
        with book.reading() as db:
            failed = failed_regrades(db, assignment.id, checks)
            batch.sitting = accounts_in_mid_quiz(db, assignment.id)
        batch.notes += [f"{student}: {FAILED_REGRADE}" for student in failed]
        moves.propose(book, course, assignment, checks)
        term = moves.review(book, course, by=by, cause="grading").term
        if any(grade.waits for grade in term[assignment.id]):
            batch.waiting = moves.waiting_moves(book, course, ids)
            if approve(batch.waiting):
                moves.approve(book, course, ids, by, digest(batch.waiting))
                term = moves.review(book, course, by=by, cause="a regrade").term
        moved(book, course, moves.moves_between(before.term, term), term)
        batch.grades = term[assignment.id]
        (out / assignment.id).mkdir(mode=0o700, exist_ok=True)
        refresh_views(book, course)
        return batch
