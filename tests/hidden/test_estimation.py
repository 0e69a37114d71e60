"""The graded checks of `estimation`."""

import numpy as np
import pandas as pd
import pytest

from classkit.compare import assert_matches
from classkit.formula import evaluate
from classkit.judges.estimation import in_any_order


def agree(student, reference, question, *calls):
    for arguments in calls:
        got = getattr(student, question)(*arguments)
        assert_matches(got, getattr(reference, question)(*arguments))


def points(rng, n, low=-1.2, high=1.6):
    """Noisy points in a random order. Spreading x evenly keeps every fit well conditioned."""
    x = np.linspace(low, high, n) + rng.uniform(-0.25, 0.25, n) * (high - low) / n
    return rng.permutation(x), rng.normal(2, 3, n)


@pytest.mark.question("fit_polynomial", weight=2)
def test_fits_lines(student, reference, rng):
    """Fits a straight line by least squares, with the constant first"""
    calls = (*points(rng, 5), 1), (*points(rng, 12, 5, 40), 1)
    agree(student, reference, "fit_polynomial", *calls)


@pytest.mark.question("fit_polynomial", weight=4)
def test_fits_curves(student, reference, rng):
    """Fits polynomials of higher degree"""
    x, y = points(rng, 7, 5, 40)
    calls = (x, y / 100, 2), (*points(rng, 8, 0, 1), 3), (*points(rng, 11), 5)
    agree(student, reference, "fit_polynomial", *calls)


@pytest.mark.question("fit_polynomial", weight=3)
def test_fits_special_samples(student, reference, rng):
    """Handles degree 0, just enough points, and repeated values of x"""
    x, y = points(rng, 8)
    x[5:] = x[[0, 0, 1]]
    calls = (*points(rng, 5), 0), (*points(rng, 5), 4), (x, y, 2)
    agree(student, reference, "fit_polynomial", *calls)


@pytest.mark.question("fit_polynomial", unchanged=True)
def test_fit_leaves_points(student, reference, rng):
    """Fits without changing the points"""
    agree(student, reference, "fit_polynomial", (*points(rng, 6), 2))


# x_train, y_train, x_val, y_val. Other ways of scoring a fit choose other degrees on these.
SPLITS = [
    ("-3 -1 0 1 2 3 4", "3 2 1 -2 0 2 -2", "-3 -2 -1 1 2 4", "0 2 3 -2 1 -2"),
    ("-3 -2 -1 0 1 2 3", "1 0 -3 -3 -1 -2 -3", "-3 -2 0 1 3 4", "0 0 2 0 -3 -4"),
    ("-3 -2 0 1 2 3 4", "5 -3 4 0 4 4 9", "-3 -2 0 1 2 4", "1 -2 -1 5 2 6"),
    ("-3 -2 0 1 2 3 4", "-3 3 2 0 4 5 4", "-2 -1 0 1 2 3", "1 1 -1 -3 -1 5"),
    ("-3 -2 0 1 2 3 4", "-9 -5 2 -6 -4 4 -1", "-3 -2 -1 2 3 4", "-4 -5 0 -2 -1 1"),
    ("-3 -1 0 1 2 3 4", "-4 0 -2 -5 -4 -9 -15", "-3 -2 0 1 2 3", "1 1 -2 -6 -7 -12"),
    ("-3 -2 -1 0 1 2 3", "1 2 3 -2 0 2 5", "-3 -2 0 2 3 4", "3 7 0 0 4 1"),
]


def split(rng, number, scale=1.0):
    """One of SPLITS, shuffled and rescaled, which keeps the ranking of the degrees."""
    x_train, y_train, x_val, y_val = (np.array(row.split(), float) for row in SPLITS[number])
    train, val = rng.permutation(len(x_train)), rng.permutation(len(x_val))
    scale *= rng.uniform(1, 2)
    return x_train[train], scale * y_train[train], x_val[val], scale * y_val[val]


@pytest.mark.question("choose_degree", weight=3)
def test_least_validation_error(student, reference, rng):
    """Chooses the degree with the least mean squared error on the validation set"""
    # The errors range from thousandths to tens of thousands, and the winners lead by about 1%.
    calls = [
        (*split(rng, 2, 40), [0, 1, 2, 3, 4, 5]),
        (*split(rng, 3, 0.01), [0, 1, 2, 3, 4, 5]),
        (*split(rng, 4), [0, 1, 2]),
    ]
    agree(student, reference, "choose_degree", *calls)


@pytest.mark.question("choose_degree", weight=4)
def test_any_candidates(student, reference, rng):
    """Chooses among the listed degrees, in whatever order they come"""
    calls = [
        (*split(rng, 0), [0, 2, 4, 3]),
        (*split(rng, 1), [5, 0, 2, 3, 4]),
        (*split(rng, 5), [2, 3, 0, 4]),
        (*split(rng, 6), [4, 3, 1, 5, 0]),
        (*split(rng, 4), [0, 1, 2, 5, 4]),
        (*split(rng, 2), [3]),
    ]
    agree(student, reference, "choose_degree", *calls)


@pytest.mark.question("choose_degree", weight=2)
def test_tied_degrees(student, reference, rng):
    """Takes the smallest degree when errors tie, and only then"""
    # Every fit to an odd function is 0 at x = 0. Tiny targets keep rounding from breaking the tie.
    x = np.linspace(-1.5, 1.5, 7)
    odd = x, np.array([-1, 3, -2, 0, 2, -3, 1]) / 2**40, np.zeros(3), rng.uniform(2, 9, 3)
    calls = (*odd, [3, 1, 5]), (*odd, [1, 0, 3]), (*split(rng, 3), [4, 0, 1])
    agree(student, reference, "choose_degree", *calls)


@pytest.mark.question("choose_degree", unchanged=True)
def test_choice_leaves_inputs(student, reference, rng):
    """Chooses without changing the data or the list of degrees"""
    calls = (*split(rng, 5), [2, 1, 0, 4]), (*split(rng, 0), [4, 2, 0])
    agree(student, reference, "choose_degree", *calls)


def tosses(rng):
    return {"h": rng.integers(1, 13, 24), "t": rng.integers(1, 13, 24)}


@pytest.mark.question("coin_log_likelihood")
def test_coin_log_likelihood(student, reference, rng):
    """The log-likelihood holds for any coin and any sequence"""
    at = {"theta": rng.uniform(0.05, 0.95, 24), **tosses(rng)}
    assert_matches(
        evaluate(student.coin_log_likelihood, **at), evaluate(reference.coin_log_likelihood, **at)
    )


@pytest.mark.question("mle_formula")
def test_mle_formula(student, reference, rng):
    """The estimate holds for any numbers of heads and tails"""
    at = tosses(rng)
    assert_matches(evaluate(student.mle_formula, **at), evaluate(reference.mle_formula, **at))


@pytest.mark.question("map_formula")
def test_map_formula(student, reference, rng):
    """The estimate holds for any tosses and any Beta prior"""
    at = {**tosses(rng), "a": rng.uniform(1.1, 8, 24), "b": rng.uniform(1.1, 8, 24)}
    assert_matches(evaluate(student.map_formula, **at), evaluate(reference.map_formula, **at))


def counts(rng, v, unseen=0):
    """Different positive counts, never in sorted order, with some zeros after the first."""
    seen = np.roll(np.sort(rng.choice(np.arange(2.0, 20), v - unseen, replace=False)), 1)
    return np.insert(seen, [1] * unseen, 0)


@pytest.mark.question("mle", weight=2)
def test_mle_of_two(student, reference, rng):
    """Gives the relative frequencies of two outcomes"""
    agree(student, reference, "mle", (counts(rng, 2),), (counts(rng, 2)[::-1] * 7,))


@pytest.mark.question("mle", weight=3)
def test_mle_of_many(student, reference, rng):
    """Works for any number of outcomes, common or rare"""
    rare = np.array([1, rng.integers(2000, 3000), 1, 40.0])
    agree(student, reference, "mle", (counts(rng, 3),), (counts(rng, 7),), (rare,))


@pytest.mark.question("mle", weight=2)
def test_mle_of_unseen(student, reference, rng):
    """Gives 0 to an outcome that was never seen"""
    agree(student, reference, "mle", (counts(rng, 5, unseen=2),), (np.array([0.0, 1, 0]),))


@pytest.mark.question("mle", unchanged=True)
def test_mle_leaves_counts(student, reference, rng):
    """Estimates without changing the counts"""
    agree(student, reference, "mle", (counts(rng, 4),))


def alphas(rng, v):
    """Different parameters, none of them near a whole number."""
    return 1 + rng.permutation(v) + rng.uniform(0.2, 0.8, v)


@pytest.mark.question("map_estimate", weight=3)
def test_map_of_two(student, reference, rng):
    """Gives the posterior mode for two outcomes"""
    calls = (counts(rng, 2), np.array([2.0, 5.0])), (counts(rng, 2), alphas(rng, 2))
    agree(student, reference, "map_estimate", *calls)


@pytest.mark.question("map_estimate", weight=5)
def test_map_of_many(student, reference, rng):
    """Works for any number of outcomes, each with an alpha of its own"""
    calls = (counts(rng, 3), alphas(rng, 3)), (counts(rng, 6), 9 * alphas(rng, 6))
    agree(student, reference, "map_estimate", *calls)


@pytest.mark.question("map_estimate", weight=3)
def test_map_of_unseen(student, reference, rng):
    """Handles outcomes that were never seen, and alphas of 1"""
    calls = [
        (counts(rng, 4, unseen=1), np.ones(4)),
        (counts(rng, 4, unseen=2), np.array([1, 1, 2.5, 4])),
        (np.array([0.0, 1, 0]), np.full(3, rng.uniform(1.2, 1.8))),
    ]
    agree(student, reference, "map_estimate", *calls)


@pytest.mark.question("map_estimate", unchanged=True)
def test_map_leaves_inputs(student, reference, rng):
    """Estimates without changing the counts or the alphas"""
    agree(student, reference, "map_estimate", (counts(rng, 4), alphas(rng, 4)))


def table(rng, *shape):
    weights = rng.uniform(0.2, 1, shape) ** 3
    return weights / weights.sum()


@pytest.mark.question("posterior_by_enumeration", weight=2)
def test_sums_out_hidden(student, reference, rng):
    """With no evidence, sums out every other variable"""
    calls = [(table(rng, 2, 4, 3), 1, {}), (table(rng, 3, 3), 0, {}), (table(rng, 4), 0, {})]
    agree(student, reference, "posterior_by_enumeration", *calls)


@pytest.mark.question("posterior_by_enumeration", weight=3)
def test_one_observation(student, reference, rng):
    """Conditions on one observation, before or after the query's axis"""
    calls = [
        (table(rng, 3, 4), 0, {1: 2}),
        (table(rng, 3, 3, 3), 1, {0: 0}),
        (table(rng, 2, 3, 4), 2, {1: 1}),
        (table(rng, 2, 3, 4), 1, {2: 3}),
    ]
    agree(student, reference, "posterior_by_enumeration", *calls)


@pytest.mark.question("posterior_by_enumeration", weight=3)
def test_several_observations(student, reference, rng):
    """Conditions on several observations, listed in any order"""
    calls = [
        (table(rng, 3, 2, 4), 2, {0: 2, 1: 0}),
        (table(rng, 3, 3, 2, 3), 1, {3: 1, 0: 2}),
        (table(rng, 2, 3, 2, 3, 2), 3, {2: 1, 4: 0, 0: 1}),
        (table(rng, 3, 2, 2, 3), 0, {1: 1, 3: 2}),
    ]
    agree(student, reference, "posterior_by_enumeration", *calls)


@pytest.mark.question("posterior_by_enumeration")
def test_table_with_zeros(student, reference, rng):
    """Handles a table with zeros, evidence that is unlikely, and an axis of length 1"""
    joint = table(rng, 3, 2, 3)
    joint[1, :, 2] = joint[0, 1, 2] = joint[:, :, 0] = 0
    joint[:, :, 2] /= 30
    agree(student, reference, "posterior_by_enumeration", (joint[None] / joint.sum(), 1, {3: 2}))


@pytest.mark.question("posterior_by_enumeration", unchanged=True)
def test_enumeration_leaves_inputs(student, reference, rng):
    """Answers without changing the table or the evidence"""
    calls = (table(rng, 3, 2), 0, {1: 1}), (table(rng, 2, 3, 2), 1, {0: 1})
    agree(student, reference, "posterior_by_enumeration", *calls)


@pytest.mark.question("l2_from_prior")
def test_l2_from_prior(student, reference, rng):
    """The strength holds for any width of the prior and number of examples"""
    at = {"tau": np.exp(rng.uniform(-2, 2, 24)), "n": rng.integers(2, 200, 24)}
    assert_matches(evaluate(student.l2_from_prior, **at), evaluate(reference.l2_from_prior, **at))


def tables_agree(student, reference, *calls):
    for arguments in calls:
        got, expected = student.mass_table(*arguments), reference.mass_table(*arguments)
        assert_matches(in_any_order(got, expected), expected)


def some_birds(rng):
    """Three species of unequal size, out of order, and a limit that no mass equals."""
    sizes = {"Gentoo": rng.integers(5, 8), "Adelie": rng.integers(9, 12), "Chinstrap": 3}
    species = np.repeat(list(sizes), list(sizes.values()))
    is_heavy = (np.arange(len(species)) % 3 == 0) & (species != "Chinstrap")
    limit = 100.0 * rng.integers(38, 45)
    mass = limit + np.where(is_heavy, 25.0, -25.0) * rng.integers(1, 30, len(species))
    birds = pd.DataFrame({"species": species, "island": "Dream", "body_mass_g": mass})
    order = np.append(0, 1 + rng.permutation(len(birds) - 1))
    return birds.iloc[order].reset_index(drop=True), limit


@pytest.mark.question("mass_table", weight=3)
def test_mass_table(student, reference, rng):
    """Gives the share of each species and weight"""
    tables_agree(student, reference, some_birds(rng))


@pytest.mark.question("mass_table", unchanged=True)
def test_mass_table_leaves_the_birds(student, reference, rng):
    """Leaves the table of birds unchanged"""
    tables_agree(student, reference, some_birds(rng))


@pytest.mark.question("mass_table", weight=2)
def test_mass_table_without_some_masses(student, reference, rng):
    """Leaves out the birds with no mass"""
    birds, limit = some_birds(rng)
    birds.loc[(birds.index < 2) | (birds["species"] == "Chinstrap"), "body_mass_g"] = np.nan
    tables_agree(student, reference, (birds, limit))


@pytest.mark.question("mass_table", weight=2)
def test_mass_table_with_other_gaps(student, reference, rng):
    """Keeps a bird that lacks something else, and takes an index with gaps"""
    birds, limit = some_birds(rng)
    birds.loc[:3, "island"] = None
    tables_agree(student, reference, (birds.set_axis(2 * birds.index + 1), limit))


@pytest.mark.question("mass_table", weight=2)
def test_mass_table_at_the_extremes(student, reference, rng):
    """Counts a bird at the limit as heavy, and gives both columns even if one is all zeros"""
    birds, _ = some_birds(rng)
    masses = birds["body_mass_g"]
    calls = ((birds, float(limit)) for limit in (masses.min(), masses.max() + 1))
    tables_agree(student, reference, *calls)
