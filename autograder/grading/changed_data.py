"""Which data an earlier answer may have left other than the solution does."""

import itertools
import random
import re
from collections.abc import Collection, Iterator

import numpy as np

from autograder.grading.suite import Suite
from autograder.sandbox.wire import GLOBAL_GENERATORS
from classkit.facts import RANDOM
from classkit.reading.program import Program, Step, steps_of
from classkit.reading.usage import seems_to_change

# Any use changes one of these.
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
MOST_RENAMINGS = 4
COPY = re.compile(r"(\w+) *= *(\w+)(?:\.copy\(.*\))?")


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
    solution = suite.reference.program
    written = [s for _, s, *_ in program.before(question) if s.text not in program.given]
    copies = [{*found.groups()} for each in written if (found := COPY.fullmatch(each.text))]

    def carried(side: Program) -> list[str]:
        above = (step.statement for step in side.before(question))
        made = {name for each in above if each.kind == "other" for name in each.binds}
        used = set().union(*(step.statement.uses for step in side.work_on(question)))
        return sorted(made & used & {*faulty}.union(*map(side.reach, faulty)))

    def may_be_the_same(theirs: str, ours: str) -> bool:
        """To use the raw table where the cleaned one is due is a fault of its own."""
        is_private = ours not in suite.forms and not solution.binders_of(theirs)
        is_copy = {theirs, ours} in copies and any(seems_to_change(theirs, s) for s in written)
        return theirs == ours or is_private or is_copy

    if suite.forms[question] == "value":
        pairs = itertools.product(carried(program), carried(solution))
        yield from [{a: b} for a, b in pairs if may_be_the_same(a, b)][:MOST_RENAMINGS]


def steps_to_undo(
    program: Program, question: str, answers: set[str], lent: list[str], questions: Collection[str]
) -> set[Step]:
    """The steps after which the stand-ins are put back, since each may replace or change one."""
    own = {*program.work_on(question)}
    found = {
        step
        for step in program.steps
        if step.statement.binds & {*answers, "*"}
        or (step.statement.touches & answers and step not in own)
    }
    # Not while an answer is still being made: `model.fit(...)` would change the stand-in.
    for name in answers.intersection(lent):
        found.difference_update(_making(program, name, questions)[:-1])
    return found | {*program.before(question)[-1:]}


def _making(program: Program, name: str, questions: Collection[str]) -> list[Step]:
    """From where a value is first set to its last change before the work on another question."""
    others = {*questions} - {name}
    changes = re.compile(rf"^{name}\b|\b{name}\.\w*fit\w*\(")
    steps: list[Step] = []
    count = 0
    for step in itertools.dropwhile(lambda s: name not in s.statement.binds, program.steps):
        if steps and name not in step.towards and others & (step.statement.binds | step.towards):
            break
        steps.append(step)
        if name in step.statement.binds or changes.search(step.statement.text):
            count = len(steps)
    return steps[:count]
