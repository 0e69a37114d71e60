from fractions import Fraction

import numpy as np

from autograder.course.quiz import (
    Formula,
    Number,
    Vector,
    find_the_bug,
    substitute,
    table,
    tex,
    which_apply,
)

LOG = {0.1: -2.303, 0.2: -1.609, 0.4: -0.916, 0.6: -0.511, 0.8: -0.223, 0.9: -0.105}


def pixel_table(priors, theta):
    pixels = [f"pixel {j + 1}" for j in range(theta.shape[1])]
    return table(["class", "prior", *pixels], *([k, priors[k], *theta[k]] for k in (0, 1)))


def posterior_of_one(reference, image, priors, theta):
    joints = np.exp(reference.log_joint(np.array([image], dtype=float), priors, theta)[0])
    return joints[1] / joints.sum()


def smoothing(draw, reference):
    k, total = draw.pick((0.5, 10), (2, 20), (2, 25), (3, 20), (3, 25), (4, 25))
    seen = int(total - 4 * k)
    low, high = sorted(draw.sample(range(1, seen), 2))
    counts = np.array(draw.sample([0, low, high - low, seen - high], 4))
    answer = reference.laplace(counts.astype(float), float(k))
    return Vector(
        prompt=f"A spinner has four colours. In {seen} spins their counts were ${tex(counts)}$. "
        f"Estimate the four probabilities, in that order, with Laplace smoothing of strength "
        f"$k = {k}$.",
        answer=answer,
        mistakes=[
            "k_added_once",
            "two_outcomes_assumed",
            "denominator_not_smoothed",
            "always_adds_one",
            "k_missing_from_denominator",
            "not_smoothed",
            "k_shared_among_outcomes",
            "only_unseen_outcomes_smoothed",
            "unseen_outcomes_not_counted",
        ],
        worked=f"""With the pretended spins, the counts are ${tex(counts + k)}$: the colour that
        never came up gets its share too. These add up to ${total}$, so their relative frequencies
        are ${tex((counts + k) / total)}$.""",
    )


def strength_formula(draw, reference):
    words, count, length = draw.pick(30, 40, 50, 80), draw.integer(2, 9), draw.pick(100, 200, 500)
    return Formula(
        prompt=f"A language has {words} different words. In a text that is {length} words long, "
        f"one of them occurs {count} times. Write that word's estimated probability under Laplace "
        "smoothing, as a function of the strength $k$.",
        answer=substitute(reference.laplace_formula, c=count, n=length, v=words),
        symbols={"k": (0.2, 9)},
        worked=rf"""Pretend that each of the {words} words occurred $k$ more times. This word's
        count grows by $k$, and the text by ${words}k$. The relative frequency is then
        $\frac{{{count} + k}}{{{length} + {words}k}}$.""",
    )


def training(draw, reference):
    label, (size, k) = draw.pick(0, 1), draw.pick((4, 2), (4, 3), (4, 0.5))
    X = draw.integers(0, 1, (7, 3))
    y = np.array(draw.sample([label] * size + [1 - label] * (7 - size), 7))
    on = X[y == label].sum(axis=0)
    draw.require(len(set(on)) == 3)
    _, theta = reference.fit_naive_bayes(X.astype(float), y, 2, float(k))
    shares = (on + k) / (size + 2 * k)
    return Vector(
        prompt="Each column is a training image, whose pixels are on (1) or off (0)."
        + table(["class", *y], *([f"pixel {j + 1}", *X[:, j]] for j in range(3)))
        + f"Naive Bayes is fitted with Laplace smoothing of strength $k = {k}$. For pixels 1, 2 "
        f"and 3, give the estimated probability `theta` of being on in **class {label}**.",
        answer=theta[label],
        names=["pixel 1", "pixel 2", "pixel 3"],
        places=3,
        mistakes=[
            "k_added_once",
            "pixels_for_outcomes",
            "denominator_not_smoothed",
            "divided_by_all_examples",
            "always_adds_one",
            "not_smoothed",
            "probability_of_off",
        ],
        worked=f"""Look only at the {size} images of class {label}. There the pixels are on
        ${tex(on)}$ times, and off ${tex(size - on)}$ times. With the pretended images, that
        becomes ${tex(on + k)}$ on and ${tex(size - on + k)}$ off, or ${tex(size + 2 * k)}$ in all
        for each pixel. The shares that are on are ${tex(shares)}$.""",
    )


def classify(draw, reference):
    tenths, prior = draw.integers(1, 9, (2, 3)), draw.pick(2, 3, 4, 6, 7, 8)
    image = np.array(draw.sample([0, 0, 1, 1], 3))
    factors = np.column_stack([[10 - prior, prior], np.where(image, tenths, 10 - tenths)])
    zero, one = factors.prod(axis=1)
    share = Fraction(int(one), int(zero + one))
    draw.require(2 < share.denominator <= 25 and (tenths[0] != tenths[1]).all())
    priors, theta = factors[:, 0] / 10, tenths / 10
    answer = posterior_of_one(reference, image, priors, theta)
    terms = [r" \cdot ".join(map(tex, row / 10)) for row in factors]
    return Number(
        prompt="A naive Bayes model has these priors, and these probabilities that a pixel is on."
        + pixel_table(priors, theta)
        + f"Find the posterior of class 1 for the image ${tex(image)}$, where 1 means on.",
        answer=answer,
        mistakes=["off_pixels_ignored", "on_and_off_swapped"],
        wrong=[
            (one / 10**4, "This is the joint. Compare it with that of the other class."),
            (1 - share, "This is the posterior of class 0."),
            (posterior_of_one(reference, image, np.ones(2), theta), "The priors are missing."),
            (
                posterior_of_one(reference, [1, 1, 1], priors, theta),
                "The table is for pixels that are on. One that is off has the complement.",
            ),
        ],
        worked=rf"""For each class, multiply the prior by the probability of what each pixel shows.
        For a pixel that is off, that is the complement of the table's entry.

        - Class 0: ${terms[0]} = {tex(zero / 10**4)}$.
        - Class 1: ${terms[1]} = {tex(one / 10**4)}$.

        The share of class 1 is ${one}/{zero + one} = {tex(share)} \approx {answer:.2f}$.""",
    )


def copied_pixel(draw, reference):
    low, high = draw.pick((1, 2), (2, 4), (3, 6), (4, 8), (1, 3), (2, 6), (3, 9))
    ratio, prior = high // low, draw.pick(1, 2, 3, 4, 6)
    copies = draw.pick(2, 3, 4) if ratio == 2 else draw.pick(2, 3)
    priors, theta = np.array([10 - prior, prior]) / 10, np.array([[low], [high]]) / 10
    answer = posterior_of_one(reference, [1] * copies, priors, theta.repeat(copies, axis=1))
    zero, one = 10 - prior, prior * ratio**copies
    return Number(
        prompt=f"Class 1 has the prior ${priors[1]}$, and class 0 has the rest. A pixel is on with "
        f"probability ${high / 10}$ in class 1, and ${low / 10}$ in class 0. A naive Bayes model "
        f"knows these numbers, but each of its {copies} features is this same "
        "pixel. What posterior does **the model** give to class 1 when the pixel is on?",
        answer=answer,
        mistakes=["prior_for_each_pixel"],
        wrong=[
            (
                prior * ratio / (zero + prior * ratio),
                "That is the true posterior. The model takes each copy for new evidence.",
            ),
            (ratio**copies / (1 + ratio**copies), "The priors are missing."),
        ],
        worked=rf"""The model takes the copies to be independent, so each multiplies the odds of
        class 1 by ${high / 10}/{low / 10} = {ratio}$. They start at ${prior}$ to ${zero}$, and end
        at ${prior} \cdot {ratio}^{copies} = {one}$ to ${zero}$. The copies tell us no more than one
        pixel does, so the model is too sure of class 1: ${one}/{zero + one} \approx {answer:.2f}$.
        """,
    )


def parameters(draw, reference):
    classes, pixels, shades = draw.integer(3, 10), draw.pick(10, 20, 30, 50), draw.integer(3, 6)
    tables = classes * pixels
    free = tables * (shades - 1)
    return Number(
        prompt=f"Naive Bayes sorts images of {pixels} pixels into {classes} classes. Each pixel "
        f"has one of {shades} shades. How many free parameters does the model have, priors "
        "included? "
        "Where probabilities must add up to 1, the last of them is not free.",
        answer=free + classes - 1,
        places=0,
        wrong=[
            (free, "The priors are missing from your count."),
            (free + classes, "The priors add up to 1, so one of them is not free."),
            (free + tables + classes - 1, "A pixel's shades add up to 1, so one is not free."),
            (free + tables + classes, "You count every probability, and not only the free ones."),
            (tables + classes - 1, "One number describes a pixel only if it has two shades."),
            (free // classes + classes - 1, "Each class has its own probabilities for each pixel."),
        ],
        worked=rf"""Within a class the pixels are taken to be independent, so each class needs just
        one small table for each pixel: ${classes} \cdot {pixels} = {tables}$ tables. Each has
        {shades - 1} free entries, and the priors have {classes - 1}. That makes
        ${tables} \cdot {shades - 1} + {classes - 1} = {free + classes - 1}$.""",
    )


def score_bug(draw, reference):
    prior, theta = draw.pick(2, 4, 6, 8), np.reshape(draw.sample(LOG, 4), (2, 2))
    image = np.array([draw.sample([0.0, 1.0], 2)])
    factors = [1 - prior / 10, *np.where(image[0], theta[0], 1 - theta[0])]
    return find_the_bug(
        draw,
        reference,
        "log_joint",
        image,
        np.array([10 - prior, prior]) / 10,
        theta,
        prompt=r"`log_joint` should return $\ln P(\text{class}, x)$ for each class. Row $i$ of "
        "`theta` holds each pixel's probability of being on (1) in class $i$."
        + table(["$q$", *LOG], [r"$\ln q$", *LOG.values()]),
        worked=f"""In class 0, the prior and the probabilities of what the two pixels show are
        ${tex(factors)}$. The right result adds their three logarithms. Subtract it from the wrong
        one, and look for the difference in the table.""",
        among={
            "prior_missing": "It leaves out the priors.",
            "prior_for_each_pixel": "It counts the prior once for each pixel.",
            "prior_not_logged": "It adds the priors without taking their logarithm.",
            "off_pixels_ignored": "It skips the pixels that are off.",
            "on_pixels_ignored": "It skips the pixels that are on.",
            "on_and_off_swapped": "It reads `theta` as the probability of being off.",
        },
    )


def assumptions(draw, reference):
    return which_apply(
        draw,
        "Which of these statements about naive Bayes are true? `theta` is the probability that a "
        "pixel is on in a class.",
        (
            "It assumes that the pixels are independent among the images of any one class.",
            "It assumes that the pixels are independent among all the images taken together.",
            "It assumes independence only within a class. Over all the images, one pixel is a "
            "clue to the class, and so to the other pixels.",
        ),
        (
            "It can choose the right class even where its assumption is false.",
            "It can choose the right class only where its assumption is true.",
            "The right class need only come first. Its probability may be far off.",
        ),
        (
            "Adding logarithms, in place of multiplying probabilities, guards against underflow.",
            "Adding logarithms, in place of multiplying probabilities, can undo a factor of 0.",
            "A product of many probabilities is too small for a float, but its logarithm is not.",
            "The logarithm of 0 is minus infinity, which rules the class out just the same.",
        ),
        (
            "Shuffling the pixels, in the same way in every image, never changes its accuracy.",
            "Shuffling the pixels, in the same way in every image, can lower its accuracy.",
            "Each pixel has a factor of its own, so the model never knew which were neighbours.",
        ),
        (
            "To find the most probable class, there is no need to divide by $P(x)$.",
            "To find the most probable class, there is no need to multiply by the prior.",
            "$P(x)$ is the same for every class, so dividing by it keeps their order.",
            "The priors differ between the classes, so they can change their order.",
        ),
        (
            "The strength of smoothing should be chosen on a validation set.",
            "The strength of smoothing should be chosen on the test set.",
            "That judges it on unseen images, and keeps the test set for an honest final score.",
            "A set that has guided a choice flatters the result, so the test set must stay out.",
        ),
        (
            "A pixel that has the same `theta` in every class has no effect on the posteriors.",
            "A pixel whose `theta` is one half in some class has no effect on the posteriors.",
            "A pixel's factor cancels only if all the classes share it, whatever its value is.",
        ),
    )
