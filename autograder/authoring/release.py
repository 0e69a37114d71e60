"""The zip that students download."""

import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from autograder.authoring.build import README, make_ready
from autograder.authoring.leaks import leaks, marked_secrets, printed_answers
from autograder.course.kit import INSTALLED
from autograder.course.layout import Assignment, Course, files_under
from autograder.course.solution import Solution
from autograder.errors import CourseError

# These folders of a course's kit hold a file for each assignment.
PER_ASSIGNMENT = ("checks", "figures", "judges")


def engine_kit() -> dict[str, bytes]:
    """The installed kit, which is also the one that grades."""
    paths = sorted(INSTALLED.rglob("*.py"))
    return {path.relative_to(INSTALLED).as_posix(): path.read_bytes() for path in paths}


def own_kit(course: Course, assignment: Assignment) -> list[Path]:
    """The course's part of the kit: what is common, and what this assignment names."""
    files = [
        path
        for path in course.files(("assignments/classkit",))
        if not (INSTALLED / path.relative_to(course.kit)).exists()
    ]
    optional = {p for p in files if p.relative_to(course.kit).parts[0] in PER_ASSIGNMENT}
    chosen = [assignment.public_checks, *(path for path in files if path not in optional)]
    sources = [assignment.handout, assignment.hidden_checks, *chosen, *assignment.files]
    unread = [
        path for path in sources if path.suffix in (".py", ".ipynb", ".json") and path.exists()
    ]
    while unread:
        text = unread.pop().read_text("utf-8", errors="replace")
        named = [path for path in sorted(optional) if _is_named(path, assignment, text)]
        optional.difference_update(named)
        chosen += named
        unread += named
    return chosen


def answers_given_away(course: Course, assignment: Assignment) -> list[str]:
    """The formulas that students could copy from this assignment's zip.

    They do not stop a release, since a course without dates may hand each out in its turn.
    """
    if assignment.settings.quiz or assignment.settings.imported:
        return []
    beside = [assignment.sources / "files" / name for name in Solution(assignment).given_files]
    paths = [assignment.handout, assignment.handout.with_name(README), *beside]
    paths += own_kit(course, assignment)
    return list(printed_answers(course, assignment, filter(Path.exists, paths)))


def _is_named(path: Path, assignment: Assignment, text: str) -> bool:
    if path.suffix != ".py":
        return path.parent.name != "checks"
    imported = rf"({path.parent.name}|from )\.?( import [\w, (]*)?\b{re.escape(path.stem)}\b"
    return path.stem in (assignment.id, "__init__") or bool(re.search(imported, text))


def _refuse(secrets: Iterable[str]) -> None:
    if found := list(secrets):
        raise CourseError("\n".join(["Nothing was released. Remove these first:", *found]))


def _imported_files(assignment: Assignment) -> dict[str, bytes]:
    """The handouts as their own tool made them, with the files that go beside them."""
    built, folder = assignment.built(), assignment.handouts
    files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in files_under(folder, folder)}
    if not files:
        raise CourseError(
            f"{assignment.id} has no handout here. Give students the one that otter made, or "
            "import its master notebook. If there was one, run `autograder build`."
        )
    files |= {name: (assignment.sources / name).read_bytes() for name in built.files}
    _refuse(marked_secrets(files))
    return files


def released_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """What students get for one assignment: nothing of the others, and nothing secret."""
    make_ready(course, assignment)
    if assignment.settings.quiz:
        from autograder.reports.quiz_pages import practice_sheet

        return {f"{assignment.id}_practice.html": practice_sheet(course, assignment).encode()}
    if assignment.settings.imported:
        return _imported_files(assignment)
    solution, folder = Solution(assignment), assignment.sources / "files"
    own = [assignment.handout, assignment.handout.with_name(README), *own_kit(course, assignment)]
    files = {p.relative_to(course.kit.parent).as_posix(): p.read_bytes() for p in own if p.exists()}
    beside = {name: (folder / name).read_bytes() for name in solution.given_files}
    beside |= {f"{name}.py": solution.module_stub(name).encode() for name in solution.modules}
    for name in beside:
        if name == assignment.handout.name or name.split("/")[0] in ("classkit", "classkit.py"):
            raise CourseError(f"{folder / name} has a name that the release needs. Rename it.")
    _refuse(leaks(course, assignment, files | beside))
    return files | beside | {f"classkit/{name}": data for name, data in engine_kit().items()}


def write_release(course: Course, assignment: Assignment, folder: Path) -> Path:
    files = released_files(course, assignment)
    for other in course.assignments():
        quiz = other.settings.quiz
        if quiz and quiz.practice and quiz.builds_on[:1] == (assignment.id,):
            files |= released_files(course, other)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{assignment.id}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path
