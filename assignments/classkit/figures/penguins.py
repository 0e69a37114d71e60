"""The plane of two penguin measurements, on which several figures are drawn."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from classkit import data
from classkit.compare import Floats
from classkit.figures import COLOURS

MARKERS = "o^s"


def grid(measurements: tuple[str, str]) -> tuple[Floats, Floats, Floats]:
    """A mesh around all the birds: its two coordinates, and the same points one to a row."""
    X, _ = data.penguins(*measurements)
    margin = 0.06 * np.ptp(X, axis=0)
    across, up = np.meshgrid(*np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 200).T)
    return across, up, np.column_stack([across.ravel(), up.ravel()])


def scatter(panel: Any, measurements: tuple[str, str], shown: Iterable[int]) -> None:
    """The birds of some species, with a legend and the axes' labels."""
    X, species = data.penguins(*measurements)
    for k in shown:
        birds = X[species == k].T
        panel.scatter(*birds, s=12, color=COLOURS[k], marker=MARKERS[k], label=data.SPECIES[k])
    across, up = (name.removesuffix("_mm").replace("_", " ") + " (mm)" for name in measurements)
    panel.set(xlabel=across, ylabel=up)
    panel.legend(loc="upper left" if "flipper_length_mm" in measurements else "lower right")
