"""`lms differences`, `check`, `accept` and `release`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.context import open_to_change
from autograder.cli.options import (
    DEFAULT_OUT,
    AssignmentId,
    AssignmentIds,
    ByOption,
    CourseOption,
    OutOption,
)
from autograder.cli.printing import say, say_cases, with_out
from autograder.errors import UserError
from autograder.words import MAX_NAMES, count

if TYPE_CHECKING:
    from autograder.actions.compare_file import GradeFile
    from autograder.course.layout import Course
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.differences import Difference

commands = typer.Typer(help="Compare the LMS with today's grades.", no_args_is_help=True)
FileArgument = Annotated[
    Path, typer.Argument(help="The file that you downloaded. It is not changed.")
]
ColumnOption = Annotated[
    str | None, typer.Option(metavar="TEXT", help="A part of the grade column's heading.")
]
AutomaticOnlyOption = Annotated[
    bool, typer.Option("--automatic-only", help="Leave out the questions that a person marks.")
]
ClearOption = Annotated[
    bool,
    typer.Option("--clear", help="Blank the grades that we sent to Canvas and would not send now."),
]
ReplaceOption = Annotated[
    bool, typer.Option("--replace", help="Also overwrite grades that were given in the LMS.")
]


def read_differences(
    book: "Gradebook", course: "Course", names: list[str] | None
) -> "list[Difference]":
    from autograder.gradebook.differences import differences

    with book.reading() as db:
        return differences(db, course, only=names)


def say_differences(found: "list[Difference]", out: Path, limit: int | None = None) -> None:
    steps: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for each in found:
        steps.setdefault((each.assignment, each.next_step), []).append((each.student, each.what))
    for (assignment, step), cases in steps.items():
        say_cases(f"In {assignment}, the LMS differs:", cases, limit)
        say(f"    {with_out(step, out)}")


def say_left_behind(book: "Gradebook", course: "Course", name: str, lms: str) -> None:
    """After sending: what that LMS still holds that it should not."""
    found = read_differences(book, course, [name])
    say_differences(
        [d for d in found if d.told.lms == lms and d.kind != "unsent"], book.folder, MAX_NAMES
    )


def say_if_outdated(file: "GradeFile") -> None:
    if file.outdated:
        say(
            f"{file.sheet.path.name} is older than the last export of "
            f"{count(file.outdated, 'grade')}, so it cannot show what the LMS holds now."
        )


def _finish(found: "list[Difference]", out: Path) -> None:
    say_differences(found, out)
    if found:
        raise typer.Exit(1)
    say("No difference is known between the LMS and today's grades.")


@commands.command()
def differences(
    ids: AssignmentIds = None, out: OutOption = DEFAULT_OUT, course: CourseOption = None
) -> None:
    """List where the LMS differs from today's grades, and what to do."""
    with open_to_change(out, course) as (book, loaded):
        found = read_differences(book, loaded, ids)
    _finish(found, out)


@commands.command()
def check(
    assignment: AssignmentId,
    file: FileArgument,
    column: ColumnOption = None,
    automatic_only: AutomaticOnlyOption = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Learn what the LMS really holds from a new download of its gradebook file."""
    from autograder.actions.compare_file import compare_file

    with open_to_change(out, course) as (book, loaded):
        chosen = loaded.assignment(assignment)
        read = compare_file(
            book, loaded, chosen, file, column, "automatic" if automatic_only else "all"
        )
        found = read_differences(book, loaded, [assignment])
    say(f"Read {count(len(read.rows), 'student')} under {read.column.heading!r}.")
    say_if_outdated(read)
    _finish(found, out)


@commands.command()
def accept(
    assignment: AssignmentId,
    by: ByOption,
    students: Annotated[list[str] | None, typer.Argument(metavar="[STUDENT]...")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every one that is listed.")] = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Stop listing a difference that you have put right in the LMS, or want to keep."""
    from autograder.gradebook import differences as lms

    if bool(students) == everyone:
        raise UserError("Name the students, or add --all. `autograder lms differences` lists them.")
    with open_to_change(out, course) as (book, loaded), book.writing() as db:
        found = lms.differences(db, loaded, only=[assignment])
        if students:
            found = lms.of_students(db, found, assignment, students)
        lms.accept(db, found, by)
    say(f"Accepted {count(len(found), 'difference')}. Each returns if that grade changes again.")
    say_cases("No longer listed:", [(each.student, each.what) for each in found], MAX_NAMES)


@commands.command()
def release(
    assignment: AssignmentId,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Hide the results again.")] = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Show the results under `show_results: after_release`, and a quiz's right answers."""
    from autograder.gradebook.student_access import set_released

    with open_to_change(out, course) as (book, loaded):
        rules = loaded.assignment(assignment).settings
        if (rule := rules.show_results) != "after_release" and not rules.quiz:
            raise UserError(
                f"{assignment} has `show_results: {rule}`, so it waits for no release. "
                "To change that, edit course.yml."
            )
        with book.writing() as db:
            set_released(db, assignment, not withdraw)
        found = read_differences(book, loaded, [assignment])
    what = "results" if rule == "after_release" else "right answers"
    say(f"The {what} of {assignment} are {'hidden' if withdraw else 'released'}.")
    say_differences(found, out, MAX_NAMES)
