"""`override`, `extend`, `excuse`, `submitted`, `choose`, `discard`, `history`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.context import open_to_change, open_to_read, reporting
from autograder.cli.options import DEFAULT_OUT, AssignmentId, ByOption, CourseOption, OutOption
from autograder.cli.printing import say, say_cases
from autograder.errors import UserError
from autograder.words import MAX_NAMES, count

if TYPE_CHECKING:
    from autograder.actions.decide import Decider
    from autograder.gradebook.grades import Grade

commands = typer.Typer()
PANEL = "For one student"

WHO = "The id on the hand-in, or one on the roster."
NUMBER = "As `history` numbers them."
Student = Annotated[str, typer.Argument(help=WHO)]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="For the record. Students never see it.")]
Withdraw = Annotated[bool, typer.Option("--withdraw", help="Take the decision back.")]
WHEN = 'In the course\'s time zone: "2027-03-02 23:59".'


@commands.command(rich_help_panel=PANEL)
def override(
    assignment: AssignmentId,
    student: Student,
    by: ByOption,
    points: Annotated[float | None, typer.Argument()] = None,
    question: Annotated[
        str, typer.Option(metavar="ID", help="A question. Default: the total, after any penalty.")
    ] = "",
    reason: Reason = "",
    withdraw: Withdraw = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Set a student's total, or one question's points. A regrade leaves it alone."""
    if withdraw == (points is not None):
        raise UserError("Give either the points or --withdraw.")
    with _decider(assignment, student, by, reason, out, course, "an override") as decider:
        decider.override(question, points)


@commands.command(rich_help_panel=PANEL)
def extend(
    assignment: AssignmentId,
    student: Student,
    by: ByOption,
    until: Annotated[str | None, typer.Argument(help=WHEN)] = None,
    minutes: Annotated[
        float | None,
        typer.Option(metavar="N", help="Extra time on a quiz's limit. 0 takes it back."),
    ] = None,
    reason: Reason = "",
    withdraw: Withdraw = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Give a student another deadline, or more time for a quiz."""
    if withdraw == (until is not None or minutes is not None):
        raise UserError("Give either the new deadline or --withdraw. A quiz also takes --minutes.")
    with _decider(assignment, student, by, reason, out, course, "an extension") as decider:
        if withdraw or until is not None:
            decider.extend(until)
        if minutes is not None:
            was = decider.grade.record.extra_minutes
            decider.give_extra_time(minutes or None)
            instead = f" in all, in place of {was:g}" if was else ""
            say(f"{decider.grade.student} has {minutes:g} extra minutes{instead}.")


@commands.command(rich_help_panel=PANEL)
def excuse(
    assignment: AssignmentId,
    student: Student,
    by: ByOption,
    reason: Reason = "",
    withdraw: Withdraw = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Excuse a student from an assignment."""
    with _decider(assignment, student, by, reason, out, course, "an excuse") as decider:
        decider.excuse(not withdraw)


@commands.command(rich_help_panel=PANEL)
def submitted(
    assignment: AssignmentId,
    by: ByOption,
    student: Annotated[str | None, typer.Argument(help=WHO)] = None,
    time: Annotated[str | None, typer.Argument(help=WHEN)] = None,
    sheet: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="A CSV with the columns id and submitted."),
    ] = None,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Say when work was handed in, where the download does not."""
    if student and time and not sheet:
        with _decider(assignment, student, by, "", out, course, "a hand-in time") as decider:
            decider.submitted(time)
        return
    if student or not sheet:
        raise UserError("Give either a student and a time, or --from FILE.")
    from autograder.actions.time_sheet import give_times

    with open_to_change(out, course, by=by, cause="a hand-in time") as (book, loaded):
        given, passed_over = give_times(book, loaded, loaded.assignment(assignment), sheet, by)
        say(f"Gave {count(given, 'time')}.")
        say_cases("Passed over:", passed_over, MAX_NAMES)


@commands.command(rich_help_panel=PANEL)
def choose(
    assignment: AssignmentId,
    student: Student,
    by: ByOption,
    attempt: Annotated[int | None, typer.Argument(help=NUMBER)] = None,
    reason: Reason = "",
    withdraw: Withdraw = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Choose which of a student's attempts counts."""
    if withdraw == (attempt is not None):
        raise UserError("Give either the attempt's number or --withdraw.")
    with _decider(assignment, student, by, reason, out, course, "a choice of attempt") as decider:
        decider.choose(attempt)


@commands.command(rich_help_panel=PANEL)
def discard(
    assignment: AssignmentId,
    student: Student,
    attempt: Annotated[int, typer.Argument(help=NUMBER)],
    by: ByOption,
    reason: Reason = "",
    withdraw: Withdraw = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Set an attempt aside. It stays on record, and counts for nothing."""
    with _decider(assignment, student, by, reason, out, course, "a discarded attempt") as decider:
        decider.discard(attempt, not withdraw)


@commands.command(rich_help_panel=PANEL)
def history(
    assignment: AssignmentId,
    student: Student,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Show a student's attempts, results, marks, decisions and moves, with who and when."""
    from autograder.actions.decide import find_grade
    from autograder.actions.history import history_of

    with open_to_read(out, course) as (book, loaded, term):
        chosen = loaded.assignment(assignment)
        grade = find_grade(book, loaded, chosen, student, term)
        for moment, what in history_of(book, loaded, chosen, grade):
            say(f"{loaded.settings.local(moment):%F %R}  {what}")
        say(_summary(grade, set()))


@contextmanager
def _decider(
    name: str, student: str, by: str, reason: str, out: Path, folder: Path | None, cause: str
) -> "Iterator[Decider]":
    from autograder.actions.decide import Decider, find_grade
    from autograder.gradebook.sittings import accounts_in_mid_quiz

    with open_to_read(out, folder) as (book, course, before):
        assignment = course.assignment(name)
        grade = find_grade(book, course, assignment, student, before)
        with reporting(book, course, before, by, cause) as after:
            yield Decider(book, course, assignment, grade, by, reason)
        grade = find_grade(book, course, assignment, student, after)
        with book.reading() as db:
            sitting = accounts_in_mid_quiz(db, assignment.id)
        say("\n" + _summary(grade, sitting))


def _summary(grade: "Grade", sitting: set[str]) -> str:
    from autograder.gradebook.quiz_access import status_in_words

    who = f"{grade.student} ({grade.name})" if grade.name else grade.student
    total, parts = grade.total(), [status_in_words(grade, sitting)]
    if grade.status == "graded":
        written = "not marked" if grade.written is None else f"{grade.written:g}"
        parts = [f"automatic {grade.automatic:g}", *[f"written {written}"] * bool(grade.by_hand)]
        parts += [f"late penalty {grade.penalty:g}"] if grade.penalty else []
    parts += [] if total is None else [f"total {total:g} of {grade.out_of:g}"]
    return " ".join([f"{who}: {', '.join(parts)}.", *grade.holds])
