import ast
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from classkit.formula import FormulaError, as_read, evaluate, parse
from classkit.mathml import as_mathml
from tests.support import FUZZ

# Each is given as it would be written in Python, with its symbols and then other ways to write it.
SPELLINGS = {
    ("-y * log(p) - (1 - y) * log(1 - p)", "y p"): [
        "-y log(p) - (1-y) log(1-p)",
        "-ylog(p)-(1-y)log(1-p)",
        "-ylogp - (1-y)ln(1-p)",
        "-y*np.log(p) - (1-y)*math.log(1-p)",
        "-y np.log(p) - (1-y)np.log1p(-p)",
        "-[y log p + (1-y) log(1-p)]",
        "-{y*log[p] + (1-y)*log{1-p}}",
        "l = -log(p^y (1-p)^(1-y))",
        "L(y, p) := -y ln p - (1 - y) ln(1 - p).",
        r"$\ell = -y\log p - (1-y)\log(1-p)$",
        "dl/dp * dp/dz = -(y Log(p) + (1-y) LN(1-p))",
        r"$$-\log P(Y=y \mid x) = -\left[ y \ln{p} + (1-y)\,\ln\bigl(1-p\bigr) \right]$$",
        "\\[ -\\left( y \\log p + (1-y) \text{log}(1-p) \right) \\]",
        r"\begin{align*} l &= -y \log_e p \\ &\quad - (1-y) \operatorname{log}(1-p) \end{align*}",
        "ℓ = −𝑦·log(𝑝) − (1 – y) × log（1 − p）",
    ],
    ("exp(-(x - mu)**2 / (2 * sigma**2)) / (sigma * sqrt(2 * pi))", "x mu sigma"): [
        r"\frac{1}{\sigma\sqrt{2\pi}} e^{-\frac{(x-\mu)^2}{2\sigma^2}}",
        "\frac1{\\sqrt{2\\pi\\sigma^2}}\\exp\\left(-\tfrac12\big(\frac{x-\\mu}\\sigma\big)^2\right)",
        "1/(σ√(2π)) e^(−(x−μ)²/2σ²)",
        "1/sqrt(2pi sigma^2)exp(-1/2((x-mu)/sigma)^2)",
        "(2πσ²)^-½ · exp(-½ σ⁻² |x-µ|²)",
        "np.e**(-np.square(x-mu)/2/pow(sigma, 2)) / sqrt(2np.pi) / sigma",
        r"p(x) = \mathrm{e}^{-(x-\mu)^2/2\sigma^2} \div \sqrt[2]{2\pi\sigma^{2}}",
    ],
    ("p1 * l1 / (p0 * l0 + p1 * l1)", "p0 p1 l0 l1"): [
        "p1l1/(p0l0+p1l1)",
        "p_1l_1 / (p_0 l_0 + p_1 l_1)",
        "P(y=1|x) = p₁ℓ₁/(p₀ℓ₀ + p₁ℓ₁)",
        r"\dfrac{p_{1}\ell_{1}}{p_{0} \cdot l_0 + p_1 \times \ell_1}",
        "1/(1 + p0l0/p1l1)",
    ],
    ("c_fp / (c_fp + c_fn)", "c_fp c_fn"): [
        r"p^* = \frac{c_{fp}}{c_{\text{FP}} + c_\mathrm{fn}}",
        "cfp/(c\\_fp + c_{\text{fn}})",
    ],
    ("h * log(theta) + t * log(1 - theta)", "theta h t"): [
        "h\\log\theta + t\\log(1-\theta)",
        "log L(θ) = hlogθ + tlog(1-θ)",
        "log(theta^h (1-theta)^t) = h log theta + t log(1 - theta)",
        r"\hat\ell_{n} = \log\left(\vartheta^h(1-\theta)^t\right)",
    ],
    ("(mu1 - mu0) * x / sigma**2", "x mu0 mu1 sigma"): [
        r"(\mu_1 - \mu_{0})/\sigma^2 x",
        "(μ1x - μ₀x)/σ²",
        r"log-odds = {\mu^2_1 - \mu^{2}_{0} \over \sigma^2 (\mu _1 + μ²₀/μ₀)} x",
        "np.divide(np.multiply(np.subtract(mu1, mu0), x), np.power(sigma, 2))",
    ],
    ("beta * nu + alpha * rho", "alpha beta nu rho"): ["\beta\nu + \alpha \times \rho"],
    ("2 * u", "u"): ["u +\nu", "u +\tu  # twice"],
    ("1 / (1 + exp(a * m))", "a m"): [
        "1/(1+e^{am})",
        "(1+exp am)⁻¹",
        "1/(1+eᵃᵐ)",
        "1/(1+E**(a*m))",
    ],
}


@pytest.mark.parametrize(
    ("plain", "symbols", "written"),
    [(*key, written) for key, others in SPELLINGS.items() for written in others],
)
def test_maths_as_people_write_it(plain, symbols, written):
    rng = np.random.default_rng(0)
    at = {name: rng.uniform(0.1, 0.9, 5) for name in symbols.split()}
    expected = eval(plain, vars(np) | at)
    assert evaluate(written, **at) == pytest.approx(expected)
    assert evaluate(as_read(written, at), **at) == pytest.approx(expected)
    assert ElementTree.fromstring(as_mathml(as_read(written, at))).tag == "math"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2ax", "2 * a * x"),
        ("ax^2", "a * x ** 2"),
        ("x(1 - x)", "x * (1 - x)"),
        ("1/2x", "1 / (2 * x)"),
        ("1/2 x", "1 / 2 * x"),
        ("1/2*x", "1 / 2 * x"),
        ("1/2(a + x)", "1 / 2 * (a + x)"),
        ("1/(2)x", "1 / 2 * x"),
        ("e^-x", "e ** (-x)"),
        ("e^-ax", "e ** (-a) * x"),
        ("ae^x", "a * e ** x"),
        ("x^1/2", "x ** 1 / 2"),
        ("log 2 x", "log(2 * x)"),
        ("log x^2", "log(x ** 2)"),
        ("log(x)^2", "log(x) ** 2"),
        ("log a/x", "log(a) / x"),
        ("log a log x", "log(a) * log(x)"),
        ("log 1 - x", "log(1) - x"),
        ("log a (1 - x)", "log(a) * (1 - x)"),
        ("log_2 x", "log(x) / log(2)"),
        (r"\log2", "log(2)"),
        ("math.log(x, 10)", "log(x) / log(10)"),
        ("√2x", "sqrt(2) * x"),
        ("2e-3", "0.002"),
        ("y = a = x", "x"),
    ],
)
def test_an_ambiguous_form_has_one_reading(written, read):
    assert as_read(written, ["a", "x"]) == read


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        *((text, "unknown_symbol") for text in ("y + 1", "x2", "x_t", "theta", "heat", "xy")),
        *((text, "unknown_function") for text in ("sigmoid(x)", r"\sigma(x)")),
        *(
            (text, "unreadable_formula")
            for text in (
                *("exp", "(x]", "(x", "x)", "x +", "2 3", "(1 - x)2", "x, t", "exp(x, 2)", ""),
                *("'a'", "x % 2", "x // 2", "x!", "x.__class__", "__import__('os')", "x ± 1"),
                r"\hat{x}",
                *("-l = x", "2l = x", "l/2 = x", "t*l = x", "1 - x = x", "t >= x", "t != x", "x ="),
                *("-" * 900 + "x", "(" * 999, "x+" * 400 + "x", "x+" * 900, "1" * 400, "\0", None),
            )
        ),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusals(formula, cause):
    with pytest.raises(FormulaError) as refusal:
        evaluate(formula, x=3, h=1, t=2, a=4)
    assert refusal.value.cause == cause


def test_a_huge_power_is_not_worked_out():
    assert evaluate("9^9^9^9", x=3) == np.inf


def _grown(parts):
    return st.one_of(
        st.tuples(parts, st.sampled_from(["+", " - ", "*", "/", "**"]), parts).map("".join),
        st.tuples(st.sampled_from(["", "-", "exp", "log", "sqrt"]), parts).map(
            "{0[0]}({0[1]})".format
        ),
        parts.map("-{}".format),
    )


@FUZZ
@given(st.recursive(st.sampled_from(["x", "mu0", "e", "pi", "2", "0.5", "1e-3"]), _grown))
def test_what_python_can_read_is_read_as_python_reads_it(text):
    assert ast.dump(parse(text, ["x", "mu0"])) == ast.dump(ast.parse(text, mode="eval").body)


@FUZZ
@given(
    st.lists(st.sampled_from([*"xe2.^_-/=|,()[]{}\\ \f²₁٣θ√", r"\frac", "log"]) | st.characters())
)
def test_any_text_is_read_or_refused(pieces):
    text = "".join(pieces)
    try:
        value = evaluate(text, x=3)
    except FormulaError:
        return
    np.testing.assert_equal(evaluate(as_read(text, ["x"]), x=3), value)


X, MU = sympy.symbols(r"x \mu_0", positive=True)


@pytest.mark.parametrize(
    "expression",
    [
        sympy.exp(-((X - MU) ** 2) / 2) / sympy.sqrt(2 * sympy.pi * X),
        sympy.E * X ** sympy.Rational(2, 3) / MU - abs(X - MU),
        sympy.log(X / (1 + MU), 2) * sympy.tanh(X),
        sympy.diff(1 / (1 + sympy.exp(-MU * X)), X),
    ],
    ids=str,
)
def test_sympy_and_its_latex_have_the_value_that_sympy_gives(expression):
    value = float(expression.subs({X: 3, MU: 0.5}))
    for answer in (expression, sympy.Eq(sympy.Symbol("y"), expression), sympy.latex(expression)):
        assert evaluate(answer, x=3, mu0=0.5) == pytest.approx(value)


def test_reading_text_does_not_import_sympy():
    code = (
        r"import sys, classkit.formula as f; f.evaluate(r'\frac12'); exit('sympy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


@pytest.mark.parametrize(
    ("formula", "read_as"),
    [
        ("a - (b - c)", "a−(b−c)"),
        ("(a*b)^2", "(a⋅b)2"),
        ("-(a + mu0)", "−(a+μ0)"),
        ("a * -b", "a⋅(−b)"),
        ("log 2 x", "log(2⋅x)"),
    ],
)
def test_brackets_show_how_it_was_understood(formula, read_as):
    assert "".join(ElementTree.fromstring(as_mathml(formula)).itertext()) == read_as


def test_a_whole_number_before_a_fraction_adds_to_it():
    assert evaluate("1½ x - x2½", x=4.0, x2=2.0) == 5
