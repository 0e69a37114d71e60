"""What a function of the solution's depends on, other than its arguments."""

import numbers
import re
from collections.abc import Collection

import numpy as np

from autograder.course.reference import Reference
from autograder.grading.independence import imports_any, reaches_outside
from autograder.sandbox.shared_state import GLOBAL_GENERATORS
from classkit.compare import is_a
from classkit.reading.program import closure
from classkit.reading.usage import changes, variables_read

# No use changes one of these unless the code shows it.
DATA = (
    numbers.Number,
    str,
    bytes,
    tuple,
    list,
    dict,
    set,
    frozenset,
    range,
    np.ndarray,
    re.Pattern,
)


def state_of(name: str, reference: Reference, given_modules: Collection[str]) -> set[str]:
    """The variables that may differ from one call to the next. Empty for a pure function.

    Whatever lies outside the notebook, such as a file, counts as the global generators.
    """
    statements, values = reference.program.statements, vars(reference.notebook)
    code = [
        each
        for each in statements
        if each.kind != "other" or any(callable(values.get(n)) for n in each.binds)
    ]
    behind = closure({name}, code)[1]
    own = {n for each in statements if each.kind != "import" for n in each.binds}

    def varies(variable: str) -> bool:
        value = values.get(variable)
        is_data = (
            value is None or isinstance(value, DATA) or is_a(value, "pandas", "DataFrame", "Series")
        )
        is_answer = variable in reference.solution.assignment.points
        return is_answer or not is_data or sum(changes(variable, s) for s in statements) > 1

    defined = (n for each in statements if each.kind == "definition" for n in each.binds)
    variables = own - {each for each in defined if callable(values.get(each))}
    state = set(filter(varies, variables & set().union(*map(variables_read, behind))))
    is_open = any(reaches_outside(each) or imports_any(each, given_modules) for each in behind)
    return state | {GLOBAL_GENERATORS} if is_open else state
