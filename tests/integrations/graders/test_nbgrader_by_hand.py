"""Several questions that a person marks, and the rest of a grade, on their way into nbgrader."""

import json
import re
import shutil

import nbformat
import pytest
from nbconvert import HTMLExporter
from nbgrader.api import Gradebook

from autograder.demo.notebooks import as_bytes
from tests.desk import LATE, write_tree
from tests.integrations.graders.support import grade_id, succeed
from tests.programs import run_program
from tests.support import autograder

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
PICTURE = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8"
    "z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
QUESTIONS = """
# %% [markdown]
# ### Written answer: sketch
#
# BEGIN SOLUTION
# A bowl.
# END SOLUTION

# %% [markdown]
# ### Written answer: my_plot

# %%
### BEGIN SOLUTION
print("a plot")
### END SOLUTION

# %% [markdown]
# BEGIN SOLUTION
# It falls.
# END SOLUTION
"""


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    course = tmp_path_factory.mktemp("by_hand") / "course"
    root = course.with_name("nbgrader")
    succeed(autograder("init", course))
    settings = course / "course.yml"
    start, heading, rest = settings.read_text().partition("\n  logistic:\n")
    own = "written: {written: 10, sketch: 3, my_plot: 4}\n    due: 2027-03-01"
    settings.write_text(f"{LATE}\n{start}{heading}{rest.replace('written: 10', own, 1)}")
    with (course / "solutions/logistic/solution.py").open("a") as solution:
        solution.write(QUESTIONS)
    succeed(autograder("build", "logistic", cwd=course))
    succeed(autograder("export", "nbgrader", "logistic", "--out", root, cwd=course))
    succeed(run_program("nbgrader", "generate_assignment", "logistic", cwd=root))

    notebook = json.loads((root / "release/logistic/logistic.ipynb").read_bytes())
    cells = {grade_id(cell): cell for cell in notebook["cells"]}
    cells["sketch"]["source"] = (
        "### Written answer: sketch\n\nA bowl, as $w^2$ is.\n\n![](attachment:bowl.png)\n\n"
        "<script>student()</script>"
    )
    cells["sketch"]["attachments"] = {"bowl.png": {"image/png": PICTURE}}
    cells["my_plot"]["source"] = "print('drawn')"
    drawn = {"output_type": "display_data", "metadata": {}, "data": {"image/png": PICTURE}}
    cells["my_plot"]["outputs"] = [drawn]
    cells["my_plot-2"]["source"] = "The loss falls at each step."
    stamp = "2027-03-02 21:15:07 UTC"
    work = {"logistic.ipynb": as_bytes(notebook), "timestamp.txt": stamp}
    write_tree(root / "submitted/ann/logistic", work)
    return root


@pytest.fixture
def root(generated, tmp_path):
    return shutil.copytree(generated, tmp_path / "course")


def marks(root):
    """None for a question that waits for a person, and then the late penalty."""
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        entry = book.find_submission_notebook("logistic", "logistic", "ann")
        cells = [cell for cell in entry.grades if not cell.name.endswith("-checks")]
        scores = {cell.name: None if cell.needs_manual_grade else cell.score for cell in cells}
        return scores, entry.late_submission_penalty


def assert_all_is_shown_and_nothing_runs(root):
    notebook = nbformat.read(root / "autograded/ann/logistic/logistic.ipynb", 4)
    notebook.cells = [cell for cell in notebook.cells if grade_id(cell) in ("sketch", "my_plot")]
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    assert page.count(f'src="data:image/png;base64,{PICTURE}"') == 2
    assert "The loss falls" in page and "student()" in page and "<script>student" not in page


def test_autograde_shows_each_answer_with_its_pictures(root):
    succeed(run_program("nbgrader", "autograde", "logistic", cwd=root))
    assert marks(root)[0] == {"written": 0, "sketch": None, "my_plot": None, "my_plot-2": 0}
    assert_all_is_shown_and_nothing_runs(root)


def test_each_mark_and_our_penalty_are_copied_and_a_later_change_is_listed(root):
    def run(*command):
        return succeed(autograder(*command, cwd=root)).stdout

    run("grade", "logistic", "submitted")
    run("override", "logistic", "ann", 2.5, "--question", "sketch", "--reason", "r")
    run("export", "nbgrader-grades", "logistic")
    assert marks(root) == ({"written": 0, "sketch": 2.5, "my_plot": None, "my_plot-2": 0}, 10.7)
    assert_all_is_shown_and_nothing_runs(root)
    run("excuse", "logistic", "ann")
    assert "Excuse them in nbgrader" in run("export", "nbgrader-grades", "logistic")


def test_a_question_that_was_taken_out_after_grading_is_not_copied(root):
    def run(*command):
        return succeed(autograder(*command, cwd=root)).stdout

    run("grade", "logistic", "submitted")
    settings = root / "course.yml"
    settings.write_text(re.sub(r"\n +squared_error: \d+", "", settings.read_text()))
    run("approve", "logistic", "--apply")
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        book.db.delete(book.find_grade_cell("squared_error-checks", "logistic", "logistic"))
        book.db.commit()
    run("export", "nbgrader-grades", "logistic")
    assert marks(root)[0]["sketch"] is None
