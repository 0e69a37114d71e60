"""Derivations that build on others, worked again by SymPy from their statements."""

import sympy

from tests.support import COURSE, load_reference


def answer(assignment, question):
    return sympy.sympify(getattr(load_reference(COURSE.assignment(assignment)), question))


def test_slope_and_intercept_make_the_log_odds():
    line = answer("sigmoid", "log_odds_slope") * sympy.Symbol("x")
    line += answer("sigmoid", "log_odds_intercept")
    assert sympy.expand(line - answer("sigmoid", "gaussian_log_odds")) == 0


def test_curvature_is_the_second_derivative_along_a_line():
    t, u, z = sympy.symbols("t u z")
    p = 1 / (1 + sympy.exp(-(z + u * t)))
    second = answer("logistic", "loss_one_line").subs("p", p).diff(t, 2)
    gap = second - answer("logistic", "loss_curvature").subs("p", p)
    assert all(abs(gap.subs({t: 0.3, u: -1.7, z: 0.9, "y": y})) < 1e-12 for y in (0, 1))


def test_the_penalty_is_minus_the_log_of_the_prior_apart_from_a_constant():
    w, n, tau = sympy.symbols("w n tau")
    prior = answer("gaussian", "gaussian_formula").subs({"x": w, "mu": 0, "sigma": tau})
    penalty = answer("estimation", "l2_from_prior") / (2 * n) * w**2
    assert sympy.cancel((-sympy.log(prior) / n - penalty).diff(w)) == 0
