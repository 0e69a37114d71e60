"""`export canvas`, `moodle`, `blackboard` and `brightspace`."""

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import lms, platforms
from autograder.cli.context import open_to_change
from autograder.cli.options import DEFAULT_OUT, AssignmentId, CourseOption, OutOption
from autograder.cli.printing import say, say_cases
from autograder.errors import UserError
from autograder.words import MAX_NAMES, count

if TYPE_CHECKING:
    from autograder.actions.send_file import Export
    from autograder.gradebook.sending import Parts

commands = typer.Typer(help="Write the files that another system takes.", no_args_is_help=True)
commands.add_typer(platforms.commands)

FILES = {
    "canvas": "Canvas's gradebook export, and write its feedback zip",
    "moodle": "Moodle's grading worksheet, and write its feedback zip",
    "blackboard": "Blackboard's Grade Center download, with feedback as comments",
    "brightspace": "Brightspace's grades export, and write its feedback zip",
}


def fill(
    context: typer.Context,
    assignment: AssignmentId,
    file: lms.FileArgument,
    column: lms.ColumnOption = None,
    out_of: Annotated[
        float | None,
        typer.Option(min=0.01, max=1e6, help="The column's maximum, if the file does not give it."),
    ] = None,
    automatic_only: lms.AutomaticOnlyOption = False,
    replace: lms.ReplaceOption = False,
    clear: lms.ClearOption = False,
    drafts: Annotated[
        bool, typer.Option("--drafts", help="Also send the grades of Moodle's unsubmitted drafts.")
    ] = False,
    individually: Annotated[
        bool, typer.Option("--individually", help="Canvas grades a group's members individually.")
    ] = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    from autograder.actions.send_file import ExportOptions, export_grades

    name = str(context.info_name)
    parts: Parts = "automatic" if automatic_only else "all"
    options = ExportOptions(column, out_of, parts, replace, clear, drafts, individually)
    with open_to_change(out, course) as (book, loaded):
        export = export_grades(book, loaded, loaded.assignment(assignment), name, file, options)
        _report(export)
        lms.say_left_behind(book, loaded, assignment, name)
    if not export.files:
        raise UserError("No grade is ready, so there is nothing to upload.")
    say("\nUpload:\n" + "\n".join(f"  {path}" for path in export.files))


def _report(export: "Export") -> None:
    file = export.file
    say(f"Filled in {count(export.filled, 'grade')} under {file.column.heading!r}.")
    if not file.column.maximum:
        taken = f"It is taken to be {file.out_of:g}" if file.out_of else "Points are not scaled"
        say(f"That column's maximum is unknown: the file lacks it. {taken}. Give it with --out-of.")
    if export.scale != 1:
        say(f"Points are multiplied by {export.scale:g}, to fit that column's maximum.")
    lms.say_if_outdated(file)
    say_cases("The upload replaces another grade in the LMS:", export.changes)
    say_cases("Left out, so their grades in the LMS stay as they are:", export.left_out)
    say_cases("Worth a look before you upload:", export.notes, MAX_NAMES)


for system, what in FILES.items():
    commands.command(system, help=f"Fill in {what}.")(fill)
