"""Whatever one machine grades, a Dask worker grades from the copy of the course that it is sent."""

import shutil

import distributed

from autograder.course.layout import load_course
from autograder.course.quiz.templates import load_quiz
from autograder.grading.cluster import ClusterPool
from autograder.grading.quiz_suite import as_submission, key_of
from autograder.intake.submission import File, Submission
from autograder.integrations.importing.command import import_assignments
from tests.desk import write_tree
from tests.integrations.importing.support import answer, graded, notebook, write
from tests.support import lost
from tests.web.small_quiz import TEMPLATES

QUIZ = "  short: {questions: {odds: 4, step: 2, slope: 2, convex: 1, linear: 1}, quiz: {}}\n"


def cells(code):
    return [answer("n", code), graded("t", "assert n == 7")]


def test_every_kind_of_question_a_quiz_and_an_imported_assignment(sample, tmp_path):
    root, solution = (
        shutil.copytree(sample.course.root, tmp_path / "c"),
        "n = int(open('n').read())",
    )
    settings = (root / "course.yml").read_text() + QUIZ
    write_tree(root, {"course.yml": settings, "solutions/short/quiz.py": TEMPLATES})
    source = write(tmp_path / "hw", {"hw.ipynb": cells(solution), "n": "7"})
    import_assignments(load_course(root), source, None, print)
    course = load_course(root)
    paper = load_quiz(course, course.assignment("short")).graded_paper("1")
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        ClusterPool(course, cluster.scheduler_address) as pool,
    ):
        shutil.rmtree(root)

        def grade(name, files):
            handed_in = Submission("s", tuple(File(*each) for each in files.items()))
            return pool.submit(name, handed_in).result()

        right = grade("kinds", sample.right)
        assert (right.score, set(right.by_hand)) == (right.max_score, {"why", "sketch"})
        for code, score in ((solution, 1), ("n = 8", 0)):
            assert grade("hw", {"hw.ipynb": notebook(cells(code)).encode()}).score == score
        answered = as_submission("s", "S", paper, key_of(paper) | {"odds": "0"})
        assert lost(pool.submit("short", answered).result()) == {"odds"}
