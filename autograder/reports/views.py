"""Keep `grades.csv`, the result files and the feedback pages in step with the gradebook."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec

from autograder.course.layout import Assignment, Course
from autograder.gradebook.attempts import digest
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import Grade, Term, read_term
from autograder.gradebook.results import load_result
from autograder.grading.fingerprint import engine
from autograder.grading.result import Result
from autograder.reports.csv_tables import grades_table
from autograder.reports.files import file_stem, locked, write_file
from autograder.reports.hand_marks import hand_marks, rubrics
from autograder.reports.remarks import remarks
from autograder.reports.shown_grade import as_counted, shown_grade

# Remembers what each student's files were made from, so that unchanged ones are left alone.
STAMPS = ".stamps.json"
# Each pass reads the whole class, so a larger class gets more seconds between passes.
PAUSE_PER_STUDENT = 0.003


def write_views(book: Gradebook, course: Course, assignment: Assignment) -> list[Grade]:
    return _write_all(book, course, [assignment])[assignment.id]


def refresh_views(book: Gradebook, course: Course, read: Callable[[], Term] | None = None) -> Term:
    """After a change that may reach any assignment, as the roster and slip days do.

    A caller that needs the whole term too gives its own way to `read` it, which saves a reading.
    """
    shown = [] if book.is_read_only else course.assignments()
    return _write_all(book, course, [a for a in shown if (book.folder / a.id).is_dir()], read)


def _write_all(
    book: Gradebook,
    course: Course,
    assignments: list[Assignment],
    read: Callable[[], Term] | None = None,
) -> Term:
    ids = sorted(assignment.id for assignment in assignments)
    with ExitStack() as locks:
        # Grades are read under the locks, so that older ones never overwrite newer.
        folders = {id: locks.enter_context(locked(book.folder / id)) for id in ids}
        if read:
            term = read()
        else:
            with book.reading() as db:
                term = read_term(db, course, ids)
        for assignment in assignments:
            _write(book, course, assignment, term[assignment.id], folders[assignment.id])
    return term


def _write(
    book: Gradebook, course: Course, assignment: Assignment, grades: list[Grade], folder: Path
) -> None:
    shown = dict(_stems(folder, grades))
    own = assignment.settings
    shared = digest([course.settings.title, own.title, own.by_hand, rubrics(assignment), engine()])
    stamps = {stem: _stamp(course, assignment, grade, shared) for stem, grade in shown.items()}
    old = _read_stamps(folder)
    present = _stems_in(folder / "results", ".json") & _stems_in(folder / "feedback", ".html")
    stale = [stem for stem in shown if stem not in present or old.get(stem) != stamps[stem]]
    if stale or old != stamps:
        # Should this run die, the next one must not trust the files that it was writing.
        write_file(folder / STAMPS, msgspec.json.encode(old | dict.fromkeys(stale, "")))
        for stem in old.keys() - stamps.keys():
            (folder / "results" / f"{stem}.json").unlink(missing_ok=True)
            (folder / "feedback" / f"{stem}.html").unlink(missing_ok=True)
        for stem in stale:
            result, path = result_of(book, shown[stem]), folder / "results" / f"{stem}.json"
            text = _as_json(result, shown[stem])
            # A regrade gives everyone a new result, and most of those say what the old one did.
            is_alike = stem in present and old.get(stem, "").split()[1:] == stamps[stem].split()[1:]
            if not (is_alike and path.read_bytes() == text):
                write_file(path, text)
                page = page_of(course, assignment, shown[stem], result)
                write_file(folder / "feedback" / f"{stem}.html", page.encode())
        write_file(folder / STAMPS, msgspec.json.encode(stamps))
    table, path = grades_table(course, assignment, grades), folder / "grades.csv"
    if not path.exists() or path.read_bytes() != table:
        write_file(path, table)


def _as_json(result: Result, grade: Grade) -> bytes:
    fields = msgspec.structs.asdict(result) | {"person": grade.person}
    del fields["basis"], fields["is_other_assignment"]
    return msgspec.json.format(msgspec.json.encode(fields), indent=1)


@contextmanager
def views_meanwhile(
    book: Gradebook, course: Course, assignment: Assignment
) -> Iterator[Callable[[], None]]:
    """Gives a function that starts `write_views` in the background, unless it ran just now.

    Pages drawn while the workers grade are not left for one core to draw at the end.
    """
    latest: Future[list[Grade]] | None = None
    started = 0.0

    def catch_up() -> None:
        nonlocal latest, started
        if latest is None or (
            latest.done() and time.monotonic() - started > len(latest.result()) * PAUSE_PER_STUDENT
        ):
            latest, started = thread.submit(write_views, book, course, assignment), time.monotonic()

    with ThreadPoolExecutor(1) as thread:
        yield catch_up


def result_of(book: Gradebook, grade: Grade) -> Result:
    assert grade.attempt
    with book.reading() as db:
        result = load_result(db, grade.attempt.result_id)
    return msgspec.structs.replace(result, student=grade.student, attention=grade.attention)


def page_of(course: Course, assignment: Assignment, grade: Grade, result: Result) -> str:
    from autograder.reports.feedback import feedback_page

    said = remarks(course, assignment, grade)
    marks, outcome = hand_marks(assignment, grade), shown_grade(grade)
    # Until something else bears on the grade, the checks' points are all that there is to say.
    is_more = said or any(mark.points is not None for mark in marks)
    headline = outcome.headline if outcome and is_more else None
    counted = as_counted(result, assignment, grade)
    return feedback_page(course, counted, remarks=said, marks=marks, headline=headline)


def _stems(folder: Path, grades: list[Grade]) -> Iterator[tuple[str, Grade]]:
    # On macOS and Windows drives, Ann.html would overwrite ann.html.
    fold = str.casefold if (folder / ".LOCK").exists() else str
    taken = set()
    for grade in grades:
        if grade.attempt and grade.attempt.result_id:
            stem = file_stem(grade.student)
            while fold(stem) in taken:
                stem += "%"
            taken.add(fold(stem))
            yield stem, grade


def _stamp(course: Course, assignment: Assignment, grade: Grade, shared: str) -> str:
    """A word for the result, and one for all else. `shared` is what every student's page has."""
    assert grade.attempt
    result = digest([grade.attempt.result_id, grade.attempt.graded_at])
    points = grade.scores, grade.by_hand, [*grade.overrides], grade.first_choices
    said = grade.attention, grade.person, remarks(course, assignment, grade)
    return f"{result} {digest([shared, said, points, shown_grade(grade)])}"


def _read_stamps(folder: Path) -> dict[str, str]:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((folder / STAMPS).read_bytes(), type=dict[str, str])
    return {}


def _stems_in(folder: Path, suffix: str) -> set[str]:
    folder.mkdir(exist_ok=True)
    return {name.removesuffix(suffix) for name in os.listdir(folder)}
