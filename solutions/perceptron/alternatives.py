"""Right answers in other styles."""

import math

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import expit

from autograder.course.declare import alternative

from .solution import perceptron_step


@alternative("perceptron_step")
def lists_and_loops(w, b, x, y):
    if y * (sum(weight * value for weight, value in zip(w, x)) + b) > 0:
        return list(w), b
    return [weight + y * value for weight, value in zip(w, x)], b + y


@alternative("perceptron_step")
def sign_of_score(w, b, x, y, rate=1.0):
    wrong = np.sign(np.dot(x, w) + b) != y
    return w + rate * wrong * y * x, b + rate * wrong * y


@alternative("perceptron_step")
def bias_as_last_weight(w, b, x, y):
    weights, features = np.append(w, b), np.append(x, 1)
    weights += np.heaviside(-y * weights @ features, 1) * y * features
    return [weights[:-1], weights[-1:]]


@alternative("train_perceptron")
def watches_the_bias(X, y, epochs):
    w, b, mistakes = np.zeros_like(X[0]), 0, []
    while len(mistakes) < epochs and 0 not in mistakes:
        mistakes.append(0)
        for i in range(len(X)):
            w, new_b = perceptron_step(w, b, X[i], y[i])
            mistakes[-1] += new_b != b
            b = new_b
    return w, b, mistakes


@alternative("train_perceptron")
def signed_rows(X, y, epochs):
    rows = y[:, None] * np.column_stack([X, np.ones(len(X))])
    weights, mistakes = np.zeros(rows.shape[1]), np.zeros(epochs)
    for epoch in range(epochs):
        for row in rows:
            if row @ weights <= 0:
                weights += row
                mistakes[epoch] += 1
        if not mistakes[epoch]:
            return weights[:-1, None], weights[-1], mistakes[: epoch + 1]
    return weights[:-1, None], weights[-1], mistakes


@alternative("train_perceptron")
def dual_form(X, y, epochs):
    kernel, uses, mistakes = X @ X.T + 1, np.zeros(len(y)), ()
    for _ in range(epochs):
        before = uses.sum()
        for i in range(len(y)):
            uses[i] += y[i] * (uses * y) @ kernel[i] <= 0
        mistakes += (uses.sum() - before,)
        if mistakes[-1] == 0:
            break
    return ((uses * y) @ X).tolist(), uses @ y, mistakes


@alternative("logistic_step_size")
def one_minus_sigmoid():
    return "1 - 1 / (1 + e^(-a*m))"


@alternative("logistic_step_size")
def not_simplified():
    return "(1 / a) * (1 + exp(-a*m)) * a * exp(-a*m) / (1 + exp(-a*m))**2"


@alternative("logistic_step")
def zero_one_residual(w, b, x, y, a):
    residual = (y + 1) / 2 - expit(a * (np.dot(w, x) + b))
    return (w + residual * x)[:, None], np.array([b + residual])


@alternative("logistic_step")
def one_form_for_each_sign(w, b, x, y, a):
    z = a * y * (sum(weight * value for weight, value in zip(w, x)) + b)
    size = math.exp(-z) / (1 + math.exp(-z)) if z > 0 else 1 / (1 + math.exp(z))
    return [weight + size * y * value for weight, value in zip(w, x)], b + size * y


@alternative("logistic_step")
def hyperbolic_tangent(w, b, x, y, a):
    pull = (y - np.tanh(a * (w @ x + b) / 2)) / 2
    return w + pull * x, b + pull


@alternative("logistic_step")
def clipped_exponent(w, b, x, y, a):
    size = 1 - 1 / (1 + np.exp(-np.clip(a * y * (w @ x + b), -30, 30)))
    return w + size * y * x, b + size * y


@alternative("logistic_step")
def through_logaddexp(w, b, x, y, a):
    size = np.exp(-np.logaddexp(0, a * y * (w @ x + b)))
    return w + size * y * x, b + size * y


@alternative("train_multiclass_perceptron")
def lists_and_loops(X, y, n_classes, epochs):
    W = [[0.0] * len(X[0]) for _ in range(n_classes)]
    for _ in range(epochs):
        for x, label in zip(X.tolist(), y.tolist()):
            scores = [sum(weight * value for weight, value in zip(row, x)) for row in W]
            guess = scores.index(max(scores))
            for j, value in enumerate(x):
                W[label][j] += value
                W[guess][j] -= value
    return W


@alternative("train_multiclass_perceptron")
def outer_products(X, y, n_classes, epochs):
    columns, rows = np.zeros((X.shape[1], n_classes)), np.eye(n_classes)
    for i in list(range(len(y))) * epochs:
        columns += np.outer(X[i], rows[y[i]] - rows[(X[i] @ columns).argmax()])
    return columns.T


@alternative("train_multiclass_perceptron")
def stops_once_settled(X, y, n_classes, epochs):
    W = {label: np.zeros(X.shape[1]) for label in range(n_classes)}
    for _ in range(epochs):
        settled = True
        for x, label in zip(X, y):
            guess = max(W, key=lambda own: W[own] @ x)
            if guess != label:
                W[label], W[guess], settled = W[label] + x, W[guess] - x, False
        if settled:
            break
    return list(W.values())


@alternative("plot_boundary")
def through_pyplot(ax, X, y, w, b, names):
    plt.plot(X[y == 1, 0], X[y == 1, 1], "r+", label="Class +1")
    plt.plot(X[y == -1, 0], X[y == -1, 1], "bo", label="Class -1")
    x1 = np.linspace(X[:, 0].min() - 1, X[:, 0].max() + 1, 100)
    plt.plot(x1, -w[0] / w[1] * x1 - b / w[1], "k--", label="boundary")
    plt.xlabel(names[0].title())
    plt.ylabel(names[1].title())
    plt.legend()
    plt.show()


@alternative("plot_boundary")
def across_the_axes(ax, X, y, w, b, names):
    ax.scatter(X[y < 0, 0], X[y < 0, 1], c="purple")
    ax.scatter(X[y > 0, 0], X[y > 0, 1], c="orange")
    ax.legend(["class -1", "class +1"])
    left, right = ax.get_xlim()
    ax.plot([right, left], [(-b - w[0] * x1) / w[1] for x1 in (right, left)])
    ax.set_xlabel(names[0])
    ax.set_ylabel(names[1])
    ax.set_title("The perceptron")
    ax.grid(True)
    return ax


@alternative("plot_boundary")
def at_every_example_and_shaded(ax, X, y, w, b, names):
    for label, name in {1: "class +1", -1: "class -1"}.items():
        points = [x for x, each in zip(X, y) if each == label]
        ax.scatter([x[0] for x in points], [x[1] for x in points], label=name)
    heights = -(b + w[0] * X[:, 0]) / w[1]
    ax.plot(X[:, 0], heights)
    ax.fill_between(X[:, 0], heights, heights.min(), alpha=0.1)
    ax.set(xlabel=names[0], ylabel=names[1])
    ax.legend(loc="upper left")


@alternative("plot_boundary")
def an_endless_line(ax, X, y, w, b, names):
    for label in (-1, 1):
        ax.plot(*X[y == label].T, ".", label=f"class {label:+d}")
    ax.axline((0, -b / w[1]), slope=-w[0] / w[1])
    ax.set(xlabel=names[0], ylabel=names[1])
    ax.legend()


@alternative("plot_boundary")
def with_rings_and_one_scatter(ax, X, y, w, b, names):
    points = ax.scatter(*X.T, c=y, cmap="bwr")
    ax.scatter(*X[y * (X @ w + b) <= 0].T, s=150, facecolors="none", edgecolors="k")
    x1 = np.array([X[:, 0].min(), X[:, 0].max()])
    ax.plot(x1, -(w[0] * x1 + b) / w[1])
    ax.set(xlabel=names[0], ylabel=names[1])
    ax.legend(points.legend_elements()[0], ["class -1", "class 1"])
