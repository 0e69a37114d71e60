"""Store what a student hands in through the server."""

from hashlib import sha256

from sqlalchemy import Connection, func, select

from autograder.gradebook.accounts import WEB
from autograder.gradebook.attempts import save_attempts, scripts_among
from autograder.gradebook.decisions import discard_of, save_decisions
from autograder.gradebook.schema.record import attempts
from autograder.intake.submission import Origin, Submission

NO_ANSWERS = "It holds no answers."


def has_same_files(db: Connection, attempt_id: int, submission: Submission) -> bool:
    stored = db.execute(select(attempts.c.files).where(attempts.c.id == attempt_id)).scalar_one()
    files = submission.files
    if scripts_among([name for name, _ in stored]) != scripts_among([f.name for f in files]):
        return False
    return [hash for _, hash in stored] == [sha256(file.data).hexdigest() for file in files]


def ungraded_uploads(db: Connection, assignment: str) -> set[int]:
    """Those that a server took, and stopped before grading."""
    a = attempts.c
    waiting = a.assignment == assignment, a.source == WEB, a.result_id.is_(None)
    return set(db.scalars(select(a.id).where(*waiting)))


def discard_blank(db: Connection, assignment: str, attempt_id: int) -> None:
    """Only an upload is discarded. It stays on record, and staff can bring it back."""
    row = db.execute(select(attempts).where(attempts.c.id == attempt_id)).one()
    if row.source == WEB:
        discard = discard_of(assignment, row.student, attempt_id, NO_ANSWERS, "the server")
        save_decisions(db, [discard])


def record_upload(db: Connection, assignment: str, submission: Submission) -> int:
    """The new attempt's id."""
    names = ", ".join(file.name for file in submission.files[:5])
    save_attempts(db, assignment, [(submission, Origin(source=WEB, entry=names))])
    newest: int = db.execute(select(func.max(attempts.c.id))).scalar_one()
    return newest
