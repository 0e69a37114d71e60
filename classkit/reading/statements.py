"""A cell's text becomes compiled top-level statements. Nothing is run."""

import __future__

import ast
import contextlib
import functools
import marshal
import re
import warnings
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from classkit.calling import STATEMENT
from classkit.facts import names_in
from classkit.reading.newer_syntax import in_older_syntax

MAX_CELL_CHARACTERS = 200_000
# IPython's transformer reads the cell again for each magic.
MAX_MAGIC_CHARACTERS = 20_000
# After these magics, what their code defined stays defined.
TRANSPARENT_MAGICS = ("time", "capture", "prun")
# What `%pylab` imports, and what it adds unless it is told not to.
PYLAB = "import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt, pylab\n"
PYLAB_ALL = "from matplotlib import mlab, pyplot\nfrom pylab import *\nfrom numpy import *"
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
CHANGING_METHODS = {
    *("append", "extend", "insert", "remove", "pop", "clear"),
    *("sort", "reverse", "update", "add", "shuffle"),
    *("setdefault", "discard", "popitem", "popleft", "appendleft"),
}
TOO_COMPLEX = (ValueError, RecursionError, MemoryError, OverflowError)


class Statement(NamedTuple):
    text: str
    line: int
    code: bytes
    # "definition", "import", "stub" or "other"
    kind: str
    binds: frozenset[str]
    # Every global and attribute name that its code mentions.
    uses: frozenset[str]
    # Names whose values it may change in place. Here and in `binds`, "*" stands for any name.
    touches: frozenset[str]

    @property
    def defines_code(self) -> bool:
        return self.kind == "definition" and bool(self.uses - self.binds)


class Parsed(NamedTuple):
    statements: tuple[Statement, ...] = ()
    error: str = ""
    # The error is a string or a bracket that was left open.
    unfinished: bool = False


@functools.lru_cache(maxsize=1024)
def parse(text: str) -> Parsed:
    if len(text) > MAX_CELL_CHARACTERS:
        return Parsed(error=f"it is longer than {MAX_CELL_CHARACTERS:,} characters")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Parsed(tuple(_statements(text)))
    except SyntaxError as error:
        line = (error.text or "").strip()[:80]
        return Parsed(
            error=f"{error.msg}, at `{line}`" if line else error.msg,
            unfinished=_is_unfinished(error),
        )
    except TOO_COMPLEX:
        return Parsed(error="it is too deeply nested")


@functools.lru_cache(maxsize=1024)
def tree_of(statement: Statement) -> ast.Module:
    """Shared, so it must not be changed. LaTeX in a string would set off a warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(statement.text)


def imports_of(node: ast.AST) -> Iterator[tuple[str, str, str]]:
    """For each thing that the node imports: the name bound, what that means, and the full name.

    `import scipy.stats` gives ("scipy", "scipy", "scipy.stats").
    """
    if isinstance(node, IMPORTS):
        start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            bound = alias.asname or alias.name.partition(".")[0]
            yield bound, start + (alias.name if alias.asname else bound), start + alias.name


def _is_unfinished(error: SyntaxError) -> bool:
    return "never closed" in error.msg or "unterminated triple" in error.msg


def _tree(text: str) -> tuple[ast.Module, str]:
    try:
        return ast.parse(text), text
    except SyntaxError as error:
        # A script's block is parsed again and again until its brackets close.
        if len(text) > MAX_MAGIC_CHARACTERS and _is_unfinished(error):
            raise
        # Code that is copied from a web page or an email brings these with it.
        if "U+00A0" in error.msg:
            return _tree(text.replace("\N{NO-BREAK SPACE}", " "))
    with contextlib.suppress(SyntaxError, ValueError):
        text = in_older_syntax(text)
        return ast.parse(text), text
    may_be_ipython = text.lstrip("\n")[:1].isspace() or any(mark in text for mark in "%!?>")
    if not may_be_ipython or len(text) > MAX_MAGIC_CHARACTERS:
        return ast.parse(text), text
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        python = TransformerManager().transform_cell(text)
    except Exception:
        # IPython gives up on some broken cells. Python's own error says more.
        python = text
    return ast.parse(python), python


def _statements(text: str) -> Iterator[Statement]:
    tree, python = _tree(text)
    lines = python.encode().split(b"\n")
    for node in tree.body:
        inner = _inside_magic(node)
        if inner is not None:
            yield from _statements(inner)
            continue
        if isinstance(node, ast.Import) and len(node.names) > 1:
            # One library that is missing must not take the others with it.
            for name in node.names:
                yield from _statements(f"import {ast.unparse(name)}")
            continue
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        # Columns count bytes, and other statements may share the first line or the last.
        own = lines[first - 1 : node.end_lineno]
        own[-1] = own[-1][: node.end_col_offset]
        own[0] = own[0][node.col_offset :]
        yield _compile(node, b"\n".join(own).decode(), first)


def _inside_magic(node: ast.stmt) -> str | None:
    """The code that a magic stands for, such as what `%%time` wraps."""
    match magic_in(node):
        case [magic, *_, body] if magic in TRANSPARENT_MAGICS and not body.startswith("-"):
            targets = [ast.unparse(target) for target in getattr(node, "targets", [])]
            return " = ".join([*targets, body])
        case ["pylab", options]:
            return PYLAB + PYLAB_ALL * ("--no-import-all" not in options)
        case ["run", line] if script := re.fullmatch(r"(-i +)?(\./)?([A-Za-z_]\w*)\.py *", line):
            return f"from {script[3]} import *"
    return None


def magic_in(node: ast.stmt) -> list[str]:
    """A magic's name, its line and, for one that takes a cell, that cell. Else empty."""
    match getattr(node, "value", None):
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))), arguments):
            parts = [getattr(argument, "value", None) for argument in arguments]
            return [part for part in parts if isinstance(part, str)]
    return []


def _compile(node: ast.stmt, text: str, line: int) -> Statement:
    name = f"{STATEMENT}{zlib.crc32(text.encode())} {line}>"
    # Annotations stay unevaluated, so a stub's `np.ndarray` needs no import above it.
    flags = __future__.annotations.compiler_flag
    try:
        code = compile(ast.Module([node], []), name, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        # As in Jupyter, a stray `return` fails when it is reached, and not the whole cell.
        code = compile(f"raise SyntaxError({error.msg!r})", name, "exec")
    binds, touches = _effects(node)
    return Statement(
        text, line, marshal.dumps(code), _kind(node), binds, names_in(code) - _own(node), touches
    )


def _own(node: ast.stmt) -> set[str]:
    """Names that the statement only writes."""
    if isinstance(node, IMPORTS):
        return set(_effects(node)[0])
    return {node.name} if isinstance(node, DEFINITIONS) else set()


def _effects(node: ast.stmt) -> tuple[frozenset[str], frozenset[str]]:
    binds: set[str] = set()
    touches: set[str] = set()
    waiting: list[ast.AST] = [node]
    while waiting:
        match part := waiting.pop():
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                binds.add(name)
                continue
            case ast.comprehension(_, items, conditions):
                # Its variables are its own.
                waiting += [items, *conditions]
                continue
            case ast.Name(name, ast.Store() | ast.Del()):
                binds.add(name)
            case ast.alias(name, alias):
                binds.add(alias or name.partition(".")[0])
                # After scikit-learn's `enable_iterative_imputer`, later imports find more.
                touches.update("*" * name.startswith("enable_"))
            case ast.Attribute(ast.Name(name)):
                touches.add(name)
            case ast.Attribute(value, method) if method in CHANGING_METHODS:
                touches |= _container_of(value)
            case ast.Attribute(value, _, ast.Store()) | ast.Subscript(
                value, _, ast.Store() | ast.Del()
            ):
                touches |= _container_of(value)
        waiting.extend(ast.iter_child_nodes(part))
    return frozenset(binds), frozenset(touches)


def _container_of(item: ast.expr) -> set[str]:
    """The `grid` of `grid[0][1]`. Empty if it does not begin with a name."""
    while isinstance(item, ast.Subscript):
        item = item.value
    return {item.id} if isinstance(item, ast.Name) else set()


def _kind(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return "stub" if _is_unwritten(node) else "definition"
        case ast.Assign([ast.Name()], ast.Constant(value)) if value in ("", ...):
            return "stub"
        case ast.Assign([ast.Name()], ast.Constant() | ast.Lambda()):
            return "definition"
    if isinstance(node, IMPORTS):
        return "import"
    return "definition" if isinstance(node, DEFINITIONS) else "other"


def _is_unwritten(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(
            body=[ast.Raise(raised)] | [ast.Expr(ast.Constant()), ast.Raise(raised)]
        ):
            return bool(raised and ast.unparse(raised).startswith("NotImplementedError"))
        case ast.ClassDef(body=body):
            methods = [part for part in body if isinstance(part, ast.FunctionDef)]
            return bool(methods) and all(map(_is_unwritten, methods))
    return False
