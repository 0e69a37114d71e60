"""The zip that students download."""

import zipfile
from pathlib import Path

from autograder.authoring.leaks import leaks
from autograder.course.layout import Assignment, Course
from autograder.errors import CourseError
from autograder.grading.public_checks import built_public_checks


def released_files(course: Course, assignment: Assignment) -> list[Path]:
    """What students get for one assignment: nothing of the others, and nothing secret."""
    if not built_public_checks(course, assignment):
        raise CourseError(
            f"{assignment.handout} is older than its sources. "
            f"Run `autograder build {assignment.id}`, then release it."
        )
    others = course.settings.assignments.keys() - {assignment.id}
    kit = [
        path
        for path in course.files(("assignments/classkit",))
        if not (path.stem in others and path.parent.name in ("checks", "figures", "judges"))
    ]
    files = [assignment.handout, assignment.handout.with_name("README.md"), *kit]
    if found := list(leaks(course, assignment, files)):
        raise CourseError("\n".join(["Nothing was released. Remove these first:", *found]))
    return files


def write_release(course: Course, assignment: Assignment, folder: Path) -> Path:
    files = released_files(course, assignment)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{assignment.id}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            archive.write(file, file.relative_to(assignment.handout.parent))
    return path
