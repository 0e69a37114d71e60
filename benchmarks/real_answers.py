"""What real learners' wrong answers are told, in the grader and in `check()`.

FOLDER holds `answers/ASSIGNMENT.py`, in blocks that start `#% right|naive|wrong QUESTION slug`, and
`refactory.zip`. See docs/feedback.md for both.
"""

import argparse
import ast
import io
import re
import statistics
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from common import BLOCK, COURSE

from autograder.authoring.build import build
from autograder.course.layout import Course, load_course
from autograder.demo.notebooks import Writer, as_bytes
from autograder.grading.grader import Grader
from autograder.grading.result import QuestionResult
from autograder.intake.submission import File, Submission
from autograder.sandbox.host import Sandbox
from classkit.public import PublicChecks
from classkit.report import Report
from classkit.selfcheck import judge

# The stubs' annotations need these, although no answer does.
IMPORTS = "import matplotlib.pyplot as plt, pandas as pd"


class Bench:
    def __init__(self, grader: Grader, assignment: str, listed: bool) -> None:
        self.grader, self.assignment = grader, assignment
        suite = grader.suite(assignment)
        self.writer, self.public = Writer(suite.assignment), suite.public
        for question in () if listed else self.public.questions.values():
            question.mistakes = []

    def grade(self, name: str, code: str) -> QuestionResult:
        notebook = as_bytes(self.writer.notebook({name: code}, "An answer."))
        result = self.grader.grade(self.assignment, Submission("s", (File("a.ipynb", notebook),)))
        assert result.status == "graded", result.attention
        return next(each for each in result.questions if each.id == name)

    def count(self, name: str, code: str, counts: Counter[str]) -> QuestionResult:
        graded = self.grade(name, code)
        counts["answers"] += 1
        counts["lose points"] += graded.status != "correct"
        counts["get a listed hint"] += any(cause.known for cause in graded.report.causes)
        counts["get a line"] += bool(graded.report.listing)
        counts["get any cause or line"] += bool(graded.report.causes)
        if graded.repair:
            counts["get a repair"] += 1
            imports = re.findall(r"(?m)^(?:import|from) .*\n", code)
            again = self.grade(name, "".join([*imports, graded.repair.code]))
            counts["repairs earn full marks"] += again.status == "correct"
        return graded


def checked(public: PublicChecks, name: str, cells: list[str]) -> tuple[Report, float]:
    """As in a notebook that has run these cells. The time is CPU time."""
    scope = {"In": cells}
    with redirect_stdout(io.StringIO()):
        for cell in cells:
            exec(cell, scope)
    started = time.process_time()
    return judge(public, name, scope).report, time.process_time() - started


def show(title: str, counts: Counter[str], times: dict[str, list[float]]) -> None:
    print(title)
    for what, count in counts.items():
        print(f"  {count:4} {what}" + f" ({count / counts['answers']:.0%})" * (what != "answers"))
    for what, seconds in times.items():
        high = statistics.quantiles(seconds, n=20)[-1]
        print(f"  {what}: mean {statistics.fmean(seconds):.3f} s, 95th percentile {high:.3f} s")


def course_answers(folder: Path, listed: bool, verbose: bool) -> None:
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in ("right", "naive", "wrong")}
    times: dict[str, list[float]] = {"check()": []}
    with Sandbox(COURSE) as sandbox:
        grader = Grader(sandbox)
        for path in sorted(folder.glob("answers/*.py")):
            bench = Bench(grader, path.stem, listed)
            for kind, name, slug, label, code in BLOCK.findall(path.read_text()):
                graded = bench.count(name, code, counts[kind])
                given = [s.statement.text for s in grader.suite(path.stem).reference.program.steps]
                report, seconds = checked(bench.public, name, [IMPORTS, *given, code])
                times["check()"].append(seconds)
                counts[kind]["get a line in check()"] += bool(report.listing)
                if verbose and (kind == "wrong" or graded.repair):
                    print(f"\n{name} {slug}, {graded.score:g}/{graded.max_score:g}: {label}")
                    print(*(f"  [{c.id}] {c.hint}" for c in graded.report.causes), sep="\n")
                    print(*(f"  {note}" for note in graded.report.notes), _changed(graded))
    for kind, each in counts.items():
        show(f"Answers labelled {kind}", each, times if kind == "wrong" else {})


def _changed(graded: QuestionResult) -> list[str]:
    before = graded.code.split("\n")
    lines = graded.repair.code.split("\n") if graded.repair else []
    return [line.strip() for line in lines if line not in before]


def _task_course(task: Path, root: Path, examples: int) -> tuple[Course, str]:
    """One hidden check for each of the task's tests. The first few are the docstring's examples."""
    tests = [
        (path.read_text().strip(), Path(str(path).replace("input", "output")).read_text().strip())
        for path in sorted(task.glob("ans/input*"))
    ]
    reference = ast.parse(next(task.glob("code/reference/*")).read_text()).body[0]
    header, _, body = ast.unparse(reference).partition("\n")
    name = header.split()[1].partition("(")[0]
    shown = "".join(f"    >>> {call}\n    {result}\n" for call, result in tests[:examples])
    given = "".join(path.read_text() for path in task.glob("code/global.py"))
    files = {
        "course.yml": f"title: T\nseed: 1\nassignments:\n  task: {{questions: {{{name}: 1}}}}\n",
        "solutions/task/solution.py": f"# %%\n{given}\n\n# %%\n{header}\n"
        f'    """Do it.\n\n{shown}    """\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION\n',
        "tests/hidden/test_task.py": "".join(
            f"def test_{at}(student):\n    assert student.{call} == {result}\n"
            for at, (call, result) in enumerate(tests)
        ),
    }
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    course = load_course(root)
    list(build(course, course.assignments()))
    return course, name


def _tasks(folder: Path, wanted: str) -> Iterator[tuple[Path, Path]]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(folder / "refactory.zip") as zipped,
    ):
        zipped.extractall(scratch)
        for task in sorted(Path(scratch).glob(f"question_{wanted}")):
            yield task, task / "course"


def refactory(folder: Path, wanted: str, examples: int, every: int, verbose: bool) -> None:
    for task, root in _tasks(folder, wanted):
        course, name = _task_course(task, root, examples)
        counts, seconds = Counter[str](), []
        with Sandbox(course) as sandbox:
            bench = Bench(Grader(sandbox), "task", listed=False)
            for path in sorted(task.glob("code/wrong/*"))[::every]:
                started = time.perf_counter()
                graded = bench.count(name, path.read_text(), counts)
                seconds.append(time.perf_counter() - started)
                if verbose:
                    print(f"\n# {path.name} {graded.mistakes} {_changed(graded)}\n{graded.code}")
        show(f"{task.name} ({name}), wrong answers", counts, {"grading, with the proof": seconds})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", help="`answers`, or the number of one task")
    parser.add_argument("--unlisted", action="store_true", help="switch the listed mistakes off")
    parser.add_argument(
        "--examples", type=int, default=2, help="how many tests of a task are public"
    )
    parser.add_argument("--every", type=int, default=1, help="take every nth answer to a task")
    parser.add_argument("--list", action="store_true", help="print what each answer is told")
    options = parser.parse_args()
    if options.only in (None, "answers"):
        course_answers(options.folder, not options.unlisted, options.list)
    if options.only != "answers":
        task = options.only or "*"
        refactory(options.folder, task, options.examples, options.every, options.list)


if __name__ == "__main__":
    main()
