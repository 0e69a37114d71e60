"""What an answer needs from Python and its libraries, as far as its text shows."""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping

from classkit.reading.newer_syntax import T_STRING_CALL
from classkit.reading.program import Program, needed_for
from classkit.reading.statements import IMPORTS, Statement, imports_of, tree_of
from classkit.versions import DROPPED, NEWER, T_STRING


def statements_behind(program: Program, *names: str) -> list[Statement]:
    """The statements that these names depend on, but for definitions that were replaced."""
    definitions = [s for s in program.steps if s.statement.text.startswith(("def ", "class ", "@"))]
    last = {(step.module, step.statement.binds): step for step in definitions}
    replaced = {*definitions} - {*last.values()}
    current = [step for step in program.steps if step not in replaced]
    needed = [step.statement for step in needed_for(names, current)]
    return needed if any((each.binds | each.touches) & {*names} for each in needed) else []


def _unguarded(node: ast.AST) -> Iterator[ast.AST]:
    """All the nodes, except under a `try` that is ready for a missing library or name."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        children = [*ast.iter_child_nodes(node)]
        if isinstance(node, ast.Try) and node.handlers:
            children = [c for c in children if not (c in node.body and isinstance(c, IMPORTS))]
        waiting += children


def _dotted(node: ast.AST) -> list[str]:
    """["np", "linalg", "inv"]. It begins with "" where an attribute is not a plain name's."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return [node.id if isinstance(node, ast.Name) else "", *reversed(parts)]


def outside_names(statements: Iterable[Statement], modules: Mapping[str, str] = {}) -> set[str]:
    """The full name of all that they import or take from a library, such as `numpy.Inf`.

    `modules` are those that were imported before, by the names that they go by.
    """
    nodes = [node for each in statements for node in _unguarded(tree_of(each))]
    absolute = (node for node in nodes if not getattr(node, "level", 0))
    imports = [each for node in absolute for each in imports_of(node)]
    imported = {**modules, **{bound: meant for bound, meant, _ in imports}}
    names = {full for _, _, full in imports}
    starred = [name[:-1] for name in names if name.endswith(".*")]
    for node in nodes:
        first, *rest = _dotted(node)
        if first == T_STRING_CALL or type(node).__name__ == "TemplateStr":
            names.add(T_STRING)
        elif first in imported:
            names.add(".".join([imported[first], *rest]))
        elif rest:
            names |= {f"numpy.ndarray.{rest[-1]}"} & DROPPED.keys()
        else:
            names |= {start + first for start in starred} & {*DROPPED, *NEWER}
    return names


def libraries_among(names: Iterable[str]) -> set[str]:
    return {name.partition(".")[0] for name in names} - {T_STRING, *sys.stdlib_module_names}


def spelt(name: str) -> str:
    """A full name as a student knows it."""
    short = name.replace("numpy.ndarray", "array").replace("numpy.", "np.")
    return "a t-string" if name == T_STRING else f"`{short}`"
