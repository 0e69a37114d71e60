"""The exported assignment under the real otter."""

import importlib
import json
import shutil
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.demo.notebooks import as_bytes
from tests.integrations.graders.support import scores_in, succeed, without_figures
from tests.programs import run_program


@pytest.fixture(scope="module")
def exported(room, tmp_path_factory):
    out = tmp_path_factory.mktemp("otter")
    succeed(room.export("otter", out))
    return out / room.name


def notebook_of(room, exported, student):
    return room.work(student, exported / "student" / f"{room.name}.ipynb")


def otter_run(exported, path):
    return run_program("otter", "run", "-a", exported / "autograder.zip", path, cwd=path.parent)


def results_of(exported, path):
    succeed(otter_run(exported, path))
    return json.loads(path.with_name("results.json").read_bytes())


def test_the_student_files_hold_no_secret(room, exported):
    assert room.leaks(exported / "student") == []


def test_a_student_checks_and_exports_a_renamed_notebook_and_gets_our_scores(
    room, exported, tmp_path
):
    folder = shutil.copytree(exported / "student", tmp_path / "student")
    path = (folder / f"{room.name}.ipynb").rename(folder / "my work.ipynb")
    path.write_bytes(as_bytes(without_figures(notebook_of(room, exported, "mixed"))))
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, allow_errors=True).execute(cwd=str(folder))
    said = {
        cell.source: cell.outputs[0].data["text/plain"]
        for cell in notebook.cells
        if cell.source.startswith("grader.check")
    }
    for question, score in room.expected["mixed"].items():
        check = said[f'grader.check("{question}")']
        assert check in said["grader.check_all()"]
        if score < room.assignment.points[question]:
            assert "Failed:" in check or "This answer calls your" in check
    assert any("All test cases passed" in check for check in said.values())

    (handed_in,) = folder.glob("my work_*.zip")
    results = results_of(exported, handed_in)
    assert scores_in(results) == room.expected["mixed"]
    assert room.keeps_the_repair_back(json.dumps(results))
    assert "otter" not in results["output"] and "grader." not in results["output"]


@pytest.mark.parametrize("student", ["correct", "blank"])
def test_otter_run_gives_our_scores_and_runs_no_submitted_file(room, exported, tmp_path, student):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("work.ipynb", as_bytes(notebook_of(room, exported, student)))
        archive.writestr("otter/__init__.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert scores_in(results_of(exported, tmp_path / "work.zip")) == room.expected[student]
    assert not (tmp_path / "ran").exists()


def test_an_empty_script_gets_no_score(exported, tmp_path):
    (tmp_path / "work.py").touch()
    assert "It is empty" in otter_run(exported, tmp_path / "work.py").stderr
    assert not (tmp_path / "results.json").exists()


def test_an_answer_that_needs_a_missing_library_gets_no_score(room, exported, tmp_path):
    name = next(name for name, code in room.writer.solutions.items() if code.startswith("def "))
    (tmp_path / "work.py").write_text(f"def {name}(*given):\n    import jax\n")
    assert "jax" in otter_run(exported, tmp_path / "work.py").stderr
    assert not (tmp_path / "results.json").exists()


def test_the_plugin_that_an_earlier_zip_names_says_to_export_again():
    with pytest.raises(ImportError, match="export otter` again"):
        importlib.import_module("autograder.exports.otter.plugin")
