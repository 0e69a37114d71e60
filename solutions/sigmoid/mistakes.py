import math

import numpy as np

from autograder.course.declare import mistake

from .solution import sigmoid


@mistake("posterior_bayes")
def other_class():
    """This is the posterior of class 0. The question asks for class 1."""
    return "p0 * l0 / (p0 * l0 + p1 * l1)"


@mistake("posterior_bayes")
def no_priors():
    """The priors are missing, so this holds only when the classes are equally common."""
    return "l1 / (l0 + l1)"


@mistake("posterior_bayes")
def no_likelihoods():
    """This is the prior, which takes no notice of the measurement. The likelihoods should play
    a part.
    """
    return "p1 / (p0 + p1)"


@mistake("posterior_bayes")
def joint_only():
    """This is the joint density of class 1 and the measurement. Bayes' rule divides it by the
    density of the measurement.
    """
    return "p1 * l1"


@mistake("posterior_bayes")
def evidence_without_priors():
    """Your denominator adds up bare likelihoods. Each should be multiplied by its prior."""
    return "p1 * l1 / (l0 + l1)"


@mistake("posterior_bayes")
def numerator_without_prior():
    """The denominator is right, but the numerator is a bare likelihood. The prior of class 1 is
    missing from it.
    """
    return "l1 / (p0 * l0 + p1 * l1)"


@mistake("posterior_bayes")
def priors_swapped():
    """Each likelihood is paired with the other class's prior."""
    return "p0 * l1 / (p1 * l0 + p0 * l1)"


@mistake("posterior_bayes")
def likelihoods_swapped():
    """The prior on top belongs to class 1, but the likelihoods have changed places."""
    return "p1 * l0 / (p0 * l1 + p1 * l0)"


@mistake("posterior_bayes")
def evidence_crossed():
    """The numerator is right, but the denominator pairs each likelihood with the other
    class's prior.
    """
    return "p1 * l1 / (p0 * l1 + p1 * l0)"


@mistake("posterior_bayes")
def likelihoods_add_to_one():
    """You take the two likelihoods to add up to 1. Only the priors do."""
    return "p1 * l1 / (p0 * (1 - l1) + p1 * l1)"


@mistake("posterior_bayes")
def odds_not_probability():
    """These are the odds of class 1, which can exceed 1. The denominator should cover both
    classes.
    """
    return "p1 * l1 / (p0 * l0)"


@mistake("posterior_bayes")
def denominator_unbracketed():
    """Your denominator needs brackets: as it stands, only its first symbol divides."""
    return "p1 * l1 / p0 * l0 + p1 * l1"


@mistake("posterior_bayes")
def denominator_cancels():
    """Your denominator needs brackets: as it stands, only its first symbol divides, and that
    cancels the prior on top.
    """
    return "p1 * l1 / p1 * l1 + p0 * l0"


@mistake("posterior_ratio")
def other_class():
    """This is the posterior of class 0. The posterior of class 1 should fall as `r` grows."""
    return "r / (1 + r)"


@mistake("posterior_ratio")
def top_term_lost():
    """Your posterior can exceed 1. The denominator of Bayes' rule has two terms. Divide each of
    them by the numerator.
    """
    return "1 / r"


@mistake("posterior_ratio")
def ratio_itself():
    """`r` is the odds against class 1, not a probability. Divide the top and the bottom of your
    `posterior_bayes` by its top, and see where `r` appears.
    """
    return "r"


@mistake("posterior_ratio")
def minus_for_plus():
    """Your posterior is infinite at `r` = 1, where the classes are evenly matched. Check the sign
    in the denominator.
    """
    return "1 / (1 - r)"


@mistake("posterior_ratio")
def complement_of_ratio():
    """`r` is not the probability of class 0: it can exceed 1. Divide the top and the bottom of your
    `posterior_bayes` by its top, and see where `r` appears.
    """
    return "1 - r"


@mistake("posterior_ratio")
def denominator_unbracketed():
    """Your result is always above 1. Is the fraction upside down, or does its denominator lack
    brackets?
    """
    return "1 / 1 + r"


@mistake("posterior_ratio")
def ratio_as_log_odds():
    """You treat `r` as a log-odds. It is a plain ratio, so this step needs no exponential."""
    return "1 / (1 + exp(-r))"


@mistake("log_odds")
def sign_reversed():
    """This favours class 0 when it is positive. Mind the minus sign in the definition of f."""
    return "log(p0 * l0 / (p1 * l1))"


@mistake("log_odds")
def no_logarithm():
    """These are the odds of class 1. The question asks for the log-odds."""
    return "p1 * l1 / (p0 * l0)"


@mistake("log_odds")
def ratio_itself():
    """This is `r` itself. Solve r = exp(-f) for f."""
    return "p0 * l0 / (p1 * l1)"


@mistake("log_odds")
def no_priors():
    """The priors are missing, so this holds only when the classes are equally common."""
    return "log(l1 / l0)"


@mistake("log_odds")
def no_likelihoods():
    """This is the log-odds of the priors alone. The likelihoods should play a part."""
    return "log(p1 / p0)"


@mistake("log_odds")
def priors_inverted():
    """The likelihoods are the right way up, but the priors are not. A more common class 1 should
    raise f.
    """
    return "log(p0 * l1 / (p1 * l0))"


@mistake("log_odds")
def likelihoods_inverted():
    """The priors are the right way up, but the likelihoods are not. A better fit to class 1 should
    raise f.
    """
    return "log(p1 * l0 / (p0 * l1))"


@mistake("log_odds")
def denominator_unbracketed():
    """`l0` raises your f, where it should lower it. Check your brackets: `1/u*v` means `(1/u)*v`,
    and a minus must reach every term.
    """
    return "log(p1 * l1 / p0 * l0)"


@mistake("log_odds")
def priors_not_logged():
    """The ratio of the priors has been left outside the logarithm."""
    return "log(l1 / l0) + p1 / p0"


@mistake("log_odds")
def ratio_of_logarithms():
    """The logarithm of a ratio is not the ratio of the logarithms."""
    return "log(p1 * l1) / log(p0 * l0)"


@mistake("log_odds")
def logarithms_multiplied():
    """The logarithm of a product is not the product of the logarithms."""
    return "log(p1 / p0) * log(l1 / l0)"


@mistake("log_odds")
def log_posterior():
    """This is the logarithm of the posterior. The log-odds sets one class against the other, not
    against both.
    """
    return "log(p1 * l1 / (p0 * l0 + p1 * l1))"


@mistake("posterior_sigmoid")
def other_class():
    """Your posterior falls as `f` grows, so it belongs to class 0. Check the sign in the
    exponent.
    """
    return "1 / (1 + exp(f))"


@mistake("posterior_sigmoid")
def minus_for_plus():
    """Your posterior is infinite at `f` = 0, where the classes are evenly matched. Check the sign
    in the denominator.
    """
    return "1 / (1 - exp(-f))"


@mistake("posterior_sigmoid")
def denominator_unbracketed():
    """Your result is always above 1. Is the fraction upside down, or does its denominator lack
    brackets?
    """
    return "1 / 1 + exp(-f)"


@mistake("posterior_sigmoid")
def one_inside_exponential():
    """The 1 has slipped inside the exponential. Check your brackets."""
    return "1 / exp(1 - f)"


@mistake("posterior_sigmoid")
def odds_not_probability():
    """These are the odds of class 1, which can exceed 1. Start again from your
    `posterior_ratio`.
    """
    return "exp(f)"


@mistake("posterior_sigmoid")
def no_exponential():
    """You put `f` where `r` stood. They are linked by an exponential."""
    return "1 / (1 + f)"


@mistake("posterior_sigmoid")
def rough_e():
    """Your values are very slightly off, as if e were 2.718. Write `exp` or `e`."""
    return "1 / (1 + 2.718**-f)"


@mistake("posterior_sigmoid")
def mixed_forms():
    """Your result can exceed 1. If you multiplied the top by an exponential, the bottom needs
    the same.
    """
    return "exp(f) / (1 + exp(-f))"


@mistake("posterior_other_class")
def same_class():
    """This is the posterior of class 1 again. That of class 0 should fall as `f` grows."""
    return "1 / (1 + exp(-f))"


@mistake("posterior_other_class")
def negated():
    """Your probability is negative. The two posteriors add up to 1, not to 0."""
    return "-1 / (1 + exp(-f))"


@mistake("posterior_other_class")
def subtraction_reversed():
    """Your probability has the right size, but is negative. Check the order of the subtraction."""
    return "1 / (1 + exp(-f)) - 1"


@mistake("posterior_other_class")
def minus_for_plus():
    """Your posterior is infinite at `f` = 0. Check the signs as you bring the terms over one
    denominator.
    """
    return "1 / (1 - exp(f))"


@mistake("posterior_other_class")
def denominator_sign_flipped():
    """Changing the sign between the denominator's terms does not give the other class. Start from
    the total of the two posteriors.
    """
    return "1 / (1 - exp(-f))"


@mistake("posterior_other_class")
def complement_of_log_odds():
    """You take the complement of `f`, which is not a probability. It is the two posteriors that add
    up to 1.
    """
    return "1 - f"


@mistake("posterior_other_class")
def odds_not_probability():
    """These are the odds of class 0, which can exceed 1. Has a denominator gone missing?"""
    return "exp(-f)"


@mistake("posterior_other_class")
def mixed_forms():
    """Your result can exceed 1. If you multiplied the top by an exponential, the bottom needs
    the same.
    """
    return "exp(-f) / (1 + exp(f))"


@mistake("posterior_other_class")
def complement_inside_sigmoid():
    """You take the complement of `f` before the sigmoid. It is the two posteriors that add up to 1,
    not their log-odds.
    """
    return "1 / (1 + exp(-(1 - f)))"


@mistake("sigmoid_slope")
def negated():
    """Your slope is negative, but the sigmoid rises. Count the minus signs in the chain rule."""
    return "s * (s - 1)"


@mistake("sigmoid_slope")
def plus_for_minus():
    """Your slope keeps growing as `s` nears 1, where the sigmoid flattens. Check the sign in your
    second fraction.
    """
    return "s * (1 + s)"


@mistake("sigmoid_slope")
def slope_of_logarithm():
    """This is the slope of the sigmoid's logarithm. One of the two fractions is missing."""
    return "1 - s"


@mistake("sigmoid_slope")
def sigmoid_itself():
    """This is the sigmoid itself, not its slope. The slope should be near 0 at both ends."""
    return "s"


@mistake("sigmoid_slope")
def inner_derivative_missing():
    """You differentiated the outer reciprocal, but not what is inside it. The chain rule
    needs both.
    """
    return "-s**2"


@mistake("sigmoid_slope")
def numerator_missing():
    """You have accounted for the squared denominator, but not for the exponential on top of it."""
    return "s**2"


@mistake("sigmoid_slope")
def s_as_input():
    """You treat `s` as the sigmoid's input. It is already the output, so no exponential is left in
    the answer.
    """
    return "exp(-s) / (1 + exp(-s))**2"


@mistake("sigmoid_slope")
def slope_of_tanh():
    """This is the slope of tanh, which is steepest where its output is 0. The sigmoid is
    flat there.
    """
    return "1 - s**2"


@mistake("sigmoid_slope")
def slope_of_inverse():
    """This is df/ds. The question asks for ds/df."""
    return "1 / (s * (1 - s))"


@mistake("sigmoid_slope")
def fractions_divided():
    """You divide one fraction by the other, which gives the odds. The slope should vanish at
    both ends.
    """
    return "s / (1 - s)"


@mistake("gaussian_log_odds")
def no_priors():
    """The part from the priors is missing, so this holds only when the classes are equally
    common.
    """
    return "((x - mu0)**2 - (x - mu1)**2) / (2 * sigma**2)"


@mistake("gaussian_log_odds")
def priors_inverted():
    """The part from the priors has the wrong sign. A more common class 1 should raise f."""
    return "((x - mu0)**2 - (x - mu1)**2) / (2 * sigma**2) - log(p1 / p0)"


@mistake("gaussian_log_odds")
def priors_not_logged():
    """The ratio of the priors has been left outside the logarithm."""
    return "((x - mu0)**2 - (x - mu1)**2) / (2 * sigma**2) + p1 / p0"


@mistake("gaussian_log_odds")
def one_prior_only():
    """Only the prior of class 1 appears. The log-odds compares both classes."""
    return "((x - mu0)**2 - (x - mu1)**2) / (2 * sigma**2) + log(p1)"


@mistake("gaussian_log_odds")
def sign_reversed():
    """This is class 0 minus class 1. The log-odds runs the other way."""
    return "-((x - mu0)**2 - (x - mu1)**2) / (2 * sigma**2) - log(p1 / p0)"


@mistake("gaussian_log_odds")
def means_swapped():
    """The part from the likelihoods has the wrong sign. Being nearer to `mu1` should raise f."""
    return "-((x - mu0)**2 - (x - mu1)**2) / (2 * sigma**2) + log(p1 / p0)"


@mistake("gaussian_log_odds")
def no_half():
    """The part from the likelihoods is twice too large. Has a 2 gone missing from a denominator?"""
    return "((x - mu0)**2 - (x - mu1)**2) / sigma**2 + log(p1 / p0)"


@mistake("gaussian_log_odds")
def sigma_as_variance():
    """You treat `sigma` as the variance. Here it is the standard deviation."""
    return "((x - mu0)**2 - (x - mu1)**2) / (2 * sigma) + log(p1 / p0)"


@mistake("gaussian_log_odds")
def no_sigma():
    """`sigma` has vanished. The bells' constant cancels, but the spread still scales
    the squares.
    """
    return "((x - mu0)**2 - (x - mu1)**2) / 2 + log(p1 / p0)"


@mistake("gaussian_log_odds")
def denominator_unbracketed():
    """You multiply by the variance instead of dividing. Check your brackets: `1/u*v` means
    `(1/u)*v`.
    """
    return "((x - mu0)**2 - (x - mu1)**2) / 2 * sigma**2 + log(p1 / p0)"


@mistake("gaussian_log_odds")
def no_intercept():
    """The slope in `x` is right, but the squares of the means have been lost. They cancel only when
    the means are opposite.
    """
    return "(mu1 - mu0) * x / sigma**2 + log(p1 / p0)"


@mistake("gaussian_log_odds")
def square_of_difference():
    """The slope in `x` is right, but a difference of squares is not the square of the
    difference.
    """
    return "(mu1 - mu0) * x / sigma**2 - (mu1 - mu0)**2 / (2 * sigma**2) + log(p1 / p0)"


@mistake("gaussian_log_odds")
def intercept_sign():
    """The slope in `x` is right, but the squares of the means have the wrong sign."""
    return "(mu1 - mu0) * x / sigma**2 + (mu1**2 - mu0**2) / (2 * sigma**2) + log(p1 / p0)"


@mistake("gaussian_log_odds")
def intercept_not_halved():
    """The slope in `x` is right, but the term with the squares of the means is twice too large."""
    return "(mu1 - mu0) * x / sigma**2 - (mu1**2 - mu0**2) / sigma**2 + log(p1 / p0)"


@mistake("gaussian_log_odds")
def cross_term_halved():
    """The slope in `x` is half of what it should be. Expanding a square gives a cross term
    with a 2.
    """
    return "((mu1 - mu0) * x + mu0**2 - mu1**2) / (2 * sigma**2) + log(p1 / p0)"


def logistic(t):
    return 1 / (1 + np.exp(-t))


@mistake("log_odds_slope")
def sign_reversed():
    """Your slope has the wrong sign. If class 1 has the larger mean, should a larger x raise f or
    lower it?
    """
    return "(mu0 - mu1) / sigma**2"


@mistake("log_odds_slope")
def cross_term_halved():
    """Your slope is half of what it should be. Expanding a square gives a cross term with a 2."""
    return "(mu1 - mu0) / (2 * sigma**2)"


@mistake("log_odds_slope")
def no_half():
    """Your slope is twice too large. Has the half in the bell's exponent gone missing?"""
    return "2 * (mu1 - mu0) / sigma**2"


@mistake("log_odds_slope")
def sigma_as_variance():
    """You treat `sigma` as the variance. Here it is the standard deviation."""
    return "(mu1 - mu0) / sigma"


@mistake("log_odds_slope")
def no_sigma():
    """`sigma` has vanished. Narrower bells should make the line steeper."""
    return "mu1 - mu0"


@mistake("log_odds_slope")
def means_added():
    """Your slope is not zero when the two means are equal. A minus must reach every term of its
    bracket.
    """
    return "(mu1 + mu0) / sigma**2"


@mistake("log_odds_slope")
def priors_in_slope():
    """The priors are in your slope. Only the terms that multiply x belong in it."""
    return "(mu1 - mu0) / sigma**2 + log(p1 / p0)"


@mistake("log_odds_intercept")
def no_priors():
    """The priors are missing, so this holds only when the classes are equally common."""
    return "(mu0**2 - mu1**2) / (2 * sigma**2)"


@mistake("log_odds_intercept")
def only_priors():
    """The means are missing. Each expanded square leaves a term with no x in it."""
    return "log(p1 / p0)"


@mistake("log_odds_intercept")
def priors_inverted():
    """The part from the priors has the wrong sign. A more common class 1 should raise f."""
    return "(mu0**2 - mu1**2) / (2 * sigma**2) - log(p1 / p0)"


@mistake("log_odds_intercept")
def means_swapped():
    """The part from the means has the wrong sign. Mind the minus in front of each square."""
    return "(mu1**2 - mu0**2) / (2 * sigma**2) + log(p1 / p0)"


@mistake("log_odds_intercept")
def no_half():
    """The part from the means is twice too large. Has a 2 gone missing from a denominator?"""
    return "(mu0**2 - mu1**2) / sigma**2 + log(p1 / p0)"


@mistake("log_odds_intercept")
def square_of_difference():
    """A difference of squares is not the square of the difference."""
    return "-(mu1 - mu0)**2 / (2 * sigma**2) + log(p1 / p0)"


@mistake("log_odds_intercept")
def sigma_as_variance():
    """You treat `sigma` as the variance. Here it is the standard deviation."""
    return "(mu0**2 - mu1**2) / (2 * sigma) + log(p1 / p0)"


@mistake("log_odds_intercept")
def the_boundary():
    """This is the x at which f is 0. The intercept is the value of f at x = 0."""
    return "(mu0 + mu1) / 2 - sigma**2 * log(p1 / p0) / (mu1 - mu0)"


@mistake("sigmoid", textbook=True)
def exponential_on_top(z, a=1.0):
    """For a large input you divide one overflowed exponential by another, and `inf / inf` is NaN.
    Use a form with only one exponential.
    """
    return np.exp(a * z) / (1 + np.exp(a * z))


@mistake("sigmoid", textbook=True)
def math_exp_overflows(z, a=1.0):
    """`math.exp` raises an error when it overflows. Use a form, or a function, that survives very
    large inputs of either sign.
    """
    return np.vectorize(lambda t: 1 / (1 + math.exp(-t)))(a * z)


@mistake("sigmoid", textbook=True)
def limits_are_integers(z, a=1.0):
    """When the first entry is extreme, all your results lose their fractions. `np.vectorize` takes
    its type from the first result: do you return the integer 0 or 1 there?
    """
    return np.vectorize(lambda t: int(t > 0) if abs(t) > 700 else logistic(t))(a * z)


@mistake("sigmoid", textbook=True)
def clipped(z, a=1.0):
    """Your sigmoid stops short of 0 and 1, as if something were clipped. At very large inputs it
    must come within 1e-12 of them.
    """
    return np.clip(logistic(a * z), 1e-9, 1 - 1e-9)


@mistake("sigmoid", textbook=True)
def overflow_zeroed(z, a=1.0):
    """For a very large input your result is 0, where it should be 1. Replacing a NaN hides the
    overflow but does not cure it.
    """
    return np.nan_to_num(np.exp(a * z) / (1 + np.exp(a * z)))


@mistake("sigmoid")
def no_minus(z, a=1.0):
    """Your curve runs the wrong way: it is the posterior of the other class. Check the sign in the
    exponent.
    """
    return logistic(-a * z)


@mistake("sigmoid")
def wrong_default(z, a=2.0):
    """Your function is right when `a` is given, but its default value is not the one in
    the stub.
    """
    return logistic(a * z)


@mistake("sigmoid")
def steepness_ignored(z, a=1.0):
    """`a` plays no part in your result. It should scale the input."""
    return logistic(z)


@mistake("sigmoid")
def steepness_divides(z, a=1.0):
    """A larger `a` makes your curve flatter. It should make it steeper."""
    return logistic(np.divide(z, a))


@mistake("sigmoid")
def steepness_scales_output(z, a=1.0):
    """`a` scales your result, which can then exceed 1. It should scale the input."""
    return a * logistic(z)


@mistake("sigmoid")
def steepness_outside_exponential(z, a=1.0):
    """`a` multiplies your exponential, which shifts the curve sideways. It should scale
    the input.
    """
    return 1 / (1 + a * np.exp(-z))


@mistake("sigmoid")
def steepness_added(z, a=1.0):
    """`a` shifts your curve sideways. It should scale the input."""
    return logistic(z + a)


@mistake("sigmoid")
def steepness_twice(z, a=1.0):
    """`a` is applied twice."""
    return logistic(a * a * z)


@mistake("sigmoid")
def steepness_on_one_side(z, a=1.0):
    """`a` reaches only the branch for inputs that are not negative. Both branches need it."""
    return logistic(np.where(z >= 0, a * z, z))


@mistake("sigmoid")
def steepness_sign_lost(z, a=1.0):
    """A negative `a` should mirror the curve, but you lose its sign. If you branch, test the sign
    of `a * z`, not of `z`.
    """
    return logistic(abs(a) * z)


@mistake("sigmoid")
def steepness_truncated(z, a=1.0):
    """`a` loses its fraction. It need not be a whole number."""
    return logistic(int(a) * z)


@mistake("sigmoid")
def one_inside_exponential(z, a=1.0):
    """The 1 has slipped inside the exponential. Check your brackets."""
    return 1 / np.exp(1 - a * z)


@mistake("sigmoid")
def denominator_unbracketed(z, a=1.0):
    """Your result is always above 1. Is the fraction upside down, or does its denominator lack
    brackets?
    """
    return 1 / 1 + np.exp(-a * z)


@mistake("sigmoid")
def minus_for_plus(z, a=1.0):
    """Your result is infinite at 0, where it should be one half. Check the sign in the
    denominator.
    """
    return 1 / (1 - np.exp(-a * z))


@mistake("sigmoid")
def negative_side_mirrored(z, a=1.0):
    """Your curve never falls below one half: negative inputs get the value of positive ones. They
    need a form of their own.
    """
    return logistic(np.abs(a * z))


@mistake("sigmoid")
def tanh_not_halved(z, a=1.0):
    """Your curve is twice as steep as it should be. If you went through tanh, check how its input
    is scaled.
    """
    return (1 + np.tanh(a * z)) / 2


@mistake("sigmoid")
def plain_tanh(z, a=1.0):
    """This is tanh, which runs from -1 to 1. A posterior runs from 0 to 1."""
    return np.tanh(a * z)


@mistake("sigmoid")
def base_two(z, a=1.0):
    """Your exponential has base 2. The sigmoid's has base e."""
    return 1 / (1 + 2.0 ** (-a * z))


@mistake("sigmoid")
def integer_result(z, a=1.0):
    """For an integer array your results lose their fractions. An array made with `zeros_like` or
    `empty_like` inherits the type of `z`.
    """
    result = np.zeros_like(z)
    result[...] = logistic(a * z)
    return result


@mistake("sigmoid")
def flattened(z, a=1.0):
    """The values are right, but they come back as one long vector. Keep the shape of `z`."""
    return logistic(a * np.ravel(z))


@mistake("sigmoid")
def floats_only(z, a=1.0):
    """Your code handles one number at a time, as the `math` module does. `z` may be a
    whole array.
    """
    return 0.5 + 0.5 * math.tanh(a * z / 2)


@mistake("sigmoid")
def if_on_array(z, a=1.0):
    """An `if` can test only one number, but `z` may be an array whose entries differ in sign.
    `np.where` chooses entry by entry.
    """
    if a * z >= 0:
        return logistic(a * z)
    return np.exp(a * z) / (1 + np.exp(a * z))


@mistake("sigmoid")
def clipped_before_scaling(z, a=1.0):
    """You limit `z` before `a` has scaled it. With a gentle steepness, a large `z` is still an
    ordinary input.
    """
    return logistic(a * np.clip(z, -100, 100))


@mistake("sigmoid")
def clipped_at_500_before_scaling(z, a=1.0):
    """You limit `z` before `a` has scaled it. With a gentle steepness, a `z` in the thousands is
    still an ordinary input.
    """
    return logistic(a * np.clip(z, -500, 500))


@mistake("sigmoid")
def zero_steepness_replaced(z, a=1.0):
    """A steepness of 0 is treated as if none were given. In an `if` or an `or`, Python treats 0 as
    false.
    """
    return logistic((a or 1.0) * z)


def slope(s):
    return s * (1 - s)


@mistake("sigmoid_derivative", textbook=True)
def exponentials_overflow(z, a=1.0):
    """For a very negative input, both the top and the bottom of your fraction overflow, and the
    result is NaN. Write the slope in terms of the sigmoid's value, as in `sigmoid_slope`.
    """
    return a * np.exp(-a * z) / (1 + np.exp(-a * z)) ** 2


@mistake("sigmoid_derivative", textbook=True)
def positive_exponentials_overflow(z, a=1.0):
    """For a very large input, both the top and the bottom of your fraction overflow, and the result
    is NaN. Write the slope in terms of the sigmoid's value, as in `sigmoid_slope`.
    """
    return a * np.exp(a * z) / (1 + np.exp(a * z)) ** 2


@mistake("sigmoid_derivative", textbook=True)
def clipped(z, a=1.0):
    """Your slope stops short of 0, as if something were clipped. At very large inputs it must come
    within 1e-12 of it.
    """
    return a * slope(np.clip(sigmoid(z, a), 1e-10, 1 - 1e-10))


@mistake("sigmoid_derivative")
def no_chain_rule(z, a=1.0):
    """This is the slope with respect to f, so it is right only when `a` is 1. The chain rule needs
    the derivative of f = a z too.
    """
    return slope(sigmoid(z, a))


@mistake("sigmoid_derivative")
def steepness_not_passed(z, a=1.0):
    """The chain rule's factor is there, but the sigmoid inside is computed without `a`."""
    return a * slope(sigmoid(z))


@mistake("sigmoid_derivative")
def steepness_ignored(z, a=1.0):
    """`a` plays no part in your result. It belongs inside the sigmoid, and in the chain rule's
    factor.
    """
    return slope(sigmoid(z))


@mistake("sigmoid_derivative")
def steepness_in_one_factor(z, a=1.0):
    """Only one of your two sigmoids is given `a`: the complement is computed without it."""
    return a * sigmoid(z, a) * (1 - sigmoid(z))


@mistake("sigmoid_derivative")
def steepness_squared(z, a=1.0):
    """Your slope is `a` times too large: the chain rule's factor is applied twice."""
    return a * a * slope(sigmoid(z, a))


@mistake("sigmoid_derivative")
def steepness_twice_inside(z, a=1.0):
    """The sigmoid inside gets `a` twice: you scale `z`, and pass `a` as well."""
    return a * slope(sigmoid(a * z, a))


@mistake("sigmoid_derivative")
def steepness_divides(z, a=1.0):
    """You divide by the chain rule's factor. A steeper sigmoid should have a larger slope at 0."""
    return np.divide(slope(sigmoid(z, a)), a)


@mistake("sigmoid_derivative")
def steepness_sign_lost(z, a=1.0):
    """With a negative `a` the sigmoid falls, but your slope stays positive."""
    return abs(a) * slope(sigmoid(z, a))


@mistake("sigmoid_derivative")
def derivative_in_steepness(z, a=1.0):
    """This is the derivative with respect to `a`. The question asks for the one with respect
    to `z`.
    """
    return z * slope(sigmoid(z, a))


@mistake("sigmoid_derivative")
def input_as_output(z, a=1.0):
    """You put `z` into the slope formula, which expects the sigmoid's output."""
    return a * slope(z)


@mistake("sigmoid_derivative")
def input_as_output_without_steepness(z, a=1.0):
    """You put `z` into the slope formula, which expects the sigmoid's output, and `a` plays
    no part.
    """
    return slope(z)


@mistake("sigmoid_derivative")
def scaled_input_as_output(z, a=1.0):
    """You put the scaled input into the slope formula, which expects the sigmoid's output."""
    return a * slope(a * z)


@mistake("sigmoid_derivative")
def sigmoid_twice(z, a=1.0):
    """You apply the sigmoid twice before you use the slope formula."""
    return a * slope(sigmoid(sigmoid(z, a), a))


@mistake("sigmoid_derivative")
def negated(z, a=1.0):
    """Your slope has the wrong sign. Count the minus signs in the chain rule."""
    return -a * slope(sigmoid(z, a))


@mistake("sigmoid_derivative")
def plus_for_minus(z, a=1.0):
    """Your slope does not vanish where the sigmoid flattens near 1. Check the sign in the second
    factor.
    """
    return a * sigmoid(z, a) * (1 + sigmoid(z, a))


@mistake("sigmoid_derivative")
def complement_inside_sigmoid(z, a=1.0):
    """You subtract the sigmoid's input from 1, where you should subtract its output. Check your
    brackets.
    """
    return a * sigmoid(z, a) * sigmoid(1 - z, a)


@mistake("sigmoid_derivative")
def denominator_not_squared(z, a=1.0):
    """This is the slope of the sigmoid's logarithm. A factor is missing, or a denominator has lost
    its square.
    """
    return a * (1 - sigmoid(z, a))


@mistake("sigmoid_derivative")
def complement_missing(z, a=1.0):
    """Your slope does not vanish where the sigmoid flattens near 1. A factor is missing."""
    return a * sigmoid(z, a)


@mistake("sigmoid_derivative")
def slope_of_tanh(z, a=1.0):
    """You use the slope formula of tanh. The sigmoid has another one: see your `sigmoid_slope`."""
    return a * (1 - sigmoid(z, a) ** 2)


@mistake("sigmoid_derivative")
def integer_result(z, a=1.0):
    """For an integer array your results lose their fractions. An array made with `zeros_like` or
    `empty_like` inherits the type of `z`.
    """
    result = np.zeros_like(z)
    result[...] = a * slope(sigmoid(z, a))
    return result


@mistake("sigmoid_derivative")
def flattened(z, a=1.0):
    """The values are right, but they come back as one long vector. Keep the shape of `z`."""
    return a * slope(sigmoid(np.ravel(z), a))


@mistake("sigmoid_derivative")
def clipped_before_scaling(z, a=1.0):
    """You limit `z` before `a` has scaled it. With a gentle steepness, a large `z` is still an
    ordinary input.
    """
    return a * slope(sigmoid(np.clip(z, -100, 100), a))


@mistake("sigmoid_derivative")
def clipped_at_500_before_scaling(z, a=1.0):
    """You limit `z` before `a` has scaled it. With a gentle steepness, a `z` in the thousands is
    still an ordinary input.
    """
    return a * slope(sigmoid(np.clip(z, -500, 500), a))


def from_inverses(means, inverses):
    """A, w, and the part of b that comes from the means."""
    (mu0, mu1), (P0, P1) = means, inverses
    return (P0 - P1) / 2, P1 @ mu1 - P0 @ mu0, (mu0 @ P0 @ mu0 - mu1 @ P1 @ mu1) / 2


def from_determinants(covs):
    return np.log(np.linalg.det(covs[0]) / np.linalg.det(covs[1])) / 2


def from_priors(priors):
    return np.log(priors[1] / priors[0])


def quadratic(priors, means, covs, inverses=None):
    A, w, b = from_inverses(means, np.linalg.inv(covs) if inverses is None else inverses)
    return A, w, b + from_determinants(covs) + from_priors(priors)


@mistake("quadratic_discriminant")
def classes_swapped(priors, means, covs):
    """All three parts have the wrong sign: this is class 0 minus class 1. The log-odds runs the
    other way.
    """
    A, w, b = quadratic(priors, means, covs)
    return -A, -w, -b


@mistake("quadratic_discriminant")
def quadratic_sign(priors, means, covs):
    """`A` has the wrong sign. Mind the minus in front of each class's distance when you
    subtract.
    """
    A, w, b = quadratic(priors, means, covs)
    return -A, w, b


@mistake("quadratic_discriminant")
def quadratic_not_halved(priors, means, covs):
    """`A` is twice too large. Each class's squared distance is multiplied by one half."""
    A, w, b = quadratic(priors, means, covs)
    return 2 * A, w, b


@mistake("quadratic_discriminant")
def quadratic_sign_and_half(priors, means, covs):
    """`A` has the wrong sign and is twice too large. Look at the factor in front of each class's
    distance.
    """
    A, w, b = quadratic(priors, means, covs)
    return -2 * A, w, b


@mistake("quadratic_discriminant")
def subtracted_before_inverting(priors, means, covs):
    """`A` inverts the difference of the covariances. The inverse of a difference is not the
    difference of the inverses.
    """
    A, w, b = quadratic(priors, means, covs)
    return -np.linalg.pinv(covs[1] - covs[0]) / 2, w, b


@mistake("quadratic_discriminant")
def difference_inverted(priors, means, covs):
    """`A` inverts the difference of the covariances, which fails when they are equal. The inverse
    of a difference is not the difference of the inverses.
    """
    A, w, b = quadratic(priors, means, covs)
    return -np.linalg.inv(covs[1] - covs[0]) / 2, w, b


@mistake("quadratic_discriminant")
def no_cross_terms(priors, means, covs):
    """`A` keeps only its diagonal. Correlated features give cross terms too."""
    A, w, b = quadratic(priors, means, covs)
    return np.diag(np.diag(A)), w, b


@mistake("quadratic_discriminant")
def quadratic_not_inverted(priors, means, covs):
    """`A` is built from the covariances themselves, where the distances use their inverses."""
    A, w, b = quadratic(priors, means, covs)
    return (covs[0] - covs[1]) / 2, w, b


@mistake("quadratic_discriminant")
def inverses_added(priors, means, covs):
    """`A` adds the two classes' quadratic terms. It should vanish when the covariances
    are equal.
    """
    A, w, b = quadratic(priors, means, covs)
    return -np.linalg.inv(covs).sum(axis=0) / 2, w, b


@mistake("quadratic_discriminant")
def one_triangle(priors, means, covs):
    """`A` keeps only one triangle, so each cross term counts once where it should count twice."""
    A, w, b = quadratic(priors, means, covs)
    return np.triu(A), w, b


@mistake("quadratic_discriminant")
def cross_terms_doubled(priors, means, covs):
    """The entries off the diagonal of `A` are twice too large. Each cross term already appears on
    both sides of the diagonal.
    """
    A, w, b = quadratic(priors, means, covs)
    return 2 * A - np.diag(np.diag(A)), w, b


@mistake("quadratic_discriminant")
def linear_sign(priors, means, covs):
    """`w` has the wrong sign. Expand each class's square, and remember the minus in front of it."""
    A, w, b = quadratic(priors, means, covs)
    return A, -w, b


@mistake("quadratic_discriminant")
def linear_doubled(priors, means, covs):
    """`w` is twice too large. The 2 from expanding the square cancels the half in front of it."""
    A, w, b = quadratic(priors, means, covs)
    return A, 2 * w, b


@mistake("quadratic_discriminant")
def linear_halved(priors, means, covs):
    """`w` is half of what it should be. Expanding a square gives a cross term with a 2."""
    A, w, b = quadratic(priors, means, covs)
    return A, w / 2, b


@mistake("quadratic_discriminant")
def linear_from_first_covariance(priors, means, covs):
    """`w` uses the covariance of class 0 for both means. Each mean goes with its own class's
    covariance.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, np.linalg.solve(covs[0], means[1] - means[0]), b


@mistake("quadratic_discriminant")
def linear_from_second_covariance(priors, means, covs):
    """`w` uses the covariance of class 1 for both means. Each mean goes with its own class's
    covariance.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, np.linalg.solve(covs[1], means[1] - means[0]), b


@mistake("quadratic_discriminant")
def linear_from_average_covariance(priors, means, covs):
    """`w` uses the average covariance for both means. Each mean goes with its own class's
    covariance.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, np.linalg.solve(covs.mean(axis=0), means[1] - means[0]), b


@mistake("quadratic_discriminant")
def linear_from_differences(priors, means, covs):
    """`w` multiplies the difference of the inverses by the difference of the means. Form each
    class's term first, and then subtract.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, -2 * A @ (means[1] - means[0]), b


@mistake("quadratic_discriminant")
def no_priors(priors, means, covs):
    """The priors are missing from `b`, so it is right only when the classes are equally common."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - from_priors(priors)


@mistake("quadratic_discriminant")
def priors_inverted(priors, means, covs):
    """The priors' term in `b` has the wrong sign. A more common class 1 should raise f."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - 2 * from_priors(priors)


@mistake("quadratic_discriminant")
def prior_ratio_not_logged(priors, means, covs):
    """`b` holds the ratio of the priors without its logarithm."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - from_priors(priors) + priors[1] / priors[0]


@mistake("quadratic_discriminant")
def priors_not_logged(priors, means, covs):
    """`b` holds the difference of the priors themselves. They enter through their logarithms."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - from_priors(priors) + priors[1] - priors[0]


@mistake("quadratic_discriminant")
def priors_halved(priors, means, covs):
    """The priors' term in `b` is half of what it should be. Check which terms are multiplied by one
    half.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - from_priors(priors) / 2


@mistake("quadratic_discriminant")
def one_prior_only(priors, means, covs):
    """Only the prior of class 1 reaches `b`. The log-odds compares both classes."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b + np.log(priors[0])


@mistake("quadratic_discriminant")
def priors_in_base_ten(priors, means, covs):
    """The priors count for too little in `b`, as if their logarithm were to base 10. Every
    logarithm here is natural.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - from_priors(priors) + np.log10(priors[1] / priors[0])


@mistake("quadratic_discriminant")
def no_determinants(priors, means, covs):
    """The determinants are missing from `b`. They cancel only when they are equal."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - from_determinants(covs)


@mistake("quadratic_discriminant")
def determinants_inverted(priors, means, covs):
    """The determinants' term in `b` has the wrong sign. A wider class has a lower density at
    its mean.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - 2 * from_determinants(covs)


@mistake("quadratic_discriminant")
def determinants_not_halved(priors, means, covs):
    """The determinants' term in `b` is twice too large. Look at the factor in front of it."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b + from_determinants(covs)


@mistake("quadratic_discriminant")
def determinants_halved_twice(priors, means, covs):
    """The determinants' term in `b` is half of what it should be. A square root, or a Cholesky
    factor's diagonal, has already halved it.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - from_determinants(covs) / 2


@mistake("quadratic_discriminant")
def determinants_not_logged(priors, means, covs):
    """`b` holds the determinants themselves, where their logarithms belong."""
    A, w, b = quadratic(priors, means, covs)
    det0, det1 = np.linalg.det(covs)
    return A, w, b - from_determinants(covs) + (det0 - det1) / 2


@mistake("quadratic_discriminant")
def determinants_from_diagonal(priors, means, covs):
    """Your determinants are products of variances, which is right only for uncorrelated
    features.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - from_determinants(covs) + from_determinants(covs * np.eye(len(w)))


@mistake("quadratic_discriminant")
def no_means_in_constant(priors, means, covs):
    """The means are missing from `b`. Each expanded square leaves a term with no x in it."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - from_inverses(means, np.linalg.inv(covs))[2]


@mistake("quadratic_discriminant")
def means_in_constant_sign(priors, means, covs):
    """The means' term in `b` has the wrong sign."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - 2 * from_inverses(means, np.linalg.inv(covs))[2]


@mistake("quadratic_discriminant")
def means_in_constant_not_halved(priors, means, covs):
    """The means' term in `b` is twice too large. Each class's squared distance is multiplied by one
    half.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, w, b + from_inverses(means, np.linalg.inv(covs))[2]


@mistake("quadratic_discriminant")
def midpoint_shortcut(priors, means, covs):
    """`b` uses the midpoint of the means, a shortcut that holds only when the covariances
    are equal.
    """
    A, w, b = quadratic(priors, means, covs)
    return A, w, from_determinants(covs) + from_priors(priors) - w @ means.mean(axis=0)


@mistake("quadratic_discriminant")
def no_constant(priors, means, covs):
    """Your `b` is 0. The terms with no x in them do not cancel."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, 0.0


@mistake("quadratic_discriminant")
def two_pi_left_over(priors, means, covs):
    """A 2 pi term is left in `b`. It is the same for both classes, so it should cancel."""
    A, w, b = quadratic(priors, means, covs)
    return A, w, b - len(w) / 2 * np.log(2 * np.pi)


@mistake("quadratic_discriminant")
def covariances_not_inverted(priors, means, covs):
    """You use the covariances themselves, where the distances use their inverses."""
    return quadratic(priors, means, covs, inverses=covs)


@mistake("quadratic_discriminant")
def inverted_entry_by_entry(priors, means, covs):
    """You invert the covariances entry by entry. `1 / cov` and `cov ** -1` are not the matrix
    inverse.
    """
    return quadratic(priors, means, covs, inverses=1 / covs)


@mistake("quadratic_discriminant")
def correlations_ignored(priors, means, covs):
    """You use only the diagonal of each covariance, as if the features were independent."""
    return quadratic(priors, means, covs * np.eye(means.shape[1]))


@mistake("quadratic_discriminant")
def squeezed_for_one_feature(priors, means, covs):
    """With one feature you return bare numbers. `A` should stay a matrix, and `w` a vector."""
    A, w, b = quadratic(priors, means, covs)
    return np.squeeze(A), np.squeeze(w), b


def from_weights(priors, means, w):
    return w, from_priors(priors) - w @ means.mean(axis=0)


def linear(priors, means, cov):
    return from_weights(priors, means, np.linalg.solve(cov, means[1] - means[0]))


@mistake("linear_discriminant")
def classes_swapped(priors, means, cov):
    """Both parts have the wrong sign: this is class 0 minus class 1. The log-odds runs the
    other way.
    """
    w, b = linear(priors, means, cov)
    return -w, -b


@mistake("linear_discriminant")
def means_swapped(priors, means, cov):
    """The means have changed places, so `w` points towards class 0. The priors' term is right."""
    return linear(priors, means[::-1], cov)


@mistake("linear_discriminant")
def weights_sign(priors, means, cov):
    """`w` has the wrong sign, so f grows towards class 0."""
    w, b = linear(priors, means, cov)
    return -w, b


@mistake("linear_discriminant")
def weights_doubled(priors, means, cov):
    """`w` is twice too large. The 2 from expanding the square cancels the half in front of it."""
    w, b = linear(priors, means, cov)
    return 2 * w, b


@mistake("linear_discriminant")
def weights_halved(priors, means, cov):
    """`w` is half of what it should be. Expanding a square gives a cross term with a 2."""
    w, b = linear(priors, means, cov)
    return w / 2, b


@mistake("linear_discriminant")
def no_half(priors, means, cov):
    """All that comes from the means is twice too large. Each class's squared distance is multiplied
    by one half.
    """
    return linear(priors, means, cov / 2)


@mistake("linear_discriminant")
def weights_normalised(priors, means, cov):
    """You scale `w` to length 1. Its length matters: it sets how fast the posterior changes."""
    w, _ = linear(priors, means, cov)
    return from_weights(priors, means, w / np.linalg.norm(w))


@mistake("linear_discriminant")
def both_normalised(priors, means, cov):
    """Your boundary is in the right place, but f is rescaled so that `w` has length 1. It should
    equal the log-odds.
    """
    w, b = linear(priors, means, cov)
    return w / np.linalg.norm(w), b / np.linalg.norm(w)


@mistake("linear_discriminant")
def covariance_ignored(priors, means, cov):
    """The covariance plays no part in your result. A step along a direction of large variance
    should count for less.
    """
    return from_weights(priors, means, means[1] - means[0])


@mistake("linear_discriminant")
def covariance_not_inverted(priors, means, cov):
    """You use the covariance itself, where the distances use its inverse."""
    return from_weights(priors, means, cov @ (means[1] - means[0]))


@mistake("linear_discriminant")
def inverted_entry_by_entry(priors, means, cov):
    """You invert the covariance entry by entry. `1 / cov` and `cov ** -1` are not the matrix
    inverse.
    """
    return from_weights(priors, means, (1 / cov) @ (means[1] - means[0]))


@mistake("linear_discriminant")
def correlations_ignored(priors, means, cov):
    """You use only the diagonal of the covariance, as if the features were independent."""
    return from_weights(priors, means, (means[1] - means[0]) / np.diag(cov))


@mistake("linear_discriminant")
def no_priors(priors, means, cov):
    """The priors are missing from `b`, so it is right only when the classes are equally common."""
    w, b = linear(priors, means, cov)
    return w, b - from_priors(priors)


@mistake("linear_discriminant")
def priors_inverted(priors, means, cov):
    """The priors' term in `b` has the wrong sign. A more common class 1 should raise f."""
    w, b = linear(priors, means, cov)
    return w, b - 2 * from_priors(priors)


@mistake("linear_discriminant")
def prior_ratio_not_logged(priors, means, cov):
    """`b` holds the ratio of the priors without its logarithm."""
    w, b = linear(priors, means, cov)
    return w, b - from_priors(priors) + priors[1] / priors[0]


@mistake("linear_discriminant")
def priors_not_logged(priors, means, cov):
    """`b` holds the difference of the priors themselves. They enter through their logarithms."""
    w, b = linear(priors, means, cov)
    return w, b - from_priors(priors) + priors[1] - priors[0]


@mistake("linear_discriminant")
def priors_halved(priors, means, cov):
    """The priors' term in `b` is half of what it should be. Check which terms are multiplied by one
    half.
    """
    w, b = linear(priors, means, cov)
    return w, b - from_priors(priors) / 2


@mistake("linear_discriminant")
def one_prior_only(priors, means, cov):
    """Only the prior of class 1 reaches `b`. The log-odds compares both classes."""
    w, b = linear(priors, means, cov)
    return w, b + np.log(priors[0])


@mistake("linear_discriminant")
def priors_in_base_ten(priors, means, cov):
    """The priors count for too little in `b`, as if their logarithm were to base 10. Every
    logarithm here is natural.
    """
    w, b = linear(priors, means, cov)
    return w, b - from_priors(priors) + np.log10(priors[1] / priors[0])


@mistake("linear_discriminant")
def no_constant(priors, means, cov):
    """Your `b` is 0, which forces the boundary through the origin. The terms with no x in them do
    not cancel.
    """
    w, b = linear(priors, means, cov)
    return w, 0.0


@mistake("linear_discriminant")
def no_means_in_constant(priors, means, cov):
    """The means are missing from `b`. Each expanded square leaves a term with no x in it."""
    w, b = linear(priors, means, cov)
    return w, from_priors(priors)


@mistake("linear_discriminant")
def square_of_difference(priors, means, cov):
    """`b` is built from the difference of the means alone. A difference of squares is not the
    square of the difference.
    """
    w, b = linear(priors, means, cov)
    return w, from_priors(priors) - w @ (means[1] - means[0]) / 2


@mistake("linear_discriminant")
def means_in_constant_sign(priors, means, cov):
    """The means' term in `b` has the wrong sign. With equal priors, f should vanish halfway between
    the means.
    """
    w, b = linear(priors, means, cov)
    return w, 2 * from_priors(priors) - b


@mistake("linear_discriminant")
def means_in_constant_not_halved(priors, means, cov):
    """The means' term in `b` is twice too large. With equal priors, f should vanish halfway between
    the means.
    """
    w, b = linear(priors, means, cov)
    return w, 2 * b - from_priors(priors)


@mistake("linear_discriminant")
def constant_without_covariance(priors, means, cov):
    """`w` is right, but the means' term in `b` leaves out the covariance."""
    w, b = linear(priors, means, cov)
    return w, from_priors(priors) - (means[1] - means[0]) @ means.mean(axis=0)


@mistake("linear_discriminant")
def weighted_midpoint(priors, means, cov):
    """`b` is centred on the average of the means weighted by the priors. The priors belong in a
    term of their own, and nowhere else.
    """
    w, b = linear(priors, means, cov)
    return w, from_priors(priors) - w @ (priors @ means)


@mistake("linear_discriminant")
def determinant_left_over(priors, means, cov):
    """A determinant is left in `b`. It is the same for both classes, so it should cancel."""
    w, b = linear(priors, means, cov)
    return w, b - np.linalg.slogdet(cov)[1] / 2


@mistake("linear_discriminant")
def constant_sign(priors, means, cov):
    """`b` has the wrong sign, as if it were a threshold to subtract. Here it is added."""
    w, b = linear(priors, means, cov)
    return w, -b


@mistake("linear_discriminant")
def squeezed_for_one_feature(priors, means, cov):
    """With one feature your `w` is a bare number. It should stay a vector, of length 1."""
    w, b = linear(priors, means, cov)
    return np.squeeze(w), b
