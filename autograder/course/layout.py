"""Find a course, and know where each of its files lives."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.course.loading import read_settings
from autograder.course.settings import AssignmentSettings, Settings
from autograder.errors import CourseError

PACKAGE = Path(__file__).resolve().parent.parent
PARTS = ("course.yml", "assignments", "solutions", "tests/hidden")
SKIPPED = re.compile(r"/(\.|__pycache__/)")


@dataclass(frozen=True)
class Assignment:
    root: Path
    id: str
    settings: AssignmentSettings

    @property
    def points(self) -> dict[str, float]:
        return self.settings.questions

    @property
    def max_score(self) -> float:
        """The auto-graded points."""
        return sum(self.points.values())

    @property
    def sources(self) -> Path:
        return self.root / "solutions" / self.id

    @property
    def solution(self) -> Path:
        return self.sources / "solution.py"

    @property
    def hidden_checks(self) -> Path:
        return self.root / "tests" / "hidden" / f"test_{self.id}.py"

    @property
    def handout(self) -> Path:
        return self.root / "assignments" / f"{self.id}.ipynb"

    @property
    def public_checks(self) -> Path:
        return self.root / "assignments" / "classkit" / "checks" / f"{self.id}.json"


@dataclass(frozen=True)
class Course:
    root: Path
    settings: Settings

    @property
    def kit(self) -> Path:
        return self.root / "assignments" / "classkit"

    def files(self, parts: tuple[str, ...] = PARTS) -> list[Path]:
        """The course's own files, without caches and editors' hidden files."""
        return [
            path
            for part in parts
            for path in sorted([self.root / part, *(self.root / part).rglob("*")])
            if path.is_file() and not SKIPPED.search(path.relative_to(self.root).as_posix())
        ]

    def assignment(self, name: str) -> Assignment:
        known = self.settings.assignments
        if name not in known:
            raise CourseError(
                f"{self.root / 'course.yml'} has no assignment {name!r}. "
                f"Choose one of: {', '.join(known)}."
            )
        return Assignment(self.root, name, known[name])

    def assignments(self, names: list[str] | None = None) -> list[Assignment]:
        """The named assignments, or all of them."""
        return [self.assignment(name) for name in names or self.settings.assignments]


def packaged_course() -> Path:
    """A wheel carries the course; an editable install runs from the checkout."""
    carried = PACKAGE / "_course"
    return carried if carried.is_dir() else PACKAGE.parent


def load_course(folder: Path | None = None) -> Course:
    """The course in `folder`, else the nearest one upwards, else the packaged one."""
    if folder is None:
        upwards = (Path.cwd(), *Path.cwd().parents)
        folder = next((up for up in upwards if (up / "course.yml").is_file()), packaged_course())
    if not (folder / "course.yml").is_file():
        raise CourseError(
            f"{folder} holds no course.yml. Name the course's folder, "
            "or start one with `autograder init DIR`."
        )
    return Course(folder.resolve(), read_settings(folder / "course.yml"))
