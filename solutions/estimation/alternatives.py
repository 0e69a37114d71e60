"""Right answers in other styles."""

import itertools
import math

import numpy as np
import pandas as pd
import scipy.linalg

from autograder.course.declare import alternative

from .solution import fit_polynomial


@alternative("fit_polynomial")
def polyfit_reversed(x, y, degree):
    return np.polyfit(x, y, degree)[::-1]


@alternative("fit_polynomial")
def inverse_with_columns(x, y, degree):
    V = np.vander(x, degree + 1, increasing=True)
    return np.linalg.inv(V.T @ V) @ V.T @ y.reshape(-1, 1)


@alternative("fit_polynomial")
def converted_polynomial(x, y, degree):
    return tuple(np.polynomial.Polynomial.fit(x, y, degree).convert().coef)


@alternative("fit_polynomial")
def qr_factors(x, y, degree):
    Q, R = scipy.linalg.qr(np.column_stack([x**p for p in range(degree + 1)]), mode="economic")
    return scipy.linalg.solve_triangular(R, Q.T @ y)


@alternative("fit_polynomial")
def elimination_on_lists(x, y, degree):
    size = degree + 1
    rows = [
        [sum(u ** (i + j) for u in x) for j in range(size)] + [sum(u**i * v for u, v in zip(x, y))]
        for i in range(size)
    ]
    for i in range(size):
        rows[i] = [entry / rows[i][i] for entry in rows[i]]
        for j in range(size):
            if j != i:
                rows[j] = [entry - rows[j][i] * pivot for entry, pivot in zip(rows[j], rows[i])]
    return [row[-1] for row in rows]


@alternative("choose_degree")
def running_best(x_train, y_train, x_val, y_val, degrees):
    best, least = None, math.inf
    for degree in degrees:
        coefficients = fit_polynomial(x_train, y_train, degree)
        error = 0.0
        for x, y in zip(x_val, y_val):
            error += (sum(c * x**p for p, c in enumerate(coefficients)) - y) ** 2
        if error < least or (error == least and degree < best):
            best, least = degree, error
    return best


@alternative("choose_degree")
def root_error_and_argmin(x_train, y_train, x_val, y_val, degrees):
    ordered = np.sort(degrees)
    fits = [np.poly1d(np.polyfit(x_train, y_train, degree)) for degree in ordered]
    return ordered[np.argmin([np.linalg.norm(fit(x_val) - y_val) for fit in fits])]


@alternative("choose_degree")
def smallest_of_the_close(x_train, y_train, x_val, y_val, degrees):
    errors = {}
    for degree in degrees:
        fit = np.polynomial.Polynomial.fit(x_train, y_train, degree)
        errors[degree] = np.square(fit(x_val) - y_val).mean()
    return float(min(d for d in degrees if np.isclose(errors[d], min(errors.values()))))


@alternative("choose_degree")
def pairs_from_normal_equations(x_train, y_train, x_val, y_val, degrees):
    pairs = []
    for degree in degrees:
        V = np.vander(x_train, degree + 1)
        misses = np.vander(x_val, degree + 1) @ np.linalg.solve(V.T @ V, V.T @ y_train) - y_val
        pairs.append((misses @ misses / 2, degree))
    return min(pairs)[1]


@alternative("coin_log_likelihood")
def logarithm_of_product():
    return "ln(theta^h * (1 - theta)^t)"


@alternative("coin_log_likelihood")
def through_log_odds():
    return "h * log(theta / (1 - theta)) + (h + t) * log(1 - theta)"


@alternative("mle_formula")
def one_minus_tails():
    return "1 - t / (t + h)"


@alternative("mle_formula")
def through_odds():
    return "1 / (1 + t / h)"


@alternative("map_formula")
def exponents_kept_apart():
    return "(a - 1 + h) / ((a - 1 + h) + (b - 1 + t))"


@alternative("map_formula")
def through_odds():
    return "(1 + (t + b - 1) / (h + a - 1))^-1"


@alternative("mle")
def list_of_shares(counts):
    total = math.fsum(counts)
    return [count / total for count in counts]


@alternative("mle")
def column_by_norm(counts):
    return counts.reshape(-1, 1) / np.linalg.norm(counts, 1)


@alternative("mle")
def through_logarithms(counts):
    return np.exp(np.log(counts) - np.log(np.sum(counts)))


@alternative("map_estimate")
def closed_form(counts, alphas):
    return (counts + alphas - 1) / (np.sum(counts) + np.sum(alphas) - len(counts))


@alternative("map_estimate")
def tuple_from_loop(counts, alphas):
    exponents = [count + alpha - 1 for count, alpha in zip(counts, alphas)]
    return tuple(exponent / sum(exponents) for exponent in exponents)


@alternative("map_estimate")
def blend_of_data_and_prior(counts, alphas):
    total = counts.sum() + (alphas - 1).sum()
    return ((counts.sum() / total) * (counts / counts.sum()) + (alphas - 1) / total)[:, None]


@alternative("posterior_by_enumeration")
def every_entry_in_turn(joint, query, evidence):
    totals = [0.0] * joint.shape[query]
    for entry in itertools.product(*map(range, joint.shape)):
        if all(entry[axis] == index for axis, index in evidence.items()):
            totals[entry[query]] += joint[entry]
    return [total / sum(totals) for total in totals]


@alternative("posterior_by_enumeration")
def axes_removed_from_the_end(joint, query, evidence):
    for axis in reversed(range(joint.ndim)):
        if axis in evidence:
            joint = joint.take(evidence[axis], axis=axis)
        elif axis != query:
            joint = joint.sum(axis=axis)
    return joint / joint.sum()


@alternative("posterior_by_enumeration")
def contracted_with_indicators(joint, query, evidence):
    operands = [joint, list(range(joint.ndim))]
    for axis, index in evidence.items():
        operands += [np.eye(joint.shape[axis])[index], [axis]]
    return np.einsum(*operands, [query]) / np.einsum(*operands, [])


@alternative("posterior_by_enumeration")
def query_moved_to_front(joint, query, evidence):
    table = joint[tuple(evidence.get(axis, slice(None)) for axis in range(joint.ndim))]
    table = np.moveaxis(table, query - sum(axis < query for axis in evidence), 0)
    return table.reshape(len(table), -1).sum(axis=1, keepdims=True) / table.sum()


@alternative("l2_from_prior")
def power():
    return "tau^-2"


@alternative("l2_from_prior")
def not_simplified():
    return r"\lambda = \frac{2n}{2 n \tau^2}"


@alternative("mass_table")
def crosstab(birds, limit):
    known = birds[birds["body_mass_g"].notna()]
    weight = np.where(known["body_mass_g"] < limit, "light", "heavy")
    table = pd.crosstab(known["species"], weight, normalize=True)
    return table.reindex(columns=["heavy", "light"], fill_value=0)


@alternative("mass_table")
def cut_and_unstack(birds, limit):
    birds = birds.dropna(subset=["body_mass_g"]).copy()
    edges = [-np.inf, limit, np.inf]
    birds["weight"] = pd.cut(birds["body_mass_g"], edges, right=False, labels=["light", "heavy"])
    return birds.groupby(["species", "weight"], observed=False).size().unstack() / len(birds)


@alternative("mass_table")
def a_loop_over_rows(birds, limit):
    counts = {}
    for _, bird in birds.iterrows():
        if not pd.isna(bird["body_mass_g"]):
            row = counts.setdefault(bird["species"], {"light": 0, "heavy": 0})
            row["heavy" if bird["body_mass_g"] >= limit else "light"] += 1
    table = pd.DataFrame(counts).T
    return table / table.values.sum()
