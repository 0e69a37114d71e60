"""Values from the middle of the solution, worked out in the sandbox and then remembered."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from autograder.grading.session import Session
from autograder.sandbox import wire
from autograder.sandbox.check_end import CheckEnd, DidNotReturn
from autograder.sandbox.link import LINK_TAGS
from autograder.sandbox.process import Allowance
from classkit.calling import Outcome
from classkit.plain import Packed, holds_tag, pack, unpack

MOST_BYTES_REMEMBERED = 32 * 2**20
SETTER = "lambda values: globals().update(values)"


class PartialResult(NamedTuple):
    """What an expression gives once so many of the solution's steps have run."""

    step_count: int
    expression: str


def evaluations(expressions: Sequence[str], copy: bool = True) -> list[wire.Call]:
    return [wire.Call("", [pack(each)], operation="eval", copy=copy) for each in expressions]


def copies_in(outcomes: Sequence[Outcome], count: int) -> list[Any]:
    """None for each that failed, or was never reached."""
    values = [unpack(each.value) if each.returned else None for each in outcomes]
    return values + [None] * (count - len(values))


class SolutionValues:
    def __init__(self, session_after: Callable[[int], Session]) -> None:
        self._session_after = session_after
        self._remembered: dict[object, list[Outcome]] = {}
        self._room = MOST_BYTES_REMEMBERED

    def _outcomes(self, step_count: int, expressions: Sequence[str], copy: bool) -> list[Outcome]:
        # By the whole batch, since one expression may change what the next gives.
        if (key := (step_count, copy, *expressions)) in self._remembered:
            return self._remembered[key]
        with self._session_after(step_count) as session:
            allowance = Allowance(session.resources.limits)
            outcomes = [*session.calls(evaluations(expressions, copy), allowance)]
            is_lasting = not (session.accidents or any(each.limit for each in outcomes))
        if is_lasting and (size := len(wire.encode(outcomes))) <= self._room:
            self._remembered[key], self._room = outcomes, self._room - size
        return outcomes

    def copies(self, step_count: int, expressions: Sequence[str]) -> list[Any]:
        outcomes = self._outcomes(step_count, expressions, copy=True) if expressions else []
        return copies_in(outcomes, len(expressions))

    def lent(
        self, wanted: dict[str, PartialResult], to: CheckEnd, until: contextlib.ExitStack
    ) -> tuple[dict[str, Packed], list[Packed]]:
        """Those that exist, ready to send. An object's process stays open `until` that closes.

        For each such process, there is also a function that sets its variables.
        """
        found, links = {}, dict[int, CheckEnd]()
        for name, (step_count, expression) in wanted.items():
            outcome = self._outcomes(step_count, [expression], copy=False)[0]
            if outcome.returned and holds_tag(outcome.value, LINK_TAGS):
                if step_count not in links:
                    links[step_count] = _link_to(
                        until.enter_context(self._session_after(step_count))
                    )
                with contextlib.suppress(DidNotReturn):
                    found[name] = to.pack(
                        links[step_count].request("", name, "eval", [expression], {})
                    )
            elif outcome.returned:
                found[name] = outcome.value
        setters = (each.request("", "", "eval", [SETTER], {}) for each in links.values())
        with contextlib.suppress(DidNotReturn):
            return found, [*map(to.pack, setters)]
        return found, []


def _link_to(session: Session) -> CheckEnd:
    allowance = Allowance(session.resources.limits)

    def respond(request: wire.Call, seconds: float) -> Outcome:
        return link.perform(request)

    def send(call: wire.Call) -> Outcome:
        return next(session.calls([call], allowance, respond=respond))

    link = CheckEnd(send, session.resources.max_bytes)
    return link
