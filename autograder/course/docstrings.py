"""The `>>>` examples in a stub's docstring, which are its public checks unless others are given."""

import ast
import doctest
import inspect
from collections.abc import Iterable
from typing import Any

from classkit.examples import run_examples
from classkit.plain import Packed, pack, unpack
from classkit.reading.statements import parse


def docstring_of(name: str, stubs: Iterable[str]) -> str:
    """A function's, or a class's and its methods', from the code that students get."""
    for statement in (each for code in stubs for each in parse(code).statements):
        node = ast.parse(statement.text).body[0] if name in statement.binds else None
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            parts = [node, *(part for part in node.body if isinstance(part, ast.FunctionDef))]
            return "\n\n".join(filter(None, map(ast.get_docstring, parts)))
    return ""


def examples_in(text: str) -> list[doctest.Example]:
    return doctest.DocTestParser().get_examples(inspect.cleandoc(f"\n{text}"))


def calls_in(text: str, name: str, scope: dict[str, Any]) -> list[tuple[Any, ...]]:
    """The arguments of each call in the examples, if all that they show is data in and data out."""
    answer, calls, objects = scope[name], [], list[Any]()
    if isinstance(answer, type):
        return []

    def packed(value: Any) -> Packed:
        return pack(value, lend=objects.append)

    def watched(*args: Any, **kwargs: Any) -> Any:
        bound = inspect.signature(answer).bind(*args, **kwargs)
        arguments = list(map(packed, bound.args))
        result = answer(*args, **kwargs)
        if packed(result) is None or bound.kwargs or list(map(packed, bound.args)) != arguments:
            objects.append(result)
        calls.append(tuple(map(unpack, arguments)))
        return result

    seen = run_examples([each.source for each in examples_in(text)], scope | {name: watched})
    takes_any_number = bool(calls) and "*" in str(inspect.signature(answer))
    shows_more = any(each["errors"] or each["printed"] for each in seen)
    return [] if objects or shows_more or takes_any_number else calls
