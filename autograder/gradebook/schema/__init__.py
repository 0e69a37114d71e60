"""The gradebook's tables. A change to them needs a migration, and its id in `REVISION`."""

from autograder.gradebook.schema import lms, quiz, record, server
from autograder.gradebook.schema.base import metadata

__all__ = ["REVISION", "lms", "metadata", "quiz", "record", "server"]

REVISION = "0009"
