"""Put Canvas's roster, groups and every attempt on record. Grading then runs from the record."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from autograder.course.layout import Assignment, Course
from autograder.gradebook.attempts import read_attempts, save_attempts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.moves import holding_moves
from autograder.gradebook.roster import RosterRow, enrol
from autograder.intake.entries import MAX_FILE_MB, Entry, Refused, clean, unpack
from autograder.intake.submission import Origin, Submission
from autograder.integrations.canvas import records
from autograder.integrations.canvas.assignment import CanvasAssignment
from autograder.integrations.canvas.client import CanvasRefusal


@dataclass
class Pull:
    title: str
    students: int
    new_attempts: int = 0
    # (student, what) pairs.
    notes: list[tuple[str, str]] = field(default_factory=list)


def pull(
    book: Gradebook,
    course: Course,
    assignment: Assignment,
    canvas: CanvasAssignment,
    track: Callable[[list[Any]], Iterable[Any]] = iter,
) -> Pull:
    """Each attempt is saved as it arrives. `track` may show the progress through them."""
    settings, students = canvas.settings(), canvas.students()
    groups = {user: group.name for user, group in canvas.groups(settings).items()}
    with book.writing() as db:
        with holding_moves(db, course, "Canvas's class list"):
            enrol(db, [_listed(user, groups) for user in students.values()], assignment.id)
        known = {(a.student, a.submitted_at) for a in read_attempts(db, assignment.id)}
    done, wanted = Pull(settings.name, len(students)), []
    # A quiz's attempt holds its own keys, so a student's file must never become one.
    for submission in () if assignment.settings.quiz else canvas.submissions("submission_history"):
        user = submission.user_id
        made = [version for version in submission.submission_history if version.submitted_at]
        if user in students:
            wanted += [
                (students[user], v) for v in made if (str(user), v.submitted_at) not in known
            ]
        elif made:
            done.notes.append((str(user), "Passed over: inactive, or Canvas's test student."))
    for student, version in track(wanted):
        try:
            hand_in = _fetch(canvas, student, version)
        except CanvasRefusal as why:
            # None of the attempt is recorded, so the next pull tries it again, and push waits.
            done.notes.append((str(student.id), f"A file did not come. {why} Pull again."))
            continue
        with book.writing() as db:
            save_attempts(db, assignment.id, [hand_in])
        done.new_attempts += 1
    return done


def _listed(user: records.User, groups: dict[int, str]) -> RosterRow:
    ids = {"canvas": str(user.id), "id": user.sis_user_id, "login": user.login_id}
    group = groups.get(user.id, "") if groups else None
    return RosterRow(user.sortable_name, {kind: id for kind, id in ids.items() if id}, group)


def _fetch(
    canvas: CanvasAssignment, user: records.User, version: records.Version
) -> tuple[Submission, Origin]:
    attached = sorted(version.attachments, key=lambda f: not f.display_name.endswith(".ipynb"))
    files, problems = unpack(
        Entry((clean(file.display_name) or "file",), partial(_read, canvas, file))
        for file in attached
    )
    # As in Canvas's own zip, so that `export canvas` can send feedback back too.
    name = re.sub(r"[\W\d_]", "", user.sortable_name.lower())
    entry = next((f"{name}_{user.id}_{f.id}_{f.display_name}" for f in attached), f"{name}.txt")
    return (
        Submission(str(user.id), files, user.sortable_name, version.submitted_at, problems),
        Origin("canvas", canvas.address, clean(re.sub(r"[/\\]", "_", entry))),
    )


def _read(canvas: CanvasAssignment, file: records.Attachment) -> bytes:
    if (file.size or 0) > MAX_FILE_MB << 20:
        raise Refused(f"is over {MAX_FILE_MB} MB")
    return canvas.download(file)
