"""Edits that move, drop, add or recast a whole statement."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from classkit.reading.statements import CHANGING_METHODS
from classkit.repair.names import LOOPS, NamesInScope, is_docstring
from classkit.repair.source import Edit, EditableCode, Splice

BLOCKS = (*LOOPS, ast.If)
JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)
USUAL_RESULTS = ("0", "[]", "None", "False", "True", "''", "1", "-1", "()")


def _indent(source: EditableCode, node: Any) -> str:
    return str(source.lines[node.lineno - 1][: node.col_offset])


def _has_own_lines(source: EditableCode, node: Any) -> bool:
    start, end = source.span(node)
    rest = source.text[end : source.starts[node.end_lineno]].strip()
    is_elif = source.text.startswith("elif", start)
    return not (_indent(source, node).strip() or is_elif) and rest[:1] in ("", "#")


def _block_of(source: EditableCode, node: Any) -> list[Any]:
    fields = (value for _, value in ast.iter_fields(source.parents[node]))
    return next(value for value in fields if isinstance(value, list) and node in value)


def _insert(source: EditableCode, after_line: int, text: str) -> Splice:
    return Splice(source.starts[after_line], source.starts[after_line], text)


def _take_out(source: EditableCode, nodes: list[Any]) -> Splice:
    is_all = len(_block_of(source, nodes[0])) == len(nodes)
    left = f"{_indent(source, nodes[0])}pass\n" * is_all
    return Splice(source.starts[nodes[0].lineno - 1], source.starts[nodes[-1].end_lineno], left)


def _move(
    source: EditableCode, cost: float, slip: str, nodes: list[Any], after_line: int, beside: Any
) -> Edit:
    """Put the statements after a line, indented as `beside` is."""

    def make() -> list[Splice]:
        out = _take_out(source, nodes)
        text = source.text[out.start : out.end]
        moved = re.sub(f"(?m)^{_indent(source, nodes[0])}", _indent(source, beside), text)
        return [out, _insert(source, after_line, moved)]

    # Nobody writes a block with nothing in it, though an `else` that only returns is common.
    empties = len(_block_of(source, nodes[0])) == len(nodes) and not isinstance(nodes[-1], JUMPS)
    return Edit(cost + 2 * empties, slip, (), make, nodes[0].lineno)


def statement_edits(source: EditableCode, names: NamesInScope, node: Any) -> Iterator[Edit]:
    yield from _rewritten(source, names, node)
    if not _has_own_lines(source, node) or isinstance(node, (ast.FunctionDef, ast.Pass)):
        return
    yield from _moves(source, node)
    reached, indent = source.lines_that_run(node), _indent(source, node)
    yield Edit(2.75, "extra_statement", reached, lambda: [_take_out(source, [node])])
    is_in_loop = any(isinstance(each, LOOPS) for each in source.around(node))
    if is_in_loop and node is _block_of(source, node)[-1] and not isinstance(node, JUMPS):
        stop = _insert(source, node.end_lineno, f"{indent}break\n")
        yield Edit(3, "loop_exit", reached, [stop].copy, node.end_lineno)


def _moves(source: EditableCode, node: Any) -> Iterator[Edit]:
    block = _block_of(source, node)
    at = block.index(node)
    # A statement moves alone, or with all that follow it in its block.
    groups = [[node], block[at:]] if block[at + 1 :] else [[node]]
    leaves_loop = False
    for outer in source.around(node):
        if not isinstance(outer, BLOCKS):
            break
        leaves_loop |= isinstance(outer, LOOPS)
        if _has_own_lines(source, outer):
            slip = "inside_loop" if leaves_loop else "indentation"
            for nodes in groups:
                cost = 2 if nodes[-1] is block[-1] else 3
                yield _move(source, cost, slip, nodes, outer.end_lineno or 0, outer)
            if not isinstance(node, JUMPS):
                cost = 2 if at == 0 and leaves_loop else 3
                yield _move(source, cost, slip, [node], outer.lineno - 1, outer)
    if (
        at
        and isinstance(before := block[at - 1], BLOCKS)
        and _has_own_lines(source, before.body[0])
    ):
        slip = "outside_loop" if isinstance(before, LOOPS) else "indentation"
        last = before.body[-1]
        yield _move(source, 3, slip, [node], last.end_lineno or 0, last)
    for later in block[at + 1 :]:
        if isinstance(later, LOOPS) and isinstance(node, ast.Assign):
            first = later.body[0]
            yield _move(source, 3, "outside_loop", [node], first.lineno - 1, first)
    for distance, later in enumerate(block[at + 1 : at + 4]):
        yield _move(source, 3.25 + distance / 2, "sequence", [node], later.end_lineno, node)
    for earlier in block[max(at - 3, 0) : max(at - 1, 0)]:
        if not is_docstring(earlier):
            yield _move(source, 4, "sequence", [node], earlier.lineno - 1, node)


def _rewritten(source: EditableCode, names: NamesInScope, node: Any) -> Iterator[Edit]:
    def rewrite(cost: float, slip: str, template: str, *parts: Any) -> Edit:
        return source.rewrite(cost, slip, node, template, *parts)

    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [*_, value])):
            yield rewrite(0.5, "unused_result", "return $0", value)
        case ast.Expr(ast.Compare(target, [ast.Eq()], [value])):
            yield rewrite(0.5, "unused_result", "$0 = $1", target, value)
        case ast.Expr(value):
            yield rewrite(
                1.5 if isinstance(value, ast.Call) else 0.5, "unused_result", "return $0", value
            )
            inner = [n for n in ast.walk(value) if isinstance(n, (ast.Name, ast.Subscript))]
            for text in dict.fromkeys(map(source.text_of, inner)):
                if re.split(r"\W", text)[0] in names.own and "$" not in text:
                    yield rewrite(2.5, "unused_result", f"{text} = $0", value)
            match value:
                case ast.Call(ast.Attribute(target, "append"), [item]):
                    yield rewrite(4, "type", "$0 += ($1,)", target, item)
        case ast.Assign([target], value):
            yield from (
                rewrite(2.5 + at, "assignment", f"$0 {s}= $1", target, value)
                for at, s in enumerate("+-*")
            )
            if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
                yield rewrite(2.5, "assignment", "$0", value)
            if isinstance(value, ast.Name):
                yield source.rewrite(2, "in_place", value, "$0.copy()")
            for name in names.at(node) if isinstance(target, ast.Name) else ():
                yield source.rewrite(
                    2.5 if source.text_of(target) in names.unused else 5, "name", target, name
                )
        case ast.AugAssign(target, operator, value):
            sign = ast.unparse(ast.BinOp(ast.Name(""), operator, ast.Name(""))).strip()
            yield rewrite(2, "in_place", f"$0 = $0 {sign} $1", target, value)
            yield rewrite(2.5, "assignment", "$0 = $1", target, value)
            for name in names.at(node):
                yield source.rewrite(4.5, "name", target, name)
        case ast.Return(None) | ast.Break() | ast.Continue() | ast.Pass():
            for text in ("break", "continue"):
                yield rewrite(2.5, "loop_exit", text)
            for cost, text in _results(names, node, 0):
                yield rewrite(cost + 1.5, "missing_return", f"return {text}")
        case ast.Return(ast.Call(ast.Attribute(ast.Name(name))) as value) if name in names.own:
            yield rewrite(3, "function", f"$0\n{_indent(source, node)}return {name}", value)
        case ast.If() | ast.While():
            start = source.span(node)[0]
            word = re.split(r"\W", source.text[start : start + 6])[0]
            for other in {"if": ("elif", "while"), "elif": ("if",), "while": ("if",)}[word]:
                yield Edit(3.5, "branch", (), [Splice(start, start + len(word), other)].copy)
            if word == "elif" and not node.orelse:
                otherwise = Splice(start, source.span(node.test)[1], "else")
                yield Edit(3, "condition", (), [otherwise].copy)


def _results(names: NamesInScope, node: Any, line: int) -> Iterator[tuple[float, str]]:
    """What a `return` might give there, each with its cost."""
    known = names.at(node, line)
    yield from ((1.5 + names.cost_of(name) / 2, name) for name in reversed(known))
    yield from ((1.5, f"len({name})") for name in names.sized)
    yield from ((1.5 + at / 4, text) for at, text in enumerate(USUAL_RESULTS))
    yield from ((3, f"{name} + 1") for name in known)


def missing_statements(source: EditableCode, names: NamesInScope, numeric: bool) -> Iterator[Edit]:
    function = names.function
    body = [node for node in function.body if not is_docstring(node)]
    if not body or not _has_own_lines(source, body[0]):
        return
    first, last, indent = body[0].lineno, body[-1].end_lineno or 0, _indent(source, body[0])

    def at_start(cost: float, slip: str, text: str, line: int = first) -> Edit:
        return Edit(cost, slip, (), [_insert(source, first - 1, f"{indent}{text}\n")].copy, line)

    if not isinstance(body[-1], ast.Return):
        for cost, text in _results(names, function, last + 1):
            ending = _insert(source, last, f"{indent}return {text}\n")
            yield Edit(cost, "missing_return", (), [ending].copy, last)
    step = indent.removeprefix(_indent(source, function))
    for name in names.sized:
        for at, text in enumerate([*USUAL_RESULTS, *names.parameters]):
            guard = f"if len({name}) == 0:\n{indent}{step}return {text}"
            yield at_start(2.25 + at / 4 + 2.5 * numeric, "empty_input", guard)
    for name in names.parameters:
        copy = f"np.array({name}, dtype=float)" if numeric else f"list({name})"
        if changed := _line_that_changes(names, name):
            yield at_start(2, "in_place", f"{name} = {copy}", changed)
        elif used := [n.lineno for n in names.nodes if isinstance(n, ast.Name) and n.id == name]:
            yield at_start(4.5, "type", f"{name} = {copy}", min(used))
    for name in sorted(names.own - {*names.parameters}):
        uses = [n for n in names.nodes if isinstance(n, ast.Name) and n.id == name]
        if uses and (isinstance(uses[0].ctx, ast.Load) or source.parents[uses[0]] not in body):
            for text in ("0", "[]"):
                yield at_start(4.5, "no_start", f"{name} = {text}", uses[0].lineno)


def _line_that_changes(names: NamesInScope, name: str) -> int:
    for node in names.nodes:
        match node:
            case (
                ast.AugAssign(ast.Name(changed))
                | ast.Subscript(ast.Name(changed), _, ast.Store() | ast.Del())
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(changed))))
            ) if changed == name:
                return node.lineno
            case ast.Call(ast.Attribute(ast.Name(changed), method)) if (
                changed == name and method in CHANGING_METHODS
            ):
                return node.lineno
    return 0
