"""Carry the outbox's updates to the LMS, without replacing what a teacher has put there."""

from datetime import datetime, timedelta
from typing import Literal

from msgspec.structs import replace
from sqlalchemy import Connection

from autograder.gradebook import outbox
from autograder.gradebook.database import Gradebook
from autograder.gradebook.lms_courses import LmsCourse, read_courses
from autograder.gradebook.lms_log import UNKNOWN, LmsCell, LmsEntry, cell_of, save_lms_entries
from autograder.gradebook.outbox import Delivery, ScoreUpdate, Sent
from autograder.integrations.lti.services import Score, Services
from autograder.integrations.lti.tool import LtiError, Unavailable

FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 5, 600
PROVISIONAL = "Provisional: what is marked by hand is not marked yet, and may add to this score."
FINAL = "Final: every part is marked."
NO_SUCH_COLUMN = "If its link was deleted, make a new one, open it, and choose its column."
NOT_TAKEN = (
    "It did not take the new score. In Moodle, untick Overridden for that grade, then try again."
)


def deliver_next(book: Gradebook, services: Services, now: datetime) -> bool:
    """Send the update that has waited longest. False if none is due."""
    with book.reading() as db:
        if not (delivery := outbox.next_due(db, now)):
            return False
        courses = {course.id: course for course in read_courses(db)}
    if course := courses.get(delivery.update.course_id or 0):
        try:
            _deliver(book, services, course, delivery, now)
        except LtiError as error:
            with book.writing() as db:
                _failed(db, course, delivery, error, now)
    else:
        # It was posted just as its course was being disconnected.
        with book.writing() as db:
            outbox.stop_course(db, delivery.update.course_id or 0)
    return True


def _deliver(
    book: Gradebook, services: Services, course: LmsCourse, delivery: Delivery, now: datetime
) -> None:
    update, sent = delivery.update, delivery.sent
    shown = _read(services, course, update)
    for found in shown:
        ours = update.fraction, *(sent.fractions or [None]), *([sent.found] * sent.replace)
        if not any(_same(delivery, found, each) for each in ours):
            return _hold(book, delivery, found)
    if update.clears and shown == [None]:
        # Nothing to clear. Sending would only undo an excuse that was made in the LMS.
        return _arrived(book, delivery, sent)
    if not (after := _post(book, services, course, delivery, now)):
        return None
    for found in _read(services, course, update) if sent.replace else ():
        if not _same(delivery, found, update.fraction):
            return _hold(book, delivery._replace(sent=after), found, NOT_TAKEN)
    return _arrived(book, delivery, after)


def _read(services: Services, course: LmsCourse, update: ScoreUpdate) -> list[float | None]:
    """What the cell shows, or an empty list if the LMS will not say. An outage is raised."""
    if not course.shares_results:
        return []
    try:
        return [services.read_result(course.platform, update.line_item, update.user_id)]
    except LtiError as error:
        if isinstance(error, Unavailable) and not error.status:
            raise
        return []


def _post(
    book: Gradebook, services: Services, course: LmsCourse, delivery: Delivery, now: datetime
) -> Sent | None:
    """What the cell has been sent by now, or None if a newer update has overtaken this one."""
    update, before = delivery.update, delivery.sent
    stamp = max(now, before.timestamp + timedelta(seconds=1)) if before.timestamp else now
    after = replace(
        before,
        timestamp=stamp,
        attempt=max(update.attempt, before.attempt),
        provisional=before.provisional if update.clears else update.provisional,
        fractions=tuple(dict.fromkeys([*(before.fractions or [None]), update.fraction])),
    )
    score = Score(
        user=update.user_id,
        points=update.points,
        out_of=update.out_of,
        provisional=update.provisional,
        comment=_comment(course, delivery),
        submitted_at=update.submitted_at,
        new_attempt=after.attempt > before.attempt,
        timestamp=stamp,
    )
    with book.writing() as db:
        if not outbox.is_newest(db, delivery):
            return None
        # Noted first: after a crash or a lost reply, the repeat must not cost a second attempt.
        outbox.note_sent(db, delivery, after)
    try:
        services.post_score(course.platform, course.product, update.line_item, score)
    except LtiError as error:
        with book.writing() as db:
            if not (isinstance(error, Unavailable) and error.delivered):
                outbox.note_sent(db, delivery, replace(before, timestamp=stamp))
            elif after.fractions != before.fractions:
                _log_cell(db, delivery, UNKNOWN)
        raise
    return after


def _comment(course: LmsCourse, delivery: Delivery) -> str:
    """Canvas adds each comment to the earlier ones, where others replace it."""
    update = delivery.update
    is_repeat = course.product == "canvas" and update.provisional == delivery.sent.provisional
    return "" if update.clears or is_repeat else PROVISIONAL if update.provisional else FINAL


def _cell(delivery: Delivery, fraction: float | None) -> LmsCell:
    return cell_of(fraction and round(fraction * (delivery.update.out_of or 1), 2))


def _same(delivery: Delivery, one: float | None, other: float | None) -> bool:
    return _cell(delivery, one).matches(_cell(delivery, other))


def _log_cell(
    db: Connection, delivery: Delivery, cell: LmsCell, how: Literal["sent", "seen"] = "sent"
) -> None:
    update = delivery.update
    told = LmsEntry(
        assignment=delivery.assignment,
        route="lti",
        place=update.line_item,
        lms_user=f"{update.course_id}/{update.user_id}",
        person_id=update.person_id,
        student=update.student,
        how=how,
        cell=cell,
        out_of=update.out_of,
        parts="so_far",
    )
    save_lms_entries(db, [told])


def _arrived(book: Gradebook, delivery: Delivery, sent: Sent) -> None:
    update = delivery.update
    with book.writing() as db:
        outbox.note_sent(db, delivery, replace(sent, fractions=(update.fraction,), replace=False))
        outbox.settle(db, delivery, "held" if update.problem else "sent", update.problem)
        _log_cell(db, delivery, cell_of(update.points))


def _hold(book: Gradebook, delivery: Delivery, found: float | None, why: str = "") -> None:
    theirs, ours = _cell(delivery, found), cell_of(delivery.update.points)
    why = why or "Someone has changed it there, so ours was not sent."
    with book.writing() as db:
        outbox.note_sent(db, delivery, replace(delivery.sent, found=found, replace=False))
        outbox.settle(db, delivery, "changed", f"The LMS has {theirs}, and we have {ours}. {why}")
        _log_cell(db, delivery, theirs, "seen")


def _failed(
    db: Connection, course: LmsCourse, delivery: Delivery, error: LtiError, now: datetime
) -> None:
    down = error if isinstance(error, Unavailable) else None
    # The LMS's clock is ahead of ours. Moodle says so with 409, and Canvas with 400.
    too_early = error.status == 409 or (error.status == 400 and "timestamp" in str(error))
    if not (down or too_early):
        advice = f" {NO_SUCH_COLUMN}" if error.status == 404 else ""
        outbox.settle(db, delivery, "refused", f"{error}{advice}")
        return
    pause = min(max(FIRST_WAIT_SECONDS, down.wait_seconds if down else 0), LONGEST_WAIT_SECONDS)
    if down:
        outbox.postpone(db, course.id, now + timedelta(seconds=pause), str(error))
    # Later than the rest, so that a score which the LMS chokes on holds up no other.
    own_pause = pause + min(2 ** min(delivery.tries, 20), LONGEST_WAIT_SECONDS)
    outbox.retry_later(db, delivery, now + timedelta(seconds=own_pause), str(error))
