"""Where no known mistake fits, work out a cause from the outputs."""

import itertools
from typing import Any

import numpy as np

from classkit.compare import Floats, Mismatch, as_parts, close, is_a, matches, numbers
from classkit.diagnosis.accidents import accident
from classkit.diagnosis.known import except_in_special_cases, is_discrete
from classkit.diagnosis.relations import (
    Pair,
    loose_relation,
    not_whole,
    position_for_value,
    relation,
)
from classkit.diagnosis.shapes import fitted, wrong_form
from classkit.diagnosis.variations import IGNORED, checksum, varied_argument
from classkit.diagnosis.wording import listed, show
from classkit.facts import Facts
from classkit.layouts import Compared, other_layout
from classkit.public import CaseResult, Question
from classkit.report import Cause

UNSTABLE = (
    "It is right on ordinary inputs, but on extreme ones {}. Some step overflows, underflows or "
    "is clipped: see what the handout says about stability."
)


def general_causes(question: Question, results: list[CaseResult], facts: Facts) -> list[Cause]:
    ordinary = [each for each in results if not each.case.stable]
    failed = [each for each in ordinary if each.complaint]
    if not failed:
        return [_unstable([each for each in results if each.complaint])]
    if not failed[0].outcome.returned:
        return [accident(failed[0].outcome)]
    if any(each.got is None and each.outcome.returned for each in failed):
        always = all(each.got is None for each in ordinary)
        hint = "It returns `None`" + (
            ": a `return` is missing."
            if always
            else " for some inputs: a path has no `return`, or a search finds nothing."
        )
        return [Cause("missing_return", hint + " Printing is not returning." * facts.prints)]
    if is_a(failed[0].case.expected, "pandas", "DataFrame", "Series"):
        return [Cause("wrong_table", failed[0].complaint)]
    found = _wrong_results(question, ordinary)
    # A second fault, as in a penalty, may hide a pattern that all the plain cases share.
    plain = [each for each in ordinary if not each.case.unless]
    if found or len(plain) == len(ordinary) or not any(each.complaint for each in plain):
        return found
    causes = _wrong_results(question, plain)[:1]
    others = [
        each
        for each in failed
        if each.case.unless and causes and _wrong_results(question, [*plain, each])[:1] != causes
    ]
    return [except_in_special_cases(others, causes[0])] if others else []


def _wrong_results(question: Question, results: list[CaseResult]) -> list[Cause]:
    if not all(each.outcome.returned for each in results):
        return []
    compared = [Compared(each.got, each.case.expected, each.case.values) for each in results]
    if cause := other_layout(compared, question.parts) or _wrong_parts(question, results):
        return [cause]
    if judged := [each.complaint for each in results if each.judged]:
        return [Cause("invalid_result", judged[0])]
    with np.errstate(all="ignore"):
        return _wrong_values(question, results, _varied(question, results))


def _unstable(failed: list[CaseResult]) -> Cause:
    if not failed[0].outcome.returned:
        return accident(failed[0].outcome)
    parts = isinstance(failed[0].case.expected, tuple)
    overflows = (
        checksum(each.got, parts) is None and checksum(each.case.expected, parts) for each in failed
    )
    if any(overflows) or any("nan" in show(each.got) for each in failed):
        return Cause("overflow", UNSTABLE.format("it gives NaN or infinity"))
    return Cause("unstable", UNSTABLE.format("it is not"))


def _has_parts(results: list[CaseResult]) -> bool:
    """Whether every right result is a tuple of one length."""
    lengths = {isinstance(e := each.case.expected, tuple) and len(e) for each in results}
    return len(lengths) == 1 and all(lengths)


def _wrong_parts(question: Question, results: list[CaseResult]) -> Cause | None:
    count = len(results[0].case.expected) if _has_parts(results) else 0
    try:
        for each in results if count else ():
            as_parts(each.got, count)
    except Mismatch:
        names = f": `({', '.join(question.parts)})`" if question.parts else ""
        return Cause("wrong_parts", f"It should return {count} values{names}.")
    return None


def _columns(question: Question, results: list[CaseResult]) -> dict[str, list[tuple[Any, Any]]]:
    """For each part of the result, what they gave and what was expected on each case."""
    first = results[0].case.expected
    if not _has_parts(results):
        return {"Your result": [(each.got, each.case.expected) for each in results]}
    names = [f"Your `{name}`" for name in question.parts]
    return {
        name: [(as_parts(each.got, len(first))[i], each.case.expected[i]) for each in results]
        for i, name in enumerate(names or (f"Part {i + 1}" for i in range(len(first))))
    }


def _varied(question: Question, ordinary: list[CaseResult]) -> Cause | None:
    is_all = len(ordinary) == sum(not case.stable for case in question.cases)
    if not is_all or is_discrete(ordinary[0].case.expected):
        return None
    parts = isinstance(ordinary[0].case.expected, tuple)
    checksums = [checksum(each.got, parts) for each in ordinary]
    return varied_argument(question, checksums, [bool(each.complaint) for each in ordinary])


def _wrong_values(
    question: Question, results: list[CaseResult], varied: Cause | None
) -> list[Cause]:
    values = [question.with_defaults(each.case.values) for each in results]
    inputs = [dict(zip(question.parameters, each, strict=False)) for each in values]
    has_arrays = any(isinstance(value, np.ndarray) for each in values for value in each)
    exact: list[Cause | None] = []
    loose: list[Cause | None] = []
    for subject, column in _columns(question, results).items():
        numeric = [(got, e) for got, value in column if (e := numbers(value)) is not None]
        if len(numeric) < len(column) or all(matches(*each) for each in numeric):
            continue
        discrete = all(is_discrete(value) for _, value in column)
        is_truth = all(isinstance(value, (bool, np.bool_)) for _, value in column)
        if misfit := wrong_form(subject, numeric, has_arrays, is_truth):
            arrays = [a for got, _ in numeric if discrete and (a := numbers(got)) is not None]
            loose.append(not_whole(subject, arrays) or misfit)
            continue
        fits = [(fitted(got, e), e, given) for (got, e), given in zip(numeric, inputs, strict=True)]
        pairs = [Pair(got, e, given, discrete) for got, e, given in fits if got is not None]
        exact.append(position_for_value(subject, pairs) or relation(subject, pairs))
        loose.append(exact[-1] or _not_finite(subject, pairs) or loose_relation(subject, pairs))
    # One changed argument explains all parts at once, but a plain sign or factor is easier to see.
    if varied and (varied.id == IGNORED or len(loose) > 1 or not any(exact)):
        return [varied]
    # A later part is often wrong only because an earlier one is.
    return [cause for cause in itertools.takewhile(bool, loose) if cause]


def _not_finite(subject: str, pairs: list[Pair]) -> Cause | None:
    def has(test: Any, got: Floats, expected: Floats) -> bool:
        return bool((test(got) & ~test(expected)).any())

    wrong = [pair for pair in pairs if not close(pair.got, pair.expected)]
    if any(has(np.isnan, pair.got, pair.expected) for pair in wrong):
        why = "look for 0 / 0, 0 times infinity, or the root or logarithm of a negative number"
        return Cause("nan", f"{subject} holds NaN: {why}.")
    if any(has(np.isinf, pair.got, pair.expected) for pair in wrong):
        why = "look for a division by 0, the logarithm of 0, or an overflow"
        return Cause("overflow", f"{subject} holds infinity: {why}.")
    return None


def parts_that_are_right(question: Question, compared: list[Compared]) -> str:
    """A sentence that narrows the search, for a result with several parts."""
    count = len(question.parts)
    if not all(isinstance(e.got, (tuple, list)) and len(e.got) == count for e in compared):
        return ""
    right = [
        f"`{name}`"
        for at, name in enumerate(question.parts)
        if all(matches(each.got[at], each.expected[at]) for each in compared)
    ]
    if not 0 < len(right) < count:
        return ""
    wrong = [f"`{name}`" for name in question.parts if f"`{name}`" not in right]
    verb = "is" if len(right) == 1 else "are"
    return f"{listed(right)} {verb} right on every input that was tried. Look at {listed(wrong)}."
