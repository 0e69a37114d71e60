"""Tell the labels that pandas or seaborn added by itself, which students are not asked for."""

import functools
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

LABELLING = ("pandas", "seaborn")
# For each part of a plot: the method that sets it, and the keyword that asks a library to.
SETTERS = {
    "title": ("set_title", "title"),
    "x_label": ("set_xlabel", "xlabel"),
    "y_label": ("set_ylabel", "ylabel"),
    "legend": ("legend", "legend"),
}


def automatic_labels_in(axes: Any) -> set[str]:
    parts: set[str] = vars(axes).setdefault("_classkit_automatic", set())
    return parts


@functools.cache
def note_automatic_labels() -> None:
    """From now on, each Axes in this process remembers which of its texts a library chose."""
    from matplotlib.axes import Axes

    for part, (name, keyword) in SETTERS.items():
        setattr(Axes, name, _noting(getattr(Axes, name), part, keyword))


def _noting(method: Callable[..., Any], part: str, keyword: str) -> Callable[..., Any]:
    @functools.wraps(method)
    def setter(axes: Any, *args: Any, **kwargs: Any) -> Any:
        made, parts = method(axes, *args, **kwargs), automatic_labels_in(axes)
        (parts.discard if _is_asked(sys._getframe(1), keyword) else parts.add)(part)
        return made

    return setter


def _is_asked(frame: FrameType, keyword: str) -> bool:
    """Follows the calls back to the author's code."""
    called = ""
    while frame.f_back and (library := _library_of(frame)) in (*LABELLING, "matplotlib"):
        called = frame.f_code.co_name if library in LABELLING else called
        frame = frame.f_back
    # A call's keywords are among the constants of the code that makes it.
    keywords = (names for names in frame.f_code.co_consts if type(names) is tuple)
    is_direct = not called or called.startswith(("set", "add_legend"))
    return is_direct or any(keyword in names for names in keywords)


def _library_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
