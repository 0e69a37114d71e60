"""An imported assignment, ready to turn any submission into a result."""

import dataclasses
import os
from collections.abc import Collection
from collections.abc import Set as AbstractSet
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from autograder.course.imported import Built, Sheet
from autograder.course.layout import Assignment
from autograder.course.solution import module_of
from autograder.course.working_folder import WorkingFolder
from autograder.errors import CourseError
from autograder.grading.by_hand import key_of
from autograder.grading.fingerprint import short_digest, surroundings
from autograder.grading.imported.choices import choices_in
from autograder.grading.imported.function_search import Findings, Searches, marked_results
from autograder.grading.imported.helper_state import state_in_helpers
from autograder.grading.imported.notebook_reuse import NotebookReuse
from autograder.grading.imported.notebook_run import NotebookRun, RunContext
from autograder.grading.imported.passed_files import Writing, files_for_each
from autograder.grading.imported.planning import Plan, data_files_named_in, plan_run
from autograder.grading.imported.scoring import result_of_test
from autograder.grading.imported.ties import Ties
from autograder.grading.imported.work import Finder, SheetWork, sheet_cells
from autograder.grading.missing_libraries import (
    Needs,
    lines_for_staff,
    may_miss_something,
    names_a_library,
)
from autograder.grading.result import (
    Basis,
    HandAnswer,
    NotebookBasis,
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
from classkit.calling import failure
from classkit.plain import MAX_BYTES
from classkit.reading.cells import Cell, read_cells


class GradedNotebook(NamedTuple):
    results: dict[str, QuestionResult]
    basis: NotebookBasis
    unknown_libraries: AbstractSet[str] = frozenset()


def module_names(files: Collection[str]) -> set[str]:
    return {module_of(name) for name in files if name.endswith(".py")}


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
            helper_state=state_in_helpers(built, assignment.sources),
        )
        self.showing = dataclasses.replace(
            self.scoring, resources=resources(built.files), has_secrets=False
        )
        self._given_modules = {*helpers, *answer_modules(built), *built.missing}
        self._surroundings = surroundings(assignment, names)
        shared = self._surroundings, sandbox.confined, replace(built, sheets=[], built_from="")
        state = {
            module: sorted(names) for module, names in sorted(self.scoring.helper_state.items())
        }
        self._test_digests = {
            test.id: short_digest(
                shared,
                state,
                sheet.seed,
                sheet.seed_variable,
                test,
                assignment.points.get(test.id),
                {n: sorted(blanks) for n, blanks in self.scoring.choices.get(test.id, {}).items()},
            )
            for sheet in built.sheets
            for test in sheet.tests
        }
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

    def own_plan(self, sheet: Sheet, wanted: Collection[str], solved: bool = True) -> Plan:
        work, scripts = self.own_work(sheet, solved)
        above = self.built.sheets[: self.built.sheets.index(sheet)]
        notebooks = [*(self.own_work(each, solved)[0] for each in above), work]
        files = files_for_each(self.showing, notebooks, scripts)
        return plan_run(work, scripts, wanted, files[sheet.name].files)

    def prove(self) -> None:
        """The solution must earn full marks, here and today."""
        for sheet in self.built.sheets if self.built.has_solution else ():
            run = NotebookRun(
                self.scoring, sheet, self.own_plan(sheet, self.assignment.points)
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
        earlier, notebooks = earlier_result(submission), {}
        results: dict[str, QuestionResult] = {}
        notes, attention = [], list(submission.problems)
        unknown: set[str] = set()
        work.scripts = {
            name: cells
            for name, cells in work.scripts.items()
            if name in self.scoring.their_modules or not names_a_library(name)
        }
        # One that was not handed in may still make a file, as it was given.
        every = [work.sheets.get(s.name) or self.own_work(s, False)[0] for s in self.built.sheets]
        files = files_for_each(self.showing, every, work.scripts, work.data)
        for sheet in self.finder.sheets:
            points = {
                t.id: assignment.points[t.id] for t in sheet.tests if t.id in assignment.points
            }
            if (own := work.sheets.get(sheet.name)) is None:
                notes.append(lost := f"{sheet.name} was not among the files handed in.")
                attention.append(lost)
                for test in (test for test in sheet.tests if test.id in points):
                    results[test.id] = result_of_test(test, points[test.id], [], [], [], lost)
                continue
            plan = plan_run(own, work.scripts, points, files[sheet.name].files)
            unmade = self._unmade(files[sheet.name].writings)
            done = self._grade_notebook(own, plan, bool(work.scripts), points, earlier, unmade)
            results |= done.results
            unknown |= done.unknown_libraries
            notebooks[sheet.name] = done.basis
            start = f"{own.file}: " * (len(self.finder.sheets) > 1)
            notes += (start + note for note in done.basis.notes)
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
            basis=Basis(notebooks=notebooks),
        )

    def _unmade(self, writings: list[Writing]) -> dict[str, Needs]:
        """The files that an earlier notebook may have written, but for what the grader lacks."""
        found: dict[str, Needs] = {}
        for names, program, failures in writings:
            if failures and may_miss_something(program, self._given_modules):
                made = (name for each in failures for name in each.binds | each.touches)
                needs = Needs(self.assignment, program, made, self._given_modules)
                found |= dict.fromkeys(names, needs) if needs.stopped_loading(failures) else {}
        return found

    def _grade_notebook(
        self,
        own: SheetWork,
        plan: Plan,
        has_scripts: bool,
        points: dict[str, float],
        earlier: Result | None,
        unmade: dict[str, Needs],
    ) -> GradedNotebook:
        sheet = own.sheet
        of_tests = {
            test.id: short_digest(
                self._test_digests[test.id],
                [(c.is_code, c.text * c.is_code) for c in own.written_for(test.answers)],
                has_scripts,
                sorted(unmade),
            )
            for _, test in plan.stops
        }
        basis = (earlier and earlier.basis) or Basis()
        before = basis.notebooks.get(sheet.name, NotebookBasis())
        questions = earlier.questions if earlier else []
        reuse = NotebookReuse(ties := Ties(plan, self.scoring.helpers), of_tests, before, questions)
        if earlier and reuse.is_unchanged:
            return GradedNotebook({q.id: q for q in questions if q.id in points}, before)
        run = NotebookRun(self.scoring, sheet, reuse.plan).go()
        if run.skipped_something and run.plan != plan:
            run = NotebookRun(self.scoring, sheet, plan).go()
        shown = self._run_to_show(run, ties)
        results = reuse.kept | _results_of(run, shown, own, points, has_scripts)
        is_suspect = unmade or may_miss_something(plan.program, self._given_modules)
        held, unknown = self._held(run, results, unmade) if is_suspect else ({}, set())
        results |= held
        searches = Searches(self._surroundings, self._class_findings, before, reuse.digests)
        marked = marked_results(run, ties, searches, own, results)
        notes = plan.program.notes + (shown if run.secret_notes else run).notes
        now = NotebookBasis(notes=notes, searches=searches.findings)
        # What is held depends on what is installed, and an accident may have come from outside.
        if not (is_suspect or run.had_accidents or shown.had_accidents):
            now = replace(
                now,
                program=reuse.program_digest,
                tests=reuse.digests,
                skipped_something=run.skipped_something,
                proofs=searches.proofs,
                unmarked={name: results[name] for name in marked},
            )
        return GradedNotebook(results | marked, now, unknown)

    def _run_to_show(self, first: NotebookRun, ties: Ties) -> NotebookRun:
        """All that a student reads comes from a process that has seen nothing hidden."""
        stops = first.plan.stops
        lost = {
            test.id: at
            for at, (_, test) in enumerate(stops)
            for verdict in first.verdicts[test.id]
            if verdict.share < 1 and not verdict.example
            if verdict.may_show or first.secret_notes
        }
        if not lost:
            return first
        slow = [
            name
            for name, verdicts in first.verdicts.items()
            if any(each.limit == "time" and not each.in_hidden for each in verdicts)
        ]
        if first.skipped_something:
            again = first.plan._replace(stops=stops[: max(lost.values()) + 1])
        else:
            again = ties.least_for(lost)
        return NotebookRun(
            self.showing, first.sheet, again, only_visible=True, known_to_be_slow=slow
        ).go()

    def _held(
        self, run: NotebookRun, results: dict[str, QuestionResult], unmade: dict[str, Needs]
    ) -> tuple[dict[str, QuestionResult], set[str]]:
        """The results that failed for want of a library, and the libraries that nobody knows."""
        held, unknown = {}, set()
        for test in (test for _, test in run.plan.stops if results[test.id].status != "correct"):
            needs = Needs(
                self.assignment, run.plan.program, test.origins.needed, self._given_modules
            )
            unknown |= needs.unknown
            errors = (failure(each.error) for each in run.verdicts[test.id] if each.error)
            causes = [
                unmade[n] for n in sorted(unmade.keys() & data_files_named_in(needs.statements))
            ]
            if needs.stopped_loading(run.failures) or any(map(needs.accounts_for, errors)):
                causes.insert(0, needs)
            if causes:
                held[test.id] = replace(
                    causes[0].hold(results[test.id]), names_an_option=test.id in run.answered
                )
        return held, unknown


def _results_of(
    run: NotebookRun,
    shown: NotebookRun,
    own: SheetWork,
    points: dict[str, float],
    has_scripts: bool,
) -> dict[str, QuestionResult]:
    verdicts, results = run.verdicts | shown.verdicts, {}
    for _, test in run.plan.stops:
        cells, scores = own.written_for(test.answers), run.verdicts[test.id]
        blank = "Not answered." * (bool(test.answers) and not cells and not has_scripts)
        result = result_of_test(test, points[test.id], scores, verdicts[test.id], cells, blank)
        results[test.id] = replace(result, names_an_option=test.id in run.answered)
    return results
