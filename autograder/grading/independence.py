"""Tell from a statement's code whether one answer could have side effects on another.

In doubt the answer is yes, which costs only time: the questions are then graded together.
"""

import functools
import marshal
from collections.abc import Collection
from dis import opmap
from enum import IntEnum

from autograder.grading.fingerprint import libraries_imported
from classkit.facts import RANDOM, nested
from classkit.reading.statements import Statement
from classkit.reading.usage import FILE_READERS, FILE_WRITERS

# They change the interpreter or a library, or reach names that the code does not spell out.
FAR_REACHING = {
    *("setattr", "delattr", "globals", "locals", "vars", "exec", "eval", "__dict__", "__import__"),
    *("__globals__", "__defaults__", "sys", "builtins", "importlib", "threading", "signal", "gc"),
    *("seterr", "seterrcall", "simplefilter", "filterwarnings", "set_printoptions", "set_option"),
    *("getcontext", "setcontext"),
}
# They read or change what lies outside the code: generators, files, the clock.
OUTSIDE = {
    *RANDOM,
    *("seed", "rand", "rvs", "sample", "choice"),
    *FILE_READERS,
    *FILE_WRITERS,
    *("os", "Path", "time", "input", "plt"),
}
REBINDING = {opmap["STORE_GLOBAL"], opmap["DELETE_GLOBAL"]}
SETTING = {opmap["STORE_ATTR"], opmap["DELETE_ATTR"]}
# At the top level, these make an object that lives on between calls, such as a default argument.
BUILDING = {
    code
    for name, code in opmap.items()
    if name.startswith(("BUILD_", "CALL", "LOAD_BUILD")) and name != "BUILD_TUPLE"
}


class SideEffects(IntEnum):
    NONE = 0
    # Only answers that use this statement, or others like it, are affected.
    SHARED = 1
    ANYWHERE = 2


def imports_any(statement: Statement, modules: Collection[str]) -> bool:
    """A module of the assignment's own may keep something from one call to the next."""
    return bool(modules) and not libraries_imported(statement.text.encode()).isdisjoint(modules)


def _names_in(statement: Statement) -> frozenset[str]:
    # Under another name, what an import brings would go unnoticed.
    imported = statement.text * (statement.kind == "import")
    return statement.uses.union(imported.replace(",", " ").replace(".", " ").split())


def reaches_outside(statement: Statement) -> bool:
    return not _names_in(statement).isdisjoint(OUTSIDE | FAR_REACHING)


@functools.lru_cache(maxsize=1024)
def side_effects_of(statement: Statement) -> SideEffects:
    names = _names_in(statement)
    top, *inner = (set(part.co_code[::2]) for part in nested(marshal.loads(statement.code)))
    operations = top.union(*inner)
    sets_attributes = operations & SETTING and not statement.text.startswith("class ")
    if names & FAR_REACHING or operations & REBINDING or sets_attributes:
        return SideEffects.ANYWHERE
    lives_on = statement.kind == "other" or top & BUILDING
    return SideEffects.SHARED if lives_on or names & OUTSIDE else SideEffects.NONE
