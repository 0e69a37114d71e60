"""`grade` and `regrade`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.context import course_for
from autograder.cli.move_messages import say_found, say_moved, say_removed, say_waiting
from autograder.cli.options import (
    DEFAULT_OUT,
    ApplyOption,
    AssignmentId,
    ClusterOption,
    CourseOption,
    JobsOption,
    OutOption,
    UnconfinedOption,
)
from autograder.cli.printing import progress_bar, say, say_cases, with_out
from autograder.grading.pool_options import Workers
from autograder.intake.submission import PAPER
from autograder.words import MAX_NAMES, count

if TYPE_CHECKING:
    from autograder.actions.grade import Batch
    from autograder.course.layout import Assignment, Course
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.grades import Term
    from autograder.gradebook.moves import Move, Review

Paths = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATH...",
        help="Notebooks, scripts, folders, an LMS's download, or a quiz's answers.",
    ),
]


def grade(
    assignment: AssignmentId,
    paths: Paths,
    out: OutOption = DEFAULT_OUT,
    jobs: JobsOption = None,
    course: CourseOption = None,
    unconfined: UnconfinedOption = False,
    cluster: ClusterOption = "",
    apply: ApplyOption = False,
) -> None:
    """Grade a class's submissions. A second run grades only what changed."""
    _run(assignment, paths, out, course, Workers(jobs, unconfined, cluster), apply)


def regrade(
    assignment: AssignmentId,
    apply: ApplyOption = False,
    out: OutOption = DEFAULT_OUT,
    jobs: JobsOption = None,
    course: CourseOption = None,
    unconfined: UnconfinedOption = False,
    cluster: ClusterOption = "",
) -> None:
    """Show whose score today's checks would move, before any does."""
    _run(assignment, [], out, course, Workers(jobs, unconfined, cluster), apply)


def _run(
    name: str,
    paths: Sequence[Path],
    out: Path,
    folder: Path | None,
    workers: Workers,
    apply: bool,
) -> None:
    from autograder.actions.grade import grade_batch

    shown: dict[str, Move] = {}
    applied: list[Move] = []

    def moved_before(review: "Review") -> None:
        # This assignment's are shown after grading, when it is known where they end up.
        elsewhere = [m for m in review.moves if m.assignment != name or not m.waits_for]
        others = {id: grades for id, grades in review.term.items() if id != name}
        say_found(review._replace(term=others, moves=elsewhere), out)

    def approve(moves: "list[Move]") -> bool:
        say_waiting(moves)
        if approved := apply or (sys.stdin.isatty() and typer.confirm("Apply them?")):
            say("\nApplied. The earlier results stay on record.")
            applied.extend(moves)
        else:
            say(with_out(f"\nThese grades are held. To apply: `autograder approve {name}`", out))
        shown.update((move.student, move) for move in moves)
        return approved

    def moved(book: "Gradebook", course: "Course", moves: "list[Move]", term: "Term") -> None:
        # The approved moves are above, and the summary says enough of a class's first totals.
        own = [move for move in moves if move.assignment == name]
        firsts = [move for move in own if move.before.points is None]
        old_news = [move for move in own if _is_covered(move, shown.get(move.student))]
        old_news += firsts if len(firsts) > MAX_NAMES else []
        say_removed(book, course)
        say_moved(book, course, [*moves, *applied], term, unsaid=[*old_news, *applied])
        if not (paths or moves or shown):
            say("No score moves.")

    course = course_for(out, folder)
    assignment = course.assignment(name)
    try:
        with progress_bar() as progress:
            batch = grade_batch(
                *(course, assignment, paths, out),
                workers=workers,
                progress=progress,
                moved_before=moved_before,
                approve=approve,
                moved=moved,
            )
    except KeyboardInterrupt:
        say("\nStopped. What was graded is saved: run the command again to finish.")
        raise
    summarise(batch, assignment, out)
    if assignment.settings.quiz and not paths:
        _update_key(course, assignment, out)


def _update_key(course: "Course", assignment: "Assignment", out: Path) -> None:
    from autograder.actions.print_quiz import update_key
    from autograder.gradebook.database import Gradebook

    with Gradebook(out) as book:
        if path := update_key(book, course, assignment):
            say(f"{path} now holds the corrected key.")


def _is_covered(move: "Move", waiting: "Move | None") -> bool:
    """Whether this move was shown already, as one that waited for approval."""
    from autograder.gradebook.moves import REGRADE

    if waiting is None or waiting.after.differs(move.after):
        return False
    return waiting.waits_for != REGRADE or not waiting.before.differs(move.before)


def summarise(batch: "Batch", assignment: "Assignment", out: Path) -> None:
    from autograder.gradebook.next_steps import lms_name
    from autograder.gradebook.quiz_access import status_in_words

    for source, number in batch.found.items():
        kind = "" if source == "files" else f" from {lms_name(source)}"
        kind = " on paper" if source == PAPER else kind
        say(f"Read {count(number, 'submission')}{kind}.")
    states = [status_in_words(grade, batch.sitting) for grade in batch.grades]
    statuses = Counter(states)
    scores = [grade.automatic for grade in batch.grades if grade.automatic is not None]
    mean = f" Mean {sum(scores) / len(scores):.1f} of {assignment.max_score:g}." if scores else ""
    say(f"Graded {batch.graded:,} now." if batch.graded else "Nothing new to grade.")
    if statuses:
        say(f"{assignment.id}: {', '.join(f'{n:,} {s}' for s, n in statuses.most_common())}.{mean}")
    cases = [
        (grade.student, line if grade.status == "graded" else f"No score. {line}")
        for grade in batch.grades
        for line in grade.holds + grade.attention
        if line != grade.waits
    ]
    missing = (g for g, state in zip(batch.grades, states, strict=True) if state == "missing")
    cases += [(grade.student, "Nothing handed in.") for grade in missing]
    say_cases("Needs your attention:", ((who, with_out(s, out)) for who, s in cases), MAX_NAMES)
    if batch.notes:
        say("\n" + "\n".join(batch.notes))
    say(f"\nGrades:   {out / assignment.id / 'grades.csv'}")
    say(f"Feedback: {out / assignment.id / 'feedback'}")
    if unmarked := sum(g.status == "graded" and g.total() is None for g in batch.grades):
        command = with_out(f"`autograder marking start {assignment.id}`", out).strip("`")
        say(f"Next:     {command}  ({count(unmarked, 'student')} to mark)")
