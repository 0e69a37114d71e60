"""Write what students get, once the solution has earned full marks in the sandbox."""

import dataclasses
import functools
import hashlib
import shutil
from collections.abc import Iterator
from contextlib import closing
from importlib import resources
from pathlib import Path

import msgspec

from autograder.authoring.every_core import on_every_core
from autograder.course.layout import Assignment, Course, packaged_course
from autograder.errors import ConfinementError, CourseError
from autograder.grading.choosing import read_handout
from autograder.grading.fingerprint import fingerprint, kit_sources
from autograder.grading.grader import Grader
from autograder.grading.pool import cores
from autograder.grading.proof_cache import is_proven, remember_proof
from autograder.grading.public_checks import SOURCES, file_text, stored_public_checks
from autograder.grading.solution_proof import prove
from autograder.grading.suite import load_suite
from autograder.sandbox.host import Sandbox
from autograder.sandbox.probe import prove_confinement
from classkit.reading.cells import read_cells

README = "README.md"


def authors_sandbox(course: Course) -> Sandbox:
    """Confined where that is possible. Only the course's own code runs, so it need not be."""
    sandbox = Sandbox(course)
    try:
        prove_confinement(sandbox)
    except ConfinementError:
        sandbox.close()
        sandbox = Sandbox(course, unconfined=True)
    return sandbox


def _built_from(assignment: Assignment) -> str:
    templates = resources.files(__package__) / "templates"
    paths = [*(assignment.sources / name for name in SOURCES), *assignment.files]
    paths += kit_sources(assignment)
    texts = [path.read_bytes().replace(b"\r\n", b"\n") for path in paths if path.exists()]
    texts += [(templates / f"{name}.md").read_bytes() for name in ("rules", "hand_in")]
    settings = assignment.settings
    stated = (
        settings.title,
        settings.questions,
        settings.by_hand,
        assignment.limits,
        assignment.banned,
        settings.banned_in,
    )
    return hashlib.sha256(msgspec.msgpack.encode([texts, stated])).hexdigest()[:32]


def build(course: Course, assignments: list[Assignment]) -> Iterator[Path]:
    """The files that were written. Quizzes have none, and are proven against the others' files."""
    notebooks = [each for each in assignments if not each.settings.quiz]
    groups = [notebooks[start :: cores()] for start in range(min(cores(), len(notebooks)))]
    for written in on_every_core(functools.partial(_build_notebooks, course), groups):
        yield from written
    for quiz in (each for each in assignments if each.settings.quiz):
        make_ready(course, quiz)


def _build_notebooks(course: Course, assignments: list[Assignment]) -> list[Path]:
    from autograder.authoring.handout import handout_text

    written = []
    with authors_sandbox(course) as sandbox:
        for assignment in assignments:
            handout = handout_text(assignment)
            suite = load_suite(sandbox, assignment, read_cells("handout.ipynb", handout.encode()))
            prove(course, suite)
            public = dataclasses.replace(suite.for_kit, built_from=_built_from(assignment))
            assignment.public_checks.parent.mkdir(parents=True, exist_ok=True)
            for path, text in (
                (assignment.handout, handout),
                (assignment.public_checks, file_text(public)),
            ):
                path.write_text(text, "utf-8", newline="\n")
                written.append(path)
            if not (readme := assignment.handout.with_name(README)).exists():
                shutil.copyfile(packaged_course() / "assignments" / README, readme)
            remember_proof(fingerprint(course, assignment, not sandbox.confined))
    return written


def is_fresh(assignment: Assignment) -> bool:
    """Whether the last build was from today's sources. Raises if its handout was edited since."""
    stored = stored_public_checks(assignment)
    if stored and assignment.handout.exists() and stored.handout != read_handout(assignment):
        raise CourseError(
            f"{assignment.handout} was edited after it was built. Make that change in "
            f"{assignment.solution}, then run `autograder build {assignment.id}`."
        )
    return bool(
        stored and assignment.handout.exists() and stored.built_from == _built_from(assignment)
    )


def make_ready(course: Course, assignment: Assignment) -> None:
    """Before anything leaves the course: it is built from today's sources, and proven."""
    if assignment.settings.quiz:
        from autograder.authoring.verify_quiz import prove_quiz

        prove_quiz(course, assignment)
    elif assignment.settings.imported:
        with authors_sandbox(course) as sandbox, closing(Grader(sandbox)) as grader:
            grader.prepare(assignment.id)
    elif not is_fresh(assignment):
        list(build(course, [assignment]))
    elif not is_proven(fingerprint(course, assignment)):
        with authors_sandbox(course) as sandbox:
            if not is_proven(known := fingerprint(course, assignment, not sandbox.confined)):
                prove(course, load_suite(sandbox, assignment))
                remember_proof(known)
