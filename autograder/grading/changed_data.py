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
from classkit.reading.usage import names_read, seems_to_change

# Any use changes one of these.
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
MOST_RENAMINGS = 4
COPY = re.compile(r"(\w+) *= *(\w+)(?:\.copy\(.*\))?")


def data_changed_before(
    suite: Suite, program: Program, question: str, faulty: Collection[str]
) -> list[str]:
    """The given names that this value uses, and that a cell above it changes, or should have.

    A change that the solution makes too was asked for. A mistake in it is charged here, where it
    shows, unless one of the `faulty` earlier answers is made from that name.
    """
    if suite.forms[question] != "value":
        return []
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
    suite: Suite,
    program: Program,
    question: str,
    faulty: Collection[str],
    affected: Collection[str],
) -> Iterator[dict[str, str]]:
    """A name that carries an earlier fault into this value, with the solution's for it.

    A student may work on a copy of the given table, and call it what they like. The `affected`
    values are the faulty ones, and those that were right given what they were made from.
    """
    if suite.forms[question] != "value":
        return
    solution, order = suite.reference.program, list(suite.forms)
    written = [s for _, s, *_ in program.before(question) if s.text not in program.given]
    copies = [{*found.groups()} for each in written if (found := COPY.fullmatch(each.text))]

    def carried(side: Program) -> dict[str, int]:
        """Each name that it takes over, with the number of the question that last changed it."""
        above = side.before(question)
        made = {name for s in above if s.statement.kind == "other" for name in s.statement.binds}
        read = set().union(*(names_read(step.statement) for step in side.work_on(question)))
        sources = set().union(*(_sources_of(above, name) for name in affected))
        work = {step: order.index(n) for n in reversed(order) for step in side.work_on(n)}
        return {
            name: max(work.get(s, -1) for s in above if seems_to_change(name, s.statement))
            for name in sorted(made & read & sources)
        }

    def may_be_the_same(theirs: str, ours: str) -> bool:
        """To use the raw table where the cleaned one is due is a fault of its own."""
        is_private = not solution.binders_of(theirs)
        same = {theirs}.union(*(pair for pair in copies if theirs in pair)) - {ours}
        was_altered = any(seems_to_change(n, s) for s in written for n in same - s.binds)
        is_copy = {theirs, ours} in copies and (is_private or was_altered)
        missed = order[own[theirs] + 1 : due[ours] + 1]
        is_up_to_date = not missed or not {*missed}.isdisjoint(faulty)
        serves_for_it = is_copy or (is_private and ours not in suite.forms)
        return theirs == ours or (serves_for_it and is_up_to_date)

    own, due = carried(program), carried(solution)
    yield from [{a: b} for a in own for b in due if may_be_the_same(a, b)][:MOST_RENAMINGS]


def _sources_of(steps: list[Step], name: str) -> set[str]:
    """The name, and all that its value was worked out from. A backup of one of them is not."""
    found = {name}
    for _, statement, *_ in reversed(steps):
        if any(seems_to_change(each, statement) for each in found & statement.uses):
            found |= names_read(statement)
    return found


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
