"""The kinds of question that are scored automatically.

A kind says how its answer is found, and what the public side can say about it. The notebook's
`check()` and the grader's feedback both come from here, so they agree.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from classkit.calling import Ask, Outcome
from classkit.choices import letters_in
from classkit.compare import is_a, matches, numbers
from classkit.diagnosis.accidents import accident
from classkit.diagnosis.differing_parts import difference
from classkit.diagnosis.known import as_cause, mistake_behind
from classkit.diagnosis.review import ask_formula, review, review_formula
from classkit.diagnosis.wording import listed
from classkit.examples import first_failure
from classkit.facts import Facts
from classkit.formula import text_of
from classkit.layouts import Compared
from classkit.measuring import review_measured
from classkit.plain import Opaque, Packed, unpack
from classkit.plots import plots_in
from classkit.public import Question
from classkit.report import Cause, CheckLine, Report

EXAMPLES_HOLD = "Gives the results in its examples"

EMPTY_PLOT = "an empty plot"


class Probe:
    """One answer, as the public side may try it. The notebook and the grader each have theirs."""

    def __init__(self, text: str = "") -> None:
        # The answer itself, where its form is "text".
        self.text = text
        # What it did on the public inputs, in order.
        self.seen: list[Outcome] = []
        # The outline of the solution's table or plot. Only the grader has it.
        self.right: Any = None

    def call(self, calls: list[list[Packed]]) -> list[Outcome]:
        raise NotImplementedError

    def facts(self) -> Facts:
        raise NotImplementedError

    def other_results(self) -> list[Compared]:
        """What it gave for inputs that are not public. They are never shown."""
        return []

    def value(self) -> Outcome:
        """Its outline, as `classkit.plots` makes it."""
        raise NotImplementedError

    def examples(self, sources: list[str]) -> Outcome:
        """What `classkit.examples.run_examples` gives beside the answer."""
        raise NotImplementedError


class Kind:
    # How the workspace tells an answer from anything else under its name.
    form: str
    # Whether the public side can show that an answer is right.
    judges_in_public = True
    # How many mistakes and alternatives `verify` advises.
    advised = (0, 0)
    # Whether a small change to the solution should cost points.
    is_exact = True
    # Whether a few tries, each with its verdict, are sure to find the answer.
    has_options = False

    def not_an_answer(self, name: str, value: Any) -> str:
        """Why the name's value is no answer of this kind. Empty if it is one."""
        return ""

    def never_made(self, name: str) -> str:
        """For code that names the answer, but did not leave one."""
        return f"`{name}` never got a value. See the notes on what was skipped."

    def asking(self, question: Question, probe: Probe) -> Ask:
        return probe.call

    def review(self, question: Question, probe: Probe) -> Report:
        raise NotImplementedError


class FunctionKind(Kind):
    """Code whose answer is called: a function or a class."""

    form, advised = "function", (5, 3)

    def not_an_answer(self, name: str, value: Any) -> str:
        why = f"`{name}` is no longer a function: another cell reused the name. Run its cell again."
        return "" if callable(value) else why

    def never_made(self, name: str) -> str:
        return f"`{name}` never became a function. See the notes on what was skipped."

    def review(self, question: Question, probe: Probe) -> Report:
        if question.cases:
            return review(question, probe.call, probe.facts, probe.other_results)
        return _review_examples(question, probe, Report(question.id))


class OpenEndedKind(FunctionKind):
    """A function that is scored by how well it does, and has no one right result."""

    is_exact = False

    def review(self, question: Question, probe: Probe) -> Report:
        return review_measured(question, probe.call)


class FormulaKind(Kind):
    """Maths as text, which is scored by its value at seeded points."""

    form, advised = "text", (3, 2)

    def not_an_answer(self, name: str, value: Any) -> str:
        why = f"`{name}` must be a string: put the formula between quotes."
        return why if text_of(value) is None else ""

    def never_made(self, name: str) -> str:
        return f"`{name}` never became a string. Put the formula between quotes."

    def asking(self, question: Question, probe: Probe) -> Ask:
        return ask_formula(question, probe.text)

    def review(self, question: Question, probe: Probe) -> Report:
        report = review_formula(question, probe.text)
        if report.example:
            probe.seen += self.asking(question, probe)([case.arguments for case in question.cases])
        return report


class ValueKind(Kind):
    """Code whose result is the answer. So the public side knows only what sort of thing it is."""

    form, judges_in_public = "value", False

    def review(self, question: Question, probe: Probe) -> Report:
        report, outcome = Report(question.id), probe.value()
        value = unpack(outcome.value) if outcome.returned else Opaque("unknown")
        if question.sort:
            sorts = list(sorts_of(value))
            fits = question.sort in sorts or not sorts
            report.checks.append(CheckLine(f"Is {question.sort}", "passed" if fits else "failed"))
            if not fits:
                wanted = "" if sorts[0] == EMPTY_PLOT else f", where {question.sort} is wanted"
                hint = f"`{question.id}` is {sorts[0]}{wanted}."
                report.causes.append(Cause("wrong_type", hint))
        report.causes = self._known(question, value) or report.causes
        if not report.causes and (cause := difference(value, probe.right)):
            report.causes.append(cause)
        return _review_examples(question, probe, report)

    def _known(self, question: Question, value: Any) -> list[Cause]:
        """Only the grader has these, since a list of wrong answers narrows down the right one."""
        return [
            as_cause(mistake)
            for mistake in question.mistakes
            if self._is_same(value, unpack(mistake["value"]))
        ][:1]

    def _is_same(self, value: Any, other: Any) -> bool:
        if plots_in(value) is not None and plots_in(other) is not None:
            return not (difference(value, other) or difference(other, value))
        return matches(value, other)


class ChoiceKind(ValueKind):
    """One lettered option or several."""

    has_options = True

    def review(self, question: Question, probe: Probe) -> Report:
        value = unpack(probe.value().value)
        chosen, options = letters_in(value, question.options), listed([*question.options], "or")
        sentence = f"Names {'one' if question.sort == 'one' else 'one or more'} of {options}"
        fits = bool(chosen) and chosen <= set(question.options)
        fits &= question.sort == "several" or len(chosen) == 1
        report = Report(question.id, [CheckLine(sentence, "passed" if fits else "failed")])
        if fits:
            report.notes.append(f"You chose {listed(sorted(chosen))}.")
            report.causes = self._known(question, sorted(chosen))
        else:
            like = '"X"' if question.sort == "one" else '["X", "Y"]'
            hint = f"{sentence.replace('Names', 'Give')}, in the form `{question.id} = {like}`."
            report.causes.append(Cause("not_an_option", hint))
        return report

    def _is_same(self, value: Any, other: Any) -> bool:
        return letters_in(value) == letters_in(other)


KINDS: dict[str, Kind] = {
    "function": FunctionKind(),
    "open": OpenEndedKind(),
    "value": ValueKind(),
    "formula": FormulaKind(),
    "choice": ChoiceKind(),
}


def forms_of(questions: dict[str, Question]) -> dict[str, str]:
    return {name: KINDS[question.kind].form for name, question in questions.items()}


def sorts_of(value: Any) -> Iterator[str]:
    """What a value may pass for, its own sort first. An object could pass for anything."""
    if (plots := plots_in(value)) is not None:
        yield EMPTY_PLOT if all(plot.is_empty for plot in plots) else "a plot"
        return
    if isinstance(value, Opaque) and value.description.endswith(("method", "function")):
        yield "a function that was not called"
    array = None if isinstance(value, Opaque) else numbers(value)
    if is_a(value, "pandas", "DataFrame", "Series"):
        yield f"a pandas {type(value).__name__}"
    elif isinstance(value, (str, dict)) or value is None:
        yield "None" if value is None else "text" if isinstance(value, str) else "a dict"
        return
    if hasattr(value, "__len__") and getattr(value, "ndim", None) != 0:
        yield "a collection"
    if array is not None and array.size == 1:
        sorts = ["a single number", *["True or False"] * (array.item() in (0, 1))]
        yield from reversed(sorts) if isinstance(value, (bool, np.bool_)) else sorts


def _review_examples(question: Question, probe: Probe, report: Report) -> Report:
    if not question.examples:
        return report
    outcome = probe.examples([example["source"] for example in question.examples])
    failed = first_failure(question.examples, unpack(outcome.value))
    report.checks.append(CheckLine(EXAMPLES_HOLD, "failed" if failed else "passed"))
    if failed:
        report.example, error = failed
        name, _, message = error.partition(": ")
        if known := mistake_behind(question, report.example):
            report.causes += known
        elif report.example.got == f"<{report.example.expected.partition(':')[0]}>":
            hint = "It returns the exception, which is then an ordinary value. Use `raise`."
            report.causes.append(Cause("returns_exception", hint))
        elif error or not outcome.returned:
            report.causes.append(
                accident(Outcome(error=name, message=message) if error else outcome)
            )
    return report
