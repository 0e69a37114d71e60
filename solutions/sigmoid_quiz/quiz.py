from fractions import Fraction

import numpy as np

from autograder.course.quiz import (
    Formula,
    Number,
    Vector,
    find_the_bug,
    products,
    substitute,
    table,
    tex,
    which_apply,
)
from classkit.formula import evaluate

VALUES = [0.018, 0.047, 0.119, 0.269, 0.5, 0.731, 0.881, 0.953, 0.982]
SIGMOID = dict(zip(range(-4, 5), VALUES, strict=True))
MISTAKES_BY_CLASS = {
    0: ["same_class", "odds_not_probability", "complement_of_log_odds"],
    1: ["other_class", "denominator_unbracketed", "one_inside_exponential", "rough_e"],
}


def sigmoid_table(reach, places):
    inputs = range(-reach, reach + 1)
    return table(["$z$", *inputs], ["sigmoid of $z$", *(round(SIGMOID[z], places) for z in inputs)])


def flagged(draw, reference):
    share = draw.pick(5, 10, 15, 20, 30, 40)
    hits, alarms = 10 * draw.integer(6, 9), draw.pick(10, 20, 30, 40)
    thing, bad, good = draw.pick(("emails", "spam", "genuine"), ("coins", "forged", "genuine"))
    caught, blamed = share * hits // 10, (100 - share) * alarms // 10
    answer = evaluate(
        reference.posterior_bayes,
        p0=1 - share / 100,
        p1=share / 100,
        l0=alarms / 100,
        l1=hits / 100,
    )
    return Number(
        prompt=f"Of all {thing}, {share}% are {bad} (class 1) and the rest are {good} (class 0). A "
        f"test flags {hits}% of the {bad} {thing} and {alarms}% of the {good} ones. One has just "
        f"been flagged. What is the probability that it is {bad}?",
        answer=answer,
        safe_to_show=True,
        mistakes=["other_class", "no_priors", "no_likelihoods", "priors_swapped"],
        wrong=[
            (hits / 100, "This is the chance of a flag given the class. You need the reverse."),
            (caught / 1000, f"You divide by all the {thing}. Count only those that are flagged."),
            (
                caught / blamed,
                "These are the odds. Divide by all that are flagged, rightly or not.",
            ),
        ],
        worked=rf"""Picture 1,000 {thing}. Of the {10 * share} that are {bad}, the test flags
        ${hits / 100} \cdot {10 * share} = {caught}$. Of the {1000 - 10 * share} that are {good},
        it flags ${alarms / 100} \cdot {1000 - 10 * share} = {blamed}$. Ours is one of these
        {caught + blamed}, so the probability is
        ${caught}/{caught + blamed} \approx {answer:.2f}$.""",
    )


def posterior_formula(draw, reference):
    w, b, label = draw.integer(2, 6), draw.integer(-7, 7, but=[0]), draw.pick(0, 1)
    formula = reference.posterior_sigmoid if label else reference.posterior_other_class
    sign = -1 if label else 1
    return Formula(
        prompt=rf"With two classes, the log-odds $f = \ln P(1 \mid x) - \ln P(0 \mid x)$ turns out "
        rf"to be $f = {w}x {b:+}$. Write $P({label} \mid x)$ in terms of $x$. Spell it out: do not "
        "use the name of the sigmoid.",
        answer=substitute(formula, f=f"{w} * x {b:+}"),
        symbols={"x": ((-3 - b) / w, (3 - b) / w)},
        mistakes=["minus_for_plus", "mixed_forms", *MISTAKES_BY_CLASS[label]],
        worked=rf"""The posterior of class {1 - label} is $e^{{{"-" * label}f}}$ times that of class
        {label}, and the two add up to 1. So that of class {label} is
        $\frac{{1}}{{1 + e^{{{sign * w}x {sign * b:+}}}}}$.""",
    )


def slope_formula(draw, reference):
    w, b = draw.integer(2, 12), draw.integer(-7, 7, but=[0])
    slope = reference.sigmoid_slope
    return Formula(
        prompt=f"A unit's output $s$ is the sigmoid of ${w}x {b:+}$. Write its slope $ds/dx$ in "
        "terms of $s$ alone.",
        answer=f"{w} * ({slope})",
        symbols={"s": (0.05, 0.95)},
        wrong=[
            (f"({slope}) / {w}", "You divide by the weight. A larger one makes the unit steeper."),
            (slope, "This is the slope in the sigmoid's input. How fast does that move with x?"),
        ],
        worked=f"""The sigmoid's slope in its own input is $s(1 - s)$. That input moves ${w}$ times
        as fast as $x$, and the bias does not move. By the chain rule, the slope is
        ${w}s(1 - s)$.""",
    )


def new_evidence(draw, reference):
    before, factor = Fraction(draw.integer(1, 9, but=[5]), 10), draw.pick(2, 3, 4, 6, 9)
    verb, ratio = draw.pick(("raises", Fraction(factor)), ("lowers", Fraction(1, factor)))
    odds = before / (1 - before)
    after = odds * ratio
    draw.require(after != 1)
    answer = reference.sigmoid(np.log(float(after)))
    ones, zeros = after.numerator, after.denominator
    return Number(
        prompt=f"Of two classes, class 1 has the probability ${tex(float(before))}$. A new "
        rf"measurement {verb} its log-odds, $\ln P(1) - \ln P(0)$, by $\ln {factor}$. What is the "
        "probability of class 1 now?",
        answer=answer,
        mistakes=[],
        wrong=[
            (1 - answer, "This is the probability of class 0."),
            (before * ratio, "You scale the probability. It is the odds that are scaled."),
            (after, "These are the new odds. Turn them back into a probability."),
            (ratio / (1 + ratio), "You start from even odds. What were the odds before?"),
            (odds / (odds + ratio), "You move the odds in the wrong direction."),
        ],
        worked=rf"""The odds of class 1 were ${odds.numerator}$ to ${odds.denominator}$. A step in
        the logarithm is a factor in the odds, so they become
        ${tex(odds)} \cdot {tex(ratio)} = {tex(after)}$, or ${ones}$ to ${zeros}$. Class 1 has
        ${ones}$ of these ${ones + zeros}$ shares: ${ones}/{ones + zeros} \approx {answer:.2f}$.""",
    )


def discriminant(draw, reference):
    (mu0, mu1), var = draw.sample(range(1, 9), 2), draw.pick(2, 4, 5)
    tenths, log_ratio = draw.pick((1, -2.2), (2, -1.39), (4, -0.41), (6, 0.41), (8, 1.39), (9, 2.2))
    draw.require((mu1 - mu0) % 2 == 0)
    priors = np.array([10 - tenths, tenths]) / 10
    w, b = reference.linear_discriminant(priors, np.array([[mu0], [mu1]]) * 1.0, np.eye(1) * var)
    slope, shift = (mu1 - mu0) / var, (mu0**2 - mu1**2) / (2 * var)
    return Vector(
        prompt=f"Class 0 is Gaussian with mean ${mu0}$, and class 1 with mean ${mu1}$. Both have "
        rf"the variance ${var}$. The priors have $\ln P(1) - \ln P(0) = {log_ratio}$. The log-odds "
        r"$\ln P(1 \mid x) - \ln P(0 \mid x)$ is then $wx + b$. Give $w$, and then $b$.",
        answer=(w, b),
        names=["w", "b"],
        gives_away="sigmoid",
        mistakes=[
            "classes_swapped",
            "means_swapped",
            "no_half",
            "covariance_ignored",
            "no_priors",
            "priors_inverted",
            "no_means_in_constant",
            "means_in_constant_sign",
            "means_in_constant_not_halved",
        ],
        worked=rf"""The bells' constants cancel, so the likelihoods contribute
        $((x - {mu0})^2 - (x - {mu1})^2)/{2 * var}$. Expand the squares, and $x^2$ cancels too:
        $({2 * (mu1 - mu0)}x {mu0**2 - mu1**2:+})/{2 * var}$. Add the priors' term to the constant:
        $b = {tex(shift)} {log_ratio:+} = {tex(shift + log_ratio)}$. So the answer is
        ${tex([slope, shift + log_ratio])}$.""",
    )


def network(draw, reference):
    x, weights = draw.pick(-2, 2, 3), draw.integers(-2, 2, 2, but=[0])
    scores, v = np.array(draw.sample([-2, -1, 1, 2], 2)), draw.integers(-3, 3, 2, but=[0, 1, -1])
    biases, c = scores - weights * x, draw.integer(-2, 2, but=[0])
    hidden = np.array([round(SIGMOID[z], 2) for z in scores])
    answer = v @ reference.sigmoid(scores.astype(float)) + c
    draw.require(biases.all() and abs(v @ hidden + c - answer) < 0.005)
    return Number(
        prompt=f"A neural network has one input $x$, and two hidden sigmoid units. Unit $h_1$ has "
        f"weight ${weights[0]}$ and bias ${biases[0]}$, and unit $h_2$ has weight ${weights[1]}$ "
        f"and bias ${biases[1]}$. The output is ${v[0]}h_1 {v[1]:+}h_2 {c:+}$, with no further "
        f"sigmoid. Find it at $x = {x}$." + sigmoid_table(2, 2),
        answer=answer,
        mistakes=[],
        wrong=[
            (v @ (1 - hidden) + c, "The signs of your hidden units' scores are reversed."),
            (v @ scores + c, "Each hidden unit passes its score through the sigmoid first."),
            (v @ hidden, "The output's own constant is missing."),
        ],
        worked=rf"""Each unit multiplies the input by its weight, adds its bias, and takes the
        sigmoid of that score.

        - $h_1$: the score is ${products(weights[:1], [x])} {biases[0]:+} = {scores[0]}$, which
          gives ${hidden[0]}$.
        - $h_2$: the score is ${products(weights[1:], [x])} {biases[1]:+} = {scores[1]}$, which
          gives ${hidden[1]}$.

        The output is ${products(v, hidden)} {c:+} = {tex(v @ hidden + c)}$.""",
    )


def deep_slope(draw, reference):
    weights = draw.integers(-3, 6, 3, but=[0])
    product = int(weights.prod())
    draw.require(product % 4 == 0 and 4 < abs(product) < 64)
    first, second, third = weights
    factors = r" \cdot ".join(rf"\frac{{{w}}}{{4}}" for w in weights)
    return Number(
        prompt="Three sigmoid units form a chain: each takes the output of the one before as its "
        f"only input. Their weights are ${first}$, ${second}$ and ${third}$. At a certain input "
        "$x$, each unit's score is 0, where the sigmoid's slope is $1/4$. Find the derivative of "
        "the last unit's output with respect to $x$ there.",
        answer=np.prod([reference.sigmoid_derivative(0.0, float(w)) for w in weights]),
        mistakes=[],
        wrong=[
            (1 / 64, "Each unit's weight is a factor in the chain rule too."),
            (product, "Each unit's sigmoid is a factor in the chain rule too."),
            (product / 4, "You count the sigmoid's slope once, but each unit has a sigmoid."),
            (weights.sum() / 4, "You add the units' slopes. Along a chain they multiply."),
        ],
        worked=rf"""A unit scales a small change in its input by its weight, and then by the
        sigmoid's slope. Along the chain these factors multiply, and as each sigmoid passes on a
        quarter at most, gradients tend to vanish in a deep network. Here the derivative is
        ${factors} = {tex(Fraction(product, 64))} \approx {tex(product / 64, 2)}$.""",
    )


def steepness_bug(draw, reference):
    z, a = draw.pick(*((z, a) for z in (-2, -1, 1, 2) for a in (-2, 2, 3, 4) if abs(a * z) <= 4))
    draw.require(abs(z + a) <= 4)
    return find_the_bug(
        draw,
        reference,
        "sigmoid",
        float(z),
        float(a),
        prompt="`sigmoid(z, a)` should return the sigmoid of `a * z`." + sigmoid_table(4, 3),
        worked=f"""The right result stands in the table under ${products([a], [z])} = {a * z}$. Look
        for the wrong one there too, to see which input the sigmoid was given. If it is not there,
        the output was changed.""",
        among={
            "no_minus": "It reverses the sign of `a * z`.",
            "steepness_ignored": "It does not use `a` at all.",
            "steepness_scales_output": "It multiplies the output by `a`, and not the input.",
            "steepness_added": "It adds `a` to `z`, in place of multiplying.",
        },
    )


def networks(draw, reference):
    return which_apply(
        draw,
        "Which of these statements about sigmoid units in neural networks are true?",
        (
            "With the sigmoids taken out, a network of many layers computes a linear function.",
            "With the sigmoids taken out, a network of enough layers can still fit any curve.",
            "A linear function of a linear function is linear. The sigmoids supply the bends.",
        ),
        (
            "A unit responds least to a change of input when its output is near 0 or 1.",
            "A unit responds least to a change of input when its output is near one half.",
            "The sigmoid is steepest in the middle, and almost flat at both ends.",
        ),
        (
            "Swapping the sigmoids for step functions would leave no gradient to learn from.",
            "Swapping the sigmoids for step functions would give larger gradients to learn from.",
            "A step is flat except at its jump, so a small change of a weight does nothing.",
        ),
        (
            "One sigmoid unit alone, cut at one half, splits the plane along a straight line.",
            "One sigmoid unit alone, cut at one half, splits the plane along an S-curve.",
            "The inputs that give one output lie on a line. Only the output's graph is an S.",
        ),
        (
            "Doubling a unit's weight and bias makes the middle of its curve steeper.",
            "Doubling a unit's weight and bias makes its output range from 0 to 2.",
            "They scale the sigmoid's input, so it gets steeper, and stays between 0 and 1.",
        ),
        (
            "Changing only a unit's bias slides its curve sideways, along the input's axis.",
            "Changing only a unit's bias slides its curve up or down, along the output's axis.",
            "The bias is added before the sigmoid, so it changes where the rise happens.",
        ),
        (
            "The outputs of a layer of sigmoid units can add up to more than 1.",
            "The outputs of a layer of sigmoid units always add up to 1.",
            "Each unit squashes its own score. Nothing makes the units share a total.",
        ),
        (
            "Whatever its weights are, a unit's output is never negative.",
            "If its weights are negative, a unit's output can be too.",
            "The weights act before the sigmoid, whose values all lie between 0 and 1.",
        ),
        (
            "With a single input, one unit's output never rises and then falls.",
            "With a single input, one unit's output can rise and then fall.",
            "One sigmoid only rises or only falls. The difference of two can make a bump.",
        ),
    )
