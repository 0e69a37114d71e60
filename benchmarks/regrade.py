"""What a regrade and a resubmission cost beside a first run.

Each regrade follows one edit to the course, and brings every page up to date.
"""

import argparse
import functools
import json
import random
import re
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import AUTOGRADER, COURSE, WORKERS, timed, with_figures, write_class
from damage import submissions
from peer_pool import write

from autograder.course.layout import load_course
from autograder.demo.notebooks import Writer, as_bytes

LOGISTIC = COURSE.assignment("logistic")
OTHER_EDITS = {
    "a hint of predict": ("solutions/logistic/mistakes.py", "Reread the rule", "See the rule"),
    "the points of predict": ("course.yml", "(?s)(  logistic:.*?  predict:) 8", r"\1 9"),
    "a rubric": ("solutions/logistic/solution.py", "Compares the two", "Contrasts the two"),
}


def hand_in_again(answers: dict[str, dict[str, str]], work: Path) -> None:
    """Each student has rewritten one answer."""
    writer, chance = Writer(LOGISTIC), random.Random(2)
    for student, own in answers.items():
        others = writer.answers(chance, 2)
        name = chance.choice([n for n, code in others.items() if not own[n].startswith(code)])
        notebook = writer.notebook(own | {name: others[name]}, f"The view of {student}.")
        (work / f"{student}.ipynb").write_bytes(as_bytes(with_figures(notebook, 150, student)))


def edit(path: Path, pattern: str, new: str) -> None:
    text, found = re.subn(pattern, new, path.read_text(), count=1)
    assert found, f"{path} has no {pattern}"
    path.write_text(text)


def run(course: Path, *command: object) -> float:
    return timed(AUTOGRADER, *command, "--jobs", WORKERS, cwd=course)


def time_logistic(course: Path, work: Path, size: int) -> dict[str, float]:
    timed(AUTOGRADER, "init", course)
    answers, regrade = write_class(LOGISTIC, work, size), ("regrade", "logistic", "--apply")
    first, checks = run(course, "grade", "logistic", work), {}
    for name in LOGISTIC.points:
        mark = f'@question("{name}"'
        old = re.escape(mark) + r"(, weight=\d+)?"
        edit(course / "tests/hidden/test_logistic.py", old, f"{mark}, weight=7")
        checks[f"a check of {name}"] = run(course, *regrade)
    times = {"first run": first, **checks, "a check, mean": statistics.fmean(checks.values())}
    for what, (name, old, new) in OTHER_EDITS.items():
        edit(course / name, old, new)
        timed(AUTOGRADER, "build", "logistic", cwd=course)
        times[what] = run(course, *regrade)
    hand_in_again(answers, work)
    return times | {"everyone hands in again": run(course, "grade", "logistic", work)}


def time_imported(source: Path, course: Path, work: Path, size: int) -> dict[str, float]:
    timed(AUTOGRADER, "init", course, "--blank")
    timed(AUTOGRADER, "import", source, "--as", "imported", "--course", course)
    assignment = load_course(course).assignment("imported")
    built = assignment.built()
    for number, files in enumerate(submissions(assignment, built, size)):
        write(work / f"s{number}", files)
    first = run(course, "grade", "imported", work)

    def regrade_with(line: str, sheet: str, is_edited: Callable[[dict], bool]) -> float:
        notebook = json.loads((path := assignment.sources / sheet).read_bytes())
        cell = next(filter(is_edited, notebook["cells"]))
        cell["source"] = [line, "".join(cell["source"])]
        path.write_text(json.dumps(notebook))
        timed(AUTOGRADER, "build", "imported", cwd=course)
        return run(course, "regrade", "imported", "--apply")

    tests = {
        test.id: regrade_with("assert True\n", sheet.name, functools.partial(has_id, test.id))
        for sheet in built.sheets
        for test in sheet.tests
    }
    # No student's code runs again, so this is the least that any regrade takes.
    floor = regrade_with("Note.\n", built.sheets[0].name, lambda c: c["cell_type"] == "markdown")
    mean = statistics.fmean(tests.values())
    return {"first run": first, **tests, "a test, mean": mean, "a text cell": floor}


def has_id(name: str, cell: dict) -> bool:
    return cell["metadata"].get("nbgrader", {}).get("grade_id") == name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", type=int, default=1000)
    parser.add_argument("--imported", type=Path, help="an nbgrader assignment to use instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        given = Path(temporary, "course"), Path(temporary, "work"), options.size
        source = options.imported
        times = time_imported(source.resolve(), *given) if source else time_logistic(*given)
    for what, seconds in times.items():
        print(f"{what}: {seconds:.1f} s, {seconds / times['first run']:.0%}")


if __name__ == "__main__":
    main()
