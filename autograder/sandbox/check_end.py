"""The end of the link that a check holds. It makes a call in the sandbox look like a call here."""

import builtins
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from autograder.sandbox import classes, wire
from autograder.sandbox.changes import Changes
from autograder.sandbox.guide import Guide, joined, label_after, part_of
from autograder.sandbox.handles import Handle, address_of, forward, is_handle, set_address
from autograder.sandbox.link import Link, Send, error_in
from autograder.sandbox.passed_objects import by_name, refuse_unless_allowed, refuse_unless_lendable
from classkit.calling import Effects, Outcome
from classkit.compare import as_data
from classkit.plain import Packed, pack, unpack

MOST_POSITIONS = 9


class DidNotReturn(BaseException):
    """Ends a check whose call reached a limit. The check's own `except` changes nothing."""


class CheckEnd(Link):
    def __init__(self, send: Send, max_bytes: int) -> None:
        super().__init__(send, max_bytes)
        self.begin("", Guide(), Changes(visible=True))

    def begin(
        self, question: str, guide: Guide, changes: Changes, most_requests: float = 1e9
    ) -> None:
        """Start a check. Whatever it then puts in the place of the screen or keyboard is used."""
        self._begins, self.guide, self.changes = question, guide, changes
        self._requests_left, self._objects_seen = most_requests, 0
        self._usual = sys.stdout, sys.stderr, warnings.filters, sys.stdin, builtins.input
        self._held.clear()
        # The limit that ended the check, if one did.
        self.stopped = ""

    def _stop(self, limit: str) -> None:
        self.stopped = self.stopped or limit
        raise DidNotReturn

    def lend(self, value: Any) -> Packed:
        if not issubclass(type(value), (Handle, BaseException)):
            if named := by_name(value):
                return named
            refuse_unless_lendable(value)
        return super().lend(value)

    def borrow(self, tag: str, parts: list[Any]) -> Any:
        self._objects_seen += 1
        return super().borrow(tag, parts)

    def _exchange(self, request: wire.Call) -> Outcome:
        self._requests_left -= 1
        self.guide.requests += self.guide.learning
        if self.stopped or self._requests_left < 0:
            self._stop("time")
        self._begins = ""
        if (outcome := self.send(request)).limit:
            self._stop(outcome.limit)
        return outcome

    def are_equal(self, first: Handle, second: Any) -> bool:
        """Their own `__eq__` decides only in a check that would catch one which always agrees."""
        said = forward(first, "eq", second) is True
        self.guide.tells_apart |= self.guide.learning and not said
        is_trusted = self.guide.learning or self.guide.tells_apart
        return said and (is_trusted or super().are_equal(first, second))

    def request(
        self,
        target: str | int,
        label: str,
        operation: str,
        args: Sequence[Any],
        kwargs: dict[str, Any],
    ) -> Any:
        stdout, stderr, filters, stdin, usual_input = self._usual
        listen = (
            sys.stdout is not stdout or sys.stderr is not stderr or warnings.filters is not filters
        )
        patched_input = builtins.input
        replaces_keyboard = sys.stdin is not stdin or builtins.input is not usual_input
        label = label_after(label, operation, args)
        values = [*args, *kwargs.values()]
        given = self.changes.as_given_to("student", values)
        request = wire.Call(
            *(target, [self.pack(value) for value in given], tuple(kwargs), operation),
            begins=self._begins,
            copy=self.guide.allows(label) == "data",
            listen=listen,
            keyboard=self.lend(lambda *prompt: patched_input(*prompt))
            if replaces_keyboard
            else None,
        )
        outcome = self._exchange(request)
        effects = outcome.effects or Effects()
        if outcome.effects:
            self._show(effects)
            self.guide.changed_arguments |= self.guide.learning and bool(outcome.changed)
            for at in effects.arguments.keys() & range(len(values)):
                new = self._received(effects.arguments[at], part_of(label, f"argument {at}"))
                self.changes.apply("student", values[at], given[at], new)
        if not outcome.returned:
            raise self._error(outcome, operation)
        # An argument that is returned stays the very object that the check passed.
        same = -1 if effects.same is None else effects.same
        if 0 <= same < len(values) and self.changes.visible and given[same] is values[same]:
            return values[same]
        return self._received(outcome.value, label)

    def _show(self, effects: Effects) -> None:
        for stream, text in zip((sys.stdout, sys.stderr), effects.printed, strict=True):
            if text and stream not in self._usual:
                stream.write(text)
        for tree in effects.warned[:100]:
            if isinstance(warning := classes.unpack_error(tree, ""), Warning):
                warnings.warn(warning, stacklevel=1)

    def _error(self, outcome: Outcome, operation: str) -> BaseException:
        error = error_in(outcome)
        self.guide.raised |= self.guide.learning and operation != "next"
        # This one would quietly end a `map` in the check, and with it the comparing.
        if isinstance(error, StopIteration) and operation != "next" and not self.guide.raised:
            return RuntimeError("The answer raised StopIteration.")
        if outcome.traceback:
            error.add_note(outcome.traceback)
        return error

    def _received(self, tree: Packed, label: str) -> Any:
        if self.guide.allows(label) == "data":
            return unpack(tree)
        before = self._objects_seen
        value = self.unpack(tree)
        if self._objects_seen > before:
            return self._guided(value, label)
        if value is not None:
            self.guide.learn(label, "data")
        return value

    def _guided(self, value: Any, label: str) -> Any:
        """Label each handle in the value, and copy those parts that the solution gave as data."""
        allowed = self.guide.allows(label)
        if allowed == "data":
            return unpack(pack(as_data(value), self.max_bytes))
        if self.guide.learning and value is not None:
            objects: list[Any] = []
            pack(value, self.max_bytes, objects.append)
            self.guide.learn(
                label, "object" if is_handle(value) else "container" if objects else "data"
            )
        if is_handle(value) and allowed == "container":
            value = list(value)
        elif is_handle(value):
            address = address_of(value)
            set_address(value, address._replace(label=joined(address.label, label)))
        if (kind := type(value)) is dict:
            keys = {key: repr(key) if type(key) is str else "item" for key in value}
            return {key: self._guided(value[key], part_of(label, keys[key])) for key in value}
        if issubclass(kind, (list, tuple)):
            places = (part_of(label, min(at, MOST_POSITIONS)) for at in range(len(value)))
            return kind(map(self._guided, value, places))
        return value

    def apply(self, value: Any, operation: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        # A handle leads on to the stand-in's own sandbox, where anything may be done.
        if not is_handle(value):
            refuse_unless_allowed(value, operation, args)
            self.changes.before_using(value)
            args = self._guided(tuple(args), "argument")
            kwargs = self._guided(kwargs, "keyword")
        return super().apply(value, operation, args, kwargs)
