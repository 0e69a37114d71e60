"""The reference answers of `estimation`, checked from outside."""

import numpy as np
import pytest
import sympy
from scipy import optimize, special, stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from autograder.course.layout import load_course
from classkit.formula import evaluate
from tests.support import load_reference

# The ten points behind Table 1.1 of Bishop, Pattern Recognition and Machine Learning.
BISHOP = [0.349486, 0.830839, 1.007332, 0.971507, 0.133066]
BISHOP += [0.166823, -0.848307, -0.445686, -0.563567, 0.261502]


@pytest.fixture(scope="module")
def reference():
    return load_reference(load_course().assignment("estimation"))


@pytest.mark.parametrize("published", [[0.82, -1.27], [0.31, 7.99, -25.43, 17.37]])
def test_fit_reproduces_bishops_table(reference, published):
    fit = reference.fit_polynomial(np.linspace(0, 1, 10), np.array(BISHOP), len(published) - 1)
    np.testing.assert_allclose(fit, published, atol=0.005)


@pytest.mark.parametrize("seed", range(4))
def test_chosen_degree_is_that_of_a_grid_search(reference, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, 24)
    y = np.sin((1 + seed) * x) + rng.normal(0, 0.2, 24)
    search = GridSearchCV(
        make_pipeline(PolynomialFeatures(), LinearRegression()),
        {"polynomialfeatures__degree": range(6)},
        scoring="neg_mean_squared_error",
        cv=[(np.arange(12), np.arange(12, 24))],
    ).fit(x[:, None], y)
    chosen = reference.choose_degree(x[:12], y[:12], x[12:], y[12:], [3, 0, 5, 1, 4, 2])
    assert chosen == search.best_params_["polynomialfeatures__degree"]


def test_log_likelihood_is_that_of_independent_tosses(reference):
    got = evaluate(reference.coin_log_likelihood, theta=0.8, h=3, t=2)
    assert got == pytest.approx(stats.bernoulli.logpmf([1, 1, 0, 1, 0], 0.8).sum())
    assert got == pytest.approx(-3.888, abs=5e-4)


@pytest.mark.parametrize(
    ("question", "log_prior"),
    [("mle_formula", "0"), ("map_formula", "(a - 1) * log(theta) + (b - 1) * log(1 - theta)")],
)
def test_each_estimate_is_the_only_stationary_point(reference, question, log_prior):
    objective = sympy.sympify(f"{reference.coin_log_likelihood} + {log_prior}")
    (peak,) = sympy.solve(objective.diff("theta"), "theta")
    assert sympy.simplify(peak - sympy.sympify(getattr(reference, question))) == 0


def peak(log_density):
    found = optimize.minimize(lambda z: -log_density(special.softmax(z)), np.zeros(3))
    return special.softmax(found.x)


def test_estimates_maximise_the_likelihood_and_the_posterior(reference):
    counts, alphas = np.array([5.0, 1.0, 3.0]), np.array([1.5, 4.0, 2.0])

    def log_likelihood(theta):
        return stats.multinomial.logpmf(counts, counts.sum(), theta)

    np.testing.assert_allclose(reference.mle(counts), peak(log_likelihood), atol=1e-5)
    mode = peak(lambda theta: log_likelihood(theta) + stats.dirichlet.logpdf(theta, alphas))
    np.testing.assert_allclose(reference.map_estimate(counts, alphas), mode, atol=1e-5)


@pytest.mark.parametrize(("query", "evidence"), [(0, {}), (2, {0: 1}), (1, {3: 0, 0: 1})])
def test_posterior_is_the_share_of_the_matching_records(reference, query, evidence):
    shape = (2, 3, 4, 2)
    records = np.random.default_rng(0).integers(shape, size=(200, 4))
    joint = np.histogramdd(records, [np.arange(size + 1) for size in shape])[0] / 200
    values = [row[query] for row in records if all(row[a] == i for a, i in evidence.items())]
    np.testing.assert_allclose(
        reference.posterior_by_enumeration(joint, query, evidence),
        np.bincount(values) / len(values),
    )
