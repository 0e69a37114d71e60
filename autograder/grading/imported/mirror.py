"""A test works on copies. This keeps the notebook's process in step with what it does to them."""

import collections
import contextlib
import functools
import hashlib
import importlib
import io
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import structs

from autograder.course.imported import Learnt, Test
from autograder.sandbox import wire
from autograder.sandbox.check_end import CheckEnd
from autograder.sandbox.handles import OPERATIONS, Handle, address_of, is_handle
from autograder.sandbox.link import Send
from classkit.calling import Outcome
from classkit.compare import as_data, is_a
from classkit.plain import Opaque, Packed, Unpacker

DIFFERENCES = ("sub", "rsub", "isub", "truediv", "rtruediv")
# Of the copies of objects' attributes and items, this many are watched for changes.
MOST_PARTS = 8
MOST_STATES = 200
# How each shared random generator gives and takes its state.
GENERATORS = {"random": ("getstate", "setstate"), "numpy.random": ("get_state", "set_state")}
PRINT_OPTIONS: dict[str, Any] = {
    **{"precision": 8, "threshold": 1000, "edgeitems": 3, "linewidth": 75},
    **{"suppress": False, "sign": "-", "floatmode": "maxprec", "legacy": False},
}
ABSENT = object()


def can_change(value: Any) -> bool:
    kinds = (list, dict, set, collections.deque, np.ndarray)
    return not is_handle(value) and (
        isinstance(value, kinds) or is_a(value, "pandas", "DataFrame", "Series")
    )


@dataclass
class Copy:
    """One of the notebook's values, as it was when the two sides last agreed on it."""

    value: Any
    snapshot: Packed
    # `Mirror._turns` at that time.
    turn: int
    # Whose it is, then how it is reached from there.
    target: str | int
    path: Sequence[Any] = ()


class Mirror(CheckEnd):
    def __init__(self, send: Send, max_bytes: int, has_guide: bool) -> None:
        super().__init__(send, max_bytes)
        self._has_guide, self._learnt = has_guide, Learnt()
        self.copies: dict[str, Copy] = {}
        self._by_identity: dict[object, Copy] | None = None
        self._parts: collections.deque[Copy] = collections.deque(maxlen=MOST_PARTS)
        # For each attribute that the test replaces: ours as it was, ours as last sent, and theirs.
        self._patched: dict[tuple[str, str], tuple[Any, Any, Any]] = {}
        # For each generator that is shared, the state that both sides had last.
        self._states: dict[str, str] = {}
        # Looking one up takes two requests, and a shared generator is asked after every call.
        self._their_function = functools.cache(self.library)
        # How often the notebook's code may have run.
        self._turns = 0
        # It is live if the test, run on the solution, changed a copy or saw a value change.
        self._is_live = self._is_own_request = False

    def start(self, test: Test) -> None:
        self._learnt, self._is_live = test.learnt, test.learnt.live or self.guide.learning
        self._by_identity = {} if test.origins.asks_identity else None
        self.copies.clear()
        self._parts.clear()
        self._states = dict.fromkeys(test.origins.generators, "")
        for entry in test.origins.patched:
            module, _, name = entry.partition(":")
            with contextlib.suppress(ImportError):
                usual = getattr(importlib.import_module(module), name, ABSENT)
                self._patched[module, name] = usual, usual, ABSENT
        self._take_states()
        if self.guide.learning:
            with self._own_requests():
                theirs = self.library("numpy", "get_printoptions")()
            changed = (key for key, usual in PRINT_OPTIONS.items() if theirs[key] != usual)
            test.learnt.print_options = {key: theirs[key] for key in changed}
        options: dict[str, Any] = PRINT_OPTIONS | test.learnt.print_options
        np.set_printoptions(**options)

    def finish(self) -> None:
        """A test that fails halfway must not leave a library changed for the next student."""
        while self._patched:
            (module, name), (usual, *_) = self._patched.popitem()
            if usual is not ABSENT:
                setattr(sys.modules[module], name, usual)

    def notebook(self, operation: str, *args: Any) -> Any:
        return self.request("", f"notebook {args[0] if args else ''}", operation, args, {})

    def library(self, module: str, *path: str) -> Any:
        return functools.reduce(getattr, path, self.notebook("import", module))

    def lend(self, value: Any) -> Packed:
        """An open file goes as a copy of what is left to read."""
        if type(value) is io.TextIOWrapper and value.readable():
            return self.pack(io.StringIO(value.read()))
        if type(value) is io.BufferedReader:
            return self.pack(io.BytesIO(value.read()))
        return super().lend(value)

    def evaluate(self, text: str) -> Any:
        """A test's `eval`. The text may be a student's, so it runs beside the notebook."""
        self.sync_notebook()
        value = self.request("", "eval", "eval", [text], {})
        if self.guide.learning and type(value).__name__ == "bool":
            raise TypeError("`eval` would let the notebook's own process give the verdict")
        return value

    def _exchange(self, request: wire.Call) -> Outcome:
        # `_received` does the copying, since a test can tell an iterator from a list.
        copy = request.copy and request.operation == "value" and isinstance(request.target, int)
        return super()._exchange(structs.replace(request, explain=True, copy=copy))

    def _received(self, tree: Packed, label: str) -> Any:
        if self.guide.allows(label) != "data":
            return super()._received(tree, label)
        return Unpacker(self._borrow_copy).unpack(tree)

    def _borrow_copy(self, tag: str, parts: list[Any]) -> Any:
        if not is_handle(value := self.borrow(tag, parts)):
            return Opaque(tag)
        return _items_of(value) if "next" in address_of(value).abilities else as_data(value)

    def request(
        self,
        target: str | int,
        label: str,
        operation: str,
        args: Sequence[Any],
        kwargs: dict[str, Any],
    ) -> Any:
        if self._is_own_request:
            return super().request(target, label, operation, args, kwargs)
        if not self._has_guide and operation in DIFFERENCES and not is_handle(args[0]):
            # No solution says where a number is due, and an object could be near every number.
            return OPERATIONS[operation](self.copy_of(target), *map(as_data, args))
        runs_code = operation in ("call", "next")
        self.sync_notebook(everything=runs_code)
        self._turns += runs_code
        value = super().request(target, label, operation, args, kwargs)
        if runs_code:
            self._take_states()
        elif self._is_live and operation in ("getattr", "getitem") and can_change(value):
            self._parts.append(self._copy(value, target, (operation, *args)))
        return value

    def _copy(self, value: Any, target: str | int, path: Sequence[Any] = ()) -> Copy:
        snapshot = self.changes.snapshot(value) if self._is_live else None
        return Copy(value, snapshot, self._turns, target, path)

    def keep(self, name: str, value: Any) -> None:
        """The notebook has just been given this value."""
        self.copies[name] = self._copy(value, name)

    def fetch(self, name: str) -> Any:
        """Raises KeyError if the notebook has no such name."""
        held = self.copies.get(name)
        if held and (held.turn == self._turns or not self._is_live):
            return held.value
        self.sync_notebook(everything=bool(held))
        try:
            fresh = self._copy(self.request(name, name, "value", (), {}), name)
        except AttributeError:
            raise KeyError(name) from None
        if held and fresh.snapshot == held.snapshot:
            fresh.value = held.value
        elif held:
            self._learnt.live |= self.guide.learning
        if self._by_identity is not None and can_change(fresh.value):
            twin = self._by_identity.setdefault(self.request(name, "id", "id", (), {}), fresh)
            if self.pack(twin.value) == self.pack(fresh.value):
                fresh.value = twin.value
        self.copies[name] = fresh
        return fresh.value

    @contextlib.contextmanager
    def _own_requests(self) -> Iterator[None]:
        was, self._is_own_request = self._is_own_request, True
        try:
            yield
        finally:
            self._is_own_request = was

    def sync_notebook(self, everything: bool = True) -> None:
        """Do in the notebook's process what the test has done here."""
        if not (self._is_live or self._patched or self._states):
            return
        with self._own_requests():
            named = self.copies.values() if everything and self._is_live else ()
            for held in (*self._parts, *named):
                if (now := self.changes.snapshot(held.value)) != held.snapshot:
                    self._learnt.live |= self.guide.learning
                    self.request(held.target, "", "overwrite", [held.value, *held.path], {})
                    held.snapshot = now
            if everything:
                self._give_patches()
                self._give_states()

    def _give_patches(self) -> None:
        for (module, name), (usual, sent, theirs) in self._patched.items():
            if (now := getattr(sys.modules[module], name, ABSENT)) is sent:
                continue
            library = self.library(module)
            theirs = getattr(library, name, ABSENT) if sent is usual else theirs
            new = theirs if now is usual else now
            delattr(library, name) if new is ABSENT else setattr(library, name, new)
            self._patched[module, name] = usual, now, theirs

    def _digest(self, state: Any) -> str:
        return hashlib.blake2b(wire.encode(self.pack(state)), digest_size=8).hexdigest()

    def _give_states(self) -> None:
        for module, agreed in self._states.items():
            give, take = GENERATORS[module]
            if (digest := self._digest(state := getattr(sys.modules[module], give)())) != agreed:
                self._their_function(module, take)(state)
                self._states[module] = digest

    def _take_states(self) -> None:
        """Only a state that the solution left too. Any other would choose the test's inputs."""
        known, is_learning = self._learnt.states, self.guide.learning
        for module in self._states if known or is_learning else ():
            give, take = GENERATORS[module]
            with self._own_requests():
                digest = self._digest(state := self._their_function(module, give)())
            is_new = digest != self._states[module]
            if is_learning and is_new and digest not in known and len(known) < MOST_STATES:
                known.append(digest)
            if digest in known:
                getattr(sys.modules[module], take)(state)
            self._states[module] = digest


def _items_of(iterator: Handle) -> Iterator[Any]:
    yield from as_data(iterator)


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
