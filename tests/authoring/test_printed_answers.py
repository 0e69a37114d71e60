"""A handout may print another assignment's formula only if it opens once that one is due."""

from datetime import datetime

import pytest
from msgspec.structs import replace

from autograder.authoring.leaks import out_before_due, printed_answers
from autograder.authoring.printed_formulas import formulas_asked_in, printed_formulas
from autograder.course.layout import Course
from tests.support import COURSE

SIGMOID = r"$$p = \sigma(z) = \frac{1}{1 + e^{-z}}.$$"


@pytest.fixture(scope="module")
def asked():
    return [each for a in COURSE.notebook_assignments() for each in formulas_asked_in(a)]


@pytest.mark.parametrize(
    ("text", "given_away"),
    [
        (SIGMOID, ["posterior_sigmoid"]),
        (r"$P(1 \mid x) = \frac{e^{f(x)}}{1 + e^{f(x)}}, \qquad f(x) = 0$", ["posterior_sigmoid"]),
        (r"\(-\log(1 - \sigma(z)) = \log(1 + e^{z})\)", ["posterior_other_class"]),
        (
            r"$\sum_{j=1}^{d} \Big[ x_j \log \theta_{yj} + (1 - x_j) \log (1 - \theta_{yj}) \Big]$",
            ["loss_one_line"],
        ),
        (r"$\frac{p_1 l_1}{p_1 l_1 + p_0 l_0}$", ["posterior_bayes"]),
        (
            r"$\frac{1}{s \sqrt{2\pi}} \exp\left(-\frac{(y - m)^2}{2 s^2}\right)$",
            ["gaussian_formula"],
        ),
        ("    return plot(z, 1 / (1 + np.exp(-z)), label=name)", ["posterior_sigmoid"]),
        ("Remember that the slope is s*(1-s).", ["sigmoid_slope"]),
        (r"$\log(1 - p)$, $u (1 - u)$, $e^{-z^2/2}$ and $\operatorname{sigmoid}(z)$", []),
        ("It costs $5 (or $6), and state-of-the-art work is 1/2 of it: ((", []),
    ],
)
def test_a_formula_is_found_in_any_notation_and_letters(asked, text, given_away):
    assert [each.question.id for each, _ in printed_formulas(text, asked)] == given_away


def dated(due, opens):
    settings = dict(COURSE.settings.assignments)
    settings["sigmoid"] = replace(settings["sigmoid"], due=due and datetime(2027, 3, due))
    settings["logistic"] = replace(settings["logistic"], opens=opens and datetime(2027, 3, opens))
    return Course(COURSE.root, replace(COURSE.settings, assignments=settings))


@pytest.mark.parametrize(
    ("due", "opens", "is_allowed"),
    [(None, None, False), (2, None, False), (2, 1, False), (2, 3, True)],
)
def test_only_dates_allow_it(tmp_path, due, opens, is_allowed):
    course, page = dated(due, opens), tmp_path / "notes.md"
    page.write_text(SIGMOID)
    found = list(printed_answers(course, course.assignment("logistic"), [page]))
    assert ["posterior_sigmoid of sigmoid" in line for line in found] == [True] * (not is_allowed)
    searched = out_before_due(course, course.assignment("sigmoid"))
    assert (str(course.assignment("logistic").handout) in searched) != is_allowed
