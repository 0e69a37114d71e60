"""What one student's checks leave in the worker never reaches the next student's."""

import pytest

from autograder.grading.worker_limits import WorkerTimeout
from autograder.sandbox import wire
from autograder.sandbox.process import Process
from classkit.plain import pack, unpack
from tests.integrations.importing.support import Imported, answer, cell, graded, write

DOUBLE = "def double(x): return 2 * x"
# Each fails in the middle for a wrong `double`, before it has tidied up.
UNTIDY = {
    "file": "print(double(2), file=open('log', 'a'), flush=True)\n"
    "assert open('log').read().split() == ['4']\nos.remove('log')",
    "decimal": "assert len(str(decimal.Decimal(1) / 7)) > 9\ndecimal.getcontext().prec = 3\n"
    "assert double(2) == 4\ndecimal.getcontext().prec = 28",
    "pandas": "assert pd.get_option('display.precision') == 6\n"
    "pd.set_option('display.precision', 1)\n"
    "assert double(2) == 4\npd.reset_option('display.precision')",
}
IMPORTS = "import decimal, os\nimport pandas as pd\n"


def test_files_and_settings_of_hidden_checks(small):
    def check(name, code):
        body = code.replace("double(", "student.double(").replace("\n", "\n    ")
        return f"def test_{name}(student):\n    {body}\n"

    doubling = small(
        {"double": DOUBLE},
        IMPORTS + "".join(map(check, UNTIDY, UNTIDY.values())),
        "import numpy as np",
    )

    assert doubling.lost(double="def double(x): return 7") == {"double"}
    assert doubling.lost(double="def double(x): return np.int64(2 * x)") == set()


def test_files_and_settings_of_imported_tests(tmp_path):
    cells = [cell(IMPORTS), answer("double", DOUBLE), *map(graded, UNTIDY, UNTIDY.values())]
    with Imported(tmp_path, write(tmp_path / "hw", {"a.ipynb": cells})) as hw:
        answers = "def double(x): return 7", DOUBLE
        assert [hw.grade(a_dot_ipynb=hw.solved(0, double=each)).score for each in answers] == [0, 3]


def test_a_variable_that_the_references_functions_change(small):
    answers = {"push": "def push(x): stack.append(x)", "take": "def take(): return stack.pop(0)"}
    checks = """
        @pytest.mark.question("push")
        def test_push(student):
            student.push(1)
            student.take()

        def test_take(student, reference):
            for x in 1, 2, 3: student.push(x), reference.push(x)
            for x in 1, 2, 3: assert_matches(student.take(), reference.take())
    """
    queue = small(answers, checks, "stack = []")

    assert queue.lost(take="def take(): return stack.pop()") == {"take"}
    assert queue.lost(take="def take(): return float(stack.pop(0))") == set()


def test_a_generator_at_the_top_of_the_checks(small):
    checks = """
        RNG = np.random.default_rng(0)
        def test_size(student):
            x = float(RNG.normal())
            assert_matches(student.size(x), abs(x))
    """
    sizes = small({"size": "def size(x): return abs(x)"}, checks)

    assert len({sizes.grade(size=f"def size(x): return x + {n}e-12").score for n in range(6)}) == 1


def test_the_solution_writes_nothing_in_the_current_folder(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small(
        {"n": "n = open('n.txt', 'w').write('four')"}, "def test_n(student): assert student.n == 4"
    )
    assert list(tmp_path.iterdir()) == []


def test_an_interrupted_stand_in_does_not_fall_one_reply_behind(small, monkeypatch):
    checks = "def test_double(student): assert student.double(4) == 8"
    stand_in = small({"double": DOUBLE}, checks, public={"double": [(1,)]}).suite.stand_in

    def double(x):
        return unpack(stand_in.answer({"double": 1}, wire.Call("double", [pack(x)]), 1).value)

    def interrupt(*_):
        raise WorkerTimeout

    assert double(1) == 2
    with monkeypatch.context() as patch, pytest.raises(WorkerTimeout):
        patch.setattr(Process, "_receive", interrupt)
        double(2)
    assert double(3) == 6
