"""The commonest changes to code. The search undoes slips with them, and `verify` makes slips."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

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


def altered(node: Any, **fields: Any) -> Any:
    """A copy of the node, with these fields."""
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def name_called(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def with_function(call: ast.Call, name: str) -> Any:
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    return altered(call, func=altered(call.func, **{field: name}))


def other_operators(node: ast.AST, table: dict[type, list[type]]) -> Iterator[tuple[str, ast.AST]]:
    match node:
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator) | ast.BoolOp(op=operator):
            slip = "condition" if isinstance(node, ast.BoolOp) else "operator"
            yield from (
                (slip, altered(node, op=other())) for other in table.get(type(operator), ())
            )
        case ast.Compare(ops=ops):
            for at, comparison in enumerate(ops):
                for other in table.get(type(comparison), ()):
                    yield "comparison", altered(node, ops=[*ops[:at], other(), *ops[at + 1 :]])


def swaps(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """What could stand in the node's place, each with the kind of slip that it would undo."""
    yield from other_operators(node, OPERATORS)
    match node:
        case ast.BinOp(left, _, right):
            yield from (("extra_term", left), ("extra_term", right))
        case ast.UnaryOp(operator, operand):
            yield "condition" if isinstance(operator, ast.Not) else "sign", operand
        case ast.Attribute(operand, "T"):
            yield "axis", operand
        case ast.Constant(bool(flag)):
            yield "constant", ast.Constant(not flag)
        case ast.Constant(int(number) | float(number)):
            yield from (("constant", ast.Constant(number + step)) for step in (1, -1))
        case ast.Call():
            yield from _other_calls(node)
    if isinstance(node, (ast.AugAssign, ast.Break, ast.Continue)):
        yield "extra_statement", ast.Pass()


def _other_calls(call: ast.Call) -> Iterator[tuple[str, ast.AST]]:
    name = name_called(call)
    if name in OTHER:
        yield "function", with_function(call, OTHER[name])
    if name in DROPPABLE:
        yield "function", call.args[0] if call.args else getattr(call.func, "value", call)
    if any(keyword.arg == "axis" for keyword in call.keywords):
        yield (
            "axis",
            altered(call, keywords=[each for each in call.keywords if each.arg != "axis"]),
        )
