"""Have the real nbgrader or otter grade an imported assignment, in workers that stay warm."""

import contextlib
import json
import select
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from common import ENVIRONMENT, WORKERS
from damage import KERNEL
from peers import programs

from autograder.course.imported import BUILT
from autograder.course.layout import Assignment

Files = dict[str, bytes]
Scores = dict[str, float]
GENERATING_SECONDS = 60


class PeerFailed(Exception):
    pass


class Graded(NamedTuple):
    scores: Scores
    seconds: float
    # Why there are no scores.
    problem: str = ""


def write(folder: Path, files: Files) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)


class Worker:
    def __init__(self, tool: str) -> None:
        self._tool = tool
        self._start()

    def _start(self) -> None:
        tools, environment = programs(self._tool)
        self._process = psutil.Popen(
            [tools / "python", "-P", Path(__file__).with_name("peer_worker.py")],
            env=ENVIRONMENT | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def do(self, seconds: float, function: str, folder: Path, *arguments: object) -> Any:
        job = [f"{self._tool}_{function}", str(folder), *arguments]
        print(json.dumps(job), file=self._process.stdin, flush=True)
        is_ready = select.select([self._process.stdout], [], [], seconds)[0]
        if not (line := is_ready and self._process.stdout.readline()):
            self.close()
            self._start()
            raise PeerFailed(f"no result in {seconds:.0f} s")
        if "error" in (reply := json.loads(line)):
            raise PeerFailed(f"cannot {function} it ({reply['error']})")
        return reply["value"]

    def close(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in [self._process, *self._process.children(recursive=True)]:
                process.kill()
        self._process.wait()


class Peer:
    """One tool, with as many workers as we have. Each worker has a copy of the course."""

    def __init__(self, tool: str) -> None:
        self.tool, self._workers = tool, [Worker(tool) for _ in range(WORKERS)]
        self._graded = 0

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    @contextlib.contextmanager
    def holding(self, assignment: Assignment, solved: Files) -> Iterator[None]:
        """Raises PeerFailed if the tool cannot take the assignment."""
        self._id = assignment.id
        with tempfile.TemporaryDirectory() as scratch:
            self._folders = [Path(scratch, str(number)) for number in range(WORKERS)]
            first, *others = self._folders
            first.mkdir()
            generate = self._for_nbgrader if self.tool == "nbgrader" else self._for_otter
            generate(assignment, solved, first)
            for other in others:
                shutil.copytree(first, other)
            yield

    def _for_nbgrader(self, assignment: Assignment, solved: Files, folder: Path) -> None:
        source = folder / "source" / assignment.id
        shutil.copytree(assignment.sources, source, ignore=shutil.ignore_patterns(BUILT))
        (folder / "nbgrader_config.py").write_text("c = get_config()\n")
        if assignment.settings.imported != "nbgrader":
            write(source, solved)
        elif (source / "nbgrader-course").is_dir():
            shutil.copytree(source / "nbgrader-course", folder, dirs_exist_ok=True)
        for path in source.glob("*.ipynb"):
            notebook = json.loads(path.read_bytes())
            notebook["metadata"]["kernelspec"] = KERNEL
            for flags in (cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"]):
                if flags.get("grade"):
                    flags["points"] = flags.get("points") or 1
            path.write_text(json.dumps(notebook))
        self._workers[0].do(GENERATING_SECONDS, "generate", folder, assignment.id)

    def _for_otter(self, assignment: Assignment, solved: Files, folder: Path) -> None:
        built = assignment.built()
        if assignment.settings.imported == "otter":
            master = shutil.copytree(assignment.sources, folder / "master")
            self._workers[0].do(GENERATING_SECONDS, "generate", master, built.sheets[0].name)
            return
        with zipfile.ZipFile(folder / "autograder.zip", "w") as archive:
            archive.writestr("otter_config.json", "{}")
            case = {"name": "q", "suites": [{"cases": [{"code": ">>> 1\n1"}]}]}
            archive.writestr("tests/q.py", f"OK_FORMAT = True\ntest = {case}")
            for name in built.files:
                archive.write(assignment.sources / name, f"files/{name}")

    def grade(self, work: list[Files], cell_seconds: int, seconds: float) -> list[Graded]:
        """otter would wait for ever on an endless loop, so each has `seconds` in all."""
        graded: dict[int, Graded] = {}
        waiting = enumerate(work, self._graded)
        self._graded += len(work)

        def serve(worker: Worker, folder: Path) -> None:
            for number, files in waiting:
                arguments = self._hand_in(folder, f"s{number}", files, cell_seconds)
                try:
                    graded[number] = Graded(*worker.do(seconds, "grade", folder, *arguments))
                except PeerFailed as failure:
                    graded[number] = Graded({}, float("inf"), str(failure))

        with ThreadPoolExecutor(WORKERS) as threads:
            list(threads.map(serve, self._workers, self._folders))
        return [graded[number] for number in sorted(graded)]

    def _hand_in(self, folder: Path, student: str, files: Files, cell_seconds: int) -> list[object]:
        if self.tool == "nbgrader":
            write(folder / "submitted" / student / self._id, files)
            return [self._id, student, cell_seconds]
        first, *others = (json.loads(data) for data in files.values())
        first["cells"] += [cell for other in others for cell in other["cells"]]
        (path := folder / f"{student}.ipynb").write_text(json.dumps(first))
        return [str(path)]
