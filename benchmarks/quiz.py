"""Time printing a quiz and grading its answers: `python benchmarks/quiz.py [QUIZ] [SIZE]...`."""

import csv
import random
import sys
import tempfile
from pathlib import Path

from common import AUTOGRADER, COURSE, WORKERS, timed

SHARE_WRONG = 0.3


def write_answers(key: Path, sheet: Path) -> None:
    """A wrong answer is another student's, so each is compared with every listed mistake."""
    header, *rows = csv.reader(key.read_text("utf-8-sig").splitlines())
    chance = random.Random(1)

    def answer(row: list[str], column: int) -> str:
        return (chance.choice(rows) if chance.random() < SHARE_WRONG else row)[column]

    answers = ([row[0], *(answer(row, n) for n in range(1, len(header)))] for row in rows)
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows([header, *answers])


def time_quiz(size: int, quiz: str = "gaussian_quiz") -> dict[str, float]:
    """The seconds that each whole command takes for a class of this size."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        roster, sheet, out = folder / "roster.csv", folder / "answers.csv", folder / "gradebook"
        roster.write_text("id,name\n" + "".join(f"s{n:05},Student {n}\n" for n in range(size)))

        def run(*command: object) -> float:
            return timed(AUTOGRADER, *command, "--out", out, "--course", COURSE.root)

        run("roster", "add", roster)
        seconds = {"print": run("quiz", quiz), "reprint": run("quiz", quiz)}
        write_answers(out / quiz / "key.csv", sheet)
        grade = "grade", quiz, sheet, "--jobs", WORKERS
        return seconds | {"grade": run(*grade), "grade again": run(*grade)}


if __name__ == "__main__":
    names = [word for word in sys.argv[1:] if not word.isdigit()]
    for size in [int(word) for word in sys.argv[1:] if word.isdigit()] or (30, 1000):
        times = (f"{what} {seconds:.2f} s" for what, seconds in time_quiz(size, *names).items())
        print(f"{size:,} students: {', '.join(times)}", flush=True)
