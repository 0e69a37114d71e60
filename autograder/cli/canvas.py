"""`canvas pull` and `canvas push`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from autograder.cli import lms
from autograder.cli.context import open_to_change
from autograder.cli.grade import regrade
from autograder.cli.options import (
    DEFAULT_OUT,
    AssignmentId,
    CourseOption,
    JobsOption,
    OutOption,
    UnconfinedOption,
)
from autograder.cli.printing import say, say_cases
from autograder.errors import UserError
from autograder.words import MAX_NAMES, count

if TYPE_CHECKING:
    from autograder.integrations.canvas.push import GradeChange

commands = typer.Typer(
    help="Fetch work from Canvas and send grades back, with your token in CANVAS_TOKEN.",
    no_args_is_help=True,
)
Address = Annotated[
    str, typer.Argument(metavar="URL", help="The address of the assignment's page in Canvas.")
]


@commands.command()
def pull(
    assignment: AssignmentId,
    address: Address,
    out: OutOption = DEFAULT_OUT,
    jobs: JobsOption = None,
    course: CourseOption = None,
    unconfined: UnconfinedOption = False,
) -> None:
    """Fetch the roster and every new attempt, and grade them."""
    from autograder.integrations.canvas import pull as canvas_pull
    from autograder.integrations.canvas.assignment import CanvasAssignment

    with (
        CanvasAssignment(address) as canvas,
        open_to_change(out, course, create=True) as (book, loaded),
    ):
        done = canvas_pull.pull(book, loaded, loaded.assignment(assignment), canvas, _track)
    new = count(done.new_attempts, "new attempt")
    say(f"{done.title}: {count(done.students, 'student')}, {new}.")
    say_cases("Not fetched:", done.notes, MAX_NAMES)
    regrade(assignment, False, out, jobs, course, unconfined)


@commands.command()
def push(
    assignment: AssignmentId,
    address: Address,
    apply: Annotated[bool, typer.Option("--apply", help="Send without asking.")] = False,
    automatic_only: lms.AutomaticOnlyOption = False,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Send ours where Canvas has another grade or deadline."),
    ] = False,
    clear: lms.ClearOption = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Show what would change in Canvas, then send the grades and the feedback."""
    from autograder.integrations.canvas.assignment import CanvasAssignment
    from autograder.integrations.canvas.push import Push

    with CanvasAssignment(address) as canvas, open_to_change(out, course) as (book, loaded):
        chosen = loaded.assignment(assignment)
        plan = Push(
            book,
            loaded,
            chosen,
            canvas,
            automatic_only=automatic_only,
            replace=replace,
            clear=clear,
        )
        say(f"{plan.settings.name}: {len(plan.changes):,} to send, {plan.unchanged:,} up to date.")
        if plan.scale != 1:
            say(f"Points are multiplied by {plan.scale:g}, to fit the assignment's maximum.")
        say_cases("Changes:", map(_describe, plan.changes))
        say_cases("Left out, so their grades in Canvas stay as they are:", plan.left_out)
        say_cases("Worth a look before you send:", plan.notes, MAX_NAMES)
        if not plan.changes:
            lms.say_left_behind(book, loaded, assignment, "canvas")
            return
        say_who_sees(plan.changes)
        if not (apply or (sys.stdin.isatty() and typer.confirm("Send them?"))):
            say("Nothing was sent. To send them, add --apply.")
            return
        failed = plan.send(_track)
        say(f"Sent {count(len(plan.changes) - len(failed), 'change')}.")
        say_cases("Not sent:", failed)
        lms.say_left_behind(book, loaded, assignment, "canvas")
    if failed:
        raise UserError("Some changes were not made. Deal with the cases above, and push again.")


def _track(items: list[Any]) -> Iterable[Any]:
    from rich.progress import track

    return track(items, "Canvas", transient=True) if sys.stdout.isatty() else items


def say_who_sees(changes: "list[GradeChange]") -> None:
    at_once = [change.grade.student for change in changes if change.is_visible]
    if len(at_once) in (0, len(changes)):
        say(f"\nStudents see these {'at once' if at_once else 'once you post the grades'}.")
        return
    say(f"\nAlready posted, so they see the change at once: {', '.join(at_once)}.")
    say("The others see theirs once you post the grades.")


def _describe(change: "GradeChange") -> tuple[str, str]:
    before, after = change.before, change.after
    what = f"{after} stays" if before.matches(after) else f"{before} -> {after}"
    feedback = ", with feedback" if change.comment else ""
    return f"{change.grade.name} ({change.grade.student})", what + feedback
