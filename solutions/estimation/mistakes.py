"""Wrong answers, each with the hint that it earns."""

import numpy as np
import pandas as pd

from autograder.course.declare import mistake

from .solution import fit_polynomial


def powers(x, degree):
    return np.vander(x, degree + 1, increasing=True)


def least_squares(design, y):
    return np.linalg.lstsq(design, y, rcond=None)[0]


@mistake("fit_polynomial")
def highest_power_first(x, y, degree):
    """Your coefficients are right but in reverse order. Which power do `np.polyfit` and
    `np.vander` put first, and which does the question ask for?"""
    return np.polyfit(x, y, degree)


@mistake("fit_polynomial")
def highest_power_missing(x, y, degree):
    """You fit one degree too low, so the highest power is missing. Where does your range of powers
    stop?"""
    return least_squares(x[:, None] ** np.arange(degree), y)


@mistake("fit_polynomial")
def one_power_too_many(x, y, degree):
    """You fit one degree too high, so there is a coefficient too many. Count your powers."""
    return least_squares(powers(x, degree + 1), y)


@mistake("fit_polynomial")
def constant_column_missing(x, y, degree):
    """Your polynomial has no constant term, so it is forced through the origin. Your powers should
    start at 0.
    """
    return least_squares(powers(x, degree)[:, 1:], y)


@mistake("fit_polynomial")
def powers_start_at_one(x, y, degree):
    """Every power in your fit is one too high, which leaves no constant term. Where do your powers
    start?"""
    return least_squares(powers(x, degree + 1)[:, 1:], y)


@mistake("fit_polynomial")
def constant_column_twice(x, y, degree):
    """Your design matrix has two columns of ones, which share the constant between them. What is
    the zeroth power of `x`?"""
    return least_squares(np.column_stack([np.ones(len(x)), powers(x, degree)]), y)


@mistake("fit_polynomial")
def constant_last(x, y, degree):
    """Your constant comes last, after the other coefficients. The question wants it first."""
    return np.roll(least_squares(powers(x, degree), y), -1)


@mistake("fit_polynomial")
def constant_dropped(x, y, degree):
    """Your fit is right, but the result leaves out its constant term."""
    return least_squares(powers(x, degree), y)[1:]


@mistake("fit_polynomial")
def x_and_y_swapped(x, y, degree):
    """You fit `x` as a polynomial in `y`. Check the order of the arguments that you pass on."""
    return least_squares(powers(y, degree), x)


@mistake("fit_polynomial")
def rescaled_domain(x, y, degree):
    """Your coefficients belong to a copy of `x` rescaled to [-1, 1], as those of `Polynomial.fit`
    do. They must apply to `x` itself."""
    return np.polynomial.Polynomial.fit(x, y, degree).coef


@mistake("fit_polynomial")
def centred_inputs(x, y, degree):
    """Your coefficients belong to `x` with its mean taken off. They must apply to `x` itself."""
    return least_squares(powers(x - x.mean(), degree), y)


@mistake("fit_polynomial")
def standardised_inputs(x, y, degree):
    """Your coefficients belong to a standardised copy of `x`. They must apply to `x` itself."""
    return least_squares(powers((x - x.mean()) / x.std(), degree), y)


@mistake("fit_polynomial")
def fitted_values_returned(x, y, degree):
    """You return the curve's values at the points. The question asks for its coefficients."""
    return powers(x, degree) @ least_squares(powers(x, degree), y)


@mistake("fit_polynomial")
def inverse_missing(x, y, degree):
    """You multiply by the matrix of the normal equations, where you need to solve with it."""
    V = powers(x, degree)
    return V.T @ V @ V.T @ y


@mistake("fit_polynomial")
def equations_not_solved(x, y, degree):
    """You return the right-hand side of the normal equations. They still have to be solved."""
    return powers(x, degree).T @ y


@mistake("fit_polynomial")
def elementwise_inverse(x, y, degree):
    """You invert a matrix entry by entry. On arrays, `1 / A` and `A ** -1` are not the matrix
    inverse."""
    V = powers(x, degree)
    return (1 / (V.T @ V)) @ V.T @ y


@mistake("fit_polynomial")
def ridge_penalty(x, y, degree):
    """Your coefficients are shrunk by a small penalty on their size. This question asks for plain
    least squares."""
    V = powers(x, degree)
    return np.linalg.solve(V.T @ V + 1e-3 * np.eye(degree + 1), V.T @ y)


@mistake("fit_polynomial")
def first_points_only(x, y, degree):
    """Your curve passes exactly through the first few points and ignores the rest. Every point
    should count."""
    return least_squares(powers(x[: degree + 1], degree), y[: degree + 1])


@mistake("fit_polynomial")
def sorted_without_targets(x, y, degree):
    """You sort `x` but leave `y` as it was, which breaks up the pairs. Least squares needs no
    sorting.
    """
    return least_squares(powers(np.sort(x), degree), y)


@mistake("fit_polynomial")
def multiples_for_powers(x, y, degree):
    """The columns of your design matrix are multiples of `x`, not its powers. Check the
    operator."""
    return least_squares(x[:, None] * np.arange(degree + 1), y)


@mistake("fit_polynomial")
def whole_lstsq_result(x, y, degree):
    """`np.linalg.lstsq` returns four things, and you pass on all of them. Only one is the
    coefficients."""
    return np.linalg.lstsq(powers(x, degree), y, rcond=None)


@mistake("fit_polynomial")
def repeated_inputs_dropped(x, y, degree):
    """You keep only one point for each value of `x`. Every point counts towards the squared
    error."""
    values, first = np.unique(x, return_index=True)
    return least_squares(powers(values, degree), y[first])


def residuals(x_fit, y_fit, x, y, degree):
    return powers(x, degree) @ fit_polynomial(x_fit, y_fit, degree) - y


def mse(x_fit, y_fit, x, y, degree):
    return np.mean(residuals(x_fit, y_fit, x, y, degree) ** 2)


def least(degrees, error):
    # Rounded, so that errors which differ only by rounding noise tie on every machine.
    return min(sorted(degrees), key=lambda degree: round(error(degree), 12))


@mistake("choose_degree")
def training_error(x_train, y_train, x_val, y_val, degrees):
    """You favour the highest degree, as happens when a fit is scored on the very points that it was
    fitted to. Fit to the training set, and measure the error on the validation set.
    """
    return least(degrees, lambda d: mse(x_train, y_train, x_train, y_train, d))


@mistake("choose_degree")
def fitted_on_validation(x_train, y_train, x_val, y_val, degrees):
    """You fit each polynomial to the validation set and score it there too, so the highest degree
    wins. Fit to the training set only.
    """
    return least(degrees, lambda d: mse(x_val, y_val, x_val, y_val, d))


@mistake("choose_degree")
def fitted_on_both_sets(x_train, y_train, x_val, y_val, degrees):
    """You fit to the validation points as well as the training points. Fit to the training set
    only.
    """
    x, y = np.append(x_train, x_val), np.append(y_train, y_val)
    return least(degrees, lambda d: mse(x, y, x_val, y_val, d))


@mistake("choose_degree")
def sets_swapped(x_train, y_train, x_val, y_val, degrees):
    """You fit to the validation set and score on the training set. Their roles are swapped."""
    return least(degrees, lambda d: mse(x_val, y_val, x_train, y_train, d))


@mistake("choose_degree")
def training_error_added(x_train, y_train, x_val, y_val, degrees):
    """Your score mixes the training error in with the validation error. Only the validation error
    should decide.
    """
    fit = x_train, y_train
    return least(degrees, lambda d: mse(*fit, x_val, y_val, d) + mse(*fit, *fit, d))


@mistake("choose_degree")
def index_for_degree(x_train, y_train, x_val, y_val, degrees):
    """You return the winner's position in the list, not the degree that stands there."""
    return np.argmin([mse(x_train, y_train, x_val, y_val, d) for d in degrees])


@mistake("choose_degree")
def index_in_sorted_list(x_train, y_train, x_val, y_val, degrees):
    """You return the winner's position among the sorted candidates, not the degree itself."""
    return np.argmin([mse(x_train, y_train, x_val, y_val, d) for d in sorted(degrees)])


@mistake("choose_degree")
def sorted_index_in_given_list(x_train, y_train, x_val, y_val, degrees):
    """You find the winner's position among the sorted candidates, and then look it up in the
    unsorted list."""
    return degrees[np.argmin([mse(x_train, y_train, x_val, y_val, d) for d in sorted(degrees)])]


@mistake("choose_degree")
def error_for_degree(x_train, y_train, x_val, y_val, degrees):
    """You return the least error. The question asks for the degree that achieves it."""
    return min(mse(x_train, y_train, x_val, y_val, d) for d in degrees)


@mistake("choose_degree")
def largest_error(x_train, y_train, x_val, y_val, degrees):
    """You pick the degree that does worst on the validation set. Check the direction of your
    comparison."""
    return least(degrees, lambda d: -mse(x_train, y_train, x_val, y_val, d))


@mistake("choose_degree")
def last_degree_tried(x_train, y_train, x_val, y_val, degrees):
    """You always return the last candidate. Check that your best error so far is updated and is not
    reset inside the loop, and that you return the degree that goes with it.
    """
    return degrees[-1]


@mistake("choose_degree")
def first_degree_tried(x_train, y_train, x_val, y_val, degrees):
    """You always return the first candidate. Is your `return` inside the loop, or can no error beat
    your starting value?"""
    return degrees[0]


@mistake("choose_degree")
def always_smallest_degree(x_train, y_train, x_val, y_val, degrees):
    """You always return the smallest candidate, whatever the errors. Its size should matter only in
    a tie."""
    return min(degrees)


@mistake("choose_degree")
def tie_to_first_listed(x_train, y_train, x_val, y_val, degrees):
    """When errors tie, you keep the degree that is listed first. The list need not be sorted: read
    the tie rule again."""
    return min(degrees, key=lambda d: mse(x_train, y_train, x_val, y_val, d))


@mistake("choose_degree")
def tie_to_last_listed(x_train, y_train, x_val, y_val, degrees):
    """When errors tie, you keep the degree that is listed last. Read the tie rule again."""
    return min(degrees[::-1], key=lambda d: mse(x_train, y_train, x_val, y_val, d))


@mistake("choose_degree")
def tie_to_largest(x_train, y_train, x_val, y_val, degrees):
    """When errors tie, you keep the largest degree. Read the tie rule again."""
    return min(sorted(degrees)[::-1], key=lambda d: mse(x_train, y_train, x_val, y_val, d))


@mistake("choose_degree")
def absolute_error(x_train, y_train, x_val, y_val, degrees):
    """You rank the degrees by their absolute errors. The question asks for the mean squared
    error.
    """
    return least(degrees, lambda d: np.abs(residuals(x_train, y_train, x_val, y_val, d)).mean())


@mistake("choose_degree")
def worst_point_only(x_train, y_train, x_val, y_val, degrees):
    """You rank the degrees by their single worst miss. Every validation point should count."""
    return least(degrees, lambda d: np.abs(residuals(x_train, y_train, x_val, y_val, d)).max())


@mistake("choose_degree")
def squared_after_averaging(x_train, y_train, x_val, y_val, degrees):
    """Misses above and below the curve cancel in your error. Do you square before or after
    averaging?"""
    return least(degrees, lambda d: residuals(x_train, y_train, x_val, y_val, d).mean() ** 2)


@mistake("choose_degree")
def errors_not_squared(x_train, y_train, x_val, y_val, degrees):
    """You average the misses with their signs, so the curve that lies lowest wins. Square the
    errors before you average them.
    """
    return least(degrees, lambda d: residuals(x_train, y_train, x_val, y_val, d).mean())


@mistake("choose_degree")
def coefficients_read_backwards(x_train, y_train, x_val, y_val, degrees):
    """You evaluate each fit with its coefficients in reverse. Which order does `np.polyval` or
    `np.vander` assume, and which do you give it?"""

    def error(degree):
        return np.mean((np.polyval(fit_polynomial(x_train, y_train, degree), x_val) - y_val) ** 2)

    return least(degrees, error)


@mistake("choose_degree")
def errors_broadcast(x_train, y_train, x_val, y_val, degrees):
    """Your error compares every prediction with every target, as happens when shapes `(n, 1)` and
    `(n,)` are combined. Check the two shapes.
    """

    def error(degree):
        predictions = powers(x_val, degree) @ fit_polynomial(x_train, y_train, degree)
        return np.mean((predictions[:, None] - y_val) ** 2)

    return least(degrees, error)


@mistake("choose_degree")
def stops_at_first_rise(x_train, y_train, x_val, y_val, degrees):
    """You stop as soon as the error fails to fall. A higher degree may still do better."""
    best, *others = sorted(degrees)
    for degree in others:
        sets = x_train, y_train, x_val, y_val
        if mse(*sets, degree) >= mse(*sets, best):
            break
        best = degree
    return best


@mistake("choose_degree")
def compared_with_previous(x_train, y_train, x_val, y_val, degrees):
    """You compare each degree with the one before it, not with the best so far."""
    best, previous = None, np.inf
    for degree in sorted(degrees):
        error = mse(x_train, y_train, x_val, y_val, degree)
        if error < previous:
            best = degree
        previous = error
    return best


@mistake("choose_degree")
def unlisted_degrees_tried(x_train, y_train, x_val, y_val, degrees):
    """You try every degree up to the highest, so you can return one that is not a candidate."""
    return least(range(max(degrees) + 1), lambda d: mse(x_train, y_train, x_val, y_val, d))


@mistake("choose_degree")
def degree_zero_skipped(x_train, y_train, x_val, y_val, degrees):
    """Degree 0 never wins in your search. Is it skipped, or does an `if` take 0 for "nothing
    yet"?"""
    return least([d for d in degrees if d] or [0], lambda d: mse(x_train, y_train, x_val, y_val, d))


@mistake("choose_degree")
def gaps_in_candidates_filled(x_train, y_train, x_val, y_val, degrees):
    """You try every degree from the lowest to the highest, so you can return one that is not a
    candidate."""
    every = range(min(degrees), max(degrees) + 1)
    return least(every, lambda d: mse(x_train, y_train, x_val, y_val, d))


@mistake("choose_degree")
def variance_of_errors(x_train, y_train, x_val, y_val, degrees):
    """You measure how the errors spread around their own mean. A fit that is too high everywhere
    then looks good. Use the mean of the squared errors.
    """
    return least(degrees, lambda d: residuals(x_train, y_train, x_val, y_val, d).var())


@mistake("coin_log_likelihood")
def logarithm_missing():
    """This is the likelihood itself. The question asks for its logarithm."""
    return "theta**h * (1 - theta)**t"


@mistake("coin_log_likelihood")
def heads_and_tails_swapped():
    """Heads and tails have changed places. Which of them has probability `theta`?"""
    return "t * log(theta) + h * log(1 - theta)"


@mistake("coin_log_likelihood")
def negative_log_likelihood():
    """The sign is reversed: this is the loss. Can the logarithm of a probability be positive?"""
    return "-h * log(theta) - t * log(1 - theta)"


@mistake("coin_log_likelihood")
def tails_ignored():
    """Only the heads appear in your formula. The tails are part of the sequence too."""
    return "h * log(theta)"


@mistake("coin_log_likelihood")
def logarithms_multiplied():
    """You multiply the terms for heads and tails. What does a logarithm do to a product?"""
    return "h * log(theta) * t * log(1 - theta)"


@mistake("coin_log_likelihood")
def tails_subtracted():
    """The term for tails has the wrong sign. That minus belongs to the derivative, which comes
    later."""
    return "h * log(theta) - t * log(1 - theta)"


@mistake("coin_log_likelihood")
def complement_outside_logarithm():
    """For tails, you take the logarithm first, and then subtract it from 1. You need the logarithm
    of a probability.
    """
    return "h * log(theta) + t * (1 - log(theta))"


@mistake("coin_log_likelihood")
def t_read_as_total():
    """You treat `t` as the number of tosses. It counts only the tails."""
    return "h * log(theta) + (t - h) * log(1 - theta)"


@mistake("coin_log_likelihood")
def averaged_over_tosses():
    """This is the average for one toss. The question asks about the whole sequence."""
    return "(h * log(theta) + t * log(1 - theta)) / (h + t)"


@mistake("coin_log_likelihood")
def derivative_given():
    """This is already the derivative, which the next question needs. This one asks for the
    log-likelihood itself.
    """
    return "h / theta - t / (1 - theta)"


@mistake("coin_log_likelihood")
def tails_given_heads_probability():
    """You give a tail the same probability as a head."""
    return "(h + t) * log(theta)"


@mistake("mle_formula")
def odds_for_probability():
    """These are the odds of heads, which can exceed 1. Remember that `t` counts only the tails."""
    return "h / t"


@mistake("mle_formula")
def probability_of_tails():
    """This estimates the probability of tails, and `theta` is that of heads."""
    return "t / (h + t)"


@mistake("mle_formula")
def add_one_smoothing():
    """You have added an imaginary head and tail. Maximum likelihood uses the data alone."""
    return "(h + 1) / (h + t + 2)"


@mistake("mle_formula")
def brackets_missing():
    """Division binds more tightly than addition, so your denominator is not what you meant."""
    return "h / h + t"


@mistake("mle_formula")
def upside_down():
    """Your fraction is upside down: it is never below 1."""
    return "(h + t) / h"


@mistake("mle_formula")
def chain_rule_sign():
    """A sign has slipped, so your estimate can be negative. Check the chain rule in the term for
    tails."""
    return "h / (h - t)"


@mistake("mle_formula")
def counts_reduced_by_one():
    """Each count is one too small. That shift belongs to a Beta prior's parameters, not to the
    data."""
    return "(h - 1) / (h + t - 2)"


@mistake("map_formula")
def posterior_mean():
    """This is the posterior's mean, not its mode. Look closely at the exponents in the prior."""
    return "(h + a) / (h + t + a + b)"


@mistake("map_formula")
def prior_ignored():
    """This is the maximum likelihood estimate: the prior plays no part in it."""
    return "h / (h + t)"


@mistake("map_formula")
def data_ignored():
    """This is the mode of the prior: the tosses play no part in it."""
    return "(a - 1) / (a + b - 2)"


@mistake("map_formula")
def prior_parameters_swapped():
    """`a` and `b` have changed places. Which of them goes with heads?"""
    return "(h + b - 1) / (h + t + a + b - 2)"


@mistake("map_formula")
def one_subtracted_once():
    """Your denominator is too large by one. Add up both exponents again."""
    return "(h + a - 1) / (h + t + a + b - 1)"


@mistake("map_formula")
def denominator_not_shifted():
    """Your numerator is right, but the denominator is too large: your estimates for heads and tails
    would not sum to 1."""
    return "(h + a - 1) / (h + t + a + b)"


@mistake("map_formula")
def numerator_not_shifted():
    """Your denominator is right, but the numerator is too large. What is the posterior's exponent
    of `theta`?"""
    return "(h + a) / (h + t + a + b - 2)"


@mistake("map_formula")
def probability_of_tails():
    """This estimates the probability of tails, and `theta` is that of heads."""
    return "(t + b - 1) / (h + t + a + b - 2)"


@mistake("map_formula")
def t_read_as_total():
    """Your denominator leaves out the heads. Remember that `t` counts only the tails."""
    return "(h + a - 1) / (t + a + b - 2)"


@mistake("map_formula")
def odds_for_probability():
    """These are the odds of heads against tails, which can exceed 1. The question asks for a
    probability."""
    return "(h + a - 1) / (t + b - 1)"


@mistake("map_formula")
def shifted_the_wrong_way():
    """You shift the prior's parameters in the wrong direction. Look again at its exponents."""
    return "(h + a + 1) / (h + t + a + b + 2)"


@mistake("map_formula")
def prior_missing_from_denominator():
    """Your denominator holds only the real tosses. Do your estimates for heads and for tails sum to
    1?"""
    return "(h + a - 1) / (h + t)"


@mistake("mle")
def not_normalised(counts):
    """You return the counts themselves. Probabilities must sum to 1."""
    return counts.copy()


@mistake("mle")
def divided_by_number_of_outcomes(counts):
    """You divide by the number of outcomes, which is not the number of observations."""
    return counts / len(counts)


@mistake("mle")
def divided_by_largest_count(counts):
    """You divide by the largest count, so your probabilities sum to more than 1."""
    return counts / counts.max()


@mistake("mle")
def divided_by_mean_count(counts):
    """Your probabilities average 1, where they should sum to 1."""
    return counts / counts.mean()


@mistake("mle")
def divided_by_euclidean_length(counts):
    """You scale the counts to length 1, so it is their squares that sum to 1."""
    return counts / np.linalg.norm(counts)


@mistake("mle")
def add_one_smoothing(counts):
    """You add an imaginary observation of each outcome. Maximum likelihood uses the data alone."""
    return (counts + 1) / (counts + 1).sum()


@mistake("mle")
def odds_for_probabilities(counts):
    """You compare each count with the other outcomes only, which gives odds. An outcome is part of
    the total too."""
    return counts / (counts.sum() - counts)


@mistake("mle")
def complements(counts):
    """You give the probability that each outcome does not happen."""
    return 1 - counts / counts.sum()


@mistake("mle")
def first_outcome_only(counts):
    """You return the probability of the first outcome alone. Every outcome needs one."""
    return counts[0] / counts.sum()


@mistake("mle")
def two_outcomes_assumed(counts):
    """Your total takes in only the first two outcomes, and there may be more."""
    return counts / counts[:2].sum()


@mistake("mle")
def unseen_outcomes_dropped(counts):
    """You leave out the outcomes that were never seen. They keep their places in the result."""
    return counts[counts > 0] / counts.sum()


@mistake("mle")
def floor_division(counts):
    """Your probabilities are cut down to whole numbers. Look for `//`, or an array of integers."""
    return counts // counts.sum()


@mistake("mle")
def total_too_large(counts):
    """Your total is too large by one, so the probabilities sum to less than 1."""
    return counts / (counts.sum() + 1)


@mistake("mle")
def total_too_small(counts):
    """Your total is too small by one. That correction belongs to variances, not to frequencies."""
    return counts / (counts.sum() - 1)


@mistake("mle")
def total_changes_in_loop(counts):
    """You add up the total again after overwriting some of the counts, so it keeps changing."""
    result = counts.copy()
    for i in range(len(result)):
        result[i] /= result.sum()
    return result


@mistake("mle")
def softmax_of_counts(counts):
    """You exponentiate the counts before normalising. They are not logarithms."""
    return np.exp(counts - counts.max()) / np.exp(counts - counts.max()).sum()


@mistake("mle")
def first_two_outcomes_only(counts):
    """You return probabilities for just two outcomes, and there may be more."""
    return counts[:2] / counts[:2].sum()


@mistake("map_estimate")
def posterior_mean(counts, alphas):
    """This is the posterior's mean, not its mode. Look closely at the exponents in the prior."""
    return (counts + alphas) / (counts + alphas).sum()


@mistake("map_estimate")
def prior_ignored(counts, alphas):
    """This is the maximum likelihood estimate: `alphas` plays no part in it."""
    return counts / counts.sum()


@mistake("map_estimate")
def data_ignored(counts, alphas):
    """This is the mode of the prior: `counts` plays no part in it."""
    return (alphas - 1) / (alphas - 1).sum()


@mistake("map_estimate")
def two_outcomes_assumed(counts, alphas):
    """Your denominator is the coin's, and is right only for two outcomes. Its constant should
    depend on the number of outcomes.
    """
    return (counts + alphas - 1) / (counts.sum() + alphas.sum() - 2)


@mistake("map_estimate")
def one_subtracted_once(counts, alphas):
    """Your denominator subtracts 1 only once, though each of your numerators subtracts 1. Do your
    probabilities sum to 1?
    """
    return (counts + alphas - 1) / (counts.sum() + alphas.sum() - 1)


@mistake("map_estimate")
def denominator_not_shifted(counts, alphas):
    """Your numerators are right, but your denominator is larger than their total. Do your
    probabilities sum to 1?
    """
    return (counts + alphas - 1) / (counts + alphas).sum()


@mistake("map_estimate")
def numerator_not_shifted(counts, alphas):
    """Your denominator is right, but every numerator is too large. What are the posterior's
    exponents?"""
    return (counts + alphas) / (counts + alphas - 1).sum()


@mistake("map_estimate")
def prior_missing_from_denominator(counts, alphas):
    """The prior enters your numerators but not your denominator, so the probabilities sum to more
    than 1."""
    return (counts + alphas - 1) / counts.sum()


@mistake("map_estimate")
def not_normalised(counts, alphas):
    """These are the posterior's exponents. Scale them so that they sum to 1."""
    return counts + alphas - 1


@mistake("map_estimate")
def equal_alphas_assumed(counts, alphas):
    """Your denominator treats all the alphas as equal to this outcome's own. They may differ."""
    return (counts + alphas - 1) / (counts.sum() + len(counts) * (alphas - 1))


@mistake("map_estimate")
def first_alpha_only(counts, alphas):
    """You use the first alpha for every outcome. Each has its own."""
    return (counts + alphas[0] - 1) / (counts + alphas[0] - 1).sum()


@mistake("map_estimate")
def alphas_averaged(counts, alphas):
    """You use the average alpha for every outcome. Each has its own."""
    return (counts + alphas.mean() - 1) / (counts + alphas.mean() - 1).sum()


@mistake("map_estimate")
def alphas_reversed(counts, alphas):
    """You pair the counts with the alphas in reverse order."""
    return (counts + alphas[::-1] - 1) / (counts + alphas - 1).sum()


@mistake("map_estimate")
def alphas_truncated(counts, alphas):
    """You cut the alphas down to whole numbers. They may be fractional."""
    exponents = (counts + alphas - 1).astype(int)
    return exponents / exponents.sum()


@mistake("map_estimate")
def add_one_smoothing(counts, alphas):
    """You add one to every count, whatever the prior says."""
    return (counts + 1) / (counts + 1).sum()


@mistake("map_estimate")
def shifted_the_wrong_way(counts, alphas):
    """You shift the alphas in the wrong direction. Look again at the prior's exponents."""
    return (counts + alphas + 1) / (counts + alphas + 1).sum()


@mistake("map_estimate")
def counts_times_alphas(counts, alphas):
    """You multiply the counts by the alphas. When powers are multiplied, what happens to their
    exponents?"""
    return counts * alphas / (counts * alphas).sum()


@mistake("map_estimate")
def alphas_not_summed(counts, alphas):
    """Your denominator differs from one outcome to the next. Is every part of it a total over the
    outcomes?"""
    return (counts + alphas - 1) / (counts.sum() + alphas - len(counts))


@mistake("map_estimate")
def frequencies_for_counts(counts, alphas):
    """You normalise the counts before the prior comes in, so a large sample weighs no more than a
    small one."""
    exponents = counts / counts.sum() + alphas - 1
    return exponents / exponents.sum()


def select(joint, evidence):
    for axis, index in evidence.items():
        joint = np.take(joint, [index], axis=axis)
    return joint


def other_axes(table, query):
    return tuple(axis for axis in range(table.ndim) if axis != query)


def marginal(table, query):
    return table.sum(axis=other_axes(table, query))


def normalised(values):
    return values / values.sum()


@mistake("posterior_by_enumeration")
def not_normalised(joint, query, evidence):
    """You return the probability of the query together with the evidence, not given it. Does your
    result sum to 1?"""
    return marginal(select(joint, evidence), query)


@mistake("posterior_by_enumeration")
def evidence_ignored(joint, query, evidence):
    """The evidence has no effect on your result: its variables are summed out like hidden ones."""
    return marginal(joint, query)


@mistake("posterior_by_enumeration")
def first_evidence_only(joint, query, evidence):
    """Only the first piece of evidence affects your result. Does your loop end early?"""
    return normalised(marginal(select(joint, dict(list(evidence.items())[:1])), query))


@mistake("posterior_by_enumeration")
def last_evidence_only(joint, query, evidence):
    """Only the last piece of evidence affects your result. Does each selection start again from the
    whole table?"""
    return normalised(marginal(select(joint, dict(list(evidence.items())[-1:])), query))


@mistake("posterior_by_enumeration")
def index_zero_ignored(joint, query, evidence):
    """Evidence whose index is 0 is ignored. In an `if` or an `or`, Python treats 0 as false."""
    return normalised(marginal(select(joint, {a: i for a, i in evidence.items() if i}), query))


@mistake("posterior_by_enumeration")
def axis_zero_ignored(joint, query, evidence):
    """Evidence on axis 0 is ignored. Check where your loop starts, and any `if` that treats 0 as
    false."""
    return normalised(marginal(select(joint, {a: i for a, i in evidence.items() if a}), query))


@mistake("posterior_by_enumeration")
def any_evidence_suffices(joint, query, evidence):
    """You keep an entry if it agrees with any piece of the evidence. It must agree with all of
    them."""
    grid = np.indices(joint.shape)
    keep = np.any([grid[a] == i for a, i in evidence.items()], axis=0) if evidence else 1
    return normalised(marginal(joint * keep, query))


@mistake("posterior_by_enumeration")
def hidden_maximised(joint, query, evidence):
    """You keep only the likeliest value of the hidden variables. All of their values contribute."""
    return normalised(select(joint, evidence).max(axis=other_axes(joint, query)))


@mistake("posterior_by_enumeration")
def hidden_fixed_at_zero(joint, query, evidence):
    """You read the hidden variables at index 0 only. All of their values contribute."""
    fixed = {axis: evidence.get(axis, 0) for axis in other_axes(joint, query)}
    return normalised(marginal(select(joint, fixed), query))


@mistake("posterior_by_enumeration")
def hidden_not_summed(joint, query, evidence):
    """Your result still has axes for the hidden variables. Only the query's axis should remain."""
    return normalised(np.squeeze(select(joint, evidence)))


@mistake("posterior_by_enumeration")
def normalised_before_summing(joint, query, evidence):
    """You normalise for each value of the hidden variables and then average, as if those values
    were equally likely. Check the order of the steps."""
    table = select(joint, evidence)
    return normalised(marginal(table / table.sum(axis=query, keepdims=True), query))


@mistake("posterior_by_enumeration")
def likelihood_for_posterior(joint, query, evidence):
    """You give the probability of the evidence given the query, which is the other way round. Check
    what you divide by.
    """
    return marginal(select(joint, evidence), query) / marginal(joint, query)


@mistake("posterior_by_enumeration")
def prior_divided_out(joint, query, evidence):
    """Your result is proportional to the likelihood of the evidence: the query's own prior has been
    divided out."""
    return normalised(marginal(select(joint, evidence), query) / marginal(joint, query))


@mistake("posterior_by_enumeration")
def prior_counted_twice(joint, query, evidence):
    """You multiply by the query's prior, which the joint table already contains."""
    return normalised(marginal(select(joint, evidence), query) * marginal(joint, query))


@mistake("posterior_by_enumeration")
def evidence_assumed_independent(joint, query, evidence):
    """You divide by a product of each observation's own probability, as if they were independent.
    Does your result sum to 1?"""
    chance = np.prod([marginal(joint, axis)[index] for axis, index in evidence.items()])
    return marginal(select(joint, evidence), query) / chance


def drop_evidence(joint, evidence):
    return joint[tuple(evidence.get(axis, slice(None)) for axis in range(joint.ndim))]


@mistake("posterior_by_enumeration")
def query_axis_not_renumbered(joint, query, evidence):
    """Selecting evidence removes axes, but you go on using the query's old number. What happens
    when evidence lies on an earlier axis?"""
    return normalised(marginal(drop_evidence(joint, evidence), query))


@mistake("posterior_by_enumeration")
def query_axis_always_lowered(joint, query, evidence):
    """You lower the query's axis number for every piece of evidence. Does removing a later axis
    move it?"""
    return normalised(marginal(drop_evidence(joint, evidence), max(query - len(evidence), 0)))


@mistake("posterior_by_enumeration")
def first_free_axis_kept(joint, query, evidence):
    """You answer for the first variable that is not evidence, whichever one `query` names."""
    return normalised(marginal(drop_evidence(joint, evidence), 0))


@mistake("posterior_by_enumeration")
def last_free_axis_kept(joint, query, evidence):
    """You answer for the last variable that is not evidence, whichever one `query` names."""
    table = drop_evidence(joint, evidence)
    return normalised(marginal(table, table.ndim - 1))


@mistake("posterior_by_enumeration")
def evidence_axes_not_renumbered(joint, query, evidence):
    """Each piece of evidence removes an axis, but you look for the next one under its old
    number."""
    table = joint
    for axis, index in evidence.items():
        table = np.take(table, index, axis=axis)
    return normalised(marginal(table, query - sum(axis < query for axis in evidence)))


@mistake("posterior_by_enumeration")
def evidence_assumed_sorted(joint, query, evidence):
    """You assume that `evidence` lists its axes in increasing order. It may list them in any
    order."""
    return normalised(
        marginal(select(joint, dict(zip(sorted(evidence), evidence.values()))), query)
    )


@mistake("posterior_by_enumeration")
def query_summed_out(joint, query, evidence):
    """You sum over the query's axis. That is the one axis that has to stay."""
    return normalised(np.squeeze(select(joint, evidence).sum(axis=query)))


@mistake("posterior_by_enumeration")
def summed_axes_kept(joint, query, evidence):
    """Your values are right, but the result still has axes of length 1 for the other variables. It
    should be one-dimensional."""
    return normalised(select(joint, evidence).sum(axis=other_axes(joint, query), keepdims=True))


@mistake("posterior_by_enumeration")
def likeliest_value_returned(joint, query, evidence):
    """You return the query's most probable value. The question asks for its whole distribution."""
    return marginal(select(joint, evidence), query).argmax()


@mistake("posterior_by_enumeration")
def hidden_fixed_at_last(joint, query, evidence):
    """Only the last value of each hidden variable counts. Does your loop overwrite a total that it
    should add to?"""
    fixed = {axis: evidence.get(axis, -1) for axis in other_axes(joint, query)}
    return normalised(marginal(select(joint, fixed), query))


@mistake("posterior_by_enumeration")
def evidence_reversed_not_sorted(joint, query, evidence):
    """You remove the observed axes in the reverse of their order in `evidence`. It may list them in
    any order, so a later axis can still move."""
    table = joint
    for axis, index in reversed(evidence.items()):
        table = np.take(table, index, axis=axis)
    return normalised(marginal(table, query - sum(axis < query for axis in evidence)))


@mistake("posterior_by_enumeration")
def unobserved_axis_squeezed(joint, query, evidence):
    """You lose track of the axes when a variable has only one value. `squeeze` removes every axis
    of length 1, observed or not."""
    table = select(joint, evidence).squeeze()
    return normalised(marginal(table, query - sum(axis < query for axis in evidence)))


@mistake("l2_from_prior")
def half_counted_twice():
    """Your strength is half of what it should be. The penalty has a 2 in its
    denominator already.
    """
    return "1 / (2 * tau**2)"


@mistake("l2_from_prior")
def half_dropped():
    """Your strength is twice too large. Has the half in the Gaussian's exponent gone missing?"""
    return "2 / tau**2"


@mistake("l2_from_prior")
def tau_as_variance():
    """You treat `tau` as the variance. Here it is the standard deviation."""
    return "1 / tau"


@mistake("l2_from_prior")
def upside_down():
    """Your strength grows with `tau`. Should a wider prior hold the weights back more, or less?"""
    return "tau**2"


@mistake("l2_from_prior")
def prior_not_scaled():
    """Your strength grows with `n`. When you turn the sum of the losses into a mean, the prior's
    term must be scaled too.
    """
    return "n / tau**2"


@mistake("l2_from_prior")
def scaled_twice():
    """Your strength shrinks with `n`. The penalty has an `n` in its denominator already."""
    return "1 / (n * tau**2)"


@mistake("l2_from_prior")
def whole_coefficient():
    """This is all that multiplies the sum of the squared weights. The question asks for the
    strength alone.
    """
    return "1 / (2 * n * tau**2)"


@mistake("l2_from_prior")
def sign_reversed():
    """Your strength is negative, so it would reward large weights. Take minus the logarithm of the
    prior too.
    """
    return "-1 / tau**2"


def weighed(birds):
    return birds[birds["body_mass_g"].notna()]


def tally(birds, is_heavy):
    marks = pd.DataFrame({"light": ~is_heavy, "heavy": is_heavy})
    return marks.groupby(birds["species"]).sum()


def counts_of(birds, limit):
    return tally(weighed(birds), weighed(birds)["body_mass_g"] >= limit)


def shares(counts):
    return counts / counts.to_numpy().sum()


@mistake("mass_table")
def missing_is_light(birds, limit):
    """A bird with no mass is counted as light, because a comparison with `NaN` is false. Leave it
    out first.
    """
    return shares(tally(birds, birds["body_mass_g"] >= limit))


@mistake("mass_table")
def missing_is_heavy(birds, limit):
    """A bird with no mass is counted as heavy, because a comparison with `NaN` is false. Leave it
    out first.
    """
    return shares(tally(birds, ~(birds["body_mass_g"] < limit)))


@mistake("mass_table")
def missing_in_total(birds, limit):
    """The birds with no mass are still in the total that you divide by, so your table sums to less
    than 1.
    """
    return counts_of(birds, limit) / len(birds)


@mistake("mass_table")
def drops_too_many(birds, limit):
    """You drop every bird that lacks anything, as a bare `dropna()` does. Only a missing mass
    matters.
    """
    return shares(counts_of(birds.dropna(), limit))


@mistake("mass_table")
def limit_is_light(birds, limit):
    """A bird whose mass equals the limit is counted as light. Read the definition again."""
    return shares(tally(weighed(birds), weighed(birds)["body_mass_g"] > limit))


@mistake("mass_table")
def counts(birds, limit):
    """These are counts. A joint distribution sums to 1."""
    return counts_of(birds, limit)


@mistake("mass_table")
def rows_sum_to_one(birds, limit):
    """Each of your rows sums to 1, which gives the weight given the species. The whole table should
    sum to 1.
    """
    counts = counts_of(birds, limit)
    return counts.div(counts.sum(axis=1), axis=0)


@mistake("mass_table")
def columns_sum_to_one(birds, limit):
    """Each of your columns sums to 1, which gives the species given the weight. The whole table
    should sum to 1.
    """
    counts = counts_of(birds, limit)
    return counts / counts.sum()


@mistake("mass_table")
def labels_swapped(birds, limit):
    """The light birds are in your `heavy` column, and the heavy ones in `light`. Check your
    comparison, and if you rename the columns, which one comes first.
    """
    return shares(tally(weighed(birds), weighed(birds)["body_mass_g"] < limit))


@mistake("mass_table")
def empty_column_dropped(birds, limit):
    """When no bird is light, or none is heavy, that column is missing. It should hold zeros."""
    table = shares(counts_of(birds, limit))
    return table.loc[:, table.any()]


@mistake("mass_table")
def gaps_for_zeros(birds, limit):
    """A combination that never occurs is `NaN` in your table. Its share is 0."""
    table = shares(counts_of(birds, limit))
    return table.where(table > 0)


@mistake("mass_table")
def transposed(birds, limit):
    """Your table has a column for each species. It should have a row for each."""
    return shares(counts_of(birds, limit)).T
