"""The reference answers of `perceptron`, checked from outside."""

import numpy as np
import pytest
import sympy
from scipy import optimize, special
from sklearn.linear_model import Perceptron

from autograder.course.layout import load_course
from classkit import data
from tests.support import load_reference


@pytest.fixture(scope="module")
def reference():
    return load_reference(load_course().assignment("perceptron"))


def penguins(rival):
    X, species = data.penguins("bill_length_mm", "bill_depth_mm")
    pair = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(species, (0, rival))))
    return X[pair] - X[pair].mean(axis=0), np.where(species[pair] == 0, -1, 1)


@pytest.mark.parametrize("rival", [1, 2])
def test_steps_and_training_match_scikit_learn(reference, rival):
    X, y = penguins(rival)
    theirs = Perceptron(shuffle=False, tol=None, max_iter=3).fit(X, y)
    expected = np.append(theirs.coef_, theirs.intercept_)
    np.testing.assert_allclose(np.append(*reference.train_perceptron(X, y, 3)[:2]), expected)

    w, b = np.zeros(2), 0.0
    for i in list(range(len(y))) * 3:
        w, b = reference.perceptron_step(w, b, X[i], y[i])
    np.testing.assert_allclose(np.append(w, b), expected)


@pytest.mark.parametrize(("rival", "separable"), [(1, False), (2, True)])
def test_training_stops_only_where_a_line_separates(reference, rival, separable):
    X, y = penguins(rival)
    margins = y[:, None] * np.column_stack([X, np.ones(len(y))])
    line = optimize.linprog(np.zeros(3), -margins, -np.ones(len(y)), bounds=(None, None))
    assert line.success == separable
    assert (reference.train_perceptron(X, y, 50)[2][-1] == 0) == separable


def test_step_size_is_the_derivative(reference):
    slope = sympy.sympify("log(1 / (1 + exp(-a * m))) / a").diff("m")
    assert sympy.simplify(slope - sympy.sympify(reference.logistic_step_size)) == 0


@pytest.mark.parametrize("y", [-1, 1])
def test_logistic_step_climbs_the_gradient_and_nears_the_perceptron(reference, y):
    w, b, x = np.array([0.5, -1.0]), 0.25, np.array([2.0, 0.7])
    start = np.append(w, b)
    gradient = optimize.approx_fprime(
        start, lambda line: special.log_expit(1.7 * y * (line[:2] @ x + line[2])) / 1.7
    )
    stepped = np.append(*reference.logistic_step(w, b, x, y, 1.7))
    np.testing.assert_allclose(stepped - start, gradient, atol=1e-6)
    steep = np.append(*reference.logistic_step(w, b, x, y, 1e6))
    np.testing.assert_allclose(steep, np.append(*reference.perceptron_step(w, b, x, y)))


def test_two_rows_behave_like_one_perceptron_without_a_bias(reference):
    X, y = penguins(1)
    # The tie rule favours class 0, so the two agree only if training starts with class 1.
    first = y.argmax()
    X, y = X[first:], y[first:]
    theirs = Perceptron(shuffle=False, tol=None, max_iter=3, fit_intercept=False).fit(X, y)
    W = reference.train_multiclass_perceptron(X, (y + 1) // 2, 2, 3)
    np.testing.assert_allclose(W, [-theirs.coef_[0], theirs.coef_[0]])


def test_multiclass_training_separates_a_few_digits(reference):
    X, y = (part[:100] for part in data.digits())
    W = reference.train_multiclass_perceptron(X, y, 10, 30)
    assert ((X @ W.T).argmax(axis=1) == y).all()
    assert not W.sum(axis=0).any()
