"""A fault that travels to later values through a name of the student's own."""

import random

import pytest

from tests.grading.test_values_in_steps import checks_of, graded, lost

GIVEN = """
import numpy as np
t = np.array([0.0, 1.0, 2.0, 3.0, 4.0])
y = np.array([0.5, 5.0, 20.0, 44.0, 79.0])
volts = np.array([0.7, 1.3, 2.9, 1.8, 3.4])

class Centre:
    def fit(self, values):
        self.at, self.top = float(values.mean()), float(values.max())
        return self
"""
FALL = {
    "coef": "coef = np.polyfit(t**2, y, 1)",
    "g": "g = 2 * coef[0]",
    "worst": "worst = abs(y - np.polyval(coef, t**2)).max()",
    "total": "total = (t * y * 0.2).sum()",
    "most": "most = (t * y * 0.2).max()",
    "middle": "model = Centre().fit(np.sqrt(y))\nmiddle = model.at",
    "top": "top = model.top",
}
BY_PARTS = {"g": "g = 2 * m", "worst": "line = m * t**2 + b\n\nworst = abs(y - line).max()"}


@pytest.fixture(scope="module")
def fall(small):
    return small(FALL, checks_of(FALL), GIVEN, has_prose=True)


@pytest.mark.parametrize(
    "coef",
    [
        "m, b = np.polyfit(t, y, 1)\ncoef = [m, b]",
        "p = np.polyfit(t, y, 1)\n\nm, b = p[0], p[1]\ncoef = np.array([m, b])",
        "m = np.polyfit(t, y, 1)[0]\nb = np.polyfit(t, y, 1)[1]\ncoef = (m, b)",
        "x = t\nm, b = np.polyfit(x, y, 1)\ncoef = [m, b]",
        "coef = np.polyfit(t, y, 1)\nm, b = coef",
    ],
)
def test_the_parts_of_a_wrong_answer_are_charged_once(fall, coef):
    assert lost(fall, coef=coef, **BY_PARTS) == {"coef"}
    assert lost(fall, coef=coef, **BY_PARTS | {"g": "g = m"}) == {"coef", "g"}


@pytest.mark.parametrize(
    ("total", "most", "expected"),
    [
        ("z = t + y * 0.2\ntotal = z.sum()", "z.max()", {"total"}),
        ("z = [a + b for a, b in zip(t, y)]\ntotal = 0.2 * sum(z)", "max(z) / 5", {"total"}),
        ("rate = 0.3\ntotal = (t * y).sum() * rate", "(t * y).max() * rate", {"total"}),
        ("z = t + y * 0.2\ntotal = z.sum()", "z.min()", {"total", "most"}),
        # The fault lies in the sum, so `z` has nothing to be excused for.
        ("z = t * y * 0.2\ntotal = z.mean()", "z.sum()", {"total", "most"}),
        # No value of the solution's may take the place of one that was never worked out.
        ("z = 0\ntotal = z * 0", "z", {"total", "most"}),
        ("z = 0\ntotal = z", "z", {"total", "most"}),
    ],
)
def test_a_helper_that_the_solution_does_not_name_is_charged_once(fall, total, most, expected):
    assert lost(fall, total=total, most=f"most = {most}") == expected


def test_an_object_under_another_name_is_charged_once(fall):
    middle = "mine = Centre()\nmine.fit(y)\nmiddle = mine.at"
    assert lost(fall, middle=middle, top="top = mine.top") == {"middle"}
    assert lost(fall, middle=middle, top="top = mine.at") == {"middle", "top"}


def test_the_feedback_names_what_was_put_right_and_no_value(fall):
    total, most = "z = t + y * 0.2\ntotal = z.sum()", "most = z.max()"
    (said,) = (q.feedback for q in graded(fall, total=total, most=most) if q.id == "most")
    assert "`z`" in said and "put right" in said and "__" not in said and "63" not in said


VOLTS = {
    "zero": "volts -= 0.2\nzero = volts.mean()",
    "gain": "volts *= 2\ngain = volts.copy()",
    "clip": "volts[volts > 5] = 5\nclip = volts.sum()",
    "sd": "sd = volts.std()",
}
ON_A_COPY = {
    "zero": "w = volts - 0.3\nzero = w.mean()",
    "gain": "w *= 2\ngain = w.copy()",
    "clip": "w = np.minimum(w, 5)\nclip = w.sum()",
    "sd": "sd = w.std()",
}
COPY_MADE_LATER = {
    "zero": "volts -= 0.3\nzero = volts.mean()",
    "gain": "w = 2 * volts\ngain = w.copy()",
}


@pytest.fixture(scope="module")
def volts(small):
    return small(VOLTS, checks_of(VOLTS), GIVEN, has_prose=True)


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({}, {"zero"}),
        (COPY_MADE_LATER, {"zero"}),
        ({"zero": "w = volts.copy()\nw - 0.2\nzero = w.mean()"}, {"zero"}),
        ({"gain": "w *= 3\ngain = w.copy()"}, {"zero", "gain"}),
        ({"sd": "sd = w.var()"}, {"zero", "sd"}),
        # It reads the data that this student has left as it was given.
        ({"sd": "sd = volts.std()"}, {"zero", "sd"}),
        (
            {"clip": "clip = np.minimum(volts, 5).sum()", "sd": "sd = np.minimum(w, 5).std()"},
            {"zero", "clip"},
        ),
    ],
)
def test_a_copy_of_the_data_is_followed_through_the_steps(volts, changed, expected):
    assert lost(volts, **ON_A_COPY | changed) == expected


def test_a_change_through_another_name_for_the_data_is_charged_once(volts):
    assert lost(volts, zero="w = volts\nw -= 0.3\nzero = w.mean()") == {"zero"}


def test_a_name_that_was_right_does_not_stand_for_what_was_wrongly_made_of_it(small):
    answers = {"high": "high = y[y > 1]", "mean": "mean = high.mean()"}
    course = small(answers, checks_of(answers), GIVEN, has_prose=True)
    mean = "mean = mine.mean()"
    assert lost(course, high="mine = y.copy()\nhigh = mine[mine > 2 - 2]", mean=mean) == {"high"}
    assert lost(course, high="mine = y.copy()\nhigh = mine[mine != 5.5][:4]", mean=mean) == {
        "high",
        "mean",
    }


TOGETHER = {
    "mean": "mean = y.mean()",
    " sd": "sd = np.sqrt(((y - mean) ** 2).mean())",
    "error": "error = sd / np.sqrt(len(y))",
    " low": "low = mean - 2 * error",
    " high": "high = mean + 2 * error",
}


@pytest.fixture(scope="module")
def together(small):
    return small(TOGETHER, checks_of(TOGETHER), GIVEN, has_prose=True)


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({"y.mean()": "np.median(y)"}, {"mean"}),
        ({"y.mean()": "np.median(y)", "** 2": "** 4"}, {"mean", "sd"}),
        ({"len(y)": "4"}, {"error"}),
        ({"mean - 2": "mean - 3"}, {"low"}),
        ({"low = mean - 2 * ": "k = 3\nlow = mean - k * ", "+ 2": "+ k"}, {"low"}),
        ({"len(y)": "4", "+ 2": "+ 3"}, {"error", "high"}),
    ],
)
@pytest.mark.parametrize("in_one_cell", [False, True])
def test_answers_under_one_text_are_told_apart(together, changed, expected, in_one_cell):
    whole = dict.fromkeys(TOGETHER, "") | {"mean": "\n".join(TOGETHER.values())}
    answers = whole if in_one_cell else TOGETHER
    for old, new in changed.items():
        answers = {name: answer.replace(old, new) for name, answer in answers.items()}
    results = graded(together, **answers)
    assert {each.id for each in results if each.score < 1} == expected
    for at, each in enumerate(results):
        assert not any(f"`{later.id}`" in each.feedback for later in results[at + 1 :])
        assert {*each.calls} <= {earlier.id for earlier in results[:at]}


def test_a_wrong_change_under_the_same_text_costs_only_its_own_question(small):
    answers = {"twice": "twice = 2 * y", " rest": "twice[0] = 0\nrest = twice.sum()"}
    course = small(answers, checks_of(answers), GIVEN, has_prose=True)
    assert lost(course, **{" rest": "twice[1] = 0\nrest = twice.sum()"}) == {"rest"}


SPLIT = {
    "both": "both = np.stack([t, y])",
    "early": "early, late = both[:, :3], both[:, 3:]",
    "scale": "scale = early.max()",
    "peak": "peak = late[1].max() / scale",
    " least": "least = late[1].min() / scale",
}
WRONG_BOTH = {"both": "both = np.stack([t, y + 1])"}


@pytest.fixture(scope="module")
def split(small):
    return small(SPLIT, checks_of(SPLIT), GIVEN, has_prose=True)


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({"early": SPLIT["early"] + "\nlate = late * 2"}, {"peak"}),
        ({"peak": "scale = round(scale, -2) + 1\n" + SPLIT["peak"]}, {"peak"}),
        ({"scale": SPLIT["scale"] + "\nlate += 1"}, {"peak"}),
    ],
)
def test_a_second_fault_is_charged_once_as_it_would_be_alone(split, changed, expected):
    assert lost(split, **changed) == expected
    assert lost(split, **WRONG_BOTH | changed) == {"both", *expected}


def test_what_is_made_along_with_a_wrong_answer_may_have_any_name(split):
    answers = {name: answer.replace("late", "rest") for name, answer in SPLIT.items()}
    assert lost(split, **answers | {"early": "early, rest = both[:, :4], both[:, 4:]"}) == {"early"}


def test_two_names_that_are_wrong_together_are_charged_once(small):
    answers = {"rise": "a = t\nb = y\nrise = b.max() / a.max()", "gap": "gap = b.sum() - a.sum()"}
    course = small(answers, checks_of(answers), GIVEN, has_prose=True)
    assert lost(course, rise="a = y\nb = t\nrise = b.max() / a.max()") == {"rise"}


def test_data_that_was_put_right_for_one_answer_stays_right_for_those_built_on_it(small):
    answers = {
        "top": "top = volts.max()",
        "first": "first = volts[0]",
        "twice": "twice = 2 * first",
    }
    course = small(answers, checks_of(answers), GIVEN, has_prose=True)
    assert lost(course, top="volts[::-1].sort()\ntop = volts[0]") == set()


def test_a_later_change_through_a_view_or_a_function_costs_a_right_value_nothing(split):
    for change in "row = both[0]\nrow += 1", "def clear(a): a[0] = 0\nclear(both)":
        assert lost(split, **{" least": f"{SPLIT[' least']}\n{change}"}) == set()


def test_a_choice_that_is_changed_further_down_is_no_second_guess(small):
    answers = {"pick": 'pick = ["A", "C"]', "n": "n = 1"}
    checks = "def test_n(student): assert student.n == 1"
    course = small(answers, checks, "x = 1\n\n# %% [markdown]\n# A. one\n# B. two\n# C. three")
    assert course.lost() == set()
    assert course.lost("pick[1] = 'B'") == {"pick"}
    assert course.lost("pick[1] = 'C'", pick='pick = ["A", "B"]') == set()


def test_a_stand_in_model_fits_a_right_table_with_its_columns_in_another_order(small):
    answers = {
        "table": "table = pd.DataFrame({'t': t, 'y': y})",
        "means": "means = table.to_numpy().mean(axis=0)",
        "spread": "spread = abs(table.to_numpy() - means).max()",
    }
    course = small(answers, checks_of(answers), f"import pandas as pd{GIVEN}", has_prose=True)
    table = "table = pd.DataFrame({'y': y, 't': t})"
    assert lost(course, table=table, means="means = table.to_numpy().sum(axis=0)") == {"means"}


VARIANTS = {
    "zero": [VOLTS["zero"], ON_A_COPY["zero"], COPY_MADE_LATER["zero"], "w = volts\nzero = 1", ""],
    "gain": [VOLTS["gain"], ON_A_COPY["gain"], COPY_MADE_LATER["gain"], "gain = volts"],
    "clip": [VOLTS["clip"], ON_A_COPY["clip"], "gain[0] = 0\nclip = gain.sum()", ""],
    "sd": [VOLTS["sd"], ON_A_COPY["sd"], "sd = volts.var()"],
}


def test_a_result_does_not_depend_on_who_was_graded_before(small):
    chance = random.Random(0)
    students = [{name: chance.choice(each) for name, each in VARIANTS.items()} for _ in range(12)]
    one, other = (small(VOLTS, checks_of(VOLTS), GIVEN, has_prose=True) for _ in range(2))
    backwards = [graded(other, **answers) for answers in reversed(students)]
    assert [graded(one, **answers) for answers in students] == backwards[::-1]


def test_a_change_to_given_data_is_free_only_as_a_way_to_a_right_answer(small):
    answers = {"top": "top = volts.max()", " first": "first = volts[0]", "last": "last = volts[-2]"}
    course = small(answers, checks_of(answers), GIVEN, has_prose=True)
    assert lost(course, top="volts = np.sort(volts)[::-1]\ntop = volts[0]") == set()
    assert lost(course, top="top = volts\ntop[:] = 3.4\ntop = top[0]") == set()
    assert lost(course, top="top = volts.max()\nvolts = volts * 2") == {"first"}


def test_a_value_that_the_next_answers_cell_makes_over_still_counts(small):
    answers = {"twice": "twice = 2 * y", " top": "top = twice.max()"}
    course = small(answers, checks_of(answers), GIVEN, has_prose=True)
    assert lost(course, **{" top": "twice = twice[1:]\ntop = twice.max()"}) == set()
    assert lost(course, **{" top": "twice = twice[:2]\ntop = twice.max()"}) == {"top"}


def test_a_helpers_name_that_is_used_again_ties_no_answers_together(together):
    answers = {"mean": "mean = 1", "error": "k = 7\nerror = k", " low": "k = mean\nlow = k"}
    feedback = {each.id: each.feedback for each in graded(together, **answers)}
    assert "`mean`" not in feedback["error"]


LINE = {
    "k": "coef = np.polyfit(t, y, 1)\nk = coef[0]\nb = coef[1]",
    "scatter": "scatter = (y - k * t - b).std() + b",
    "ax": "fig, ax = plt.subplots()\nax.scatter(t, y)",
    "last": "last = t[np.argmax(y)]",
}


@pytest.fixture(scope="module")
def line(small):
    return small(LINE, checks_of(LINE), f"import matplotlib.pyplot as plt{GIVEN}", has_prose=True)


@pytest.mark.parametrize(
    ("k", "b"),
    [
        ("k, b = np.polyfit(y, t, 1)", "b"),
        ("k, c = np.polyfit(y, t, 1)", "c"),
        ("fit = np.polyfit(t, y, 1)\nk = fit[1]\nb = fit[0]", "b"),
    ],
)
def test_what_is_made_beside_a_wrong_answer_is_charged_once(line, k, b):
    assert lost(line, k=k, scatter=LINE["scatter"].replace("b", b)) == {"k"}
    assert lost(line, k=k, scatter=f"scatter = {b}") == {"k", "scatter"}


def test_a_method_or_an_index_is_not_taken_for_the_answer_of_that_name(line):
    last = "k = np.argmax(y)\nlast = t[k]"
    results = graded(line, k="k, b = np.polyfit(y, t, 1)", scatter="scatter = 0", last=last)
    assert [each.feedback for each in results[2:]] == ["All checks passed."] * 2


def test_a_table_with_its_rows_and_columns_exchanged_is_told_so(small):
    answers = {"table": "table = pd.DataFrame({'t': t, 'y': y})"}
    course = small(answers, checks_of(answers), f"import pandas as pd{GIVEN}")
    (result,) = course.grade(table=answers["table"] + ".T").questions
    assert "rows and columns are exchanged" in result.feedback
