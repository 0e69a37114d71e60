"""The reference answers of `logistic`, checked from outside."""

import itertools

import numpy as np
import pytest
import sympy
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.preprocessing import PolynomialFeatures

from autograder.course.layout import load_course
from classkit import data
from classkit.compare import Mismatch
from classkit.judges.logistic import witness
from tests.support import load_reference

# Hours of study, and who passed, from Wikipedia's article "Logistic regression".
FAILED = [0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.5, 3, 3.5]
PASSED = [1.75, 2.25, 2.75, 3.25, 4, 4.25, 4.5, 4.75, 5, 5.5]


@pytest.fixture(scope="module")
def reference():
    return load_reference(load_course().assignment("logistic"))


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    return rng.normal(size=(9, 3)), np.resize([0, 0, 1], 9), rng.normal(size=3), -0.7


def test_sigmoid_is_the_logistic_distribution_function(reference):
    z = np.array([-800, -30, -2, 0, 1, 30, 800])
    np.testing.assert_allclose(reference.sigmoid(z), stats.logistic.cdf(z))


@pytest.mark.parametrize("label", [0, 1])
def test_derivations_follow_from_the_bernoulli_likelihood(reference, label):
    z = sympy.Symbol("z", real=True)
    p = 1 / (1 + sympy.exp(-z))
    loss = -sympy.log(p if label else 1 - p)
    one_line, slope = (
        sympy.sympify(formula).subs({"y": label, "p": p})
        for formula in (reference.loss_one_line, reference.loss_slope)
    )
    assert sympy.simplify(one_line - loss) == 0
    assert sympy.simplify(slope - loss.diff(z)) == 0


def test_log_loss_is_minus_the_mean_log_likelihood(reference, problem):
    X, y, w, b = problem
    likelihood = stats.bernoulli(special.expit(X @ w + b))
    assert reference.log_loss(*problem) == pytest.approx(-likelihood.logpmf(y).mean())


def test_log_loss_is_exact_at_huge_scores(reference):
    X = np.array([[800.0], [-800.0], [800.0], [-800.0]])
    assert reference.log_loss(X, np.array([0, 1, 1, 0]), np.ones(1), 0.0) == 400


@pytest.mark.parametrize("l2", [0.0, 2.5])
def test_gradient_agrees_with_finite_differences(reference, problem, l2):
    X, y, w, b = problem
    slopes = optimize.approx_fprime(
        np.append(w, b), lambda theta: reference.log_loss(X, y, theta[:-1], theta[-1], l2)
    )
    gradient = np.append(*reference.log_loss_gradient(*problem, l2))
    np.testing.assert_allclose(gradient, slopes, atol=1e-6)


def test_descent_reproduces_the_published_fit(reference):
    X, y = np.array(FAILED + PASSED)[:, None], np.repeat([0, 1], 10)
    w, b, history = reference.gradient_descent(X, y, np.zeros(1), 0.0, 0.7, 2000)
    assert (w[0], b) == pytest.approx((1.504645, -4.077713), abs=1e-6)
    assert history[-1] == reference.log_loss(X, y, w, b)


def test_penalised_fit_and_its_labels_agree_with_scikit_learn(reference):
    X, species = data.penguins("bill_length_mm", "bill_depth_mm")
    X, y = stats.zscore(X), (species == 1).astype(int)
    fitted = LogisticRegression(C=1 / 4, tol=1e-10).fit(X, y)
    w, b, _ = reference.gradient_descent(X, y, np.zeros(2), 0.0, 3.0, 500, 4.0)
    np.testing.assert_allclose([*w, b], [*fitted.coef_[0], *fitted.intercept_], rtol=1e-5)
    np.testing.assert_array_equal(reference.predict(X, w, b), fitted.predict(X))
    cautious = fitted.predict_proba(X)[:, 1] >= 0.8
    np.testing.assert_array_equal(reference.predict(X, w, b, 0.8), cautious)


@pytest.mark.parametrize("degree", [1, 2, 6])
def test_monomials_agree_with_scikit_learn(reference, problem, degree):
    X = problem[0][:, :2]
    expected = PolynomialFeatures(degree, include_bias=False).fit_transform(X)
    np.testing.assert_allclose(reference.polynomial_features(X, degree), expected)


def test_squared_error_is_the_brier_score(reference, problem):
    X, y, w, b = problem
    expected = brier_score_loss(y, special.expit(X @ w + b))
    assert reference.squared_error(*problem) == pytest.approx(expected)


def test_judge_and_witness_agree_with_brute_force(reference, problem):
    x, y = problem[0][:, 0], problem[1]

    def cost(w):
        return np.mean((special.expit(w * x) - y) ** 2)

    def is_accepted(pair):
        try:
            return witness(pair, True, x, y)
        except Mismatch:
            return False

    pairs = list(itertools.product(range(-10, 11), repeat=2))
    valid = [(u, v) for u, v in pairs if cost((u + v) / 2) - (cost(u) + cost(v)) / 2 >= 1e-3]
    assert [pair for pair in pairs if is_accepted(pair)] == valid
    assert reference.nonconvex_witness(x, y) in valid


@pytest.mark.parametrize("pair", [None, (1.0,), (-10, 0, 1), (-np.inf, 0), (np.nan, 0), ("a", "b")])
def test_judge_refuses_what_is_not_a_finite_pair(pair):
    with pytest.raises(Mismatch):
        witness(pair, None, np.ones(1), np.ones(1))
