from fractions import Fraction

import numpy as np
import pytest

from classkit.compare import matches
from classkit.plain import pack, unpack

VECTOR = np.array([1.0, 0.0, 1.0])


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ([1, 0, 1], VECTOR),
        ((True, False, True), VECTOR),
        (VECTOR[:, None], VECTOR),
        ([np.array([1.0]), 0, np.float32(1)], VECTOR),
        (VECTOR.astype(object), VECTOR),
        (VECTOR + 0j, VECTOR),
        (map(float, VECTOR), VECTOR),
        (np.array([[0.5]]), 0.5),
        (Fraction(1, 2), 0.5),
        ([[1, 0, 1], np.array([2])], (VECTOR, 2.0)),
        ([], np.empty(0)),
        ([-np.inf, 1 + 1e-6], np.array([-np.inf, 1])),
        ({"a": (1, 2)}, {"a": [1, 2]}),
        (["x", "y"], ["x", "y"]),
    ],
)
def test_accepted_styles(got, expected):
    assert matches(unpack(pack(got)), expected)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (1.0, np.ones(3)),
        ([1.0], np.ones(3)),
        (np.ones((3, 3)), np.ones(3)),
        (np.ones((2, 3)), np.ones((3, 2))),
        (2.0, np.array([[2.0]])),
        ([2.0], np.array([[2.0]])),
        ("1", 1),
        (None, 0.0),
        (np.nan, 1.0),
        (np.inf, 1e300),
        (-1e300, -np.inf),
        (np.inf, -np.inf),
        (1 + 1j, 1.0),
        (1.0001, 1.0),
        ((VECTOR, 2.0, 3.0), (VECTOR, 2.0)),
        ("ab", ("a", "b")),
    ],
)
def test_what_is_never_accepted(got, expected):
    assert not matches(unpack(pack(got)), expected)
