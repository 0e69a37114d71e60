"""What the benchmarks share: generated classes, and timing whole commands."""

import base64
import contextlib
import os
import random
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from autograder.course.layout import Assignment, load_course, packaged_course
from autograder.demo.notebooks import Notebook, Writer, as_bytes

COURSE = load_course(packaged_course())
AUTOGRADER = str(Path(sys.executable).with_name("autograder"))
# Without a bytecode cache, everybody's imports take twice as long.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
WORKERS = 2
# A real answer: whether it is right, its question, its name, its label and its code.
BLOCK = re.compile(r"(?ms)^#% (\w+) (\w+) (\S+)\n# ([^\n]*)\n(.*?)(?=^#% |\Z)")


def with_figures(notebook: Notebook, kilobytes: int, seed: str) -> Notebook:
    """As saved after a run: each figure's cell holds an image."""
    cells = [cell for cell in notebook["cells"] if cell["source"].startswith("figures.")]
    for cell in cells:
        image = random.Random(seed).randbytes(kilobytes * 750 // len(cells))
        data = {"image/png": base64.b64encode(image).decode()}
        cell["outputs"] = [{"output_type": "display_data", "data": data, "metadata": {}}]
    return notebook


def drawn_from(real: Path, size: int, seed: int) -> dict[str, dict[str, str]]:
    """Each student gives a real answer to each question that has any, drawn at random."""
    pools: dict[str, list[str]] = {}
    for _, name, _, _, code in BLOCK.findall(real.read_text()):
        pools.setdefault(name, []).append(code)
    chance = random.Random(seed)
    return {
        student: {name: f"{chance.choice(codes)}\n# {student}" for name, codes in pools.items()}
        for student in (f"s{number:05}" for number in range(size))
    }


def write_class(
    assignment: Assignment,
    folder: Path,
    size: int,
    seed: int = 1,
    kilobytes: int = 150,
    real: Path | None = None,
) -> dict[str, dict[str, str]]:
    """Write one notebook for each student, and give their answers."""
    writer = Writer(assignment)
    answers = dict(drawn_from(real, size, seed) if real else writer.class_of(size, seed))
    folder.mkdir(parents=True)
    for student, own in answers.items():
        notebook = with_figures(writer.notebook(own, f"The view of {student}."), kilobytes, student)
        (folder / f"{student}.ipynb").write_bytes(as_bytes(notebook))
    return answers


def timed(*command: object, cwd: Path | None = None, **environment: str) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=ENVIRONMENT | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - started


def time_grading(assignment: str, work: Path, out: Path) -> float:
    return timed(AUTOGRADER, "grade", assignment, work, "--out", out, "--jobs", WORKERS)


@contextlib.contextmanager
def peak_memory() -> Iterator[list[float]]:
    """The most megabytes that all our child processes held at once, shared pages counted once."""
    peak, done = [0.0], threading.Event()

    def sample() -> None:
        while not done.wait(0.5):
            total = 0
            for child in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    total += child.memory_full_info().pss
            peak[0] = max(peak[0], total / 2**20)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        done.set()
        sampler.join()
