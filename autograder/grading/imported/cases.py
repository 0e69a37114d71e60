"""Run one case of a test, of any format, and say how it failed."""

import ast
import functools
import inspect
import io
import numbers
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any, NamedTuple

from autograder.course.imported import ImportedCase, Test
from autograder.grading.imported.placing import without_idle_magics
from autograder.grading.imported.scope import Scope
from autograder.sandbox.handles import is_handle
from classkit.diagnosis.wording import show
from classkit.plain import clean
from classkit.report import Example

# The text of each cell or file of tests, by the file name under which it was compiled.
_SOURCES: dict[str, str] = {}
MAX_SHOWN = 1500
# NumPy 2 prints `np.True_` and `np.float64(0.5)` where its tests were written for `True` and `0.5`.
NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:u?int|float|complex|str_)\d*\(([^()]*)\))")


@dataclass
class Progress:
    """How far a case has come. It is read after the case has ended, in whatever way."""

    # Called before anything hidden runs.
    before_hidden: Callable[[], None]
    only_visible: bool
    statement: str = ""
    in_hidden: bool = False
    # Whether a statement that students can see is still to come.
    more_visible: bool = False
    last_value: Any = None
    example: Example | None = None


class Piece(NamedTuple):
    text: str
    lines: range
    code: CodeType


class _Globals(ast.NodeTransformer):
    """Python sets a `global` name straight in the dictionary, where a Scope would not notice."""

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._names or isinstance(node.ctx, ast.Load):
            return node
        scope = ast.Call(ast.Name("globals", ast.Load()), [], [])
        return ast.copy_location(ast.Subscript(scope, ast.Constant(node.id), node.ctx), node)


class _Rewriter(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        names = {name for part in node.body if isinstance(part, ast.Global) for name in part.names}
        return self.generic_visit(_Globals(names).visit(node))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id == "type" and len(node.args) == 1:
            node.func.id = "__type__"
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        self.generic_visit(node)
        match node.test:
            case ast.Compare(left, [ast.Eq()], [right]):
                sides = [left, right]
                node.test.left, node.test.comparators[0] = map(_watched, range(2), sides)
            case ast.Call(ast.Attribute(attr=name) | ast.Name(name), [_, _, *_]) if "close" in name:
                node.test.args[:2] = map(_watched, range(2), node.test.args[:2])
        return node


def _watched(side: int, value: ast.expr) -> ast.expr:
    if isinstance(value, ast.Starred):
        return value
    call = ast.Call(ast.Name("__seen__", ast.Load()), [ast.Constant(side), value], [])
    return ast.copy_location(call, value)


def _compile(tree: Any, mode: str, source: str = "") -> CodeType:
    """Feedback quotes the failing line from `source`, which may be an earlier test's cell."""
    _SOURCES[name := f"<test {hash(source):x}>"] = source
    code: CodeType = compile(ast.fix_missing_locations(_Rewriter().visit(tree)), name, mode)
    return code


@functools.lru_cache(maxsize=4096)
def pieces_of(source: str) -> list[Piece]:
    """A cell's top-level statements. The last gives its value, as in Jupyter."""
    source = without_idle_magics(source)
    body, pieces = ast.parse(source).body, []
    for node in body:
        text = ast.get_source_segment(source, node) or ""
        lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
        if node is body[-1] and isinstance(node, ast.Expr) and not source.rstrip().endswith(";"):
            code = _compile(ast.Expression(node.value), "eval", source)
        else:
            code = _compile(ast.Module([node], []), "exec", source)
        pieces.append(Piece(text, lines, code))
    return pieces


@functools.lru_cache(maxsize=4096)
def examples_of(source: str) -> list[tuple[Any, CodeType]]:
    import doctest

    return [
        (each, _compile(ast.parse(each.source, mode="single"), "single"))
        for each in doctest.DocTestParser().get_examples(source)
        if not each.options.get(doctest.SKIP)
    ]


@functools.lru_cache(maxsize=1024)
def compiled_file(source: str) -> CodeType:
    return _compile(ast.parse(source), "exec", source)


def run_case(test: Test, case: ImportedCase, scope: Scope, progress: Progress) -> None:
    """Raises if it fails."""
    if case.hidden:
        progress.in_hidden = True
        progress.before_hidden()
    if case.kind == "cell":
        _run_cell(case, scope, progress)
    elif case.kind == "doctest":
        with scope.temporary_names():
            _run_doctest(case, scope, progress)
    else:
        with scope.temporary_names():
            _run_function(test, case, scope)


def _run_cell(case: ImportedCase, scope: Scope, progress: Progress) -> None:
    hidden = set(case.hidden_lines)
    # A visible statement may have a hidden part, which makes all of it hidden.
    pieces = [(piece, not hidden.isdisjoint(piece.lines)) for piece in pieces_of(case.source)]
    last_visible = max((at for at, each in enumerate(pieces) if not each[1]), default=-1)
    for at, (piece, is_hidden) in enumerate(pieces):
        if is_hidden and progress.only_visible:
            continue
        if is_hidden:
            progress.before_hidden()
        progress.statement, progress.in_hidden = piece.text, is_hidden
        progress.more_visible = at < last_visible
        scope.compared.clear()
        progress.last_value = eval(piece.code, scope)


def _run_function(test: Test, case: ImportedCase, scope: Scope) -> None:
    # The file has globals of its own, as in otter.
    names = {"__builtins__": scope["__builtins__"], "__name__": "test"}
    exec(compiled_file(test.file), names)
    function = names[case.source]
    wanted = inspect.signature(function).parameters
    scope.compared.clear()
    function(**{name: scope if name == "env" else scope.get(name) for name in wanted})


def _run_doctest(case: ImportedCase, scope: Scope, progress: Progress) -> None:
    usual = sys.stdout, sys.displayhook
    try:
        for example, code in examples_of(case.source):
            progress.statement = example.source.rstrip()
            sys.stdout = printed = io.StringIO()
            sys.displayhook = lambda value: None if value is None else print(repr(value))
            scope.compared.clear()
            try:
                exec(code, scope)
                want, got = example.want, printed.getvalue()
                got += "\n" * (got[-1:] not in ("", "\n"))
            except Exception as error:
                if example.exc_msg is None:
                    raise
                error.__notes__ = []
                want, got = example.exc_msg, traceback.format_exception_only(error)[-1]
            if got != want and not _is_accepted(want, got, example.options):
                got, want = (_short(text) or "(nothing)" for text in (got, want))
                progress.example = Example(_short(progress.statement), [], got, want)
                raise AssertionError(f"it gives {got} where the test expects {want}")
    finally:
        sys.stdout, sys.displayhook = usual


def _is_accepted(want: str, got: str, options: dict[int, bool]) -> bool:
    import doctest

    flags = sum(flag for flag, is_on in options.items() if is_on)
    if flags & doctest.IGNORE_EXCEPTION_DETAIL:
        want, got = (text.partition(":")[0].rpartition(".")[2].strip() for text in (want, got))
    plain = (NUMPY_SCALAR.sub(lambda m: m[1] or m[2], text) for text in (want, got))
    return doctest.OutputChecker().check_output(*plain, flags)  # type: ignore[call-arg,arg-type]


def ending_of(value: Any) -> str:
    """What a cell's last value may say about its score: see `Learnt.ends_with`."""
    if is_handle(value):
        return ""
    if value is None:
        return "nothing"
    if type(value).__name__ == "bool":
        return "truth" if value else ""
    return "points" if isinstance(value, numbers.Real) else ""


def is_score(value: Any, case: ImportedCase) -> bool:
    return ending_of(value) == "points" and bool(0 <= value <= case.points * (1 + 1e-9))


def share_earned(test: Test, case: ImportedCase, value: Any) -> float:
    """Of a case that ran to its end. A cell's last value may be its points."""
    if test.learnt.ends_with == "truth":
        return float(ending_of(value) == "truth")
    if not (test.learnt.ends_with and case.points):
        return 1.0
    if is_score(value, case):
        return float(value) / case.points
    # A test may give a number only when points are lost.
    return float(value is None or test.learnt.ends_with == "nothing")


def _short(text: str) -> str:
    text = clean(text).strip("\n")
    return text if len(text) <= MAX_SHOWN else text[:MAX_SHOWN] + "..."


def _shown(value: Any) -> str:
    """Without asking anything of the notebook, whose process may have ended."""
    if is_handle(value):
        return f"an object of the class {type(value).__name__}"
    if isinstance(value, Iterator):
        return "an iterator, such as a generator"
    return repr(value) if type(value) is float else show(value)


def example_of_ending(test: Test, case: ImportedCase, progress: Progress, printed: str) -> Example:
    """For a cell that ran to its end, and whose last value says that points were lost."""
    got = "\n".join(filter(None, [printed.strip(), _shown(progress.last_value)]))
    expected = "True" if test.learnt.ends_with == "truth" else f"{case.points:g}"
    return Example(_short(case.source), [], _short(got), expected)


def _failing_line(error: BaseException) -> str:
    """The innermost line of the author's tests. Empty if that is in a doctest."""
    for frame, number in reversed([*traceback.walk_tb(error.__traceback__)]):
        if (source := _SOURCES.get(frame.f_code.co_filename)) is not None:
            return "".join(source.split("\n")[number - 1 : number]).strip()
    return ""


def example_of(error: BaseException, scope: Scope, progress: Progress, printed: str) -> Example:
    """The failure in full. It quotes the test, and whatever the notebook's code said."""
    if progress.example:
        return progress.example
    line = _failing_line(error)
    call = progress.statement or line
    where = [f"In the test: {line}"] * bool(line and line not in call.split("\n")[0])
    where += getattr(error, "__notes__", [])
    said = f"{type(error).__name__}: {str(error).strip()}".rstrip(": ")
    got, expected = "\n".join(filter(None, [printed.strip(), said])), ""
    if type(error) is AssertionError and len(scope.compared) == 2 and "assert" in line + call:
        sides = [_shown(scope.compared[side]) for side in range(2)]
        words = filter(None, [printed.strip(), str(error).strip()])
        # Which side is the student's is known only where the other is spelt out in the test.
        if re.search(r"(==|,) *[-\d'\"\[({]|== *(True|False|None)", line or call):
            got, expected = "\n".join([sides[0], *words]), sides[1]
        else:
            got = "\n".join([f"The test compared {sides[0]} with {sides[1]}.", *words])
    return Example(_short(call), [], _short(got), _short(expected), _short("\n".join(where)))
