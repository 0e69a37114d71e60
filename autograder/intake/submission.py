"""One attempt by one student or group, as it was handed in."""

from datetime import datetime

from msgspec import Struct


class File(Struct, frozen=True):
    name: str
    data: bytes


class Submission(Struct, frozen=True):
    student: str
    # Unpacked from any zip. Grading picks the file that holds the answers, by its content.
    files: tuple[File, ...]
    name: str = ""
    submitted_at: datetime | None = None
    # What intake saw that a TA should know, such as a refused entry.
    problems: tuple[str, ...] = ()
