"""The public checks of `perceptron`."""

import numpy as np

from autograder.course.declare import Check, Picture, Public


def step(w, b, x, y, *steepness):
    return np.array(w, dtype=float), b, np.array(x, dtype=float), y, *steepness


def run(X, y, *settings):
    return np.array(X, dtype=float), np.array(y), *settings


PUBLIC = {
    "perceptron_step": Public(
        [
            Check(
                "Updates on a misclassified example",
                [
                    step([2, -3], 0.5, [4, 2], -1),
                    step([3, 2], -4.0, [-1, 3], 1),
                    step([1, -2, 4], 2.5, [1, 0.5, -0.5], -1),
                    step([-6, 4], 2.0, [1.5, -0.5], 1),
                    step([8, 5], -3.0, [1, 0.5], -1),
                ],
            ),
            Check(
                "Leaves the parameters alone when the example is right",
                [
                    step([2, -1], -3.0, [3, 1], 1),
                    step([1, 2], -2.5, [4, -1], -1),
                    step([-2, 1, 0.5], 1.0, [0.5, -1, 2.25], 1),
                    step([-2, 1], 2.0, [3, 1], -1),
                    step([3, 1], 4.0, [1, -1], 1),
                ],
            ),
            Check(
                "Updates when the margin is exactly 0",
                [
                    step([0, 0], 0.0, [2, 3], 1),
                    step([0, 0], 0.0, [-1, 4], -1),
                    step([1, 2], -4.0, [2, 1], -1),
                    step([3, -1], 2.0, [1, 5], 1),
                ],
                unless="the margin is exactly 0",
            ),
            Check(
                "Makes no update for a tiny positive margin",
                [step([1, 2], 0.000001, [2, -1], 1), step([2], 0.0, [-0.000001], -1)],
                unless="the margin is positive but tiny",
            ),
        ],
        parts=("w", "b"),
    ),
    "train_perceptron": Public(
        [
            Check(
                "Steps through the examples in order, and counts each epoch's updates",
                [
                    run([[0, 0], [3, -3], [2, -1]], [-1, -1, 1], 2),
                    run([[-1, 0], [3, 3], [-1, 0], [-1, -1], [3, 3]], [-1, 1, 1, 1, -1], 4),
                    run([[0.5, 1.25], [1.5, -0.5], [-0.25, 2], [1, 0.75]], [1, -1, -1, 1], 3),
                    run([[1], [1]], [1, -1], 3),
                    run([[1.5, 0.5], [0.25, -2.5], [2, -0.75]], [1, 1, -1], 2),
                    run([[2], [-1], [2], [-1]], [-1, 1, 1, -1], 12),
                    run([[1], [-0.999999], [3]], [1, 1, -1], 2),
                ],
            ),
            Check(
                "Stops after the first epoch with no update",
                [
                    run([[2, 1], [-2, -2], [-2, 0]], [1, -1, 1], 5),
                    run(
                        [[-2, 3, 1], [-2, 0, 3], [2, -3, -2], [3, -1, -1], [0, 0, 0]],
                        [1, -1, -1, 1, -1],
                        8,
                    ),
                ],
                unless="an epoch makes no update",
            ),
            Check(
                "Stops at the limit, even if the last epoch has put every example right",
                [run([[2], [-1]], [1, -1], 1), run([[1, 2], [3, -1]], [1, -1], 1)],
                unless="the last epoch allowed puts every example right",
            ),
            Check(
                "Returns the starting values after 0 epochs",
                [run([[1, 2], [3, 1]], [1, -1], 0), run([[2], [4], [1]], [-1, 1, 1], 0)],
                unless="epochs is 0",
            ),
        ],
        parts=("w", "b", "mistakes"),
        picture=Picture(
            "Five examples that no line separates",
            run([[1, 2], [3, -1], [-2, 1], [2, 2], [0, -3]], [1, 1, -1, -1, -1], 10),
            range(1, 11),
            "epoch",
            "updates",
            part=2,
        ),
    ),
    "plot_boundary": Public(
        examples="""
        >>> from classkit.judges.perceptron import what_is_wrong
        >>> X, y = np.array([[-1.0, 2.0], [24.0, 0.0], [2.0, 3.0]]), np.array([1, -1, -1])
        >>> w, b, names = np.array([-3.0, 4.0]), 5.0, ["length", "depth"]
        >>> what_is_wrong(plot_boundary, X, y, w, b, names)
        'Nothing.'
        """
    ),
    "logistic_step_size": Public(
        [
            Check(
                "Holds at sample margins and steepnesses",
                [
                    {"m": m, "a": a}
                    for m, a in [(0.5, 3), (-1, 2), (2, 0.25), (-1.5, 0.6), (0.8, 1.7), (0, 4)]
                ],
            )
        ]
    ),
    "logistic_step": Public(
        [
            Check(
                "Takes one step up the gradient",
                [
                    step([2, -3], -1.5, [4, 2], -1, 2.0),
                    step([3, 2], -4.0, [-1, 3], 1, 0.5),
                    step([1, -2], 0.5, [2, 1], 1, 3.0),
                    step([0.5, -1, 2], -0.25, [1, 0.5, -0.5], -1, 1.5),
                    step([-1.5], 2.0, [3], 1, 1.0),
                    step([2, 1], -3.0, [1, 1.01], 1, 150.0),
                    step([2, 3], 0.5, [2, 1], -1, 1.0),
                ],
            ),
            Check(
                "Takes a step from the boundary",
                [step([0, 0], 0.0, [2, 3], 1, 2.0), step([1, 2], -4.0, [2, 1], -1, 5.0)],
                unless="the margin is exactly 0",
            ),
            Check(
                "Takes the perceptron's step when the sigmoid is very steep",
                [
                    step([2, -3], 0.5, [4, 2], -1, 1e6),
                    step([3, 2], -4.0, [-1, 3], 1, 1e6),
                    step([2, -1], -3.0, [3, 1], 1, 1e6),
                    step([1, 2], -2.5, [4, -1], -1, 1e6),
                    step([1, 2], 0.000001, [2, -1], 1, 1e6),
                ],
                unless="a is huge",
                stable=True,
            ),
        ],
        parts=("w", "b"),
    ),
    "train_multiclass_perceptron": Public(
        [
            Check(
                "Updates the true and the predicted row on each mistake",
                [
                    run([[0, -1], [1, 3], [1, 2]], [2, 0, 1], 3, 2),
                    run([[3, 1], [2, -1], [1, 2], [2, 2]], [0, 1, 2, 0], 3, 1),
                    run([[0, -1], [1, 0.5], [0.5, -1.5], [1.5, 1]], [1, 0, 0, 1], 2, 3),
                    run([[1, 2, 0], [2, 0.5, 1], [1, 1, 1], [0.25, 2, 2]], [0, 3, 1, 2], 4, 7),
                    run([[1, 0], [0, 1], [1, 1], [0, 0]], [1, 2, 2, 0], 3, 2),
                    run([[0.0625, 0], [0, 0.125], [0.125, 0.0625], [0, 0]], [2, 1, 2, 0], 3, 3),
                ],
            ),
            Check(
                "Keeps a row for a class with no examples",
                [
                    run([[0, -1], [1, 3], [1, 2]], [1, 0, 1], 3, 2),
                    run(
                        [[1.5, -1.5], [-1, 0], [1, 0.5], [-1, 1], [-0.5, 1]], [0, 2, 2, 1, 2], 4, 3
                    ),
                ],
                unless="a class has no examples",
            ),
            Check(
                "Returns zeros after 0 epochs",
                [run([[1, 2], [3, 1]], [1, 0], 2, 0), run([[2], [4], [1]], [2, 0, 1], 3, 0)],
                unless="epochs is 0",
            ),
        ]
    ),
}
