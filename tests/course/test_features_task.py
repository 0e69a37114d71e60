"""The open-ended task of `naive_bayes`: its hidden data, its steps and its estimate."""

import numpy as np
import pytest
from sklearn.neighbors import NearestCentroid

from autograder.authoring.release import own_kit
from autograder.demo.notebooks import Writer
from classkit import data
from classkit.judges.naive_bayes import STEPS, TRAINING_SCANS, read_rightly
from classkit.public import installed
from classkit.selfcheck import judge
from tests.support import COURSE, question, submission

ASSIGNMENT = COURSE.assignment("naive_bayes")
WRITER = Writer(ASSIGNMENT)
MISTAKES = {each.id: each.code for each in WRITER.mistakes if each.question == "digit_features"}
HIDDEN = ASSIGNMENT.hidden_checks.with_name("unseen_digits.csv.gz")


def checked(code):
    scope = {"np": np}
    exec(code, scope)
    return judge(installed()["naive_bayes"], "digit_features", scope)


def test_no_hidden_image_is_in_the_kit():
    hidden = np.loadtxt(HIDDEN, delimiter=",")[:, :-1]
    assert not set(map(tuple, hidden)) & set(map(tuple, data.digits()[0]))
    assert HIDDEN.read_bytes() not in [path.read_bytes() for path in own_kit(COURSE, ASSIGNMENT)]
    assert f"{TRAINING_SCANS} scans" in ASSIGNMENT.handout.read_text()
    assert f"{len(hidden) - TRAINING_SCANS} more" in ASSIGNMENT.handout.read_text()


def test_the_handout_and_the_feedback_state_the_steps():
    for step in STEPS:
        assert f"| at least {step}% |" in ASSIGNMENT.handout.read_text()
        assert f"accuracy of {step}%" in ASSIGNMENT.hidden_checks.read_text()


@pytest.mark.filterwarnings("ignore")
def test_the_classifier_is_the_nearest_centroid_of_scikit_learn():
    scans, y = data.scans()
    X = (scans.reshape(len(y), -1) > 4) * 1.0
    guesses = NearestCentroid().fit(X[:300], y[:300]).predict(X[300:])
    np.testing.assert_array_equal(read_rightly(X, y), guesses == y[300:])


@pytest.mark.parametrize(
    ("mistake", "points"),
    [
        ("plain_pixels", 0),
        ("lookup_table", 0),
        ("grain_moves_the_centre", 5),
        ("faint_ink_lost", 10),
    ],
)
def test_the_score_has_steps(grader, mistake, points):
    notebook = WRITER.notebook({"digit_features": MISTAKES[mistake]})
    result = question(grader.grade("naive_bayes", submission(notebook)), "digit_features")
    assert (result.score, result.mistakes) == (points, [mistake])


def test_check_gives_an_estimate_above_and_below_the_goal():
    right = checked(WRITER.solutions["digit_features"])
    assert (
        right.status == "correct" and "accuracy on 600 public scans is 8" in right.report.notes[0]
    )
    wrong = checked("def digit_features(scans): return scans[:, 5] > 3")
    assert wrong.status == "wrong" and not wrong.report.causes
    assert "With these 12 features" in wrong.report.example.got


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("pass", "not an array of numbers"),
        ("return [[1] * (1 + i % 2) for i in range(len(scans))]", "as many for every scan"),
        ("return np.ones((len(scans), 301))", "301 features"),
        ("return np.full((len(scans), 2), np.nan)", "neither 0 nor 1"),
        ("return scans[:, 12]", "IndexError"),
    ],
)
def test_check_says_why_it_cannot_measure(body, said):
    assert said in checked(f"def digit_features(scans): {body}").report.example.got
