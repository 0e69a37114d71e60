"""Which other answers one relies on, and which of them the handout tells a student to call."""

import ast
import re

from autograder.grading.suite import Suite
from classkit.reading.program import Program, steps_of

ASKS_TO_CALL = (
    r"\b(?:[Cc]all(?:s|ing)?|(?:[Rr]e)?[Uu]s(?:e|es|ing)|(?:with|from|on) your)\b[^.]*?\b{0}\b"
)


def answers_relied_on(suite: Suite, program: Program, name: str) -> list[str]:
    """Those that it may use, and for which the reference may stand in. They are scored before it.

    A later function is among them unless it builds on this answer, and so would give that away.
    """
    reach = program.reach(name, *suite.names_behind(name, program))
    # A stand-in reads and sets variables in the notebook, even if the student's function does not.
    reach = reach.union(*(suite.states[each].varying for each in reach & suite.states.keys()))
    reach |= {each for each, state in suite.states.items() if state.changed & reach}
    reach &= suite.used_by_others
    order = list(suite.checks)
    above, below = order[: order.index(name)], order[order.index(name) + 1 :]
    return [each for each in above if each in reach] + [
        each
        for each in below
        if each in reach and each in suite.pure_functions and each in program.builds_on(name)
        if name not in program.reach(each) | suite.reference.program.reach(each)
    ]


def part_of_handout(suite: Suite, name: str) -> str:
    """The text since the answer before it, and its own cell."""
    text, questions = "", suite.public.questions.keys()
    for cell in suite.public.handout:
        bound = {each for step in steps_of([cell]) for each in step.statement.binds}
        if name in bound:
            return text + cell.text
        text = "" if bound & questions else text + "\n" + cell.text * (not cell.is_code)
    return text


def answers_it_may_call(suite: Suite, name: str) -> set[str]:
    """Those that the solution or a check calls, and those that its part of the handout asks for."""
    text, questions = part_of_handout(suite, name), suite.public.questions
    named = {q for q in questions if re.search(rf"{ASKS_TO_CALL.format(q)}|\b{q}\(", text)}
    named |= suite.names_behind(name, suite.reference.program)
    return named.union(*map(suite.reference.program.reach, named | {name}))


def ignores_its_arguments(program: Program, name: str) -> bool:
    """Whether a function only passes, raises or returns a constant: it reads no argument."""
    match ast.parse(program.source_of(name)).body:
        case [ast.FunctionDef(args=parameters, body=body)] if parameters.args:
            read = {getattr(node, "id", "") for part in body for node in ast.walk(part)}
            return read.isdisjoint(each.arg for each in parameters.args)
    return False
