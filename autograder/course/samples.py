"""Read `mistakes.py` and `alternatives.py`: answers that can be pasted into a solved handout."""

import ast
import re
from dataclasses import dataclass

from autograder.course.layout import Assignment
from autograder.course.solution import Solution, read_source
from autograder.errors import CourseError
from classkit.reading.cells import Cell
from classkit.reading.program import Step, needed_for, steps_of
from classkit.reading.statements import parse

# These imports are there for the reader and the linter.
NOT_PASTED = re.compile(r"from (\.|autograder\b)")


@dataclass(frozen=True)
class Sample:
    question: str
    id: str
    # Defines the answer under its question's name, after the imports and helpers that it uses.
    code: str
    hint: str = ""
    textbook: bool = False


def mistakes(assignment: Assignment) -> list[Sample]:
    return _samples(assignment, "mistakes.py", "mistake")


def alternatives(assignment: Assignment) -> list[Sample]:
    return _samples(assignment, "alternatives.py", "alternative")


def _samples(assignment: Assignment, file: str, marker: str) -> list[Sample]:
    if assignment.settings.imported:
        return []
    source, solution = read_source(assignment, file, optional=True), Solution(assignment)
    if error := parse(source).error:
        raise CourseError(f"{assignment.sources / file}: {error}.")
    steps = steps_of([Cell(True, source, file)])
    entries = [step for step in steps if step.statement.text.startswith(f"@{marker}")]
    helpers = [s for s in steps if s not in entries and not NOT_PASTED.match(s.statement.text)]
    found: dict[tuple[str, str], Sample] = {}
    for entry in entries:
        sample = _sample(entry, helpers, solution)
        place = f"{assignment.sources / file}, line {entry.statement.line}"
        if sample is None or sample.question not in (*assignment.points, *solution.to_write):
            raise CourseError(
                f'{place}: write @{marker}("QUESTION") above a function or a class, with one of: '
                f"{', '.join(assignment.points)}."
            )
        if found.setdefault((sample.question, sample.id), sample) is not sample:
            raise CourseError(f"{place}: {sample.question} already has a {marker} {sample.id!r}.")
    return list(found.values())


def _sample(entry: Step, helpers: list[Step], solution: Solution) -> Sample | None:
    node = ast.parse(entry.statement.text).body[0]
    if not isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return None
    match node.decorator_list[0]:
        case ast.Call(_, [ast.Constant(str(question))], flags):
            name, hint = node.name, ast.get_docstring(node) or ""
        case _:
            return None
    node.name = question
    node.decorator_list = node.decorator_list[1:]
    node.body = node.body[bool(hint) :] or [ast.Pass()]
    code = ast.unparse(node)
    is_defined = re.search(
        rf"(?m)^(def|class) {question}\b", solution.full_program.source_of(question)
    )
    # Where the answer is a value or a formula, the function returns it.
    if isinstance(node, ast.FunctionDef) and not ast.unparse(node.args) and not is_defined:
        match node.body:
            case [ast.Return(ast.expr() as value)]:
                code = f"{question} = {ast.unparse(value)}"
            case _:
                code += f"\n{question} = {question}()"
    used = [step.statement.text for step in needed_for(entry.statement.uses, helpers)]
    textbook = any(flag.arg == "textbook" and ast.literal_eval(flag.value) for flag in flags)
    return Sample(question, name, "\n\n".join([*used, code]), " ".join(hint.split()), textbook)
