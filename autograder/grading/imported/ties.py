"""Which of a notebook's tests may affect one another, and which can run alone.

In doubt a test is tied to the others, which costs only time.
"""

import dataclasses
from collections.abc import Collection

from autograder.course.imported import Test
from autograder.grading.imported.planning import Plan
from autograder.grading.independence import FAR_REACHING, SideEffects, imports_any, side_effects_of
from classkit.reading.program import needed_for

# With one of these words, a test may reach names that it does not spell out.
REACHES_ANYTHING = {*FAR_REACHING, "global", "dir", "getattr", "inspect", "__main__"}


class Ties:
    def __init__(self, plan: Plan, helpers: Collection[str]) -> None:
        """`helpers` are the modules that the author gives."""
        self.plan, self._helpers = plan, helpers
        # For each test, the steps that make what it asks for.
        self.steps = {
            test.id: needed_for(test.origins.needed, plan.program.steps[:stop])
            for stop, test in plan.stops
        }
        self.tied = self._find_tied()

    def reach(self, test: Test) -> set[str]:
        return {*test.origins.needed}.union(*(s.statement.uses for s in self.steps[test.id]))

    def _find_tied(self) -> set[str]:
        program, tests = self.plan.program, [test for _, test in self.plan.stops]
        if (
            program.modules
            or SideEffects.ANYWHERE in map(side_effects_of, program.statements)
            or any(t.origins.patched or REACHES_ANYTHING & {*t.origins.needed} for t in tests)
        ):
            return {test.id for test in tests}
        read = {name for each in program.statements for name in each.uses - each.binds}
        passed_on = {name for test in tests for name in test.origins.private}
        # The notebook's names that the tests so far have set.
        tied, set_by_tests = set(), set[str]()
        for test in tests:
            sets = {*test.origins.shared, *read.intersection(test.origins.inputs)}
            set_by_tests |= sets
            if (
                sets
                or self._keeps_state(test)
                or not passed_on.isdisjoint(test.origins.needed)
                or not set_by_tests.isdisjoint(self.reach(test))
                or any(
                    side_effects_of(each) or imports_any(each, self._helpers)
                    for _, each, *_ in self.steps[test.id]
                )
            ):
                tied.add(test.id)
        return tied

    def _keeps_state(self, test: Test) -> bool:
        """Whether it uses a value, a file or a module of the author's, which it might change."""
        learnt, given = test.learnt, test.origins.trusted.values()
        code = "\n".join([*given, test.file, *(case.source for case in test.cases)])
        return (
            (learnt.live or learnt.their_files or learnt.their_helpers)
            or not all(text.startswith(("import ", "from ", "def ")) for text in given)
            or any(helper in code for helper in self._helpers)
        )

    def with_whole_notebook(self, ids: Collection[str]) -> Plan:
        """A plan for these tests, and for the tied ones above them."""
        stops = self.plan.stops
        last = max((at for at, (_, test) in enumerate(stops) if test.id in ids), default=-1)
        wanted = {*ids, *self.tied}
        return self.plan._replace(stops=[s for s in stops[: last + 1] if s[1].id in wanted])

    def least_for(self, ids: Collection[str]) -> Plan:
        """The same, or only these tests and the steps that they need, if none is tied."""
        if not self.tied.isdisjoint(ids):
            return self.with_whole_notebook(ids)
        program, needed = self.plan.program, {step for each in ids for step in self.steps[each]}
        kept = [step in needed for step in program.steps]
        steps = [step for step in program.steps if step in needed]
        stops = [(sum(kept[:stop]), test) for stop, test in self.plan.stops if test.id in ids]
        return Plan(dataclasses.replace(program, steps=steps), stops)
