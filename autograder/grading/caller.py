"""Call one piece of work for one question, with the reference standing in for earlier answers."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from autograder.grading.loans import Loan, loans_of_answer, with_loans
from autograder.grading.session import Session, StandInsAtLoad
from autograder.grading.solution_values import PartialResult
from autograder.grading.suite import Suite
from autograder.sandbox import wire
from autograder.sandbox.check_end import CheckEnd
from autograder.sandbox.process import Allowance
from autograder.sandbox.shared_state import to_lend
from classkit.calling import Outcome
from classkit.reading.program import Program, needed_for


class Caller:
    def __init__(
        self, suite: Suite, session: Session, allowance: Allowance, stand_ins: Sequence[str] = ()
    ) -> None:
        self._suite, self.session, self.allowance = suite, session, allowance
        self.stand_ins = stand_ins
        self._arities = {
            name: suite.pure_functions[name] for name in stand_ins if name in suite.pure_functions
        }
        self._stand_in = wire.StandIn(self._arities)
        self._own_sessions = contextlib.ExitStack()
        self.link = CheckEnd(self._send_live, suite.resources.max_bytes)
        # All but those of a live check, which may be many.
        self.seen: list[Outcome] = []

    def load_afresh(self, program: Program, question: str, loans: Sequence[Loan] = ()) -> None:
        """Use a process of its own, in which the stand-ins serve from the first statement on.

        The process may hold an earlier question's answer, so nothing that it says is ever shown.
        """
        suite = self._suite
        values = [name for name in suite.values_above(question) if name in self.stand_ins]
        of_answers = (loan for name in values for loan in loans_of_answer(suite, program, name))
        program, wanted = with_loans(program, [*loans, *of_answers])
        if suite.forms[question] == "function":
            program = _without_other_values(suite, program, question)
        code = {name for name in self.stand_ins if suite.forms[name] != "value"}
        above = suite.reference.solution.numbers_of_steps(question).start
        changes = {name: each for name, each in suite.shared_changes.items() if name in code}
        for name in sorted(code - {*self._arities}):
            wanted[name] = PartialResult(above, to_lend(name) if name in changes else name)
        lent, setters = suite.solution_values.lent(wanted, self.link, self._own_sessions)
        self._stand_in = wire.StandIn(self._arities, lent, changes, suite.shared_reads, setters)
        # Each of these may replace or change one that is code.
        after = {
            step
            for step in program.steps
            if code and (step.statement.binds & {*code, "*"} or step.statement.touches & code)
        }
        at_load = StandInsAtLoad(self._stand_in, self._respond, after)
        self.session = self._own_sessions.enter_context(suite.session(program, at_load))

    def _respond(self, request: wire.Call, seconds: float) -> Outcome:
        if isinstance(request.target, str):
            return self._suite.stand_in.answer(self._arities, request, seconds)
        return self.link.perform(request)

    def _send_live(self, call: wire.Call) -> Outcome:
        outcome = next(self.session.calls([call], self.allowance, self._stand_in, self._respond))
        if outcome.limit or outcome.changed or outcome.banned:
            self.seen.append(
                Outcome(limit=outcome.limit, changed=outcome.changed, banned=outcome.banned)
            )
        return outcome

    def until_limit(self, calls: Sequence[wire.Call]) -> list[Outcome]:
        """The outcomes of a batch, up to and including the first that reaches a limit."""
        # A batch cannot go on for ever, so each of its calls has the full time.
        self.allowance.steps += len(calls)
        outcomes = list(self.session.calls(calls, self.allowance, self._stand_in, self._respond))
        self.seen += outcomes
        return outcomes

    def in_groups(self, groups: Sequence[Sequence[wire.Call]]) -> list[list[Outcome]]:
        """The outcomes of each group's calls. A limit costs the rest of its own group only."""
        done: list[list[Outcome]] = []
        while len(done) < len(groups):
            waiting = groups[len(done) :]
            calls = [call for group in waiting for call in group]
            outcomes = self.until_limit(calls) if calls else []
            for group in waiting:
                own, outcomes = outcomes[: len(group)], outcomes[len(group) :]
                done.append(own + own[-1:] * (len(group) - len(own)))
                if own and own[-1].limit:
                    break
        return done

    def scratch(self) -> str:
        folder = self.session.load().scratch
        self.session.mark_used()
        return folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._own_sessions.close()


def _without_other_values(suite: Suite, program: Program, function: str) -> Program:
    """They may call a stand-in very often, or without end, and the function does not read them."""
    reach = program.reach(function, *suite.names_used[function], *suite.shared_reads)
    needed = set(needed_for({function, *reach}, program.steps))
    values = {s for s in program.steps if s.statement.kind == "other" and s.statement.binds}
    return replace(program, steps=[s for s in program.steps if s in needed or s not in values])
