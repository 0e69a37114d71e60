"""Helpers for tests that grade generated submissions."""

import html
import os
import shutil
import textwrap
from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import HealthCheck, settings

from autograder.course.layout import Course, load_course, packaged_course
from autograder.course.reference import Reference
from autograder.course.solution import Solution
from autograder.course.working_folder import WorkingFolder
from autograder.demo.notebooks import Writer, as_bytes, code_cell
from autograder.intake.submission import File, Submission
from tests.programs import run_program

COURSE = load_course(packaged_course())
LOGISTIC = COURSE.assignment("logistic")
FULL = LOGISTIC.max_score
WRITER = Writer(LOGISTIC)
WRITTEN = "It is convex."
# Seeded and quick. FUZZ_EXAMPLES=20000 makes it a long run on fresh inputs.
FUZZ = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)),
    derandomize="FUZZ_EXAMPLES" not in os.environ,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def with_limits(**limits):
    changed = msgspec.structs.replace(COURSE.settings.limits, **limits)
    return Course(COURSE.root, msgspec.structs.replace(COURSE.settings, limits=changed))


def solved(*extra_cells, first=None, **answers):
    """The solved handout with other answers, a cell before all others, and cells at the end."""
    answers = {name: code and textwrap.dedent(code) for name, code in answers.items()}
    notebook = WRITER.notebook(answers, WRITTEN)
    notebook["cells"][:0] = [code_cell(textwrap.dedent(first))] if first else []
    notebook["cells"] += [code_cell(textwrap.dedent(cell)) for cell in extra_cells]
    return notebook


def cell_of(notebook, name):
    return next(
        cell
        for cell in notebook["cells"]
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == name
    )


def submission(work, name="logistic.ipynb", student="s1"):
    data = (
        as_bytes(work)
        if isinstance(work, dict)
        else work.encode()
        if isinstance(work, str)
        else work
    )
    return Submission(student, (File(name, data),))


def lost(result):
    """The questions that lost points."""
    assert result.status == "graded", result.attention
    return {question.id for question in result.questions if question.score < question.max_score}


def question(result, name):
    return next(each for each in result.questions if each.id == name)


def autograder(*arguments, **options):
    return run_program("autograder", *arguments, **options)


def need(found, what):
    """Skip for a user who lacks something, but never in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {what}.")
    return found


def chromium():
    return need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")


# No listed mistake matches this answer, so the search finds its line.
CUBED = """\
def squared_error(X, y, w, b):
    misses = sigmoid(X @ w + b) - y
    return np.mean(misses ** 3)"""


def shows_the_line_and_not_the_fix(text):
    text = "".join(html.unescape(text).split())
    return "Line3:checktheconstants" in text and "misses**3" in text and "misses**2" not in text


def load_reference(assignment):
    """Its attributes are the answers."""
    solution, names = Solution(assignment), list(assignment.points)
    notebook = Reference(solution, WorkingFolder.of(solution), names).notebook
    return SimpleNamespace(**{name: getattr(notebook, name) for name in names})
