"""Collect an assignment's hidden checks with pytest, and make sure that each question has one."""

import contextlib
import importlib
import io
import re
import sys
from typing import Any

import pytest

from autograder.course.layout import Course
from autograder.course.reference import Reference
from autograder.course.solution import Solution
from autograder.course.stubs import ChoiceKey
from autograder.course.working_folder import WorkingFolder
from autograder.errors import CourseError
from autograder.grading import fixtures
from autograder.grading.checks import HiddenCheck
from autograder.grading.recording import Collected, Recorder
from autograder.grading.student_and_reference import StudentAndReference
from autograder.sandbox import wire
from classkit.choices import letters_in

UNUSED_PLUGINS = (
    *("cacheprovider", "faulthandler", "logging", "warnings", "doctest", "junitxml"),
    # The first ends with ten full garbage collections.
    *("unraisableexception", "threadexception"),
)
PYTEST_OPTIONS = [
    *("-q", "--collect-only", "--assert=plain", "--capture=no", "--import-mode=importlib"),
    *("--disable-plugin-autoload", *(f"-pno:{plugin}" for plugin in UNUSED_PLUGINS)),
]


class _Collector:
    """The pytest plugin that keeps the collected tests."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.items: list[Any] = []

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[fixtures.COURSE] = self.course

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.items = session.items


def _tests_in(course: Course, solution: Solution) -> list[Any]:
    path, collector, output = solution.assignment.hidden_checks, _Collector(course), io.StringIO()
    if not path.exists():
        return []
    # No setting of the TA's or of the project's may choose which checks count.
    isolated = ["-c", "/dev/null", f"--rootdir={path.parent}", f"--confcutdir={path.parent}"]
    before = set(sys.modules)
    with (
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            patch.delenv(name, raising=False)
        status = pytest.main([str(path), *isolated, *PYTEST_OPTIONS], plugins=[collector, fixtures])
    for name in set(sys.modules) - before:
        if str(getattr(sys.modules[name], "__file__", "")).startswith(str(path.parent)):
            del sys.modules[name]
    if "KeyboardInterrupt" in output.getvalue():
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise CourseError(
            f"{path} cannot be loaded. No grades were changed.\n{output.getvalue()[-3000:]}"
        )
    return collector.items


def collect_checks(course: Course, solution: Solution, working_folder: WorkingFolder) -> Collected:
    """The checks have all just passed on the solution in this process, under this seed."""
    assignment = solution.assignment
    path, listed = assignment.hidden_checks, list(assignment.points)
    words = set(re.findall(r"\w+", path.read_text("utf-8-sig"))) if path.exists() else set()
    names = [name for name in solution.to_write if name in listed or name in words]
    names += [name for name in listed if name not in names]
    if "pyplot" in words:
        # Even if a check imports it only as it runs, it must be there to be shared.
        importlib.import_module("matplotlib.pyplot").switch_backend("agg")
    with working_folder.entered():
        reference = Reference(solution, working_folder, names)
        tests = _tests_in(course, solution)
        recorder = Recorder(reference, names)
        try:
            collected = recorder.record(tests)
        except CourseError:
            if reference.whole or recorder.used <= set(names):
                raise
        # A check asked for a name that is no answer, so all of the solution has to run.
        if not (reference.whole or recorder.used <= set(names)):
            reference = Reference(solution, working_folder, names, whole=True)
            collected = Recorder(reference, names).record(tests)
    for name in listed:
        if name not in collected.checks and (choice := solution.choice(name)):
            collected.checks[name] = [_by_key(name, choice)]
            collected.choices.append(name)
        elif name not in collected.checks:
            raise CourseError(
                f"{course.root / 'course.yml'}: assignment {assignment.id!r} gives points to "
                f"{name!r}, but no check grades it.\nAdd one to {path}, or remove the question. "
                "A choice needs none, if its key is among the options in the text cell above. "
                "No grades were changed."
            )
    collected.checks = {name: collected.checks[name] for name in names if name in collected.checks}
    return collected


def _by_key(name: str, choice: ChoiceKey) -> HiddenCheck:
    def is_the_key(sides: StudentAndReference) -> None:
        if letters_in(sides.of_student(name), choice.options) != choice.key:
            raise AssertionError

    read = wire.Call(name, [], operation="value", begins=name)
    return HiddenCheck(
        name, "Is the right choice", function=is_the_key, calls=[read], results=[None]
    )
