"""Write an nbgrader course: its sources, its configuration and a copy of ours."""

import re
from pathlib import Path
from typing import Any

from autograder.authoring.handout import notebook_json, source_notebook
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError, needs_extra
from autograder.integrations.bundles import Files, course_files, kit_files, under, write_files
from autograder.integrations.nbgrader import guard
from autograder.integrations.nbgrader.kernel import HIDDEN

with needs_extra("nbgrader"):
    from nbformat.v4 import new_code_cell

COPY = b"# A copy, which `autograder export nbgrader` overwrites. Edit the original.\n"
CONFIG = """
# The engine grades the exported assignments, in its sandbox. Other assignments are left alone.
from autograder.integrations.nbgrader.config import configure

configure(get_config(), __file__)
"""


def grade_id(question: str) -> str:
    """The id of a question's test cell. Its answer's cell has the question's own."""
    return f"{question}-checks"


def is_later_part(cell_id: str) -> bool:
    """Whether it is a later cell of an answer that a person marks. The first has the points."""
    return bool(re.fullmatch(r"\w+-\d+", cell_id))


def id_of(cell: Any) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def check_line(question: str) -> str:
    return f'check("{question}")'


def nbgrader_source(assignment: Assignment) -> Any:
    """The solved notebook, in which each answer's `check` is a test cell."""
    notebook = source_notebook(assignment)
    checks = set(map(check_line, assignment.points))
    cells = []
    for cell in notebook.cells:
        if cell.source not in checks:
            cells.append(cell)
        if (name := id_of(cell)) in assignment.points:
            cells.append(_test_cell(name, assignment.points[name], f"{cell.id}-checks"))
    # The answers in a module have no cell to follow.
    elsewhere = [name for name in assignment.points if name not in map(id_of, cells)]
    tests = (
        _test_cell(name, assignment.points[name], f"module-{at}")
        for at, name in enumerate(elsewhere)
    )
    notebook.cells = [*cells, *tests]
    return notebook


def _test_cell(question: str, points: float, cell_id: str) -> Any:
    flags = {"grade": True, "solution": False, "locked": True, "task": False}
    own = {"schema_version": 3, "grade_id": grade_id(question), "points": points}
    cell = new_code_cell(HIDDEN + check_line(question), metadata={"nbgrader": own | flags})
    cell.id = cell_id
    return cell


def export_nbgrader(
    course: Course, assignments: list[Assignment], out: Path, unconfined: bool = False
) -> None:
    files: Files = {}
    for assignment in assignments:
        source = nbgrader_source(assignment)
        if not unconfined:
            source.metadata.kernelspec.language = guard.LANGUAGE
        notebook = {assignment.handout.name: notebook_json(source).encode()}
        files |= course_files(course, assignment)
        files |= under(f"source/{assignment.id}", kit_files(course, assignment) | notebook)
    files["course.yml"] = COPY + files["course.yml"].decode("utf-8-sig").encode()
    _refuse_to_overwrite(course, assignments, out, files)
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_files(out, files)
    for mark in (guard.unconfined_mark(out, assignment.id) for assignment in assignments):
        mark.unlink(missing_ok=True)
        if unconfined:
            mark.write_text("Exported with --unconfined: nbgrader's own kernel grades this.\n")
    config = out / "nbgrader_config.py"
    if not config.exists():
        name = re.sub(r"\W+", "_", course.settings.title.lower())
        config.write_text(f"c = get_config()\nc.CourseDirectory.course_id = {name!r}\n", "utf-8")
    # Lines that were commented out do not count.
    if not re.search(rb"(?m)^[ \t]*configure\(get_config\(\)", text := config.read_bytes()):
        config.write_bytes(text + CONFIG.encode())


def is_exported(root: Path, name: str) -> bool:
    return (root / "source" / name / "classkit").is_dir()


def _refuse_to_overwrite(
    course: Course, assignments: list[Assignment], out: Path, files: Files
) -> None:
    """Only an earlier export's files may be replaced."""
    if out.resolve() == course.root:
        raise UserError(
            f"{out} is the course that is being exported. "
            "Choose another --out, or name the original course with --course."
        )
    settings = out / "course.yml"
    again = settings.is_file() and settings.read_bytes().startswith(COPY)
    new = [f"source/{each.id}" for each in assignments if not is_exported(out, each.id)]
    if taken := [name for name in (new if again else [*new, *files]) if (out / name).exists()]:
        raise UserError(
            f"{out / taken[0]} is not from an earlier export, so nothing was written. "
            "Move it away, or choose another --out."
        )
