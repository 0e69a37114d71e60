"""What a check may lend to student code, and what that code may then do with it.

A lent object stays in the trusted worker, so no path may lead from it to anything else there.
"""

import sys
from collections.abc import Iterator, Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

from classkit.plain import Packed

TEXT_ABOUT_A_FUNCTION = ("__name__", "__qualname__", "__module__", "__doc__")
# These are of use only where the checks run.
NOT_IN_THE_SANDBOX = ("autograder", "pytest", "_pytest", "unittest")


def _is_library(module: object) -> bool:
    root = str(module).partition(".")[0]
    file = str(getattr(sys.modules.get(root), "__file__", ""))
    return root in sys.stdlib_module_names or root == "classkit" or f"-packages/{root}" in file


def is_the_courses(kind: type) -> bool:
    root = str(kind.__module__).partition(".")[0]
    return kind is SimpleNamespace or not (_is_library(root) or root in NOT_IN_THE_SANDBOX)


def by_name(value: Any) -> Packed | None:
    """A library's module, function or class. The other side has its own."""
    if isinstance(value, ModuleType):
        module, path = value.__name__, []
    else:
        # Older NumPy's ufuncs do not name their module.
        module = getattr(value, "__module__", None) or type(value).__module__
        path = str(getattr(value, "__qualname__", getattr(value, "__name__", ""))).split(".")
    found: Any = sys.modules.get(module)
    for name in path:
        found = getattr(found, name, None)
    is_shared = _is_library(module) and module.partition(".")[0] not in NOT_IN_THE_SANDBOX
    return ["named", module, *path] if found is value and is_shared else None


def refuse_unless_lendable(value: Any) -> None:
    if not (callable(value) or isinstance(value, Iterator) or is_the_courses(type(value))):
        raise TypeError(
            f"A {type(value).__name__} cannot be passed to an answer. Pass data, a function, an "
            "iterator or an object of a class of your own; or let the notebook make this one."
        )


def refuse_unless_allowed(value: Any, operation: str, args: Sequence[Any]) -> None:
    own = [kind for kind in type(value).__mro__ if is_the_courses(kind)]

    def is_own(name: str) -> bool:
        """Defined by the course, and not inherited from a library."""
        holder = next((kind for kind in type(value).__mro__ if name in vars(kind)), None)
        return holder in own

    if operation in ("getattr", "setattr"):
        name = args[0] if type(args[0]) is str else "_"
        if operation == "getattr" and name in TEXT_ABOUT_A_FUNCTION:
            return
        # A field's default is an attribute of its class as well.
        has_default = is_own(name) and name in getattr(value, "__dict__", ())
        is_field = bool(own) and (has_default or not hasattr(type(value), name))
        if name.startswith("_") or not (is_field or (operation == "getattr" and is_own(name))):
            raise AttributeError(name)
    elif operation in ("iter", "next") and isinstance(value, Iterator):
        return
    elif operation not in ("call", "instancecheck") and not is_own(f"__{operation}__"):
        raise TypeError(f"{type(value).__name__} does not allow this.")
