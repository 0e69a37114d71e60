"""The parts of Canvas's objects that we read, under Canvas's own names."""

from datetime import datetime
from typing import Any

from msgspec import Struct


class CanvasSettings(Struct):
    name: str
    grading_type: str = "points"
    points_possible: float | None = None
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    anonymize_students: bool | None = False
    moderated_grading: bool | None = False
    post_manually: bool | None = False


class User(Struct):
    id: int
    sortable_name: str = ""
    # These two need a permission that a TA may lack.
    sis_user_id: str | None = None
    login_id: str | None = None


class Group(Struct):
    id: int
    name: str
    group_category_id: int | None = None


class Attachment(Struct):
    id: int
    display_name: str = ""
    url: str | None = None
    size: int | None = None


class Version(Struct):
    """One attempt. A student who has made none has a version with no time."""

    submitted_at: datetime | None = None
    attachments: list[Attachment] = []


class Comment(Struct):
    id: int
    author_id: int | None = None
    comment: str | None = None


class CanvasSubmission(Struct):
    user_id: int
    attempt: int | None = None
    submitted_at: datetime | None = None
    # Unlike `score`, this comes before Canvas's own late penalty.
    entered_score: float | None = None
    excused: bool | None = False
    # This student's own deadline in Canvas.
    cached_due_date: datetime | None = None
    # Under manual posting, the grade and its comments are hidden only until this is set.
    posted_at: datetime | None = None
    grade_matches_current_submission: bool | None = True
    submission_history: list[Version] = []
    submission_comments: list[Comment] = []


class CanvasLatePolicy(Struct):
    late_submission_deduction_enabled: bool = False


class UploadTicket(Struct):
    upload_url: str
    upload_params: dict[str, Any]
