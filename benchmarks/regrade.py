"""What a regrade and a resubmission cost beside a first run: `python benchmarks/regrade.py [SIZE]`.

Each regrade follows a change to one check of one question, and rewrites every page.
"""

import random
import re
import statistics
import sys
import tempfile
from pathlib import Path

from common import AUTOGRADER, COURSE, WORKERS, timed, with_figures, write_class

from autograder.demo.notebooks import Writer, as_bytes

LOGISTIC = COURSE.assignment("logistic")


def hand_in_again(answers: dict[str, dict[str, str]], work: Path) -> None:
    """Each student has rewritten one answer."""
    writer, chance = Writer(LOGISTIC), random.Random(2)
    for student, own in answers.items():
        others = writer.answers(chance, 2)
        name = chance.choice([n for n, code in others.items() if not own[n].startswith(code)])
        notebook = writer.notebook(own | {name: others[name]}, f"The view of {student}.")
        (work / f"{student}.ipynb").write_bytes(as_bytes(with_figures(notebook, 150, student)))


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        course, work = Path(temporary, "course"), Path(temporary, "work")
        timed(AUTOGRADER, "init", course)
        answers, checks = (
            write_class(LOGISTIC, work, size),
            course / "tests/hidden/test_logistic.py",
        )

        def run(command: str, *more: object) -> float:
            return timed(AUTOGRADER, command, "logistic", *more, "--jobs", WORKERS, cwd=course)

        print(f"{size:,} notebooks, first run: {(first := run('grade', work)):.1f} s", flush=True)
        times = {}
        for name in LOGISTIC.points:
            mark = f'@question("{name}"'
            old = re.escape(mark) + r"(, weight=\d+)?"
            checks.write_text(re.sub(old, f"{mark}, weight=7", checks.read_text(), count=1))
            times[f"regrade of {name}"] = run("regrade", "--apply")
        times["regrade, mean"] = statistics.fmean(times.values())
        hand_in_again(answers, work)
        times["everyone hands in again"] = run("grade", work)
        for what, seconds in times.items():
            print(f"{what}: {seconds:.1f} s, {seconds / first:.0%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
