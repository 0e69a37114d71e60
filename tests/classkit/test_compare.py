from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

from classkit.compare import Mismatch, assert_matches, matches
from classkit.layouts import Compared, other_layout
from classkit.plain import pack, unpack

VECTOR = np.array([1.0, 0.0, 1.0])
TABLE = pd.DataFrame({"n": [1, 2], "x": [0.5, None], "s": ["a", None]}, ["p", "q"])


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
        (["x", "y"], np.array(["x", "y"])),
        (pd.Series(VECTOR, list("abc")), VECTOR),
        ({"a": 1.0, "b": 2.0}.values(), [1, 2]),
        (range(2), [0, 1]),
        (2.9999999999, 3),
        (10**30, 10**30),
        (10**400, 10**400),
        ((1, 2**63 + 1), [1, 2**63 + 1]),
        ([1, [2]], [1, [2]]),
        (np.array([[1], [2]]), [1, 2]),
        (bytearray(b"ab"), b"ab"),
        (b"ab", bytearray(b"ab")),
        (np.array(["2027-03-02", "NaT"], "M8[D]"), np.array(["2027-03-02", "NaT"], "M8[D]")),
        (np.ma.array([1, 9], mask=[0, 1]), np.ma.array([1, 2], mask=[0, 1])),
        ([1j, 2], np.array([1j, 2])),
        ({1: 0, 2: 0}.keys(), {1, 2}),
        (TABLE.astype({"n": float, "s": object}), TABLE),
        (TABLE["n"].rename("other"), TABLE["n"]),
        (np.eye(2), sparse.eye(2)),
        (sparse.eye(2).tocsc(), sparse.eye(2)),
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
        (832045, 832040),
        (832045.0, 832040),
        ([2**62 + 1], np.array([2**62])),
        (float(10**30), 10**30),
        (10**400 + 1, 10**400),
        ([1, 2**63 + 1], [1, 2**63]),
        ([-1, 2**63 + 1], [-1, 2**63]),
        ([[1, 2**63 + 1]], [[1, 2**63]]),
        (np.array([1, 2]), np.ma.array([1, 2], mask=[0, 1])),
        ([1, [2], 3], [1, 2, 3]),
        ([[1], [2]], [1, 2]),
        ([[1, 2]], [1, 2]),
        ([[]], []),
        (bytearray(b"ba"), b"ab"),
        (np.array(["2027-03-02"], "M8[D]"), np.array(["NaT"], "M8[D]")),
        ([1, 2], [1, [2]]),
        ([[1], 2], [1, [2]]),
        ([1, 2], {1, 2}),
        (["a"], "a"),
        (np.array(["a"]), "a"),
        (object(), None),
        (TABLE.rename(columns={"n": "m"}), TABLE),
        (TABLE.set_axis(["q", "p"]), TABLE),
        (TABLE.fillna({"x": 0}), TABLE),
        (TABLE.replace("a", "b"), TABLE),
        (TABLE["n"].to_numpy(), TABLE["n"]),
        (TABLE["n"][::-1], TABLE["n"]),
        (2 * sparse.eye(2), sparse.eye(2)),
    ],
)
def test_what_is_never_accepted(got, expected):
    assert not matches(unpack(pack(got)), expected)


def test_columns_may_come_in_any_order_and_rows_are_told_if_only_their_order_differs():
    assert matches(TABLE[["x", "n", "s"]], TABLE)
    assert not matches(TABLE[["x", "n", "s"]].set_axis(TABLE.columns, axis=1), TABLE)
    with pytest.raises(Mismatch, match=r"another order\.$"):
        assert_matches(TABLE[::-1], TABLE)
    with pytest.raises(Mismatch, match="another order, and its values differ too"):
        assert_matches(TABLE[::-1].assign(n=0), TABLE)


def test_row_numbers_may_be_reset_and_labels_may_not():
    filtered = TABLE.set_axis([7, 3])
    assert matches(filtered.reset_index(drop=True), filtered)
    assert not matches(filtered, filtered.reset_index(drop=True))
    assert not matches(filtered.reset_index(drop=True), filtered.rename_axis("year"))
    assert not matches(filtered[::-1].reset_index(drop=True), filtered)


def test_missing_values_at_the_ends_of_a_line_draw_nothing():
    def plot(x, y):
        axes = Figure().subplots()
        axes.plot(x, y)
        return axes

    assert matches(plot([1, 2, 3], [5, 6, 8]), plot([0, 1, 2, 3], [np.nan, 5, 6, 8]))
    assert not matches(plot([0, 1, 3], [5, 6, 8]), plot([0, 1, 2, 3], [5, 6, np.nan, 8]))


def test_values_under_the_wrong_labels_are_not_right_values_in_another_order():
    right = pd.Series([1.5, 2.5, 4.5], index=[*"abc"])
    assert other_layout([Compared(right.iloc[[1, 2, 0]], right, ())])
    assert not other_layout([Compared(right.iloc[[1, 2, 0]].set_axis(right.index), right, ())])
