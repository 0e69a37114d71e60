import numpy as np

from autograder.course.declare import Check, Picture, Public
from classkit.judges.sigmoid import symmetrised


def floats(*values):
    return tuple(np.array(value, dtype=float) for value in values)


def derivation(symbols, *rows):
    points = [dict(zip(symbols.split(), row, strict=True)) for row in rows]
    return Public([Check("Holds at sample points", points)])


def elementwise(noun):
    """The sigmoid and its derivative take the same arguments, so they share their inputs."""
    curve = np.linspace(-4, 4, 41)
    return Public(
        [
            Check(
                f"Gives the {noun} at each entry, for a given steepness",
                [
                    (np.array([-1.0, 0.5, 2.0]), 2.0),
                    (np.array([3.0, -4.0, 0.0, 24.0]), 0.5),
                    (np.array([-0.4, 0.1]), 30.0),
                    (np.array([-80.0, 15.0, 70.0]), 0.05),
                ],
            ),
            Check(
                "Works for a steepness so gentle that a large z is an ordinary input",
                [
                    (np.array([-160.0, 30.0, 280.0]), 0.025),
                    (np.array([180.0, -400.0]), 0.01),
                    (np.array([-1500.0, 900.0]), 0.002),
                    (np.array([2000.0]), 0.001),
                ],
                unless="z is large but a * z is not",
            ),
            Check(
                "Uses a steepness of 1 when none is given",
                [(np.array([-2.0, 0.0, 3.0]),), (np.array([0.5, -12.0, 7.0]),)],
                unless="a is left out",
            ),
            Check(
                "Works for a steepness that is negative or zero",
                [
                    (np.array([-1.0, 2.0]), -2.0),
                    (np.array([3.0, -0.5]), -0.5),
                    (np.array([-1.0, 2.0]), 0.0),
                    (np.array([3.0, -0.5]), 0.0),
                ],
                unless="a is negative or zero",
            ),
            Check(
                f"Gives the {noun} at a single float",
                [(1.5, 2.0), (-2.0, 0.5)],
                unless="z is a single float",
            ),
            Check(
                "Takes an array of integers",
                [(np.array([-1, 0, 2]), 1.5), (np.array([3, -2]), 0.5)],
                unless="z is an array of integers",
            ),
            Check(
                "Keeps the shape of any array",
                [
                    (np.array([[1.0, -2.0], [0.5, 3.0]]), 2.0),
                    (np.array([[[-1.0, 0.0, 2.5], [4.0, 1.5, -3.0]]]), 0.5),
                ],
                unless="z has more than one axis",
            ),
            Check(
                "Stays accurate for very large inputs of either sign",
                [
                    (np.array([-800.0, -8.0, 800.0]), 2.0),
                    (-800.0,),
                    (800.0,),
                    (np.array([-800.0, -16.0]),),
                ],
                unless="z is very large or very negative",
                stable=True,
                rtol=0,
                atol=1e-12,
            ),
        ],
        picture=Picture(f"The {noun} at a = 2", (curve, 2.0), curve.tolist(), "z", noun),
    )


JOINTS = [(0.25, 0.75, 2, 3), (0.8, 0.2, 0.5, 0.1), (0.4, 0.6, 1.5, 0.3), (0.9, 0.1, 0.02, 4)]
LOG_ODDS = [[2], [-3], [0.5], [-0.8], [4]]
MEANS_2 = [[2, -1], [3, 4]]
COV_2 = [[4, 2], [2, 3]]
OTHER_2 = [[2, -1], [-1, 3]]
MEANS_3 = [[1, -2, 0.5], [-1, 3, 2]]
COV_3 = [[4, 1, -1], [1, 3, 0.5], [-1, 0.5, 2]]
OTHER_3 = [[2, -0.5, 0.4], [-0.5, 1.5, 0.3], [0.4, 0.3, 5]]

TWO_BELLS = [
    (3, 5, 2, 0.25, 0.75),
    (2, -3, 3, 0.8, 0.2),
    (-2, -1, 0.5, 0.4, 0.6),
    (-0.5, 4, 1.5, 0.9, 0.1),
]

PUBLIC = {
    "posterior_bayes": derivation("p0 p1 l0 l1", *JOINTS),
    "posterior_ratio": derivation("r", [3], [0.5], [9], [0.2], [1.5]),
    "log_odds": derivation("p0 p1 l0 l1", *JOINTS),
    "posterior_sigmoid": derivation("f", *LOG_ODDS),
    "posterior_other_class": derivation("f", *LOG_ODDS),
    "sigmoid_slope": derivation("s", [0.25], [0.9], [0.4], [0.05], [0.7]),
    "gaussian_log_odds": derivation(
        "x mu0 mu1 sigma p0 p1",
        (6, 3, 5, 2, 0.25, 0.75),
        (-1, 2, -3, 3, 0.8, 0.2),
        (0.5, -2, -1, 0.5, 0.4, 0.6),
        (-2, -0.5, 4, 1.5, 0.9, 0.1),
    ),
    "log_odds_slope": derivation("mu0 mu1 sigma p0 p1", *TWO_BELLS),
    "log_odds_intercept": derivation("mu0 mu1 sigma p0 p1", *TWO_BELLS),
    "sigmoid": elementwise("sigmoid"),
    "sigmoid_derivative": elementwise("slope"),
    "quadratic_discriminant": Public(
        [
            Check(
                "Gives the coefficients of the log-odds for two features",
                [
                    floats([0.2, 0.8], MEANS_2, [[[2, 1], [1, 3]], [[4, -2], [-2, 6]]]),
                    floats([0.7, 0.3], MEANS_2, [COV_2, OTHER_2]),
                    floats(
                        [0.995, 0.005],
                        [[0.1, 0.3], [-0.2, 0.2]],
                        np.divide([OTHER_2, COV_2], 200),
                    ),
                ],
            ),
            Check(
                "Works for more features",
                [
                    floats([0.4, 0.6], MEANS_3, [COV_3, OTHER_3]),
                    floats([0.9, 0.1], [[0, 1, 2], [2, -1, 1]], [OTHER_3, COV_3]),
                ],
                unless="there are more than two features",
            ),
            Check(
                "With one feature, A is still a matrix and w a vector",
                [
                    floats([0.2, 0.8], [[2], [3]], [[[4]], [[0.5]]]),
                    floats([0.6, 0.4], [[-1], [5]], [[[2]], [[10]]]),
                ],
                unless="there is only one feature",
            ),
            Check(
                "Works when the classes have the same covariance",
                [
                    floats([0.2, 0.8], MEANS_2, [COV_2, COV_2]),
                    floats([0.5, 0.5], [[1, 3], [-2, 1]], [OTHER_2, OTHER_2]),
                ],
                unless="the covariances are equal",
            ),
        ],
        parts=("A", "w", "b"),
        judge=symmetrised,
    ),
    "linear_discriminant": Public(
        [
            Check(
                "Gives the coefficients of the log-odds for two features",
                [
                    floats([0.2, 0.8], MEANS_2, [[3, 1], [1, 2]]),
                    floats([0.7, 0.3], [[4, 3], [1, -2]], COV_2),
                    floats([0.995, 0.005], [[0.1, 0.3], [-0.2, 0.2]], np.divide(OTHER_2, 200)),
                ],
            ),
            Check(
                "Works for more features",
                [
                    floats([0.4, 0.6], MEANS_3, COV_3),
                    floats([0.5, 0.5], [[0, 1, 2], [2, -1, 3]], OTHER_3),
                ],
                unless="there are more than two features",
            ),
            Check(
                "With one feature, w is still a vector",
                [floats([0.2, 0.8], [[2], [5]], [[4]]), floats([0.6, 0.4], [[-4], [-1]], [[0.5]])],
                unless="there is only one feature",
            ),
        ],
        parts=("w", "b"),
    ),
}
