"""Look for solutions, hidden checks and the seed in the files that students get."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.course.layout import Assignment, Course
from autograder.course.reference import load_reference, read_source
from autograder.course.written import written_question
from classkit.reading.cells import read_cells

REGION = re.compile(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", re.DOTALL)
# Shorter lines, such as `n = len(X)`, are everybody's.
LEAST_CHARACTERS = 32
LEAST_FORMULA_CHARACTERS = 7


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("^", "**")


def _long_lines(code: str) -> Iterator[str]:
    lines = (line.partition("#")[0].strip() for line in code.split("\n"))
    return (line for line in lines if len(_squeezed(line)) >= LEAST_CHARACTERS)


def secrets(course: Course, assignment: Assignment) -> dict[str, str]:
    """Each text that must not reach students, and what it is."""
    found = {"BEGIN SOLUTION": "a solution marker", "pytest.mark.question": "a hidden check"}
    if course.settings.seed >= 10**6:
        found[str(course.settings.seed)] = "the seed"
    for region in REGION.findall(read_source(assignment, "solution.py")):
        found |= dict.fromkeys(_long_lines(region), "a line of the solution")
    for line in _long_lines(assignment.hidden_checks.read_text("utf-8-sig")):
        if re.search(r"\b(student|reference)\.\w|\brng\.\w+\(", line):
            found[line] = "a line of a hidden check"
    if written := written_question(assignment):
        found[written.model_answer[:120]] = "the model answer"
    return found


def _text_of(path: Path) -> str:
    if path.suffix == ".ipynb":
        return "\n".join(cell.text for cell in read_cells(path.name, path.read_bytes()))
    return path.read_text("utf-8", errors="replace")


def leaks(course: Course, assignment: Assignment, files: Iterable[Path]) -> Iterator[str]:
    anywhere = secrets(course, assignment)
    # A later handout may build on a derivation, but not the assignment that asks for it.
    own = {
        formula: f"the answer to {name}"
        for name, formula in vars(load_reference(assignment)).items()
        if isinstance(formula, str) and len(_squeezed(formula)) >= LEAST_FORMULA_CHARACTERS
    }
    for path in files:
        text = _squeezed(_text_of(path))
        for secret, what in (anywhere | own if path.stem == assignment.id else anywhere).items():
            if _squeezed(secret) in text:
                yield f"{path} holds {what}: {secret}"
