"""Figures that are drawn from the student's own answers: one module for each assignment."""

import functools
import os
import pkgutil
from collections.abc import Callable
from typing import Any, ParamSpec

__path__ = pkgutil.extend_path(__path__, __name__)

P = ParamSpec("P")

# Okabe and Ito's colours, which stay distinct for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")


def subplots(*grid: int, **options: Any) -> Any:
    """`plt.subplots` in the course's look. matplotlib loads only when something is drawn."""
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(*grid, layout="constrained", **options)
    for panel in figure.axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def figure(draw: Callable[P, None]) -> Callable[P, None]:
    """Show the figure, or say which answer it is waiting for."""

    @functools.wraps(draw)
    def show(*args: P.args, **kwargs: P.kwargs) -> None:
        if os.environ.get("CLASSKIT_QUIET"):
            return
        import matplotlib.pyplot as plt
        import numpy as np

        open_before = set(plt.get_fignums())
        try:
            with np.errstate(all="ignore"):
                draw(*args, **kwargs)
        except NotImplementedError as missing:
            print(f"This figure is waiting for one of your answers. {missing}")
        except Exception as error:
            print(
                f"This figure could not be drawn from your answers ({error!r}).\n"
                "Run check() to see which one needs work."
            )
        else:
            plt.show()
        for number in set(plt.get_fignums()) - open_before:
            plt.close(number)

    return show
