"""What `course.yml` may say."""

from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

Positive = Annotated[float, Meta(gt=0, le=1e6)]
# Ids become Python names and file names.
Id = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, never a silent default."""


class Limits(Section, frozen=True):
    cpu_seconds: Positive = 2
    wall_seconds: Positive = 10
    memory_mb: Annotated[int, Meta(ge=64)] = 400
    scratch_mb: Annotated[int, Meta(ge=1)] = 16


class AssignmentSettings(Section, frozen=True):
    title: str
    questions: Annotated[dict[Id, Positive], Meta(min_length=1)]
    written: Annotated[float, Meta(ge=0)] = 0


class Settings(Section, frozen=True):
    title: str
    seed: Annotated[int, Meta(ge=0)]
    assignments: dict[Id, AssignmentSettings]
    time_zone: str = "UTC"
    limits: Limits = Limits()
    banned: tuple[str, ...] = ()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)
