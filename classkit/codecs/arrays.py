"""Codecs for NumPy's values, other than arrays that are one block of bytes."""

import datetime as dt
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from classkit.codecs import checked, codec
from classkit.codecs.standard import TYPES

DTYPE = re.compile(r"[<>|](O|[biufcSUMm]\d{0,7}(\[\w{1,8}\])?)")
BIT_GENERATORS = ("PCG64", "PCG64DXSM", "SFC64")
FEW, SAMPLE = 64, 10_000
SEPARATOR = "\x1f"


def _joined(texts: list[str]) -> str | None:
    whole = SEPARATOR.join(texts)
    return whole if whole.count(SEPARATOR) < len(texts) else None


def _ordinals(days: list[dt.date]) -> Any:
    return np.fromiter(map(dt.date.toordinal, days), np.int32, len(days))


def _days(ordinals: Any) -> list[dt.date]:
    return list(map(dt.date.fromordinal, checked(ordinals, np.ndarray).tolist()))


# What a table's long columns of objects mostly hold: the type, how to join them, how to part them.
IN_ONE_BLOCK: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], list[Any]]]] = {
    "texts": (str, _joined, lambda whole: checked(whole, str).split(SEPARATOR)),
    "days": (dt.date, _ordinals, _days),
}


def _objects(array: Any) -> Iterable[Any] | None:
    if array.dtype.names:
        return "fields", array.dtype.names, *(array[name] for name in array.dtype.names)
    if array.dtype.kind not in "OT":
        return None
    flat = array.astype(object, copy=False).ravel()
    kinds = np.fromiter(map(id, map(type, flat)), np.uintp, flat.size)
    for form, (kind, join, _) in IN_ONE_BLOCK.items() if flat.size > FEW else ():
        chosen = kinds == id(kind)
        if chosen.any() and (block := join(flat[chosen].tolist())) is not None:
            return form, array.shape, chosen, block, *flat[~chosen].tolist()
    return "items", array.shape, *flat.tolist()


def _objects_of(form: str, layout: tuple[Any, ...], *parts: Any) -> Any:
    if form == "fields":
        columns = dict(zip(layout, (checked(part, np.ndarray) for part in parts), strict=True))
        if any(column.shape != parts[0].shape for column in parts):
            raise ValueError
        table = np.empty(parts[0].shape, [(name, each.dtype) for name, each in columns.items()])
        for name, column in columns.items():
            table[name] = column
        return table
    if form == "items":
        _refuse_addresses([part for part in parts if type(part) is str])
        return np.fromiter(parts, object, len(parts)).reshape(layout)
    chosen, block, *others = parts
    _refuse_addresses(items := _sharing_repeats(IN_ONE_BLOCK[form][2](block)))
    if checked(chosen, np.ndarray).dtype != bool or not 0 < len(items) == chosen.sum():
        raise ValueError
    flat = np.empty(len(items) + len(others), object)
    flat[chosen] = items
    flat[~chosen] = _objects_of("items", (len(others),), *others)
    return flat.reshape(layout)


def _sharing_repeats(items: list[Any]) -> list[Any]:
    """A column of a few words would take eight times the memory if each entry were its own."""
    sample = items[:: len(items) // SAMPLE + 1]
    if len(set(sample)) > 0.9 * len(sample):
        return items
    first: dict[Any, Any] = {}
    return list(map(first.setdefault, items, items))


def _refuse_addresses(labels: list[Any]) -> None:
    """pandas offers labels as attributes, and NumPy takes this one for an address in memory."""
    if "__array_interface__" in labels:
        raise ValueError


def _if_empty(form: str, layout: tuple[Any, ...], *parts: Any) -> int:
    return 0 if parts else math.prod(max(size, 1) for size in layout[:64])


def _dtype(text: str) -> Any:
    return np.dtype(text if DTYPE.fullmatch(text) else "unknown")


def _generator_state(generator: Any) -> Iterable[Any] | None:
    state = generator.bit_generator.state
    return [state] if state["bit_generator"] in BIT_GENERATORS else None


def _generator(state: dict[str, Any]) -> Any:
    bits = getattr(np.random, BIT_GENERATORS[BIT_GENERATORS.index(state["bit_generator"])])(0)
    bits.state = state
    return np.random.Generator(bits)


def _is_named(module: str, name: str) -> Any:
    """NumPy loads some of its parts only on use, so their types are known by name."""
    return lambda kind: kind.__name__ == name and str(kind.__module__).startswith(module)


TYPES.update({np.dtype(code).type.__name__: np.dtype(code).type for code in "bhiqBHIQefdFD"})
codec("objects", np.ndarray, _objects, _objects_of, _if_empty)
codec("matrix", np.matrix, lambda m: [m.A], lambda a: checked(a, np.ndarray).view(np.matrix))
codec("empty text", np.str_, lambda text: (), np.str_)
codec(
    "dtype",
    lambda kind: issubclass(kind, np.dtype),
    lambda dtype: [dtype.str] if DTYPE.fullmatch(dtype.str) else None,
    _dtype,
)
codec(
    "masked",
    _is_named("numpy.ma", "MaskedArray"),
    lambda array: (np.asarray(array.data), np.ma.getmaskarray(array)),
    lambda data, mask: np.ma.MaskedArray(checked(data, np.ndarray), checked(mask, np.ndarray)),
)
codec("generator", _is_named("numpy.random", "Generator"), _generator_state, _generator)
