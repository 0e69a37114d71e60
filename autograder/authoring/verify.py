"""Prove an assignment's checks: right answers earn everything, and wrong ones do not."""

import dataclasses
import doctest
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context

import msgspec
import numpy as np

from autograder.authoring.leaks import leaks
from autograder.authoring.mutants import mutants
from autograder.course import samples
from autograder.course.layout import Assignment, Course
from autograder.course.reference import load_reference, reference_program
from autograder.course.samples import Sample
from autograder.errors import CourseError
from autograder.grading.checks import collect_checks
from autograder.grading.grader import Grader
from autograder.grading.marking import Marking
from autograder.grading.pool import cores
from autograder.grading.public_checks import built_public_checks, with_sample
from autograder.grading.result import QuestionResult
from autograder.grading.suite import Suite
from autograder.intake.submission import File, Submission
from autograder.sandbox.host import Sandbox

# The least numbers of mistakes and alternatives, for a function and for a derivation.
LEAST = {False: (5, 3), True: (3, 2)}
MOST_STABLE_SHARE = 0.2


@dataclass
class Findings:
    assignment: str
    problems: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


class Verifier:
    def __init__(self, sandbox: Sandbox, assignment: Assignment, seeds: int) -> None:
        self.course, self.assignment = sandbox.course, assignment
        self.grader = Grader(sandbox)
        self.suite = self.grader.suite(assignment.id)
        self.program = reference_program(assignment)
        self.reference = load_reference(assignment)
        self.mistakes = samples.mistakes(assignment)
        self.alternatives = samples.alternatives(assignment)
        self.counts = Counter(
            questions=len(assignment.points),
            checks=sum(map(len, self.suite.checks.values())),
            mistakes=len(self.mistakes),
            alternatives=len(self.alternatives),
        )
        self.suites = {self.course.settings.seed: self.suite}
        for seed in range(self.course.settings.seed + 1, self.course.settings.seed + seeds):
            checks = collect_checks(_changed(self.course, seed=seed), assignment)
            self.suites[seed] = dataclasses.replace(self.suite, checks=checks)

    def _shares(self, sample: Sample, suites: dict[int, Suite]) -> dict[int, float]:
        """The share of its question that a sample earns, under each seed."""
        program = with_sample(self.program, sample)
        with self.suite.session(program) as session:
            return {
                seed: Marking(suite, program, session).score(sample.question).share
                for seed, suite in suites.items()
            }

    def _graded(self, sample: Sample) -> dict[str, QuestionResult]:
        program = with_sample(self.program, sample)
        with self.suite.session(program) as session:
            results = Marking(self.suite, program, session).results(list(self.assignment.points))
        return {result.id: result for result in results}

    def solution_and_blank(self) -> Iterator[str]:
        for path, due in (
            (self.assignment.solution, self.assignment.max_score),
            (self.assignment.handout, 0),
        ):
            handed_in = Submission("verify", (File(path.name, path.read_bytes()),))
            result = self.grader.grade(self.assignment.id, handed_in)
            if result.score is None or abs(result.score - due) > 1e-6 or result.notes:
                lost = [
                    f"{q.id}: {q.feedback}"
                    for q in result.questions
                    if due and q.status != "correct"
                ]
                said = " ".join(result.notes + result.attention + lost)
                yield f"{path} earns {result.score} where {due:g} is due. {said}"
            if result.written is None or (
                self.assignment.settings.written and bool(result.written) != bool(due)
            ):
                yield f"{path}: the written answer reads as {result.written!r}."

    def worked_values(self) -> Iterator[str]:
        for name in self.suite.public.functions:
            scope = getattr(self.reference, name).__globals__ | {"np": np}
            text = getattr(self.reference, name).__doc__ or ""
            test = doctest.DocTestParser().get_doctest(text, scope, name, None, None)
            output: list[str] = []
            doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(
                test, out=output.append
            )
            if output or not test.examples:
                yield f"{name}: its docstring needs a >>> example that holds. {''.join(output)}"

    def coverage(self) -> Iterator[str]:
        for name, checks in self.suite.checks.items():
            question = self.suite.public.questions[name]
            for kind, listed, least in zip(
                ("mistakes", "alternatives"),
                (self.mistakes, self.alternatives),
                LEAST[question.is_derivation],
                strict=True,
            ):
                if sum(sample.question == name for sample in listed) < least:
                    yield f"{name} needs at least {least} {kind}."
            stable = sum(c.weight for c in checks if c.stable) / sum(c.weight for c in checks)
            if stable > MOST_STABLE_SHARE + 1e-9:
                yield f"{name}: its stable part is {stable:.0%} of the question, over 20%."
            if stable and not any(m.textbook and m.question == name for m in self.mistakes):
                yield f"{name} has a stable part, so it needs a mistake with textbook=True."
            takes_containers = any(
                isinstance(value, (np.ndarray, list, dict))
                for case in question.cases
                for value in case.values
            )
            if takes_containers and not any(check.unchanged for check in checks):
                yield f"{name} needs a check with unchanged=True."

    def right_answers(self) -> Iterator[str]:
        for sample in self.alternatives:
            label = f"alternative {sample.question}.{sample.id}"
            program = with_sample(self.program, sample)
            with self.suite.session(program) as session:
                report = Marking(self.suite, program, session).review(sample.question)[0]
            if report.causes or report.example:
                yield f"{label} fails the public checks: {report.example or report.causes}"
            if seeds := [
                seed for seed, share in self._shares(sample, self.suites).items() if share < 1
            ]:
                yield f"{label} loses points with seeds {seeds}."
            if lost := [
                name for name, result in self._graded(sample).items() if result.status != "correct"
            ]:
                yield f"{label} loses points on {lost}."

    def wrong_answers(self) -> Iterator[str]:
        for sample in self.mistakes:
            label = f"mistake {sample.question}.{sample.id}"
            shares = self._shares(sample, self.suites)
            if seeds := [seed for seed, share in shares.items() if share == 1]:
                yield f"{label} earns full marks with seeds {seeds}."
                continue
            if sample.textbook and min(shares.values()) < 1 - MOST_STABLE_SHARE - 1e-9:
                yield f"{label} is a textbook answer, but keeps only {min(shares.values()):.0%}."
            results = self._graded(sample)
            named = results.pop(sample.question).report.causes
            if not sample.hint:
                yield f"{label} needs a docstring: its hint."
            elif not any(cause.known and cause.id == sample.id for cause in named):
                twin = next((cause.id for cause in named if cause.known), "")
                yield f"{label} " + (
                    f"cannot be told from {twin}: add a public input that does, or merge them."
                    if twin
                    else "shows on fewer than two public inputs of one kind (ordinary or stable)."
                )
            if lost := [name for name, result in results.items() if result.status != "correct"]:
                yield f"{label} also costs points on {lost}."

    def survivors(self) -> Iterator[str]:
        path = self.assignment.sources / "equivalents.yml"
        try:
            text = path.read_bytes() if path.exists() else b""
            recorded = msgspec.yaml.decode(text, type=dict[str, dict[str, str]] | None) or {}
        except msgspec.DecodeError as error:
            raise CourseError(f"{path}: {error}") from None
        for name in self.assignment.points:
            equivalent = dict(recorded.get(name, {}))
            for change, code in self._mutants(name).items():
                self.counts["mutants"] += 1
                (share,) = self._shares(Sample(name, "mutant", code), {0: self.suite}).values()
                if share == 1 and equivalent.pop(change, ""):
                    self.counts["equivalent"] += 1
                elif share == 1:
                    yield f'{name}: mutant "{change}" survives: add a check, or record it.'
            yield from (
                f'{path}: no surviving mutant of {name} is called "{c}".' for c in equivalent
            )

    def _mutants(self, name: str) -> dict[str, str]:
        answer = getattr(self.reference, name)
        return mutants(
            name, self.program.source_of(name), answer if isinstance(answer, str) else ""
        )


def _changed(course: Course, **settings: object) -> Course:
    return Course(course.root, msgspec.structs.replace(course.settings, **settings))


def verify(course: Course, assignment: Assignment, seeds: int) -> Findings:
    with Sandbox(course, unconfined=True) as sandbox:
        verifier = Verifier(sandbox, assignment, seeds)
        problems = [
            *leaks(course, assignment, course.files(("assignments",))),
            *verifier.solution_and_blank(),
            *verifier.worked_values(),
            *verifier.coverage(),
            *verifier.right_answers(),
            *verifier.wrong_answers(),
            *verifier.survivors(),
        ]
    return Findings(assignment.id, problems, verifier.counts)


def verify_all(course: Course, assignments: list[Assignment], seeds: int) -> Iterator[Findings]:
    from autograder.authoring.handout import handout_text

    with ProcessPoolExecutor(min(cores(), len(assignments) or 1), get_context("spawn")) as pool:
        running = {
            each.id: pool.submit(verify, course, each, seeds)
            for each in assignments
            if built_public_checks(course, each)
            and each.handout.read_text("utf-8") == handout_text(course, each)
        }
        for name in (each.id for each in assignments):
            stale = f"The handout or its public checks are stale. Run `autograder build {name}`."
            yield running[name].result() if name in running else Findings(name, [stale])
