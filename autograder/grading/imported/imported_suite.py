"""An imported assignment, ready to turn any submission into a result."""

import contextlib
import dataclasses
import math
import os
import re
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import PurePosixPath
from typing import Literal

from msgspec.structs import replace

from autograder.course.imported import Built, Sheet, Test
from autograder.course.layout import Assignment
from autograder.course.working_folder import WorkingFolder
from autograder.errors import CourseError
from autograder.grading.by_hand import key_of
from autograder.grading.fingerprint import surroundings
from autograder.grading.imported.choices import choices_in
from autograder.grading.imported.function_search import Findings, Searches, with_lines
from autograder.grading.imported.notebook_run import CaseVerdict, NotebookRun, RunContext
from autograder.grading.imported.planning import plan_run
from autograder.grading.imported.work import Finder, ImportedWork, SheetWork, sheet_cells
from autograder.grading.missing_libraries import Needs, lines_for_staff, may_miss_something
from autograder.grading.result import (
    MOST_CODE_KEPT,
    Basis,
    HandAnswer,
    QuestionResult,
    Result,
    earlier_result,
    few_notes,
    graded,
)
from autograder.intake.submission import Submission
from autograder.sandbox import wire
from autograder.sandbox.host import Resources, Sandbox
from autograder.sandbox.libraries import load
from classkit.calling import Outcome, failure
from classkit.diagnosis.accidents import accident
from classkit.plain import MAX_BYTES
from classkit.reading.cells import Cell, read_cells
from classkit.render import as_text
from classkit.report import Cause, CheckLine, Report

MOST_FURTHER_FAILURES = 5
HIDDEN_FAILED = "A hidden test failed. It tries other cases than those that you can see."


def module_names(files: Collection[str]) -> set[str]:
    return {re.split(r"[/.]", name)[0] for name in files if name.endswith(".py")}


def answer_modules(built: Built) -> set[str]:
    return {PurePosixPath(name).stem for name in built.answer_files}


class ImportedSuite:
    def __init__(self, sandbox: Sandbox, assignment: Assignment, built: Built) -> None:
        self.assignment, self.built, self.finder = assignment, built, Finder(assignment, built)
        names = [*built.files, *built.secret_files]

        def resources(given: list[str]) -> Resources:
            files = wire.Files(str(assignment.sources), tuple(given)) if given else None
            most = max(built.max_bytes, MAX_BYTES)
            return Resources(assignment.limits, files, tuple(built.libraries), most)

        helpers = module_names(names)
        # A run that scores has the author's secret files. One that gives feedback never has.
        self.scoring = RunContext(
            *(sandbox, resources(names), WorkingFolder(assignment.sources, names)),
            *(helpers, answer_modules(built), built.has_solution),
            has_secrets=bool(built.secret_files),
            choices=choices_in(built),
        )
        self.showing = dataclasses.replace(
            self.scoring, resources=resources(built.files), has_secrets=False
        )
        self._surroundings = surroundings(assignment, names)
        # Students make the same slips.
        self._class_findings: Findings = {}
        if built.libraries:
            # It starts to load while this process does.
            sandbox.server(heavy=True)
        # A helper's `show()` must open no window.
        os.environ["MPLBACKEND"] = "agg"
        load(built.test_libraries)

    def close(self) -> None:
        self.scoring.working_folder.close()

    def own_work(
        self, sheet: Sheet, solved: bool = True
    ) -> tuple[SheetWork, dict[str, list[Cell]]]:
        """The solution or the blank handout, and the scripts that go with it."""
        work = self.finder.place(sheet, sheet.name, [])
        work.placed.own |= {at: [cell] for at, cell in enumerate(sheet_cells(sheet, solved))}
        paths = [self.assignment.sources / name for name in self.built.answer_files * solved]
        paths = [path for path in paths if path.exists()]
        return work, {path.stem: read_cells(path.name, path.read_bytes()) for path in paths}

    def prove(self) -> None:
        """The solution must earn full marks, here and today."""
        for sheet in self.built.sheets if self.built.has_solution else ():
            run = NotebookRun(
                self.scoring, sheet, plan_run(*self.own_work(sheet), self.assignment.points)
            ).go()
            for name, verdicts in run.verdicts.items():
                if any(verdict.share < 1 for verdict in verdicts):
                    raise CourseError(
                        f"{self.assignment.sources / sheet.name}: the solution to {name!r} no "
                        "longer earns full marks in the sandbox, so no student's could. Run "
                        f"`autograder build {self.assignment.id}` to see why. "
                        "No grades were changed."
                    )

    def grade(self, submission: Submission) -> Result:
        assignment, work = self.assignment, self.finder.find(submission.files)
        results: dict[str, QuestionResult] = {}
        notes, attention = [], list(submission.problems)
        unknown: set[str] = set()
        searches = Searches(self._surroundings, self._class_findings, earlier_result(submission))
        for sheet in self.finder.sheets:
            tests = [test for test in sheet.tests if test.id in assignment.points]
            if (own := work.sheets.get(sheet.name)) is None:
                notes.append(lost := f"{sheet.name} was not among the files handed in.")
                attention.append(lost)
                results |= {t.id: self._result(t, [], [], [], lost) for t in tests}
                continue
            run, shown, said = self._run(own, work, tests)
            scores, is_suspect = run.verdicts, may_miss_something(run.plan.program)
            notes += (
                f"{own.file}: {note}" if len(self.finder.sheets) > 1 else note for note in said
            )
            for test in tests:
                cells = own.written_for(test.answers)
                blank = "Not answered." * (bool(test.answers) and not cells and not work.scripts)
                results[test.id] = self._result(test, scores[test.id], shown[test.id], cells, blank)
                if is_suspect and results[test.id].status != "correct":
                    needs = self._needs(run, test)
                    unknown |= needs.unknown
                    errors = (failure(each.error) for each in scores[test.id] if each.error)
                    if needs.stopped_loading(run.failures) or any(map(needs.accounts_for, errors)):
                        results[test.id] = needs.hold(results[test.id])
            results |= {id: replace(results[id], names_an_option=True) for id in run.answered}
            results = with_lines(run, searches, own, results)
        questions = [results[name] for name in assignment.points]
        attention += lines_for_staff(questions, unknown)
        by_hand = {}
        for name, (answer, own) in self.finder.hand_answers(work).items():
            key = key_of(answer, sheet_cells(own.sheet, solved=False))
            by_hand[name] = HandAnswer(answer.text, key)
        if not work.scripts and not any(own.answers for own in work.sheets.values()):
            attention.append(f"{work.first.file} holds no answers. Is it the blank handout?")
        return graded(
            assignment,
            submission,
            questions,
            file=work.first.file,
            notes=few_notes(notes),
            attention=attention,
            written=by_hand["written"].text if "written" in by_hand else "",
            by_hand=by_hand,
            basis=Basis(searches=searches.findings),
        )

    def _run(
        self, own: SheetWork, work: ImportedWork, tests: list[Test]
    ) -> tuple[NotebookRun, dict[str, list[CaseVerdict]], list[str]]:
        """The run that counts, the verdicts that may be shown, and the notes."""
        scripts = {
            name: cells
            for name, cells in work.scripts.items()
            # A script called numpy.py is not what `import numpy` means.
            if name in self.scoring.their_modules or not _is_a_library(name)
        }
        planned = plan_run(own, scripts, {test.id for test in tests}, work.data)
        first = shown = NotebookRun(self.scoring, own.sheet, planned).go()
        lost = [
            at
            for at, (_, test) in enumerate(planned.stops)
            for verdict in first.verdicts[test.id]
            if verdict.share < 1 and not verdict.example
            if verdict.may_show or first.secret_notes
        ]
        if lost:
            # All that a student reads comes from a process that has seen nothing hidden.
            again = planned._replace(stops=planned.stops[: max(lost) + 1])
            slow = [
                name
                for name, verdicts in first.verdicts.items()
                if any(each.limit == "time" and not each.in_hidden for each in verdicts)
            ]
            shown = NotebookRun(
                self.showing, own.sheet, again, only_visible=True, known_to_be_slow=slow
            ).go()
        notes = planned.program.notes + shown.notes
        return first, first.verdicts | shown.verdicts, notes

    def _needs(self, run: NotebookRun, test: Test) -> Needs:
        given = {*self.scoring.helpers, *self.scoring.their_modules, *self.built.missing}
        return Needs(self.assignment, run.plan.program, test.origins.needed, given)

    def _result(
        self,
        test: Test,
        scores: list[CaseVerdict],
        shown: list[CaseVerdict],
        cells: list[Cell],
        blank: str,
    ) -> QuestionResult:
        points, report = self.assignment.points[test.id], Report(test.id)
        is_right = bool(scores) and all(verdict.share == 1 for verdict in scores)
        weights = [case.points if test.points else 1 for case in test.cases]
        share = sum(w * v.share for w, v in zip(weights, scores, strict=False)) / (
            sum(weights) or 1
        )
        share = 1.0 if is_right else 0.0 if test.all_or_nothing else share
        status: Literal["correct", "partial", "wrong", "missing"]
        status = "correct" if is_right else "partial" if share else "missing" if blank else "wrong"
        if status == "missing":
            report.notes.append(blank)
        elif scores:
            _explain(report, test, scores, shown)
        # Rounding must never turn a wrong answer into full marks.
        rounded = round(points * share, 4)
        is_short = share < 1 - 1e-9 and rounded >= points > 0
        return QuestionResult(
            id=test.id,
            status=status,
            score=math.floor(points * share * 1e4) / 1e4 if is_short else rounded,
            max_score=points,
            mistakes=report.cause_ids,
            feedback=as_text(report) or "All checks passed.",
            report=report,
            code="\n\n".join(cell.text for cell in cells if cell.is_code)[:MOST_CODE_KEPT],
        )


def _is_a_library(module: str) -> bool:
    with contextlib.suppress(ValueError, ImportError):
        return find_spec(module) is not None
    return False


def _explain(
    report: Report, test: Test, scores: list[CaseVerdict], shown: list[CaseVerdict]
) -> None:
    # How many hidden and visible cases have come so far.
    counts = {True: 0, False: 0}
    for case, score, seen in zip(test.cases, scores, shown, strict=True):
        counts[case.hidden] += 1
        failed, shows = score.share < 1, score.share < 1 and seen.example is not None
        gave_a_number = failed and not (score.error or score.limit)
        if case.kind == "cell" and gave_a_number:
            # Its visible and hidden parts add up to one number, which does not say which failed.
            report.checks.append(_line("The test as a whole", failed))
            has_hidden = " Some of its cases are hidden." * bool(case.hidden_lines)
            report.notes.append(f"The test gave {score.share:.0%} of its points.{has_hidden}")
        elif case.kind == "cell":
            if not case.hidden:
                report.checks.append(_line("The tests that you can see", shows))
            if case.hidden or case.hidden_lines or (failed and not shows):
                name = "The hidden tests" if case.hidden_lines else "The test as a whole"
                report.checks.append(CheckLine(name, "not run") if shows else _line(name, failed))
        elif case.hidden:
            report.checks.append(_line(f"Hidden test {counts[True]}", failed))
        else:
            report.checks.append(_line(case.name or f"Test {counts[False]}", failed))
        if shows and case.message:
            report.notes.append(case.message)
        if shows and report.example is None:
            report.example = seen.example
        elif shows and seen.example and len(report.notes) < MOST_FURTHER_FAILURES:
            call, got = (
                " ".join(text.split())[:200] for text in (seen.example.call, seen.example.got)
            )
            wanted = f", where `{seen.example.expected[:200]}` is expected" * bool(
                seen.example.expected
            )
            report.notes += [f"Also, `{call}` gives `{got}`{wanted}."] * bool(got)
        if limit := failed and (score.limit or seen.limit):
            cause: Cause = accident(Outcome(limit=limit))
            report.causes += [cause] * (cause not in report.causes)
    is_lost = any(score.error or score.limit for score in scores)
    if is_lost and report.example is None and any(c.hidden or c.hidden_lines for c in test.cases):
        report.notes.append(HIDDEN_FAILED)


def _line(sentence: str, failed: bool) -> CheckLine:
    return CheckLine(sentence, "failed" if failed else "passed")
