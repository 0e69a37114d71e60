"""An answer's text, and edits to it that leave the rest as the student wrote it."""

import ast
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

ATOM = 14
PRECEDENCE: dict[type, int] = {
    **dict.fromkeys((ast.Tuple, ast.Yield, ast.NamedExpr), 0),
    **dict.fromkeys((ast.Lambda, ast.IfExp), 1),
    **{ast.Or: 2, ast.And: 3, ast.Not: 4, ast.Compare: 5, ast.BitOr: 6, ast.BitXor: 7},
    **{ast.BitAnd: 8, ast.LShift: 9, ast.RShift: 9, ast.Add: 10, ast.Sub: 10, ast.Pow: 13},
    **dict.fromkeys((ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.MatMult), 11),
    **dict.fromkeys((ast.USub, ast.UAdd, ast.Invert), 12),
}
HOLE = re.compile(r"\$(\d+)")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


@dataclass
class Edit:
    # How unlikely it is that this is the slip. Costs add up, as logarithms of chances would.
    cost: float
    # A key of `marked_line.HINTS`.
    slip: str
    # It can change a run only if one of these lines is reached. Empty if that is not known.
    reached_at: Sequence[int]
    # Most edits are never tried, so their text is worked out late.
    make: Callable[[], Iterable[Splice]]
    # The line to mark, if not those of the splices.
    line: int = 0

    @functools.cached_property
    def splices(self) -> list[Splice]:
        return list(self.make())


def precedence(node: ast.AST) -> int:
    """The higher it is, the fewer places in which the expression needs brackets."""
    if not isinstance(node, ast.expr):
        return ATOM
    return PRECEDENCE.get(type(getattr(node, "op", node)), ATOM)


def _precedence_needed(parent: ast.AST, child: ast.AST) -> int:
    match parent:
        case ast.BinOp(left, operator):
            return precedence(parent) + ((child is left) == isinstance(operator, ast.Pow))
        case ast.UnaryOp():
            return precedence(parent)
        case ast.BoolOp() | ast.Compare() | ast.IfExp():
            return precedence(parent) + 1
        case ast.Attribute(value) | ast.Subscript(value) | ast.Call(value) if value is child:
            return ATOM
    return 0 if isinstance(parent, (ast.stmt, ast.Subscript)) else 1


@functools.lru_cache(maxsize=4096)
def _read_template(template: str) -> tuple[int | None, dict[int, int]]:
    """Its precedence, or None if it is only a hole; and the precedence that each hole needs."""
    try:
        tree = ast.parse(HOLE.sub(r"__\1", template)).body[0]
    except SyntaxError:
        return ATOM, {}
    needs = {
        int(child.id[2:]): _precedence_needed(parent, child)
        for parent in ast.walk(tree)
        for child in ast.iter_child_nodes(parent)
        if isinstance(child, ast.Name) and re.fullmatch(r"__\d+", child.id)
    }
    own = precedence(tree.value) if isinstance(tree, ast.Expr) else ATOM
    if own == 0 and template[0] == "(":
        own = ATOM
    return None if HOLE.fullmatch(template) else own, needs


class EditableCode:
    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\r\n?", "\n", text) + "\n"
        self.lines = self.text.split("\n")
        self.starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        self.tree = ast.parse(self.text)
        self.parents: dict[ast.AST, Any] = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        # Each of a node's many edits asks for this.
        self.lines_that_run = functools.cache(self._lines_that_run)

    def _offset(self, line: int, column: int) -> int:
        # Columns count bytes.
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

    def span(self, node: Any) -> tuple[int, int]:
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(node.end_lineno, node.end_col_offset)

    def text_of(self, node: ast.AST) -> str:
        return self.text[slice(*self.span(node))]

    def around(self, node: ast.AST) -> Iterator[Any]:
        """All that holds the node, from the inside out."""
        while node in self.parents:
            yield (node := self.parents[node])

    def _lines_that_run(self, node: Any) -> range:
        """Those of the node's statement, without any block under it."""
        whole = next(n for n in itertools.chain([node], self.around(node)) if _is_statement(n))
        block = getattr(whole, "body", None)
        last = max(block[0].lineno - 1, whole.lineno) if block else whole.end_lineno
        return range(whole.lineno, last + 1)

    def rewrite(self, cost: float, slip: str, node: Any, template: str, *parts: Any) -> Edit:
        """Put `template` for the node. `$0`, `$1` are the parts; with none, `$0` is the node."""
        make = functools.partial(self.splices, node, template, parts or (node,))
        return Edit(cost, slip, self.lines_that_run(node), make)

    def add_argument(self, cost: float, slip: str, call: ast.Call, text: str) -> Edit:
        """Add text just before a call's closing bracket."""
        at = self.span(call)[1] - 1
        return Edit(cost, slip, self.lines_that_run(call), [Splice(at, at, text)].copy)

    def splices(self, node: Any, template: str, parts: Sequence[Any]) -> list[Splice]:
        own, needs = _read_template(template)
        texts, holes = HOLE.split(template)[::2], [int(n) for n in HOLE.findall(template)]
        for at, hole in enumerate(holes):
            if self._precedence(parts[hole]) < needs.get(hole, 0):
                texts[at], texts[at + 1] = texts[at] + "(", ")" + texts[at + 1]
        own = self._precedence(parts[holes[0]]) if own is None else own
        # Where the node itself is too loose for its place, it has brackets already.
        if own < _precedence_needed(self.parents[node], node) <= self._precedence(node):
            texts[0] = "(" + texts[0]
            texts[-1] += ")"
        start, end = self.span(node)
        bounds = [start, *(at for hole in holes for at in self.span(parts[hole])), end]
        if bounds != sorted(bounds):
            kept = [*(self.text_of(parts[hole]) for hole in holes), ""]
            texts, bounds = ["".join(map(str.__add__, texts, kept))], [start, end]
        gaps = zip(bounds[::2], bounds[1::2], texts, strict=True)
        return [self._trimmed(*gap) for gap in gaps if not self._reads_the_same(*gap)]

    def _precedence(self, node: ast.AST) -> int:
        is_closed = isinstance(node, ast.Tuple) and re.fullmatch(r"(?s)\(.*\)", self.text_of(node))
        return ATOM if is_closed else precedence(node)

    def _reads_the_same(self, start: int, end: int, text: str) -> bool:
        return "".join(self.text[start:end].split()) == "".join(text.split())

    def _trimmed(self, start: int, end: int, text: str) -> Splice:
        shared = len([*itertools.takewhile(bool, map(str.__eq__, self.text[start:end], text))])
        return Splice(start + shared, end, text[shared:])

    def edited(self, edits: Iterable[Edit]) -> str | None:
        """None if the edits get in each other's way."""
        pieces, done = [], 0
        splices = (splice for edit in edits for splice in edit.splices)
        for start, end, text in sorted(splices, key=lambda splice: splice[:2]):
            if start < done:
                return None
            pieces += [self.text[done:start], text]
            done = end
        return ("".join(pieces) + self.text[done:]).removesuffix("\n")

    def lines_of(self, edit: Edit) -> list[int]:
        if edit.line:
            return [edit.line]
        return sorted({self.text.count("\n", 0, splice.start) + 1 for splice in edit.splices})


def _is_statement(node: Any) -> bool:
    return isinstance(node, ast.stmt)
