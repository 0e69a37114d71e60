"""Arguments that a call changes in place, as a check sees them.

The check's own code sees each change, as in ordinary Python. The other side does not: in
`assert_matches(student.f(X), reference.f(X))`, both get X as the check made it. When the check
ends, the changes are undone, since X may be a constant that serves for the next student too.
"""

import datetime
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from autograder.sandbox.link import overwrite
from autograder.sandbox.passed_objects import is_the_courses
from classkit.plain import Packed, Packer, Unpacker

ANY_SIZE = 2**40
IMMUTABLE = {str, int, float, bool, type(None), datetime.date}
CONTAINERS = {list, dict, set, deque, defaultdict, Counter, OrderedDict}


class _SharingPacker(Packer):
    """A snapshot stays in this process, so it can share a column's texts with the original."""

    def pack(self, value: Any, depth: int) -> Packed:
        has_objects = type(value) is np.ndarray and value.dtype == object
        if has_objects and set(map(type, entries := value.ravel().tolist())) <= IMMUTABLE:
            return ["shared", value.shape, entries]
        return super().pack(value, depth)


class Change(NamedTuple):
    side: str
    before: Packed
    after: Packed


class Changes:
    """Those of one run of a check. Unless they are `visible`, its values stay as they are."""

    def __init__(self, visible: bool) -> None:
        self.visible = visible
        # Whether a student's call changed an argument.
        self.happened = False
        # The side that the check used last.
        self.side = "student"
        self._made: dict[int, Change] = {}
        # Each changed object, with a snapshot from before its first change.
        self._originals: dict[int, Packed] = {}
        # Each container that a lent object leads to, with its contents before student code used it.
        self._contents: dict[int, Any] = {}
        self._seen_by_student: set[int] = set()
        # Holding an object keeps its id its own.
        self._kept: dict[int, Any] = {}

    def undo(self) -> None:
        """Put the check's values back as they were, and let go of them: they may be large."""
        for key, snapshot in reversed(self._originals.items()):
            overwrite(self._kept[key], self.restored(snapshot))
        for key, contents in self._contents.items():
            overwrite(self._kept[key], contents)
        for held in self._made, self._originals, self._contents, self._seen_by_student, self._kept:
            held.clear()

    def before_using(self, lent: Any) -> None:
        """Student code may set its fields, or call a method that changes anything within it."""
        waiting = [lent]
        while waiting:
            part = waiting.pop()
            kind, key = type(part), id(part)
            if kind in IMMUTABLE or key in self._contents or key in self._originals:
                continue
            if kind is MethodType:
                waiting.append(part.__self__)
            elif kind is tuple:
                waiting += part
            elif kind in CONTAINERS or (kind is np.ndarray and part.flags.writeable):
                self._keep(part)
                self._contents[key] = part.copy()
                if kind is not np.ndarray:
                    waiting += part.values() if isinstance(part, dict) else part
            elif is_the_courses(kind) and hasattr(part, "__dict__"):
                waiting.append(vars(part))

    def snapshot(self, value: Any) -> Packed:
        return _SharingPacker(ANY_SIZE, self._keep).whole(value)

    def restored(self, snapshot: Packed) -> Any:
        return Unpacker(self._restored_part).unpack(snapshot)

    def _restored_part(self, tag: str, parts: list[Any]) -> Any:
        if tag == "kept":
            return self._kept[parts[0]]
        shape, entries = parts
        return np.fromiter(entries, object, len(entries)).reshape(shape)

    def _keep(self, value: Any) -> Packed:
        self._kept[id(value)] = value
        return ["kept", id(value)]

    def as_given_to(self, side: str, values: Sequence[Any]) -> Sequence[Any]:
        self.side = side
        if not self.visible:
            return values
        if side == "student":
            self._seen_by_student.update(self._keep(value)[1] for value in values)
        return [self._without_others_change(side, value) for value in values]

    def _without_others_change(self, side: str, value: Any) -> Any:
        made = self._made.get(id(value))
        if made and made.side != side and self.snapshot(value) == made.after:
            return self.restored(made.before)
        return value

    def apply(self, side: str, value: Any, given: Any, new: Any) -> None:
        """`side` got `given` for the check's `value`, and changed it to `new`."""
        self.happened |= side == "student"
        # The student's result may be this very object, which the reference must not put right.
        is_shared = side != "student" and id(value) in self._seen_by_student
        if not self.visible or given is not value or is_shared:
            return
        earlier, now = self._made.get(id(value)), self.snapshot(value)
        before = earlier.before if earlier and earlier.after == now else now
        overwrite(value, new)
        self._keep(value)
        self._originals.setdefault(id(value), now)
        self._made[id(value)] = Change(side, before, self.snapshot(value))
