"""Follow the edits to the course. The server works from a copy, so a broken edit harms nothing."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.authoring.verify_quiz import prove_quiz
from autograder.course.layout import PARTS, SKIPPED, Course, load_course
from autograder.errors import CourseError, UserError
from autograder.gradebook.database import Gradebook
from autograder.grading.fingerprint import fingerprint
from autograder.grading.pool import Pool
from autograder.grading.pool_options import Workers
from autograder.grading.proof_cache import is_proven, remember_proof
from autograder.sandbox.host import secrets_of
from autograder.web.classroom import Classroom
from autograder.web.course_rules import accept_settings

# In the gradebook's folder, which is private, and which nothing tidies in mid-term.
COPIES = ".course-in-use"
SETTINGS = "course.yml"
# The path, time of change and size of each file.
FileStamps = frozenset[tuple[str, int, int]]


@dataclass(frozen=True)
class CourseVersion:
    """One version of the course that is proven to work, with the workers that grade by it."""

    classroom: Classroom
    pool: Pool
    # Each assignment's fingerprint.
    checks: dict[str, str]
    # Of the files that it was copied from.
    stamp: FileStamps

    @property
    def course(self) -> Course:
        return self.classroom.course


def _entries(root: Path) -> Iterator[Path]:
    """The course's files but for its settings, and its links to folders."""
    for part in (root / name for name in PARTS if name != SETTINGS):
        for above, folders, files in os.walk(part):
            folders[:] = [name for name in folders if not SKIPPED.search(f"/{name}/")]
            yield from (Path(above, name) for name in files if not SKIPPED.search(f"/{name}"))
            yield from filter(Path.is_symlink, (Path(above, name) for name in folders))


def _stamp_of(root: Path) -> FileStamps:
    found = set()
    for path in _entries(root):
        with suppress(FileNotFoundError):
            status = path.stat()
            found.add((str(path), status.st_mtime_ns, status.st_size))
    return frozenset(found)


def copy_course(course: Course, folder: Path) -> Course:
    """Whatever else is in the course's folder is linked, since a check may read it."""
    root = course.root
    for path in _entries(root):
        (copy := folder / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            copy.symlink_to(path.resolve())
        elif path.is_file():
            shutil.copyfile(path, copy)
    shutil.copyfile(root / SETTINGS, folder / SETTINGS)
    for path in (*root.glob("[!.]*"), *root.glob("tests/[!.]*")):
        link = folder / path.relative_to(root)
        if link.parent.is_dir() and not (link.exists() or folder.is_relative_to(path)):
            link.symlink_to(path)
    return Course(folder, course.settings)


class CourseVersions:
    def __init__(self, course: Course, book: Gradebook, workers: Workers) -> None:
        accept_settings(course, book.folder)
        self.root, self._book, self.workers = course.root, book, workers
        self._copies = book.folder.resolve() / COPIES
        shutil.rmtree(self._copies, ignore_errors=True)
        self._copies.mkdir(mode=0o700)
        # Why the last edit is not in use.
        self.error = ""
        self._following, self._changed = threading.Lock(), threading.Condition()
        self._in_use: list[Pool] = []
        self._settings_seen = self._settings_text()
        self._tried = self._settings_seen, _stamp_of(self.root)
        self.current = self._prepare(course, self._tried[1])

    def _settings_text(self) -> bytes | None:
        with suppress(OSError):
            return (self.root / SETTINGS).read_bytes()
        return None

    def follow_settings(self) -> None:
        """Quick enough for each request, so that a new deadline holds from the moment of saving."""
        if (text := self._settings_text()) == self._settings_seen:
            return
        if self._following.acquire(blocking=False):
            try:
                self._settings_seen = text
                # Loading builds an imported notebook that has changed, and that is slow.
                if _stamp_of(self.root) == self._tried[1]:
                    self._take_settings(load_course(self.root))
            except UserError as error:
                self.error = str(error)
            finally:
                self._following.release()

    def _take_settings(self, course: Course) -> bool:
        """False if they grade differently, which takes new workers."""
        accept_settings(course, self._book.folder)
        now = self.current
        copy = Course(now.course.root, course.settings)
        if not self._checks_of(copy).items() <= now.checks.items():
            return False
        if copy != now.course:
            self.current = replace(now, classroom=Classroom(self._book, copy))
        self.error = self.error if self._tried[1] != now.stamp else ""
        return True

    @property
    def is_behind(self) -> bool:
        """Whether an edit is being tried, or is about to be."""
        return not self.error and (self._settings_text(), _stamp_of(self.root)) != self._tried

    def follow(self) -> None:
        """Take up any edit, once the solutions have earned full marks under it."""
        if (self._settings_text(), _stamp_of(self.root)) == self._tried:
            return
        with self._following:
            text, stamp = edit = self._settings_text(), _stamp_of(self.root)
            if edit == self._tried:
                return
            old, self._settings_seen = self.current, text
            try:
                course = load_course(self.root)
                if not (self._take_settings(course) and stamp == old.stamp):
                    self.current = self._prepare(course, stamp)
                self.error = ""
            except CourseError as error:
                self.error = str(error)
            except Exception as error:
                # The edit may be sound, so it is tried again.
                self.error = f"The workers did not start ({error}). This is tried again."
                raise
            self._tried = edit
        if self.current.pool is not old.pool:
            self._retire(old)

    def _checks_of(self, course: Course) -> dict[str, str]:
        return {a.id: fingerprint(course, a, self.workers.unconfined) for a in course.assignments()}

    def _prepare(self, course: Course, stamp: FileStamps) -> CourseVersion:
        folder, pool = Path(tempfile.mkdtemp(dir=self._copies)), None
        try:
            copy = copy_course(course, folder)
            pool = self.workers.start(copy, private=[self._book.folder, *secrets_of(course)])
            checks = self._checks_of(copy)
            pool.warm(copy.settings.assignments)
            for assignment in copy.assignments():
                papers = f"{checks[assignment.id]}-papers"
                if assignment.settings.quiz and not is_proven(papers):
                    prove_quiz(copy, assignment)
                    remember_proof(papers)
        except BaseException as error:
            if pool:
                pool.close()
            shutil.rmtree(folder)
            if isinstance(error, CourseError):
                raise CourseError(str(error).replace(str(folder), str(self.root))) from None
            raise
        return CourseVersion(Classroom(self._book, copy), pool, checks, stamp)

    @contextmanager
    def using(self) -> Iterator[CourseVersion]:
        """Its workers stay until the end of this, whatever is edited meanwhile."""
        with self._changed:
            self._in_use.append((version := self.current).pool)
        try:
            yield version
        finally:
            with self._changed:
                self._in_use.remove(version.pool)
                self._changed.notify_all()

    def _retire(self, old: CourseVersion) -> None:
        with self._changed:
            self._changed.wait_for(lambda: old.pool not in self._in_use)
        old.pool.close()
        # A page that is being drawn may still read the last copy.
        with self._following:
            for folder in {*self._copies.iterdir()} - {old.course.root, self.current.course.root}:
                shutil.rmtree(folder)

    def as_on_disk(self) -> Course:
        """The course at its own path, as a command sees it. Raises if an edit is broken."""
        self.follow()
        if self.error:
            raise UserError("The last edit to the course is not in use. Fix that first.")
        return Course(self.root, self.current.course.settings)

    def close(self) -> None:
        self.current.pool.close()
        shutil.rmtree(self._copies, ignore_errors=True)
