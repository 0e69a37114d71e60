"""A legend is judged as it is drawn, also where its texts were given to `ax.legend` itself."""

import numpy as np
import pytest

from classkit.judges.perceptron import what_is_wrong

X, Y = np.array([[0.0, 1.0], [2.0, -1.0], [1.0, 3.0]]), np.array([1, -1, 1])


@pytest.mark.parametrize(
    ("order", "said"),
    [
        ((-1, 1, "line"), "Nothing."),
        ((1, -1, "line"), "class -1 stands for the points (0, 1), (1, 3)"),
        (("line", -1, 1), "class +1 stands for the points (2, -1)"),
    ],
)
def test_the_order_of_drawing_decides_what_a_text_names(order, said):
    def plot_boundary(ax, X, y, w, b, names):
        for part in order:
            if part == "line":
                ax.plot([0, 2], [0, 0])
            else:
                ax.scatter(*X[y == part].T)
        ax.set(xlabel=names[0], ylabel=names[1])
        ax.legend(["class -1", "class +1"])

    assert said in what_is_wrong(plot_boundary, X, Y, np.array([0.0, 1.0]), 0.0, ["u", "v"])


@pytest.mark.parametrize(
    ("style", "differ"),
    [
        (lambda y: {"color": "k"}, False),
        (lambda y: {"c": y}, False),
        (lambda y: {"c": y, "vmin": -1, "vmax": 1}, True),
        (lambda y: {"color": "k", "marker": "ox"[int(y[0] > 0)]}, True),
        (lambda y: {"edgecolors": "k", "facecolors": "k" if y[0] > 0 else "none"}, True),
    ],
)
def test_the_classes_must_look_different(style, differ):
    def plot_boundary(ax, X, y, w, b, names):
        for label in -1, 1:
            ax.scatter(*X[y == label].T, label=f"class {label:+}", **style(y[y == label]))
        ax.plot([0, 2], [0, 0])
        ax.set(xlabel=names[0], ylabel=names[1])
        ax.legend()

    said = what_is_wrong(plot_boundary, X, Y, np.array([0.0, 1.0]), 0.0, ["u", "v"])
    assert ("Nothing." if differ else "cannot be told apart") in said
