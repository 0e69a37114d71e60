"""The course's data sets.

Palmer penguins: Gorman, Williams and Fraser (2014), Palmer Station Antarctica LTER, as packaged by
Horst, Hill and Gorman (2020). CC0. `penguins_published.csv` is their table of 344 birds, unchanged.
`penguins()` leaves out the two that have no measurements.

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
SCAN_SEED = 2


def penguins(*measurements: str) -> tuple[Floats, NDArray[np.int64]]:
    """342 penguins: the named measurements (by default all four), and an index into SPECIES."""
    table = np.loadtxt(FOLDER / "penguins.csv", delimiter=",", skiprows=1)
    columns = [MEASUREMENTS.index(name) for name in measurements or MEASUREMENTS]
    return table[:, columns], table[:, -1].astype(np.int64)


def digits() -> tuple[Floats, NDArray[np.int64]]:
    """1,797 images of 8 x 8 pixels, one a row, with ink from 0 to 16; and the digit in each."""
    table = np.loadtxt(FOLDER / "digits.csv.gz", delimiter=",")
    return table[:, :-1], table[:, -1].astype(np.int64)


def scanned(images: Floats, seed: int) -> Floats:
    """Images of digits as a careless scanner gives them: moved, faded, and on grainy paper."""
    # Unlike default_rng, this gives the same numbers in every version of NumPy.
    chance = np.random.RandomState(seed)
    pages = chance.randint(3, size=(len(images), 12, 12)).astype(float)
    corners, strengths = (
        chance.randint(5, size=(len(images), 2)),
        chance.uniform(0.4, 1, len(pages)),
    )
    for page, image, (top, left), strength in zip(pages, images, corners, strengths, strict=True):
        page[top : top + 8, left : left + 8] += np.round(strength * image.reshape(8, 8))
    return pages


def scans(*, for_check: bool = False) -> tuple[Floats, NDArray[np.int64]]:
    """897 scans of 12 x 12 pixels, and the digit in each. `check` uses the other 900."""
    images, labels = digits()
    order = np.random.RandomState(SCAN_SEED).permutation(len(images))
    chosen = order[:900] if for_check else order[900:]
    return scanned(images[chosen], SCAN_SEED + for_check), labels[chosen]
