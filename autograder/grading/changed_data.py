"""Which data an earlier answer may have left other than the solution does."""

import random
from collections.abc import Collection

import numpy as np

from autograder.grading.suite import Suite
from autograder.sandbox.wire import GLOBAL_GENERATORS
from classkit.facts import RANDOM
from classkit.reading.program import Program, steps_of
from classkit.reading.usage import seems_to_change

# Any use changes one of these.
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def data_changed_before(suite: Suite, program: Program, question: str) -> list[str]:
    """The given names that this value uses, and that a cell above it changes, or should have."""
    if suite.forms[question] != "value":
        return []
    handout = [step.statement for step in steps_of(suite.public.handout)]
    texts = {each.text for each in handout}
    given = {n for each in handout if each.kind == "other" for n in each.binds} - suite.forms.keys()
    above = (*program.before(question), *suite.reference.program.before(question))
    written = [step.statement for step in above if step.statement.text not in texts]

    def is_changed(name: str) -> bool:
        if isinstance(getattr(suite.reference.notebook, name, None), GENERATORS):
            return any(name in each.uses for each in written)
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
    if suite.forms[question] != "value":
        return set()

    def made_with_answers(side: Program) -> set[str]:
        made = (step.statement.binds for step in side.before(question))
        return set().union(*(names for names in made if names & answers))

    answers = {name for name in earlier if suite.forms[name] == "value"}
    behind = suite.names_behind(question, program) | program.builds_on(question)
    along = made_with_answers(program) & made_with_answers(suite.reference.program)
    return behind & (answers | (along - suite.forms.keys()))
