"""Wrong answers, each with the hint that it earns."""

import math

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import expit

from autograder.course.declare import mistake

from .solution import perceptron_step


def margin(w, b, x, y):
    return y * (w @ x + b)


def moved(w, b, x, y, size):
    return w + size * y * x, b + size * y


def new_weights(w, b, x, y):
    return w + y * x * (margin(w, b, x, y) <= 0)


@mistake("perceptron_step")
def zero_margin_not_updated(w, b, x, y):
    """You make no update when the margin is exactly 0, so training from zero weights could never
    begin."""
    return moved(w, b, x, y, margin(w, b, x, y) < 0)


@mistake("perceptron_step")
def zero_score_read_as_positive(w, b, x, y):
    """You treat a score of exactly 0 as a prediction of +1. A point on the boundary is a mistake
    for either label."""
    return moved(w, b, x, y, (1 if w @ x + b >= 0 else -1) != y)


@mistake("perceptron_step")
def zero_score_read_as_negative(w, b, x, y):
    """You treat a score of exactly 0 as a prediction of -1. A point on the boundary is a mistake
    for either label."""
    return moved(w, b, x, y, (1 if w @ x + b > 0 else -1) != y)


@mistake("perceptron_step")
def always_updates(w, b, x, y):
    """You update even when the example is already on its own side."""
    return moved(w, b, x, y, 1)


@mistake("perceptron_step")
def never_updates(w, b, x, y):
    """You return the old parameters even after a mistake. Are the new values stored, and
    returned?"""
    return w, b


@mistake("perceptron_step")
def updates_when_right(w, b, x, y):
    """You update on the examples that are right, and leave the wrong ones. Check the direction of
    your comparison."""
    return moved(w, b, x, y, margin(w, b, x, y) > 0)


@mistake("perceptron_step")
def margin_of_one_demanded(w, b, x, y):
    """You also update when the margin is positive but below 1. For the perceptron, any positive
    margin is enough."""
    return moved(w, b, x, y, margin(w, b, x, y) < 1)


@mistake("perceptron_step")
def score_for_margin(w, b, x, y):
    """You test the score, not the margin, so examples labelled -1 are judged the wrong way
    round."""
    return moved(w, b, x, y, w @ x + b <= 0)


@mistake("perceptron_step")
def bias_missing_from_margin(w, b, x, y):
    """The bias plays no part when you decide whether to update."""
    return moved(w, b, x, y, margin(w, 0, x, y) <= 0)


@mistake("perceptron_step")
def bias_outside_brackets(w, b, x, y):
    """In your margin the label multiplies only part of the score, and misses the bias. Check the
    brackets."""
    return moved(w, b, x, y, y * (w @ x) + b <= 0)


@mistake("perceptron_step")
def bias_subtracted_in_margin(w, b, x, y):
    """Your score subtracts the bias, as if it were a threshold."""
    return moved(w, b, x, y, margin(w, -b, x, y) <= 0)


@mistake("perceptron_step")
def bias_for_each_feature(w, b, x, y):
    """Your score counts the bias once for every feature. Check what lies inside your sum."""
    return moved(w, b, x, y, y * np.sum(w * x + b) <= 0)


@mistake("perceptron_step")
def wrong_direction(w, b, x, y):
    """Your update goes the wrong way, and makes the margin worse."""
    return moved(w, b, x, -y, margin(w, b, x, y) <= 0)


@mistake("perceptron_step")
def bias_not_updated(w, b, x, y):
    """Your weights are right, but the bias never changes."""
    return new_weights(w, b, x, y), b


@mistake("perceptron_step")
def bias_wrong_direction(w, b, x, y):
    """Your weights are right, but the bias moves the wrong way."""
    return new_weights(w, b, x, y), b - y * (margin(w, b, x, y) <= 0)


@mistake("perceptron_step")
def bias_always_updated(w, b, x, y):
    """Your bias changes even when the example is right. Check the indentation."""
    return new_weights(w, b, x, y), b + y


@mistake("perceptron_step")
def bias_always_raised(w, b, x, y):
    """Your update raises the bias whatever the label is."""
    return new_weights(w, b, x, y), b + (margin(w, b, x, y) <= 0)


@mistake("perceptron_step")
def bias_updated_for_each_feature(w, b, x, y):
    """Your bias is updated once for every feature. Is that line inside the loop?"""
    return new_weights(w, b, x, y), b + len(x) * y * (margin(w, b, x, y) <= 0)


@mistake("perceptron_step")
def label_missing_from_weights(w, b, x, y):
    """You add the example to the weights whatever its label is, which hurts when the label is
    -1."""
    return (w + x, b + y) if margin(w, b, x, y) <= 0 else (w, b)


@mistake("perceptron_step")
def example_missing_from_weights(w, b, x, y):
    """Every weight moves by the same amount: the example's features play no part in your update."""
    return (w + y, b + y) if margin(w, b, x, y) <= 0 else (w, b)


@mistake("perceptron_step")
def label_minus_prediction(w, b, x, y):
    """Your update is twice too large. With labels of -1 and +1, a label and a wrong prediction
    differ by 2."""
    return moved(w, b, x, y - np.sign(w @ x + b), 1)


@mistake("perceptron_step")
def repeated_until_right(w, b, x, y):
    """You keep updating until the example is right. One step makes at most one update."""
    while margin(w, b, x, y) <= 0:
        w, b = moved(w, b, x, y, 1)
    return w, b


@mistake("perceptron_step")
def weights_normalised(w, b, x, y):
    """You rescale the weights to length 1 after an update. The perceptron lets them grow."""
    if margin(w, b, x, y) > 0:
        return w, b
    return (w + y * x) / np.linalg.norm(w + y * x), b + y


@mistake("perceptron_step")
def nothing_returned_when_right(w, b, x, y):
    """When no update is needed, you return nothing. Is your `return` inside the `if`?"""
    if margin(w, b, x, y) <= 0:
        return moved(w, b, x, y, 1)


@mistake("perceptron_step")
def margin_tested_twice(w, b, x, y):
    """You test the margin again after `w` has moved, so the bias can miss its update. Test the
    margin once, before either update.
    """
    if margin(w, b, x, y) > 0:
        return w, b
    w = w + y * x
    return w, b + y * (margin(w, b, x, y) <= 0)


def is_wrong(w, b, x, y):
    return margin(w, b, x, y) <= 0


def train(X, y, epochs, wrong=is_wrong, update=moved, stop=lambda counts: counts[-1] == 0):
    w, b, counts = np.zeros(X.shape[1]), 0.0, []
    for _ in range(epochs):
        counts.append(0)
        for x, label in zip(X, y):
            if wrong(w, b, x, label):
                w, b = update(w, b, x, label, 1)
                counts[-1] += 1
        if stop(counts):
            break
    return w, b, counts


@mistake("train_perceptron")
def zero_margin_not_updated(X, y, epochs):
    """Your weights never leave zero. Every margin is exactly 0 at the start: does that count as a
    mistake?"""
    return train(X, y, epochs, wrong=lambda *step: margin(*step) < 0)


@mistake("train_perceptron")
def zero_score_read_as_positive(X, y, epochs):
    """You treat a score of exactly 0 as a prediction of +1. A point on the boundary is a mistake
    for either label."""
    return train(X, y, epochs, wrong=lambda w, b, x, y: (w @ x + b >= 0) != (y > 0))


@mistake("train_perceptron")
def zero_score_read_as_negative(X, y, epochs):
    """You treat a score of exactly 0 as a prediction of -1. A point on the boundary is a mistake
    for either label."""
    return train(X, y, epochs, wrong=lambda w, b, x, y: (w @ x + b > 0) != (y > 0))


@mistake("train_perceptron")
def always_updates(X, y, epochs):
    """You update on every example, even those that are already right."""
    return train(X, y, epochs, wrong=lambda *step: True)


@mistake("train_perceptron")
def score_for_margin(X, y, epochs):
    """You test the score, not the margin, so examples labelled -1 are judged the wrong way
    round."""
    return train(X, y, epochs, wrong=lambda w, b, x, y: is_wrong(w, b, x, 1))


@mistake("train_perceptron")
def wrong_direction(X, y, epochs):
    """Your updates go the wrong way, and make the margin worse."""
    return train(X, y, epochs, update=lambda w, b, x, y, size: moved(w, b, x, y, -size))


@mistake("train_perceptron")
def bias_updated_for_each_feature(X, y, epochs):
    """Your bias is updated once for every feature. Is that line inside the loop?"""
    return train(X, y, epochs, update=lambda w, b, x, y, size: (w + y * x, b + len(x) * y))


@mistake("train_perceptron")
def weights_normalised(X, y, epochs):
    """You rescale the weights to length 1 after each update. The perceptron lets them grow."""

    def update(w, b, x, y, size):
        return (w + y * x) / (np.linalg.norm(w + y * x) or 1), b + y

    return train(X, y, epochs, update=update)


@mistake("train_perceptron")
def bias_missing_from_margin(X, y, epochs):
    """You learn a bias, but leave it out when you decide whether to update."""
    return train(X, y, epochs, wrong=lambda w, b, x, y: is_wrong(w, 0, x, y))


@mistake("train_perceptron")
def bias_not_updated(X, y, epochs):
    """Your bias stays at 0. It should change in every update."""
    return train(X, y, epochs, update=lambda w, b, x, y, size: (w + y * x, b))


@mistake("train_perceptron")
def bias_wrong_direction(X, y, epochs):
    """Your updates move the bias the wrong way."""
    return train(X, y, epochs, update=lambda w, b, x, y, size: (w + y * x, b - y))


@mistake("train_perceptron")
def step_result_discarded(X, y, epochs):
    """Your weights never change, so every example stays a mistake. Do you keep what each step
    returns?"""
    return train(X, y, epochs, update=lambda w, b, *rest: (w, b))


@mistake("train_perceptron")
def never_stops_early(X, y, epochs):
    """Your list of mistakes goes on after an epoch with no updates. Training should stop there."""
    return train(X, y, epochs, stop=lambda counts: False)


@mistake("train_perceptron")
def clean_epoch_not_listed(X, y, epochs):
    """The final epoch, which has no updates, is missing from your list. Do you stop before
    recording it?"""
    w, b, counts = train(X, y, epochs)
    return w, b, [count for count in counts if count]


@mistake("train_perceptron")
def clean_epoch_assumed(X, y, epochs):
    """Once every example is right you add a final 0, even when the limit leaves no epoch to run.
    List only the epochs that you have run.
    """
    w, b, counts = train(X, y, epochs)
    is_settled = all(y * (X @ w + b) > 0)
    return w, b, [*counts, 0] if is_settled and counts[-1] else counts


@mistake("train_perceptron")
def stops_when_weights_return(X, y, epochs):
    """You stop when an epoch ends with the weights that it began with. Its updates may just have
    cancelled: that is not the same as having none."""
    for limit in range(1, epochs):
        before, after = train(X, y, limit - 1), train(X, y, limit)
        if np.array_equal(before[0], after[0]) and before[1] == after[1]:
            return after
    return train(X, y, epochs)


@mistake("train_perceptron")
def stops_without_improvement(X, y, epochs):
    """You stop when the number of mistakes fails to fall. It can rise before it reaches 0."""
    return train(X, y, epochs, stop=lambda c: c[-1] == 0 or len(c) > 1 and c[-1] >= c[-2])


@mistake("train_perceptron")
def one_epoch_only(X, y, epochs):
    """You never run more than one epoch. Check the indentation of your `return` or `break`."""
    return train(X, y, min(epochs, 1))


@mistake("train_perceptron")
def one_epoch_too_many(X, y, epochs):
    """You run one epoch more than the limit allows."""
    return train(X, y, epochs + 1)


@mistake("train_perceptron")
def one_epoch_too_few(X, y, epochs):
    """You stop one epoch short of the limit. Where does your count start?"""
    return train(X, y, epochs - 1)


@mistake("train_perceptron")
def count_never_reset(X, y, epochs):
    """Your count of mistakes runs on from one epoch to the next, so it never returns to 0."""
    w, b, counts = train(X, y, epochs, stop=lambda counts: False)
    return w, b, np.cumsum(counts)


@mistake("train_perceptron")
def running_totals_listed(X, y, epochs):
    """You list the total number of mistakes so far. Each epoch should have its own count."""
    w, b, counts = train(X, y, epochs)
    return w, b, np.cumsum(counts)


@mistake("train_perceptron")
def total_for_list(X, y, epochs):
    """You return one total of mistakes. The question asks for a count for each epoch."""
    w, b, counts = train(X, y, epochs)
    return w, b, sum(counts)


@mistake("train_perceptron")
def rates_for_counts(X, y, epochs):
    """You list the share of examples that were mistakes. The question asks how many there were."""
    w, b, counts = train(X, y, epochs)
    return w, b, [count / len(y) for count in counts]


@mistake("train_perceptron")
def errors_counted_after_epoch(X, y, epochs):
    """You count the examples that are wrong once the epoch is over. The question counts the updates
    made during it."""
    w, b, counts = train(X, y, 0)
    while len(counts) < epochs and 0 not in counts:
        w, b, _ = train(X, y, len(counts) + 1)
        counts.append(int(np.sum(y * (X @ w + b) <= 0)))
    return w, b, counts


@mistake("train_perceptron")
def counted_after_update(X, y, epochs):
    """You test each example only after its step, when the update may already have put it right."""
    w, b, counts = train(X, y, 0)
    while len(counts) < epochs and 0 not in counts:
        counts.append(0)
        for x, label in zip(X, y):
            w, b = perceptron_step(w, b, x, label)
            counts[-1] += int(is_wrong(w, b, x, label))
    return w, b, counts


def train_counting(X, y, epochs, noticed):
    """`noticed(x)` says whether an update on that example is counted."""
    w, b, counts = train(X, y, 0)
    while len(counts) < epochs and 0 not in counts:
        counts.append(0)
        for x, label in zip(X, y):
            counts[-1] += int(is_wrong(w, b, x, label) and noticed(x))
            w, b = perceptron_step(w, b, x, label)
    return w, b, counts


@mistake("train_perceptron")
def bias_only_update_not_counted(X, y, epochs):
    """You notice an update only when `w` changes. For an example that is all zeros, only the bias
    does."""
    return train_counting(X, y, epochs, noticed=np.any)


@mistake("train_perceptron")
def batch_updates(X, y, epochs):
    """You test every example of an epoch with the weights that it began with. Each step should use
    the weights that the step before it left.
    """
    w, b, counts = train(X, y, 0)
    while len(counts) < epochs and 0 not in counts:
        wrong = y * (X @ w + b) <= 0
        w, b = w + y[wrong] @ X[wrong], b + y[wrong].sum()
        counts.append(int(wrong.sum()))
    return w, b, counts


@mistake("train_perceptron")
def epoch_ends_at_first_mistake(X, y, epochs):
    """Your epoch ends at its first update. It should visit every example."""
    w, b, counts = train(X, y, 0)
    while len(counts) < epochs and 0 not in counts:
        counts.append(0)
        for x, label in zip(X, y):
            if is_wrong(w, b, x, label):
                w, b = perceptron_step(w, b, x, label)
                counts[-1] = 1
                break
    return w, b, counts


@mistake("train_perceptron")
def epoch_ends_at_first_success(X, y, epochs):
    """Your epoch ends at the first example that is right. It should visit every example."""
    w, b, counts = train(X, y, 0)
    while len(counts) < epochs and 0 not in counts:
        counts.append(0)
        for x, label in zip(X, y):
            if not is_wrong(w, b, x, label):
                break
            w, b = perceptron_step(w, b, x, label)
            counts[-1] += 1
    return w, b, counts


@mistake("train_perceptron")
def weights_reset_each_epoch(X, y, epochs):
    """Every epoch starts again from zero weights. It should go on from where the last one ended."""
    w, b, counts = train(X, y, min(epochs, 1))
    return w, b, counts * epochs


@mistake("train_perceptron")
def starts_from_ones(X, y, epochs):
    """Your weights start at 1. They should start at 0."""
    w, b, counts = train(X, y, epochs, wrong=lambda w, b, x, y: is_wrong(w + 1, b, x, y))
    return w + 1, b, counts


@mistake("train_perceptron")
def visited_backwards(X, y, epochs):
    """You visit the examples from last to first. The order changes the result."""
    return train(X[::-1], y[::-1], epochs)


@mistake("train_perceptron")
def last_example_skipped(X, y, epochs):
    """You never visit the last example. Where does your loop end?"""
    return train(X[:-1], y[:-1], epochs)


@mistake("train_perceptron")
def first_example_skipped(X, y, epochs):
    """You never visit the first example. Where does your loop start?"""
    return train(X[1:], y[1:], epochs)


@mistake("train_perceptron")
def counted_only_if_all_weights_change(X, y, epochs):
    """You notice an update only when every weight changes. A feature of 0 leaves its weight as it
    was."""
    return train_counting(X, y, epochs, noticed=np.all)


@mistake("train_perceptron")
def integer_weights(X, y, epochs):
    """Your weights are stored as integers, so every update loses its fractions."""

    def update(w, b, x, label, size):
        return np.trunc(w + label * x), b + label

    return train(X, y, epochs, update=update)


@mistake("train_perceptron")
def examples_used_up(X, y, epochs):
    """Your second epoch sees no examples. An iterator such as `zip` can be read only once."""
    w, b, counts = train(X, y, min(epochs, 1))
    return w, b, [*counts, 0][:epochs]


@mistake("logistic_step_size")
def probability_of_true_label():
    """This is the probability of the true label, which grows with the margin. Should a confident,
    right answer get a large step?"""
    return "1 / (1 + exp(-a * m))"


@mistake("logistic_step_size")
def division_by_a_forgotten():
    """Your result is `a` times too large. Remember the factor in front of the logarithm."""
    return "a / (1 + exp(a * m))"


@mistake("logistic_step_size")
def inner_derivative_missing():
    """Your result is `a` times too small. The chain rule gives a factor from the derivative of the
    exponent: is it there?
    """
    return "1 / (a * (1 + exp(a * m)))"


@mistake("logistic_step_size")
def sign_reversed():
    """The sign is reversed. The objective rises with the margin, so its slope is positive."""
    return "-1 / (1 + exp(a * m))"


@mistake("logistic_step_size")
def steepness_missing():
    """Your formula is right only at steepness 1: `a` plays no part in it."""
    return "1 / (1 + exp(m))"


@mistake("logistic_step_size")
def logarithm_forgotten():
    """This is the slope of the sigmoid itself. The objective is its logarithm."""
    return "exp(-a * m) / (1 + exp(-a * m))**2"


@mistake("logistic_step_size")
def not_differentiated():
    """This is the objective itself. The question asks for its derivative."""
    return "-log(1 + exp(-a * m)) / a"


@mistake("logistic_step_size")
def chain_rule_stops_at_logarithm():
    """You differentiate the logarithm, but not the sigmoid inside it."""
    return "(1 + exp(-a * m)) / a"


@mistake("logistic_step_size")
def denominator_missing():
    """Your step grows without limit for a negative margin. The derivative of a logarithm has a
    denominator: is it there?
    """
    return "exp(-a * m)"


def size(w, b, x, y, a):
    return expit(-a * margin(w, b, x, y))


@mistake("logistic_step", textbook=True)
def infinity_over_infinity(w, b, x, y, a):
    """For a steep sigmoid and a negative margin, your step size is `inf / inf`, which is NaN. See
    "Keeping it stable"."""
    tail = np.exp(-a * margin(w, b, x, y))
    return moved(w, b, x, y, tail / (1 + tail))


@mistake("logistic_step", textbook=True)
def math_exp_overflows(w, b, x, y, a):
    """For a steep sigmoid, `math.exp` overflows and raises an error. See "Keeping it stable"."""
    return moved(w, b, x, y, 1 / (1 + math.exp(a * margin(w, b, x, y))))


@mistake("logistic_step", textbook=True)
def sigmoid_overflows(w, b, x, y, a):
    """For a steep sigmoid and a positive margin, your step size is `inf / inf`, which is NaN. See
    "Keeping it stable"."""
    odds = np.exp(a * margin(w, b, x, y))
    return moved(w, b, x, y, 1 - odds / (1 + odds))


@mistake("logistic_step")
def probability_of_true_label(w, b, x, y, a):
    """Your step is largest for examples that are already right. Check the sign of the exponent."""
    return moved(w, b, x, y, 1 - size(w, b, x, y, a))


@mistake("logistic_step")
def descent_for_ascent(w, b, x, y, a):
    """You step downhill. This objective is a log-likelihood, which we want to raise."""
    return moved(w, b, x, y, -size(w, b, x, y, a))


@mistake("logistic_step")
def division_by_a_forgotten(w, b, x, y, a):
    """Your step is `a` times too large. Remember the factor in front of the objective's
    logarithm."""
    return moved(w, b, x, y, a * size(w, b, x, y, a))


@mistake("logistic_step")
def inner_derivative_missing(w, b, x, y, a):
    """Your step is `a` times too small. The chain rule gives a factor from the derivative of the
    exponent: is it there?
    """
    return moved(w, b, x, y, size(w, b, x, y, a) / a)


@mistake("logistic_step")
def steepness_ignored(w, b, x, y, a):
    """Your step is right only at steepness 1: `a` plays no part in it."""
    return moved(w, b, x, y, size(w, b, x, y, 1))


@mistake("logistic_step")
def divided_by_steepness(w, b, x, y, a):
    """You divide the margin by `a`, so a larger `a` makes your sigmoid flatter, not steeper."""
    return moved(w, b, x, y, size(w, b, x, y, 1 / a))


@mistake("logistic_step")
def steepness_misses_bias(w, b, x, y, a):
    """The steepness multiplies only part of your score, and misses the bias. Check the brackets."""
    return moved(w, b, x, y, size(a * w, b, x, y, 1))


@mistake("logistic_step")
def score_for_margin(w, b, x, y, a):
    """Your step size depends on the score, not the margin, so it is wrong when the label is -1."""
    return moved(w, b, x, y, size(w, b, x, 1, a))


@mistake("logistic_step")
def bias_missing_from_margin(w, b, x, y, a):
    """The bias plays no part in your step size."""
    return moved(w, b, x, y, size(w, 0, x, y, a))


@mistake("logistic_step")
def bias_outside_brackets(w, b, x, y, a):
    """In your margin the label multiplies only part of the score, and misses the bias. Check the
    brackets."""
    return moved(w, b, x, y, size(w, y * b, x, y, a))


@mistake("logistic_step")
def label_missing_from_step(w, b, x, y, a):
    """You step in the same direction whatever the label is. The label is part of the margin, so it
    belongs in the step too.
    """
    return moved(w, b, x, 1, size(w, b, x, y, a))


@mistake("logistic_step")
def label_missing_from_bias(w, b, x, y, a):
    """Your weights are right, but the bias rises whatever the label is."""
    return w + size(w, b, x, y, a) * y * x, b + size(w, b, x, y, a)


@mistake("logistic_step")
def bias_not_updated(w, b, x, y, a):
    """Your weights are right, but the bias never changes."""
    return w + size(w, b, x, y, a) * y * x, b


@mistake("logistic_step")
def bias_takes_full_step(w, b, x, y, a):
    """Your weights are right, but the bias always takes a full step, whatever the margin."""
    return w + size(w, b, x, y, a) * y * x, b + y


@mistake("logistic_step")
def bias_sees_new_weights(w, b, x, y, a):
    """You work out the step for the bias after the weights have moved. Both steps should come from
    the old parameters."""
    w = w + size(w, b, x, y, a) * y * x
    return w, b + size(w, b, x, y, a) * y


@mistake("logistic_step")
def only_mistakes_updated(w, b, x, y, a):
    """You skip the examples that are right, as the perceptron does. The logistic rule learns a
    little from them too."""
    return moved(w, b, x, y, size(w, b, x, y, a) * is_wrong(w, b, x, y))


@mistake("logistic_step")
def perceptron_rule(w, b, x, y, a):
    """This is the perceptron's step, all or nothing. The logistic rule reaches it only in the
    limit."""
    return perceptron_step(w, b, x, y)


@mistake("logistic_step")
def zero_one_labels_assumed(w, b, x, y, a):
    """You use the gradient for labels of 0 and 1. Here the labels are -1 and +1."""
    return moved(w, b, x, y - expit(a * (w @ x + b)), 1)


@mistake("logistic_step")
def logarithm_forgotten(w, b, x, y, a):
    """Your step size is the slope of the sigmoid itself, which is near 0 for a very wrong example.
    The objective is its logarithm.
    """
    return moved(w, b, x, y, size(w, b, x, y, a) * size(w, b, x, -y, a))


@mistake("logistic_step")
def gradient_returned(w, b, x, y, a):
    """You return the gradient. The question asks for the parameters after the step."""
    return moved(0, 0, x, y, size(w, b, x, y, a))


def highest(scores, label):
    return scores.argmax()


def train_rows(X, y, n_classes, epochs, predict=highest, reward=1, penalty=1):
    W = np.zeros((n_classes, X.shape[1]))
    for _ in range(epochs):
        for x, label in zip(X, y):
            guess = predict(W @ x, label)
            if guess != label:
                W[label] += reward * x
                W[guess] -= penalty * x
    return W


def train_by_changes(X, y, n_classes, epochs, changes):
    """`changes(scores, truth)` says how many copies of the example each row gains."""
    W = np.zeros((n_classes, X.shape[1]))
    for _ in range(epochs):
        for x, label in zip(X, y):
            W += np.outer(changes(W @ x, np.eye(n_classes)[label]), x)
    return W


@mistake("train_multiclass_perceptron")
def never_subtracts(X, y, n_classes, epochs):
    """You raise the true class's row, but the wrongly predicted row never changes. If you subtract
    from it, do you store the result?
    """
    return train_rows(X, y, n_classes, epochs, penalty=0)


@mistake("train_multiclass_perceptron")
def never_adds(X, y, n_classes, epochs):
    """You lower the wrongly predicted row, but the true class's row never changes."""
    return train_rows(X, y, n_classes, epochs, reward=0)


@mistake("train_multiclass_perceptron")
def adds_to_both_rows(X, y, n_classes, epochs):
    """You raise the wrongly predicted row as well as the true one. Check the signs."""
    return train_rows(X, y, n_classes, epochs, penalty=-1)


@mistake("train_multiclass_perceptron")
def wrong_direction(X, y, n_classes, epochs):
    """Your update raises the wrongly predicted row and lowers the true one. Check the signs."""
    return train_rows(X, y, n_classes, epochs, reward=-1, penalty=-1)


@mistake("train_multiclass_perceptron")
def lowest_score_predicted(X, y, n_classes, epochs):
    """You predict the class with the lowest score."""
    return train_rows(X, y, n_classes, epochs, lambda scores, label: scores.argmin())


@mistake("train_multiclass_perceptron")
def tie_to_highest_index(X, y, n_classes, epochs):
    """When scores tie, you predict the last of those classes. Read the tie rule again."""
    return train_rows(X, y, n_classes, epochs, lambda s, label: len(s) - 1 - s[::-1].argmax())


@mistake("train_multiclass_perceptron")
def weights_stay_zero(X, y, n_classes, epochs):
    """Your weights never leave zero. If no update is made, check whether you count every tie as
    right. If one is made, you add `x` and subtract it in the same row: check whether you predict
    again between the two, or whether all your rows are the same array.
    """
    return np.zeros((n_classes, X.shape[1]))


@mistake("train_multiclass_perceptron")
def tie_to_true_class(X, y, n_classes, epochs):
    """Once training is under way, you let the true class win a tie. A prediction cannot look at the
    label: read the tie rule again."""

    def predict(scores, label):
        return label if scores.any() and scores[label] == scores.max() else scores.argmax()

    return train_rows(X, y, n_classes, epochs, predict)


@mistake("train_multiclass_perceptron")
def tie_counts_as_mistake(X, y, n_classes, epochs):
    """You update whenever the true class ties for the top score. If the tie rule picks it, the
    prediction is right."""

    def predict(scores, label):
        rival = np.where(np.arange(len(scores)) == label, -np.inf, scores).argmax()
        return rival if scores[rival] >= scores[label] else label

    return train_rows(X, y, n_classes, epochs, predict)


@mistake("train_multiclass_perceptron")
def subtracts_from_all_others(X, y, n_classes, epochs):
    """On a mistake you lower every other row. Only the row of the predicted class should be
    lowered.
    """

    def changes(scores, truth):
        return (2 * truth - 1) * (scores.argmax() != truth.argmax())

    return train_by_changes(X, y, n_classes, epochs, changes)


@mistake("train_multiclass_perceptron")
def subtracts_from_all_higher(X, y, n_classes, epochs):
    """On a mistake you lower every row that scored at least as high as the true one. Only the row
    of the predicted class should be lowered.
    """

    def changes(scores, truth):
        return (2 * truth - (scores >= scores @ truth)) * (scores.argmax() != truth.argmax())

    return train_by_changes(X, y, n_classes, epochs, changes)


@mistake("train_multiclass_perceptron")
def adds_when_right(X, y, n_classes, epochs):
    """You raise the true class's row even when the prediction is right."""

    def changes(scores, truth):
        return truth - (np.arange(len(scores)) == scores.argmax()) * (1 - truth)

    return train_by_changes(X, y, n_classes, epochs, changes)


@mistake("train_multiclass_perceptron")
def one_against_the_rest(X, y, n_classes, epochs):
    """You train a separate two-class perceptron for each class. Here there is one prediction for
    each example: the class with the highest score.
    """

    def changes(scores, truth):
        return (2 * truth - 1) * ((2 * truth - 1) * scores <= 0)

    return train_by_changes(X, y, n_classes, epochs, changes)


@mistake("train_multiclass_perceptron")
def bias_learned(X, y, n_classes, epochs):
    """Your predictions use a bias for each class. This perceptron has none."""
    return train_rows(np.column_stack([X, np.ones(len(X))]), y, n_classes, epochs)[:, :-1]


@mistake("train_multiclass_perceptron")
def bias_column_returned(X, y, n_classes, epochs):
    """Your weights have an extra column, for a bias. This perceptron has none."""
    return train_rows(np.column_stack([X, np.ones(len(X))]), y, n_classes, epochs)


@mistake("train_multiclass_perceptron")
def batch_updates(X, y, n_classes, epochs):
    """You predict a whole epoch with the weights that it began with. Each prediction should use the
    latest weights.
    """
    W, rows = np.zeros((n_classes, X.shape[1])), np.eye(n_classes)
    for _ in range(epochs):
        W += (rows[y] - rows[(X @ W.T).argmax(axis=1)]).T @ X
    return W


@mistake("train_multiclass_perceptron")
def one_epoch_only(X, y, n_classes, epochs):
    """Your result is that of a single epoch. Do you return inside the loop, or reset the weights in
    it?"""
    return train_rows(X, y, n_classes, min(epochs, 1))


@mistake("train_multiclass_perceptron")
def one_epoch_too_many(X, y, n_classes, epochs):
    """You make one pass more than `epochs` asks for."""
    return train_rows(X, y, n_classes, epochs + 1)


@mistake("train_multiclass_perceptron")
def one_epoch_too_few(X, y, n_classes, epochs):
    """You make one pass fewer than `epochs` asks for. Where does your count start?"""
    return train_rows(X, y, n_classes, epochs - 1)


@mistake("train_multiclass_perceptron")
def loops_swapped(X, y, n_classes, epochs):
    """You repeat each example `epochs` times before moving on. An epoch is one pass through all of
    them."""
    return train_rows(X.repeat(epochs, axis=0), y.repeat(epochs), n_classes, 1)


@mistake("train_multiclass_perceptron")
def visited_backwards(X, y, n_classes, epochs):
    """You visit the examples from last to first. The order changes the result."""
    return train_rows(X[::-1], y[::-1], n_classes, epochs)


@mistake("train_multiclass_perceptron")
def last_example_skipped(X, y, n_classes, epochs):
    """You never visit the last example. Where does your loop end?"""
    return train_rows(X[:-1], y[:-1], n_classes, epochs)


@mistake("train_multiclass_perceptron")
def classes_counted_from_labels(X, y, n_classes, epochs):
    """You work out the number of classes from the labels. A class with no examples still needs its
    row."""
    return train_rows(X, y, y.max() + 1, epochs)


@mistake("train_multiclass_perceptron")
def integer_weights(X, y, n_classes, epochs):
    """Your weights are stored as integers, so every update loses its fractions."""
    W = np.zeros((n_classes, X.shape[1]), dtype=int)
    for _ in range(epochs):
        for x, label in zip(X, y):
            guess = (W @ x).argmax()
            if guess != label:
                W[label], W[guess] = W[label] + x, W[guess] - x
    return W


@mistake("train_multiclass_perceptron")
def weights_transposed(X, y, n_classes, epochs):
    """Your weights have a column for each class. They should have a row for each class."""
    return train_rows(X, y, n_classes, epochs).T


@mistake("train_multiclass_perceptron")
def largest_magnitude_predicted(X, y, n_classes, epochs):
    """You predict the class whose score is farthest from 0. Take the highest score, with its
    sign.
    """
    return train_rows(X, y, n_classes, epochs, predict=lambda scores, label: abs(scores).argmax())


def draw(ax, X, y, names, height, ends=None, legend=True):
    for label in (-1, 1):
        ax.scatter(*X[y == label].T, label=f"class {label:+}")
    ends = np.array(ends or [X[:, 0].min(), X[:, 0].max()])
    ax.plot(ends, height(ends))
    ax.set(xlabel=names[0], ylabel=names[1])
    if legend:
        ax.legend()


def boundary(w, b):
    return lambda x1: -(w[0] * x1 + b) / w[1]


@mistake("plot_boundary")
def mirrored(ax, X, y, w, b, names):
    """Your line is mirrored top to bottom. A term changes its sign when it moves to the other side
    of the equation.
    """
    draw(ax, X, y, names, lambda x1: (w[0] * x1 + b) / w[1])


@mistake("plot_boundary")
def classes_look_alike(ax, X, y, w, b, names):
    """Both classes are drawn in the same way. How would a reader tell which point is which?"""
    for label in (-1, 1):
        ax.scatter(*X[y == label].T, color="blue", label=f"class {label:+}")
    ends = np.array([X[:, 0].min(), X[:, 0].max()])
    ax.plot(ends, boundary(w, b)(ends))
    ax.set(xlabel=names[0], ylabel=names[1])
    ax.legend()


@mistake("plot_boundary")
def weights_swapped(ax, X, y, w, b, names):
    """The two weights have changed places in your line. Which of them multiplies x2, the feature on
    the vertical axis?
    """
    draw(ax, X, y, names, boundary(w[::-1], b))


@mistake("plot_boundary")
def no_bias(ax, X, y, w, b, names):
    """Your line passes through the origin: the bias plays no part in it."""
    draw(ax, X, y, names, boundary(w, 0))


@mistake("plot_boundary")
def bias_sign(ax, X, y, w, b, names):
    """Your line has the right slope, but the bias moves it the wrong way."""
    draw(ax, X, y, names, boundary(w, -b))


@mistake("plot_boundary")
def bias_not_divided(ax, X, y, w, b, names):
    """Your line has the right slope, but the bias moves it by the wrong amount. Does your division
    reach both terms?
    """
    draw(ax, X, y, names, boundary(w, b * w[1]))


@mistake("plot_boundary")
def weight_as_slope(ax, X, y, w, b, names):
    """You take `w[0]` for the slope and `b` for the intercept. The boundary is where the whole
    score is 0, so `w[1]` matters too.
    """
    draw(ax, X, y, names, lambda x1: w[0] * x1 + b)


@mistake("plot_boundary")
def score_of_one_half(ax, X, y, w, b, names):
    """Your line is where the score is 0.5. One half is the threshold for a probability. At which
    score does the prediction change?
    """
    draw(ax, X, y, names, boundary(w, b - 0.5))


@mistake("plot_boundary")
def too_short(ax, X, y, w, b, names):
    """Your line stops short of the examples. Take its ends from the first column of `X`.
    `np.arange` leaves out its last value, and `np.linspace` does not.
    """
    draw(ax, X, y, names, boundary(w, b), ends=[-10, 10])


@mistake("plot_boundary")
def features_swapped(ax, X, y, w, b, names):
    """Your points have the second feature on the horizontal axis, and the first on the vertical
    one. It should be the other way round.
    """
    draw(ax, X[:, ::-1], y, names, boundary(w, b))


@mistake("plot_boundary")
def labels_zero_and_one(ax, X, y, w, b, names):
    """The examples of class -1 are missing from your plot. The labels here are not 0 and 1."""
    draw(ax, X[y > 0], y[y > 0], names, boundary(w, b))


@mistake("plot_boundary")
def no_axis_labels(ax, X, y, w, b, names):
    """Your axes have no labels. `set_xlabel` is a method: call it, and do not assign to it."""
    draw(ax, X, y, ["", ""], boundary(w, b))


@mistake("plot_boundary")
def divided_by_the_wrong_weight(ax, X, y, w, b, names):
    """You divide by the wrong weight. Which of them multiplies x2, the feature on the vertical
    axis?
    """
    draw(ax, X, y, names, lambda x1: -(w[0] * x1 + b) / w[0])


@mistake("plot_boundary")
def no_legend(ax, X, y, w, b, names):
    """A `label` shows only once you call `ax.legend`, after all that it should name is drawn."""
    draw(ax, X, y, names, boundary(w, b), legend=False)


@mistake("plot_boundary")
def draws_elsewhere(ax, X, y, w, b, names):
    """The Axes that you were given stays empty. Draw on `ax`, and do not make a new figure."""
    draw(plt.subplots()[1], X, y, names, boundary(w, b))


@mistake("plot_boundary")
def classes_swapped(ax, X, y, w, b, names):
    """The legend calls the examples of class +1 `class -1`. Give each `scatter` its own `label`, so
    that the order of drawing does not matter.
    """
    draw(ax, X, -y, names, boundary(w, b))


@mistake("plot_boundary")
def split_by_prediction(ax, X, y, w, b, names):
    """You sort the examples by the side of the line that they lie on. Their classes are in `y`."""
    draw(ax, X, np.where(X @ w + b > 0, 1, -1), names, boundary(w, b))


@mistake("plot_boundary")
def examples_joined(ax, X, y, w, b, names):
    """Your examples are not drawn as points. With no marker, `plot` joins them by lines: use
    `scatter`.
    """
    for label in (-1, 1):
        ax.plot(*X[y == label].T, label=f"class {label:+}")
