"""A handle stands for an object on the other side of the boundary, and forwards what is done to it.

An object could agree with everything, so it is never asked how it compares with a value from this
side. That is worked out here, on copies. `Link.are_equal` has the rule for two of its own class.
"""

import copy
import functools
import importlib
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from autograder.sandbox.classes import Lineage, known_class
from classkit.compare import Remote, as_data
from classkit.plain import Opaque

if TYPE_CHECKING:
    from autograder.sandbox.link import Link

BINARY = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow")
BINARY += ("and", "or", "xor", "lshift", "rshift")  # type: ignore[assignment]
OPERATORS = ("getitem", "setitem", "delitem", "contains", "neg", "pos", "abs", "invert", "index")
BUILTINS = (len, iter, next, reversed, repr, str, format, int, float, complex, round, dir)


def _state(value: Any) -> dict[str, Any]:
    slots = (name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ()))
    own = {name: getattr(value, name, None) for name in slots if not name.startswith("__")}
    return own | getattr(value, "__dict__", {})


def _reflected(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda value, other: function(other, value)


def _as_truth(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], bool]:
    return lambda value, other: bool(function(value, other))


# What a handle forwards if its object's class has it: each as `__NAME__`.
SPECIAL: dict[str, Callable[..., Any]] = {
    "call": lambda function, /, *args, **kwargs: function(*args, **kwargs),
    "instancecheck": _reflected(isinstance),
    "subclasscheck": _reflected(issubclass),
    "enter": lambda manager: manager.__enter__(),
    "exit": lambda manager, error: manager.__exit__(error and type(error), error, None),
    **{function.__name__: function for function in BUILTINS},
    **{name: getattr(operator, f"__{name}__") for name in (*OPERATORS, *BINARY)},
    **{f"i{name}": getattr(operator, f"__i{name}__") for name in BINARY},
    **{f"r{name}": _reflected(getattr(operator, f"__{name}__")) for name in BINARY},
}
ORDER = ("lt", "le", "gt", "ge")
OPERATIONS: dict[str, Callable[..., Any]] = {
    **SPECIAL,
    **{function.__name__: function for function in (getattr, setattr, delattr)},
    "value": lambda value: value,
    "state": _state,
    "type": type,
    "id": id,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    **{name: _as_truth(getattr(operator, name)) for name in ("eq", *ORDER)},
    "import": lambda _, module: importlib.import_module(module),
}
# Of the names with two underscores, only these may be asked for. Libraries probe for others,
# such as `__array_interface__`, and trust the reply.
ASKED_FOR = {
    f"__{name}__"
    for names in (
        "name qualname module doc dict slots wrapped bases mro init func self",
        "code defaults kwdefaults annotations closure dataclass_fields",
        "eq ne lt le gt ge bool hash",
    )
    for name in names.split()
}


class Address(NamedTuple):
    """Where a handle's object lives, and what is known of it without asking."""

    link: "Link"
    target: str | int
    # How the check came by it. See `guide`.
    label: str
    lineage: Lineage
    # The special methods that its class has, without their underscores.
    abilities: frozenset[str]


@functools.lru_cache(maxsize=1024)
def abilities_of(kind: type) -> frozenset[str]:
    has = {
        name for name in (*SPECIAL, "array") if any(f"__{name}__" in vars(k) for k in kind.__mro__)
    }
    return frozenset(has | {"eq"} if kind.__eq__ is not object.__eq__ else has)  # type: ignore[comparison-overlap]


def is_handle(value: Any) -> bool:
    """Not `isinstance`, which would believe an object's own `__class__`."""
    return issubclass(type(value), Handle)


def address_of(handle: "Handle") -> Address:
    address: Address = object.__getattribute__(handle, "address")
    return address


def forward(handle: "Handle", operation: str, /, *args: Any, **kwargs: Any) -> Any:
    link, target, label, *_ = address_of(handle)
    return link.request(target, label, operation, args, kwargs)


class Handle(Remote):
    __slots__ = ("__weakref__", "address")

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__":
            known = (known_class(*each) for each in address_of(self).lineage)
            return next(filter(None, known), type(self))
        if name.startswith("__") and name not in ASKED_FOR:
            return object.__getattribute__(self, name)
        return forward(self, "getattr", name)

    def __setattr__(self, name: str, value: Any) -> None:
        forward(self, "setattr", name, value)

    def __delattr__(self, name: str) -> None:
        forward(self, "delattr", name)

    def __copy__(self) -> Any:
        return forward(self, "copy")

    def __deepcopy__(self, _: Any) -> Any:
        return forward(self, "deepcopy")

    def __as_data__(self) -> Any:
        link, target, *_ = address_of(self)
        return link.copy_of(target)

    def __outline__(self) -> Any:
        return as_data(forward(self, "outline"))

    def __eq__(self, other: object) -> Any:
        address = address_of(self)
        if self is other or "eq" not in address.abilities:
            return self is other
        if not isinstance(data := as_data(self), Opaque):
            return data == as_data(other)
        return _is_alike(self, other) and address.link.are_equal(self, other)

    def __ne__(self, other: object) -> Any:
        equal = self == other
        return not equal if isinstance(equal, bool) else ~equal

    def __hash__(self) -> int:
        if "eq" not in (address := address_of(self)).abilities:
            return hash(address.target)
        return hash(address.lineage if isinstance(data := as_data(self), Opaque) else data)

    def __bool__(self) -> bool:
        abilities = address_of(self).abilities
        if "len" in abilities:
            return bool(forward(self, "len"))
        return bool(as_data(self)) if "float" in abilities else True

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


def _is_alike(handle: Handle, other: Any) -> bool:
    return is_handle(other) and address_of(other).lineage == address_of(handle).lineage


def have_same_state(one: Handle, other: Handle) -> bool:
    """Whether two objects' attributes are equal. An array's `==` gives an array."""
    first, second = forward(one, "state"), forward(other, "state")
    if type(first) is not dict or type(second) is not dict or first.keys() != second.keys():
        return False
    results = (first[name] == second[name] for name in first)
    return all(result if isinstance(result, bool) else result.all(axis=None) for result in results)


def _forwarder(operation: str) -> Callable[..., Any]:
    return lambda handle, /, *args, **kwargs: forward(handle, operation, *args, **kwargs)


def _comparer(name: str) -> Callable[[Any, Any], Any]:
    def compare(handle: Handle, other: Any) -> Any:
        if isinstance(data := as_data(handle), Opaque) and _is_alike(handle, other):
            return forward(handle, name, other) is True
        return getattr(operator, name)(data, as_data(other))

    return compare


def _as_array(handle: Handle, dtype: Any = None, copy: Any = None) -> Any:
    import numpy as np

    return np.asarray(as_data(handle), dtype)


@functools.lru_cache(maxsize=1024)
def _handle_class(name: str, abilities: frozenset[str]) -> type:
    """Only with the object's own abilities, so that `callable` and the ABCs tell the truth."""
    body = {f"__{each}__": _forwarder(each) for each in abilities & SPECIAL.keys()}
    body |= {f"__{each}__": _comparer(each) for each in ORDER}
    if "array" in abilities:
        body["__array__"] = _as_array
    if "exit" in abilities:
        body["__exit__"] = lambda handle, kind, error, _: forward(handle, "exit", error)
    return type(name, (Handle,), {"__slots__": (), **body})


def new_handle(address: Address) -> Handle:
    name = address.lineage[0][1] if address.lineage else "object"
    handle: Handle = object.__new__(_handle_class(name, address.abilities))
    set_address(handle, address)
    return handle


def set_address(handle: Handle, address: Address) -> None:
    object.__setattr__(handle, "address", address)
