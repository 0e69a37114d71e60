"""Each kind of question, right and nearly right, through every way of grading."""

import csv
import io
import json
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.api import Gradebook as NbgraderBook

from autograder.authoring.release import write_release
from autograder.gradebook.database import Gradebook
from autograder.grading.pool import GraderPool
from autograder.integrations.gradescope import run as gradescope
from tests.desk import write_tree, write_zip
from tests.integrations.graders.support import scores_in, succeed
from tests.programs import run_program
from tests.support import autograder
from tests.web.harness import running, words

pytestmark = [
    pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning"),
]
# `check` may not say whether these are right. `draw_squares` has no example to try.
UNJUDGED = {"mean_mass", "heavy_count", "by_island", "model", "ax", "draw_squares", "convex"}
UNJUDGED |= {"supervised", "warm_up"}


def expected(sample):
    """What the near misses keep is the weight of the checks that they pass."""
    points = sample.assignment.points
    return {"right": points, "wrong": dict.fromkeys(points, 0) | {"Stack": 1}}


def export(sample, platform, out):
    succeed(autograder("export", platform, "kinds", "--out", out, "--course", sample.course.root))
    return out


def hand_ins(sample):
    return {"right": sample.right, "wrong": sample.wrong}.items()


def mixed(sample):
    """One hand-in for each platform, and its scores. `test_grade` has both forms of each answer."""
    missed = {name: sample.misses[name] for name in ("mean_mass", "Stack", "slope", "convex")}
    scores = expected(sample)
    files = sample.files(missed, sample.right["words.py"])
    return files, scores["right"] | {name: scores["wrong"][name] for name in missed}


def test_plain_pytest_passes_on_the_solution(sample):
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    done = subprocess.run(command, cwd=sample.course.root, capture_output=True, text=True)
    assert "19 passed" in succeed(done).stdout


def test_grade(sample, tmp_path):
    for student, files in hand_ins(sample):
        write_tree(tmp_path / "in" / student, files)
    write_tree(tmp_path / "in", {"module_alone/words (1).py": sample.right["words.py"]})
    write_tree(tmp_path / "in", {"no_module/kinds.ipynb": sample.right["kinds.ipynb"]})
    out = tmp_path / "gradebook"
    succeed(autograder("grade", "kinds", tmp_path / "in", "--out", out, cwd=sample.course.root))
    with (out / "kinds/grades.csv").open() as table:
        rows = {row["student"]: row for row in csv.DictReader(table)}
    points = sample.assignment.points
    assert {
        student: {name: float(row[name]) for name in points} for student, row in rows.items()
    } == {
        **expected(sample),
        "module_alone": dict.fromkeys(points, 0) | {"shout": 2},
        "no_module": points | {"shout": 0},
    }
    result = json.loads((out / "kinds/results/wrong.json").read_bytes())
    hinted = {each["id"] for each in result["questions"] if each["mistakes"]}
    assert hinted >= set(points) - {"model", "ax", "draw_squares", "factorial"}
    page = (out / "kinds/feedback/wrong.html").read_text()
    assert [answer for answer in ("4333", "5016", "Paris", "chose B") if answer in page] == []


@pytest.fixture(scope="module")
def released(sample, tmp_path_factory):
    return write_release(sample.course, sample.assignment, tmp_path_factory.mktemp("release"))


def test_the_release_has_the_files_and_no_value_or_key(released):
    with zipfile.ZipFile(released) as archive:
        assert b"Dream" in archive.read("data/birds.csv")
        assert b"upper" not in archive.read("words.py")
        questions = json.loads(archive.read("classkit/checks/kinds.json"))["questions"]
    for name in UNJUDGED:
        told = {key for key, value in questions[name].items() if value}
        assert told <= {"id", "kind", "sort", "options"}


@pytest.mark.parametrize("student", ["right", "wrong"])
def test_check(sample, released, tmp_path, student):
    with zipfile.ZipFile(released) as archive:
        archive.extractall(tmp_path)
    write_tree(tmp_path, getattr(sample, student))
    notebook = nbformat.read(tmp_path / "kinds.ipynb", 4)
    NotebookClient(notebook, timeout=120).execute(cwd=str(tmp_path))
    in_notebook = notebook.cells[-1].outputs[-1].data["text/plain"]
    command = [sys.executable, "-m", "classkit", "kinds.ipynb"]
    saved = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert saved.returncode == (student == "wrong")
    for name in sample.assignment.points:
        verdict = "answered;" if name in UNJUDGED else "passes" if student == "right" else "0 of"
        assert f"{name}: {verdict}" in in_notebook
        assert f"{name}: {verdict}" in saved.stdout


def test_the_server(sample, tmp_path):
    with (
        Gradebook(tmp_path / "gradebook", create=True) as book,
        GraderPool(sample.course, jobs=1) as pool,
        running(sample.course, book, pool) as server,
    ):
        client = server.student()
        for student, files in hand_ins(sample):
            upload = {"file": ("work.zip", write_zip(io.BytesIO(), files).getvalue())}
            page = client.post("/assignments/kinds/attempts", files=upload).raise_for_status()
            while 'id="grading"' in page.text:
                page = client.get(page.url)
            assert f"{sum(expected(sample)[student].values()):g} of 40" in words(page)


def test_otter(sample, tmp_path):
    bundle = export(sample, "otter", tmp_path / "otter") / "kinds/autograder.zip"
    assert (bundle.parent / "student/data/birds.csv").exists()
    files, scores = mixed(sample)
    work = write_zip(tmp_path / "a.zip", files)
    succeed(run_program("otter", "run", "-a", bundle, work, cwd=tmp_path))
    assert scores_in(json.loads((tmp_path / "results.json").read_bytes())) == scores


def test_nbgrader(sample, tmp_path):
    root = export(sample, "nbgrader", tmp_path / "nbgrader")
    succeed(run_program("nbgrader", "generate_assignment", "kinds", cwd=root))
    assert b"upper" not in (root / "release/kinds/words.py").read_bytes()
    files, scores = mixed(sample)
    write_tree(root / "submitted/ann/kinds", files)
    succeed(run_program("nbgrader", "autograde", "kinds", cwd=root))
    with NbgraderBook(f"sqlite:///{root}/gradebook.db") as book:
        grades = {q: book.find_grade(f"{q}-checks", "kinds", "kinds", "ann") for q in scores}
        assert {name: grade.auto_score for name, grade in grades.items()} == scores


def test_gradescope(sample, tmp_path):
    """Its own script, on what its zip holds. The set-up that installs them has its own tests."""
    with zipfile.ZipFile(
        next(export(sample, "gradescope", tmp_path / "out").glob("*.zip"))
    ) as archive:
        archive.extractall(tmp_path / "source")
    write_tree(tmp_path, {"submission_metadata.json": "{}", "results/a": "", "runtime/a": ""})
    os.rename(tmp_path / "source/course", tmp_path / "runtime/course")
    files, scores = mixed(sample)
    write_tree(tmp_path / "submission", files)
    gradescope.run(tmp_path)
    assert scores_in(json.loads((tmp_path / "results/results.json").read_bytes())) == scores


@pytest.mark.parametrize(
    "command",
    [
        ["build"],
        ["release", "kinds"],
        ["grade", "kinds", "assignments/kinds.ipynb"],
        ["serve", "--port", "0"],
        ["export", "gradescope", "kinds", "--out", "out"],
    ],
    ids=lambda command: command[0],
)
def test_a_solution_that_fails_in_the_sandbox_is_refused(tmp_path, command):
    solution = "# %%\n### BEGIN SOLUTION\nn = len(open('/etc/passwd').read(1))\n### END SOLUTION\n"
    course = {
        "course.yml": "title: T\nseed: 1\nassignments:\n  kinds: {questions: {n: 1}}",
        "solutions/kinds/solution.py": solution,
        "tests/hidden/test_kinds.py": "def test_n(student): assert student.n == 1",
        "assignments/kinds.ipynb": '{"cells": [{"cell_type": "code", "source": "n = ..."}]}',
    }
    done = autograder(*command, cwd=write_tree(tmp_path, course))
    assert done.returncode == 1
    assert "solution.py: 'n' cannot be made in the sandbox" in done.stderr
    assert [*tmp_path.rglob("*.zip"), *tmp_path.rglob("*.json")] == []


def test_a_module_is_found_under_an_lms_name_and_beside_its_copy(sample, tmp_path):
    starts = "ann_41_901_", "Bo B_42_assignsubmission_file_", "HW_cy_attempt_2026-03-02-21-15-00_"
    starts += "44-3300 - Di D - 2 March 2026 2115 - ", "anon_aB3xZ_905_"
    paths = [
        write_tree(tmp_path / str(n), {start + name: data for name, data in sample.right.items()})
        for n, start in enumerate(starts)
    ]
    for student, copy in ("ed", "words copy.py"), ("flo", "old.py"):
        files = sample.right | {copy: sample.right["words.py"]}
        write_tree(tmp_path / "plain" / student, files)
    out, paths = tmp_path / "gradebook", [*paths, tmp_path / "plain"]
    succeed(autograder("grade", "kinds", *paths, "--out", out, cwd=sample.course.root))
    with (out / "kinds/grades.csv").open() as table:
        scores = {row["student"]: row["shout"] for row in csv.DictReader(table)}
    full = f"{sample.assignment.points['shout']:g}"
    assert scores == dict.fromkeys(["41", "42", "cy", "44", "aB3xZ", "ed", "flo"], full)
