"""Run edited code beside the student's own, and stop it after a count of steps."""

import __future__

import ast
import copy
import functools
import re
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

import numpy as np

from classkit.calling import STATEMENT, Outcome, StepCount
from classkit.facts import names_in

CANDIDATE = "<candidate>"
MOST_CALLS = 500_000
# A value that doubles at each step would fill the memory long before the steps ran out.
STEPS_BETWEEN_LOOKS = 8
MAX_INTEGER_BYTES, MAX_VALUE_BYTES, MAX_RANGE = 8_000, 4_000_000, 1_000_000
# Given NaN or infinity, these print errors past any redirection, or never end.
UNSAFE_ON_NAN = {"lstsq", "svd", "eig", "eigh", "eigvals", "eigvalsh"}
NEEDS_GUARDS = re.compile(
    r"\*\*(?!\s*-?[\d.]+\b(?!\s*\*\*))|except\s*(:|BaseException)|while\b.*:\s*(pass|continue|\.\.\.)"
)


class OutOfSteps(BaseException):
    pass


OUT_OF_STEPS = OutOfSteps.__name__


def _power(base: Any, exponent: Any, *modulus: Any) -> Any:
    is_whole = type(base) is int and type(exponent) is int and not modulus
    if is_whole and (base.bit_length() - 1) * exponent > 8 * MAX_INTEGER_BYTES:
        raise OutOfSteps
    return pow(base, exponent, *modulus)


def _range(*limits: Any) -> range:
    if (numbers := range(*limits))[MAX_RANGE:]:
        raise OutOfSteps
    return numbers


class _Guards(ast.NodeTransformer):
    """One power can take for ever, and a bare `except` would swallow the order to stop."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow):
            return node
        power = ast.copy_location(ast.Name("__power__", ast.Load()), node)
        return ast.copy_location(ast.Call(power, [node.left, node.right], []), node)

    def visit_While(self, node: ast.While) -> ast.AST:
        """Python reports no steps of a loop that does nothing, but it does report a call."""
        step = ast.parse("(lambda: 0)()").body[0]
        node.body.insert(0, ast.increment_lineno(step, node.lineno - 1))
        return self.generic_visit(node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        if node.type is None or getattr(node.type, "id", "") == "BaseException":
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)
        return self.generic_visit(node)


@functools.lru_cache(maxsize=256)
def _compiled(code: str) -> tuple[CodeType, frozenset[str]]:
    guarded: Any = code
    if NEEDS_GUARDS.search(code):
        guarded = _Guards().visit(ast.parse(code))
    flags = __future__.annotations.compiler_flag
    compiled = compile(guarded, CANDIDATE, "exec", flags, dont_inherit=True)
    return compiled, names_in(compiled)


def scope_with_candidate(code: str, home: dict[str, Any]) -> dict[str, Any]:
    """A copy of the notebook's names, with the code's definitions. The notebook is left alone."""
    compiled, names = _compiled(code)
    scope = {"range": _range, "pow": _power, "__power__": _power} | home
    for name in names:
        if type(home.get(name)) in (list, dict, set, np.ndarray):
            scope[name] = copy.copy(home[name])
    exec(compiled, scope)
    return scope


def counting_steps(run: Callable[[], Outcome], home: dict[str, Any], most_steps: int) -> Outcome:
    """A step is one line of the student's own code. `run` catches whatever that code raises."""
    steps = calls = last = 0
    lines: set[int] = set()

    def on_line(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal steps, last
        if event == "line":
            steps += 1
            if frame.f_code.co_filename == CANDIDATE:
                lines.add(last := frame.f_lineno)
            if not steps % STEPS_BETWEEN_LOOKS and (steps > most_steps or _is_too_large(frame)):
                raise OutOfSteps
        return on_line

    def on_call(frame: FrameType, *_: Any) -> Any:
        nonlocal calls
        calls += 1
        if calls == MOST_CALLS or (frame.f_code.co_name in UNSAFE_ON_NAN and _holds_nan(frame)):
            raise OutOfSteps
        is_own = frame.f_code.co_filename.startswith((CANDIDATE, STATEMENT))
        return on_line if is_own or frame.f_globals is home else None

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        outcome = run()
    except OutOfSteps:
        outcome = Outcome(error=OUT_OF_STEPS)
    finally:
        sys.settrace(previous)
    outcome.step_count = StepCount(steps, calls, [*lines, last] if lines else [])
    return outcome


def _holds_nan(frame: FrameType) -> bool:
    arrays = (value for value in frame.f_locals.values() if type(value) is np.ndarray)
    return any(each.dtype.kind == "f" and not np.isfinite(each).all() for each in arrays)


def _is_too_large(frame: FrameType) -> bool:
    for value in frame.f_locals.values():
        kind = type(value)
        if kind is int:
            if value.bit_length() > 8 * MAX_INTEGER_BYTES:
                return True
        elif kind in (list, tuple, str, np.ndarray) and value.__sizeof__() > MAX_VALUE_BYTES:
            return True
    return False
