"""Turn the author's notebooks into the built form and the handouts, and report on each question."""

import os
import re
import shutil
from pathlib import Path

import msgspec

from autograder.authoring.build import authors_sandbox
from autograder.course.imported import BUILT, Built, digest_of
from autograder.course.layout import Assignment, Course, files_under
from autograder.errors import CourseError, needs_extra
from autograder.grading.imported.choices import choices_in
from autograder.integrations.bundles import write_files
from autograder.integrations.importing.drafts import Draft
from autograder.integrations.importing.trial_run import NEEDS_A_LIBRARY, SOLUTION_FAILS, TrialRun
from autograder.words import count

IS_NBGRADER = re.compile(r'"(grade|task)": *true')
IS_MASTER = re.compile(r'"(```otter\\n)?#+ *BEGIN QUESTION *(\\[rn]|")', re.IGNORECASE)
HAS_OTTER_TESTS = re.compile(r'"OK_FORMAT"|grader\.check\(')
AS_A_CHOICE = "graded as a choice: where results are shown at once, the first answer counts"
NO_SOLUTION = (
    "it came with no solution, so nothing shows that a right answer earns full marks. First grade "
    "one that you know to be right, or import the master notebook with its solutions."
)


def kind_of(notebook: Path) -> str:
    """One of "nbgrader", "master" and "generated" (by otter). Empty if it is none of them."""
    text = notebook.read_text("utf-8", "replace")
    kinds = {"master": IS_MASTER, "nbgrader": IS_NBGRADER, "generated": HAS_OTTER_TESTS}
    return next((kind for kind, pattern in kinds.items() if pattern.search(text)), "")


def read_draft(folder: Path, tool: str) -> Draft:
    with needs_extra(tool):
        if tool == "nbgrader":
            from autograder.integrations.nbgrader.reading import read_nbgrader

            return read_nbgrader(folder)
        from autograder.integrations.otter.reading import read_otter
    notebooks = sorted(folder.glob("[!.]*.ipynb"))
    masters = [path for path in notebooks if kind_of(path) == "master"]
    if len(masters) > 1:
        raise CourseError(
            f"{masters[0]} and {masters[1].name} are both master notebooks. Keep one."
        )
    return read_otter(folder, masters[0] if masters else None)


def build_imported(course: Course, assignment: Assignment) -> list[str]:
    """Write the built form and the handouts, and give the lines of the report."""
    folder = assignment.sources
    digest = digest_of(folder, files_under(folder, folder))
    draft = read_draft(folder, assignment.settings.imported or "")
    built = draft.built
    if not any(sheet.tests or sheet.manual for sheet in built.sheets):
        raise CourseError(f"{folder} holds no test, and no question to mark by hand.")
    with authors_sandbox(course) as sandbox:
        trial = TrialRun(sandbox, assignment, built)
        trial.learn()
    built.built_from = digest
    shutil.rmtree(assignment.handouts, ignore_errors=True)
    write_files(assignment.handouts, draft.handouts)
    # Another command may be reading it.
    fresh = folder / f".{BUILT}.{os.getpid()}"
    fresh.write_bytes(msgspec.json.encode(built, order="deterministic"))
    fresh.replace(folder / BUILT)
    warnings = list(draft.warnings)
    if trial.too_easy:
        warnings.append(f"the blank handout passes {', '.join(trial.too_easy)}.")
    return _report(assignment.id, built, warnings + [NO_SOLUTION] * (not built.has_solution))


def _report(name: str, built: Built, warnings: list[str]) -> list[str]:
    manual = [each for sheet in built.sheets for each in sheet.manual]
    choices = choices_in(built)
    rows = [(t.id, t.points, AS_A_CHOICE if t.id in choices else "graded") for t in built.tests]
    for each in manual:
        if each.reason.startswith(NEEDS_A_LIBRARY):
            verdict = f"{each.reason}: marked by hand until that is installed"
        elif each.reason.startswith(SOLUTION_FAILS):
            verdict = f"marked by hand for now: {each.reason}"
        elif each.reason:
            verdict = f"cannot be judged from outside, so marked by hand: {each.reason}"
        else:
            verdict = "marked by hand"
        rows.append((each.id, each.points, verdict))
    width = max(len(row[0]) for row in rows)
    lines = [
        f"{name}: {count(len(built.tests), 'question')} graded "
        f"({sum(test.points for test in built.tests):g} points), "
        f"{len(manual)} marked by hand ({sum(each.points for each in manual):g} points)",
        *(f"  {id_:<{width}}  {points:>4g}  {verdict}" for id_, points, verdict in rows),
    ]
    if limits := {k: v for k, v in msgspec.structs.asdict(built.limits).items() if v}:
        lines.append(f"  Limits raised to {', '.join(f'{k} {v:g}' for k, v in limits.items())}.")
    return lines + [f"  Warning: {warning}" for warning in warnings]
