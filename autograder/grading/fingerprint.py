"""A hash of everything but the submission that decides a result."""

import functools
import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

import classkit
from autograder.course.layout import PACKAGE, Assignment, Course

KIT = Path(classkit.__file__).parent


def _digest(paths: Iterable[Path]) -> bytes:
    digest = hashlib.sha256()
    for path in sorted(paths):
        if path.is_file():
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.digest()


@functools.cache
def _engine() -> bytes:
    folders = [PACKAGE / "grading", PACKAGE / "sandbox", KIT, KIT / "reading", KIT / "diagnosis"]
    readers = [PACKAGE / "course" / name for name in ("reference.py", "samples.py")]
    return _digest([*readers, *(path for folder in folders for path in folder.glob("*.py"))])


def fingerprint(course: Course, assignment: Assignment) -> str:
    settings, checks = course.settings, assignment.hidden_checks
    shared = (
        [path for path in checks.parent.iterdir() if not path.name.startswith("test_")]
        if checks.parent.is_dir()
        else []
    )
    sources = [assignment.sources / f"{name}.py" for name in ("solution", "examples", "mistakes")]
    files = [
        *sources,
        checks,
        *shared,
        assignment.handout,
        course.kit / "judges" / f"{assignment.id}.py",
    ]
    rules = (
        settings.seed,
        settings.limits,
        settings.banned,
        assignment.points,
        bool(assignment.settings.written),
    )
    return hashlib.sha256(_engine() + _digest(files) + msgspec.json.encode(rules)).hexdigest()[:32]
