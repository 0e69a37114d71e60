"""Find a data file that student code names by its place on Colab, or on their own computer."""

import builtins
import io
import os
import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np


def _beside_the_notebook(path: object) -> str:
    """The longest end of the path that is in the working folder. Empty if there is none."""
    parts = re.split(r"[/\\]+", str(path)) if isinstance(path, str | PurePath) else []
    ends = ("/".join(parts[start:]) for start in range(1, len(parts)))
    return next((end for end in ends if os.path.exists(end)), "")


class OpenWithFallback:
    """Not a function, which would become a method where a class keeps `open` as an attribute."""

    def __init__(self, opener: Callable[..., Any]) -> None:
        self._opener = opener

    def __call__(self, *args: Any, **options: Any) -> Any:
        try:
            return self._opener(*args, **options)
        except FileNotFoundError:
            mode = args[1] if args[1:] else options.get("mode", "r")
            if not (args and "r" in mode and (found := _beside_the_notebook(args[0]))):
                raise
        return self._opener(found, *args[1:], **options)


def find_moved_files() -> None:
    """It reaches nothing that the file's plain name would not."""
    # `loadtxt` and `genfromtxt` have an `open` of their own.
    numpys = np.lib._datasource
    for module, name in (builtins, "open"), (io, "open"), (numpys, "open"), (os, "listdir"):
        setattr(module, name, OpenWithFallback(getattr(module, name)))
