"""Keep an earlier result for each of a notebook's tests that nothing new could change."""

from collections.abc import Iterable

from autograder.grading.fingerprint import short_digest
from autograder.grading.imported.planning import Plan
from autograder.grading.imported.ties import Ties
from autograder.grading.result import NotebookBasis, QuestionResult
from classkit.reading.program import Step


def _as_written(steps: Iterable[Step]) -> list[tuple[str, int]]:
    return [(step.statement.text, step.statement.line) for step in steps]


class NotebookReuse:
    def __init__(
        self,
        ties: Ties,
        of_tests: dict[str, str],
        before: NotebookBasis,
        earlier: Iterable[QuestionResult],
    ) -> None:
        """`of_tests` has a digest of all that decides each test's result, but for the program."""
        self._ties, self._before, (program, stops) = ties, before, ties.plan
        self.program_digest = short_digest(
            [(step.place, step.module) for step in program.steps],
            _as_written(program.steps),
            program.notes,
            [(stop, of_tests[test.id]) for stop, test in stops if test.id in ties.tied],
            # Nothing below the last test runs.
            [stop for stop, _ in stops[-1:]],
        )
        self.digests = {
            name: short_digest(own, _as_written(ties.steps[name]))
            if name not in ties.tied
            else short_digest(own, self.program_digest)
            for name, own in of_tests.items()
        }
        results = {each.id: each for each in earlier} | before.unmarked
        self.kept = {n: results[n] for n, now in self.digests.items() if before.tests.get(n) == now}

    @property
    def is_unchanged(self) -> bool:
        return (self._before.program, self._before.tests) == (self.program_digest, self.digests)

    @property
    def plan(self) -> Plan:
        """What must run. Which failed statements a student may be told of depends on every test."""
        ties, due = self._ties, self.digests.keys() - self.kept.keys()
        if not self.kept or self._before.skipped_something:
            return ties.plan
        if self._before.program == self.program_digest:
            return ties.least_for(due)
        return ties.with_whole_notebook({*due, ties.plan.stops[-1][1].id})
