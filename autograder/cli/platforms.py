"""The `export` commands for other autograders."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import lms
from autograder.cli.context import open_to_change
from autograder.cli.options import (
    DEFAULT_OUT,
    AssignmentId,
    AssignmentIds,
    CourseOption,
    OutOption,
    UnconfinedOption,
)
from autograder.cli.printing import say, say_cases
from autograder.course.layout import load_course
from autograder.words import MAX_NAMES, count

commands = typer.Typer()
PANEL = "To other autograders"
Folder = Annotated[
    Path, typer.Option("--out", metavar="DIR", file_okay=False, help="Where to write.")
]


@commands.command(rich_help_panel=PANEL)
def nbgrader(
    out: Folder,
    ids: AssignmentIds = None,
    folder: CourseOption = None,
    unconfined: UnconfinedOption = False,
) -> None:
    """Write an nbgrader course, or add assignments to one."""
    from autograder.integrations.nbgrader.course import export_nbgrader

    course = load_course(folder)
    assignments = course.notebook_assignments(ids)
    export_nbgrader(course, assignments, out, unconfined)
    say(f"Wrote {out}. It holds the solutions, so keep it private. In it, run:")
    for assignment in assignments:
        say(f"  nbgrader generate_assignment {assignment.id} --force")
    say("If Jupyter is running, restart it: formgrader reads the course's settings at its start.")
    if unconfined:
        say("nbgrader's own kernel will run students' code as you, with no sandbox.")


@commands.command(rich_help_panel=PANEL)
def nbgrader_grades(
    name: AssignmentId,
    to: Annotated[Path, typer.Option(metavar="DIR", help="nbgrader's course folder.")] = Path(),
    out: OutOption = DEFAULT_OUT,
    folder: CourseOption = None,
) -> None:
    """Copy scores and feedback from `autograder grade` into nbgrader's gradebook."""
    from autograder.integrations.nbgrader.copy_grades import copy_grades

    with open_to_change(out, folder) as (book, course):
        copied = copy_grades(book, course, course.notebook_assignments([name])[0], to)
        say(f"Copied {count(copied.count, 'grade')} into nbgrader's gradebook.")
        say_cases("Not copied:", copied.left_out, MAX_NAMES)
        say_cases("Worth a look:", copied.notes, MAX_NAMES)
        lms.say_left_behind(book, course, name, "nbgrader")


@commands.command(rich_help_panel=PANEL)
def otter(out: Folder, ids: AssignmentIds = None, folder: CourseOption = None) -> None:
    """Write otter's student files, and an autograder.zip for `otter run`."""
    from autograder.integrations.otter.bundle import export_otter

    course = load_course(folder)
    for assignment in course.notebook_assignments(ids):
        written = export_otter(course, assignment, out)
        say(f"Give students {written / 'student'}. Keep {written / 'autograder.zip'} private.")


@commands.command(rich_help_panel=PANEL)
def gradescope(name: AssignmentId, out: Folder, folder: CourseOption = None) -> None:
    """Write the zip for a Gradescope programming assignment."""
    from autograder.integrations.gradescope.bundle import export_gradescope

    course = load_course(folder)
    (assignment,) = course.notebook_assignments([name])
    say(f"Wrote {export_gradescope(course, assignment, out)}. It holds the solution.")
    say(f"On Gradescope, set the autograder's points to {assignment.max_score:g}.")
    if points := assignment.settings.written:
        say(f"Enable manual grading, and add the written question for {points:g} points.")
