"""The graded checks of `perceptron`.

Training data lies on a grid of binary fractions, so that every score is exact, and a margin of 0
or a tie comes out the same however it is computed.
"""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from classkit.compare import as_parts, assert_matches
from classkit.formula import evaluate
from classkit.judges.perceptron import first_fault


def agree(student, reference, question, *calls, parts=None):
    """Compare the whole result of each call, or some parts of a tuple."""
    for arguments in calls:
        got, expected = (getattr(side, question)(*arguments) for side in (student, reference))
        if parts is not None:
            got = as_parts(got, len(expected))
            got, expected = [got[i] for i in parts], tuple(expected[i] for i in parts)
        assert_matches(got, expected)


def grid(rng, *shape):
    """Numbers of either sign, from 0.5 to 1.5 in size."""
    return rng.choice([-1, 1], shape) * rng.integers(512, 1536, shape) / 1024


def both_labels(rng, product, b, *steepness, d=3):
    """Steps with w @ x equal to `product`: one for each label, so one is right and one wrong."""
    w, x = grid(rng, d), grid(rng, d)
    x[0] = -0.5
    w[0] += (product - w @ x) / x[0]
    return [(w, b, x, y, *steepness) for y in (1, -1)]


def steps(rng):
    # The bias overturns the first product, and would overturn the second if it counted twice.
    return [*both_labels(rng, -1, 1.5), *both_labels(rng, 2, -1.25, d=4)]


@pytest.mark.question("perceptron_step", weight=5)
def test_step_moves_weights(student, reference, rng):
    """The weights move towards a misclassified example, and stay put otherwise"""
    calls = *steps(rng), *both_labels(rng, -9, -0.5, d=1)
    agree(student, reference, "perceptron_step", *calls, parts=[0])


@pytest.mark.question("perceptron_step", weight=4)
def test_step_moves_bias(student, reference, rng):
    """The bias moves towards a misclassified example's label, and stays put otherwise"""
    agree(student, reference, "perceptron_step", *steps(rng), parts=[1])


@pytest.mark.question("perceptron_step", weight=5)
def test_step_at_boundary(student, reference, rng):
    """A margin of exactly 0 is a mistake, and any positive margin is not"""
    calls = *both_labels(rng, 0.75, -0.75), *both_labels(rng, 0.5 + 2**-20, -0.5, d=2)
    agree(student, reference, "perceptron_step", *calls, (np.zeros(2), 0.0, grid(rng, 2), -1))


@pytest.mark.question("perceptron_step", weight=2, unchanged=True)
def test_step_leaves_inputs(student, reference, rng):
    """Steps without changing the arrays that it was given"""
    agree(student, reference, "perceptron_step", *both_labels(rng, 2.5, 0.25))


# Each row is an example and its label. These take 6 and 7 epochs, with counts that fall and rise.
SEPARABLE = (
    [[0, 0, -1], [-1, 1, 1], [-3, -1, 1], [1, 0, -1], [0, 3, -1]],
    [[2, 3, 1], [0, 0, -1], [0, 3, 1], [0, -3, -1], [-1, 0, 1]],
)
# The second example is right, by a tiny margin.
NARROW = [[1, 0, 1], [2**-20 - 1, 1, 1], [2, -3, -1]]
# The updates of each epoch cancel out.
CROSSED = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]


def disguised(rng, rows):
    """The examples with their features swapped and mirrored, which keeps every margin."""
    rows = np.array(rows)
    return rows[:, rng.permutation(2)] * rng.choice([-1.0, 1.0], 2), rows[:, 2].astype(int)


def inseparable(rng, n, d):
    """Random examples, of which the last repeats the first with the other label."""
    X, y = grid(rng, n, d), rng.choice([-1, 1], n)
    X[-1], y[-1] = X[0], -y[0]
    return X, y


def runs(rng):
    return [
        (*disguised(rng, SEPARABLE[0]), 2),
        (*disguised(rng, SEPARABLE[1]), 4),
        (*inseparable(rng, 7, 3), 3),
        (*disguised(rng, NARROW), 2),
    ]


@pytest.mark.question("train_perceptron", weight=7)
def test_training_weights(student, reference, rng):
    """The weights and bias come from stepping through the examples in order, from zero"""
    agree(student, reference, "train_perceptron", *runs(rng), parts=[0, 1])


@pytest.mark.question("train_perceptron", weight=5)
def test_training_counts(student, reference, rng):
    """Lists the number of updates in each epoch"""
    agree(student, reference, "train_perceptron", *runs(rng), parts=[2])


@pytest.mark.question("train_perceptron", weight=4)
def test_stops_when_clean(student, reference, rng):
    """Stops after the first epoch with no update, and lists that epoch"""
    calls = (*disguised(rng, SEPARABLE[0]), 10), (*disguised(rng, SEPARABLE[1]), 7)
    agree(student, reference, "train_perceptron", *calls)


@pytest.mark.question("train_perceptron", weight=4)
def test_runs_to_limit(student, reference, rng):
    """Otherwise runs exactly the given number of epochs, which may be 0"""
    calls = [
        (*disguised(rng, CROSSED), 12),
        (*inseparable(rng, 4, 4), 1),
        (*inseparable(rng, 5, 1), 2),
        (*inseparable(rng, 3, 2), 0),
    ]
    agree(student, reference, "train_perceptron", *calls)


@pytest.mark.question("train_perceptron", weight=2, unchanged=True)
def test_training_leaves_data(student, reference, rng):
    """Trains without changing the examples or the labels"""
    agree(student, reference, "train_perceptron", (*disguised(rng, SEPARABLE[1]), 3))


@pytest.mark.question("logistic_step_size")
def test_logistic_step_size(student, reference, rng):
    """The derivative holds for any margin and steepness"""
    at = {"m": np.linspace(-2, 2, 24) + rng.uniform(-0.05, 0.05, 24), "a": rng.uniform(0.2, 3, 24)}
    assert_matches(
        evaluate(student.logistic_step_size, **at), evaluate(reference.logistic_step_size, **at)
    )


def soft_steps(rng):
    return [
        *both_labels(rng, -1, 1.5, rng.uniform(2, 3)),
        *both_labels(rng, -2, -0.75, rng.uniform(0.3, 0.7), d=4),
    ]


@pytest.mark.question("logistic_step", weight=3)
def test_ascent_moves_weights(student, reference, rng):
    """The weights take one step up the gradient, for right and wrong examples alike"""
    agree(student, reference, "logistic_step", *soft_steps(rng), parts=[0])


@pytest.mark.question("logistic_step", weight=2)
def test_ascent_moves_bias(student, reference, rng):
    """The bias takes one step up the gradient, from the same starting point"""
    agree(student, reference, "logistic_step", *soft_steps(rng), parts=[1])


@pytest.mark.question("logistic_step", weight=2)
def test_ascent_at_any_margin(student, reference, rng):
    """The step is right on the boundary, close to it and far from it"""
    calls = [
        (np.zeros(2), 0.0, grid(rng, 2), -1, 1.0),
        *both_labels(rng, 0.25, -0.24, rng.uniform(120, 200), d=1),
        *both_labels(rng, 7.5, 0.0625, 1.0),
    ]
    agree(student, reference, "logistic_step", *calls)


@pytest.mark.question("logistic_step", unchanged=True)
def test_ascent_leaves_inputs(student, reference, rng):
    """Steps without changing the arrays that it was given"""
    agree(student, reference, "logistic_step", *both_labels(rng, 0.5, 0.25, 1.5))


@pytest.mark.question("logistic_step", weight=2, stable=True)
def test_steep_limit(student, reference, rng):
    """The step is still right when the sigmoid is very steep"""
    calls = [
        *both_labels(rng, 2, -0.75, 1e6),
        *both_labels(rng, -0.5625, 0.5, 1e6),
        *both_labels(rng, 0.5 + 2**-20, -0.5, 1e6),
    ]
    agree(student, reference, "logistic_step", *calls)


# Examples and their labels. Both sets still cause mistakes after several epochs.
OVERLAPPING = (
    (
        [[1, -3, 0], [1, 3, 0], [-3, 0, -1], [0, 0, -2], [3, 0, -2], [1, 2, 1], [-3, 3, 0]],
        [2, 0, 2, 2, 1, 2, 1],
    ),
    (
        [[-1, 0, 3], [1, 3, 0], [3, -1, -2], [0, 3, -3], [2, -2, -3], [-1, 3, -2], [1, -1, -2]],
        [2, 2, 1, 2, 3, 2, 0],
    ),
)


def overlapping(rng, number):
    """The examples with their features swapped, mirrored and scaled, which keeps every ranking."""
    X, y = map(np.array, OVERLAPPING[number])
    scale = rng.choice([-1, 1], 3) * (2 * rng.integers(300, 450) + 1) / 1024
    return X[:, rng.permutation(3)] * scale, y


@pytest.mark.question("train_multiclass_perceptron", weight=7)
def test_one_pass(student, reference, rng):
    """A wrong prediction raises the true class's row and lowers the predicted one"""
    X, y = overlapping(rng, 1)
    calls = (*overlapping(rng, 0), 3, 1), (X / 32, y, 4, 1)
    agree(student, reference, "train_multiclass_perceptron", *calls)


@pytest.mark.question("train_multiclass_perceptron", weight=6)
def test_several_passes(student, reference, rng):
    """Makes exactly the given number of passes, which may be 0"""
    # Two of these contradict each other, so no pass is free of mistakes. The last is always right.
    stubborn = np.vstack([grid(rng, 3, 2)[[0, 1, 2, 2]], [0, 0]]), np.array([1, 2, 0, 1, 0])
    calls = [
        (*overlapping(rng, 0), 3, 3),
        (*overlapping(rng, 1), 4, 2),
        (*stubborn, 3, 6),
        (*overlapping(rng, 1), 4, 0),
    ]
    agree(student, reference, "train_multiclass_perceptron", *calls)


@pytest.mark.question("train_multiclass_perceptron", weight=4)
def test_tied_scores(student, reference, rng):
    """Predicts the lowest index when scores tie, and makes no update if that is right"""
    # All four classes tie on the first two examples, and two of them tie on the last.
    X = np.array([[1, 2, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1]]) * abs(grid(rng, 1))
    agree(student, reference, "train_multiclass_perceptron", (X, np.array([0, 3, 2, 1, 3]), 4, 1))


@pytest.mark.question("train_multiclass_perceptron", weight=3)
def test_any_number_of_classes(student, reference, rng):
    """Keeps a row for each class, whether there are two or some have no examples"""
    two = grid(rng, 5, 4), np.array([1, 0, 0, 1, 1])
    calls = (*two, 2, 2), (*overlapping(rng, 0), 5, 2), (grid(rng, 3, 1), np.array([3, 1, 3]), 4, 1)
    agree(student, reference, "train_multiclass_perceptron", *calls)


@pytest.mark.question("train_multiclass_perceptron", weight=2, unchanged=True)
def test_multiclass_leaves_data(student, reference, rng):
    """Trains without changing the examples or the labels"""
    agree(student, reference, "train_multiclass_perceptron", (*overlapping(rng, 1), 4, 1))


def fault_in(part, student, rng):
    """x1 spans more than x2, and more than a fixed range such as -10 to 10. No weight is near 1."""
    X = np.column_stack([rng.permutation(np.linspace(-13, 28, 9)), rng.uniform(0, 4, 9)])
    X += rng.uniform(-0.3, 0.3, X.shape)
    w, b = rng.choice([-1, 1], 2) * rng.uniform([0.3, 1.5], [0.7, 2.5]), rng.uniform(1.2, 3)
    y = np.resize([1, -1, -1], 9)
    # Some examples lie on the wrong side of the line.
    y *= -1 if (y * (X @ w + b) > 0).all() else 1
    return first_fault(
        [part], plt.subplots()[1], student.plot_boundary, X, y, w, b, ["wing", "beak"]
    )


@pytest.mark.question("plot_boundary", weight=1)
def test_plot_shows_the_examples(student, rng):
    """Draws every example as a point, and no other point"""
    assert not fault_in("points", student, rng)


@pytest.mark.question("plot_boundary", weight=2)
def test_plot_shows_the_boundary(student, rng):
    """Draws the line on which the score is 0, across all the examples"""
    assert not fault_in("line", student, rng)


@pytest.mark.question("plot_boundary", weight=1)
def test_plot_is_labelled(student, rng):
    """Labels both axes, and gives each class its own look and its own entry in a legend"""
    assert not fault_in("labels", student, rng)
