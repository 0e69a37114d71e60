"""Figures for the assignment on naive Bayes and smoothing."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classkit import data
from classkit.compare import Floats, as_numbers, as_parts
from classkit.figures import COLOURS, figure, subplots

Answer = Callable[..., Any]
Labelled = tuple[Floats, NDArray[np.int64]]
SPLITS = {"training": slice(100), "validation": slice(-1000, -500), "test": slice(-500, None)}
STRENGTHS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
VETOED = 141  # A validation image that differs from all its digit's training images in one pixel.


def _images(split: str) -> Labelled:
    ink, digits = data.digits()
    return (ink[SPLITS[split]] >= 8).astype(float), digits[SPLITS[split]]


def _model(fit_naive_bayes: Answer, images: Labelled, k: float) -> tuple[Floats, Floats]:
    classes = len(np.unique(images[1]))
    priors, theta = as_parts(fit_naive_bayes(images[0].copy(), images[1].copy(), classes, k), 2)
    return as_numbers(priors, (classes,)), as_numbers(theta, (classes, images[0].shape[1]))


def _draw(panel: Any, pixels: Floats, **style: Any) -> Any:
    panel.set(xticks=[], yticks=[])
    panel.spines[:].set(visible=True, color="0.7")
    return panel.imshow(pixels.reshape(8, 8), **{"cmap": "Greys", "vmin": 0, "vmax": 1, **style})


@figure
def guilty_pixel() -> None:
    """One pixel that training never saw sends the right digit's probability to zero."""
    (X, y), (X_new, y_new) = _images("training"), _images("validation")
    image, digit = X_new[VETOED], y_new[VETOED]
    examples = X[y == digit]
    agreement = np.mean(examples == image, axis=0)
    guilty = int(agreement.argmin())

    _, (seen, new, product) = subplots(1, 3, figsize=(10, 3.2), width_ratios=(1, 1, 1.6))
    _draw(seen, examples.sum(axis=0), vmax=len(examples))
    _draw(new, image)
    seen.set_title(f"All {len(examples)} training {digit}s, overlaid")
    new.set_title(f"A new {digit}")
    for panel in (seen, new):
        panel.plot(guilty % 8, guilty // 8, "s", ms=20, mfc="none", mec=COLOURS[1], mew=3)
    product.step(range(64), agreement.cumprod(), where="post")
    product.plot(guilty, 0, "o", color=COLOURS[1])
    product.set_yscale("symlog", linthresh=1e-7)
    product.annotate(
        f"pixel {guilty}: exactly 0\nfrom here on",
        (guilty, 0),
        xytext=(guilty + 8, 1e-5),
        color=COLOURS[1],
        arrowprops={"arrowstyle": "->", "color": COLOURS[1]},
    )
    product.set(
        title=f"P(pixels so far | {digit}), unsmoothed", xlabel="pixel, in reading order from 0"
    )


@figure
def templates(fit_naive_bayes: Answer) -> None:
    """Each digit's pixel probabilities, with no, some and much smoothing."""
    training = _images("training")
    canvas, rows = subplots(3, 10, figsize=(10, 3.2))
    for panels, k in zip(rows, (0.0, 1.0, 30.0), strict=True):
        _, theta = _model(fit_naive_bayes, training, k)
        for panel, template in zip(panels, theta, strict=True):
            shades = _draw(panel, template)
            down, across = np.nonzero(np.isin(template, (0, 1)).reshape(8, 8))
            panel.plot(across, down, "x", color=COLOURS[1], ms=2.5, mew=0.6)
        panels[0].set_ylabel(f"k = {k:g}")
    canvas.colorbar(shades, ax=rows, label="P(on | digit)", pad=0.01)


@figure
def accuracy(fit_naive_bayes: Answer, predict_naive_bayes: Answer, tune_smoothing: Answer) -> None:
    """Accuracy against the strength of smoothing, and the chosen strength's final score."""
    sets = {name: _images(name) for name in SPLITS}

    def percent_right(name: str, k: float) -> float:
        X, y = sets[name]
        guesses = predict_naive_bayes(X.copy(), *_model(fit_naive_bayes, sets["training"], k))
        return 100 * float(np.mean(as_numbers(guesses, y.shape) == y))

    ks = (0.0, *STRENGTHS)
    _, panel = subplots(figsize=(7, 3.8))
    for name, style in (("training", "o-"), ("validation", "s-")):
        panel.plot(ks, [percent_right(name, k) for k in ks], style, label=name)
    chosen = tune_smoothing(*sets["training"], *sets["validation"], 10, list(STRENGTHS))
    best = float(as_numbers(chosen, ()))
    panel.axvline(best, color="0.4", linestyle=":", label=f"your choice: k = {best:g}")
    panel.set_title(f"On the test set, your choice gets {percent_right('test', best):.0f}%")
    panel.set_xscale("symlog", linthresh=STRENGTHS[0])
    panel.set_xticks([0, *STRENGTHS[::2]], [f"{k:g}" for k in (0, *STRENGTHS[::2])])
    panel.set(xlabel="strength k", ylabel="accuracy (%)", xlim=(-2e-4, 150), ylim=(0, 103))
    panel.grid(axis="y", color="0.9")
    panel.legend(frameon=False, loc="lower left", bbox_to_anchor=(0.12, 0))


@figure
def weights(fit_naive_bayes: Answer, naive_bayes_weights: Answer) -> None:
    """The templates of 3 and 8, and the weights that tell them apart."""
    X, y = _images("training")
    pair = np.isin(y, (3, 8))
    priors, theta = _model(fit_naive_bayes, (X[pair], (y[pair] == 8).astype(np.int64)), 1.0)
    w, b = as_parts(naive_bayes_weights(priors, theta.copy()), 2)
    w, b = as_numbers(w, (64,)), float(as_numbers(b, ()))
    canvas, panels = subplots(1, 3, figsize=(8.5, 2.8))
    for panel, template, digit in zip(panels, theta, (3, 8), strict=False):
        _draw(panel, template)
        panel.set_title(f"Template of {digit}")
    shades = _draw(panels[2], w, cmap="PuOr_r", vmin=-abs(w).max(), vmax=abs(w).max())
    panels[2].set_title(f"Weights (b = {b:.2f})")
    canvas.colorbar(shades, label="← for 3      for 8 →")


@figure
def scans(pages: Any, digits: Any = ()) -> None:
    """The first ten of some two-dimensional images, on one scale of grey."""
    shown = np.array(pages[:10], dtype=float)
    _, panels = subplots(1, len(shown), figsize=(len(shown), 1.4), squeeze=False)
    for panel, page in zip(panels[0], shown, strict=True):
        panel.imshow(page, cmap="Greys", vmin=0, vmax=shown.max())
        panel.set(xticks=[], yticks=[])
        panel.spines[:].set(visible=True, color="0.7")
    for panel, digit in zip(panels[0], digits, strict=False):
        panel.set_title(str(digit))


@figure
def features(digit_features: Answer, fit_naive_bayes: Answer, predict_naive_bayes: Answer) -> None:
    """Naive Bayes on the scans, with plain pixels and with the student's features."""
    pages, y = data.scans()
    shown = {"plain pixels": pages.reshape(len(y), -1) >= 8, "your features": digit_features(pages)}
    percents = []
    for X in (np.array(each, dtype=float) for each in shown.values()):
        guesses = predict_naive_bayes(X[300:], *_model(fit_naive_bayes, (X[:300], y[:300]), 1.0))
        percents.append(100 * np.mean(as_numbers(guesses, y[300:].shape) == y[300:]))
    _, panel = subplots(figsize=(6.4, 1.7))
    panel.bar_label(panel.barh(list(shown), percents), fmt="%.0f%%", padding=3)
    panel.invert_yaxis()
    panel.set(xlabel="accuracy on new scans (%)", xlim=(0, 100))
