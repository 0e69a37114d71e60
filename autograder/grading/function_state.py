"""What a function of the solution's depends on, other than its arguments."""

import numbers
import re
from typing import NamedTuple

import numpy as np

from autograder.course.reference import Reference
from autograder.grading.independence import imports_any, reaches_outside
from classkit.compare import is_a
from classkit.reading.program import closure
from classkit.reading.usage import names_changed, variables_read

CONTAINERS = (list, dict, set)
# No use changes one of these unless the code shows it.
DATA = (*CONTAINERS, numbers.Number, str, bytes, tuple, frozenset, range, np.ndarray, re.Pattern)


class State(NamedTuple):
    # The variables that it uses; those that may differ between two calls; those that it changes.
    used: frozenset[str] = frozenset()
    varying: frozenset[str] = frozenset()
    changed: frozenset[str] = frozenset()
    # Whether it has more than variables: files, the global generators, or a default such as `[]`.
    has_more: bool = False

    @property
    def is_pure(self) -> bool:
        return not (self.varying or self.has_more)


def state_of(name: str, reference: Reference) -> State:
    statements, values = reference.program.statements, vars(reference.notebook)
    if not callable(values.get(name)):
        return State()
    code = [
        each
        for each in statements
        if each.kind != "other" or any(callable(values.get(n)) for n in each.binds)
    ]
    behind = closure({name}, code)[1]
    named = {n for each in statements if each.kind == "import" for n in each.binds}
    named |= {
        n for each in code if each.kind != "other" for n in each.binds if callable(values.get(n))
    }
    own = set().union(*(each.binds for each in statements))
    changed = set().union(*map(names_changed, behind)) - named
    used = changed | own.intersection(n for each in behind for n in variables_read(each)) - named
    changed |= {each for each in used if not _is_data(values.get(each))}
    set_again = {
        each for each in used if sum(each in s.binds | names_changed(s) for s in statements) > 1
    }
    modules = reference.solution.given_modules
    functions = (values.get(n) for each in behind for n in each.binds)
    defaults = (value for each in functions for value in getattr(each, "__defaults__", None) or ())
    has_more = any(reaches_outside(each) or imports_any(each, modules) for each in behind)
    has_more |= any(isinstance(each, CONTAINERS) for each in defaults)
    return State(frozenset(used), frozenset(changed | set_again), frozenset(changed), has_more)


def _is_data(value: object) -> bool:
    return value is None or isinstance(value, DATA) or is_a(value, "pandas", "DataFrame", "Series")
