"""Start a course, or an assignment in one."""

import keyword
import os
import re
import secrets
import shutil
from importlib import resources
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import yaml

from autograder.course.layout import (
    PACKAGE,
    PARTS,
    Assignment,
    Course,
    load_course,
    packaged_course,
)
from autograder.course.settings import AssignmentSettings
from autograder.errors import CourseError

TEMPLATES = resources.files(__package__) / "templates"
STARTER = TEMPLATES / "starter"
COMMON = ("assignments/README.md", "tests/hidden/conftest.py")
ENTRY = ["title: Scaling features", "questions: {z_score: 5, standardize: 13}", "written: 2"]


def local_zone() -> str:
    """Deadlines are typed in the instructor's own time. Read as UTC, they would be hours out."""
    name = os.environ.get("TZ") or str(Path("/etc/localtime").resolve())
    name = name.rpartition("zoneinfo/")[2].lstrip(":")
    return name if name in available_timezones() else "UTC"


def start_course(folder: Path, blank: bool = False) -> None:
    """A copy of the packaged course, or one with no assignment. Either has a fresh seed."""
    source = packaged_course()
    if taken := [part for part in PARTS if (folder / part).exists()]:
        raise CourseError(f"{folder} already holds {taken[0]}. Choose a new folder.")
    for path in load_course(source).files(COMMON if blank else PARTS):
        target = folder / path.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    (folder / "solutions").mkdir(exist_ok=True)
    settings = ((TEMPLATES if blank else source) / "course.yml").read_text("utf-8")
    seed = 10**8 + secrets.randbelow(9 * 10**8)
    settings = re.sub(r"(?m)^seed: \d+", f"seed: {seed}", settings)
    settings = settings.replace("time_zone: UTC", f"time_zone: {local_zone()}")
    (folder / "course.yml").write_text(settings, "utf-8")
    with (folder / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write("\n/gradebook/\n/release/\n__pycache__/\n.ipynb_checkpoints/\n")


def _with_entry(settings: str, name: str, values: list[str]) -> str:
    """The text of course.yml with one more assignment. Its comments and layout stay."""
    document: Any = yaml.compose(settings)
    entry = [f"{name}:", *(f"  {line}" for line in values)]
    found = [(key, value) for key, value in document.value if key.value == "assignments"]
    if not found:
        return _with_entry(f"{settings.rstrip()}\n\nassignments:\n", name, values)
    ((key, listed),) = found
    lines = settings.split("\n")
    if not isinstance(listed, yaml.MappingNode) or not listed.value:
        lines[key.start_mark.line : key.start_mark.line + 1] = [
            "assignments:",
            *(f"  {e}" for e in entry),
        ]
        return "\n".join(lines)
    if listed.flow_style:
        start = listed.start_mark.index + 1
        return f"{settings[:start]}{name}: {{{', '.join(values)}}}, {settings[start:]}"
    last = listed
    while isinstance(last, yaml.CollectionNode) and last.value and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    after = last.end_mark.line + bool(last.end_mark.column)
    lines[after:after] = [(" " * listed.start_mark.column + line).rstrip() for line in ["", *entry]]
    return "\n".join(lines)


def add_entry(course: Course, name: str, values: list[str]) -> None:
    path = course.root / "course.yml"
    path.write_text(_with_entry(path.read_text("utf-8-sig"), name, values), "utf-8")


def refuse_packaged(course: Course) -> None:
    if course.root.is_relative_to(PACKAGE):
        raise CourseError("There is no course here. Run `autograder init DIR`, then work in DIR.")


def add_assignment(course: Course, name: str) -> Course:
    refuse_packaged(course)
    if (
        not re.fullmatch(r"[a-z][a-z0-9_]*", name)
        or keyword.iskeyword(name)
        or yaml.safe_load(name) != name
    ):
        raise CourseError(
            f"{name!r} cannot be an id. Use lower-case letters, digits and _, as in week_7."
        )
    assignment = Assignment(course.root, name, AssignmentSettings(questions={name: 0}))
    targets = {
        f"{part}.txt": assignment.sources / f"{part}.py"
        for part in ("solution", "examples", "mistakes", "alternatives")
    }
    targets["checks.txt"] = assignment.hidden_checks
    if name in course.settings.assignments or any(path.exists() for path in targets.values()):
        raise CourseError(f"{course.root} already has an assignment {name!r}. Choose another id.")
    for template, path in targets.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text((STARTER / template).read_text("utf-8").replace("{id}", name), "utf-8")
    add_entry(course, name, ENTRY)
    return load_course(course.root)
