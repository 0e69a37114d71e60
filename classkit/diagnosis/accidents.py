"""Causes for an answer that does not return: exceptions and limits."""

import re

from classkit.calling import Outcome
from classkit.report import Cause

LIMITS = {
    "time": "It ran too long and was stopped. Look for a loop that never ends, or a long wait.",
    "memory": "It ran out of memory. Look for something huge, or a list that grows for ever.",
    "crash": "It ended or crashed Python. An answer must finish with `return`.",
}
# Each is tried in turn against "ExceptionName: message".
ERRORS = [
    (
        r"^NotImplementedError",
        "not_implemented",
        "It reaches a `raise NotImplementedError`, or calls an answer that is not written yet.",
    ),
    (
        r"^NameError: name '(\w+)'",
        "undefined_name",
        "It uses `{0}`, which does not exist when the file is run afresh. Check the spelling, and "
        "whether it should be a parameter, or was made by a cell that is gone or failed.",
    ),
    (
        r"^UnboundLocalError.*'(\w+)'",
        "unassigned_variable",
        "It reads `{0}` before giving it a value. Is there a path that skips the assignment, such "
        "as a loop that runs no times?",
    ),
    (
        r"can be converted to Python scalars|truth value of an array",
        "scalar_only",
        "It treats an array as one number. `math` functions, `float()` and `if` take a single "
        "number; NumPy's functions and `np.where` work on every element.",
    ),
    (
        r"'(?:numpy\.)?(?:float|int)\d*' object (?:is not (?:iterable|subscript)|has no)|"
        r"object of type '(?:numpy\.)?float\d*' has no len|iteration over a 0-d",
        "array_only",
        "It loops over a single number, indexes it or asks for its size.",
    ),
    (
        r"^TypeError.*(?:positional arguments?|unexpected keyword)",
        "wrong_arguments",
        "A function gets the wrong number of arguments. Keep the stub's parameters, and check "
        "each call that you make.",
    ),
    (
        r"bitwise_xor|operand type\(s\) for \^",
        "caret_for_power",
        "It uses `^`, which is not a power in Python. Powers are written with `**`.",
    ),
    (
        r"^TypeError.*(?:SlogdetResult|operand type.*'tuple'|'tuple' and)",
        "uses_tuple",
        "It calculates with a tuple. A function that returns several values gives one: pick the "
        "value that you need.",
    ),
    (
        r"'NoneType' object|and 'NoneType'|'NoneType' and",
        "uses_none",
        "It computes with `None`. A helper without `return`, or a method that works in place such "
        "as `append` or `sort`, gives `None`.",
    ),
    (
        r"could not (?:be )?broadcast|mismatch in its core|not aligned|reshape array",
        "shape_clash",
        "It combines arrays whose shapes do not fit. Write down each shape; look for a missing "
        "transpose, a wrong axis, `*` in place of `@`, or a size that is fixed in the code.",
    ),
    (
        r"^(?:IndexError|AxisError).*(?:out of (?:bounds|range)|too many indices)",
        "index_out_of_range",
        "It uses an index that does not exist. Check each index, and where each loop stops.",
    ),
    (
        r"Cannot cast ufunc",
        "integer_array",
        "It stores fractions in an array of integers. Start from an array of floats.",
    ),
    (
        r"^OverflowError|math domain error|expected a positive input",
        "overflow",
        "A `math` function gets a number that it cannot handle: a huge exponent, or the root or "
        "logarithm of a number that is too small.",
    ),
    (r"^ZeroDivisionError", "division_by_zero", "It divides by zero."),
    (r"^RecursionError", "endless_recursion", "It calls itself without end."),
    (r"^SystemExit", "exits", "It calls `exit()`. An answer must finish with `return`."),
    (
        r"^(?:EOFError|StdinNotImplementedError|BdbQuit)",
        "waits_for_input",
        "It waits for the keyboard. Nobody types during grading: use the parameters.",
    ),
    (
        r"^ModuleNotFoundError: No module named '([\w.]+)'",
        "missing_library",
        "It imports `{0}`, which is not one of the course's libraries.",
    ),
]


def accident(outcome: Outcome) -> Cause:
    if outcome.limit:
        name = "crash" if outcome.limit == "crash" else f"{outcome.limit}_limit"
        return Cause(name, LIMITS[outcome.limit])
    for pattern, name, hint in ERRORS:
        if found := re.search(pattern, outcome.error_text):
            return Cause(name, hint.format(*found.groups()))
    return Cause("exception", f"It raises `{outcome.error_text}`. The example shows where.")
