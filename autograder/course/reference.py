"""The reference answers: the solution, run in this process."""

import contextlib
import copy
import inspect
import io
import os
import random
import re
import sys
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from autograder.course.kit import use_kit
from autograder.course.solution import Solution
from autograder.course.working_folder import WorkingFolder
from autograder.errors import CourseError
from classkit.automatic_labels import note_automatic_labels
from classkit.compare import is_a
from classkit.reading.program import Step, needed_for
from classkit.reading.runnable import close_figures, execute, runnables_of
from classkit.reading.workspace import Ignored

RENUMBERING = {"reset_index", "ignore_index"}
DRAWS = re.compile(r"\.(plot|hist|boxplot)\b|\bseaborn\b")


class Reference:
    """With `whole`, all its statements run. Otherwise only those that `names` are seen to need."""

    def __init__(
        self,
        solution: Solution,
        working_folder: WorkingFolder,
        names: list[str],
        whole: bool = False,
    ) -> None:
        self.solution, self.working_folder = solution, working_folder
        self.whole = whole or not solution.only_defines(names)
        self.program = solution.program(names, self.whole)
        self.notebook = self._run(self.program.steps)
        self._as_answered: dict[str, Reference] = {}
        assignment = solution.assignment
        for name in assignment.points:
            if not hasattr(self.notebook, name):
                raise CourseError(
                    f"{assignment.root / 'course.yml'}: assignment {assignment.id!r} gives points "
                    f"to {name!r}, but {assignment.solution} does not define it.\n"
                    "Add it there, or remove the question. No grades were changed."
                )

    def fresh(self, name: str) -> Any:
        """A new copy of the value, so that a check which changes it affects no later student."""
        value = getattr(self.notebook, name)
        if not self.whole or isinstance(value, ModuleType) or self.solution.only_defines([name]):
            return value
        if not (inspect.isfunction(value) and value.__closure__):
            with contextlib.suppress(TypeError):
                return self.as_demanded(name, copy.deepcopy(value))
        return getattr(self._run(needed_for([name], self.program.steps)), name)

    def as_demanded(self, name: str, value: Any) -> Any:
        """A merge numbers its rows afresh, unasked. That is demanded only if the cell does so."""
        if not (is_a(value, "pandas", "DataFrame") and name in self.solution.assignment.points):
            return value
        cell = self.solution.statements_for(name)
        is_numbered = is_a(value.index, "pandas", "RangeIndex") and value.index.name is None
        if is_numbered and all(RENUMBERING.isdisjoint(re.findall(r"\w+", s.text)) for s in cell):
            value = value.copy(deep=False)
            value.index = value.index.to_numpy()
        return value

    def as_answered(self, question: str) -> "Reference":
        """As it stands before the cells of later questions change this one's value."""
        if question not in self._as_answered:
            self._as_answered[question] = self
            if program := self.solution.until_changed(question):
                earlier = self._as_answered[question] = copy.copy(self)
                earlier.program, earlier.notebook = program, self._run(program.steps)
        return self._as_answered[question]

    def _run(self, steps: list[Step]) -> ModuleType:
        assignment = self.solution.assignment
        use_kit(assignment.root / "assignments" / "classkit")
        notebook = ModuleType(f"solution_{assignment.id}")
        vars(notebook).update(get_ipython=Ignored(), display=Ignored())
        modules = {name: ModuleType(name) for name in self.solution.modules}
        with self.working_folder.entered(), _as_in_the_sandbox(notebook):
            sys.modules.update(modules)
            if any(DRAWS.search(step.statement.text) for step in steps):
                note_automatic_labels()
            for step, runnable in zip(steps, runnables_of(steps), strict=True):
                try:
                    execute(runnable, vars(modules.get(step.module, notebook)))
                except Exception as error:
                    if step in needed_for(assignment.points, steps):
                        raise CourseError(self._fault(step, error)) from None
        for name, questions in self.solution.module_questions.items():
            for question in vars(modules[name]).keys() & questions:
                vars(notebook).setdefault(question, getattr(modules[name], question))
        return notebook

    def _fault(self, step: Step, error: Exception) -> str:
        assignment = self.solution.assignment
        place = f"{assignment.solution}, {step.place}"
        if step.module:
            place = f"{assignment.sources / 'files' / step.module}.py"
        start = step.statement.text.partition("\n")[0]
        return f"{place}: `{start}` fails: {type(error).__name__}: {error}"


@contextlib.contextmanager
def _as_in_the_sandbox(notebook: ModuleType) -> Iterator[None]:
    """Nothing is shown, and random numbers start from the same seed."""
    if "matplotlib.pyplot" not in sys.modules:
        os.environ["MPLBACKEND"] = "agg"
    was_quiet = os.environ.get("CLASSKIT_QUIET")
    os.environ["CLASSKIT_QUIET"] = "1"
    # Dataclasses look a class's module up by name.
    sys.modules[notebook.__name__] = notebook
    states = random.getstate(), np.random.get_state()
    random.setstate(random.Random(0).getstate())
    np.random.set_state(np.random.RandomState(0).get_state())
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        close_figures()
        random.setstate(states[0])
        np.random.set_state(states[1])
        del sys.modules[notebook.__name__]
        if was_quiet is None:
            del os.environ["CLASSKIT_QUIET"]
