"""What lateness costs."""

from datetime import UTC, datetime, timedelta

from autograder.course.settings import LatePolicy, Settings


def days_late(settings: Settings, due: datetime, submitted: datetime) -> int:
    """Days begun after `due`. A day ends at the same local time, so it may last 23 or 25 hours."""
    due = settings.local(due)
    # People see times to the minute, so all of the deadline's minute is on time.
    arrived = submitted.astimezone(UTC).replace(second=0, microsecond=0)
    arrived -= timedelta(minutes=settings.late.grace_minutes)
    days = max(0, (arrived - due).days)
    while arrived > due + timedelta(days=days):
        days += 1
    return days


def late_from(settings: Settings, due: datetime) -> datetime:
    """The first moment that is late."""
    minute = settings.local(due).astimezone(UTC).replace(second=0, microsecond=0)
    return minute + timedelta(minutes=1 + settings.late.grace_minutes)


def penalty(late: LatePolicy, days: int, total: float) -> float:
    """The points lost, of `total`, for the days that no slip day covers."""
    return total * min(days * late.percent_per_day, late.max_percent) / 100 if late.charges else 0
