"""Put a value of the solution's under a student's name, after one step of theirs.

Their later steps then run on it, so a further fault in those still shows.
"""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder.grading.solution_values import PartialResult
from autograder.grading.suite import Suite
from autograder.sandbox.shared_state import (
    GLOBAL_GENERATORS,
    call_text,
    generator_states,
    set_generator_states,
)
from classkit.reading.changes import steps_that_make
from classkit.reading.program import Program, Step
from classkit.reading.statements import parse, tree_of
from classkit.reading.usage import FILE_READERS


class Loan(NamedTuple):
    # None for before the first step.
    after: Step | None
    # What stands left of the last `=`: `z`, `m, b` or `table = alias`.
    target: str
    value: PartialResult
    # Then the target is a file's name, and the value its bytes.
    is_file: bool = False

    @classmethod
    def by_name(cls, after: Step | None, name: str, step_count: int) -> "Loan":
        expression = call_text(generator_states) if name == GLOBAL_GENERATORS else name
        return cls(after, name, PartialResult(step_count, expression))

    @classmethod
    def of_file(cls, after: Step | None, name: str, step_count: int) -> "Loan":
        return cls(after, name, PartialResult(step_count, f"open({name!r}, 'rb').read()"), True)

    @property
    def names(self) -> list[str]:
        return [self.target] if self.is_file else re.split("[ ,=]+", self.target)

    def as_code(self, lent: str) -> str:
        """The statement that puts the value of the expression `lent` in its place."""
        if self.is_file:
            return f"__import__('pathlib').Path({self.target!r}).write_bytes({lent})"
        if self.target == GLOBAL_GENERATORS:
            return call_text(set_generator_states, lent)
        return f"{self.target} = {lent}"

    def bears_on(self, used: set[str]) -> bool:
        if self.is_file:
            return not FILE_READERS.isdisjoint(used)
        return self.target == GLOBAL_GENERATORS or not used.isdisjoint(self.names)


def with_loans(program: Program, loans: Sequence[Loan]) -> tuple[Program, dict[str, PartialResult]]:
    """The program with a step for each loan, and the names under which those expect the values."""
    uses = Counter(loan.value for loan in loans)
    names = {value: f"__loan_{number}__" for number, value in enumerate(uses)}
    added: dict[Step | None, list[Step]] = {}
    for loan in loans:
        after, value = loan.after, loan.value
        # The step may be in a module. The steps between two loans of one value may change it.
        lent = f"__import__('__main__').{names[value]}"
        lent = f"__import__('copy').deepcopy({lent})" if uses[value] > 1 else lent
        (statement,) = parse(loan.as_code(lent)).statements
        step = after._replace(statement=statement) if after else Step("the handout", statement)
        added.setdefault(after, []).append(step)
    steps = [each for step in program.steps for each in (step, *added.get(step, ()))]
    lent_program = replace(program, steps=[*added.get(None, ()), *steps])
    return lent_program, {name: value for value, name in names.items()}


def loans_of_answer(suite: Suite, program: Program, name: str) -> list[Loan]:
    """The solution's value, after each step that makes the student's."""
    solution = suite.reference.solution
    given = {step.statement.text for step in solution.given_after(name)}
    making = [s for s in steps_that_make(program, name) if s.statement.text not in given]
    places: Sequence[Step | None] = making or [None]
    own = [Loan.by_name(step, name, solution.numbers_of_steps(name).stop) for step in places]
    return own + _loans_made_with(suite, program, name)


def _loans_made_with(suite: Suite, program: Program, name: str) -> list[Loan]:
    """What one statement makes along with an answer, as `train, test = split(table)` does."""
    solution = suite.reference.solution
    steps = solution.full_program.steps
    binding = [at for at in solution.numbers_of_steps(name) if name in steps[at].statement.binds]
    if not (binding and (theirs := program.binders_of(name))):
        return []
    own, due = _unpacked_into(theirs[-1]), _unpacked_into(steps[binding[-1]])
    by_place = dict(zip(own, due, strict=True)) if len(own) == len(due) else {}
    in_the_cell = solution.made_for(name).intersection(own)
    same = (by_place if by_place.get(name) == name else {}) | {n: n for n in sorted(in_the_cell)}
    stop = solution.numbers_of_steps(name).stop
    return [
        Loan(theirs[-1], target, PartialResult(binding[-1] + 1 if there in due else stop, there))
        for target, there in same.items()
        if target and there and target not in suite.forms
    ]


def _unpacked_into(step: Step) -> list[str]:
    match tree_of(step.statement).body[0]:
        case ast.Assign([ast.Tuple(parts) | ast.List(parts)]):
            return [getattr(each, "id", "") for each in parts]
    return []
