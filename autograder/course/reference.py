"""The reference answers: the part of `solution.py` that defines them, without its figures."""

import inspect
import marshal
from types import SimpleNamespace
from typing import Any

from autograder.course.kit import use_kit
from autograder.course.layout import Assignment
from autograder.errors import CourseError
from classkit.reading.cells import Cell
from classkit.reading.program import Program, needed_for, steps_of
from classkit.reading.statements import parse


def read_source(assignment: Assignment, name: str) -> str:
    path = assignment.sources / name
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise CourseError(
            f"{path} cannot be read ({getattr(error, 'strerror', error)}), and assignment "
            f"{assignment.id!r} needs it. Restore it, or take the assignment out of course.yml."
        ) from None


def reference_program(assignment: Assignment) -> Program:
    source = read_source(assignment, "solution.py")
    if error := parse(source).error:
        raise CourseError(f"{assignment.solution}: {error}.")
    return Program(needed_for(assignment.points, steps_of([Cell(True, source, "the solution")])))


def load_reference(assignment: Assignment) -> SimpleNamespace:
    """Run the reference in this process. Its attributes are the answers."""
    use_kit(assignment.root / "assignments" / "classkit")
    scope: dict[str, Any] = {"__name__": f"solution_{assignment.id}"}
    for _, statement in reference_program(assignment).steps:
        try:
            exec(marshal.loads(statement.code), scope)
        except Exception as error:
            raise CourseError(f"{assignment.solution}, line {statement.line}: {error!r}") from None
    for name in assignment.points:
        if not (callable(scope.get(name)) or isinstance(scope.get(name), str)):
            raise CourseError(
                f"{assignment.root / 'course.yml'}: assignment {assignment.id!r} gives points to "
                f"{name!r}, but {assignment.solution} defines no such function or formula.\n"
                "Add it there, or remove the question. No grades were changed."
            )
    return SimpleNamespace(**{name: scope[name] for name in assignment.points})


def parameters_of(answer: Any) -> list[inspect.Parameter]:
    return list(inspect.signature(answer).parameters.values())
