"""Read a derivation and evaluate it in floats. Its text is never run as code."""

import ast
import functools
import sys
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from classkit.compare import Floats
from classkit.grammar import CONSTANTS, FUNCTIONS, Reader
from classkit.notation import FormulaError as FormulaError
from classkit.notation import unreadable, with_backslashes

MAX_LENGTH = 1000
MAX_DEPTH = 100
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
# Each is told of every evaluation. That is how the grader knows a formula from other text.
WATCHERS: list[Callable[[str, dict[str, Any]], None]] = []


def text_of(answer: object) -> str | None:
    """The text of a string, or of a SymPy expression or equation. None for anything else."""
    if isinstance(answer, str):
        return answer
    # Whoever made an expression has imported SymPy.
    if sympy := sys.modules.get("sympy"):
        if isinstance(answer, sympy.Equality):
            return f"{answer.lhs} = {answer.rhs}"
        if isinstance(answer, sympy.Expr):
            return str(sympy.sstr(answer))
    return None


def parse(text: str, symbols: Collection[str] = ()) -> ast.expr:
    """The formula's tree, which holds only numbers, names, arithmetic and the allowed functions.

    Without the question's `symbols`, a word such as `ax` stays one name.
    """
    return _parse(text, tuple(symbols))


@functools.lru_cache(maxsize=4096)
def _parse(text: str, symbols: tuple[str, ...]) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise unreadable(f"The formula is longer than {MAX_LENGTH} characters. Simplify it.")
    too_deep = unreadable("The formula is nested too deeply. Simplify it.")
    try:
        tree = Reader(text, symbols).whole()
    except RecursionError:
        raise too_deep from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return tree
    raise too_deep


_written_out = functools.lru_cache(maxsize=512)(ast.unparse)


def as_read(text: str, symbols: Collection[str]) -> str:
    """The formula with every product and bracket written out. As typed, if it cannot be read."""
    try:
        return _written_out(parse(text, symbols))
    except FormulaError:
        return with_backslashes(text, symbols)


def evaluate(formula: object, /, **symbols: Any) -> Floats:
    """The formula's value at each point. Each symbol is a number or an array of them."""
    if (text := text_of(formula)) is None:
        raise unreadable("A derivation is a string: put the formula between quotes.")
    values = {name: np.asarray(value, dtype=float) for name, value in symbols.items()}
    for watcher in WATCHERS:
        watcher(text, values)
    with np.errstate(all="ignore"):
        result = _value(parse(text, symbols), {**CONSTANTS, **values}, symbols)
    return np.broadcast_to(result, np.broadcast_shapes(*(v.shape for v in values.values())))


def _value(node: ast.expr, values: dict[str, Any], symbols: Collection[str]) -> Any:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return float(number)
        case ast.BinOp(left, operator, right):
            operands = _value(left, values, symbols), _value(right, values, symbols)
            return OPERATORS[type(operator)](*operands)
        case ast.UnaryOp(sign, operand):
            return OPERATORS[type(sign)](_value(operand, values, symbols))
        case ast.Call(ast.Name(name), [argument]):
            return FUNCTIONS[name](_value(argument, values, symbols))
        case ast.Name(name) if name in values:
            return values[name]
    raise FormulaError(
        "unknown_symbol",
        f"`{ast.unparse(node)}` is not one of this question's symbols. "
        f"Write the answer in {', '.join(symbols)} alone.",
    )
