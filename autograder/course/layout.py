"""Find a course, and know where each of its files lives."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from autograder.course.imported import Built, is_current, read_built, rebuild, with_questions
from autograder.course.loading import read_settings
from autograder.course.settings import AssignmentSettings, Limits, Settings
from autograder.errors import CourseError

PACKAGE = Path(__file__).resolve().parent.parent
PARTS = ("course.yml", "assignments", "solutions", "tests/hidden")
SKIPPED = re.compile(r"/(\.|__pycache__/)")


def files_under(place: Path, root: Path) -> list[Path]:
    found = (path for path in sorted([place, *place.rglob("*")]) if path.is_file())
    return [path for path in found if not SKIPPED.search(path.relative_to(root).as_posix())]


@dataclass(frozen=True)
class Assignment:
    root: Path
    id: str
    settings: AssignmentSettings
    limits: Limits = Limits()  # noqa: RUF009
    banned: tuple[str, ...] = ()

    @property
    def points(self) -> dict[str, float]:
        return self.settings.questions

    def banned_in(self, question: str) -> tuple[str, ...]:
        return (*self.banned, *self.settings.banned_in.get(question, ()))

    @property
    def max_score(self) -> float:
        """The auto-graded points. Rounded, so that 1.1 and 2.2 make the 3.3 that an LMS has."""
        return round(sum(self.points.values()), 6)

    @property
    def sources(self) -> Path:
        return self.root / "solutions" / self.id

    @property
    def solution(self) -> Path:
        return self.sources / "solution.py"

    @property
    def quiz_templates(self) -> Path:
        return self.sources / "quiz.py"

    @property
    def files(self) -> list[Path]:
        """What students get beside the handout."""
        return files_under(self.sources / "files", self.root)

    @property
    def hidden_checks(self) -> Path:
        return self.root / "tests" / "hidden" / f"test_{self.id}.py"

    @property
    def handout(self) -> Path:
        return self.root / "assignments" / f"{self.id}.ipynb"

    @property
    def handouts(self) -> Path:
        """The folder of an imported assignment's handouts, which keep their own names."""
        return self.root / "assignments" / self.id

    def built(self, current: bool = False) -> Built:
        """An imported assignment's built form. To grade or release, it must be `current`."""
        built = read_built(self.sources)
        has_all = built and self.points.keys() <= {test.id for test in built.tests}
        if built is None or (current and not (has_all and self.is_built_from_sources(built))):
            raise CourseError(
                f"The notebooks in {self.sources} have changed, or cannot be built. Run "
                f"`autograder build {self.id}`."
            )
        return built

    def is_built_from_sources(self, built: Built | None) -> bool:
        return is_current(built, self.sources, files_under(self.sources, self.sources))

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
        return [path for part in parts for path in files_under(self.root / part, self.root)]

    def assignment(self, name: str) -> Assignment:
        known = self.settings.assignments
        if name not in known:
            raise CourseError(
                f"{self.root / 'course.yml'} has no assignment {name!r}. "
                + (f"Choose one of: {', '.join(known)}." if known else "Run `autograder new ID`.")
            )
        own = known[name] if known[name].title else replace(known[name], title=name)
        banned = self.settings.banned if own.banned is None else own.banned
        return Assignment(self.root, name, own, own.limits.over(self.settings.limits), banned)

    def assignments(self, names: list[str] | None = None) -> list[Assignment]:
        """The named assignments, or all of them."""
        return [self.assignment(name) for name in names or self.settings.assignments]

    def notebook_assignments(self, names: list[str] | None = None) -> list[Assignment]:
        """For what a quiz cannot do: the named assignments, or all that are not quizzes."""
        for assignment in self.assignments(names) if names else ():
            refuse_quiz(assignment)
        return [each for each in self.assignments(names) if not each.settings.quiz]

    def built_on(self, assignment: Assignment) -> list[Assignment]:
        """A quiz needs only their files, so course.yml may have dropped them."""
        quiz, unlisted = assignment.settings.quiz, AssignmentSettings(by_hand={"": 0})
        return [
            Assignment(self.root, name, self.settings.assignments.get(name, unlisted))
            for name in (quiz.builds_on if quiz else ())
        ]


def refuse_quiz(assignment: Assignment) -> None:
    if assignment.settings.quiz:
        raise CourseError(
            f"{assignment.id} is a quiz, and this needs an assignment with a notebook. Print a "
            f"quiz with `autograder quiz {assignment.id}`, or give it with `autograder serve`."
        )


def course_around(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((up for up in (folder, *folder.parents) if (up / "course.yml").is_file()), None)


def packaged_course() -> Path:
    """A wheel carries the course; an editable install runs from the checkout."""
    carried = PACKAGE / "_course"
    return carried if carried.is_dir() else PACKAGE.parent


def _with_imported(course: Course) -> Course:
    """Fill in each imported assignment's questions. One that was edited is built again."""
    settings, filled = course.settings, dict(course.settings.assignments)
    for assignment in (each for each in course.assignments() if each.settings.imported):
        # An export holds the sources of one assignment only.
        if not assignment.sources.exists():
            continue
        name, built = assignment.id, read_built(assignment.sources)
        if not assignment.is_built_from_sources(built):
            print(f"{assignment.sources} has changed, so it is built again.", file=sys.stderr)
            try:
                print(rebuild(course.root, name), file=sys.stderr)
            except CourseError as error:
                if built is None:
                    raise
                # Its grades still stand, and the other assignments can still be graded.
                print(f"{name} cannot be graded until this is fixed: {error}", file=sys.stderr)
            built = assignment.built()
        assert built
        try:
            filled[name] = with_questions(filled[name], built, settings.limits)
        except ValueError as error:
            raise CourseError(
                f"{course.root / 'course.yml'}, assignments.{name}: {error}. Correct or remove it."
            ) from None
    return Course(course.root, replace(settings, assignments=filled))


def load_course(folder: Path | None = None, refresh: bool = True) -> Course:
    """The course in `folder`, else the nearest one upwards, else the packaged one.

    With `refresh`, imported assignments get their questions, and are built again if need be.
    """
    if folder is None:
        folder = course_around(Path()) or packaged_course()
    if not (folder / "course.yml").is_file():
        raise CourseError(
            f"{folder} holds no course.yml. Name the course's folder, "
            "or start one with `autograder init DIR`."
        )
    course = Course(folder.resolve(), read_settings(folder / "course.yml"))
    return _with_imported(course) if refresh else course
