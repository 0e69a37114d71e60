"""Open the course and the gradebook for a command, and report every total that moves."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.account import account_name
from autograder.cli.move_messages import say_found, say_moved, say_removed
from autograder.cli.printing import say

if TYPE_CHECKING:
    from autograder.course.layout import Course
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.grades import Term


def course_for(out: Path, folder: Path | None) -> "Course":
    """The named course, else the gradebook's own, else the nearest, else the packaged one."""
    from autograder.course.layout import course_around, load_course, packaged_course
    from autograder.gradebook.location import find_course

    if folder is None:
        folder = find_course(out)
        if folder is None:
            say("No course.yml is here or above, so the packaged course is used.")
        elif folder != course_around(Path()):
            say(f"Using the gradebook's own course, in {folder}.")
    return load_course(folder or packaged_course())


@contextmanager
def open_to_read(
    out: Path, folder: Path | None, *, create: bool = False, lists_waiting: bool = False
) -> "Iterator[tuple[Gradebook, Course, Term]]":
    """For a command that changes nothing. It still reports what changed since the last one."""
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.location import remember_course
    from autograder.gradebook.moves import review
    from autograder.reports.views import refresh_views

    course = course_for(out, folder)
    with Gradebook(out, create=create) as book:
        remember_course(out, course.root)
        say_removed(book, course)
        found = review(book, course)
        # A command that lists the waiting moves itself needs no second list.
        rest = found._replace(term={}, moves=[move for move in found.moves if not move.waits_for])
        say_found(rest if lists_waiting else found, out)
        if found.has_changes:
            refresh_views(book, course)
        yield book, course, found.term


@contextmanager
def open_to_change(
    out: Path, folder: Path | None, *, create: bool = False, by: str = "", cause: str = ""
) -> "Iterator[tuple[Gradebook, Course]]":
    """Afterwards the moves are printed and the views brought up to date, whatever changed."""
    with (
        open_to_read(out, folder, create=create) as (book, course, before),
        reporting(book, course, before, by, cause),
    ):
        yield book, course


@contextmanager
def reporting(
    book: "Gradebook", course: "Course", before: "Term", by: str, cause: str
) -> "Iterator[Term]":
    """Gives a term that is empty until the end, and then holds the new grades."""
    from autograder.gradebook.moves import moves_between, review
    from autograder.reports.views import refresh_views

    after: Term = {}

    def read() -> "Term":
        after.update(review(book, course, by=by or account_name(), cause=cause).term)
        say_moved(book, course, moves_between(before, after), after)
        return after

    try:
        yield after
    finally:
        # A command that is cut short may have saved a part of its work.
        refresh_views(book, course, read)
