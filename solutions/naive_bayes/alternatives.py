"""Right answers in other styles."""

import math

import numpy as np
from scipy.special import logit, softmax, xlog1py, xlogy

from autograder.course.declare import alternative

from .solution import fit_naive_bayes, laplace, log_joint, predict_naive_bayes


@alternative("laplace_formula")
def two_fractions():
    return "c / (v*k + n) + k / (v*k + n)"


@alternative("laplace_formula")
def blend_with_uniform():
    return "n / (n + k*v) * (c / n) + (1 - n / (n + k*v)) * v^-1"


@alternative("laplace")
def normalised_copy(counts, k):
    smoothed = counts.copy()
    smoothed += k
    smoothed /= smoothed.sum()
    return smoothed


@alternative("laplace")
def list_from_loop(counts, k=1):
    return [(count + k) / (sum(counts) + k * len(counts)) for count in counts]


@alternative("laplace")
def column_from_softmax(counts, k):
    return softmax(np.log(counts + k))[:, None]


@alternative("fit_naive_bayes")
def laplace_for_each_pixel(X, y, n_classes, k):
    priors, theta = [], []
    for label in range(n_classes):
        rows = [x for x, own in zip(X, y) if own == label]
        priors.append(len(rows) / len(X))
        times_on = [sum(pixel) for pixel in zip(*rows)]
        theta.append([laplace(np.array([len(rows) - on, on]), k)[1] for on in times_on])
    return [priors, theta]


@alternative("fit_naive_bayes")
def table_of_counts(X, y, n_classes, k):
    counts = np.full((n_classes, X.shape[1], 2), float(k))
    np.add.at(counts, (y[:, None], np.arange(X.shape[1]), X.astype(int)), 1)
    return np.bincount(y)[:, None] / y.size, counts[..., 1] / counts.sum(axis=2)


@alternative("fit_naive_bayes")
def masks_and_means(X, y, n_classes, k):
    groups = [X[y == label] for label in np.unique(y)]
    theta = np.vstack([(len(g) * g.mean(axis=0) + k) / (len(g) + k + k) for g in groups])
    return tuple(len(group) / len(X) for group in groups), theta


@alternative("log_joint")
def nested_loops(X, priors, theta):
    def log(p):
        return math.log(p) if p > 0 else -math.inf

    return [
        [
            log(prior) + sum(log(p if on else 1 - p) for on, p in zip(x, row))
            for prior, row in zip(priors, theta)
        ]
        for x in X
    ]


@alternative("log_joint")
def special_functions(X, priors, theta):
    pixels = X[:, None, :]
    return (xlogy(pixels, theta) + xlog1py(1 - pixels, -theta)).sum(axis=-1) + np.log(priors)


@alternative("log_joint")
def products_and_vetoes(X, priors, theta):
    on, off = np.log(np.where(theta > 0, theta, 1)), np.log(np.where(theta < 1, 1 - theta, 1))
    scores = X @ on.T + (1 - X) @ off.T + np.log(priors)
    scores[X @ (theta == 0).T + (1 - X) @ (theta == 1).T > 0] = -np.inf
    return scores


@alternative("log_joint")
def powers_as_switches(X, priors, theta):
    columns = [np.log(row**X * (1 - row) ** (1 - X)).sum(axis=1) for row in theta]
    return np.column_stack(columns) + np.log(priors)


@alternative("predict_naive_bayes")
def products_in_loops(X, priors, theta):
    labels = []
    for x in X:
        joints = [
            prior * math.prod(p if on else 1 - p for on, p in zip(x, row))
            for prior, row in zip(priors, theta)
        ]
        labels.append(joints.index(max(joints)))
    return labels


@alternative("predict_naive_bayes")
def float_column_from_posterior(X, priors, theta):
    return softmax(log_joint(X, priors, theta), axis=1).argmax(axis=1)[:, None].astype(float)


@alternative("predict_naive_bayes")
def linear_scores(X, priors, theta):
    return (X @ logit(theta).T + np.log1p(-theta).sum(axis=1) + np.log(priors)).argmax(axis=1)


@alternative("tune_smoothing")
def running_best(X_train, y_train, X_val, y_val, n_classes, ks):
    best, most = None, -1
    for k in ks:
        priors, theta = fit_naive_bayes(X_train, y_train, n_classes, k)
        right = sum(int(a == b) for a, b in zip(predict_naive_bayes(X_val, priors, theta), y_val))
        if right > most or (right == most and k < best):
            best, most = k, right
    return best


@alternative("tune_smoothing")
def fewest_errors(X_train, y_train, X_val, y_val, n_classes, ks):
    def errors(k):
        scores = log_joint(X_val, *fit_naive_bayes(X_train, y_train, n_classes, k))
        return np.count_nonzero(scores.argmax(axis=1) - y_val)

    return min((errors(k), k) for k in ks)[1]


@alternative("tune_smoothing")
def smallest_of_the_best(X_train, y_train, X_val, y_val, n_classes, ks):
    models = [fit_naive_bayes(X_train, y_train, n_classes, k) for k in ks]
    accuracy = np.array([np.mean(predict_naive_bayes(X_val, *m) == y_val) for m in models])
    return np.array(ks)[accuracy == accuracy.max()].min(keepdims=True)


@alternative("naive_bayes_weights")
def difference_of_logits(priors, theta):
    b = logit(priors[1]) + np.log1p(-theta[1]).sum() - np.log1p(-theta[0]).sum()
    return (logit(theta[1]) - logit(theta[0]))[:, None], np.array([b])


@alternative("naive_bayes_weights")
def lists_and_math(priors, theta):
    w, b = [], math.log(priors[1]) - math.log(priors[0])
    for p0, p1 in zip(*theta):
        w.append(math.log(p1 * (1 - p0) / (p0 * (1 - p1))))
        b += math.log((1 - p1) / (1 - p0))
    return [w, b]


@alternative("naive_bayes_weights")
def probed_with_images(priors, theta):
    d = theta.shape[1]
    scores = log_joint(np.vstack([np.zeros(d), np.eye(d)]), priors, theta)
    log_odds = scores[:, 1] - scores[:, 0]
    return log_odds[1:] - log_odds[0], log_odds[0]


@alternative("digit_features")
def rolled_to_the_middle(scans):
    features = []
    for scan in scans:
        ink = scan >= 4
        rows, columns = np.nonzero(ink)
        shift = round(5.5 - rows.mean()), round(5.5 - columns.mean())
        features.append(np.roll(ink, shift, axis=(0, 1)).ravel().astype(int))
    return features


@alternative("digit_features")
def cropped_and_stretched(scans):
    features = np.zeros((len(scans), 64))
    for i, scan in enumerate(scans):
        ink = scan > scan.max() / 2
        rows, columns = (at.min() + np.ptp(at) * np.arange(8) / 7 for at in np.nonzero(ink))
        features[i] = ink[rows.round().astype(int)][:, columns.round().astype(int)].ravel()
    return features


@alternative("digit_features")
def middle_of_the_box_at_two_levels(scans):
    scans /= scans.max(axis=(1, 2), keepdims=True)
    for scan in scans:
        shift = [5 - (at.min() + at.max()) // 2 for at in np.nonzero(scan > 0.5)]
        scan[:] = np.roll(scan, shift, axis=(0, 1))
    return np.hstack([scans.reshape(len(scans), -1) > level for level in (0.35, 0.7)])
