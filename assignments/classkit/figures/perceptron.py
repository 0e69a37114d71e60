"""Figures for the assignment on the perceptron."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classkit import data
from classkit.compare import Floats, as_numbers, as_parts
from classkit.figures import COLOURS, figure, subplots

Answer = Callable[..., Any]
Labels = NDArray[np.int64]
EPOCHS = 40


def _birds(rival: str) -> tuple[Floats, Labels]:
    """Standardised bills of the Adelies (-1) and one other species (+1), in a mixed order."""
    X, species = data.penguins("bill_length_mm", "bill_depth_mm")
    pair = np.flatnonzero(np.isin(species, (0, data.SPECIES.index(rival))))
    pair = np.random.RandomState(4).permutation(pair)
    X = X[pair]
    return (X - X.mean(axis=0)) / X.std(axis=0), np.where(species[pair] == 0, -1, 1)


def _step(step: Answer, line: Floats, x: Floats, y: int, *steepness: float) -> Floats:
    """One step from a line, which is kept as one array: the weights, and then the bias."""
    w, b = as_parts(step(line[:-1].copy(), float(line[-1]), x.copy(), int(y), *steepness), 2)
    return np.append(as_numbers(w, x.shape), as_numbers(b, ()))


def _lines(step: Answer, X: Floats, y: Labels, *steepness: float) -> Iterator[Floats]:
    """The line at the start, and after each visit to a bird."""
    line: Floats = np.zeros(3)
    yield line
    for visit in range(EPOCHS * len(y)):
        line = _step(step, line, X[visit % len(y)], y[visit % len(y)], *steepness)
        yield line


@figure
def updates(perceptron_step: Answer) -> None:
    """The boundary after each update, up to the eighth."""
    X, y = _birds("Gentoo")
    lines = np.array(list(islice(_lines(perceptron_step, X, y), 5 * len(y))))
    visits = np.flatnonzero(np.diff(lines, axis=0).any(axis=1))
    across, up = np.meshgrid(*[np.linspace(-3.4, 3.4, 2)] * 2)
    canvas, panels = subplots(2, 4, figsize=(10, 5.2), sharex=True, sharey=True)
    for number, (panel, visit) in enumerate(zip(panels.flat, visits, strict=False), start=1):
        scores = np.dstack([across, up, np.ones_like(up)]) @ lines[visit + 1]
        panel.contourf(across, up, scores, [-1e9, 0, 1e9], colors=COLOURS[:2], alpha=0.12)
        panel.contour(across, up, scores, [0], colors="black", linewidths=1)
        panel.scatter(*X[y < 0].T, s=7, label="Adelie (−1)")
        panel.scatter(*X[y > 0].T, s=9, marker="^", label="Gentoo (+1)")
        panel.plot(*X[visit % len(y)], "o", ms=11, mfc="none", mec="black", mew=1.5)
        panel.set_title(f"Update {number}, at step {visit + 1}", fontsize="medium")
    for panel in panels.flat[len(visits) :]:
        panel.set_axis_off()
    canvas.supxlabel("bill length (standardised)", fontsize="medium")
    canvas.supylabel("bill depth (standardised)", fontsize="medium")
    entries = panels[0, 0].get_legend_handles_labels()
    canvas.legend(*entries, loc="outside upper center", ncols=2, frameon=False, markerscale=2)


@figure
def mistakes(train_perceptron: Answer) -> None:
    """Updates in each epoch, where a line separates the classes and where none does."""
    _, panels = subplots(1, 2, figsize=(10, 3), sharex=True, sharey=True)
    for panel, rival in zip(panels, ("Gentoo", "Chinstrap"), strict=True):
        counts = as_parts(train_perceptron(*_birds(rival), EPOCHS), 3)[2]
        panel.plot(range(1, len(counts) + 1), as_numbers(counts, (len(counts),)), "o-", ms=4)
        panel.set(title=f"{rival} against Adelie", xlabel="epoch")
        panel.locator_params(integer=True)
    panels[0].set_ylabel("updates")


@figure
def last_boundaries(plot_boundary: Answer, train_perceptron: Answer) -> None:
    """The student's own plot, of the weights that training ends with."""
    _, panels = subplots(1, 2, figsize=(10, 4))
    names = ["bill length (standardised)", "bill depth (standardised)"]
    for panel, rival in zip(panels, ("Gentoo", "Chinstrap"), strict=True):
        X, y = _birds(rival)
        w, b, _ = as_parts(train_perceptron(X.copy(), y.copy(), EPOCHS), 3)
        panel.figure.sca(panel)
        plot_boundary(panel, X, y, as_numbers(w, (2,)), float(as_numbers(b, ())), list(names))
        panel.set(title=f"{rival} (+1) against Adelie (−1)", ylim=(-3.4, 3.4))


@figure
def step_sizes(perceptron_step: Answer, logistic_step: Answer) -> None:
    """How far each rule moves the bias, against the example's margin."""
    margins = np.linspace(-3, 3, 241)

    def moves(step: Answer, *steepness: float) -> list[float]:
        return [_step(step, np.array([m, 0]), np.ones(1), 1, *steepness)[-1] for m in margins]

    _, panel = subplots(figsize=(6.5, 3.4))
    for a in (1.0, 3.0, 20.0):
        panel.plot(margins, moves(logistic_step, a), label=f"logistic, a = {a:g}")
    panel.plot(margins, moves(perceptron_step), "k--", label="perceptron")
    panel.set(xlabel="margin m", ylabel="size of the step")
    panel.legend(frameon=False)


@figure
def inseparable(perceptron_step: Answer, logistic_step: Answer) -> None:
    """Each rule's training error after every epoch, on classes that overlap."""
    X, y = _birds("Chinstrap")
    runs = {
        "Perceptron": _lines(perceptron_step, X, y),
        "Logistic, a = 0.2": _lines(logistic_step, X, y, 0.2),
        "Logistic, a = 1,000,000": _lines(logistic_step, X, y, 1e6),
    }
    _, panels = subplots(1, 3, figsize=(10, 3), sharey=True)
    for panel, (title, run) in zip(panels, runs.items(), strict=True):
        lines = np.array(list(run))[len(y) :: len(y)]
        wrong = np.sign(lines[:, :2] @ X.T + lines[:, 2:]) != y
        panel.plot(range(1, EPOCHS + 1), 100 * wrong.mean(axis=1), "o-", ms=3)
        panel.set(title=title, xlabel="epoch")
    panels[0].set(ylabel="birds on the wrong side (%)", ylim=(0, None))


@figure
def digit_weights(train_multiclass_perceptron: Answer) -> None:
    """Each digit's weights as an image, and their accuracy on new images."""
    X, y = data.digits()
    W = as_numbers(train_multiclass_perceptron(X[:1000], y[:1000], 10, 5), (10, 64))
    accuracy = np.mean((X[-500:] @ W.T).argmax(axis=1) == y[-500:])
    canvas, panels = subplots(2, 5, figsize=(9, 4))
    limit = abs(W).max()
    for digit, panel in enumerate(panels.flat):
        shades = panel.imshow(W[digit].reshape(8, 8), cmap="PuOr_r", vmin=-limit, vmax=limit)
        panel.set_title(str(digit))
        panel.set_axis_off()
    canvas.colorbar(shades, ax=panels, label="weight")
    canvas.suptitle(f"Right on {accuracy:.0%} of 500 new images")
