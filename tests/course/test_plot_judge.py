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
