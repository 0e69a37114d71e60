"""Which data an earlier answer may have left other than the solution does."""

import itertools
import random
import re
from collections.abc import Collection

import numpy as np

from autograder.grading.suite import Suite
from autograder.sandbox.wire import GLOBAL_GENERATORS
from classkit.facts import RANDOM
from classkit.reading.changes import changes_by, is_fitted
from classkit.reading.program import Program, Step, steps_of
from classkit.reading.usage import seems_to_change

# Any use changes one of these.
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def data_changed_before(
    suite: Suite, program: Program, question: str, faulty: Collection[str]
) -> list[str]:
    """The given names that this value uses, and that a cell above it changes, or should have.

    A change that the solution makes too was asked for. A mistake in it is charged here, where it
    shows, unless one of the `faulty` earlier answers is made from that name.
    """
    handout = [step.statement for step in steps_of(suite.public.handout)]
    texts = {each.text for each in handout}
    given = {n for each in handout if each.kind == "other" for n in each.binds} - suite.forms.keys()
    above = (*program.before(question), *suite.reference.program.before(question))
    written = [step.statement for step in above if step.statement.text not in texts]
    asked = [s for _, s, *_ in suite.reference.program.before(question) if s.text not in texts]

    def is_changed(name: str) -> bool:
        if isinstance(getattr(suite.reference.notebook, name, None), GENERATORS):
            return any(name in each.uses for each in written)
        if any(seems_to_change(name, each) for each in asked):
            return any(name in suite.reference.program.reach(each) for each in faulty)
        return any(seems_to_change(name, each) for each in written)

    used = program.builds_on(question)
    may_draw = (
        not RANDOM.isdisjoint(each.uses.union(*map(program.builds_on, each.uses)))
        for each in written
        if each.kind == "other"
    )
    is_seeded = any("seed" in step.statement.uses for step in above)
    shares_draws = is_seeded and bool(RANDOM & used) and any(may_draw)
    return sorted(filter(is_changed, given & used)) + [GLOBAL_GENERATORS] * shares_draws


def values_built_on(
    suite: Suite, program: Program, question: str, earlier: Collection[str]
) -> set[str]:
    """The earlier answers that this value uses, and what one statement makes along with them."""

    def made_with_answers(side: Program) -> set[str]:
        made = (step.statement.binds for step in side.before(question))
        return set().union(*(names for names in made if names & answers))

    answers = {name for name in earlier if suite.forms[name] == "value"}
    behind = suite.names_behind(question, program) | program.builds_on(question)
    along = made_with_answers(program) & made_with_answers(suite.reference.program)
    return behind & (answers | (along - suite.forms.keys()))


def changed_above(program: Program, question: str) -> set[str]:
    """The names that the student's own statements above a value may change."""
    above = [step.statement for step in program.before(question)]
    changes = zip(above, changes_by(above), strict=True)
    own = (values for statement, values in changes if statement.text not in program.given)
    return {name for values in own for names in values for name in names}


def steps_to_undo(
    program: Program, question: str, answers: set[str], lent: list[str], questions: Collection[str]
) -> set[Step]:
    """The steps after which the stand-ins are put back, since each may replace or change one.

    What the work on this question does to an earlier value is part of its answer, and stays.
    """
    above, own = program.before(question), {*program.work_on(question)}
    settled = {name for step in above for name in step.statement.binds if name in lent}
    found = {
        step
        for step in program.steps
        if step.statement.binds & ({*answers, "*"} - settled if step in own else {*answers, "*"})
        or (step.statement.touches & answers and step not in own)
    }
    # Not while an answer is still being made: `model.fit(...)` would change the stand-in.
    for name in answers.intersection(lent):
        found.difference_update(_making(program, name, questions)[:-1])
    return found | {*above[-1:]}


def _making(program: Program, name: str, questions: Collection[str]) -> list[Step]:
    """From where a value is first set to its last change before the work on another question."""
    others = {*questions} - {name}
    steps: list[Step] = []
    count = 0
    for step in itertools.dropwhile(lambda s: name not in s.statement.binds, program.steps):
        if steps and name not in step.towards and others & (step.statement.binds | step.towards):
            break
        steps.append(step)
        each = step.statement
        if name in each.binds or re.match(rf"{name}\b", each.text) or is_fitted(name, each):
            count = len(steps)
    return steps[:count]
