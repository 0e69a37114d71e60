"""Try the likeliest edits first, and build on those that help, until a count of work is spent."""

import ast
import contextlib
import dataclasses
import heapq
import itertools
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from classkit.calling import StepCount
from classkit.repair.additions import additions
from classkit.repair.expressions import expression_edits, misspellings
from classkit.repair.marked_line import Repair
from classkit.repair.names import NamesInScope
from classkit.repair.running import OUT_OF_STEPS
from classkit.repair.source import Edit, EditableCode
from classkit.repair.statement_edits import missing_statements, statement_edits

# Work is counted, never timed. A unit is roughly a microsecond.
WORK = 240_000
MAX_CHARACTERS, MOST_NODES = 20_000, 2_500
BATCH, STEPS_IN_A_BATCH = 16, 20_000
MOST_FIRST_TESTS = 3
# An edit that leaves some tests failing must fix this many, or it could be chance.
LEAST_FIXED = 3
# The steps that a candidate gets on its first test, at least; and on any test, at most.
FEW_STEPS, MOST_STEPS = 600, 50_000
# What is added to the cost of a second edit, by what the first one did.
AFTER_FIXING_SOME, AFTER_COMING_NEARER, AFTER_ANY = 0.25, 2.0, 3.0
# About what it adds to the nearness if one of three parts comes right.
ONE_PART_RIGHT = 0.18
# The cost of an edit on a line that raised an exception is multiplied by this.
WHERE_IT_CRASHED = 0.75
NUMERIC = re.compile(r"\b(np|numpy|math)\.|\*\*| @ |\.(dot|shape|T)\b")


class Tried(NamedTuple):
    """What one candidate did in one test."""

    # 1 if it passed, and 0 if it gave no result. In between, how much of the result is right.
    nearness: float
    step_count: StepCount
    # The name of the exception, if it raised one.
    error: str = ""
    # What the test cost apart from the candidate's own steps.
    work: int = 0

    @property
    def passed(self) -> bool:
        return self.nearness == 1


# Runs one test on each candidate's code, and stops each after so many steps.
Test = Callable[[Sequence[str], int], list[Tried]]


class GiveUp(Exception):
    """Raised by a test, to end the search."""


@dataclass
class _Base:
    """Code that is still wrong, from which one more edit is tried."""

    edits: tuple[Edit, ...]
    cost: float
    # What it did in the tests that it is known to fail, the quickest first.
    failures: dict[int, Tried]
    untried: Iterator[Edit] = field(init=False)

    @property
    def quickest(self) -> tuple[int, Tried]:
        return next(iter(self.failures.items()))


def edits_of(source: EditableCode, numeric: bool) -> list[Edit]:
    edits: list[Edit] = []
    for function in (node for node in source.parents if isinstance(node, ast.FunctionDef)):
        if not any(isinstance(outer, ast.FunctionDef) for outer in source.around(function)):
            names = NamesInScope(source, function)
            edits += missing_statements(source, names, numeric)
            edits += misspellings(source, names)
            for node in names.nodes:
                if isinstance(node, ast.stmt):
                    edits += statement_edits(source, names, node)
                if isinstance(node, (ast.expr, ast.AugAssign)):
                    edits += expression_edits(source, names, node)
                if isinstance(node, ast.expr):
                    edits += additions(source, names, node, numeric)
    return edits


def repairs(
    code: str,
    tests: Sequence[Test],
    numeric: bool = False,
    work: float = WORK,
    most_edits: int = 2,
    plain: Collection[int] = (),
) -> Iterator[Repair]:
    """Each edited code that passes all the tests, the likeliest first.

    `numeric` says that the inputs are floats or arrays, where the code itself may not show it.
    `plain` are the tests with no special case. One edit that fixes all of them comes last.
    """
    try:
        source = EditableCode(code) if len(code) <= MAX_CHARACTERS else None
        if source and len(source.parents) <= MOST_NODES:
            numeric = numeric or bool(NUMERIC.search(ast.unparse(source.tree)))
            search = _Search(source, tests, numeric, work, most_edits)
            with contextlib.suppress(GiveUp):
                yield from search.run()
            yield from search.first_of_two_faults(plain)
    except Exception:
        # However odd the code, the rest of its feedback and its grade must stand.
        return


class _Search:
    def __init__(
        self,
        source: EditableCode,
        tests: Sequence[Test],
        numeric: bool,
        work: float,
        most_edits: int,
    ) -> None:
        self._source, self._tests, self._numeric = source, tests, numeric
        self._work, self._most_edits = work, most_edits
        self._seen = {source.edited([])}
        self._queue: list[tuple[float, int, _Base, Edit]] = []
        self._numbers = itertools.count()
        # The tests, with those that last rejected a candidate in front.
        self._order = list(range(len(tests)))
        self._edits: list[Edit] = []
        self._effects: Counter[object] = Counter()
        # The unedited code, then each first edit that fixed some tests and broke none.
        self._helpful: list[_Base] = []

    def _run(self, test: int, codes: Sequence[str], most_steps: int) -> list[Tried]:
        # A batch that is under way may finish, up to a point.
        if self._work < -WORK // 5:
            raise GiveUp
        tried = self._tests[test](codes, most_steps) if codes else []
        for each in tried:
            steps, calls = each.step_count.steps, each.step_count.calls
            self._work -= 25 + each.work + calls + steps * (3 if self._numeric else 1)
        return tried

    def run(self) -> Iterator[Repair]:
        # An endless loop must leave some of the work for fixing it.
        failures, steps = {}, min(MOST_STEPS, int(self._work / 4))
        for test in range(len(self._tests)):
            (tried,) = self._run(test, [self._source.text], steps)
            if tried.error == OUT_OF_STEPS:
                steps = FEW_STEPS
            if not tried.passed:
                failures[test] = tried
        if not failures:
            return
        self._edits = edits_of(self._source, self._numeric)
        crashes = {line for t in failures.values() if t.error for line in t.step_count.lines[-1:]}
        for edit in self._edits:
            edit.cost *= 1 if crashes.isdisjoint(edit.reached_at) else WHERE_IT_CRASHED
            edit.cost += edit.slip == "type" and not crashes
        self._edits.sort(key=lambda edit: edit.cost)
        self._work -= 4 * len(self._edits)
        self._helpful.append(_Base((), 0, failures))
        self._build_on(self._helpful[0])
        while self._queue and self._work > 0:
            _, _, base, edit = heapq.heappop(self._queue)
            more = min(BATCH - 1, STEPS_IN_A_BATCH // self._steps_for(base.quickest[1]))
            batch = self._candidates(base, [edit, *itertools.islice(base.untried, more)])
            self._enqueue(base)
            for edits in (
                self._second_edits(base, batch) if base.edits else self._first_edits(base, batch)
            ):
                yield self._repair(edits)

    def first_of_two_faults(self, plain: Collection[int]) -> Iterator[Repair]:
        """An edit that fixes all the plain tests, and leaves only special cases failing."""
        if self._helpful and len(self._helpful[0].failures.keys() & plain) >= LEAST_FIXED:
            enough = [each for each in self._helpful if each.failures.keys().isdisjoint(plain)]
            for base in sorted(enough, key=lambda each: len(each.failures))[:1]:
                yield dataclasses.replace(self._repair(base.edits), passes_all=False)

    def _build_on(self, base: _Base) -> None:
        base.failures = dict(sorted(base.failures.items(), key=lambda each: _size(each[1])))
        reached = [set(tried.step_count.lines) for tried in base.failures.values()]
        # After a first edit that moved lines, the numbers are no longer those of the source.
        is_known = all(reached) and not any(_moves_lines(self._source, e) for e in base.edits)
        enough = all if base.edits else any
        # Slips of one kind come together, as when several lines are indented too far.
        slips = {edit.slip for edit in base.edits if base.cost < AFTER_COMING_NEARER}
        alike = [e for e in self._edits if e.slip in slips and e.cost <= AFTER_ANY] if slips else []
        base.untried = (
            edit
            for edit in itertools.chain(alike, self._edits)
            if not (is_known and edit.reached_at)
            or enough(not lines.isdisjoint(edit.reached_at) for lines in reached)
        )
        self._enqueue(base)

    def _enqueue(self, base: _Base) -> None:
        if edit := next(base.untried, None):
            heapq.heappush(self._queue, (base.cost + edit.cost, next(self._numbers), base, edit))

    def _candidates(self, base: _Base, edits: list[Edit]) -> dict[str, tuple[Edit, ...]]:
        batch = {}
        for edit in edits:
            code = self._source.edited(both := (*base.edits, edit))
            self._work -= 15
            if code and code not in self._seen:
                self._seen.add(code)
                self._work -= 30 + len(self._source.parents)
                batch[code] = both
        return batch

    def _steps_for(self, tried: Tried) -> int:
        return FEW_STEPS + (0 if tried.error == OUT_OF_STEPS else 4 * tried.step_count.steps)

    def _first_edits(
        self, base: _Base, batch: dict[str, tuple[Edit, ...]]
    ) -> Iterator[tuple[Edit, ...]]:
        # Failures that take different paths may have different causes.
        paths: dict[object, int] = {}
        for test, tried in base.failures.items():
            paths.setdefault((tried.error, frozenset(tried.step_count.lines)), test)
        first_tests = list(paths.values())[:MOST_FIRST_TESTS]
        results: dict[str, dict[int, Tried]] = {code: {} for code in batch}

        def run(test: int, codes: list[str], steps: int) -> None:
            for code, tried in zip(codes, self._run(test, codes, steps), strict=True):
                results[code][test] = tried

        for test in first_tests:
            run(test, list(batch), self._steps_for(base.failures[test]))
        hopeful = [code for code in batch if any(each.passed for each in results[code].values())]
        for test in [test for test in self._order if test not in first_tests]:
            run(test, hopeful, MOST_STEPS)
            # An edit that breaks what worked is given up, and so is one that may never end.
            broke = [
                code
                for code in hopeful
                if not (tried := results[code][test]).passed
                if test not in base.failures or tried.error == OUT_OF_STEPS
            ]
            if broke:
                self._put_first(test)
                hopeful = [code for code in hopeful if code not in broke]
        for code, edits in batch.items():
            failures = {test: tried for test, tried in results[code].items() if not tried.passed}
            gain = sum(_gain(base.failures[test], results[code][test]) for test in first_tests)
            if not failures:
                yield edits
            elif self._most_edits > 1:
                cost = edits[0].cost
                if code in hopeful:
                    cost = AFTER_FIXING_SOME + cost / 4 + 2 * len(failures) / len(base.failures)
                elif gain >= ONE_PART_RIGHT * len(first_tests) and not any(
                    t.passed for t in results[code].values()
                ):
                    cost = AFTER_FIXING_SOME + cost / 4 + 1 - gain / len(first_tests)
                else:
                    cost = AFTER_COMING_NEARER + cost / 2 if gain > 0 else AFTER_ANY + cost
                if gain > 0:
                    # Edits that have the same effect are mostly the same step, so one goes first.
                    effect = tuple((test, t.nearness, t.error) for test, t in failures.items())
                    cost += min(self._effects[effect], 2)
                    self._effects[effect] += 1
                self._build_on(after := _Base(edits, cost, failures))
                self._helpful += [after] * (code in hopeful)

    def _second_edits(
        self, base: _Base, batch: dict[str, tuple[Edit, ...]]
    ) -> Iterator[tuple[Edit, ...]]:
        first, tried = base.quickest
        for edits in map(batch.__getitem__, self._passing(list(batch), first, tried)):
            # The second edit may be enough, and not have had its own turn yet.
            alone = self._source.edited(edits[1:])
            yield edits[1:] if alone and self._passing([alone], first, tried) else edits

    def _passing(self, codes: list[str], first: int, before: Tried) -> list[str]:
        for test in [first, *(test for test in self._order if test != first)]:
            tried = self._run(test, codes, self._steps_for(before) if test == first else MOST_STEPS)
            if test != first and not all(each.passed for each in tried):
                self._put_first(test)
            codes = [code for code, each in zip(codes, tried, strict=True) if each.passed]
        return codes

    def _put_first(self, test: int) -> None:
        self._order.remove(test)
        self._order.insert(0, test)

    def _repair(self, edits: tuple[Edit, ...]) -> Repair:
        slips = [(edit.slip, self._source.lines_of(edit)) for edit in edits]
        lines = sorted({line for _, lines in slips for line in lines})
        return Repair(lines, self._source.edited(edits) or "", slips)


def _gain(before: Tried, after: Tried) -> float:
    """To get past an exception is a little progress, even if another follows."""
    got_further = after.step_count.steps > before.step_count.steps and after.error != OUT_OF_STEPS
    return after.nearness - before.nearness + 0.01 * bool(before.error and got_further)


def _size(tried: Tried) -> int:
    # Tests of about one size stay in their order, in which the plainest come first.
    return (tried.work + tried.step_count.steps) // 200


def _moves_lines(source: EditableCode, edit: Edit) -> bool:
    return any("\n" in text + source.text[start:end] for start, end, text in edit.splices)
