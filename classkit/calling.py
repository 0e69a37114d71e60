"""Call an answer on copies of its arguments, and record what happened."""

import contextlib
import linecache
import sys
import traceback
import types
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from classkit.plain import Packed, clean, pack, unpack

MAX_MESSAGE = 300
MAX_FRAMES = 4
NO_RESULT = "no result: it was stopped"
# The file name of each top-level statement's code begins so.
STATEMENT = "<statement "
# To draw from a random generator or a stream is what it is passed for.
USED_UP = ("generator", "random", "StringIO", "BytesIO")


@dataclass
class Outcome:
    value: Packed = None
    # The name of the exception, if one was raised.
    error: str = ""
    message: str = ""
    traceback: str = ""
    # "time", "memory" or "crash", if the call was cut short.
    limit: str = ""
    # The positions of the arguments that the call changed.
    changed: list[int] = field(default_factory=list)
    # The banned library that it called.
    banned: str = ""
    # CPU time, where it was asked for.
    seconds: float = 0.0
    # What a check needs in order to see the call as if it had made it itself. See `Effects`.
    effects: "Effects | None" = None
    # Only for edited code, which runs under a count of steps.
    step_count: "StepCount | None" = None

    @property
    def returned(self) -> bool:
        return not (self.error or self.limit)

    @property
    def error_text(self) -> str:
        return f"{self.error}: {self.message}".rstrip(": ") or NO_RESULT


@dataclass
class Effects:
    # The new value of each argument that is no longer as it was, by position. Keywords come last.
    arguments: dict[int, Packed] = field(default_factory=dict)
    # The position of the argument that was itself returned.
    same: int | None = None
    raised: Packed = None
    # On standard output, and on standard error.
    printed: tuple[str, str] = ("", "")
    warned: list[Packed] = field(default_factory=list)


@dataclass
class StepCount:
    # Lines of the student's own code that were run, and calls of any Python function.
    steps: int
    calls: int
    # Which lines of the edited code those were. The last to run comes last.
    lines: list[int]


# Calls an answer with each list of arguments.
Ask = Callable[[list[list[Packed]]], list[Outcome]]


class WaitedTooLong(BaseException):
    """The answer slept past the limit."""


def library_of(module: object, libraries: Sequence[str]) -> str:
    """The one of `libraries` that a module's name belongs to, if any."""
    return next((name for name in libraries if f"{module}.".startswith(f"{name}.")), "")


def failure(error: BaseException, scope: dict[str, Any] | None = None) -> Outcome:
    """An exception as an outcome. With a `scope`, it shows the student's lines."""
    if isinstance(error, (MemoryError, WaitedTooLong)):
        return Outcome(limit="memory" if isinstance(error, MemoryError) else "time")
    frames = [
        (frame.f_code, line)
        for frame, line in (traceback.walk_tb(error.__traceback__) if scope else ())
        if frame.f_globals is scope or frame.f_code.co_filename.startswith(STATEMENT)
    ]
    lines = [
        f"in {code.co_name}, line {line} of its cell:\n"
        f"    {linecache.getline(code.co_filename, line).strip()[:MAX_MESSAGE]}"
        for code, line in list(dict.fromkeys(frames))[-MAX_FRAMES:]
    ]
    return Outcome(
        error=type(error).__name__[:80],
        message=clean(str(error)[:MAX_MESSAGE]),
        traceback=clean("\n".join(lines)),
    )


@contextlib.contextmanager
def _watching(libraries: Sequence[str], seen: set[str]) -> Iterator[None]:
    importing = 0

    def notice(frame: types.FrameType, event: str, _: Any) -> None:
        nonlocal importing
        # To import a library runs its code, but is not a use of it.
        if frame.f_code.co_name in ("_find_and_load", "__getattr__"):
            importing += (event == "call") - (event == "return")
        elif event == "call" and not importing:
            seen.update(filter(None, [library_of(frame.f_globals.get("__name__"), libraries)]))
            if seen:
                sys.setprofile(None)

    previous = sys.getprofile()
    sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(previous)


class Copying:
    """How values cross to and from a call. Here, all are copied."""

    def pack(self, value: Any) -> Packed:
        return pack(value)

    def unpack(self, tree: Packed) -> Any:
        return unpack(tree)

    def result(self, value: Any) -> Packed:
        return self.pack(value)

    def raised(self, error: BaseException) -> Packed:
        return None


def call(
    answer: Callable[..., Any],
    arguments: Sequence[Packed],
    scope: dict[str, Any] | None = None,
    banned: Sequence[str] = (),
    crossing: Copying = Copying(),  # noqa: B008
) -> Outcome:
    copies = [crossing.unpack(argument) for argument in arguments]
    loaded = [name for name in banned if name in sys.modules]
    seen: set[str] = set()
    same = raised = None
    try:
        with _watching(loaded, seen) if loaded else contextlib.nullcontext():
            result = answer(*copies)
            outcome = Outcome(crossing.result(result))
        if type(outcome.value) is list:
            same = next((at for at, copy in enumerate(copies) if copy is result), None)
    except BaseException as error:
        outcome, raised = failure(error, scope), crossing.raised(error)
        if isinstance(error, ModuleNotFoundError):
            seen.add(library_of(error.name, banned))
    outcome.banned = max(seen, default="")
    after = {
        at: now
        for at, (copy, tree) in enumerate(zip(copies, arguments, strict=True))
        if isinstance(tree, list)
        and (now := crossing.pack(copy)) != tree
        # A set that is built again may list its items in another order.
        and now != crossing.pack(crossing.unpack(tree))
    }
    if after or raised or same is not None:
        outcome.effects = Effects(after, same, raised)
        outcome.changed = [at for at in after if arguments[at][0] not in USED_UP]
    return outcome
