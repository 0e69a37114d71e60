"""The names that a function has at hand, from which edits are made."""

import ast
import builtins
from collections.abc import Iterator
from typing import Any

from classkit.repair.source import EditableCode

FUNCTIONS = (ast.FunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.While)
LIBRARY_ALIASES = ("np", "numpy", "math", "scipy", "pd")
MOST_SIZES = 3


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def parts_of(node: Any) -> Iterator[Any]:
    """All that is inside the node and is worth editing, in the order of the text."""
    for field, value in ast.iter_fields(node):
        if field not in ("returns", "annotation", "decorator_list", "msg"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not is_docstring(child):
                    yield child
                    # Before Python 3.12, what is inside an f-string has no true position.
                    if not isinstance(child, (ast.JoinedStr, ast.Raise)):
                        yield from parts_of(child)


class NamesInScope:
    def __init__(self, source: EditableCode, function: ast.FunctionDef) -> None:
        self._source, self.function = source, function
        self.nodes = list(parts_of(function))
        self.parameters = [each.arg for each in function.args.args]
        self.reads = [n for n in self.nodes if isinstance(getattr(n, "ctx", None), ast.Load)]
        self.reads = [node for node in self.reads if isinstance(node, ast.Name)]
        # Each name, with the line and the part of the function from which on it has a value.
        self._bound: list[tuple[str, int, ast.AST]] = []
        for node in self.nodes:
            if isinstance(node, ast.arg) or isinstance(getattr(node, "ctx", None), ast.Store):
                self._note(node)
        self.own = {name for name, _, _ in self._bound}
        self.unused = self.own - {node.id for node in self.reads} - {"_", "self"}
        # The parameters that seem to have a length.
        self.sized = [name for name in self.parameters if self._is_sized(name)][:MOST_SIZES]
        self.sized = self.sized or self.parameters[:MOST_SIZES]

    def _note(self, node: Any) -> None:
        if name := getattr(node, "arg", getattr(node, "id", "")):
            around = self._source.around(node)
            owner = next(n for n in around if isinstance(n, FUNCTIONS + COMPREHENSIONS))
            is_whole = isinstance(node, ast.arg) or isinstance(owner, COMPREHENSIONS)
            self._bound.append((name, 0 if is_whole else node.lineno, owner))

    def _is_sized(self, name: str) -> bool:
        for node in (node for node in self.reads if node.id == name):
            match self._source.parents[node]:
                case ast.Subscript(value) | ast.Attribute(value) if value is node:
                    return True
                case ast.For() | ast.comprehension() | ast.BinOp(op=ast.MatMult()):
                    return True
                case ast.Call(ast.Name("len" | "enumerate" | "zip" | "list" | "sum" | "max")):
                    return True
                case ast.Call(ast.Name("min" | "set" | "sorted" | "tuple" | "reversed")):
                    return True
        return False

    def at(self, node: Any, line: int = 0) -> list[str]:
        """The variables that may have a value at this node, or at a line within it."""
        around, line = {node, *self._source.around(node)}, line or node.lineno
        known = (name for name, since, owner in self._bound if since < line and owner in around)
        return [name for name in dict.fromkeys(known) if name != "_"]

    def is_from_outside(self, node: ast.Name) -> bool:
        """Whether it is a variable of the notebook's, or a misspelling."""
        is_called = getattr(self._source.parents[node], "func", None) is node
        is_tool = is_called or node.id in LIBRARY_ALIASES or hasattr(builtins, node.id)
        return node.id not in self.own and not is_tool

    def cost_of(self, name: str) -> float:
        """A variable that is never read was probably meant to be."""
        return -1.5 if name in self.unused else 0
