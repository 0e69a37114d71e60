"""An answer counts however it is typed, and is never run."""

import pytest

from autograder.course.quiz import Choice, Formula, Number, Vector
from autograder.intake.spreadsheet_damage import spoilt_by_spreadsheet
from classkit.formula import FormulaError

TEXTS = {"prompt": "", "worked": ""}


def rejected(question, forms):
    return [typed for typed in forms if not question.gives(typed, question.answer)]


@pytest.mark.parametrize(
    ("value", "forms"),
    [
        (0.880797, ["0.88", ".8808", "0,88", "88%", "88,1 %", "1/(1+e^-2)", "1/(1+exp(−2))"]),
        (0.880797, [r"$\frac{1}{1+e^{-2}}$", "p = 0.88", "≈0.88", "'0.88", "8.8E-01", "０.８８"]),
        (0.880797, ["~0.88", "0.88.", " 0.88\u00a0", "1/(1+e⁻²)"]),
        (-1.5, ["−1.5", "–1,5", "-3/2", "-1 1/2", "-1½", "- 1.50", "=-3/2", "1/2 - 2 = -1.5"]),
        (0.125, ["0.12", "0.13", "1/8", ",125", "2^-3", "12.5 percent"]),
        (2 / 3, ["0.67", "0.66", "0.6667", "⅔"]),
        (1250, ["1,250", "1250.0", "1,250.00", "1 250", "1.250,00"]),
        (0.693147, ["-log(0,5)", "-ln(0,5)"]),
        (3, ["log(8, 2)", "sqrt(9)", "√9", "+3", "p > 3", "×3"]),
    ],
)
def test_a_number_counts_in_any_spelling(value, forms):
    assert rejected(Number(answer=value, **TEXTS), forms) == []


@pytest.mark.parametrize(
    ("value", "places", "forms"),
    [(0.25, 2, ["0.26", "0.24", "0.3", "25", "-0.25", "0"]), (3, 0, ["3.4", "2.99", "4"])],
)
def test_a_number_that_is_off_does_not(value, places, forms):
    assert rejected(Number(answer=value, places=places, **TEXTS), forms) == forms


def test_a_vector_counts_with_any_brackets_and_separators():
    question = Vector(answer=[0.5, -2], **TEXTS)
    forms = [
        *("(0.5, -2)", "[0.5,-2]", "{1/2; −2}", "<0.5 -2>", "⟨0.5, -2⟩", "0,5; -2", "0,5 -2"),
        *("0,5, -2", "0.5\n-2", "[[0.5], [-2]]", "np.array([0.5, -2.])", "(0.5, -2)^T", "(1,-4)/2"),
        *("w = (0.5, -2)", "a = 0.5, b = -2", r"\begin{pmatrix} 0.5 \\ -2 \end{pmatrix}"),
        *("(1/2), (1 - 3)", "0.5*(1, -4)", "(0.5 | -2)", "(0.5, -2,)", "(0,5,-2)"),
    ]
    assert rejected(question, forms) == []
    assert rejected(question, ["(-2, 0.5)", "(0.5, 2)"]) == ["(-2, 0.5)", "(0.5, 2)"]


def test_named_entries_count_in_any_order():
    question = Vector(answer=[2, -3, 0.5], names=["w₁", "w₂", "b"], **TEXTS)
    forms = [
        *("w = (2, -3), b = 0.5", "b=1/2, w=[2,-3]", "B: 0,5; W: 2; -3", "b = .5 and w = (2, -3)"),
        *("w_2 = -3, w1 = 2, b = 0.5", "(w, b) = ((2, -3), 0.5)", "w1, w2, b = 2, -3, 0.5"),
        *("(2, -3), b = 0.5", "w₁ 2, -3, 0.5", "(b = 0.5, w = (2, -3))", "2, -3, 0.5"),
        *("(b, w) = (0.5, (2, -3))", "b, w₂, w₁ = 0.5, -3, 2", "[b, w] = [1/2, 2, -3]"),
        *("$w_{2} = -3, w_{1} = 2, b = 0.5$", "b' = 0.5, w' = (2, -3)", "b_new=.5, w_new=(2, -3)"),
    ]
    assert rejected(question, forms) == []
    wrong = ["b = 2, w1 = -3, w2 = 0.5", "(b, w) = (2, -3, 0.5)"]
    assert rejected(question, wrong) == wrong


def test_a_name_may_be_the_index_of_theta():
    question = Vector(answer=[0.25, 0.5], names=["MLE", "MAP"], **TEXTS)
    assert rejected(question, ["θ_MAP = 0.5, θ_MLE = 0.25", "theta_MAP = .5, theta_MLE=.25"]) == []


def test_a_matrix_counts_row_by_row():
    question = Vector(answer=[0, -1, 1, 2], names=["row 0", "row 0", "row 1", "row 1"], **TEXTS)
    forms = ["(0,-1), (1,2)", "0,-1; 1,2", "[[0, -1], [1, 2]]", "row 1: (1, 2), row 0: (0, -1)"]
    assert rejected(question, [*forms, "W0 = (0, -1), W1 = (1, 2)", "(0 -1) (1 2)"]) == []


def test_a_choice_counts_by_its_letter_or_its_text():
    question = Choice(answer="It is bad.", wrong=[r"$\frac{1}{2}$", "Never"], **TEXTS)
    assert question.as_typed(question.answer) == "B"
    assert rejected(question, ["b", "(B)", "B.", "option b", "it is BAD", "B. It is bad."]) == []
    assert [question.as_read(typed) for typed in ("0.5", "never", "c) never")] == ["A", "C", "C"]


def test_several_options_count_only_all_together():
    question = Choice(answer=["one", "two"], wrong=["three"], **TEXTS)
    assert rejected(question, ["AC", "c, a", "A and C", "two; one", "A", "ABC"]) == ["A", "ABC"]


def test_a_formula_counts_by_its_values():
    question = Formula(answer="-(x - 1)**2 / 2", symbols={"x": (-3, 3)}, **TEXTS)
    forms = ["-0,5(x-1)²", r"-\frac{(1-x)^2}{2}", "f(x) = x - x^2/2 - 1/2", "-(X-1)^2/2", "x"]
    assert rejected(question, forms) == ["x"]
    assert question.as_typed(question.answer).startswith("(")


def test_an_exponent_counts_without_its_brackets():
    question = Formula(answer="1 / (1 + exp(-9 * m))", symbols={"m": (-1, 1)}, **TEXTS)
    assert rejected(question, ["1/(1+e^-9m)", "e^9m/(1+e^9m)", "1/(1+e^9m)"]) == ["1/(1+e^9m)"]


@pytest.mark.parametrize(
    "question",
    [
        Number(answer=1, **TEXTS),
        Vector(answer=[1, 2], **TEXTS),
        Formula(answer="x", symbols={"x": (1, 2)}, **TEXTS),
        Choice(answer="yes", wrong=["no"], **TEXTS),
    ],
    ids=lambda each: type(each).__name__,
)
def test_what_is_no_answer_gets_a_message(question):
    for typed in ("(" * 100_000, "(" * 299, "__import__('os')", "?", "\0", "1 or 2", "nan", "'"):
        with pytest.raises(FormulaError):
            question.as_read(typed)


def test_a_huge_power_or_a_division_by_zero_has_no_value():
    for typed in "9^9^9", "9**9**9**9", "1/0", "log(-1)":
        with pytest.raises(FormulaError, match="no finite value"):
            Number(answer=1, **TEXTS).as_read(typed)


def test_a_date_is_told_from_a_number():
    dates = ["2-Jan", "Jan-25", "02. Mrz", "1/2/2027", "2027-01-02", "01.02.27", "46389", "#NAME?"]
    assert [cell for cell in dates if not spoilt_by_spreadsheet(cell)] == []
    numbers = ["1/2", "1.2", "-3", "1/2/3", "2 1", "2027", "1, 2, 10"]
    assert [cell for cell in numbers if spoilt_by_spreadsheet(cell)] == []


def test_every_reading_that_could_count_is_shown():
    assert Number(answer=7, places=0, **TEXTS).as_read("1,452") == "1452"
    assert Number(answer=7, **TEXTS).as_read("1,452") == "1.452 or 1452"


def test_a_unit_is_stated_and_may_be_typed():
    question = Number(answer=90, unit="m", **TEXTS)
    assert question.instruction.endswith("The unit is m.")
    assert rejected(question, ["90 m", "90m", "90", "d = 180/2 m"]) == []
    with pytest.raises(FormulaError, match="leave out any unit"):
        question.as_read("90 km")


@pytest.mark.parametrize("unit", ["%", "percent"])
@pytest.mark.parametrize("typed", ["23.4", "23.4%", "23.4 percent", "23,4 Per cent.", r"23.4\%"])
def test_per_cent_as_the_unit_may_be_typed_in_any_way(unit, typed):
    assert Number(answer=23.4, unit=unit, **TEXTS).readings(typed) == [23.4]


@pytest.mark.parametrize(
    ("unit", "spellings"),
    [("m/s^2", ["m/s²", "m / s**2", "m/s2."]), ("Ω", ["ohm", "Ohms"]), ("°", ["º", "degrees"])],
)
def test_a_unit_may_be_spelt_in_the_usual_ways(unit, spellings):
    assert rejected(Number(answer=12, unit=unit, **TEXTS), [f"12 {s}" for s in spellings]) == []
