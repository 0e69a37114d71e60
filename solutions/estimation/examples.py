"""The public checks of `estimation`."""

import numpy as np
import pandas as pd

from autograder.course.declare import Check, Picture, Public, Scores
from classkit.judges.estimation import in_any_order


def floats(*rows):
    return tuple(np.array(row, dtype=float) for row in rows)


def table(*shape):
    """A joint table with no pattern that a wrong axis could hide behind."""
    weights = 1 + np.arange(3, 3 + np.prod(shape)).reshape(shape) ** 3 % 17
    return weights / weights.sum()


SQUARE = np.array([[0.1, 0.3], [0.4, 0.2]])
WIDE = np.array([[0.1, 0.2, 0.1], [0.3, 0.05, 0.25]])
CUBE = np.array([[[0.05, 0.1], [0.15, 0.2]], [[0.25, 0.05], [0.15, 0.05]]])
ZEROS = floats([0, 1, 2, 3], [0, 0, 0, 0], [-1, 1, 2, 4])

# Training x and y, validation x and y, and the candidates.
CONTESTS = [
    ([1, 2, 3], [1, 1, 4], [0, 4, 5], [0, 5, 6], [0, 1, 2]),
    ([-1, 0, 2], [1, 4, 1], [-2, 1, 3], [2, 3, 1], [1, 0, 2]),
    ([-2, -1, 0, 1, 2], [-3, -3, 1, 1, 4], [-3, 0, 3], [-5, 1, 6], [3, 0, 2]),
    ([-2, -1, 0, 1, 2], [5, 0, 1, 2, 3], [-3, 1, 3], [8, 1, 7], [0, 4, 1]),
    (
        [-3, -2, -1, 1, 2, 3],
        [5, 3, -1, -3, 1, -1],
        [-3, -1, 1, 2, 4],
        [0, -2, -4, 2, 1],
        [1, 4, 3, 2],
    ),
    (
        [-3, -1, 0, 1, 2, 4],
        [1, 0, 3, 0, 0, 2],
        [-3, -2, -1, 2, 4],
        [4, 2, -2, -1, 3],
        [2, 0, 4, 3, 1],
    ),
    (
        [-3, -1, 0, 2, 3, 4],
        [-3, -4, -3, 0, -1, 0],
        [-2, -1, 0, 1, 2],
        [-1, -2, -5, -5, -3],
        [1, 4, 0, 2, 3],
    ),
    (
        [-3, -2, 0, 2, 3, 4],
        [-1, -2, 1, -2, -1, -3],
        [0, 1, 2, 3, 4],
        [1, -2, 2, 0, -2],
        [0, 3, 1, 4],
    ),
    (
        [-2, 0, 1, 2, 3, 4],
        [3, -4, -6, -4, -7, -11],
        [-1, 0, 1, 2, 4],
        [0, -3, -1, -5, -12],
        [4, 2, 3, 0],
    ),
    (
        [-3, -2, 1, 2, 3, 4],
        [1, 0, 0, 0, -2, 1],
        [-3, -2, -1, 0, 1],
        [-4, -1, -3, -5, 2],
        [4, 3, 1, 0, 2],
    ),
]


def validation_errors(x_train, y_train, x_val, y_val, degrees):
    fits = {degree: np.polyfit(x_train, y_train, degree) for degree in degrees}
    return {degree: np.mean((np.polyval(fit, x_val) - y_val) ** 2) for degree, fit in fits.items()}


def birds(text, **other_columns):
    """Birds that are written as a species' first letter and a mass: "A3500 G?"."""
    names = {"A": "Adelie", "C": "Chinstrap", "G": "Gentoo"}
    rows = [(names[bird[0]], float(bird[1:].replace("?", "nan"))) for bird in text.split()]
    return pd.DataFrame(rows, columns=["species", "body_mass_g"]).assign(**other_columns)


PUBLIC = {
    "fit_polynomial": Public(
        [
            Check(
                "Fits lines and curves by least squares",
                [
                    (*floats([2, 0, 1], [9, 2, 4]), 1),
                    (*floats([-1, 2, 0, 1], [4, 9, 2, 3]), 2),
                    (*floats([0.5, -1, 2, 0, 1.5, -0.5], [1, -2, 4, 0.5, 1.5, 2]), 3),
                    (*floats([-1.5, 1, -1, 0, 0.5, 2, 1.5], [3, 1, -2, 0.5, 2, -1, 4]), 5),
                    (*floats([10, 40, 20, 30], [0.02, 0.05, 0.01, 0.06]), 2),
                ],
            ),
            Check(
                "Fits a constant",
                [(*floats([1, 2, 4], [2, 3, 7]), 0), (*floats([3, -1, 0, 5], [1, 8, -2, 3]), 0)],
                unless="the degree is 0",
            ),
            Check(
                "Counts every point when values of x repeat",
                [
                    (*floats([1, 1, 2, 4], [1, 3, 2, 7]), 1),
                    (*floats([0, 2, 2, 2, 3, -1], [1, 3, 4, 8, 2, 5]), 2),
                ],
                unless="a value of x is repeated",
            ),
        ]
    ),
    "choose_degree": Public(
        [
            Check(
                "Chooses the degree with the least validation error",
                [(*floats(*sets), degrees) for *sets, degrees in CONTESTS],
            ),
            Check(
                "Chooses alike in any units",
                [
                    (
                        *floats(
                            [0, 1, 2], [unit, unit, 4 * unit], [-1, 3, 4], [0, 5 * unit, 6 * unit]
                        ),
                        [0, 1, 2],
                    )
                    for unit in (0.002, 500)
                ],
                unless="the errors are very small or very large",
            ),
            Check(
                "Takes the smallest degree when errors tie",
                [
                    (*ZEROS, *floats([1, 3, 2, 7]), [2, 1, 3]),
                    (*ZEROS, *floats([2, -1, 0, 5]), [3, 0, 2, 1]),
                ],
                unless="several degrees tie",
            ),
        ],
        scores=Scores("validation error", validation_errors),
    ),
    "coin_log_likelihood": Public(
        [
            Check(
                "Holds for sample coins and sequences",
                [
                    {"theta": 0.25, "h": 2, "t": 3},
                    {"theta": 0.9, "h": 7, "t": 2},
                    {"theta": 0.6, "h": 1, "t": 5},
                    {"theta": 0.35, "h": 9, "t": 4},
                    {"theta": 0.05, "h": 3, "t": 11},
                ],
            )
        ]
    ),
    "mle_formula": Public(
        [
            Check(
                "Holds for sample sequences",
                [{"h": h, "t": t} for h, t in [(6, 2), (3, 7), (1, 4), (11, 5), (2, 13)]],
            )
        ]
    ),
    "map_formula": Public(
        [
            Check(
                "Holds for sample sequences and priors",
                [
                    {"h": 5, "t": 2, "a": 3, "b": 4},
                    {"h": 2, "t": 7, "a": 5, "b": 2},
                    {"h": 9, "t": 4, "a": 1.5, "b": 6},
                    {"h": 1, "t": 3, "a": 7, "b": 2.5},
                    {"h": 12, "t": 1, "a": 2, "b": 1.25},
                ],
            )
        ]
    ),
    "mle": Public(
        [
            Check(
                "Gives the relative frequencies",
                [floats(c) for c in ([6, 2], [2, 5, 3], [4, 1, 7, 9], [3, 1500, 3, 11, 6])],
            ),
            Check(
                "Gives 0 to an outcome that was never seen",
                [floats([3, 0, 2]), floats([0, 4, 0, 9])],
                unless="a count is 0",
            ),
        ]
    ),
    "map_estimate": Public(
        [
            Check(
                "Gives the posterior mode",
                [
                    floats([4, 2, 5], [3, 6, 3]),
                    floats([5, 2], [2, 3]),
                    floats([2, 7, 1, 4], [5, 2, 3, 4]),
                ],
            ),
            Check(
                "Takes fractional alphas",
                [floats([3, 1, 2], [1.5, 2.25, 4]), floats([6, 1], [1.2, 3.7])],
                unless="an alpha is fractional",
            ),
            Check(
                "Handles outcomes that were never seen, and alphas of 1",
                [floats([3, 0, 1], [1, 1, 1]), floats([0, 5, 0, 2], [3, 1, 1, 2])],
                unless="a count is 0 or an alpha is 1",
            ),
        ],
        picture=Picture(
            "A die after 8 throws, with every alpha 2",
            floats([0, 1, 4, 2, 0, 1], [2] * 6),
            range(1, 7),
            "face",
            "estimated probability",
        ),
    ),
    "l2_from_prior": Public(
        [
            Check(
                "Holds for sample priors and numbers of examples",
                [{"tau": tau, "n": n} for tau, n in [(2, 10), (0.5, 7), (3, 100), (0.1, 25)]],
            )
        ]
    ),
    "mass_table": Public(
        [
            Check(
                "Gives the share of each species and weight",
                [
                    (birds("G5000 A3500 A4200 A3900 G4800"), 4000.0),
                    (birds("C3700 G4400 A3000 G5200 C3400 A3800 G3500 A3100"), 3600.0),
                ],
            ),
            Check(
                "Counts a bird at the limit as heavy",
                [(birds("A4000 A3000 G5000"), 4000.0), (birds("C3500 C3000 G3500 G3900"), 3500.0)],
                unless="a mass equals the limit",
            ),
            Check(
                "Leaves out the birds with no mass",
                [(birds("A3000 A? G5000 G3500"), 4000.0), (birds("A3000 A4500 C? G4100"), 4000.0)],
                unless="a mass is missing",
            ),
            Check(
                "Keeps a bird that lacks something else",
                [
                    (birds("A3000 A4500 G5000", sex=["male", None, "female"]), 4000.0),
                    (birds("C3000 C3100 G5000 G4900", year=[2007, np.nan, 2008, 2009]), 4000.0),
                ],
                unless="another column has a missing value",
            ),
            Check(
                "Gives both columns, even if one is all zeros",
                [(birds("A3000 G5000 G4500"), 6000.0), (birds("A3000 C3500"), 2000.0)],
                unless="every bird is on the same side of the limit",
            ),
            Check(
                "Takes a table whose index has gaps",
                [
                    (birds("A3000 A4500 G5000").set_axis([1, 4, 6]), 4000.0),
                    (birds("G5000 C3100 C4200 G3900").set_axis([0, 2, 3, 7]), 4000.0),
                ],
                unless="the index has gaps",
            ),
        ],
        judge=in_any_order,
    ),
    "posterior_by_enumeration": Public(
        [
            Check(
                "Conditions on one observation",
                [
                    (WIDE, 0, {1: 2}),
                    (CUBE, 1, {0: 1}),
                    (SQUARE, 1, {0: 0}),
                    (CUBE, 1, {2: 0}),
                    (table(2, 3, 4), 2, {1: 2}),
                    (table(3, 2, 2, 3), 2, {3: 1}),
                ],
            ),
            Check(
                "Conditions on several observations",
                [
                    (CUBE, 2, {0: 1, 1: 0}),
                    (table(2, 3, 3), 1, {2: 0, 0: 1}),
                    (table(3, 3, 3, 3), 3, {0: 2, 1: 1}),
                    (table(3, 2, 3, 2), 1, {2: 2, 0: 1}),
                    (table(2, 2, 3, 2), 2, {3: 0, 0: 1, 1: 1}),
                ],
                unless="several variables are observed",
            ),
            Check(
                "Gives 0 to a value that the evidence rules out",
                [
                    (np.array([[0.5, 0], [0.2, 0.3]]), 0, {1: 1}),
                    (np.array([[0.01, 0, 0.03], [0.5, 0.46, 0]]), 1, {0: 0}),
                ],
                unless="the table holds a 0",
            ),
            Check(
                "Sums out every other variable when there is no evidence",
                [(WIDE, 1, {}), (CUBE, 0, {}), (np.array([0.25, 0.75]), 0, {})],
                unless="there is no evidence",
            ),
            Check(
                "Handles a variable with only one value",
                [(table(1, 2, 3), 1, {2: 1}), (table(2, 1, 3, 2), 2, {0: 1})],
                unless="an axis has length 1",
            ),
        ]
    ),
}
