"""The reference for `sigmoid`, checked against other people's code and a published example."""

import numpy as np
import pytest
import sympy
from scipy import special, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from autograder.course.layout import load_course
from classkit import data
from classkit.compare import Mismatch, matches
from classkit.figures import sigmoid as figures
from classkit.formula import evaluate
from classkit.judges.sigmoid import symmetrised
from tests.support import load_reference


@pytest.fixture(scope="module")
def reference():
    return load_reference(load_course().assignment("sigmoid"))


def fit(*groups):
    priors = np.array([len(group) for group in groups]) / sum(map(len, groups))
    means = np.array([group.mean(axis=0) for group in groups])
    return priors, means, np.array([np.cov(group.T, bias=True) for group in groups])


def adelies_and_chinstraps(*measurements):
    X, species = data.penguins(*measurements)
    return X[species == 0], X[species == 1]


def test_each_derivation_follows_from_the_last(reference):
    p0, p1, l0, l1, r, f, s = sympy.symbols("p0 p1 l0 l1 r f s")
    bayes, ratio, log_odds, one, zero, slope = sympy.sympify(
        [
            reference.posterior_bayes,
            reference.posterior_ratio,
            reference.log_odds,
            reference.posterior_sigmoid,
            reference.posterior_other_class,
            reference.sigmoid_slope,
        ]
    )
    differences = [
        bayes * (p0 * l0 + p1 * l1) - p1 * l1,
        ratio.subs(r, p0 * l0 / (p1 * l1)) - bayes,
        sympy.exp(-log_odds) - p0 * l0 / (p1 * l1),
        one.subs(f, log_odds) - bayes,
        one + zero - 1,
        slope.subs(s, one) - one.diff(f),
    ]
    assert [sympy.simplify(difference) for difference in differences] == [0] * 6


def test_gaussian_log_odds_agrees_with_scipy(reference):
    x = np.linspace(-4, 4, 9)
    got = evaluate(reference.gaussian_log_odds, x=x, mu0=-1, mu1=2.5, sigma=1.7, p0=0.3, p1=0.7)
    joints = 0.3 * stats.norm(-1, 1.7).pdf(x), 0.7 * stats.norm(2.5, 1.7).pdf(x)
    assert got == pytest.approx(np.log(joints[1] / joints[0]))


@pytest.mark.parametrize("a", [1.0, 0.3, -2.0])
def test_sigmoid_agrees_with_scipy_and_its_derivative_with_finite_differences(reference, a):
    z, step = np.array([-800, -3, 0, 0.4, 2, 800]), 1e-5
    assert reference.sigmoid(z, a) == pytest.approx(special.expit(a * z))
    rise = special.expit(a * (z + step)) - special.expit(a * (z - step))
    assert reference.sigmoid_derivative(z, a) == pytest.approx(rise / (2 * step))


def test_quadratic_discriminant_is_the_log_odds_by_scipy(reference):
    groups = adelies_and_chinstraps(*data.MEASUREMENTS[:3])
    X, model = np.vstack(groups), fit(*groups)
    A, w, b = reference.quadratic_discriminant(*model)
    zero, one = (
        np.log(prior) + stats.multivariate_normal(mean, cov).logpdf(X)
        for prior, mean, cov in zip(*model, strict=True)
    )
    assert np.sum(X @ A * X, axis=1) + X @ w + b == pytest.approx(one - zero)


def test_linear_discriminant_agrees_with_scikit_learn(reference):
    groups = adelies_and_chinstraps(*data.MEASUREMENTS[:3])
    labels = np.repeat([0, 1], [len(group) for group in groups])
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(np.vstack(groups), labels)
    w, b = reference.linear_discriminant(expected.priors_, expected.means_, expected.covariance_)
    assert w == pytest.approx(expected.coef_[0])
    assert b == pytest.approx(expected.intercept_[0])


@pytest.mark.parametrize("order", [1, -1])
def test_reproduces_the_published_boundary(reference, order):
    # Duda, Hart and Stork, Pattern Classification, chapter 2, example 1.
    groups = np.array([[[3, 4], [2, 6], [4, 6], [3, 8]], [[3, 0], [1, -2], [3, -4], [5, -2]]])
    A, w, b = reference.quadratic_discriminant(*fit(*groups[::order]))
    assert [A[0, 1], A[1, 0], A[1, 1]] == pytest.approx([0, 0, 0])
    assert -np.array([b, w[0], A[0, 0]]) / w[1] == pytest.approx([3.514, -1.125, 0.1875], abs=1e-3)


def test_the_judge_forgives_only_an_antisymmetric_part():
    expected = np.array([[1.0, 2.0], [2.0, 3.0]]), np.ones(2), 0.5
    assert matches(symmetrised([[[1, 4], [0, 3]], [1, 1], 0.5], expected), expected)
    assert not matches(symmetrised([[[1, 2], [0, 3]], [1, 1], 0.5], expected), expected)
    with pytest.raises(Mismatch, match="shape"):
        symmetrised([[1, 3], [1, 1], 0.5], expected)


def test_the_fit_typed_into_the_figure_is_that_of_the_data():
    typed = figures.PRIORS, figures.MEANS, figures.COVS
    assert matches(typed, fit(*adelies_and_chinstraps(*figures.BILLS)), atol=1e-3)
