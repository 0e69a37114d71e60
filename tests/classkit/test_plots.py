"""Plots are compared by what they show, however they were drawn."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from classkit.automatic_labels import note_automatic_labels
from classkit.compare import matches
from classkit.diagnosis.differing_parts import difference
from classkit.plots import outline, plots_in

SCOPE = {
    "np": np,
    "x": np.arange(1, 5),
    "s": pd.Series([12.5, 27.5, 11.5], index=["East", "North", "South"]),
    "years": pd.Series([3, 4], index=[2020, 2022]),
    "counts": pd.Series([3, 3, 3, 1, 1, 2]).value_counts(),
    "months": pd.Series([1, 3, 2], index=pd.date_range("2024-01-01", periods=3, freq="MS")),
    "two": pd.DataFrame({"a": [1, 2], "b": [3, 4]}, index=["x", "y"]),
}
BARS, LINE, EMPTY = "ax.bar(s.index, s)", "ax.plot(years)", "pass"
SPECIES = "ax.scatter(x, x, c=[0, 0, 1, 1])"
GROUPS = "ax.bar([0, 1], two.a, 0.3); ax.bar([0.3, 1.3], two.b, 0.3); "
GROUPS += "ax.set_xticks([0.15, 1.15], two.index)"


def plot(code):
    ax = Figure().subplots()
    exec(code, SCOPE | {"ax": ax})
    return ax


@pytest.mark.parametrize(
    ("expected", "same", "other"),
    [
        (BARS, "s.plot.bar(ax=ax, color='red')", "ax.bar(s.index[::-1], s)"),
        (BARS, "ax.bar(range(3), s, 0.2, tick_label=s.index, yerr=1)", "ax.barh(s.index, s)"),
        (BARS, "s.sort_values().plot.bar(ax=ax)", "s.iloc[:2].plot.bar(ax=ax)"),
        ("s.sort_values().plot.bar(ax=ax)", "s.nsmallest(3).plot.bar(ax=ax)", BARS),
        ("ax.bar(years.index, years)", "years.plot.bar(ax=ax)", "ax.bar([2020, 2021], years)"),
        ("ax.bar(counts.index, counts)", "counts.plot.bar(ax=ax)", "ax.bar([1, 2, 3], counts)"),
        ("counts.plot.bar(ax=ax)", "counts.plot.bar(ax=ax)", "counts.sort_index().plot.bar(ax=ax)"),
        (GROUPS, "two.plot.bar(ax=ax)", "two.plot.bar(ax=ax, stacked=True)"),
        ("ax.hist(s)", "s.plot.hist(ax=ax, rwidth=0.9)", "ax.hist(s, bins=9)"),
        ("ax.plot(months.index, months)", "months.plot(ax=ax)", "ax.plot(months.values)"),
        (LINE, "ax.plot(years.index.astype(str), years)", "ax.plot(['2020', '2021'], years)"),
        (LINE, "ax.plot(years[::-1])", "ax.plot(years.index[::-1], years)"),
        (LINE, f"{LINE}; {LINE}", f"{LINE}; ax.plot(2 * years)"),
        (LINE, f"{LINE}; ax.scatter(years.index, years)", f"{LINE}; ax.scatter([2021], [3.5])"),
        (LINE, f"{LINE}; ax.axhline(0); ax.axvline(2021)", "ax.axhline(0)"),
        (LINE, f"{LINE}; ax.plot([1, 2], [5, 9], ':')", f"{LINE}; ax.plot([1, 2], [5, 9])"),
        ("ax.plot([1, 2])", "ax.plot([1, 2], '--')", "ax.plot([1, 2], '--'); ax.plot([1, 3])"),
        ("ax.axvline(2)", "ax.axvline(2, color='k')", "ax.axvline(2); ax.axvline(3)"),
        ("ax.set_xlabel('t')", "ax.figure.supxlabel('$t$')", "ax.figure.supylabel('t')"),
        ("ax.figure.suptitle('All')", EMPTY, LINE),
        *(
            ("ax.hist(s, 3)", same, "ax.hist(s, 3, histtype='step', density=True)")
            for same in (
                "ax.hist(s, 3, histtype='step')",
                "ax.hist(s, 3, histtype='stepfilled')",
                "ax.stairs(*np.histogram(s, 3))",
                "ax.stairs(*np.histogram(s, 3), fill=True)",
            )
        ),
        ("ax.pie(s, labels=s.index)", "s.plot.pie(ax=ax, startangle=90)", "ax.pie(s)"),
        ("ax.imshow(np.eye(2))", "ax.pcolormesh(np.eye(2))", EMPTY),
        ("ax.fill_between([0, 1], [1, 2])", "ax.fill_between([0, 1], 0, [1, 2])", EMPTY),
        ("ax.hist(s, histtype='step')", "ax.hist(s, histtype='step', lw=3)", EMPTY),
        (
            "ax.contour(np.eye(2))",
            "ax.contour(np.eye(2), colors='k')",
            "ax.contour(1 - np.eye(2) * 3)",
        ),
        *(
            (SPECIES, same, other)
            for same, other in (
                ("ax.scatter(x, x, c=['r', 'r', 'b', 'b'], s=x)", "ax.scatter(x, x)"),
                ("ax.plot(x[2:], x[2:], 'ko', x[:2], x[:2], 'kx')", "ax.scatter(x, x, c=x)"),
                (
                    "ax.scatter(x[:2], x[:2]); ax.scatter(x[2:], x[2:], facecolors='none', ec='k')",
                    "ax.scatter(x, x, c=[0, 1, 0, 1])",
                ),
            )
        ),
        ("ax.scatter(x, x)", SPECIES, "ax.scatter(x, -x)"),
        (BARS, f"{BARS}; ax.plot([1, 1], [25, 30])", f"{BARS}; ax.plot([0, 1], [25, 30])"),
        *(
            (
                f"ax.{draw}(x, x, label='a'); ax.{draw}(x, -x, label='b'); ax.legend()",
                f"ax.{draw}(x, -x); ax.{draw}(x, x); ax.legend(['b', 'a'])",
                f"ax.{draw}(x, x); ax.{draw}(x, -x); ax.legend(['b', 'a'])",
            )
            for draw in ("plot", "scatter", "bar")
        ),
        ("ax.quiver([1], [2])", "ax.quiver([1], [2], color='k')", "ax.quiver([2], [1])"),
    ],
)
def test_style_is_free_and_data_is_not(expected, same, other):
    assert matches(plot(same), plot(expected))
    assert not matches(plot(other), plot(expected))


def test_a_forged_outline_is_no_plot():
    ((key, (parts,)),) = outline(plot(BARS)).items()
    assert plots_in({key: [parts]})
    for forged in (parts | {"bars": "none"}, parts | {"names": [1]}, parts | {"more": ""}, None):
        assert plots_in({key: [forged]}) is None


@pytest.mark.parametrize(
    ("expected", "is_demanded"),
    [
        ("two.plot.scatter('a', 'b', ax=ax)", False),
        ("two.plot.scatter('a', 'b', ax=ax, xlabel='a')", True),
        ("two.plot.scatter('a', 'b', ax=ax); ax.set(ylabel='b')", True),
        ("two.plot('a', 'b', ax=ax, style='o')", False),
        ("two.plot('a', 'b', ax=ax, style='o'); ax.legend()", True),
    ],
)
def test_only_a_label_that_the_author_asked_for_is_demanded(expected, is_demanded):
    note_automatic_labels()
    assert matches(plot("ax.scatter(two.a, two.b)"), plot(expected)) != is_demanded
    assert matches(plot(expected), plot(expected))


@pytest.mark.parametrize(
    ("code", "part"),
    [
        ("ax.plot(2 * years)", "y values along a line"),
        ("ax.plot(years, years.index)", "x and y values along a line"),
        ("ax.plot([1, 2, 3])", "number of points on a line"),
        (f"{LINE}; ax.plot(2 * years)", "number of lines"),
    ],
)
def test_a_wrong_line_is_told_what_differs(code, part):
    assert difference(plot(code), plot(LINE)).hint.endswith(f"in its {part}.")


def test_groups_are_named_only_where_the_points_are_right():
    assert "by colour" in difference(plot("ax.scatter(x, x)"), plot(SPECIES)).hint
    assert difference(plot("ax.scatter(x, -x)"), plot(SPECIES)).hint.endswith("in its points.")


def test_panels_are_matched_by_place_and_not_by_the_order_of_making():
    def figure(*panels):
        made = Figure()
        for place, values in panels:
            made.add_subplot(place).plot(values)
        return made

    expected = figure((211, [1, 2]), (212, [5, 3]))
    assert matches(figure((212, [5, 3]), (211, [1, 2])), expected)
    assert not matches(figure((212, [1, 2]), (211, [5, 3])), expected)
