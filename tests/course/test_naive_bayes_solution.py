"""The reference answers of `naive_bayes`, checked from outside."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn.naive_bayes import BernoulliNB

from autograder.course.layout import load_course
from classkit import data
from classkit.compare import matches
from classkit.formula import evaluate
from classkit.judges.naive_bayes import any_epsilon
from tests.support import load_reference


@pytest.fixture(scope="module")
def reference():
    return load_reference(load_course().assignment("naive_bayes"))


@pytest.fixture(scope="module")
def digits():
    """The training images and labels, then the test images and labels."""
    ink, y = data.digits()
    X = (ink >= 8).astype(float)
    return X[:100], y[:100], X[-500:], y[-500:]


def test_smoothing_is_the_posterior_mean_under_a_dirichlet_prior(reference):
    counts = np.array([4.0, 0.0, 7.0])
    expected = stats.dirichlet.mean(counts + 0.5)
    np.testing.assert_allclose(reference.laplace(counts, 0.5), expected)
    formula = evaluate(reference.laplace_formula, c=counts, n=11, k=0.5, v=3)
    np.testing.assert_allclose(formula, expected)


def test_joints_reproduce_the_china_example(reference):
    # Manning, Raghavan and Schütze, Introduction to Information Retrieval, the Bernoulli model.
    X = np.array([[1.0, 1, 0, 0, 0, 0], [0, 1, 0, 0, 1, 0], [0, 1, 0, 1, 0, 0], [0, 1, 1, 0, 0, 1]])
    model = reference.fit_naive_bayes(X, np.array([1, 1, 1, 0]), 2, 1.0)
    joints = np.exp(reference.log_joint(np.array([[0.0, 1, 1, 0, 0, 1]]), *model))
    np.testing.assert_allclose(joints, [[0.0219479, 0.005184]], rtol=1e-5)


@pytest.mark.parametrize("k", [0.1, 3.0])
def test_model_is_that_of_scikit_learn(reference, digits, k):
    X, y, X_test, _ = digits
    theirs, ours = BernoulliNB(alpha=k).fit(X, y), reference.fit_naive_bayes(X, y, 10, k)
    np.testing.assert_allclose(np.log(ours[0]), theirs.class_log_prior_)
    np.testing.assert_allclose(np.log(ours[1]), theirs.feature_log_prob_)
    np.testing.assert_allclose(
        reference.log_joint(X_test, *ours), theirs.predict_joint_log_proba(X_test)
    )
    assert (reference.predict_naive_bayes(X_test, *ours) == theirs.predict(X_test)).all()


def test_unsmoothed_model_rules_out_three_images_in_four(reference, digits):
    X, y, X_test, _ = digits
    priors, theta = reference.fit_naive_bayes(X, y, 10, 0.0)
    scores = reference.log_joint(X_test, priors, theta)
    expected = np.log(priors) + stats.bernoulli.logpmf(X_test[:, None], theta).sum(axis=2)
    np.testing.assert_allclose(scores, expected)
    assert np.isneginf(scores).all(axis=1).mean() == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize(("k", "percent"), [(0.0, 27), (0.1, 77), (100.0, 43)])
def test_accuracy_on_the_test_set(reference, digits, k, percent):
    X, y, X_test, y_test = digits
    labels = reference.predict_naive_bayes(X_test, *reference.fit_naive_bayes(X, y, 10, k))
    assert round(100 * np.mean(labels == y_test)) == percent


def test_tuning_picks_the_best_of_scikit_learns_models(reference, digits):
    X, y, X_test, y_test = digits
    ks = [10.0, 0.001, 0.1, 1.0]
    best = max(ks, key=lambda k: BernoulliNB(alpha=k).fit(X, y).score(X_test, y_test))
    assert reference.tune_smoothing(*digits, 10, ks) == best


def test_weights_give_the_posterior(reference, digits):
    X, y, X_test, _ = digits
    labels = (y > 6).astype(int)
    w, b = reference.naive_bayes_weights(*reference.fit_naive_bayes(X, labels, 2, 1.0))
    posterior = BernoulliNB(alpha=1).fit(X, labels).predict_proba(X_test)[:, 1]
    np.testing.assert_allclose(special.expit(X_test @ w + b), posterior)


def test_judge_treats_epsilons_alike_and_accepts_none():
    expected = np.array([[-1.5, -np.inf]])
    coarse, fine = (any_epsilon([[-1.5, np.log(tiny)]], expected) for tiny in (1e-7, 1e-300))
    assert matches(coarse, fine)
    assert not matches(coarse, expected)
    assert matches(any_epsilon(expected.tolist(), expected), expected)
