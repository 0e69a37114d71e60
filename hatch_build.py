"""Put the course inside a built wheel. An editable install reads it from the checkout."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CarryCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for part in ("course.yml", "assignments", "solutions", "tests/hidden"):
                build_data["force_include"][part] = f"autograder/_course/{part}"
