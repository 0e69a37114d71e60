"""One end of the boundary: it copies data, lends all else, and does what the other end asks."""

import collections
import io
import itertools
import random
from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any

import numpy as np

from autograder.sandbox import classes, wire
from autograder.sandbox.handles import (
    OPERATIONS,
    Address,
    Handle,
    abilities_of,
    address_of,
    forward,
    have_same_state,
    is_handle,
    new_handle,
)
from classkit.calling import Copying, Outcome, call
from classkit.compare import is_a
from classkit.plain import Packed, pack, unpack

Send = Callable[[wire.Call], Outcome]
# No two links in a process use one number, so that a stale one cannot mean another object.
NUMBERS = itertools.count()
# Of the trees that stand for something other than data.
LINK_TAGS = ("handle", "yours", "named", "error", "error class")


class Link(Copying):
    def __init__(self, send: Send, max_bytes: int) -> None:
        self.send, self.max_bytes = send, max_bytes
        self._lent: dict[int, Any] = {}
        self._numbers: dict[object, int] = {}
        self._held: dict[int, Handle] = {}

    def pack(self, value: Any) -> Packed:
        return pack(value, self.max_bytes, self.lend)

    def unpack(self, tree: Packed) -> Any:
        return unpack(tree, self.borrow)

    def raised(self, error: BaseException) -> Packed:
        return classes.pack_error(error)

    def lend(self, value: Any) -> Packed:
        """What is sent in place of a value that cannot be copied."""
        if is_handle(value):
            link, target, _, lineage, abilities = address_of(value)
            if link is self:
                return ["yours", target]
        elif isinstance(value, type) and issubclass(value, BaseException):
            return ["error class", list(map(list, classes.lineage_of(value)))]
        elif isinstance(value, BaseException):
            return ["error", classes.pack_error(value)]
        else:
            kind: Any = type(value)
            lineage, abilities = classes.lineage_of(kind), abilities_of(kind)
        # Python makes a method anew at each use, and every one that is lent is kept.
        key = (id(value.__self__), id(value.__func__)) if type(value) is MethodType else id(value)
        if key not in self._numbers:
            self._numbers[key] = number = next(NUMBERS)
            self._lent[number] = value
        return ["handle", self._numbers[key], list(map(list, lineage)), sorted(abilities)]

    def borrow(self, tag: str, parts: list[Any]) -> Any:
        """What stands here for a value that the other end has lent."""
        match tag, parts:
            case "yours", [target]:
                return self.find(target)
            case "error class", [lineage]:
                return classes.error_class(classes.read_lineage(lineage))
            case "error", [tree]:
                return classes.unpack_error(tree, "")
            case "handle", [int(number), lineage, abilities]:
                if number not in self._held:
                    known = frozenset(abilities) & {*OPERATIONS, "array", "eq"}
                    address = Address(self, number, "", classes.read_lineage(lineage), known)
                    self._held[number] = new_handle(address)
                return self._held[number]
        raise LookupError(tag)

    def find(self, target: str | int) -> Any:
        return self._lent[target]  # type: ignore[index]

    def _exchange(self, request: wire.Call) -> Outcome:
        return self.send(request)

    def request(
        self,
        target: str | int,
        label: str,
        operation: str,
        args: Sequence[Any],
        kwargs: dict[str, Any],
    ) -> Any:
        """Do this on the other side, as if the object were here."""
        values = [*args, *kwargs.values()]
        trees = [self.pack(value) for value in values]
        outcome = self._exchange(wire.Call(target, trees, tuple(kwargs), operation, copy=False))
        for at, tree in outcome.effects.arguments.items() if outcome.effects else ():
            overwrite(values[at], self.unpack(tree))
        if not outcome.returned:
            raise error_in(outcome)
        if outcome.effects and outcome.effects.same is not None:
            return values[outcome.effects.same]
        return self.unpack(outcome.value)

    def are_equal(self, first: Handle, second: Any) -> bool:
        return have_same_state(first, second)

    def copy_of(self, target: str | int) -> Any:
        outcome = self._exchange(wire.Call(target, [], operation="value"))
        if not outcome.returned:
            raise error_in(outcome)
        return unpack(outcome.value)

    def perform(
        self, request: wire.Call, scope: dict[str, Any] | None = None, banned: Sequence[str] = ()
    ) -> Outcome:
        """Do what the other end asks."""
        split = len(request.arguments) - len(request.keywords)

        def act(*values: Any) -> Any:
            keywords = dict(zip(request.keywords, values[split:], strict=True))
            return self.apply(
                self.find(request.target), request.operation, values[:split], keywords
            )

        return call(act, request.arguments, scope, banned, _Copied(self) if request.copy else self)

    def apply(self, value: Any, operation: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if is_handle(value) and operation != "value":
            return forward(value, operation, *args, **kwargs)
        return OPERATIONS[operation](value, *args, **kwargs)


class _Copied(Copying):
    """A link, for a request whose result must be a copy."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self.pack, self.unpack, self.raised = link.pack, link.unpack, link.raised  # type: ignore[method-assign]

    def result(self, value: Any) -> Packed:
        return pack(value, self._link.max_bytes)


def error_in(outcome: Outcome) -> BaseException:
    return classes.unpack_error(outcome.effects and outcome.effects.raised, outcome.message)


def overwrite(original: Any, new: Any) -> None:
    """Change an argument as its copy on the other side was changed."""
    kind = type(original)
    if type(new) is not kind:
        return
    if kind is tuple:
        for part, new_part in zip(original, new, strict=False):
            overwrite(part, new_part)
    elif kind in (list, bytearray):
        original[:] = new
    elif isinstance(original, (dict, set, collections.deque)):
        original.clear()
        (original.extend if kind is collections.deque else original.update)(new)  # type: ignore[union-attr]
    elif isinstance(original, np.ndarray):
        original.shape = new.shape
        original[...] = new
    elif is_a(original, "pandas", "DataFrame", "Series"):
        original._update_inplace(new)
    elif kind is np.random.Generator:
        original.bit_generator.state = new.bit_generator.state
    elif kind is np.random.RandomState:
        original.set_state(new.get_state())
    elif kind is random.Random:
        original.setstate(new.getstate())
    elif kind in (io.StringIO, io.BytesIO):
        original.__init__(new.getvalue())
        original.seek(new.tell())
