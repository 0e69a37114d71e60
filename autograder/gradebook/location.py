"""Which course a gradebook belongs to, and where a course keeps its gradebook."""

import os
from pathlib import Path

from autograder.course.layout import course_around, packaged_course
from autograder.errors import UserError

NAME = "gradebook"
# A file, not a row: a path is true of one machine, and `grade` needs it before the database.
POINTER = ".course"


def default_gradebook(course: Path | None) -> Path:
    """The course's own. One in the current folder serves if it is this course's only one."""
    here, root = Path(NAME), course.resolve() if course else course_around(Path())
    if root is None or root == Path.cwd():
        return here
    if root == packaged_course() and root != course_around(Path()):
        return here  # Nothing is ever written into the installed package.
    if here.is_dir() and not (root / NAME).is_dir() and own_course(here) in (None, root):
        return here
    return root / NAME


def own_course(gradebook: Path) -> Path | None:
    """The course that this gradebook was last used with, else the one whose folder holds it."""
    return _remembered(gradebook) or course_around(gradebook)


def find_course(gradebook: Path) -> Path | None:
    """None means the packaged course, which never stands in for one that has gone."""
    found = own_course(gradebook) or course_around(Path())
    if found is None and (places := _places(gradebook)):
        raise UserError(
            f"{gradebook} belongs to the course that was in {places[-1]}, which is not there now. "
            "Name its folder with --course."
        )
    return found


def remember_course(gradebook: Path, root: Path) -> None:
    gradebook, known = gradebook.resolve(), _remembered(gradebook)
    is_inside = gradebook.is_relative_to(root)
    if known and known != root and gradebook.is_relative_to(known):
        return
    if is_inside or root != packaged_course():
        # The relative path comes first, so that a copy of a course is its own.
        places = [os.path.relpath(root, gradebook)] * is_inside + [str(root)]
        if places != _places(gradebook) and os.access(gradebook, os.W_OK):
            (gradebook / POINTER).write_bytes(os.fsencode("\n".join(places)))


def _places(gradebook: Path) -> list[str]:
    pointer = gradebook / POINTER
    return os.fsdecode(pointer.read_bytes()).splitlines() if pointer.is_file() else []


def _remembered(gradebook: Path) -> Path | None:
    roots = ((gradebook / place).resolve() for place in _places(gradebook))
    return next((root for root in roots if (root / "course.yml").is_file()), None)
