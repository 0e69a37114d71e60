"""Which names each statement may change, following one value under several names."""

import ast
import re
from collections.abc import Iterable, Iterator

from classkit.reading.statements import Statement, tree_of
from classkit.reading.usage import passed_for_an_effect, seems_to_change

ALIAS = re.compile(r"(\w+) *= *(\w+)")


def aliases_in(statements: Iterable[Statement]) -> list[set[str]]:
    """After `clean = orders`, a change to either table is a change to both."""
    matches = (ALIAS.fullmatch(each.text) for each in statements)
    return [{*found.groups()} for found in matches if found]


def is_fitted(name: str, statement: Statement) -> bool:
    return bool(re.search(rf"\b{name}\.\w*fit\w*\(", statement.text))


def _changed_in_place(statement: Statement) -> set[str]:
    """Any method may change its object, if its result is not kept."""
    if isinstance(tree_of(statement).body[0], ast.AugAssign) and statement.binds:
        return {*statement.binds}
    is_for_an_effect = not (statement.binds or statement.text.startswith(("print(", "display(")))
    return {*passed_for_an_effect(statement)} | {
        name
        for name in statement.touches - statement.binds - {"*"}
        if is_for_an_effect or is_fitted(name, statement) or seems_to_change(name, statement)
    }


def changes_by(statements: Iterable[Statement]) -> Iterator[list[tuple[str, ...]]]:
    """For each statement, the values that it sets or may change, each with all of its names."""
    names_of: dict[str, set[str]] = {}
    for statement in statements:
        in_place = _changed_in_place(statement) if statement.kind == "other" else set()
        for name in (bound := statement.binds - in_place):
            names_of.pop(name, set()).discard(name)
        if alias := ALIAS.fullmatch(statement.text):
            names_of[alias[1]] = names_of.setdefault(alias[2], {alias[2]})
            names_of[alias[1]].add(alias[1])
        shared = {tuple(sorted(names_of.get(name, [name]))) for name in in_place}
        yield sorted({*zip(bound), *shared})
