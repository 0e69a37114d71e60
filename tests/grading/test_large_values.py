"""A large value crosses in both directions, in whatever form is right."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from autograder.sandbox.changes import Changes
from classkit.compare import Mismatch, assert_matches, matches
from classkit.layouts import Compared, other_layout
from classkit.plain import Opaque, pack, unpack

PANDAS = "import numpy as np, pandas as pd"
TIMES = pd.Series(pd.date_range("2024-01-01", periods=100, freq="h", tz="UTC"))


def test_a_large_argument_with_a_small_result(small):
    checks = "def test_it(student):\n    assert student.total(np.ones(10**6)) == 10**6"
    assert small({"total": "def total(x):\n    return x.sum()"}, checks).lost() == set()


def test_text_is_as_right_as_the_solutions_small_categories(small):
    solution = "kinds = pd.Series(pd.Categorical.from_codes(np.arange(200_000) % 2, NAMES))"
    checks = "def test_it(student, reference):\n    assert_matches(student.kinds, reference.kinds)"
    course = small({"kinds": solution}, checks, f"{PANDAS}\nNAMES = ['a' * 30, 'b' * 30]")
    assert course.lost(kinds="kinds = pd.Series(NAMES * 100_000)") == set()


@pytest.mark.parametrize(
    "items",
    [
        ["a", "", None, "\udc80é", 2**70, 1.5],
        ["a\0b", "c"],
        ["a\x1fb", "c"],
        [dt.date(2024, 2, 29), None, dt.datetime(2024, 1, 1, 5)],
        [dt.date.min, "a", [1]],
    ],
)
def test_a_long_column_arrives_as_it_was(items):
    items = items * 40
    column = np.fromiter(items, object).reshape(2, -1)
    assert repr(unpack(pack(column)).tolist()) == repr(column.tolist())
    assert repr(unpack(pack(items))) == repr(items)


def test_a_long_column_is_held_to_the_same_rules():
    assert isinstance(unpack(pack(np.array(["__array_interface__"] * 99, object))), Opaque)
    tree = pack(np.array(["a"] * 99, object))
    assert isinstance(unpack([*tree[:-1], "a"]), Opaque)


def test_a_columns_repeated_words_arrive_as_one_object_each():
    column = np.array([f"word {number % 3}" for number in range(999)], object)
    assert len(set(map(id, unpack(pack(column))))) == 3


def test_a_snapshot_shares_texts_and_copies_what_can_change():
    table, changes = pd.DataFrame({"a": ["one", "two"], "b": [[1], [2]]}), Changes(visible=True)
    copy = changes.restored(before := changes.snapshot(table))
    assert copy.a[0] is table.a[0]
    copy.loc[0, "a"] = "new"
    copy.b[1].append(3)
    assert changes.snapshot(table) == before != changes.snapshot(copy)


@pytest.mark.parametrize("shape", [(300_001,), (3, 100_001), (100_001, 3)])
def test_every_part_of_a_large_array_is_compared(shape):
    right = np.random.default_rng(0).normal(size=shape)
    assert matches(right * (1 + 1e-9), right)
    for at in (1, right.size // 2, -1):
        wrong = right.copy()
        wrong.flat[at] += 1
        assert not matches(wrong, right)


def test_times_match_whatever_their_unit_and_zone():
    assert matches(TIMES.dt.tz_convert("Asia/Tokyo").dt.as_unit("s"), TIMES)
    assert not matches(TIMES.dt.tz_localize(None), TIMES)
    assert not matches(TIMES + pd.Timedelta(1, "ns"), TIMES)
    with pytest.raises(Mismatch, match="another order"):
        assert_matches(pd.Series(0, TIMES[::-1]), pd.Series(0, TIMES))


def test_the_rows_of_a_long_table_in_another_order_are_noticed():
    rows = np.random.default_rng(0).normal(size=(20_000, 2))
    assert other_layout([Compared(np.roll(rows, -999, 0), rows, [])]).id == "wrong_order"
    apart = np.column_stack([rows[:, 0], np.roll(rows[:, 1], 1)])
    assert other_layout([Compared(apart, rows, [])]) is None
