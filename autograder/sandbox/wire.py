"""What crosses the sandbox's boundary: typed, size-capped msgpack frames of plain data."""

import struct
from typing import Any

import msgspec
from msgspec import Struct

from classkit.calling import Outcome
from classkit.facts import Facts
from classkit.reading.program import Names

MAX_FRAME_BYTES = 4 * 2**20
HEADER = struct.Struct("<I")
encode = msgspec.msgpack.Encoder().encode


class Message(Struct, tag=True, array_like=True, frozen=True):
    pass


# To the fork server.
class Setup(Struct, frozen=True):
    kit: str
    # Folders and files that student code must never read.
    private: list[str]
    memory_mb: int
    scratch_mb: int
    wall_seconds: float
    confined: bool


class Fork(Struct, frozen=True):
    libraries: list[str]
    # Earlier children that are finished with.
    reap: list[int]


# From the fork server.
class Ready(Struct, frozen=True):
    scratch: str = ""
    # "landlock", "user" or "none"
    method: str = ""
    problem: str = ""


# To a child, in batches. It replies once to each.
class Begin(Message, frozen=True):
    names: Names


class Run(Message, frozen=True):
    code: bytes
    text: str
    line: int
    binds: frozenset[str]


class Finish(Message, frozen=True):
    pass


class Call(Message, frozen=True):
    name: str
    arguments: list[Any]
    explain: bool = False


class Describe(Message, frozen=True):
    name: str


class StandIn(Message, frozen=True):
    """From now on, pass calls of these answers out, with at most this many arguments."""

    arities: dict[str, int]


Request = Begin | Run | Finish | Call | Describe | StandIn


# From a child. None of it is trusted.
class Reply(Message, frozen=True):
    outcome: Outcome
    facts: Facts | None = None


class Callback(Message, frozen=True):
    name: str
    arguments: list[Any]
    keywords: dict[str, Any]


def frame(message: Any) -> bytes:
    body = encode(message)
    return HEADER.pack(len(body)) + body
