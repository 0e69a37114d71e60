"""Figures for the assignment on overfitting, maximum likelihood and MAP."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial

from classkit import data
from classkit.compare import Floats, as_numbers
from classkit.figures import COLOURS, figure, subplots

Answer = Callable[..., Any]
SHORTEST, LONGEST = 172.0, 231.0  # Flipper lengths, in millimetres.
DEGREES = range(16)


def _birds() -> tuple[Floats, Floats]:
    """Flipper length and bill depth, as two rows: of 20 birds of all sizes, and of the rest."""
    birds, _ = data.penguins("flipper_length_mm", "bill_depth_mm")
    _, one_of_each_length = np.unique(birds[:, 0], return_index=True)
    few = one_of_each_length[np.linspace(0, len(one_of_each_length) - 1, 20).astype(int)]
    return birds[few].T, np.delete(birds, few, axis=0).T


def _scaled(flipper: Floats) -> Floats:
    return np.interp(flipper, [SHORTEST, LONGEST], [-1.0, 1.0])


def _curve(fit_polynomial: Answer, birds: Floats, degree: int) -> Callable[[Floats], Any]:
    coefficients = fit_polynomial(_scaled(birds[0]), birds[1].copy(), degree)
    polynomial = Polynomial(as_numbers(coefficients, (degree + 1,)))
    return lambda flipper: polynomial(_scaled(flipper))


@figure
def fits(fit_polynomial: Answer) -> None:
    """Polynomials of four degrees through the same few penguins."""
    train, rest = _birds()
    grid = np.linspace(SHORTEST, LONGEST, 400)
    _, panels = subplots(1, 4, figsize=(11, 3.2), sharey=True)
    for panel, degree in zip(panels, (0, 3, 8, 15), strict=True):
        panel.scatter(*rest, s=8, color="0.8", label="other birds")
        panel.scatter(*train, s=22, color=COLOURS[0], label="training birds", zorder=3)
        panel.plot(grid, _curve(fit_polynomial, train, degree)(grid), color=COLOURS[1], label="fit")
        panel.set(title=f"Degree {degree}", xlabel="flipper length (mm)", ylim=(10, 24))
    panels[0].set_ylabel("bill depth (mm)")
    panels[0].legend(loc="lower left", frameon=False)


@figure
def errors(fit_polynomial: Answer, choose_degree: Answer) -> None:
    """Training and validation error against the degree, and the degree that was chosen."""
    from matplotlib.ticker import LogLocator

    train, rest = _birds()
    curves = [_curve(fit_polynomial, train, degree) for degree in DEGREES]
    _, panel = subplots(figsize=(7, 4.2))
    for (flipper, depth), name, style in ((train, "training", "o-"), (rest, "validation", "s-")):
        misses = [np.linalg.norm(curve(flipper) - depth) ** 2 / len(depth) for curve in curves]
        (line,) = panel.semilogy(DEGREES, misses, style, label=name)
        for end, shift, side in ((0, -0.3, "right"), (DEGREES[-1], 0.3, "left")):
            place = {"ha": side, "va": "center", "color": line.get_color()}
            panel.text(end + shift, misses[end], f"{misses[end]:.1f}", clip_on=True, **place)
    chosen = choose_degree(_scaled(train[0]), train[1], _scaled(rest[0]), rest[1], list(DEGREES))
    best = float(as_numbers(chosen, ()))
    panel.axvline(best, color="0.4", linestyle=":", label=f"your choice: degree {best:g}")
    panel.set(xlabel="degree", ylabel="mean squared error (mm²)", xticks=DEGREES, xlim=(-1.5, 16.7))
    panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
    panel.yaxis.set_major_formatter("{x:g}")
    panel.minorticks_off()
    panel.grid(axis="y", color="0.9")
    panel.legend(frameon=False, loc="upper left")


@figure
def estimates(mle: Answer, map_estimate: Answer) -> None:
    """Both estimates of each species' share, as more penguins are met."""
    _, species = data.penguins()
    met = np.eye(3)[np.random.RandomState(4).permutation(species)]
    tallies = met.cumsum(axis=0)[:100]
    estimators: dict[str, Answer] = {
        "Maximum likelihood": mle,
        "MAP, with every alpha 4": lambda counts: map_estimate(counts, np.full(3, 4.0)),
    }
    _, panels = subplots(1, 2, figsize=(10, 3.4), sharey=True)
    for panel, (title, estimate) in zip(panels, estimators.items(), strict=True):
        shares = [as_numbers(estimate(counts.copy()), (3,)) for counts in tallies]
        panel.semilogx(range(1, 101), shares, label=data.SPECIES)
        panel.hlines(met.mean(axis=0), 1, 100, colors=COLOURS[:3], linestyles=":")
        panel.set(title=title, xlabel="penguins met (dotted: the share among all 342)")
        panel.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    panels[0].set_ylabel("estimated share")
    panels[1].legend(frameon=False)


@figure
def table(mass_table: Answer, birds: Any) -> None:
    """The joint table of species and weight, as shaded cells."""
    joint = mass_table(birds.copy(), 4500.0)
    shares = as_numbers(joint.to_numpy(), joint.shape)
    _, panel = subplots(figsize=(4, 2.6))
    panel.imshow(shares, cmap="Blues", vmin=0, vmax=2 * shares.max(), aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        panel.text(column, row, f"{share:.3f}", ha="center", va="center")
    panel.set_xticks(range(joint.shape[1]), joint.columns)
    panel.set_yticks(range(len(joint)), joint.index)
    panel.set_title("P(species, weight)")


@figure
def evidence(posterior_by_enumeration: Answer) -> None:
    """The probability of each species, given more and more evidence."""
    birds, species = data.penguins("bill_length_mm", "body_mass_g")
    table = np.zeros((3, 2, 2))
    np.add.at(table, (species, *(birds >= [44, 4500]).T.astype(int)), 1 / len(species))
    cases = {
        "No evidence": {},
        "Bill ≥ 44 mm": {1: 1},
        "Bill ≥ 44 mm, mass < 4.5 kg": {1: 1, 2: 0},
    }
    _, panels = subplots(1, 3, figsize=(10, 2.8), sharey=True)
    for panel, (title, seen) in zip(panels, cases.items(), strict=True):
        posterior = as_numbers(posterior_by_enumeration(table.copy(), 0, seen), (3,))
        panel.bar_label(panel.bar(data.SPECIES, posterior, color=COLOURS[:3]), fmt="%.2f")
        panel.set(title=title, ylim=(0, 1))
    panels[0].set_ylabel("probability")
