"""The exported course under the real nbgrader."""

import html
import re
import shutil

import pytest
from nbgrader.api import Gradebook

from autograder.authoring.leaks import secrets
from autograder.course.solution import Solution
from autograder.demo.notebooks import as_bytes, as_script, code_cell
from autograder.errors import UserError
from autograder.integrations.nbgrader.course import export_nbgrader
from tests.integrations.graders.support import grade_id, succeed, without_figures
from tests.programs import run_program
from tests.support import WRITTEN, autograder

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
OVERFLOW = "np.exp(np.array([1000.0]))"


@pytest.fixture(scope="module")
def generated(room, tmp_path_factory):
    root = tmp_path_factory.mktemp("nbgrader")
    succeed(room.export("nbgrader", root))
    succeed(run_program("nbgrader", "generate_assignment", room.name, cwd=root))
    return root


@pytest.fixture
def root(generated, tmp_path):
    return shutil.copytree(generated, tmp_path / "course")


def released(room, root, student):
    return room.work(student, root / "release" / room.name / f"{room.name}.ipynb")


def hand_in(room, root, student, data, name=None):
    folder = root / "submitted" / student / room.name
    shutil.copytree(root / "release" / room.name, folder, ignore=shutil.ignore_patterns("*.ipynb"))
    (folder / (name or f"{room.name}.ipynb")).write_bytes(data)
    (folder / "timestamp.txt").write_text("2027-03-02 21:15:07.123456 UTC")
    return folder


def recorded(room, root):
    """Each student's scores, and whose written answer waits for a person."""
    scores, waiting = {}, set()
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        for entry in book.notebook_submissions(room.name, room.name):
            grades = {grade.name.removesuffix("-checks"): grade for grade in entry.grades}
            if grades.pop("written").needs_manual_grade:
                waiting.add(entry.student.id)
            scores[entry.student.id] = {name: grade.score for name, grade in grades.items()}
    return scores, waiting


def feedback_text(room, root, student):
    page = (root / "feedback" / student / room.name / f"{room.name}.html").read_text()
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def test_the_release_holds_no_secret(room, generated):
    assert room.leaks(generated / "release") == []
    assert room.leaks(generated / "source")


def test_autograde_gives_our_scores_and_feedback_from_the_sandbox(room, root):
    for student in room.answers:
        notebook = released(room, root, student)
        notebook["cells"].append(code_cell(f"open({str(root / 'ran')!r}, 'w')"))
        if student == "mixed":
            # Without our steps, a duplicated answer cell stops the whole batch.
            notebook["cells"].append(next(filter(grade_id, notebook["cells"])) | {"id": "copy"})
        hand_in(room, root, student, as_bytes(notebook))
    succeed(run_program("nbgrader", "autograde", room.name, cwd=root))
    assert recorded(room, root) == (room.expected, {"correct", "mixed"})
    assert not (root / "ran").exists()

    succeed(run_program("nbgrader", "generate_feedback", room.name, cwd=root))
    assert "Expected" in feedback_text(room, root, "mixed")
    assert room.keeps_the_repair_back(feedback_text(room, root, "mixed"))
    # The blank page, because a right answer is itself a line of the solution.
    page = "".join(feedback_text(room, root, "blank").split())
    assert "0of7.5points" in page
    hidden = secrets(room.course, Solution(room.assignment))
    assert [s for s in hidden if "".join(s.split()) in page] == []


def test_the_hidden_cells_give_the_same_scores_in_nbgraders_own_kernel(room, root):
    export_nbgrader(room.course, [room.assignment], root, unconfined=True)
    succeed(run_program("nbgrader", "generate_assignment", room.name, "--force", cwd=root))
    for student in ("blank", "mixed"):
        notebook = without_figures(released(room, root, student))
        for cell in notebook["cells"]:
            if grade_id(cell) in room.assignment.points:
                cell["source"] = f"{''.join(cell['source'])}\n{OVERFLOW}"
        hand_in(room, root, student, as_bytes(notebook))
    succeed(run_program("nbgrader", "autograde", room.name, cwd=root))
    assert recorded(room, root)[0] == {each: room.expected[each] for each in ("blank", "mixed")}


@pytest.mark.parametrize(
    "config",
    [
        "",
        "from autograder.integrations.nbgrader.config import configure\n"
        "configure(get_config(), __file__)\n"
        "c.Autograde.autograde_preprocessors = ['nbgrader.preprocessors.Execute']",
    ],
    ids=["not loaded", "half overruled"],
)
def test_without_our_steps_nbgrader_runs_no_students_code(room, root, config):
    notebook = released(room, root, "blank")
    notebook["cells"] = [code_cell(f"open({str(root / 'ran')!r}, 'w')")]
    hand_in(room, root, "ann", as_bytes(notebook))
    (root / "nbgrader_config.py").write_text(config)
    done = run_program("nbgrader", "autograde", room.name, cwd=root)
    assert done.returncode and not (root / "ran").exists()
    if not config:
        assert "Restart Jupyter" in done.stderr
        again = run_program("nbgrader", "generate_assignment", room.name, "--force", cwd=root)
        assert again.returncode and "Restart Jupyter" in again.stderr


def test_a_configuration_from_the_first_release_still_confines(room, root):
    config = root / "nbgrader_config.py"
    config.write_text(config.read_text().replace("autograder.integrations.", "autograder.exports."))
    hand_in(room, root, "mixed", as_bytes(released(room, root, "mixed")))
    succeed(run_program("nbgrader", "autograde", room.name, cwd=root))
    assert recorded(room, root)[0] == {"mixed": room.expected["mixed"]}


def test_validate_passes_the_source_and_fails_the_blank_release(room, root):
    notebooks = [f"{part}/{room.name}/{room.name}.ipynb" for part in ("source", "release")]
    said = succeed(run_program("nbgrader", "validate", *notebooks, cwd=root)).stdout
    assert said.startswith("Success!")
    assert all(f'check("{question}")' in said for question in room.assignment.points)


def test_our_grades_go_into_nbgraders_gradebook_and_a_mark_there_survives(room, root):
    mixed = released(room, root, "mixed")
    hand_in(room, root, "script", as_script(mixed).encode(), "homework.py")
    for cell in mixed["cells"]:
        cell["metadata"] = {}
    hand_in(room, root, "stripped", as_bytes(mixed), "copy (1).ipynb")
    hand_in(room, root, "blank", as_bytes(released(room, root, "blank")))
    hand_in(room, root, "cut_off", as_bytes(mixed)[:500])
    succeed(autograder("grade", room.name, "submitted", cwd=root))
    said = succeed(autograder("export", "nbgrader-grades", room.name, cwd=root)).stdout
    assert "cut_off: No score" in said
    expected = {"blank": "blank", "script": "mixed", "stripped": "mixed"}
    expected = {student: room.expected[kind] for student, kind in expected.items()}
    assert recorded(room, root) == (expected, {"script", "stripped"})

    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        mark = book.find_grade("written", room.name, room.name, "script")
        mark.manual_score, mark.needs_manual_grade = 4, False
        book.db.commit()
    succeed(autograder("export", "nbgrader-grades", room.name, cwd=root))
    assert recorded(room, root) == (expected, {"stripped"})
    succeed(
        run_program("nbgrader", "generate_feedback", room.name, "--student", "script", cwd=root)
    )
    page = feedback_text(room, root, "script")
    assert f"(Score: {sum(expected['script'].values()) + 4.0} /" in page
    assert WRITTEN in page and "Comments:" in page


def test_an_existing_course_keeps_its_configuration_and_its_own_notebooks(room, tmp_path):
    config, theirs = tmp_path / "nbgrader_config.py", tmp_path / "source" / room.name
    config.write_text("c = get_config()\nc.CourseDirectory.course_id = 'theirs'")
    theirs.mkdir(parents=True)
    with pytest.raises(UserError, match="not from an earlier export"):
        export_nbgrader(room.course, [room.assignment], tmp_path)
    assert not (tmp_path / "course.yml").exists()

    other = theirs.rename(theirs.with_name("other"))
    cell = code_cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION")
    flags = {"grade": False, "solution": True, "locked": False, "schema_version": 3}
    cell["metadata"]["nbgrader"] = {"grade_id": "x", **flags}
    notebook = room.work("blank") | {"cells": [cell | {"id": "x"}]}
    (other / "other.ipynb").write_bytes(as_bytes(notebook))
    for _ in range(2):
        export_nbgrader(room.course, [room.assignment], tmp_path)
    assert "'theirs'" in config.read_text() and config.read_text().count("configure(") == 1
    succeed(run_program("nbgrader", "generate_assignment", "other", cwd=tmp_path))
    assert "YOUR CODE HERE" in (tmp_path / "release/other/other.ipynb").read_text()
