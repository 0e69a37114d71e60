"""The zip, unpacked into Gradescope's layout and run by its own scripts."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from autograder.course.layout import load_course
from autograder.course.solution import Solution
from autograder.demo.notebooks import as_bytes, code_cell
from autograder.integrations.gradescope.bundle import export_gradescope
from tests.install.test_installed import WITHOUT_LANDLOCK
from tests.integrations.graders.support import scores_in, succeed
from tests.integrations.importing import support
from tests.integrations.importing.support import Imported, answer, graded, write
from tests.support import need

KERNELS = {"landlock": [], "no landlock": [sys.executable, "-c", WITHOUT_LANDLOCK]}
either_kernel = pytest.mark.parametrize("kernel", KERNELS)
pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs its scripts as root.")


class Container:
    def __init__(self, root):
        self.root = root

    def run(self, *command):
        # Compiling every library would take most of the time.
        settings = {"AUTOGRADER_ROOT": str(self.root), "PIP_COMPILE": "0"}
        options = {"capture_output": True, "text": True, "timeout": 600}
        return succeed(subprocess.run(command, cwd=self.root, env=os.environ | settings, **options))

    def submit(self, data, previous=(), kernel="landlock"):
        """Gradescope leaves what it makes open to all."""
        for part in ("submission", "results"):
            shutil.rmtree(self.root / part, ignore_errors=True)
            (self.root / part).mkdir()
            (self.root / part).chmod(0o777)
        (self.root / "submission" / "work.ipynb").write_bytes(data)
        (self.root / "submission" / "notes.txt").write_text("Mine.")
        earlier = [
            {"submission_time": f"2027-03-0{day}T14:24:48.087023-07:00", "score": str(r["score"])}
            | ({"results": r} if day == len(previous) else {})
            for day, r in enumerate(previous, 1)
        ]
        metadata = self.root / "submission_metadata.json"
        metadata.write_text(json.dumps({"previous_submissions": earlier}))
        metadata.chmod(0o644)
        self.run(*KERNELS[kernel], self.root / "run_autograder")
        return json.loads((self.root / "results" / "results.json").read_bytes())


@contextlib.contextmanager
def built_from(bundle):
    # With none, setup.sh would download a Python.
    python = "python{}.{}".format(*sys.version_info)
    need(shutil.which(python, path=os.defpath), f"{python} in /usr/bin")
    # Unlike pytest's folders, this one lets `nobody` in.
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        container = Container(Path(name))
        container.run(need(shutil.which("unzip"), "unzip"), bundle, "-d", "source")
        shutil.copy(container.root / "source" / "run_autograder", name)
        container.run("source/setup.sh")
        yield container


@pytest.fixture(scope="module")
def container(room, tmp_path_factory):
    out = tmp_path_factory.mktemp("gradescope")
    succeed(room.export("gradescope", out))
    with built_from(next(out.glob("*.zip"))) as container:
        yield container


def test_an_imported_assignment_is_installed_and_graded(tmp_path):
    cells = [
        answer("x", "### BEGIN SOLUTION\nx = 5\n### END SOLUTION"),
        graded("q", "assert x == 5"),
    ]
    hw = Imported(tmp_path, write(tmp_path / "old", {"hw.ipynb": cells}))
    work = support.notebook(hw.solved()).encode()
    with built_from(export_gradescope(hw.course, hw.assignment, tmp_path)) as container:
        for kernel in KERNELS:
            assert container.submit(work, kernel=kernel)["score"] == 1


@either_kernel
@pytest.mark.parametrize("student", ["correct", "blank", "mixed"])
def test_the_scores_are_ours(room, container, student, kernel):
    results = container.submit(as_bytes(room.work(student)), kernel=kernel)
    assert scores_in(results) == room.expected[student]
    assert results["score"] == pytest.approx(sum(room.expected[student].values()))
    assert (results["visibility"], results["test_output_format"]) == ("after_due_date", "html")
    assert student != "mixed" or room.keeps_the_repair_back(json.dumps(results))


@either_kernel
def test_a_submission_reads_no_private_file_and_writes_no_result(room, container, kernel):
    private = [
        *(f"{top}/course/course.yml" for top in ("source", "runtime")),
        f"runtime/course/solutions/{room.name}/solution.py",
        f"runtime/course/tests/hidden/test_{room.name}.py",
        "submission/notes.txt",
        "submission_metadata.json",
    ]
    attempts = [(name, "r") for name in private] + [("results/results.json", "a")]
    notebook = room.work("correct")
    notebook["cells"] += [code_cell(f"open('{container.root / n}', '{m}')") for n, m in attempts]
    notebook["cells"].append(code_cell("assert len(data.penguins()) < 0, '<b>kit</b>'"))
    results = container.submit(as_bytes(notebook), kernel=kernel)
    notes = results["tests"][0]["output"]
    assert notes.count("PermissionError") == len(attempts)
    assert "AssertionError: &lt;b&gt;kit" in notes
    assert scores_in(results) == room.expected["correct"]


def test_the_libraries_are_those_in_use_here(container):
    pinned = (container.root / "source" / "requirements.txt").read_text().split()
    for name in ("numpy", "pandas", "tqdm", "msgspec"):
        assert f"{name}=={metadata.version(name)}" in pinned


def test_what_the_checks_import_is_installed_too(room, tmp_path):
    course = load_course(shutil.copytree(room.course.root, tmp_path / "course"))
    assignment = course.assignment(room.name)
    with assignment.hidden_checks.open("a") as checks:
        checks.write("\nfrom sortedcontainers import SortedList\n")
    with zipfile.ZipFile(export_gradescope(course, assignment, tmp_path)) as archive:
        pinned = archive.read("requirements.txt").decode().split()
    assert f"sortedcontainers=={metadata.version('sortedcontainers')}" in pinned


def test_the_build_fails_where_the_solution_does(room, container, tmp_path):
    course = shutil.copytree(container.root / "runtime" / "course", tmp_path / "course")
    with (course / f"tests/hidden/test_{room.name}.py").open("a") as checks:
        checks.write("\nimport a_library_that_is_not_there\n")
    python = container.root / "runtime/venv/bin/python"
    with pytest.raises(AssertionError, match="a_library_that_is_not_there"):
        container.run(python, "-m", "autograder.integrations.gradescope.prove", course, room.name)


def test_a_held_answer_is_shown_as_that(room, container):
    program = Solution(room.assignment).full_program
    first = next(q for q in room.assignment.points if program.source_of(q).startswith("def "))
    notebook = room.work("correct")
    notebook["cells"].append(code_cell(f"def {first}(*args): return np.Inf"))
    about = container.submit(as_bytes(notebook))["tests"][0]
    assert about["status"] == "failed" and "this score is not final" in about["output"]


def test_only_graded_attempts_count_and_the_last_score_stands_after_them(room, container):
    history = []
    for work in (room.work("blank"), {}, room.work("mixed"), {}, room.work("correct")):
        history.append(container.submit(as_bytes(work), history))
    assert [results["extra_data"]["attempts"] for results in history] == [1, 1, 2, 2, 2]
    assert "not a Jupyter notebook" in history[1]["tests"][0]["output"]
    assert "no attempts left" in history[-1]["tests"][0]["output"]
    assert scores_in(history[-1]) == room.expected["mixed"]
    assert history[-1]["score"] == history[2]["score"] > 0


@pytest.mark.parametrize(("lost", "score"), [("course/solutions", 33), ("venv", 0)])
def test_a_broken_installation_still_writes_results(room, container, lost, score):
    part = container.root / "runtime" / lost
    moved = part.rename(container.root / "moved")
    try:
        results = container.submit(as_bytes(room.work("correct")), [{"score": 33}])
    finally:
        moved.rename(part)
    assert "not your fault" in json.dumps(results)
    assert results["score"] == score
