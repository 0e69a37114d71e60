"""Find the line in the grader. The hidden checks judge each edit, and no score changes.

This runs after all feedback text has been gathered. Nothing that its processes say is shown: the
edits are made here, from the student's own code.
"""

import functools
import itertools
import time
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from autograder.grading.caller import Caller
from autograder.grading.check_run import CheckRun
from autograder.grading.checks import HiddenCheck
from autograder.grading.scoring import Scorer
from autograder.grading.student_and_reference import StudentAndReference
from autograder.grading.suite import Suite
from autograder.grading.worker_limits import WorkerTimeout, within_time
from autograder.sandbox import wire
from autograder.sandbox.process import Allowance
from classkit.calling import Outcome
from classkit.plain import pack
from classkit.public import Case
from classkit.reading.program import Program
from classkit.repair.marked_line import Repair
from classkit.repair.running import OUT_OF_STEPS
from classkit.repair.search import WORK, GiveUp, Test, Tried, repairs
from classkit.repair.trying import (
    ConfirmedRepair,
    editable,
    is_numeric,
    plain_among,
    text_of,
    tried_by_check,
    tried_on,
    tried_on_examples,
    with_repair,
)

MOST_TESTS, MOST_CONFIRMATIONS, MOST_REMEMBERED = 60, 4, 1000
# What running a whole check costs the search, in its units.
WORK_OF_A_CHECK = 100


def find_repair(
    suite: Suite, program: Program, scorer: Scorer, name: str, behaviour: str
) -> ConfirmedRepair | None:
    """`behaviour` is a digest of what the answer gave on the public inputs."""
    check_run, steps = scorer.check_runs[name], editable(program, name, suite.public.questions)
    if not (check_run and steps):
        return None
    checks, source = suite.checks[name], text_of(steps)
    # An answer that is wrong on ordinary inputs is not asked to become stable as well.
    only_stable = all(
        ok or check.stable for check, ok in zip(checks, check_run.passed, strict=True)
    )
    excused = [check.stable and not only_stable for check in checks]

    def confirmed(repair: Repair) -> ConfirmedRepair | None:
        if not repair.passes_all:
            return ConfirmedRepair(source, repair, False)
        after = scorer.score_instead(name, with_repair(program, steps, repair))
        if after and all(map(max, after.passed, excused)):
            return ConfirmedRepair(source, repair, after.share == 1)
        return None

    # Students make the same slips. The search is not repeated for them, but its proof is.
    found_repairs = checks[0].found_repairs
    key = source, behaviour, *check_run.passed
    if key in found_repairs:
        return next(filter(None, map(confirmed, found_repairs[key])), None)
    limits, found = suite.limits, None
    short = replace(limits, cpu_seconds=limits.cpu_seconds / 4, wall_seconds=limits.cpu_seconds / 4)
    allowance = Allowance(short, steps=10**6)
    with scorer.calling(name, check_run.stand_ins, allowance, check_run.loans) as caller:
        trying = _CandidateTests(suite, caller, name, steps[0].module)
        cases = [c for c in suite.public.questions[name].cases if only_stable or not c.stable]
        tests, work = trying.tests(cases, check_run, only_stable), WORK / 4 if only_stable else WORK
        search = repairs(source, tests, trying.numeric, work, plain=plain_among(cases))
        for repair in itertools.islice(search, MOST_CONFIRMATIONS):
            if found := confirmed(repair):
                break
    if len(found_repairs) < MOST_REMEMBERED and (found or not trying.was_stopped):
        found_repairs[key] = [found.repair] if found else []
    return found


class _CandidateTests:
    def __init__(self, suite: Suite, caller: Caller, name: str, module: str) -> None:
        self._suite, self._caller, self._name, self._module = suite, caller, name, module
        self._question = suite.public.questions[name]
        self._sides = StudentAndReference(caller.link, suite.reference, suite.functions)
        self._sides.scratch = caller.scratch
        self._deadline = time.process_time() + 2 * suite.limits.cpu_seconds
        self.numeric = is_numeric(self._question.cases, self._question.examples)
        # Whether a limit ended the search, and not its count.
        self.was_stopped = False

    def tests(self, cases: list[Case], check_run: CheckRun, with_stable: bool) -> list[Test]:
        question, name = self._question, self._name
        public: list[Test] = [
            functools.partial(self._on_case, case, wire.Call(name, case.arguments))
            for case in cases
        ]
        public += [self._on_examples] if question.examples else []
        hidden: dict[bool, list[Test]] = {False: [], True: []}
        results = iter(check_run.results)
        for check, passed in zip(self._suite.checks[name], check_run.passed, strict=True):
            theirs = list(itertools.islice(results, len(check.calls)))
            if with_stable or not check.stable:
                hidden[passed] += self._tests_for(check, passed, theirs)
        return [*public, *hidden[False], *hidden[True]][: len(public) + MOST_TESTS]

    def _tests_for(self, check: HiddenCheck, passed: bool, theirs: list[object]) -> Iterator[Test]:
        """Single inputs tell more than a whole check, where it only compares with the solution."""
        guide, question = check.guide, self._question
        is_plain = not (check.is_live or check.stable or guide.raised or guide.changed_arguments)
        if is_plain and all((c.target, c.operation) == (self._name, "call") for c in check.calls):
            cases = [
                Case("", call.arguments, result)
                for call, result in zip(check.calls, check.results, strict=True)
            ]
            attempts = map(question.result_on, cases, map(Outcome, theirs))
            if passed == (not any(each.complaint for each in attempts)):
                self.numeric |= is_numeric(cases)
                for case, call in zip(cases, check.calls, strict=True):
                    yield functools.partial(self._on_case, case, replace(call, begins=""))
                return
        yield functools.partial(self._on_check, check)

    def _run(
        self, calls: Sequence[wire.Call], codes: Sequence[str], most_steps: int
    ) -> list[list[Outcome]]:
        """What each candidate does with these calls."""
        name, requests = self._name, []
        for code in codes:
            redefine = wire.Call(name, [self._module, code, most_steps], (), "redefine", name)
            requests += [redefine, *calls]
        outcomes = self._caller.until_limit(requests)
        self._caller.seen.clear()
        # Steps do not count what a library does in one call. Only then does the clock end a search.
        overdue = self._caller.allowance.spent > 2 * self._suite.limits.cpu_seconds
        if outcomes[-1].limit or overdue:
            raise self._stop()
        size = len(calls) + 1
        return [outcomes[at + 1 : at + size] for at in range(0, len(outcomes), size)]

    def _on_case(
        self, case: Case, call: wire.Call, codes: Sequence[str], steps: int
    ) -> list[Tried]:
        outcomes = self._run([call], codes, steps)
        return self._judged(lambda: [tried_on(self._question, case, o) for (o,) in outcomes])

    def _on_examples(self, codes: Sequence[str], steps: int) -> list[Tried]:
        sources = pack([example["source"] for example in self._question.examples])
        outcomes = self._run([wire.Call("", [sources], (), "examples")], codes, steps)
        return self._judged(lambda: [tried_on_examples(self._question, o) for (o,) in outcomes])

    def _stop(self) -> GiveUp:
        self.was_stopped = True
        return GiveUp()

    def _judged(self, work: Callable[[], list[Tried]]) -> list[Tried]:
        try:
            return within_time(self._suite.limits.cpu_seconds, work)
        except WorkerTimeout:
            raise self._stop() from None

    def _on_check(self, check: HiddenCheck, codes: Sequence[str], steps: int) -> list[Tried]:
        with self._suite.reference.working_folder.entered():
            return [self._checked(check, code, steps) for code in codes]

    def _checked(self, check: HiddenCheck, code: str, steps: int) -> Tried:
        (outcomes,) = self._run(check.calls, [code], steps)
        link, send, live = self._caller.link, self._caller.link.send, []

        def noting(call: wire.Call) -> Outcome:
            live.append(outcome := send(call))
            # A check may catch the order to stop, and call again and again.
            return Outcome(limit="steps") if outcome.error == OUT_OF_STEPS else outcome

        link.send = noting
        try:
            passed = check.passes(self._sides, outcomes, self._suite.limits)
        finally:
            link.send, stopped, link.stopped = send, link.stopped, ""
        # Steps do not count what the check itself does for an answer, as in a callback.
        if stopped not in ("", "steps") or time.process_time() > self._deadline:
            raise self._stop()
        outcomes += live
        passed &= not (check.unchanged and any(each.changed for each in outcomes))
        return tried_by_check(passed, outcomes, len(live), WORK_OF_A_CHECK + 30 * len(outcomes))
