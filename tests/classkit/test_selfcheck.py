"""`check()` and `python -m classkit`, as a student meets them."""

import signal
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import nbclient
import nbformat
import pytest

from autograder.authoring.release import write_release
from autograder.course import samples
from autograder.demo.notebooks import Writer, as_bytes
from classkit import selfcheck
from classkit.choices import letters_in
from tests.support import COURSE, LOGISTIC, WRITER, question, solved, submission


def run(capsys, *code):
    scope = {}
    exec(
        "\n".join(
            ["import numpy as np", "from classkit import check", "ASSIGNMENT = 'logistic'", *code]
        ),
        scope,
    )
    return capsys.readouterr().out


def test_the_kit_and_the_grader_give_the_same_hint(capsys, grade):
    mistake = next(each for each in samples.mistakes(LOGISTIC) if each.id == "sum_not_mean")
    shown = run(capsys, *WRITER.solutions.values(), mistake.code, f"check({mistake.question!r})")
    graded = question(grade(solved(**{mistake.question: mistake.code})), mistake.question)
    assert mistake.hint in shown
    assert graded.feedback.startswith(mistake.hint)
    assert graded.report.example.expected in shown


def test_all_answers_at_once(capsys):
    assert "11 of 11 answers pass" in run(capsys, *WRITER.solutions.values(), "check()")
    assert run(capsys, "check()").count("not answered yet") == 11


def test_an_earlier_fault_is_pointed_to_and_not_diagnosed_again(capsys):
    shown = run(
        capsys, *WRITER.solutions.values(), "def sigmoid(z): return z", "check('squared_error')"
    )
    assert "calls your `sigmoid`" in shown
    assert "Expected" not in shown


@pytest.mark.parametrize("on_ctrl_c", [signal.default_int_handler, signal.SIG_IGN])
def test_an_endless_loop_is_stopped_also_in_a_background_job(
    capsys, monkeypatch, request, on_ctrl_c
):
    usual = signal.signal(signal.SIGINT, on_ctrl_c)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    monkeypatch.setattr(selfcheck, "MOST_SECONDS", 0.1)
    assert "ran too long" in run(capsys, "def sigmoid(z):\n    while True: pass", "check(sigmoid)")


def test_a_misspelt_question(capsys):
    with pytest.raises(ValueError, match="Did you mean 'log_loss'"):
        run(capsys, "check('logloss')")


def released(assignment, folder):
    with zipfile.ZipFile(write_release(COURSE, assignment, folder)) as archive:
        archive.extractall(folder / "student")
    return folder / "student"


def test_the_saved_file_is_checked_from_the_released_zip(tmp_path):
    folder = released(LOGISTIC, tmp_path)
    (folder / "mine.ipynb").write_bytes(as_bytes(solved("undefined + 1", predict=None)))
    command = [sys.executable, "-m", "classkit", "mine.ipynb"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1
    for words in (
        "Not found: predict.",
        "Written answer: found",
        "`undefined + 1` failed",
        "10 of 11",
    ):
        assert words in done.stdout
    assert [path.name for path in (folder / "classkit/checks").iterdir()] == ["logistic.json"]


@pytest.mark.parametrize("assignment", COURSE.notebook_assignments(), ids=lambda each: each.id)
def test_a_solved_handout_runs_in_a_real_kernel_and_earns_full_marks(
    assignment, grader, tmp_path, monkeypatch
):
    notebook = nbformat.from_dict(Writer(assignment).notebook({}, "My answer."))
    resources = {"metadata": {"path": str(released(assignment, tmp_path))}}
    # Loading a solution sets this, and the kernel would inherit it.
    monkeypatch.delenv("MPLBACKEND", raising=False)
    nbclient.NotebookClient(notebook, resources=resources, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    count = len(assignment.points)
    assert f"{count} of {count} answers pass" in outputs[-1].data["text/html"]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 2
    assert not any("This figure" in output.get("text", "") for output in outputs)
    result = grader.grade(assignment.id, submission(nbformat.writes(notebook)))
    assert (result.score, result.notes, result.written) == (assignment.max_score, [], "My answer.")


@pytest.mark.parametrize(
    ("answer", "letters"),
    [
        *((each, "B") for each in ("b", "(B)", "B. Borrowers", "(b) f(x) is 2, i.e. flat")),
        *((each, "AC") for each in ("A) and C)", "A. Owls; C. Rooks", ["A: Owls", "c"], "AC")),
    ],
)
def test_an_option_may_be_given_with_its_text(answer, letters):
    assert letters_in(answer) == set(letters)


@pytest.mark.parametrize(
    ("answer", "letters"),
    [
        ("the barn owls", "A"),
        (0.5, "B"),
        (["Barn owls.", "c"], "AC"),
        ("a", "A"),
        (["b", None], ""),
    ],
)
def test_an_option_may_be_given_by_its_text_alone(answer, letters):
    assert letters_in(answer, {"A": "**Barn owls**", "B": "$0.5$", "C": "`a`"}) == set(letters)


@pytest.mark.parametrize(("rest", "is_kept"), [("1 / 0", True), ("def (", False)])
def test_a_script_that_fails_is_a_warning(tmp_path, monkeypatch, rest, is_kept):
    (tmp_path / "graphs.py").write_text(f"def bfs(): pass\n{rest}")
    monkeypatch.syspath_prepend(tmp_path)
    scope = {}
    (warning,) = selfcheck.reload_modules(SimpleNamespace(modules={"graphs": ["bfs"]}), scope)
    assert warning.startswith("`graphs.py` stops with") and callable(scope["bfs"]) == is_kept
