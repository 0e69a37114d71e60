"""Refuse settings under which results would show too soon or never, or nothing could be marked."""

from datetime import UTC, datetime
from pathlib import Path

import msgspec

from autograder.course.layout import Course
from autograder.course.rubrics import written_questions
from autograder.errors import CourseError
from autograder.gradebook.lateness import late_from
from autograder.reports.files import write_file

# In the gradebook's folder: when each assignment's results were to be shown, as last accepted.
RESULT_TIMES = ".result-times"


def accept_settings(course: Course, folder: Path) -> None:
    """Raises CourseError, or else remembers the dates, to compare the next edit with."""
    for assignment in course.assignments():
        # Each rubric must add up to its question's points.
        written_questions(assignment)
    path, now = folder / RESULT_TIMES, datetime.now(UTC)
    stored = path.read_bytes() if path.exists() else b"{}"
    before, times = msgspec.json.decode(stored, type=dict[str, datetime]), {}
    local = course.settings.local
    for name, own in course.settings.assignments.items():
        where = f"{course.root / 'course.yml'}: {name}"
        if own.opens and own.due and local(own.opens) >= local(own.due):
            raise CourseError(f"{where} opens after it is due. Check both dates.")
        if own.show_results != "after_deadline":
            continue
        if not own.due:
            raise CourseError(
                f"{where} shows its results after the deadline, but has none, so the server "
                "would never show them. Add `due`."
            )
        times[name] = late_from(course.settings, own.due)
        if times[name] <= now < before.get(name, now):
            raise CourseError(
                f"{where} is now due at {local(own.due):%F %R}, which has passed, so students "
                "would see their results at once. Correct the date. If it is right, set "
                "`show_results: after_release` too, and release the results."
            )
    write_file(path, msgspec.json.encode(times))
