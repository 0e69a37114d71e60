"""The import's report and refusals, and an imported assignment in the other commands."""

import csv
import subprocess
import sys
import zipfile

import pytest

from autograder.actions.upload import contents_of
from autograder.authoring.scaffold import start_course
from autograder.course.layout import load_course
from autograder.errors import CourseError
from autograder.intake.submission import File, Submission
from autograder.integrations.importing.command import import_assignments
from tests.integrations.graders.support import succeed
from tests.integrations.importing.support import (
    Imported,
    answer,
    cell,
    graded,
    notebook,
    question,
    text,
    write,
)
from tests.support import autograder, lost

HIDDEN = "### BEGIN HIDDEN TESTS\nassert x * 1000 == 5000\n### END HIDDEN TESTS"
FIRST = [
    text("Set x to five."),
    answer("x", "x = 5"),
    graded("cell-1a2b", f"assert x > 0\n{HIDDEN}"),
]
SECOND = [
    text("Name a colour, and say why."),
    answer("colour", "colour = 'red'"),
    graded("cell-1a2b", "assert colour == 'red'", points=2),
    cell("It is warm.", "markdown", grade_id="why-1", grade=True, solution=True, points=3),
]


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_report_says_what_is_not_graded_and_why(tmp_path):
    cells = [
        *FIRST,
        graded("easy", "assert 1 + 1 == 2"),
        answer("formula", "formula = '1 + 1'"),
        graded("evaluates", "exec(f'assert {formula} == 2')", points=2),
        graded("unsolved", "assert x == 6"),
        answer("rare", "import a_rare_library\ny = a_rare_library.y"),
        graded("needs", "assert y == 1"),
    ]
    with Imported(tmp_path, write(tmp_path / "hw", {"hw.ipynb": cells})) as hw:
        lines = {line.split()[0]: line for line in hw.report.split("\n")}
        assert hw.assignment.settings.by_hand == {"evaluates": 2, "unsolved": 1, "needs": 1}
        assert "`exec`" in lines["evaluates"]
        assert "the solution fails its own test" in lines["unsolved"]
        assert "needs the library a_rare_library" in lines["needs"]
        assert lines["Warning:"].endswith("the blank handout passes easy.")
        assert "1 + 1" in hw.grade(hw.solved()).by_hand["evaluates"].text


def test_limits_follow_what_the_solution_needs(tmp_path):
    cells = [answer("x", "x = len(bytearray(300 * 2**20))"), graded("big", "assert x > 0")]
    with Imported(tmp_path, write(tmp_path / "hw", {"hw.ipynb": cells})) as hw:
        assert hw.assignment.limits.memory_mb >= 1200


def test_autotest_and_the_courses_own_settings_are_followed(tmp_path):
    files = {
        "nbgrader_config.py": 'c.ClearSolutions.begin_solution_delimeter = "START"\n'
        'c.ClearSolutions.end_solution_delimeter = "STOP"\n'
        'c.IncludeHeaderFooter.header = "source/header.ipynb"',
        "source/header.ipynb": [cell("import math")],
        "source/week 1/hw.ipynb": [
            answer("f", "def f(n):\n    # START\n    return [math.factorial(n)]\n    # STOP"),
            graded("auto", "### HASHED AUTOTEST f(4)"),
        ],
    }
    with Imported(tmp_path, write(tmp_path / "old", files)) as hw:
        assert hw.name == "week_1"
        assert hw.solved(f=None)[1]["source"].startswith("def f(n):\n    # YOUR CODE HERE")
        assert lost(hw.grade(hw.solved(f="def f(n): return [24]"))) == set()
        assert lost(hw.grade(hw.solved(f="def f(n): return (24,)"))) == {"auto"}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ([text("Hi"), answer("x", "### BEGIN SOLUTION\nx = 1"), FIRST[2]], "hw.ipynb, cell 2"),
        ([FIRST[1], graded("t", HIDDEN.replace("TESTS", "TEST"))], "cell 2: .* would see"),
        ([FIRST[1], graded("t", HIDDEN.lower())], "cell 2: .* would see"),
        ([cell("# begin solution\nx = 5\n# end solution"), *FIRST], "cell 1: .* would see"),
        ([FIRST[1], graded("t", HIDDEN.replace("BEGIN", "BGN"))], "cell 2: .* would see"),
        ([cell("### BEGIN SOLUTON\nx = 5\n### END SOLUTION"), *FIRST], "cell 1: .* would see"),
        (question("q1", "x = 1 # SOLUTION", "# HIDEN\nassert x"), "cell 7: .* would see"),
        (question("q1", "x = 1 # SOLUTON", "assert x"), "cell 4: .* would see"),
        ([*FIRST, FIRST[2]], "cell 4: cell 3 has the id"),
        ([FIRST[1], graded("t", "pass", points=-1)], "hw.ipynb, cell 2"),
        ([answer("x", "# YOUR CODE HERE"), FIRST[2]], "holds no solutions"),
        (question("q1", "x = 1 # SOLUTION", "assert x")[:-1], "no cell with `# END QUESTION`"),
        ([cell("# BEGIN QUESTION\npoints: 1", "raw")], "hw.ipynb, cell 1"),
        ([cell("x = 1")], "no nbgrader test cell and no otter question"),
        (notebook(FIRST)[:-40], "not a whole notebook"),
    ],
)
def test_a_damaged_source_is_refused_and_changes_nothing(tmp_path, content, said):
    start_course(tmp_path / "course", blank=True)
    source = write(tmp_path / "old", {"hw.ipynb": content}) / "hw.ipynb"
    before = everything_in(tmp_path)
    with pytest.raises(CourseError, match=said) as refused:
        import_assignments(load_course(tmp_path / "course"), source, None, print)
    assert str(source) in str(refused.value)
    assert everything_in(tmp_path) == before


def test_a_number_counts_where_the_test_gives_one_only_for_a_fault(tmp_path):
    cells = [FIRST[1], graded("t", "def score():\n    if x == 0: return 1\nscore()", 4)]
    with Imported(tmp_path, write(tmp_path / "hw", {"hw.ipynb": cells})) as hw:
        assert [hw.grade(hw.solved(x=f"x = {x}")).score for x in (0, 5)] == [1, 4]


def test_importing_again_adds_only_what_is_new(tmp_path):
    old = write(tmp_path / "old", {"source/one/a.ipynb": FIRST})
    root, said = Imported(tmp_path, old).root, []
    write(old, {"source/two/b.ipynb": SECOND})
    assert import_assignments(load_course(root), old, None, said.append) == ["one", "two"]
    assert said[0] == "one: already imported, and unchanged."
    write(old, {"source/one/a.ipynb": SECOND})
    with pytest.raises(CourseError, match="'one', whose files differ"):
        import_assignments(load_course(root), old, None, said.append)


def test_a_whole_term_from_import_to_export(tmp_path):
    files = {
        "source/ps-1/a.ipynb": FIRST,
        "source/ps-1/b.ipynb": SECOND,
        "source/ps-1/data.csv": "1",
    }
    with Imported(tmp_path, write(tmp_path / "old", files)) as hw:
        right, wrong = hw.solved(0), hw.solved(0, x="x = 4")
        second = hw.solved(1)
        half = hw.grade(right)
        assert (half.score, half.attention) == (1, ["b.ipynb was not among the files handed in."])
    handed_in = Submission("ann", (File("renamed.ipynb", notebook(second).encode()),))
    found = contents_of(hw.course, hw.assignment, handed_in).answers
    assert found == {"a.cell-1a2b": False, "b.cell-1a2b": True, "why-1": True}
    work = {
        "ann/1.ipynb": second,
        "ann/2.ipynb": right,
        "bob/a.ipynb": wrong,
        "bob/b.ipynb": second,
    }
    folder = write(tmp_path / "class", work)

    def run(*arguments):
        return succeed(autograder(*arguments, cwd=hw.root))

    def scores():
        with (hw.root / "gradebook" / "ps-1" / "grades.csv").open(encoding="utf-8-sig") as file:
            return {row["student"]: float(row["score"]) for row in csv.DictReader(file)}

    run("grade", "ps-1", folder)
    assert scores() == {"ann": 3, "bob": 2}
    run("report", "ps-1")
    run("release", "ps-1")
    with zipfile.ZipFile(hw.root / "release" / "ps-1.zip") as release:
        assert sorted(release.namelist()) == ["a.ipynb", "b.ipynb", "data.csv"]
        assert b"5000" not in release.read("a.ipynb")

    # The author relaxes a test in Jupyter, and runs no build.
    write(hw.assignment.sources, {"a.ipynb": [*FIRST[:2], graded("cell-1a2b", "assert x > 0", 4)]})
    run("regrade", "ps-1", "--apply")
    assert scores() == {"ann": 6, "bob": 6}

    run("export", "gradescope", "ps-1", "--out", tmp_path)
    zipfile.ZipFile(tmp_path / "ps-1-gradescope.zip").extractall(tmp_path / "unpacked")
    script = (
        "import sys; from pathlib import Path; from autograder.course.layout import load_course;"
        "from autograder.grading.grader import Grader; from autograder.sandbox.host import Sandbox;"
        "from autograder.integrations.grade_one import read_folder;"
        "grader = Grader(Sandbox(load_course(Path(sys.argv[1]))));"
        "print(grader.grade('ps-1', read_folder(Path(sys.argv[2]))).score,"
        "{'nbgrader', 'otter'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, tmp_path / "unpacked" / "course", folder / "ann"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "6.0 set()\n"

    # A notebook that is left damaged stops its own grading, and nothing else.
    write(hw.assignment.sources, {"a.ipynb": "{"})
    assert (
        "a.ipynb is not a whole notebook" in autograder("grade", "ps-1", folder, cwd=hw.root).stderr
    )
    assert scores() == {"ann": 6, "bob": 6}


def test_course_yml_may_change_points_and_hand_a_question_to_a_person(tmp_path):
    cells = [*FIRST, graded("2nd", "assert x < 9")]
    hw = Imported(tmp_path, write(tmp_path / "hw", {"hw.ipynb": cells}))
    settings = hw.root / "course.yml"
    original = settings.read_text().rstrip()
    settings.write_text(f"{original}\n    questions: {{cell-1a2b: 7}}\n    written: {{2nd: 2}}\n")
    changed = load_course(hw.root).assignment("hw")
    assert (changed.points, changed.settings.by_hand) == ({"cell-1a2b": 7}, {"2nd": 2})
    settings.write_text(f"{original}\n    questions: {{cell-9: 7}}\n")
    with pytest.raises(CourseError, match="no question 'cell-9'"):
        load_course(hw.root)
