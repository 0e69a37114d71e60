"""Store results. A regrade adds rows, which count only once they are applied."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

import msgspec
from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select

from autograder.gradebook.attempts import digest, load_submission
from autograder.gradebook.schema.base import decode
from autograder.gradebook.schema.record import attempts, results
from autograder.grading.fingerprint import UNCONFINED
from autograder.grading.result import Result
from autograder.intake.submission import Submission


def _settled(fingerprint: str) -> ColumnElement[bool]:
    """Results by these checks, except grader errors. A confined one serves any run."""
    accepted = {fingerprint, fingerprint.removesuffix(UNCONFINED)}
    return results.c.fingerprint.in_(accepted) & (results.c.status != "grader_error")


def ungraded_ids(db: Connection, assignment: str, fingerprint: str) -> list[int]:
    """The attempts that these checks have not graded."""
    done = exists().where(results.c.attempt_id == attempts.c.id, _settled(fingerprint))
    query = select(attempts.c.id).where(attempts.c.assignment == assignment, ~done)
    return list(db.scalars(query.order_by(attempts.c.id)))


def awaiting_grading(db: Connection) -> Sequence[tuple[int, str, str]]:
    """The id, assignment and student of each attempt with no result, or only a grader's error."""
    a = attempts.c
    query = (
        select(a.id, a.assignment, a.student)
        .outerjoin(results, results.c.id == a.result_id)
        .where(a.result_id.is_(None) | (results.c.status == "grader_error"))
    )
    return [(id, name, student) for id, name, student in db.execute(query.order_by(a.id))]


def failed_regrades(db: Connection, assignment: str, fingerprint: str) -> list[str]:
    """After grading: the students who keep an older score because the grader failed."""
    failed = attempts.c.id.in_(ungraded_ids(db, assignment, fingerprint))
    query = select(attempts.c.student).join(results, results.c.id == attempts.c.result_id)
    return list(db.scalars(query.where(failed, results.c.status == "graded")))


def save_results(db: Connection, fingerprint: str, graded: Sequence[tuple[int, Result]]) -> None:
    """A result counts at once if its attempt has none yet, or only a grader's error."""
    ids = attempts.c.id.in_([attempt_id for attempt_id, _ in graded])
    stored = db.execute(select(attempts.c.id, attempts.c.digest).where(ids))
    digests = {row.id: row.digest for row in stored}
    rows = [
        {
            "attempt_id": attempt_id,
            "fingerprint": fingerprint,
            "graded_at": datetime.now(UTC),
            "status": result.status,
            "score": result.score,
            "answers": {
                question: digests[attempt_id] if answer.key is None else answer.key
                for question, answer in result.by_hand.items()
            },
            "points": {question.id: question.max_score for question in result.questions},
            "scores": {question.id: question.score for question in result.questions},
            "codes": {question.id: digest(question.code)[:12] for question in result.questions},
            "attention": result.attention or (result.notes if result.score is None else []),
            "holds": {each.id: each.hold for each in result.questions if each.hold},
            "choices": [each.id for each in result.questions if each.names_an_option],
            "body": msgspec.json.encode(result),
        }
        for attempt_id, result in graded
    ]
    db.execute(results.insert(), rows)
    is_regrade = exists().where(
        results.c.id == attempts.c.result_id, results.c.status != "grader_error"
    )
    newest = select(func.max(results.c.id)).where(results.c.attempt_id == attempts.c.id)
    db.execute(attempts.update().where(ids, ~is_regrade).values(result_id=newest.scalar_subquery()))


def propose_results(db: Connection, assignment: str, fingerprint: str) -> bool:
    """Offer these checks' result for each attempt that shows another. False if there is none."""
    a = attempts.c
    theirs = select(func.max(results.c.id)).where(
        results.c.attempt_id == a.id, _settled(fingerprint)
    )
    counts = exists().where(results.c.id == a.result_id, _settled(fingerprint))
    regraded = attempts.update().where(a.assignment == assignment, ~counts)
    db.execute(regraded.values(proposed_id=theirs.scalar_subquery()))
    withdraw_proposals(db, assignment, fingerprint)
    return has_proposals(db, assignment)


def withdraw_proposals(db: Connection, assignment: str, fingerprint: str) -> int:
    """Drop waiting regrades where the checks are back to those of the result that counts."""
    a = attempts.c
    counts = exists().where(results.c.id == a.result_id, _settled(fingerprint))
    needless = attempts.update().where(_proposed(assignment), counts)
    return db.execute(needless.values(proposed_id=None)).rowcount


def has_proposals(db: Connection, assignment: str) -> bool:
    return bool(db.scalar(select(exists().where(_proposed(assignment)))))


def apply_proposals(db: Connection, assignment: str, but: Collection[int] = ()) -> None:
    ids = set(db.scalars(select(attempts.c.id).where(_proposed(assignment)))).difference(but)
    if ids:
        one = attempts.update().where(attempts.c.id == bindparam("attempt"))
        db.execute(
            one.values(result_id=attempts.c.proposed_id, proposed_id=None),
            [{"attempt": id} for id in ids],
        )


def _proposed(assignment: str) -> ColumnElement[bool]:
    return (attempts.c.assignment == assignment) & attempts.c.proposed_id.is_not(None)


BODY = select(results.c.body).where(results.c.id == bindparam("id"))


def load_result(db: Connection, result_id: int | None) -> Result:
    return decode(db.execute(BODY, {"id": result_id}).scalar_one(), Result)


_job = attempts.alias("job")
# The attempt's own result is the best to start from. Else that of the student's last attempt.
EARLIER = (
    select(results.c.body)
    .join_from(attempts, results, results.c.attempt_id == attempts.c.id)
    .join(
        _job, (_job.c.assignment == attempts.c.assignment) & (_job.c.student == attempts.c.student)
    )
    .where(_job.c.id == bindparam("id"), results.c.status == "graded")
    .order_by((attempts.c.id == _job.c.id).desc(), results.c.id.desc())
    .limit(1)
)


def load_for_grading(db: Connection, attempt_id: int) -> Submission:
    earlier = db.scalar(EARLIER, {"id": attempt_id}) or b""
    return msgspec.structs.replace(load_submission(db, attempt_id), earlier=earlier)
