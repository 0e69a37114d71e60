"""The graded checks of `naive_bayes`."""

from pathlib import Path

import numpy as np
import pytest

from classkit import data
from classkit.compare import as_parts, assert_matches
from classkit.formula import evaluate
from classkit.judges.naive_bayes import STEPS, as_features, read_rightly


def agree(student, reference, question, *calls, part=None):
    """Compare the whole result of each call, or one part of a pair."""
    for arguments in calls:
        got, expected = (getattr(side, question)(*arguments) for side in (student, reference))
        if part is not None:
            got, expected = as_parts(got, 2)[part], expected[part]
        assert_matches(got, expected)


@pytest.mark.question("laplace_formula")
def test_laplace_formula(student, reference, rng):
    """The smoothed probability holds for any counts, strength and number of outcomes"""
    c = rng.integers(1, 10, 24)
    n, k, v = c + rng.integers(1, 20, 24), rng.uniform(0.1, 6, 24), rng.integers(2, 11, 24)
    at = {"c": c, "n": n, "k": k, "v": v}
    assert_matches(
        evaluate(student.laplace_formula, **at), evaluate(reference.laplace_formula, **at)
    )


def counts(rng, v):
    """Different positive counts, never in sorted order."""
    return np.roll(np.sort(rng.choice(np.arange(1.0, 20), v, replace=False)), 1)


@pytest.mark.question("laplace", weight=4)
def test_smooths_counts(student, reference, rng):
    """Smooths the counts of any number of outcomes"""
    calls = (counts(rng, 2), 1.0), (counts(rng, 3), 2.0), (counts(rng, 7), 40.0)
    agree(student, reference, "laplace", *calls)


@pytest.mark.question("laplace", weight=3)
def test_smooths_unseen(student, reference, rng):
    """Gives outcomes that were never seen their share"""
    calls = (counts(rng, 5) * [1, 0, 1, 0, 1], 3.0), (np.array([0.0, 900, 0]), 1.0)
    agree(student, reference, "laplace", *calls)


@pytest.mark.question("laplace", weight=2)
def test_any_strength(student, reference, rng):
    """Takes a strength that is fractional, or 0"""
    sparse = counts(rng, 4) * [1, 0, 1, 1]
    calls = (sparse, rng.uniform(0.001, 0.009)), (sparse, rng.uniform(1.2, 1.8)), (sparse, 0.0)
    agree(student, reference, "laplace", *calls)


@pytest.mark.question("laplace", unchanged=True)
def test_laplace_leaves_counts(student, reference, rng):
    """Smooths without changing the counts"""
    agree(student, reference, "laplace", (counts(rng, 4), 2.0))


def images(rng, n, d):
    """Random pixels, of which the first is on in every other image."""
    X = rng.integers(0, 2, (n, d)).astype(float)
    X[:, 0] = np.arange(n) % 2
    return X


def training_set(rng, sizes, d):
    """Classes of these sizes, mixed, with one pixel that is always on and one that never is."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = images(rng, len(y), d)
    X[:, 1:3] = 1, 0
    # The highest label comes first, so the labels are never sorted.
    order = np.append(len(y) - 1, rng.permutation(len(y) - 1))
    return X[order], y[order], len(sizes)


@pytest.mark.question("fit_naive_bayes", weight=5)
def test_priors(student, reference, rng):
    """The priors are the shares of the classes, without smoothing"""
    calls = (*training_set(rng, [4, 1, 2], 5), 2.0), (*training_set(rng, [3, 8], 4), 0.5)
    agree(student, reference, "fit_naive_bayes", *calls, part=0)


@pytest.mark.question("fit_naive_bayes", weight=8)
def test_theta(student, reference, rng):
    """theta is the smoothed probability that each pixel is on, in each class"""
    one_pixel = images(rng, 5, 1), np.array([1, 0, 1, 1, 0]), 2
    calls = [
        (*training_set(rng, [2, 5, 3], 5), 1.0),
        (*training_set(rng, [3, 1, 5, 2], 4), 3.0),
        (*one_pixel, 25.0),
    ]
    agree(student, reference, "fit_naive_bayes", *calls, part=1)


@pytest.mark.question("fit_naive_bayes", weight=3)
def test_theta_at_any_strength(student, reference, rng):
    """theta is right for a strength that is fractional, or 0"""
    sample = training_set(rng, [3, 1, 2], 6)
    calls = [(*sample, k) for k in (rng.uniform(0.001, 0.002), rng.uniform(1.2, 1.8), 0.0)]
    agree(student, reference, "fit_naive_bayes", *calls, part=1)


@pytest.mark.question("fit_naive_bayes", weight=2, unchanged=True)
def test_fit_leaves_inputs(student, reference, rng):
    """Fits without changing the images or the labels"""
    agree(student, reference, "fit_naive_bayes", (*training_set(rng, [4, 2, 3], 4), 2.0))


def model(rng, c, d):
    """Unequal priors, and pixel probabilities that keep away from 0 and 1."""
    weights = np.roll(2.0 ** np.arange(c), 1) * rng.uniform(1, 1.2, c)
    return weights / weights.sum(), rng.uniform(0.1, 0.9, (c, d))


@pytest.mark.question("log_joint", weight=4)
def test_log_joint(student, reference, rng):
    """Combines the prior with the evidence of every pixel, on or off"""
    calls = (images(rng, 4, 5), *model(rng, 3, 5)), (images(rng, 6, 3), *model(rng, 2, 3))
    agree(student, reference, "log_joint", *calls)


@pytest.mark.question("log_joint", weight=3)
def test_log_joint_of_any_size(student, reference, rng):
    """Gives a row for each image and a column for each class, whatever their numbers"""
    priors, theta = model(rng, 4, 4)
    theta[0, 0], theta[1, 1] = 0.004, 0.996
    blank_and_full = np.vstack([np.zeros(4), np.ones(4), images(rng, 2, 4)])
    calls = [
        (blank_and_full, priors, theta),
        (images(rng, 1, 6), *model(rng, 3, 6)),
        (images(rng, 3, 1), *model(rng, 2, 1)),
    ]
    agree(student, reference, "log_joint", *calls)


@pytest.mark.question("log_joint", unchanged=True)
def test_log_joint_leaves_inputs(student, reference, rng):
    """Scores without changing the images or the model"""
    agree(student, reference, "log_joint", (images(rng, 3, 4), *model(rng, 2, 4)))


@pytest.mark.question("log_joint", stable=True)
def test_thousands_of_pixels(student, reference, rng):
    """Stays accurate for thousands of pixels"""
    agree(student, reference, "log_joint", (images(rng, 1, 2000), *model(rng, 2, 2000)))


@pytest.mark.question("log_joint", stable=True)
def test_certain_pixels(student, reference, rng):
    """Where theta holds 0 or 1, gives -inf for the impossible and the right value for the rest"""
    priors, theta = model(rng, 4, 3)
    theta[0, 0], theta[1, 1], theta[2, :2] = 0, 1, (1, 0)
    X = np.array([[0.0, 0, 1], [0, 1, 0], [1, 0, 0], [1, 1, 1], [1, 0, 1]])
    # In the second call, an image with both pixels off is impossible in every class.
    calls = (X, priors, theta), (X[:, :2], np.array([0.3, 0.7]), theta[1:3, :2])
    agree(student, reference, "log_joint", *calls)


def clear_cases(reference, rng, c, d):
    """A model, and images on which its best class leads clearly. Each class wins at least once."""
    priors, theta = model(rng, c, d)
    theta[:, :c] = np.where(np.eye(c), 0.9, 0.1)
    theta[:, c:] = rng.uniform(0.4, 0.6, (c, d - c))
    X = np.vstack([np.eye(c, d)[::-1], images(rng, 12, d)])
    scores = np.sort(reference.log_joint(X, priors, theta))
    return X[scores[:, -1] - scores[:, -2] > 0.01], priors, theta


@pytest.mark.question("predict_naive_bayes", weight=3)
def test_most_probable_class(student, reference, rng):
    """Predicts the most probable class of each image"""
    X, priors, theta = clear_cases(reference, rng, 4, 5)
    calls = (X, priors, theta), (X[:1], priors, theta), clear_cases(reference, rng, 2, 3)
    agree(student, reference, "predict_naive_bayes", *calls)


@pytest.mark.question("predict_naive_bayes", weight=2)
def test_close_calls(student, reference, rng):
    """Weighs the priors against the pixels, however close the call"""
    theta = np.array([[0.7, 0.2, 0.4], [0.4, 0.6, 0.3]]) + rng.uniform(-0.03, 0.03, (2, 3))
    X = np.array([[1.0, 0, 1], [0, 1, 0], [1, 1, 0]])
    likelihoods = np.where(X[0] == 1, theta, 1 - theta).prod(axis=1)
    # The priors all but cancel the first image's evidence, so any wrong weighting flips one call.
    for lead in (0.998, 1.002):
        priors = np.array([lead, 1]) / likelihoods
        agree(student, reference, "predict_naive_bayes", (X, priors / priors.sum(), theta))


@pytest.mark.question("predict_naive_bayes", weight=2)
def test_tied_classes(student, reference, rng):
    """Takes the lowest index when classes tie"""
    # Twin classes with two pixels tie exactly, in whatever order their terms are added.
    twins = np.array([[0.8, 0.3], [0.2, 0.7]]) + rng.uniform(-0.05, 0.05, (2, 2))
    X = np.array([[0.0, 1], [1, 0], [0, 1]])
    call = X, np.array([0.125, 0.375, 0.125, 0.375]), twins[[0, 1, 0, 1]]
    # The same two factors, with the roles of prior and pixel exchanged, tie exactly too.
    unequal = np.array([[0.0]]), np.array([0.25, 0.75]), np.array([[0.25], [0.75]])
    agree(student, reference, "predict_naive_bayes", call, unequal)


@pytest.mark.question("predict_naive_bayes", unchanged=True)
def test_prediction_leaves_inputs(student, reference, rng):
    """Predicts without changing the images or the model"""
    agree(student, reference, "predict_naive_bayes", clear_cases(reference, rng, 3, 4))


# Training and validation images, as pixels:label. Other ways of fitting or scoring a model choose
# other strengths on these, and no prediction is a close call at the strengths that are tried.
SPLITS = [
    (
        "1100:0 1100:0 1110:0 0100:2 0100:0 0101:2 1010:0 0110:1 0100:2 0010:1",
        "0100:2 0101:2 0101:2 0110:0 0110:1 0000:2 0110:2 0110:0",
    ),
    (
        "0100:2 1000:1 0000:1 0000:0 0100:2 0101:2 0100:0 0100:2 1010:0 1100:2",
        "1100:1 0110:0 1101:2 1000:0 1000:0 0101:2 1100:2 0101:2",
    ),
    (
        "0111:1 1111:1 1111:1 1001:0 1111:0 0111:2 1110:1 1111:1 1001:0 0011:2",
        "0111:2 0001:0 1101:0 1111:0 1110:1 0100:0 0111:1 1100:0",
    ),
    (
        "0111:0 1111:0 1001:1 1011:2 1010:1 0110:0 1110:0 1001:1 1111:0 1000:1",
        "1100:0 1110:0 1000:1 0111:0 1111:0 1101:0 0011:1",
    ),
    (
        "1101:2 1101:2 1001:2 0011:0 0101:0 1101:2 1000:1 1101:2 1111:0 1111:0",
        "1010:1 1111:2 1111:2 1000:1 0101:0 0101:0 0000:1 1101:2",
    ),
    (
        "1100:0 1001:0 1110:2 1110:2 1010:0 1110:2 1001:0 1110:1 1110:2 1110:2",
        "1100:1 1000:0 1100:0 1000:0 1000:0 0100:2 1100:0 1100:0",
    ),
    (
        "0111:2 1011:1 1111:1 0101:0 1011:2 0101:0 0111:0 0111:0 1110:2 0101:0",
        "1011:2 1011:2 1000:2 0010:2 1111:0 0010:2 0111:1 1111:1",
    ),
    (
        "0101:0 0010:2 1001:2 0111:1 0011:1 0010:0 1010:0 1001:2 1010:0 0011:0",
        "0011:0 0010:1 0011:0 0010:0 0011:0 1011:2 0011:1 0110:0",
    ),
    ("100:0 101:0 011:1 010:1 010:1", "100:1 011:0 010:0"),
    # Class 2 is missing from the validation labels.
    ("000:2 001:2 001:2 100:2 101:0 101:0 100:1 101:0", "101:0 101:0 100:0 110:1 001:0"),
    # So many validation images that the best strength leads by less than 1%.
    ("10:0 01:1 01:1 01:1 01:1 01:1 01:1 01:1", "10:1 " + "01:1 " * 120 + "10:1 10:0 01:0"),
]


def split(rng, number):
    """One of SPLITS with its images and pixels shuffled, which keeps every accuracy."""
    train, val = (
        rng.permutation(np.array([list(row.replace(":", "")) for row in text.split()], int))
        for text in SPLITS[number]
    )
    pixels = rng.permutation(train.shape[1] - 1)
    n_classes = int(train[:, -1].max()) + 1
    return train[:, pixels] * 1.0, train[:, -1], val[:, pixels] * 1.0, val[:, -1], n_classes


@pytest.mark.question("tune_smoothing", weight=5)
def test_best_validation_accuracy(student, reference, rng):
    """Chooses the strength with the best accuracy on the validation set"""
    calls = [
        (*split(rng, 0), [0.05, 0.8, 1.5]),
        (*split(rng, 10), [0.3, 40.0]),
        (*split(rng, 1), [0.3, 1.5, 2.5, 6.0, 15.0]),
        (*split(rng, 2), [0.05, 0.3, 40.0]),
    ]
    agree(student, reference, "tune_smoothing", *calls)


@pytest.mark.question("tune_smoothing", weight=5)
def test_any_candidates(student, reference, rng):
    """Chooses among the listed strengths, in whatever order they come"""
    calls = [
        (*split(rng, 3), [6.0, 0.05, 0.3, 2.5]),
        (*split(rng, 4), [1.5, 6.0, 15.0, 0.05]),
        (*split(rng, 6), [1.5, 0.3, 6.0, 0.05, 2.5]),
        (*split(rng, 9), [1.5, 3.0, 0.5, 20.0]),
        (*split(rng, 0), [0.8]),
    ]
    agree(student, reference, "tune_smoothing", *calls)


@pytest.mark.question("tune_smoothing", weight=3)
def test_tied_strengths(student, reference, rng):
    """Takes the smallest of the strengths that share the best accuracy"""
    calls = (*split(rng, 7), [15.0, 40.0, 0.8, 0.05, 2.5]), (*split(rng, 8), [0.8, 0.3, 1.5])
    # Every prediction is wrong, so all the strengths tie at an accuracy of 0.
    X, y = np.eye(2).repeat(2, axis=0), np.array([0, 0, 1, 1])
    agree(student, reference, "tune_smoothing", *calls, (X, y, X, 1 - y, 2, [4.0, 2.5, 3.0]))


@pytest.mark.question("tune_smoothing", unchanged=True)
def test_tuning_leaves_inputs(student, reference, rng):
    """Chooses without changing the data or the list of strengths"""
    calls = (*split(rng, 5), [0.8, 0.3, 1.5, 6.0]), (*split(rng, 1), [6.0, 2.5, 0.3])
    agree(student, reference, "tune_smoothing", *calls)


def two_classes(rng):
    """Models of several sizes, in which each class is the commoner one at least once."""
    priors, theta = model(rng, 2, 5)
    theta[0, 0], theta[1, 1] = 0.004, 0.996
    return (priors[::-1], theta), model(rng, 2, 2), model(rng, 2, 1)


@pytest.mark.question("naive_bayes_weights", weight=6)
def test_weights(student, reference, rng):
    """Each weight is the change in the log-odds when its pixel turns on"""
    agree(student, reference, "naive_bayes_weights", *two_classes(rng), part=0)


@pytest.mark.question("naive_bayes_weights", weight=6)
def test_bias(student, reference, rng):
    """The bias is the log-odds of the blank image"""
    agree(student, reference, "naive_bayes_weights", *two_classes(rng), part=1)


@pytest.mark.question("naive_bayes_weights", weight=2, unchanged=True)
def test_weights_leave_model(student, reference, rng):
    """Finds the weights and the bias without changing the model"""
    agree(student, reference, "naive_bayes_weights", model(rng, 2, 4))


# 700 images from the training set of Optical Recognition of Handwritten Digits: Alpaydin and Kaynak
# (1998), UCI Machine Learning Repository, CC BY 4.0. The kit has only its test set, which other
# people wrote. Every step measures the same scans under every seed, so the steps cannot disagree.
UNSEEN = np.loadtxt(Path(__file__).with_name("unseen_digits.csv.gz"), delimiter=",")
SCANS, DIGITS = data.scanned(UNSEEN[:, :-1], seed=2), UNSEEN[:, -1].astype(int)


def reaches(student, percent):
    right = read_rightly(as_features(student.digit_features(SCANS.copy()), len(SCANS)), DIGITS)
    return 100 * right.sum() >= percent * len(right)


@pytest.mark.question("digit_features")
def test_features_first_step(student):
    """Reaches an accuracy of 35% on the hidden scans"""
    assert reaches(student, STEPS[0])


@pytest.mark.question("digit_features")
def test_features_second_step(student):
    """Reaches an accuracy of 55% on the hidden scans"""
    assert reaches(student, STEPS[1])


@pytest.mark.question("digit_features")
def test_features_last_step(student):
    """Reaches an accuracy of 75% on the hidden scans"""
    assert reaches(student, STEPS[2])
