"""A student's program as it stood once a value was answered, before later work could change it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from autograder.grading.suite import Suite
from classkit.reading.changes import is_plain_change, through
from classkit.reading.program import Program
from classkit.reading.usage import names_read


def as_answered(suite: Suite, program: Program, name: str) -> Program:
    """The program down to this answer, and then the handout's cells above the next question."""
    steps, after = through(program, name).steps, suite.reference.solution.given_after(name)
    given = [step for step in after if step.statement.text in program.given]
    texts, start = {step.statement.text for step in given}, len(program.before(name))
    own = [step for step in steps[start:] if step.statement.text not in texts]
    return replace(program, steps=[*steps[:start], *own, *given])


def earlier_states(suite: Suite, program: Program, name: str) -> Iterator[Program]:
    """Those in which a value that ends up wrong may have been right."""
    later = program.steps[len(through(program, name).steps) :]
    # Through any name, since one array or table can be a view of another.
    may_change = any(name in step.reuses or is_plain_change(step.statement) for step in later)
    if may_change or suite.reference.as_answered(name) is not suite.reference:
        yield as_answered(suite, program, name)
    # As in `rows = rows.dropna()`, where the next answer's cell begins.
    binders = program.binders_of(name)
    if not binders or name not in names_read((last := binders[-1]).statement):
        return
    cell = [step for step in program.steps if step.place == last.place]
    is_shared = any(step.statement.binds & suite.forms.keys() - {name} for step in cell)
    # Of a word or a truth value, a second try could be a guess.
    has_few = isinstance(getattr(suite.reference.notebook, name), (str, bool, np.bool_))
    if is_shared and binders[0].place != last.place and not has_few:
        above = program.steps[: program.steps.index(cell[0])]
        yield as_answered(suite, replace(program, steps=above), name)
