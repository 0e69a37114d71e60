"""Inside the sandbox: let a stand-in use the student's variables, as their own function would.

Those that it only reads are sent to the solution's processes whenever they have changed. Those
that a function changes go there and back with each call.
"""

import json
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.link import Link, Send
from classkit.calling import Outcome

# In the place of a variable's name, the state of `np.random` and of `random`.
GLOBAL_GENERATORS = "np.random"


def _is_usual_generator(value: Any) -> bool:
    return type(value) is np.random.Generator and type(value.bit_generator) is np.random.PCG64


def generator_states() -> Any:
    version, numbers, spare = random.getstate()
    # An array crosses far more quickly than a tuple.
    return np.random.get_state(), version, np.array(numbers), spare


def set_generator_states(states: Any) -> None:
    numpys, version, numbers, spare = states
    np.random.set_state(numpys)
    random.setstate((version, tuple(numbers.tolist()), spare))


def _read(scope: dict[str, Any], name: str) -> Any:
    if name == GLOBAL_GENERATORS:
        return generator_states()
    value = scope[name]
    # A text crosses far more quickly than a generator.
    return json.dumps(value.bit_generator.state) if _is_usual_generator(value) else value


def _write(scope: dict[str, Any], values: dict[str, Any]) -> None:
    for name, value in values.items():
        if name == GLOBAL_GENERATORS:
            set_generator_states(value)
        elif type(value) is str and _is_usual_generator(scope.get(name)):
            scope[name].bit_generator.state = json.loads(value)
        else:
            scope[name] = value


def keeping_up(
    link: Link, scope: dict[str, Any], names: list[str], setters: list[Callable[..., Any]]
) -> Send:
    """To take the place of the link's `send`. Each setter updates one lending process."""
    send, sent = link.send, dict[str, Any]()

    def after_changes(request: wire.Call) -> Outcome:
        now = {name: link.pack(scope[name]) for name in names if name in scope}
        changed = {name: scope[name] for name in now if sent.get(name, ...) != now[name]}
        sent.update(now)
        for setter in setters if changed else ():
            setter(changed)
        return send(request)

    return after_changes


def sending(lent: Callable[..., Any], scope: dict[str, Any], names: list[str]) -> Any:
    """The student's side. What is changed in place comes back as for any argument."""

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        known = [name for name in names if name in scope or name == GLOBAL_GENERATORS]
        replaced: dict[str, Any] = {}
        try:
            return lent(known, tuple(_read(scope, n) for n in known), replaced, *args, **kwargs)
        finally:
            _write(scope, replaced)

    return stand_in


def receiving(function: Callable[..., Any], scope: dict[str, Any]) -> Any:
    """The solution's side."""

    def lent(
        names: list[str], values: Any, replaced: dict[str, Any], /, *args: Any, **kwargs: Any
    ) -> Any:
        _write(scope, sent := dict(zip(names, values, strict=True)))
        try:
            return function(*args, **kwargs)
        finally:
            replaced |= {n: now for n in names if (now := _read(scope, n)) is not sent[n]}

    return lent


def call_text(function: Callable[..., Any], *arguments: str) -> str:
    """A call of one of this module's functions, as code for a notebook in the sandbox."""
    return f"__import__('sys').modules[{__name__!r}].{function.__name__}({', '.join(arguments)})"


def to_lend(name: str) -> str:
    """The expression that gives it, in the solution's notebook."""
    return call_text(receiving, name, "globals()")
