"""Small automatic changes to a solution. The checks should notice each one."""

import ast
from collections.abc import Iterator

from classkit.formula import parse
from classkit.repair.swaps import altered, swaps


def _mutated(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Each copy of the node with one change in it, and a name for the change."""
    for _, replacement in swaps(node):
        yield f"{ast.unparse(node)} -> {ast.unparse(replacement)}", replacement
    for field, value in ast.iter_fields(node):
        if field in ("returns", "annotation"):
            continue
        for position, child in enumerate(value if isinstance(value, list) else [value]):
            for name, new in _mutated(child) if isinstance(child, ast.AST) else ():
                many = isinstance(value, list)
                changed = altered(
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
