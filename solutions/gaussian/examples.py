import numpy as np

from autograder.course.declare import Check, Picture, Public


def floats(*values):
    return tuple(np.array(value, dtype=float) for value in values)


def points(symbols, *rows):
    return [dict(zip(symbols.split(), row, strict=True)) for row in rows]


COV_2 = [[4, 2], [2, 3]]
OTHER_2 = [[2, -1], [-1, 3]]
COV_3 = [[4, 1, -1], [1, 3, 0.5], [-1, 0.5, 2]]
OTHER_3 = [[2, -0.5, 0.4], [-0.5, 1.5, 0.3], [0.4, 0.3, 5]]
ROWS_3 = [[2, 0, 1], [-1, 3, 2], [0.5, -2, 4], [3, 1, -1]]
CURVE = np.linspace(-4, 8, 41)
POSTERIOR = np.linspace(0, 1, 41)
# With this many rows, two different rules are unlikely to make all the same decisions.
TENTHS = np.array([(i, j, 10 - i - j) for i in range(11) for j in range(11 - i)]) / 10

PUBLIC = {
    "gaussian_formula": Public(
        [
            Check(
                "Holds at sample points",
                points(
                    "x mu sigma", (5, 2, 3), (-1, 3, 2), (0.7, 0.5, 0.4), (-2, -3, 1.5), (4, -1, 5)
                ),
            )
        ]
    ),
    "gaussian_pdf": Public(
        [
            Check(
                "Gives the density at each entry of a vector",
                [
                    (np.array([5.0, 2.0, -4.0]), 2.0, 9.0),
                    (np.array([-2.0, 0.5]), -3.0, 4.0),
                    (np.array([0.6, 0.5, 0.3, 1.0]), 0.5, 0.01),
                    (np.array([1.98, 2.0, 2.1]), 2.0, 0.0004),
                    (np.array([200.0, 185.0, 247.0]), 190.0, 120.0),
                ],
            ),
            Check(
                "Gives the density of a single float",
                [(5.0, 2.0, 4.0), (-1.5, 0.5, 2.5)],
                unless="x is a single float",
            ),
            Check(
                "Keeps the shape of any array",
                [
                    (np.array([[1.0, 2.0, 4.0], [-1.0, 0.0, 3.5]]), 2.0, 4.0),
                    (np.array([[[1.0, -2.0], [3.0, 0.5]]]), -1.0, 6.0),
                ],
                unless="x has more than one axis",
            ),
        ],
        picture=Picture(
            "The density with mean 2 and variance 4",
            (CURVE, 2.0, 4.0),
            CURVE.tolist(),
            "x",
            "density",
        ),
    ),
    "gaussian_logpdf": Public(
        [
            Check(
                "Gives the log-density of two correlated features",
                [
                    floats([[4, 3], [2, 7], [0, 2]], [2, 3], COV_2),
                    floats([[0.2, -0.4], [0.5, -0.5], [0, 0]], [0.3, -0.5], np.divide(OTHER_2, 50)),
                ],
            ),
            Check(
                "Works for one feature and for many",
                [
                    floats([[5], [2], [-1]], [3], [[4]]),
                    floats(ROWS_3, [1, -1, 2], COV_3),
                    floats(np.divide(ROWS_3[:3], 20), [0, 0.1, 0.05], np.divide(OTHER_3, 400)),
                ],
                unless="the number of features is other than 2",
            ),
            Check(
                "Gives a vector for a single row too",
                [floats([[4, 5]], [2, 3], COV_2), floats([[-1, 2]], [0.5, 1], OTHER_2)],
                unless="X has a single row",
            ),
            Check(
                "Stays accurate far into the tails",
                [floats([[103], [5]], [3], [[4]]), floats([[3000, -2000], [1, 2]], [2, 3], COV_2)],
                unless="a point is far into the tails",
                stable=True,
            ),
            Check(
                "Stays accurate when the determinant underflows",
                [
                    floats(np.zeros((1, 4)), np.zeros(4), 1e-100 * np.eye(4)),
                    floats(1e-45 * np.eye(2, 8), np.zeros(8), 1e-90 * (np.eye(8) + 0.5)),
                ],
                unless="the determinant is too small for a float",
                stable=True,
            ),
        ],
        picture=Picture(
            "The log-density of one feature with mean 2 and variance 4",
            (CURVE[:, None], np.array([2.0]), np.array([[4.0]])),
            CURVE.tolist(),
            "x",
            "log-density",
        ),
    ),
    "fit_gaussian": Public(
        [
            Check(
                "Gives the maximum-likelihood mean and covariance",
                [
                    floats([[2, 9], [3, 3], [7, 6]]),
                    floats(ROWS_3),
                    floats(
                        [[0.11, 5], [0.23, 4.9], [0.17, 5.3], [0.4, 4.7], [0.11, 5], [0.2, 5.1]]
                    ),
                ],
            ),
            Check(
                "With one feature, the mean is still a vector and the covariance a matrix",
                [floats([[2], [3], [7]]), floats([[-1], [4], [0.5], [2]])],
                unless="there is only one feature",
            ),
            Check(
                "Fits few rows",
                [
                    floats([[2, 5], [6, 3]]),
                    floats(ROWS_3[:2]),
                    floats([[1, 4, 2, 0], [3, 0, 8, 1]]),
                ],
                unless="there are no more rows than features",
            ),
            Check(
                "Gives a constant feature a variance of 0",
                [floats([[2, 5], [3, 5], [7, 5]]), floats([[-2, 1], [-2, 0], [-2, 4], [-2, 7]])],
                unless="a feature is constant",
            ),
        ],
        parts=("mean", "cov"),
    ),
    "class_posteriors": Public(
        [
            Check(
                "Follows Bayes' rule for two classes",
                [
                    floats([[2], [3], [6]], [0.75, 0.25], [[2], [5]], [[[4]], [[9]]]),
                    floats(
                        [[2, 1], [0, 3], [-1, -2]], [0.3, 0.7], [[1, 2], [-1, 0]], [COV_2, OTHER_2]
                    ),
                    floats(ROWS_3, [0.9999, 0.0001], [[1, 0, 2], [0, 2, 1]], [COV_3, OTHER_3]),
                ],
            ),
            Check(
                "Follows Bayes' rule for more classes",
                [
                    floats([[0], [3]], [0.2, 0.5, 0.3], [[-1], [1], [4]], [[[4]], [[2]], [[3]]]),
                    floats(
                        [[2, 1], [0, 3], [-1, -2]],
                        [0.6, 0.1, 0.3],
                        [[1, 2], [-1, 0], [2, -1]],
                        [COV_2, OTHER_2, [[1.5, 0.5], [0.5, 0.8]]],
                    ),
                ],
                unless="there are more than two classes",
            ),
            Check(
                "Gives a table for a single row too",
                [
                    floats([[3]], [0.4, 0.6], [[2], [5]], [[[4]], [[9]]]),
                    floats([[1, -1]], [0.8, 0.2], [[1, 2], [-1, 0]], [COV_2, OTHER_2]),
                ],
                unless="X has a single row",
            ),
            Check(
                "Stays accurate for points far from every class",
                [
                    floats([[0.5, 60], [0.2, 0]], [0.4, 0.6], [[-1, 0], [1, 0]], [np.eye(2)] * 2),
                    floats([[400], [3], [-300]], [0.7, 0.3], [[2], [5]], [[[4]], [[9]]]),
                    floats([[-90], [1]], [0.2, 0.8], [[-1], [2]], [[[3]], [[0.5]]]),
                    floats([[-0.3, 250]], [0.4, 0.6], [[-1, 0], [1, 0]], [np.eye(2)] * 2),
                ],
                unless="a point is far from every class",
                stable=True,
            ),
        ]
    ),
    "zero_one_risk": Public(
        [Check("Holds at sample points", points("p", [0.8], [0.3], [0.55], [0.1], [0.95]))]
    ),
    "decision_threshold": Public(
        [
            Check(
                "Holds at sample points",
                points("c_fp c_fn", (2, 6), (7, 3), (0.5, 4), (12, 0.25), (0.3, 0.4)),
            )
        ]
    ),
    "bayes_decision": Public(
        [
            Check(
                "Weighs errors of unequal cost between two classes",
                [
                    floats([[0.9, 0.1], [0.7, 0.3], [0.4, 0.6]], [[0, 2], [7, 0]]),
                    floats(
                        [[0.4, 0.6], [0.1, 0.9], [0.2499, 0.7501], [0.251, 0.749]],
                        [[0, 0.96], [0.32, 0]],
                    ),
                    floats([[0.7998, 0.2002], [0.8002, 0.1998], [0.6, 0.4]], [[0, 0.15], [0.6, 0]]),
                ],
            ),
            Check(
                "Weighs errors of unequal cost among more classes",
                [
                    floats([[0.5, 0.2, 0.3], [0.1, 0.3, 0.6]], [[0, 2, 3], [9, 0, 8], [4, 5, 0]]),
                    floats(TENTHS[::3], [[0, 1.37, 5.11], [2.93, 0, 0.71], [1.79, 4.23, 0]]),
                    floats(TENTHS[1::3], [[0, 0.613, 0.127], [0.089, 0, 0.347], [0.751, 0.193, 0]]),
                ],
                unless="there are more than two classes",
            ),
            Check(
                "Counts the cost of right decisions too",
                [
                    floats([[0.7, 0.3], [0.9, 0.1], [0.2, 0.8]], [[3, 4], [6, 2]]),
                    floats([[0.4, 0.6], [0.1, 0.9], [0.6, 0.4]], [[0.5, 5], [4, 2.5]]),
                    floats([[0, 1], [0.8, 0.2]], [[1, 3], [2, 2.5]]),
                    floats(
                        TENTHS[2::3], [[113, 4370, 5110], [2930, 1870, 3710], [6790, 4230, 990]]
                    ),
                ],
                unless="right decisions have a cost",
            ),
            Check(
                "An exact tie goes to the lowest class index",
                [
                    floats([[0.5, 0.5], [0.25, 0.75]], [[0, 2], [2, 0]]),
                    floats([[0.25, 0.75], [0.125, 0.875], [0.5, 0.5]], [[0, 3], [1, 0]]),
                    floats([[0, 0.25, 0.75], [0.5, 0.5, 0]], [[0, 2, 2], [2, 0, 3], [4, 1, 0]]),
                ],
                unless="two decisions tie",
            ),
            Check(
                "Gives a vector for a single row too",
                [floats([[0.3, 0.7]], [[0, 2], [3, 0]]), floats([[0.9, 0.1]], [[0, 5], [4, 0]])],
                unless="there is a single row",
            ),
        ],
        picture=Picture(
            "The decision when a false positive costs 2 and a false negative costs 7",
            floats(np.column_stack([1 - POSTERIOR, POSTERIOR]), [[0, 2], [7, 0]]),
            POSTERIOR.tolist(),
            "posterior of class 1",
            "class decided",
        ),
    ),
    "GaussianClassifier": Public(
        examples="""
        >>> X = np.array([[7.0], [0.0], [2.0], [3.0], [0.0], [2.0]])
        >>> y, new = np.array([9, -4, -4, 9, -4, -4]), np.array([[2.8], [4.0], [1.0]])
        >>> model = GaussianClassifier()
        >>> model.fit(X, y) is model
        True
        >>> model.predict_proba(new)
        [[0.5918, 0.4082], [0.0479, 0.9521], [0.9673, 0.0327]]
        >>> model.predict(new)
        [-4, 9, -4]
        >>> other = GaussianClassifier().fit(X + 3, y)
        >>> model.predict(new[:2])
        [-4, 9]
        >>> model.fit(X + 1, y).predict_proba(new[:1] + 1)
        [[0.5918, 0.4082]]
        >>> model.fit(X + 3, y + 1).predict(new)
        [-3, -3, -3]
        """
    ),
}
