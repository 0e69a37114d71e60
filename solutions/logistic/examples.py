"""The public checks of `logistic`."""

import numpy as np

from autograder.course.declare import Check, Picture, Public
from classkit.judges.logistic import witness


def data(X, y, w, b):
    return np.array(X, dtype=float), np.array(y), np.array(w, dtype=float), b


def scored(scores, *rest):
    """Arguments of `predict` that give these scores."""
    return (np.array(scores)[:, None] + 1.5) / 2, np.array([2.0]), -1.5, *rest


# The scores are -1, 2 and 0.5.
SMALL = data([[3, 1.5], [4, 0.25], [-2, -0.5]], [1, 0, 1], [0.5, -2], 0.5)
TALL = data([[1, 2], [-2, 0.5], [0.5, -1], [3, 1], [-1, -2]], [0, 1, 0, 1, 0], [0.8, -0.4], -0.7)
WIDE = data([[0.5, -1, 2], [1.5, 0.3, -0.6]], [0, 1], [-1.2, 0.7, 0.9], 0.4)
SQUARE = data([[2, -1], [0.5, 3]], [1, 0], [-0.5, 0.75], 0.25)
ONE_EXAMPLE = data([[2, -1, 0.5]], [1], [0.25, 1.5, -2], 0.75)
ONE_FEATURE = data([[2], [-1], [0.5]], [0, 0, 0], [1.5], -0.5)
CONFIDENT = data([[4, 1], [-3, 2], [5, -2], [-1, 3]], [0, 1, 1, 0], [1.5, -0.75], 0.25)

PROBABILITIES = [
    {"y": y, "p": p} for y, p in [(1, 0.75), (0, 0.75), (1, 0.1), (0, 0.4), (0, 0.97), (1, 0.55)]
]
CURVE = np.linspace(-6, 6, 25)
AXIS = np.linspace(-3, 3, 21)
GRID = np.array([[x1, x2] for x2 in AXIS for x1 in AXIS])
MANY = data(GRID[::12], np.resize([0, 1, 0], 37), [0.4, -0.6], 0.3)


SHAPES = [
    Check(
        "Works when X is square",
        [SQUARE, data([[1, 3], [-2, 0.5]], [1, 1], [0.6, -0.3], -0.5)],
        unless="X is square",
    ),
    Check(
        "Works for one example",
        [ONE_EXAMPLE, data([[3, -2]], [0], [0.5, 1.5], 0.25)],
        unless="there is only one example",
    ),
    Check(
        "Works for one feature and one class",
        [ONE_FEATURE, data([[3], [-2]], [1, 1], [-0.5], 0.75)],
        unless="there is only one feature, or only one class",
    ),
    Check("Uses every example of a larger set", [MANY], unless="there are many examples"),
]


PENALTY = Check(
    "Penalises the weights, and not the bias",
    [(*SMALL, 4.0), (*TALL, 0.3), (*WIDE, 25.0)],
    unless="there is a penalty",
)

PUBLIC = {
    "sigmoid": Public(
        [
            Check(
                "Gives the sigmoid of each element of a vector",
                [(np.array([2.0, -3.0, 0.5]),), (np.array([-11.0, -6.5, -0.25, 0.0, 1.5, 8.0]),)],
            ),
            Check("Handles a float", [(2.0,), (-1.5,)], unless="z is a single number"),
            Check(
                "Handles an array of integers",
                [(np.array([-2, 0, 3]),), (np.array([4, -1]),)],
                unless="z holds integers",
            ),
            Check(
                "Keeps the shape of an array with several axes",
                [
                    (np.array([[2.0, -1.0, 0.5], [-3.0, 1.5, 4.0]]),),
                    (np.array([[[0.5, -2.0]], [[3.0, -0.75]]]),),
                ],
                unless="z has more than one axis",
            ),
            Check(
                "Stays within 1e-12 of the true value far out on both sides",
                [(np.array([-800.0, -17.0, 800.0]),), (800.0,), (-800.0,), (-750.0,)],
                unless="z is very large or very negative",
                stable=True,
                rtol=0,
                atol=1e-12,
            ),
        ],
        picture=Picture("The sigmoid", (CURVE,), CURVE, "z", "sigmoid(z)"),
    ),
    "loss_one_line": Public([Check("Gives the loss for both labels", PROBABILITIES)]),
    "loss_slope": Public([Check("Gives the slope in the score for both labels", PROBABILITIES)]),
    "log_loss": Public(
        [
            Check("Gives the mean loss", [SMALL, TALL, WIDE]),
            PENALTY,
            *SHAPES,
            Check(
                "Stays exact for very large scores",
                [
                    data([[20], [-1]], [0, 1], [2], 0.5),
                    data([[400], [-400]], [0, 1], [2], 0.0),
                    data([[390], [-380], [1]], [1, 0, 1], [2], 0.5),
                    data([[3], [-4], [6]], [1, 0, 1], [2], 0.5),
                    data([[3], [-4]], [0, 1], [2], 0.5),
                ],
                unless="a score is very large or very negative",
                stable=True,
            ),
        ]
    ),
    "log_loss_gradient": Public(
        [
            Check("Gives the slopes of the mean loss", [SMALL, TALL, WIDE, CONFIDENT]),
            PENALTY,
            *SHAPES,
        ],
        parts=("dw", "db"),
    ),
    "gradient_descent": Public(
        [
            Check(
                "Updates w and b together, and lists the loss after each update",
                [
                    (*SMALL, 0.5, 2),
                    (*SMALL, 0.25, 1),
                    (*TALL, 0.3, 11),
                    (*SQUARE, 0.001, 3),
                    (*MANY, 0.7, 2),
                ],
            ),
            Check(
                "Includes the penalty in the updates and in the history",
                [(*SMALL, 0.25, 2, 4.0), (*WIDE, 0.2, 3, 0.6), (*WIDE, 0.05, 2, 25.0)],
                unless="there is a penalty",
            ),
            Check(
                "Makes no update when steps is 0",
                [(*SMALL, 0.5, 0), (*WIDE, 0.2, 0)],
                unless="steps is 0",
            ),
            Check(
                "Carries on when the loss stands still",
                [
                    (*data([[2], [2]], [0, 1], [0], 0.0), 0.5, 3),
                    (*data([[1, 3], [1, 3]], [1, 0], [0, 0], 0.0), 0.2, 4),
                ],
                unless="the loss has stopped falling",
            ),
            Check(
                "Carries on when every example is already classified rightly",
                [
                    (*data([[2], [-3]], [1, 0], [0.5], 0.25), 0.5, 3),
                    (*data([[2], [1]], [0, 0], [-1.5], 0.5), 0.2, 2),
                ],
                unless="every example is already classified rightly",
            ),
            Check(
                "Carries on when a step is so long that the loss rises",
                [
                    (*data([[2], [2], [1]], [0, 1, 1], [0.5], -0.25), 3.0, 3),
                    (*data([[3], [2.5]], [0, 1], [0.1], 0.1), 1.5, 2),
                ],
                unless="a step makes the loss rise",
            ),
        ],
        parts=("w", "b", "history"),
    ),
    "predict": Public(
        [
            Check(
                "Predicts the more probable class when no threshold is given",
                [
                    (np.array([[3, 1.5], [4, 0.25], [-2, -0.375]]), np.array([0.5, -2]), 0.5),
                    (GRID[5::29], np.array([0.7, -0.3]), -0.65),
                    scored([-3, -1.2, -0.6, -0.2, -0.03, -2e-4, 2e-4, 0.03, 0.2, 0.6, 1.2, 3]),
                ],
            ),
            Check(
                "Compares the probability with the threshold that is given",
                [
                    scored([-0.5, 0.5, 1.0, 2.0], 0.75),
                    scored([-3, -1.5, -1.387, -1.386, -1, -0.5, 0.1, 0.3, 1, 2], 0.2),
                    (GRID[3::31], np.array([-0.9, 0.6]), 0.8, 0.7),
                    scored([-0.2, -0.05, 0.05, 0.2, 0.5, 0.8, 1.5, 2.1, 2.3], 0.9),
                    scored([-3.1, -2.3, -2.1, -1, -0.5, -0.3, -0.05, 0.05, 0.5], 0.1),
                ],
                unless="a threshold is given",
            ),
            Check(
                "A probability that equals the threshold gives class 1",
                [scored([0.0, -2.0, 2.0]), scored([-1.0, 0.0], 0.5)],
                unless="a probability equals the threshold",
            ),
            Check(
                "Works when X is square",
                [(np.array([[2, -1, 0], [4, 3, 1], [-3, 1, 2.0]]), np.array([1, -2, 0.5]), 0.25)],
                unless="X is square",
            ),
            Check("Works for one example", [scored([2.0])], unless="there is only one example"),
        ],
        picture=Picture(
            "Predicted labels at threshold 0.7",
            (GRID, np.array([1.0, -1.7]), 0.6, 0.7),
            AXIS,
            "x1",
            "x2",
            y=AXIS,
        ),
    ),
    "polynomial_features": Public(
        [
            Check(
                "Lists every monomial, in the stated order",
                [
                    (np.array([[2.0, 3.0], [5.0, -7.0], [0.5, 4.0]]), 2),
                    (np.array([[2.0, 5.0], [-3.0, 0.125]]), 3),
                    (np.array([[1.5, -0.7], [-2.3, 1.1], [0.317, 2.0]]), 4),
                ],
            ),
            Check(
                "Gives the features themselves at degree 1",
                [
                    (np.array([[2.0, 3.0], [-5.0, 0.5], [4.0, 7.0]]), 1),
                    (np.array([[3.0, -2.0], [0.5, 4.0]]), 1),
                ],
                unless="the degree is 1",
            ),
            Check(
                "Works for a single point",
                [(np.array([[3.0, -2.0]]), 2)],
                unless="there is only one example",
            ),
            Check(
                "Works where a feature is 0",
                [(np.array([[0.0, 2.0], [3.0, 0.0]]), 2)],
                unless="a feature is 0",
            ),
            Check(
                "Works at a high degree",
                [(np.array([[2.0, -1.5], [0.5, 3.0]]), 7)],
                unless="the degree is high",
            ),
        ]
    ),
    "squared_error": Public(
        [
            Check(
                "Gives the mean squared difference between probability and label",
                [SMALL, TALL, WIDE, CONFIDENT],
            ),
            *SHAPES,
        ]
    ),
    "loss_curvature": Public(
        [
            Check(
                "Gives the second derivative for both labels, in either direction",
                [
                    {"u": u, **point}
                    for u, point in zip((2, -3, 0.5, 4, -1.5, 3), PROBABILITIES, strict=True)
                ],
            )
        ]
    ),
    "nonconvex_witness": Public(
        [
            Check(
                "Finds a witness, on whichever side of zero the curve bulges",
                [
                    (np.array([2.0, -0.5]), np.array([1, 0])),
                    (np.array([2.0, -0.5]), np.array([0, 1])),
                    (np.array([0.5, -0.3, 0.7, 0.4]), np.array([1, 0, 1, 1])),
                    (np.array([-4.0, 3.0, 0.5, 5.0, -2.0]), np.array([1, 0, 1, 0, 1])),
                    (
                        np.array([5.0, -0.8, 0.6, -0.7, -0.5, 0.9, 0.2]),
                        np.array([0, 0, 1, 0, 0, 1, 0]),
                    ),
                ],
            ),
            Check(
                "Finds a witness when only a few pairs of integers have a large enough gap",
                [
                    (np.array([0.125, -0.12]), np.array([1, 0])),
                    (np.array([0.125, -0.12]), np.array([0, 1])),
                    (np.array([0.12, 0.125, -0.124, 0.122]), np.array([0, 0, 1, 0])),
                ],
                unless="the only witnesses have a small gap and lie near -10 or 10",
            ),
        ],
        parts=("w1", "w2"),
        judge=witness,
    ),
}
