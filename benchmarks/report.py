"""Time `autograder report` on generated classes, and count the copies that it finds.

python benchmarks/report.py [SIZE...]
"""

import random
import re
import resource
import sys
import tempfile
from pathlib import Path

import msgspec
from common import AUTOGRADER, COURSE, timed, with_figures

from autograder.demo.notebooks import Writer, as_bytes, code_cell
from autograder.gradebook.attempts import save_attempts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.results import save_results
from autograder.grading.pool import GraderPool
from autograder.grading.result import HandAnswer, Result
from autograder.intake.submission import File, Origin, Submission

ASSIGNMENT = COURSE.assignment("logistic")
WRITER = Writer(ASSIGNMENT)
# Only so many sets of answers are graded. The class reuses them, with text of each student's own.
GRADED = 200
COPIES = 10
WORDS = re.findall(r"[a-z]+", ASSIGNMENT.solution.read_text("utf-8"))
TERMS = ["x", "w[0]", "np.sum(x)", "X.T", "len(y)", "np.exp(z)", "2", "(a - b)", "X[:, 1]"]


def essay(author: int) -> str:
    return " ".join(random.Random(author).choices(WORDS, k=80))


def submission(student: str, answers: dict[str, str], author: int) -> Submission:
    """With a written answer and a cell of experiments that are the author's alone."""
    chance = random.Random(author)
    lines = (chance.choice([" + ", " * ", " / "]).join(chance.sample(TERMS, 4)) for _ in range(15))
    notebook = WRITER.notebook(answers, essay(author))
    notebook["cells"].append(code_cell("def experiment():\n    x = " + "\n    x = ".join(lines)))
    data = as_bytes(with_figures(notebook, 150, student))
    return Submission(student, (File("logistic.ipynb", data),))


def fill(out: Path, size: int, graded: list[tuple[dict[str, str], Result]]) -> None:
    with Gradebook(out, create=True) as book, book.writing() as db:
        for number in range(size):
            answers, result = graded[number % GRADED]
            author = number - size + COPIES if number >= size - COPIES else number
            work = submission(f"s{number}", answers, author)
            save_attempts(db, ASSIGNMENT.id, [(work, Origin())])
            written = {"written": HandAnswer(essay(author), str(author))}
            result = msgspec.structs.replace(result, by_hand=written)
            save_results(db, "", [(number + 1, result)])


def main(sizes: list[int]) -> None:
    answers = dict(WRITER.class_of(GRADED))
    with GraderPool(COURSE) as pool:
        works = (submission(student, own, 0) for student, own in answers.items())
        graded = [(answers[r.student], r) for _, r in pool.grade(ASSIGNMENT.id, works)]
    print("| students | seconds | ms each | peak MB | page kB | copies found | other pairs |")
    print("|---:" * 7 + "|")
    for size in sorted(sizes):
        with tempfile.TemporaryDirectory() as folder:
            fill(out := Path(folder), size, graded)
            seconds = timed(AUTOGRADER, "report", ASSIGNMENT.id, "--out", out)
            page = (out / ASSIGNMENT.id / "report.html").read_text("utf-8")
        # The largest of any child so far, the graders included: an upper bound.
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        pairs = re.findall(r"s(\d+)(?:</b>)? and (?:<b>)?s(\d+)", page)
        found = sum(abs(int(left) - int(right)) == size - COPIES for left, right in pairs)
        print(
            f"| {size:,} | {seconds:.1f} | {1000 * seconds / size:.2f} | {peak:.0f} "
            f"| {len(page) // 1000} | {found} of {COPIES} | {len(pairs) - found} |"
        )


if __name__ == "__main__":
    main([*map(int, sys.argv[1:])] or [1_000, 10_000])
