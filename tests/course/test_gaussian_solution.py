"""The reference for `gaussian`, checked against other people's code and against brute force."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import stats
from sklearn.covariance import EmpiricalCovariance
from sklearn.mixture import GaussianMixture

from autograder.course.layout import load_course
from classkit import data
from classkit.formula import evaluate
from tests.support import load_reference


@pytest.fixture(scope="module")
def reference():
    return load_reference(load_course().assignment("gaussian"))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_formula_and_pdf_agree_with_scipy(reference, rng):
    x = rng.normal(size=(3, 4))
    expected = stats.norm(-0.7, 1.5).pdf(x)
    assert evaluate(reference.gaussian_formula, x=x, mu=-0.7, sigma=1.5) == pytest.approx(expected)
    assert reference.gaussian_pdf(x, -0.7, 1.5**2) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("d", "scale", "reach"), [(1, 1, 1), (3, 2, 1), (3, 1, 500), (90, 1e-4, 1)]
)
def test_logpdf_agrees_with_scipy(reference, rng, d, scale, reach):
    root = rng.normal(size=(d, 3 * d)) * scale
    mean, cov = rng.normal(size=d) * scale, root @ root.T / d
    X = rng.normal(size=(5, d)) * scale * reach
    expected = stats.multivariate_normal(mean, cov).logpdf(X)
    assert reference.gaussian_logpdf(X, mean, cov) == pytest.approx(expected)


def test_fit_agrees_with_scikit_learn(reference):
    X, _ = data.penguins()
    expected = EmpiricalCovariance().fit(X)
    mean, cov = reference.fit_gaussian(X)
    assert mean == pytest.approx(expected.location_)
    assert cov == pytest.approx(expected.covariance_)


def test_posteriors_agree_with_scikit_learn_near_and_far(reference):
    X, species = data.penguins("bill_length_mm", "flipper_length_mm")
    fits = [reference.fit_gaussian(X[species == k]) for k in range(3)]
    means, covs = map(np.array, zip(*fits, strict=True))
    mixture = GaussianMixture(3)
    mixture.weights_, mixture.means_ = np.bincount(species) / len(X), means
    mixture.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(covs)).transpose(0, 2, 1)
    points = np.vstack([X, 10 * X[:5]])
    got = reference.class_posteriors(points, mixture.weights_, means, covs)
    assert got == pytest.approx(mixture.predict_proba(points))


def test_zero_one_risk_is_the_weighted_sum_of_losses(reference, rng):
    posteriors = rng.dirichlet(np.ones(5))
    expected = posteriors @ (1 - np.eye(5))
    assert evaluate(reference.zero_one_risk, p=posteriors) == pytest.approx(expected)


def test_threshold_is_where_the_two_risks_meet(reference):
    q, c_fp, c_fn = sympy.symbols("q c_fp c_fn")
    (crossing,) = sympy.solve((1 - q) * c_fp - q * c_fn, q)
    assert sympy.simplify(sympy.sympify(reference.decision_threshold) - crossing) == 0


def test_decision_agrees_with_exact_brute_force(reference, rng):
    for _ in range(20):
        counts, loss = rng.multinomial(8, [0.25] * 4, size=10), rng.integers(0, 4, (4, 4))
        expected = [
            min((sum(Fraction(row[i], 8) * loss[i, j] for i in range(4)), j) for j in range(4))[1]
            for row in counts.tolist()
        ]
        assert reference.bayes_decision(counts / 8, loss.astype(float)).tolist() == expected


def test_classifier_agrees_with_scipy_on_the_penguins(reference):
    X, species = data.penguins()
    groups = [X[species == k] for k in range(3)]
    bells = [stats.multivariate_normal(g.mean(axis=0), np.cov(g.T, bias=True)) for g in groups]
    joints = np.column_stack([bell.pdf(X) for bell in bells]) * np.bincount(species)
    model = reference.GaussianClassifier().fit(X, 10 * species - 3)
    assert model.predict_proba(X) == pytest.approx(joints / joints.sum(axis=1, keepdims=True))
    assert (model.predict(X) == 10 * joints.argmax(axis=1) - 3).all()
