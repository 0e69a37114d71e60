"""Find out whether a failing answer has the right values after all, in the wrong form."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from msgspec.structs import replace

from autograder.sandbox import wire
from classkit.calling import Outcome
from classkit.compare import matches
from classkit.layouts import Compared, can_be_rearranged, other_layout
from classkit.plain import Packed, pack, unpack

SHARE_KEPT = 0.5
MOST_ELEMENTS = 30
WrongForm = Literal["", "layout", "scalars", "arrays"]
# A hidden call with no extreme input, its outcome, and what the solution gives.
OrdinaryCall = tuple[wire.Call, Outcome, Packed]
MakeCalls = Callable[[Sequence[wire.Call]], list[Outcome]]


def wrong_form_in(ordinary: list[OrdinaryCall], ask: MakeCalls) -> WrongForm:
    if not ordinary or any(outcome.limit for _, outcome, _ in ordinary):
        return ""
    expected = [unpack(right) for _, _, right in ordinary]
    all_returned = all(outcome.returned for _, outcome, _ in ordinary)
    # Asked first, since a table of texts takes much memory to unpack.
    if all_returned and not all(map(can_be_rearranged, expected)):
        return ""
    results = [
        Compared(unpack(outcome.value), right, [*map(unpack, call.arguments)])
        for (call, outcome, _), right in zip(ordinary, expected, strict=True)
    ]
    if all_returned:
        return "layout" if other_layout(results) else ""
    wrong = [
        (call, each)
        for (call, outcome, _), each in zip(ordinary, results, strict=True)
        if not (outcome.returned and matches(each.got, each.expected))
    ]
    if all(isinstance(each.expected, np.ndarray) for _, each in wrong):
        # An empty array has no number on which to show that the answer is right.
        has_numbers = any(each.expected.size for _, each in wrong)
        return "scalars" if has_numbers and all(_by_element(*each, ask) for each in wrong) else ""
    arrays = {
        at for each in results for at, v in enumerate(each.arguments) if type(v) is np.ndarray
    }
    return "arrays" if all(_in_an_array(*each, arrays, ask) for each in wrong) else ""


def _by_element(call: wire.Call, result: Compared, ask: MakeCalls) -> bool:
    """Whether it is right for each number on its own, where it should have taken them all."""
    shape = result.expected.shape
    spread = [type(value) is np.ndarray and value.shape == shape for value in result.arguments]
    if not any(spread):
        return False
    wanted = result.expected.ravel()[:MOST_ELEMENTS]
    rows = (
        [
            v.flat[at].item() if split else v
            for v, split in zip(result.arguments, spread, strict=True)
        ]
        for at in range(len(wanted))
    )
    outcomes = ask([replace(call, arguments=[*map(pack, row)]) for row in rows])
    return matches([unpack(outcome.value) for outcome in outcomes], wanted)


def _in_an_array(call: wire.Call, result: Compared, arrays: set[int], ask: MakeCalls) -> bool:
    """Whether it is right for an array of one number, where it should have taken the number."""
    lone = [at in arrays and np.isscalar(value) for at, value in enumerate(result.arguments)]
    if not any(lone):
        return False
    row = [np.array([v]) if wrap else v for v, wrap in zip(result.arguments, lone, strict=True)]
    (outcome,) = ask([replace(call, arguments=[*map(pack, row)])])
    return outcome.returned and matches(unpack(outcome.value), result.expected)
