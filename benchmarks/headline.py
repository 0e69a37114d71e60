"""Time this grader, nbgrader and otter side by side, and the floor beneath all three."""

import argparse
import contextlib
import io
import json
import statistics
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from common import COURSE, WORKERS, time_grading, write_class
from peers import Answers, time_nbgrader, time_otter

from autograder.course.layout import Assignment
from autograder.course.solution import Solution
from autograder.course.working_folder import WorkingFolder
from autograder.demo.notebooks import Writer
from autograder.grading.collecting import collect_checks


def floor(assignment: Assignment, answers: Answers) -> float:
    """Seconds to run the same answers through the same checks, with no grader around them."""
    solution = Solution(assignment)
    collected = collect_checks(COURSE, solution, WorkingFolder.of(solution))
    checks, reference = collected.checks, collected.reference.notebook
    solutions = Writer(assignment).solutions
    started = time.perf_counter()
    for own in answers.values():
        scope = {"np": np}
        for code in (solutions | own).values():
            exec(code, scope)
        sides = SimpleNamespace(student=SimpleNamespace(**scope), reference=reference)
        for check in (check for listed in checks.values() for check in listed):
            with contextlib.suppress(Exception), np.errstate(all="ignore"):
                check.function(sides)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=300, help="notebooks for us")
    parser.add_argument("--peer-size", type=int, default=24, help="the first of them, for peers")
    parser.add_argument("--seed", type=int, default=1, help="chooses the class")
    parser.add_argument("--real", type=Path, help="draw the answers from this file of real ones")
    options = parser.parse_args()
    assignment = COURSE.assignment("logistic")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        answers = write_class(
            assignment, folder / "class", options.size, options.seed, real=options.real
        )
        one = next((folder / "class").iterdir())
        cold = statistics.median(
            time_grading(assignment.id, one, folder / f"one{n}") for n in range(3)
        )
        runs = [time_grading(assignment.id, folder / "class", folder / f"out{n}") for n in range(3)]
        results = sorted((folder / "out0" / assignment.id / "results").iterdir())
        ours = [json.loads(path.read_bytes())["score"] for path in results]
        sample = dict(list(answers.items())[: options.peer_size])
        peers = {
            "nbgrader": time_nbgrader(assignment, sample, folder / "nbgrader"),
            "otter": time_otter(assignment, sample, folder / "otter"),
        }
    with contextlib.redirect_stdout(io.StringIO()):
        seconds, least = statistics.median(runs), floor(assignment, answers)
    rate = options.size / seconds
    times = ", ".join(f"{each:.2f} s" for each in runs)
    print(f"{options.size} notebooks, {WORKERS} workers; our runs: {times}")
    print(f"{'':10}{'notebooks/s':>12}{'one, cold':>11}{'mean score':>12}")
    rows = {"ours": (rate, cold, ours[: options.peer_size]), **peers}
    for label, (per_second, cold_seconds, scores) in rows.items():
        print(f"{label:10}{per_second:12.2f}{cold_seconds:9.2f} s{statistics.mean(scores):12.1f}")
    print(
        f"Ratio to the faster peer: {rate / max(peer.per_second for peer in peers.values()):.1f}x"
    )
    print(f"Floor: {least:.2f} s on one core; ours is {seconds * WORKERS / least:.1f}x that")


if __name__ == "__main__":
    main()
