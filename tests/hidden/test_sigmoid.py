import numpy as np
import pytest

from classkit.compare import as_numbers, as_parts, assert_matches
from classkit.formula import evaluate
from classkit.judges.sigmoid import symmetrised

POINTS = 24


def compare(student_answer, reference_answer, *arguments):
    assert_matches(student_answer(*arguments), reference_answer(*arguments))


def compare_formulas(student_formula, reference_formula, **at):
    assert_matches(evaluate(student_formula, **at), evaluate(reference_formula, **at))


def spread(rng, low, high, size=POINTS):
    """Irregular values that cover the whole range, in random order."""
    return low + (high - low) * (rng.permutation(size) + rng.uniform(0.1, 0.9, size)) / size


def some_priors(rng):
    p1 = spread(rng, 0.03, 0.97)
    return {"p0": 1 - p1, "p1": p1}


def some_likelihoods(rng):
    return {"l0": np.exp(spread(rng, -4, 1.5)), "l1": np.exp(spread(rng, -4, 1.5))}


def two_classes(rng, d, p1, scale=1.0):
    """Well-conditioned, correlated classes whose means and determinants are clearly unequal."""
    signs = rng.choice([-1.0, 1.0], d)
    means = scale * signs * np.array([rng.uniform(0.5, 1.2, d), rng.uniform(2, 3, d)])
    means[1, 1::2] *= -1
    covs = []
    for size in rng.permutation([1.0, 1.7]):
        shared = rng.uniform(0.55, 0.8, d) * rng.choice([-1.0, 1.0], d)
        shared[:3] = np.abs(shared[:3]) * [1, -1, 1][:d]
        correlation = np.outer(shared, shared)
        np.fill_diagonal(correlation, 1)
        deviations = scale * size * rng.permutation(np.linspace(1.3, 2.1, d))
        covs.append(correlation * np.outer(deviations, deviations))
    p1 = p1 if p1 == 0.5 else p1 * rng.uniform(0.9, 1.1)
    return np.array([1 - p1, p1]), rng.permutation(means), np.array(covs)


def shared_classes(rng, d, p1, scale=1.0):
    priors, means, covs = two_classes(rng, d, p1, scale)
    return priors, means, covs[0]


def compare_single_floats(student_answer, reference_answer, rng):
    compare(student_answer, reference_answer, rng.uniform(0.5, 3))
    compare(student_answer, reference_answer, rng.uniform(-3, -0.5), rng.uniform(1.3, 1.8))
    compare(student_answer, reference_answer, 0.0)


def compare_steepnesses(student_answer, reference_answer, rng):
    products = np.append(spread(rng, -9, 9, 8), 0)
    for a in rng.uniform(0.9, 1.1, 4) * [2.5, 0.025, 40, -1.5]:
        compare(student_answer, reference_answer, products / a, float(a))
    compare(student_answer, reference_answer, products, 0.0)
    # So gentle that an ordinary product has a z in the thousands.
    compare(student_answer, reference_answer, np.array([-1800.0, 1100.0]), rng.uniform(1e-3, 2e-3))


def compare_arrays(student_answer, reference_answer, rng):
    compare(student_answer, reference_answer, rng.permutation(np.arange(-4, 5)).reshape(3, 3))
    compare(student_answer, reference_answer, np.array([[2, -3, 0, 1]]), rng.uniform(0.6, 0.9))
    z = spread(rng, -4, 4).reshape(2, 3, 4)
    compare(student_answer, reference_answer, z, rng.uniform(1.3, 1.8))


def compare_extremes(student_answer, reference_answer, rng):
    # The other entries keep zeros, or a step, from earning the stable part.
    z = np.array([800.0, -800.0, rng.uniform(0.5, 2), -16.5])
    got, expected = as_numbers(student_answer(z), z.shape), reference_answer(z)
    assert_matches(got, expected)
    assert_matches(got[:2], expected[:2], rtol=0, atol=1e-12)
    for arguments in [(-800.0,), (800.0,), (z[:2], 2.5)]:
        assert_matches(student_answer(*arguments), reference_answer(*arguments), rtol=0, atol=1e-12)


def quadratics(student, reference, *arguments):
    """The student's (A, w, b), with A made symmetric, and the reference's."""
    expected = reference.quadratic_discriminant(*arguments)
    return symmetrised(student.quadratic_discriminant(*arguments), expected), expected


def compare_part(student_answer, reference_answer, part, *arguments):
    expected = reference_answer(*arguments)
    assert_matches(as_parts(student_answer(*arguments), len(expected))[part], expected[part])


@pytest.mark.question("posterior_bayes")
def test_posterior_bayes(student, reference, rng):
    """The formula is the posterior of class 1 for any priors and likelihoods"""
    at = some_priors(rng) | some_likelihoods(rng)
    compare_formulas(student.posterior_bayes, reference.posterior_bayes, **at)


@pytest.mark.question("posterior_ratio")
def test_posterior_ratio(student, reference, rng):
    """The formula is the posterior of class 1 for any ratio"""
    r = np.exp(spread(rng, -4, 4))
    compare_formulas(student.posterior_ratio, reference.posterior_ratio, r=r)


@pytest.mark.question("log_odds")
def test_log_odds(student, reference, rng):
    """The formula is the log-odds for any priors and likelihoods"""
    at = some_priors(rng) | some_likelihoods(rng)
    compare_formulas(student.log_odds, reference.log_odds, **at)


@pytest.mark.question("posterior_sigmoid")
def test_posterior_sigmoid(student, reference, rng):
    """The formula is the posterior of class 1 for any log-odds"""
    compare_formulas(student.posterior_sigmoid, reference.posterior_sigmoid, f=spread(rng, -6, 6))


@pytest.mark.question("posterior_other_class")
def test_posterior_other_class(student, reference, rng):
    """The formula is the posterior of class 0 for any log-odds"""
    f = spread(rng, -6, 6)
    compare_formulas(student.posterior_other_class, reference.posterior_other_class, f=f)


@pytest.mark.question("sigmoid_slope")
def test_sigmoid_slope(student, reference, rng):
    """The formula is the slope at any height of the sigmoid"""
    compare_formulas(student.sigmoid_slope, reference.sigmoid_slope, s=spread(rng, 0.01, 0.99))


@pytest.mark.question("gaussian_log_odds")
def test_gaussian_log_odds(student, reference, rng):
    """The formula is the log-odds for any point, means, standard deviation and priors"""
    at = {name: spread(rng, -3, 3) for name in ("x", "mu0", "mu1")}
    at |= {"sigma": spread(rng, 0.6, 3)} | some_priors(rng)
    compare_formulas(student.gaussian_log_odds, reference.gaussian_log_odds, **at)


def two_bells(rng):
    means = {name: spread(rng, -3, 3) for name in ("mu0", "mu1")}
    return means | {"sigma": spread(rng, 0.6, 3)} | some_priors(rng)


@pytest.mark.question("log_odds_slope")
def test_log_odds_slope(student, reference, rng):
    """The formula is the slope of the log-odds for any means, standard deviation and priors"""
    compare_formulas(student.log_odds_slope, reference.log_odds_slope, **two_bells(rng))


@pytest.mark.question("log_odds_intercept")
def test_log_odds_intercept(student, reference, rng):
    """The formula is the intercept of the log-odds for any means, standard deviation and priors"""
    compare_formulas(student.log_odds_intercept, reference.log_odds_intercept, **two_bells(rng))


@pytest.mark.question("sigmoid", weight=2)
def test_sigmoid_default_steepness(student, reference, rng):
    """Gives the sigmoid of each entry when no steepness is given"""
    compare(student.sigmoid, reference.sigmoid, np.append(spread(rng, -13, 13), [0, 0.01]))


@pytest.mark.question("sigmoid", weight=1)
def test_sigmoid_of_a_float(student, reference, rng):
    """Gives the sigmoid of a single float"""
    compare_single_floats(student.sigmoid, reference.sigmoid, rng)


@pytest.mark.question("sigmoid", weight=3)
def test_sigmoid_any_steepness(student, reference, rng):
    """Works for any steepness"""
    compare_steepnesses(student.sigmoid, reference.sigmoid, rng)


@pytest.mark.question("sigmoid", weight=2, unchanged=True)
def test_sigmoid_any_array(student, reference, rng):
    """Takes int and float arrays of any shape, and leaves them unchanged"""
    compare_arrays(student.sigmoid, reference.sigmoid, rng)


@pytest.mark.question("sigmoid", weight=2, stable=True)
def test_sigmoid_extremes(student, reference, rng):
    """Stays accurate for very large inputs of either sign"""
    compare_extremes(student.sigmoid, reference.sigmoid, rng)


@pytest.mark.question("sigmoid_derivative", weight=2)
def test_derivative_default_steepness(student, reference, rng):
    """Gives the slope at each entry when no steepness is given"""
    z = np.append(spread(rng, -13, 13), [0, 0.01])
    compare(student.sigmoid_derivative, reference.sigmoid_derivative, z)


@pytest.mark.question("sigmoid_derivative", weight=1)
def test_derivative_of_a_float(student, reference, rng):
    """Gives the slope at a single float"""
    compare_single_floats(student.sigmoid_derivative, reference.sigmoid_derivative, rng)


@pytest.mark.question("sigmoid_derivative", weight=3)
def test_derivative_any_steepness(student, reference, rng):
    """Works for any steepness"""
    compare_steepnesses(student.sigmoid_derivative, reference.sigmoid_derivative, rng)


@pytest.mark.question("sigmoid_derivative", weight=2, unchanged=True)
def test_derivative_any_array(student, reference, rng):
    """Takes int and float arrays of any shape, and leaves them unchanged"""
    compare_arrays(student.sigmoid_derivative, reference.sigmoid_derivative, rng)


@pytest.mark.question("sigmoid_derivative", weight=2, stable=True)
def test_derivative_extremes(student, reference, rng):
    """Stays accurate for very large inputs of either sign"""
    compare_extremes(student.sigmoid_derivative, reference.sigmoid_derivative, rng)


@pytest.mark.question("quadratic_discriminant", weight=2)
def test_quadratic_term(student, reference, rng):
    """A gives the quadratic term of the log-odds"""
    got, expected = quadratics(student, reference, *two_classes(rng, 3, 0.3))
    assert_matches(got[0], expected[0])


@pytest.mark.question("quadratic_discriminant", weight=2)
def test_quadratic_linear_term(student, reference, rng):
    """w gives the linear term of the log-odds"""
    arguments = two_classes(rng, 3, 0.7)
    compare_part(student.quadratic_discriminant, reference.quadratic_discriminant, 1, *arguments)


@pytest.mark.question("quadratic_discriminant", weight=1)
def test_quadratic_constant_equal_priors(student, reference, rng):
    """b is the constant term when the priors are equal"""
    arguments = two_classes(rng, 2, 0.5)
    compare_part(student.quadratic_discriminant, reference.quadratic_discriminant, 2, *arguments)


@pytest.mark.question("quadratic_discriminant", weight=1)
def test_quadratic_shared_covariance(student, reference, rng):
    """All three parts are right when the classes have the same covariance"""
    priors, means, covs = two_classes(rng, 2, 0.25)
    assert_matches(*quadratics(student, reference, priors, means, covs[[0, 0]]))


@pytest.mark.question("quadratic_discriminant", weight=2, unchanged=True)
def test_quadratic_any_classes(student, reference, rng):
    """All three parts are right for any classes and features, and the arguments stay unchanged"""
    for d, p1, scale in [(1, 0.8, 1), (2, 0.004, 8), (5, 0.65, 0.08)]:
        assert_matches(*quadratics(student, reference, *two_classes(rng, d, p1, scale)))


@pytest.mark.question("linear_discriminant", weight=3)
def test_linear_weights(student, reference, rng):
    """w gives the linear term of the log-odds"""
    arguments = shared_classes(rng, 3, 0.3)
    compare_part(student.linear_discriminant, reference.linear_discriminant, 0, *arguments)


@pytest.mark.question("linear_discriminant", weight=1)
def test_linear_constant_equal_priors(student, reference, rng):
    """b is the constant term when the priors are equal"""
    arguments = shared_classes(rng, 2, 0.5)
    compare_part(student.linear_discriminant, reference.linear_discriminant, 1, *arguments)


@pytest.mark.question("linear_discriminant", weight=1)
def test_linear_constant_unequal_priors(student, reference, rng):
    """b is the constant term when one class is more common"""
    for p1 in (0.2, 0.75):
        arguments = shared_classes(rng, 2, p1)
        compare_part(student.linear_discriminant, reference.linear_discriminant, 1, *arguments)


@pytest.mark.question("linear_discriminant", weight=2, unchanged=True)
def test_linear_any_classes(student, reference, rng):
    """Both parts are right for any classes and features, and the arguments stay unchanged"""
    for d, p1, scale in [(1, 0.8, 1), (2, 0.004, 8), (5, 0.65, 0.08)]:
        arguments = shared_classes(rng, d, p1, scale)
        compare(student.linear_discriminant, reference.linear_discriminant, *arguments)
