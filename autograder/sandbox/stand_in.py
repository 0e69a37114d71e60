"""Inside the sandbox: pass calls of an earlier answer out, to where the reference answers them."""

import builtins
import contextlib
import functools
import inspect
import threading
import types
from collections.abc import Callable
from typing import Any

from autograder.sandbox import wire
from classkit.calling import Outcome
from classkit.plain import pack, unpack
from classkit.reading.workspace import Workspace

MAX_REMEMBERED_BYTES = 512


def _detour(*args: Any, **kwargs: Any) -> Any:
    """This code replaces a function's own, and runs with that function's globals."""
    return globals()["__stand_in__"]("NAME", *args, **kwargs)


class StandIns:
    def __init__(self, workspace: Workspace, ask: Callable[[bytes], Outcome]) -> None:
        self._workspace, self._ask = workspace, ask
        self._arities: dict[str, int] = {}
        self._parameters: dict[str, tuple[str, ...]] = {}
        self._undo = contextlib.ExitStack()
        self._one_at_a_time = threading.Lock()
        # Loops ask for the same few numbers again and again.
        self._remembered = functools.lru_cache(maxsize=4096)(ask)

    def use(self, arities: dict[str, int]) -> None:
        self._undo.close()
        self._arities = arities
        scope = self._workspace.scope
        scope["__stand_in__"] = self._call
        for name in arities:
            own = self._workspace.answers.get(name, self._workspace.unwritten[name])
            self._undo.callback(scope.__setitem__, name, scope.get(name))
            scope[name] = functools.partial(self._call, name)
            # An alias, a default argument or np.vectorize holds the function, not its name.
            for function in (inspect.unwrap(getattr(own, "pyfunc", own)), own):
                if inspect.isfunction(function) and function.__globals__ is scope:
                    self._divert(function, name)

    def _divert(self, function: types.FunctionType, name: str) -> None:
        code, detour = function.__code__, _detour.__code__
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        self._parameters.setdefault(name, parameters)
        self._undo.callback(setattr, function, "__code__", code)
        function.__code__ = detour.replace(
            co_consts=tuple(name if each == "NAME" else each for each in detour.co_consts),
            co_freevars=code.co_freevars,
            co_name=name,
        )

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        # The student may have renamed the stub's parameters, or added some of their own.
        own = self._parameters.get(name, ())
        keywords = {
            str(own.index(key)) if key in own else key: pack(v) for key, v in kwargs.items()
        }
        arguments = [pack(argument) for argument in args[: self._arities[name]]]
        frame = wire.frame(wire.Callback(name, arguments, keywords))
        with self._one_at_a_time:
            outcome = (self._remembered if len(frame) < MAX_REMEMBERED_BYTES else self._ask)(frame)
        if outcome.error:
            kind = getattr(builtins, outcome.error, ValueError)
            raise kind(f"{name} cannot take these arguments: {outcome.message}")
        return unpack(outcome.value)
