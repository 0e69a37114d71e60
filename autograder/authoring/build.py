"""Write what students get: each handout, and its public checks."""

from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.handout import handout_text
from autograder.course.layout import Assignment, Course
from autograder.grading.public_checks import as_json, build_public_checks
from autograder.sandbox.host import Sandbox


def build(course: Course, assignments: list[Assignment]) -> Iterator[Path]:
    # Only the course's own code runs here, so it needs limits but no confinement.
    with Sandbox(course, unconfined=True) as sandbox:
        for assignment in assignments:
            assignment.handout.write_text(handout_text(course, assignment), "utf-8", newline="\n")
            yield assignment.handout
            public = as_json(build_public_checks(sandbox, assignment))
            assignment.public_checks.write_text(public, "utf-8", newline="\n")
            yield assignment.public_checks
