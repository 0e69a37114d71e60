"""The marks that a good TA would give, and feedback that says only what was shown."""

import numpy as np
import pandas as pd
import pytest

from autograder.demo.notebooks import Writer
from autograder.reports.feedback import feedback_page
from classkit.layouts import Compared, other_layout
from tests.grading.test_repair import public_inputs
from tests.support import COURSE, WRITER, lost, question, solved, submission

GRADIENT = """
def log_loss_gradient(X, y, w, b, l2=0.0):
    miss = sigmoid(X @ w + b) - y
    dw, db = (X.T @ miss + l2 * w) / len(y), miss.mean()
    return {}
"""
MONOMIALS = """
def polynomial_features(X, degree):
    powers = [(n - j, j) for n in range(1, degree + 1) for j in range(n + 1)]
    table = np.column_stack([X[:, 0] ** i * X[:, 1] ** j for i, j in powers])
    return {}
"""


@pytest.mark.parametrize(
    ("name", "code", "share"),
    [
        ("log_loss_gradient", GRADIENT.format("db, dw"), 0.5),
        ("log_loss_gradient", GRADIENT.format("db, dw[::-1]"), 0.5),
        ("log_loss_gradient", GRADIENT.format("dw[None, :], db"), 1),
        ("log_loss_gradient", GRADIENT.format("db, 2 * dw"), 0),
        ("polynomial_features", MONOMIALS.format("table.T"), 0.5),
        ("polynomial_features", MONOMIALS.format("np.roll(table, 1, axis=1)"), 0.5),
        ("polynomial_features", MONOMIALS.format("np.c_[table, np.ones(len(X))]"), 0.5),
        ("polynomial_features", MONOMIALS.format("np.c_[table, X]"), 0),
        ("sigmoid", "import math\ndef sigmoid(z): return 0.5 + math.tanh(z / 2) / 2", 0.5),
        ("sigmoid", "import math\ndef sigmoid(z): return 0.5 + math.tanh(z) / 2", 0),
    ],
)
def test_right_values_in_another_layout_keep_half(grade, name, code, share):
    answer = question(grade(solved(**{name: code})), name)
    assert answer.score == share * answer.max_score
    assert ("keeps half" in answer.feedback) == (share == 0.5)


INPUTS = [[3.5, 1.5, 2.5, 9.5], [7.5, 2.5, 8.5], [4.5, 6.5, 5.5, 0.5, 4.5]]


@pytest.mark.parametrize(
    ("right", "given", "is_slip"),
    [
        (sorted, lambda x: sorted(x, reverse=True), True),
        (np.square, lambda x: np.sort(np.square(x)), True),
        (lambda x: [f"n{v}" for v in x], lambda x: [f"n{v}" for v in x[::-1]], True),
        (sorted, list, False),
        (sorted, lambda x: x[1:] + x[:1], False),
        (lambda x: x[::-1], list, False),
        (np.argsort, lambda x: np.arange(len(x)), False),
        (lambda x: np.array(x) > 3, lambda x: np.sort(np.array(x) > 3), False),
    ],
)
def test_where_the_order_is_the_task_another_order_is_no_slip(right, given, is_slip):
    assert bool(other_layout([Compared(given(x), right(x), [x]) for x in INPUTS])) == is_slip


def test_a_large_count_that_is_off_by_one_is_no_slip(small):
    checks = """
        def test_it(student, reference):
            for n in (1000, 2000, 3000):
                assert_matches(student.pairs(n), reference.pairs(n))
    """
    course = small({"pairs": "def pairs(n): return n * (n - 1) // 2"}, checks)
    (answer,) = course.grade(pairs="def pairs(n): return n * (n - 1) // 2 + 1").questions
    assert answer.score == 0


@pytest.mark.parametrize(
    ("right", "given"),
    [(set, sorted), (set, list), (sorted, set), (pd.Series, np.array)],
)
def test_another_collection_is_not_called_transposed_or_out_of_order(right, given):
    cause = other_layout([Compared(given(x), right(x), []) for x in INPUTS[:2]])
    assert cause.id == "wrong_type"


BY_DIFFERENCES = """
def log_loss_gradient(X, y, w, b, l2=0.0):
    def slope(dw, db):
        return (log_loss(X, y, w + dw, b + db, l2) - log_loss(X, y, w - dw, b - db, l2)) / 2e-5
    return np.array([slope(step, 0) for step in np.eye(len(w)) * 1e-5]), slope(0, 1e-5)
"""


@pytest.mark.parametrize("unwritten", [None, "def log_loss(X, y, w, b, l2=0.0): return 0.0"])
def test_an_unwritten_answer_is_stood_in_for_only_where_the_handout_calls_it(grade, unwritten):
    result = grade(solved(log_loss=unwritten, log_loss_gradient=BY_DIFFERENCES))
    assert lost(result) == {"log_loss", "log_loss_gradient"}
    assert question(result, "log_loss_gradient").mistakes == ["calls_unwritten"]
    assert lost(grade(solved(log_loss_gradient=BY_DIFFERENCES))) == set()


def test_the_textbook_loss_may_call_an_unwritten_sigmoid(grade):
    textbook = next(m for m in WRITER.mistakes if m.textbook and m.question == "log_loss")
    assert question(grade(solved(sigmoid=None, log_loss=textbook.code)), "log_loss").score == 12


def test_what_to_fix_first_is_what_others_depend_on(grade):
    uphill = next(m for m in WRITER.mistakes if m.id == "steps_uphill").code
    result = grade(solved(sigmoid="def sigmoid(z): return z / 7", gradient_descent=uphill))
    page = feedback_page(COURSE, result)
    assert '<a href="#q-sigmoid">' in page
    assert "return z / 7" in page


def test_a_listed_mistake_is_named_whatever_the_style_of_an_earlier_answer(grade):
    listed = "def sigmoid(z): return np.asarray(1 / (1 + np.exp(-z))).tolist()"
    code = "def predict(X, w, b, threshold=0.5): return sigmoid(X @ w + b) < threshold"
    answer = question(grade(solved(sigmoid=listed, predict=code)), "predict")
    assert answer.mistakes == ["inequality_reversed"]


def test_a_part_is_not_called_right_if_a_hidden_input_shows_it_wrong(grade):
    code = GRADIENT.format("dw * (1 + (len(y) == 35)), np.sin(db)")
    assert (
        "is right"
        not in question(grade(solved(log_loss_gradient=code)), "log_loss_gradient").feedback
    )
    code = GRADIENT.format("dw, np.sin(db)")
    assert (
        "`dw` is right"
        in question(grade(solved(log_loss_gradient=code)), "log_loss_gradient").feedback
    )


TUNING = """
def tune_smoothing(X_train, y_train, X_val, y_val, n_classes, ks):
    best, strength = -1, 0
    for k in sorted(ks):
        {}
        model = fit_naive_bayes(X_train, y_train, n_classes, strength)
        accuracy = np.mean(predict_naive_bayes(X_val, *model) == y_val)
        if accuracy > best:
            best, chosen = accuracy, k
    return chosen
"""


@pytest.fixture
def graded(grader):
    def answer(assignment, name, code):
        work = Writer(COURSE.assignment(assignment)).notebook({name: code}, "")
        return question(grader.grade(assignment, submission(work)), name)

    return answer


def test_a_strength_that_piles_up_gets_its_line_and_each_candidates_score(graded):
    answer = graded("naive_bayes", "tune_smoothing", TUNING.format("strength += k"))
    assert answer.repair.lines in ([4], [5])
    assert answer.feedback.count("validation accuracy of") > 1


def test_a_best_score_that_is_reset_in_the_loop_is_asked_about(graded):
    answer = graded(
        "naive_bayes", "tune_smoothing", TUNING.format("strength = k\n        best = 0")
    )
    assert "start afresh" not in answer.feedback
    assert answer.report.listing.marked == [5]


def test_priors_that_do_not_add_up(graded):
    code = """
def fit_naive_bayes(X, y, n_classes, k):
    rows = [X[y == c] for c in range(n_classes)]
    theta = np.array([(each.sum(axis=0) + k) / (len(each) + 2 * k) for each in rows])
    return theta.sum(axis=1), theta
"""
    assert "should add up to 1" in graded("naive_bayes", "fit_naive_bayes", code).feedback


def test_slogdet_without_its_second_part(graded):
    code = """
def gaussian_logpdf(X, mean, cov):
    log_det = np.linalg.slogdet(cov)
    squares = np.sum((X - mean) * np.linalg.solve(cov, (X - mean).T).T, axis=1)
    return -0.5 * (len(mean) * np.log(2 * np.pi) + log_det + squares)
"""
    assert graded("gaussian", "gaussian_logpdf", code).repair.lines == [2]


def test_plain_lists_get_no_talk_of_arrays_or_of_a_change_that_no_check_minds(small):
    solution = "def evens(items):\n    return [item for item in items if item % 2 == 0]"
    files = public_inputs("evens", [1, 2, 4], [6, 3, 8, 5])
    checks = "def test_evens(student):\n    assert student.evens([7, 4, 10, 1]) == [4, 10]"
    code = "def evens(items):\n    items.append(0)\n    return items"
    (answer,) = small({"evens": solution}, checks, files=files).grade(evens=code).questions
    assert "a list of 4 numbers, where a list of 2 numbers is wanted" in answer.feedback
    assert not any(word in answer.feedback for word in ("shape", "array", "caller", "left out"))


def test_failing_only_on_an_empty_array_is_no_slip(small):
    checks = """
        def test_it(student, reference):
            for x in (np.array([1.0, 3.0]), np.array([])):
                assert_matches(student.shifted(x), reference.shifted(x))
    """
    course = small({"shifted": "def shifted(x): return x - x.max(initial=0)"}, checks)
    (answer,) = course.grade(shifted="def shifted(x): return x - x.max()").questions
    assert answer.score == 0
    assert "single number" not in answer.feedback
