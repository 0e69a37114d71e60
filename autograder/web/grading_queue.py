"""Grade uploads as they come. The gradebook is the real queue, so a restart loses nothing."""

import logging
import threading
from concurrent.futures import Future
from typing import NamedTuple

from autograder.actions.upload import holds_no_answers
from autograder.gradebook.database import Gradebook
from autograder.gradebook.results import awaiting_grading, load_for_grading, save_results
from autograder.gradebook.uploads import discard_blank
from autograder.web.course_versions import CourseVersions

RETRY_SECONDS = 5
log = logging.getLogger(__name__)


class Job(NamedTuple):
    attempt_id: int
    assignment: str
    student: str


class GradingQueue:
    def __init__(self, book: Gradebook, versions: CourseVersions) -> None:
        self._book, self._versions = book, versions
        self._changed = threading.Condition()
        self._waiting: list[Job] = []
        self._being_graded: set[str] = set()
        self._stopped = False
        # Each ends when its attempt's result is on record.
        self.unfinished: dict[int, Future[None]] = {}
        with book.reading() as db:
            for row in awaiting_grading(db):
                self.add(Job(*row))

    def add(self, job: Job) -> None:
        with self._changed:
            done: Future[None] = Future()
            self.unfinished[job.attempt_id] = done
            # So that a page which stops waiting cannot cancel it.
            done.set_running_or_notify_cancel()
            self._waiting.append(job)
            self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def work(self) -> None:
        """Each thread that runs this keeps one submission in the pool."""
        while job := self._take():
            try:
                self._grade(job)
            except Exception:
                with self._changed:
                    if not self._stopped:
                        log.exception(
                            "Attempt %d is stored, and will be tried again.", job.attempt_id
                        )
                    self._changed.wait_for(lambda: self._stopped, RETRY_SECONDS)
                    self._waiting.append(job)
            with self._changed:
                self._being_graded.remove(job.student)
                self._changed.notify_all()

    @property
    def backlog(self) -> int:
        """Without the work for assignments that have left the course."""
        known = self._versions.current.course.settings.assignments
        with self._changed:
            return len(self.unfinished) - sum(job.assignment not in known for job in self._waiting)

    def wake(self) -> None:
        """The course has changed, and may have an assignment again for which work is waiting."""
        with self._changed:
            self._changed.notify_all()

    def _take(self) -> Job | None:
        """A student has one worker at most, so that one's endless loops cannot hold up the rest."""
        with self._changed:
            while not self._stopped:
                known = self._versions.current.course.settings.assignments
                for place, job in enumerate(self._waiting):
                    if job.assignment in known and job.student not in self._being_graded:
                        self._being_graded.add(job.student)
                        return self._waiting.pop(place)
                self._changed.wait()
        return None

    def _grade(self, job: Job) -> None:
        with self._book.reading() as db:
            submission = load_for_grading(db, job.attempt_id)
        with self._versions.using() as version:
            assignment = version.course.assignment(job.assignment)
            result = version.pool.submit(job.assignment, submission).result()
            is_blank = holds_no_answers(assignment, submission, result)
        if self._stopped and result.status == "grader_error":
            return
        with self._book.writing() as db:
            save_results(db, version.checks[job.assignment], [(job.attempt_id, result)])
            if is_blank:
                discard_blank(db, job.assignment, job.attempt_id)
        self.unfinished.pop(job.attempt_id).set_result(None)
