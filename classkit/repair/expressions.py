"""Edits that change what an expression already holds."""

import ast
import difflib
import functools
import itertools
from collections.abc import Iterator
from typing import Any

from classkit.repair.additions import is_a_count
from classkit.repair.names import LIBRARY_ALIASES, NamesInScope
from classkit.repair.source import Edit, EditableCode, Splice, precedence
from classkit.repair.swaps import altered, name_called, other_operators, swaps, with_function

RARER_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Mult],
    ast.Sub: [ast.Div],
    ast.Mult: [ast.MatMult, ast.Add, ast.Pow],
    ast.Div: [ast.Sub, ast.Mod],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Lt: [ast.GtE, ast.NotEq],
    ast.LtE: [ast.Gt, ast.Eq],
    ast.Gt: [ast.LtE, ast.NotEq],
    ast.GtE: [ast.Lt, ast.Eq],
    ast.Eq: [ast.LtE, ast.GtE, ast.Lt, ast.Gt, ast.In],
    ast.NotEq: [ast.Lt, ast.Gt, ast.NotIn],
    ast.Is: [ast.Eq, ast.IsNot],
    ast.IsNot: [ast.NotEq, ast.Is],
}
# Each is often written for the others of its group.
ALIKE = [
    *("log log2 log10 log1p", "exp expm1", "std var", "sqrt square", "sum prod", "sum cumsum"),
    *("max argmax", "min argmin", "max maximum", "min minimum", "sort argsort", "mean median"),
    *("dot outer multiply", "floor ceil round", "int round float", "empty zeros", "det inv"),
    *("vstack hstack column_stack", "empty_like zeros_like", "diag trace", "asarray array"),
    *("append extend add", "pop remove", "index count", "list tuple set", "sorted reversed list"),
    *("keys values items", "lower upper", "strip lstrip rstrip", "len sum", "range enumerate"),
]
OPTIONS = {
    "sum mean max min argmax argmin std var prod cumsum any all norm logsumexp concatenate stack": [
        *("axis=0", "axis=1", "axis=0, keepdims=True", "axis=1, keepdims=True", "keepdims=True")
    ],
    "std var": ["ddof=1"],
    "cov": ["rowvar=False", "bias=True", "rowvar=False, bias=True"],
    "vander": ["increasing=True"],
    "sorted sort": ["reverse=True"],
    "zeros_like ones_like empty_like full_like array asarray full": ["dtype=float"],
    "enumerate": ["start=1"],
}
COSTS = {"comparison": 1, "extra_term": 2.5}


def _put(source: EditableCode, cost: float, slip: str, node: Any, new: Any) -> Edit:
    """`new` is a tree, which may hold parts of the old one."""

    def make() -> list[Splice]:
        parts: list[ast.AST] = []

        def with_holes(part: Any) -> Any:
            if isinstance(part, list):
                return [*map(with_holes, part)]
            if isinstance(part, ast.expr) and part in source.parents:
                parts.append(part)
                return ast.Name(f"${len(parts) - 1}")
            if isinstance(part, ast.AST):
                return altered(part, **{name: with_holes(v) for name, v in ast.iter_fields(part)})
            return part

        template = ast.unparse(tree := with_holes(new))
        if type(tree) is ast.Tuple and not source.text_of(node).startswith("("):
            template = template[1:-1]
        return source.splices(node, template, parts)

    return Edit(cost, slip, source.lines_that_run(node), make)


def expression_edits(source: EditableCode, names: NamesInScope, node: Any) -> Iterator[Edit]:
    put = functools.partial(_put, source)
    for slip, new in swaps(node):
        is_off = slip in ("constant", "extra_term") and _is_plus_or_minus_one(source, node)
        slip = "axis" if getattr(source.parents[node], "arg", "") == "axis" else slip
        yield put(COSTS.get(slip, 2), "off_by_one" if is_off else slip, node, new)
    yield from (put(3, slip, node, new) for slip, new in other_operators(node, RARER_OPERATORS))
    match node:
        case ast.Name(ctx=ast.Load()):
            yield from _other_names(source, names, node)
        case ast.Constant() | ast.List([]) | ast.Tuple([]) | ast.Dict([]):
            yield from _other_constants(source, names, node)
        case ast.BinOp():
            yield from _other_arithmetic(source, node)
        case ast.BoolOp(values=values):
            for at in range(len(values)):
                rest = [*values[:at], *values[at + 1 :]]
                yield put(
                    2.5, "condition", node, altered(node, values=rest) if rest[1:] else rest[0]
                )
                if at:
                    yield put(2.5, "condition", node, altered(node, values=[values[at], *rest]))
        case ast.Compare():
            yield from _other_comparisons(source, node)
        case ast.Call():
            yield from _other_calls(source, node)
        case ast.Tuple(items, ast.Load() | ast.Store()):
            for order in _exchanged(items):
                yield put(2.5, "order", node, altered(node, elts=order))
            if len(items) == 1:
                yield source.rewrite(2.5, "type", node, "[$0]", *items)
        case ast.List([item]):
            yield source.rewrite(3, "type", node, "$0", item)
        case ast.IfExp(_, first, second):
            yield from (put(3, "condition", node, each) for each in (first, second))
        case ast.Subscript(value, index, ast.Load()):
            yield source.rewrite(3, "selection", node, "$0", value)
            if not isinstance(index, (ast.Slice, ast.Tuple)):
                yield source.rewrite(3, "selection", node, "$0", index)
                is_method = isinstance(value, ast.Attribute) and value.attr != "shape"
                yield source.rewrite(
                    2 if is_method else 6, "brackets", node, "$0($1)", value, index
                )
        case ast.Attribute():
            yield from _other_attributes(source, node)


def _is_plus_or_minus_one(source: EditableCode, node: Any) -> bool:
    """Whether it is, or is the 1 of, a length or a position with 1 added or taken away."""
    whole = node if isinstance(node, ast.BinOp) else source.parents[node]
    match whole:
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)):
            is_a_length = source.text_of(left).startswith("len(")
            return is_a_length or is_a_count(whole, source.parents[whole])
    return False


def _exchanged(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in itertools.combinations(range(min(len(items), 5)), 2):
        yield [items[{i: j, j: i}.get(at, at)] for at in range(len(items))]


def _other_names(source: EditableCode, names: NamesInScope, node: ast.Name) -> Iterator[Edit]:
    others = [name for name in names.at(node) if name != node.id]
    same = [each for each in names.reads if each.id == node.id]
    if names.is_from_outside(node) and node is same[0]:
        close = difflib.get_close_matches(node.id, others, 1)
        for text in [*others, *(f"len({name})" for name in names.sized), f"np.{node.id}"]:
            splices = [Splice(*source.span(each), text) for each in same]
            yield Edit(0.5 if text in close else 1.5, "name", (), splices.copy)
    elif node.id in names.own:
        for name in others:
            yield source.rewrite(3.5 + names.cost_of(name), "name", node, name)
        if len(same) > 1 and node is same[-1]:
            # One variable is mistaken for another throughout a statement.
            for line in dict.fromkeys(each.lineno for each in same):
                here = [each for each in same if each.lineno == line]
                for name in names.at(here[0]) if here[1:] else ():
                    splices = [Splice(*source.span(each), name) for each in here]
                    cost = 4 + names.cost_of(name)
                    yield Edit(cost, "name", source.lines_that_run(here[0]), splices.copy)
    elif getattr(source.parents[node], "func", None) is node:
        yield source.rewrite(4, "function", node, f"np.{node.id}")
    elif node.id not in LIBRARY_ALIASES:
        # A builtin's name, such as `sum` or `list`, taken for a variable's.
        yield from (source.rewrite(3, "name", node, name) for name in others)


def misspellings(source: EditableCode, names: NamesInScope) -> Iterator[Edit]:
    """Two spellings of one variable, each of which is assigned somewhere."""
    own = sorted(names.own)
    for name in own:
        same = [node for node in names.nodes if isinstance(node, ast.Name) and node.id == name]
        for other in difflib.get_close_matches(name, own, 2, 0.8)[1:] if len(same) < 3 else ():
            splices = [Splice(*source.span(each), other) for each in same]
            yield Edit(0.5 + len(same) / 2, "name", (), splices.copy)


def _other_constants(source: EditableCode, names: NamesInScope, node: Any) -> Iterator[Edit]:
    value, parent = getattr(node, "value", ()), source.parents[node]
    is_whole = isinstance(parent, (ast.Assign, ast.Return))
    if type(value) in (int, float):
        texts = ["0", "1", "2", "0.5", "-1"] if value else ["-1"]
        texts += ["float('inf')", "float('-inf')"] * isinstance(parent, (ast.Assign, ast.Tuple))
    else:
        texts = ["0", "[]", "()", "''", "None"] if is_whole or value == () else []
    for text in texts:
        yield source.rewrite(2 if text in ("0", "[]") else 3.5, "constant", node, text)
    if texts:
        for name in names.at(node):
            yield source.rewrite(4.5 - is_whole + names.cost_of(name), "constant", node, name)
        for name in names.sized:
            yield source.rewrite(4.5 - is_whole, "constant", node, f"len({name})")


def _other_arithmetic(source: EditableCode, node: ast.BinOp) -> Iterator[Edit]:
    left, right, put = node.left, node.right, functools.partial(_put, source)
    match left, node.op:
        case ast.List([ast.List() | ast.BinOp() | ast.ListComp() | ast.Call() as row]), ast.Mult():
            yield source.rewrite(0.5, "shared_rows", node, "[$0 for _ in range($1)]", row, right)
    if isinstance(node.op, ast.BitXor):
        # `^` binds more loosely than `**`, so the text is changed and not the tree.
        at = source.text.index("^", source.span(left)[1])
        yield Edit(0.5, "operator", source.lines_that_run(node), [Splice(at, at + 1, "**")].copy)
    if not isinstance(node.op, (ast.Add, ast.Mult)):
        yield put(3, "order", node, altered(node, left=right, right=left))
    elif isinstance(node.op, ast.Add):
        yield put(5, "order", node, altered(node, left=right, right=left))
    for inner, regrouped in _regrouped(node):
        yield put(
            3 if precedence(inner) != precedence(node) or type(inner.op) is ast.Div else 4,
            "brackets",
            node,
            regrouped,
        )
    if isinstance(left, ast.Call) and len(left.args) == 1:
        yield put(4, "brackets", node, altered(left, args=[altered(node, left=left.args[0])]))


def _regrouped(node: ast.BinOp) -> Iterator[tuple[Any, ast.AST]]:
    left, right = node.left, node.right
    for inner in (left, right):
        if isinstance(inner, ast.BinOp):
            if type(inner.op) is type(node.op) and isinstance(node.op, (ast.Add, ast.Mult)):
                continue
            if inner is left:
                yield inner, altered(inner, right=altered(node, left=inner.right))
            else:
                yield inner, altered(inner, left=altered(node, right=inner.left))
    if isinstance(left, ast.UnaryOp):
        yield left, altered(left, operand=altered(node, left=left.operand))


def _other_comparisons(source: EditableCode, node: ast.Compare) -> Iterator[Edit]:
    match node:
        case ast.Compare(value, [ast.Eq() | ast.Is() | ast.NotEq() as test], [empty]) if (
            ast.unparse(empty) in ("()", "[]", "''", "{}", "None", "False", "0")
        ):
            sign = "!=" if isinstance(test, ast.NotEq) else "=="
            cost = 4 if ast.unparse(empty) == "0" else 1
            yield source.rewrite(cost, "empty_test", node, f"len($0) {sign} 0", value)
        case ast.Compare(first, [one, two], [middle, last]):
            yield _put(source, 3, "comparison", node, ast.Compare(first, [one], [middle]))
            yield _put(source, 3, "comparison", node, ast.Compare(middle, [two], [last]))


def _other_calls(source: EditableCode, node: ast.Call) -> Iterator[Edit]:
    name, put = name_called(node), functools.partial(_put, source)
    owner = getattr(node.func, "value", None)
    in_library = owner is not None and ast.unparse(owner).split(".")[0] in LIBRARY_ALIASES
    for group in (group.split() for group in ALIKE):
        for other in group if name in group else ():
            yield put(2.5, "function", node, with_function(node, other))
    given = {each.arg for each in node.keywords}
    for functions, options in OPTIONS.items():
        for option in options if name in functions.split() else ():
            if given.isdisjoint(part.partition("=")[0] for part in option.split(", ")):
                slip = "axis" if option.startswith(("axis", "keep")) else "arguments"
                yield put(
                    2.5,
                    slip,
                    node,
                    altered(node, args=[*node.args], keywords=[*node.keywords, ast.Name(option)]),
                )
    for keyword in node.keywords:
        rest = [each for each in node.keywords if each is not keyword]
        yield put(2.5, "arguments", node, altered(node, keywords=rest))
    for at in range(len(node.args)) if node.args[1:] else ():
        yield put(4, "arguments", node, altered(node, args=[*node.args[:at], *node.args[at + 1 :]]))
    for order in _exchanged(node.args):
        yield put(3.5 + len(order) / 4, "arguments", node, altered(node, args=order))
    if node.args:
        yield put(3, "function", node, node.args[0])
    if owner is not None and not in_library:
        yield put(3, "function", node, owner)
        if name == "dot" and len(node.args) == 1:
            yield source.rewrite(2.5, "order", node, "$1.dot($0)", owner, *node.args)
    match node.args:
        case [ast.BinOp() as inner]:
            outside = altered(inner, left=altered(node, args=[inner.left]))
            yield put(3.5, "brackets", node, outside)
            yield put(4, "brackets", node, altered(inner, right=altered(node, args=[inner.right])))
    if name == "set" and len(node.args) == 1:
        # A set forgets the order of its items.
        yield source.rewrite(3, "function", node, "list(dict.fromkeys($0))", *node.args)
    if len(node.args) == 1 and isinstance(node.func, ast.Name):
        yield source.rewrite(5, "brackets", node, "$0[$1]", node.func, *node.args)


def _other_attributes(source: EditableCode, node: ast.Attribute) -> Iterator[Edit]:
    library = getattr(node.value, "id", "")
    if library == "math":
        same = [n for n in source.parents if isinstance(n, ast.Name) and n.id == library]
        calls = [n for n in same if isinstance(source.parents[source.parents[n]], ast.Call)]
        yield source.rewrite(1.5, "function", node.value, "np")
        yield Edit(2.5, "function", (), [Splice(*source.span(n), "np") for n in calls].copy)
    elif node.attr in ("shape", "size", "ndim"):
        yield source.rewrite(3, "type", node, f"np.{node.attr}($0)", node.value)
    elif library not in LIBRARY_ALIASES and getattr(source.parents[node], "func", None) is not node:
        yield source.rewrite(4 if node.attr == "T" else 2, "brackets", node, "$0()")
