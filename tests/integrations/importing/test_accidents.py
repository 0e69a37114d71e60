"""What becomes of a handout in a student's hands, and what the student is then told."""

import random

import msgspec
import pytest

from tests.integrations.importing.support import (
    Imported,
    answer,
    cell,
    graded,
    place_of,
    text,
    write,
)
from tests.support import lost, question

DOUBLE = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(271828) == 543656\n### END HIDDEN TESTS"
CELLS = [
    cell("import math\nimport matplotlib.pyplot as plt"),
    cell("rate = 3", grade_id="rate", locked=True),
    text("Write a function that doubles its argument."),
    answer("double", DOUBLE),
    cell("plt.plot([double(n) for n in range(3)])\nplt.show()"),
    graded("cell-1a2b", f"ten = 10\nassert double(1) == 2\n{HIDDEN}", points=2),
    text("Now set n to the rate, squared."),
    answer("square", "n = math.pow(rate, 2)"),
    graded("first_n", "assert n == 9"),
    text("Then add one to n, and write a function that halves."),
    answer("more", "n += 1\ndef half(x):\n    return x / 2"),
    graded("second_n", "assert n == ten"),
    graded("half", "assert half(4) == 2"),
    text("Why does it work?"),
    cell("It is linear.", "markdown", grade_id="why", grade=True, solution=True, points=3),
]


@pytest.fixture(scope="module")
def hw(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("accidents")
    with Imported(scratch, write(scratch / "hw", {"hw.ipynb": CELLS})) as imported:
        yield imported


@pytest.fixture(scope="module")
def with_data(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("data")
    cells = [answer("n", "n = int(open('n.txt').read())"), graded("nine", "assert n == 9")]
    with Imported(scratch, write(scratch / "hw", {"hw.ipynb": cells, "n.txt": "9"})) as imported:
        yield imported


def stripped(cells):
    return [each | {"metadata": {}} for each in cells]


def without_tests(cells):
    return [each for each in cells if "assert" not in each["source"]]


def shuffled(cells):
    return random.Random(1).sample(cells, len(cells))


def as_text(cells, name):
    cells[place_of(cells, name)]["cell_type"] = "markdown"
    return cells


HARMLESS = {
    "metadata stripped": stripped,
    "tests deleted": without_tests,
    "tests deleted and metadata stripped": lambda cells: stripped(without_tests(cells)),
    "only the answers left": lambda cells: stripped([cells[3], cells[7], cells[10]]),
    "imports deleted": lambda cells: cells[1:],
    "shuffled": shuffled,
    "scratch work below a test": lambda cells: [*cells[:6], cell("double = 0"), *cells[6:]],
    "scratch work at the end": lambda cells: [*cells[:13], cell("half = n = None"), *cells[13:]],
    "every cell copied": lambda cells: [each for each in cells for _ in range(2)],
    "answer saved as text": lambda cells: as_text(cells, "double"),
    "locked cell edited": lambda cells: [cells[0], cells[1] | {"source": "rate = 4"}, *cells[2:]],
    "exit in a cell": lambda cells: [cell("import sys\nsys.exit()"), *cells],
    "crash in a cell": lambda cells: [*cells[:9], cell("import os\nos._exit(1)"), *cells[9:]],
    "endless cell": lambda cells: [*cells[:7], cell("while True: pass"), *cells[7:]],
    "Colab's import": lambda cells: [
        cell("from google.colab import drive\nimport math"),
        *cells[1:],
    ],
}


@pytest.mark.parametrize("accident", HARMLESS)
def test_an_accident_costs_nothing(hw, accident):
    assert lost(hw.grade(HARMLESS[accident](hw.solved()))) == set()


def test_an_answer_in_a_new_cell_below_its_test_counts(hw):
    cells = hw.solved(double=None)
    assert lost(hw.grade([*cells[:6], cell("def double(x): return x + x"), *cells[6:]])) == set()


@pytest.mark.parametrize("change", [list, stripped])
@pytest.mark.parametrize(("result", "failed"), [("x * two", set()), ("two", {"cell-1a2b"})])
def test_an_answer_typed_into_its_test_counts(hw, change, result, failed):
    cells = hw.solved(double=None)
    test = cells[place_of(cells, "cell-1a2b")]
    test["source"] = f"two = 2\ndef double(x):\n    return {result}\n" + "".join(test["source"])
    assert lost(hw.grade(change(cells))) == failed


def test_a_test_cell_replaces_no_answer_that_was_written(hw):
    cells = hw.solved()
    cells[place_of(cells, "cell-1a2b")]["source"] = "def double(x): return 0"
    assert lost(hw.grade(cells)) == set()


@pytest.mark.parametrize(
    "reading",
    [
        "int(open('/content/n.txt').read())",
        "int(open(r'C:\\Users\\me\\n.txt').read())",
        "int((Path('/content/drive/MyDrive/ML') / 'n.txt').read_text())",
        "int(np.loadtxt('drive/My Drive/' + 'n.txt'))",
        "int(pd.read_csv('/content/n.txt', header=None)[0][0])",
    ],
)
def test_a_file_is_found_by_the_path_that_it_had_on_their_computer(with_data, reading):
    imports = "import numpy as np, pandas as pd\nfrom pathlib import Path"
    assert lost(with_data.grade(with_data.solved(n=f"{imports}\nn = {reading}"))) == set()


def test_an_answer_reads_a_file_that_was_handed_in(hw):
    cells = hw.solved(square="n = int(open('mine.txt').read())")
    assert lost(hw.grade(cells, mine_dot_txt="9")) == set()
    assert lost(hw.grade(cells, mine_dot_txt="8")) == {"first_n", "second_n"}


def test_a_leftover_stub_does_not_replace_the_answer(hw):
    cells, blank = hw.solved(), hw.solved(double=None)
    cells.insert(4, blank[3])
    assert lost(hw.grade(cells)) == set()


def test_an_exported_script_is_graded_as_its_notebook(hw):
    cells = hw.solved(square="n = 0\nparts = [rate] * rate\nn = sum(parts)")
    parts = (c["source"] if c["cell_type"] == "code" else f"# {c['source']}" for c in cells)
    result = hw.grade(hw_dot_py="\n\n# In[ ]:\n\n".join(parts))
    assert lost(result) == set()
    assert result.by_hand["why"].key is None


@pytest.mark.parametrize(
    "body", ["while True: pass", "raise SystemExit", "__import__('os')._exit(0)"]
)
def test_an_answer_that_never_returns_costs_its_own_question(hw, body):
    assert lost(hw.grade(hw.solved(double=f"def double(x):\n    {body}"))) == {"cell-1a2b"}


def test_an_edited_test_earns_nothing(hw):
    cells = hw.solved(double="def double(x): return 0")
    cells[place_of(cells, "cell-1a2b")]["source"] = "pass"
    assert lost(hw.grade(cells)) == {"cell-1a2b"}


def test_a_visible_failure_is_shown_in_full_even_after_a_hidden_test(hw):
    result = hw.grade(hw.solved(more="n += 1\ndef half(x):\n    return x * 2"))
    example = question(result, "half").report.example
    assert (example.call, example.got, example.expected) == ("assert half(4) == 2", "8", "2")


def test_an_exception_shows_the_students_line(hw):
    result = hw.grade(hw.solved(double="def double(x):\n    return x + 'a'"))
    assert "return x + 'a'" in question(result, "cell-1a2b").feedback


def test_nothing_of_a_hidden_test_reaches_the_student(hw):
    spy = """
        kept = []
        def double(x):
            kept.append(x)
            if x > 1: raise ValueError(x)
            return 2
    """
    tell = "n += 1\ndef half(x): raise ValueError(kept)\nraise ValueError(kept)"
    result = hw.grade(hw.solved(double=spy, more=tell))
    assert lost(result) == {"cell-1a2b", "half"}
    assert "A hidden test failed" in question(result, "cell-1a2b").feedback
    # The plot made the first three calls, and the visible test the last.
    assert "ValueError: [0, 1, 2, 1]" in question(result, "half").feedback
    assert b"271828" not in msgspec.json.encode(result)


def test_a_blank_handout_is_not_answered(hw):
    result = hw.grade(hw.solved(double=None, square=None, more=None, why=None))
    assert {each.status for each in result.questions} == {"missing"}
    assert result.by_hand["why"].key == ""
    assert "blank handout" in result.attention[0]


@pytest.mark.parametrize("change", [list, stripped])
def test_a_written_answer_is_found(hw, change):
    assert hw.grade(change(hw.solved(why="By symmetry."))).by_hand["why"].text == "By symmetry."


def test_other_work_is_left_to_a_person(hw):
    assert hw.grade([text("My diary"), cell("print('hello')")]).status == "unreadable"
    rivals = hw.grade(hw.solved(), old_dot_ipynb=hw.solved(square="n = 1"))
    assert rivals.status == "unreadable"


def test_drawing_that_no_test_looks_at_is_skipped(hw):
    assert hw.assignment.built().libraries == []
    drawing = cell("plt.no_such_function()")
    assert hw.grade([*hw.solved()[:4], drawing, *hw.solved()[4:]]).notes == []


def test_a_method_finds_a_given_value_that_the_solution_does_not_use(tmp_path):
    solution = "class Clock:\n    def hours(self): return 24\nclock = Clock()"
    cells = [answer("clock", solution), cell("DAY = 12 * len('ab')"), cell("print(DAY)")]
    cells.append(graded("hours", "assert clock.hours() == 24"))
    with Imported(tmp_path, write(tmp_path / "hw", {"hw.ipynb": cells})) as hw:
        assert lost(hw.grade(hw.solved(clock=solution.replace("24", "DAY")))) == set()


def test_the_line_at_fault_is_marked_and_its_fix_is_kept_from_the_student(hw):
    slip = "def double(x):\n    y = x\n    return 2 * y + 1"
    wrong = question(hw.grade(hw.solved(double=slip)), "cell-1a2b")
    assert wrong.report.listing.marked == [3]
    assert wrong.repair.code.split("\n")[-1] not in wrong.feedback.split("\n")
    assert wrong.score == 0


def test_an_endless_loop_is_shown_and_its_line_is_marked(hw):
    loop = "def double(x):\n    n = 0\n    while n < 2:\n        n -= 1\n    return x * n"
    wrong = question(hw.grade(hw.solved(double=loop)), "cell-1a2b")
    assert "double(" in wrong.report.example.call
    assert wrong.report.listing.marked == [4]


def test_the_same_function_with_another_helper_gets_its_own_search(hw):
    def marked(step):
        code = f"step = {step}\ndef double(x):\n    return 2 * x + step - 1"
        return question(hw.grade(hw.solved(double=code)), "cell-1a2b").repair

    marked("'text'")
    assert marked(0) == marked(0) is not None


def test_another_assignment_is_told_apart_from_a_damaged_file(hw):
    other = hw.grade([text("Sort the list."), cell("ordered = sorted([3, 1, 2])")])
    damaged = hw.grade(work_dot_ipynb='{"cells": [')
    assert other.status == damaged.status == "unreadable"
    assert other.is_other_assignment and not damaged.is_other_assignment


@pytest.mark.parametrize(
    "code",
    [
        "def step(w):\n    w += 0.5\nfor i in range(2):\n    plt.scatter(i, step(w) or 0)",
        "def step():\n    w.fill(1)\ndef train():\n    return [step() or 0]\nplt.plot(train())",
        "from sklearn.experimental import enable_iterative_imputer\n"
        "from sklearn.impute import IterativeImputer\n"
        "w = IterativeImputer().fit_transform([[1, 1], [1, np.nan]])",
    ],
)
def test_a_statement_is_not_skipped_if_it_changes_what_a_test_sees(tmp_path, code):
    cells = [
        cell("import numpy as np, matplotlib.pyplot as plt"),
        answer("w", "### BEGIN SOLUTION\nw = np.ones(1)\n### END SOLUTION"),
        graded("ones", "assert np.allclose(w, 1)"),
    ]
    with Imported(tmp_path, write(tmp_path / "old", {"hw.ipynb": cells})) as hw:
        assert hw.grade(hw.solved(w=f"w = np.zeros(1)\n{code}")).score == 1


def test_a_failure_in_an_earlier_cells_helper_quotes_no_hidden_line(tmp_path):
    helper = "def same(got, wanted):\n    # Both are numbers.\n    assert got == wanted"
    cells = [
        answer("double", DOUBLE),
        graded("first", f"{helper}\nsame(double(0), 0)"),
        graded("second", f"same(double(1), 2)\n{HIDDEN}"),
    ]
    with Imported(tmp_path, write(tmp_path / "hw", {"hw.ipynb": cells})) as hw:
        result = hw.grade(hw.solved(double="def double(x): return x"))
    assert "271828" not in question(result, "second").feedback
    assert "In the test: assert got == wanted" in question(result, "second").feedback


LOOPED = "def double(x):\n  total = 0\n  for _ in range(2):\n    total += x\n{}return total"


def test_a_copy_of_a_cell_with_its_indentation_put_right_counts(hw):
    cells = hw.solved(double=LOOPED.format("    "))
    cells.insert(4, hw.solved(double=LOOPED.format("  "))[3])
    assert lost(hw.grade(cells)) == set()


def test_files_that_differ_only_in_indentation_are_left_to_a_person(hw):
    draft, work = (hw.solved(double=LOOPED.format(" " * indent)) for indent in (4, 2))
    assert "different answers" in hw.grade(work, z_dot_ipynb=draft).attention[0]


TALLY = """
LOG, COUNT, EXPECTED = [], 0, [1]
def note(x):
    global COUNT
    COUNT += 1
    LOG.append(x)
    return len(LOG)
def reset(): LOG.clear()
"""


@pytest.mark.parametrize(
    "test",
    [
        "tally.reset()\nassert [f(1)] == tally.EXPECTED\nassert len(tally.LOG) <= 1",
        "tally.LOG.clear(); tally.COUNT = 0\nassert [f(1)] == tally.EXPECTED and tally.COUNT < 2",
        "reset()\nassert [f(1)] == tally.EXPECTED\nassert len(LOG) <= 1",
    ],
)
def test_a_helpers_state_is_the_notebooks_and_its_constants_are_not(tmp_path, test):
    right = "def f(x):\n    return tally.note(x)"
    cells = [
        cell("import tally\nfrom tally import LOG, reset"),
        answer("f", right),
        graded("t", test),
    ]
    with Imported(tmp_path, write(tmp_path / "hw", {"hw.ipynb": cells, "tally.py": TALLY})) as hw:
        assert lost(hw.grade(hw.solved(f=f"{right}\nf('try')"))) == set()
        for wrong in (
            "def f(x):\n    return min(tally.note(x), tally.note(x))",
            "tally.EXPECTED[0] = 7\ndef f(x):\n    return 7",
        ):
            assert lost(hw.grade(hw.solved(f=wrong))) == {"t"}
