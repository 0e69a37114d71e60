"""Values as plain data: a tree of lists, numbers, strings and bytes that holds no code.

A list in the tree is a tag, then the parts from which that tag's codec builds the value again.
"""

import functools
import itertools
import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from classkit.codecs import BUILDERS, PARTS, codecs_for

Packed = Any
MAX_BYTES = 4_000_000
MAX_DEPTH = 100
BYTES_PER_ITEM = 4
# How many entries a tree may stand for without spelling them out, as a range does.
MOST_IMPLIED = 20_000_000
# Shorter lists are not worth a look at all their types at once.
LONG = 64
SIMPLE = {float, bool, type(None)}
LEAVES = {*SIMPLE, int, str, bytes}
BUFFER_TYPE = re.compile(r"[<>|](b1|[iufc]\d+|[SU][1-9]\d{0,6}|[Mm]8(\[\w{1,8}\])?)")


class Opaque:
    """Stands for a value that could not be copied. It equals nothing."""

    def __init__(self, description: str) -> None:
        self.description = description

    def __repr__(self) -> str:
        return f"<{self.description}>"


class TooLarge(Exception):
    pass


def clean(text: str) -> str:
    """Text that every format can store: no NUL and no lone surrogate."""
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "")


def _is_storable(text: str) -> bool:
    return "\0" not in text and (text.isascii() or clean(text) == text)


def _only(kind: type, items: list[Any], kinds: set[type]) -> list[Any]:
    if kind not in kinds:
        return []
    return items if len(kinds) == 1 else [item for item in items if type(item) is kind]


@functools.lru_cache(maxsize=256)
def _name_of(dtype: np.dtype[Any]) -> str:
    """Empty for a dtype whose entries are not plain bytes."""
    return dtype.str if dtype.kind in "biufcSUMm" and dtype.itemsize else ""


@functools.lru_cache(maxsize=256)
def _dtype_named(name: str) -> np.dtype[Any]:
    if not BUFFER_TYPE.fullmatch(name):
        raise ValueError
    return np.dtype(name)


class Packer:
    """`lend` gives the tree for a value with no codec. Without it, the nearest data is copied."""

    def __init__(self, room: int = MAX_BYTES, lend: Callable[[Any], Packed] | None = None) -> None:
        self._room, self._lend = room, lend

    def whole(self, value: Any) -> Packed:
        try:
            return self.pack(value, MAX_DEPTH)
        except TooLarge:
            return self._lend(value) if self._lend else too_large(type(value).__name__)

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise TooLarge

    def pack(self, value: Any, depth: int) -> Packed:
        kind = type(value)
        if kind in SIMPLE:
            return value
        if (kind is np.ndarray or issubclass(kind, np.generic)) and (name := _name_of(value.dtype)):
            self._spend(value.nbytes)
            tag = "array" if kind is np.ndarray else "scalar"
            return [tag, name, list(value.shape), value.tobytes()]
        if kind is int:
            if abs(value) < 2**63:
                return value
            self._spend(size := value.bit_length() // 8 + 1)
            return ["integer", value.to_bytes(size, "big", signed=True)]
        if kind is str or kind is bytes:
            self._spend(len(value))
            as_is = kind is bytes or _is_storable(value)
            return value if as_is else ["text", value.encode(errors="surrogatepass")]
        if depth == 0:
            raise TooLarge
        if kind is list or kind is tuple:
            return [kind.__name__, *self._all(value, depth)]
        codec = PARTS.get(kind) or codecs_for(kind)
        if codec and (parts := codec[1](value)) is not None:
            return [codec[0], *self._all(parts, depth)]
        return self._lend(value) if self._lend else self._nearest(value, depth - 1)

    def _all(self, items: Iterable[Any], depth: int) -> list[Packed]:
        listed = list(itertools.islice(items, self._room // BYTES_PER_ITEM + 1))
        self._spend(len(listed) * BYTES_PER_ITEM)
        if len(listed) > LONG and (kinds := set(map(type, listed))) <= SIMPLE | {int, str}:
            text, whole = "".join(_only(str, listed, kinds)), _only(int, listed, kinds)
            if _is_storable(text) and max(map(abs, whole), default=0) < 2**63:
                self._spend(len(text))
                return listed
        return [self.pack(item, depth - 1) for item in listed]

    def _nearest(self, value: Any, depth: int) -> Packed:
        """A generator's items, a subclass's base value, a tensor's array and the like."""
        for base, convert in NEAREST:
            if isinstance(value, base):
                return self.pack(convert(value), depth)
        if isinstance(value, Iterator):
            return ["list", *self._all(value, depth)]
        if hasattr(value, "__array__") and not isinstance(value, type):
            array = np.asarray(value)
            return self.pack(array.tolist() if array.dtype.kind in "TV" else array, depth)
        return ["opaque", value.description if type(value) is Opaque else type(value).__name__]


NEAREST: list[tuple[Any, Callable[[Any], Any]]] = [
    (np.str_ | str, lambda text: "".join(text)),
    (numbers.Integral, int),
    (numbers.Real, float),
    (Mapping, dict),
    *((base, base) for base in (list, tuple, set, frozenset, bytes)),
]


def too_large(what: str) -> Packed:
    return ["opaque", f"{what} that is far too large"]


def pack(value: Any, room: int = MAX_BYTES, lend: Callable[[Any], Packed] | None = None) -> Packed:
    return value if type(value) in SIMPLE else Packer(room, lend).whole(value)


class Unpacker:
    """`borrow` gives the value for a tag with no codec, or raises LookupError."""

    def __init__(self, borrow: Callable[[str, list[Any]], Any] | None = None) -> None:
        self._borrow, self._implied = borrow, 0

    def unpack(self, tree: Packed, depth: int = MAX_DEPTH) -> Any:
        """A fresh value. A tree that no Packer made gives an Opaque."""
        if type(tree) in LEAVES:
            return tree
        try:
            tag, *items = tree
            if tag == "array" or tag == "scalar":
                array = self._array(*items)
                return array if tag == "array" else array[()]
            if tag == "opaque":
                return Opaque(clean(items[0][:80]))
            if tag not in BUILDERS and not codecs_for(tag) and self._borrow:
                return self._borrow(tag, items)
            if depth > 0:
                build, implied = BUILDERS[tag]
                if len(items) <= LONG or not set(map(type, items)) <= SIMPLE | {int, str}:
                    items = [self.unpack(item, depth - 1) for item in items]
                self._imply(implied(*items) if implied else 0)
                return build(*items)
        except Exception:
            # Each library has errors of its own for parts that do not fit.
            pass
        return Opaque("value that could not be read")

    def _imply(self, entries: int) -> None:
        self._implied += abs(entries)
        if self._implied > MOST_IMPLIED:
            raise TooLarge

    def _array(self, dtype: str, shape: list[int], data: bytes) -> Any:
        array = np.frombuffer(data, _dtype_named(dtype)).reshape(shape).copy()
        if not data:
            # An empty array may still claim a shape that would take for ever to print.
            self._imply(int(np.prod([max(size, 1) for size in shape], dtype=float)))
        elif dtype[1] == "U" and np.frombuffer(data, f"{dtype[0]}u4").max() > 0x10FFFF:
            raise ValueError
        return array


def unpack(tree: Packed, borrow: Callable[[str, list[Any]], Any] | None = None) -> Any:
    return tree if type(tree) in LEAVES else Unpacker(borrow).unpack(tree)


def holds_tag(tree: Packed, tags: tuple[str, ...]) -> bool:
    if not isinstance(tree, list) or tree[0] in ("array", "scalar"):
        return False
    return tree[0] in tags or any(holds_tag(part, tags) for part in tree if type(part) is list)


def holds_opaque(tree: Packed) -> bool:
    return holds_tag(tree, ("opaque",))
