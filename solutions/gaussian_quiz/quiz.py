import numpy as np

from autograder.course.quiz import Formula, Number, find_the_bug, substitute, tex


def density(draw, reference):
    mean, var = draw.integer(-5, 9), draw.pick(2, 3, 4, 5, 9, 16)
    x = mean + draw.integer(-4, 4, but=[0])
    answer = reference.gaussian_pdf(float(x), mean, var)
    return Number(
        prompt=f"A Gaussian has mean ${mean}$ and variance ${var}$. Find its density at ${x}$.",
        answer=answer,
        places=3,
        worked=rf"""The distance from the mean is ${x} - {tex(mean, bracket=True)} = {x - mean}$.
        So the density is $\frac{{e^{{-{(x - mean) ** 2}/{2 * var}}}}}{{\sqrt{{{2 * var}\pi}}}}
        \approx {answer:.3f}$.""",
    )


def density_formula(draw, reference):
    mean, deviation = draw.integer(1, 9), draw.integer(2, 6)
    return Formula(
        prompt=f"Write the density at $x$ of a Gaussian with mean ${mean}$ and standard "
        f"deviation ${deviation}$.",
        answer=substitute(reference.gaussian_formula, mu=mean, sigma=deviation),
        symbols={"x": (mean - 2 * deviation, mean + 2 * deviation)},
        worked=rf"""The variance is ${deviation}^2 = {deviation**2}$, so the density is
        $\frac{{e^{{-(x - {mean})^2/{2 * deviation**2}}}}}{{{deviation}\sqrt{{2\pi}}}}$.""",
    )


def density_bug(draw, reference):
    mean, var = draw.integer(0, 6), draw.pick(4, 9)
    return find_the_bug(
        draw,
        reference,
        "gaussian_pdf",
        np.float64(mean + draw.integer(1, 3)),
        mean,
        var,
        prompt="`gaussian_pdf` should give the Gaussian density at `x`.",
        among={
            "variance_as_deviation": "It takes `var` for the standard deviation.",
            "no_root_over_constant": "The constant in front has no square root.",
            "no_pi": r"The constant in front has no $\pi$.",
            "constant_ignores_variance": "The constant in front leaves out `var`.",
        },
    )
