"""A hidden check, ready to be run on any student's answers.

Most checks are a function of the data that an answer returns. Their calls are known beforehand, so
they go to the sandbox in one batch, and the verdict on each set of results is remembered. Any
other check runs live: through pytest, with one request at a time.
"""

import contextlib
import hashlib
import io
import random
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.course.reference import Reference
from autograder.course.settings import Limits
from autograder.grading.fixtures import SIDES, seed_of
from autograder.grading.student_and_reference import StudentAndReference
from autograder.grading.worker_limits import (
    LEAST_REQUESTS,
    SLACK,
    WorkerTimeout,
    within_memory,
    within_time,
)
from autograder.sandbox import wire
from autograder.sandbox.changes import Changes
from autograder.sandbox.classes import FROM_OTHER_SIDE
from autograder.sandbox.guide import Guide
from autograder.sandbox.process import SandboxFault
from classkit.calling import Outcome
from classkit.plain import Packed
from classkit.repair.marked_line import Repair

MOST_VERDICTS = 4096


@dataclass
class HiddenCheck:
    question: str
    sentence: str
    weight: float = 1
    stable: bool = False
    unchanged: bool = False
    # Whether the check's own code sees an argument that a call has changed.
    sees_changes: bool = False
    # The solution's variables that its calls change. The next check may count on that.
    changes_in_reference: frozenset[str] = frozenset()
    guide: Guide = field(default_factory=lambda: Guide(is_batched=True))
    # The check itself, given its two sides.
    function: Callable[[StudentAndReference], object] = lambda sides: None
    tidy_up: Callable[[], object] = lambda: None
    # Puts the generators at the top of its file back, so that each student gets the same inputs.
    rewind: Callable[[], object] = lambda: None
    # The names, in its file, of its function or class and of its fixtures.
    defined_as: str = ""
    fixtures: Sequence[str] = ()
    # The notebook's names that it uses, and the CPU time that it took on the solution.
    uses: set[str] = field(default_factory=set)
    seconds: float = 0.0
    # For a batch: its calls, and what the solution gives for each.
    calls: list[wire.Call] = field(default_factory=list)
    results: list[Packed] = field(default_factory=list)
    # Why it failed last. That may quote a hidden input, so it is for the author alone.
    failure: BaseException | None = None
    # Kept with a question's first check: what the search for a wrong line found, for each answer.
    found_repairs: dict[object, list[Repair]] = field(default_factory=dict)
    _verdicts: dict[tuple[Reference, bytes], bool] = field(default_factory=dict)

    @property
    def is_live(self) -> bool:
        return not self.guide.is_batched

    def passes(self, sides: StudentAndReference, outcomes: list[Outcome], limits: Limits) -> bool:
        """`outcomes` answer the batch's calls. The link serves any others."""
        if self.is_live:
            return self._passes(sides, limits, lambda: None)
        seen = [(each.value, each.error, each.limit, each.effects) for each in outcomes]
        # A value that later questions change is judged against more than one run of the solution.
        key = sides.solution, hashlib.blake2b(wire.encode(seen), digest_size=16).digest()
        if key in self._verdicts:
            return self._verdicts[key]
        send, went_off_record = sides.link.send, False
        waiting: list[tuple[wire.Call, Outcome]] = []

        def start_replay() -> None:
            waiting[:] = list(zip(self.calls, outcomes, strict=False))[::-1]

        def replay(request: wire.Call) -> Outcome:
            nonlocal went_off_record
            if waiting and waiting[-1][0] == request:
                return waiting.pop()[1]
            went_off_record = True
            return send(request)

        sides.link.send = replay
        try:
            verdict = self._passes(sides, limits, start_replay)
        finally:
            sides.link.send = send
        if not (went_off_record or sides.link.stopped or self.changes_in_reference):
            if len(self._verdicts) >= MOST_VERDICTS:
                self._verdicts.clear()
            self._verdicts[key] = verdict
        return verdict

    def _passes(
        self, sides: StudentAndReference, limits: Limits, start_replay: Callable[[], None]
    ) -> bool:
        """A change that the solution does not make may cost an answer, but never earn it a pass."""
        changes = Changes(self.sees_changes)
        start_replay()
        if not self._run(sides, limits, changes):
            return False
        if self.sees_changes and changes.happened and not self.guide.changed_arguments:
            start_replay()
            return self._run(sides, limits, Changes(visible=False))
        return True

    def _run(self, sides: StudentAndReference, limits: Limits, changes: Changes) -> bool:
        link, seconds = sides.link, 5 * limits.cpu_seconds + SLACK * self.seconds
        most_requests = max(LEAST_REQUESTS, SLACK * self.guide.requests)
        memory_limit = within_memory(limits.memory_mb, link.max_bytes)
        try:
            with memory_limit if self.is_live else contextlib.nullcontext():
                self.run(sides, changes, most_requests, seconds)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            # The check ran to its end on the solution, so the student's result caused this.
            self.failure, is_theirs = error, FROM_OTHER_SIDE in vars(error)
            # Its frames would keep the check's values alive, and those may be large.
            traceback.clear_frames(error.__traceback__)
            error.__context__ = None
            if isinstance(error, (WorkerTimeout, MemoryError)) and not is_theirs:
                link.stopped = "time" if isinstance(error, WorkerTimeout) else "memory"
            elif (
                isinstance(error, (OSError, SandboxFault))
                and not is_theirs
                and not _is_about_a_file(error)
            ):
                raise
            return False
        return not link.stopped

    def run(
        self,
        sides: StudentAndReference,
        changes: Changes,
        most_requests: float = 1e9,
        seconds: float = 1e6,
    ) -> None:
        """Raises whatever the check does."""
        with np.errstate(all="ignore"), _live(sides) if self.is_live else contextlib.nullcontext():
            self.rewind()
            sides.link.begin(self.question, self.guide, changes, most_requests)
            try:
                within_time(seconds, lambda: self.function(sides))
            finally:
                self.tidy_up()
                changes.undo()


def _is_about_a_file(error: BaseException) -> bool:
    """As when a check opens the file that an answer should have written."""
    return isinstance(
        error, (FileNotFoundError, IsADirectoryError, NotADirectoryError, FileExistsError)
    )


@contextlib.contextmanager
def _live(sides: StudentAndReference) -> Iterator[None]:
    with (
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        sides.sharing_libraries(),
    ):
        yield


def through_pytest(item: Any) -> tuple[Callable[[StudentAndReference], None], Callable[[], None]]:
    """How to run a collected test again, fixtures and all, and how to tear those down."""
    seed_python, seed_numpy = random.seed, np.random.seed

    def run(sides: StudentAndReference) -> None:
        item.config.stash[SIDES] = sides
        seed_python(str(seed_of(item)))
        seed_numpy([part % 2**32 for part in seed_of(item)])
        # pytest has no public way to run a test twice. Its rerun plugins do much the same.
        item._initrequest()
        if item.cls:
            vars(item).pop("_instance", None)
            item._obj = None
        item.session._setupstate.setup(item)
        item.runtest()

    def tidy_up() -> None:
        # Fixtures of every scope end, so that nothing of one student's reaches the next.
        item.session._setupstate.teardown_exact(None)
        del item.config.stash[SIDES]

    return run, tidy_up
