"""Run top-level statements one at a time, and keep track of the answers that they define."""

import builtins
import functools
import sys
import types
import warnings
from typing import Any

import numpy as np

from classkit.calling import Outcome, failure, library_of
from classkit.formula import text_of
from classkit.plain import clean
from classkit.reading.out_of_order import UNWRITTEN, OutOfOrder
from classkit.reading.program import Names
from classkit.reading.runnable import Runnable, close_figures, execute

MAX_TEXT = 2000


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
        self._out_of_order = OutOfOrder(names.needed, names.forms)
        # The statements that failed, and then ran once a later cell had made what they lacked.
        self.recovered: list[str] = []
        # Names that a banned library would have bound, had it been installed.
        self.absent: dict[str, str] = {}

    def _placeholder(self, name: str) -> Any:
        code = _unwritten.__code__.replace(co_name=UNWRITTEN + name)
        function = types.FunctionType(code, self.scope, name)
        return {"function": function, "text": ""}.get(self.names.forms[name], ...)

    def run(self, runnable: Runnable) -> Outcome:
        outcome = self._run(runnable)
        if runnable.ends_cell:
            self._run_waiting()
        return outcome

    def _run(self, runnable: Runnable) -> Outcome:
        try:
            execute(runnable, self.scopes[runnable.module])
        except BaseException as error:
            if isinstance(error, ModuleNotFoundError):
                library = library_of(error.name, self.names.banned)
                self.absent.update(dict.fromkeys(runnable.binds, library))
            self._out_of_order.failed(runnable, error, outcome := failure(error))
            return outcome
        finally:
            self._collect(runnable)
        self._out_of_order.ran(runnable)
        return Outcome()

    def _run_waiting(self) -> None:
        due = self._out_of_order.end_cell()
        while due:
            ran = [each.text for each in due.pop(0) if self._run(each).returned]
            is_progress = not {*ran} <= {*self.recovered}
            self.recovered += ran
            due += self._out_of_order.end_cell() * is_progress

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
