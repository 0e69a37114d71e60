"""Prove an assignment's checks: right answers earn everything, and wrong ones do not."""

import dataclasses
import doctest
import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np

from autograder.authoring.build import authors_sandbox, is_fresh
from autograder.authoring.every_core import on_every_core
from autograder.authoring.findings import Findings
from autograder.authoring.leaks import leaks, out_before_due
from autograder.authoring.mutants import mutants
from autograder.authoring.release import answers_given_away
from autograder.authoring.verify_quiz import SEEDS, verify_quiz
from autograder.course import samples
from autograder.course.docstrings import docstring_of
from autograder.course.layout import Assignment, Course
from autograder.course.samples import Sample
from autograder.errors import CourseError
from autograder.grading.collecting import collect_checks
from autograder.grading.explaining import results_of, review
from autograder.grading.grader import Grader
from autograder.grading.pool import cores
from autograder.grading.public_checks import with_sample
from autograder.grading.result import QuestionResult
from autograder.grading.scoring import Scorer
from autograder.grading.session import Session
from autograder.grading.solution_proof import handed_in
from autograder.grading.suite import Suite
from autograder.intake.submission import File, Submission
from autograder.sandbox.host import Sandbox
from classkit.kinds import KINDS
from classkit.reading.program import Program

MOST_STABLE_SHARE = 0.2
LENIENT = doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL
# Each part loads the checks anew, so more would gain little.
MOST_PARTS = 4
T = TypeVar("T")


class Part(NamedTuple):
    """One process's share of an assignment's sample answers and mutants."""

    number: int
    out_of: int

    def of(self, items: Iterable[T]) -> list[T]:
        return list(items)[self.number :: self.out_of]


WHOLE = Part(0, 1)


class Verifier:
    def __init__(self, sandbox: Sandbox, assignment: Assignment, seeds: int, part: Part) -> None:
        self.course, self.assignment, self.part = sandbox.course, assignment, part
        self.grader = Grader(sandbox)
        self.suite = self.grader.suite(assignment.id)
        reference = self.suite.reference
        self.solution, self.program = reference.solution, reference.program
        self.mistakes, self.alternatives = (
            [sample for sample in read(assignment) if sample.question in assignment.points]
            for read in (samples.mistakes, samples.alternatives)
        )
        self.advice: list[str] = []
        self.counts = Counter(
            questions=len(part.of(assignment.points)),
            checks=sum(len(self.suite.checks[name]) for name in part.of(assignment.points)),
            mistakes=len(part.of(self.mistakes)),
            alternatives=len(part.of(self.alternatives)),
        )
        self.suites = {self.course.settings.seed: self.suite}
        for seed in range(self.course.settings.seed + 1, self.course.settings.seed + seeds):
            settings = msgspec.structs.replace(self.course.settings, seed=seed)
            course = Course(self.course.root, settings)
            other = collect_checks(course, self.solution, reference.working_folder)
            self.suites[seed] = dataclasses.replace(self.suite, checks=other.checks)

    def _shares(
        self, question: str, program: Program, session: Session, suites: dict[int, Suite]
    ) -> dict[int, float]:
        """The share of a question that a program earns, under each seed."""
        shares = {}
        for seed, suite in suites.items():
            if any(check.is_live for check in suite.checks[question]):
                session.close_if_used()
            check_run = Scorer(suite, program, session).score(question)
            shares[seed] = check_run.share if check_run else 0
        return shares

    def _graded(self, sample: Sample) -> tuple[dict[int, float], dict[str, QuestionResult]]:
        """Its share under each seed, and its results on the questions that it could affect."""
        program, own_seed = with_sample(self.program, sample), self.course.settings.seed
        others = {seed: suite for seed, suite in self.suites.items() if seed != own_seed}
        with self.suite.session(program) as session:
            scorer = Scorer(self.suite, program, session)
            scorer.score_all(left_out=self._untouched_by(sample, program))
            check_run = scorer.check_runs[sample.question]
            shares = {own_seed: check_run.share if check_run else 0}
            shares |= self._shares(sample.question, program, session, others)
            results = results_of(self.suite, program, session, scorer)
        return shares, {each.id: each for each in results}

    def _untouched_by(self, sample: Sample, program: Program) -> set[str]:
        """A value may depend on any statement, but a function only on what it uses."""
        others = () if self.suite.public.whole else self.suite.checks.keys() - {sample.question}
        used = self.suite.names_used
        return {n for n in others if sample.question not in program.reach(n, *used[n])}

    def solution_and_blank(self) -> Iterator[str]:
        """That the solution earns full marks was proven when the checks were loaded."""
        assignment, handout = self.assignment, self.assignment.handout
        solved = self.grader.grade(assignment.id, Submission("", handed_in(self.solution)))
        yield from (
            f"{assignment.solution}: {note}"
            for note in solved.notes
            if "Written answer" not in note
        )
        blank = self.grader.grade(
            assignment.id, Submission("", (File(handout.name, handout.read_bytes()),))
        )
        for question in blank.questions:
            if question.status in ("correct", "partial"):
                yield f"{handout} earns points for {question.id}, although it is blank."
        for name, answer in blank.by_hand.items():
            if answer.key != "":
                yield f"{handout}: the written answer to {name!r} does not read as blank."

    def docstring_examples(self) -> Iterator[str]:
        scope = {"np": np} | vars(self.suite.reference.notebook)
        sources = [step.statement.text for step in self.program.steps]
        for name in (name for name in self.assignment.points if callable(scope[name])):
            test = doctest.DocTestParser().get_doctest(
                docstring_of(name, sources), scope, name, None, None
            )
            output: list[str] = []
            with self.suite.reference.working_folder.entered():
                runner = doctest.DocTestRunner(optionflags=LENIENT)
                runner.run(test, out=output.append)
            if output:
                yield f"{name}: an example in its docstring does not hold. {''.join(output)}"
            elif not test.examples:
                self.advice.append(f"{name}: give its docstring a >>> example.")

    def general_advice(self) -> Iterator[str]:
        short: dict[str, list[str]] = defaultdict(list)
        listed = {"mistakes": self.mistakes, "alternatives": self.alternatives}
        for name in self.assignment.points:
            advised = KINDS[self.suite.public.questions[name].kind].advised
            for what, least in zip(listed, advised, strict=True):
                if sum(sample.question == name for sample in listed[what]) < least:
                    short[f"{least} {what}"].append(name)
        yield from (f"List at least {quota} for: {', '.join(short[quota])}." for quota in short)
        for name in self.assignment.points:
            question, checks = self.suite.public.questions[name], self.suite.checks[name]
            stable = sum(c.weight for c in checks if c.stable) / sum(c.weight for c in checks)
            if stable > MOST_STABLE_SHARE + 1e-9:
                yield f"{name}: its stable part is {stable:.0%} of the question, over 20%."
            if stable and not any(m.textbook and m.question == name for m in self.mistakes):
                yield f"{name} has a stable part, so list a mistake with textbook=True."
            takes_containers = any(
                isinstance(value, (np.ndarray, list, dict))
                for case in question.cases
                for value in case.values
            )
            in_place = any(check.guide.changed_arguments for check in checks)
            if takes_containers and not (question.unchanged or in_place):
                yield f"{name}: if it must leave its arguments alone, give a check unchanged=True."

    def right_answers(self) -> Iterator[str]:
        for sample in self.part.of(self.alternatives):
            label = f"alternative {sample.question}.{sample.id}"
            program = with_sample(self.program, sample)
            with self.suite.session(program) as session:
                report = review(self.suite, session, sample.question)[0]
            if report.causes or report.example:
                yield f"{label} fails the public checks: {report.example or report.causes}"
            shares, results = self._graded(sample)
            if seeds := [seed for seed, share in shares.items() if share < 1]:
                yield f"{label} loses points with seeds {seeds}."
            if lost := [name for name, result in results.items() if result.status != "correct"]:
                yield f"{label} loses points on {lost}."

    def wrong_answers(self) -> Iterator[str]:
        for sample in self.part.of(self.mistakes):
            label = f"mistake {sample.question}.{sample.id}"
            shares, results = self._graded(sample)
            if seeds := [seed for seed, share in shares.items() if share == 1]:
                yield f"{label} earns full marks with seeds {seeds}."
                continue
            if sample.textbook and min(shares.values()) < 1 - MOST_STABLE_SHARE - 1e-9:
                yield f"{label} is a textbook answer, but keeps only {min(shares.values()):.0%}."
            named = results.pop(sample.question).report.causes
            if not sample.hint:
                yield f"{label} needs a docstring: its hint."
            elif not any(cause.known and cause.id == sample.id for cause in named):
                twin = next((cause.id for cause in named if cause.known), "")
                if twin:
                    yield f"{label} cannot be told from {twin}: add a public input, or merge them."
                else:
                    self.advice.append(f"{label} gets no hint: add public inputs that show it.")
            if lost := [name for name, result in results.items() if result.status != "correct"]:
                yield f"{label} also costs points on {lost}."

    def survivors(self) -> Iterator[str]:
        path = self.assignment.sources / "equivalents.yml"
        try:
            text = path.read_bytes() if path.exists() else b""
            recorded = msgspec.yaml.decode(text, type=dict[str, dict[str, str]] | None) or {}
        except msgspec.DecodeError as error:
            raise CourseError(f"{path}: {error}") from None
        for name in self.part.of(self.assignment.points):
            equivalent, changed = dict(recorded.get(name, {})), self._mutants(name)
            suite = self._suite_for_mutants(name) if changed else self.suite
            for change, code in changed.items():
                self.counts["mutants"] += 1
                program = with_sample(self.program, Sample(name, "mutant", code))
                with self.suite.session(program) as session:
                    (share,) = self._shares(name, program, session, {0: suite}).values()
                if share == 1 and equivalent.pop(change, ""):
                    self.counts["equivalent"] += 1
                elif share == 1:
                    yield f'{name}: mutant "{change}" survives: add a check, or record it.'
            yield from (
                f'{path}: no surviving mutant of {name} is called "{c}".' for c in equivalent
            )

    def _suite_for_mutants(self, name: str) -> Suite:
        """Many never end, so they get a tenth of the time if the solution needs far less."""

        def with_share_of_time(share: float) -> Suite:
            resources, seconds = self.suite.resources, share * self.suite.limits.cpu_seconds
            limits = msgspec.structs.replace(resources.limits, cpu_seconds=seconds)
            shorter = dataclasses.replace(resources, limits=limits)
            return dataclasses.replace(self.suite, resources=shorter)

        with self.suite.session(self.program) as session:
            shares = self._shares(name, self.program, session, {0: with_share_of_time(1 / 40)})
        return with_share_of_time(1 / 10) if shares[0] == 1 else self.suite

    def _mutants(self, name: str) -> dict[str, str]:
        if not KINDS[self.suite.public.questions[name].kind].is_exact:
            return {}
        made = [s for s in self.program.statements if name in s.binds and s.kind != "import"]
        answer = getattr(self.suite.reference.notebook, name)
        found = mutants(name, made[-1].text, answer if self.suite.forms[name] == "text" else "")
        # A mutant that fails must not leave the solution's value behind.
        start = f"{name} = None\n" * (self.suite.forms[name] == "value")
        return {change: start + code for change, code in found.items()}


def verify(
    course: Course, assignment: Assignment, seeds: int | None, part: Part = WHOLE
) -> Findings:
    if assignment.settings.quiz:
        return verify_quiz(course, assignment, seeds or SEEDS)
    with authors_sandbox(course) as sandbox:
        verifier = Verifier(sandbox, assignment, seeds or 3, part)
        if not verifier.suite.is_built:
            return _stale(assignment.id) if part.number == 0 else Findings(assignment.id)
        problems: list[str] = []
        advice: list[str] = []
        if part.number == 0:
            problems += leaks(course, assignment, out_before_due(course, assignment))
            problems += answers_given_away(course, assignment)
            problems += [*verifier.solution_and_blank(), *verifier.docstring_examples()]
            advice += verifier.general_advice()
        problems += [*verifier.right_answers(), *verifier.wrong_answers()]
        advice += [*verifier.survivors(), *verifier.advice]
    return Findings(assignment.id, problems, advice, verifier.counts)


def _stale(name: str) -> Findings:
    return Findings(
        name, [f"The handout or its public checks are stale. Run `autograder build {name}`."]
    )


def verify_all(
    course: Course, assignments: list[Assignment], seeds: int | None
) -> Iterator[Findings]:
    ready = [each for each in assignments if each.settings.quiz or is_fresh(each)]
    cores_each = min(cores() // max(len(ready), 1), MOST_PARTS) or 1
    parts = {each.id: 1 if each.settings.quiz else cores_each for each in ready}
    jobs = [(each, Part(n, parts[each.id])) for each in ready for n in range(parts[each.id])]
    done = on_every_core(functools.partial(_verify_part, course, seeds), jobs)
    for name in (each.id for each in assignments):
        findings = next(done) if name in parts else _stale(name)
        for _ in range(1, parts.get(name, 1)):
            findings.add(next(done))
        yield findings


def _verify_part(course: Course, seeds: int | None, job: tuple[Assignment, Part]) -> Findings:
    assignment, part = job
    return verify(course, assignment, seeds, part)
