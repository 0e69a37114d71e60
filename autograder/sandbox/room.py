"""Copying a large value is the grader's cost, so students get room for it beyond their limits."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.course.settings import Limits
from autograder.sandbox import wire
from classkit.calling import Outcome
from classkit.plain import MAX_BYTES, Packed

# A student's value may be this many times the size of the solution's largest.
ROOM_TO_DIFFER = 4
# Where the solution has categories or small integers, a right answer may have text.
BYTES_AN_ENTRY, MOST_FOR_ENTRIES = 64, 2**28
# A call's arguments are held as they came, as they are, and as they are sent back.
COPIES, BYTES_AN_OBJECT, OBJECTS_A_SECOND = 5, 100, 1_000_000


@dataclass
class Room:
    """The most that crossed in one request to the solution."""

    bytes: int = 0
    # Arrays' entries are copied in a block. Objects are copied one by one.
    entries: int = 0
    objects: int = 0

    def note(self, request: wire.Call, outcome: Outcome) -> None:
        entries, objects = _count(["list", outcome.value, *request.arguments])
        self.bytes = max(self.bytes, len(wire.encode(request)), len(wire.encode(outcome)))
        self.entries, self.objects = max(self.entries, entries), max(self.objects, objects)

    @property
    def max_bytes(self) -> int:
        for_entries = min(BYTES_AN_ENTRY * (self.entries + self.objects), MOST_FOR_ENTRIES)
        return max(MAX_BYTES, ROOM_TO_DIFFER * self.bytes, for_entries)

    def added_to(self, limits: Limits) -> Limits:
        megabytes = COPIES * (self.bytes + BYTES_AN_OBJECT * self.objects) // 2**20
        return replace(
            limits,
            cpu_seconds=limits.cpu_seconds + round(self.objects / OBJECTS_A_SECOND),
            memory_mb=limits.memory_mb + megabytes,
        )


def _count(tree: Packed) -> tuple[int, int]:
    match tree:
        case ["array", _, list(shape), bytes()]:
            return math.prod(shape), 0
    entries, objects = 0, len(tree) - 1
    for part in [part for part in tree if type(part) is list]:
        more = _count(part)
        entries, objects = entries + more[0], objects + more[1]
    return entries, objects
