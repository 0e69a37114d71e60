"""Which data the cells above a value may have left other than the solution does."""

from collections.abc import Collection

from autograder.grading.leftovers import GENERATORS
from autograder.grading.suite import Suite
from autograder.sandbox.shared_state import GLOBAL_GENERATORS
from classkit.facts import RANDOM
from classkit.reading.changes import changes_by, is_plain_change
from classkit.reading.program import Program, Step, steps_of
from classkit.reading.statements import Statement
from classkit.reading.usage import files_named_in, seems_to_change


def _given_data(suite: Suite) -> set[str]:
    handout = (step.statement for step in steps_of(suite.public.handout))
    return {n for each in handout if each.kind == "other" for n in each.binds} - suite.forms.keys()


def _written(suite: Suite, steps: list[Step]) -> set[Statement]:
    texts = {step.statement.text for step in steps_of(suite.public.handout)}
    return {step.statement for step in steps if step.statement.text not in texts}


def _is_generator(suite: Suite, name: str) -> bool:
    return isinstance(getattr(suite.reference.notebook, name, None), GENERATORS)


def changed_as_asked(suite: Suite, question: str) -> list[str]:
    """The data that the solution changes on its way to this value, or in the same cell."""
    solution = suite.reference.solution
    work = solution.numbers_of_steps(question)
    asked = _written(suite, solution.full_program.steps[: work.stop])
    own = (each.uses for each in solution.statements_for(question))
    used = solution.full_program.reach(question).union(*own)
    given, earlier = _given_data(suite), suite.values_above(question)
    return sorted(
        name
        for name in used
        if _is_generator(suite, name)
        or (name in given and any(seems_to_change(name, each) for each in asked))
        or (name in earlier and any(seems_to_change(name, s) for s in asked if name not in s.binds))
    )


def files_made(suite: Suite, question: str) -> list[str]:
    """Those that the solution's cell for this value is the first to name, and that nobody gave."""
    solution = suite.reference.solution
    above = solution.full_program.statements[: solution.numbers_of_steps(question).start]
    known = set(solution.given_files).union(*map(files_named_in, above))
    return sorted(set().union(*map(files_named_in, solution.statements_for(question))) - known)


def changed_unasked(
    suite: Suite, program: Program, question: str, excused: Collection[Step]
) -> list[str]:
    """The given data that this value uses, and that only `excused` steps of the student's change.

    Any other change, and a mistake in one that the solution makes too, is charged where it shows.
    Generators count either way, since a right answer may draw more numbers or fewer.
    """
    solution, above = suite.reference.solution, program.before(question)
    solutions_steps = solution.full_program.steps[: solution.numbers_of_steps(question).start]
    own, asked = _written(suite, above), _written(suite, solutions_steps)
    changes = changes_by(tuple(program.steps))
    changing = [
        step
        for step in above
        if step.statement in own and (step.statement.binds or is_plain_change(step.statement))
    ]

    def is_changed(name: str) -> bool:
        if _is_generator(suite, name):
            return any(name in each.uses for each in (*own, *asked))
        steps = [step for step in changing if any(name in names for names in changes[step])]
        is_asked = any(seems_to_change(name, each) for each in asked)
        return bool(steps) and all(step in excused for step in steps) and not is_asked

    used = program.builds_on(question)
    may_draw = (
        not RANDOM.isdisjoint(each.uses.union(*map(program.builds_on, each.uses)))
        for each in (*own, *asked)
        if each.kind == "other"
    )
    is_seeded = any("seed" in step.statement.uses for step in (*above, *solutions_steps))
    shares_draws = is_seeded and bool(RANDOM & used) and any(may_draw)
    data = sorted(filter(is_changed, _given_data(suite) & used))
    return data + [GLOBAL_GENERATORS] * shares_draws
