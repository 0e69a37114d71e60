"""The `>>>` examples of a docstring: run them beside an answer, and say which one fails."""

import ast
import contextlib
import io
from collections.abc import Iterator
from typing import Any

import numpy as np

from classkit.calling import NO_RESULT, failure
from classkit.compare import matches
from classkit.diagnosis.wording import show
from classkit.plain import Opaque, clean, holds_opaque, pack, unpack
from classkit.report import Example

MAX_TEXT = 600
MOST_EARLIER_LINES = 8
# What running an example gives, each with its type. The value itself may be of any.
SEEN = {"text": str, "printed": str, "errors": list, "message": str, "traceback": str}


def run_examples(sources: list[str], scope: dict[str, Any]) -> list[dict[str, Any]]:
    own = {"np": np} | scope
    return [_run(source, own, scope) for source in sources]


def _run(source: str, own: dict[str, Any], scope: dict[str, Any]) -> dict[str, Any]:
    seen: dict[str, Any] = {name: kind() for name, kind in SEEN.items()} | {"value": None}
    try:
        code = compile(source, "<example>", "eval")
    except SyntaxError:
        code = compile(source, "<example>", "exec")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            value = eval(code, own)
            # A copy, since the next example may change the value.
            copy = unpack(
                pack(Opaque(type(value).__name__) if isinstance(value, Iterator) else value)
            )
            seen |= {"value": copy, "text": repr(value)[:MAX_TEXT]}
        except MemoryError:
            raise
        except Exception as error:
            failed = failure(error, scope)
            names = [kind.__name__ for kind in type(error).__mro__]
            seen |= {"errors": names, "message": failed.message, "traceback": failed.traceback}
    return seen | {"printed": printed.getvalue()[: 10 * MAX_TEXT]}


def stored(source: str, want: str, seen: dict[str, Any]) -> dict[str, Any]:
    """An example with what the reference gave for it. Objects are known only by their text."""
    value = pack(seen["value"])
    has_copy = not holds_opaque(value)
    example = {"source": source.strip(), "want": want.strip(), "printed": seen["printed"]}
    return example | {
        "error": "".join(seen["errors"][:1]),
        "value": value if has_copy else None,
        "text": "" if has_copy or not want else seen["text"],
    }


def agrees(example: dict[str, Any], seen: Any) -> bool:
    if not _is_seen(seen):
        return False
    if example["error"] or seen["errors"]:
        return any(name == example["error"] for name in seen["errors"] if type(name) is str)
    if example["printed"] and example["printed"].split() != seen["printed"].split():
        return False
    if example["text"]:
        return bool(example["text"].split() == seen["text"].split())
    return example["value"] is None or matches(seen["value"], unpack(example["value"]))


def _is_seen(seen: Any) -> bool:
    is_complete = type(seen) is dict and "value" in seen
    return is_complete and all(type(seen.get(name)) is kind for name, kind in SEEN.items())


def _setting_up(sources: list[str]) -> list[str]:
    """Those that make a name, or use one that was made. A lone call leaves nothing behind."""
    made: set[str] = set()
    kept = []
    for source in sources:
        tree = ast.parse(source)
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        made |= {each.id for each in names if isinstance(each.ctx, ast.Store)}
        is_a_call = all(isinstance(each, ast.Expr) for each in tree.body)
        kept += [source] * (not is_a_call or any(each.id in made for each in names))
    return kept


def first_failure(examples: list[dict[str, Any]], seen: Any) -> tuple[Example, str] | None:
    """The example to show, with the exception that the answer raised there, if any."""
    results: Any = (
        seen if type(seen) is list and len(seen) == len(examples) else [None] * len(examples)
    )
    for at, (example, result) in enumerate(zip(examples, results, strict=True)):
        if agrees(example, result):
            continue
        earlier = _setting_up([each["source"] for each in examples[:at]])[-MOST_EARLIER_LINES:]
        lines = example["want"].split("\n")
        expected = lines[-1] if example["error"] else example["want"] or "no error"
        if not _is_seen(result):
            return Example(example["source"], earlier, NO_RESULT, expected), ""
        got, error = result["text"] if example["text"] else show(result["value"]), ""
        if example["printed"]:
            got = result["printed"][:MAX_TEXT].strip() or "it printed nothing"
        if result["errors"]:
            got = error = f"{result['errors'][0]!s:.80}: {result['message']:.300}".rstrip(": ")
        where = clean(result["traceback"][: 4 * MAX_TEXT])
        return Example(example["source"], earlier, clean(got), expected, where), clean(error)
    return None
