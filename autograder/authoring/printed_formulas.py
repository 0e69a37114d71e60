"""Find where a text prints the answer to a formula question, in any notation or letters."""

import ast
import contextlib
import itertools
import re
import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from autograder.course.layout import Assignment
from autograder.course.solution import Solution
from autograder.course.stubs import literal_in
from autograder.grading.public_checks import stored_public_checks
from classkit.formula import FormulaError, evaluate, parse
from classkit.grammar import CONSTANTS, FUNCTIONS
from classkit.notation import GREEK
from classkit.public import Question
from classkit.reading.program import Program

# Smaller formulas, such as 1 - p, are everybody's. In other letters, so are a few more.
LEAST_STEPS, LEAST_STEPS_IN_OTHER_LETTERS = 2, 3
# With fewer different results at the public points, a match could be chance.
LEAST_RESULTS = 3
MOST_RENAMINGS = 5040

MATHS = re.compile(r"\$\$(.+?)\$\$|\$([^$]+)\$|\\\[(.+?)\\\]|\\\((.+?)\\\)", re.DOTALL)
# Names and numbers that are joined by signs or brackets, as in code or plain text.
OPERAND = r"[-( ]{0,6}[\w.]{1,40}\){0,6}"
PLAIN = re.compile(rf"(?<![\w.])(?:{OPERAND}(?: ?(?:\*\*|[-+*/^]) ?|\()){{1,60}}{OPERAND}")
# These end one formula and start another.
BETWEEN = re.compile(
    r"\\(?:sum|prod|int)(?:[_^](?:\{[^{}]*\}|\w))*|[=,;&<>]|\\\\"
    r"|\\(?:q?quad|approx|propto|equiv|[lg]eq?|leftarrow|(?:begin|end)\{\w+\})(?![a-z])"
)
# f(x) and P(1 \mid x) each stand for one number.
APPLIED = re.compile(
    r"(?<![A-Za-z\\])[A-Za-z]\((?:\s*[A-Za-z]\s*|\\mathbf\{\w\}|[^()]*\\mid[^()]*)\)"
)
INDEXED = re.compile(rf"({'|'.join(GREEK)}|[A-Za-z])_(?:\{{(\w+)\}}|(\w))")
LETTERS = sorted({*string.ascii_letters, *GREEK} - CONSTANTS.keys())


class Asked(NamedTuple):
    assignment: str
    question: Question
    # How many operations its answer has.
    steps: int


def formulas_asked_in(assignment: Assignment) -> list[Asked]:
    """The formula questions of the last build, apart from those too small to be recognised."""
    public = stored_public_checks(assignment)
    questions = [q for q in (public.questions.values() if public else ()) if q.kind == "formula"]
    program, asked = Solution(assignment).full_program if questions else Program(), []
    for question in questions:
        answer = literal_in(program.source_of(question.id), question.id)
        steps = LEAST_STEPS_IN_OTHER_LETTERS
        # The solution may work it out, or may have changed since the build.
        with contextlib.suppress(FormulaError):
            steps = _steps(parse(answer, question.parameters)) if isinstance(answer, str) else steps
        if steps >= LEAST_STEPS and len({c.expected for c in question.cases}) >= LEAST_RESULTS:
            asked.append(Asked(assignment.id, question, steps))
    return asked


def printed_formulas(text: str, asked: Iterable[Asked]) -> Iterator[tuple[Asked, str]]:
    """Each question whose answer is in the text, with the formula that gives it away."""
    formulas = {ast.unparse(part): part for tree in _trees(text) for part in _parts(tree)}
    for each in asked:
        found = (written for written, tree in formulas.items() if _answers(tree, each))
        if written := next(found, ""):
            yield each, written


def _trees(text: str) -> Iterator[ast.expr]:
    for found in MATHS.finditer(text):
        maths = "".join(found.groups(""))
        for number, applied in enumerate(dict.fromkeys(APPLIED.findall(maths))):
            maths = maths.replace(applied, f" F_{{{number}}} ")
        indexed = (f"{name}_{long or short}" for name, long, short in INDEXED.findall(maths))
        symbols = [*LETTERS, *indexed]
        for piece in BETWEEN.split(maths):
            yield from _readable(piece, symbols)
    for found in PLAIN.finditer(MATHS.sub("\n", text)):
        yield from _readable(found[0], [])


def _readable(text: str, symbols: list[str]) -> Iterator[ast.expr]:
    """The whole text as a formula. Failing that, what can be read in and around its brackets."""
    try:
        yield parse(text, symbols)
    except FormulaError:
        for inner in _inside_brackets(text):
            yield from _readable(inner, symbols)


def _inside_brackets(text: str) -> list[str]:
    """What the outermost brackets hold. A bracket with no partner only cuts the text in two."""
    opened: list[int] = []
    inside = []
    for at, character in enumerate(text):
        if character in "([{":
            opened.append(at)
        elif character in ")]}":
            if not opened:
                return [text[:at], text[at + 1 :]]
            start = opened.pop()
            inside += [] if opened else [text[start + 1 : at]]
    return [text[: opened[0]], text[opened[0] + 1 :]] if opened else inside


def _steps(tree: ast.expr) -> int:
    return sum(isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Call)) for node in ast.walk(tree))


def _parts(tree: ast.expr) -> Iterator[ast.expr]:
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.expr))
    return (node for node in nodes if _steps(node) >= LEAST_STEPS)


def _answers(tree: ast.expr, asked: Asked) -> bool:
    """Whether it gives the answer or its logarithm, of either sign, at every public point."""
    question = asked.question
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    names = sorted(used - FUNCTIONS.keys() - (CONSTANTS.keys() - set(question.parameters)))
    own = [name.replace("_", "") for name in question.parameters]
    renamings = itertools.permutations(range(len(own)), len(names))
    orders = list(itertools.islice(renamings, MOST_RENAMINGS))
    if min(_steps(tree), asked.steps) < LEAST_STEPS_IN_OTHER_LETTERS:
        plain = [name.replace("_", "") for name in names]
        orders = [tuple(map(own.index, plain))] if set(plain) <= set(own) else []
    if not (names and orders):
        return False
    # For each name, its value under each renaming at each point.
    values = np.array([case.values for case in question.cases]).T[np.transpose(orders)]
    try:
        got = evaluate(ast.unparse(tree), **dict(zip(names, values, strict=True)))
    except FormulaError:
        return False
    right = np.array([case.expected for case in question.cases])
    with np.errstate(all="ignore"):
        forms = (sign * form for form in (right, np.log(right)) for sign in (1, -1))
        return any(np.isclose(got, form, 1e-9, 1e-12).all(axis=1).any() for form in forms)
