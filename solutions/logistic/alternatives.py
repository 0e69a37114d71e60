"""Right answers to `logistic` in other styles."""

import itertools
import math

import numpy as np
from scipy import special

from autograder.course.declare import alternative

from .solution import log_loss, log_loss_gradient, sigmoid, squared_error


def logistic(value):
    if value >= 0:
        return 1 / (1 + math.exp(-value))
    return math.exp(value) / (1 + math.exp(value))


def score(row, w, b):
    return sum(feature * weight for feature, weight in zip(row, w)) + b


@alternative("sigmoid")
def from_scipy(z):
    return special.expit(z)


@alternative("sigmoid")
def from_tanh(z):
    return 0.5 + 0.5 * np.tanh(z / 2)


@alternative("sigmoid")
def nested_lists(z):
    return np.vectorize(logistic, otypes=[float])(z).tolist()


@alternative("sigmoid")
def clipped_far_out(z, limit=30):
    return 1 / (1 + np.exp(-np.clip(z, -limit, limit)))


@alternative("sigmoid")
def masked_halves(z):
    z = np.atleast_1d(z).astype(float)
    result = np.empty_like(z)
    result[z >= 0] = 1 / (1 + np.exp(-z[z >= 0]))
    result[z < 0] = np.exp(z[z < 0]) / (1 + np.exp(z[z < 0]))
    return result


@alternative("loss_one_line")
def powers_as_switches():
    return "-ln(p^y * (1 - p)^(1 - y))"


@alternative("loss_one_line")
def switches_inside():
    return "-log(y*p + (1 - y)*(1 - p))"


@alternative("loss_one_line")
def with_odds():
    return "y * log((1 - p) / p) + log(1 / (1 - p))"


@alternative("loss_slope")
def unsimplified():
    return "(-y/p + (1 - y)/(1 - p)) * p * (1 - p)"


@alternative("loss_slope")
def by_branch():
    return "(1 - y)*p - y*(1 - p)"


@alternative("loss_slope")
def with_powers():
    return "(-1)^y * p^(1 - y) * (1 - p)^y"


@alternative("log_loss")
def loops(X, y, w, b, l2=0.0):
    total = 0
    for row, label in zip(X, y):
        z = score(row, w, b)
        total += max(z, 0) - label * z + math.log(1 + math.exp(-abs(z)))
    return (total + l2 / 2 * sum(weight**2 for weight in w)) / len(X)


@alternative("log_loss")
def signed_margins(X, y, w, b, l2=0.0):
    margins = (2 * y - 1) * (X.dot(w) + b)
    return -special.log_expit(margins).mean() + l2 * np.linalg.norm(w) ** 2 / 2 / y.size


@alternative("log_loss")
def columns(X, y, w, b, l2=0.0):
    y, w = y.reshape(-1, 1), w.reshape(-1, 1)
    z = X @ w + b
    return (np.logaddexp(0, z).sum() - y.T @ z + l2 / 2 * w.T @ w) / X.shape[0]


@alternative("log_loss")
def straight_when_large(X, y, w, b, l2=0.0):
    against = np.where(y == 1, -1, 1) * (X @ w + b)
    losses = np.where(against > 30, against, np.log1p(np.exp(against)))
    return losses.mean() + l2 * (w @ w) / (2 * len(y))


@alternative("log_loss_gradient")
def loops(X, y, w, b, l2=0.0):
    n, d = X.shape
    dw, db = [l2 * weight / n for weight in w], 0
    for i in range(n):
        error = logistic(score(X[i], w, b)) - y[i]
        db += error / n
        for j in range(d):
            dw[j] += error * X[i, j] / n
    return [dw, db]


@alternative("log_loss_gradient")
def columns(X, y, w, b, l2=0.0):
    error = sigmoid(X @ w[:, None] + b) - y[:, None]
    return (X.T @ error + l2 * w[:, None]) / len(X), error.mean(axis=0)


@alternative("log_loss_gradient")
def column_of_ones(X, y, w, b, l2=0.0):
    design = np.c_[np.ones(len(X)), X]
    both = (special.expit(design @ np.r_[b, w]) - y) @ design + l2 * np.r_[0, w]
    return both[1:] / len(X), both[0] / len(X)


@alternative("log_loss_gradient")
def central_differences(X, y, w, b, l2=0.0, h=1e-5):
    def loss(theta):
        return log_loss(X, y, theta[:-1], theta[-1], l2)

    theta = np.append(w, b)
    slopes = [
        (loss(theta + nudge) - loss(theta - nudge)) / (2 * h) for nudge in h * np.eye(len(theta))
    ]
    return tuple(slopes[:-1]), slopes[-1]


@alternative("gradient_descent")
def in_place_on_a_copy(X, y, w, b, learning_rate, steps, l2=0.0, verbose=True):
    w, history = w.copy(), np.zeros(steps)
    for t in range(steps):
        dw, db = log_loss_gradient(X, y, w, b, l2)
        w -= learning_rate * dw
        b -= learning_rate * db
        history[t] = log_loss(X, y, w, b, l2)
        if verbose:
            print(t, history[t])
    return w, b, history


@alternative("gradient_descent")
def weight_decay_with_epsilon(X, y, w, b, learning_rate, steps, l2=0.0):
    n, history = len(y), []
    while len(history) < steps:
        error = special.expit(X @ w + b) - y
        w = (1 - learning_rate * l2 / n) * w - learning_rate * error @ X / n
        b = b - learning_rate * error.mean()
        p = special.expit(X @ w + b)
        likelihoods = np.where(y == 1, p, 1 - p)
        history.append(-np.log(likelihoods + 1e-7).mean() + l2 * (w @ w) / (2 * n))
    return [w.tolist(), b, tuple(history)]


@alternative("gradient_descent")
def path_first(X, y, w, b, learning_rate, steps, l2=0.0):
    path = [np.append(w, b)]
    for _ in range(steps):
        gradient = np.append(*log_loss_gradient(X, y, path[-1][:-1], path[-1][-1], l2))
        path.append(path[-1] - learning_rate * gradient)
    history = [log_loss(X, y, theta[:-1], theta[-1], l2) for theta in path[1:]]
    return path[-1][:-1, None], path[-1][-1:], history


@alternative("predict")
def loops(X, w, b, threshold=0.5):
    return [1 if logistic(score(row, w, b)) >= threshold else 0 for row in X]


@alternative("predict")
def booleans_from_scores(X, w, b, threshold=0.5):
    return X @ w + b >= math.log(threshold / (1 - threshold))


@alternative("predict")
def float_column(X, w, b, threshold=0.5):
    return np.heaviside(special.expit(X @ w.reshape(-1, 1) + b) - threshold, 1.0)


@alternative("polynomial_features")
def lists(X, degree):
    return [
        [x1**i * x2 ** (total - i) for total in range(1, degree + 1) for i in range(total, -1, -1)]
        for x1, x2 in X.tolist()
    ]


@alternative("polynomial_features")
def combinations(X, degree):
    columns = []
    for total in range(1, degree + 1):
        for chosen in itertools.combinations_with_replacement([0, 1], total):
            columns.append(X[:, chosen].prod(axis=1))
    return np.array(columns).T


@alternative("polynomial_features")
def each_degree_from_the_last(X, degree):
    blocks = [X]
    while len(blocks) < degree:
        blocks.append(np.hstack([blocks[-1] * X[:, :1], blocks[-1][:, -1:] * X[:, 1:]]))
    return np.hstack(blocks)


@alternative("squared_error")
def loops(X, y, w, b):
    return sum((label - logistic(score(row, w, b))) ** 2 for row, label in zip(X, y)) / len(y)


@alternative("squared_error")
def inner_product(X, y, w, b):
    error = sigmoid(X @ w[:, None] + b) - y[:, None]
    return error.T @ error / len(y)


@alternative("squared_error")
def probability_of_the_other_label(X, y, w, b):
    return np.square(special.expit((1 - 2 * y) * (X @ w + b))).mean()


def cost(x, y, w):
    return np.mean((special.expit(np.multiply.outer(w, x)) - y) ** 2, axis=-1)


def gap(x, y, w1, w2):
    return cost(x, y, (w1 + w2) / 2) - (cost(x, y, w1) + cost(x, y, w2)) / 2


@alternative("nonconvex_witness")
def first_integers(x, y):
    def J(w):
        return squared_error(x.reshape(-1, 1), y, np.array([w]), 0.0)

    for w1, w2 in itertools.combinations(range(-10, 11), 2):
        if J((w1 + w2) / 2) >= (J(w1) + J(w2)) / 2 + 1e-3:
            return w1, w2


@alternative("nonconvex_witness")
def best_on_a_grid(x, y):
    w1, w2 = np.meshgrid(np.linspace(-10, 10, 50), np.linspace(-10, 10, 50))
    best = gap(x, y, w1, w2).argmax()
    return np.array([w1.flat[best], w2.flat[best]])


@alternative("nonconvex_witness")
def random_search(x, y):
    w1, w2 = np.random.default_rng(0).uniform(-10, 10, (2, 3000))
    found = np.flatnonzero(gap(x, y, w1, w2) > 1e-3)[0]
    return [w1[found], w2[found]]


@alternative("nonconvex_witness")
def far_apart(x, y):
    weights = [0.0] + [sign * 2.0**k for k in range(-2, 12) for sign in (1, -1)]
    return max(itertools.combinations(weights, 2), key=lambda pair: gap(x, y, *pair))


@alternative("loss_curvature")
def expanded():
    return "u^2 (p - p^2)"


@alternative("loss_curvature")
def a_term_for_each_label():
    return "y*u*u*p*(1 - p) + (1 - y)*u*u*(1 - p)*p"
