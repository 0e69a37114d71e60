"""Read `course.yml`, and give each fault in it an address."""

from pathlib import Path

import msgspec

from autograder.course.settings import Settings
from autograder.errors import CourseError


def read_settings(path: Path) -> Settings:
    try:
        return msgspec.yaml.decode(path.read_bytes(), type=Settings)
    except msgspec.DecodeError as error:
        raise CourseError(f"{path}: {error}") from None
