"""The hidden checks: run once by pytest against the reference, then replayed for each student.

A check is a function of what the student's answer returns. So the first run records its calls,
which then go to the sandbox in one batch, and its verdict on each set of results is remembered.
"""

import contextlib
import copy
import hashlib
import inspect
import io
import sys
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pytest

from autograder.course.layout import Assignment, Course
from autograder.errors import CourseError
from autograder.grading.fixtures import COURSE, Answers
from autograder.sandbox import wire
from classkit.calling import Outcome
from classkit.plain import Packed, unpack

MOST_VERDICTS = 4096
UNUSED_PLUGINS = ("cacheprovider", "faulthandler", "logging", "warnings", "doctest", "junitxml")
PYTEST_OPTIONS = [
    *("-q", "--tb=short", "--assert=plain", "--capture=no", "--import-mode=importlib"),
    *("--disable-plugin-autoload", *(f"-pno:{plugin}" for plugin in UNUSED_PLUGINS)),
]


class DidNotReturn(BaseException):
    """Ends a check whose call failed. A check's own `except Exception` cannot hide it."""


@dataclass
class Check:
    question: str
    sentence: str
    weight: float
    stable: bool
    unchanged: bool
    function: Callable[..., object]
    fixtures: dict[str, Callable[[], Any]]
    reference: Answers | None
    calls: list[wire.Call] = field(default_factory=list)
    # What the reference gives for each call.
    results: list[Packed] = field(default_factory=list)
    _verdicts: dict[bytes, bool] = field(default_factory=dict)

    def passes(
        self, outcomes: list[Outcome], formula: str, call: Callable[[wire.Call], Outcome]
    ) -> bool:
        """`outcomes` answer the recorded calls. `call` serves any others."""
        results = [outcome.value if outcome.returned else ["failed"] for outcome in outcomes]
        key = hashlib.blake2b(wire.encode((formula, results)), digest_size=16).digest()
        if key in self._verdicts:
            return self._verdicts[key]
        recorded = list(zip(self.calls, outcomes, strict=False))[::-1]
        improvised = False

        def answer(name: str, arguments: list[Packed]) -> Any:
            nonlocal improvised
            request = wire.Call(name, arguments)
            if recorded and recorded[-1][0] == request:
                outcome = recorded.pop()[1]
            else:
                improvised, outcome = True, call(request)
            if not outcome.returned:
                raise DidNotReturn
            return unpack(outcome.value)

        verdict = self.run(Answers({self.question: formula} if formula else {}, answer))
        if not improvised:
            if len(self._verdicts) >= MOST_VERDICTS:
                self._verdicts.clear()
            self._verdicts[key] = verdict
        return verdict

    def run(self, student: Answers) -> bool:
        fixtures = {name: renew() for name, renew in self.fixtures.items()} | {"student": student}
        if self.reference:
            self.reference.calls, self.reference.results = [], []
            fixtures["reference"] = self.reference
        try:
            with np.errstate(all="ignore"):
                self.function(**fixtures)
        except (OSError, MemoryError):
            raise
        except (Exception, DidNotReturn, pytest.fail.Exception, pytest.skip.Exception):
            # The check ran to its end on the reference, so the student's result caused this.
            return False
        return True


def _renewer(value: Any) -> Callable[[], Any]:
    """Gives the fixture as it is now, again and again."""
    kept = copy.deepcopy(value)
    if not isinstance(kept, np.random.Generator):
        return lambda: copy.deepcopy(kept)
    state = kept.bit_generator.state

    def rewound() -> np.random.Generator:
        # Copying a generator would take longer than most checks.
        kept.bit_generator.state = state
        return kept

    return rewound


class _Recorder:
    """The pytest plugin that watches the run against the reference."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment
        self.checks: list[Check] = []

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[COURSE] = self.course

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Generator[None, object, object]:
        check, student = self._describe(pyfuncitem)
        result = yield
        if student.used != {check.question}:
            pytest.fail(f"This check must use student.{check.question} alone.", pytrace=False)
        check.calls = [wire.Call(check.question, arguments) for arguments in student.calls]
        check.results = student.results
        self.checks.append(check)
        return result

    def _describe(self, item: pytest.Function) -> tuple[Check, Answers]:
        mark = item.get_closest_marker("question")
        names = inspect.signature(item.obj).parameters
        fixtures: dict[str, Any] = {n: item.funcargs[n] for n in names if n in item.funcargs}
        student, reference = fixtures.pop("student", None), fixtures.pop("reference", None)
        options = {
            "weight": 1,
            "stable": False,
            "unchanged": False,
            **(mark.kwargs if mark else {}),
        }
        sentence = " ".join((item.obj.__doc__ or "").partition("\n\n")[0].split())
        if mark is None or not mark.args or mark.args[0] not in self.assignment.points:
            problem = f"Mark this check with a question: {', '.join(self.assignment.points)}."
        elif len(options) > 3 or not options["weight"] > 0:
            problem = "The question mark takes weight (above 0), stable and unchanged."
        elif student is None or student.used:
            problem = "Take the `student` fixture, and call it in the check itself."
        elif not sentence:
            problem = "Give this check a docstring: it is the line in the student's feedback."
        else:
            given = {
                "function": item.obj,
                "fixtures": {n: _renewer(v) for n, v in fixtures.items()},
            }
            return Check(mark.args[0], sentence, **options, **given, reference=reference), student
        pytest.fail(problem, pytrace=False)


def collect_checks(course: Course, assignment: Assignment) -> dict[str, list[Check]]:
    """Each question's checks. They have all just passed on the reference, under this seed."""
    path, recorder, output = assignment.hidden_checks, _Recorder(course, assignment), io.StringIO()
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
        status = pytest.main([str(path), *isolated, *PYTEST_OPTIONS], plugins=[recorder])
    for name in set(sys.modules) - before:
        if str(getattr(sys.modules[name], "__file__", "")).startswith(str(path.parent)):
            del sys.modules[name]
    if status == pytest.ExitCode.INTERRUPTED and "KeyboardInterrupt" in output.getvalue():
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise CourseError(
            f"{path}: the checks do not pass on the reference with seed {course.settings.seed}. "
            f"No grades were changed.\n{output.getvalue()[-3000:]}"
        )
    checks = {
        name: [c for c in recorder.checks if c.question == name] for name in assignment.points
    }
    for name in (name for name in checks if not checks[name]):
        raise CourseError(
            f"{course.root / 'course.yml'}: assignment {assignment.id!r} gives points to {name!r}, "
            f"but no check grades it.\nAdd one to {path}, or remove the question. "
            "No grades were changed."
        )
    return checks
