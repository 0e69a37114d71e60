"""The whole term: `status`, `approve` and `totals`."""

import sys
from typing import Annotated

import typer

from autograder.cli.context import open_to_read
from autograder.cli.move_messages import say_moved, say_waiting
from autograder.cli.options import (
    DEFAULT_OUT,
    ApplyOption,
    AssignmentIds,
    ByOption,
    CourseOption,
    OutOption,
)
from autograder.cli.printing import say, with_out
from autograder.words import MAX_NAMES, count, name_list

commands = typer.Typer()


@commands.command()
def status(
    assignments: AssignmentIds = None,
    everyone: Annotated[bool, typer.Option("--all", help="Name every student.")] = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Show what is left to do, and the next command for each. Exits with 1 if there is any."""
    from autograder.actions.status import term_status

    with open_to_read(out, course, lists_waiting=True) as (book, loaded, term):
        named = [each.id for each in loaded.assignments(assignments)] if assignments else None
        found = term_status(book, loaded, term, named)
    for section in found:
        say(f"{section.assignment}: {section.summary}")
        for item in section.items:
            names = name_list(item.students, None if everyone else MAX_NAMES)
            say(f"  {item.label}: {names}".rstrip(": "))
            if item.advice:
                say(f"    {with_out(item.advice, out)}")
    if left := sum(item.needs_person for section in found for item in section.items):
        say(f"\n{count(left, 'thing')} to do.")
        raise typer.Exit(1)
    say("\nNothing needs you.")


@commands.command()
def totals(out: OutOption = DEFAULT_OUT, course: CourseOption = None) -> None:
    """Write every student's grades for the term, with the slip days that they have left."""
    from autograder.reports.csv_tables import totals_table, why_not_final
    from autograder.reports.files import locked, write_file

    with open_to_read(out, course) as (book, loaded, term), locked(book.folder) as folder:
        write_file(folder / "totals.csv", totals_table(loaded, term))
    say(f"Totals: {out / 'totals.csv'}")
    if doubts := sum(bool(why_not_final(grade)) for grades in term.values() for grade in grades):
        say(with_out(f"Not final: {count(doubts, 'grade')}. See `autograder status`.", out))


@commands.command()
def approve(
    by: ByOption,
    assignments: AssignmentIds = None,
    apply: ApplyOption = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Show the moves that nobody asked for, and let those grades go out."""
    from autograder.gradebook import moves
    from autograder.gradebook.attempts import digest
    from autograder.reports.views import refresh_views

    with open_to_read(out, course, lists_waiting=True) as (book, loaded, before):
        ids = [each.id for each in loaded.assignments(assignments)]
        if not (waiting := moves.waiting_moves(book, loaded, ids)):
            say("No move waits for approval.")
            return
        say_waiting(waiting)
        if sys.stdin.isatty() and not (apply or typer.confirm("\nApprove them?")):
            say("They stay held. If a change was a mistake, undo it, and its moves go away.")
            return
        moves.approve(book, loaded, ids, by, digest(waiting))
        say(f"\nApproved {count(len(waiting), 'move')}.")
        after = moves.review(book, loaded, by=by, cause="a regrade").term
        shown = {(move.assignment, move.student) for move in waiting}
        rest = [
            m for m in moves.moves_between(before, after) if (m.assignment, m.student) not in shown
        ]
        say_moved(book, loaded, waiting + rest, after, unsaid=waiting)
        refresh_views(book, loaded)
