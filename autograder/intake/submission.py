"""One attempt by one student or group, as it was handed in."""

import re
from datetime import datetime

from msgspec import Struct

# The source of a quiz's answers that staff copied from paper.
PAPER = "paper"
# What a browser or an LMS adds to the name of a file that it has seen before.
COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))+$")


class File(Struct, frozen=True):
    name: str
    data: bytes


def script_name(file_name: str) -> str:
    """The name by which a file is imported. Empty if it is no script."""
    name = file_name.rpartition("/")[2]
    return COPY_NUMBER.sub("", name.removesuffix(".py")) if name.endswith(".py") else ""


class Submission(Struct, frozen=True):
    student: str
    # Unpacked from any zip. Grading picks the file that holds the answers, by its content.
    files: tuple[File, ...]
    name: str = ""
    submitted_at: datetime | None = None
    # What intake saw that a TA should know, such as a refused entry.
    problems: tuple[str, ...] = ()
    # A stored result of this student's, from which grading keeps what still holds.
    earlier: bytes = b""


class Origin(Struct, frozen=True):
    """Where a submission came from. Grading does not need it; the gradebook and exports do."""

    # Whose id the student's is: "files", PAPER, or an LMS such as "canvas".
    source: str = "files"
    # The path that the TA named.
    place: str = ""
    # The LMS's own name for the file or folder. Feedback goes back under it.
    entry: str = ""
    # The LMS calls it late.
    late: bool = False
    # Moodle dates a zip's files when it packs them. Nothing else tells its older downloads apart.
    packed: str = ""
