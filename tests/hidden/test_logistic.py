"""The graded checks of `logistic`."""

import numpy as np
import pytest

from classkit.compare import as_numbers, as_parts, assert_matches
from classkit.formula import evaluate
from classkit.judges.logistic import witness

question = pytest.mark.question


def model(rng, scores, d):
    """X, w and b that give these scores. The weights differ in sign and size; b is far from 0."""
    w = rng.permutation(np.linspace(1.6, 0.5, d) * (-1) ** np.arange(d))
    w *= rng.choice([-1, 1]) * rng.uniform(0.85, 1.15, d)
    b = float(rng.choice([-1, 1]) * rng.uniform(0.4, 0.9))
    X = rng.uniform(-1, 1.5, (len(scores), d))
    return X + np.outer(scores - X @ w - b, w) / (w @ w), w, b


def problem(rng, n, d, reach=3.5):
    """X, y, w and b with unbalanced labels, and right and wrong guesses for both.

    At the default reach of the scores, an epsilon of 1e-7 in the logarithm is within tolerance.
    """
    scores = reach * (np.linspace(-0.95, 0.8, n) + rng.uniform(-0.05, 0.05, n))
    y = np.resize([1, 0, 0, 1, 0, 0, 0], n)
    order = rng.permutation(n)
    X, w, b = model(rng, scores[order], d)
    return X, y[order], w, b


def odd_shapes(rng):
    """A square X, one example, one feature with only one class, and over a hundred examples."""
    X, y, w, b = problem(rng, 4, 1)
    return [
        problem(rng, 3, 3),
        problem(rng, 1, 4),
        (X, np.zeros_like(y), w, b),
        problem(rng, 103, 1),
    ]


def compare(name, student, reference, *calls):
    for arguments in calls:
        assert_matches(getattr(student, name)(*arguments), getattr(reference, name)(*arguments))


@question("sigmoid", weight=3)
def test_sigmoid_of_floats(student, reference, rng):
    """Gives the sigmoid of a float, and of each element of a vector"""
    z = rng.permutation([-12, -7, -2, -0.5, 0, 0.02, 1, 4, 9]) * rng.uniform(0.9, 1.1, 9)
    compare("sigmoid", student, reference, (z,), (rng.uniform(-3, -1),), (rng.uniform(1, 3),))


@question("sigmoid", weight=2)
def test_sigmoid_of_integers(student, reference, rng):
    """Handles an array of integers"""
    compare("sigmoid", student, reference, (rng.permutation([-5, -2, 0, 1, 3]),))


@question("sigmoid", weight=2)
def test_sigmoid_keeps_shape(student, reference, rng):
    """Keeps the shape of an array with several axes"""
    z = rng.permutation(np.linspace(-3, 2, 6) + rng.uniform(-0.2, 0.2, 6))
    compare("sigmoid", student, reference, (z.reshape(2, 3),), (z.reshape(3, 1, 2),))


@question("sigmoid", unchanged=True)
def test_sigmoid_leaves_input(student, reference, rng):
    """Leaves its input unchanged"""
    compare("sigmoid", student, reference, (rng.uniform(0.5, 3, 3) * [1, -1, 1],))


@question("sigmoid", weight=2, stable=True)
def test_sigmoid_is_stable(student, reference, rng):
    """Stays within 1e-12 of the true value far out on both sides"""
    # The ordinary entry keeps a step function from earning this part.
    z = np.array([800.0, -800.0, rng.uniform(-17.5, -16.5), rng.uniform(0.5, 2)])
    got = as_numbers(student.sigmoid(z), z.shape)
    assert_matches(got, reference.sigmoid(z))
    far = [*got[:2], *(as_numbers(student.sigmoid(one), ()) for one in (800.0, -800.0))]
    assert_matches(far, [1, 0, 1, 0], rtol=0, atol=1e-12)


def labels_and_probabilities(rng):
    p = np.linspace(0.02, 0.98, 12) + rng.uniform(-0.01, 0.01, 12)
    return {"y": np.repeat([0, 1], 12), "p": np.tile(p, 2)}


@question("loss_one_line")
def test_loss_one_line(student, reference, rng):
    """Gives the loss for both labels, at any probability"""
    at = labels_and_probabilities(rng)
    assert_matches(evaluate(student.loss_one_line, **at), evaluate(reference.loss_one_line, **at))


@question("loss_slope")
def test_loss_slope(student, reference, rng):
    """Gives the slope in the score for both labels, at any probability"""
    at = labels_and_probabilities(rng)
    assert_matches(evaluate(student.loss_slope, **at), evaluate(reference.loss_slope, **at))


@question("log_loss", weight=5)
def test_log_loss_is_the_mean(student, reference, rng):
    """Gives the mean loss, with no penalty unless one is asked for"""
    compare("log_loss", student, reference, problem(rng, 7, 3))


@question("log_loss", weight=2)
def test_log_loss_shapes(student, reference, rng):
    """Works for any number of examples and features, and when only one class occurs"""
    compare("log_loss", student, reference, *[(*each, 0.0) for each in odd_shapes(rng)])


@question("log_loss", weight=4)
def test_log_loss_penalty(student, reference, rng):
    """Adds the penalty on the weights, and none on the bias"""
    weak = (*problem(rng, 5, 2), rng.uniform(0.03, 0.08))
    strong = (*problem(rng, 3, 5), rng.uniform(11, 14))
    compare("log_loss", student, reference, weak, strong)


@question("log_loss", unchanged=True)
def test_log_loss_leaves_inputs(student, reference, rng):
    """Leaves its inputs unchanged"""
    compare("log_loss", student, reference, problem(rng, 4, 2))


@question("log_loss", weight=3, stable=True)
def test_log_loss_is_stable(student, reference, rng):
    """Stays exact for very large scores, right or wrong"""
    huge = [799, -799, 760, -780, 40, -45, 1], [0, 1, 1, 0, 0, 1, 1]
    # Apart from the huge ones, whose losses would drown a small error.
    right = [6, -7, 9, -11, 14, -25, 33], [1, 0, 1, 0, 1, 0, 1]
    wrong = [6, -7, 9], [0, 1, 0]
    for scores, y in (huge, right, wrong):
        X, w, b = model(rng, scores + rng.uniform(-0.5, 0.5, len(y)), 2)
        compare("log_loss", student, reference, (X, np.array(y), w, b))


def compare_part(name, part, count, student, reference, arguments):
    got = as_parts(getattr(student, name)(*arguments), count)
    assert_matches(tuple(got[part]), getattr(reference, name)(*arguments)[part])


@question("log_loss_gradient", weight=4)
def test_gradient_of_weights(student, reference, rng):
    """dw is the slope of the mean loss along each weight"""
    arguments = problem(rng, 7, 3, reach=9)
    compare_part("log_loss_gradient", slice(1), 2, student, reference, arguments)


@question("log_loss_gradient", weight=3)
def test_gradient_of_bias(student, reference, rng):
    """db is the slope of the mean loss along the bias, with or without a penalty"""
    for arguments in (problem(rng, 5, 2, reach=9), (*problem(rng, 4, 3), rng.uniform(2, 3))):
        compare_part("log_loss_gradient", slice(1, 2), 2, student, reference, arguments)


@question("log_loss_gradient", weight=3)
def test_gradient_shapes(student, reference, rng):
    """Works for any number of examples and features, and when only one class occurs"""
    compare("log_loss_gradient", student, reference, *[(*each, 0.0) for each in odd_shapes(rng)])


@question("log_loss_gradient", weight=4)
def test_gradient_penalty(student, reference, rng):
    """dw includes the slope of the penalty"""
    weak = (*problem(rng, 35, 2), rng.uniform(0.3, 0.8))
    strong = (*problem(rng, 3, 5), rng.uniform(25, 35))
    for arguments in (weak, strong):
        compare_part("log_loss_gradient", slice(1), 2, student, reference, arguments)


@question("log_loss_gradient", unchanged=True)
def test_gradient_leaves_inputs(student, reference, rng):
    """Leaves its inputs unchanged"""
    compare("log_loss_gradient", student, reference, problem(rng, 4, 2))


@question("gradient_descent", weight=5)
def test_descent_updates(student, reference, rng):
    """Moves w and b together, from the given start, at the given rate"""
    many_steps = (*problem(rng, 5, 3, reach=2), rng.uniform(0.2, 0.4), 4)
    many_examples = (*problem(rng, 103, 1, reach=2), rng.uniform(0.6, 0.9), 1, 0.0)
    for arguments in (many_steps, many_examples):
        compare_part("gradient_descent", slice(2), 3, student, reference, arguments)


@question("gradient_descent", weight=3)
def test_descent_history(student, reference, rng):
    """The history lists the loss after each update"""
    arguments = (*problem(rng, 3, 3, reach=2), rng.uniform(0.1, 0.2), 11)
    compare_part("gradient_descent", slice(2, 3), 3, student, reference, arguments)


@question("gradient_descent", weight=2)
def test_descent_penalises_updates(student, reference, rng):
    """The updates include the penalty on the weights"""
    arguments = (*problem(rng, 3, 4, reach=2), rng.uniform(0.2, 0.4), 2, rng.uniform(0.3, 0.8))
    compare_part("gradient_descent", slice(2), 3, student, reference, arguments)


@question("gradient_descent", weight=2)
def test_descent_penalises_history(student, reference, rng):
    """The history includes the penalty, even when a step is so long that the loss rises"""
    X, y, w, b = problem(rng, 5, 2, reach=1)
    # The penalty alone multiplies w by about -1.4 at each step.
    arguments = (X / 4, y, w, b, rng.uniform(1.15, 1.25), 3, rng.uniform(9.8, 10.2))
    compare("gradient_descent", student, reference, arguments)


@question("gradient_descent", weight=2)
def test_descent_counts_steps(student, reference, rng):
    """Makes exactly the steps asked for: none at all, or more when there is little to gain"""
    none = (*problem(rng, 4, 2), 0.3, 0)
    # Each example occurs with both labels, so the minimum is at zero.
    X = np.repeat(rng.uniform(0.5, 2, (2, 2)), 2, axis=0)
    settled = (X, np.array([1, 0, 0, 1]), np.zeros(2), 0.0, 0.3, 101)
    X, w, b = model(rng, np.array([1.0, 0.5, -1.5]), 2)
    all_right = (X, np.array([1, 1, 0]), w, b, rng.uniform(5e-4, 8e-4), 3)
    compare("gradient_descent", student, reference, none, settled)
    compare_part("gradient_descent", slice(2), 3, student, reference, all_right)


@question("gradient_descent", unchanged=True)
def test_descent_leaves_inputs(student, reference, rng):
    """Leaves its inputs unchanged, the starting weights included"""
    arguments = (*problem(rng, 4, 2, reach=2), rng.uniform(0.2, 0.4), 2)
    compare_part("gradient_descent", slice(2), 3, student, reference, arguments)


def around(rng, threshold, d):
    """X, w and b whose probabilities lie on both sides of the threshold, from far to very near."""
    offsets = rng.permutation([-4, -1.2, -0.3, -1.6e-4, 1.6e-4, 0.3, 5])
    return model(rng, np.log(threshold / (1 - threshold)) + offsets, d)


@question("predict", weight=3)
def test_predict_default(student, reference, rng):
    """Predicts the more probable class when no threshold is given"""
    compare("predict", student, reference, around(rng, 0.5, 3))


@question("predict", weight=3)
def test_predict_threshold(student, reference, rng):
    """Compares the probability with the threshold that is given"""
    low, high = rng.uniform(0.04, 0.09), rng.uniform(0.7, 0.8)
    compare(
        "predict", student, reference, (*around(rng, low, 2), low), (*around(rng, high, 1), high)
    )


@question("predict", weight=2)
def test_predict_tie(student, reference, rng):
    """A probability that equals the threshold gives class 1"""
    # Multiples of 1/4 add up exactly, in any order. The scores are 0, -2, 0, 2.25 and -3.5.
    X = rng.permutation(np.array([[1, 3], [0.5, 4], [-0.5, -3], [2, 2.5], [-1, 2]]))
    arguments = (X, np.array([2.0, -0.5]), -0.5)
    compare("predict", student, reference, arguments, (*arguments, 0.5))


@question("predict")
def test_predict_shapes(student, reference, rng):
    """Gives one label for each example, however many examples and features there are"""
    square = model(rng, rng.permutation([-2.5, -1.5, -0.1, 2.0]), 4)
    single, many = model(rng, np.array([1.5]), 3), model(rng, np.resize([2, -1.5, 0.7], 103), 1)
    compare("predict", student, reference, square, single, many)


@question("predict", unchanged=True)
def test_predict_leaves_inputs(student, reference, rng):
    """Leaves its inputs unchanged"""
    compare("predict", student, reference, model(rng, np.array([2, -0.1, -2, 0.7, -1]), 2))


def points(rng, n):
    """n points whose coordinates are fractional, unequal in size and of both signs."""
    X = rng.uniform([1.2, 0.55], [1.9, 0.85], (n, 2)) * np.resize(
        [[-1, 1], [1, -1], [1, 1]], (n, 2)
    )
    X[1::2] = X[1::2, ::-1] * [-1, 1]
    return X


@question("polynomial_features", weight=2)
def test_monomials_are_all_there(student, reference, rng):
    """Holds each monomial once, and no constant"""
    X = points(rng, 4)
    expected = reference.polynomial_features(X, 3)
    got = as_numbers(student.polynomial_features(X, 3), expected.shape)
    assert_matches(np.sort(got, axis=1), np.sort(expected, axis=1))


@question("polynomial_features", weight=3)
def test_monomials_in_order(student, reference, rng):
    """Lists the columns in the stated order, at degrees 1 and 2"""
    compare("polynomial_features", student, reference, (points(rng, 103), 1), (points(rng, 2), 2))


@question("polynomial_features", weight=2)
def test_monomials_of_high_degree(student, reference, rng):
    """Works at high degrees, for a single point, and where a feature is 0"""
    with_zeros = np.vstack([points(rng, 1) * 4, [[0, -1.5], [2.5, 0]]])
    compare("polynomial_features", student, reference, (with_zeros, 4), (points(rng, 1), 7))


@question("polynomial_features", unchanged=True)
def test_monomials_leave_input(student, reference, rng):
    """Leaves its input unchanged"""
    compare("polynomial_features", student, reference, (points(rng, 3), 2))


@question("squared_error", weight=3)
def test_squared_error(student, reference, rng):
    """Gives the mean squared difference between probability and label"""
    compare("squared_error", student, reference, problem(rng, 7, 3, reach=9))


@question("squared_error", weight=2)
def test_squared_error_shapes(student, reference, rng):
    """Works for any number of examples and features, and when only one class occurs"""
    compare("squared_error", student, reference, *odd_shapes(rng))


@question("squared_error", unchanged=True)
def test_squared_error_leaves_inputs(student, reference, rng):
    """Leaves its inputs unchanged"""
    compare("squared_error", student, reference, problem(rng, 5, 2))


def find_witnesses(student, rng, sizes, y):
    """Judge one data set and its mirror image, which no fixed pair can both satisfy."""
    y = np.array(y)
    x = np.array(sizes) * (2 * y - 1) * rng.uniform(0.995, 1.005, len(y))
    for feature in (x, -x):
        witness(student.nonconvex_witness(feature, y), None, feature, y)


@question("nonconvex_witness", weight=3)
def test_witness(student, rng):
    """Finds a witness, on whichever side of zero the curve bulges, even if the classes overlap"""
    find_witnesses(student, rng, [3.5, 6.0, -0.3, 2.5, 4.0], [1, 0, 1, 1, 0])


@question("nonconvex_witness", unchanged=True)
def test_witness_of_a_slight_bulge(student, rng):
    """Finds a witness when only a few pairs have a large enough gap, and changes no input"""
    # Every witness among the integers includes -10 or 10, and the best gap is about 1.8e-3.
    find_witnesses(student, rng, [0.119, 0.123, 0.121], [0, 1, 1])


@question("loss_curvature")
def test_loss_curvature(student, reference, rng):
    """Gives the second derivative for both labels, at any probability and in either direction"""
    at = labels_and_probabilities(rng) | {"u": rng.uniform(0.3, 4, 24) * np.resize([1, -1], 24)}
    assert_matches(evaluate(student.loss_curvature, **at), evaluate(reference.loss_curvature, **at))
