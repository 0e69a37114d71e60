"""A notebook that works on one table, step by step, as a data course's do."""

import json

import pytest

from autograder.intake.submission import File, Submission
from classkit.reading.cells import Cell
from classkit.reading.plan import plan
from tests.handouts import code, text

GIVEN = """
import pandas as pd
raw = pd.DataFrame({"x": [1.0, None, 2.0, 9.0, 9.0], "y": [1, 2, 3, 4, 4]})

class Centre:
    def fit(self, values):
        self.at = float(values.mean())
"""
ANSWERS = {
    "table": "table = raw.drop_duplicates().copy()",
    "filler": "filler = table.x.median()\ntable['x'] = table.x.fillna(filler)",
    "doubled": "doubled = table * 2",
    "top": "top, rest = doubled[:2], doubled[2:]",
    "centre": "centre = Centre()\ncentre.fit(top.x)",
    "gap": "gap = float(rest.x.mean() - centre.at)",
}
SALES = {
    "total": "raw['z'] = raw.x * raw.y\ntotal = raw.z.sum()",
    "most": "most = raw.z.max()",
    "share": "raw['w'] = raw.z / raw.y.sum()\nshare = raw.w.mean()",
}


def checks_of(answers, **parts):
    return "".join(
        f"def test_{name}(student, reference): assert_matches(student.{part}, reference.{part})\n"
        for name, part in ({name: name for name in map(str.strip, answers)} | parts).items()
    )


@pytest.fixture(scope="module")
def steps(small):
    return small(ANSWERS, checks_of(ANSWERS, centre="centre.at"), GIVEN, has_prose=True)


def graded(steps, **answers):
    """A blank line in an answer starts another cell."""
    cells = [code(steps.given)]
    for name, answer in (steps.answers | answers).items():
        cells += [text(f"Set `{name}`.")] * (name[0] != " ")
        cells += map(code, answer.split("\n\n"))
    handed_in = File("a.ipynb", json.dumps({"cells": cells}).encode())
    return steps.grader.grade(steps.id, Submission("s", (handed_in,))).questions


def lost(steps, **answers):
    return {each.id for each in graded(steps, **answers) if each.score < 1}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("table", "table = raw.copy()"),
        ("filler", "filler = table.x.mean()\ntable['x'] = table.x.fillna(filler)"),
        ("top", "top, rest = doubled[:3], doubled[3:]"),
        ("centre", "centre = Centre()\ncentre.fit(doubled.x)"),
        ("centre", "centre = Centre()\n\ncentre.fit(doubled.x)"),
        ("centre", "centre = Centre()\n\nfitted = centre.fit(doubled.x)"),
    ],
)
def test_an_early_fault_is_charged_once(steps, name, answer):
    assert lost(steps, **{name: answer}) == {name}
    assert lost(steps, **{name: answer}, gap="gap = float(rest.x.max())") == {name, "gap"}


def test_a_student_who_stops_keeps_a_value_that_later_questions_change(small):
    # A grader of its own, which has seen no other student's table.
    steps = small(ANSWERS, checks_of(ANSWERS, centre="centre.at"), GIVEN, has_prose=True)
    later = list(ANSWERS)[1:]
    assert lost(steps, **dict.fromkeys(later, "")) == set(later)


def test_a_change_under_a_later_question_costs_nothing(steps):
    then = "\ndoubled.drop(columns='y', inplace=True)\ncentre.fit(rest.x)"
    assert lost(steps, gap=ANSWERS["gap"] + then) == set()


def test_a_fault_in_what_no_question_asks_for_is_charged_where_it_shows(steps):
    assert lost(steps, top="top, rest = doubled[:2], doubled[3:]") == {"gap"}
    assert lost(steps, filler="filler = table.x.median()") == {"doubled"}


def test_a_check_may_need_what_only_a_later_question_makes(small):
    answers = {"centre": "centre = Centre()", "at": "centre.fit(raw.y)\nat = centre.at"}
    checks = """
        def test_centre(student, reference): assert_matches(student.centre.at, reference.at)
        def test_at(student, reference): assert_matches(student.at, reference.centre.at)
    """
    course = small(answers, checks, GIVEN)
    assert course.lost() == set()
    assert "centre" in course.lost(centre="centre = 3")


@pytest.fixture(scope="module")
def sales(small):
    return small(SALES, checks_of(SALES), GIVEN, has_prose=True)


WRONG_TOTAL = "raw['z'] = raw.x + raw.y\ntotal = raw.z.sum()"


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({}, set()),
        ({"total": WRONG_TOTAL}, {"total"}),
        ({"total": WRONG_TOTAL, "most": "top = raw.z.max()\n\nmost = top"}, {"total"}),
        ({"total": WRONG_TOTAL, "most": "top = raw.z.min()\n\nmost = top"}, {"total", "most"}),
        ({"share": "raw['w'] = raw.z / raw.y.max()\n\nshare = raw.w.mean()"}, {"share"}),
        ({"most": "raw = raw[:3]\n\nmost = raw.z.max()"}, {"most"}),
        ({"total": ""}, {"total"}),
        ({"total": "", "most": "most = raw.z.min()"}, {"total", "most"}),
    ],
)
def test_every_cell_under_a_question_is_part_of_its_answer(sales, answers, expected):
    assert lost(sales, **answers) == expected


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({}, set()),
        ({"x * ": "x + "}, {"total"}),
        ({"x * ": "x + ", "z.max": "z.min"}, {"total", "most"}),
        ({"x * ": "x + ", "y.sum": "y.max"}, {"total", "share"}),
    ],
)
def test_a_student_may_work_on_a_copy_under_another_name(sales, changed, expected):
    answers = {name: answer.replace("raw", "mine") for name, answer in SALES.items()}
    answers["total"] = f"mine = raw.copy()\n{answers['total']}"
    for old, new in changed.items():
        answers = {name: answer.replace(old, new) for name, answer in answers.items()}
    assert lost(sales, **answers) == expected


@pytest.mark.parametrize("column", ["raw.z", "raw['z']", "raw[['z', 'y']].z"])
def test_a_cell_may_stand_above_the_one_that_makes_its_column(sales, column):
    share = f"raw['w'] = {column} / raw.y.sum()\nshare = raw.w.mean()"
    result = sales.grade(SALES["total"], total="", most=f"most = {column}.max()", share=share)
    assert (result.score, result.notes) == (3, [])


def test_the_work_on_a_value_begins_below_what_its_section_gives():
    def cells(*texts):
        return [Cell(" " not in each, each, str(at)) for at, each in enumerate(texts)]

    handout = cells("Set a.", "x*=2", "a=...", "b=...", "Now read.", "x.head()")
    work = "y=x", "a=y", "a.max()", "z=a", "b=z"
    own = cells("Set a.", "x.head()", "x*=2", *work, "Now read.", "x.head()")
    program = plan(own, ["a", "b"], handout, whole=True)
    assert [step.place for step in program.work_on("a")] == ["3", "4", "5"]
    assert [step.place for step in program.work_on("b")] == ["6", "7"]


def test_without_text_cells_a_loop_may_reuse_a_name_and_a_second_try_counts(sales):
    assert sales.lost("for at, total in enumerate([1, 2]): print(total)") == set()
    assert sales.lost("for each in [1, 2]: total = each") == {"total"}
    assert sales.lost(SALES["most"], most="most = 0") == set()


def test_to_use_the_wrong_table_is_a_fault_of_its_own(steps):
    assert lost(steps, table="table = raw.copy()", doubled="doubled = raw * 2") == {
        "table",
        "doubled",
    }


SHOP = {
    "clean": "clean = raw.dropna().copy()",
    "sold": "sold = clean.assign(z=clean.x * clean.y)",
    "sums": "sums = sold.groupby('y').z.sum()",
    "bars": "fig, bars = plt.subplots()\nsums.plot.bar(ax=bars)",
    "dots": "fig, dots = plt.subplots()\ndots.scatter(sold.x, sold.z)",
}
IN_PLACE = {
    "clean": "raw.dropna(inplace=True)\nclean = raw",
    "sold": "raw['z'] = raw.x * raw.y\nsold = clean",
    "sums": "sums = clean.groupby('y').z.sum()",
}
ON_OPEN_FIGURES = {
    "bars": "bars = sums.plot.bar()",
    "dots": "plt.scatter(sold.x, sold.z)\ndots = plt.gca()",
}


@pytest.fixture(scope="module")
def shop(small):
    return small(SHOP, checks_of(SHOP), f"import matplotlib.pyplot as plt{GIVEN}", has_prose=True)


def test_a_fault_that_arrives_through_another_name_for_an_answer_is_charged_once(shop):
    assert lost(shop, **IN_PLACE) == set()
    assert lost(shop, **IN_PLACE | {"sold": "raw['z'] = raw.x + raw.y\nsold = clean"}) == {"sold"}


def test_a_plot_of_a_blank_answer_is_graded_and_another_plot_is_not_said_to_use_it(shop):
    result = shop.grade(sums="")
    assert [each.id for each in result.questions if each.score < 1] == ["sums"]
    assert "sums" not in result.questions[-1].feedback


def test_cells_in_reverse_order_run_as_their_author_ran_them(shop):
    answers = SHOP | {"clean": "clean = raw.copy()\nclean.dropna(inplace=True)"}
    assert shop.lost(*reversed(answers.values()), **dict.fromkeys(SHOP, "")) == set()


@pytest.mark.parametrize(
    ("between", "answers"),
    [("# Set `{}`.\n\n# In[ ]:\n\n", IN_PLACE | ON_OPEN_FIGURES), ("", SHOP | IN_PLACE)],
)
def test_a_script_reads_as_its_notebook_does(shop, between, answers):
    parts = [shop.given, *(between.format(name) + answer for name, answer in answers.items())]
    script = File("a.py", "\n\n".join(parts).encode())
    assert shop.grader.grade(shop.id, Submission("s", (script,))).score == len(SHOP)


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_later_answers_own_change_to_an_earlier_one_is_charged(steps, gap):
    doubled = f"table = table + 1{gap}doubled = table * 2"
    assert lost(steps, table="table = raw.copy()", doubled=doubled) == {"table", "doubled"}


def test_a_wrong_step_that_no_value_shows_is_charged_once_where_it_matters(sales):
    total = "total = (raw.x * raw.y).sum()\nraw['z'] = raw.x + raw.y"
    assert lost(sales, total=total) == {"most"}


VOLTS = {
    "mean": "volts -= 1\nmean = volts.mean()",
    "gained": "volts *= 2\ngained = volts.copy()",
    "peak": "peak = volts.max()",
}
OWN_NAMES = {"mean": "a = volts - 2\nmean = a.mean()", "gained": "b = 2 * a\ngained = b.copy()"}


@pytest.fixture(scope="module")
def volts(small):
    given = "import numpy as np\nvolts = np.array([3.0, 5.0, 10.0])"
    return small(VOLTS, checks_of(VOLTS), given, has_prose=True)


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (OWN_NAMES | {"peak": "peak = b.max()"}, {"mean"}),
        (OWN_NAMES | {"peak": "peak = a.max()"}, {"mean", "peak"}),
        (
            {
                "mean": "old = volts.copy()\nvolts -= 2\nmean = volts.mean()",
                "peak": "peak = old.max()",
            },
            {"mean", "peak"},
        ),
    ],
)
def test_only_the_latest_of_a_students_own_copies_stands_for_the_data(volts, answers, expected):
    assert lost(volts, **answers) == expected


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_an_early_fault_in_a_script_is_charged_once_and_shown_whole(steps, gap):
    filler = "middle = table.x.mean()\nfiller = middle\ntable['x'] = table.x.fillna(filler)"
    script = gap.join([steps.given + "\n", *(ANSWERS | {"filler": filler}).values()])
    result = steps.grader.grade(steps.id, Submission("s", (File("a.py", script.encode()),)))
    (wrong,) = (each for each in result.questions if each.score < 1)
    assert wrong.id == "filler" and "middle = " in wrong.code


def test_a_wrong_answer_to_something_else_does_not_excuse_a_wrong_step(small):
    answers = {"sides": "sides = 4"} | SALES
    course = small(answers, checks_of(answers), GIVEN, has_prose=True)
    total = "total = (raw.x * raw.y).sum()\nraw['z'] = raw.x + raw.y"
    assert lost(course, sides="sides = 3", total=total) == {"sides", "most"}


TOWNS = """
import pandas as pd
raw = pd.DataFrame({"town": [1, 1, 2, 1], "x": [1.5, 1.5, 9.5, 4.0]})
names = pd.DataFrame({"town": [1, 2], "name": ["a", "b"]})
"""
JOINED = {
    "rows": "rows = raw.drop_duplicates().copy()",
    "large": "large = rows.x[rows.x > 2]",
    "joined": "joined = rows.merge(names, how='left')",
    "ranked": "ranked = rows.sort_values('x').reset_index(drop=True)",
}


def test_row_numbers_count_only_where_the_solution_resets_them(small):
    course = small(JOINED, checks_of(JOINED), TOWNS, has_prose=True)
    assert lost(course, joined="joined = rows.join(names.set_index('town'), on='town')") == set()
    assert lost(course, rows="rows = raw.drop_duplicates(ignore_index=True)") == set()
    assert lost(course, joined=JOINED["joined"] + "[::-1]") == {"joined"}
    assert lost(course, ranked="ranked = rows.sort_values('x')") == {"ranked"}


@pytest.mark.parametrize("has_prose", [True, False])
def test_a_given_cell_may_change_an_answer_before_the_next_question(small, has_prose):
    given = "# %% [markdown]\n# In pence.\n\n# %%\nrows['x'] *= 100\n"
    answers = {"rows": JOINED["rows"], "top": "top = rows.x.max()"}
    course = small(answers, checks_of(answers), TOWNS, has_prose=True, after={"rows": given})

    def loses(rows, top):
        texts = [TOWNS, "Set `rows`.", rows, "In pence.", "rows['x'] *= 100", "Set `top`.", top]
        cells = [text(t) if t[-1] == "." else code(t) for t in texts if has_prose or t[-1] != "."]
        handed_in = File("a.ipynb", json.dumps({"cells": cells}).encode())
        result = course.grader.grade(course.id, Submission("s", (handed_in,)))
        return {each.id for each in result.questions if each.score < 1}

    assert loses(answers["rows"], "rows['z'] = rows.x\ntop = rows.z.max()") == set()
    assert loses("rows = raw[:2].copy()", answers["top"]) == {"rows"}
    assert loses("mine = raw[:2].copy()\nrows = mine", "top = mine.x.max()") == {"rows"}


def test_a_value_may_stand_above_the_function_that_it_calls(small):
    answers = {"half": "def half(x):\n    return x / 2", "n": "n = half(len(raw))"}
    checks = checks_of({"n": ""}) + "def test_half(student): assert student.half(3) == 1.5"
    course = small(answers, checks, TOWNS)
    result = course.grade("k = 0", answers["half"], half="", n="k = half(len(raw))\nn = k")
    assert (result.score, result.notes) == (2, [])


@pytest.mark.parametrize("mark", ["# %%", "# In[3]:"])
def test_a_figure_ends_with_its_cell_in_an_exported_script(shop, mark):
    cells = [shop.given, *(SHOP | {"dots": ON_OPEN_FIGURES["dots"]}).values(), "plt.plot([1, 2])"]
    script = File("a.py", "".join(f"{mark}\n{cell}\n\n" for cell in cells).encode())
    assert shop.grader.grade(shop.id, Submission("s", (script,))).score == len(SHOP)


def test_a_fault_is_followed_through_a_file_and_through_any_name(small):
    answers = {
        "saved": "saved = y * 2\nnp.save('saved.npy', saved)",
        "read": "read = np.load('saved.npy').sum()",
        "total": "z = y * y\ntotal = z.sum()",
        "most": "most = z.max()",
    }
    work = small(
        answers, checks_of(answers), "import numpy as np\ny = np.arange(5)", has_prose=True
    )
    saved = answers["saved"].replace("2", "3")

    assert lost(work, saved=saved) == {"saved"}
    assert lost(work, saved=saved, read="read = np.load('saved.npy').max()") == {"saved", "read"}
    for name in "x\N{COMBINING MACRON}", "\N{MICRO SIGN}":
        total = f"{name} = y + y\n{name} = {name} + 1\ntotal = {name}.sum()"
        assert lost(work, total=total, most=f"most = {name}.max()") == {"total"}
