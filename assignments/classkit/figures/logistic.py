"""The figures of `logistic`, drawn from the student's answers on the penguin data."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classkit import data
from classkit.compare import Floats, as_numbers, as_parts
from classkit.figures import COLOURS, figure, subplots

Answer = Callable[..., Any]
BILL = ("bill_length_mm", "bill_depth_mm")
WEIGHTS = np.linspace(-10, 10, 201)
START = -8.0
# Made up, so that the squared error has two valleys.
DISAGREEING = np.array([[4.0], [0.5], [0.5], [-0.5], [0.2]]), np.array([1, 0, 0, 1, 1])


def _task(species: str, *measurements: str) -> tuple[Floats, NDArray[np.int64]]:
    """Standardised measurements, and the label 1 for this species."""
    X, kinds = data.penguins(*measurements)
    y = (kinds == data.SPECIES.index(species)).astype(np.int64)
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def _train(
    gradient_descent: Answer, X: Floats, y: Any, rate: float, steps: int, l2: float = 0.0
) -> tuple[Floats, float, Floats]:
    d = X.shape[1]
    w, b, history = as_parts(gradient_descent(X, y, np.zeros(d), 0.0, rate, steps, l2), 3)
    return as_numbers(w, (d,)), float(as_numbers(b, ())), as_numbers(history, (steps,))


def _grid() -> Floats:
    x1, x2 = np.meshgrid(np.linspace(-2.6, 3.2, 150), np.linspace(-2.5, 2.6, 150))
    return np.column_stack([x1.ravel(), x2.ravel()])


def _regions(panel: Any, labels: Any, X: Floats, y: Any) -> None:
    """Shade the grid by its predicted labels, under the penguins."""
    grid = _grid()
    layers = [*grid.T, as_numbers(labels, (len(grid),))]
    x1, x2, region = (layer.reshape(150, 150) for layer in layers)
    panel.contourf(x1, x2, region, levels=[-0.5, 0.5, 1.5], colors=COLOURS[:2], alpha=0.15)
    for label, (name, marker) in enumerate([("Adelie or Gentoo", "o"), ("Chinstrap", "^")]):
        panel.scatter(*X[y == label].T, s=12, color=COLOURS[label], marker=marker, label=name)
    panel.set_xlabel("bill length (standardised)")


def _finish_regions(canvas: Any, panels: Any) -> None:
    panels[0].set_ylabel("bill depth (standardised)")
    canvas.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )


@figure
def loss_history(gradient_descent: Answer) -> None:
    """The loss after each update, at three learning rates."""
    X, y = _task("Chinstrap", *BILL)
    canvas, panel = subplots(figsize=(6.5, 4))
    for rate, style in [(0.1, ":"), (2.0, "-"), (25.0, "--")]:
        history = _train(gradient_descent, X, y, rate, 40, 1.0)[2]
        panel.plot(np.arange(1, 41), history, style, label=f"learning rate {rate:g}")
    panel.set(xlabel="update", ylabel="log-loss, with l2 = 1", title="Learning to spot a Chinstrap")
    panel.set_ylim(bottom=0)
    canvas.legend(loc="outside lower center", ncols=3, frameon=False)


@figure
def boundary(gradient_descent: Answer, predict: Answer) -> None:
    """One linear model's regions at two thresholds."""
    X, y = _task("Chinstrap", *BILL)
    w, b, _ = _train(gradient_descent, X, y, 3.0, 200)
    canvas, panels = subplots(1, 2, figsize=(9, 4.2), sharey=True)
    for panel, threshold in zip(panels, (0.5, 0.1), strict=True):
        _regions(panel, predict(_grid(), w, b, threshold), X, y)
        labels = as_numbers(predict(X, w, b, threshold), y.shape)
        missed, alarms = np.sum(labels < y), np.sum(labels > y)
        panel.set_title(f"Threshold {threshold}: {missed} missed, {alarms} false alarms")
    _finish_regions(canvas, panels)


@figure
def polynomial_boundaries(
    polynomial_features: Answer, gradient_descent: Answer, predict: Answer
) -> None:
    """The regions at a low degree, and at a high one without and with a penalty."""
    X, y = _task("Chinstrap", *BILL)
    canvas, panels = subplots(1, 3, figsize=(11, 4), sharey=True)
    both = np.vstack([X, _grid()])
    for panel, (degree, l2) in zip(panels, [(2, 0.0), (6, 0.0), (6, 10.0)], strict=True):
        shape = len(both), degree * (degree + 3) // 2
        features = as_numbers(polynomial_features(both, degree), shape)
        # High powers are huge. Scaled alike, all columns can share one learning rate.
        birds, grid = np.split(features / features[: len(X)].std(axis=0), [len(X)])
        w, b, _ = _train(gradient_descent, birds, y, 2.0, 600, l2)
        _regions(panel, predict(grid, w, b), X, y)
        errors = np.sum(as_numbers(predict(birds, w, b), y.shape) != y)
        panel.set_title(f"Degree {degree}, l2 = {l2:g}: {errors} errors")
    _finish_regions(canvas, panels)


def _costs(cost: Answer, weights: Floats, X: Floats, y: Any) -> list[float]:
    return [float(as_numbers(cost(X, y, np.array([w]), 0.0), ())) for w in weights]


@figure
def cost_curves(log_loss: Answer, squared_error: Answer) -> None:
    """Both costs of a model with one weight, on two sets of data."""
    sets = {"penguins": _task("Gentoo", "flipper_length_mm"), "five examples": DISAGREEING}
    costs = {"Log-loss": log_loss, "Squared error": squared_error}
    _, rows = subplots(2, 2, figsize=(9, 5.6), sharex=True)
    for panels, (source, examples) in zip(rows, sets.items(), strict=True):
        for panel, (name, cost), colour in zip(panels, costs.items(), COLOURS, strict=False):
            panel.plot(WEIGHTS, _costs(cost, WEIGHTS, *examples), color=colour)
            panel.plot(START, _costs(cost, np.array([START]), *examples), "o", color="black")
            panel.set(ylabel="cost", title=f"{name}: {source}", xticks=WEIGHTS[::50])
    for panel in rows[-1]:
        panel.set_xlabel("weight w")


@figure
def chord(squared_error: Answer, nonconvex_witness: Answer) -> None:
    """The student's witness, on the curve of the squared error."""
    X, y = _task("Gentoo", "flipper_length_mm")
    pair = np.array([as_numbers(w, ()) for w in as_parts(nonconvex_witness(X[:, 0], y), 2)])
    left, right, middle = _costs(squared_error, np.append(pair, pair.mean()), X, y)
    below, between = (left + right) / 2, np.linspace(pair[0], pair[1], 41)
    views = {"Your witness, on the penguins": np.union1d(WEIGHTS, between), "Close up": between}
    _, panels = subplots(1, 2, figsize=(9, 3.6))
    for panel, (title, weights) in zip(panels, views.items(), strict=True):
        panel.plot(weights, _costs(squared_error, weights, X, y), color=COLOURS[1], label="J(w)")
        panel.plot(pair, [left, right], "o--", color=COLOURS[0], label="your chord")
        panel.vlines(pair.mean(), below, middle, color="black", label=f"gap = {middle - below:.3g}")
        panel.set(xlabel="weight w", ylabel="squared error", title=title)
    panels[0].legend(frameon=False)
