"""Time the rest of what users wait for: each assignment, awkward classes, authoring and the kit."""

import contextlib
import io
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import AUTOGRADER, COURSE, time_grading, timed, write_class
from jupyter_client.manager import start_new_kernel

from autograder.demo.notebooks import Writer, as_bytes
from classkit.public import read_public_checks

SIZE = 300
LOGISTIC = COURSE.assignment("logistic")


def classes(folder: Path) -> Iterator[tuple[str, float]]:
    for assignment in COURSE.notebook_assignments():
        write_class(assignment, folder / assignment.id, SIZE, seed=7)
        seconds = time_grading(assignment.id, folder / assignment.id, folder / "out")
        yield f"grade {SIZE} `{assignment.id}`", seconds
    write_class(LOGISTIC, folder / "images", 30, kilobytes=20_000)
    yield (
        "grade 30 notebooks of 20 MB",
        time_grading("logistic", folder / "images", folder / "out2"),
    )
    writer, names = Writer(LOGISTIC), ["sigmoid", "gradient_descent", "nonconvex_witness"]
    for number, path in enumerate(sorted((folder / "logistic").iterdir())[::20]):
        name = names[number % len(names)]
        looping = {name: f"def {name}(*args):\n    while True: pass  # {number}"}
        path.write_bytes(as_bytes(writer.notebook(looping)))
    seconds = time_grading("logistic", folder / "logistic", folder / "out3")
    yield f"grade {SIZE}, of which 5% loop for ever", seconds


def commands(folder: Path) -> Iterator[tuple[str, float]]:
    yield "`--help`", statistics.median(timed(AUTOGRADER, "--help") for _ in range(5))
    timed(AUTOGRADER, "init", folder / "course")
    for command in ("build logistic", "build", "verify logistic", "verify", "release logistic"):
        yield f"`{command}`", timed(AUTOGRADER, *command.split(), cwd=folder / "course")


def self_checks() -> Iterator[tuple[str, float]]:
    """In a real kernel, on a right and an unknown wrong answer to each function and formula."""
    manager, kernel = start_new_kernel(cwd=str(COURSE.kit.parent))

    def run(code: str) -> float:
        started = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            reply = kernel.execute_interactive(code, timeout=60)
        assert reply["content"]["status"] == "ok", reply
        return time.perf_counter() - started

    times = []
    for assignment in COURSE.notebook_assignments():
        solutions = Writer(assignment).solutions
        run(f"import numpy as np\nfrom classkit import check\nASSIGNMENT = {assignment.id!r}")
        run("import matplotlib.pyplot as plt, pandas as pd")
        questions = read_public_checks(assignment.public_checks).questions
        for name, code in ((n, c) for n, c in solutions.items() if questions[n].cases):
            wrong = f"def {name}(*args, right={name}): return np.ravel(right(*args)[0]) ** 3"
            for answer in (code, wrong if f"def {name}(" in code else f"{name} += '+ 1/7'", code):
                run(answer)
                times.append(run(f"check({name!r})"))
    manager.shutdown_kernel(now=True)
    yield '`check("question")`, median', statistics.median(times)
    yield '`check("question")`, slowest (the first included)', max(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for rows in (classes(Path(name)), commands(Path(name)), self_checks()):
            for label, seconds in rows:
                print(f"| {label} | {seconds:.3g} s |", flush=True)


if __name__ == "__main__":
    main()
