"""Try an answer on the public inputs, and write the feedback. The kit and the grader share this."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from classkit.calling import Ask, Outcome
from classkit.compare import Mismatch, as_parts, numbers
from classkit.diagnosis.experiments import keeps_state, special_case, worse_choice
from classkit.diagnosis.formulas import missing_brackets, wrong_term
from classkit.diagnosis.general import general_causes, parts_that_are_right
from classkit.diagnosis.known import known_mistake
from classkit.diagnosis.variations import IGNORED
from classkit.diagnosis.wording import listed, show
from classkit.facts import Facts
from classkit.formula import FormulaError, as_read, evaluate, parse
from classkit.layouts import Compared
from classkit.plain import Packed, unpack
from classkit.public import CaseResult, Question
from classkit.report import Cause, CheckLine, Example, Plot, Report


def banned_cause(library: str) -> Cause:
    return Cause(
        "banned_library",
        f"It calls `{library}`, which does the exercise for you, so this question scores 0. "
        "Work the result out yourself; you may use it outside an answer, to compare.",
    )


def ask_formula(question: Question, formula: object) -> Ask:
    def value_at(point: list[Packed]) -> Outcome:
        at = dict(zip(question.parameters, map(unpack, point), strict=True))
        return Outcome(float(evaluate(formula, **at)))

    return lambda points: [value_at(point) for point in points]


def review_formula(question: Question, formula: str) -> Report:
    try:
        ask = ask_formula(question, formula)
        parse(formula, question.parameters)
        report = review(question, ask, None) if question.cases else Report(question.id)
        if report.example and not any(cause.known for cause in report.causes):
            report.causes = missing_brackets(question, formula) or report.causes
    except FormulaError as error:
        sentences = dict.fromkeys(case.sentence for case in question.cases)
        checks = [CheckLine(sentence, "failed") for sentence in sentences or ["Can be read"]]
        failed = Outcome(error="FormulaError", message=str(error))
        known = known_mistake(question, [question.result_on(c, failed) for c in question.cases])
        report = Report(question.id, checks, [known or Cause(error.cause, str(error))])
    report.formula = as_read(formula, question.parameters)
    report.example = report.example and dataclasses.replace(report.example, call=question.id)
    return report


def review(
    question: Question,
    ask: Ask,
    get_facts: Callable[[], Facts] | None,
    other_results: Callable[[], list[Compared]] = list,
) -> Report:
    """A formula has no `get_facts`. A part that is wrong in `other_results` is not called right."""
    outcomes = ask([case.arguments for case in question.cases])
    results = [question.result_on(*each) for each in zip(question.cases, outcomes, strict=True)]
    banned = max(outcome.banned for outcome in outcomes)
    changed = sorted({at for outcome in outcomes for at in outcome.changed if question.unchanged})
    report = Report(question.id, _check_lines(results, changed, bool(banned)))
    failed = [each for each in results if each.complaint]
    if banned:
        report.causes.append(banned_cause(banned))
        return report
    if failed:
        first = min(failed, key=lambda each: each.case.stable)
        report.example = _example(question, first)
        _explain(report, question, results, ask, get_facts)
        if question.parts and not any(c.known or c.id == "swapped_results" for c in report.causes):
            compared = [Compared(each.got, each.case.expected, ()) for each in results]
            report.notes += filter(
                None, [parts_that_are_right(question, compared + other_results())]
            )
        if question.picture and first.outcome.returned and not first.case.stable:
            report.plot = _plot(question.picture, ask)
    if changed:
        report.causes.append(_changed_input(question, changed))
        report.example = report.example or _changed_example(question, results)
    return report


def _check_lines(results: list[CaseResult], changed: list[int], banned: bool) -> list[CheckLine]:
    passed: dict[str, bool] = {}
    for each in results:
        passed[each.case.sentence] = passed.get(each.case.sentence, True) and not each.complaint
    if changed:
        passed["Leaves its inputs unchanged"] = False
    return [
        CheckLine(line, "passed" if ok and not banned else "failed") for line, ok in passed.items()
    ]


def _explain(
    report: Report,
    question: Question,
    results: list[CaseResult],
    ask: Ask,
    get_facts: Callable[[], Facts] | None,
) -> None:
    if known := known_mistake(question, results):
        report.causes.append(known)
        return
    facts = get_facts() if get_facts else Facts()
    causes = general_causes(question, results, facts)
    unused = [f"`{question.parameters[i]}`" for i in facts.unused if i < len(question.parameters)]
    variables = listed([f"`{name}`" for name in facts.variables[:4]])
    if unused and variables:
        hint = (
            f"It never uses {listed(unused)}, and reads {variables} from elsewhere "
            "in the notebook. An answer must work from its parameters alone."
        )
        causes = [Cause("notebook_global", hint)]
    elif variables:
        report.notes.append(
            f"It reads {variables} from elsewhere in the notebook. Should that come from its "
            "parameters?"
        )
    if unused and not causes:
        causes = [Cause(IGNORED, f"It never uses {listed(unused)}.")]
    if facts.draws and not question.draws and not causes:
        causes = [
            Cause("uses_chance", "It draws random numbers, which this question does not need.")
        ]
    completed = all(each.outcome.returned for each in results)
    if completed and get_facts:
        causes = keeps_state(results, ask) or causes
    elif completed and (not causes or causes[0].id == "negative"):
        causes = wrong_term(question, results, ask)
    condition = special_case(results)
    if condition and not causes:
        causes = [Cause("special_case", condition)]
    elif condition:
        report.notes.append(condition)
    report.causes += causes or worse_choice(question, results, ask)


def _changed_input(question: Question, changed: list[int]) -> Cause:
    names = listed([f"`{name}`" for i, name in enumerate(question.parameters) if i in changed])
    return Cause(
        "changed_input",
        f"It changes the caller's {names}. `-=`, `append`, `inplace=True` and assignment to an "
        "element all write into what was passed in: work on a copy.",
    )


def _changed_example(question: Question, results: list[CaseResult]) -> Example:
    first = next(each for each in results if each.outcome.changed)
    example = _example(question, first)
    got = f"{example.got}, and an input was changed"
    return Example(example.call, example.inputs, got, f"{example.expected}, and no input changed")


def _named(name: str, shown: str) -> str:
    """A table starts on a line of its own, so that its headings stand above their columns."""
    return f"{name} =\n{shown}" if "\n" in shown else f"{name} = {shown}"


def _example(question: Question, result: CaseResult) -> Example:
    outcome, values = result.outcome, result.case.values
    names = question.parameters[: len(values)]
    expected = show(result.case.expected)
    return Example(
        call=f"{question.id}({', '.join(names)})",
        inputs=[_named(name, show(value)) for name, value in zip(names, values, strict=True)],
        got=show(unpack(outcome.value)) if outcome.returned else outcome.error_text,
        expected=f"{expected}, or any other that fits" if result.judged else expected,
        traceback=outcome.traceback,
        scores=[f"{question.score_name} of {show(a)}: {show(b)}" for a, b in result.case.scores],
    )


def plotted(result: Any, part: int | None) -> list[float | None] | None:
    """A result as points, rounded so that like answers share one figure."""
    try:
        values = numbers(result if part is None else as_parts(result, len(result))[part])
    except (Mismatch, TypeError, IndexError):
        return None
    if values is None or values.size > 10_000:
        return None
    clipped = np.clip(values.ravel(), -1e12, 1e12).tolist()
    return [float(f"{value:.3g}") if math.isfinite(value) else None for value in clipped]


def _plot(picture: dict[str, Any], ask: Ask) -> Plot | None:
    theirs = plotted(unpack(ask([picture["arguments"]])[0].value), picture["part"])
    right = picture["plot"]["right"]
    if theirs is None or len(theirs) != len(right) or not any(v is not None for v in theirs):
        return None
    span = max(right) - min(right)
    apart = sum(a is None or abs(a - b) > span / 50 for a, b in zip(theirs, right, strict=True))
    visible = apart > len(right) / 25
    return Plot(**picture["plot"], theirs=theirs) if visible else None
