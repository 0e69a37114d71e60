"""Work out an assignment's public checks from its examples, reference and mistakes."""

import base64
import contextlib
import dataclasses
import hashlib
import inspect
import json
import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.course import declare
from autograder.course.layout import Assignment, Course
from autograder.course.reference import (
    load_reference,
    parameters_of,
    read_source,
    reference_program,
)
from autograder.course.samples import Sample, mistakes
from autograder.errors import CourseError
from autograder.grading.session import Session
from autograder.sandbox import wire
from autograder.sandbox.host import Sandbox
from autograder.sandbox.process import Allowance
from classkit.calling import Outcome
from classkit.diagnosis.experiments import Ask
from classkit.diagnosis.review import ask_formula, plotted
from classkit.diagnosis.variations import digest, variations
from classkit.formula import FormulaError
from classkit.plain import Packed, pack, unpack
from classkit.public import Case, PublicChecks, Question, read_public_checks
from classkit.reading.cells import Cell, Unreadable, read_cells
from classkit.reading.program import Program, steps_of

SOURCES = ("solution.py", "examples.py", "mistakes.py")
# Raise this when the stored form, or the list of variations, changes.
FORMAT = 1


def read_handout(assignment: Assignment) -> list[Cell]:
    try:
        return read_cells(assignment.handout.name, assignment.handout.read_bytes())
    except (OSError, Unreadable):
        raise CourseError(
            f"{assignment.handout} is missing or damaged. Run `autograder build {assignment.id}`."
        ) from None


def source_digest(assignment: Assignment, banned: tuple[str, ...], handout: list[Cell]) -> str:
    sources = [read_source(assignment, name) for name in SOURCES]
    settings = assignment.settings
    described = [FORMAT, sources, list(settings.questions), settings.title, banned, handout]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:32]


def built_public_checks(course: Course, assignment: Assignment) -> PublicChecks | None:
    """The stored public checks, unless a source has changed since they were built."""
    if not (assignment.public_checks.is_file() and assignment.handout.is_file()):
        return None
    stored = read_public_checks(assignment.public_checks)
    current = source_digest(assignment, course.settings.banned, read_handout(assignment))
    return stored if stored.digest == current else None


def as_json(public: PublicChecks) -> str:
    return (
        json.dumps(
            dataclasses.asdict(public),
            default=lambda data: {"base64": base64.b64encode(data).decode()},
        )
        + "\n"
    )


def with_sample(reference: Program, sample: Sample) -> Program:
    return Program(reference.steps + steps_of([Cell(True, sample.code, sample.id)]))


def build_public_checks(sandbox: Sandbox, assignment: Assignment) -> PublicChecks:
    reference, program = load_reference(assignment), reference_program(assignment)
    path = assignment.sources / "examples.py"
    read_source(assignment, path.name)
    declared: dict[str, declare.Public] = runpy.run_path(str(path)).get("PUBLIC", {})
    if declared.keys() != assignment.points.keys():
        odd = ", ".join(declared.keys() ^ assignment.points.keys())
        raise CourseError(
            f"{path}: PUBLIC and course.yml must list the same questions. See: {odd}."
        )
    known = mistakes(assignment)
    questions = {}
    for name in assignment.points:
        question = _outline(name, getattr(reference, name), declared[name])
        with _asking(sandbox, question, program) as ask:
            _fill(question, declared[name], ask, path)
        for sample in (sample for sample in known if sample.question == name):
            with _asking(sandbox, question, with_sample(program, sample)) as ask:
                outcomes = _outcomes(question, ask)
            question.mistakes.append({"id": sample.id, "hint": sample.hint, "outcomes": outcomes})
        questions[name] = question
    banned, handout = sandbox.course.settings.banned, read_handout(assignment)
    return PublicChecks(
        assignment.id,
        assignment.settings.title,
        source_digest(assignment, banned, handout),
        list(banned),
        bool(assignment.settings.written),
        handout,
        questions,
    )


@contextlib.contextmanager
def _asking(sandbox: Sandbox, question: Question, program: Program) -> Iterator[Ask]:
    """Even the reference runs in the sandbox, because a changed argument may make it loop."""
    name, allowance = question.id, Allowance(sandbox.course.settings.limits)
    kinds = ([], [name]) if question.is_derivation else ([name], [])

    def ask(calls: list[list[Packed]]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while waiting := calls[len(outcomes) :]:
            outcomes += session.calls([wire.Call(name, each) for each in waiting], allowance)
        return outcomes

    with Session(sandbox, program, *kinds) as session:
        session.load()
        if session.notes:
            raise CourseError(session.notes[0])
        yield ask_formula(question, session.found.get(name)) if question.is_derivation else ask


def _outline(name: str, answer: Any, declared: declare.Public) -> Question:
    judge = f"{declared.judge.__module__}:{declared.judge.__name__}" if declared.judge else ""
    if isinstance(answer, str):
        return Question(name, True, list(declared.checks[0].inputs[0]), [], [], judge, [], [], {})
    parameters = parameters_of(answer)
    defaults = [
        (position, pack(parameter.default))
        for position, parameter in enumerate(parameters)
        if parameter.default is not inspect.Parameter.empty
    ]
    names = [parameter.name for parameter in parameters]
    return Question(name, False, names, defaults, list(declared.parts), judge, [], [], {})


def _fill(question: Question, declared: declare.Public, ask: Ask, path: Path) -> None:
    """Add the reference's results: on each input, on its variations, and for the picture."""

    def right(arguments: list[Packed]) -> Packed:
        try:
            (outcome,) = ask([arguments])
        except FormulaError as error:
            outcome = Outcome(error="FormulaError", message=str(error))
        if not outcome.returned:
            why = outcome.limit or f"{outcome.error}: {outcome.message}"
            raise CourseError(f"{path}: the reference {question.id} fails on an input ({why}).")
        return outcome.value

    for check in declared.checks:
        for given in check.inputs:
            values = (
                [float(given[n]) for n in question.parameters] if isinstance(given, dict) else given
            )
            arguments = [pack(value) for value in values]
            details = check.unless, check.stable, check.rtol, check.atol
            question.cases.append(Case(check.sentence, arguments, right(arguments), *details))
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
            stored[number] = digest(unpack(outcome.value), isinstance(case.expected, tuple))
    unchanged = [digest(case.expected, isinstance(case.expected, tuple)) for case in ordinary]
    question.variations = {
        key: stored
        for key, stored in question.variations.items()
        if any(new not in (None, old) for new, old in zip(stored, unchanged, strict=True))
    }


def _outcomes(question: Question, ask: Ask) -> list[dict[str, Any]]:
    """What a mistake does on each case, as far as that differs from the reference."""
    try:
        outcomes = ask([case.arguments for case in question.cases])
    except FormulaError as error:
        outcomes = [Outcome(error="FormulaError", message=str(error))] * len(question.cases)
    return [
        {
            key: getattr(outcome, key)
            for key in (["value"] if outcome.returned else ["error", "message", "limit"])
            if question.attempt(case, outcome).complaint
        }
        for case, outcome in zip(question.cases, outcomes, strict=True)
    ]
