"""Habits of a first course in programming or numerical methods."""

import pytest

from tests.grading.test_values_in_steps import checks_of, graded, lost

GIVEN = """
import numpy as np
lines = ["ann,3", "bob,9", "cy,7", "di,8"]
t = np.array([0.0, 1, 2, 5, 7])
"""
ANSWERS = {
    "scores": "scores = {line.split(',')[0]: int(line[-1]) for line in lines}",
    "average": "average = sum(scores.values()) / len(scores)",
    "above": "above = sorted(name for name in scores if scores[name] > average)",
    "share": "inside = t < 3\nshare = inside.mean()",
    "spread": "spread = inside.mean() * (1 - inside.mean())",
    "design": "design = np.column_stack([np.ones(5), t])",
}
STUB = '''def {}:
    """
    >>> {}
    {}
    """
    ### BEGIN SOLUTION
    {}
    ### END SOLUTION'''
FUNCTIONS = {
    "depth": "def depth(x): return 1 + max(map(depth, x)) if isinstance(x, list) else 0",
    "is_odd": "def is_odd(n): return n % 2 == 1",
    "checked": STUB.format(
        "checked(n)",
        "checked(-1)",
        "Traceback (most recent call last):\n    ValueError: negative",
        "if n < 0: raise ValueError('negative')",
    ),
    "area": STUB.format(
        "area(f, a, b)", "area(lambda x: x**2, 1, 3)", 10.0, "return (b - a) * (f(a) + f(b)) / 2"
    ),
}
CHECKS = """
def test_depth(student): assert student.depth([[[1], 2]]) == 3
def test_is_odd(student): assert student.is_odd(7) is True
def test_checked(student):
    with pytest.raises(ValueError): student.checked(-4)
def test_area(student): assert_matches(student.area(lambda x: x**3, 2, 5), 199.5)
"""


@pytest.fixture(scope="module")
def values(small):
    return small(ANSWERS, checks_of(ANSWERS), GIVEN, has_prose=True)


@pytest.fixture(scope="module")
def functions(small):
    banned, public = "banned: [numpy.trapezoid]", {"is_odd": [(3,), (4,)]}
    return small(FUNCTIONS, CHECKS, "import numpy as np", settings=banned, public=public)


def result_of(functions, **answer):
    return next(each for each in functions.grade(**answer).questions if each.id in answer)


def test_a_count_in_the_place_of_a_mask_is_charged_once(values):
    share = "hits = 0\nfor each in t:\n    hits += each < 2\nshare = hits / 5"
    assert lost(values, share=share, spread="spread = hits * (5 - hits) / 25") == {"share"}
    assert lost(values, share=share, spread="spread = hits * (5 - hits)") == {"share", "spread"}


def test_two_lists_in_the_place_of_a_dict_are_charged_once(values):
    scores = (
        "names, marks = [], []\nfor line in lines[1:]:\n    names.append(line[:-2])\n"
        "    marks.append(int(line[-1]))\nscores = dict(zip(names, marks))"
    )
    assert lost(values, scores=scores, average="average = np.mean(marks)") == {"scores"}


def test_a_right_value_that_makes_up_for_a_wrong_one_costs_nothing_below(values):
    texts = "scores = dict(line.split(',') for line in lines)"
    average = "average = np.mean([int(each.strip()) for each in scores.values()])"
    assert lost(values, scores=texts, average=average) == {"scores"}


def test_a_loops_variable_ties_no_answers_together(values):
    share = "share = 0\nfor i in range(5):\n    share += t[i] * average"
    design = "design = np.ones((5, 2))\nfor i in range(4):\n    design[i, 1] = t[i]"
    *_, result = graded(values, average="average = 1", share=share, design=design)
    assert (result.score, result.calls) == (0, [])


def test_a_value_of_whole_numbers_or_words_keeps_half_in_another_form(values):
    above = "above = {name for name in scores if scores[name] > average}"
    results = graded(values, above=above, design="design = np.array([np.ones(5), t])")
    assert [each.score for each in results] == [1, 1, 0.5, 1, 1, 0.5]


def test_a_plot_drawn_through_pyplot_is_not_replaced_by_a_later_one(small):
    given, start = "import matplotlib.pyplot as plt", "fig, ax = plt.subplots()"
    drawn = f"{start}\n### BEGIN SOLUTION\nax.plot([1, 4, 9])\n### END SOLUTION"
    answers = {"ax": drawn, "last": "last = 9"}
    plots = small(answers, checks_of(answers), given, has_prose=True)
    later = f"last = 9\n\n{start}\nax.plot([2, 2])"

    assert lost(plots, ax=f"{start}\nplt.plot([1, 4, 9])", last=later) == set()
    assert lost(plots, ax=f"{start}\nplt.plot([1, 4, 8])", last=later) == {"ax"}


@pytest.mark.parametrize("test", ["isinstance(x, (list, tuple))", "type(x) == list"])
def test_a_type_comes_back_after_its_name_is_reused(functions, test):
    depth = f"def depth(x): return 1 + max(map(depth, x)) if {test} else 0"
    assert functions.lost("list = [3, 1]", depth=depth) == set()


def test_a_banned_function_is_known_by_its_second_name(functions):
    area = "def area(f, a, b): return np.trapz([f(a), f(b)], [a, b])"
    assert result_of(functions, area=area).mistakes == ["banned_library"]


def test_an_exception_that_is_returned_is_named(functions):
    checked = "def checked(n): return ValueError('negative')"
    assert "returns_exception" in result_of(functions, checked=checked).mistakes


def test_a_word_for_a_truth_value_is_named(functions):
    is_odd = "def is_odd(n): return str(n % 2 == 1)"
    assert "should be True or False" in result_of(functions, is_odd=is_odd).feedback


def test_a_missing_factor_is_found_with_only_a_docstrings_example(functions):
    area = "def area(f, a, b):\n    ends = f(a) + f(b)\n    return (b - a) * ends"
    assert result_of(functions, area=area).repair


@pytest.mark.parametrize(
    ("example", "want", "body", "has_cases"),
    [
        ("round(float(f(2)[0]), 1), list(f(2))", "(2.0, [2, 4])", "n, 2 * n", True),
        ("a, b = f(2); a, b", "(2, 4)", "n, 2 * n", True),
        ("a, b = f(2); a", "2", "n, 2 * n", False),
        ("len(f(2))", "2", "n, 2 * n", False),
        ("np.random.seed(0); f(9)", "5", "np.random.randint(n)", False),
    ],
)
def test_an_example_demands_only_what_it_shows(small, example, want, body, has_cases):
    stub = STUB.format("f(n)", example, want, f"return {body}")
    made = small({"f": stub}, "def test_f(student): assert student.f(1) != 7", "import numpy as np")
    question = made.suite.public.questions["f"]
    assert (bool(question.cases), bool(question.examples)) == (has_cases, not has_cases)
