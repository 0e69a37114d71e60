import math

import numpy as np
import scipy.linalg
from scipy.special import logsumexp, softmax

from autograder.course.declare import alternative

from .solution import bayes_decision, class_posteriors, fit_gaussian, gaussian_logpdf


@alternative("gaussian_formula")
def standard_score():
    return "1 / (sigma * sqrt(2*pi)) * e^(-0.5 * ((x - mu) / sigma)^2)"


@alternative("gaussian_formula")
def variance_under_root():
    return "(2*pi*sigma**2)**(-1/2) * exp(-(mu - x)*(mu - x) / 2 / sigma / sigma)"


@alternative("gaussian_formula")
def one_exponential():
    return "exp((2*x*mu - x^2 - mu^2) / (2*sigma^2) - ln(sigma) - log(2*pi) / 2)"


@alternative("gaussian_pdf")
def recursive_lists(x, mean, var):
    def at(value):
        if np.ndim(value):
            return [at(item) for item in value]
        return math.exp(-((value - mean) ** 2) / (2 * var)) / math.sqrt(math.tau * var)

    return at(x)


@alternative("gaussian_pdf")
def through_logarithm(x, mean, var):
    return np.exp(-0.5 * (np.log(2 * np.pi * var) + np.square(x - mean) / var))


@alternative("gaussian_pdf")
def always_an_array(x, mean, var):
    z = (np.atleast_1d(x) - mean) / var**0.5
    return np.e ** (-z * z / 2) / (2 * np.pi * var) ** 0.5


@alternative("gaussian_pdf")
def vectorised_scalar(x, mean, var):
    sigma = math.sqrt(var)
    bell = np.vectorize(lambda value: math.exp(-0.5 * ((value - mean) / sigma) ** 2))
    return bell(x) / (sigma * math.sqrt(2 * math.pi))


@alternative("gaussian_logpdf")
def cholesky_factor(X, mean, cov):
    lower = scipy.linalg.cholesky(cov, lower=True)
    z = scipy.linalg.solve_triangular(lower, (X - mean).T, lower=True)
    return -(z**2).sum(axis=0) / 2 - np.log(np.sqrt(2 * np.pi) * np.diag(lower)).sum()


@alternative("gaussian_logpdf")
def eigenvalues_as_column(X, mean, cov):
    variances, axes = np.linalg.eigh(cov)
    terms = ((X - mean) @ axes) ** 2 / variances + np.log(2 * np.pi * variances)
    return -0.5 * terms.sum(axis=1, keepdims=True)


@alternative("gaussian_logpdf")
def loops_and_lists(X, mean, cov):
    d, inverse, result = len(mean), np.linalg.pinv(cov), []
    for row in X:
        total = np.linalg.slogdet(2 * math.pi * cov)[1]
        for j in range(d):
            for k in range(d):
                total += (row[j] - mean[j]) * inverse[j][k] * (row[k] - mean[k])
        result.append(-total / 2)
    return result


@alternative("gaussian_logpdf")
def expanded_square(X, mean, cov):
    P = np.linalg.inv(cov)
    quadratic = np.diag(X @ P @ X.T) - 2 * X @ P @ mean + mean @ P @ mean
    return (np.linalg.slogdet(P)[1] - quadratic - X.shape[1] * np.log(2 * np.pi)) / 2


@alternative("fit_gaussian")
def np_cov(X):
    return np.mean(X, axis=0), np.atleast_2d(np.cov(X, rowvar=False, bias=True))


@alternative("fit_gaussian")
def mean_as_row(X):
    mean = X.mean(axis=0, keepdims=True)
    return mean, (X - mean).T @ (X - mean) / len(X)


@alternative("fit_gaussian")
def loops_and_lists(X):
    n, d = X.shape
    mean = [sum(row[j] for row in X) / n for j in range(d)]
    cov = [[0.0] * d for _ in range(d)]
    for row in X:
        for j in range(d):
            for k in range(d):
                cov[j][k] += (row[j] - mean[j]) * (row[k] - mean[k]) / n
    return [mean, cov]


@alternative("fit_gaussian")
def second_moment(X):
    mean = X.sum(axis=0) / len(X)
    return mean, np.einsum("ij,ik->jk", X, X) / len(X) - np.outer(mean, mean)


@alternative("fit_gaussian")
def column_mean(X):
    mean = X.T.mean(axis=1, keepdims=True)
    return mean, (X.T - mean) @ (X.T - mean).T / len(X)


def log_joints(X, priors, means, covs):
    classes = zip(priors, means, covs)
    return np.array([math.log(p) + gaussian_logpdf(X, mean, cov) for p, mean, cov in classes]).T


@alternative("class_posteriors")
def scipy_softmax(X, priors, means, covs):
    return softmax(log_joints(X, priors, means, covs), axis=1)


@alternative("class_posteriors")
def log_evidence(X, priors, means, covs):
    scores = log_joints(X, priors, means, covs)
    return np.exp(scores - logsumexp(scores, axis=1)[:, None])


@alternative("class_posteriors")
def pairwise_ratios(X, priors, means, covs):
    scores = log_joints(X, priors, means, covs)
    return 1 / np.exp(scores[:, None, :] - scores[:, :, None]).sum(axis=2)


@alternative("class_posteriors")
def loops_and_lists(X, priors, means, covs):
    table = []
    for x in X:
        scores = []
        for p, mean, cov in zip(priors, means, covs):
            distance = (x - mean) @ np.linalg.inv(cov) @ (x - mean)
            scores.append(math.log(p) - (distance + math.log(np.linalg.det(cov))) / 2)
        weights = [math.exp(score - max(scores)) for score in scores]
        table.append([weight / sum(weights) for weight in weights])
    return table


@alternative("zero_one_risk")
def both_outcomes():
    return "0*p + 1*(1 - p)"


@alternative("zero_one_risk")
def reordered():
    return "-p + 1.0"


@alternative("decision_threshold")
def cost_ratio():
    return "1 / (1 + c_fn/c_fp)"


@alternative("decision_threshold")
def complement():
    return "1 - c_fn * (c_fn + c_fp)^-1"


@alternative("decision_threshold")
def through_log_odds():
    return "1 / (1 + exp(ln(c_fn) - ln(c_fp)))"


@alternative("bayes_decision")
def loops_and_lists(posteriors, loss):
    classes, decisions = range(len(loss)), []
    for row in posteriors:
        risks = [sum(row[i] * loss[i][j] for i in classes) for j in classes]
        decisions.append(risks.index(min(risks)))
    return decisions


@alternative("bayes_decision")
def float_column(posteriors, loss):
    return np.einsum("ni,ij->nj", posteriors, loss).argmin(axis=1)[:, None].astype(float)


@alternative("bayes_decision")
def greatest_gain(posteriors, loss):
    return np.argmax(posteriors @ (loss.max() - loss), axis=1)


@alternative("bayes_decision")
def bool_for_two_classes(posteriors, loss):
    risks = (posteriors[:, :, None] * loss).sum(axis=1)
    if len(loss) == 2:
        return risks[:, 1] < risks[:, 0]
    return np.isclose(risks, risks.min(axis=1, keepdims=True)).argmax(axis=1)


@alternative("GaussianClassifier")
class lists_and_a_loss_matrix:
    def __init__(self):
        self.classes = None

    def fit(self, X, y):
        self.classes, self.priors, self.means, self.covs = sorted(set(y)), [], [], []
        for label in self.classes:
            mean, cov = fit_gaussian(X[y == label])
            self.priors.append(np.mean(y == label))
            self.means.append(mean)
            self.covs.append(cov)
        return self

    def predict_proba(self, X):
        return class_posteriors(X, *map(np.array, (self.priors, self.means, self.covs)))

    def predict(self, X):
        loss = 1 - np.eye(len(self.classes))
        return [self.classes[k] for k in bayes_decision(self.predict_proba(X), loss)]


@alternative("GaussianClassifier")
class a_dict_of_classes:
    def fit(self, X, y):
        self.models = {k: (np.mean(y == k), *fit_gaussian(X[y == k])) for k in np.unique(y)}
        return self

    def scores(self, X):
        return np.array([np.log(p) + gaussian_logpdf(X, *fit) for p, *fit in self.models.values()])

    def predict_proba(self, X):
        return softmax(self.scores(X), axis=0).T.tolist()

    def predict(self, X):
        return np.array(list(self.models), dtype=float)[self.scores(X).argmax(axis=0), None]


@alternative("GaussianClassifier")
class works_when_asked:
    def fit(self, X, y, verbose=True):
        self.X = X.copy()
        self.classes_, self.codes = np.unique(y, return_inverse=True)
        print("Fitted", len(self.classes_), "classes")
        return self

    def predict_proba(self, X):
        groups = [self.X[self.codes == k] for k in range(len(self.classes_))]
        means = np.array([group.mean(axis=0) for group in groups])
        covs = np.array([np.atleast_2d(np.cov(group.T, bias=True)) for group in groups])
        return class_posteriors(X, np.bincount(self.codes) / len(self.X), means, covs)

    def predict(self, X):
        return self.classes_.take(np.argmax(self.predict_proba(X), axis=1))
