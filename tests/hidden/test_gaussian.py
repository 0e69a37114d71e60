import numpy as np
import pytest

from classkit.compare import as_parts, assert_matches
from classkit.formula import evaluate


def compare(student_answer, reference_answer, *arguments):
    assert_matches(student_answer(*arguments), reference_answer(*arguments))


def signed(rng, low, high, size=None):
    """Numbers of either sign that keep away from 0."""
    return rng.uniform(low, high, size) * rng.choice([-1.0, 1.0], size)


def covariance(rng, d, scale=1.0):
    """Unequal variances, and correlations of both signs that keep it well conditioned."""
    shared = signed(rng, 0.6, 0.85, d)
    shared[:3] = np.abs(shared[:3]) * [1, -1, 1][:d]
    correlation = np.outer(shared, shared)
    np.fill_diagonal(correlation, 1)
    deviations = scale * rng.permutation(np.linspace(1.3, 2.1, d)) * rng.uniform(0.95, 1.05, d)
    return correlation * np.outer(deviations, deviations)


def points(rng, n, mean, cov, low=0.3, high=2.5):
    """Points whose Mahalanobis distances from the mean run from low to high."""
    directions = rng.normal(size=(n, len(mean)))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    distances = rng.permutation(np.linspace(high, low, n))[:, None]
    return mean + distances * directions @ np.linalg.cholesky(cov).T


def gaussian(rng, n, d, scale=1.0, **distances):
    mean, cov = scale * signed(rng, 1, 3, d), covariance(rng, d, scale)
    return points(rng, n, mean, cov, **distances), mean, cov


def sample(rng, n, d, scale=1.0):
    return gaussian(rng, n, d, scale)[0]


def classes(rng, n, d, priors):
    """Classes that overlap, so that no posterior is all but 0 or 1."""
    c = len(priors)
    centre = signed(rng, 1, 3, d)
    means = points(rng, c, centre, np.eye(d), low=0.6, high=1.5)
    covs = np.array([covariance(rng, d, scale) for scale in rng.permutation(np.linspace(1, 2, c))])
    priors = np.array(priors) * rng.uniform(0.9, 1.1, c)
    return points(rng, n, centre, np.eye(d), high=3), priors / priors.sum(), means, covs


def clear_posteriors(rng, loss, each=4):
    """For each decision, posteriors from its closest calls to its clearest. None is near a tie."""
    c = len(loss)
    pool = np.vstack([rng.dirichlet(np.full(c, 0.7), 300), np.eye(c)])
    risks = pool @ loss
    best, second = np.sort(risks)[:, :2].T
    margins, decisions = second - best, risks.argmin(axis=1)
    order = [i for i in np.argsort(margins) if margins[i] > 1e-3 * loss.max()]
    rows = []
    for decision in range(c):
        own = [i for i in order if decisions[i] == decision]
        rows += own[:each] + own[each :: max(1, len(own) // each)] + own[-1:]
    return pool[rng.permutation(rows)]


def lopsided_loss(rng, c):
    """Right decisions are free, and each error costs far more or less than its opposite."""
    loss = np.triu(rng.uniform(0.6, 1.9, (c, c)), 1) + np.tril(rng.uniform(3.1, 6.9, (c, c)), -1)
    order = rng.permutation(c)
    return loss[order][:, order]


@pytest.mark.question("gaussian_formula")
def test_gaussian_formula(student, reference, rng):
    """The formula is the density for any point, mean and standard deviation"""
    mu, sigma = rng.permutation(np.linspace(-3, 3, 24)), np.geomspace(0.3, 4, 24)
    at = {"x": mu + sigma * rng.uniform(-3, 3, 24), "mu": mu, "sigma": sigma}
    assert_matches(
        evaluate(student.gaussian_formula, **at), evaluate(reference.gaussian_formula, **at)
    )


@pytest.mark.question("gaussian_pdf", weight=2)
def test_pdf_unit_variance(student, reference, rng):
    """Gives the density when the variance is 1"""
    for mean in (0.0, rng.uniform(1, 3)):
        compare(
            student.gaussian_pdf, reference.gaussian_pdf, mean + signed(rng, 0.2, 3, 5), mean, 1.0
        )


@pytest.mark.question("gaussian_pdf", weight=2)
def test_pdf_of_a_float(student, reference, rng):
    """Gives the density of a single float, for any mean and variance"""
    for mean, var, z in [(rng.uniform(1, 3), 6.3, -1.4), (rng.uniform(-3, -1), 0.04, 0.6)]:
        compare(student.gaussian_pdf, reference.gaussian_pdf, mean + z * var**0.5, mean, var)


@pytest.mark.question("gaussian_pdf", weight=4)
def test_pdf_wide_and_narrow(student, reference, rng):
    """Gives the density of wide and narrow bells, from the peak to the tails"""
    z = np.array([1.7, -0.4, 0.0, 5.2, -3.1, 0.8, -4.4, 0.8])
    for mean, var in [(-2.0, 0.0006), (0.0, 0.6), (190.0, 130.0)]:
        mean, var = mean * rng.uniform(0.8, 1.2), var * rng.uniform(0.8, 1.2)
        compare(student.gaussian_pdf, reference.gaussian_pdf, mean + z * var**0.5, mean, var)


@pytest.mark.question("gaussian_pdf", weight=2, unchanged=True)
def test_pdf_keeps_the_shape(student, reference, rng):
    """Keeps the shape of any array, and leaves the array unchanged"""
    for shape in [(3, 3), (1, 4), (2, 3, 4)]:
        x, mean, var = rng.uniform(-3, 4, shape), rng.uniform(0.5, 1.5), rng.uniform(2, 3)
        compare(student.gaussian_pdf, reference.gaussian_pdf, x, mean, var)


@pytest.mark.question("gaussian_logpdf", weight=1)
def test_logpdf_independent_features(student, reference, rng):
    """Gives the log-density of independent features"""
    X, mean, cov = gaussian(rng, 5, 2)
    compare(student.gaussian_logpdf, reference.gaussian_logpdf, X, mean, np.diag(np.diag(cov)))


@pytest.mark.question("gaussian_logpdf", weight=3)
def test_logpdf_correlated_features(student, reference, rng):
    """Gives the log-density of correlated features, whether their spread is wide or narrow"""
    for arguments in [gaussian(rng, 6, 2, high=4), gaussian(rng, 4, 2, scale=0.06)]:
        compare(student.gaussian_logpdf, reference.gaussian_logpdf, *arguments)


@pytest.mark.question("gaussian_logpdf", weight=2)
def test_logpdf_any_dimension(student, reference, rng):
    """Works for one feature and for many"""
    for arguments in [gaussian(rng, 4, 1), gaussian(rng, 35, 3), gaussian(rng, 3, 6, scale=0.15)]:
        compare(student.gaussian_logpdf, reference.gaussian_logpdf, *arguments)


@pytest.mark.question("gaussian_logpdf", weight=2, unchanged=True)
def test_logpdf_any_number_of_rows(student, reference, rng):
    """Gives one value for each row, however few, and leaves the arguments unchanged"""
    for n, d in [(1, 2), (3, 3)]:
        compare(student.gaussian_logpdf, reference.gaussian_logpdf, *gaussian(rng, n, d))


@pytest.mark.question("gaussian_logpdf", weight=1, stable=True)
def test_logpdf_far_tails(student, reference, rng):
    """Stays accurate far into the tails"""
    X, mean, cov = gaussian(rng, 4, 2, low=1, high=1)
    X = mean + np.array([[45], [1], [200], [2000]]) * (X - mean)
    compare(student.gaussian_logpdf, reference.gaussian_logpdf, X, mean, cov)


@pytest.mark.question("gaussian_logpdf", weight=1, stable=True)
def test_logpdf_tiny_determinant(student, reference, rng):
    """Stays accurate when the determinant underflows"""
    # Narrow enough that the determinant's square root underflows too.
    arguments = gaussian(rng, 2, 70, scale=1e-5, low=4, high=9)
    compare(student.gaussian_logpdf, reference.gaussian_logpdf, *arguments)


@pytest.mark.question("fit_gaussian", weight=2)
def test_fit_mean(student, reference, rng):
    """The mean is the average of the rows"""
    X = sample(rng, 7, 3)
    assert_matches(as_parts(student.fit_gaussian(X), 2)[0], reference.fit_gaussian(X)[0])


@pytest.mark.question("fit_gaussian", weight=4)
def test_fit_covariance(student, reference, rng):
    """The covariance is the maximum-likelihood one"""
    for X in [sample(rng, 5, 2) + np.array([40, -15]), sample(rng, 45, 4, scale=0.1)]:
        assert_matches(as_parts(student.fit_gaussian(X), 2)[1], reference.fit_gaussian(X)[1])


@pytest.mark.question("fit_gaussian", weight=2)
def test_fit_one_feature(student, reference, rng):
    """With one feature, the mean is still a vector and the covariance a matrix"""
    compare(student.fit_gaussian, reference.fit_gaussian, sample(rng, 6, 1))


@pytest.mark.question("fit_gaussian", weight=2, unchanged=True)
def test_fit_singular_data(student, reference, rng):
    """Fits few rows, repeated rows and a constant feature, and leaves X unchanged"""
    repeated = sample(rng, 4, 3)[[0, 1, 2, 1, 3, 1]]
    repeated[:, 1] = 2.5
    for X in [sample(rng, 3, 3), sample(rng, 2, 5), repeated]:
        compare(student.fit_gaussian, reference.fit_gaussian, X)


@pytest.mark.question("class_posteriors", weight=1)
def test_posteriors_equal_priors(student, reference, rng):
    """With equal priors, the posteriors follow the classes' densities"""
    X, _, means, covs = classes(rng, 5, 2, [1, 1])
    compare(student.class_posteriors, reference.class_posteriors, X, np.full(2, 0.5), means, covs)


@pytest.mark.question("class_posteriors", weight=1)
def test_posteriors_shared_covariance(student, reference, rng):
    """Weighs classes of the same spread by their priors"""
    X, priors, means, covs = classes(rng, 5, 2, [3, 1])
    compare(student.class_posteriors, reference.class_posteriors, X, priors, means, covs[[0, 0]])


@pytest.mark.question("class_posteriors", weight=4)
def test_posteriors_unequal_classes(student, reference, rng):
    """Follows Bayes' rule for several classes, each with its own prior, mean and covariance"""
    X, priors, means, covs = classes(rng, 35, 3, [2, 0.0001, 5, 1, 3])
    for arguments in [classes(rng, 6, 2, [2, 7, 1]), (X / 10, priors, means / 10, covs / 100)]:
        compare(student.class_posteriors, reference.class_posteriors, *arguments)


@pytest.mark.question("class_posteriors", weight=2, unchanged=True)
def test_posteriors_any_sizes(student, reference, rng):
    """Works for any number of rows and features, and leaves the arguments unchanged"""
    for n, d, priors in [(1, 4, [1, 4]), (3, 3, [5, 1, 3]), (4, 1, [1, 6, 3])]:
        compare(student.class_posteriors, reference.class_posteriors, *classes(rng, n, d, priors))


@pytest.mark.question("class_posteriors", weight=2, stable=True)
def test_posteriors_far_points(student, reference, rng):
    """Stays accurate for points far from every class"""
    # Classes 1 and 2 stay evenly matched all along the second axis, so no fallback can guess
    # their posteriors. Class 0 is narrow, and falls behind by more than a float can hold.
    priors, means = np.array([0.2, 0.5, 0.3]), np.array([[0.5, 1.0], [-1.0, 0.0], [1.0, 0.0]])
    covs = np.array([np.diag([0.5, 0.3]), np.diag([1.5, 1.0]), np.diag([2.5, 1.0])])
    X = np.column_stack([rng.uniform(-1.5, 1.5, 5), [50, 0.5, -200, 38.4, -70]])
    turn = np.array([[0.8, -0.6], [0.6, 0.8]])
    arguments = X @ turn, priors, means @ turn, turn.T @ covs @ turn
    compare(student.class_posteriors, reference.class_posteriors, *arguments)
    X, priors, means, covs = classes(rng, 3, 2, [1, 3])
    compare(student.class_posteriors, reference.class_posteriors, X + 300, priors, means, covs)


@pytest.mark.question("zero_one_risk")
def test_zero_one_risk(student, reference, rng):
    """The formula is the expected loss for any posterior"""
    p = np.linspace(0.02, 0.97, 20) + rng.uniform(0, 0.01, 20)
    assert_matches(evaluate(student.zero_one_risk, p=p), evaluate(reference.zero_one_risk, p=p))


@pytest.mark.question("decision_threshold")
def test_decision_threshold(student, reference, rng):
    """The formula is the threshold for any two costs"""
    costs = np.geomspace(0.2, 30, 20)
    at = {"c_fp": costs, "c_fn": rng.permutation(costs) * rng.uniform(0.7, 0.9, 20)}
    assert_matches(
        evaluate(student.decision_threshold, **at), evaluate(reference.decision_threshold, **at)
    )


@pytest.mark.question("bayes_decision", weight=1)
def test_decision_zero_one_loss(student, reference, rng):
    """Makes the best decision under 0/1 loss"""
    loss = 1 - np.eye(3)
    compare(student.bayes_decision, reference.bayes_decision, clear_posteriors(rng, loss), loss)


@pytest.mark.question("bayes_decision", weight=4)
def test_decision_unequal_costs(student, reference, rng):
    """Weighs errors of unequal cost, even when the decision is close"""
    for loss in [lopsided_loss(rng, 3), lopsided_loss(rng, 4) * 2000, lopsided_loss(rng, 5) / 100]:
        compare(student.bayes_decision, reference.bayes_decision, clear_posteriors(rng, loss), loss)
    false_positive, false_negative = rng.uniform(1.2, 1.8), rng.uniform(22, 28)
    q = false_positive / (false_positive + false_negative) + np.array([1e-4, -1e-4, 0.3, -0.03])
    loss = np.array([[0, false_positive], [false_negative, 0]])
    compare(student.bayes_decision, reference.bayes_decision, np.column_stack([1 - q, q]), loss)


@pytest.mark.question("bayes_decision", weight=2)
def test_decision_costly_diagonal(student, reference, rng):
    """Counts the cost of right decisions too"""
    # In the second loss, class 1 is the wrong decision even when it is certain.
    for costs in [[[2.5, 4], [7, 0.5]], [[0.5, 4, 6], [5, 3, 1.5], [7, 0.5, 2]]]:
        loss = costs * rng.uniform(0.95, 1.05, np.shape(costs))
        compare(student.bayes_decision, reference.bayes_decision, clear_posteriors(rng, loss), loss)


@pytest.mark.question("bayes_decision", weight=2)
def test_decision_ties(student, reference, rng):
    """An exact tie goes to the lowest class index"""
    # Eighths and small whole costs add up exactly in any order. The losses are symmetric with
    # free right decisions, so that faults about costs are not charged again here.
    eighths = np.array([(i, j, 8 - i - j) for i in range(9) for j in range(9 - i)]) / 8
    for posteriors, loss in [
        (rng.permutation(eighths), np.array([[0.0, 1, 4], [1, 0, 1], [4, 1, 0]])),
        (np.array([[0.25, 0.75], [0.5, 0.5], [0.75, 0.25]]), 1 - np.eye(2)),
        (np.array([[1, 1, 1, 1], [0, 2, 0, 2], [0, 1, 0, 3], [0, 0, 2, 2]]) / 4, 1 - np.eye(4)),
    ]:
        compare(student.bayes_decision, reference.bayes_decision, posteriors, loss)


@pytest.mark.question("bayes_decision", weight=1, unchanged=True)
def test_decision_any_number_of_rows(student, reference, rng):
    """Gives one decision for each row, however few, and leaves the arguments unchanged"""
    loss = np.array([[0.5, 2, 3], [4, 0.25, 2], [3, 5, 0.75]]) * rng.uniform(0.95, 1.05, (3, 3))
    posteriors = np.array([[0.02, 0.08, 0.9], [0.85, 0.1, 0.05], [0.15, 0.8, 0.05]])
    for rows in [posteriors, posteriors[:1]]:
        compare(student.bayes_decision, reference.bayes_decision, rows, loss)


def labelled(rng, labels, d=2, gap=2.5):
    """Classes of unequal size and spread, the last first; and new points among them."""
    centres = gap * rng.permutation(len(labels))[:, None] + rng.uniform(-0.3, 0.3, (len(labels), d))
    codes = rng.permutation(np.repeat(np.arange(len(labels)), [14, 7, 9][: len(labels)]))
    codes = np.append(len(labels) - 1, codes)
    X = centres[codes] + rng.normal(size=(len(codes), d)) * (1 + 0.3 * codes[:, None])
    new = np.repeat(centres, 4, axis=0) + rng.normal(size=(4 * len(labels), d))
    return X, np.array(labels)[codes], new


def far_apart(rng, labels, d=2):
    """No slip in the estimates changes a prediction here, so it is not charged again."""
    return labelled(rng, labels, d, gap=16)


def fitted(side, X, y):
    """What `fit` returns has a check of its own, so this does not rely on it."""
    model = side.GaussianClassifier()
    model.fit(X, y)
    return model


@pytest.mark.question("GaussianClassifier", weight=3)
def test_classifier_posteriors(student, reference, rng):
    """`predict_proba` gives the posteriors of the fitted classes"""
    X, y, new = labelled(rng, [0, 1, 2])
    compare(fitted(student, X, y).predict_proba, fitted(reference, X, y).predict_proba, new)


@pytest.mark.question("GaussianClassifier", weight=2, unchanged=True)
def test_classifier_predictions(student, reference, rng):
    """`predict` gives the most probable class, and no method changes its arguments"""
    X, y, new = labelled(rng, [0, 1, 2], d=3)
    right = fitted(reference, X, y)
    # Among many points, find some at which it is the priors that decide.
    many = X[rng.integers(len(X), size=1500)] + rng.normal(size=(1500, 3))
    posteriors = right.predict_proba(many)
    by_priors = many[posteriors.argmax(axis=1) != (posteriors / np.bincount(y)).argmax(axis=1)]
    compare(fitted(student, X, y).predict, right.predict, np.vstack([new, by_priors[:20]]))


@pytest.mark.question("GaussianClassifier", weight=2)
def test_classifier_any_labels(student, reference, rng):
    """Takes any whole numbers as labels, in any order"""
    X, y, new = far_apart(rng, [-2, 8, 17], d=1)
    theirs, right = fitted(student, X, y), fitted(reference, X, y)
    assert_matches(theirs.predict_proba(new), right.predict_proba(new), atol=0.01)
    compare(theirs.predict, right.predict, new)


@pytest.mark.question("GaussianClassifier")
def test_fit_returns_the_classifier(student, reference, rng):
    """`predict` can follow `fit` on the same line"""
    X, y, new = far_apart(rng, [0, 1])
    compare(student.GaussianClassifier().fit(X, y).predict, fitted(reference, X, y).predict, new)


@pytest.mark.question("GaussianClassifier", weight=2)
def test_classifiers_are_separate(student, reference, rng):
    """A fit replaces the object's earlier one, and leaves other classifiers alone"""
    X, y, new = far_apart(rng, [0, 1])
    # The earlier fit has a class that the later one lacks, so overwriting by label is not enough.
    model = fitted(student, np.vstack([X, X[:5] + 50]), np.append(1 - y, [2] * 5))
    model.fit(X, y)
    fitted(student, X, 1 - y)
    assert_matches(model.predict_proba(new), fitted(reference, X, y).predict_proba(new), atol=0.01)
