"""The grader finds the line, proves the repair, and shows students only the line."""

import msgspec
import pytest

from autograder.grading import line_search
from autograder.reports.feedback import feedback_page
from autograder.reports.tally import Tally
from tests.support import COURSE, CUBED, lost, question, shows_the_line_and_not_the_fix, solved

LARGEST = """\
def largest(items):
    best = 0
    for item in items:
        if item > best:
            best = item
    return best"""
SOLUTION = {"largest": "def largest(items):\n    return max(items, default=0)"}
CHECKS = """
def test_any(student):
    for items, right in ([3, 9, 4], 9), ([70707, 2], 70707), ([], 0), ([5], 5):
        assert student.largest(items) == right
"""
# A check that listens to what is printed runs live, one request at a time.
LIVE = CHECKS.replace("(student)", "(student, capsys)")


def public_inputs(name, *inputs):
    check = f"Check('Holds', {[(each,) for each in inputs]})"
    words = "from autograder.course.declare import Check, Public"
    return {"../examples.py": f"{words}\nPUBLIC = {{{name!r}: Public([{check}])}}"}


def test_the_repair_earns_full_marks_and_students_get_only_the_line(grade):
    result = grade(solved(squared_error=CUBED))
    answer = question(result, "squared_error")
    assert msgspec.to_builtins(answer.repair) == {"lines": [3], "code": CUBED.replace("3)", "2)")}
    assert lost(grade(solved(squared_error=answer.repair.code))) == set()
    assert answer.score == 0
    assert shows_the_line_and_not_the_fix(answer.feedback)
    assert shows_the_line_and_not_the_fix(feedback_page(COURSE, result))
    assert b"** 2" not in msgspec.json.encode(answer.report)


@pytest.mark.parametrize("checks", [CHECKS, LIVE], ids=["batch", "live"])
def test_hidden_checks_alone_find_the_line_and_stay_hidden(small, checks):
    course = small(SOLUTION, checks)
    assert course.suite.checks["largest"][0].is_live == (checks == LIVE)
    code = LARGEST.replace("item > best", "item < best")
    result = course.grade(largest=code.replace("best = 0", "best = 0; print(items)"))
    assert result.questions[0].repair.lines == [4]
    assert b"70707" not in msgspec.json.encode(result)


def test_an_edit_that_fits_only_the_public_examples_is_not_reported(small):
    course = small(SOLUTION, CHECKS, files=public_inputs("largest", [1, 2]))
    (answer,) = course.grade(largest="def largest(items):\n    return 3").questions
    assert answer.report.example.expected == "2"
    assert (answer.repair, answer.report.listing) == (None, None)


def test_a_method_of_a_class(small):
    code = (
        "class Tally:\n    n = 0\n    def add(self, k):\n        self.n += k\n        return self.n"
    )
    checks = "def test(student):\n t = student.Tally()\n assert [t.add(2), t.add(5)] == [2, 7]"
    (answer,) = small({"Tally": code}, checks).grade(Tally=code.replace("+=", "-=")).questions
    assert (answer.repair.lines, answer.repair.code) == ([4], code)


def test_an_earlier_fault_does_not_hide_the_line(grade):
    result = grade(solved(sigmoid="def sigmoid(z): return z", squared_error=CUBED + " + 0"))
    assert question(result, "squared_error").repair.lines == [3]


def test_a_line_that_leaves_the_stable_part_is_marked_but_is_no_repair(grade):
    code = """
    def log_loss(X, y, w, b, l2=0.0):
        p = sigmoid(X @ w + b)
        -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + l2 * w @ w / (2 * len(y))
    """
    answer = question(grade(solved(log_loss=code.strip("\n"))), "log_loss")
    assert (answer.repair, answer.report.listing.marked) == (None, [3])
    assert "but those for extreme inputs" in answer.feedback


def test_the_same_slip_is_searched_for_once_and_proved_each_time(small, monkeypatch):
    course, code = small(SOLUTION, CHECKS), LARGEST.replace("best = item", "best = max")
    first = course.grade(largest=code).questions[0].repair
    monkeypatch.setattr(line_search, "repairs", None)
    assert first and course.grade(largest=code).questions[0].repair == first
    assert course.grade("largest([1])", largest=code).questions[0].repair == first


def test_a_candidate_that_crashes_python_changes_no_score(small):
    code = (
        "def largest(items):\n    if len(items) > 9:\n        import os; os._exit(1)\n    return 1"
    )
    (answer,) = small(SOLUTION, CHECKS).grade(largest=code).questions
    assert (answer.status, answer.repair) == ("wrong", None)


def test_the_class_report_groups_answers_by_their_repair(small):
    course, tally = small(SOLUTION, CHECKS), Tally()
    flipped = LARGEST.replace("item > best", "item < best")
    answers = {
        "a": flipped,
        "b": flipped.replace("best", "top"),
        "c": LARGEST.replace("= 0", "= 6"),
    }
    for student, code in answers.items():
        tally.add(student, course.grade(largest=code))
    assert [group.students for group in tally.fixes()] == [["a", "b"], ["c"]]
    assert ("+", "        if item > top:") in tally.fixes()[0].lines


def test_an_edit_may_call_numpy_although_the_answer_does_not(small):
    answers = {"f": "def f(x):\n    return np.log(x + 1)", "g": "def g(x): return np.exp(x)"}
    checks = "".join(
        f"def test_{n}(student, reference): assert_matches(student.{n}(2.5), reference.{n}(2.5))\n"
        for n in answers
    )
    course = small(answers, checks, "import numpy as np")
    assert question(course.grade(f="def f(x):\n    return x + 1"), "f").repair.lines == [2]
