"""`quiz`."""

from typing import Annotated

import typer

from autograder.cli.context import open_to_read
from autograder.cli.options import DEFAULT_OUT, AssignmentId, CourseOption, OutOption
from autograder.cli.printing import say, with_out
from autograder.words import count, name_list

REDRAW = "Draw the papers again from today's questions. Those printed before then no longer count."


def quiz(
    assignment: AssignmentId,
    redraw: Annotated[bool, typer.Option("--redraw", help=REDRAW)] = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Write a quiz's paper for each student on the roster, and the key."""
    from autograder.actions.print_quiz import ANSWERS, KEY, PAPERS, print_quiz

    with open_to_read(out, course, create=True) as (book, loaded, _):
        done = print_quiz(book, loaded, loaded.assignment(assignment), redraw)
    kept = len(done.students) - len(done.drawn)
    drawn = f" Drawn now: {name_list(done.drawn)}." if kept and done.drawn else ""
    say(count(len(done.students), "paper") + (f", {kept:,} as before." if kept else ".") + drawn)
    if done.answered:
        say(f"Not drawn again, since they are answered: {name_list(done.answered)}.")
    elif done.edited:
        say(
            with_out(
                f"These have changed since the papers were drawn: {', '.join(sorted(done.edited))}."
                " The papers and their keys stay as they were. If none has been handed out, "
                f"run `autograder quiz {assignment} --redraw`.",
                out,
            )
        )
    sheet = out / assignment / ANSWERS
    say(f"\nPapers:  {out / assignment / PAPERS}  (print it from a browser)")
    say(f"Key:     {out / assignment / KEY}")
    say(f"Answers: {sheet}  ({'left as it is' if done.keeps_sheet else 'to fill in'})")
    say(with_out(f"Then:    `autograder grade {assignment} {sheet}`", out).replace("`", ""))
