"""The pytest fixtures of the hidden checks. Under plain pytest, `student` is the solution."""

import contextlib
import shutil
import tempfile
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from autograder.course.kit import use_kit
from autograder.course.layout import Course, load_course
from autograder.course.reference import Reference
from autograder.course.solution import Solution
from autograder.course.working_folder import WorkingFolder
from autograder.grading.student_and_reference import StudentAndReference, link_to
from autograder.sandbox.changes import Changes
from autograder.sandbox.guide import Guide

__all__ = [
    *("pytest_configure", "pytest_pycollect_makemodule"),
    *("pytest_runtest_setup", "pytest_runtest_teardown"),
    *("reference", "rng", "student", "tmp_path"),
]

# The engine puts these here. Plain pytest finds the course that the checks lie in.
COURSE = pytest.StashKey[Course]()
SIDES = pytest.StashKey[StudentAndReference]()
OWN_SIDES = pytest.StashKey[tuple[StudentAndReference, WorkingFolder]]()
ENTERED = pytest.StashKey[contextlib.ExitStack]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(id, weight, stable, unchanged): a graded check")


def pytest_pycollect_makemodule(module_path: Path) -> None:
    """A file of checks may import the course's judges and data."""
    use_kit(module_path.parents[2] / "assignments" / "classkit")


def _course(node: pytest.Item) -> Course:
    if COURSE not in node.config.stash:
        node.config.stash[COURSE] = load_course(node.path.parents[2])
    return node.config.stash[COURSE]


def copies_only(item: pytest.Item, question: object) -> bool:
    """Where one check charges for a changed argument, no other check of the question sees it."""
    marks = (
        each.get_closest_marker("question") for each in item.session.items if each.path == item.path
    )
    return any(m and m.args[:1] == (question,) and m.kwargs.get("unchanged") for m in marks)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """Only plain pytest calls this. The engine runs the checks with sides of its own."""
    course, name = _course(item), item.path.stem.removeprefix("test_")
    if name not in course.settings.assignments:
        pytest.skip(f"course.yml has no assignment {name!r}.")
    module: Any = item.getparent(pytest.Module)
    if OWN_SIDES not in module.stash:
        solution = Solution(course.assignment(name))
        working_folder = WorkingFolder.of(solution)
        theirs, ours = (Reference(solution, working_folder, [], whole=True) for _ in range(2))
        module.stash[OWN_SIDES] = StudentAndReference(link_to(theirs), ours, ()), working_folder
    item.config.stash[SIDES], working_folder = module.stash[OWN_SIDES]
    item.stash[ENTERED] = contextlib.ExitStack()
    item.stash[ENTERED].enter_context(working_folder.entered())
    mark = item.get_closest_marker("question")
    changes = Changes(visible=not copies_only(item, mark and mark.args[0]))
    item.stash[ENTERED].callback(changes.undo)
    item.config.stash[SIDES].link.begin("", Guide(), changes)
    item.stash[ENTERED].enter_context(item.config.stash[SIDES].sharing_libraries())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    with item.stash.get(ENTERED, contextlib.ExitStack()):
        return (yield)


@pytest.fixture(scope="module")
def reference(request: pytest.FixtureRequest) -> Any:
    return request.config.stash[SIDES].reference


@pytest.fixture(scope="module")
def student(request: pytest.FixtureRequest) -> Any:
    return request.config.stash[SIDES].student


def seed_of(item: pytest.Item) -> list[int]:
    """Each check has a stream of its own, so adding one changes no other's inputs."""
    return [_course(item).settings.seed, zlib.crc32(f"{item.path.stem}.{item.name}".encode())]


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    return np.random.default_rng(seed_of(request.node))


@pytest.fixture
def tmp_path(request: pytest.FixtureRequest) -> Iterator[Path]:
    """A folder in which the student's code can read and write too."""
    folder = Path(tempfile.mkdtemp(dir=request.config.stash[SIDES].scratch()))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)
