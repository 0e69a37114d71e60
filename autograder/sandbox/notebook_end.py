"""The end of the link that lies beside the notebook's code, and does what a check asks of it."""

import builtins
import contextlib
import functools
import importlib
import io
import warnings
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from autograder.sandbox import classes, wire
from autograder.sandbox.child_environment import Screen
from autograder.sandbox.handles import OPERATIONS
from autograder.sandbox.link import Link, Send, overwrite
from classkit.calling import Effects, Outcome
from classkit.examples import run_examples
from classkit.plain import Packed, clean
from classkit.plots import outline

MAX_PRINTED = 1_000_000
MOST_WARNINGS = 100


class NotebookEnd(Link):
    def __init__(self, notebook: ModuleType, send: Send, max_bytes: int) -> None:
        super().__init__(send, max_bytes)
        self._notebook = notebook

    def find(self, target: str | int) -> Any:
        if isinstance(target, int):
            return super().find(target)
        return getattr(self._notebook, target) if target else self._notebook

    def borrow(self, tag: str, parts: list[Any]) -> Any:
        if tag != "named":
            return super().borrow(tag, parts)
        module, *path = parts
        return functools.reduce(getattr, path, importlib.import_module(module))

    def apply(self, value: Any, operation: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if operation == "eval":
            return eval(args[0], vars(self._notebook))
        if operation == "overwrite":
            new, *path = args
            return overwrite(OPERATIONS[path[0]](value, *path[1:]) if path else value, new)
        if operation == "outline":
            return outline(value)
        if operation == "examples":
            return run_examples(args[0], vars(self._notebook))
        return super().apply(value, operation, args, kwargs)

    def serve(self, request: wire.Call, banned: Sequence[str] = ()) -> Outcome:
        scope = vars(self._notebook) if request.explain else None
        if not (request.listen or request.keyboard):
            return self.perform(request, scope, banned)
        with (
            self._typing(request.keyboard),
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
            warnings.catch_warnings(record=True) as warned,
        ):
            warnings.simplefilter("always")
            before, Screen.listener = Screen.listener, out
            try:
                outcome = self.perform(request, scope, banned)
            finally:
                Screen.listener = before
        effects = outcome.effects = outcome.effects or Effects()
        effects.printed = clean(out.getvalue()[:MAX_PRINTED]), clean(err.getvalue()[:MAX_PRINTED])
        messages = (each.message for each in warned[:MOST_WARNINGS])
        effects.warned = [
            classes.pack_error(each) for each in messages if isinstance(each, Warning)
        ]
        return outcome

    @contextlib.contextmanager
    def _typing(self, keyboard: Packed) -> Iterator[None]:
        usual = builtins.input
        builtins.input = self.unpack(keyboard) if keyboard else usual
        try:
            yield
        finally:
            builtins.input = usual
