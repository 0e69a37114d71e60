"""Edits that add something to an expression: one more or less, a term, a factor, a function."""

import ast
from collections.abc import Iterator
from typing import Any

from classkit.repair.names import LIBRARY_ALIASES, NamesInScope
from classkit.repair.source import Edit, EditableCode
from classkit.repair.swaps import name_called

VALUES = (ast.Name, ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Attribute, ast.ListComp)
# Each is a cost, a slip and a template.
FOR_NUMBERS = [
    (2.5, "sign", "-$0"),
    (3, "missing_term", "$0 / 2"),
    (3, "missing_term", "2 * $0"),
    (3.5, "missing_term", "1 - $0"),
    (3.5, "missing_term", "1 + $0"),
    (4, "missing_term", "1 / $0"),
    (3, "missing_step", "np.log($0)"),
    (3.5, "missing_step", "np.exp($0)"),
    (3.5, "missing_step", "np.sqrt($0)"),
    (3.5, "missing_step", "$0 ** 2"),
    (4, "missing_step", "abs($0)"),
    (3.5, "missing_step", "np.sum($0)"),
    (3.5, "missing_step", "np.mean($0)"),
    (4.5, "missing_step", "np.sum($0, axis=0)"),
    (4.5, "missing_step", "np.sum($0, axis=1)"),
    (4.5, "missing_step", "np.diag($0)"),
    (5, "missing_step", "np.linalg.inv($0)"),
    (3.5, "axis", "$0.T"),
    (4.5, "axis", "$0[:, None]"),
    (5, "type", "np.atleast_2d($0)"),
    (5, "type", "np.asarray($0, dtype=float)"),
]
FOR_RESULTS = [
    (3, "order", "$0[::-1]"),
    (3.5, "selection", "$0[1:]"),
    (3.5, "selection", "$0[:-1]"),
    (4, "selection", "$0[0]"),
    (4, "selection", "$0[-1]"),
]
FOR_NUMERIC_RESULTS = [
    (3.5, "selection", "$0[:, 1:]"),
    (5.25, "scale", "$0 / np.sum($0)"),
    (5.25, "scale", "$0 / np.sum($0, axis=1, keepdims=True)"),
]
FOR_PLAIN_VALUES = [
    (3, "type", "list($0)"),
    (4, "type", "[$0]"),
    (4.5, "type", "tuple($0)"),
    (4.5, "missing_step", "len($0)"),
    (4.5, "missing_step", "sorted($0)"),
    (5, "type", "int($0)"),
    (5, "type", "str($0)"),
    (5, "sign", "-$0"),
    (5, "missing_step", "abs($0)"),
]
FOR_LOOPS = [
    (2.5, "type", "range($0)"),
    (2.5, "type", "range(len($0))"),
    (3, "type", "enumerate($0)"),
    (3, "in_place", "list($0)"),
    (3, "order", "sorted($0)"),
    (3, "order", "reversed($0)"),
    (3.5, "selection", "$0[1:]"),
    (3.5, "selection", "$0[:-1]"),
]


def additions(
    source: EditableCode, names: NamesInScope, node: Any, numeric: bool
) -> Iterator[Edit]:
    parent = source.parents[node]
    if getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp):
        yield source.rewrite(3, "condition", node, "not $0")
        for name in names.sized if not numeric else ():
            yield source.rewrite(3.5, "empty_input", node, f"len({name}) == 0 or $0")
    if not _is_a_value(node, parent):
        return
    depth = _depth(source, node)
    is_result = depth == 0 and not isinstance(parent, ast.AugAssign)
    if getattr(parent, "iter", None) is node:
        yield from (source.rewrite(cost, slip, node, text) for cost, slip, text in FOR_LOOPS)
        yield from _other_loops(source, names, node)
        return
    is_count = is_a_count(node, parent)
    for text in ("$0 + 1", "$0 - 1"):
        cost = 2 if is_count else 2.5 + depth + 2 * numeric
        yield source.rewrite(cost, "off_by_one", node, text)
    tables = (FOR_NUMBERS if numeric else FOR_PLAIN_VALUES) if not is_count else []
    tables = tables + (FOR_RESULTS + FOR_NUMERIC_RESULTS * numeric) * is_result
    yield from (source.rewrite(cost + depth, slip, node, text) for cost, slip, text in tables)
    known = names.at(node)
    if isinstance(node, ast.Call) and name_called(node) in ("slogdet", "lstsq", "eig", "where"):
        yield from (source.rewrite(2, "selection", node, f"$0[{at}]") for at in (0, 1))
    if isinstance(node, ast.Call) and node.args and name_called(node) not in ("len", "range"):
        for name in names.unused.intersection(known):
            yield source.add_argument(2, "arguments", node, f", {name}")
        for name in names.parameters[-1:]:
            yield source.add_argument(4, "arguments", node, f", {name}")
    for name in names.sized:
        yield source.rewrite(4 + depth + numeric, "selection", node, f"{name}[$0]")
        if not isinstance(node, ast.Name) or is_result:
            yield source.rewrite(3.5 + depth + 2 * numeric, "value", node, f"len({name})")
    if not isinstance(node, ast.Name):
        for name in [*known, "0"]:
            cost = 4 + depth + numeric + names.cost_of(name)
            yield source.rewrite(cost, "value", node, name)
    if numeric and not is_count:
        yield from _terms(source, names, node, depth)


def _is_a_value(node: Any, parent: Any) -> bool:
    """As against a function, a library, a target, or a call that is made for its effect."""
    if not isinstance(node, VALUES) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return False
    is_library = (
        isinstance(parent, ast.Attribute)
        and getattr(getattr(node, "value", node), "id", "") in LIBRARY_ALIASES
    )
    return not (is_library or getattr(parent, "func", None) is node or type(parent) is ast.Expr)


def _depth(source: EditableCode, node: Any) -> float:
    """The extra cost of an edit here. Slips are likelier in a whole value than deep inside one."""
    parent = source.parents[node]
    if isinstance(parent, ast.Tuple):
        parent = source.parents[parent]
    if isinstance(parent, (ast.Return, ast.Assign, ast.AugAssign, ast.ListComp)):
        return 0
    is_term = isinstance(parent, ast.BinOp) and isinstance(parent.op, (ast.Add, ast.Sub))
    return (0.75 if is_term or isinstance(parent, ast.Call) else 1.25) + 0.5 * (
        isinstance(node, ast.Name)
    )


def is_a_count(node: Any, parent: Any) -> bool:
    """Whether it is a position or a number of passes."""
    if isinstance(parent, ast.Call):
        name = name_called(parent)
        return name in ("range", "arange") or (name == "linspace" and node in parent.args[2:])
    return isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node


def _other_loops(source: EditableCode, names: NamesInScope, node: Any) -> Iterator[Edit]:
    for name in names.sized:
        for text in (name, f"range(len({name}))"):
            yield source.rewrite(3, "loop_range", node, text)
    match node:
        case ast.Call(ast.Name("range"), [stop]):
            yield source.rewrite(3, "off_by_one", node, "range(1, $0)", stop)
            yield source.rewrite(3, "off_by_one", node, "range(1, $0 + 1)", stop)
            for name in names.at(node):
                yield source.rewrite(4.5, "loop_range", node, f"range({name} + 1, $0)", stop)


def _terms(source: EditableCode, names: NamesInScope, node: Any, depth: float) -> Iterator[Edit]:
    for at, name in enumerate(names.sized[:2]):
        yield source.rewrite(2.5 + depth + 2 * at, "missing_term", node, f"$0 / len({name})")
        yield source.rewrite(3.5 + depth + 2 * at, "missing_term", node, f"$0 * len({name})")
        if isinstance(node, ast.Call) and len(node.args) == 1 and not depth:
            yield source.rewrite(4 + at, "function", node, f"$0 / len({name})", *node.args)
    for name in names.at(node):
        cost = 5 + depth + 1.5 * names.cost_of(name) - (name in names.parameters) / 2
        for sign in "*/+-":
            yield source.rewrite(cost, "missing_term", node, f"$0 {sign} {name}")
        if name in names.unused:
            yield source.rewrite(cost + 1, "missing_term", node, f"$0 + np.log({name})")
