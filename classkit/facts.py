"""What can be read from an answer's compiled code without running it."""

import dis
import inspect
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

RANDOM = {"random", "default_rng", "shuffle", "randint", "randn"}


@dataclass
class Facts:
    # The positions of the parameters that the body never reads.
    unused: list[int] = field(default_factory=list)
    # The notebook's arrays, lists and numbers that it reads, other than CONSTANTS.
    variables: list[str] = field(default_factory=list)
    prints: bool = False
    # Whether it draws random numbers.
    draws: bool = False


def nested(code: types.CodeType) -> Iterator[types.CodeType]:
    """The code, and that of every function and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested(constant)


def names_in(code: types.CodeType) -> frozenset[str]:
    """Every global and attribute name that the code mentions."""
    return frozenset(name for part in nested(code) for name in part.co_names)


def facts_of(answer: Any) -> Facts:
    if not inspect.isfunction(answer):
        return Facts()
    code, scope = answer.__code__, answer.__globals__
    local: set[str] = set()
    outer: set[str] = set()
    for step in (step for part in nested(code) for step in dis.get_instructions(part)):
        if step.opname == "LOAD_GLOBAL":
            outer.add(step.argval)
        elif "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
            local.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    parameters = code.co_varnames[: code.co_argcount]
    return Facts(
        unused=[position for position, name in enumerate(parameters) if name not in local],
        variables=sorted(name for name in outer if _is_variable(name, scope.get(name))),
        prints="print" in outer,
        draws=not RANDOM.isdisjoint(names_in(code)),
    )


def _is_variable(name: str, value: Any) -> bool:
    if isinstance(value, (int, float, np.generic)):
        return not name.isupper() and not name.lower().strip("_").startswith(("eps", "pi", "tol"))
    return isinstance(value, (np.ndarray, list))
