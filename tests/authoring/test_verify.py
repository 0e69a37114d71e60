"""`verify` passes on the course and on a new assignment, and fails on each kind of fault."""

import shutil

import pytest

from autograder.authoring.build import build, is_fresh
from autograder.authoring.findings import Findings
from autograder.authoring.release import released_files
from autograder.authoring.scaffold import add_assignment, start_course
from autograder.authoring.verify import Part, verify, verify_all
from autograder.course.layout import load_course
from autograder.errors import CourseError
from autograder.grading.grader import Grader
from autograder.sandbox.host import Sandbox
from tests.support import COURSE, autograder, submission

CHECKS, SOLUTION = "tests/hidden/test_scaling.py", "solutions/scaling/solution.py"
MISTAKES, ALTERNATIVES = "solutions/scaling/mistakes.py", "solutions/scaling/alternatives.py"


def test_the_whole_course():
    # The default for a quiz is 1,000 seeds, which takes too long here.
    done = autograder("verify", "--strict", "--seeds", "3", "--course", COURSE.root)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "57 questions" in done.stdout


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    start_course(folder)
    course = add_assignment(load_course(folder), "scaling")
    list(build(course, course.assignments(["scaling"])))
    return folder


@pytest.fixture
def edited(started, tmp_path):
    def edit(file, old, new, rebuild=True):
        shutil.copytree(started, tmp_path, dirs_exist_ok=True)
        text = (tmp_path / file).read_text()
        assert old in text
        (tmp_path / file).write_text(text.replace(old, new, 1))
        course = load_course(tmp_path)
        if rebuild:
            list(build(course, course.assignments(["scaling"])))
        return course, course.assignment("scaling")

    return edit


def test_a_new_assignment_in_a_copied_course_passes(started):
    course = load_course(started)
    assert course.settings.seed != COURSE.settings.seed
    findings = verify(course, course.assignment("scaling"), 3)
    assert findings.problems + findings.advice == []
    with pytest.raises(CourseError, match="already"):
        add_assignment(course, "scaling")
    with pytest.raises(CourseError, match="already"):
        start_course(started)


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        (MISTAKES, "ddof=1", "ddof=0", "sample_deviation earns full marks"),
        (MISTAKES, "X.var(axis=0)", "X.std(axis=0, ddof=1)", "cannot be told from"),
        (
            MISTAKES,
            '"standardize")\ndef not_scaled',
            '"standardize", textbook=True)\ndef not_scaled',
            "keeps only",
        ),
        (ALTERNATIVES, "X = X.copy()", "pass", "on_a_copy loses points"),
        (ALTERNATIVES, '@alternative("z_score")', "", "at least 2 alternatives"),
        (CHECKS, "weight=4", "weight=4, stable=True", "over 20%"),
        (CHECKS, ", unchanged=True", "", "unchanged=True"),
        (CHECKS, "rng.uniform(0.5, 3, 20)", "1", "survives"),
        (SOLUTION, "[[-1.0], [1.0]]", "[[1.0], [1.0]]", "docstring"),
        (SOLUTION, "it is 3.", "it is (x - mu) / sigma.", "holds the answer to z_score"),
        (
            "assignments/classkit/data/__init__.py",
            "FOLDER =",
            "# return (X - np.mean(X, axis=0)) / np.std(X, axis=0)\nFOLDER =",
            "line of the solution",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_each_fault_is_found(edited, file, old, new, problem):
    findings = verify(*edited(file, old, new), 2)
    is_advice = problem in ("at least 2 alternatives", "over 20%", "unchanged=True", "survives")
    assert problem in "\n".join(findings.advice if is_advice else findings.problems)


def test_the_parts_of_a_verification_add_up_to_the_whole(edited):
    course, assignment = edited(MISTAKES, "ddof=1", "ddof=0")
    whole, parts = verify(course, assignment, 1), Findings(assignment.id)
    for number in range(3):
        parts.add(verify(course, assignment, 1, Part(number, 3)))
    assert sorted(parts.problems) == sorted(whole.problems) != []
    assert (sorted(parts.advice), parts.counts) == (sorted(whole.advice), whole.counts)


def test_a_stale_handout_is_not_verified_and_is_built_again_for_a_release(edited, tmp_path):
    course, assignment = edited("course.yml", "z_score: 5", "z_score: 7", rebuild=False)
    (findings,) = verify_all(course, [assignment], 1)
    assert "stale" in findings.problems[0]
    assert b"`z_score` (7 points)" in released_files(course, assignment)["scaling.ipynb"]


def test_public_checks_are_stale_once_the_courses_data_changes(edited):
    data = "assignments/classkit/data/penguins.csv"
    course, assignment = edited(data, "39.1", "39.2", rebuild=False)
    assert not is_fresh(assignment)
    (findings,) = verify_all(course, [assignment], 1)
    assert "stale" in findings.problems[0]


def test_a_handout_that_was_edited_by_hand_is_not_built_over(edited):
    course, assignment = edited("assignments/scaling.ipynb", "about 40", "about 45", rebuild=False)
    with pytest.raises(CourseError, match="was edited"):
        released_files(course, assignment)
    assert "about 45" in assignment.handout.read_text()


def test_a_release_holds_nothing_of_an_assignment_that_was_removed(edited):
    text = (COURSE.root / "course.yml").read_text()
    gaussian = text[text.index("  gaussian:") : text.index("  sigmoid:")]
    course, _ = edited("course.yml", gaussian, "", rebuild=False)
    names = released_files(course, course.assignment("logistic"))
    own = [name for name in names if name.split("/")[1:2] in (["checks"], ["figures"], ["judges"])]
    assert {name.rpartition("/")[2] for name in own} == {
        *("logistic.json", "logistic.py", "__init__.py")
    }


def test_a_copy_of_the_engine_in_a_course_is_neither_used_nor_released(edited):
    course, assignment = edited(CHECKS, "weight", "weight", rebuild=False)
    for name in ("__init__.py", "compare.py", "reading/__init__.py", "reading/cells.py"):
        (course.kit / name).parent.mkdir(exist_ok=True)
        (course.kit / name).write_text("raise SystemExit('a stale copy')")
    list(build(course, [assignment]))
    right = "def standardize(X): return (X - X.mean(0)) / X.std(0)"
    assert graded(course, assignment, right).status == "correct"
    assert b"a stale copy" not in b"".join(released_files(course, assignment).values())


def test_a_marker_in_other_letters_releases_no_model_answer(edited):
    course, assignment = edited(SOLUTION, "# BEGIN SOLUTION\n# ", "# Begin  solution\n# ")
    assert b"Rubric" not in released_files(course, assignment)["scaling.ipynb"]


def test_removing_a_question_is_one_edit(edited):
    course, assignment = edited("course.yml", "z_score: 5, ", "", rebuild=False)
    assert b"`z_score` (0 points)" in released_files(course, assignment)["scaling.ipynb"]
    assert verify(course, assignment, 1).problems == []


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            SOLUTION,
            '### BEGIN SOLUTION\nz_score = "(x - mu) / sigma"\n### END SOLUTION',
            'z_score = "x"',
            "give it away",
        ),
        (SOLUTION, "- (1) Says that", "- (5) Says that", "rubric adds up to 6"),
        (SOLUTION, "{points:z_score}", "{points:zscore}", "cell 4: .*'zscore'"),
        (MISTAKES, '@mistake("z_score")', '@mistake("z")', r"mistakes.py, line \d+"),
        (CHECKS, '"z_score")', '"standardize")', "must use student.standardize"),
        (CHECKS, "def test_z_score", "def z_score", "no check grades it"),
        (
            CHECKS,
            "reference.standardize(X))",
            "-reference.standardize(X))",
            "does not pass on the solution",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_an_authors_error_has_an_address(edited, file, old, new, message):
    with pytest.raises(CourseError, match=message):
        verify(*edited(file, old, new), 1)


def graded(course, assignment, extra):
    with Sandbox(course) as sandbox:
        work = submission(assignment.solution.read_text() + extra, "work.py")
        return Grader(sandbox).grade("scaling", work).questions[1]


def test_a_new_mistake_serves_before_any_build(edited):
    entry = '@mistake("standardize")\ndef cubed(X):\n    "Hint."\n    return X**3\n@mistake('
    result = graded(
        *edited(MISTAKES, "@mistake(", entry, rebuild=False), "def standardize(X): return X**3"
    )
    assert result.mistakes == ["cubed"]


def test_a_check_may_feed_a_result_back_in(edited):
    twice = "student.standardize(student.standardize(X))"
    course, assignment = edited(CHECKS, "student.standardize(X)", twice, rebuild=False)
    rescaled = "def standardize(X): return (X - X.mean(0)) * 3 / (3 * X.std(0))"
    assert graded(course, assignment, rescaled).status == "correct"
    assert graded(course, assignment, "def standardize(X): return X - X.mean(0)").score == 0
