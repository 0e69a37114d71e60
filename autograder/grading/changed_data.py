"""Which data an earlier answer may have left other than the solution does."""

import itertools
import random
from collections.abc import Collection, Iterator

import numpy as np

from autograder.grading.suite import Suite
from autograder.sandbox.wire import GLOBAL_GENERATORS
from classkit.facts import RANDOM
from classkit.reading.program import Program, steps_of
from classkit.reading.usage import seems_to_change

# Any use changes one of these.
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
MOST_RENAMINGS = 4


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


def renamings(
    suite: Suite, program: Program, question: str, faulty: Collection[str]
) -> Iterator[dict[str, str]]:
    """A name that carries a faulty answer's work into this value, with the solution's for it.

    A student may work on a copy of the given table, and call it what they like.
    """

    def carried(side: Program) -> list[str]:
        above = (step.statement for step in side.before(question))
        made = {name for each in above if each.kind == "other" for name in each.binds}
        used = set().union(*(step.statement.uses for step in side.work_on(question)))
        return sorted(made & used & {*faulty}.union(*map(side.reach, faulty)))

    if suite.forms[question] == "value":
        own = [name for name in carried(program) if name not in suite.forms]
        pairs = itertools.product(own, carried(suite.reference.program))
        yield from ({theirs: ours} for theirs, ours in itertools.islice(pairs, MOST_RENAMINGS))
