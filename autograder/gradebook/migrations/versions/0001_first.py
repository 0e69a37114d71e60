"""The first format. Revisions are numbered in order."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "attempts",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("student", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("entry", sa.Text, nullable=False),
        sa.Column("late", sa.Boolean, nullable=False),
        sa.Column("submitted_at", sa.DateTime),
        sa.Column("received_at", sa.DateTime, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("result_id", sa.Integer),
        sa.Column("files", sa.JSON, nullable=False),
        sa.Column("problems", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_attempts"),
    )
    op.create_index("ix_attempts_student", "attempts", ["assignment", "student"])
    op.create_table(
        "blobs",
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="pk_blobs"),
    )
    op.create_table(
        "marks",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("points", sa.Double, nullable=False),
        sa.Column("rubric", sa.JSON, nullable=False),
        sa.Column("comment", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_marks"),
    )
    op.create_index("ix_marks_answer", "marks", ["assignment", "answer"])
    op.create_table(
        "people",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_people"),
    )
    op.create_table(
        "aliases",
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("person_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("kind", "value", name="pk_aliases"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], "fk_aliases_person_id"),
    )
    op.create_index("ix_aliases_person", "aliases", ["person_id"])
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("student", sa.Text),
        sa.Column("person_id", sa.Integer),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("points", sa.Double),
        sa.Column("moment", sa.DateTime),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
        sa.Column("basis", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_decisions"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], "fk_decisions_person_id"),
    )
    op.create_index("ix_decisions_assignment", "decisions", ["assignment"])
    op.create_table(
        "memberships",
        sa.Column("person_id", sa.Integer, nullable=False),
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("group_name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("person_id", "assignment", name="pk_memberships"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], "fk_memberships_person_id"),
    )
    op.create_table(
        "results",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("attempt_id", sa.Integer, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("graded_at", sa.DateTime, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("score", sa.Double),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("scores", sa.JSON, nullable=False),
        sa.Column("codes", sa.JSON, nullable=False),
        sa.Column("attention", sa.JSON, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_results"),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempts.id"], "fk_results_attempt_id"),
    )
    op.create_index("ix_results_attempt", "results", ["attempt_id", "fingerprint"])
    _server_tables()


def _server_tables() -> None:
    op.create_table(
        "tokens",
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("data", sa.JSON, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("hash", name="pk_tokens"),
    )
    op.create_index("ix_tokens_expiry", "tokens", ["expires_at"])
    op.create_table(
        "releases",
        sa.Column("assignment", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("assignment", name="pk_releases"),
    )
    op.create_table(
        "regrade_requests",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.Column("reply", sa.Text),
        sa.Column("author", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_regrade_requests"),
    )
    op.create_index("ix_regrade_requests_account", "regrade_requests", ["assignment", "account"])
    op.create_table(
        "platforms",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_platforms"),
    )
    op.create_table(
        "lms_courses",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("platform_id", sa.Integer, nullable=False),
        sa.Column("deployment", sa.Text, nullable=False),
        sa.Column("context", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("product", sa.Text, nullable=False),
        sa.Column("roster_url", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lms_courses"),
        sa.ForeignKeyConstraint(["platform_id"], ["platforms.id"], "fk_lms_courses_platform_id"),
    )
    op.create_table(
        "lms_users",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("course_id", sa.Integer, nullable=False),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("account", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lms_users"),
        sa.ForeignKeyConstraint(["course_id"], ["lms_courses.id"], "fk_lms_users_course_id"),
    )
    op.create_index("ix_lms_users_user", "lms_users", ["user_id"])
    op.create_table(
        "line_items",
        sa.Column("course_id", sa.Integer, nullable=False),
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("course_id", "assignment", name="pk_line_items"),
        sa.ForeignKeyConstraint(["course_id"], ["lms_courses.id"], "fk_line_items_course_id"),
    )
    op.create_table(
        "deliveries",
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("person_id", sa.Integer, nullable=False),
        sa.Column("course_id", sa.Integer),
        sa.Column("parcel", sa.JSON, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("problem", sa.Text, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("next_try", sa.DateTime, nullable=False),
        sa.Column("stamped_at", sa.DateTime),
        sa.Column("announced", sa.Integer),
        sa.PrimaryKeyConstraint("assignment", "person_id", name="pk_deliveries"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], "fk_deliveries_person_id"),
    )
    op.create_index("ix_deliveries_due", "deliveries", ["state", "next_try"])
