"""Classes cannot cross the boundary, so each is known by the names of its ancestors."""

import contextlib
import functools
import sys
import types
from typing import Any

from classkit.plain import Packed, pack, unpack

# The module and the name of a class, then of each of its bases.
Lineage = tuple[tuple[str, str], ...]
MOST_ANCESTORS = 16
MAX_ERROR_BYTES = 100_000
# `builtins` has no name for a function's class, or a generator's.
UNNAMED = {kind.__name__: kind for kind in vars(types).values() if isinstance(kind, type)}
# An exception that came from the other side has this attribute.
FROM_OTHER_SIDE = "_from_other_side"


def lineage_of(kind: type) -> Lineage:
    return tuple((str(each.__module__), each.__name__) for each in kind.__mro__[:-1])


def read_lineage(given: Any) -> Lineage:
    return _checked(tuple([(module[:200], name[:200]) for module, name in given[:MOST_ANCESTORS]]))


@functools.lru_cache(maxsize=1024)
def _checked(names: Lineage) -> Lineage:
    if not all(type(part) is str and part.isprintable() for pair in names for part in pair):
        raise TypeError
    return names


def known_class(module: str, name: str) -> type | None:
    """The class of that name in a library that is loaded here. Nothing is imported for it."""
    if module == "__main__" or module not in sys.modules:
        return None
    found = vars(sys.modules[module]).get(name) or (module == "builtins" and UNNAMED.get(name))
    return found if isinstance(found, type) else None


def _known_error(module: str, name: str) -> type | None:
    found = known_class(module, name)
    return found if found and (issubclass(found, Exception) or found is SystemExit) else None


@functools.lru_cache(maxsize=4096)
def error_class(lineage: Lineage) -> type:
    """The exception's own class if it is known here, else one with its name and known bases."""
    if not lineage or lineage[0] == ("builtins", "BaseException"):
        return Exception
    if found := _known_error(*lineage[0]):
        return found
    bases = [error_class(lineage[1:]), *filter(None, (_known_error(*each) for each in lineage))]
    body = {"__str__": lambda error: vars(error).get("_text", ""), "_lineage": lineage}
    with contextlib.suppress(TypeError):
        return type(lineage[0][1], tuple(dict.fromkeys(bases)), body)
    return type(lineage[0][1], (bases[0],), body)


def pack_error(error: BaseException) -> Packed:
    public = {name: value for name, value in vars(error).items() if not name.startswith("_")}
    lineage = getattr(type(error), "_lineage", None) or lineage_of(type(error))
    text = str(error)[: MAX_ERROR_BYTES // 10]
    details = (pack(part, MAX_ERROR_BYTES) for part in (text, error.args, public))
    return ["tuple", _packed(lineage), *details]


@functools.lru_cache(maxsize=256)
def _packed(lineage: Lineage) -> Packed:
    return pack(lineage, MAX_ERROR_BYTES)


def unpack_error(tree: Packed, message: str) -> BaseException:
    error: BaseException
    try:
        lineage, text, arguments, attributes = unpack(tree)
        kind: Any = error_class(read_lineage(lineage))
        arguments = arguments if type(arguments) is tuple else (text,)
        # A library's constructor is not run on what the other side says.
        error = kind(*arguments) if kind.__module__ == "builtins" else kind.__new__(kind)
        error.args = arguments
        if type(attributes) is dict:
            vars(error).update({k: v for k, v in attributes.items() if k[0] != "_"})
        vars(error)["_text"] = str(text)
    except Exception:
        error = Exception(message)
    vars(error)[FROM_OTHER_SIDE] = True
    return error
