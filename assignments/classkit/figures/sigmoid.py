"""Figures for `sigmoid`: a posterior in three steps, the steep limit, and both boundaries."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classkit import data
from classkit.compare import as_numbers, as_parts
from classkit.figures import COLOURS, figure, subplots
from classkit.figures.penguins import grid, scatter
from classkit.formula import evaluate

Answer = Callable[..., Any]

# Adelie and Gentoo flippers, with their pooled standard deviation.
FLIPPERS = {"mu0": 190.0, "mu1": 217.2, "sigma": 6.5, "p0": 0.55, "p1": 0.45}
BIN_WIDTH = 3

# Adelie and Chinstrap bills. The fit is typed in, since computing it is an earlier exercise.
BILLS = ("bill_length_mm", "bill_depth_mm")
PRIORS = np.array([151, 68]) / 219
MEANS = np.array([[38.791, 18.346], [48.834, 18.421]])
COVS = np.array([[[7.047, 1.260], [1.260, 1.470]], [[10.987, 2.441], [2.441, 1.270]]])


@figure
def posterior(gaussian_log_odds: object, posterior_sigmoid: object) -> None:
    """Two species' flipper lengths and bells, their log-odds, the posterior and the boundary."""
    derivations = {"gaussian_log_odds": gaussian_log_odds, "posterior_sigmoid": posterior_sigmoid}
    for name, formula in derivations.items():
        if not formula:
            raise NotImplementedError(f"Write {name}, then run its cell again.")
    x = np.linspace(170, 235, 261)
    f = evaluate(gaussian_log_odds, x=x, **FLIPPERS)

    _, panels = subplots(1, 3, figsize=(11, 3.4), sharex=True)
    flippers, species = data.penguins("flipper_length_mm")
    for k, mean in ((0, FLIPPERS["mu0"]), (2, FLIPPERS["mu1"])):
        own, bins = flippers[species == k, 0], np.arange(170.5, 235, BIN_WIDTH)
        panels[0].hist(own, bins, color=COLOURS[k], alpha=0.4, label=data.SPECIES[k])
        z = (x - mean) / FLIPPERS["sigma"]
        bell = np.exp(-(z**2) / 2)
        area = bell.sum() * (x[1] - x[0])
        panels[0].plot(x, bell / area * len(own) * BIN_WIDTH, color=COLOURS[k])
    panels[0].set(title="The birds", ylabel="count")
    panels[0].margins(y=0.2)
    panels[0].legend(frameon=False, ncols=2, loc="upper center")
    panels[1].plot(x, f, color="black")
    panels[1].set(title="The log-odds", ylabel="f")
    panels[2].plot(x, evaluate(posterior_sigmoid, f=f), color="black")
    panels[2].set(title="The posterior", ylabel="P(Gentoo | x)")
    for panel in panels:
        panel.set(xlabel="flipper length x (mm)")
        panel.grid(alpha=0.25)
        panel.axvline(x[np.argmin(abs(f))], color="0.3", linestyle="--", ymax=0.88)


@figure
def steepness(sigmoid: Answer, sigmoid_derivative: Answer) -> None:
    """The sigmoid and its slope, for several values of a."""
    z = np.linspace(-4, 4, 401)
    _, (left, right) = subplots(1, 2, figsize=(10, 3.6))
    for a, style in [(0.5, ":"), (1.0, "-."), (3.0, "--"), (12.0, "-")]:
        for panel, answer in [(left, sigmoid), (right, sigmoid_derivative)]:
            panel.plot(z, as_numbers(answer(z.copy(), a), z.shape), style, label=f"a = {a:g}")
    left.set(title="The sigmoid nears a step", xlabel="z", ylabel="sigmoid(z, a)")
    right.set(title="Its slope nears a spike", xlabel="z", ylabel="sigmoid_derivative(z, a)")
    left.legend(frameon=False)


@figure
def boundaries(
    quadratic_discriminant: Answer, linear_discriminant: Answer, sigmoid: Answer
) -> None:
    """The posterior and the boundary f = 0, with separate covariances and with a shared one."""
    from matplotlib.colors import LinearSegmentedColormap

    shared = np.average(COVS, axis=0, weights=PRIORS)
    curved = as_parts(quadratic_discriminant(PRIORS.copy(), MEANS.copy(), COVS.copy()), 3)
    straight = as_parts(linear_discriminant(PRIORS.copy(), MEANS.copy(), shared), 2)
    models = {"A covariance each": curved, "A shared covariance": [np.zeros((2, 2)), *straight]}

    across, up, points = grid(BILLS)
    shades = LinearSegmentedColormap.from_list("posterior", [COLOURS[0], "white", COLOURS[1]])
    whole, panels = subplots(1, 2, figsize=(10.5, 4.2), sharey=True)
    for panel, (title, (A, w, b)) in zip(panels, models.items(), strict=True):
        quadratic = np.sum(points @ as_numbers(A, (2, 2)) * points, axis=1)
        f = (quadratic + points @ as_numbers(w, (2,)) + as_numbers(b, ())).reshape(across.shape)
        heights = as_numbers(sigmoid(f.copy()), f.shape)
        shading = panel.contourf(across, up, heights, np.linspace(0, 1, 11), cmap=shades, alpha=0.3)
        panel.contour(across, up, f, levels=[0], colors="black")
        scatter(panel, BILLS, (0, 1))
        panel.set(title=title)
        panel.label_outer()
    whole.colorbar(shading, ax=panels, label="P(Chinstrap | x)")
