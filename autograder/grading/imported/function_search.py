"""Find the line at fault in a function, with its question's tests as the judge of each edit.

No score changes, and nothing that these processes say is shown.
"""

import copy
import dataclasses
import functools
import itertools
import time
from collections import ChainMap
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from autograder.course.imported import Test
from autograder.grading.fingerprint import short_digest
from autograder.grading.imported.notebook_run import NotebookRun
from autograder.grading.imported.placing import statements_in
from autograder.grading.imported.planning import A_FILE
from autograder.grading.imported.ties import Ties
from autograder.grading.imported.work import SheetWork
from autograder.grading.result import NotebookBasis, QuestionResult, StoredRepair
from autograder.sandbox import wire
from autograder.sandbox.process import Allowance
from classkit.calling import Outcome
from classkit.reading.program import Program, Step, needed_for
from classkit.render import as_text
from classkit.repair.marked_line import Repair, point_out
from classkit.repair.running import OUT_OF_STEPS
from classkit.repair.search import GiveUp, Tried, repairs
from classkit.repair.trying import ConfirmedRepair, editable, text_of, tried_by_check, with_repair

# In the search's units. Each trial is a live test, which costs far more than a batched call.
WORK, WORK_OF_A_CASE, WORK_OF_A_REQUEST = 15_000, 150, 60
MOST_REQUESTS, MOST_SEARCHES, MOST_REMEMBERED = 1000, 2, 1000
# Each trial copies the notebook's values afresh. This is the room for about a million entries.
MOST_BYTES_TO_SEARCH = 2**26
# What each search found, by a digest of all that could decide it.
Findings = dict[str, Repair | None]


@dataclasses.dataclass(kw_only=True)
class _SearchRun(NotebookRun):
    """Runs the notebook up to a question's place, and tries edits there."""

    name: str
    # The function and its helpers, and the tests that judge each edit of them.
    steps: list[Step]
    judges: list[tuple[int, Test]]
    found: Repair | None = None
    # Whether a limit ended the search, and not its count.
    was_stopped: bool = False
    # The outcomes of the requests that the present trial has made.
    _outcomes: list[Outcome] | None = None

    def _run_from_the_top(self) -> bool:
        if not super()._run_from_the_top():
            return False
        self._process = self._session.load(self.judges[-1][0])
        self._made = dict(dict.items(self._scope))
        singles = [replace(test, cases=[case]) for _, test in self.judges for case in test.cases]
        tests = [functools.partial(self._try_all, test) for test in singles]
        # Steps do not count what the test itself does for an answer, as in a callback.
        self._deadline = time.process_time() + 8 * self.context.resources.limits.cpu_seconds
        self.found = next(repairs(text_of(self.steps), tests, work=WORK), None)
        return True

    def _send(self, call: wire.Call) -> Outcome:
        if self._outcomes is None:
            return super()._send(call)
        # A test may catch the error that stops an edit, and call again and again.
        if not self._outcomes or self._outcomes[-1].error != OUT_OF_STEPS:
            self._outcomes.append(super()._send(call))
        return self._outcomes[-1]

    def _try_all(self, test: Test, codes: Sequence[str], most_steps: int) -> list[Tried]:
        return [self._try(test, code, most_steps) for code in codes]

    def _try(self, test: Test, code: str, most_steps: int) -> Tried:
        redefine = wire.Call(self.name, [self.steps[0].module, code, most_steps], (), "redefine")
        outcomes: list[Outcome] = []
        self._outcomes = outcomes
        next(self._process.run([redefine], Allowance(self.context.resources.limits)))
        self._scope.set_here(**self._made)
        with self._surroundings(test, self._scope):
            (verdict,) = self._run_test(test, self._scope)
        if not self._process.alive or time.process_time() > self._deadline:
            self.was_stopped = True
            raise GiveUp
        work = WORK_OF_A_CASE + WORK_OF_A_REQUEST * len(outcomes)
        return tried_by_check(verdict.share == 1, outcomes, len(outcomes), work)


class Searches:
    """What the searches in one notebook found. None that is known already is run again."""

    def __init__(
        self, surroundings: str, of_class: Findings, earlier: NotebookBasis, digests: dict[str, str]
    ) -> None:
        """`digests` cover all that decides each test's result on this notebook."""
        self._surroundings, self._of_class = surroundings, of_class
        self._earlier_proofs, self._digests = earlier.proofs, digests
        self._known = ChainMap(msgspec.convert(earlier.searches, Findings), of_class)
        self.findings: Findings = {}
        self.proofs: dict[str, bool] = {}

    def proves(self, repair: Repair, edited: NotebookRun) -> bool:
        """Whether every test of this run passes. Only this student's own proof is remembered."""
        key = short_digest(repair.code, [self._digests[test.id] for _, test in edited.plan.stops])
        if key in self._earlier_proofs:
            return self.proofs.setdefault(key, self._earlier_proofs[key])
        verdicts = itertools.chain(*edited.go().verdicts.values())
        passes = all(verdict.share == 1 for verdict in verdicts)
        if not edited.had_accidents:
            self.proofs[key] = passes
        return passes

    def run(self, search: _SearchRun, program: Program) -> Repair | None:
        if (key := self._digest(search, program)) in self._known:
            self.findings[key] = self._known[key]
            return self._known[key]
        search.go()
        if not search.was_stopped:
            self.findings[key] = search.found
            if len(self._of_class) < MOST_REMEMBERED:
                self._of_class[key] = search.found
        return search.found

    def _digest(self, search: _SearchRun, program: Program) -> str:
        """Of the tests that judge, and of all that they and the function can reach."""
        judges = [test for _, test in search.judges]
        names = {search.name, "np"}.union(*(test.origins.needed for test in judges))
        texts = [step.statement.text for step in needed_for(names, program.steps)]
        files = [step.statement.text for step in program.steps if step.place.startswith(A_FILE)]
        above = [test for _, test in search.plan.stops if _bears_on(test, judges)]
        return short_digest(self._surroundings, search.name, texts, files, above, judges)


def _bears_on(earlier: Test, later: list[Test]) -> bool:
    """Whether a test may leave something behind for these."""
    own = earlier.origins
    changes_notebook = own.shared or own.patched or earlier.learnt.live
    return bool(changes_notebook) or any(test.origins.private for test in later)


def _find_repair(
    scored: NotebookRun,
    ties: Ties,
    searches: Searches,
    name: str,
    tests: list[Test],
    right: set[str],
) -> ConfirmedRepair | None:
    """An edit of that function, with which all these tests pass, and so do the `right` ones."""
    context, sheet = scored.context, scored.sheet
    plan, ids = ties.plan, {test.id for test in tests}
    stops = [(stop, test) for stop, test in plan.stops if test.id in ids]
    before = dataclasses.replace(plan.program, steps=plan.program.steps[: stops[-1][0]])
    steps, resources = editable(before, name, {}), context.resources
    requests = sum(test.learnt.requests for test in tests)
    if not steps or requests > MOST_REQUESTS or resources.max_bytes > MOST_BYTES_TO_SEARCH:
        return None
    earlier = plan.stops[: plan.stops.index(stops[0])]
    passed = [
        (stop, test)
        for stop, test in earlier
        if test.id in right and (test.id in ties.tied or name in ties.reach(test))
    ]
    # An edit is stopped by a count of steps. The clock is for what a library does in one call.
    short = replace(resources.limits, cpu_seconds=resources.limits.cpu_seconds / 4)
    context = dataclasses.replace(context, resources=dataclasses.replace(resources, limits=short))
    above = plan._replace(stops=[each for each in passed if each[1].id in ties.tied])
    search = _SearchRun(context, sheet, above, name=name, steps=steps, judges=stops)
    if repair := searches.run(search, before):
        edited = plan._replace(
            program=with_repair(plan.program, steps, repair), stops=passed + stops
        )
        if searches.proves(repair, NotebookRun(context, sheet, edited)):
            return ConfirmedRepair(text_of(steps), repair, True)
    return None


def marked_results(
    scored: NotebookRun,
    ties: Ties,
    searches: Searches,
    work: SheetWork,
    results: dict[str, QuestionResult],
) -> dict[str, QuestionResult]:
    """Of each function that a small edit puts right: its result, with the line marked."""
    marked, right = {}, {name for name, each in results.items() if each.status == "correct"}
    searched: set[str] = set()
    in_order = (test for _, test in ties.plan.stops)
    for answers, group in itertools.groupby(in_order, key=lambda test: test.answers):
        tests = list(group)
        lost = [results[t.id] for t in tests if results[t.id].status in ("wrong", "partial")]
        cells = work.written_for(answers) if lost else []
        asked = {name for test in tests for name in test.origins.needed}
        own = [each for cell in cells if cell.is_code for each in statements_in(cell.text)]
        names = [name for each in own if each.kind == "definition" for name in each.binds & asked]
        # A function that calls one which was searched most likely fails through that one.
        names = [name for name in names if searched.isdisjoint(ties.plan.program.reach(name))]
        found = None
        while names and not found and len(searched) < MOST_SEARCHES:
            searched.add(name := names.pop())
            found = _find_repair(scored, ties, searches, name, tests, right)
        if found:
            report = copy.copy(lost[0].report)
            point_out(report, found.source, found.repair, "passes every test")
            marked[lost[0].id] = replace(
                lost[0],
                report=report,
                mistakes=report.cause_ids,
                feedback=as_text(report),
                repair=StoredRepair(found.repair.lines, found.repair.code),
            )
    return marked
