"""Run each hidden check on the solution, and record what it asks for and what it gets."""

import copy
import inspect
import random
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pytest
from msgspec.structs import replace

from autograder.course.reference import Reference
from autograder.errors import CourseError
from autograder.grading import fixtures
from autograder.grading.checks import HiddenCheck, through_pytest
from autograder.grading.function_state import state_of
from autograder.grading.leftovers import GENERATORS, rewinder
from autograder.grading.student_and_reference import StudentAndReference, link_to
from autograder.sandbox import wire
from autograder.sandbox.changes import ANY_SIZE, Changes
from autograder.sandbox.guide import Guide
from autograder.sandbox.link import LINK_TAGS
from autograder.sandbox.room import Room
from classkit import formula
from classkit.calling import Outcome
from classkit.compare import Mismatch
from classkit.plain import Packed, holds_tag, pack

OPTIONS = {"weight", "stable", "unchanged"}
BY_CHANCE = (
    "\n`student` and `reference` are two runs of the solution. If those differ by chance, seed "
    "what is random, or leave it out: seaborn's error bars go with `errorbar=None`. Compare an "
    "object, such as a fitted model, by its parts: `student.model.coef_`."
)


@dataclass
class Collected:
    reference: Reference
    # Each question's, in the solution's order. One that course.yml no longer lists is here too, so
    # that it can still stand in for itself in later answers.
    checks: dict[str, list[HiddenCheck]] = field(default_factory=dict)
    # For each text that a check evaluated, the values of its symbols.
    formulas: dict[str, dict[str, Any]] = field(default_factory=dict)
    choices: list[str] = field(default_factory=list)
    room: Room = field(default_factory=Room)


def functions_among(reference: Reference) -> set[str]:
    found = vars(reference.notebook).items()
    return {name for name, value in found if callable(value) and not isinstance(value, type)}


class _Unfit(Exception):
    """What is wrong with a check, for its author."""


class Recorder:
    def __init__(self, reference: Reference, names: list[str]) -> None:
        self._reference, self._names = reference, names
        self._assignment = reference.solution.assignment
        # The student's part is played by a second run, which the checks are free to change.
        twin = Reference(reference.solution, reference.working_folder, names, reference.whole)
        self._exchanges: list[tuple[wire.Call, Outcome]] = []
        self._link, self._room = link_to(twin, self._watch), Room()
        self._functions = functions_among(reference)
        self.used: set[str] = set()

    def _watch(self, request: wire.Call, outcome: Outcome) -> None:
        self._room.note(request, outcome)
        self._exchanges.append((request, outcome))

    def record(self, tests: list[Any]) -> Collected:
        collected, dropped = Collected(self._reference), set()

        def notice(text: str, symbols: dict[str, Any]) -> None:
            collected.formulas.setdefault(text, symbols)

        formula.WATCHERS.append(notice)
        try:
            for item in tests:
                check = HiddenCheck("", _sentence(item), fixtures=item.fixturenames)
                check.defined_as = item.cls.__name__ if item.cls else item.originalname
                try:
                    self._learn(item, check)
                    collected.checks.setdefault(check.question, []).append(check)
                except pytest.skip.Exception:
                    continue
                except _Unfit as why:
                    if check.question in set(self._names) - self._assignment.points.keys():
                        dropped.add(check.question)
                        continue
                    raise CourseError(
                        f"{item.path}, {item.name}: {why}\nNo grades were changed."
                    ) from None
        finally:
            formula.WATCHERS.remove(notice)
        for name in dropped:
            collected.checks.pop(name, None)
        collected.room = self._room
        return collected

    def _learn(self, item: Any, check: HiddenCheck) -> None:
        """Fill in `check` from one run of the test. A batched one then runs without pytest."""
        item.config.pluginmanager.get_plugin("skipping").pytest_runtest_setup(item)
        if mark := item.get_closest_marker("question"):
            if not mark.args or mark.args[0] not in self._names:
                raise _Unfit(f"Mark it with a question: {', '.join(self._assignment.points)}.")
            if mark.kwargs.keys() - OPTIONS or not mark.kwargs.get("weight", 1) > 0:
                raise _Unfit("The question mark takes weight (above 0), stable and unchanged.")
            check.question = mark.args[0]
            vars(check).update(mark.kwargs)
        check.sees_changes = not fixtures.copies_only(item, check.question)
        run, check.tidy_up = through_pytest(item)
        at_top = vars(item.module)
        check.rewind = rewinder(at_top, [n for n in at_top if isinstance(at_top[n], GENERATORS)])
        function, given = item.obj, dict[str, Callable[[], Any]]()
        is_simple = _has_simple_fixtures(item)

        def watched(**arguments: Any) -> None:
            nonlocal is_simple
            others = arguments.keys() - {"student", "reference"}
            is_simple = all(_is_data(arguments[name]) for name in others)
            given.update({name: _renewer(arguments[name]) for name in others if is_simple})
            state = _random_state()
            function(**arguments)
            is_simple &= state == _random_state()

        with pytest.MonkeyPatch.context() as patch:
            if is_simple:
                patch.setattr(item, "_obj", watched)
            self._run(item, check, run)
        if is_simple and (batch := self._as_batch()) is not None:
            asked = {"student", "reference"} & inspect.signature(function).parameters.keys()
            check.function = lambda sides: function(
                **{name: getattr(sides, name) for name in asked},
                **{name: renew() for name, renew in given.items()},
            )
            check.guide.is_batched, check.tidy_up = True, lambda: None
            check.calls, check.results = [call for call, _ in batch], [value for _, value in batch]
        # With no mark, a check is for the last question that it uses.
        questions = [name for name in self._names if name in check.uses]
        check.question = check.question or "".join(questions[-1:])
        if check.question not in check.uses:
            raise _Unfit(
                f"It must use student.{check.question or 'NAME, for one of the questions'}."
            )
        check.calls[:1] = [replace(call, begins=check.question) for call in check.calls[:1]]

    def _as_batch(self) -> list[tuple[wire.Call, Packed]] | None:
        """The last check's calls and results, if it only called functions and read values."""
        functions: dict[str | int, str | int] = {}
        batch = []
        for request, outcome in self._exchanges:
            if request.target in self._functions and outcome.returned:
                functions[outcome.value[1]] = request.target
                continue
            changed = outcome.effects.arguments.values() if outcome.effects else ()
            trees = ["list", outcome.value, *request.arguments, *changed]
            is_known = (
                request.target in functions
                if request.operation == "call"
                else request.operation == "value" and isinstance(request.target, str)
            )
            if not is_known or request.listen or request.keyboard or holds_tag(trees, LINK_TAGS):
                return None
            target = functions.get(request.target, request.target)
            batch.append((replace(request, target=target, begins="", copy=True), outcome.value))
        return batch

    def _run(
        self, item: Any, check: HiddenCheck, run: Callable[[StudentAndReference], None]
    ) -> None:
        sides = StudentAndReference(self._link, self._reference, self._functions)
        started = time.process_time()
        check.function, check.guide = run, Guide(learning=True)
        self._exchanges.clear()
        try:
            check.run(sides, Changes(check.sees_changes))
        except (KeyboardInterrupt, pytest.skip.Exception):
            raise
        except BaseException as error:
            raise _Unfit(self._describe(item, error)) from None
        finally:
            check.guide.learning = False
            check.uses, check.seconds = sides.used, time.process_time() - started
            states = (state_of(name, self._reference) for name in sides.used_of_reference)
            check.changes_in_reference = frozenset().union(*(each.changed for each in states))
            self.used |= sides.used | sides.used_of_reference

    def _describe(self, item: Any, error: BaseException) -> str:
        seed = item.config.stash[fixtures.COURSE].settings.seed
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(str(item.path.parent))]
        said = getattr(error, "formatrepr", None)
        lines = (
            [f"fixture {said().argname!r} not found"]
            if said
            else traceback.format_exception_only(error)
        )
        shown = "".join([*traceback.format_list(own[-3:] or frames[-3:]), *lines])
        by_chance = BY_CHANCE * (isinstance(error, Mismatch) and self._reference.whole)
        return (
            f"The check does not pass on the solution, with seed {seed}.\n"
            f"{shown[-3000:].rstrip()}{by_chance}"
        )


def _sentence(item: Any) -> str:
    """The check's line in the feedback: its docstring, or else its name."""
    words = item.originalname.removeprefix("test").replace("_", " ").strip().capitalize()
    return " ".join((item.obj.__doc__ or words).strip().partition("\n\n")[0].split())


def _has_simple_fixtures(item: Any) -> bool:
    """Whether each gives a value that does not depend on the student, and does nothing else."""
    if item.cls or not inspect.isfunction(item.obj) or hasattr(item.obj, "__wrapped__"):
        return False
    definitions = item._fixtureinfo.name2fixturedefs
    asked_for = set(item._fixtureinfo.argnames).union(
        *(d[-1].argnames for d in definitions.values())
    )
    return all(
        name in ("student", "reference")
        or (
            name in asked_for
            and not inspect.isgeneratorfunction(definition.func)
            and {"student", "monkeypatch"}.isdisjoint(definition.argnames)
        )
        for name, (*_, definition) in definitions.items()
    )


def _random_state() -> object:
    """A check that draws from the global generators runs live, where those are seeded."""
    numpy_state: Any = np.random.get_state()
    return random.getstate(), numpy_state[1].tobytes(), numpy_state[2]


def _is_data(value: Any) -> bool:
    objects: list[Any] = []
    pack(value, ANY_SIZE, objects.append)
    return not objects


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
