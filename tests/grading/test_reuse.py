"""A regrade and a resubmission keep what still holds, and give what a fresh run gives."""

import contextlib
import os
import random
import shutil

import msgspec
import pytest

from autograder.course.layout import Course, load_course
from autograder.demo.notebooks import code_cell
from autograder.grading.fingerprint import fingerprint
from autograder.grading.grader import Grader
from autograder.grading.scoring import Scorer
from autograder.sandbox.host import Sandbox
from tests.desk import write_tree
from tests.support import COURSE, WRITER, solved, submission

# Answers that leave traces for one another, or that fail in ways of their own.
ODD = [
    ("sigmoid", "def sigmoid(z):\n    np.seterr(all='raise')\n    return 1 / (1 + np.exp(-z))"),
    ("sigmoid", "def sigmoid(z, seen=[]):\n    seen.append(z)\n    return z * (len(seen) < 9)"),
    ("sigmoid", "def sigmoid(z):\n    global predict\n    predict = None\n    return z"),
    ("sigmoid", "def sigmoid(z):\n    np.mean = np.sum\n    return 1 / (1 + np.exp(-z))"),
    ("sigmoid", None),
    ("log_loss", "def log_loss(X, y, w, b, l2=0):\n    return np.random.rand()"),
    ("log_loss", "def log_loss(X, y, w, b, l2=0:"),
    ("predict", "\n\ndef predict(X, w, b, threshold=0.5):\n    return [1][2]"),
    ("predict", "def predict(X, w, b, threshold=0.5):\n    return [1][2]"),
    ("predict", "from math import *\ndef predict(X, w, b, threshold=0.5):\n    return X @ w > b"),
    ("squared_error", "np = None\n1 / 0"),
    ("squared_error", "def sigmoid(z):\n    return 0.5"),
]
CHECKS, SOLUTION = "tests/hidden/test_logistic.py", "solutions/logistic/solution.py"
# Each is one change to the course, with the questions that it concerns.
EDITS = [
    ({"sigmoid"}, [(CHECKS, "[-5, -2, 0, 1, 3]", "[0, 0]")]),
    ({"log_loss"}, [(CHECKS, '"log_loss", weight=5', '"log_loss", weight=50')]),
    ({"nonconvex_witness"}, [(CHECKS, "rng.uniform(0.995, 1.005, len(y))", "1")]),
    ({"log_loss"}, [("course.yml", "  log_loss: 15", "  log_loss: 14")]),
    (
        {"predict", "polynomial_features"},
        [
            ("solutions/logistic/mistakes.py", "Reread the rule for ties.", "Mind the ties."),
            ("assignments/logistic.ipynb", "Leave out the constant 1", "Use `sigmoid`, and no 1"),
            (SOLUTION, "(4) Compares the two slopes", "(4) Contrasts the two slopes"),
        ],
    ),
    (
        {*COURSE.assignment("logistic").points},
        [(SOLUTION, "(-10, w1)", "(-10, w1, 1)")],
    ),
    ({"sigmoid"}, [(CHECKS, '@question("sigmoid", weight=2, stable=True)', "@pytest.mark.skip")]),
]


def graded(grader, answers, earlier=None):
    work = submission(solved(**answers))
    stored = msgspec.json.encode(earlier) if earlier else b""
    return grader.grade("logistic", msgspec.structs.replace(work, earlier=stored))


def some_answers(chance):
    answers = WRITER.answers(chance, chance.randrange(4))
    return answers | dict(chance.sample(ODD, chance.choice([0, 0, 1])))


@pytest.fixture
def scored(monkeypatch):
    """The questions that were run."""
    names, score = set(), Scorer.score
    monkeypatch.setattr(Scorer, "score", lambda self, name: names.add(name) or score(self, name))
    return names


@pytest.fixture(scope="module")
def edited(grader, tmp_path_factory):
    """A grader for each of the edits."""
    root = tmp_path_factory.mktemp("edited")
    for path in COURSE.files():
        (root / path.relative_to(COURSE.root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path.relative_to(COURSE.root))
    graders, limits = [], grader.course.settings.limits
    with contextlib.ExitStack() as sandboxes:
        for _, changes in EDITS:
            for name, old, new in changes:
                text = (root / name).read_text()
                assert old in text
                (root / name).write_text(text.replace(old, new))
            settings = msgspec.structs.replace(load_course(root).settings, limits=limits)
            graders.append(Grader(sandboxes.enter_context(Sandbox(Course(root, settings)))))
            graders[-1].prepare("logistic")
            for name, _, _ in changes:
                shutil.copy(COURSE.root / name, root / name)
        yield graders


@pytest.mark.parametrize("seed", range(int(os.environ.get("REUSE_SEEDS", 2))))
def test_any_series_of_changes_gives_what_fresh_runs_give(grader, edited, seed):
    chance = random.Random(seed)
    answers, checks, result = some_answers(chance), grader, None
    for _ in range(10):
        if chance.random() < 0.4:
            checks = chance.choice([grader, *edited])
        else:
            others = list(some_answers(chance).items())
            answers = answers | dict([chance.choice(chance.choice([ODD, others, others]))])
        result = graded(checks, answers, result)
        assert result.status == "graded"
        assert result == graded(checks, answers)


def test_an_edit_runs_only_the_questions_that_it_concerns(grader, edited, scored):
    tie = "def predict(X, w, b, threshold=0.5):\n    return sigmoid(X @ w + b) > threshold"
    first = graded(grader, {"predict": tie})
    for checks, (concerned, _) in zip(edited, EDITS, strict=True):
        fresh = graded(checks, {"predict": tie})
        scored.clear()
        assert graded(checks, {"predict": tie}, first) == fresh
        assert scored == concerned


def test_a_check_that_now_passes_an_answer_reaches_those_that_call_it(grader, edited, scored):
    unstable = {"sigmoid": "def sigmoid(z):\n    return np.exp(z) / (1 + np.exp(z))"}
    first = graded(grader, unstable)
    scored.clear()
    assert graded(edited[-1], unstable, first).score > first.score
    assert {"sigmoid", "predict"} <= scored and "polynomial_features" not in scored


def test_a_resubmission_runs_only_what_changed(grader, scored):
    first = graded(grader, {"predict": "def predict(X, w, b, threshold=0.5):\n    return X"})
    scored.clear()
    assert graded(grader, {}, first).score == first.max_score
    assert scored == {"predict"}


def test_nothing_is_kept_from_an_unconfined_run(grader, scored):
    with Sandbox(grader.course, unconfined=True) as sandbox:
        first = graded(Grader(sandbox), {})
    scored.clear()
    graded(grader, {}, first)
    assert scored == {each.id for each in first.questions}


def test_a_judge_that_another_assignment_borrows_is_in_its_fingerprint(tmp_path):
    files = {
        "course.yml": "title: Two\nseed: 1\nassignments:\n"
        + "".join(f"  {name}: {{questions: {{f: 1}}}}\n" for name in ("one", "two", "three")),
        "tests/hidden/test_two.py": "from classkit.judges.one import is_near",
        "assignments/classkit/judges/one.py": "def is_near(a, b): return a == b",
    }
    course = load_course(write_tree(tmp_path, files))
    two, three = (fingerprint(course, course.assignment(name)) for name in ("two", "three"))
    (course.kit / "judges/one.py").write_text("def is_near(a, b): return abs(a - b) < 1")
    assert fingerprint(course, course.assignment("two")) != two
    assert fingerprint(course, course.assignment("three")) == three


def test_a_kept_result_names_no_cell_that_has_moved(small):
    course = small({"n": "n = 7"}, "def test_it(student): assert student.n == 7")

    def grade(*cells, earlier=None):
        work = submission({"cells": [*map(code_cell, cells)]})
        stored = msgspec.json.encode(earlier) if earlier else b""
        return course.grader.grade(course.id, msgspec.structs.replace(work, earlier=stored))

    moved = ("n = 1", "import math", "n = 2")
    assert grade(*moved, earlier=grade("n = 1", "n = 2")).questions == grade(*moved).questions
