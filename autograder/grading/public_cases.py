"""The public inputs of a function or a formula, with what the reference and the mistakes give."""

from pathlib import Path
from typing import Any

from autograder.course import declare
from autograder.errors import CourseError
from classkit.calling import Ask, Outcome
from classkit.diagnosis.review import plotted
from classkit.diagnosis.variations import checksum, variations
from classkit.formula import FormulaError
from classkit.plain import Packed, holds_opaque, pack, unpack
from classkit.public import Case, Question


def fill_cases(question: Question, declared: declare.Public, ask: Ask, path: Path) -> None:
    """Add the reference's results: on each input, on its variations, and for the picture."""

    def right(arguments: list[Packed]) -> Packed:
        try:
            (outcome,) = ask([arguments])
        except FormulaError as error:
            outcome = Outcome(error="FormulaError", message=str(error))
        if not outcome.returned:
            why = outcome.limit or f"{outcome.error}: {outcome.message}"
            raise CourseError(f"{path}: the reference {question.id} fails on an input ({why}).")
        if holds_opaque(["list", outcome.value, *arguments]):
            raise CourseError(
                f"{path}: an input or a result of {question.id} is an object, which cannot be "
                'stored. Give it Public(examples=">>> ...") instead.'
            )
        return outcome.value

    for check in declared.checks:
        for given in check.inputs:
            values = (
                [float(given[n]) for n in question.parameters] if isinstance(given, dict) else given
            )
            arguments = [pack(value) for value in values]
            details = check.unless, check.stable, check.rtol, check.atol
            question.cases.append(Case(check.sentence, arguments, right(arguments), *details))
    if scores := declared.scores:
        question.score_name = scores.name
        for case in question.cases:
            case.scores = [(a, float(f"{b:.9g}")) for a, b in scores.of(*case.values).items()]
    _vary(question, ask)
    if picture := declared.picture:
        arguments = [pack(value) for value in picture.arguments]
        points = plotted(unpack(right(arguments)), picture.part) or [None]
        if None in points or len(points) != len(picture.x) * max(len(picture.y), 1):
            raise CourseError(f"{path}: {question.id}'s picture needs one finite value a point.")
        plot = {key: getattr(picture, key) for key in ("title", "x_label", "y_label")}
        plot |= {"x": plotted(picture.x, None), "y": plotted(picture.y, None), "right": points}
        question.picture = {"arguments": arguments, "part": picture.part, "plot": plot}


def _vary(question: Question, ask: Ask) -> None:
    ordinary = [case for case in question.cases if not case.stable]
    for number, case in enumerate(ordinary):
        varied = dict(variations(question, question.with_defaults(case.values)))
        outcomes = ask([[pack(value) for value in values] for values in varied.values()])
        for key, outcome in zip(varied, outcomes, strict=True):
            stored = question.variations.setdefault(key, [None] * len(ordinary))
            stored[number] = checksum(unpack(outcome.value), isinstance(case.expected, tuple))
    unchanged = [checksum(case.expected, isinstance(case.expected, tuple)) for case in ordinary]
    question.variations = {
        key: stored
        for key, stored in question.variations.items()
        if any(new not in (None, old) for new, old in zip(stored, unchanged, strict=True))
    }


def outcomes_on_cases(question: Question, ask: Ask) -> list[dict[str, Any]]:
    """What a mistake does on each case, as far as that differs from the reference."""
    try:
        outcomes = ask([case.arguments for case in question.cases])
    except FormulaError as error:
        outcomes = [Outcome(error="FormulaError", message=str(error))] * len(question.cases)
    return [
        {
            key: getattr(outcome, key)
            for key in (["value"] if outcome.returned else ["error", "message", "limit"])
            if question.result_on(case, outcome).complaint
        }
        for case, outcome in zip(question.cases, outcomes, strict=True)
    ]
