"""What the notebook and the grader share in trying candidates: which code, and how near it came."""

import ast
import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from classkit.calling import Outcome, StepCount
from classkit.compare import close, matches, numbers
from classkit.examples import agrees
from classkit.plain import unpack
from classkit.public import Case, Question
from classkit.reading.cells import Cell
from classkit.reading.program import Program, Step, steps_of
from classkit.reading.statements import tree_of
from classkit.repair.marked_line import Repair
from classkit.repair.search import Tried
from classkit.report import Report

MOST_HELPERS = 6
BYTES_PER_UNIT_OF_WORK = 20


class ConfirmedRepair(NamedTuple):
    source: str
    repair: Repair
    # Whether it earns full marks. If not, it is not reported as a repair.
    is_complete: bool


def needs_a_line(question: Question, report: Report) -> bool:
    """Not if a listed mistake explains it. Many different slips pick the same candidate, though."""
    if question.kind != "function" or any(cause.id == "banned_library" for cause in report.causes):
        return False
    is_explained = any(cause.known and cause.explains_all for cause in report.causes)
    return bool(question.score_name) or not is_explained


def editable(program: Program, name: str, questions: dict[str, Question]) -> list[Step]:
    """The answer's definition, then those of the student's own helpers that it calls."""
    made = {bound: step for step in program.steps for bound in step.statement.binds}
    last = {bound: step for bound, step in made.items() if step.statement.kind == "definition"}
    if name not in last:
        return []
    steps = [last[name]]
    for step in steps:
        for used in sorted(step.statement.uses & last.keys() - questions.keys()):
            helper = last[used]
            is_own = helper.statement.text not in program.given and helper.module == step.module
            if is_own and helper not in steps and _is_function(helper):
                steps.append(helper)
    return steps[: 1 + MOST_HELPERS]


def _is_function(step: Step) -> bool:
    return isinstance(tree_of(step.statement).body[0], ast.FunctionDef)


def text_of(steps: list[Step]) -> str:
    return "\n\n".join(step.statement.text for step in steps)


def with_repair(program: Program, steps: list[Step], repair: Repair) -> Program:
    edited = steps_of([Cell(True, repair.code, "")])
    new = {old: old._replace(statement=s.statement) for old, s in zip(steps, edited, strict=False)}
    return dataclasses.replace(program, steps=[new.get(step, step) for step in program.steps])


def is_numeric(cases: list[Case], examples: Sequence[dict[str, Any]] = ()) -> bool:
    """The inputs of a docstring's examples are only text, so their results tell instead."""
    values = [value for case in cases for value in case.values]
    values = values or [unpack(example["value"]) for example in examples]
    return any(isinstance(value, (float, np.ndarray)) for value in values)


def plain_among(cases: list[Case]) -> list[int]:
    """The positions of the cases that are not special, if the author has told them apart."""
    plain = [at for at, case in enumerate(cases) if not (case.unless or case.stable)]
    return plain if len(plain) < len(cases) else []


def tried_on(question: Question, case: Case, outcome: Outcome) -> Tried:
    attempt = question.result_on(case, outcome)
    if attempt.complaint or outcome.banned:
        nearness = 0.8 * _nearness(attempt.got, case.expected) if outcome.returned else 0
    else:
        nearness = 0.9 if outcome.changed and question.unchanged else 1
    size = _bytes(case.arguments) + (_bytes(outcome.value) if outcome.returned else 0)
    return Tried(nearness, step_count_of(outcome), outcome.error, size // BYTES_PER_UNIT_OF_WORK)


def tried_on_examples(question: Question, outcome: Outcome) -> Tried:
    seen, count = unpack(outcome.value), len(question.examples)
    right = sum(map(agrees, question.examples, seen)) if type(seen) is list else 0
    return Tried(right / count, step_count_of(outcome), outcome.error, 60 * count)


def tried_by_check(passed: bool, outcomes: list[Outcome], live: int, work: int) -> Tried:
    """The check made the last `live` of these requests one by one, and any others in a batch."""
    counts = [*map(step_count_of, outcomes)]
    lines = [line for each in counts for line in each.lines]
    total = StepCount(sum(r.steps for r in counts), sum(r.calls for r in counts), lines)
    # A check stops at its first failure, so one that got further came nearer.
    nearness = 1 if passed else 0.8 * live / (live + 3)
    errors = (each.error for each in reversed(outcomes[-1:] if live else outcomes) if each.error)
    return Tried(nearness, total, next(errors, ""), work)


def step_count_of(outcome: Outcome) -> StepCount:
    """It comes from beside the student's code, so it may only add to the work."""
    count = outcome.step_count or StepCount(0, 0, [])
    return StepCount(max(count.steps, 0), max(count.calls, 0), count.lines)


def _bytes(tree: Any) -> int:
    if type(tree) is list:
        return 8 + sum(map(_bytes, tree))
    return len(tree) if type(tree) in (bytes, str) else 8


def _nearness(got: Any, expected: Any) -> float:
    """Something for a result at all, more for the right shape, and most for each right part."""
    if type(expected) is tuple and type(got) in (tuple, list) and len(got) == len(expected) > 0:
        parts = zip(got, expected, strict=True)
        return sum(1 if matches(*part) else _nearness(*part) for part in parts) / len(expected)
    if got is None:
        return 0
    if (
        isinstance(expected, np.ndarray)
        and expected.dtype.kind in "biuf"
        and (array := numbers(got)) is not None
    ):
        if array.shape != expected.shape:
            return 0.1
        # The right values in another order are nearly there.
        return 0.7 if close(np.sort(array, None), np.sort(expected, None)) else 0.3
    is_number = isinstance(expected, (int, float, np.number))
    return 0.3 if isinstance(got, (int, float, np.number) if is_number else type(expected)) else 0.1
