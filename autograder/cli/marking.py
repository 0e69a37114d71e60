"""`marking start`, `list` and `set`."""

from typing import Annotated

import typer

from autograder.cli.context import open_to_change
from autograder.cli.options import DEFAULT_OUT, AssignmentId, ByOption, CourseOption, OutOption
from autograder.cli.printing import say
from autograder.errors import UserError
from autograder.words import count

commands = typer.Typer(help="Mark the written questions, with names hidden.", no_args_is_help=True)

QuestionOption = Annotated[str, typer.Option(metavar="ID", help="Only this written question.")]
HOW = "the items earned (1 3), all, none, or points (=7.5)"


@commands.command()
def start(
    assignment: AssignmentId,
    by: ByOption,
    question: QuestionOption = "",
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Go through the unmarked answers. Each mark is saved at once, so stop when you like."""
    from autograder.cli.marker import Marker

    with open_to_change(out, course, by=by, cause="marking") as (book, loaded):
        marker = Marker(book, loaded, loaded.assignment(assignment), question)
        marker.go_through(by)
        left = len(marker.waiting())
    say(f"\nAnswers left to mark: {left}.")


@commands.command("list")
def list_answers(
    assignment: AssignmentId,
    question: QuestionOption = "",
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Print each question's rubric, and each distinct answer with its key and its mark."""
    from autograder.cli.marker import Marker

    with open_to_change(out, course) as (book, loaded):
        Marker(book, loaded, loaded.assignment(assignment), question).list_all()


@commands.command("set")
def set_mark(
    assignment: AssignmentId,
    key: Annotated[str, typer.Argument(help="The answer's key, from `marking list`.")],
    mark: Annotated[str, typer.Argument(help=f"Give {HOW}.")],
    by: ByOption,
    comment: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For the student. Default: the last one.")
    ] = None,
    question: QuestionOption = "",
    student: Annotated[
        str,
        typer.Option(
            metavar="ID", help="For this student or their group, not all who gave the answer."
        ),
    ] = "",
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Mark one answer, or change its mark."""
    from autograder.actions.answer_work import check_all_alike
    from autograder.actions.decide import find_grade
    from autograder.actions.mark import current_marks, give_mark
    from autograder.cli.marker import Marker, read_reply

    with open_to_change(out, course, by=by, cause="marking") as (book, loaded):
        chosen = loaded.assignment(assignment)
        marker = Marker(book, loaded, chosen, question)
        answer, alone = marker.find(key), ""
        if student:
            attempt = find_grade(book, loaded, chosen, student).attempt
            if attempt is None or attempt.id not in [each.id for each in answer.attempts]:
                raise UserError(f"{student} did not give the answer {key}. Nothing was changed.")
            alone = attempt.student
        else:
            check_all_alike(book, loaded, chosen, answer)
        asked, marks = marker.questions[answer.question], current_marks(book, chosen)
        items, points = read_reply(mark, asked)
        old = answer.mark(marks, alone)
        earlier = old.comment if old else ""
        given = give_mark(
            book,
            chosen,
            asked,
            answer.key,
            items=items,
            points=points,
            comment=earlier if comment is None else comment,
            student=alone,
            author=by,
            replaces=old.id if old else None,
        )
    was = f" It replaces {old.author}'s {old.points:g}." if old else ""
    say(f"Saved: {given.points:g} of {asked.points:g}.{was}")
    if not alone and (own := answer.own_marks(marks)):
        say(f"It does not replace {count(len(own), 'mark')} given with --student.")
