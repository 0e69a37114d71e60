"""Run top-level statements one at a time, and keep track of the answers that they define."""

import builtins
import functools
import linecache
import marshal
import re
import sys
import types
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from classkit.calling import Outcome, failure, library_of
from classkit.formula import text_of
from classkit.plain import clean
from classkit.reading.program import Names, Step

MAX_TEXT = 2000
WORD = re.compile(r"\w+")
# To a name, or to a part of its value, as in `table["total"] = ...`.
ASSIGNMENT = re.compile(r"^(\w+)(?:[.\[][^=(\n]*)? *=(?!=)")


class Runnable(NamedTuple):
    """What it takes to run one top-level statement."""

    code: bytes
    text: str
    line: int
    binds: frozenset[str]
    module: str
    # Jupyter would have shown and closed the open figures before it.
    closes_figures: bool
    reuses: frozenset[str]


def runnables_of(steps: Sequence[Step]) -> list[Runnable]:
    runnables, before = [], None
    for step in steps:
        each, closes = step.statement, False
        if before:
            new_cell = step.place != before.place and step.place.startswith("cell")
            closes = new_cell or before.statement.text.endswith("show()")
        runnables.append(
            Runnable(each.code, each.text, each.line, each.binds, step.module, closes, step.reuses)
        )
        before = step
    return runnables


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def execute(runnable: Runnable, scope: dict[str, Any]) -> None:
    compiled = marshal.loads(runnable.code)
    source = ["\n"] * (runnable.line - 1) + f"{runnable.text}\n".splitlines(keepends=True)
    linecache.cache[compiled.co_filename] = (len(runnable.text), None, source, compiled.co_filename)
    if runnable.closes_figures:
        close_figures()
    exec(compiled, scope)


class Ignored:
    """Stands for IPython: magics and shell lines do nothing."""

    def __call__(self, *args: Any, **kwargs: Any) -> "Ignored":
        return self

    def __getattr__(self, name: str) -> "Ignored":
        return self


def _unwritten(*args: Any, **kwargs: Any) -> None:
    raise NotImplementedError("It calls an answer that is not written yet.")


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, types.ModuleType)


def _lacked(error: BaseException, outcome: Outcome, runnable: Runnable) -> set[str]:
    """The words for what a statement failed to find. pandas names a column in many sentences."""
    if isinstance(error, (NameError, AttributeError)):
        return {error.name} if error.name else set()
    said = WORD.findall(outcome.message) if isinstance(error, KeyError) else ()
    return {*said} & {*WORD.findall(runnable.text)}


class Workspace:
    def __init__(self, names: Names) -> None:
        self.names = names
        # Dataclasses and pickle look a class's module up by name.
        self.scopes = {name: _new_module(name or "__main__") for name in ["", *names.modules]}
        self.scope = self.scopes[""]
        self.scope.update(get_ipython=Ignored(), display=Ignored())
        # What each name holds until it is written.
        self.unwritten = {name: self._placeholder(name) for name in names.forms}
        self.scope.update({name: held for name, held in self.unwritten.items() if held is not ...})
        for module, questions in names.modules.items():
            self.scopes[module].update({name: self.unwritten.get(name, ...) for name in questions})
        self.answers: dict[str, Any] = {}
        self._seen = {module: dict(self.unwritten) for module in self.scopes}
        self._reused = {tool for tools in names.reused.values() for tool in tools}
        # The last function or module that each reused name held, and what loading left there.
        self._tools = {name: vars(builtins)[name] for name in self._reused & vars(builtins).keys()}
        self._as_left: dict[str, Any] = {}
        # Formulas that were given in SymPy. Checks get their text, and other answers these.
        self._expressions: dict[str, Any] = {}
        # Each statement that failed for want of a name, column or key, with the words for that.
        self._waiting: list[tuple[set[str], Runnable]] = []
        # The statements that failed, and then ran once a later cell had made what they lacked.
        self.recovered: list[str] = []
        # Names that a banned library would have bound, had it been installed.
        self.absent: dict[str, str] = {}

    def _placeholder(self, name: str) -> Any:
        function = types.FunctionType(_unwritten.__code__, self.scope, name)
        return {"function": function, "text": ""}.get(self.names.forms[name], ...)

    def run(self, runnable: Runnable) -> Outcome:
        try:
            execute(runnable, self.scopes[runnable.module])
        except BaseException as error:
            outcome = failure(error)
            changes = runnable.binds.union(ASSIGNMENT.findall(runnable.text))
            if changes & self.names.needed and (lacked := _lacked(error, outcome, runnable)):
                self._waiting.append((lacked, runnable))
            if isinstance(error, ModuleNotFoundError):
                library = library_of(error.name, self.names.banned)
                self.absent.update(dict.fromkeys(runnable.binds, library))
            return outcome
        finally:
            self._collect(runnable)
        if self._waiting:
            self._run_waiting(runnable)
        return Outcome()

    def _run_waiting(self, last: Runnable) -> None:
        """Run what stood above the cell that it needs, unless a later statement replaced it."""
        made = last.binds | {*WORD.findall(last.text * bool(ASSIGNMENT.match(last.text)))}
        waiting = [(lacked, each) for lacked, each in self._waiting if not each.binds & last.binds]
        self._waiting = [(lacked, each) for lacked, each in waiting if not lacked & made]
        for lacked, runnable in waiting:
            if lacked & made and self.run(runnable).returned:
                self.recovered.append(runnable.text)

    def _collect(self, runnable: Runnable) -> None:
        """Note the answers and tools that the statement has just bound."""
        module, by_star = runnable.module, "*" in runnable.binds
        scope, seen = self.scopes[module], self._seen[module]
        for name in self._reused:
            if _is_tool(scope.get(name)):
                self._tools[name] = scope[name]
        for name in self.names.modules[module] if module else seen:
            if name in seen and (value := scope.get(name, ...)) is not seen[name]:
                seen[name] = value
                is_settled = name in runnable.reuses and name in self.answers
                is_new = value is not self.unwritten[name] and not is_settled
                if is_new and self._is_answer(name, value, by_star):
                    self.answers[name] = value

    def _is_answer(self, name: str, value: Any, by_star: bool) -> bool:
        form = self.names.forms[name]
        if form == "text":
            return bool((text_of(value) or "").strip())
        if form == "value":
            return not (by_star and name in self.answers)
        borrowed = by_star or library_of(getattr(value, "__module__", ""), self.names.banned)
        return callable(value) and not (borrowed and name in self.answers)

    def finish(self) -> dict[str, str]:
        """Put the answers back under their names. Gives each one found, with its text if any."""
        forms = self.names.forms
        for name, form in forms.items():
            if form == "function" and name not in self.answers and self.absent.get(name):
                self.answers[name] = functools.partial(_import, self.absent[name])
        formulas = {name: each for name, each in self.answers.items() if forms[name] == "text"}
        self._expressions |= {n: each for n, each in formulas.items() if not isinstance(each, str)}
        self.answers |= {name: text_of(each) for name, each in formulas.items()}
        self.scope.update(self.answers)
        self._as_left = {name: self.scope[name] for name in self._tools if name in self.scope}
        # An experiment may have left warnings as errors behind.
        np.seterr(all="warn", under="ignore")
        warnings.simplefilter("ignore")
        return {
            name: clean(answer[:MAX_TEXT]) if forms[name] == "text" else ""
            for name, answer in self.answers.items()
        }

    def prepare_for(self, question: str) -> None:
        """Bring back what an experiment's `sum = 0` hid, unless this answer wants the number."""
        close_figures()
        is_formula = self.names.forms.get(question) == "text"
        for name, expression in self._expressions.items():
            self.scope[name] = self.answers[name] if is_formula else expression
        if question in self.answers:
            self.scope[question] = self.answers[question]
        for name, attributes in self.names.reused.get(question, {}).items():
            if name in self._tools:
                value = self._as_left.get(name, self._tools[name])
                serves = all(hasattr(value, attribute) for attribute in attributes)
                self.scope[name] = value if serves else self._tools[name]


def _new_module(name: str) -> dict[str, Any]:
    sys.modules[name] = types.ModuleType(name)
    return vars(sys.modules[name])


def _import(library: str, *args: Any, **kwargs: Any) -> None:
    __import__(library)
