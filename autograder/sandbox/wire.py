"""What crosses the sandbox's boundary: typed, size-capped msgpack frames of plain data."""

import struct
from typing import Any

import msgspec
from msgspec import Struct

from classkit.calling import Outcome
from classkit.facts import Facts
from classkit.reading.program import Names
from classkit.reading.runnable import Runnable

HEADER = struct.Struct("<I")
encode = msgspec.msgpack.Encoder().encode


class Message(Struct, tag=True, array_like=True, frozen=True):
    pass


# To the fork server.
class Setup(Struct, frozen=True):
    kit: str
    # Folders and files that student code must never read.
    private: list[str]
    confined: bool


class Files(Struct, frozen=True):
    """What lies beside the notebook."""

    folder: str
    names: tuple[str, ...]


class Fork(Struct, frozen=True):
    # To import before the fork.
    modules: list[str]
    memory_mb: int
    scratch_mb: int
    files: Files | None
    # The name of its scratch folder, which is emptied first.
    scratch: str
    # Earlier children that are finished with.
    reap: list[int]
    core: int | None


# From the fork server.
class Ready(Struct, frozen=True):
    # It holds the scratch folders.
    folder: str = ""
    # "landlock", "user" or "none"
    method: str = ""
    problem: str = ""


# To a child, in batches. It replies once to each.
class Begin(Message, frozen=True):
    names: Names
    wall_seconds: float
    # Of one reply.
    max_bytes: int


class Run(Message, frozen=True):
    runnable: Runnable


class Finish(Message, frozen=True):
    pass


class Call(Message, frozen=True):
    """Do something with a value on the other side. A child sends these too."""

    # A name in the notebook, or the number of a value that was lent. "" is the notebook itself.
    target: str | int
    arguments: list[Any]
    # The names of the last arguments.
    keywords: tuple[str, ...] = ()
    # A key of `handles.OPERATIONS`, or one that `NotebookEnd.apply` adds. Or "redefine", whose
    # arguments are a module, code and a count: from now on that code defines the target, and each
    # call is stopped after so many steps.
    operation: str = "call"
    # A question, if this begins a check of it.
    begins: str = ""
    # Give a copy of the result or of the nearest data, and never a handle.
    copy: bool = True
    # Give a traceback.
    explain: bool = False
    # Give what was printed, and the warnings.
    listen: bool = False
    # What is to serve as `input`.
    keyboard: Any = None
    # Give the CPU time that it took.
    timed: bool = False


class Describe(Message, frozen=True):
    name: str


class StandIn(Message, frozen=True):
    """From now on, the reference stands in for these answers."""

    # Pass calls of these out by name, with at most this many arguments.
    arities: dict[str, int]
    # Bind these names to these values.
    values: dict[str, Any] = {}
    # For those values that are functions, the notebook's variables that they change.
    changes: dict[str, list[str]] = {}
    # The variables that any lent code reads, and for each of its processes a way to set them.
    reads: list[str] = []
    setters: list[Any] = []


Request = Begin | Run | Finish | Call | Describe | StandIn


# From a child. None of it is trusted.
class Reply(Message, frozen=True):
    outcome: Outcome
    facts: Facts | None = None


def frame(message: Any) -> bytes:
    body = encode(message)
    return HEADER.pack(len(body)) + body
