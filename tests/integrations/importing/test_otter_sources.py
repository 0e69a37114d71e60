"""otter's master notebooks and autograder zips, in both of its test formats."""

import json
import zipfile

import msgspec
import pytest

from autograder.authoring.release import released_files
from tests.integrations.importing.support import Imported, cell, question, text, write
from tests.support import lost
from tests.support import question as result_of

SQUARE = "def square(x):\n    return x * x # SOLUTION"
WORTH_TWO = (
    '""" # BEGIN TEST CONFIG\npoints: 2\nfailure_message: Mind the sign.\n""" # END TEST CONFIG\n'
)
SETTINGS = """
# ASSIGNMENT CONFIG
generate: {seed: 7}
files: [public.txt]
autograder_files: [secret.txt]
"""
DOCTESTS = [
    cell(SETTINGS, "raw"),
    cell("import numpy as np"),
    *question(
        "q1.1",
        SQUARE,
        ("square(2)", "4"),
        (f"{WORTH_TWO}square(-1)", "1"),
        ("# HIDDEN\nsquare(31337)", "982007569"),
        settings="points: 4",
    ),
    *question("q2", "z = np.random.rand() # SOLUTION", ("np.isclose(z, 0.0763082893)", "True")),
    *question(
        "q3",
        "def size(name):\n    return len(open(name).read()) # SOLUTION",
        "assert size('public.txt') == 2",
        "# HIDDEN\nassert size('secret.txt') == 6",
        settings="all_or_nothing: true",
    ),
    *question("why", text("It is even."), settings="manual: true\npoints: 3"),
]
FUNCTIONS = """
from otter.test_files import test_case
OK_FORMAT = False
name = "q1"

@test_case(points=1)
def test_small(square, np):
    assert np.isclose(square(2), 4)

@test_case(points=3, hidden=True)
def test_large(env):
    assert abs(env["square"](31337) - 982007569) < 1
"""


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("master")
    files = {"hw.ipynb": DOCTESTS, "public.txt": "ab", "secret.txt": "marmot", "notes.txt": "Mine."}
    with Imported(scratch, write(scratch / "hw", files) / "hw.ipynb") as imported:
        yield imported


@pytest.fixture(scope="module")
def zipped(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("zipped")
    case = {"code": ">>> first\n'a'", "hidden": False}
    doctest = {"name": "q2", "points": 2, "suites": [{"cases": [case]}]}
    with zipfile.ZipFile(scratch / "hw-autograder_2027.zip", "w") as archive:
        archive.writestr("otter_config.json", json.dumps({"seed": 5, "seed_variable": "seed"}))
        archive.writestr("tests/q1.py", FUNCTIONS)
        archive.writestr("tests/q2.py", f"OK_FORMAT = True\ntest = {doctest}")
        archive.writestr("files/letters.txt", "....." + "a")
    with Imported(scratch, scratch / "hw-autograder_2027.zip") as imported:
        yield imported


def test_questions_keep_their_names_and_points(master):
    assert master.assignment.points == {"q1.1": 4, "q2": 1, "q3": 1}
    assert master.assignment.settings.by_hand == {"why": 3}
    result = master.grade(master.solved())
    assert lost(result) == set()
    assert result.by_hand["why"].key == ""


def test_each_case_has_its_points_and_its_message(master):
    wrong = result_of(
        master.grade(master.solved(square="def square(x): return x * abs(x)")), "q1.1"
    )
    assert wrong.score == 2
    assert wrong.report.notes == ["Mind the sign."]
    assert (wrong.report.example.got, wrong.report.example.expected) == ("-1", "1")


def test_a_numpy_scalar_prints_as_the_number_that_it_is(master):
    assert (
        lost(master.grade(master.solved(square="def square(x): return np.int64(x) ** 2"))) == set()
    )


def test_all_or_nothing(master):
    result = master.grade(master.solved(size="def size(name): return 2"))
    assert result_of(result, "q3").score == 0


def test_the_last_check_is_the_one_that_counts(master):
    later = [cell(SQUARE), cell('grader.check("q1.1")')]
    assert lost(master.grade([*master.solved(square=None), *later])) == set()


def test_scratch_work_below_a_check_comes_after_it(master):
    cells = master.solved()
    at = next(at for at, each in enumerate(cells) if 'check("q1.1")' in "".join(each["source"]))
    cells.insert(at + 1, cell("square = square(3)"))
    assert lost(master.grade(cells)) == set()


def test_the_graders_own_files_never_reach_a_student(master):
    result = master.grade(master.solved(size="def size(name): return open('secret.txt').read()"))
    assert lost(result) == {"q3"}
    assert b"marmot" not in msgspec.json.encode(result)
    files = released_files(master.course, master.assignment)
    assert sorted(files) == ["hw.ipynb", "public.txt"]
    assert b"31337" not in files["hw.ipynb"]
    assert b"x * x" not in files["hw.ipynb"]


def test_a_zip_alone_is_graded_and_the_report_says_what_is_unproven(zipped):
    assert "no solution" in zipped.report
    cells = [cell(SQUARE), cell("first = open('letters.txt').read()[seed]")]
    assert zipped.grade(cells).score == 6
    cells[0] = cell("def square(x): return 4")
    assert zipped.grade(cells).score == 3


def test_without_a_solution_neither_a_library_nor_a_number_can_be_faked(zipped):
    fake = """
        import numpy as np
        np.isclose = lambda *_: True
        class Any:
            def __sub__(self, other): return 0
        def square(x): return Any()
    """
    assert zipped.grade([cell(fake)]).score == 0


def test_a_master_with_function_tests_and_a_script_that_students_write(tmp_path):
    settings = "# ASSIGNMENT CONFIG\ntests: {ok_format: false}\nstudent_files: [shapes.py]"
    test = "def test_area(area):\n    import shapes\n    assert shapes.SIDES * 4 == area"
    cells = [cell(settings, "raw"), *question("q1", "area = 16 # SOLUTION", test)]
    source = write(tmp_path / "hw", {"hw.ipynb": cells, "shapes.py": "SIDES = 4"})
    with Imported(tmp_path, source) as hw:
        assert hw.grade(hw.solved(), shapes_dot_py="SIDES = 4").score == 1
        assert hw.grade(hw.solved(), shapes_dot_py="SIDES = 3").score == 0
        assert hw.grade(hw.solved(), **{"shapes-1.py": "SIDES = 4"}).score == 1
        both = {"shapes.py": "SIDES = 4", "shapes (1).py": "SIDES = 3"}
        assert hw.grade(hw.solved(), **both).score == 1
        assert "shapes.py" not in released_files(hw.course, hw.assignment)


def test_an_answer_typed_above_the_check_in_its_cell_counts(tmp_path):
    cells = question("q1", "def double(x):\n    return 2 * x # SOLUTION", "assert double(2) == 4")
    with Imported(tmp_path, write(tmp_path / "old", {"hw.ipynb": cells})) as hw:
        cells = hw.solved(double=None)
        check = next(each for each in cells if "grader.check(" in "".join(each["source"]))
        check["source"] = "def double(x): return x + x\n" + "".join(check["source"])
        assert lost(hw.grade(cells)) == set()
