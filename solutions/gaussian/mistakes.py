import math

import numpy as np

from autograder.course.declare import mistake

from .solution import class_posteriors, fit_gaussian, gaussian_logpdf


@mistake("gaussian_formula")
def sigma_as_variance():
    """You treat `sigma` as the variance throughout. Here it is the standard deviation."""
    return "exp(-(x - mu)**2 / (2 * sigma)) / sqrt(2 * pi * sigma)"


@mistake("gaussian_formula")
def sigma_unsquared_in_exponent():
    """The constant is right, but the exponent divides by `sigma` to the wrong power. When you
    square z, its denominator is squared too.
    """
    return "exp(-(x - mu)**2 / (2 * sigma)) / (sigma * sqrt(2 * pi))"


@mistake("gaussian_formula")
def sigma_under_root():
    """The exponent is right, but the constant grows only with the square root of the width. How
    does the bell's area depend on `sigma`?
    """
    return "exp(-(x - mu)**2 / (2 * sigma**2)) / sqrt(2 * pi * sigma)"


@mistake("gaussian_formula")
def variance_in_constant():
    """The exponent is right, but the constant uses the variance where the standard deviation
    belongs.
    """
    return "exp(-(x - mu)**2 / (2 * sigma**2)) / (sigma**2 * sqrt(2 * pi))"


@mistake("gaussian_formula")
def no_square_root():
    """The constant has lost a square root. Look again at the area under the handout's curve g."""
    return "exp(-(x - mu)**2 / (2 * sigma**2)) / (sigma * 2 * pi)"


@mistake("gaussian_formula")
def no_root_over_constant():
    """The exponent is right, but you divide by the square of the bell's area: a square root is
    missing.
    """
    return "exp(-(x - mu)**2 / (2 * sigma**2)) / (2 * pi * sigma**2)"


@mistake("gaussian_formula")
def no_pi():
    """The constant has lost its `pi`. Look again at the area under the handout's curve g."""
    return "exp(-(x - mu)**2 / (2 * sigma**2)) / (sigma * sqrt(2))"


@mistake("gaussian_formula")
def no_two_in_constant():
    """The exponent is right, but a 2 is missing from the constant. Look again at the area under the
    handout's curve g.
    """
    return "exp(-(x - mu)**2 / (2 * sigma**2)) / (sigma * sqrt(pi))"


@mistake("gaussian_formula")
def rough_pi():
    """Your values are very slightly high, as if pi were 3.14. Write `pi`."""
    return "exp(-(x - mu)**2 / (2 * sigma**2)) / (sigma * sqrt(2 * 3.14))"


@mistake("gaussian_formula")
def constant_ignores_sigma():
    """Your bell has the same height at every width, so its area is 1 only when `sigma` is 1."""
    return "exp(-(x - mu)**2 / (2 * sigma**2)) / sqrt(2 * pi)"


@mistake("gaussian_formula")
def not_normalised():
    """The constant in front is missing. Your curve's peak is 1, but it is the area under it that
    should be 1.
    """
    return "exp(-(x - mu)**2 / (2 * sigma**2))"


@mistake("gaussian_formula")
def constant_unbracketed():
    """The root in the constant multiplies where it should divide. Check your brackets: `1/u*v`
    means `(1/u)*v`.
    """
    return "1 / sigma * sqrt(2 * pi) * exp(-(x - mu)**2 / (2 * sigma**2))"


@mistake("gaussian_formula")
def exponent_unbracketed():
    """The exponent is multiplied by the variance instead of divided. Check your brackets: `1/u*v`
    means `(1/u)*v`.
    """
    return "exp(-(x - mu)**2 / 2 * sigma**2) / (sigma * sqrt(2 * pi))"


@mistake("gaussian_formula")
def no_half():
    """Your bell is too narrow: the factor of one half is missing from the exponent."""
    return "exp(-(x - mu)**2 / sigma**2) / (sigma * sqrt(2 * pi))"


@mistake("gaussian_formula")
def two_is_squared():
    """Your bell is too wide: the 2 in the exponent has been squared along with `sigma`."""
    return "exp(-(x - mu)**2 / (2 * sigma)**2) / (sigma * sqrt(2 * pi))"


@mistake("gaussian_formula")
def no_minus():
    """Your curve grows away from the mean. Check the exponent's sign. A minus inside the square has
    no effect.
    """
    return "exp((x - mu)**2 / (2 * sigma**2)) / (sigma * sqrt(2 * pi))"


@mistake("gaussian_formula")
def no_square():
    """Your curve is not symmetric about the mean: the distance from the mean is not squared."""
    return "exp(-(x - mu) / (2 * sigma**2)) / (sigma * sqrt(2 * pi))"


@mistake("gaussian_formula")
def mean_added():
    """Your bell peaks at `-mu`. Check the sign in the distance from the mean."""
    return "exp(-(x + mu)**2 / (2 * sigma**2)) / (sigma * sqrt(2 * pi))"


def bell(x, mean, var):
    return np.exp(-((x - mean) ** 2) / (2 * var))


def density(x, mean, var):
    return bell(x, mean, var) / np.sqrt(2 * np.pi * var)


@mistake("gaussian_pdf")
def variance_as_deviation(x, mean, var):
    """You treat `var` as the standard deviation. It is already the variance."""
    return density(x, mean, var**2)


@mistake("gaussian_pdf")
def deviation_as_variance(x, mean, var):
    """You take the square root of `var`, and then use it where the variance belongs."""
    return density(x, mean, np.sqrt(var))


@mistake("gaussian_pdf")
def variance_squared_in_exponent(x, mean, var):
    """The constant is right, but the exponent squares `var`, which is already a square."""
    return bell(x, mean, var**2) / np.sqrt(2 * np.pi * var)


@mistake("gaussian_pdf")
def deviation_in_exponent(x, mean, var):
    """The constant is right, but the exponent divides by the standard deviation where the variance
    belongs.
    """
    return bell(x, mean, np.sqrt(var)) / np.sqrt(2 * np.pi * var)


@mistake("gaussian_pdf")
def variance_outside_root(x, mean, var):
    """The exponent is right, but the constant uses `var` where the standard deviation belongs."""
    return bell(x, mean, var) / (var * np.sqrt(2 * np.pi))


@mistake("gaussian_pdf")
def deviation_under_root(x, mean, var):
    """The exponent is right, but the constant takes the square root of the variance twice."""
    return bell(x, mean, var) / np.sqrt(2 * np.pi * np.sqrt(var))


@mistake("gaussian_pdf")
def no_root_over_constant(x, mean, var):
    """The exponent is right, but the constant has no square root."""
    return bell(x, mean, var) / (2 * np.pi * var)


@mistake("gaussian_pdf")
def two_pi_outside_root(x, mean, var):
    """The exponent is right, but the square root in the constant covers only the variance."""
    return bell(x, mean, var) / (2 * np.pi * np.sqrt(var))


@mistake("gaussian_pdf")
def no_pi(x, mean, var):
    """The constant has lost its pi, so the area under your curve is not 1."""
    return bell(x, mean, var) / np.sqrt(2 * var)


@mistake("gaussian_pdf")
def no_two_in_constant(x, mean, var):
    """The exponent is right, but a 2 is missing from the constant."""
    return bell(x, mean, var) / np.sqrt(np.pi * var)


@mistake("gaussian_pdf")
def rough_pi(x, mean, var):
    """Your values are very slightly high, as if pi were 3.14. Use `np.pi`."""
    return bell(x, mean, var) / np.sqrt(2 * 3.14 * var)


@mistake("gaussian_pdf")
def constant_ignores_variance(x, mean, var):
    """Your bell has the same height at every width. The constant should depend on `var` too."""
    return bell(x, mean, var) / np.sqrt(2 * np.pi)


@mistake("gaussian_pdf")
def not_normalised(x, mean, var):
    """The constant in front is missing. Your curve's peak is 1, but it is the area under it that
    should be 1.
    """
    return bell(x, mean, var)


@mistake("gaussian_pdf")
def constant_multiplies(x, mean, var):
    """You multiply by the normalising constant, where you should divide by it."""
    return bell(x, mean, var) * np.sqrt(2 * np.pi * var)


@mistake("gaussian_pdf")
def exponent_unbracketed(x, mean, var):
    """The exponent is multiplied by the variance instead of divided. Check your brackets: `1/u*v`
    means `(1/u)*v`.
    """
    return np.exp(-((x - mean) ** 2) / 2 * var) / np.sqrt(2 * np.pi * var)


@mistake("gaussian_pdf")
def no_half(x, mean, var):
    """Your bell is too narrow: the exponent has lost its half."""
    return bell(x, mean, var / 2) / np.sqrt(2 * np.pi * var)


@mistake("gaussian_pdf")
def no_minus(x, mean, var):
    """Your curve grows away from the mean. Check the exponent's sign. A minus inside the square has
    no effect.
    """
    return bell(x, mean, -var) / np.sqrt(2 * np.pi * var)


@mistake("gaussian_pdf")
def no_square(x, mean, var):
    """Your curve is not symmetric about the mean: the distance from the mean is not squared."""
    return np.exp(-(x - mean) / (2 * var)) / np.sqrt(2 * np.pi * var)


@mistake("gaussian_pdf")
def absolute_distance(x, mean, var):
    """Your curve has a sharp peak: it uses the distance from the mean without squaring it."""
    return np.exp(-np.abs(x - mean) / (2 * var)) / np.sqrt(2 * np.pi * var)


@mistake("gaussian_pdf")
def mean_added(x, mean, var):
    """Your bell peaks at `-mean`. Check the sign in the distance from the mean."""
    return density(x, -mean, var)


@mistake("gaussian_pdf")
def capped_at_one(x, mean, var):
    """You cap the result at 1. A density is not a probability: a narrow bell is taller
    than that.
    """
    return np.minimum(density(x, mean, var), 1)


@mistake("gaussian_pdf")
def variance_padded(x, mean, var):
    """A small number has been added to `var`, which shows when the bell is narrow. It is above 0
    already.
    """
    return density(x, mean, var + 1e-6)


@mistake("gaussian_pdf")
def log_density(x, mean, var):
    """This is the logarithm of the density. The question asks for the density itself."""
    return -((x - mean) ** 2) / (2 * var) - np.log(np.sqrt(2 * np.pi * var))


@mistake("gaussian_pdf")
def flattened(x, mean, var):
    """The values are right, but they come back as one long vector. Keep the shape of `x`."""
    return density(np.ravel(x), mean, var)


@mistake("gaussian_pdf")
def floats_only(x, mean, var):
    """Your code handles one number at a time, as the `math` module does. `x` may be a
    whole array.
    """
    return math.exp(-((x - mean) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var)


def squared_distances(X, mean, precision):
    return np.sum((X - mean) @ precision * (X - mean), axis=1)


def log_density(X, mean, cov, distances=None, log_det=None, constant=None):
    """The log-density, with any of its three terms replaced."""
    if distances is None:
        distances = squared_distances(X, mean, np.linalg.inv(cov))
    if log_det is None:
        log_det = np.linalg.slogdet(cov)[1]
    if constant is None:
        constant = len(mean) * np.log(2 * np.pi)
    return -0.5 * (distances + log_det + constant)


@mistake("gaussian_logpdf", textbook=True)
def log_of_density(X, mean, cov):
    """Far from the mean your density underflows to 0 before you take its logarithm. Work in
    logarithms from the start.
    """
    return np.log(np.exp(log_density(X, mean, cov)))


@mistake("gaussian_logpdf", textbook=True)
def textbook_density(X, mean, cov):
    """You form the density and the determinant, and both can underflow to 0 before the logarithm is
    taken. See "Why logarithms?" in the handout.
    """
    return np.log(np.exp(log_density(X, mean, cov, log_det=np.log(np.linalg.det(cov)))))


@mistake("gaussian_logpdf", textbook=True)
def determinant_underflows(X, mean, cov):
    """The determinant underflows to 0 before you take its logarithm. NumPy can give that logarithm
    without forming the determinant.
    """
    return log_density(X, mean, cov, log_det=np.log(np.linalg.det(cov)))


@mistake("gaussian_logpdf", textbook=True)
def density_floored(X, mean, cov):
    """A tiny number keeps your logarithm finite, but then every far point gets the same value. Work
    in logarithms from the start.
    """
    return np.log(np.exp(log_density(X, mean, cov)) + 1e-300)


@mistake("gaussian_logpdf")
def only_pi_raised(X, mean, cov):
    """In the constant, only pi is raised to a power that depends on d, and the 2 is not. That
    happens to be right when d = 2.
    """
    return log_density(X, mean, cov, constant=2 * np.log(2) + len(mean) * np.log(np.pi))


@mistake("gaussian_logpdf")
def constant_for_one_feature(X, mean, cov):
    """Your 2 pi term is the one for a single feature. It should grow with the number of
    features.
    """
    return log_density(X, mean, cov, constant=np.log(2 * np.pi))


@mistake("gaussian_logpdf")
def constant_for_two_features(X, mean, cov):
    """Your 2 pi term is right only for two features. It should grow with the number of features."""
    return log_density(X, mean, cov, constant=2 * np.log(2 * np.pi))


@mistake("gaussian_logpdf")
def rows_for_features(X, mean, cov):
    """The 2 pi term counts the rows of `X`. Which axis holds the features?"""
    return log_density(X, mean, cov, constant=len(X) * np.log(2 * np.pi))


@mistake("gaussian_logpdf")
def half_dimension_floored(X, mean, cov):
    """The 2 pi term is right only for an even number of features. Does `//` round
    something down?
    """
    return log_density(X, mean, cov, constant=len(mean) // 2 * 2 * np.log(2 * np.pi))


@mistake("gaussian_logpdf")
def no_constant(X, mean, cov):
    """The 2 pi term is missing. It cancels between classes, but a log-density needs it."""
    return log_density(X, mean, cov, constant=0)


@mistake("gaussian_logpdf")
def constant_not_halved(X, mean, cov):
    """The 2 pi term is twice too large. Check which terms are multiplied by one half."""
    return log_density(X, mean, cov, constant=2 * len(mean) * np.log(2 * np.pi))


@mistake("gaussian_logpdf")
def no_two_in_constant(X, mean, cov):
    """The constant holds pi, but has lost the 2 that goes with it."""
    return log_density(X, mean, cov, constant=len(mean) * np.log(np.pi))


@mistake("gaussian_logpdf")
def determinant_not_logged(X, mean, cov):
    """You add the determinant itself where its logarithm belongs."""
    return log_density(X, mean, cov, log_det=np.linalg.det(cov))


@mistake("gaussian_logpdf")
def no_determinant(X, mean, cov):
    """The determinant term is missing, so a wide Gaussian is as tall as a narrow one."""
    return log_density(X, mean, cov, log_det=0)


@mistake("gaussian_logpdf")
def slogdet_sign(X, mean, cov):
    """The determinant term does not depend on `cov`. `slogdet` returns two things: which one did
    you take?
    """
    return log_density(X, mean, cov, log_det=np.linalg.slogdet(cov)[0])


@mistake("gaussian_logpdf")
def determinant_sign(X, mean, cov):
    """The determinant term has the wrong sign, as if it came from the inverse. A wider Gaussian
    should be lower.
    """
    return log_density(X, mean, cov, log_det=-np.linalg.slogdet(cov)[1])


@mistake("gaussian_logpdf")
def determinant_halved_twice(X, mean, cov):
    """The determinant term is half of what it should be. A square root, or a Cholesky factor's
    diagonal, has already halved it.
    """
    return log_density(X, mean, cov, log_det=np.linalg.slogdet(cov)[1] / 2)


@mistake("gaussian_logpdf")
def determinant_not_halved(X, mean, cov):
    """The determinant term is twice too large. Check which terms are multiplied by one half."""
    return log_density(X, mean, cov, log_det=2 * np.linalg.slogdet(cov)[1])


@mistake("gaussian_logpdf")
def determinant_from_diagonal(X, mean, cov):
    """Your determinant is the product of the variances, which is right only for uncorrelated
    features.
    """
    return log_density(X, mean, cov, log_det=np.log(np.diag(cov)).sum())


@mistake("gaussian_logpdf")
def covariance_not_inverted(X, mean, cov):
    """The distance uses the covariance itself. A direction of large variance should count for less,
    not more.
    """
    return log_density(X, mean, cov, distances=squared_distances(X, mean, cov))


@mistake("gaussian_logpdf")
def inverted_entry_by_entry(X, mean, cov):
    """You invert the covariance entry by entry. `1 / cov` and `cov ** -1` are not the matrix
    inverse.
    """
    return log_density(X, mean, cov, distances=squared_distances(X, mean, 1 / cov))


@mistake("gaussian_logpdf")
def correlations_ignored(X, mean, cov):
    """You use only the diagonal of `cov`, as if the features were independent."""
    return log_density(X, mean, np.diag(np.diag(cov)))


@mistake("gaussian_logpdf")
def distance_ignores_correlations(X, mean, cov):
    """The determinant is right, but the distance uses only the variances on the diagonal
    of `cov`.
    """
    return log_density(X, mean, cov, distances=np.sum((X - mean) ** 2 / np.diag(cov), axis=1))


@mistake("gaussian_logpdf")
def euclidean_distance(X, mean, cov):
    """Your distance is the ordinary Euclidean one. It should use the covariance too."""
    return log_density(X, mean, cov, distances=np.sum((X - mean) ** 2, axis=1))


@mistake("gaussian_logpdf")
def inverse_applied_twice(X, mean, cov):
    """The distance applies the inverse covariance twice: you square a vector that has already been
    solved against `cov`.
    """
    return log_density(
        X, mean, cov, distances=np.sum(np.linalg.solve(cov, (X - mean).T) ** 2, axis=0)
    )


@mistake("gaussian_logpdf")
def cholesky_transposed(X, mean, cov):
    """The distance uses a Cholesky factor the wrong way round, which shows once the features are
    correlated. Check for a transpose.
    """
    whitened = (X - mean) @ np.linalg.inv(np.linalg.cholesky(cov))
    return log_density(X, mean, cov, distances=np.sum(whitened**2, axis=1))


@mistake("gaussian_logpdf")
def distance_not_squared(X, mean, cov):
    """You take the square root of the quadratic form. The log-density needs the squared
    distance.
    """
    return log_density(
        X, mean, cov, distances=np.sqrt(squared_distances(X, mean, np.linalg.inv(cov)))
    )


@mistake("gaussian_logpdf")
def distance_not_halved(X, mean, cov):
    """The distance term is twice too large. Check which terms are multiplied by one half."""
    return log_density(X, mean, cov, distances=2 * squared_distances(X, mean, np.linalg.inv(cov)))


@mistake("gaussian_logpdf")
def distance_sign(X, mean, cov):
    """Your log-density grows away from the mean. Check the sign of the distance term."""
    return log_density(X, mean, cov, distances=-squared_distances(X, mean, np.linalg.inv(cov)))


@mistake("gaussian_logpdf")
def all_pairs_table(X, mean, cov):
    """You return an n by n table that pairs every row of `X` with every other. Each distance should
    use one row only.
    """
    return log_density(X, mean, cov, distances=(X - mean) @ np.linalg.inv(cov) @ (X - mean).T)


@mistake("gaussian_logpdf")
def all_pairs_summed(X, mean, cov):
    """Each of your distances adds up a row of an n by n table, so it depends on the other points.
    Each distance should use one row only.
    """
    return log_density(
        X, mean, cov, distances=((X - mean) @ np.linalg.inv(cov) @ (X - mean).T).sum(axis=1)
    )


@mistake("gaussian_logpdf")
def summed_over_rows(X, mean, cov):
    """You return the total over all the rows. The question asks for one value for each row."""
    return log_density(X, mean, cov).sum()


@mistake("gaussian_logpdf")
def capped_at_zero(X, mean, cov):
    """You cap the result at 0. A density may exceed 1, so its logarithm may be positive."""
    return np.minimum(log_density(X, mean, cov), 0)


@mistake("gaussian_logpdf")
def ridge_added(X, mean, cov):
    """A small number has been added to the diagonal of `cov`, which shows when the spread is
    narrow. It has an inverse already.
    """
    return log_density(X, mean, cov + 1e-6 * np.eye(len(cov)))


@mistake("gaussian_logpdf")
def base_ten(X, mean, cov):
    """The logarithms in your determinant and 2 pi terms are to base 10. Every logarithm here is
    natural.
    """
    return log_density(
        X,
        mean,
        cov,
        log_det=np.linalg.slogdet(cov)[1] / np.log(10),
        constant=len(mean) * np.log10(2 * np.pi),
    )


@mistake("gaussian_logpdf")
def density_not_log(X, mean, cov):
    """This is the density itself. The question asks for its logarithm."""
    return np.exp(log_density(X, mean, cov))


@mistake("gaussian_logpdf")
def single_row_squeezed(X, mean, cov):
    """With a single row you return a bare number. The result should stay a vector, of length 1."""
    return np.squeeze(log_density(X, mean, cov))


def scatter(X):
    centred = X - X.mean(axis=0)
    return centred.T @ centred


@mistake("fit_gaussian")
def sample_covariance(X):
    """Your covariance is too large, most of all for few rows: it is the unbiased estimate. What
    does maximum likelihood divide by?
    """
    return X.mean(axis=0), scatter(X) / (len(X) - 1)


@mistake("fit_gaussian")
def np_cov_defaults(X):
    """Your covariance is the unbiased estimate, which `np.cov` gives by default, and for one
    feature it is a bare number. Check the divisor and the shape.
    """
    return X.mean(axis=0), np.cov(X, rowvar=False)


@mistake("fit_gaussian")
def scalar_for_one_feature(X):
    """With one feature your covariance is no longer a matrix. `np.cov` and `squeeze` both drop axes
    of length 1.
    """
    return X.mean(axis=0), np.cov(X, rowvar=False, bias=True)


@mistake("fit_gaussian")
def rows_as_variables(X):
    """Your covariance compares examples, not features, so it is n by n. By default `np.cov` takes
    each row for a variable.
    """
    return X.mean(axis=0), np.cov(X, bias=True)


@mistake("fit_gaussian")
def np_cov_of_rows(X):
    """`np.cov` by default takes each row for a variable, and gives the unbiased estimate. Neither
    is what is asked here.
    """
    return X.mean(axis=0), np.cov(X)


@mistake("fit_gaussian")
def product_reversed(X):
    """Your covariance is n by n, where it should be d by d. Check the order of the matrix
    product.
    """
    centred = X - X.mean(axis=0)
    return X.mean(axis=0), centred @ centred.T / len(X)


@mistake("fit_gaussian")
def not_centred(X):
    """The covariance is taken around 0. It should measure the spread around the mean."""
    return X.mean(axis=0), X.T @ X / len(X)


@mistake("fit_gaussian")
def sum_not_mean(X):
    """Your covariance grows with the number of rows: it is a sum, not an average."""
    return X.mean(axis=0), scatter(X)


@mistake("fit_gaussian")
def divided_by_features(X):
    """The covariance is divided by the number of features. Which axis holds the examples?"""
    return X.mean(axis=0), scatter(X) / X.shape[1]


@mistake("fit_gaussian")
def divided_by_all_entries(X):
    """The covariance is divided by the number of entries in `X`, not by the number of examples."""
    return X.mean(axis=0), scatter(X) / X.size


@mistake("fit_gaussian")
def divided_twice(X):
    """The covariance is divided by the number of rows twice."""
    return X.mean(axis=0), scatter(X) / len(X) ** 2


@mistake("fit_gaussian")
def diagonal_only(X):
    """The variances are right, but the entries off the diagonal are all 0. Features can vary
    together.
    """
    return X.mean(axis=0), np.diag(X.var(axis=0))


@mistake("fit_gaussian")
def variances_only(X):
    """You return only each feature's variance. The covariance is a matrix, with an entry for each
    pair of features.
    """
    return X.mean(axis=0), X.var(axis=0)


@mistake("fit_gaussian")
def deviations_only(X):
    """You return each feature's standard deviation. The covariance is a matrix, with an entry for
    each pair of features.
    """
    return X.mean(axis=0), X.std(axis=0)


@mistake("fit_gaussian")
def one_triangle(X):
    """Only one triangle of your covariance is filled in. The matrix should be symmetric."""
    return X.mean(axis=0), np.triu(scatter(X)) / len(X)


@mistake("fit_gaussian")
def square_root_taken(X):
    """You take the square root of the covariance, as for a standard deviation. Its diagonal should
    hold the variances.
    """
    return X.mean(axis=0), np.sqrt(scatter(X) / len(X))


@mistake("fit_gaussian")
def correlation_matrix(X):
    """This is the correlation matrix, which has lost the features' scales. Its diagonal should hold
    the variances.
    """
    return X.mean(axis=0), scatter(X / X.std(axis=0)) / len(X)


@mistake("fit_gaussian")
def mean_of_all_entries(X):
    """Your mean is one number for the whole table. Each feature needs its own."""
    centred = X - X.mean()
    return X.mean(), centred.T @ centred / len(X)


@mistake("fit_gaussian")
def centred_on_all_entries(X):
    """The mean is right, but the covariance is centred on one number for the whole table. Each
    feature has its own mean.
    """
    centred = X - X.mean()
    return X.mean(axis=0), centred.T @ centred / len(X)


@mistake("fit_gaussian")
def mean_over_features(X):
    """Your mean has a value for each example. It should have one for each feature: check
    the axis.
    """
    return X.mean(axis=1), scatter(X) / len(X)


@mistake("fit_gaussian")
def median_for_mean(X):
    """Your centre is the median. Maximum likelihood gives the mean."""
    centred = X - np.median(X, axis=0)
    return np.median(X, axis=0), centred.T @ centred / len(X)


@mistake("fit_gaussian")
def last_row_only(X):
    """Only the last row reaches your covariance. Does the loop add to the total, or replace it?"""
    last = X[-1] - X.mean(axis=0)
    return X.mean(axis=0), np.outer(last, last) / len(X)


@mistake("fit_gaussian")
def ridge_added(X):
    """A small number has been added to the diagonal. The question asks for the plain estimate, even
    when it is singular.
    """
    return X.mean(axis=0), scatter(X) / len(X) + 1e-6 * np.eye(X.shape[1])


@mistake("fit_gaussian")
def inner_for_outer(X):
    """Every entry of your covariance is the same number. Transposing a 1-D array does nothing, so
    its product with itself is one number, and not a matrix.
    """
    d = X.shape[1]
    return X.mean(axis=0), np.full((d, d), np.trace(scatter(X)) / len(X))


@mistake("fit_gaussian")
def entrywise_for_outer(X):
    """Every row of your covariance is the same. `*` between two 1-D arrays multiplies entry by
    entry, and never pairs one feature with another.
    """
    return X.mean(axis=0), np.tile(X.var(axis=0), (X.shape[1], 1))


@mistake("fit_gaussian")
def orientation_guessed(X):
    """When `X` is wider than it is tall, you take its columns for the examples. Each row is an
    example, however few there are.
    """
    X = X.T if len(X) < X.shape[1] else X
    return X.mean(axis=0), scatter(X) / len(X)


def log_likelihoods(X, means, covs):
    return np.column_stack([gaussian_logpdf(X, mean, cov) for mean, cov in zip(means, covs)])


def log_joints(X, priors, means, covs):
    return log_likelihoods(X, means, covs) + np.log(priors)


def shares(weights, axis=1):
    return weights / weights.sum(axis=axis, keepdims=True)


def softmax(scores):
    return shares(np.exp(scores - scores.max(axis=1, keepdims=True)))


@mistake("class_posteriors", textbook=True)
def joints_underflow(X, priors, means, covs):
    """Far from every class, all your joints underflow to 0, and 0 / 0 is NaN. Shift each row's
    log-joints before you exponentiate.
    """
    return shares(np.exp(log_joints(X, priors, means, covs)))


@mistake("class_posteriors", textbook=True)
def one_shift_for_all_rows(X, priors, means, covs):
    """You shift the whole table by one number, so a far row still underflows when another row is
    near. Each row needs its own shift.
    """
    scores = log_joints(X, priors, means, covs)
    return shares(np.exp(scores - scores.max()))


@mistake("class_posteriors", textbook=True)
def shifted_by_smallest(X, priors, means, covs):
    """Your shift leaves some exponents large and positive, and they overflow. Which shift keeps
    every term at most 1?
    """
    scores = log_joints(X, priors, means, covs)
    return shares(np.exp(scores - scores.min(axis=1, keepdims=True)))


@mistake("class_posteriors", textbook=True)
def evidence_padded(X, priors, means, covs):
    """Far from every class your posteriors are all 0. A tiny number in the denominator hides the
    underflow but does not cure it.
    """
    joints = np.exp(log_joints(X, priors, means, covs))
    return joints / (joints.sum(axis=1, keepdims=True) + 1e-300)


@mistake("class_posteriors", textbook=True)
def uniform_when_far(X, priors, means, covs):
    """Far from every class you give all the classes the same posterior. The joints underflow there,
    but their ratios still matter.
    """
    return shares(np.exp(log_joints(X, priors, means, covs)) + 1e-300)


@mistake("class_posteriors", textbook=True)
def priors_when_far(X, priors, means, covs):
    """Far from every class you fall back on the priors. The likelihoods underflow there, but their
    ratios still matter.
    """
    return shares(priors * (np.exp(log_likelihoods(X, means, covs)) + 1e-300))


@mistake("class_posteriors")
def no_prior(X, priors, means, covs):
    """The priors play no part in your result. A common class should be more probable than a rare
    one that fits as well.
    """
    return softmax(log_likelihoods(X, means, covs))


@mistake("class_posteriors")
def prior_not_logged(X, priors, means, covs):
    """You add the priors themselves to log-likelihoods. The priors need their logarithm too."""
    return softmax(log_likelihoods(X, means, covs) + priors)


@mistake("class_posteriors")
def prior_times_log(X, priors, means, covs):
    """You multiply log-likelihoods by the priors. What does a product become in logarithms?"""
    return softmax(log_likelihoods(X, means, covs) * priors)


@mistake("class_posteriors")
def logs_multiplied(X, priors, means, covs):
    """You multiply the log-likelihoods by the log-priors. What does a product become in
    logarithms?
    """
    return softmax(log_likelihoods(X, means, covs) * np.log(priors))


@mistake("class_posteriors")
def prior_divides(X, priors, means, covs):
    """Your result favours the rare classes: the prior divides where it should multiply."""
    return softmax(log_likelihoods(X, means, covs) - np.log(priors))


@mistake("class_posteriors")
def prior_twice(X, priors, means, covs):
    """The priors are counted twice."""
    return softmax(log_likelihoods(X, means, covs) + 2 * np.log(priors))


@mistake("class_posteriors")
def prior_in_base_ten(X, priors, means, covs):
    """The priors count for too little, as if their logarithm were to base 10. Every logarithm here
    is natural.
    """
    return softmax(log_likelihoods(X, means, covs) + np.log10(priors))


@mistake("class_posteriors")
def priors_reversed(X, priors, means, covs):
    """Each class gets another class's prior. Check the indices."""
    return softmax(log_likelihoods(X, means, covs) + np.log(priors[::-1]))


@mistake("class_posteriors")
def joint_not_normalised(X, priors, means, covs):
    """These are the joints, so the rows do not add up to 1. The denominator of Bayes' rule is
    missing.
    """
    return np.exp(log_joints(X, priors, means, covs))


@mistake("class_posteriors")
def shifted_not_normalised(X, priors, means, covs):
    """The largest entry in each of your rows is 1. After the shift, the row still has to be scaled
    to add up to 1.
    """
    scores = log_joints(X, priors, means, covs)
    return np.exp(scores - scores.max(axis=1, keepdims=True))


@mistake("class_posteriors")
def evidence_without_priors(X, priors, means, covs):
    """The priors are in your numerator but not in your denominator, so the rows do not add
    up to 1.
    """
    return priors * softmax(log_likelihoods(X, means, covs))


@mistake("class_posteriors")
def prior_only_in_evidence(X, priors, means, covs):
    """The priors are in your denominator but not in your numerator, so the rows do not add
    up to 1.
    """
    return softmax(log_joints(X, priors, means, covs)) / priors


@mistake("class_posteriors")
def normalised_over_rows(X, priors, means, covs):
    """Your columns add up to 1, where the rows should. Check the axis of your sum."""
    return shares(np.exp(log_joints(X, priors, means, covs)), axis=0)


@mistake("class_posteriors")
def normalised_over_table(X, priors, means, covs):
    """Your whole table adds up to 1, where each row should. Give the sum an axis."""
    return shares(np.exp(log_joints(X, priors, means, covs)), axis=None)


@mistake("class_posteriors")
def shifted_by_column(X, priors, means, covs):
    """You shift each class by its own largest value, which changes the ratios within a row.
    Subtract one number from all the entries of a row.
    """
    scores = log_joints(X, priors, means, covs)
    return shares(np.exp(scores - scores.max(axis=0)))


@mistake("class_posteriors")
def logs_normalised(X, priors, means, covs):
    """You divide log-joints by their sum. Bayes' rule divides the joints themselves."""
    return shares(log_joints(X, priors, means, covs))


@mistake("class_posteriors")
def log_density_as_density(X, priors, means, covs):
    """You use the result of `gaussian_logpdf` as if it were a density. It is a logarithm."""
    return shares(priors * log_likelihoods(X, means, covs))


@mistake("class_posteriors")
def log_posteriors(X, priors, means, covs):
    """These are the logarithms of the posteriors. The question asks for the probabilities."""
    scores = log_joints(X, priors, means, covs)
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)


@mistake("class_posteriors")
def first_covariance_for_all(X, priors, means, covs):
    """Every class gets the covariance of class 0. Each has its own."""
    return softmax(log_joints(X, priors, means, [covs[0]] * len(priors)))


@mistake("class_posteriors")
def last_covariance_for_all(X, priors, means, covs):
    """Every class gets the covariance of the last class. Each has its own."""
    return softmax(log_joints(X, priors, means, [covs[-1]] * len(priors)))


@mistake("class_posteriors")
def covariances_averaged(X, priors, means, covs):
    """Every class gets the average covariance. Each has its own."""
    return softmax(log_joints(X, priors, means, [covs.mean(axis=0)] * len(priors)))


@mistake("class_posteriors")
def no_determinant(X, priors, means, covs):
    """The densities' determinant term is missing. It cancels only when the classes have the same
    covariance.
    """
    return softmax(log_joints(X, priors, means, covs) + np.linalg.slogdet(covs)[1] / 2)


@mistake("class_posteriors")
def correlations_ignored(X, priors, means, covs):
    """You use only the diagonal of each covariance, as if the features were independent."""
    return softmax(log_joints(X, priors, means, covs * np.eye(X.shape[1])))


@mistake("class_posteriors")
def classes_as_rows(X, priors, means, covs):
    """Your table has a row for each class. It should have a row for each point."""
    return softmax(log_joints(X, priors, means, covs)).T


@mistake("class_posteriors")
def labels_not_posteriors(X, priors, means, covs):
    """You return the most probable class. The question asks for the probability of every class."""
    return log_joints(X, priors, means, covs).argmax(axis=1)


@mistake("class_posteriors")
def single_row_squeezed(X, priors, means, covs):
    """With a single row you return a vector. The result should stay a table, with one row."""
    return np.squeeze(softmax(log_joints(X, priors, means, covs)))


@mistake("zero_one_risk")
def chance_of_being_right():
    """This is the probability that the decision is right. The loss is 1 only when it is wrong."""
    return "p"


@mistake("zero_one_risk")
def best_of_two_classes():
    """This is the risk of the better of two classes. The question is about the class with posterior
    `p`, even when it is a poor choice.
    """
    return "0.5 - sqrt((p - 0.5)**2)"


@mistake("zero_one_risk")
def weighted_by_p():
    """You weight the loss by `p` once too often. The decision is fixed, so weight each cost only by
    the probability of the true class.
    """
    return "p * (1 - p)"


@mistake("zero_one_risk")
def decision_at_random():
    """This is the risk of deciding at random between two classes. Here the decision is fixed, so
    weight each cost only by the probability of the true class.
    """
    return "2 * p * (1 - p)"


@mistake("zero_one_risk")
def log_loss():
    """This is the log-loss. Under 0/1 loss every error costs exactly 1."""
    return "-log(p)"


@mistake("zero_one_risk")
def squared_loss():
    """This is a squared error. The expected loss weights each cost by its probability, with no
    square.
    """
    return "(1 - p)**2"


@mistake("zero_one_risk")
def negative_risk():
    """Your risk is negative, though no cost is. Check the order of the subtraction."""
    return "p - 1"


@mistake("zero_one_risk")
def odds_of_error():
    """These are the odds of an error. The expected loss is a plain weighted sum of costs, so it
    stays below 1.
    """
    return "(1 - p) / p"


@mistake("decision_threshold")
def costs_swapped():
    """The costs have changed places. When false positives are costly, should it take more evidence
    to decide 1, or less?
    """
    return "c_fn / (c_fp + c_fn)"


@mistake("decision_threshold")
def threshold_on_odds():
    """This is the threshold on the odds of class 1, and it can exceed 1. The question asks for one
    on the posterior.
    """
    return "c_fp / c_fn"


@mistake("decision_threshold")
def inverted_odds():
    """This ratio can exceed 1, and it falls as false positives get costlier. Write out both risks,
    and solve for the posterior.
    """
    return "c_fn / c_fp"


@mistake("decision_threshold")
def threshold_on_log_odds():
    """This is the threshold on the log-odds. The question asks for one on the posterior."""
    return "log(c_fp / c_fn)"


@mistake("decision_threshold")
def costs_ignored():
    """One half is the threshold only when the two errors cost the same."""
    return "1 / 2"


@mistake("decision_threshold")
def costs_subtracted():
    """Your threshold is infinite when the costs are equal. Check the signs as you gather the
    terms in q.
    """
    return "c_fp / (c_fp - c_fn)"


@mistake("decision_threshold")
def costs_subtracted_backwards():
    """Your threshold is negative when false positives cost more. Check the signs as you gather the
    terms in q.
    """
    return "c_fp / (c_fn - c_fp)"


@mistake("decision_threshold")
def denominator_unbracketed():
    """Division binds more tightly than addition, so your denominator needs brackets."""
    return "c_fp / c_fp + c_fn"


@mistake("decision_threshold")
def upside_down():
    """Your threshold is always above 1, so no posterior can reach it. The fraction is
    upside down.
    """
    return "(c_fp + c_fn) / c_fp"


@mistake("bayes_decision")
def loss_ignored(posteriors, loss):
    """You choose the most probable class, which is best only under 0/1 loss. The costs should play
    a part.
    """
    return posteriors.argmax(axis=1)


@mistake("bayes_decision")
def loss_transposed(posteriors, loss):
    """You read `loss` the wrong way round. Its rows are the truth, and its columns are the
    decision.
    """
    return (posteriors @ loss.T).argmin(axis=1)


@mistake("bayes_decision")
def loss_symmetrised(posteriors, loss):
    """You give an error and its opposite the same cost. `loss` need not be symmetric."""
    return (posteriors @ (loss + loss.T)).argmin(axis=1)


@mistake("bayes_decision")
def risk_maximised(posteriors, loss):
    """You choose the decision of greatest expected loss."""
    return (posteriors @ loss).argmax(axis=1)


@mistake("bayes_decision")
def least_probable(posteriors, loss):
    """You choose the least probable class. Choose the class with the least expected loss."""
    return posteriors.argmin(axis=1)


@mistake("bayes_decision")
def diagonal_ignored(posteriors, loss):
    """You treat right decisions as free. The diagonal of `loss` counts like any other entry."""
    return (posteriors @ (loss - np.diag(np.diag(loss)))).argmin(axis=1)


@mistake("bayes_decision")
def ties_to_highest(posteriors, loss):
    """When decisions tie, you keep the last one. Look at the tie rule again."""
    return len(loss) - 1 - (posteriors @ loss)[:, ::-1].argmin(axis=1)


@mistake("bayes_decision")
def ties_to_most_probable(posteriors, loss):
    """When decisions tie, you take the more probable class. Look at the tie rule again."""
    risks = posteriors @ loss
    return np.where(risks == risks.min(axis=1, keepdims=True), posteriors, -1).argmax(axis=1)


@mistake("bayes_decision")
def wrong_axis(posteriors, loss):
    """You find the best row for each class. The question asks for the best class for each row:
    check the axis.
    """
    return (posteriors @ loss).argmin(axis=0)


@mistake("bayes_decision")
def no_axis(posteriors, loss):
    """You return one index into the whole table. Each row needs its own decision: give an axis."""
    return (posteriors @ loss).argmin()


@mistake("bayes_decision")
def risk_not_class(posteriors, loss):
    """You return the least expected loss. The question asks which class achieves it."""
    return (posteriors @ loss).min(axis=1)


@mistake("bayes_decision")
def table_of_risks(posteriors, loss):
    """These are the expected losses of all the decisions. One step is left: choose among them."""
    return posteriors @ loss


@mistake("bayes_decision")
def classes_from_one(posteriors, loss):
    """Your classes are numbered from 1. They start at 0."""
    return (posteriors @ loss).argmin(axis=1) + 1


@mistake("bayes_decision")
def only_likeliest_truth(posteriors, loss):
    """You choose as if the most probable class were certain. The expected loss weighs every
    possible truth.
    """
    return loss[posteriors.argmax(axis=1)].argmin(axis=1)


@mistake("bayes_decision")
def worst_case(posteriors, loss):
    """You judge a decision by its largest weighted cost. The expected loss adds them all up."""
    return (posteriors[:, :, None] * loss).max(axis=1).argmin(axis=1)


@mistake("bayes_decision")
def weighted_by_decision(posteriors, loss):
    """You weight each cost by the posterior of the class decided. Weight it by the posterior of the
    true class.
    """
    return (posteriors * loss.sum(axis=0)).argmin(axis=1)


@mistake("bayes_decision")
def one_cost_for_each_class(posteriors, loss):
    """You scale each posterior by one total cost for its class. That works for two classes, but
    with more it matters which wrong decision is made.
    """
    return (posteriors * loss.sum(axis=1)).argmax(axis=1)


@mistake("bayes_decision")
def two_classes_only(posteriors, loss):
    """You choose only between classes 0 and 1. There may be more."""
    return (posteriors @ loss)[:, :2].argmin(axis=1)


@mistake("bayes_decision")
def risks_truncated(posteriors, loss):
    """Your expected losses lose their fractions. Are they stored in an integer array?"""
    return (posteriors @ loss).astype(int).argmin(axis=1)


@mistake("bayes_decision")
def costs_truncated(posteriors, loss):
    """The costs lose their fractions. `loss` need not hold whole numbers."""
    return (posteriors @ loss.astype(int)).argmin(axis=1)


@mistake("bayes_decision")
def risks_rounded(posteriors, loss):
    """You treat close expected losses as tied, perhaps by rounding them. Only exact ties count."""
    return np.round(posteriors @ loss, 2).argmin(axis=1)


@mistake("bayes_decision")
def single_row_squeezed(posteriors, loss):
    """With a single row you return a bare number. The result should stay a vector, of length 1."""
    return np.squeeze((posteriors @ loss).argmin(axis=1))


class Classifier:
    """A right answer in small steps, so that each mistake can change one."""

    def fit(self, X, y):
        self.labels = self.labels_in(y)
        groups = [X[y == label] for label in self.labels]
        self.priors = self.priors_of(groups)
        self.means = np.array([fit_gaussian(group)[0] for group in groups])
        self.covs = np.array([self.covariance(group, X) for group in groups])
        return self

    def labels_in(self, y):
        return np.unique(y)

    def priors_of(self, groups):
        return np.array([len(group) for group in groups]) / sum(map(len, groups))

    def covariance(self, group, X):
        return fit_gaussian(group)[1]

    def predict_proba(self, X):
        return class_posteriors(X, self.priors, self.means, self.covs)

    def predict(self, X):
        return self.labels[self.predict_proba(X).argmax(axis=1)]


@mistake("GaussianClassifier")
class fit_returns_nothing(Classifier):
    """`fit` should end by returning the object itself, so that another call can follow it."""

    def fit(self, X, y):
        super().fit(X, y)


@mistake("GaussianClassifier")
class equal_priors(Classifier):
    """Every class gets the same prior. A class with more examples should get a larger one."""

    def priors_of(self, groups):
        return np.full(len(groups), 1 / len(groups))


@mistake("GaussianClassifier")
class unbiased_covariance(Classifier):
    """Your covariances are the unbiased ones that `np.cov` gives. Use your `fit_gaussian`."""

    def covariance(self, group, X):
        return np.atleast_2d(np.cov(group.T))


@mistake("GaussianClassifier")
class covariance_of_everything(Classifier):
    """Every class gets the covariance of the whole of `X`. Fit each to its own rows."""

    def covariance(self, group, X):
        return fit_gaussian(X)[1]


@mistake("GaussianClassifier")
class order_of_appearance(Classifier):
    """Your columns are in the wrong order. Put the smallest label first."""

    def labels_in(self, y):
        return np.array(list(dict.fromkeys(y.tolist())))


@mistake("GaussianClassifier")
class returns_column_number(Classifier):
    """`predict` gives the number of the winning column. Turn it back into the label
    that `y` used.
    """

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


@mistake("GaussianClassifier")
class least_probable(Classifier):
    """`predict` gives the least probable label. It should give the most probable."""

    def predict(self, X):
        return self.labels[self.predict_proba(X).argmin(axis=1)]


@mistake("GaussianClassifier")
class shared_between_objects(Classifier):
    """Fitting a second classifier changes the first. Keep what you learn on `self`, and not on the
    class or in a global variable.
    """

    def fit(self, X, y):
        super().fit(X, y)
        type(self).means = vars(self).pop("means")
        return self


@mistake("GaussianClassifier")
class keeps_earlier_data(Classifier):
    """A second `fit` still depends on the first. Does it add to lists that only
    `__init__` empties?
    """

    def __init__(self):
        self.Xs, self.ys = [], []

    def fit(self, X, y):
        self.Xs.append(X)
        self.ys.append(y)
        return super().fit(np.vstack(self.Xs), np.concatenate(self.ys))


@mistake("GaussianClassifier")
class labels_counted_from_zero(Classifier):
    """Your posteriors are NaN, as happens when a class gets no rows. The labels need not be 0, 1
    and so on.
    """

    def labels_in(self, y):
        return np.arange(len(set(y.tolist())))

    def priors_of(self, groups):
        return np.array([len(group) for group in groups]) / max(sum(map(len, groups)), 1)


@mistake("GaussianClassifier")
class predict_ignores_priors(Classifier):
    """`predict` chooses the largest likelihood. It should choose the largest posterior."""

    def predict(self, X):
        scores = [gaussian_logpdf(X, mean, cov) for mean, cov in zip(self.means, self.covs)]
        return self.labels[np.argmax(scores, axis=0)]


@mistake("GaussianClassifier")
class keeps_the_first_gaussians(Classifier):
    """After a second `fit`, the Gaussians of the first still decide. Start each `fit` afresh."""

    def __init__(self):
        self.fits = []

    def fit(self, X, y):
        super().fit(X, y)
        self.fits.append((self.means, self.covs))
        self.means, self.covs = self.fits[0]
        return self


@mistake("GaussianClassifier")
class keeps_earlier_classes(Classifier):
    """After a second `fit`, labels from the first are still predicted. If you keep the classes in a
    dict, does each `fit` start with an empty one?
    """

    def __init__(self):
        self.classes = {}

    def fit(self, X, y):
        super().fit(X, y)
        self.classes.update(zip(self.labels, zip(self.priors, self.means, self.covs)))
        self.labels = np.array(sorted(self.classes))
        self.priors, self.means, self.covs = map(np.array, zip(*map(self.classes.get, self.labels)))
        return self
