"""The public checks of an assignment, as the build stores them: inputs and outputs, never code."""

import base64
import functools
import importlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import classkit
from classkit.calling import Outcome
from classkit.compare import ATOL, RTOL, Mismatch, assert_matches, numbers
from classkit.plain import Packed, pack, unpack
from classkit.reading.cells import Cell

# Raise this when the stored form, or the list of variations, changes.
FORMAT = 5
USUAL = (np.ndarray, np.generic, float, int, list, tuple)


@dataclass
class Case:
    """One public input, and the check that it belongs to."""

    sentence: str
    arguments: list[Packed]
    result: Packed
    unless: str = ""
    stable: bool = False
    rtol: float = RTOL
    atol: float = ATOL
    # For a selection: each candidate, with the score that it should get.
    scores: list[tuple[Any, float]] = field(default_factory=list)

    @functools.cached_property
    def values(self) -> list[Any]:
        return [unpack(argument) for argument in self.arguments]

    @functools.cached_property
    def expected(self) -> Any:
        return unpack(self.result)

    def arguments_with(self, position: int, value: Any) -> list[Packed]:
        return [pack(value) if at == position else each for at, each in enumerate(self.arguments)]


@dataclass
class CaseResult:
    """What an answer did on one case."""

    case: Case
    outcome: Outcome
    # The result, in the form in which it is compared.
    got: Any
    # Why it is wrong; empty if it is right.
    complaint: str
    # The complaint is a judge's sentence for the student.
    judged: bool = False


@dataclass
class Question:
    id: str
    # A key of `classkit.kinds.KINDS`.
    kind: str
    parameters: list[str] = field(default_factory=list)
    # The positions and values of the parameters' defaults.
    defaults: list[tuple[int, Packed]] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    judge: str = ""
    cases: list[Case] = field(default_factory=list)
    # For each: its id, its hint, and its outcome on each case (empty where it is right).
    mistakes: list[dict[str, Any]] = field(default_factory=list)
    # For each change to the arguments, a digest of the right result on each ordinary case.
    variations: dict[str, list[float | None]] = field(default_factory=dict)
    picture: dict[str, Any] | None = None
    # Whether a check minds if it changes its arguments.
    unchanged: bool = False
    # Where there are no cases: the `>>>` examples, as `classkit.examples` stores them.
    examples: list[dict[str, Any]] = field(default_factory=list)
    # What sort of answer is wanted. Of a value, such as "a plot"; of a choice, "one" or "several".
    sort: str = ""
    # Of a choice: each option's letter and text.
    options: dict[str, str] = field(default_factory=dict)
    # What its cases' scores are, such as "validation error".
    score_name: str = ""
    # Whether the solution draws random numbers.
    draws: bool = False
    # What is banned in this question alone.
    banned: list[str] = field(default_factory=list)
    # Of an open-ended task: the function that measures an answer, as "module:name".
    measure: str = ""

    def with_defaults(self, values: list[Any]) -> list[Any]:
        return values + [unpack(value) for at, value in self.defaults if at >= len(values)]

    def result_on(self, case: Case, outcome: Outcome) -> CaseResult:
        if not outcome.returned:
            return CaseResult(case, outcome, None, "It did not return.")
        got = _in_style_of(case.expected, unpack(outcome.value))
        if outcome.value == case.result:
            return CaseResult(case, outcome, got, "")
        if self.judge:
            try:
                got = function_named(self.judge)(got, case.expected, *case.values)
            except Mismatch as verdict:
                return CaseResult(case, outcome, got, str(verdict), judged=True)
        try:
            assert_matches(got, case.expected, case.rtol, case.atol)
        except Mismatch as difference:
            return CaseResult(case, outcome, got, str(difference))
        return CaseResult(case, outcome, got, "")

    @functools.cached_property
    def mistaken(self) -> Callable[[int, int], CaseResult]:
        """What a known mistake does on a case, by their positions."""

        @functools.cache
        def result_of(mistake: int, case: int) -> CaseResult:
            fields = {"value": self.cases[case].result} | self.mistakes[mistake]["outcomes"][case]
            return self.result_on(self.cases[case], Outcome(**fields))

        return result_of


@dataclass
class PublicChecks:
    assignment: str
    title: str
    # Of the sources that these were built from.
    digest: str
    banned: list[str]
    # The ids of the questions that a person marks.
    written: list[str]
    # As released, to tell the student's own cells from those that were given.
    handout: list[Cell]
    questions: dict[str, Question]
    # Whether every statement of the handout runs, or only those that an answer needs.
    whole: bool
    # The modules beside the notebook that hold answers, each with its questions.
    modules: dict[str, list[str]]
    # Of all that the handout was built from, its points and limits included.
    built_from: str = ""


def function_named(name: str) -> Any:
    """A function of the course's kit, from "module:name"."""
    module, _, function = name.partition(":")
    return getattr(importlib.import_module(module), function)


def _in_style_of(expected: Any, got: Any) -> Any:
    """A series, a range or a fraction as an array or a number, where that is what is expected."""
    if type(got) in (tuple, list) and type(expected) is tuple and len(got) == len(expected):
        return type(got)(map(_in_style_of, expected, got))
    if isinstance(got, USUAL) or not isinstance(expected, USUAL):
        return got
    return got if (array := numbers(got)) is None else array[()]


def _bytes_or_dict(stored: dict[str, Any]) -> Any:
    return base64.b64decode(stored["base64"]) if "base64" in stored else stored


def read_public_checks(path: Path) -> PublicChecks:
    stored = json.loads(path.read_bytes(), object_hook=_bytes_or_dict)
    if stored.pop("format", 0) != FORMAT:
        raise ValueError(f"{path} is from another version. Run `autograder build`.")
    stored["questions"] = {
        name: Question(**question | {"cases": [Case(**case) for case in question["cases"]]})
        for name, question in stored["questions"].items()
    }
    stored["handout"] = [Cell(*cell) for cell in stored["handout"]]
    return PublicChecks(**stored)


@functools.cache
def installed() -> dict[str, PublicChecks]:
    """The public checks of every assignment that came with this kit."""
    paths = (path for folder in classkit.__path__ for path in Path(folder).glob("checks/*.json"))
    return {path.stem: read_public_checks(path) for path in sorted(paths)}
