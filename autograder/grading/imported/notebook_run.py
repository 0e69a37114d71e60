"""Run one notebook in the sandbox, and stop at each test's place to run that test from outside."""

import builtins
import contextlib
import io
import os
import sys
import tempfile
import warnings
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.course.imported import ImportedCase, Sheet, Test
from autograder.course.working_folder import WorkingFolder
from autograder.grading.imported.cases import (
    Progress,
    ending_of,
    example_of,
    example_of_ending,
    is_score,
    run_case,
    share_earned,
)
from autograder.grading.imported.choices import Blanks, is_answered
from autograder.grading.imported.mirror import Mirror, seed_generators
from autograder.grading.imported.planning import Plan
from autograder.grading.imported.scope import MainModule, Scope
from autograder.grading.leftovers import same_library_settings
from autograder.grading.session import MOST_TIMEOUTS, Session
from autograder.grading.worker_limits import (
    LEAST_REQUESTS,
    SLACK,
    WorkerTimeout,
    within_memory,
    within_time,
)
from autograder.sandbox import wire
from autograder.sandbox.changes import Changes
from autograder.sandbox.guide import Guide
from autograder.sandbox.host import Resources, Sandbox
from autograder.sandbox.process import Allowance, Process, SandboxFault
from autograder.sandbox.room import Room
from classkit.calling import Outcome
from classkit.reading.statements import Statement
from classkit.report import Example

REPLACED = "One of the assignment's own files was removed or replaced."


@dataclass
class CaseVerdict:
    share: float
    # "time", "memory" or "crash".
    limit: str = ""
    # Only for a visible failure, in a process that had seen nothing hidden.
    example: Example | None = None
    # Whether the part that students can see may have failed.
    may_show: bool = False
    # For the author alone.
    error: BaseException | None = None
    # Whether it was in its hidden part when it failed.
    in_hidden: bool = False


@dataclass
class RunContext:
    """What every run of an assignment has."""

    sandbox: Sandbox
    resources: Resources
    working_folder: WorkingFolder
    # The modules that the author gives, and those that students write.
    helpers: set[str]
    their_modules: set[str]
    has_solution: bool = True
    # Whether the notebook can read files that students must not.
    has_secrets: bool = False
    choices: dict[str, Blanks] = field(default_factory=dict)
    helper_state: dict[str, set[str]] = field(default_factory=dict)


@dataclass
class NotebookRun:
    context: RunContext
    sheet: Sheet
    plan: Plan
    only_visible: bool = False
    # The tests whose visible part ran out of time in an earlier run.
    known_to_be_slow: Collection[str] = ()
    # Note what each test does, as the guide for every student's run.
    learning: bool = False
    # Called after each stretch of the notebook, and after each test.
    watch: Callable[[Process], None] = lambda process: None
    verdicts: dict[str, list[CaseVerdict]] = field(default_factory=dict)
    # The choice questions that were answered.
    answered: set[str] = field(default_factory=set)
    # What was skipped before anything hidden ran, and after.
    notes: list[str] = field(default_factory=list)
    secret_notes: list[str] = field(default_factory=list)
    # For the author alone.
    skipped_before: dict[str, list[str]] = field(default_factory=dict)
    failures: dict[Statement, Outcome] = field(default_factory=dict)
    room: Room = field(default_factory=Room)

    def go(self) -> "NotebookRun":
        context, program = self.context, self.plan.program
        # By test and case: the verdicts of those that ended the process.
        self._lost: dict[tuple[str, int], CaseVerdict] = {}
        # For a lost cell: which of its requests ended the process.
        self._fatal: dict[tuple[str, int], int] = {}
        # Of one case's requests: how many were made, the last that ran, and one that must not.
        self._sent = self._last = self._avoided = 0
        self._seen_hidden = context.has_secrets
        self._read = {name for each in program.statements for name in each.uses - each.binds}
        with (
            Session(context.sandbox, context.resources, program, {}) as self._session,
            context.working_folder.entered(),
            within_memory(context.resources.limits.memory_mb, context.resources.max_bytes),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            same_library_settings(),
        ):
            self._session.names.needed = {name for s in program.statements for name in s.binds}
            # After an accident all starts again without its cause, since tests change things too.
            while not self._run_from_the_top():
                self._session.close()
            self.failures = self._session.failures
            self.secret_notes = [note for note in self._session.notes if note not in self.notes]
        return self

    @property
    def skipped_something(self) -> bool:
        return bool(self.notes or self.secret_notes)

    @property
    def had_accidents(self) -> bool:
        return bool(self._session.accidents or self._lost)

    def _run_from_the_top(self) -> bool:
        """False if the process ended before all the tests had run."""
        context, session = self.context, self._session
        context.working_folder.restore()
        context.working_folder.forget_modules()
        self._mirror = Mirror(self._send, context.resources.max_bytes, context.has_solution)
        self._scope = scope = Scope(
            self._mirror, context.helpers, context.their_modules, self._read, context.helper_state
        )
        first = None
        for stop, test in self.plan.stops:
            process = session.load(stop)
            self._process: Process = process
            if process is not (first := first or process):
                return False
            self.watch(process)
            if not self._seen_hidden:
                self.notes = session.notes
            self.skipped_before[test.id] = session.notes
            with self._surroundings(test, scope):
                self.verdicts[test.id] = self._run_test(test, scope)
            if not process.alive:
                is_last = test is self.plan.stops[-1][1]
                return is_last and len(self.verdicts[test.id]) == len(test.cases)
            self.watch(process)
        return True

    def _send(self, call: wire.Call) -> Outcome:
        if not self._process.alive:
            return Outcome(limit="crash")
        self._sent = number = self._sent + 1
        if number == self._avoided:
            return Outcome(error="TimeoutError")
        outcome = next(self._process.run([call], self._allowance, self._call_back)).outcome
        self._last = number
        if self.learning:
            self.room.note(call, outcome)
        return outcome

    def _call_back(self, request: wire.Call, seconds: float) -> Outcome:
        if isinstance(request.target, str):
            return Outcome(limit="crash")
        # The test's own work is not charged to the answer.
        return self._mirror.perform(request)

    def _before_hidden(self) -> None:
        self._seen_hidden = True

    def _run_test(self, test: Test, scope: Scope) -> list[CaseVerdict]:
        learnt = test.learnt
        guide = Guide(learnt.forms, learnt.requests, learnt.raised, learning=self.learning)
        guide.tells_apart = learnt.tells_apart
        verdicts: list[CaseVerdict] = []
        is_first = True
        for number, case in enumerate(test.cases):
            lost = self._lost.get(key := (test.id, number))
            # A lost cell runs again up to its accident, since later tests may need what it made.
            self._sent, self._last, self._avoided = 0, 0, self._fatal.get(key, 0)
            if (lost and not self._avoided) or (case.hidden and self.only_visible):
                verdicts.append(lost or CaseVerdict(1.0))
                continue
            verdict = self._run_case(test, case, scope, guide, is_first)
            verdicts.append(lost or verdict)
            is_first = False
            if not self._process.alive:
                is_known = case.kind == "cell" and not isinstance(verdict.error, WorkerTimeout)
                self._fatal[key] = self._last if is_known and not lost else 0
                self._lost[key] = verdicts[-1]
                break
        if self.learning:
            learnt.requests, learnt.raised = guide.requests, guide.raised
            learnt.tells_apart = guide.tells_apart
        return verdicts

    def _run_case(
        self, test: Test, case: ImportedCase, scope: Scope, guide: Guide, is_first: bool
    ) -> CaseVerdict:
        mirror, limits = self._mirror, self.context.resources.limits
        # An answer that has already run out of time is not waited for as long again.
        slow = [name for (name, _), verdict in self._lost.items() if verdict.limit == "time"]
        waited = test.id in (*slow, *self.known_to_be_slow) or len(slow) >= MOST_TIMEOUTS
        self._allowance = Allowance(limits, timeouts=waited)
        progress = Progress(self._before_hidden, self.only_visible)
        printed, complaints = io.StringIO(), io.StringIO()
        is_guided = self.context.has_solution and not self.learning
        most = max(LEAST_REQUESTS, SLACK * guide.requests) if is_guided else 50 * LEAST_REQUESTS

        def work() -> float:
            if is_first:
                scope.begin(test)
                if is_answered(self.context.choices.get(test.id, {}), scope):
                    self.answered.add(test.id)
            run_case(test, case, scope, progress)
            if case.kind == "cell":
                mirror.sync_notebook()
            # As in nbgrader, a test may report a failure there. A student's warning never does.
            if complaints.getvalue() and case.kind == "cell":
                raise AssertionError(complaints.getvalue())
            if test.learnt.their_files and not self._files_are_intact():
                raise AssertionError(REPLACED)
            if self.learning and case.kind == "cell":
                ending: Any = ending_of(value := progress.last_value)
                test.learnt.ends_with = ending * (ending != "points" or is_score(value, case))
            is_complete = not (self.only_visible and case.hidden_lines)
            return share_earned(test, case, progress.last_value) if is_complete else 1.0

        error: BaseException | None = None
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(complaints):
            mirror.begin(test.id, guide, Changes(visible=True), most)
            try:
                share = within_time(5 * limits.cpu_seconds, work)
            except (KeyboardInterrupt, SandboxFault):
                raise
            except BaseException as raised:
                share, error = 0.0, raised
        limit = mirror.stopped or ("time" if isinstance(error, WorkerTimeout) else "")
        if limit:
            self._process.close()
        elif error is None:
            verdict = CaseVerdict(1.0 if share > 1 - 1e-9 else share)
            verdict.may_show = verdict.share < 1 and not (case.hidden or case.hidden_lines)
            if verdict.may_show and not self._seen_hidden:
                verdict.example = example_of_ending(test, case, progress, printed.getvalue())
            return verdict
        verdict = CaseVerdict(0.0, limit, error=error, in_hidden=progress.in_hidden)
        verdict.may_show = not case.hidden and (not progress.in_hidden or progress.more_visible)
        if error and verdict.may_show and not self._seen_hidden:
            verdict.example = (
                Example(progress.statement, [], "", "")
                if limit
                else example_of(error, scope, progress, printed.getvalue())
            )
        return verdict

    def _files_are_intact(self) -> bool:
        """Student code can remove a link to a file, but never make one."""
        files = self.context.resources.files
        return (
            all(os.path.islink(name.partition("/")[0]) for name in files.names) if files else True
        )

    @contextlib.contextmanager
    def _surroundings(self, test: Test, scope: Scope) -> Iterator[None]:
        sheet, main = self.sheet, sys.modules["__main__"]
        own = zlib.crc32(test.id.encode())
        seed_generators(own if sheet.seed is None or sheet.seed_variable else sheet.seed)
        if any("__main__" in case.source + test.file for case in test.cases):
            sys.modules["__main__"] = MainModule(scope)
        temporary, keyboard = tempfile.tempdir, (sys.stdin, builtins.input)
        # Nobody is there to type.
        sys.stdin = io.StringIO()
        if test.learnt.their_files:
            tempfile.tempdir = self._process.scratch
        try:
            with contextlib.chdir(self._process.scratch if test.learnt.their_files else "."):
                yield
        finally:
            self._mirror.finish()
            sys.modules["__main__"], tempfile.tempdir = main, temporary
            sys.stdin, builtins.input = keyboard
