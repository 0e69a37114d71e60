"""Grade an LMS's download, or regrade, behind the pages. It is what the command does."""

import logging
import threading
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.actions.grade import Batch, grade_batch
from autograder.errors import UserError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Conflict
from autograder.gradebook.moves import Move
from autograder.web.course_versions import CourseVersions

log = logging.getLogger(__name__)


@dataclass
class GradingRun:
    assignment: str
    author: str
    # The name of the download. Empty for a regrade.
    file: str
    # Of the download's bytes, since two sections' may have one name.
    digest: bytes = b""
    done: int = 0
    total: int = 0
    # When it has ended, it has one of these.
    batch: Batch | None = None
    error: str = ""
    moves: list[Move] = field(default_factory=list)

    @property
    def is_running(self) -> bool:
        return not (self.batch or self.error)


class GradingRuns:
    """One at a time, on workers of its own, so that no student's upload waits in its queue."""

    def __init__(self, book: Gradebook, versions: CourseVersions) -> None:
        self._book, self._versions = book, versions
        self.last: dict[str, GradingRun] = {}
        self._lock, self._stopped = threading.Lock(), False
        self._thread: threading.Thread | None = None

    def start(self, run: GradingRun, folder: TemporaryDirectory[str] | None = None) -> None:
        """`folder` holds the download, and is removed afterwards."""
        with self._lock:
            for busy in (each for each in self.last.values() if each.is_running):
                if (busy.assignment, busy.digest) == (run.assignment, run.digest):
                    return
                raise Conflict(f"{busy.author} is grading {busy.assignment}. Try again after that.")
            self.last[run.assignment] = run
            self._thread = threading.Thread(target=self._work, args=(run, folder), daemon=True)
            self._thread.start()

    def _work(self, run: GradingRun, folder: TemporaryDirectory[str] | None) -> None:
        def progress(done: int, total: int) -> None:
            run.done, run.total = done, total
            if self._stopped:
                raise CancelledError

        paths = [Path(folder.name, run.file)] if folder else []
        try:
            course = self._versions.as_on_disk()
            run.batch = grade_batch(
                *(course, course.assignment(run.assignment), paths, self._book.folder),
                workers=self._versions.workers,
                by=run.author,
                progress=progress,
                moved=lambda _book, _course, moves, _term: run.moves.extend(moves),
            )
        except CancelledError:
            run.error = "The server was stopped."
        except UserError as error:
            run.error = str(error).replace(f"{folder.name}/", "") if folder else str(error)
        except Exception:
            log.exception("Grading %s failed.", run.assignment)
            run.error = "The grader failed, and the server's log says why. Try again."
        finally:
            if folder:
                folder.cleanup()

    def stop(self) -> None:
        self._stopped = True
        if self._thread:
            self._thread.join()
