"""Large tables across the boundary, thousands of calls on a handle, and `autograder import`.

    python benchmarks/values.py [--only NAME...] [--size small|large]

Each row is a whole `autograder grade`, under the default limits, of three right submissions and one
that is wrong in a single entry. It fails unless exactly the right ones earn full marks.
"""

import argparse
import itertools
import json
import sys
import tempfile
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from common import AUTOGRADER, WORKERS, peak_memory, timed
from damage import KERNEL

SLIPS = 0, 0, 0, 1
TESTS = {"small": 5, "large": 300}
COURSE = "title: Values\nseed: 1\nassignments:\n  big: {questions: {answer: 1}}\n"
ROWS, CALLS = {"small": 1000, "large": 10**6}, {"small": 100, "large": 10_000}
IMPORTS = "import numpy as np\nimport pandas as pd\n"
# The columns of each table, from `i`, the rows' numbers.
COLUMNS = {
    "numbers": "a=i, b=i / 7, c=i % 3 == 0, d=np.where(i % 5, np.sqrt(i), np.nan)",
    "strings": "a=[f'student {k}' for k in i.tolist()], b=np.array(['x', 'yy', None])[i % 3]",
    "categories": "a=pd.Categorical.from_codes(i % 3, ['low', 'middle', 'high']), b=i",
    "days": "a=pd.to_datetime(i % 50_000, unit='D').date",
    "dates": "a=pd.to_datetime(i, unit='m'), b=pd.to_datetime(i, unit='s', utc=True)",
}


class Question(NamedTuple):
    """`answer` makes the name `answer`. It is right where `SLIP` is 0."""

    answer: str
    check: str


def table(kind: str, rows: int | str, slip: str = "0") -> str:
    return f"i = np.arange({rows})\ni[-1] += {slip}\ntable = pd.DataFrame(dict({COLUMNS[kind]}))\n"


def function(parameters: str, body: str) -> str:
    return f"def answer({parameters}):\n{indent(body, '    ')}"


def questions(size: str) -> dict[str, Question]:
    rows, calls, found = ROWS[size], CALLS[size], {}
    for kind in COLUMNS:
        found[f"{kind} out"] = Question(
            table(kind, rows, "SLIP") + "answer = table",
            "assert_matches(student.answer, reference.answer)",
        )
        found[f"{kind} in and out"] = Question(
            function("table", "return table.iloc[::-1] if not SLIP else table.iloc[::-1].shift()"),
            table(kind, rows) + "assert_matches(student.answer(table), reference.answer(table))",
        )
    found["strings in"] = Question(
        function("table", "return table['a'].nunique() + SLIP"),
        table("strings", rows) + "assert student.answer(table) == len(table)",
    )
    found["methods"] = Question(
        "class answer:\n    total = 0\n    def add(self, k):\n"
        f"        self.total += k + SLIP * (k == {calls - 1})\n        return self.total",
        f"theirs, ours = student.answer(), reference.answer()\nfor k in range({calls}):\n"
        "    assert theirs.add(k) == ours.add(k)",
    )
    found["generator"] = Question(
        function("", f"k = 0\nwhile True:\n    yield k + SLIP * (k == {calls - 1})\n    k += 1"),
        f"items = student.answer()\nfor k in range({calls}):\n    assert next(items) == k",
    )
    found["callbacks"] = Question(
        function("f, n", "return sum(f(k) for k in range(n - SLIP))"),
        f"assert student.answer(lambda k: k, {calls}) == sum(range({calls}))",
    )
    return found


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def measure(question: Question, folder: Path) -> tuple[float, float, float]:
    course = folder / "course"
    imports = IMPORTS * ("table" in question.answer)
    write(course / "course.yml", COURSE)
    solution = f"### BEGIN SOLUTION\n{question.answer.replace('SLIP', '0')}\n### END SOLUTION"
    write(course / "solutions/big/solution.py", f"# %%\n{imports}\n# %%\n{solution}\n")
    write(
        course / "tests/hidden/test_big.py",
        f"{imports}from classkit.compare import assert_matches\n\n"
        f"def test_it(student, reference):\n{indent(question.check, '    ')}\n",
    )
    for number, slip in enumerate(SLIPS):
        own = question.answer.replace("SLIP", f"({slip} + {number} - {number})")
        write(folder / "class" / f"s{number}.py", f"{imports}{own}\n")
    return timed(AUTOGRADER, "build", "big", "--course", course), *grade(folder, 1)


def grade(folder: Path, points: int) -> tuple[float, float]:
    """The seconds, and the most megabytes at one time."""
    options = "--out", folder / "out", "--jobs", WORKERS, "--course", folder / "course"
    with peak_memory() as peak:
        seconds = timed(AUTOGRADER, "grade", "big", folder / "class", *options)
    for number, slip in enumerate(SLIPS):
        result = json.loads((folder / f"out/big/results/s{number}.json").read_text())
        if result["status"] != "graded" or result["score"] != points - slip:
            sys.exit(f"Submission {number} is graded wrongly: {result!s:.2000}")
    return seconds, peak[0]


def nbgrader_source(size: str, slip: int) -> str:
    """Many small questions, then a table."""
    pairs = [
        (f"def f{n}(x):\n    return x + {n}", f"assert f{n}(1) == {n + 1}")
        for n in range(TESTS[size])
    ]
    last = f"assert table['a'].iloc[-1] == 'student {ROWS[size] - 1}'"
    pairs.append((IMPORTS + table("strings", ROWS[size], str(slip)), last))
    cells = []
    for number, pair in enumerate(pairs):
        for is_test, code in enumerate(pair):
            flags = {"grade": bool(is_test), "locked": bool(is_test), "solution": not is_test}
            flags |= {"schema_version": 3, "grade_id": f"c{number}_{is_test}"}
            metadata = {"nbgrader": flags | ({"points": 1} if is_test else {})}
            empty = {"outputs": [], "execution_count": None}
            cells.append({"cell_type": "code", "source": code, "metadata": metadata, **empty})
    whole = {"cells": cells, "metadata": {"kernelspec": KERNEL | {"language": "python"}}}
    return json.dumps(whole | {"nbformat": 4, "nbformat_minor": 2})


def measure_import(size: str, folder: Path) -> tuple[float, float, float]:
    course, source = folder / "course", folder / "source" / "big.ipynb"
    write(source, nbgrader_source(size, 0))
    for number, slip in enumerate(SLIPS):
        write(folder / "class" / f"s{number}.ipynb", nbgrader_source(size, slip))
    timed(AUTOGRADER, "init", course, "--blank")
    return timed(AUTOGRADER, "import", source, "--course", course), *grade(folder, TESTS[size] + 1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    names = [*questions("small"), "import"]
    parser.add_argument("--only", nargs="+", metavar="NAME", choices=names, default=names)
    parser.add_argument("--size", nargs="+", choices=list(ROWS), default=list(ROWS))
    options = parser.parse_args()
    for name, size in itertools.product(options.only, options.size):
        amount = f"{ROWS[size]:,} rows" if " " in name else f"{CALLS[size]:,} calls"
        with tempfile.TemporaryDirectory() as folder:
            if name == "import":
                amount = f"{TESTS[size]} tests, {ROWS[size]:,} rows"
                building, grading, megabytes = measure_import(size, Path(folder))
            else:
                building, grading, megabytes = measure(questions(size)[name], Path(folder))
        times = f"build {building:4.1f} s, grade {grading:4.1f} s"
        print(f"{name:22} {amount:>25}  {times}, {megabytes:4.0f} MB", flush=True)


if __name__ == "__main__":
    main()
