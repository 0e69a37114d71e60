"""Leave out the drawing and examples that no test looks at, and the imports that only they need."""

import ast
import functools
import re
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import NamedTuple

from classkit.reading.program import Step
from classkit.reading.statements import Statement, tree_of

DRAWING_IMPORT = re.compile(
    r"(import|from) (matplotlib|mpl_toolkits|seaborn|plotly|bokeh|altair|ipywidgets|IPython)\b"
)
# Methods of tables that only show something.
SHOWING = {"plot", "hist", "boxplot", "barh", "scatter", "show", "head", "describe", "info"}
# To leave out a call of one of these would change what later statements find.
CHANGING = re.compile(r"rand|rng|sample|shuffle|choice|\.pop\b|\bnext\(|savefig|imsave|:=")
WRITES = re.compile(r"seed|\bopen\(|\.to_\w+\(|\.save|\.dump|\.write|\bimport ")


class Calls(NamedTuple):
    """Enough of a statement to say whether it only draws."""

    # Each call that it makes for its effect or its result, such as ("plt", "plot").
    paths: tuple[tuple[str, ...], ...]
    # It does nothing but these calls, and the binding of plain names.
    is_simple: bool


def _path(node: ast.AST) -> tuple[str, ...]:
    match node:
        case ast.Name(name):
            return (name,)
        case ast.Attribute(value, name):
            return (*_path(value), name)
        case ast.Call(value) | ast.Subscript(value):
            return _path(value)
    return ("",)


@functools.lru_cache(maxsize=4096)
def _calls_in(text: str) -> Calls:
    try:
        (top,) = ast.parse(text).body
    except (SyntaxError, ValueError):
        return Calls((), False)
    calls, is_simple, waiting = [], not CHANGING.search(text), [top]
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef(body=body) if node is top:
                waiting += body
            case ast.For(body=body, orelse=rest) | ast.If(body=body, orelse=rest):
                waiting += [*body, *rest]
            case ast.Expr(ast.Call() as call):
                calls.append(_path(call))
            case ast.Assign(targets, value):
                stored = [part for target in targets for part in ast.walk(target)]
                for part in stored:
                    if isinstance(part, ast.Attribute | ast.Subscript):
                        calls.append(_path(part)[:1])
                if node is top and isinstance(value, ast.Call):
                    calls.append(_path(value)[:1])
            case ast.Expr(ast.Constant()) | ast.Pass() | ast.Return(None):
                pass
            case _:
                is_simple = False
    return Calls(tuple(calls), is_simple and not text.startswith("@"))


@functools.lru_cache(maxsize=4096)
def _may_change_something(definition: Statement) -> bool:
    """Whether to call it may change what it did not make itself, such as an argument."""
    made, parameters, changed = {"print"}, set(), set()
    for node in ast.walk(tree_of(definition)):
        match node:
            case ast.arg(name):
                parameters.add(name)
            case ast.Assign(targets):
                made.update(each.id for each in targets if isinstance(each, ast.Name))
            case ast.AugAssign(target) | ast.Expr(ast.Call() as target):
                changed.add(_path(target)[0])
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                changed.add(_path(node)[0])
    text = definition.text
    return not changed <= made - parameters or "global " in text or bool(CHANGING.search(text))


def _drawing(steps: list[Step]) -> tuple[set[int], set[str]]:
    """The numbers of the steps that only draw, and the names of the libraries that they use."""
    tools: set[str] = set()
    libraries: set[str] = set()
    # The notebook's own functions, and the names that each uses.
    functions: dict[str, Statement] = {}
    uses: dict[str, set[str]] = {}
    found = set()
    for number, (_, statement, *_) in enumerate(steps):
        if statement.kind == "import":
            libraries |= statement.binds if DRAWING_IMPORT.match(statement.text) else set()
            tools |= statement.binds & libraries
            continue
        draws = False
        if statement.uses & tools or statement.uses & SHOWING:
            calls, is_simple = _calls_in(statement.text)
            own = [call for call in calls if call != ("print",)]
            shows = (call[0] in tools or not SHOWING.isdisjoint(call[1:]) for call in own)
            if is_simple and own and all(shows):
                called = _reach(statement.uses, uses) & functions.keys() - tools
                draws = not any(_may_change_something(functions[name]) for name in called)
        if statement.kind == "definition":
            for name in statement.binds:
                functions[name], uses[name] = statement, set(statement.uses)
        elif draws:
            found.add(number)
        tools = tools | statement.binds if draws else tools - statement.binds
    return found, libraries


def _reach(names: Collection[str], definitions: Mapping[str, set[str]]) -> set[str]:
    reached, waiting = set(names), list(names)
    while waiting:
        new = definitions.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached


def _is_code(statement: Statement) -> bool:
    return statement.kind in ("definition", "stub")


def unneeded(
    steps: list[Step], needs: Mapping[int, set[str]], draws: bool, examples: Collection[str]
) -> set[int]:
    """The steps to leave out. `needs` has the names that tests ask for, before each step.

    `examples` has the text of statements that need run only for the names that they make.
    """
    drawing, libraries = (set(), set()) if draws else _drawing(steps)
    imported = {name for _, each, *_ in steps if each.kind == "import" for name in each.binds}
    definitions: dict[str, set[str]] = {}
    for _, statement, *_ in steps:
        if _is_code(statement) or "lambda" in statement.text or statement.text[:4] == "try:":
            for name in statement.binds:
                definitions.setdefault(name, set()).update(statement.uses)
    # A method may be called at any time, on an object that was made long before.
    classes = (s.statement for s in steps if s.statement.text.startswith("class "))
    by_methods = _reach(set().union(*(each.uses for each in classes)), definitions)
    left_out: set[int] = set()
    wanted: set[str] = set()
    ever_used = {"*"}
    # From the last cell up, so that each knows what is wanted of it.
    for _, group in groupby(reversed(range(len(steps))), key=lambda number: steps[number].place):
        cell = {number: steps[number].statement for number in group}
        used: set[str] = set()
        for number, statement in cell.items():
            used |= _reach(needs.get(number + 1, ()), definitions)
            is_example = statement.text in examples and not _has_effects(statement, imported)
            if number in drawing or statement.kind == "import":
                continue
            if is_example and (statement.binds | statement.touches - imported).isdisjoint(
                wanted | used | by_methods
            ):
                left_out.update([number] * (statement.kind == "other" or statement.text[0] == "@"))
            elif not _is_code(statement) or _runs_code(statement):
                used |= _reach(statement.uses, definitions)
        drawn = [cell[number] for number in drawing.intersection(cell)]
        made = set().union(*(each.binds | each.touches for each in drawn)) - libraries - imported
        made -= {name for each in drawn if each.uses & SHOWING for name in _subject(each)}
        if made & (wanted | used):
            left_out -= cell.keys()
            used |= _reach(set().union(*(each.uses for each in cell.values())), definitions)
        else:
            left_out.update(drawing.intersection(cell))
        ever_used |= used
        kept = [statement for number, statement in cell.items() if number not in left_out]
        wanted = (wanted | used) - _made_afresh(kept[::-1])
    for number, (_, statement, module, *_) in enumerate(steps):
        is_idle = statement.kind == "import" and not module
        if is_idle and ever_used.isdisjoint(statement.binds | statement.touches):
            left_out.add(number)
    return left_out


def _has_effects(statement: Statement, imported: set[str]) -> bool:
    """On a library's settings, a generator or a file, which any later statement may count on."""
    if statement.kind != "other":
        return False
    sets = not statement.binds and statement.text.partition(".")[0] in imported
    return sets or bool(CHANGING.search(statement.text) or WRITES.search(statement.text))


def _subject(statement: Statement) -> set[str]:
    """The table in `table.plot()`, which that leaves as it is."""
    calls = _calls_in(statement.text).paths
    tables = {call[0] for call in calls if not SHOWING.isdisjoint(call[1:])}
    return {name for name in tables if not re.search(r"(?i)ax|fig", name)} - statement.binds


def _made_afresh(cell: list[Statement]) -> set[str]:
    """The names that a cell makes before it reads them."""
    made: set[str] = set()
    read: set[str] = set()
    for statement in cell:
        targets, _, value = statement.text.partition(" = ")
        fresh = statement.binds if re.fullmatch(r"[\w, ()]+", targets) and value else frozenset()
        read |= (statement.uses - fresh | fresh.intersection(re.findall(r"\w+", value))) - made
        made |= fresh - read
    return made


def _runs_code(statement: Statement) -> bool:
    """Whether a definition does so as it is made: for a default, a decorator or a class's body."""
    return not re.match(r"def \w+\([^=]*\)( *->[^:]*)?:", statement.text)
