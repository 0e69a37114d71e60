"""Values and lists as a student should read them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from classkit.plain import clean

MOST_ITEMS = 48


def listed(words: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def show(value: Any, width: int = 600) -> str:
    text = clean(_show(value, 4))
    return text if len(text) <= width else text[: width - 3] + "..."


def _show(value: Any, depth: int) -> str:
    if isinstance(value, (np.ndarray, np.generic)):
        if value.size > MOST_ITEMS or (value.size == 0 and value.ndim > 1):
            return f"an array of shape {value.shape}"
        value = value.tolist()
    if isinstance(value, float):
        return repr(float(f"{value:.6g}"))
    if not isinstance(value, (list, tuple, dict, set)):
        try:
            return repr(value[:200] if isinstance(value, (str, bytes)) else value)
        except (ValueError, TypeError, OverflowError):
            return f"<{type(value).__name__} that cannot be shown>"
    if depth == 0 or len(value) > MOST_ITEMS:
        return f"a {type(value).__name__} of {len(value)} items"
    if isinstance(value, dict):
        pairs = (
            f"{_show(key, depth - 1)}: {_show(item, depth - 1)}" for key, item in value.items()
        )
        return f"{{{', '.join(pairs)}}}"
    items = ", ".join(_show(item, depth - 1) for item in value)
    if isinstance(value, tuple):
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, set):
        return f"{{{items}}}" if value else "set()"
    return f"[{items}]"
