"""Typeset a derivation as it was understood. MathML needs no script, and can be spoken."""

import ast
import functools
import html

from classkit.formula import FormulaError, parse
from classkit.notation import GREEK, INDEXED

SUM, PRODUCT, POWER, ATOM = range(4)


@functools.lru_cache(maxsize=512)
def as_mathml(formula: str) -> str | None:
    """A <math> element, or None if the formula cannot be read."""
    try:
        return f'<math displaystyle="true">{_inside(parse(formula), SUM)}</math>'
    except FormulaError:
        return None


def _inside(node: ast.expr, least: int) -> str:
    """The node, in brackets if it binds less tightly than its place needs."""
    markup, binding = _markup(node)
    return f"<mrow>{markup}</mrow>" if binding >= least else _bracketed(markup)


def _bracketed(markup: str) -> str:
    return f"<mrow><mo>(</mo>{markup}<mo>)</mo></mrow>"


def _markup(node: ast.expr) -> tuple[str, int]:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return f"{_inside(left, SUM)}<mo>+</mo>{_inside(right, PRODUCT)}", SUM
        case ast.BinOp(left, ast.Sub(), right):
            return f"{_inside(left, SUM)}<mo>−</mo>{_inside(right, PRODUCT)}", SUM
        case ast.BinOp(left, ast.Mult(), right):
            signed = isinstance(left, ast.UnaryOp)
            factors = _inside(left, SUM if signed else PRODUCT), _inside(right, PRODUCT)
            return "<mo>⋅</mo>".join(factors), SUM if signed else PRODUCT
        case ast.BinOp(left, ast.Div(), right):
            return f"<mfrac>{_inside(left, SUM)}{_inside(right, SUM)}</mfrac>", POWER
        case ast.BinOp(left, _, right):
            return f"<msup>{_inside(left, ATOM)}{_inside(right, SUM)}</msup>", POWER
        case ast.UnaryOp(sign, operand):
            symbol = "−" if isinstance(sign, ast.USub) else "+"
            return f"<mo>{symbol}</mo>{_inside(operand, PRODUCT)}", SUM
        case ast.Call(ast.Name("sqrt"), [argument]):
            return f"<msqrt>{_inside(argument, SUM)}</msqrt>", ATOM
        case ast.Call(ast.Name("abs"), [argument]):
            return f"<mo>|</mo>{_inside(argument, SUM)}<mo>|</mo>", ATOM
        case ast.Call(ast.Name(name), [argument]):
            return f"<mi>{name}</mi>{_bracketed(_markup(argument)[0])}", POWER
        case ast.Name(name):
            return _symbol(name), ATOM
    return f"<mn>{html.escape(ast.unparse(node))}</mn>", ATOM


def _symbol(name: str) -> str:
    indexed = INDEXED.fullmatch(name)
    if indexed is None:
        return f"<mi>{html.escape(GREEK.get(name, name))}</mi>"
    return f"<msub>{_symbol(indexed[1])}<mtext>{indexed[2] or indexed[3]}</mtext></msub>"
