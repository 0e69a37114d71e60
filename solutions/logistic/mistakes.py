"""Wrong answers to `logistic`, each with its hint."""

import math

import numpy as np

from autograder.course.declare import mistake

from .solution import log_loss, log_loss_gradient, sigmoid, squared_error


@mistake("sigmoid", textbook=True)
def exponential_on_top(z):
    """For a large positive `z` your result is `nan`. The top and the bottom of your fraction both
    overflow, and `inf / inf` is `nan`. Use a form with one exponential.
    """
    return np.exp(z) / (1 + np.exp(z))


@mistake("sigmoid", textbook=True)
def overflow_error(z):
    """A very negative `z` raises an overflow error. Plain Python arithmetic stops there, where
    NumPy would only warn.
    """
    return np.vectorize(lambda v: 1 / (1 + math.exp(-v)))(z)


@mistake("sigmoid", textbook=True)
def power_overflows(z):
    """A very negative single number raises an overflow error. On plain floats `**` stops there,
    where NumPy's functions would only warn.
    """
    return 1 / (1 + np.e ** (-z))


@mistake("sigmoid", textbook=True)
def clipped_too_tightly(z):
    """Far from zero your result stops short of 0 and 1. Are you clipping more than you need to?"""
    return 1 / (1 + np.exp(-np.clip(z, -20, 20)))


@mistake("sigmoid", textbook=True)
def result_clipped(z):
    """Your result is held a little away from 0 and 1. The sigmoid itself needs no safety margin."""
    return np.clip(1 / (1 + np.exp(-z)), 1e-7, 1 - 1e-7)


@mistake("sigmoid")
def no_minus(z):
    """Your curve falls as `z` grows, where it should rise. Check the sign in the exponent."""
    return 1 / (1 + np.exp(z))


@mistake("sigmoid")
def one_inside_exponential(z):
    """The 1 that you add has ended up inside the exponential. Check your brackets."""
    return 1 / np.exp(1 - z)


@mistake("sigmoid")
def denominator_unbracketed(z):
    """Your results are all above 1: the division covers only part of the
    denominator. Check your brackets.
    """
    return 1 / 1 + np.exp(-z)


@mistake("sigmoid")
def minus_for_plus(z):
    """Your results lie outside 0 to 1, and blow up near zero. Check the sign between the
    denominator's two terms.
    """
    return 1 / (1 - np.exp(-z))


@mistake("sigmoid")
def minus_outside_exponential(z):
    """The minus sign is outside the exponential, so your results lie outside 0 to 1."""
    return 1 / (1 - np.exp(z))


@mistake("sigmoid")
def negative_side_mirrored(z):
    """A negative `z` gives the same result as `-z`, so your curve never falls below one half."""
    return 1 / (1 + np.exp(-np.abs(z)))


@mistake("sigmoid")
def tanh_not_halved(z):
    """Your curve has the right shape but is twice as steep. If you built it from `tanh`, check the
    scale of its argument.
    """
    return (1 + np.tanh(z)) / 2


@mistake("sigmoid")
def plain_tanh(z):
    """This is `tanh`, which runs from -1 to 1. A probability runs from 0 to 1."""
    return np.tanh(z)


@mistake("sigmoid")
def base_two(z):
    """Your curve is too shallow: the base of your exponential is 2."""
    return 1 / (1 + 2.0 ** (-z))


@mistake("sigmoid")
def e_approximated(z):
    """Your results are slightly off, as if you had typed only the first few digits of e."""
    return 1 / (1 + np.power(2.718, -z))


@mistake("sigmoid")
def slope_for_value(z):
    """This is the sigmoid's slope, a bump around zero, rather than the sigmoid itself."""
    return np.exp(-z) / (1 + np.exp(-z)) ** 2


@mistake("sigmoid")
def hard_step(z):
    """You return only 0 or 1. The sigmoid takes every value between them. Turning it into a label
    is the job of `predict`.
    """
    return np.greater_equal(z, 0).astype(float)


@mistake("sigmoid")
def integer_result(z):
    """For integer input your results are cut to whole numbers. Which dtype does
    your output array have?
    """
    result = np.zeros_like(z)
    result[...] = 1 / (1 + np.exp(-z))
    return result


@mistake("sigmoid")
def flattened(z):
    """An array with several axes comes back flat. The result should keep the shape of `z`."""
    return 1 / (1 + np.exp(-np.ravel(z)))


@mistake("sigmoid")
def scalar_exp(z):
    """`math.exp` takes one number at a time, but `z` may be a whole array."""
    return 1 / (1 + math.exp(-z))


@mistake("sigmoid")
def if_on_array(z):
    """An `if` can test only one number, but `z` may be an array whose elements have
    different signs.
    """
    if z >= 0:
        return 1 / (1 + np.exp(-z))
    return np.exp(z) / (1 + np.exp(z))


@mistake("loss_one_line")
def likelihood_not_negated():
    """This is the log-likelihood, which is never positive. A loss should grow as
    the guess gets worse.
    """
    return "y * log(p) + (1 - y) * log(1 - p)"


@mistake("loss_one_line")
def labels_swapped():
    """The terms for the two labels are swapped. Put in `y = 1`, and see which term is left."""
    return "-(1 - y) * log(p) - y * log(1 - p)"


@mistake("loss_one_line")
def minus_misses_second_term():
    """For `y = 0` your loss is negative. Does the minus sign reach both terms?"""
    return "-y * log(p) + (1 - y) * log(1 - p)"


@mistake("loss_one_line")
def minus_misses_first_term():
    """For `y = 1` your loss is negative. Does the minus sign reach both terms?"""
    return "y * log(p) - (1 - y) * log(1 - p)"


@mistake("loss_one_line")
def only_positive_branch():
    """For `y = 0` your loss is always zero. That label needs a term too."""
    return "-y * log(p)"


@mistake("loss_one_line")
def only_negative_branch():
    """For `y = 1` your loss is always zero. That label needs a term too."""
    return "-(1 - y) * log(1 - p)"


@mistake("loss_one_line")
def no_logarithm():
    """This is the likelihood itself. The loss is measured on a logarithmic scale, and falls as the
    likelihood rises.
    """
    return "p**y * (1 - p)**(1 - y)"


@mistake("loss_one_line")
def complement_outside_log():
    """For `y = 0` you subtract after taking the logarithm. What is the probability
    of that label?
    """
    return "-y * log(p) - (1 - y) * (1 - log(p))"


@mistake("loss_one_line")
def same_probability_twice():
    """Both labels get the same loss. What probability does the model give to `y = 0`?"""
    return "-y * log(p) - (1 - y) * log(p)"


@mistake("loss_one_line")
def no_switches():
    """Both terms always count, so the label makes no difference. Each should vanish for one of the
    labels.
    """
    return "-log(p) - log(1 - p)"


@mistake("loss_slope")
def sign_reversed():
    """Your slope has the wrong sign. When `y = 1`, should a higher score raise the
    loss or lower it?
    """
    return "y - p"


@mistake("loss_slope")
def slope_in_p():
    """This is the slope with respect to `p`. For the slope with respect to the score, the chain
    rule needs one more factor.
    """
    return "-y / p + (1 - y) / (1 - p)"


@mistake("loss_slope")
def sigmoid_slope_twice():
    """The sigmoid's own slope is still in your answer, as it would be for squared error. Here
    something should cancel it.
    """
    return "(p - y) * p * (1 - p)"


@mistake("loss_slope")
def sigmoid_slope_alone():
    """This is only the slope of `p` in the score. Multiply it by the slope of the loss in `p`."""
    return "p * (1 - p)"


@mistake("loss_slope")
def only_positive_branch():
    """For `y = 0` your slope is always zero. Differentiate that branch too."""
    return "-y * (1 - p)"


@mistake("loss_slope")
def inner_sign_lost():
    """For `y = 0` your slope has the wrong sign. Apply the chain rule to what is inside that term's
    logarithm.
    """
    return "-y * (1 - p) - (1 - y) * p"


@mistake("loss_slope")
def squared_error_slope():
    """Your slope is twice too large, as if the loss were a square. Start from the log-loss."""
    return "2 * (p - y)"


@mistake("loss_slope")
def labels_swapped():
    """You use `p` as if it belonged to `y = 0`. `p` is the probability of `y = 1`."""
    return "1 - p - y"


def losses(z, y):
    return np.logaddexp(0, np.where(y == 1, -z, z))


def from_probabilities(p, q, y):
    return -np.mean(y * np.log(p) + (1 - y) * np.log(q))


def penalty(y, w, l2):
    return l2 / (2 * len(y)) * np.sum(w**2)


@mistake("log_loss", textbook=True)
def log_of_rounded_probability(X, y, w, b, l2=0.0):
    """At large scores the probability rounds to exactly 0 or 1, and its logarithm gives `inf` or
    `nan`. Work from the score instead, as the handout shows.
    """
    p = sigmoid(X @ w + b)
    return from_probabilities(p, 1 - p, y) + penalty(y, w, l2)


@mistake("log_loss", textbook=True)
def branch_of_rounded_probability(X, y, w, b, l2=0.0):
    """For a confident wrong guess the label's probability rounds to 0, so the loss is `inf`. Work
    from the score instead, as the handout shows.
    """
    p = sigmoid(X @ w + b)
    return -np.mean(np.log(np.where(y == 1, p, 1 - p))) + penalty(y, w, l2)


@mistake("log_loss", textbook=True)
def probability_clipped(X, y, w, b, l2=0.0):
    """Clipping the probability puts a ceiling on the loss of a confident wrong guess. Work from the
    score instead, as the handout shows.
    """
    p = np.clip(sigmoid(X @ w + b), 1e-15, 1 - 1e-15)
    return from_probabilities(p, 1 - p, y) + penalty(y, w, l2)


@mistake("log_loss", textbook=True)
def epsilon_in_logarithm(X, y, w, b, l2=0.0):
    """A tiny number that guards the logarithm puts a ceiling on the loss of a confident wrong
    guess. Work from the score instead, as the handout shows.
    """
    p = sigmoid(X @ w + b)
    return from_probabilities(p + 1e-12, 1 - p + 1e-12, y) + penalty(y, w, l2)


@mistake("log_loss", textbook=True)
def large_epsilon_in_logarithm(X, y, w, b, l2=0.0):
    """A small number that guards the logarithm shifts every loss a little, and caps that of a
    confident wrong guess. Work from the score instead, as the handout shows.
    """
    p = sigmoid(X @ w + b)
    return from_probabilities(p + 1e-7, 1 - p + 1e-7, y) + penalty(y, w, l2)


@mistake("log_loss", textbook=True)
def exponential_overflows(X, y, w, b, l2=0.0):
    """You work from the score, but an exponential still overflows at several hundred. The handout
    names a function that avoids forming it.
    """
    z = X @ w + b
    return np.mean(np.log1p(np.exp(z)) - y * z) + penalty(y, w, l2)


@mistake("log_loss")
def sum_not_mean(X, y, w, b, l2=0.0):
    """Your loss grows with the number of examples: their losses are added up but not averaged."""
    return np.sum(losses(X @ w + b, y)) + penalty(y, w, l2)


@mistake("log_loss")
def nothing_averaged(X, y, w, b, l2=0.0):
    """Your whole result, penalty included, is `n` times too large: it is a total, not a mean."""
    return np.sum(losses(X @ w + b, y)) + l2 / 2 * np.sum(w**2)


@mistake("log_loss")
def loss_halved(X, y, w, b, l2=0.0):
    """The examples' mean loss is half what it should be. Only the penalty has a 2
    in its denominator.
    """
    return np.mean(losses(X @ w + b, y)) / 2 + penalty(y, w, l2)


@mistake("log_loss")
def divided_by_features(X, y, w, b, l2=0.0):
    """You divide the total loss by the number of features. Which axis of `X` counts
    the examples?
    """
    return np.sum(losses(X @ w + b, y)) / len(w) + penalty(y, w, l2)


@mistake("log_loss")
def everything_divided_by_features(X, y, w, b, l2=0.0):
    """The loss and the penalty are both divided by the number of features. Which axis of `X` counts
    the examples?
    """
    return (np.sum(losses(X @ w + b, y)) + l2 / 2 * np.sum(w**2)) / len(w)


@mistake("log_loss")
def not_negated(X, y, w, b, l2=0.0):
    """The examples' part of your loss is negative: it is the mean log-likelihood.
    Check its sign.
    """
    return -np.mean(losses(X @ w + b, y)) + penalty(y, w, l2)


@mistake("log_loss")
def labels_swapped(X, y, w, b, l2=0.0):
    """Right guesses cost much and wrong ones little. Check which branch goes with which label, and
    the sign of the score.
    """
    return np.mean(losses(X @ w + b, 1 - y)) + penalty(y, w, l2)


@mistake("log_loss")
def only_positive_branch(X, y, w, b, l2=0.0):
    """Examples with label 0 add nothing to your loss. They need their own term."""
    return np.mean(y * losses(X @ w + b, y)) + penalty(y, w, l2)


@mistake("log_loss")
def only_negative_branch(X, y, w, b, l2=0.0):
    """Examples with label 1 add nothing to your loss. They need their own term."""
    return np.mean((1 - y) * losses(X @ w + b, y)) + penalty(y, w, l2)


@mistake("log_loss")
def minus_misses_second_term(X, y, w, b, l2=0.0):
    """Examples with label 0 lower your loss instead of raising it. Does the minus
    sign reach both terms?
    """
    return np.mean((2 * y - 1) * losses(X @ w + b, y)) + penalty(y, w, l2)


@mistake("log_loss")
def labels_used_as_signs(X, y, w, b, l2=0.0):
    """Every example with label 0 costs the same, whatever its score. Your form needs labels of -1
    and +1, but these are 0 and 1.
    """
    return np.mean(np.logaddexp(0, -y * (X @ w + b))) + penalty(y, w, l2)


@mistake("log_loss")
def bias_left_out(X, y, w, b, l2=0.0):
    """The bias `b` is missing from your scores."""
    return np.mean(losses(X @ w, y)) + penalty(y, w, l2)


@mistake("log_loss")
def bias_subtracted(X, y, w, b, l2=0.0):
    """The bias enters your scores with the wrong sign."""
    return np.mean(losses(X @ w - b, y)) + penalty(y, w, l2)


@mistake("log_loss")
def bias_for_each_feature(X, y, w, b, l2=0.0):
    """The bias is added once for each feature. It belongs in each score only once."""
    return np.mean(losses(np.sum(X * w + b, axis=1), y)) + penalty(y, w, l2)


@mistake("log_loss")
def score_not_reset(X, y, w, b, l2=0.0):
    """Each example's score still holds those of the examples before it. Where do you reset it?"""
    return np.mean(losses(np.cumsum(X @ w) + b, y)) + penalty(y, w, l2)


@mistake("log_loss")
def last_example_only(X, y, w, b, l2=0.0):
    """Only the last example counts. Does your loop add to the total, or overwrite it?"""
    return losses(X @ w + b, y)[-1] / len(y) + penalty(y, w, l2)


@mistake("log_loss")
def sigmoid_twice(X, y, w, b, l2=0.0):
    """The sigmoid is applied twice, or a probability is used where the score belongs."""
    return np.mean(losses(sigmoid(X @ w + b), y)) + penalty(y, w, l2)


@mistake("log_loss")
def base_ten_logarithm(X, y, w, b, l2=0.0):
    """Your logarithms are to base 10. The course uses natural ones."""
    return np.mean(losses(X @ w + b, y)) / np.log(10) + penalty(y, w, l2)


@mistake("log_loss")
def base_two_logarithm(X, y, w, b, l2=0.0):
    """Your logarithms are to base 2. The course uses natural ones."""
    return np.mean(losses(X @ w + b, y)) / np.log(2) + penalty(y, w, l2)


@mistake("log_loss")
def not_reduced(X, y, w, b, l2=0.0):
    """You return one loss for each example. The result should be a single number
    for the whole data set.
    """
    return losses(X @ w + b, y) + penalty(y, w, l2)


@mistake("log_loss")
def column_broadcast(X, y, w, b, l2=0.0):
    """Every label is paired with every score. A column of shape `(n, 1)` and a vector of shape
    `(n,)` broadcast to a square.
    """
    return np.mean(losses((X @ w + b)[:, None], y)) + penalty(y, w, l2)


@mistake("log_loss")
def penalty_left_out(X, y, w, b, l2=0.0):
    """`l2` makes no difference to your loss: the penalty is missing."""
    return np.mean(losses(X @ w + b, y))


@mistake("log_loss")
def bias_penalised(X, y, w, b, l2=0.0):
    """Your penalty includes the bias. Only the weights are penalised."""
    return np.mean(losses(X @ w + b, y)) + penalty(y, np.append(w, b), l2)


@mistake("log_loss")
def first_weight_unpenalised(X, y, w, b, l2=0.0):
    """Your penalty skips the first weight. The bias is kept apart here, so every entry of `w` is a
    real weight.
    """
    return np.mean(losses(X @ w + b, y)) + penalty(y, w[1:], l2)


@mistake("log_loss")
def penalty_not_halved(X, y, w, b, l2=0.0):
    """Your penalty is twice too large. Check its denominator."""
    return np.mean(losses(X @ w + b, y)) + 2 * penalty(y, w, l2)


@mistake("log_loss")
def penalty_not_averaged(X, y, w, b, l2=0.0):
    """Your penalty is `n` times too large: it does not shrink as the number of examples grows."""
    return np.mean(losses(X @ w + b, y)) + l2 / 2 * np.sum(w**2)


@mistake("log_loss")
def penalty_unscaled(X, y, w, b, l2=0.0):
    """Your penalty is `l2` times the squared weights with nothing to divide it.
    Check its denominator.
    """
    return np.mean(losses(X @ w + b, y)) + l2 * np.sum(w**2)


@mistake("log_loss")
def penalty_times_n(X, y, w, b, l2=0.0):
    """Your penalty is multiplied by the number of examples instead of divided by it. Check the
    brackets in its denominator.
    """
    return np.mean(losses(X @ w + b, y)) + l2 / 2 * len(y) * np.sum(w**2)


@mistake("log_loss")
def penalty_averaged_twice(X, y, w, b, l2=0.0):
    """Your penalty is divided by the number of examples twice. Is it inside the
    total that you average?
    """
    return np.mean(losses(X @ w + b, y)) + penalty(y, w, l2) / len(y)


@mistake("log_loss")
def penalty_over_features(X, y, w, b, l2=0.0):
    """Your penalty is divided by the number of weights, where it should be divided by the number of
    examples.
    """
    return np.mean(losses(X @ w + b, y)) + l2 / 2 * np.mean(w**2)


@mistake("log_loss")
def penalty_mean_of_squares(X, y, w, b, l2=0.0):
    """Your penalty averages the squared weights instead of adding them up."""
    return np.mean(losses(X @ w + b, y)) + penalty(y, w, l2) / len(w)


@mistake("log_loss")
def norm_not_squared(X, y, w, b, l2=0.0):
    """Your penalty uses the length of `w`, not its squared length."""
    return np.mean(losses(X @ w + b, y)) + l2 / (2 * len(y)) * np.linalg.norm(w)


@mistake("log_loss")
def square_of_sum(X, y, w, b, l2=0.0):
    """Your penalty adds the weights first and squares afterwards, so opposite weights cancel."""
    return np.mean(losses(X @ w + b, y)) + l2 / (2 * len(y)) * np.sum(w) ** 2


@mistake("log_loss")
def absolute_penalty(X, y, w, b, l2=0.0):
    """Your penalty adds the sizes of the weights, not their squares."""
    return np.mean(losses(X @ w + b, y)) + l2 / (2 * len(y)) * np.sum(np.abs(w))


@mistake("log_loss")
def weights_not_squared(X, y, w, b, l2=0.0):
    """Your penalty adds the weights without squaring them, so negative ones lower it."""
    return np.mean(losses(X @ w + b, y)) + l2 / (2 * len(y)) * np.sum(w)


@mistake("log_loss")
def penalty_subtracted(X, y, w, b, l2=0.0):
    """Large weights lower your loss. Is the penalty inside a bracket that has a minus in front?"""
    return np.mean(losses(X @ w + b, y)) - penalty(y, w, l2)


@mistake("log_loss")
def default_penalty(X, y, w, b, l2=1.0):
    """You apply a penalty when none is asked for. Check the default value of `l2`."""
    return np.mean(losses(X @ w + b, y)) + penalty(y, w, l2)


@mistake("log_loss")
def one_as_exponent(X, y, w, b, l2=0.0):
    """Even a confident right answer costs at least 1. `np.logaddexp` takes exponents: an argument
    of 1 stands for e, not for 1.
    """
    z = X @ w + b
    return np.mean(np.logaddexp(1, np.where(y == 1, -z, z))) + penalty(y, w, l2)


def gradient_from(delta, X, w, l2):
    return (X.T @ delta + l2 * w) / len(X), np.mean(delta)


@mistake("log_loss_gradient")
def residual_reversed(X, y, w, b, l2=0.0):
    """Apart from the penalty, your gradient has the wrong sign. Check the sign of each example's
    slope.
    """
    return gradient_from(y - sigmoid(X @ w + b), X, w, l2)


@mistake("log_loss_gradient")
def sigmoid_left_out(X, y, w, b, l2=0.0):
    """You compare the label with the raw score, as linear regression does. Here the score first
    becomes a probability.
    """
    return gradient_from(X @ w + b - y, X, w, l2)


@mistake("log_loss_gradient")
def hard_labels(X, y, w, b, l2=0.0):
    """You compare the label with a 0 or 1 prediction. The slope depends on the
    probability itself.
    """
    return gradient_from((X @ w + b >= 0) - y, X, w, l2)


@mistake("log_loss_gradient")
def extra_sigmoid_slope(X, y, w, b, l2=0.0):
    """Each example's slope has an extra factor, the sigmoid's own slope. In the log-loss that
    factor has already cancelled.
    """
    p = sigmoid(X @ w + b)
    return gradient_from((p - y) * p * (1 - p), X, w, l2)


@mistake("log_loss_gradient")
def bias_left_out(X, y, w, b, l2=0.0):
    """The bias `b` is missing from your scores."""
    return gradient_from(sigmoid(X @ w) - y, X, w, l2)


@mistake("log_loss_gradient")
def bias_subtracted(X, y, w, b, l2=0.0):
    """The bias enters your scores with the wrong sign."""
    return gradient_from(sigmoid(X @ w - b) - y, X, w, l2)


@mistake("log_loss_gradient")
def bias_outside_sigmoid(X, y, w, b, l2=0.0):
    """The bias is added after the sigmoid. It is part of the score."""
    return gradient_from(sigmoid(X @ w) + b - y, X, w, l2)


@mistake("log_loss_gradient")
def bias_for_each_feature(X, y, w, b, l2=0.0):
    """The bias is added once for each feature. It belongs in each score only once."""
    return gradient_from(sigmoid(np.sum(X * w + b, axis=1)) - y, X, w, l2)


@mistake("log_loss_gradient")
def score_negated(X, y, w, b, l2=0.0):
    """You use the probability of class 0 where that of class 1 belongs. Check the
    sign of the score.
    """
    return gradient_from(sigmoid(-(X @ w + b)) - y, X, w, l2)


@mistake("log_loss_gradient")
def score_not_reset(X, y, w, b, l2=0.0):
    """Each example's score still holds those of the examples before it. Where do you reset it?"""
    return gradient_from(sigmoid(np.cumsum(X @ w) + b) - y, X, w, l2)


@mistake("log_loss_gradient")
def sum_not_mean(X, y, w, b, l2=0.0):
    """The examples' slopes are added up but not averaged, in both `dw` and `db`."""
    delta = sigmoid(X @ w + b) - y
    return X.T @ delta + l2 * w / len(y), np.sum(delta)


@mistake("log_loss_gradient")
def nothing_averaged(X, y, w, b, l2=0.0):
    """Your whole gradient, penalty included, is `n` times too large: it is that of
    a total, not a mean.
    """
    delta = sigmoid(X @ w + b) - y
    return X.T @ delta + l2 * w, np.sum(delta)


@mistake("log_loss_gradient")
def bias_not_averaged(X, y, w, b, l2=0.0):
    """`dw` is right, but `db` is a total over the examples, not a mean."""
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, l2)
    return dw, db * len(y)


@mistake("log_loss_gradient")
def weights_not_averaged(X, y, w, b, l2=0.0):
    """`db` is right, but the examples' part of `dw` is a total, not a mean."""
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw * len(y) + l2 * w / len(y), db


@mistake("log_loss_gradient")
def divided_by_features(X, y, w, b, l2=0.0):
    """You divide by the number of features. Which axis of `X` counts the examples?"""
    delta = sigmoid(X @ w + b) - y
    return (X.T @ delta + l2 * w) / len(w), np.sum(delta) / len(w)


@mistake("log_loss_gradient")
def bias_in_feature_loop(X, y, w, b, l2=0.0):
    """`db` is multiplied by the number of features. Do you add to it inside the loop over
    features?
    """
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, l2)
    return dw, db * len(w)


@mistake("log_loss_gradient")
def bias_slope_zero(X, y, w, b, l2=0.0):
    """`db` is always zero. The bias is not penalised, but the loss still depends on it."""
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, l2)
    return dw, 0.0


@mistake("log_loss_gradient")
def bias_slope_not_reduced(X, y, w, b, l2=0.0):
    """`db` holds one value for each example. It should be a single number."""
    delta = sigmoid(X @ w + b) - y
    return gradient_from(delta, X, w, l2)[0], delta / len(y)


@mistake("log_loss_gradient")
def feature_factor_missing(X, y, w, b, l2=0.0):
    """Without a penalty all your weights get the same slope. Each one's should
    depend on its own feature.
    """
    return gradient_from(sigmoid(X @ w + b) - y, np.ones_like(X), w, l2)


@mistake("log_loss_gradient")
def summed_over_features(X, y, w, b, l2=0.0):
    """`dw` adds the slopes of all the weights together. Add over the examples only."""
    delta = sigmoid(X @ w + b) - y
    return (np.sum(X.T @ delta) + l2 * w) / len(y), np.mean(delta)


@mistake("log_loss_gradient")
def last_example_only(X, y, w, b, l2=0.0):
    """Only the last example counts. Does your loop add to the totals, or overwrite them?"""
    delta = sigmoid(X @ w + b) - y
    return (delta[-1] * X[-1] + l2 * w) / len(y), delta[-1] / len(y)


@mistake("log_loss_gradient")
def divided_inside_loop(X, y, w, b, l2=0.0):
    """Early examples count for less than late ones. Does the division by `n` happen
    inside the loop?
    """
    dw, db = np.zeros(len(w)), 0.0
    for row, delta in zip(X, sigmoid(X @ w + b) - y):
        dw, db = (dw + delta * row) / len(y), (db + delta) / len(y)
    return dw + l2 * w / len(y), db


@mistake("log_loss_gradient")
def results_swapped(X, y, w, b, l2=0.0):
    """Your two results are in the other order: the weights' slopes come first."""
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, l2)
    return db, dw


@mistake("log_loss_gradient")
def penalty_left_out(X, y, w, b, l2=0.0):
    """`l2` makes no difference to your gradient: the penalty's slope is missing."""
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw, db


@mistake("log_loss_gradient")
def bias_penalised(X, y, w, b, l2=0.0):
    """`db` changes with `l2`. The bias is never penalised."""
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, l2)
    return dw, db + l2 * b / len(y)


@mistake("log_loss_gradient")
def first_weight_unpenalised(X, y, w, b, l2=0.0):
    """The first weight gets no penalty. The bias is kept apart here, so every entry of `w` is a
    real weight.
    """
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, l2)
    dw[0] -= l2 * w[0] / len(y)
    return dw, db


@mistake("log_loss_gradient")
def penalty_halved(X, y, w, b, l2=0.0):
    """The penalty's slope is half what it should be. Differentiating a square gives a factor of
    2.
    """
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw + l2 * w / (2 * len(y)), db


@mistake("log_loss_gradient")
def penalty_doubled(X, y, w, b, l2=0.0):
    """The penalty's slope is twice too large. The 2 from differentiating the square cancels the 2
    in the penalty's denominator.
    """
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw + 2 * l2 * w / len(y), db


@mistake("log_loss_gradient")
def penalty_not_averaged(X, y, w, b, l2=0.0):
    """The penalty's slope is `n` times too large: it does not shrink as the number
    of examples grows.
    """
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw + l2 * w, db


@mistake("log_loss_gradient")
def penalty_averaged_twice(X, y, w, b, l2=0.0):
    """The penalty's slope is divided by the number of examples twice."""
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw + l2 * w / len(y) ** 2, db


@mistake("log_loss_gradient")
def penalty_over_features(X, y, w, b, l2=0.0):
    """The penalty's slope is divided by the number of weights, where it should be divided by the
    number of examples.
    """
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw + l2 * w / len(w), db


@mistake("log_loss_gradient")
def penalty_subtracted(X, y, w, b, l2=0.0):
    """The penalty's slope has the wrong sign, so descent would push the weights away from zero."""
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw - l2 * w / len(y), db


@mistake("log_loss_gradient")
def penalty_value_for_slope(X, y, w, b, l2=0.0):
    """You add the penalty itself to `dw`, where its slope belongs."""
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw + l2 * np.sum(w**2) / (2 * len(y)), db


@mistake("log_loss_gradient")
def penalty_shared_by_weights(X, y, w, b, l2=0.0):
    """Every weight gets the penalty slopes of all the weights together. Each should
    get only its own.
    """
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw + l2 * np.sum(w) / len(y), db


@mistake("log_loss_gradient")
def penalty_slope_squared(X, y, w, b, l2=0.0):
    """The weights are still squared in the penalty's slope, so negative ones are
    pushed the wrong way.
    """
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw + l2 * w**2 / len(y), db


@mistake("log_loss_gradient")
def absolute_penalty(X, y, w, b, l2=0.0):
    """Your penalty's slope depends only on each weight's sign. That belongs to a penalty on sizes,
    not on squares.
    """
    dw, db = gradient_from(sigmoid(X @ w + b) - y, X, w, 0)
    return dw + l2 * np.sign(w) / len(y), db


@mistake("log_loss_gradient")
def default_penalty(X, y, w, b, l2=1.0):
    """You apply a penalty when none is asked for. Check the default value of `l2`."""
    return gradient_from(sigmoid(X @ w + b) - y, X, w, l2)


def step(X, y, w, b, rate, l2):
    dw, db = log_loss_gradient(X, y, w, b, l2)
    return w - rate * dw, b - rate * db


def descend(X, y, w, b, rate, steps, l2, update=step):
    history = []
    for _ in range(steps):
        w, b = update(X, y, w, b, rate, l2)
        history.append(log_loss(X, y, w, b, l2))
    return w, b, history


@mistake("gradient_descent")
def steps_uphill(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your updates make the loss rise. Check their sign: the gradient points towards higher
    loss.
    """
    return descend(X, y, w, b, -learning_rate, steps, l2)


@mistake("gradient_descent")
def one_step_too_many(X, y, w, b, learning_rate, steps, l2=0.0):
    """You make one update more than `steps`. Check the range of your loop."""
    return descend(X, y, w, b, learning_rate, steps + 1, l2)


@mistake("gradient_descent")
def one_step_too_few(X, y, w, b, learning_rate, steps, l2=0.0):
    """You make one update fewer than `steps`. Check the range of your loop."""
    return descend(X, y, w, b, learning_rate, steps - 1, l2)


@mistake("gradient_descent")
def returns_inside_loop(X, y, w, b, learning_rate, steps, l2=0.0):
    """You stop after the first update. Is `return` inside the loop?"""
    for _ in range(steps):
        return descend(X, y, w, b, learning_rate, 1, l2)


@mistake("gradient_descent")
def only_one_step(X, y, w, b, learning_rate, steps, l2=0.0):
    """However many steps are asked for, you make only one update."""
    return descend(X, y, w, b, learning_rate, min(steps, 1), l2)


@mistake("gradient_descent")
def steps_at_least_once(X, y, w, b, learning_rate, steps, l2=0.0):
    """You make an update even when `steps` is 0."""
    return descend(X, y, w, b, learning_rate, max(steps, 1), l2)


@mistake("gradient_descent")
def learning_rate_ignored(X, y, w, b, learning_rate, steps, l2=0.0):
    """You move by the whole gradient: `learning_rate` makes no difference."""
    return descend(X, y, w, b, 1.0, steps, l2)


@mistake("gradient_descent")
def averaged_again(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your steps are `n` times too short. The gradient is already a mean."""
    return descend(X, y, w, b, learning_rate / len(y), steps, l2)


@mistake("gradient_descent")
def gradient_not_averaged(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your steps are `n` times too long, as if the gradient were a total rather than a mean."""
    return descend(X, y, w, b, learning_rate * len(y), steps, l2)


@mistake("gradient_descent")
def starts_from_zero(X, y, w, b, learning_rate, steps, l2=0.0):
    """You start from zeros, not from the `w` and `b` that you are given."""
    return descend(X, y, np.zeros(len(w)), 0.0, learning_rate, steps, l2)


@mistake("gradient_descent")
def bias_starts_from_zero(X, y, w, b, learning_rate, steps, l2=0.0):
    """The bias starts from zero, not from the `b` that you are given."""
    return descend(X, y, w, 0.0, learning_rate, steps, l2)


@mistake("gradient_descent")
def weights_start_from_zero(X, y, w, b, learning_rate, steps, l2=0.0):
    """The weights start from zero, not from the `w` that you are given."""
    return descend(X, y, np.zeros(len(w)), b, learning_rate, steps, l2)


@mistake("gradient_descent")
def bias_never_updated(X, y, w, b, learning_rate, steps, l2=0.0):
    """The bias never moves. It is learned along with the weights."""

    def update(X, y, w, b, rate, l2):
        return step(X, y, w, b, rate, l2)[0], b

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def weights_never_updated(X, y, w, b, learning_rate, steps, l2=0.0):
    """The weights never move: only the bias is updated."""

    def update(X, y, w, b, rate, l2):
        return w, step(X, y, w, b, rate, l2)[1]

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def bias_steps_uphill(X, y, w, b, learning_rate, steps, l2=0.0):
    """The weights move downhill, but the bias moves uphill. Check the sign of its update."""

    def update(X, y, w, b, rate, l2):
        dw, db = log_loss_gradient(X, y, w, b, l2)
        return w - rate * dw, b + rate * db

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def bias_without_learning_rate(X, y, w, b, learning_rate, steps, l2=0.0):
    """The bias moves by its whole slope. The learning rate applies to it too."""

    def update(X, y, w, b, rate, l2):
        dw, db = log_loss_gradient(X, y, w, b, l2)
        return w - rate * dw, b - db

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def bias_updated_after_weights(X, y, w, b, learning_rate, steps, l2=0.0):
    """The bias's slope is found after the weights have moved. Find both slopes at
    the same point.
    """

    def update(X, y, w, b, rate, l2):
        w = step(X, y, w, b, rate, l2)[0]
        return w, step(X, y, w, b, rate, l2)[1]

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def weights_updated_after_bias(X, y, w, b, learning_rate, steps, l2=0.0):
    """The weights' slopes are found after the bias has moved. Find both slopes at
    the same point.
    """

    def update(X, y, w, b, rate, l2):
        b = step(X, y, w, b, rate, l2)[1]
        return step(X, y, w, b, rate, l2)[0], b

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def weights_updated_in_turn(X, y, w, b, learning_rate, steps, l2=0.0):
    """Each parameter's slope is found after earlier weights have already moved. Find the whole
    gradient first.
    """

    def update(X, y, w, b, rate, l2):
        w = w.copy()
        for j in range(len(w)):
            w[j] = step(X, y, w, b, rate, l2)[0][j]
        return w, step(X, y, w, b, rate, l2)[1]

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def gradient_found_once(X, y, w, b, learning_rate, steps, l2=0.0):
    """Every step reuses the gradient at the starting point. Work it out again in each step."""
    dw, db = log_loss_gradient(X, y, w, b, l2)
    history = []
    for _ in range(steps):
        w, b = w - learning_rate * dw, b - learning_rate * db
        history.append(log_loss(X, y, w, b, l2))
    return w, b, history


@mistake("gradient_descent")
def learning_rate_decays(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your steps get shorter as you go. Keep the learning rate fixed."""
    history = []
    for t in range(steps):
        w, b = step(X, y, w, b, learning_rate / (t + 1), l2)
        history.append(log_loss(X, y, w, b, l2))
    return w, b, history


@mistake("gradient_descent")
def penalty_left_out(X, y, w, b, learning_rate, steps, l2=0.0):
    """`l2` makes no difference: it reaches neither the updates nor the history."""
    return descend(X, y, w, b, learning_rate, steps, 0.0)


@mistake("gradient_descent")
def updates_without_penalty(X, y, w, b, learning_rate, steps, l2=0.0):
    """The history includes the penalty, but the updates do not. Do you pass `l2` to the
    gradient?
    """

    def update(X, y, w, b, rate, l2):
        return step(X, y, w, b, rate, 0.0)

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def history_without_penalty(X, y, w, b, learning_rate, steps, l2=0.0):
    """The updates include the penalty, but the history does not. Do you pass `l2` to the loss?"""
    history = []
    for _ in range(steps):
        w, b = step(X, y, w, b, learning_rate, l2)
        history.append(log_loss(X, y, w, b))
    return w, b, history


@mistake("gradient_descent")
def bias_penalised(X, y, w, b, learning_rate, steps, l2=0.0):
    """With a penalty, your bias shrinks too. Only the weights are penalised."""

    def update(X, y, w, b, rate, l2):
        dw, db = log_loss_gradient(X, y, w, b, l2)
        return w - rate * dw, b - rate * (db + l2 * b / len(y))

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def penalty_applied_twice(X, y, w, b, learning_rate, steps, l2=0.0):
    """The weights shrink twice as fast as the penalty asks. The gradient already includes it."""

    def update(X, y, w, b, rate, l2):
        return step(X, y, w, b, rate, 2 * l2)

    return descend(X, y, w, b, learning_rate, steps, l2, update)


@mistake("gradient_descent")
def history_before_update(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your history is one step behind: it lists the loss before each update, not after it."""
    history = []
    for _ in range(steps):
        history.append(log_loss(X, y, w, b, l2))
        w, b = step(X, y, w, b, learning_rate, l2)
    return w, b, history


@mistake("gradient_descent")
def history_includes_start(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your history has one entry too many: the loss at the starting point is not listed."""
    w_end, b_end, history = descend(X, y, w, b, learning_rate, steps, l2)
    return w_end, b_end, [log_loss(X, y, w, b, l2), *history]


@mistake("gradient_descent")
def history_between_updates(X, y, w, b, learning_rate, steps, l2=0.0):
    """You record the loss after the weights have moved but before the bias has."""
    history = []
    for _ in range(steps):
        dw, db = log_loss_gradient(X, y, w, b, l2)
        w = w - learning_rate * dw
        history.append(log_loss(X, y, w, b, l2))
        b = b - learning_rate * db
    return w, b, history


@mistake("gradient_descent")
def history_only_last(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your history holds only the final loss. Do you append to it inside the loop, or only after
    it?
    """
    w, b, _ = descend(X, y, w, b, learning_rate, steps, l2)
    return w, b, [log_loss(X, y, w, b, l2)]


@mistake("gradient_descent")
def history_overwritten(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your history holds only the last update's loss. Is it emptied inside the loop?"""
    w, b, history = descend(X, y, w, b, learning_rate, steps, l2)
    return w, b, history[-1:]


@mistake("gradient_descent")
def history_sampled(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your history holds only the first of these few updates. It needs an entry for every one."""
    w, b, history = descend(X, y, w, b, learning_rate, steps, l2)
    return w, b, history[::100]


@mistake("gradient_descent")
def history_empty(X, y, w, b, learning_rate, steps, l2=0.0):
    """Your history stays empty. It needs the loss after each update."""
    w, b, _ = descend(X, y, w, b, learning_rate, steps, l2)
    return w, b, []


@mistake("gradient_descent")
def history_of_start(X, y, w, b, learning_rate, steps, l2=0.0):
    """Every entry of your history is the loss at the starting point. Which `w` and `b` do you pass
    to the loss?
    """
    start = log_loss(X, y, w, b, l2)
    w, b, _ = descend(X, y, w, b, learning_rate, steps, l2)
    return w, b, [start] * steps


@mistake("gradient_descent")
def history_missing(X, y, w, b, learning_rate, steps, l2=0.0):
    """You return only the weights and the bias. The history is the third result."""
    return descend(X, y, w, b, learning_rate, steps, l2)[:2]


@mistake("gradient_descent")
def results_swapped(X, y, w, b, learning_rate, steps, l2=0.0):
    """The bias and the weights are returned in the other order."""
    w, b, history = descend(X, y, w, b, learning_rate, steps, l2)
    return b, w, history


@mistake("gradient_descent")
def returns_start(X, y, w, b, learning_rate, steps, l2=0.0):
    """The history is right, but you return the starting `w` and `b` instead of the final ones."""
    return w, b, descend(X, y, w, b, learning_rate, steps, l2)[2]


@mistake("gradient_descent")
def stops_when_settled(X, y, w, b, learning_rate, steps, l2=0.0):
    """You stop early once the loss stops changing. Make exactly `steps` updates."""
    history = []
    for _ in range(steps):
        w, b = step(X, y, w, b, learning_rate, l2)
        history.append(log_loss(X, y, w, b, l2))
        if len(history) > 1 and abs(history[-1] - history[-2]) < 1e-6:
            break
    return w, b, history


@mistake("gradient_descent")
def stops_at_zero_gradient(X, y, w, b, learning_rate, steps, l2=0.0):
    """You stop early once the gradient vanishes. Make exactly `steps` updates."""
    history = []
    for _ in range(steps):
        dw, db = log_loss_gradient(X, y, w, b, l2)
        if np.linalg.norm(np.append(dw, db)) < 1e-6:
            break
        w, b = step(X, y, w, b, learning_rate, l2)
        history.append(log_loss(X, y, w, b, l2))
    return w, b, history


@mistake("gradient_descent")
def stops_when_all_right(X, y, w, b, learning_rate, steps, l2=0.0):
    """You stop early once every example is classified rightly. Make exactly `steps` updates."""
    history = []
    for _ in range(steps):
        w, b = step(X, y, w, b, learning_rate, l2)
        history.append(log_loss(X, y, w, b, l2))
        if np.all((X @ w + b >= 0) == y):
            break
    return w, b, history


@mistake("gradient_descent")
def history_last_entry_read(X, y, w, b, learning_rate, steps, l2=0.0):
    """You read the last entry of the history, which is empty when `steps` is 0."""
    w, b, history = descend(X, y, w, b, learning_rate, steps, l2)
    print(history[-1])
    return w, b, history


@mistake("gradient_descent")
def stops_unless_falling(X, y, w, b, learning_rate, steps, l2=0.0):
    """You stop early when the loss fails to fall. Make exactly `steps` updates."""
    history = []
    for _ in range(steps):
        w, b = step(X, y, w, b, learning_rate, l2)
        history.append(log_loss(X, y, w, b, l2))
        if len(history) > 1 and history[-1] >= history[-2]:
            break
    return w, b, history


@mistake("gradient_descent")
def default_penalty(X, y, w, b, learning_rate, steps, l2=1.0):
    """You apply a penalty when none is asked for. Check the default value of `l2`."""
    return descend(X, y, w, b, learning_rate, steps, l2)


@mistake("gradient_descent")
def example_by_example(X, y, w, b, learning_rate, steps, l2=0.0):
    """You move after each example. One update finds the slopes from all the examples, and only then
    moves.
    """

    def sweep(X, y, w, b, rate, l2):
        for i in range(len(y)):
            w, b = step(X[i : i + 1], y[i : i + 1], w, b, rate, l2)
        return w, b

    return descend(X, y, w, b, learning_rate, steps, l2, sweep)


@mistake("predict")
def strict_inequality(X, w, b, threshold=0.5):
    """A probability that equals the threshold gives class 0. Reread the rule for ties."""
    return sigmoid(X @ w + b) > threshold


@mistake("predict")
def score_against_threshold(X, w, b, threshold=0.5):
    """You compare the raw score with the threshold, but the threshold is a probability."""
    return X @ w + b >= threshold


@mistake("predict")
def threshold_ignored(X, w, b, threshold=0.5):
    """You always decide at one half: `threshold` makes no difference."""
    return X @ w + b >= 0


@mistake("predict")
def probability_rounded(X, w, b, threshold=0.5):
    """You always decide at one half and send a tie to class 0, as rounding does. Use `threshold`,
    and reread the rule for ties.
    """
    return np.round(sigmoid(X @ w + b))


@mistake("predict")
def rounded_before_comparing(X, w, b, threshold=0.5):
    """A probability just under the threshold gives class 1. Do you round it, or allow a margin,
    before comparing?
    """
    return np.round(sigmoid(X @ w + b), 2) >= threshold


@mistake("predict")
def inequality_reversed(X, w, b, threshold=0.5):
    """Your labels are the wrong way round: low probabilities give class 1."""
    return sigmoid(X @ w + b) < threshold


@mistake("predict")
def at_most_threshold(X, w, b, threshold=0.5):
    """You give class 1 where the probability is at most the threshold. Check the direction of the
    comparison.
    """
    return sigmoid(X @ w + b) <= threshold


@mistake("predict")
def score_negated(X, w, b, threshold=0.5):
    """You compare the probability of class 0 with the threshold. Check the sign of the score."""
    return sigmoid(-(X @ w + b)) >= threshold


@mistake("predict")
def threshold_complemented(X, w, b, threshold=0.5):
    """A higher threshold makes class 1 more common in your answer, where it should
    make it rarer.
    """
    return sigmoid(X @ w + b) >= 1 - threshold


@mistake("predict")
def bias_left_out(X, w, b, threshold=0.5):
    """The bias `b` is missing from your scores."""
    return sigmoid(X @ w) >= threshold


@mistake("predict")
def bias_subtracted(X, w, b, threshold=0.5):
    """The bias enters your scores with the wrong sign."""
    return sigmoid(X @ w - b) >= threshold


@mistake("predict")
def bias_outside_sigmoid(X, w, b, threshold=0.5):
    """The bias is added after the sigmoid. It is part of the score."""
    return sigmoid(X @ w) + b >= threshold


@mistake("predict")
def bias_for_each_feature(X, w, b, threshold=0.5):
    """The bias is added once for each feature. It belongs in each score only once."""
    return sigmoid(np.sum(X * w + b, axis=1)) >= threshold


@mistake("predict")
def score_not_reset(X, w, b, threshold=0.5):
    """Each example's score still holds those of the examples before it. Where do you reset it?"""
    return sigmoid(np.cumsum(X @ w) + b) >= threshold


@mistake("predict")
def sigmoid_twice(X, w, b, threshold=0.5):
    """The sigmoid is applied twice, so your probabilities never fall below one half."""
    return sigmoid(sigmoid(X @ w + b)) >= threshold


@mistake("predict")
def probabilities_returned(X, w, b, threshold=0.5):
    """You return the probabilities. Turn each into a label."""
    return sigmoid(X @ w + b)


@mistake("predict")
def signed_labels(X, w, b, threshold=0.5):
    """You return -1 for the negative class. The labels here are 0 and 1."""
    return np.where(sigmoid(X @ w + b) >= threshold, 1, -1)


@mistake("predict")
def indices_returned(X, w, b, threshold=0.5):
    """You return the positions of the examples of class 1, not a label for each example."""
    return np.flatnonzero(sigmoid(X @ w + b) >= threshold)


@mistake("predict")
def default_threshold(X, w, b, threshold=0.52):
    """With no threshold given, you decide at some value above one half. Check the default."""
    return sigmoid(X @ w + b) >= threshold


@mistake("predict")
def odds_against_threshold(X, w, b, threshold=0.5):
    """You compare the odds with the threshold, or the score with its logarithm. The threshold is a
    probability.
    """
    return np.exp(X @ w + b) >= threshold


@mistake("predict")
def threshold_shifts_score(X, w, b, threshold=0.5):
    """Your boundary moves too little with the threshold. The threshold is a probability, so it
    cannot be used to shift the score.
    """
    return X @ w + b >= threshold - 0.5


@mistake("predict")
def tie_left_as_probability(X, w, b, threshold=0.5):
    """A probability that equals the threshold comes back as it is. Does one of your cases cover
    equality?
    """
    p = sigmoid(X @ w + b)
    return np.where(p == threshold, p, p > threshold)


def monomials(X, powers):
    return np.array([[x1**i * x2**j for i, j in powers] for x1, x2 in X])


def powers_of(degrees):
    return [(total - j, j) for total in degrees for j in range(total + 1)]


@mistake("polynomial_features")
def constant_included(X, degree):
    """Your first column is all ones. Leave the constant out: the bias does its job."""
    return monomials(X, powers_of(range(degree + 1)))


@mistake("polynomial_features")
def highest_degree_missing(X, degree):
    """The monomials of the highest degree are missing. Where does your range stop?"""
    return monomials(X, powers_of(range(1, degree)))


@mistake("polynomial_features")
def highest_missing_after_first(X, degree):
    """Above degree 1, the monomials of the highest degree are missing. Where does
    your range stop?
    """
    return monomials(X, powers_of(range(1, max(degree, 2))))


@mistake("polynomial_features")
def degrees_from_zero(X, degree):
    """Your degrees start at 0 and stop one short: there is a constant column, and the highest
    degree is missing.
    """
    return monomials(X, powers_of(range(degree)))


@mistake("polynomial_features")
def one_degree_too_many(X, degree):
    """You go one degree too far. Where does your range stop?"""
    return monomials(X, powers_of(range(1, degree + 2)))


@mistake("polynomial_features")
def highest_degree_only(X, degree):
    """You return only the monomials of the highest degree. The lower degrees belong there too."""
    return monomials(X, powers_of([degree]))


@mistake("polynomial_features")
def linear_terms_missing(X, degree):
    """The two features themselves are missing. They are the monomials of degree 1."""
    return monomials(X, powers_of(range(2, degree + 1)))


@mistake("polynomial_features")
def linear_terms_twice(X, degree):
    """The two features themselves appear twice."""
    return monomials(X, powers_of([1, *range(1, degree + 1)]))


@mistake("polynomial_features")
def always_quadratic(X, degree):
    """You always stop at degree 2: `degree` makes no difference."""
    return monomials(X, powers_of([1, 2]))


@mistake("polynomial_features")
def no_cross_terms(X, degree):
    """You list powers of each feature alone. The products that mix the two are missing."""
    return monomials(X, [pair for pair in powers_of(range(1, degree + 1)) if 0 in pair])


@mistake("polynomial_features")
def powers_feature_by_feature(X, degree):
    """You list the powers of one feature and then of the other. The products that
    mix the two are missing.
    """
    return monomials(
        X,
        sorted(
            (pair for pair in powers_of(range(1, degree + 1)) if 0 in pair),
            key=lambda pair: pair[1],
        ),
    )


@mistake("polynomial_features")
def last_of_each_degree_missing(X, degree):
    """The pure powers of `x2` are missing. Where does your inner range stop?"""
    return monomials(X, [(i, j) for i, j in powers_of(range(1, degree + 1)) if i])


@mistake("polynomial_features")
def first_of_each_degree_missing(X, degree):
    """The pure powers of `x1` are missing. Check the ends of your inner range."""
    return monomials(X, [(i, j) for i, j in powers_of(range(1, degree + 1)) if j])


@mistake("polynomial_features")
def features_swapped(X, degree):
    """Within each degree your columns run backwards: the highest power of `x1`
    should come first.
    """
    return monomials(X[:, ::-1], powers_of(range(1, degree + 1)))


@mistake("polynomial_features")
def degrees_descending(X, degree):
    """Your degrees run from high to low. Start with degree 1."""
    return monomials(X, powers_of(range(degree, 0, -1)))


@mistake("polynomial_features")
def ordered_by_first_power(X, degree):
    """All the monomials are there, but sorted by the power of `x1`. Sort by total degree first."""
    return monomials(X, sorted(powers_of(range(1, degree + 1))))


@mistake("polynomial_features")
def ordered_by_second_power(X, degree):
    """All the monomials are there, but sorted by the power of `x2`. Sort by total degree first."""
    return monomials(X, sorted(powers_of(range(1, degree + 1)), key=lambda pair: pair[::-1]))


@mistake("polynomial_features")
def pure_powers_first(X, degree):
    """All the monomials are there, but within each degree the mixed products come last. Order them
    by the power of `x1`.
    """
    return monomials(
        X, sorted(powers_of(range(1, degree + 1)), key=lambda pair: (sum(pair), 0 not in pair))
    )


@mistake("polynomial_features")
def each_power_up_to_degree(X, degree):
    """You let each power reach `degree`, so some products go beyond it. The limit is on the two
    powers together.
    """
    return monomials(X, [(i, j) for i in range(degree + 1) for j in range(degree + 1) if i + j])


@mistake("polynomial_features")
def powers_added(X, degree):
    """You add the two features' powers where a monomial multiplies them."""
    return np.array([[x1**i + x2**j for i, j in powers_of(range(1, degree + 1))] for x1, x2 in X])


@mistake("polynomial_features")
def transposed(X, degree):
    """Your monomials run down the rows. Each row should be one example."""
    return monomials(X, powers_of(range(1, degree + 1))).T


@mistake("polynomial_features")
def flattened(X, degree):
    """Your result is one long vector. It needs a row for each example."""
    return monomials(X, powers_of(range(1, degree + 1))).ravel()


@mistake("polynomial_features")
def cut_to_integers(X, degree):
    """Your values are cut to whole numbers. Which dtype does your output array have?"""
    return monomials(X, powers_of(range(1, degree + 1))).astype(int)


@mistake("polynomial_features")
def reshaped_not_transposed(X, degree):
    """Your rows mix values from different examples. `reshape` keeps the order of the entries: it
    does not turn rows into columns.
    """
    return monomials(X, powers_of(range(1, degree + 1))).T.reshape(len(X), -1)


@mistake("squared_error")
def sum_not_mean(X, y, w, b):
    """Your error grows with the number of examples: the squares are added up but not averaged."""
    return np.sum((sigmoid(X @ w + b) - y) ** 2)


@mistake("squared_error")
def halved(X, y, w, b):
    """Your error is half what it should be. This definition has no factor of one half."""
    return np.mean((sigmoid(X @ w + b) - y) ** 2) / 2


@mistake("squared_error")
def divided_by_features(X, y, w, b):
    """You divide by the number of features. Which axis of `X` counts the examples?"""
    return np.sum((sigmoid(X @ w + b) - y) ** 2) / len(w)


@mistake("squared_error")
def sigmoid_left_out(X, y, w, b):
    """You compare the label with the raw score. Here the score first becomes a probability."""
    return np.mean((X @ w + b - y) ** 2)


@mistake("squared_error")
def hard_labels(X, y, w, b):
    """You compare the label with a 0 or 1 prediction, which gives the error rate. Use the
    probability itself.
    """
    return np.mean(((X @ w + b >= 0) - y) ** 2)


@mistake("squared_error")
def divided_by_one_less(X, y, w, b):
    """You divide by one less than the number of examples. This is a plain mean."""
    return np.sum((sigmoid(X @ w + b) - y) ** 2) / (len(y) - 1)


@mistake("squared_error")
def variance_of_errors(X, y, w, b):
    """You take the variance of the differences, which removes their mean before squaring them."""
    return np.var(sigmoid(X @ w + b) - y)


@mistake("squared_error")
def root_taken(X, y, w, b):
    """You return the square root of the mean squared error."""
    return np.sqrt(np.mean((sigmoid(X @ w + b) - y) ** 2))


@mistake("squared_error")
def absolute_error(X, y, w, b):
    """You average the sizes of the differences, not their squares."""
    return np.mean(np.abs(sigmoid(X @ w + b) - y))


@mistake("squared_error")
def not_squared(X, y, w, b):
    """The differences are not squared, so errors of opposite sign cancel."""
    return np.mean(sigmoid(X @ w + b) - y)


@mistake("squared_error")
def square_of_mean(X, y, w, b):
    """You average first and square afterwards, so errors of opposite sign cancel."""
    return np.mean(sigmoid(X @ w + b) - y) ** 2


@mistake("squared_error")
def difference_of_squares(X, y, w, b):
    """You square before you subtract. Check your brackets."""
    return np.mean(sigmoid(X @ w + b) ** 2 - y**2)


@mistake("squared_error")
def norm_not_squared(X, y, w, b):
    """You divide the length of the error vector by `n`, where its squared length belongs."""
    return np.linalg.norm(sigmoid(X @ w + b) - y) / len(y)


@mistake("squared_error")
def bias_left_out(X, y, w, b):
    """The bias `b` is missing from your scores."""
    return np.mean((sigmoid(X @ w) - y) ** 2)


@mistake("squared_error")
def bias_subtracted(X, y, w, b):
    """The bias enters your scores with the wrong sign."""
    return np.mean((sigmoid(X @ w - b) - y) ** 2)


@mistake("squared_error")
def bias_outside_sigmoid(X, y, w, b):
    """The bias is added after the sigmoid. It is part of the score."""
    return np.mean((sigmoid(X @ w) + b - y) ** 2)


@mistake("squared_error")
def bias_for_each_feature(X, y, w, b):
    """The bias is added once for each feature. It belongs in each score only once."""
    return np.mean((sigmoid(np.sum(X * w + b, axis=1)) - y) ** 2)


@mistake("squared_error")
def score_negated(X, y, w, b):
    """You compare the label with the probability of class 0. Check the sign of the score."""
    return np.mean((sigmoid(-(X @ w + b)) - y) ** 2)


@mistake("squared_error")
def column_broadcast(X, y, w, b):
    """Every label is paired with every probability. A column of shape `(n, 1)` and a vector of
    shape `(n,)` broadcast to a square.
    """
    return np.mean((sigmoid(X @ w + b)[:, None] - y) ** 2)


@mistake("squared_error")
def not_reduced(X, y, w, b):
    """You return one error for each example. The result should be a single number."""
    return (sigmoid(X @ w + b) - y) ** 2


@mistake("squared_error")
def log_loss_instead(X, y, w, b):
    """This is the log-loss. This question asks for the squared error of the probabilities."""
    return log_loss(X, y, w, b)


def cost(x, y, w):
    return squared_error(x[:, None], y, np.array([w]), 0.0)


def gap(x, y, w1, w2):
    return cost(x, y, (w1 + w2) / 2) - (cost(x, y, w1) + cost(x, y, w2)) / 2


def pairs(weights):
    return [(w1, w2) for w1 in weights for w2 in weights if w1 < w2]


def first(candidates, accept):
    return next((pair for pair in candidates if accept(*pair)), None)


@mistake("nonconvex_witness")
def fixed_pair(x, y):
    """You return the same pair whatever the data. Where the curve bulges depends on `x` and `y`, so
    search for it.
    """
    return -10.0, 0.0


@mistake("nonconvex_witness")
def inequality_reversed(x, y):
    """You accept a pair whose midpoint lies below the chord, as it would on a convex curve. Check
    the direction of your test.
    """
    return first(pairs(range(-10, 11)), lambda w1, w2: gap(x, y, w1, w2) <= -1e-3)


@mistake("nonconvex_witness")
def deepest_dip(x, y):
    """You pick the pair whose midpoint lies furthest below the chord. Check the
    sign of your gap.
    """
    return min(pairs(range(-10, 11)), key=lambda pair: gap(x, y, *pair))


@mistake("nonconvex_witness")
def any_positive_gap(x, y):
    """You accept a pair whose gap is positive but too small. A witness needs at least 1e-3."""
    return first(pairs(range(-10, 11)), lambda w1, w2: gap(x, y, w1, w2) > 0)


@mistake("nonconvex_witness")
def gap_of_the_total(x, y):
    """You accept gaps that are too small, as if `J` were a total over the examples
    rather than a mean.
    """
    return first(pairs(range(-10, 11)), lambda w1, w2: len(y) * gap(x, y, w1, w2) >= 1e-3)


@mistake("nonconvex_witness")
def size_of_gap(x, y):
    """You accept a pair whose midpoint is far from the chord on either side. Only
    above it counts.
    """
    return first(pairs(range(-10, 11)), lambda w1, w2: abs(gap(x, y, w1, w2)) >= 1e-3)


@mistake("nonconvex_witness")
def positive_weights_only(x, y):
    """You find nothing when the curve bulges at negative weights. Search on both sides of zero."""
    return first(pairs(range(11)), lambda w1, w2: gap(x, y, w1, w2) >= 1e-3)


@mistake("nonconvex_witness")
def negative_weights_only(x, y):
    """You find nothing when the curve bulges at positive weights. Search on both sides of zero."""
    return first(pairs(range(-10, 1)), lambda w1, w2: gap(x, y, w1, w2) >= 1e-3)


@mistake("nonconvex_witness")
def search_too_narrow(x, y):
    """You find nothing when the only witnesses have a small gap and lie near -10 or 10. Is your
    search too narrow, or its test too strict?
    """
    return first(pairs(range(-5, 6)), lambda w1, w2: gap(x, y, w1, w2) >= 1e-3)


@mistake("nonconvex_witness")
def best_of_narrow_search(x, y):
    """You return the best pair of a search that is too narrow. Some data need weights as far out as
    -10 or 10.
    """
    return max(pairs(range(-5, 6)), key=lambda pair: gap(x, y, *pair))


@mistake("nonconvex_witness")
def last_weight_missing(x, y):
    """You find nothing when the witness needs the weight 10. Where does your range stop?"""
    return first(pairs(range(-10, 10)), lambda w1, w2: gap(x, y, w1, w2) >= 1e-3)


@mistake("nonconvex_witness")
def midpoint_rounded_down(x, y):
    """Your midpoint is rounded down to an integer, so you test the curve at the wrong place."""
    return first(
        pairs(range(-10, 11)),
        lambda w1, w2: cost(x, y, (w1 + w2) // 2) - (cost(x, y, w1) + cost(x, y, w2)) / 2 >= 1e-3,
    )


@mistake("nonconvex_witness")
def never_finds_a_pair(x, y):
    """You get `None` for every data set. Either a `return` is missing, or your search accepts no
    pair: try your gap on the pair in the example, and check that your search reaches it.
    """
    return first([(-w, w) for w in range(11)], lambda w1, w2: gap(x, y, w1, w2) >= 1e-3)


@mistake("loss_curvature")
def first_derivative():
    """This is the first derivative in t. Differentiate once more."""
    return "u * (p - y)"


@mistake("loss_curvature")
def rate_used_once():
    """Your result is negative when `u` is. The chain rule gives a factor each time that you
    differentiate.
    """
    return "u * p * (1 - p)"


@mistake("loss_curvature")
def rate_missing():
    """This is the second derivative in the score. The question asks for the one in t, so `u` plays
    a part.
    """
    return "p * (1 - p)"


@mistake("loss_curvature")
def sigmoid_not_differentiated():
    """You let `p` change at the same rate as the score. The sigmoid lies between them, and has a
    slope of its own.
    """
    return "u**2"


@mistake("loss_curvature")
def sign_reversed():
    """Your result is never positive, so the loss would be concave. Check the sign of your
    `loss_slope`.
    """
    return "-u**2 * p * (1 - p)"


@mistake("loss_curvature")
def slope_squared():
    """This is the square of the first derivative, which is not the second derivative."""
    return "u**2 * (p - y)**2"


@mistake("loss_curvature")
def in_the_probability():
    """You differentiate twice in `p`. It is the score that moves at the rate `u`."""
    return "u**2 * (y / p**2 + (1 - y) / (1 - p)**2)"
