"""Measure an answer to an open-ended task on public data, and say how far it has come."""

from typing import Any, NamedTuple

from classkit.calling import Ask, Outcome
from classkit.compare import Mismatch
from classkit.diagnosis.accidents import accident
from classkit.diagnosis.known import mistake_behind
from classkit.plain import pack, unpack
from classkit.public import Question, function_named
from classkit.report import CheckLine, Example, Report


class Measurement(NamedTuple):
    # What full marks take, such as "Reaches an accuracy of 75%".
    goal: str
    is_reached: bool
    # What was found. A listed mistake gets its hint where this is the same, so give some detail.
    found: str


class _Stopped(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def review_measured(question: Question, ask: Ask) -> Report:
    """The course's function gets only copies of results, so the answer may be in a sandbox."""

    def answer(*arguments: Any) -> Any:
        (outcome,) = ask([[pack(argument) for argument in arguments]])
        if not outcome.returned:
            raise _Stopped(outcome)
        return unpack(outcome.value)

    call, wanted = f"{question.id} on the public data", "a result that can be measured"
    report = Report(question.id, [CheckLine(f"Gives {wanted}", "failed")])
    try:
        goal, is_reached, found = function_named(question.measure)(answer)
    except _Stopped as stopped:
        outcome = stopped.outcome
        report.example = Example(call, [], outcome.error_text, wanted, outcome.traceback)
        report.causes.append(accident(outcome))
    except Mismatch as fault:
        report.example = Example(call, [], str(fault), wanted)
    else:
        report.checks = [CheckLine(goal, "passed" if is_reached else "failed")]
        report.notes.append("Grading uses other data, so this is an estimate.")
        if is_reached:
            report.notes.insert(0, found)
            return report
        report.example = Example(call, [], found, goal)
    report.causes = mistake_behind(question, report.example) or report.causes
    return report
