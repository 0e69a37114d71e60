"""The server's tables. These rows do change. An account is a person's `web` alias."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
)

from autograder.gradebook.schema.base import Moment, metadata, required

tokens = Table(
    "tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    required("kind", Text),
    required("owner", Text),
    required("data", JSON),
    required("expires_at", Moment),
    Index("ix_tokens_expiry", "expires_at"),
)

# The assignments whose results staff have let students see.
releases = Table("releases", metadata, Column("assignment", Text, primary_key=True))

# The assignments that staff have opened or closed by hand.
openings = Table(
    "openings",
    metadata,
    Column("assignment", Text, primary_key=True),
    required("is_open", Boolean),
    required("author", Text),
    required("made_at", Moment),
)

regrade_requests = Table(
    "regrade_requests",
    metadata,
    Column("id", Integer, primary_key=True),
    required("assignment", Text),
    required("account", Text),
    required("question", Text),
    required("text", Text),
    required("made_at", Moment),
    # Null while the request is open.
    Column("reply", Text),
    Column("author", Text),
    Column("replied_at", Moment),
    # Until the student has seen the reply.
    Column("is_news", Boolean, nullable=False, default=False),
    Index("ix_regrade_requests_account", "assignment", "account"),
)

platforms = Table(
    "platforms",
    metadata,
    Column("id", Integer, primary_key=True),
    # The LMS's issuer, client id and addresses.
    required("settings", JSON),
)

# The LMS courses that staff have connected. A launch from any other is refused.
lms_courses = Table(
    "lms_courses",
    metadata,
    Column("id", Integer, primary_key=True),
    required("platform_id", Integer, ForeignKey("platforms.id")),
    required("deployment", Text),
    required("context", Text),
    required("title", Text),
    required("product", Text),
    required("roster_url", Text),
    # Whether the LMS lets us read the grades that it shows.
    required("shares_results", Boolean),
    # False once staff have disconnected it. Its users keep their accounts, should it come back.
    required("connected", Boolean),
)

lms_users = Table(
    "lms_users",
    metadata,
    Column("id", Integer, primary_key=True),
    required("course_id", Integer, ForeignKey("lms_courses.id")),
    required("user_id", Text),
    # Empty for someone who has never been a student here.
    required("account", Text),
    # student, staff, left (the class list no longer has them) or ignored (staff left them out).
    required("role", Text),
    Index("ix_lms_users_user", "user_id"),
)

# When each student last opened each assignment from each LMS course.
lms_launches = Table(
    "lms_launches",
    metadata,
    Column("lms_user_id", Integer, ForeignKey("lms_users.id"), primary_key=True),
    Column("assignment", Text, primary_key=True),
    required("launched_at", Moment),
)

# The columns in an LMS course's gradebook whose links lead to an assignment. One gets the grades.
line_items = Table(
    "line_items",
    metadata,
    Column("course_id", Integer, ForeignKey("lms_courses.id"), primary_key=True),
    Column("assignment", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    required("title", Text),
    required("chosen", Boolean),
)

# See gradebook/outbox.py.
deliveries = Table(
    "deliveries",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("cell", Text, primary_key=True),
    required("person_id", Integer, ForeignKey("people.id")),
    Column("course_id", Integer),
    required("score_update", JSON),
    required("version", Integer),
    required("sent", JSON),
    required("state", Text),
    required("problem", Text),
    required("tries", Integer),
    required("next_try", Moment),
    Index("ix_deliveries_due", "state", "next_try"),
)
