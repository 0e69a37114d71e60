from xml.etree import ElementTree

import numpy as np
import pytest

from classkit.formula import FormulaError, evaluate
from classkit.mathml import typeset


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("2*x^2 + 1", 19),
        ("-x**2", -9),
        (" ln(e^x)\n + sqrt(4) ", 5),
        ("2 × x − π", 6 - np.pi),
        ("x² + 1  # squared", 10),
        ("x^-1", 1 / 3),
        ("9^9^9^9", np.inf),
    ],
)
def test_values(formula, value):
    assert evaluate(formula, x=3) == pytest.approx(value)
    assert ElementTree.fromstring(typeset(formula)).tag == "math"


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("y + 1", "unknown_symbol"),
        ("exp", "unknown_symbol"),
        ("sigmoid(x)", "unknown_function"),
        ("x(1 - x)", "unknown_function"),
        ("np.exp(x)", "unknown_function"),
        ("x.__class__", "unknown_function"),
        *(
            (text, "unreadable_formula")
            for text in ("2x", "f = x", "log(x, 2)", "[x]", "'a'", "x % 2")
        ),
        *(
            (text, "unreadable_formula")
            for text in ("-" * 900 + "x", "x+" * 900, "1" * 400, "\0", None)
        ),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusals(formula, cause):
    with pytest.raises(FormulaError) as refusal:
        evaluate(formula, x=3)
    assert refusal.value.cause == cause


@pytest.mark.parametrize(
    ("formula", "read_as"),
    [
        ("a - (b - c)", "a−(b−c)"),
        ("(a*b)^2", "(a⋅b)2"),
        ("-(a + mu0)", "−(a+μ0)"),
        ("a * -b", "a⋅(−b)"),
    ],
)
def test_brackets_show_how_it_was_understood(formula, read_as):
    assert "".join(ElementTree.fromstring(typeset(formula)).itertext()) == read_as
