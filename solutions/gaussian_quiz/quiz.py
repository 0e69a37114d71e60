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


def task_kinds(draw, reference):
    # A regression task, a classification task, and what tells them apart.
    tasks = [
        (
            "Predict a penguin's body mass from its species.",
            "Predict a penguin's species from its body mass.",
            "What is predicted decides: a mass is a quantity, and a species is a category.",
        ),
        (
            "Predict how long a parcel will take, from its postcode.",
            "Read which digit, 0 to 9, is written in one box of a postcode.",
            "A time is a quantity. A postcode's digits are only names: 8 is not nearly 9.",
        ),
        (
            "Predict tomorrow's rainfall from whether it rained today.",
            "Predict whether it will rain tomorrow from today's rainfall.",
            "What is predicted decides: rainfall is a quantity, and yes or no is a category.",
        ),
        (
            "Predict a bus's delay from the number of its route.",
            "Predict the number of a bus's route from its speed and position.",
            "A delay is a quantity. A route's number is only a name.",
        ),
        (
            "Predict a patient's blood pressure from their blood group.",
            "Predict a patient's blood group, coded 1 to 4, from a lab reading.",
            "A pressure is a quantity. A blood group is a category, however it is coded.",
        ),
        (
            "Predict a flat's rent from its district and its type of heating.",
            "Predict a flat's type of heating from its rent and its floor area.",
            "What is predicted decides: a rent is a quantity, and a type is a category.",
        ),
        (
            "Estimate a speaker's age from a recording.",
            "Tell which of 500 known speakers is heard in a recording.",
            "An age is a quantity. Speakers are categories, however many there are.",
        ),
    ]
    kind = draw.pick("regression", "classification")
    if kind == "classification":
        tasks = [(second, first, why) for first, second, why in tasks]
    other = "regression" if kind == "classification" else "classification"
    return which_apply(draw, f"Which of these tasks are **{kind}**, and not {other}?", *tasks)


def density_formula(draw, reference):
    mean, deviation = draw.integer(1, 12), draw.integer(3, 7)
    return Formula(
        prompt=rf"Write the density at $x$ of a Gaussian with mean $\mu = {mean}$ and standard "
        rf"deviation $\sigma = {deviation}$. Put these numbers in, and keep constants and roots "
        "exact: use no decimals.",
        answer=substitute(reference.gaussian_formula, mu=mean, sigma=deviation),
        symbols={"x": (mean - 2 * deviation, mean + 2 * deviation)},
        worked=rf"""The point lies $z = (x - {mean})/{deviation}$ standard deviations above the
        mean, and the bell's height there is $e^{{-z^2/2}}$. This bell is ${deviation}$ times as
        wide as the standard one, so its area is ${deviation}\sqrt{{2\pi}}$. Divide by that area:
        $\frac{{e^{{-(x - {mean})^2/{2 * deviation**2}}}}}{{{deviation}\sqrt{{2\pi}}}}$.""",
    )


def covariance(draw, reference):
    mean, centred = draw.integers(3, 7, 2), draw.integers(-3, 3, (4, 2))
    centred[-1] = -centred[:-1].sum(axis=0)
    u, v = centred.T
    draw.require(abs(centred).max() <= 3 and u @ v != 0 and u @ u not in (v @ v, u @ v))
    X = mean + centred
    _, cov = reference.fit_gaussian(X.astype(float))
    sums = np.array([u @ u, u @ v])
    return Vector(
        prompt="Fit a Gaussian to these $n = 4$ rows by maximum likelihood, which divides by $n$. "
        "Give the variance of $x_1$, and then the covariance of $x_1$ and $x_2$."
        + table(["$x_1$", "$x_2$"], *X),
        answer=cov[0],
        names=["variance", "covariance"],
        mistakes=["sample_covariance", "not_centred", "sum_not_mean"],
        wrong=[(sums * [1, -1] / 4, "The variance is right, but the covariance's sign is not.")],
        worked=rf"""The mean is ${tex(mean)}$. Subtract it: $x_1$ deviates by ${tex(u)}$, and $x_2$
        by ${tex(v)}$. Multiply the deviations point by point, and add.

        - $x_1$ with itself: ${products(u, u)} = {u @ u}$.
        - $x_1$ with $x_2$: ${products(u, v)} = {u @ v}$.

        Divide each sum by the four points, to get ${tex(sums / 4)}$.""",
    )


def distance(draw, reference):
    (a, d), c = draw.integers(1, 5, 2), draw.integer(-3, 3, but=[0])
    det, step = a * d - c * c, draw.integers(-3, 3, 2, but=[0])
    draw.require(det in (1, 2, 4, 5) and a != d)
    mean, cov = draw.integers(0, 5, 2), np.array([[a, c], [c, d]])
    points = np.array([mean, mean + step], dtype=float)
    at_mean, at_x = reference.gaussian_logpdf(points, points[0], cov.astype(float))
    adjugate = np.array([[d, -c], [-c, a]])
    turned = adjugate @ step
    total = step @ turned
    return Number(
        prompt=rf"A Gaussian has mean $\mu = {tex(mean)}$ and covariance $\Sigma = {tex(cov)}$. "
        r"Find the squared Mahalanobis distance $(x - \mu)^\top \Sigma^{-1} (x - \mu)$ of "
        f"$x = {tex(mean + step)}$.",
        answer=2 * (at_mean - at_x),
        mistakes=[
            "covariance_not_inverted",
            "inverted_entry_by_entry",
            "correlations_ignored",
            "euclidean_distance",
        ],
        wrong=[
            (
                step @ np.array([[d, c], [c, a]]) @ step / det,
                "In the inverse of a 2 by 2 matrix, the entries off the diagonal change sign.",
            ),
            (
                step @ np.array([[a, -c], [-c, d]]) @ step / det,
                "In the inverse of a 2 by 2 matrix, the entries on the diagonal change places.",
            ),
            *[(total, "Your inverse has not been divided by the determinant.")] * int(det > 1),
        ],
        worked=rf"""The step from the mean is ${tex(step)}$, and the determinant is
        ${a} \cdot {d} - {c * c} = {det}$. To invert $\Sigma$, swap its diagonal and negate the
        rest, which gives ${tex(adjugate)}$, and divide by the determinant. Leave that division
        until last. The matrix times the step is ${tex(turned)}$. Take the dot product of this with
        the step, and divide:
        $({products(step, turned)})/{det} = {tex(total / det)}$.""",
    )


def posterior(draw, reference):
    deviations, tenths = np.array(draw.sample([1, 2, 3, 4, 5], 2)), draw.integer(1, 9, but=[5])
    x, z, priors = draw.integer(10, 20), draw.pick(1, 2), np.array([10 - tenths, tenths]) / 10
    means = x + z * deviations * [-1, 1]
    found = reference.class_posteriors(
        np.array([[x]], dtype=float), priors, means[:, None] * 1.0, deviations[:, None, None] ** 2.0
    )
    (p0, p1), (s0, s1) = priors, deviations
    return Number(
        prompt="Each of two classes has a Gaussian density."
        + table(
            ["class", "prior", "mean", "standard deviation"],
            *zip((0, 1), priors, means, deviations, strict=True),
        )
        + f"Find the posterior of class 1 at $x = {x}$. There the two exponentials are equal.",
        answer=found[0, 1],
        mistakes=["no_prior"],
        wrong=[
            (p1, "This is the prior. The densities differ at this point: a wider bell is lower."),
            (p1 * s1 / (p0 * s0 + p1 * s1), "You make the wider bell taller. Each has area 1."),
            (1 - found[0, 1], "This is the posterior of class 0."),
            (
                p1 / s1**2 / (p0 / s0**2 + p1 / s1**2),
                "You divide each bell by its variance, but its width is the standard deviation.",
            ),
        ],
        worked=rf"""Measured in each class's own standard deviations, the point is ${z}$ from both
        means. So the two bells have fallen by the same factor, which cancels. What is left is
        their height: each has area 1, so a wider bell is lower in proportion. The likelihoods are
        therefore as $1/{s0}$ to $1/{s1}$, or ${s1}$ to ${s0}$. Weight them by the priors:
        ${tex(p0)} \cdot {s1} = {tex(p0 * s1)}$ for class 0, and
        ${tex(p1)} \cdot {s0} = {tex(p1 * s0)}$ for class 1. The share of class 1 is
        ${tex(p1 * s0)}/{tex(p0 * s1 + p1 * s0)} \approx {found[0, 1]:.2f}$.""",
    )


def decision(draw, reference):
    tenths = draw.sample(draw.pick((1, 2, 7), (1, 3, 6), (1, 4, 5), (2, 3, 5)), 3)
    posteriors, loss = np.array(tenths) / 10, draw.integers(1, 9, (3, 3)) * (1 - np.eye(3))
    risks, misread = posteriors @ loss, loss @ posteriors
    draw.require(len(set(tenths @ loss)) == 3 and risks.argmin() != posteriors.argmax())
    (best,) = reference.bayes_decision(posteriors[None], loss)
    sums = (
        f"- Decide {j}: ${products(posteriors, loss[:, j])} = {risks[j]:.1f}$." for j in range(3)
    )
    return Vector(
        prompt="Each row gives a class's posterior, and what each decision costs if that class is "
        "the truth."
        + table(
            ["truth", "posterior", "decide 0", "decide 1", "decide 2"],
            *([f"class {i}", posteriors[i], *loss[i]] for i in range(3)),
        )
        + "Give the decision of least expected loss (0, 1 or 2), and then that expected loss.",
        answer=[best, risks[best]],
        names=["decide", "loss"],
        places=1,
        mistakes=["loss_ignored", "risk_maximised"],
        wrong=[
            (
                [misread.argmin(), misread.min()],
                "You add along the rows. The costs of one decision stand in a column.",
            )
        ],
        worked="Go down each decision's column, and weight each cost by its row's posterior.\n\n"
        + "\n".join(sums)
        + f"\n\nClass {posteriors.argmax()} is the most probable, but deciding {best} costs least: "
        f"${tex([best, risks[best]])}$.",
    )


def fit_bug(draw, reference):
    values = np.array(draw.sample(range(1, 10), 4), dtype=float)
    draw.require(values.sum() % 4 == 0)
    squares = (values - values.mean()) ** 2
    return find_the_bug(
        draw,
        reference,
        "fit_gaussian",
        values[:, None],
        prompt="`fit_gaussian` should return the maximum-likelihood mean and covariance of the "
        "$n$ rows of `X`.",
        worked=f"""The squared distances from the mean are ${tex(squares)}$. They add up to
        ${tex(squares.sum())}$, and the right variance is a quarter of that.""",
        among={
            "sample_covariance": "It divides the sum of squares by $n - 1$.",
            "not_centred": "It measures the spread around 0.",
            "sum_not_mean": "It does not divide the sum of squares at all.",
            "divided_twice": "It divides the sum of squares by $n$ twice.",
            "square_root_taken": "It returns the standard deviation.",
        },
    )


def densities(draw, reference):
    factor = draw.pick(3, 4, 5, 10)
    return which_apply(
        draw,
        "Which of these statements about Gaussian classes are true?",
        (
            "A Gaussian density can be greater than 1 at its mean.",
            "A Gaussian density is at most 1, even at its mean.",
            "Only the area under a density is 1, so a narrow bell is taller than 1.",
        ),
        (
            f"Multiplying a feature by {factor} multiplies its variance by {factor**2}.",
            f"Multiplying a feature by {factor} multiplies its variance by {factor}.",
            "A variance is a mean of squared distances, so the factor is squared too.",
        ),
        (
            "At any point, the posteriors of all the classes add up to 1.",
            "At any point, the likelihoods of all the classes add up to 1.",
            "Posteriors share 1 among the classes. Each likelihood comes from a separate density.",
        ),
        (
            "The class with the largest likelihood can have the smallest posterior.",
            "The class with the largest likelihood must have the largest posterior.",
            "The prior counts too, and a small one can outweigh a large likelihood.",
        ),
        (
            "A covariance matrix can have negative entries off its diagonal.",
            "A covariance matrix can have negative entries on its diagonal.",
            "The diagonal holds variances, which are never negative. An entry off it is negative "
            "if one feature tends to fall as the other rises.",
        ),
        (
            f"Adding {factor} to every class's log-joint leaves the posteriors unchanged.",
            f"Multiplying every class's log-joint by {factor} leaves the posteriors unchanged.",
            "Adding to the logarithms scales all the joints alike, which cancels. Multiplying the "
            "logarithms raises the joints to a power, which changes their ratios.",
        ),
        (
            "With equal priors, the class whose mean is further from a point can win there.",
            "With equal priors, the class whose mean is nearest to a point always wins there.",
            "The spread counts too: far from both means, the wider class has the higher density.",
        ),
        (
            "A class whose prior is 0 always has the posterior 0.",
            "A class whose prior is 0 can win, if its likelihood is large.",
            "The likelihood is multiplied by the prior, and no factor lifts a 0.",
        ),
        (
            "Adding a constant to a feature never changes the covariance matrix.",
            "Adding a constant to a feature can change the covariance matrix.",
            "The mean moves with the feature, so the deviations from it stay the same.",
        ),
    )
