"""Say whose totals moved, and by how much."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.cli.printing import say, say_cases, with_out
from autograder.words import count

if TYPE_CHECKING:
    from autograder.course.layout import Course
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.grades import Term
    from autograder.gradebook.moves import Move, Review


def say_moves(heading: str, moves: "Sequence[Move]") -> None:
    """`heading` has a place for the assignment and one for the cause."""
    for assignment, cause in dict.fromkeys((move.assignment, move.waits_for) for move in moves):
        theirs = (m for m in moves if (m.assignment, m.waits_for) == (assignment, cause))
        text = heading.format(assignment=assignment, cause=cause)
        say_cases(text, ((move.student, str(move)) for move in theirs))


def say_waiting(moves: "Sequence[Move]") -> None:
    say_moves("In {assignment}, {cause}, and these totals move:", moves)


def say_found(found: "Review", out: Path) -> None:
    """What moved since the last command. A first total is no news."""
    unreported = [m for m in found.moves if not m.waits_for and m.before.points is not None]
    say_moves("Since the last command, totals moved in {assignment}:", unreported)
    back = ((move.student, f"{move.assignment} is {move.after} again") for move in found.undone)
    say_cases("A change was undone, so these no longer wait:", back)
    say_waiting([move for move in found.moves if move.waits_for])
    say_held(found.term, out)


def say_removed(book: "Gradebook", course: "Course") -> None:
    from autograder.gradebook.moves import take_removed

    heading = "{assignment} is no longer in course.yml, so these totals stop counting:"
    say_moves(heading, take_removed(book, course))


def say_held(term: "Term", out: Path) -> None:
    if held := sum(bool(grade.waits) for grades in term.values() for grade in grades):
        advice = with_out("Run `autograder approve`.", out)
        say(f"\nHeld until you approve: {count(held, 'grade')}. {advice}\n")


def say_moved(
    book: "Gradebook",
    course: "Course",
    moves: "Sequence[Move]",
    term: "Term",
    unsaid: "Sequence[Move]" = (),
) -> None:
    """What a command did, and what an LMS now has wrong because of it."""
    skipped = set(map(id, unsaid))
    news = [move for move in moves if id(move) not in skipped]
    say_moves("Totals moved in {assignment}:", [move for move in news if not move.waits_for])
    if waiting := [move for move in news if move.waits_for]:
        say_waiting(waiting)
        say_held(term, book.folder)
    if changed := [move for move in moves if not move.is_first]:
        say_cases("The LMS now differs:", _out_of_date(book, course, changed, term))


def _out_of_date(
    book: "Gradebook", course: "Course", moves: "Sequence[Move]", term: "Term"
) -> Iterable[tuple[str, str]]:
    from autograder.gradebook.differences import differences

    moved = {(move.assignment, move.student) for move in moves}
    with book.reading() as db:
        found = differences(db, course, term, only=dict.fromkeys(m.assignment for m in moves))
    return [
        (each.student, f"{each.assignment}: {each.what} {with_out(each.next_step, book.folder)}")
        for each in found
        if each.kind != "unsent" and (each.assignment, each.student) in moved
    ]
