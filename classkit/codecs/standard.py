"""Codecs for the types of Python's standard library."""

import collections
import datetime as dt
import functools
import io
import operator
import pathlib
import random
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from classkit.codecs import checked, codec

# Reducing a fraction takes time that grows with the square of its digits.
MAX_FRACTION_BITS = 100_000
# To call one of these does no harm. Any other class stays where it is.
HARMLESS = (bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict, type(None))
TYPES: dict[str, type] = {kind.__name__: kind for kind in HARMLESS}
CONSTANTS = {"Ellipsis": ..., "NotImplemented": NotImplemented}


def _flat(mapping: Any) -> Iterator[Any]:
    return (part for pair in mapping.items() for part in pair)


# These two loop in Python, so that a time limit can stop keys that were chosen to collide.
def _dict(*parts: Any) -> dict[Any, Any]:
    return {parts[at]: parts[at + 1] for at in range(0, len(parts), 2)}


def _set(*items: Any) -> set[Any]:
    return {items[at] for at in range(len(items))}


def _fraction(numerator: int, denominator: int) -> Fraction:
    if max(numerator.bit_length(), denominator.bit_length()) > MAX_FRACTION_BITS:
        raise ValueError
    return Fraction(numerator, denominator)


@functools.lru_cache(maxsize=256)
def _named_tuple_type(name: str, fields: tuple[str, ...]) -> type:
    """`collections.namedtuple` would put the fields' names through `eval`."""
    if not all(re.fullmatch(r"[^\W\d_]\w*", field) for field in fields):
        raise ValueError

    def as_text(row: tuple[Any, ...]) -> str:
        return f"{name}({', '.join(map('{}={!r}'.format, fields, row))})"

    getters = {field: property(operator.itemgetter(at)) for at, field in enumerate(fields)}
    methods = {"_asdict": lambda row: dict(zip(fields, row, strict=True)), "__repr__": as_text}
    return type(name, (tuple,), {"_fields": fields, **methods, **getters})


def _is_named_tuple(kind: type) -> bool:
    """One with methods of its own is an object like any other."""
    public = (name for name in vars(kind) if not name.startswith("_"))
    return kind.__bases__ == (tuple,) and set(public) == set(getattr(kind, "_fields", [None]))


def zone_of(moment: Any) -> Any:
    """The zone's name, else its offset, else None."""
    return getattr(moment.tzinfo, "key", None) or moment.utcoffset()


def zone_from(zone: str | dt.timedelta | None) -> dt.tzinfo | None:
    if not isinstance(zone, str):
        return None if zone is None else dt.timezone(zone)
    from zoneinfo import ZoneInfo

    return ZoneInfo(zone)


def _clock(moment: Any) -> Iterable[Any]:
    return moment.replace(tzinfo=None).isoformat(), zone_of(moment), moment.fold


def _clock_of(kind: Any, text: str, zone: Any, fold: int) -> Any:
    return kind.fromisoformat(text).replace(tzinfo=zone_from(zone), fold=fold)


def _stream(kind: Any, content: Any, position: int) -> Any:
    stream = kind(content)
    stream.seek(min(position, len(content)))
    return stream


def _random(state: tuple[Any, ...]) -> random.Random:
    generator = random.Random(0)
    generator.setstate(state)
    return generator


def _default_dict(factory: Any, *parts: Any) -> Any:
    return collections.defaultdict(factory if callable(factory) else None, _dict(*parts))


codec("list", list, iter, lambda *items: list(items))
codec("tuple", tuple, iter, lambda *items: items)
codec("dict", dict, _flat, _dict)
codec("set", set, iter, _set)
codec("frozenset", frozenset, iter, lambda *items: frozenset(_set(*items)))
codec("integer", (), iter, lambda data: int.from_bytes(checked(data, bytes), "big", signed=True))
codec("text", (), iter, lambda data: checked(data, bytes).decode(errors="surrogatepass"))
codec("bytearray", bytearray, lambda data: [bytes(data)], lambda b: bytearray(checked(b, bytes)))
codec("complex", complex, lambda z: (z.real, z.imag), complex)
codec("fraction", Fraction, Fraction.as_integer_ratio, _fraction)
codec("decimal", Decimal, lambda number: [str(number)], lambda text: Decimal(checked(text, str)))
codec("constant", map(type, CONSTANTS.values()), lambda value: [repr(value)], CONSTANTS.__getitem__)
codec(
    "type",
    type,
    lambda t: [name for name in TYPES if TYPES[name] is t][:1] or None,
    TYPES.__getitem__,
)
codec("slice", slice, operator.attrgetter("start", "stop", "step"), slice)
codec(
    "range",
    range,
    lambda span: None if span[10**6 :] else (span.start, span.stop, span.step),
    range,
    lambda *ends: 10 * len(range(*ends)),
)
codec("keys", type({}.keys()), iter, lambda *keys: {key: None for key in keys}.keys())  # noqa: C420
codec("values", type({}.values()), iter, lambda *values: dict(enumerate(values)).values())
codec("items", type({}.items()), lambda items: _flat(dict(items)), lambda *p: _dict(*p).items())
codec("counter", collections.Counter, _flat, lambda *parts: collections.Counter(_dict(*parts)))
codec("ordered", collections.OrderedDict, _flat, lambda *p: collections.OrderedDict(_dict(*p)))
codec("default", collections.defaultdict, lambda d: (d.default_factory, *_flat(d)), _default_dict)
codec(
    "deque",
    collections.deque,
    lambda queue: (queue.maxlen, *queue),
    lambda most, *items: collections.deque(items, most),
)
codec(
    "named tuple",
    _is_named_tuple,
    lambda row: (type(row).__name__, row._fields, *row),
    lambda name, fields, *items: _named_tuple_type(name, fields)(items),
)
codec("date", dt.date, lambda day: [day.isoformat()], dt.date.fromisoformat)
codec("datetime", dt.datetime, _clock, functools.partial(_clock_of, dt.datetime))
codec("time", dt.time, _clock, functools.partial(_clock_of, dt.time))
codec("span", dt.timedelta, operator.attrgetter("days", "seconds", "microseconds"), dt.timedelta)
codec("path", type(pathlib.Path()), lambda p: [str(p)], lambda p: pathlib.Path(checked(p, str)))
codec("random", random.Random, lambda generator: [generator.getstate()], _random)
for stream in (io.StringIO, io.BytesIO):
    codec(
        stream.__name__,
        stream,
        lambda file: None if file.closed else (file.getvalue(), file.tell()),
        functools.partial(_stream, stream),
    )
