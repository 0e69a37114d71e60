"""One program, loaded in the sandbox and loaded again whenever an accident ends its process."""

import dataclasses
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from autograder.sandbox import wire
from autograder.sandbox.host import Resources, Sandbox
from autograder.sandbox.libraries import modules_named_in
from autograder.sandbox.process import Allowance, Process, Responder, SandboxFault
from classkit.calling import Outcome
from classkit.facts import Facts
from classkit.plain import unpack
from classkit.reading.program import Program, Step, skipped_note
from classkit.reading.runnable import runnables_of
from classkit.reading.statements import Statement

# After this many top-level accidents only definitions run; after twice as many, nothing more.
MOST_ACCIDENTS = 10
# After this many statements have run out of time, the others get a tenth of it.
MOST_TIMEOUTS = 5
# The operations that leave an answer as it was.
ONLY_READING = ("value", "outline")
NO_STAND_IN = wire.StandIn({})


@dataclass(frozen=True)
class StandInsAtLoad:
    """Stand-ins that serve while the program loads, so that values are worked out from them."""

    stand_in: wire.StandIn
    respond: Responder
    # The statements after which they are put back.
    after: Collection[Step] = field(default_factory=set)


class Session:
    def __init__(
        self,
        sandbox: Sandbox,
        resources: Resources,
        program: Program,
        forms: dict[str, str],
        banned: Sequence[str] = (),
        at_load: StandInsAtLoad | None = None,
    ) -> None:
        self._sandbox, self.resources, self._at_load = sandbox, resources, at_load
        self._steps, self._incidental = dict(enumerate(program.steps)), program.incidental
        self.names = program.names(forms, banned)
        self._process: Process | None = None
        self._stand_in = NO_STAND_IN
        self._loading = Allowance(resources.limits, full_time_timeouts=MOST_TIMEOUTS)
        # How many top-level statements have ended its process, and were dropped.
        self.accidents = 0
        self._skipped: dict[int, str] = {}
        # The top-level statements that failed in any way.
        self.failures: dict[Statement, Outcome] = {}
        # Each answer that was found, with its text if it is a formula.
        self.found: dict[str, str] = {}
        self._was_used = False
        # The number of the first step that its process has not run.
        self._next = 0

    @property
    def is_used(self) -> bool:
        """Whether it has a process that has done more than load, and give copies of its values."""
        return self._was_used and self._process is not None and self._process.alive

    def mark_used(self) -> None:
        self._was_used = True

    @property
    def notes(self) -> list[str]:
        """What was skipped at the top level. It was all seen before any call was made."""
        return [note for _, note in sorted(self._skipped.items())]

    def narrow(self, needed: Collection[Step]) -> None:
        """Later processes run only these steps, and so may be spared a heavy library."""
        self._steps = {number: step for number, step in self._steps.items() if step in needed}

    def _modules(self) -> list[str]:
        imports = [f"import {module}" for module in self.resources.always_loaded]
        code = "\n".join([*(step.statement.text for step in self._steps.values()), *imports])
        return modules_named_in(code, self.resources.modules)

    def load(self, until: int = sys.maxsize) -> Process:
        """Run the steps before that one. A later call may go further."""
        if self._process and self._process.alive and self._next < until:
            self._run_top_level(self._process, until, is_new=False)
        while self._process is None or not self._process.alive:
            self._process = self._sandbox.fork(self.resources, self._modules())
            self._next, self._was_used = 0, False
            self._run_top_level(self._process, until, is_new=True)
        return self._process

    def _run_top_level(self, process: Process, until: int, is_new: bool) -> None:
        steps = [(at, step) for at, step in self._steps.items() if self._next <= at < until]
        at_load, self._next = self._at_load, until
        if not (steps or is_new):
            return
        self._stand_in = at_load.stand_in if at_load else NO_STAND_IN
        begin = wire.Begin(self.names, self.resources.limits.wall_seconds, self.resources.max_bytes)
        requests: list[tuple[int | None, wire.Request]] = [(None, begin)] if is_new else []
        requests += [(None, at_load.stand_in)] if at_load else []
        runnables = runnables_of([step for _, step in steps])
        for (number, step), runnable in zip(steps, runnables, strict=True):
            requests.append((number, wire.Run(runnable)))
            requests += [(number, at_load.stand_in)] if at_load and step in at_load.after else []
        requests.append((steps[-1][0] if steps else None, wire.Finish()))
        # Each load has the same limits, so that it gives the same program.
        allowance = dataclasses.replace(self._loading)
        respond = at_load.respond if at_load else None
        replies = list(process.run([each for _, each in requests], allowance, respond))
        if is_new and not replies[0].outcome.returned:
            raise SandboxFault("A sandboxed process ended before any student code ran.")
        for (at, request), reply in zip(requests, replies, strict=False):
            failed = isinstance(request, wire.Run) and not reply.outcome.returned
            if failed and at is not None:
                self.failures[self._steps[at].statement] = reply.outcome
            if failed and at is not None and self._steps[at] not in self._incidental:
                self._skipped.setdefault(at, skipped_note(self._steps[at], reply.outcome))
        if process.alive:
            self._finish(replies[-1].outcome)
        else:
            self._loading = allowance
            self._drop(requests[len(replies) - 1][0])

    def _finish(self, outcome: Outcome) -> None:
        match unpack(outcome.value):
            case (dict(found), list(recovered)):
                texts = {text for text in recovered if type(text) is str}
            case _:
                found, texts = {}, set()
        self.found = {
            name: found[name] for name in self.names.forms if type(found.get(name)) is str
        }
        for number, step in self._steps.items() if texts else ():
            if step.statement.text in texts:
                self._skipped.pop(number, None)

    def _drop(self, culprit: int | None) -> None:
        if culprit is None:
            raise SandboxFault("A sandboxed process ended with no student code to run.")
        del self._steps[culprit]
        self.accidents += 1
        if self.accidents >= MOST_ACCIDENTS:
            go_on = self.accidents < 2 * MOST_ACCIDENTS
            self._steps = {
                number: step
                for number, step in self._steps.items()
                if number < culprit or (go_on and step.statement.kind != "other")
            }

    def calls(
        self,
        calls: Sequence[wire.Call],
        allowance: Allowance,
        stand_in: wire.StandIn = NO_STAND_IN,
        respond: Responder | None = None,
    ) -> Iterator[Outcome]:
        """An outcome for each call, up to and including the first that reaches a limit."""
        process = self.load()
        change: list[wire.Request] = [stand_in] if stand_in != self._stand_in else []
        self._stand_in = stand_in
        self._was_used |= not all(call.operation in ONLY_READING and call.copy for call in calls)
        replies = list(process.run([*change, *calls], allowance, respond))
        return (reply.outcome for reply in replies[len(change) :] or replies)

    def facts(self, name: str) -> Facts:
        (reply,) = self.load().run([wire.Describe(name)], Allowance(self.resources.limits))
        return reply.facts or Facts()

    def close_if_used(self) -> None:
        """Make sure that the next call meets a process that has seen nothing."""
        if self.is_used:
            self.close()

    def close(self) -> None:
        if self._process:
            self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
