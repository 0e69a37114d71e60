"""How statements use a name, read from their syntax. Call these only for a name in their text."""

import ast
import builtins
import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from classkit.calling import library_of
from classkit.reading.statements import CHANGING_METHODS, Statement, imports_of, tree_of
from classkit.versions import SYNONYMS

# Each calls its first argument.
HIGHER_ORDER = ("map", "filter", "reduce", "apply", "apply_along_axis", "vectorize", "partial")
# The last argument of each is a type.
TAKE_A_TYPE = ("isinstance", "issubclass", "defaultdict", "astype")
# A library's functions that change an argument.
IN_PLACE = {
    *("shuffle", "fill_diagonal", "put", "place", "putmask", "copyto", "at"),
    *("heapify", "heappush", "heappop", "insort"),
}
BLOCKS = ("body", "orelse", "handlers", "finalbody")
FILE_READERS = {
    *("open", "load", "loadtxt", "genfromtxt", "fromfile", "imread", "read_text", "read_bytes"),
    *("read_csv", "read_table", "read_json", "read_excel", "read_parquet", "read_pickle"),
}
FILE_WRITERS = {
    *("write", "writelines", "writerow", "writerows", "write_text", "write_bytes"),
    *("save", "savez", "savetxt", "tofile", "dump"),
    *("to_csv", "to_json", "to_excel", "to_parquet", "to_pickle"),
}


def _nodes(statements: Iterable[Statement]) -> Iterator[ast.AST]:
    return (node for statement in statements for node in ast.walk(tree_of(statement)))


def _called_by(node: ast.AST) -> list[ast.expr]:
    if not isinstance(node, ast.Call):
        return []
    passes = getattr(node.func, "id", getattr(node.func, "attr", "")) in HIGHER_ORDER
    keys = [keyword.value for keyword in node.keywords if keyword.arg == "key"]
    return [node.func, *keys, *node.args[: 1 if passes else 0]]


def _types_named_by(node: ast.AST) -> list[ast.expr]:
    """The `list` of `isinstance(x, list)`, `type(x) == list` or `defaultdict(list)`."""
    named: list[ast.expr] = []
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [*_, last]) if name in TAKE_A_TYPE:
            named = [last]
        case ast.Compare(ast.Call(ast.Name("type")), _, others):
            named = others
        case ast.keyword("dtype" | "default_factory", value):
            named = [value]
    return [part for each in named for part in ast.walk(each) if isinstance(part, ast.Name)]


def _renamed_by(node: ast.AST) -> list[ast.Name]:
    """The `sorted` of `order = sorted`, or of a parameter's default."""
    values: list[ast.expr | None] = [node.value] if isinstance(node, ast.Assign) else []
    values += [*node.defaults, *node.kw_defaults] if isinstance(node, ast.arguments) else []
    return [each for each in values if isinstance(each, ast.Name)]


def files_named_in(statement: Statement) -> list[str]:
    return re.findall(r"""['"]([\w ./-]{1,100}\.[A-Za-z]\w{1,6})['"]""", statement.text)


def attributes_needed(name: str, statements: Iterable[Statement]) -> list[str]:
    """What the value of `name` must have for these statements: `__call__` if they call it."""
    needed = set()
    for node in _nodes(each for each in statements if name in each.uses):
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == name:
            needed.add(node.attr)
        if any(
            getattr(each, "id", "") == name for each in _called_by(node) + _types_named_by(node)
        ):
            needed.add("__call__")
    return sorted(needed)


@functools.lru_cache(maxsize=1024)
def passed_for_an_effect(statement: Statement) -> frozenset[str]:
    """The `graph` of `add_edge(graph, 1, 2)`: a call whose result is unused may change it."""
    passed: list[ast.expr] = []
    for node in _nodes([statement] if statement.kind == "other" else []):
        match node:
            case ast.Expr(ast.Call(ast.Name(name), args)) if name not in (
                *vars(builtins),
                "display",
            ):
                passed += args
            case ast.Expr(ast.Call(ast.Attribute(attr=name), args)) if name in IN_PLACE:
                passed += args[:1]
            case ast.keyword("out", value):
                passed.append(value)
    return frozenset(each.id for each in passed if isinstance(each, ast.Name))


@functools.lru_cache(maxsize=1024)
def names_read(statement: Statement) -> frozenset[str]:
    """Its `uses`, without what it only sets."""
    # Python reads `µ` as `μ`, and the bar of `x̄` is no letter.
    text = unicodedata.normalize("NFKC", statement.text)
    once = (n for n in statement.binds if len(re.findall(rf"\b{re.escape(n)}(?!\w)", text)) < 2)
    return statement.uses.difference(once)


@functools.lru_cache(maxsize=1024)
def variables_read(statement: Statement) -> frozenset[str]:
    """Without attributes, such as the `scatter` of `ax.scatter`, or a loop's own variables."""
    return names_read(statement).intersection(_read_before_set(statement))


def _read_before_set(statement: Statement) -> Iterator[str]:
    waiting: list[tuple[list[ast.stmt], set[str]]] = [(tree_of(statement).body, set())]
    while waiting:
        block, known = waiting.pop()
        for node in block:
            inner = [each for part in BLOCKS if (each := getattr(node, part, None))]
            head = {*ast.iter_child_nodes(node)}.difference(*inner)
            names = [each for part in head for each in ast.walk(part) if isinstance(each, ast.Name)]
            stored = {each for each in names if isinstance(each.ctx, ast.Store)}
            read = names if isinstance(node, ast.AugAssign) else {*names} - stored
            yield from {each.id for each in read} - known
            known.update(each.id for each in stored)
            waiting += ((each, {*known}) for each in inner)


def _changed_by(statement: Statement) -> Iterator[ast.expr]:
    """All that it changes in place, or that a function which it defines does."""
    for node in _nodes([statement]):
        match node:
            case ast.Attribute(value, _, ast.Store() | ast.Del()):
                yield value
            case ast.Subscript(value, _, ast.Store() | ast.Del()):
                yield value
            case ast.Attribute(value, method) if method in CHANGING_METHODS:
                yield value
            case ast.Call(function, _, keywords):
                yield from (each.value for each in keywords if each.arg == "out")
                yield from (function for each in keywords if each.arg == "inplace")
            case ast.Global(names):
                yield from map(ast.Name, names)


@functools.lru_cache(maxsize=1024)
def names_changed(statement: Statement) -> frozenset[str]:
    """The notebook's variables that it changes in place, or that a function of its sets."""
    starts = {re.split(r"[.[]", ast.unparse(each))[0] for each in _changed_by(statement)}
    return statement.uses & starts | passed_for_an_effect(statement)


def seems_to_change(name: str, statement: Statement) -> bool:
    """Whether it sets this variable, or mentions it and changes anything, which may be a view."""
    return name in statement.binds or (name in statement.uses and any(_changed_by(statement)))


def _imported(nodes: Iterable[ast.AST]) -> dict[str, str]:
    """The full name behind each name that an import binds."""
    # Each star has a key of its own, since there may be several.
    imports = (each for node in nodes for each in imports_of(node))
    return {meant if bound == "*" else bound: meant for bound, meant, _ in imports}


def imported_as(name: str, statements: Iterable[Statement]) -> str:
    """What these statements import under this name, if anything."""
    return _imported(_nodes(each for each in statements if each.kind == "import")).get(name, "")


def _mentioned(nodes: list[ast.AST], imported: dict[str, str], defined: set[str]) -> Iterator[str]:
    """The full name of each thing from a library that these nodes refer to."""
    starred = [full.removesuffix("*") for full in imported.values() if full.endswith("*")]
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, (ast.Name, ast.Attribute)) and node not in inner:
            start, dot, rest = ast.unparse(node).partition(".")
            if start in imported:
                yield imported[start] + dot + rest
            elif start not in defined:
                yield from (library + start + dot + rest for library in starred)


def is_spelt_in(entry: str, text: str) -> bool:
    """A quick look for something that is banned, under any of its names."""
    usual = SYNONYMS.get(entry, entry)
    names = usual, *(second for second in SYNONYMS if SYNONYMS[second] == usual)
    return any(name.rpartition(".")[2] in text for name in names)


def banned_call(
    banned: Sequence[str], own: Iterable[Statement], others: Iterable[Statement], libraries: bool
) -> str:
    """The first entry of `banned` that the `own` statements call.

    An entry is a builtin (`sorted`), a method (`list.sort`, or `sort` on anything) or a library's
    function (`numpy.linalg.solve`). With `libraries`, it is also anything inside a library.
    """
    nodes = list(_nodes(own))
    imported = _imported([*_nodes(each for each in others if each.kind == "import"), *nodes])
    defined = {name for each in others if each.kind != "import" for name in each.binds}
    methods = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    defined |= methods | {node.arg for node in nodes if isinstance(node, ast.arg)}
    # A library's function may be called under another name, so to mention it is enough.
    entries = {SYNONYMS.get(entry, entry): entry for entry in banned}
    for full in _mentioned(nodes, imported, defined):
        if entry := entries.get(SYNONYMS.get(full, full)):
            return entry
    variables = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    renamed = (each for node in nodes for each in _renamed_by(node) if each.id not in variables)
    for called in (*(each for node in nodes for each in _called_by(node)), *renamed):
        start, dot, rest = ast.unparse(called).partition(".")
        full = (imported.get(start, start) + dot + rest).removeprefix("builtins.")
        last = full.rpartition(".")[2]
        for entry in banned:
            owner, _, name = entry.rpartition(".")
            if start in imported:
                bare = not owner and entry == last and not hasattr(builtins, entry)
                found = full == entry or bare or (libraries and library_of(full, [entry]))
            elif dot:
                is_method = isinstance(getattr(builtins, owner, None), type) or not owner
                found = is_method and name == last not in methods and not hasattr(builtins, entry)
            else:
                found = full == entry and hasattr(builtins, entry) and entry not in defined
            if found:
                return entry
    return ""
