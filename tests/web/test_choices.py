"""A notebook's choice cannot be found by handing in each option in turn."""

import json

import pytest

from autograder.actions.grade_attempts import grade_attempts
from autograder.authoring.build import build
from autograder.course.layout import load_course
from autograder.gradebook.grades import read_grades
from autograder.gradebook.uploads import record_upload
from autograder.grading.fingerprint import fingerprint
from autograder.grading.pool import GraderPool
from autograder.intake.submission import File, Submission
from autograder.integrations.gradescope.run import graded, score_before
from tests.desk import write_tree
from tests.integrations.importing.support import Imported, notebook, question, text, write
from tests.web.harness import SharedPool, on_both_databases, running, words

SOLUTION = """\
# %% [markdown]
# Which is least moved by one huge bird?
#
# - A. The mean
# - B. The median
# - C. The range

# %%
### BEGIN SOLUTION
robust = "B"
### END SOLUTION
"""
HW = "/assignments/hw"


def course_in(folder, rules=""):
    settings = f"title: T\nseed: 1\nassignments:\n  hw: {{questions: {{robust: 4}}, {rules}}}"
    return load_course(write_tree(folder, {"course.yml": settings}))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_tree(tmp_path_factory.mktemp("choice"), {"solutions/hw/solution.py": SOLUTION})
    course = course_in(folder)
    list(build(course, course.assignments()))
    return folder


@pytest.fixture(scope="module")
def pool(folder):
    with GraderPool(course_in(folder), jobs=1) as pool:
        yield SharedPool(pool)


def hand_in(student, *answers):
    for answer in answers:
        file = {"file": ("hw.py", f"robust = {answer!r}".encode())}
        page = student.finished(student.post(f"{HW}/attempts", files=file))
    return words(page)


@on_both_databases
def test_the_first_option_counts_once_its_result_was_shown(folder, pool, book):
    with running(course_in(folder), book, pool) as server:
        guesser, careful = server.student("s1"), server.student("s2")
        assert "Your first answer counts in robust" in words(guesser.get(HW))

        page = hand_in(guesser, "A", "C", "B")

        assert "Your grade 0 of 4" in page and "This one would earn 4" in page
        assert "Better" not in page
        assert "Your grade 4 of 4" in hand_in(careful, "median", "B")


def test_a_choice_may_be_changed_while_results_are_held_back(folder, pool, book):
    with running(course_in(folder, "show_results: after_release"), book, pool) as server:
        student = server.student()
        hand_in(student, "A", "B")
        server.staff().post(f"/staff{HW}/release", data={"shown": "yes"})
        assert "Your grade 4 of 4" in words(student.get(HW))


@pytest.mark.parametrize(("answers", "score"), [("ACB", 0), ("?B", 4), ("B?A", 4)])
def test_the_first_option_counts_on_gradescope(folder, pool, answers, score):
    settings, earlier = course_in(folder).assignment("hw").settings, []
    for answer in answers:
        work = Submission("s", (File("hw.py", f"robust = {answer!r}".encode()),))
        before = score_before({"previous_submissions": earlier})
        results = json.loads(json.dumps(graded(settings, before, pool.submit("hw", work).result())))
        earlier = [{"submission_time": "2027-03-02", "score": results["score"], "results": results}]
    assert results["score"] == score


def test_the_first_answer_to_an_imported_choice_counts(tmp_path, book):
    pick = question("pick", "best = 2 # SOLUTION", "# HIDDEN\nassert best == 2")
    pick[1] = text("Which is least moved?\n\n1. The mean\n2. The median\n3. The range")
    count = question("count", "legs = 2 # SOLUTION", "# HIDDEN\nassert legs == 2")
    hw = Imported(tmp_path, write(tmp_path / "old", {"hw.ipynb": [*pick, *count]}))
    assert hw.report.count("graded as a choice") == 1

    def grade_after(student, *attempts):
        for best, legs in attempts:
            file = {"file": ("hw.ipynb", notebook(hw.solved(best=best, legs=legs)).encode())}
            page = student.finished(student.post(f"{HW}/attempts", files=file))
        return words(page)

    right = "best = 2", "legs = 2"
    with GraderPool(hw.course, jobs=1) as pool, running(hw.course, book, pool) as server:
        guesser, careful = server.student("s1"), server.student("s2")
        assert "Your first answer counts in pick, since" in words(guesser.get(HW))
        assert "Your grade 2 of 2" in grade_after(careful, (None, "legs = 3"), right)
        assert "Your grade 1 of 2" in grade_after(guesser, ("exec('best = 3.0')", None), right)


def test_a_blank_upload_that_a_command_grades_replaces_nothing(folder, pool, book):
    course = course_in(folder)
    assignment = course.assignment("hw")
    with running(course, book, pool) as server:
        hand_in(server.student("s1"), "B")
    blank = Submission("s1", (File("hw.ipynb", assignment.handout.read_bytes()),))
    with book.writing() as db:
        record_upload(db, "hw", blank)
    grade_attempts(book, assignment, fingerprint(course, assignment), lambda: pool, lambda *_: None)
    with book.reading() as db:
        assert [g.total() for g in read_grades(db, course, assignment) if g.attempt] == [4]
