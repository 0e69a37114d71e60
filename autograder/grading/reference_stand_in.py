"""The reference as a stand-in for earlier answers, in a sandboxed process of its own.

Students choose its arguments, so it is confined like their code and its time is charged to them.
"""

import contextlib
from typing import Any

import msgspec
import numpy as np

from autograder.course.settings import Limits
from autograder.grading.session import Session
from autograder.sandbox import wire
from autograder.sandbox.process import Allowance
from classkit.calling import Outcome
from classkit.plain import Packed, pack, unpack
from classkit.public import PublicChecks

MOST_REMEMBERED = 20_000
MAX_REMEMBERED_BYTES = 1024


class ReferenceStandIn:
    def __init__(self, session: Session, public: PublicChecks, limits: Limits) -> None:
        self._session, self._limits, self._questions = session, limits, public.questions
        self._remembered: dict[bytes, Outcome] = {}

    def answer(self, allowed: dict[str, int], request: wire.Call, seconds: float) -> Outcome:
        if request.target not in allowed:
            return Outcome(limit="crash")
        key = wire.encode(request)
        if key in self._remembered:
            return self._remembered[key]
        call = wire.Call(request.target, self._positional(request), timed=True)
        limits = msgspec.structs.replace(self._limits, cpu_seconds=seconds)
        (outcome,) = self._session.calls([call], Allowance(limits))
        if not outcome.limit and len(key) + len(wire.encode(outcome)) < MAX_REMEMBERED_BYTES:
            if len(self._remembered) >= MOST_REMEMBERED:
                self._remembered.clear()
            self._remembered[key] = outcome
        return outcome

    def _positional(self, request: wire.Call) -> list[Packed]:
        """A keyword is named as in the stub, or by its position in the student's own function."""
        question = self._questions[str(request.target)]
        split = len(request.arguments) - len(request.keywords)
        arguments = request.arguments[:split]
        keywords = dict(zip(request.keywords, request.arguments[split:], strict=False))
        defaults = dict(question.defaults)
        for position, name in list(enumerate(question.parameters))[len(arguments) :]:
            keys = [key for key in (str(position), name) if key in keywords]
            if not keys and position not in defaults:
                break
            arguments.append(keywords[keys[0]] if keys else defaults[position])
        usual = question.cases[0].values
        return [*map(_like, arguments, usual), *arguments[len(usual) :]]


def _like(argument: Packed, usual: Any) -> Packed:
    """The student's own function may have taken a list for an array, or one row for a table."""
    match argument:
        case ["array", _, list(shape), _] if len(shape) >= getattr(usual, "ndim", 0):
            return argument
    value = unpack(argument)
    if not isinstance(usual, np.ndarray) or not isinstance(value, (list, tuple, np.ndarray)):
        return argument
    with contextlib.suppress(ValueError):
        return pack(np.array(value, ndmin=2 if usual.ndim == 2 else 0))
    return argument
