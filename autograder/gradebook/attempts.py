"""Store submissions unchanged, by hash, and read them back."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Literal, NamedTuple

import msgspec
from sqlalchemy import JSON, Column, Connection, Text, bindparam, cast, func, select

from autograder.gradebook.schema.base import Damaged, decode
from autograder.gradebook.schema.record import attempts, blobs, results
from autograder.intake.submission import PAPER, File, Origin, Submission, script_name

# "repeated" is an earlier attempt that came again from a new place. It changes nothing.
# "older" is a new attempt from a download that was made before one which is on record.
# "restored" is an earlier version that is the student's latest again, and so a new attempt.
Novelty = Literal["new", "older", "unchanged", "repeated", "restored"]


class Attempt(msgspec.Struct, frozen=True, array_like=True):
    """A row of `attempts`, with the short form of the result that counts."""

    id: int
    student: str
    name: str
    source: str
    entry: str
    late: bool
    packed: str
    submitted_at: datetime | None
    received_at: datetime
    digest: str
    proposed_id: int | None
    # These are None until it is graded.
    result_id: int | None
    graded_at: datetime | None
    fingerprint: str | None
    status: str | None
    score: float | None
    answers: dict[str, str] | None
    points: dict[str, float] | None
    scores: dict[str, float] | None
    codes: dict[str, str] | None
    attention: list[str] | None
    holds: dict[str, str] | None
    choices: list[str] | None

    @property
    def attachment(self) -> int | None:
        return _attachment(self.source, self.student, self.entry)

    @property
    def hand_in_key(self) -> object:
        """The same for the copies of one hand-in, which an LMS may give each member of a group."""
        return (self.digest, self.submitted_at) if self.submitted_at else self.id


def _attachment(source: str, student: str, entry: str) -> int | None:
    """Canvas numbers uploads in order, and puts the number after the student's in a name."""
    found = source == "canvas" and re.search(rf"_{re.escape(student)}_(\d+)_", entry)
    return int(found[1]) if found else None


def digest(value: object) -> str:
    return sha256(msgspec.json.encode(value)).hexdigest()[:32]


class _Version(NamedTuple):
    time: datetime | None
    attachment: int | None
    source: str
    place: str
    late: bool
    # The files' hashes or, with no files, a digest of why.
    content: list[str]
    packed: str
    scripts: set[str]


def scripts_among(file_names: Sequence[str]) -> set[str]:
    """The names that one file may import another by. No other name can change a score."""
    return {*map(script_name, file_names)} - {""} if len(file_names) > 1 else set()


def save_attempts(
    db: Connection, assignment: str, hand_ins: Sequence[tuple[Submission, Origin]]
) -> list[Novelty]:
    """Add each submission as an attempt, unless the gradebook has it already."""
    earlier: dict[str, list[_Version]] = defaultdict(list)
    a = attempts.c
    for row in db.execute(
        select(attempts)
        .where(a.assignment == assignment, a.student.in_({s.student for s, _ in hand_ins}))
        .order_by(a.id)
    ):
        number = _attachment(row.source, row.student, row.entry)
        files = sorted(hash for _, hash in row.files) or [row.digest]
        scripts = scripts_among([name for name, _ in row.files])
        version = _Version(
            row.submitted_at, number, row.source, row.place, row.late, files, row.packed, scripts
        )
        earlier[row.student].append(version)
    novelties: list[Novelty] = []
    rows: list[dict[str, Any]] = []
    contents: dict[str, bytes] = {}
    for submission, origin in hand_ins:
        hashes = [sha256(file.data).hexdigest() for file in submission.files]
        content = digest([sorted(hashes), submission.problems, origin.late])
        time = submission.submitted_at and submission.submitted_at.astimezone(UTC)
        number = _attachment(origin.source, submission.student, origin.entry)
        files = sorted(hashes) or [content]
        scripts = scripts_among([file.name for file in submission.files])
        version = _Version(
            time, number, origin.source, origin.place, origin.late, files, origin.packed, scripts
        )
        novelties.append(_novelty(earlier[submission.student], version))
        if novelties[-1] in ("unchanged", "repeated"):
            continue
        earlier[submission.student].append(version)
        contents |= {hash: file.data for hash, file in zip(hashes, submission.files, strict=True)}
        rows.append(
            msgspec.structs.asdict(origin)
            | msgspec.structs.asdict(submission)
            | {
                "assignment": assignment,
                "received_at": datetime.now(UTC),
                "digest": content,
                "files": list(zip((f.name for f in submission.files), hashes, strict=True)),
            }
        )
    if rows:
        db.execute(attempts.insert(), rows)
        stored = set(db.scalars(select(blobs.c.sha256).where(blobs.c.sha256.in_(contents))))
        if fresh := [
            {"sha256": h, "data": data} for h, data in contents.items() if h not in stored
        ]:
            db.execute(blobs.insert(), fresh)
    return novelties


def _novelty(history: list[_Version], new: _Version) -> Novelty:
    """Compare by content and the LMS's ids, so that an old download undoes nothing."""

    def is_same(old: _Version) -> bool:
        # An LMS changes files' names as it likes, but a TA does so to correct them.
        if new.source == "files" and old.scripts != new.scripts:
            return False
        if old.attachment and new.attachment:
            if old.attachment != new.attachment:
                return False
            if old.time and not new.time:  # Fetched from Canvas, and now in its zip.
                return old.content == new.content
        return (old.time, old.late, old.content) == (new.time, new.late, new.content)

    last_packed = max(history, key=lambda old: old.packed, default=new)
    if not any(map(is_same, history)):
        return "older" if new.packed and new.packed < last_packed.packed else "new"
    # Moodle's newest download shows that the student went back to an earlier file.
    if "" < last_packed.packed < new.packed and not is_same(last_packed):
        return "restored"
    here = [old for old in history if old.place == new.place]
    if is_same(history[-1]) or (here and is_same(here[-1])) or new.time or new.attachment:
        return "unchanged"
    # A plain file, or a row of a quiz's answers, that was changed, and then changed back.
    return "restored" if here and new.source in ("files", PAPER) else "repeated"


def read_attempts(
    db: Connection, assignment: str, ids: list[str] | None = None, as_proposed: bool = False
) -> list[Attempt]:
    """Everyone's, or those under these ids, in the order of their arrival."""
    columns = {column.name: column for column in (*results.c, *attempts.c)}
    a = attempts.c
    shown = func.coalesce(a.proposed_id, a.result_id) if as_proposed else a.result_id
    wanted = [columns[name] for name in Attempt.__struct_fields__]
    query = (
        select(*(cast(c, Text) if isinstance(c.type, JSON) else c for c in wanted))
        .select_from(attempts.outerjoin(results, results.c.id == shown))
        .where(a.assignment == assignment)
        .order_by(a.id)
    )
    if ids is not None:
        query = query.where(a.student.in_(ids))
    try:
        return msgspec.convert(_decoded(wanted, db.execute(query).all()), list[Attempt])
    except ValueError as error:
        raise Damaged(error) from None


def _decoded(columns: list[Column[Any]], rows: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """One call for a whole column of JSON is several times quicker than one for each row."""
    values = (
        decode(f"[{','.join(text or 'null' for text in cells)}]", list[Any])
        if isinstance(column.type, JSON)
        else cells
        for column, cells in zip(columns, zip(*rows, strict=True), strict=False)
    )
    return [*zip(*values, strict=True)]


def former_answers(
    db: Connection, assignment: str, ids: list[str] | None = None
) -> dict[int, list[dict[str, str]]]:
    """By attempt, oldest first: the keys that its other results gave its answers."""
    a, counts = attempts.c, results.alias("counts")
    query = (
        select(a.id, results.c.answers)
        .join_from(attempts, results, results.c.attempt_id == a.id)
        .join(counts, counts.c.id == func.coalesce(a.proposed_id, a.result_id))
        .where(a.assignment == assignment, results.c.id != counts.c.id)
        .where(cast(results.c.answers, Text) != cast(counts.c.answers, Text))
        .order_by(results.c.id)
    )
    found = defaultdict(list)
    for attempt_id, answers in db.execute(
        query if ids is None else query.where(a.student.in_(ids))
    ):
        found[attempt_id].append(answers)
    return found


def first_places(db: Connection, assignment: str) -> dict[str, str]:
    a = attempts.c
    query = select(a.student, a.place).where(a.assignment == assignment).order_by(a.id.desc())
    return dict(db.execute(query).all())


def newest_id(db: Connection) -> int:
    return db.scalar(select(func.max(attempts.c.id))) or 0


def assignments_on_record(db: Connection) -> set[str]:
    return set(db.scalars(select(attempts.c.assignment).distinct()))


ATTEMPT = select(attempts).where(attempts.c.id == bindparam("id"))
BLOB = select(blobs.c.data).where(blobs.c.sha256 == bindparam("hash"))


def load_submission(db: Connection, attempt_id: int) -> Submission:
    row = db.execute(ATTEMPT, {"id": attempt_id}).one()
    files = (File(name, db.execute(BLOB, {"hash": hash}).scalar_one()) for name, hash in row.files)
    return Submission(row.student, tuple(files), row.name, row.submitted_at, tuple(row.problems))
