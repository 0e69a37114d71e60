"""All that a running server holds, and the threads that work behind its pages."""

import fcntl
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request

from autograder.actions.links import LAST_URL
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.database import Gradebook
from autograder.grading.pool_options import Workers
from autograder.integrations.lti.delivery import deliver_next
from autograder.integrations.lti.launch import LaunchVerifier
from autograder.integrations.lti.services import Services
from autograder.integrations.lti.tool import Tool, new_key
from autograder.web.classroom import Classroom
from autograder.web.course_versions import CourseVersions
from autograder.web.grading_queue import GradingQueue
from autograder.web.grading_runs import GradingRuns
from autograder.web.quiz_clock import collect_overdue, give_back_outage

POLL_SECONDS = 1
# Publishing reads the whole class. It rests ten times as long as it ran, to leave room for pages.
REST_FACTOR, LONGEST_REST_SECONDS = 10, 60
# The preview of a class list has a box to tick for each student.
MAX_FIELDS = 20_000
log = logging.getLogger(__name__)


class Site:
    def __init__(self, course: Course, book: Gradebook, workers: Workers, url: str) -> None:
        self.book, self.url = book, url
        self.versions = CourseVersions(course, book, workers)
        key = book.folder / "lti-key.pem"
        key.touch(mode=0o600)
        if not key.stat().st_size:
            key.write_bytes(new_key())
        (book.folder / LAST_URL).write_text(url)
        self.tool = Tool(url, key.read_bytes())
        self.verifier, self.services = LaunchVerifier(self.tool), Services(self.tool)
        self.queue, self.runs = GradingQueue(book, self.versions), GradingRuns(book, self.versions)
        self._stopped = threading.Event()

    @property
    def classroom(self) -> Classroom:
        return self.versions.current.classroom

    @property
    def course(self) -> Course:
        return self.classroom.course

    def graded_by_other_checks(self, assignment: Assignment) -> int:
        """How many grades a regrade might move, besides those that wait for approval."""
        checks, grades = (
            self.versions.current.checks[assignment.id],
            self.classroom.grades(assignment),
        )
        return sum(grade.has_other_checks(checks) and not grade.waits for grade in grades)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Grade, follow the course, publish and deliver meanwhile. The workers end afterwards."""
        give_back_outage(self.classroom)
        # Two for each worker, so that it has work while a result is being saved.
        tasks: list[Callable[[], None]] = [self.queue.work] * (2 * self.versions.current.pool.jobs)
        steps = self._follow, self._end_quizzes, self._publish, self._deliver
        tasks += [partial(self._repeat, step) for step in steps]
        threads = [threading.Thread(target=task, daemon=True) for task in tasks]
        with closing(self.tool), closing(self.versions):
            for thread in threads:
                thread.start()
            try:
                yield
            finally:
                self._stopped.set()
                self.queue.stop()
                self.versions.current.pool.close()
                self.runs.stop()
                for thread in threads:
                    thread.join()

    def _repeat(self, step: Callable[[], float]) -> None:
        rest = 0.0
        while not self._stopped.wait(rest):
            try:
                rest = step()
            except Exception:
                log.exception("Work behind the pages failed, and is tried again in a minute.")
                rest = LONGEST_REST_SECONDS

    def _follow(self) -> float:
        self.versions.follow()
        self.queue.wake()
        return POLL_SECONDS

    def _end_quizzes(self) -> float:
        collect_overdue(self.classroom, self.queue)
        return POLL_SECONDS

    def _publish(self) -> float:
        # A command may be working from the edit already, and would find other moves.
        if self.versions.is_behind:
            return POLL_SECONDS
        start = time.monotonic()
        self.classroom.publish()
        return min(POLL_SECONDS + REST_FACTOR * (time.monotonic() - start), LONGEST_REST_SECONDS)

    def _deliver(self) -> float:
        return 0 if deliver_next(self.book, self.services, datetime.now(UTC)) else POLL_SECONDS


@contextmanager
def only_server(book: Gradebook) -> Iterator[None]:
    """Two servers would each grade every pending upload, and send every score."""
    with (book.folder / ".server.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another server is using {book.folder}. Stop it first.") from None
        yield


async def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    site.versions.follow_settings()
    return site


ThisSite = Annotated[Site, Depends(site_of)]


async def _assignment(site: ThisSite, assignment_id: str) -> Assignment:
    if assignment_id not in site.course.settings.assignments:
        raise HTTPException(404)
    return site.course.assignment(assignment_id)


async def _form(request: Request) -> dict[str, str]:
    """PostgreSQL cannot store NUL, and nobody means to type one."""
    async with request.form(max_files=0, max_fields=MAX_FIELDS) as form:
        typed = {name: str(value).replace("\0", "") for name, value in form.items()}
    request.state.typed = typed
    return typed


ThisAssignment = Annotated[Assignment, Depends(_assignment)]
Form = Annotated[dict[str, str], Depends(_form)]
RowId = Annotated[int, Path(ge=1, lt=2**31)]
