"""Wrong answers, each with the hint that it earns."""

import numpy as np

from autograder.course.declare import mistake
from classkit import data

from .solution import fit_naive_bayes, log_joint, predict_naive_bayes


@mistake("laplace_formula")
def k_added_once():
    """Your total includes the `k` extra observations of only one outcome. Every outcome gets
    them.
    """
    return "(c + k) / (n + k)"


@mistake("laplace_formula")
def two_outcomes_assumed():
    """Your formula is right only for two outcomes, and `v` may be larger."""
    return "(c + k) / (n + 2 * k)"


@mistake("laplace_formula")
def denominator_not_smoothed():
    """The extra observations are missing from your total, so the probabilities sum to more than
    1.
    """
    return "(c + k) / n"


@mistake("laplace_formula")
def numerator_not_smoothed():
    """An outcome that was never seen still gets probability 0. The numerator needs the extra
    observations too.
    """
    return "c / (n + k * v)"


@mistake("laplace_formula")
def always_adds_one():
    """Your formula is right only at strength 1: `k` plays no part in it."""
    return "(c + 1) / (n + v)"


@mistake("laplace_formula")
def k_missing_from_denominator():
    """Your total grows by one for each outcome, whatever the strength."""
    return "(c + k) / (n + v)"


@mistake("laplace_formula")
def k_shared_among_outcomes():
    """You share `k` observations among all the outcomes. Each outcome gets `k` of its own."""
    return "(c + k / v) / (n + k)"


@mistake("laplace_formula")
def k_and_v_added():
    """You add the strength and the number of outcomes. Each of the `v` outcomes gets `k` extra
    observations: how many is that in all?
    """
    return "(c + k) / (n + k + v)"


@mistake("laplace_formula")
def not_smoothed():
    """This is the maximum likelihood estimate, with no smoothing."""
    return "c / n"


@mistake("laplace_formula")
def brackets_missing():
    """Division binds more tightly than addition, so your fraction is not the one that you meant."""
    return "c + k / n + k * v"


@mistake("laplace_formula")
def real_total_multiplied():
    """You multiply the real observations by the number of outcomes too. `n` is already their
    total."""
    return "(c + k) / ((n + k) * v)"


@mistake("laplace")
def k_added_once(counts, k):
    """Your total includes the extra observations of only one outcome. Do your probabilities sum to
    1?
    """
    return (counts + k) / (counts.sum() + k)


@mistake("laplace")
def two_outcomes_assumed(counts, k):
    """Your total is right only for two outcomes, and there may be more."""
    return (counts + k) / (counts.sum() + 2 * k)


@mistake("laplace")
def denominator_not_smoothed(counts, k):
    """The extra observations are missing from your total, so the probabilities sum to more than
    1.
    """
    return (counts + k) / counts.sum()


@mistake("laplace")
def numerator_not_smoothed(counts, k):
    """Your total is smoothed but the counts are not, so an unseen outcome still gets 0."""
    return counts / (counts + k).sum()


@mistake("laplace")
def always_adds_one(counts, k):
    """You always smooth with strength 1: `k` plays no part."""
    return (counts + 1) / (counts + 1).sum()


@mistake("laplace")
def k_missing_from_denominator(counts, k):
    """Your total grows by one for each outcome, whatever the strength."""
    return (counts + k) / (counts + 1).sum()


@mistake("laplace")
def k_missing_from_numerator(counts, k):
    """Each count grows by one, whatever the strength, though your total uses `k`."""
    return (counts + 1) / (counts + k).sum()


@mistake("laplace")
def not_smoothed(counts, k):
    """This is the maximum likelihood estimate: `k` plays no part."""
    return counts / counts.sum()


@mistake("laplace")
def not_normalised(counts, k):
    """These are the smoothed counts. Scale them so that they sum to 1."""
    return counts + k


@mistake("laplace")
def k_shared_among_outcomes(counts, k):
    """You share `k` observations among all the outcomes. Each outcome gets `k` of its own."""
    return (counts + k / len(counts)) / (counts.sum() + k)


@mistake("laplace")
def only_seen_outcomes_smoothed(counts, k):
    """You smooth only the outcomes that were seen. Those with a count of 0 need smoothing too."""
    smoothed = counts + k * (counts > 0)
    return smoothed / smoothed.sum()


@mistake("laplace")
def only_unseen_outcomes_smoothed(counts, k):
    """You smooth only the outcomes that were never seen. Every outcome gets the same treatment."""
    smoothed = counts + k * (counts == 0)
    return smoothed / smoothed.sum()


@mistake("laplace")
def unseen_outcomes_not_counted(counts, k):
    """Your number of outcomes leaves out those with a count of 0. They are possible too."""
    return (counts + k) / (counts.sum() + k * np.count_nonzero(counts))


@mistake("laplace")
def distinct_counts_for_outcomes(counts, k):
    """You take the number of different counts for the number of outcomes. Two outcomes may have the
    same count."""
    return (counts + k) / (counts.sum() + k * len(np.unique(counts)))


@mistake("laplace")
def smoothed_after_normalising(counts, k):
    """You add `k` to probabilities, not to counts, so more data never outweighs it."""
    smoothed = counts / counts.sum() + k
    return smoothed / smoothed.sum()


@mistake("laplace")
def total_smoothed_twice(counts, k):
    """Your total includes the extra observations twice. Were they already in the counts that you
    added up?
    """
    smoothed = counts + k
    return smoothed / (smoothed.sum() + k * len(counts))


@mistake("laplace")
def k_truncated(counts, k):
    """You cut the strength down to a whole number. It may be fractional."""
    return (counts + int(k)) / (counts + int(k)).sum()


@mistake("laplace")
def zero_k_replaced(counts, k):
    """At strength 0 you smooth with strength 1. In an `if` or an `or`, Python treats 0 as false."""
    return (counts + (k or 1)) / (counts + (k or 1)).sum()


@mistake("laplace")
def k_read_as_alpha(counts, k):
    """You add one less than `k`, as if it were a Dirichlet parameter. It is the number of extra
    observations itself.
    """
    return (counts + k - 1) / (counts + k - 1).sum()


def tally(X, y, n_classes):
    """The priors, how often each pixel is on in each class, and a column of class sizes."""
    members = np.arange(n_classes)[:, None] == y
    return members.mean(axis=1), members @ X, members.sum(axis=1, keepdims=True)


def smooth(on, sizes, k):
    return (on + k) / (sizes + 2 * k)


@mistake("fit_naive_bayes")
def k_added_once(X, y, n_classes, k):
    """Your denominator for `theta` includes the extra observations of only one outcome. How many
    outcomes does a pixel have?
    """
    priors, on, sizes = tally(X, y, n_classes)
    return priors, (on + k) / (sizes + k)


@mistake("fit_naive_bayes")
def classes_for_outcomes(X, y, n_classes, k):
    """You smooth `theta` as if a pixel had one outcome for each class. What values can a pixel
    take?"""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, (on + k) / (sizes + k * n_classes)


@mistake("fit_naive_bayes")
def pixels_for_outcomes(X, y, n_classes, k):
    """You smooth `theta` as if there were one outcome for each pixel. Each pixel is a variable of
    its own: what values can it take?"""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, (on + k) / (sizes + k * X.shape[1])


@mistake("fit_naive_bayes")
def denominator_not_smoothed(X, y, n_classes, k):
    """The extra observations are missing from your denominator, so `theta` can exceed 1."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, (on + k) / sizes


@mistake("fit_naive_bayes")
def numerator_not_smoothed(X, y, n_classes, k):
    """Only your denominator is smoothed, so a pixel that was never on still gets 0."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, on / (sizes + 2 * k)


@mistake("fit_naive_bayes")
def k_missing_from_denominator(X, y, n_classes, k):
    """Your denominator for `theta` is smoothed with strength 1, whatever `k` is."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, (on + k) / (sizes + 2)


@mistake("fit_naive_bayes")
def divided_by_all_examples(X, y, n_classes, k):
    """You divide each class's pixel counts by the size of the whole training set. `theta` is
    conditional on the class."""
    priors, on, _ = tally(X, y, n_classes)
    return priors, smooth(on, len(y), k)


@mistake("fit_naive_bayes")
def equal_classes_assumed(X, y, n_classes, k):
    """You divide the pixel counts by the average class size. The classes may differ in size."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, smooth(on, sizes.mean(), k)


@mistake("fit_naive_bayes")
def multinomial_model(X, y, n_classes, k):
    """Each row of your `theta` sums to 1, as if the pixels were outcomes of one variable. Each
    pixel is a separate variable."""
    priors, on, _ = tally(X, y, n_classes)
    return priors, (on + k) / (on + k).sum(axis=1, keepdims=True)


@mistake("fit_naive_bayes")
def normalised_over_classes(X, y, n_classes, k):
    """Each column of your `theta` sums to 1, so it gives the class given the pixel. You need the
    pixel given the class."""
    priors, on, _ = tally(X, y, n_classes)
    return priors, (on + k) / (on + k).sum(axis=0)


@mistake("fit_naive_bayes")
def always_adds_one(X, y, n_classes, k):
    """You always smooth with strength 1: `k` plays no part."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, smooth(on, sizes, 1)


@mistake("fit_naive_bayes")
def not_smoothed(X, y, n_classes, k):
    """Your `theta` is the maximum likelihood estimate: `k` plays no part."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, on / sizes


@mistake("fit_naive_bayes")
def k_truncated(X, y, n_classes, k):
    """A fractional strength is cut down to a whole number. Look for `int`, or an array of
    integers."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, smooth(on, sizes, int(k))


@mistake("fit_naive_bayes")
def k_shared_among_outcomes(X, y, n_classes, k):
    """You share `k` observations between on and off. Each outcome gets `k` of its own."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, smooth(on, sizes, k / 2)


@mistake("fit_naive_bayes")
def only_seen_values_smoothed(X, y, n_classes, k):
    """A pixel that never changes within a class keeps its probability of 0 or 1. The value that was
    never seen needs smoothing most."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, smooth(on, sizes, k * ((0 < on) & (on < sizes)))


@mistake("fit_naive_bayes")
def smoothed_after_averaging(X, y, n_classes, k):
    """You smooth each pixel's frequency, not its count, so more data never outweighs `k`."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, smooth(on / sizes, 1, k)


@mistake("fit_naive_bayes")
def probability_of_off(X, y, n_classes, k):
    """Your `theta` is the probability that a pixel is off. The question asks for on."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, smooth(sizes - on, sizes, k)


@mistake("fit_naive_bayes")
def classes_pooled(X, y, n_classes, k):
    """Every row of your `theta` is the same, since you count over all the images. Each row should
    see only its own class."""
    priors, _, _ = tally(X, y, n_classes)
    return priors, np.tile(smooth(X.sum(axis=0), len(y), k), (n_classes, 1))


@mistake("fit_naive_bayes")
def repeated_labels_counted_once(X, y, n_classes, k):
    """Only the last image of each class reaches your pixel counts. Do you overwrite them, or use
    `+=` with an array of repeated indices?"""
    priors, _, sizes = tally(X, y, n_classes)
    on = np.zeros((n_classes, X.shape[1]))
    on[y] += X
    return priors, smooth(on, sizes, k)


@mistake("fit_naive_bayes")
def classes_in_order_of_appearance(X, y, n_classes, k):
    """Your classes are in the order in which they first occur. Row `i` should belong to label
    `i`."""
    priors, on, sizes = tally(X, y, n_classes)
    order = list(dict.fromkeys(y))
    return priors[order], smooth(on, sizes, k)[order]


@mistake("fit_naive_bayes")
def priors_smoothed(X, y, n_classes, k):
    """Your `theta` is right, but you smooth the priors too. The question leaves them alone."""
    _, on, sizes = tally(X, y, n_classes)
    return (sizes.ravel() + k) / (sizes + k).sum(), smooth(on, sizes, k)


@mistake("fit_naive_bayes")
def priors_add_one(X, y, n_classes, k):
    """Your `theta` is right, but you add one to each class's count. The priors are not smoothed."""
    _, on, sizes = tally(X, y, n_classes)
    return (sizes.ravel() + 1) / (sizes + 1).sum(), smooth(on, sizes, k)


@mistake("fit_naive_bayes")
def priors_uniform(X, y, n_classes, k):
    """You give every class the same prior. Some classes are commoner than others."""
    _, on, sizes = tally(X, y, n_classes)
    return np.full(n_classes, 1 / n_classes), smooth(on, sizes, k)


@mistake("fit_naive_bayes")
def priors_are_counts(X, y, n_classes, k):
    """Your priors are the sizes of the classes. They should be probabilities."""
    _, on, sizes = tally(X, y, n_classes)
    return sizes.ravel(), smooth(on, sizes, k)


@mistake("fit_naive_bayes")
def priors_divided_by_classes(X, y, n_classes, k):
    """You divide each class's size by the number of classes, so the priors do not sum to 1."""
    _, on, sizes = tally(X, y, n_classes)
    return sizes.ravel() / n_classes, smooth(on, sizes, k)


@mistake("fit_naive_bayes")
def log_priors(X, y, n_classes, k):
    """You return the logarithms of the priors. Logarithms come later, in `log_joint`."""
    priors, on, sizes = tally(X, y, n_classes)
    return np.log(priors), smooth(on, sizes, k)


@mistake("fit_naive_bayes")
def theta_transposed(X, y, n_classes, k):
    """Your `theta` has a row for each pixel. It should have a row for each class."""
    priors, on, sizes = tally(X, y, n_classes)
    return priors, smooth(on, sizes, k).T


@mistake("fit_naive_bayes")
def results_swapped(X, y, n_classes, k):
    """You return `theta` first and the priors second. Check the order in the docstring."""
    priors, on, sizes = tally(X, y, n_classes)
    return smooth(on, sizes, k), priors


@mistake("fit_naive_bayes")
def outcomes_counted_from_data(X, y, n_classes, k):
    """You give a pixel that never changes in the training set only one outcome. Smoothing must
    cover the value that was not seen, too."""
    priors, on, sizes = tally(X, y, n_classes)
    outcomes = np.array([len(set(pixel)) for pixel in X.T])
    return priors, (on + k) / (sizes + k * outcomes)


def pixel_logs(X, theta):
    return np.log(np.where(X[:, None, :] == 1, theta, 1 - theta))


def on_logs(X, theta):
    return np.where(X[:, None, :] == 1, np.log(theta), 0).sum(axis=2)


def off_logs(X, theta):
    return on_logs(1 - X, 1 - theta)


def log_likelihood(X, theta):
    return pixel_logs(X, theta).sum(axis=2)


@mistake("log_joint", textbook=True)
def zero_times_infinity(X, priors, theta):
    """Where `theta` holds 0 or 1, you multiply an infinite logarithm by zero, which gives NaN. See
    "Keeping it stable"."""
    return np.log(priors) + X @ np.log(theta).T + (1 - X) @ np.log(1 - theta).T


@mistake("log_joint", textbook=True)
def infinities_cancel(X, priors, theta):
    """Where `theta` holds 0 or 1, the log-odds of a pixel is infinite, and your sum becomes NaN.
    See "Keeping it stable"."""
    return np.log(priors) + X @ np.log(theta / (1 - theta)).T + np.log(1 - theta).sum(axis=1)


@mistake("log_joint", textbook=True)
def product_underflows(X, priors, theta):
    """With thousands of pixels your product of probabilities underflows to 0, before you take its
    logarithm."""
    return np.log(priors * np.where(X[:, None, :] == 1, theta, 1 - theta).prod(axis=2))


@mistake("log_joint", textbook=True)
def epsilon_hides_impossible(X, priors, theta):
    """An impossible image gets a finite score, because you keep probabilities away from 0 with a
    tiny number. It should get `-inf`."""
    return np.log(priors) + X @ np.log(theta + 1e-9).T + (1 - X) @ np.log(1 - theta + 1e-9).T


@mistake("log_joint", textbook=True)
def impossible_pixels_skipped(X, priors, theta):
    """You count the logarithm of 0 as 0, so a pixel that rules out a class costs it nothing."""
    logs = pixel_logs(X, theta)
    return np.log(priors) + np.where(np.isfinite(logs), logs, 0).sum(axis=2)


@mistake("log_joint", textbook=True)
def nan_read_as_impossible(X, priors, theta):
    """You give `-inf` to a class whenever its `theta` holds 0 or 1, even if the image is possible
    under that class.
    """
    scores = np.log(priors) + X @ np.log(theta).T + (1 - X) @ np.log(1 - theta).T
    return np.where(np.isnan(scores), -np.inf, scores)


@mistake("log_joint", textbook=True)
def infinity_made_finite(X, priors, theta):
    """You replace `-inf` with a huge finite number, as `np.nan_to_num` would. An impossible image
    should keep its `-inf`."""
    return np.nan_to_num(np.log(priors) + log_likelihood(X, theta))


@mistake("log_joint")
def prior_missing(X, priors, theta):
    """This is the log-likelihood: the priors play no part in it."""
    return log_likelihood(X, theta)


@mistake("log_joint")
def prior_not_logged(X, priors, theta):
    """You add the priors themselves to a sum of logarithms."""
    return priors + log_likelihood(X, theta)


@mistake("log_joint")
def prior_multiplied(X, priors, theta):
    """You multiply the log-likelihood by the prior. What does a product become under the
    logarithm?"""
    return priors * log_likelihood(X, theta)


@mistake("log_joint")
def logarithms_multiplied(X, priors, theta):
    """You multiply the log-prior by the log-likelihood. What does a product become under the
    logarithm?"""
    return np.log(priors) * log_likelihood(X, theta)


@mistake("log_joint")
def prior_subtracted(X, priors, theta):
    """Your log-prior has the wrong sign, so rare classes are favoured."""
    return log_likelihood(X, theta) - np.log(priors)


@mistake("log_joint")
def prior_for_each_pixel(X, priors, theta):
    """You count the prior once for every pixel. Add it once, outside the sum over the pixels."""
    return X.shape[1] * np.log(priors) + log_likelihood(X, theta)


@mistake("log_joint")
def off_pixels_ignored(X, priors, theta):
    """Only the pixels that are on enter your score. A pixel that is off has a probability too, and
    needs its own term.
    """
    return np.log(priors) + on_logs(X, theta)


@mistake("log_joint")
def on_pixels_ignored(X, priors, theta):
    """Only the pixels that are off enter your score. The pixels that are on need their term too."""
    return np.log(priors) + off_logs(X, theta)


@mistake("log_joint")
def on_and_off_swapped(X, priors, theta):
    """You read `theta` as the probability that a pixel is off. It is the probability of on."""
    return np.log(priors) + log_likelihood(1 - X, theta)


@mistake("log_joint")
def off_pixels_subtracted(X, priors, theta):
    """The terms for pixels that are off have the wrong sign."""
    return np.log(priors) + on_logs(X, theta) - off_logs(X, theta)


@mistake("log_joint")
def off_term_for_every_pixel(X, priors, theta):
    """You add the term for an off pixel even where the pixel is on. Each pixel keeps just one
    term."""
    return np.log(priors) + on_logs(X, theta) + np.log(1 - theta).sum(axis=1)


@mistake("log_joint")
def complement_outside_logarithm(X, priors, theta):
    """For an off pixel you take the logarithm first, and then subtract it from 1. You need the
    logarithm of a probability.
    """
    return np.log(priors) + on_logs(X, theta) + (1 - X) @ (1 - np.log(theta)).T


@mistake("log_joint")
def pixels_counted_twice(X, priors, theta):
    """Each pixel's evidence is counted twice in your score."""
    return np.log(priors) + 2 * log_likelihood(X, theta)


@mistake("log_joint")
def pixels_averaged(X, priors, theta):
    """You average the pixels' logarithms, so more pixels never give more evidence."""
    return np.log(priors) + pixel_logs(X, theta).mean(axis=2)


@mistake("log_joint")
def last_pixel_only(X, priors, theta):
    """Only the last pixel reaches your score. Does your loop add to it, or overwrite it?"""
    return np.log(priors) + pixel_logs(X, theta)[:, :, -1]


@mistake("log_joint")
def logarithm_of_sum(X, priors, theta):
    """You add up the pixels' probabilities and then take one logarithm. Independent probabilities
    multiply, so it is their logarithms that add.
    """
    return np.log(priors) + np.log(X @ theta.T + (1 - X) @ (1 - theta).T)


@mistake("log_joint")
def pixels_not_logged(X, priors, theta):
    """You add the pixels' probabilities themselves to the log-prior, without their logarithms."""
    return np.log(priors) + X @ theta.T + (1 - X) @ (1 - theta).T


@mistake("log_joint")
def logarithm_missing(X, priors, theta):
    """You return the joint probabilities themselves. The question asks for their logarithms."""
    return priors * np.exp(log_likelihood(X, theta))


@mistake("log_joint")
def base_ten(X, priors, theta):
    """Your logarithms are to base 10. This course uses natural ones."""
    return (np.log(priors) + log_likelihood(X, theta)) / np.log(10)


@mistake("log_joint")
def base_two(X, priors, theta):
    """Your logarithms are to base 2. This course uses natural ones."""
    return (np.log(priors) + log_likelihood(X, theta)) / np.log(2)


@mistake("log_joint")
def normalised_to_posterior(X, priors, theta):
    """You normalise over the classes, which gives the log-posterior. The question asks for the
    joint."""
    scores = np.log(priors) + log_likelihood(X, theta)
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)


@mistake("log_joint")
def largest_score_subtracted(X, priors, theta):
    """You subtract each row's largest score. That helps before normalising, but here it changes the
    result."""
    scores = np.log(priors) + log_likelihood(X, theta)
    return scores - scores.max(axis=1, keepdims=True)


@mistake("log_joint")
def result_transposed(X, priors, theta):
    """Your result has a row for each class. It should have a row for each image."""
    return (np.log(priors) + log_likelihood(X, theta)).T


@mistake("predict_naive_bayes")
def least_probable_class(X, priors, theta):
    """You pick the least probable class. The scores are negative, and the best is the largest."""
    return log_joint(X, priors, theta).argmin(axis=1)


@mistake("predict_naive_bayes")
def best_image_for_each_class(X, priors, theta):
    """You find the best image for each class, not the best class for each image. Check the axis."""
    return log_joint(X, priors, theta).argmax(axis=0)


@mistake("predict_naive_bayes")
def axis_missing(X, priors, theta):
    """You find one best entry in the whole table of scores. Each image needs its own."""
    return log_joint(X, priors, theta).argmax()


@mistake("predict_naive_bayes")
def score_for_class(X, priors, theta):
    """You return each image's best score. The question asks which class has it."""
    return log_joint(X, priors, theta).max(axis=1)


@mistake("predict_naive_bayes")
def scores_returned(X, priors, theta):
    """You return the whole table of scores. Each image needs just one class."""
    return log_joint(X, priors, theta)


@mistake("predict_naive_bayes")
def tie_to_highest_index(X, priors, theta):
    """When classes tie, you pick the last of them. Read the tie rule again."""
    return len(priors) - 1 - log_joint(X, priors, theta)[:, ::-1].argmax(axis=1)


@mistake("predict_naive_bayes")
def classes_from_one(X, priors, theta):
    """Your classes are numbered from 1. They should be numbered from 0."""
    return log_joint(X, priors, theta).argmax(axis=1) + 1


@mistake("predict_naive_bayes")
def two_classes_assumed(X, priors, theta):
    """You compare only the first two classes, and there may be more."""
    return log_joint(X, priors, theta)[:, :2].argmax(axis=1)


@mistake("predict_naive_bayes")
def always_class_zero(X, priors, theta):
    """You always predict class 0. If your best score starts at 0, can a log-probability ever beat
    it?"""
    return np.zeros(len(X), dtype=int)


@mistake("predict_naive_bayes")
def prior_missing(X, priors, theta):
    """You pick the class with the largest likelihood: the priors play no part."""
    return log_likelihood(X, theta).argmax(axis=1)


@mistake("predict_naive_bayes")
def prior_counted_twice(X, priors, theta):
    """You count the priors twice. The log-joint already contains them."""
    return (log_joint(X, priors, theta) + np.log(priors)).argmax(axis=1)


@mistake("predict_naive_bayes")
def prior_not_logged(X, priors, theta):
    """You add the priors themselves to a sum of logarithms, which gives them too little weight."""
    return (priors + log_likelihood(X, theta)).argmax(axis=1)


@mistake("predict_naive_bayes")
def off_pixels_ignored(X, priors, theta):
    """Only the pixels that are on affect your choice. A pixel that is off has a probability too,
    and needs its own term.
    """
    return (np.log(priors) + on_logs(X, theta)).argmax(axis=1)


@mistake("predict_naive_bayes")
def pixels_ignored(X, priors, theta):
    """You always pick the class with the largest prior: the image plays no part."""
    return np.full(len(X), priors.argmax())


def hits(X_fit, y_fit, X, y, n_classes, k):
    return predict_naive_bayes(X, *fit_naive_bayes(X_fit, y_fit, n_classes, k)) == y


def accuracies(X_train, y_train, X_val, y_val, n_classes, ks):
    return {k: hits(X_train, y_train, X_val, y_val, n_classes, k).mean() for k in ks}


def best(scores):
    return max(sorted(scores), key=scores.get)


@mistake("predict_naive_bayes")
def ties_to_the_larger_prior(X, priors, theta):
    """When classes tie, you pick the one with the larger prior. Read the tie rule again."""
    scores = log_joint(X, priors, theta)
    return np.where(scores == scores.max(axis=1, keepdims=True), priors, 0).argmax(axis=1)


@mistake("tune_smoothing")
def training_accuracy(X_train, y_train, X_val, y_val, n_classes, ks):
    """You score each model on the images that it was fitted to. Measure the accuracy on the
    validation set.
    """
    return best(accuracies(X_train, y_train, X_train, y_train, n_classes, ks))


@mistake("tune_smoothing")
def fitted_on_validation(X_train, y_train, X_val, y_val, n_classes, ks):
    """You fit each model to the validation set and score it there too. Fit to the training set
    only.
    """
    return best(accuracies(X_val, y_val, X_val, y_val, n_classes, ks))


@mistake("tune_smoothing")
def fitted_on_both_sets(X_train, y_train, X_val, y_val, n_classes, ks):
    """You fit to the validation images as well as the training images. Fit to the training set
    only.
    """
    X, y = np.vstack([X_train, X_val]), np.append(y_train, y_val)
    return best(accuracies(X, y, X_val, y_val, n_classes, ks))


@mistake("tune_smoothing")
def sets_swapped(X_train, y_train, X_val, y_val, n_classes, ks):
    """You fit to the validation set and score on the training set. Their roles are swapped."""
    return best(accuracies(X_val, y_val, X_train, y_train, n_classes, ks))


@mistake("tune_smoothing")
def index_for_k(X_train, y_train, X_val, y_val, n_classes, ks):
    """You return the winner's position in the list, not the strength that stands there."""
    return np.argmax(list(accuracies(X_train, y_train, X_val, y_val, n_classes, ks).values()))


@mistake("tune_smoothing")
def index_in_sorted_list(X_train, y_train, X_val, y_val, n_classes, ks):
    """You return the winner's position among the sorted candidates, not the strength itself."""
    return sorted(ks).index(best(accuracies(X_train, y_train, X_val, y_val, n_classes, ks)))


@mistake("tune_smoothing")
def sorted_index_in_given_list(X_train, y_train, X_val, y_val, n_classes, ks):
    """You find the winner's position among the sorted candidates, and then look it up in the
    unsorted list."""
    return ks[sorted(ks).index(best(accuracies(X_train, y_train, X_val, y_val, n_classes, ks)))]


@mistake("tune_smoothing")
def accuracy_for_k(X_train, y_train, X_val, y_val, n_classes, ks):
    """You return the best accuracy. The question asks for the strength that achieves it."""
    return max(accuracies(X_train, y_train, X_val, y_val, n_classes, ks).values())


@mistake("tune_smoothing")
def worst_accuracy(X_train, y_train, X_val, y_val, n_classes, ks):
    """You pick the strength that does worst. Are you comparing accuracies or errors, and in which
    direction?"""
    scores = accuracies(X_train, y_train, X_val, y_val, n_classes, ks)
    return min(sorted(ks), key=scores.get)


@mistake("tune_smoothing")
def tie_to_first_listed(X_train, y_train, X_val, y_val, n_classes, ks):
    """When accuracies tie, you keep the strength that is listed first. The list need not be sorted:
    read the tie rule again."""
    return max(ks, key=accuracies(X_train, y_train, X_val, y_val, n_classes, ks).get)


@mistake("tune_smoothing")
def tie_to_last_listed(X_train, y_train, X_val, y_val, n_classes, ks):
    """When accuracies tie, you keep the strength that is listed last. Read the tie rule again."""
    return max(ks[::-1], key=accuracies(X_train, y_train, X_val, y_val, n_classes, ks).get)


@mistake("tune_smoothing")
def tie_to_largest(X_train, y_train, X_val, y_val, n_classes, ks):
    """When accuracies tie, you keep the largest strength. Read the tie rule again."""
    return max(sorted(ks)[::-1], key=accuracies(X_train, y_train, X_val, y_val, n_classes, ks).get)


@mistake("tune_smoothing")
def last_k_tried(X_train, y_train, X_val, y_val, n_classes, ks):
    """You always return the last candidate. Check that your best accuracy so far is updated and is
    not reset inside the loop, and that you return the strength that goes with it.
    """
    return ks[-1]


@mistake("tune_smoothing")
def first_k_tried(X_train, y_train, X_val, y_val, n_classes, ks):
    """You always return the first candidate. Is your `return` inside the loop, or does every model
    get the same strength?"""
    return ks[0]


@mistake("tune_smoothing")
def candidate_not_used(X_train, y_train, X_val, y_val, n_classes, ks):
    """You always return the smallest candidate. Print each strength and its accuracy inside the
    loop: are all of them tried, and do the accuracies differ?
    """
    return min(ks)


@mistake("tune_smoothing")
def always_largest_k(X_train, y_train, X_val, y_val, n_classes, ks):
    """You always return the largest candidate. Follow your best accuracy and best strength through
    the loop: when is each set, and which variable do you return?
    """
    return max(ks)


@mistake("tune_smoothing")
def stops_at_first_drop(X_train, y_train, X_val, y_val, n_classes, ks):
    """You stop as soon as the accuracy falls. A larger strength may still do better."""
    scores, tried = accuracies(X_train, y_train, X_val, y_val, n_classes, ks), {}
    for k in sorted(ks):
        if scores[k] < max(tried.values(), default=0):
            break
        tried[k] = scores[k]
    return best(tried)


@mistake("tune_smoothing")
def compared_with_previous(X_train, y_train, X_val, y_val, n_classes, ks):
    """You compare each strength with the one before it, not with the best so far."""
    scores, previous = accuracies(X_train, y_train, X_val, y_val, n_classes, ks), -1
    for k in sorted(ks):
        if scores[k] > previous:
            winner = k
        previous = scores[k]
    return winner


@mistake("tune_smoothing")
def likelihood_for_accuracy(X_train, y_train, X_val, y_val, n_classes, ks):
    """You rank the strengths by the probability of the validation set. The question ranks them by
    how many predictions are right."""

    def score(k):
        scores = log_joint(X_val, *fit_naive_bayes(X_train, y_train, n_classes, k))
        return scores[np.arange(len(y_val)), y_val].sum()

    return max(sorted(ks), key=score)


@mistake("tune_smoothing")
def classes_weighted_equally(X_train, y_train, X_val, y_val, n_classes, ks):
    """You average the accuracies of the classes. Every validation image should count equally."""

    def score(k):
        right = hits(X_train, y_train, X_val, y_val, n_classes, k)
        return round(np.mean([right[y_val == label].mean() for label in np.unique(y_val)]), 9)

    return max(sorted(ks), key=score)


@mistake("tune_smoothing")
def classes_counted_from_labels(X_train, y_train, X_val, y_val, n_classes, ks):
    """You work out the number of classes from the validation labels, where some may be missing."""
    return best(accuracies(X_train, y_train, X_val, y_val, y_val.max() + 1, ks))


@mistake("tune_smoothing")
def k_truncated(X_train, y_train, X_val, y_val, n_classes, ks):
    """You cut the winning strength down to a whole number. It may be fractional."""
    return int(best(accuracies(X_train, y_train, X_val, y_val, n_classes, ks)))


@mistake("tune_smoothing")
def zero_accuracy_never_wins(X_train, y_train, X_val, y_val, n_classes, ks):
    """When every accuracy is 0, you choose no candidate at all. What does your best score start
    at?"""
    scores = accuracies(X_train, y_train, X_val, y_val, n_classes, ks)
    return best(scores) if max(scores.values()) > 0 else None


@mistake("tune_smoothing")
def squared_error_of_labels(X_train, y_train, X_val, y_val, n_classes, ks):
    """You score a prediction by its distance from the true label. Accuracy counts only whether each
    prediction is right.
    """

    def score(k):
        predicted = predict_naive_bayes(X_val, *fit_naive_bayes(X_train, y_train, n_classes, k))
        return -np.sum((predicted - y_val) ** 2)

    return best({k: score(k) for k in ks})


def log_ratios(priors, theta):
    """Class 1 against class 0: for the prior, for each pixel on, and for each pixel off."""
    return [np.log(p[1] / p[0]) for p in (priors, theta, 1 - theta)]


@mistake("naive_bayes_weights")
def classes_swapped(priors, theta):
    """Both `w` and `b` have the wrong sign, so they give the posterior of class 0."""
    prior, on, off = log_ratios(priors, theta)
    return off - on, -prior - off.sum()


@mistake("naive_bayes_weights")
def off_pixels_ignored(priors, theta):
    """The pixels that are off play no part in your `w` or `b`. They have a probability too, and
    need their own term.
    """
    prior, on, _ = log_ratios(priors, theta)
    return on, prior


@mistake("naive_bayes_weights")
def off_term_missing_from_weights(priors, theta):
    """Your `b` is right, but `w` is not. The term for an off pixel also depends on x: multiply it
    out again.
    """
    prior, on, off = log_ratios(priors, theta)
    return on, prior + off.sum()


@mistake("naive_bayes_weights")
def off_term_added_to_weights(priors, theta):
    """Your `b` is right, but in `w` the term for an off pixel has the wrong sign."""
    prior, on, off = log_ratios(priors, theta)
    return on + off, prior + off.sum()


@mistake("naive_bayes_weights")
def weights_negated(priors, theta):
    """Your `b` is right, but `w` has the wrong sign. A positive weight should make class 1 more
    probable.
    """
    prior, on, off = log_ratios(priors, theta)
    return off - on, prior + off.sum()


@mistake("naive_bayes_weights")
def class_zero_missing_from_weights(priors, theta):
    """Your `w` uses the pixel probabilities of class 1 alone. It should compare the two classes."""
    prior, _, off = log_ratios(priors, theta)
    return np.log(theta[1] / (1 - theta[1])), prior + off.sum()


@mistake("naive_bayes_weights")
def bias_is_prior_only(priors, theta):
    """Your `w` is right, but `b` holds only the priors. The pixels that are off add a term to `b`
    too.
    """
    prior, on, off = log_ratios(priors, theta)
    return on - off, prior


@mistake("naive_bayes_weights")
def prior_missing(priors, theta):
    """Your `w` is right, but the priors play no part in your `b`."""
    _, on, off = log_ratios(priors, theta)
    return on - off, off.sum()


@mistake("naive_bayes_weights")
def prior_ratio_inverted(priors, theta):
    """In your `b` the priors are the wrong way round: a common class 1 should raise it."""
    prior, on, off = log_ratios(priors, theta)
    return on - off, off.sum() - prior


@mistake("naive_bayes_weights")
def prior_not_logged(priors, theta):
    """Your `b` holds the ratio of the priors itself, among terms that are all logarithms."""
    _, on, off = log_ratios(priors, theta)
    return on - off, priors[1] / priors[0] + off.sum()


@mistake("naive_bayes_weights")
def one_prior_only(priors, theta):
    """Your `b` uses the prior of class 1 alone. It should compare the two classes."""
    _, on, off = log_ratios(priors, theta)
    return on - off, np.log(priors[1]) + off.sum()


@mistake("naive_bayes_weights")
def prior_for_each_pixel(priors, theta):
    """Your `b` counts the priors once for every pixel. Check what lies inside your sum."""
    prior, on, off = log_ratios(priors, theta)
    return on - off, (prior + off).sum()


@mistake("naive_bayes_weights")
def off_terms_subtracted_from_bias(priors, theta):
    """Your `w` is right, but in `b` the pixels' terms have the wrong sign."""
    prior, on, off = log_ratios(priors, theta)
    return on - off, prior - off.sum()


@mistake("naive_bayes_weights")
def bias_negated(priors, theta):
    """Your `w` is right, but `b` has the wrong sign. It is added to the score, not a threshold."""
    prior, on, off = log_ratios(priors, theta)
    return on - off, -prior - off.sum()


@mistake("naive_bayes_weights")
def bias_from_on_pixels(priors, theta):
    """Your `b` is the log-odds of the image with every pixel on. It should be that of the image
    with every pixel off.
    """
    prior, on, off = log_ratios(priors, theta)
    return on - off, prior + on.sum()


@mistake("naive_bayes_weights")
def bias_averaged(priors, theta):
    """Your `b` averages the pixels' terms. Each pixel should count in full."""
    prior, on, off = log_ratios(priors, theta)
    return on - off, prior + off.mean()


@mistake("naive_bayes_weights")
def bias_not_summed(priors, theta):
    """Your `b` has an entry for each pixel. It should be one number for the whole image."""
    prior, on, off = log_ratios(priors, theta)
    return on - off, prior + off


@mistake("naive_bayes_weights")
def base_ten(priors, theta):
    """Your logarithms are to base 10, but the sigmoid undoes natural ones."""
    prior, on, off = log_ratios(priors, theta)
    return (on - off) / np.log(10), (prior + off.sum()) / np.log(10)


@mistake("naive_bayes_weights")
def results_swapped(priors, theta):
    """You return the bias first and the weights second. Check the order in the docstring."""
    prior, on, off = log_ratios(priors, theta)
    return prior + off.sum(), on - off


@mistake("naive_bayes_weights")
def logarithm_of_sum(priors, theta):
    """In `b` you add up the pixels' ratios and then take the logarithm. A sum of logarithms is not
    the logarithm of a sum."""
    prior, on, off = log_ratios(priors, theta)
    return on - off, prior + np.log(np.exp(off).sum())


def flat(pages):
    return pages.reshape(len(pages), -1)


def dark_enough(scans):
    return scans > scans.max(axis=(1, 2), keepdims=True) / 2


def moved(pages, weights, sign=1):
    """Each page, rolled so that the centre of its weights comes to the middle."""
    totals = np.maximum(weights.sum(axis=(1, 2)), 1)
    down, across = (5.5 - weights.sum(axis=axis) @ np.arange(12) / totals for axis in (2, 1))
    shifts = sign * np.round([down, across]).astype(int).T
    return np.array([np.roll(page, shift, (0, 1)) for page, shift in zip(pages, shifts)])


@mistake("digit_features")
def plain_pixels(scans):
    """These are the plain pixels. The same stroke lights other pixels in each scan, because the
    digit moves.
    """
    return flat(scans >= 8)


@mistake("digit_features")
def only_fading_undone(scans):
    """You have allowed for the fading, but each feature still looks at one fixed place, and the
    digit moves.
    """
    return flat(dark_enough(scans))


@mistake("digit_features")
def grain_counts_as_ink(scans):
    """Any pixel above 0 counts as ink, so most of your features describe the grain of the paper."""
    return flat(scans > 0)


@mistake("digit_features")
def amounts_of_ink(scans):
    """Each feature must be a yes or a no. Turn an amount into one by comparing it with
    something.
    """
    return flat(scans)


@mistake("digit_features")
def not_flattened(scans):
    """Each scan's features are still a square. Put them into one row."""
    return dark_enough(scans)


@mistake("digit_features")
def grain_moves_the_centre(scans):
    """You centre all that is on the page. The grain covers it evenly, and pulls every centre
    towards the middle.
    """
    return flat(moved(dark_enough(scans), scans))


@mistake("digit_features")
def moved_the_wrong_way(scans):
    """You move each digit further from the middle. Check the sign of the shift."""
    return flat(moved(dark_enough(scans), dark_enough(scans), -1))


@mistake("digit_features")
def faint_ink_lost(scans):
    """Your digits are centred, but a fixed threshold of 8 loses most of the faint ones."""
    return flat(moved(scans >= 8, scans >= 8))


@mistake("digit_features")
def lookup_table(scans):
    """A table of the scans that you have seen says nothing about a new one. A feature has to look
    at the ink.
    """
    known = {page.tobytes(): digit for page, digit in zip(*data.scans())}
    return np.array([np.arange(10) == known.get(page.tobytes()) for page in scans])
