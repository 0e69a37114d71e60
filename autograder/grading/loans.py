"""Put a value from the middle of the solution under a student's name, at one step of theirs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from classkit.reading.program import Program, Step
from classkit.reading.statements import parse


class PartialResult(NamedTuple):
    """What an expression gives once so many of the solution's steps have run."""

    steps: int
    expression: str


class Loan(NamedTuple):
    after: Step
    # What stands left of the last `=`: `z`, `m, b` or `table = alias`.
    target: str
    value: PartialResult

    @property
    def names(self) -> list[str]:
        return re.findall(r"\w+", self.target)


def with_loans(program: Program, loans: Sequence[Loan]) -> tuple[Program, dict[str, PartialResult]]:
    """The program with a step for each loan, and the values that those steps must be given."""
    values, added = {}, dict[Step, list[Step]]()
    for number, (after, target, value) in enumerate(loans):
        values[lent := f"__loan_{number}__"] = value
        (statement,) = parse(f"{target} = {lent}").statements
        added.setdefault(after, []).append(after._replace(statement=statement))
    steps = [each for step in program.steps for each in (step, *added.get(step, ()))]
    return replace(program, steps=steps), values
