"""Run top-level statements one at a time, and keep track of the answers that they define."""

import functools
import linecache
import marshal
import types
from collections.abc import Callable, Sequence
from typing import Any

from classkit.calling import Outcome, call, failure, library_of
from classkit.plain import Packed, clean

MAX_FORMULA = 2000
# Each statement's arguments to `Workspace.run`.
Pending = tuple[bytes, str, int, frozenset[str]]


class Ignored:
    """Stands for IPython: magics and shell lines do nothing."""

    def __call__(self, *args: Any, **kwargs: Any) -> "Ignored":
        return self

    def __getattr__(self, name: str) -> "Ignored":
        return self


def unwritten(name: str, *args: Any, **kwargs: Any) -> None:
    raise NotImplementedError(f"Write {name} first.")


class Workspace:
    def __init__(
        self, functions: Sequence[str], derivations: Sequence[str], banned: Sequence[str]
    ) -> None:
        self.functions, self.banned = functions, banned
        self.scope: dict[str, Any] = types.ModuleType("__main__").__dict__
        self.scope.update(get_ipython=Ignored(), display=Ignored())
        self.scope.update({name: functools.partial(unwritten, name) for name in functions})
        self.answers: dict[str, Any] = {}
        self._seen = {name: self.scope.get(name) for name in (*functions, *derivations)}
        self._waiting: list[tuple[str, Pending]] = []
        # Names that a banned library would have bound, had it been installed.
        self._absent: dict[str, str] = {}

    def run(self, code: bytes, text: str, line: int, binds: frozenset[str]) -> Outcome:
        compiled = marshal.loads(code)
        lines = ["\n"] * (line - 1) + text.split("\n")
        linecache.cache[compiled.co_filename] = (len(text), None, lines, compiled.co_filename)
        try:
            exec(compiled, self.scope)
        except BaseException as error:
            if isinstance(error, NameError) and error.name and binds:
                self._waiting.append((error.name, (code, text, line, binds)))
            if isinstance(error, ModuleNotFoundError):
                self._absent.update(dict.fromkeys(binds, library_of(error.name, self.banned)))
            return failure(error)
        finally:
            self._collect()
        if self._waiting:
            self._catch_up(binds)
        return Outcome()

    def _catch_up(self, bound: frozenset[str]) -> None:
        """Run what stood above the cell that it needs, unless a later statement replaced it."""
        waiting = [(name, each) for name, each in self._waiting if not each[3] & bound]
        self._waiting = [(name, each) for name, each in waiting if name not in bound]
        for name, statement in waiting:
            if name in bound:
                self.run(*statement)

    def _collect(self) -> None:
        for name, seen in self._seen.items():
            value = self.scope.get(name)
            if value is not seen:
                self._seen[name] = value
                if self._is_answer(name, value):
                    self.answers[name] = value

    def _is_answer(self, name: str, value: Any) -> bool:
        if name not in self.functions:
            return isinstance(value, str) and bool(value.strip())
        borrowed = library_of(getattr(value, "__module__", ""), self.banned)
        return callable(value) and not (borrowed and name in self.answers)

    def finish(self) -> dict[str, str]:
        """Put the answers back under their names. Gives each one found, with its formula if any."""
        for name in self.functions:
            if name not in self.answers and self._absent.get(name):
                self.answers[name] = functools.partial(_import, self._absent[name])
        self.scope.update(self.answers)
        return {
            name: "" if name in self.functions else clean(answer[:MAX_FORMULA])
            for name, answer in self.answers.items()
        }

    def call(self, name: str, arguments: Sequence[Packed], explain: bool) -> Outcome:
        answer: Callable[..., Any] = self.answers.get(name) or self.scope[name]
        outcome = call(answer, arguments, self.scope if explain else None, self.banned)
        if outcome.error == "NameError":
            missing = outcome.message.split("'")[1:2]
            outcome.banned = outcome.banned or self._absent.get("".join(missing), "")
        return outcome


def _import(library: str, *args: Any, **kwargs: Any) -> None:
    __import__(library)
