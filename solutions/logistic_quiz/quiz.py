import numpy as np

from autograder.course.quiz import (
    Formula,
    Number,
    Vector,
    find_the_bug,
    products,
    table,
    tex,
    which_apply,
)

SIGMOID = {-2: 0.12, -1: 0.27, 0: 0.5, 1: 0.73, 2: 0.88}
SIGMOID_TABLE = table(["$z$", *SIGMOID], ["sigmoid of $z$", *SIGMOID.values()])
LOG = {0.1: -2.3, 0.2: -1.61, 0.3: -1.2, 0.4: -0.92, 0.6: -0.51, 0.7: -0.36, 0.8: -0.22, 0.9: -0.11}
LOG_TABLE = table(["$q$", *LOG], [r"$\ln q$", *LOG.values()])


def mean_loss(draw, reference):
    p, y = np.array(draw.sample(LOG, 3)), np.array(draw.sample([0, 0, 1, 1], 3))
    of_label = np.where(y, p, 1 - p).round(1)
    losses = [-LOG[q] for q in of_label]
    answer = reference.log_loss(np.log(p / (1 - p))[:, None], y, np.ones(1), 0.0)
    draw.require(abs(sum(losses) / 3 - answer) < 0.003)
    return Number(
        prompt=f"Three examples have the labels ${tex(y)}$. A model gives them the probabilities "
        f"${tex(p)}$ of class 1. Find its mean log-loss, with natural logarithms and no penalty."
        + LOG_TABLE,
        answer=answer,
        mistakes=[
            "sum_not_mean",
            "labels_swapped",
            "only_positive_branch",
            "only_negative_branch",
        ],
        wrong=[
            (-answer, "This is the mean log-likelihood. A loss is positive."),
            (-np.log(p).mean(), "Where the label is 0, you need the probability of class 0."),
        ],
        worked=rf"""What counts is the probability of the label that occurred, so take the
        complement where the label is 0: ${tex(of_label)}$. Minus their logarithms are
        ${tex(losses)}$, and the least probable label costs the most. The mean is
        ${tex(sum(losses))}/3 \approx {answer:.2f}$.""",
    )


def loss_formula(draw, reference):
    x, b, y = draw.integer(2, 7), draw.integer(-5, 5, but=[0]), draw.pick(0, 1)
    sign = -1 if y else 1
    loss, other = (f"log(1 + exp({s * x} * w {s * b:+}))" for s in (sign, -sign))
    total = rf"1 + e^{{{sign * x}w {sign * b:+}}}"
    return Formula(
        prompt=f"A logistic regression has one weight $w$, and the bias ${b}$. Write the log-loss "
        f"of the one example $x = {x}$, $y = {y}$ as a function of $w$, with no penalty. Spell it "
        r"out with $\ln$ and $e$: do not use the name of the sigmoid.",
        answer=loss,
        gives_away="logistic",
        symbols={"w": ((-3 - b) / x, (3 - b) / x)},
        wrong=[
            (other, "This is the loss for the other label. Should a high score cost much here?"),
            (f"log(1 + exp({sign * x} * w))", "The bias is missing from your score."),
            (f"-{loss}", "This is the log-likelihood, which is negative. A loss is positive."),
            (f"exp(-{loss})", "This is the probability of the label. The loss is logarithmic."),
        ],
        worked=rf"""The score is ${x}w {b:+}$, so the label {y} gets the probability
        $\frac{{1}}{{{total}}}$. The loss is minus its logarithm, which turns the fraction over:
        $\ln({total})$.""",
    )


def descent_step(draw, reference):
    w, b, rate = draw.pick(-1, 1), draw.pick(-1, 1), draw.pick(0.2, 0.4)
    x, y = np.array(draw.sample([-3, -2, -1, 1, 2, 3], 2)), np.array(draw.sample([0, 1], 2))
    z = w * x + b
    draw.require(abs(z).max() <= 2)
    p = np.array([SIGMOID.get(score) for score in z])
    slopes = p - y
    dw, db = slopes @ x / 2, slopes.mean()
    draw.require(min(abs(dw), abs(db)) > 0.1)
    gradient = reference.log_loss_gradient(x[:, None] * 1.0, y, np.array([w * 1.0]), float(b))
    step = rate * np.hstack(gradient)
    return Vector(
        prompt=f"A logistic regression has the weight $w = {w}$ and the bias $b = {b}$. Its data "
        f"are two examples: $x = {x[0]}$ with label {y[0]}, and $x = {x[1]}$ with label {y[1]}. "
        f"Take one step of gradient descent on the **mean** log-loss, at the learning rate "
        f"${rate}$, with no penalty. Give the new $w$, and then the new $b$." + SIGMOID_TABLE,
        answer=[w, b] - step,
        names=["w", "b"],
        mistakes=["sigmoid_left_out", "extra_sigmoid_slope"],
        wrong=[
            ([w, b] - 2 * step, "You add up the two examples' slopes. The loss is their mean."),
            (
                step + np.array([w, b]),
                "You step uphill. Check the signs of the slopes, and of the update.",
            ),
            ([w, b] - step / rate, "You move by the whole gradient, without the learning rate."),
            ([w - step[0], b], "Your weight is right, but the bias is learned too."),
            (step / rate, "This is the gradient. Now take the step."),
        ],
        worked=rf"""The scores are ${tex(z)}$, so the probabilities are ${tex(p)}$. There the
        slopes of the two losses in their scores (which the assignment derives) are ${tex(slopes)}$.

        - For $w$, weight each slope by its $x$: $({products(slopes, x)})/2 = {tex(dw)}$.
        - For $b$, take their plain mean: ${tex(slopes.sum())}/2 = {tex(db)}$.

        Step against the gradient: $w = {w} - {products([rate], [dw])} = {tex(w - rate * dw)}$ and
        $b = {b} - {products([rate], [db])} = {tex(b - rate * db)}$. That rounds to
        ${tex([w, b] - step, 2)}$.""",
    )


def penalty(draw, reference):
    n, strength = draw.pick((10, 2), (10, 3), (10, 4), (20, 4), (20, 6), (50, 5), (50, 10))
    w, b = np.array(draw.sample([-4, -3, -2, 2, 3, 4], 2)), draw.integer(-3, 3, but=[0])
    plain = draw.integers(-9, 9, 3, but=[0]) / 10
    # The penalty's slope is the same whatever the examples are.
    model = np.zeros((n, 2)), np.zeros(n), w.astype(float), float(b)
    with_it, without = (np.hstack(reference.log_loss_gradient(*model, l2)) for l2 in (strength, 0))
    answer, pull = plain + with_it - without, strength / n * np.array([*w, 0])
    return Vector(
        prompt=f"At $w = {tex(w)}$ and $b = {b}$, the mean log-loss of $n = {n}$ examples has the "
        f"gradient ${tex(plain)}$ in $(w_1, w_2, b)$. Now add the penalty "
        rf"$\frac{{\lambda}}{{2n}} (w_1^2 + w_2^2)$, with $\lambda = {strength}$. Give the "
        "gradient of the total, in the same order.",
        answer=answer,
        names=["w₁", "w₂", "b"],
        mistakes=[
            "penalty_halved",
            "penalty_doubled",
            "penalty_not_averaged",
            "penalty_subtracted",
        ],
        wrong=[
            (plain + pull + [0, 0, strength / n * b], "The penalty does not depend on the bias."),
            (pull, "This is the penalty's gradient alone. Add that of the log-loss."),
        ],
        worked=rf"""Differentiating a square gives a 2, which cancels the 2 in the denominator.
        So the penalty's slope is ${strength}/{n} = {tex(strength / n)}$ times each weight, and 0
        for the bias: ${tex(pull)}$. Descent subtracts this, which pulls each weight towards 0. Add
        it to the loss's gradient, to get ${tex(answer)}$.""",
    )


def boundary(draw, reference):
    w1, w2, b = draw.integer(-4, 4, but=[-1, 0, 1]), draw.pick(-4, 4, 5), draw.integer(-6, 6, [0])
    x1, z = draw.integer(1, 4), draw.pick(-2, -1, 1, 2)
    rest = w1 * x1 + b
    return Number(
        prompt=f"A logistic regression has the score $z = {w1}x_1 {w2:+}x_2 {b:+}$. It predicts "
        f"class 1 where that class's probability is at least ${SIGMOID[z]}$. Its decision boundary "
        f"crosses the line $x_1 = {x1}$ at one point. Give that point's $x_2$ alone."
        + SIGMOID_TABLE,
        answer=(z - rest) / w2,
        wrong=[
            (-rest / w2, "This is the boundary for a threshold of one half."),
            (
                (SIGMOID[z] - rest) / w2,
                "You set the score to the threshold, which is a probability.",
            ),
            ((z - rest + b) / w2, "The bias is missing from your score."),
        ],
        worked=f"""The table turns the probability ${SIGMOID[z]}$ into the score ${z}$, so the
        boundary is the line on which the score is ${z}$. At $x_1 = {x1}$, the terms without $x_2$
        come to ${products([w1], [x1])} {b:+} = {rest}$. So ${w2}x_2 = {z - rest}$, and
        $x_2 = {tex((z - rest) / w2)}$.""",
    )


def valleys(draw, reference):
    flat = sorted(draw.sample([-9, -7, -5, -3, -1, 1, 3, 5, 7, 9], 5))
    start = draw.pick(*range(flat[0] + 1, flat[-1], 2))
    below, above = max(r for r in flat if r < start), min(r for r in flat if r > start)
    negative = sum(r > start for r in flat)
    sign, way, end, peak = (
        ("negative", "raises", above, below)
        if negative % 2
        else ("positive", "lowers", below, above)
    )
    slope = "".join(f"(w {-r:+})" for r in flat)
    return Number(
        prompt=f"A cost $J(w)$ has several local minima. Its derivative is $J'(w) = {slope}$. "
        f"Gradient descent starts at $w = {start}$, with steps so small that it never jumps over "
        "a point of zero slope. Which $w$ does it approach?",
        answer=end,
        places=0,
        wrong=[
            (peak, "That is a local maximum. Descent moves against the sign of the slope."),
            *(
                (other, "That is a minimum, but a hill lies between it and the start.")
                for other in flat[::2]
                if other != end
            ),
        ],
        worked=f"""At the start the five factors are ${tex(start - np.array(flat))}$, so the slope
        is {sign}, and descent {way} $w$. It sees only the slope where it stands, so it stops
        in the first valley, whether or not another is deeper. The first zero of the slope on that
        side is at $w = {end}$.""",
    )


def gradient_bug(draw, reference):
    x, y = np.array(draw.sample(range(-5, 8), 4)), np.array(draw.sample([0, 1, 1, 1], 4))
    y = draw.pick(y, 1 - y)
    return find_the_bug(
        draw,
        reference,
        "log_loss_gradient",
        x[:, None].astype(float),
        y,
        np.zeros(1),
        0.0,
        prompt="`log_loss_gradient` should return the slopes `(dw, db)` of the mean log-loss. At "
        "zero weights, every score is 0 and every probability is one half.",
        worked=f"""The examples' slopes in their scores are ${tex(0.5 - y)}$. Their mean is the
        right `db`. Weighted by the feature they are ${tex((0.5 - y) * x)}$, whose mean is the right
        `dw`.""",
        among={
            "residual_reversed": "It reverses the sign of each example's slope.",
            "sigmoid_left_out": "It uses the score in place of the probability.",
            "sum_not_mean": "It adds up over the examples, and never divides.",
            "extra_sigmoid_slope": "It multiplies by the sigmoid's slope once too often.",
            "feature_factor_missing": "It leaves the feature out of `dw`.",
            "last_example_only": "It keeps only the last example's term of each sum.",
        },
    )


def minima(draw, reference):
    return which_apply(
        draw,
        "Which of these statements about gradient descent on a smooth cost are true?",
        (
            "A point where the gradient is zero can be a maximum or a saddle.",
            "A point where the gradient is zero is a local or a global minimum.",
            "The ground is level on a hilltop and on a pass, too.",
        ),
        (
            "On a convex cost, too large a learning rate can make the cost rise.",
            "On a convex cost, each step lowers the cost, whatever the learning rate.",
            "A long step can cross the valley, and land higher on its other side.",
        ),
        (
            "Trying several starting points can find a lower minimum than one run does.",
            "Trying ten or more starting points is sure to find the global minimum.",
            "Each start may lead to another valley, though none need lead to the deepest.",
        ),
        (
            "A run that has settled in a local minimum stays there, however long it goes on.",
            "A run that has settled in a local minimum leaves it, if it goes on long enough.",
            "The gradient is zero there, so further steps have no length.",
        ),
        (
            "At a fixed learning rate, the steps get shorter as the cost flattens out.",
            "At a fixed learning rate, the steps keep their length as the cost flattens out.",
            "A step is the learning rate times the gradient, so it shrinks with the slope.",
        ),
        (
            "With a hidden layer of sigmoid units, the log-loss is not convex in the weights.",
            "With a hidden layer of sigmoid units, the log-loss is still convex in the weights.",
            "Swapping two hidden units gives an equally good network, but the average of the two "
            "networks is usually worse. On a convex cost it could not be.",
        ),
        (
            "The lowest point of the training cost can predict new data worse than another.",
            "The lowest point of the training cost predicts new data better than any other.",
            "The training cost also rewards fitting the noise of that one sample.",
        ),
        (
            "On a convex cost, a local minimum is always a global one.",
            "A convex cost can have a local minimum above its global one.",
            "The chord to any lower point would pass below the curve, which convexity forbids.",
        ),
        (
            "Where the gradient is not zero, a small enough step always lowers the cost.",
            "Where the gradient is not zero, steps of every size can raise the cost.",
            "Close to the point, the cost falls in the direction opposite to the gradient.",
        ),
    )
