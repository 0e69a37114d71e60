import itertools
import math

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


def line_fit(draw, reference):
    x = np.array(draw.pick((-2, -1, 1, 2), (-3, -1, 1, 3), (-2, 0, 1, 1), (-1, -1, 0, 2)))
    y = draw.integers(0, 7, 4)
    line = [y.mean(), x @ y / (x @ x)]
    draw.require(x @ y != 0 and 10 * (x @ y) % (x @ x) == 0)
    return Vector(
        prompt="Fit the line $c_0 + c_1 x$ to these four points by least squares. Give $c_0$, and "
        "then $c_1$."
        + table(["point", "first", "second", "third", "fourth"], ["$x$", *x], ["$y$", *y]),
        answer=reference.fit_polynomial(x.astype(float), y.astype(float), 1),
        names=["c₀", "c₁"],
        mistakes=["x_and_y_swapped", "equations_not_solved"],
        wrong=[(line[::-1], "Your numbers are right, but the constant should come first.")],
        worked=f"""The $x$ add up to 0, so each of the two normal equations has just one unknown.
        The first says that $c_0$ is the mean of $y$: ${y.sum()}/4 = {tex(line[0])}$. The second
        says that $c_1$ is the sum of $xy$ over the sum of $x^2$:
        $({products(x, y)})/{x @ x} = {tex(line[1])}$. So the coefficients are ${tex(line)}$.""",
    )


def exact_fit(draw, reference):
    n = draw.integer(6, 14)
    return which_apply(
        draw,
        f"Polynomials are fitted by least squares to {n} training points, whose $x$ all differ. "
        "Which of these statements are true?",
        (
            f"Whatever the $y$ are, some polynomial of degree at most {n - 1} hits every point.",
            f"Whatever the $y$ are, some polynomial of degree at most {n - 2} hits every point.",
            f"To meet {n} conditions takes {n} coefficients, and the constant is one of them.",
        ),
        (
            "A high enough degree hits every point, even if the $y$ are pure noise.",
            "A high enough degree hits every point only if $y$ really depends on $x$.",
            "With a coefficient for each point, any values can be met, so a fit proves nothing.",
        ),
        (
            f"Infinitely many polynomials of degree {n + 2} hit every point.",
            f"Exactly one polynomial of degree {n + 2} hits every point.",
            "There are more coefficients than points, so some are left free.",
        ),
        (
            "Two polynomials that both hit every point can differ widely between the points.",
            "Two polynomials that both hit every point must nearly agree between the points.",
            "Add any multiple of a polynomial that is 0 at every point, and the fit stays exact.",
        ),
        (
            "After adding a point with an old $x$ and a new $y$, no degree hits every point.",
            "After adding a point with an old $x$ and a new $y$, one more degree hits every point.",
            "A function has only one value at each $x$, whatever its degree.",
        ),
        (
            "Raising the degree by one never raises the training error.",
            "Raising the degree by one never raises the validation error.",
            "The higher degree can copy the lower one's curve, so it does no worse on the training "
            "points. That promises nothing about other points.",
        ),
        (
            "A table that stores each training point's $y$ also has a training error of 0.",
            "A model with a training error of 0 has found the rule that made the data.",
            "Memorising the points is enough for an exact fit, and says nothing about a new $x$.",
        ),
    )


def validation(draw, reference):
    c0, c1, c2 = draw.integer(1, 5), draw.pick(-3, -2, 2, 3), draw.pick(-1, 1)
    x, misses = np.array(sorted(draw.sample(range(-2, 4), 4))), draw.integers(-3, 3, 4)
    sign = "+" if c2 > 0 else "-"
    predicted, total = c0 + c1 * x + c2 * x**2, misses @ misses
    return Number(
        prompt=f"A fit to the training set gave $f(x) = {c0} {c1:+}x {sign} x^2$. "
        "Find its mean squared error on these four validation points, with no factor of one half."
        + table(
            ["point", "first", "second", "third", "fourth"],
            ["$x$", *x],
            ["$y$", *(predicted - misses)],
        ),
        answer=total / 4,
        wrong=[
            (total, "This is the sum of the squared errors. Take their mean."),
            (total / 3, "You divide by one less than the number of points. This is a plain mean."),
            (abs(misses).mean(), "You average the sizes of the errors, and not their squares."),
            (misses.mean() ** 2, "You average before you square, so opposite errors cancel."),
        ],
        worked=f"""The predictions are ${tex(predicted)}$, which miss by ${tex(misses)}$. Square
        each miss, so that opposite ones cannot cancel, and average:
        $({" + ".join(map(str, misses**2))})/4 = {tex(total / 4)}$.""",
    )


def likelihood_formula(draw, reference):
    heads, tails = draw.sample(range(2, 8), 2)
    tosses = " ".join(draw.sample("H" * heads + "T" * tails, heads + tails))
    answer = substitute(reference.coin_log_likelihood, h=heads, t=tails)
    return Formula(
        prompt=rf"A coin lands heads with probability $\theta$. Independent tosses give {tosses}. "
        "Write the natural logarithm of the probability of this one sequence, in this order.",
        answer=answer,
        symbols={"theta": (0.05, 0.95)},
        mistakes=[
            "logarithm_missing",
            "heads_and_tails_swapped",
            "negative_log_likelihood",
            "tails_ignored",
            "logarithms_multiplied",
            "complement_outside_logarithm",
        ],
        wrong=[
            (
                f"log({math.comb(heads + tails, heads)}) + {answer}",
                "You count every order of these tosses. The question is about just one.",
            )
        ],
        worked=rf"""There are {heads} heads and {tails} tails. Independent probabilities multiply,
        to $\theta^{heads} (1 - \theta)^{tails}$. The logarithm turns that into a sum:
        ${heads} \ln(\theta) + {tails} \ln(1 - \theta)$.""",
    )


def beta_prior(draw, reference):
    (a, b), total = draw.sample(range(2, 8), 2), draw.pick(20, 25)
    up = draw.integer(a, total - b)
    down = total - up
    heads, tails = up - a + 1, down - b + 1
    return Number(
        prompt=f"In {heads + tails} tosses, the number of heads is {heads}. The prior on the "
        rf"probability $\theta$ of heads is Beta($a$, $b$) with $a = {a}$ and $b = {b}$, where $a$ "
        r"goes with heads. Find the MAP estimate of $\theta$.",
        answer=evaluate(reference.map_formula, h=heads, t=tails, a=a, b=b),
        places=3,
        mistakes=[
            "posterior_mean",
            "prior_ignored",
            "prior_parameters_swapped",
            "one_subtracted_once",
            "denominator_not_shifted",
            "numerator_not_shifted",
            "probability_of_tails",
        ],
        worked=rf"""The prior is proportional to $\theta^{{{a - 1}}} (1 - \theta)^{{{b - 1}}}$.
        Times the likelihood, that is $\theta^{{{up}}} (1 - \theta)^{{{down}}}$, as if the counts
        of heads and tails were {up} and {down}. It peaks at
        ${up}/{up + down} = {tex(up / (up + down))}$.""",
    )


def three_coins(draw, reference):
    thetas = (np.sort(draw.sample(range(1, 8), 3)) + np.arange(3)) / 10
    priors = np.array(draw.sample(draw.pick((1, 2, 7), (1, 3, 6), (1, 4, 5), (2, 3, 5)), 3)) / 10
    tosses = draw.pick("HH", "HT", "TH", "TT")
    chances = np.array([thetas if toss == "H" else 1 - thetas for toss in tosses])
    likelihoods = chances.prod(axis=0)
    joints = likelihoods * priors
    mle, best = thetas[likelihoods.argmax()], thetas[joints.argmax()]
    is_clear = all(np.sort(each)[-1] > 1.05 * np.sort(each)[-2] for each in (likelihoods, joints))
    draw.require(is_clear and best != mle)
    # Left to chance, the value with the largest prior would be too safe a guess.
    draw.require(joints.argmax() != priors.argmax() or draw.integer(1, 12) == 1)
    return Vector(
        prompt=rf"A coin's probability $\theta$ of heads is one of these three values. Independent "
        f"tosses give {' '.join(tosses)}."
        + table([r"$\theta$", *thetas], ["prior", *priors])
        + "Among these three values, give the maximum likelihood estimate, and then the MAP "
        "estimate.",
        answer=[mle, best],
        names=["MLE", "MAP"],
        places=1,
        wrong=[
            ([best, mle], "The two are swapped. It is the MAP estimate that uses the prior."),
            ([mle, mle], "Your first estimate is right. For the second, the prior counts too."),
            *(
                (
                    [mle, other],
                    "Your second estimate follows the prior alone. The tosses count too.",
                )
                for other in {thetas[priors.argmax()]} - {best, mle}
            ),
        ],
        worked="Multiply the chances of the two tosses to get the likelihood, and that by the "
        "prior to get a number in proportion to the posterior."
        + table(
            [r"$\theta$", "chances of the tosses", "likelihood", "times the prior"],
            *zip(thetas, chances.T, likelihoods, joints, strict=True),
        )
        + f"Take the largest of each of the last two columns: ${tex([mle, best])}$.",
    )


def summing_out(draw, reference):
    cuts = sorted(draw.sample(range(1, 20), 7))
    joint = np.diff([0, *cuts, 20]).reshape(2, 2, 2) / 20
    (query, seen, hidden), (wanted, value) = draw.sample(range(3), 3), draw.integers(0, 1, 2)
    answer = reference.posterior_by_enumeration(joint, query, {seen: value})[wanted]
    kept = joint.transpose(seen, query, hidden)[value]
    top, rest = kept[wanted], kept[1 - wanted]
    q, e, h = ("ABC"[axis] for axis in (query, seen, hidden))
    columns = np.array(list(itertools.product((0, 1), repeat=3))).T
    return Number(
        prompt="Each column gives values of three variables, and their joint probability."
        + table(
            *([f"${name}$", *row] for name, row in zip("ABC", columns, strict=True)),
            ["probability", *joint.ravel()],
        )
        + rf"Find $P({q} = {wanted} \mid {e} = {value})$.",
        answer=answer,
        mistakes=[
            "evidence_ignored",
            "likelihood_for_posterior",
            "normalised_before_summing",
        ],
        wrong=[
            (
                top.sum(),
                "This is the probability of both together. Divide by that of the evidence.",
            ),
            *(
                (share, "You use only one value of the third variable. Both of them contribute.")
                for share in top / (top + rest)
            ),
        ],
        worked=rf"""Select the four columns with ${e} = {value}$. Nothing is known about ${h}$, so
        sum it out.

        - With ${q} = {wanted}$: ${tex(top[0])} + {tex(top[1])} = {tex(top.sum())}$.
        - With ${q} = {1 - wanted}$: ${tex(rest[0])} + {tex(rest[1])} = {tex(rest.sum())}$.

        Normalise by their total, which is the probability of the evidence:
        ${tex(top.sum())}/{tex(kept.sum())} \approx {answer:.2f}$.""",
    )


def counts_bug(draw, reference):
    counts = np.array(draw.sample(range(1, 13), 3), dtype=float)
    draw.require(counts.sum() in (10, 20, 25))
    return find_the_bug(
        draw,
        reference,
        "mle",
        counts,
        prompt="`mle` should estimate each outcome's probability by maximum likelihood.",
        worked=f"""The right result is each count's share of ${tex(counts.sum())}$. Add up the wrong
        result: a total above 1 shows too small a divisor, and one below 1 too large a divisor.""",
        among={
            "add_one_smoothing": "It adds 1 to every count before it starts.",
            "total_too_large": "It divides by one more than the total.",
            "total_too_small": "It divides by one less than the total.",
            "divided_by_largest_count": "It divides by the largest of the counts.",
            "odds_for_probabilities": "It divides each count by the sum of the others.",
            "two_outcomes_assumed": "It divides by the sum of the first two counts.",
        },
    )


def experts(draw, reference):
    n = draw.integer(8, 12)
    return which_apply(
        draw,
        "Instead of counting cases, you ask doctors for the probabilities in a model of diseases "
        "and symptoms. Which of these statements are true?",
        (
            f"A joint table of {n} yes-or-no symptoms has {2**n:,} entries.",
            f"A joint table of {n} yes-or-no symptoms has {2 * n} entries.",
            "It has an entry for each combination, so each symptom doubles its size. Nobody can "
            "judge that many.",
        ),
        (
            "Answers that each sound sensible may together fit no joint distribution.",
            "Answers that each lie between 0 and 1 always fit some joint distribution.",
            "They must also obey the sum and product rules: two symptoms together cannot be more "
            "probable than one of them.",
        ),
        (
            "People tend to overrate the chance of rare cases that are easy to remember.",
            "People tend to underrate the chance of rare cases that are easy to remember.",
            "We judge how common a thing is by how easily examples of it come to mind.",
        ),
        (
            "How often a specialist sees a disease is a poor guide to its prior in the public.",
            "How often a specialist sees a disease can serve as its prior in the public.",
            "A specialist sees patients who were referred, and they are no random sample.",
        ),
        (
            "The chance of a symptom given a disease need not be near the reverse chance.",
            "The chance of a symptom given a disease is close to the reverse chance.",
            "The two differ by the ratio of the base rates, which people tend to overlook.",
        ),
        (
            "Misjudging 0.00001 as 0.001 can change the posterior odds a hundredfold.",
            "Misjudging 0.00001 as 0.001 can shift a posterior probability by 0.001 at most.",
            "Probabilities multiply, so their ratios matter, and people judge tiny ones badly.",
        ),
        (
            "Averaging many doctors' answers never removes a bias that they all share.",
            "Averaging many doctors' answers can remove a bias that they all share.",
            "Only errors that go in different directions cancel in an average.",
        ),
    )
