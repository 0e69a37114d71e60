"""The `>>>` examples in a stub's docstring, which are its public checks unless others are given."""

import ast
import doctest
import inspect
from collections.abc import Iterable
from typing import Any

from classkit.examples import run_examples
from classkit.plain import Packed, pack, unpack
from classkit.reading.statements import parse, tree_of

ONLY_FOR_SHOW = {"round", "around", "float", "int", "bool", "str", "list", "tuple", "dict"}
ONLY_FOR_SHOW |= {"array", "asarray", "tolist", "item", "to_dict", "to_numpy"}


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


def _shown_by(node: ast.expr) -> list[ast.expr]:
    """What an example shows in full: all of `round(f(x), 2)`, but not of `len(f(x))`."""
    match node:
        case ast.Call(ast.Name(how) | ast.Attribute(ast.Name("np"), how), [inner, *_]):
            return _shown_by(inner) if how in ONLY_FOR_SHOW else [node]
        case ast.Call(ast.Attribute(inner, how)) if how in ONLY_FOR_SHOW:
            return _shown_by(inner)
        case ast.Tuple(parts):
            return [each for part in parts for each in _shown_by(part)]
    return [node]


def _shows_a_whole_result(examples: list[doctest.Example], name: str) -> bool:
    """If none does, the rest of a result may be the student's to choose, or a secret."""
    nodes = [tree_of(s).body[0] for each in examples for s in parse(each.source).statements]
    shown = [part for node in nodes if isinstance(node, ast.Expr) for part in _shown_by(node.value)]
    variables = {getattr(each, "id", "") for each in shown}
    for node in (each for each in nodes if isinstance(each, ast.Assign)):
        if variables.issuperset(map(ast.unparse, _shown_by(node.targets[0]))):
            shown += _shown_by(node.value)
    return any(isinstance(each, ast.Call) and ast.unparse(each.func) == name for each in shown)


def calls_in(text: str, name: str, scope: dict[str, Any]) -> list[tuple[Any, ...]]:
    """The arguments of each call in the examples, if all that they show is data in and data out."""
    answer, calls, objects = scope[name], [], list[Any]()
    if isinstance(answer, type) or not _shows_a_whole_result(examples_in(text), name):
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
