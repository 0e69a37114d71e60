"""Small automatic changes to a solution. The checks should notice each one."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

from classkit.formula import parse

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
TWINS = [("sum", "mean"), ("min", "max"), ("argmin", "argmax"), ("minimum", "maximum")]
TWINS += [("zeros", "ones"), ("zeros_like", "ones_like"), ("exp", "log"), ("any", "all")]
OTHER = dict(TWINS) | {second: first for first, second in TWINS}
DROPPABLE = ("abs", "sqrt", "log", "exp", "sorted", "copy")


def _but(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, operator, right):
            yield from (_but(node, op=other()) for other in OPERATORS.get(type(operator), ()))
            yield from (left, right)
        case ast.AugAssign(op=operator) | ast.BoolOp(op=operator):
            yield from (_but(node, op=other()) for other in OPERATORS.get(type(operator), ()))
        case ast.Compare(ops=[comparison]):
            yield from (_but(node, ops=[other()]) for other in OPERATORS.get(type(comparison), ()))
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Constant(bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Call():
            yield from _other_calls(node)
    if isinstance(node, (ast.AugAssign, ast.Break, ast.Continue)):
        yield ast.Pass()


def _other_calls(call: ast.Call) -> Iterator[ast.AST]:
    is_method = isinstance(call.func, ast.Attribute)
    name = getattr(call.func, "attr" if is_method else "id", "")
    if name in OTHER:
        yield _but(call, func=_but(call.func, **{"attr" if is_method else "id": OTHER[name]}))
    if name in DROPPABLE:
        yield call.args[0] if call.args else getattr(call.func, "value", call)
    if any(keyword.arg == "axis" for keyword in call.keywords):
        yield _but(call, keywords=[each for each in call.keywords if each.arg != "axis"])


def _mutated(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Each copy of the node with one change in it, and a name for the change."""
    for replacement in _replacements(node):
        yield f"{ast.unparse(node)} -> {ast.unparse(replacement)}", replacement
    for field, value in ast.iter_fields(node):
        if field in ("returns", "annotation"):
            continue
        for position, child in enumerate(value if isinstance(value, list) else [value]):
            for name, new in _mutated(child) if isinstance(child, ast.AST) else ():
                many = isinstance(value, list)
                changed = _but(
                    node,
                    **{field: [*value[:position], new, *value[position + 1 :]] if many else new},
                )
                # "1 -> 2" alone would not say which 1.
                if isinstance(getattr(child, "operand", child), ast.Constant) and not isinstance(
                    node, ast.stmt
                ):
                    name = f"{ast.unparse(node)} -> {ast.unparse(changed)}"
                yield name, changed


def mutants(name: str, source: str, formula: str) -> dict[str, str]:
    """The code of each mutant of one definition, by the name of its change."""
    found: dict[str, str] = {}
    tree = parse(formula) if formula else ast.parse(source).body[0]
    for change, mutant in _mutated(tree):
        code = f"{name} = {ast.unparse(mutant)!r}" if formula else ast.unparse(mutant)
        repeats = sum(known.partition(" #")[0] == change for known in found)
        if code not in found.values():
            found[f"{change} #{repeats + 1}" if repeats else change] = code
    return found
