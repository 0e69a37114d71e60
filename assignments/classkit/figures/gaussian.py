"""Figures for `gaussian`: densities, fitted ellipses and decision regions of the penguins."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classkit import data
from classkit.compare import Floats, as_numbers, as_parts
from classkit.figures import COLOURS, figure, subplots
from classkit.figures.penguins import grid, scatter

Answer = Callable[..., Any]
MEASUREMENTS = ("bill_length_mm", "flipper_length_mm")


def _fit_species(fit_gaussian: Answer) -> tuple[Floats, Floats]:
    X, species = data.penguins(*MEASUREMENTS)
    fits = [as_parts(fit_gaussian(X[species == k]), 2) for k in range(len(data.SPECIES))]
    means = np.array([as_numbers(mean, (2,)) for mean, _ in fits])
    return means, np.array([as_numbers(cov, (2, 2)) for _, cov in fits])


@figure
def densities(gaussian_pdf: Answer) -> None:
    """Three bells, and one bell over each species' flipper lengths."""

    def curve(x: Floats, mean: float, var: float) -> Floats:
        return as_numbers(gaussian_pdf(x.copy(), mean, var), x.shape)

    _, (left, right) = subplots(1, 2, figsize=(10, 3.6))
    x = np.linspace(-5, 7, 300)
    for mean, var, style in [(0.0, 1.0, "-"), (2.0, 4.0, "--"), (-2.0, 0.1, ":")]:
        label = f"mean {mean:g}, variance {var:g}"
        left.plot(x, curve(x, mean, var), style, color="black", label=label)
    left.set(title="Three Gaussians", xlabel="x", ylabel="density")
    left.legend(frameon=False)

    flippers, species = data.penguins("flipper_length_mm")
    x = np.linspace(165, 240, 300)
    for k, name in enumerate(data.SPECIES):
        own = flippers[species == k, 0]
        right.hist(own, np.arange(165.5, 240, 3), density=True, color=COLOURS[k], alpha=0.25)
        right.plot(x, curve(x, own.mean(), own.var()), color=COLOURS[k], label=name)
    right.set(title="A Gaussian for each species", xlabel="flipper length (mm)", ylabel="density")
    right.margins(y=0.2)
    right.legend(frameon=False, ncols=3, loc="upper center")


@figure
def ellipses(fit_gaussian: Answer, gaussian_logpdf: Answer) -> None:
    """Two contours of each species' fitted density."""
    means, covs = _fit_species(fit_gaussian)
    across, up, points = grid(MEASUREMENTS)
    _, panel = subplots(figsize=(6.4, 4.4))
    for mean, cov, colour in zip(means, covs, COLOURS, strict=False):
        heights = as_numbers(gaussian_logpdf(points.copy(), mean, cov), (len(points),))
        drops = (heights.max() - heights).reshape(across.shape)
        panel.contour(across, up, drops, levels=[0.5, 2], colors=colour)
    scatter(panel, MEASUREMENTS, range(len(means)))
    panel.set(title="One Gaussian fitted to each species")


@figure
def regions(fit_gaussian: Answer, class_posteriors: Answer, bayes_decision: Answer) -> None:
    """The species decided at each point, under two losses."""
    X, species = data.penguins(*MEASUREMENTS)
    model = np.bincount(species) / len(species), *_fit_species(fit_gaussian)
    across, up, points = grid(MEASUREMENTS)
    rows = np.vstack([X, points])
    posteriors = as_numbers(class_posteriors(rows, *model), (len(rows), 3))

    _, panels = subplots(1, 2, figsize=(10, 4.4), sharey=True)
    losses = {"0/1 loss": 1, "Missing a Chinstrap costs 20": 20}
    for panel, (title, cost) in zip(panels, losses.items(), strict=True):
        loss = np.array([[0.0, 1, 1], [cost, 0, cost], [1, 1, 0]])
        decisions = as_numbers(bayes_decision(posteriors.copy(), loss), (len(rows),))
        for k in range(len(loss)):
            inside = (decisions[len(X) :] == k).reshape(across.shape)
            panel.contourf(across, up, inside, levels=[0.5, 1.5], colors=COLOURS[k], alpha=0.15)
        wrong = decisions[: len(X)] != species
        missed = wrong[species == data.SPECIES.index("Chinstrap")]
        scatter(panel, MEASUREMENTS, range(len(loss)))
        panel.set(title=f"{title}\nerrors: {wrong.sum()}, Chinstraps missed: {missed.sum()}")
        panel.label_outer()


@figure
def held_out(classifier: Answer) -> None:
    """The accuracy on birds that were left out of the fit, as measurements are added."""
    names = ("flipper_length_mm", "bill_length_mm", "bill_depth_mm", "body_mass_g")
    accuracies = []
    for count in range(1, len(names) + 1):
        X, species = data.penguins(*names[:count])
        guesses = classifier().fit(X[::2], species[::2]).predict(X[1::2])
        accuracies.append(100 * np.mean(as_numbers(guesses, (len(X) // 2,)) == species[1::2]))
    _, panel = subplots(figsize=(6.4, 2.6))
    bars = panel.barh(
        ["flipper length", "+ bill length", "+ bill depth", "+ body mass"], accuracies
    )
    panel.bar_label(bars, fmt="%.0f%%", padding=3)
    panel.invert_yaxis()
    panel.set(xlabel="accuracy on 171 new birds (%)", xlim=(0, 108))
