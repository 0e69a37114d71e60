"""One program, loaded in the sandbox and loaded again whenever an accident ends its process."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Self

from autograder.sandbox import wire
from autograder.sandbox.host import Sandbox
from autograder.sandbox.libraries import libraries_named_in
from autograder.sandbox.process import Allowance, Helper, Process
from classkit.calling import Outcome
from classkit.facts import Facts
from classkit.plain import unpack
from classkit.reading.program import Program, skipped_note

# After this many top-level accidents only definitions run; after twice as many, nothing more.
MOST_ACCIDENTS = 10


class Session:
    def __init__(
        self, sandbox: Sandbox, program: Program, functions: list[str], derivations: list[str]
    ) -> None:
        self._sandbox, self._limits = sandbox, sandbox.course.settings.limits
        self._steps = dict(enumerate(program.steps))
        code = "\n".join(step.statement.text for step in program.steps)
        self._libraries = libraries_named_in(code)
        self.names = program.names(functions, derivations, sandbox.course.settings.banned)
        self._process: Process | None = None
        self._stand_ins: dict[str, int] = {}
        self._loading = Allowance(self._limits)
        self._accidents = 0
        self._skipped: dict[int, str] = {}
        # Each answer that was found, with its text if it is a formula.
        self.found: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        """What was skipped at the top level. It was all seen before any call was made."""
        return [note for _, note in sorted(self._skipped.items())]

    def load(self) -> Process:
        while self._process is None or not self._process.alive:
            self._process, self._stand_ins = self._sandbox.fork(self._libraries), {}
            self._run_top_level(self._process)
        return self._process

    def _run_top_level(self, process: Process) -> None:
        steps = list(self._steps.items())
        runs = (wire.Run(s.code, s.text, s.line, s.binds) for _, (_, s) in steps)
        # Each load has the same limits, so that it gives the same program.
        allowance = dataclasses.replace(self._loading)
        begun, *replies = process.run([wire.Begin(self.names), *runs, wire.Finish()], allowance)
        if not begun.outcome.returned:
            raise RuntimeError("A sandboxed process ended before any student code ran.")
        for (number, step), reply in zip(steps, replies, strict=False):
            if not reply.outcome.returned:
                self._skipped.setdefault(number, skipped_note(step, reply.outcome))
        if process.alive:
            found = unpack(replies[-1].outcome.value)
            names = self.names.functions + self.names.derivations
            listed = found if isinstance(found, dict) else {}
            self.found = {name: listed[name] for name in names if isinstance(listed.get(name), str)}
            return
        self._loading = allowance
        self._drop(steps[min(len(replies), len(steps)) - 1][0] if steps else None)

    def _drop(self, culprit: int | None) -> None:
        if culprit is None:
            raise RuntimeError("A sandboxed process ended with no student code to run.")
        del self._steps[culprit]
        self._accidents += 1
        if self._accidents >= MOST_ACCIDENTS:
            go_on = self._accidents < 2 * MOST_ACCIDENTS
            self._steps = {
                number: step
                for number, step in self._steps.items()
                if number < culprit or (go_on and step.statement.kind != "other")
            }

    def calls(
        self,
        calls: Sequence[wire.Call],
        allowance: Allowance,
        stand_ins: dict[str, int] | None = None,
        helper: Helper | None = None,
    ) -> Iterator[Outcome]:
        """An outcome for each call, up to and including the first that reaches a limit."""
        process = self.load()
        wanted = stand_ins or {}
        change: list[wire.Request] = [wire.StandIn(wanted)] if wanted != self._stand_ins else []
        self._stand_ins = wanted
        replies = list(process.run([*change, *calls], allowance, helper))
        for reply in replies[len(change) :] or replies:
            if reply.outcome.limit == "time":
                allowance.exhaust()
            yield reply.outcome

    def facts(self, name: str) -> Facts:
        (reply,) = self.load().run([wire.Describe(name)], Allowance(self._limits))
        return reply.facts or Facts()

    def restart(self) -> None:
        """End the process, and with it all that it has seen."""
        if self._process:
            self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.restart()
