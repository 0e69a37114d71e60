import itertools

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

RULES = "The learning rate is 1. A margin (label times score) of exactly 0 counts as a mistake."


def examples(X, labels):
    return table(
        ["example", *("first", "second", "third", "fourth")[: len(X)]],
        ["$x$", *X],
        ["label", *labels],
    )


def signed(y):
    return [f"${label:+}$" for label in y]


def update(draw, reference):
    w, x = draw.integers(-4, 4, (2, 3), but=[0])
    b, y = draw.integer(-3, 3, but=[0]), draw.pick(-1, 1)
    score = w @ x + b
    draw.require(-9 <= y * score <= 0)
    return Vector(
        prompt=f"A perceptron with $w = {tex(w)}$ and $b = {b}$ is shown $x = {tex(x)}$, whose "
        f"label is $y = {y:+}$. {RULES} Give $w_1, w_2, w_3, b$ after this one step.",
        answer=reference.perceptron_step(w.astype(float), float(b), x.astype(float), y),
        names=["w₁", "w₂", "w₃", "b"],
        places=0,
        allows_ties=True,
        mistakes=[
            "wrong_direction",
            "bias_not_updated",
            "bias_wrong_direction",
            "example_missing_from_weights",
            "label_minus_prediction",
            *(["label_missing_from_weights"] if y < 0 else []),
        ],
        wrong=[([*w, b], "You make no update. Work out the margin again: is it above 0?")],
        worked=rf"""The score is ${products(w, x)} {b:+} = {score}$. Times the label, that is a
        margin of ${y * score}$, so this is a mistake. The score must {"rise" if y > 0 else "fall"},
        so {"add $x$ to $w$, and 1 to" if y > 0 else "subtract $x$ from $w$, and 1 from"} $b$:
        ${tex([*(w + y * x), b + y])}$.""",
    )


def epoch(draw, reference):
    X, y = draw.integers(-3, 3, (4, 2)), np.array(draw.sample([-1, -1, 1, 1], 4))
    state, rows = np.zeros(3), []
    for x, label in zip(np.column_stack([X, np.ones(4)]), y, strict=True):
        margin = label * (state @ x)
        state = state + label * x * (margin <= 0)
        rows.append([x[:2], margin, "yes" if margin <= 0 else "no", state])
    draw.require([row[2] for row in rows].count("yes") == 3 and len({*map(tuple, X)}) == 4)
    w, b, _ = reference.train_perceptron(X.astype(float), y, 1)
    return Vector(
        prompt="Train a perceptron for one epoch, from left to right, starting at $w = (0, 0)$ and "
        f"$b = 0$. {RULES} Give $w_1, w_2, b$ at the end." + examples(X, signed(y)),
        answer=(w, b),
        names=["w₁", "w₂", "b"],
        places=0,
        allows_ties=True,
        mistakes=["always_updates", "score_for_margin", "bias_not_updated", "bias_wrong_direction"],
        wrong=[(-state, "Every sign is reversed. An update should raise the example's margin.")],
        worked="Find each margin with the weights that the step before has left. If it is not "
        "above 0, add the label times $x$ to $w$, and the label to $b$."
        + table(["$x$", "margin", "update", "$(w_1, w_2, b)$ afterwards"], *rows)
        + f"So the epoch ends at ${tex(state)}$.",
    )


def separable(draw, reference):
    cases = []
    for kind in range(4):
        points = sorted(draw.sample(range(1, 10), 4))
        (a, c), (b, d) = sorted(draw.sample(range(6), 2)), sorted(draw.sample(range(6), 2))
        if kind < 2:
            # In the order in which they lie along the axis.
            p, q, r, s = points
            apart, mixed = ([p, q], [r, s]), draw.pick(([p, r], [q, s]), ([p, s], [q, r]))
            reasons = (
                f"A boundary between ${q}$ and ${r}$ has one class on each side.",
                "With one feature the boundary is a single point, but these classes interleave.",
            )
        else:
            # Around a rectangle.
            p, q, r, s = (a, b), (c, b), (c, d), (a, d)
            apart, mixed = draw.pick(([p, q], [r, s]), ([p, s], [q, r])), ([p, r], [q, s])
            reasons = (
                "The classes are opposite sides of a rectangle, so a line fits between them.",
                "The classes are a rectangle's diagonals, which cross. That is XOR: no line works.",
            )
        texts = (
            "Class $+1$ at ${}$ and ${}$; class $-1$ at ${}$ and ${}$.".format(
                *map(tex, itertools.chain(*(draw.sample(c, 2) for c in draw.sample(classes, 2))))
            )
            for classes in (apart, mixed)
        )
        cases.append((*texts, *reasons))
    prompt = "Each training set has four examples, with one feature or with two. On which can a "
    return which_apply(draw, prompt + "perceptron with a bias get all four right?", *cases)


def update_bound(draw, reference):
    u = np.array(draw.sample([3, 4], 2)) * draw.integers(-1, 1, 2, but=[0])
    grid = [x for x in itertools.product(range(-5, 6), repeat=2) if abs(u @ x) >= 5]
    nearest = draw.pick(*(x for x in grid if abs(u @ x) in (5, 10)))
    further = draw.sample([x for x in grid if abs(u @ x) > abs(u @ nearest)], 2)
    X = np.array(draw.sample([nearest, *further], 3))
    y, margins, lengths = np.sign(X @ u), abs(X @ u) / 5, (X**2).sum(axis=1)
    draw.require(len(set(y)) == 2)
    gamma, longest = margins.min(), lengths.max()
    return Number(
        prompt=r"A perceptron with no bias makes at most $(R / \gamma)^2$ updates from zero "
        r"weights, if no example is longer than $R$ and some unit vector gives every example a "
        r"margin of at least $\gamma > 0$. Find the least bound that the unit vector "
        f"$u = {tex(u / 5)}$ proves for these examples. Do not round it to a whole number."
        + examples(X, signed(y)),
        answer=longest / gamma**2,
        wrong=[
            (longest / margins.max() ** 2, "You use the largest margin. It must hold for all."),
            (lengths.min() / gamma**2, "You use the shortest example. None may be longer than R."),
            (longest**0.5 / gamma, "This is the ratio itself. The bound is its square."),
            ((longest + 1) / gamma**2, "With no bias, no 1 is appended to the examples."),
        ],
        worked=rf"""Each margin is the label times the dot product with $u$. They are
        ${tex(margins)}$, and the smallest gives $\gamma = {tex(gamma)}$. The squared lengths are
        ${tex(lengths)}$, and the largest gives $R^2 = {longest}$. So the bound is
        ${longest}/{tex(gamma)}^2 = {tex(longest / gamma**2)}$.""",
    )


def slope_formula(draw, reference):
    a = draw.integer(2, 12)
    return Formula(
        prompt=rf"At the steepness $a = {a}$, the logistic rule climbs "
        rf"$J = \frac{{1}}{{{a}}} \ln \sigma({a}m)$, where $\sigma$ is the sigmoid and $m$ is the "
        r"margin. Write $dJ/dm$ in terms of $m$ alone, without $a$ or $\sigma$.",
        answer=substitute(reference.logistic_step_size, a=a),
        symbols={"m": (-3 / a, 3 / a)},
        worked=rf"""Write $J = -\frac{{1}}{{{a}}} \ln(1 + e^{{-{a}m}})$. The chain rule brings down
        $-{a}$, which cancels the factor in front, and leaves
        $\frac{{e^{{-{a}m}}}}{{1 + e^{{-{a}m}}}} = \frac{{1}}{{1 + e^{{{a}m}}}}$.""",
    )


def three_classes(draw, reference):
    X, y = draw.integers(-2, 3, (3, 2), but=[0]), np.array(draw.sample(range(3), 3))
    W, rows = np.zeros((3, 2)), []
    for x, label in zip(X, y, strict=True):
        scores = W @ x
        W[label] += x
        W[scores.argmax()] -= x
        rows.append([x, scores, scores.argmax(), label, *W.copy()])
    draw.require(sum(row[2] != row[3] for row in rows) >= 2 and len({*map(tuple, X)}) == 3)
    return Vector(
        prompt="A perceptron for the classes 0, 1 and 2 has a row of two weights for each class, "
        "all 0 at first, and no bias. A tie between scores goes to the lowest class. Train it for "
        "one epoch, from left to right, at the learning rate 1. Give the three final rows in "
        "order, starting with class 0." + examples(X, y),
        answer=reference.train_multiclass_perceptron(X.astype(float), y, 3, 1),
        names=[f"row {label}" for label in (0, 0, 1, 1, 2, 2)],
        places=0,
        allows_ties=True,
        mistakes=[
            "never_subtracts",
            "never_adds",
            "adds_to_both_rows",
            "wrong_direction",
            "tie_to_highest_index",
            "subtracts_from_all_others",
        ],
        worked="Predict the class of the highest score. If that is wrong, add $x$ to the label's "
        "row, and subtract it from the predicted one. Each line ends with the rows after its step."
        + table(["$x$", "scores", "predicted", "label", "row 0", "row 1", "row 2"], *rows)
        + f"So the epoch ends at ${tex(W.ravel())}$.",
    )


def training_bug(draw, reference):
    x, y = draw.sample([-4, -3, -2, 2, 3, 4], 3), draw.sample([-1, -1, 1, 1], 3)
    arguments = np.array(x, dtype=float)[:, None], np.array(y), 1
    # The result of a single update would show the rule, which other questions ask for.
    draw.require(reference.train_perceptron(*arguments)[2][0] > 1)
    return find_the_bug(
        draw,
        reference,
        "train_perceptron",
        *arguments,
        prompt="`train_perceptron` should start from zero weights, visit the rows of `X` in order, "
        f"and return `(w, b, updates in each epoch)`. {RULES}",
        worked="""An update adds the label times `x` to `w`, and the label to `b`. So the wrong
        result's count and bias show which examples made one.""",
        among={
            "always_updates": "It updates on every example, right or wrong.",
            "score_for_margin": "It updates when the score, not the margin, is at most 0.",
            "visited_backwards": "It visits the examples from last to first.",
            "last_example_skipped": "It never visits the last example.",
            "first_example_skipped": "It never visits the first example.",
        },
    )


def guarantees(draw, reference):
    return which_apply(
        draw,
        "A perceptron with a bias is trained on two classes that some line separates. A margin is "
        "the label times the score. Which of these statements are true?",
        (
            "The line at which it stops can depend on the order of the examples.",
            "The line at which it stops is the same for any order of the examples.",
            "Many lines separate the classes, and it stops at the first that it comes to.",
        ),
        (
            "The line at which it stops can pass very close to a training example.",
            "The line at which it stops lies as far as possible from the nearest examples.",
            "Any margin above 0 satisfies it, so nothing pushes the line further away.",
        ),
        (
            "An example can still be on the wrong side just after its own update.",
            "An example is always on the right side just after its own update.",
            "An update raises that margin by a fixed amount, which may not be enough.",
        ),
        (
            "An update for one example can put another on the wrong side.",
            "An update for one example never puts another on the wrong side.",
            "An update looks at one example, but it moves the line for all of them.",
        ),
        (
            "An epoch with no update shows that every training example is on the right side.",
            "An epoch with no update shows that new examples will be on the right side.",
            "Any example on the wrong side, or on the line, would have caused an update.",
            "It has checked only the training examples. A new one can fall on either side.",
        ),
        (
            "The vector $w$ is at right angles to the line, and points to the side of class $+1$.",
            "The vector $w$ runs along the line, with the side of class $+1$ to its left.",
            "The score stays 0 along the line, and grows fastest in the direction of $w$.",
        ),
        (
            "The number of updates can rise from one epoch to the next.",
            "The number of updates falls or stays level from one epoch to the next.",
            "The theorem limits the total number of updates, and promises no steady progress.",
        ),
        (
            "An update always raises the margin of the example that caused it.",
            "An update can lower the margin of the example that caused it.",
            "It adds the example's squared length to that margin, and 1 more from the bias.",
        ),
        (
            "After an epoch with no update, further epochs never move the line.",
            "After an epoch with no update, further epochs can still improve the line.",
            "Nothing has changed, so each further epoch is the same as that one.",
        ),
    )
