import math

import numpy as np
import scipy.linalg
from scipy.special import expit

from autograder.course.declare import alternative

from .solution import quadratic_discriminant, sigmoid


@alternative("posterior_bayes")
def one_prior():
    return "l1*p1 / (l1*p1 + l0*(1 - p1))"


@alternative("posterior_bayes")
def complement():
    return "1 - p0*l0 / (p1*l1 + p0*l0)"


@alternative("posterior_bayes")
def divided_through():
    return "(1 + (p0/p1) * (l0/l1))^-1"


@alternative("posterior_ratio")
def power():
    return "(r + 1)^(-1)"


@alternative("posterior_ratio")
def complement():
    return "1 - r/(1 + r)"


@alternative("posterior_ratio")
def odds_in_favour():
    return "(1/r) / (1/r + 1)"


@alternative("log_odds")
def four_logarithms():
    return "ln(p1) + ln(l1) - ln(p0) - ln(l0)"


@alternative("log_odds")
def minus_log_ratio():
    return "-log((p0*l0) / (p1*l1))"


@alternative("log_odds")
def one_prior():
    return "log(l1/l0) + log(p1/(1 - p1))"


@alternative("posterior_sigmoid")
def exponential_on_top():
    return "e^f / (e^f + 1)"


@alternative("posterior_sigmoid")
def complement():
    return "1 - 1/(1 + exp(f))"


@alternative("posterior_sigmoid")
def symmetric():
    return "exp(f/2) / (exp(f/2) + exp(-f/2))"


@alternative("posterior_other_class")
def complement():
    return "1 - 1/(1 + e**-f)"


@alternative("posterior_other_class")
def exponential_on_top():
    return "exp(-f) / (1 + exp(-f))"


@alternative("sigmoid_slope")
def expanded():
    return "s - s^2"


@alternative("sigmoid_slope")
def completed_square():
    return "1/4 - (s - 0.5)**2"


@alternative("sigmoid_slope")
def through_odds():
    return "s**2 * (1/s - 1)"


@alternative("gaussian_log_odds")
def difference_of_squares():
    return "((x - mu0)^2 - (x - mu1)^2) / (2*sigma^2) + ln(p1) - ln(p0)"


@alternative("gaussian_log_odds")
def slope_and_intercept():
    return "x*(mu1 - mu0)/sigma**2 + (mu0**2 - mu1**2)/(2*sigma**2) - log((1 - p1)/p1)"


@alternative("gaussian_log_odds")
def ratio_of_densities():
    return "log(p1*exp(-(x - mu1)^2/(2*sigma^2)) / (p0*exp(-(x - mu0)^2/(2*sigma^2))))"


@alternative("log_odds_slope")
def two_fractions():
    return "mu1/sigma^2 - mu0/sigma^2"


@alternative("log_odds_slope")
def not_simplified():
    return r"\frac{2\mu_1 - 2\mu_0}{2\sigma^2}"


@alternative("log_odds_intercept")
def through_the_midpoint():
    return "ln(p1) - ln(p0) - (mu1 - mu0)/sigma^2 * (mu0 + mu1)/2"


@alternative("log_odds_intercept")
def one_prior():
    return "log(p1/(1 - p1)) - 0.5*(mu1/sigma)^2 + 0.5*(mu0/sigma)^2"


@alternative("sigmoid")
def through_logaddexp(z, a=1.0):
    return np.exp(-np.logaddexp(0, -a * z))


@alternative("sigmoid")
def through_tanh(z, a=1.0):
    return 0.5 * (1 + np.tanh(0.5 * a * z))


@alternative("sigmoid")
def masks(z, a=1.0):
    t = a * np.atleast_1d(z).astype(float)
    result, rising = np.empty_like(t), t >= 0
    result[rising] = 1 / (1 + np.exp(-t[rising]))
    result[~rising] = np.exp(t[~rising]) / (1 + np.exp(t[~rising]))
    return result


@alternative("sigmoid")
def recursive_lists(z, a=1.0):
    def at(value):
        if np.ndim(value):
            return [at(item) for item in value]
        t = a * value
        return 1 / (1 + math.exp(-t)) if t > 0 else math.exp(t) / (1 + math.exp(t))

    return at(z)


@alternative("sigmoid")
def safely_clipped(z, a=1, limit=40):
    return 1 / (1 + np.exp(-np.clip(a * z, -limit, limit)))


@alternative("sigmoid_derivative")
def both_classes(z, a=1.0):
    return a * expit(a * z) * expit(-a * z)


@alternative("sigmoid_derivative")
def through_cosh(z, a=1.0):
    return a / (2 + 2 * np.cosh(a * z))


@alternative("sigmoid_derivative")
def small_exponential(z, a=1.0):
    small = np.exp(-np.abs(a * z))
    return a * small / (1 + small) ** 2


@alternative("sigmoid_derivative")
def entry_by_entry(z, a=1.0):
    heights = [float(sigmoid(a * value)) for value in np.ravel(z)]
    return np.reshape([a * (s - s * s) for s in heights], np.shape(z)).tolist()


def one_class(prior, mean, cov):
    factor = scipy.linalg.cho_factor(cov)
    w = scipy.linalg.cho_solve(factor, mean)
    constant = math.log(prior) - w @ mean / 2 - np.log(np.diag(factor[0])).sum()
    return -scipy.linalg.cho_solve(factor, np.eye(len(mean))) / 2, w, constant


@alternative("quadratic_discriminant")
def class_by_class(priors, means, covs):
    zero, one = map(one_class, priors, means, covs)
    return [after - before for before, after in zip(zero, one)]


@alternative("quadratic_discriminant")
def upper_triangle(priors, means, covs):
    zero, one = map(one_class, priors, means, covs)
    A = one[0] - zero[0]
    return np.triu(A) + np.triu(A, 1), one[1] - zero[1], one[2] - zero[2]


@alternative("quadratic_discriminant")
def column_vectors(priors, means, covs):
    m0, m1 = means[:, :, None]
    P0, P1 = np.linalg.pinv(covs[0]), np.linalg.pinv(covs[1])
    heights = priors / np.sqrt(np.linalg.det(covs))
    b = np.log(heights[1] / heights[0]) - 0.5 * (m1.T @ P1 @ m1 - m0.T @ P0 @ m0)
    return -0.5 * (P1 - P0), P1 @ m1 - P0 @ m0, b


@alternative("quadratic_discriminant")
def loops_and_lists(priors, means, covs):
    d = len(means[0])
    A, w, b = [[0.0] * d for _ in range(d)], [0.0] * d, 0.0
    for sign, prior, mean, cov in zip((-1, 1), priors, means, covs):
        P = np.linalg.inv(cov)
        b += sign * (math.log(prior) - math.log(np.linalg.det(cov)) / 2)
        for i in range(d):
            for j in range(d):
                A[i][j] -= sign * P[i, j] / 2
                w[i] += sign * P[i, j] * mean[j]
                b -= sign * mean[i] * P[i, j] * mean[j] / 2
    return A, w, b


@alternative("linear_discriminant")
def through_quadratic(priors, means, cov):
    return quadratic_discriminant(priors, means, [cov, cov])[1:]


@alternative("linear_discriminant")
def class_by_class(priors, means, cov):
    W = means @ np.linalg.inv(cov)
    constants = np.log(priors) - 0.5 * np.sum(W * means, axis=1)
    return W[1] - W[0], np.diff(constants)


@alternative("linear_discriminant")
def column_vectors(priors, means, cov):
    m0, m1 = means[:, :, None]
    w = scipy.linalg.solve(cov, m1 - m0, assume_a="pos")
    return w, -0.5 * w.T @ (m0 + m1) - math.log(priors[0] / priors[1])


@alternative("linear_discriminant")
def loops_and_lists(priors, means, cov):
    P, features = np.linalg.inv(cov), range(len(cov))
    w = [sum(P[i][j] * (means[1][j] - means[0][j]) for j in features) for i in features]
    b = math.log(priors[1]) - math.log(1 - priors[1])
    for i in features:
        b -= w[i] * (means[0][i] + means[1][i]) / 2
    return [w, b]
