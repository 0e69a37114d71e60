"""The course's data sets.

Palmer penguins: Gorman, Williams and Fraser (2014), Palmer Station Antarctica LTER, as packaged by
Horst, Hill and Gorman (2020). CC0. The two birds without measurements are left out.

Optical Recognition of Handwritten Digits: Alpaydin and Kaynak (1998), UCI Machine Learning
Repository. CC BY 4.0. These are the 1,797 images of its test set, unchanged.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from classkit.compare import Floats

FOLDER = Path(__file__).parent
SPECIES = ("Adelie", "Chinstrap", "Gentoo")
MEASUREMENTS = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")


def penguins(*measurements: str) -> tuple[Floats, NDArray[np.int64]]:
    """342 penguins: the named measurements (by default all four), and an index into SPECIES."""
    table = np.loadtxt(FOLDER / "penguins.csv", delimiter=",", skiprows=1)
    columns = [MEASUREMENTS.index(name) for name in measurements or MEASUREMENTS]
    return table[:, columns], table[:, -1].astype(np.int64)


def digits() -> tuple[Floats, NDArray[np.int64]]:
    """1,797 images of 8 x 8 pixels, one a row, with ink from 0 to 16; and the digit in each."""
    table = np.loadtxt(FOLDER / "digits.csv.gz", delimiter=",")
    return table[:, :-1], table[:, -1].astype(np.int64)
