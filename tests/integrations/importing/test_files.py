"""Files that a student hands in, and those that one notebook writes for the next."""

import pytest

from tests.integrations.importing.support import Imported, answer, cell, graded, write

HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(4321) == 8642\n### END HIDDEN TESTS"
FIRST = [
    answer("double", "def double(x):\n    return 2 * x"),
    graded("test-double", f"assert double(1) == 2\n{HIDDEN}"),
    cell("import numpy as np"),
    answer("save", "f = open('six.txt', 'w')\nprint(double(3), file=f)\nnp.save('n', 7)"),
]
SECOND = [
    cell("import numpy as np"),
    answer("total", "total = int(open('six.txt').read()) + int(np.load('n.npy'))"),
    graded("test-total", "assert total == 13"),
]


@pytest.fixture(scope="module")
def hw(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("files")
    with Imported(scratch, write(scratch / "hw", {"a.ipynb": FIRST, "b.ipynb": SECOND})) as made:
        yield made


def test_a_notebook_reads_what_an_earlier_one_wrote_below_its_last_test(hw):
    assert hw.grade(a_dot_ipynb=hw.solved(0), b_dot_ipynb=hw.solved(1)).score == 2
    assert hw.grade(a_dot_ipynb=hw.solved(0, save=None), b_dot_ipynb=hw.solved(1)).score == 1
    assert hw.grade(b_dot_ipynb=hw.solved(1)).score == 0


def test_a_file_carries_no_hidden_input_into_the_next_notebooks_feedback(hw):
    noting = "def double(x):\n    print(x, file=open('six.txt', 'a'), flush=True)\n    return 2 * x"
    first = hw.solved(0, double=noting, save="double(55)")
    second = hw.solved(1, total="total = open('six.txt').read()")
    feedback = hw.grade(a_dot_ipynb=first, b_dot_ipynb=second).questions[1].feedback
    assert "55" in feedback and "4321" not in feedback


@pytest.mark.parametrize("size", [1, 3_000_000])
def test_a_data_file_that_is_handed_in_lies_beside_the_notebook(hw, size):
    second = hw.solved(1, total="total = int(open('./my data.txt').read())")
    assert hw.grade(b_dot_ipynb=second, **{"my data_dot_txt": "13" + " " * size}).score == 1


def test_a_file_as_large_as_the_scratch_folder_allows_is_passed_on(hw):
    save = "open('six.txt', 'w').write('6' + ' ' * 12_000_000)\nnp.save('n', 7)"
    assert hw.grade(a_dot_ipynb=hw.solved(0, save=save), b_dot_ipynb=hw.solved(1)).score == 2


def test_a_test_is_held_if_its_file_needs_what_the_grader_lacks(hw):
    save = "six = np.{}([2, 3])\nopen('six.txt', 'w').write(str(six))\nnp.save('n', 7)"
    for function, status in ("product", "held"), ("prodd", "wrong"), ("prod", "correct"):
        first = hw.solved(0, save=save.format(function))
        result = hw.grade(a_dot_ipynb=first, b_dot_ipynb=hw.solved(1))
        assert [each.status for each in result.questions] == ["correct", status]
