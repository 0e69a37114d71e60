"""The public checks of `naive_bayes`."""

import numpy as np

from autograder.course.declare import Check, Picture, Public, Scores
from classkit.judges.naive_bayes import any_epsilon, estimated_accuracy


def floats(*rows):
    return tuple(np.array(row, dtype=float) for row in rows)


def images(text):
    """Images that are written as strings of pixels: "10 01"."""
    return np.array([list(image) for image in text.split()], dtype=float)


def labelled(text):
    """Images and their labels, written as pixels:label."""
    rows = images(text.replace(":", ""))
    return rows[:, :-1], rows[:, -1].astype(int)


def contest(train, validation, ks):
    X, y = labelled(train)
    return X, y, *labelled(validation), int(y.max()) + 1, ks


def validation_accuracies(X_train, y_train, X_val, y_val, n_classes, ks):
    members = np.eye(n_classes)[y_train].T
    sizes, accuracies = members.sum(axis=1), {}
    for k in ks:
        theta = (members @ X_train + k) / (sizes[:, None] + 2 * k)
        joint = X_val @ np.log(theta).T + (1 - X_val) @ np.log(1 - theta).T + np.log(sizes)
        accuracies[k] = np.mean(joint.argmax(axis=1) == y_val)
    return accuracies


TWO = floats([0.25, 0.75], [[0.5, 0.2], [0.9, 0.6]])
THREE = floats([0.2, 0.7, 0.1], [[0.8, 0.3], [0.4, 0.6], [0.1, 0.9]])
WIDE = floats(
    [0.6, 0.1, 0.3], [[0.2, 0.7, 0.4, 0.55], [0.9, 0.15, 0.6, 0.8], [0.6, 0.4, 0.85, 0.1]]
)
EVERY_IMAGE = images(" ".join(f"{number:04b}" for number in range(16)))

PUBLIC = {
    "laplace_formula": Public(
        [
            Check(
                "Holds for sample counts and strengths",
                [
                    {"c": 3, "n": 14, "k": 2, "v": 4},
                    {"c": 1, "n": 6, "k": 0.5, "v": 3},
                    {"c": 5, "n": 9, "k": 3, "v": 2},
                    {"c": 2, "n": 20, "k": 1.5, "v": 7},
                    {"c": 8, "n": 11, "k": 0.1, "v": 10},
                ],
            )
        ]
    ),
    "laplace": Public(
        [
            Check(
                "Smooths the counts",
                [
                    (*floats([6, 2, 3]), 3.0),
                    (*floats([5, 1]), 2.0),
                    (*floats([2, 7, 2, 4, 1]), 50.0),
                ],
            ),
            Check(
                "Gives outcomes that were never seen their share",
                [(*floats([4, 0, 3]), 1.0), (*floats([0, 9, 0, 3]), 2.0)],
                unless="a count is 0",
            ),
            Check(
                "Takes a fractional strength",
                [(*floats([3, 1, 2]), 0.5), (*floats([1, 8, 5, 2]), 2.75)],
                unless="k is fractional",
            ),
            Check(
                "Does not smooth at strength 0",
                [(*floats([3, 1]), 0.0), (*floats([2, 0, 5]), 0.0)],
                unless="k is 0",
            ),
        ],
        picture=Picture(
            "A die after 8 throws, at strength 0.5",
            (*floats([0, 1, 4, 2, 0, 1]), 0.5),
            range(1, 7),
            "face",
            "smoothed probability",
        ),
    ),
    "fit_naive_bayes": Public(
        [
            Check(
                "Estimates the priors and the smoothed pixel probabilities",
                [
                    (*labelled("101:1 100:0 001:1"), 2, 2.0),
                    (*labelled("10:2 11:0 00:1 10:2 01:0 10:2"), 3, 3.0),
                    (*labelled("1010:1 1100:2 1001:1 1000:0 1011:1 1110:2 1010:1"), 3, 1.0),
                ],
            ),
            Check(
                "Takes a fractional strength",
                [
                    (*labelled("110:0 011:1 010:0 110:0"), 2, 0.5),
                    (*labelled("10:3 01:0 11:1 00:2 11:3 01:3"), 4, 1.25),
                ],
                unless="k is fractional",
            ),
            Check(
                "Does not smooth at strength 0",
                [
                    (*labelled("10:0 11:0 01:1"), 2, 0.0),
                    (*labelled("101:1 001:0 100:2 111:1 101:1"), 3, 0.0),
                ],
                unless="k is 0",
            ),
        ],
        parts=("priors", "theta"),
    ),
    "log_joint": Public(
        [
            Check(
                "Combines the prior with the evidence of every pixel",
                [
                    (images("10 01"), *THREE),
                    (images("01 11 00"), *TWO),
                    (images("10 11"), *TWO),
                    (images("1010 0111 0000 1101 1111"), *WIDE),
                    (images("10 01"), *floats([0.4, 0.6], [[0.004, 0.3], [0.5, 0.996]])),
                ],
            ),
            Check(
                "Gives one row for one image",
                [(images("10"), *TWO), (images("0110"), *WIDE)],
                unless="there is only one image",
            ),
            Check(
                "Gives -inf for the impossible, and never NaN",
                [
                    (images("01 11"), *floats([0.25, 0.75], [[0, 0.2], [0.9, 0.6]])),
                    (images("10 11 00"), *floats([0.4, 0.6], [[1, 0], [0.5, 1]])),
                ],
                unless="theta holds 0 or 1",
                stable=True,
            ),
            Check(
                "Stays accurate for thousands of pixels",
                [
                    (images("1" * 1000), *floats([0.25, 0.75], [[0.1] * 1000, [0.4] * 1000])),
                    (images("0" * 1000), *floats([0.4, 0.6], [[0.8] * 1000, [0.7] * 1000])),
                ],
                unless="there are thousands of pixels",
                stable=True,
            ),
        ],
        judge=any_epsilon,
    ),
    "predict_naive_bayes": Public(
        [
            Check(
                "Predicts the most probable class",
                [
                    (images("10 01 00"), *TWO),
                    (images("10 01 11 00"), *floats([0.3, 0.5, 0.2], THREE[1])),
                    (EVERY_IMAGE, *WIDE),
                    (EVERY_IMAGE, *floats([0.13, 0.22, 0.65], WIDE[1])),
                    (images("1011"), *WIDE),
                    (images("1 0"), *floats([0.25, 0.75], [[0.6], [0.2002]])),
                ],
            ),
            Check(
                "Takes the lowest index when classes tie",
                [
                    (images("1 0"), *floats([0.5, 0.5], [[0.25], [0.25]])),
                    (images("1 0"), *floats([0.25, 0.375, 0.375], [[0.1], [0.75], [0.75]])),
                    (images("0 1"), *floats([0.25, 0.75], [[0.25], [0.75]])),
                    (images("0"), *floats([0.25, 0.5, 0.25], [[0.5], [0.75], [0.875]])),
                ],
                unless="two classes tie",
            ),
        ]
    ),
    "tune_smoothing": Public(
        [
            Check(
                "Chooses the strength with the best validation accuracy",
                [
                    contest("1:0 0:1 0:1 0:1 0:1", "1:1 0:1 1:1 1:0", [0.25, 4.0]),
                    contest("11:0 11:0 00:0 00:0 00:0 11:1", "11:1 00:0", [3.0, 0.01, 8.0]),
                    contest(
                        "001:0 000:0 010:0 001:1 001:1 011:2 001:0 001:1",
                        "000:1 011:2 001:0 001:0 001:0 001:1",
                        [1.5, 0.5, 8.0, 0.1],
                    ),
                    contest(
                        "111:2 110:1 110:2 101:1 000:0 000:2 011:1 111:2",
                        "011:0 111:2 001:2 101:1 011:0 001:2",
                        [0.1, 8.0, 3.0, 0.5],
                    ),
                    contest(
                        "101:2 100:2 111:1 001:0 001:0 111:1 010:1 101:2",
                        "110:1 101:0 111:2 001:2 101:1 011:1",
                        [1.5, 3.0, 0.1, 8.0, 0.5],
                    ),
                    contest(
                        "0011:2 0010:2 0010:0 0011:1 0101:1 1111:0 1100:1 1101:2 0101:2 0100:2",
                        "1101:1 1001:1 1010:2 0010:2 1011:0 1110:2 0001:0 0110:0 0111:0",
                        [20.0, 1.5, 8.0, 3.0, 0.05, 0.75, 0.25],
                    ),
                    contest(
                        "1001:0 1000:1 0100:2 0100:2 1010:2 1011:0 0010:1 0101:1 0011:0 0011:1",
                        "0000:2 0001:1 1110:1 1000:2 0110:1 1100:2 0111:2 1110:1 0101:0",
                        [1.5, 8.0, 0.25, 0.05, 0.75, 3.0, 20.0],
                    ),
                ],
            ),
            Check(
                "Copes with a class that is missing from the validation labels",
                [
                    contest(
                        "101:2 101:0 100:0 001:1 100:0 101:2 100:0 000:1",
                        "101:0 101:1 101:1 111:0 100:0",
                        [8.0, 1.5, 0.5],
                    ),
                    contest(
                        "000:2 111:1 001:2 101:1 011:0 111:1 100:1 101:2",
                        "001:0 111:1 010:1 110:1 110:1",
                        [20.0, 0.5, 1.5],
                    ),
                ],
                unless="a class is missing from the validation labels",
            ),
            Check(
                "Takes the smallest of the strengths that tie",
                [
                    contest("11:0 01:0 11:1 01:0 11:0", "11:0 11:1 10:0", [0.25, 2.0, 0.5, 5.0]),
                    contest("01:0 11:1 01:0 01:1 00:0", "01:1 01:0 11:0", [5.0, 2.0, 10.0, 0.5]),
                    contest(
                        "011:1 001:0 010:0 001:2 111:2 011:2 111:0 110:0",
                        "101:2 010:0 011:0 111:1 111:2 100:2",
                        [20.0, 3.0, 1.5, 0.1, 8.0],
                    ),
                    contest(
                        "011:0 010:0 000:1 101:2 101:2 010:0 010:0 110:2",
                        "010:0 101:2 110:0 010:0 100:2 001:1",
                        [20.0, 8.0, 0.1, 0.5, 1.5],
                    ),
                    contest("10:0 10:0 01:1", "10:1 01:0", [1.0, 0.25, 0.5]),
                    contest("1:0 0:1", "1:1 0:0", [2.0, 0.5]),
                    contest("10:0 01:1", "01:0 10:1", [3.0, 2.0, 5.0]),
                ],
                unless="several strengths tie",
            ),
        ],
        scores=Scores("validation accuracy", validation_accuracies),
    ),
    "naive_bayes_weights": Public(
        [
            Check(
                "Gives the weights and the bias of the log-odds",
                [
                    TWO,
                    floats([0.8, 0.2], [[0.25], [0.6]]),
                    floats([0.4, 0.6], [[0.2, 0.5, 0.9], [0.6, 0.25, 0.7]]),
                    floats([0.5, 0.5], [[0.3, 0.8], [0.55, 0.1]]),
                    floats([0.9, 0.1], [[0.005, 0.7, 0.4, 0.55], [0.9, 0.15, 0.995, 0.8]]),
                ],
            )
        ],
        parts=("w", "b"),
    ),
    "digit_features": Public(measure=estimated_accuracy),
}
