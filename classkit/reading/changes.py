"""Which names each step may change, following one value under several names."""

import ast
import dataclasses
import functools
import re
from collections.abc import Collection, Iterator

from classkit.reading.program import Program, Step
from classkit.reading.sections import ALIAS
from classkit.reading.statements import Statement, tree_of
from classkit.reading.usage import passed_for_an_effect, seems_to_change, variables_read


def _is_fitted(name: str, statement: Statement) -> bool:
    return bool(re.search(rf"\b{name}\.\w*fit\w*\(", statement.text))


def _called_for_an_effect(statement: Statement) -> Iterator[str]:
    """The `lake` of `lake.advance()`, also inside a loop."""
    for node in ast.walk(tree_of(statement)):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))) if name not in statement.binds:
                yield name


def _changed_in_place(statement: Statement) -> set[str]:
    """Any method may change its object, if its result is not kept."""
    if isinstance(tree_of(statement).body[0], ast.AugAssign) and statement.binds:
        return {*statement.binds}
    is_for_an_effect = not (statement.binds or statement.text.startswith(("print(", "display(")))
    return {*passed_for_an_effect(statement), *_called_for_an_effect(statement)} | {
        name
        for name in statement.touches - statement.binds - {"*"}
        if is_for_an_effect or _is_fitted(name, statement) or seems_to_change(name, statement)
    }


@functools.lru_cache(maxsize=8)
def changes_by(steps: tuple[Step, ...]) -> dict[Step, list[tuple[str, ...]]]:
    """For each step, the values that it sets or may change, each with all of its names."""
    names_of: dict[str, set[str]] = {}
    found = {}
    # `np.polyfit(...)` fits nothing in `np`.
    imported = {name for s in steps if s.statement.kind == "import" for name in s.statement.binds}
    for step in steps:
        statement = step.statement
        in_place = _changed_in_place(statement) - imported if statement.kind == "other" else set()
        for name in (bound := statement.binds - in_place):
            names_of.pop(name, set()).discard(name)
        if alias := ALIAS.fullmatch(statement.text):
            names_of[alias[1]] = names_of.setdefault(alias[2], {alias[2]})
            names_of[alias[1]].add(alias[1])
        shared = {tuple(sorted(names_of.get(name, [name]))) for name in in_place}
        found[step] = sorted({*zip(bound), *shared})
    return found


def steps_that_make(program: Program, name: str) -> list[Step]:
    """Those that set a value or may change it, from its work on and until another's."""
    changes = changes_by(tuple(program.steps))
    return [
        step
        for step in program.steps[len(program.before(name)) :]
        if name in step.towards or not (step.towards or name in step.reuses)
        if any(name in names for names in changes[step])
    ]


def through(program: Program, name: str) -> Program:
    """Without all that comes after the work on a value."""
    ends = [*program.work_on(name)[-1:], *steps_that_make(program, name)[-1:]]
    count = max(map(program.steps.index, ends), default=-1) + 1
    return dataclasses.replace(program, steps=program.steps[:count])


def sources_of(
    program: Program, name: str, wanted: set[str], answers: Collection[str] = ()
) -> Iterator[tuple[Step, tuple[str, ...]]]:
    """Each step on the way to a value, the last first, with the names of what it changes.

    The way ends at the work on any of the other `answers`.
    """
    changes = changes_by(tuple(program.steps))
    for step in reversed(through(program, name).steps):
        statement = step.statement
        made = step.towards | (statement.binds - step.reuses)
        answered = made.intersection(answers) - {name}
        for names in [each for each in changes[step] if wanted.intersection(each) - answered]:
            yield step, names
            wanted = wanted - (statement.binds - statement.touches) | variables_read(statement)


def is_plain_change(statement: Statement) -> bool:
    """In place, and not only because any method may be one."""
    changed = _changed_in_place(statement) if statement.kind == "other" else ()
    is_passed = bool(passed_for_an_effect(statement))
    return is_passed or any(seems_to_change(name, statement) for name in changed)
