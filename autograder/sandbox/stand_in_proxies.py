"""Inside the sandbox: pass calls of an earlier answer out, to where the reference answers them."""

import builtins
import contextlib
import functools
import inspect
import types
from collections.abc import Callable
from typing import Any

from autograder.sandbox import wire
from autograder.sandbox.link import Link
from autograder.sandbox.shared_state import keeping_up, sending
from classkit.calling import Outcome
from classkit.plain import pack, unpack
from classkit.reading.workspace import Workspace

MAX_REMEMBERED_BYTES = 512


def _detour(*args: Any, **kwargs: Any) -> Any:
    """This code replaces a function's own, and runs with that function's globals."""
    return globals()["__stand_in__"]("NAME", *args, **kwargs)


class StandIns:
    def __init__(self, workspace: Workspace, link: Link, ask: Callable[[bytes], Outcome]) -> None:
        self._workspace, self._link, self._ask = workspace, link, ask
        self._wanted = wire.StandIn({})
        self._parameters: dict[str, tuple[str, ...]] = {}
        self._undo = contextlib.ExitStack()
        # Loops ask for the same few numbers again and again.
        self._remembered = functools.lru_cache(maxsize=4096)(ask)

    def use(self, wanted: wire.StandIn) -> None:
        """While the notebook loads, this comes again after each statement that could undo it."""
        if wanted != self._wanted:
            self._undo.close()
            self._keep_up(wanted)
        self._wanted, workspace = wanted, self._workspace
        values = {name: self._link.unpack(tree) for name, tree in wanted.values.items()}
        for name in values.keys() & wanted.changes.keys():
            values[name] = sending(values[name], workspace.scope, wanted.changes[name])
        values |= {name: functools.partial(self._call, name) for name in wanted.arities}
        for module, scope in workspace.scopes.items():
            scope["__stand_in__"] = self._call
            for name in values.keys() & (workspace.names.modules[module] if module else values):
                self._undo.callback(scope.__setitem__, name, scope.get(name))
                scope[name] = values[name]
        for name in wanted.arities:
            own = workspace.answers.get(name, workspace.unwritten[name])
            # An alias, a default argument or np.vectorize holds the function, not its name.
            for function in (inspect.unwrap(getattr(own, "pyfunc", own)), own):
                if inspect.isfunction(function) and "__stand_in__" in function.__globals__:
                    self._divert(function, name)

    def _keep_up(self, wanted: wire.StandIn) -> None:
        link = self._link
        if wanted.reads and wanted.setters:
            self._undo.callback(setattr, link, "send", link.send)
            setters = [*map(link.unpack, wanted.setters)]
            link.send = keeping_up(link, self._workspace.scope, wanted.reads, setters)

    def renew(self) -> None:
        """Loading ends by putting the student's own answers back under their names."""
        if self._wanted.arities or self._wanted.values:
            self.use(self._wanted)

    def _divert(self, function: types.FunctionType, name: str) -> None:
        """Make the function itself call the stand-in, whoever holds it."""
        code, detour = function.__code__, _detour.__code__
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        # Neither a placeholder nor a function that is diverted already has any.
        if parameters:
            self._parameters[name] = parameters
        self._undo.callback(setattr, function, "__code__", code)
        function.__code__ = detour.replace(
            co_consts=tuple(name if each == "NAME" else each for each in detour.co_consts),
            co_freevars=code.co_freevars,
            co_name=name,
        )

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        # The student may have renamed the stub's parameters, or added some of their own.
        own = self._parameters.get(name, ())
        keywords = tuple(str(own.index(key)) if key in own else key for key in kwargs)
        given = *args[: self._wanted.arities[name]], *kwargs.values()
        frame = wire.frame(wire.Call(name, [pack(argument) for argument in given], keywords))
        outcome = (self._remembered if len(frame) < MAX_REMEMBERED_BYTES else self._ask)(frame)
        if outcome.error:
            kind = getattr(builtins, outcome.error, ValueError)
            raise kind(f"{name} cannot take these arguments: {outcome.message}")
        return unpack(outcome.value)
