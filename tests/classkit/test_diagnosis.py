"""The general causes, with the known mistakes switched off."""

import dataclasses

import numpy as np
import pytest

from classkit.calling import call
from classkit.diagnosis.experiments import worse_choice
from classkit.diagnosis.review import review, review_formula
from classkit.diagnosis.wording import show
from classkit.facts import facts_of
from classkit.plain import pack
from classkit.public import Case, Question, installed
from tests.support import COURSE, LOGISTIC, load_reference

right = load_reference(LOGISTIC)
gaussian = load_reference(COURSE.assignment("gaussian"))
X_train = np.ones((3, 2))


def unknown(name, assignment="logistic"):
    return dataclasses.replace(installed()[assignment].questions[name], mistakes=[])


def diagnose(question, answer):
    def ask(calls):
        with np.errstate(all="ignore"):
            return [call(answer, arguments, globals()) for arguments in calls]

    return review(question, ask, lambda: facts_of(answer))


def said(report):
    return " ".join([cause.hint for cause in report.causes] + report.notes)


def in_place(X, y, w, b):
    loss = right.squared_error(X, y, w, b)
    w *= 2
    return loss


def remembers(z, calls=[]):  # noqa: B006
    calls.append(z)
    return right.sigmoid(z) ** len(calls) + len(calls) * np.sin(z)


CASES = [
    (
        "squared_error",
        lambda X, *a: right.squared_error(X, *a) * len(X),
        "constant_factor",
        "by n,",
    ),
    ("squared_error", lambda *a: right.squared_error(*a) / 2, "constant_factor", "divided by 2"),
    ("squared_error", lambda *a: -right.squared_error(*a), "sign", "opposite sign"),
    ("squared_error", lambda *a: right.squared_error(*a) + 3, "offset", "too large by 3"),
    (
        "squared_error",
        lambda X, y, w, b: right.squared_error(X, y, w, 0),
        "ignored_argument",
        "`b`",
    ),
    ("squared_error", lambda *a: -np.sqrt(right.squared_error(*a)), "negative", "never is"),
    (
        "squared_error",
        lambda X, y, w, b: (right.sigmoid(X @ w + b) - y) ** 2,
        "not_reduced",
        "shape",
    ),
    (
        "squared_error",
        lambda X, y, w, b: np.mean(X_train) + b + w[0] + y[0],
        "notebook_global",
        "X_train",
    ),
    ("squared_error", lambda *a: print(right.squared_error(*a)), "missing_return", "Printing"),
    ("squared_error", lambda *a: np.log(-right.squared_error(*a) * np.ones(1)), "nan", "NaN"),
    ("squared_error", in_place, "changed_input", "`w`"),
    (
        "log_loss_gradient",
        lambda *a: right.log_loss_gradient(*a)[::-1],
        "swapped_results",
        "(dw, db)",
    ),
    ("polynomial_features", lambda *a: right.polynomial_features(*a).T, "transposed", "exchanged"),
    ("sigmoid", lambda z: np.e ^ z, "caret_for_power", "`**`"),
    ("sigmoid", lambda z: z * 0 + 0.5, "constant_result", "0.5 in every"),
    ("sigmoid", lambda z: np.exp(z) / (1 + np.exp(z)), "overflow", "extreme"),
    ("sigmoid", lambda z: np.round(right.sigmoid(z), 3), "rounded", "rounded"),
    ("sigmoid", lambda z: 0.5 if z == 0 else right.sigmoid(z), "scalar_only", "one number"),
    ("sigmoid", remembers, "not_repeatable", "each time"),
]


@pytest.mark.parametrize(("name", "answer", "cause", "words"), CASES, ids=[c[2] for c in CASES])
def test_general_causes(name, answer, cause, words):
    report = diagnose(unknown(name), answer)
    assert [each.id for each in report.causes] == [cause]
    assert words in said(report)
    assert report.example.inputs


def test_the_factor_of_a_sample_covariance_and_which_part_has_it():
    def sample(X):
        return X.mean(axis=0), gaussian.fit_gaussian(X)[1] * len(X) / np.float64(len(X) - 1)

    report = diagnose(unknown("fit_gaussian", "gaussian"), sample)
    assert "`cov` is the right value multiplied by n / (n - 1)" in said(report)
    assert "`mean` is right" in said(report)


def test_a_tie_is_named_as_the_condition():
    report = diagnose(unknown("predict"), lambda X, w, b, t=0.5: right.sigmoid(X @ w + b) > t)
    assert said(report).startswith("Of the public examples, it fails only those in which a prob")


def test_no_cause_is_invented():
    report = diagnose(unknown("sigmoid"), lambda z: 0.5 + np.sin(z) / 3)
    assert (report.causes, bool(report.example)) == ([], True)


def test_a_traceback_shows_their_lines_only():
    def answer(X, y, w, b):
        return np.linalg.inv(X[:1] * 0)

    traceback = diagnose(unknown("squared_error"), answer).example.traceback
    assert traceback.startswith("in answer, line")
    assert traceback.split("\n")[1:] == ["    return np.linalg.inv(X[:1] * 0)"]


def test_one_agreeing_case_names_no_mistake():
    question = installed()["logistic"].questions["squared_error"]
    first = question.cases[0].values

    def summed_once(X, y, w, b):
        return right.squared_error(X, y, w, b) * (len(X) if np.array_equal(X, first[0]) else 1)

    assert not any(cause.known for cause in diagnose(question, summed_once).causes)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("y - p", "sign"),
        ("2*(p - y)", "constant_factor"),
        ("z - y", "unknown_symbol"),
        ("(p - y)*p*(1 - p)", "wrong_factor"),
    ],
)
def test_causes_for_a_derivation(formula, cause):
    assert [each.id for each in review_formula(unknown("loss_slope"), formula).causes] == [cause]


@pytest.mark.parametrize("formula", ["1/(1+e^am)", "1/1+exp(am)"])
def test_missing_brackets_in_a_formula_are_named(formula):
    report = review_formula(unknown("logistic_step_size", "perceptron"), formula)
    assert [each.id for each in report.causes] == ["missing_brackets"]


@pytest.mark.parametrize("value", [(5,), [(5,), (), (1, 2)], set(), {}, {1}])
def test_a_collection_is_shown_as_python_writes_it(value):
    assert show(value) == repr(value)


def test_an_argument_that_only_happens_to_equal_the_candidates_is_not_reversed():
    cases = [
        Case("", [pack(x), pack([0, 1])], pack(1), scores=[(0, 2.0), (1, 1.0)])
        for x in ([0, 1], [5, 6])
    ]
    question = Question("f", "function", ["x", "degrees"], cases=cases, score_name="error")

    def ask(calls):
        return [call(lambda x, degrees: x[0] % 5, each) for each in calls]

    results = [question.result_on(case, ask([case.arguments])[0]) for case in cases]
    assert [cause.id for cause in worse_choice(question, results, ask)] == ["worse_choice"]
