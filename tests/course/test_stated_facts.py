"""What the handouts and rubrics say of their data and figures is so, and is still what they say."""

import functools
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, signal

from autograder.course.solution import Solution
from classkit import data
from classkit.figures import estimation, gaussian, logistic, naive_bayes, perceptron, sigmoid
from classkit.formula import evaluate
from tests.support import COURSE, load_reference

HANDOUTS = [each.id for each in COURSE.notebook_assignments()]


@functools.cache
def answers(name):
    return load_reference(COURSE.assignment(name))


@functools.cache
def prose(name):
    cells = Solution(COURSE.assignment(name)).cells
    return " ".join(" ".join(cell.text for cell in cells if not cell.is_code).split())


def panels(figure, *arguments):
    """The figure's Axes. They are never rendered, which is what takes time."""
    try:
        figure.__wrapped__(*arguments)
        return plt.gcf().axes
    finally:
        plt.close("all")


@pytest.mark.parametrize(("number", "name"), list(enumerate(HANDOUTS, 1)))
def test_each_handout_has_a_number_a_time_and_100_points(number, name):
    assert prose(name).startswith(f"# Assignment {number}: ")
    assert re.search(r"Allow about [a-z ]+ hours", prose(name))
    assert not re.search("(next|last) assignment", prose(name))
    assert COURSE.assignment(name).settings.total == 100


@pytest.mark.parametrize(
    ("name", "question", "at"),
    [
        ("sigmoid", "log_odds_slope", {"mu0": 1, "mu1": 6, "sigma": 2}),
        ("sigmoid", "log_odds_intercept", {"mu0": 1, "mu1": 6, "sigma": 2, "p0": 0.6, "p1": 0.4}),
        ("logistic", "loss_curvature", {"u": -3, "p": 0.8}),
        ("estimation", "l2_from_prior", {"tau": 0.4}),
    ],
)
def test_worked_values(name, question, at):
    value = round(float(evaluate(getattr(answers(name), question), **at)), 4)
    section = prose(name).split(f"### `{question}`")[1].split("###")[0]
    assert re.search(rf"it is \$?{value:g}\b", section)


def test_a_second_measurement_lifts_the_accuracy_on_new_birds():
    (panel,) = panels(gaussian.held_out, answers("gaussian").GaussianClassifier)
    first, second, *_ = (round(bar.get_width()) for bar in panel.patches)
    assert f"alone gets {first}% right, and adding bill length {second}%" in prose("gaussian")


def test_a_costly_miss_means_more_errors_and_fewer_chinstraps_missed():
    own = answers("gaussian")
    drawn = panels(gaussian.regions, own.fit_gaussian, own.class_posteriors, own.bayes_decision)
    plain, costly = (list(map(int, re.findall(r": (\d+)", each.get_title()))) for each in drawn)
    assert costly[0] > plain[0] and costly[1] < plain[1]
    assert f"the {1 - plain[0] / 342:.0%} of section 5" in prose("gaussian")


def test_most_hard_birds_are_in_the_half_that_is_fitted():
    X, species = data.penguins(*gaussian.MEASUREMENTS)
    wrong = answers("gaussian").GaussianClassifier().fit(X, species).predict(X) != species
    assert wrong[::2].sum() > 2 * wrong[1::2].sum()


def test_two_bells_cross_at_the_boundary():
    own = answers("sigmoid")
    birds, *_ = panels(sigmoid.posterior, own.gaussian_log_odds, own.posterior_sigmoid)
    (x, adelie), (_, gentoo), ((boundary, _), _) = (line.get_data() for line in birds.lines)
    assert x[np.argmax(gentoo > adelie)] == pytest.approx(boundary, abs=0.5)
    assert f"about {boundary:.0f} mm" in prose("sigmoid")


def test_the_fits_that_are_typed_into_figures_are_those_of_the_birds():
    fit = answers("gaussian").fit_gaussian
    bills, species = data.penguins(*sigmoid.BILLS)
    for k in (0, 1):
        mean, cov = fit(bills[species == k])
        np.testing.assert_allclose(mean, sigmoid.MEANS[k], atol=1e-3)
        np.testing.assert_allclose(cov, sigmoid.COVS[k], atol=1e-3)
    flippers, _ = data.penguins("flipper_length_mm")
    means = [flippers[species == k].mean() for k in (0, 2)]
    assert means == pytest.approx([sigmoid.FLIPPERS["mu0"], sigmoid.FLIPPERS["mu1"]], abs=0.1)


def test_only_the_squared_error_of_the_five_examples_has_a_wrong_valley():
    own = answers("logistic")
    curves = [
        each.lines[0].get_ydata()
        for each in panels(logistic.cost_curves, own.log_loss, own.squared_error)
    ]
    valleys = [signal.argrelmin(np.array(curve))[0] for curve in curves]
    assert list(map(len, valleys)) == [1, 1, 1, 2]
    first, second = valleys[-1]
    assert logistic.WEIGHTS[first] > logistic.START and curves[-1][first] > curves[-1][second]


def test_the_penalty_costs_training_errors():
    own = answers("logistic")
    arguments = own.polynomial_features, own.gradient_descent, own.predict
    drawn = panels(logistic.polynomial_boundaries, *arguments)
    _, free, penalised = (int(each.get_title().split()[-2]) for each in drawn)
    assert penalised > free


def test_the_chosen_degree_is_pictured_and_wins_by_a_hair():
    own = answers("estimation")
    (panel,) = panels(estimation.errors, own.fit_polynomial, own.choose_degree)
    training, validation = (np.array(line.get_ydata()) for line in panel.lines[:2])
    best = validation.argmin()
    assert f"Degree {best} wins" in prose("estimation")
    assert f"Degree {best}" in [a.get_title() for a in panels(estimation.fits, own.fit_polynomial)]
    assert validation[3:12].min() > 2.3 and validation[3:12].max() < 2.7
    assert validation[4] < 1.02 * validation[best]
    assert (training.argmin(), validation.argmax()) == (15, 15)
    # The model answer quotes the four errors that the figure prints.
    assert [f"({text.get_text()})" in prose("estimation") for text in panel.texts] == [True] * 4


def test_the_published_table_holds_the_same_birds():
    birds = pd.read_csv(data.FOLDER / "penguins_published.csv")
    np.testing.assert_array_equal(birds[list(data.MEASUREMENTS)].dropna(), data.penguins()[0])
    assert len(birds.dropna()) < len(birds.dropna(subset="body_mass_g")) < len(birds)


@pytest.fixture(scope="module")
def images():
    ink, y = data.digits()
    return {name: ((ink[at] >= 8) * 1.0, y[at]) for name, at in naive_bayes.SPLITS.items()}


def test_the_test_set_is_met_once_and_the_accuracies_are_as_stated():
    own = answers("naive_bayes")
    arguments = own.fit_naive_bayes, own.predict_naive_bayes, own.tune_smoothing
    (panel,) = panels(naive_bayes.accuracy, *arguments)
    training, validation, _ = (dict(zip(*line.get_data(), strict=True)) for line in panel.lines)
    assert training[0] == max(training.values())
    for k in (0, 0.1, 100):
        assert f"{validation[k]:.0f}% at $k = {k}$" in prose("naive_bayes")
    assert f"once, and gets {panel.get_title().split()[-1]}" in prose("naive_bayes")


def test_one_pixel_vetoes_the_pictured_image_and_most_are_ruled_out(images):
    own, (X, y) = answers("naive_bayes"), images["validation"]
    priors, theta = own.fit_naive_bayes(*images["training"], 10, 0.0)
    image, template = X[naive_bayes.VETOED], theta[y[naive_bayes.VETOED]]
    assert image[abs(image - template) == 1].tolist() == [1]
    ruled_out = np.isneginf(own.log_joint(X, priors, theta)).all(axis=1).mean()
    assert ruled_out == pytest.approx(0.75, abs=0.03)


def test_a_huge_strength_predicts_only_the_two_commonest_digits(images):
    own, sizes = answers("naive_bayes"), np.bincount(images["training"][1]).tolist()
    assert f"{str(sizes[:-1])[1:-1]} and {sizes[-1]} images" in prose("naive_bayes")
    model = own.fit_naive_bayes(*images["training"], 10, 1e6)
    assert set(own.predict_naive_bayes(images["validation"][0], *model)) == {1, 3}
    assert "only 1 and 3 are predicted" in prose("naive_bayes")


@pytest.mark.parametrize("k", [0.01, 1, 100])
def test_plain_pixels_read_less_than_one_scan_in_five(k):
    own, (scans, y) = answers("naive_bayes"), data.scans()
    X = scans.reshape(len(y), -1) >= 8
    guesses = own.predict_naive_bayes(X[300:], *own.fit_naive_bayes(X[:300], y[:300], 10, k))
    assert np.mean(guesses == y[300:]) < 0.2


def test_the_run_that_settles_has_as_many_errors_as_the_best_logistic_line():
    own = answers("perceptron")
    drawn = panels(perceptron.inseparable, own.perceptron_step, own.logistic_step)
    X, y = perceptron._birds("Chinstrap")
    hard, gentle, steep = (np.round(a.lines[0].get_ydata()[10:] * len(y) / 100) for a in drawn)
    signed = y[:, None] * np.column_stack([X, np.ones(len(y))])
    best = optimize.minimize(lambda line: np.logaddexp(0, -signed @ line).sum(), np.zeros(3)).x
    assert set(gentle) == {np.sum(signed @ best <= 0)} == {6}
    assert min(hard) == min(steep) == 3 and np.ptp(hard) and np.ptp(steep)
    assert f"stays at 6 birds of {len(y)}" in prose("perceptron")


@pytest.mark.parametrize(("rival", "is_separable"), [("Gentoo", True), ("Chinstrap", False)])
def test_which_species_a_line_separates(rival, is_separable):
    X, y = perceptron._birds(rival)
    signed = y[:, None] * np.column_stack([X, np.ones(len(y))])
    found = optimize.linprog(np.zeros(3), -signed, -np.ones(len(y)), bounds=(None, None))
    assert found.success == is_separable
