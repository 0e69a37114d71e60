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
VETOED = 153  # A test image that differs from all its digit's training images in just one pixel.


def _images(split: str) -> Labelled:
    ink, digits = data.digits()
    return (ink[SPLITS[split]] >= 8).astype(float), digits[SPLITS[split]]


def _model(fit_naive_bayes: Answer, images: Labelled, k: float) -> tuple[Floats, Floats]:
    classes = len(np.unique(images[1]))
    priors, theta = as_parts(fit_naive_bayes(images[0].copy(), images[1].copy(), classes, k), 2)
    return as_numbers(priors, (classes,)), as_numbers(theta, (classes, 64))


def _draw(panel: Any, pixels: Floats, **style: Any) -> Any:
    panel.set(xticks=[], yticks=[])
    panel.spines[:].set(visible=True, color="0.7")
    return panel.imshow(pixels.reshape(8, 8), **{"cmap": "Greys", "vmin": 0, "vmax": 1, **style})


@figure
def guilty_pixel() -> None:
    """One pixel that training never saw sends the right digit's probability to zero."""
    (X, y), (X_test, y_test) = _images("training"), _images("test")
    image, digit = X_test[VETOED], y_test[VETOED]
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
    """Accuracy on each set against the strength of smoothing, and the strength that was chosen."""
    sets = {name: _images(name) for name in SPLITS}
    ks = (0.0, *STRENGTHS)
    models = [_model(fit_naive_bayes, sets["training"], k) for k in ks]
    _, panel = subplots(figsize=(7, 3.8))
    for (name, (X, y)), style in zip(sets.items(), ("o-", "s-", "^-"), strict=True):
        guesses = [as_numbers(predict_naive_bayes(X.copy(), *model), y.shape) for model in models]
        panel.plot(ks, 100 * np.mean(np.array(guesses) == y, axis=1), style, label=name)
    chosen = tune_smoothing(*sets["training"], *sets["validation"], 10, list(STRENGTHS))
    best = float(as_numbers(chosen, ()))
    panel.axvline(best, color="0.4", linestyle=":", label=f"your choice: k = {best:g}")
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
