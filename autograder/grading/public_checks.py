"""Work out an assignment's public checks from its examples, docstrings, solution and mistakes."""

import base64
import contextlib
import dataclasses
import hashlib
import inspect
import json
import runpy
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.course import declare
from autograder.course.docstrings import calls_in, docstring_of, examples_in
from autograder.course.layout import Assignment
from autograder.course.samples import Sample, mistakes
from autograder.course.solution import read_source
from autograder.errors import CourseError
from autograder.grading.fingerprint import kit_sources
from autograder.grading.function_state import state_of
from autograder.grading.public_cases import fill_cases, outcomes_on_cases
from autograder.grading.recording import Collected
from autograder.grading.session import Session
from autograder.sandbox import wire
from autograder.sandbox.host import Resources, Sandbox
from autograder.sandbox.process import Allowance
from classkit import examples
from classkit.calling import Outcome
from classkit.facts import RANDOM
from classkit.formula import evaluate
from classkit.kinds import EXAMPLES_HOLD, KINDS, Probe, sorts_of
from classkit.plain import Packed, pack, unpack
from classkit.public import FORMAT, PublicChecks, Question, read_public_checks
from classkit.reading.cells import Cell
from classkit.reading.program import Program, steps_of

SOURCES = ("solution.py", "examples.py", "mistakes.py")
MOST_POINTS = 6


def stored_public_checks(assignment: Assignment) -> PublicChecks | None:
    try:
        return read_public_checks(assignment.public_checks)
    except (OSError, ValueError):
        return None


def with_sample(reference: Program, sample: Sample) -> Program:
    """The solution with a sample in the place of one answer, so that later values build on it."""
    steps = reference.steps
    last = max(
        at
        for at, step in enumerate(steps)
        if sample.question in step.statement.binds and step.statement.kind != "import"
    )
    place, module = steps[last].place, steps[last].module
    end = (
        last + 1 if module else max(at for at, step in enumerate(steps) if step.place == place) + 1
    )
    added = [
        step._replace(module=module) for step in steps_of([Cell(True, sample.code, sample.id)])
    ]
    at = end if any(s.statement.kind == "other" for s in steps) or module else len(steps)
    return Program([*steps[:at], *added, *steps[at:]], modules=reference.modules)


class _CourseCode(Probe):
    """Even the reference runs in the sandbox, because a changed argument may make it loop."""

    def __init__(self, session: Session, name: str) -> None:
        session.load()
        super().__init__(session.found.get(name, ""))
        self._session, self._name = session, name
        self._allowance = Allowance(session.resources.limits, steps=10**6)

    def _ask(self, target: str, operation: str, calls: list[list[Packed]]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while waiting := calls[len(outcomes) :]:
            requests = [wire.Call(target, each, (), operation, self._name) for each in waiting]
            outcomes += self._session.calls(requests, self._allowance)
        return outcomes

    def call(self, calls: list[list[Packed]]) -> list[Outcome]:
        return self._ask(self._name, "call", calls)

    def value(self) -> Outcome:
        return self._ask(self._name, "outline", [[]])[0]

    def examples(self, sources: list[str]) -> Outcome:
        return self._ask("", "examples", [[pack(sources)]])[0]


class PublicChecksBuilder:
    def __init__(
        self, sandbox: Sandbox, resources: Resources, collected: Collected, handout: list[Cell]
    ) -> None:
        self._sandbox, self._resources = sandbox, resources
        self._collected, self._handout = collected, handout
        self._reference, self._solution = collected.reference, collected.reference.solution
        self._assignment = self._solution.assignment
        self._examples_file = self._assignment.sources / "examples.py"

    def stored(self) -> PublicChecks | None:
        """Those of the last build, unless a source has changed since."""
        public = stored_public_checks(self._assignment)
        return public if public and public.digest == self._digest() else None

    def with_wrong_values(self, public: PublicChecks) -> PublicChecks:
        """Add the known mistakes of values and choices, which the kit must not hold."""
        questions = dict(public.questions)
        secret = {name for name, each in questions.items() if not KINDS[each.kind].judges_in_public}
        for sample in mistakes(self._assignment) if secret else ():
            if sample.question in secret:
                with self._probe(question := questions[sample.question], sample) as probe:
                    known = {"id": sample.id, "hint": sample.hint, "value": probe.value().value}
                questions[question.id] = dataclasses.replace(
                    question, mistakes=[*question.mistakes, known]
                )
        return dataclasses.replace(public, questions=questions)

    def _digest(self) -> str:
        assignment, collected = self._assignment, self._collected
        sources = [read_source(assignment, name, optional=True) for name in SOURCES]
        paths = *assignment.files, *kit_sources(assignment)
        files = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]
        forbids_changes = {
            name: any(c.unchanged for c in checks) for name, checks in collected.checks.items()
        }
        formulas, banned_in = sorted(collected.formulas), assignment.settings.banned_in
        from_checks = forbids_changes, formulas, collected.choices, self._reference.whole
        settings = assignment.settings.title, list(assignment.settings.by_hand), assignment.banned
        described = [sources, files, from_checks, settings, banned_in, self._handout]
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:32]

    def build(self) -> PublicChecks:
        assignment, declared, known = self._assignment, self._declared(), mistakes(self._assignment)
        questions = {}
        for name in self._collected.checks:
            question = questions[name] = self._question(name, declared.get(name))
            can_show = KINDS[question.kind].judges_in_public and (
                question.cases or question.examples or question.measure
            )
            for sample in known if can_show else ():
                if sample.question == name:
                    with self._probe(question, sample) as probe:
                        shown = self._shown_by(question, probe)
                    question.mistakes.append({"id": sample.id, "hint": sample.hint, **shown})
        return PublicChecks(
            *(assignment.id, assignment.settings.title, self._digest(), list(assignment.banned)),
            written=list(assignment.settings.by_hand),
            handout=self._handout,
            questions=questions,
            whole=self._reference.whole,
            modules=self._solution.module_questions,
        )

    def _declared(self) -> dict[str, declare.Public]:
        if not (path := self._examples_file).exists():
            return {}
        with self._reference.working_folder.entered():
            try:
                declared: dict[str, declare.Public] = runpy.run_path(str(path)).get("PUBLIC", {})
            except Exception as error:
                raise CourseError(f"{path} fails: {type(error).__name__}: {error}") from None
        for name in declared.keys() - {*self._collected.checks, *self._solution.to_write}:
            raise CourseError(f"{path}: PUBLIC lists {name!r}, which is not a question.")
        return declared

    @contextlib.contextmanager
    def _probe(self, question: Question, sample: Sample | None = None) -> Iterator[Probe]:
        program, forms = self._reference.program, {question.id: KINDS[question.kind].form}
        program = with_sample(program, sample) if sample else program
        with Session(self._sandbox, self._resources, program, forms) as session:
            probe = _CourseCode(session, question.id)
            if question.id not in session.found or (session.notes and not self._reference.whole):
                source = self._assignment.sources / ("mistakes.py" if sample else "solution.py")
                raise CourseError(
                    f"{source}: {question.id!r} cannot be made in the sandbox. "
                    f"{' '.join(session.notes[:2])} No grades were changed."
                )
            yield probe

    def _question(self, name: str, declared: declare.Public | None) -> Question:
        answer, collected = getattr(self._reference.notebook, name), self._collected
        declared = declared or declare.Public()
        question = Question(
            name, "function" if callable(answer) else "value", parts=list(declared.parts)
        )
        question.unchanged = any(check.unchanged for check in collected.checks[name])
        question.banned = list(self._assignment.settings.banned_in.get(name, ()))
        question.draws = not RANDOM.isdisjoint(self._reference.program.reach(name))
        if declared.judge:
            question.judge = f"{declared.judge.__module__}:{declared.judge.__name__}"
        if declared.measure:
            question.kind = "open"
            question.measure = f"{declared.measure.__module__}:{declared.measure.__name__}"
            return question
        if name in collected.choices and (choice := self._solution.choice(name)):
            question.kind, question.options = "choice", choice.options
            question.sort = "several" if choice.several else "one"
            return question
        if isinstance(answer, str) and (declared.checks or answer in collected.formulas):
            checks = declared.checks or _points(answer, collected.formulas[answer])
            question.kind, declared = "formula", dataclasses.replace(declared, checks=checks)
            question.parameters = [
                str(symbol) for check in checks[:1] for symbol in check.inputs[0]
            ]
        elif callable(answer):
            declared = self._with_docstring(question, answer, declared)
        elif declared.checks:
            raise CourseError(
                f"{self._examples_file}: {name!r} is a value, so it takes no inputs. "
                'Give it Public(examples=">>> ...") instead.'
            )
        with self._probe(question) as probe:
            if declared.checks:
                fill_cases(
                    question,
                    declared,
                    KINDS[question.kind].asking(question, probe),
                    self._examples_file,
                )
            elif declared.examples:
                question.examples = self._examples(name, declared.examples, probe)
            if question.kind == "value" and not isinstance(answer, Iterator):
                question.sort = next(sorts_of(unpack(probe.value().value)), "")
        return question

    def _with_docstring(
        self, question: Question, answer: Any, declared: declare.Public
    ) -> declare.Public:
        """Where nothing is declared, the stub's docstring gives the examples."""
        if not (declared.checks or declared.examples):
            stubs = [cell.text for cell in self._handout if cell.is_code]
            stubs += map(self._solution.module_stub, self._solution.modules)
            text = docstring_of(question.id, stubs)
            # A result that depends on chance or on a variable is checked only as it is written.
            is_steady = not (question.draws or state_of(question.id, self._reference).varying)
            with self._reference.working_folder.entered():
                scope = vars(self._reference.notebook)
                inputs = calls_in(text, question.id, scope) if is_steady else []
            checks = [declare.Check(EXAMPLES_HOLD, inputs)] if inputs else []
            declared = dataclasses.replace(declared, checks=checks, examples=text)
        if declared.checks:
            parameters = list(inspect.signature(answer).parameters.values())
            question.parameters = [parameter.name for parameter in parameters]
            question.defaults = [
                (position, pack(parameter.default))
                for position, parameter in enumerate(parameters)
                if parameter.default is not inspect.Parameter.empty
            ]
        return declared

    def _examples(self, name: str, text: str, probe: Probe) -> list[dict[str, Any]]:
        written = examples_in(text)
        seen = (
            unpack(probe.examples([example.source for example in written]).value) if written else []
        )
        stored = []
        for at, example in enumerate(written):
            result = seen[at] if isinstance(seen, list) else None
            if result is None or bool(result["errors"]) != bool(example.exc_msg):
                raise CourseError(
                    f"{self._assignment.solution}: the example `{example.source.strip()}` of "
                    f"{name!r} does not hold for the solution. {result and result['message']}"
                )
            stored.append(examples.stored(example.source, example.want, result))
        return stored

    def _shown_by(self, question: Question, probe: Probe) -> dict[str, Any]:
        """How a mistake shows on the public side."""
        if question.cases:
            return {
                "outcomes": outcomes_on_cases(
                    question, KINDS[question.kind].asking(question, probe)
                )
            }
        example = KINDS[question.kind].review(question, probe).example
        return {"fails": example and [example.call, example.got]}


def _points(formula: str, symbols: dict[str, Any]) -> list[declare.Check]:
    """A few round points near those at which a hidden check evaluates the formula."""
    columns = [column.ravel() for column in np.broadcast_arrays(*symbols.values())]
    rows = (
        dict(zip(symbols, map(_rounded, row), strict=True)) for row in zip(*columns, strict=True)
    )
    usable = [at for at in rows if np.isfinite(evaluate(formula, **at))][:MOST_POINTS]
    return [declare.Check("Holds at sample points", usable)] if usable else []


def _rounded(number: float) -> float:
    return float(f"{number:.2g}")


def _for_json(value: Any) -> dict[str, Any]:
    if isinstance(value, bytes):
        return {"base64": base64.b64encode(value).decode()}
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def as_json(value: object) -> str:
    """The same text for public checks that were just built as for those that were read back."""
    return json.dumps(value, default=_for_json)


def file_text(public: PublicChecks) -> str:
    return as_json({"format": FORMAT, **_for_json(public)}) + "\n"
