"""The gradebook's tables. A change here needs a migration, and its id in `REVISION`.

Nothing is ever deleted or rewritten, except the roster and which result an attempt shows.
Grades are not stored: they are worked out from these rows and `course.yml` when read.
"""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

REVISION = "0001"


class Moment(TypeDecorator[datetime]):
    """Stored in UTC, since SQLite drops a time's zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def required(name: str, kind: Any, *constraints: ForeignKey) -> Column[Any]:
    return Column(name, kind, *constraints, nullable=False)


# Named constraints, because SQLite cannot alter one that has no name.
metadata = MetaData(
    naming_convention={"pk": "pk_%(table_name)s", "fk": "fk_%(table_name)s_%(column_0_name)s"}
)

blobs = Table(
    "blobs",
    metadata,
    Column("sha256", Text, primary_key=True),
    required("data", LargeBinary),
)

attempts = Table(
    "attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    required("assignment", Text),
    # The id and name on the hand-in. The roster says which person that is.
    required("student", Text),
    required("name", Text),
    # As in intake's Origin.
    required("source", Text),
    required("place", Text),
    required("entry", Text),
    required("late", Boolean),
    Column("submitted_at", Moment),
    required("received_at", Moment),
    # Of the files' contents and the problems.
    required("digest", Text),
    # The result that counts. Null until it is graded.
    Column("result_id", Integer),
    # [name, sha256] pairs.
    required("files", JSON),
    required("problems", JSON),
    Index("ix_attempts_student", "assignment", "student"),
)

results = Table(
    "results",
    metadata,
    Column("id", Integer, primary_key=True),
    required("attempt_id", Integer, ForeignKey("attempts.id")),
    # Of the checks and the engine that gave it.
    required("fingerprint", Text),
    required("graded_at", Moment),
    required("status", Text),
    Column("score", Double),
    # The key of the written answer in `marks`. Empty if it was left blank.
    required("answer", Text),
    # What a class's table needs, so that it never loads the bodies: {question: score},
    # {question: digest of its code} and the lines for the TA.
    required("scores", JSON),
    required("codes", JSON),
    required("attention", JSON),
    # The whole Result, in its public JSON format.
    required("body", LargeBinary),
    Index("ix_results_attempt", "attempt_id", "fingerprint"),
)

# A mark belongs to a written answer, whoever gave it. The newest row for an answer counts.
marks = Table(
    "marks",
    metadata,
    Column("id", Integer, primary_key=True),
    required("assignment", Text),
    required("answer", Text),
    required("points", Double),
    # The texts of the rubric items that were earned.
    required("rubric", JSON),
    required("comment", Text),
    required("author", Text),
    required("made_at", Moment),
    Index("ix_marks_answer", "assignment", "answer"),
)

# What staff decided for one student. The newest row of a kind and question counts.
decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    required("assignment", Text),
    # The id on a hand-in; or, for a student who had none, a person on the roster.
    Column("student", Text),
    Column("person_id", Integer, ForeignKey("people.id")),
    # override, extension, excuse or time.
    required("kind", Text),
    required("question", Text),
    Column("points", Double),
    Column("moment", Moment),
    required("withdrawn", Boolean),
    # A digest of the work that an override was made for.
    required("basis", Text),
    required("reason", Text),
    required("author", Text),
    required("made_at", Moment),
    Index("ix_decisions_assignment", "assignment"),
)

people = Table(
    "people",
    metadata,
    Column("id", Integer, primary_key=True),
    required("name", Text),
)

aliases = Table(
    "aliases",
    metadata,
    # Whose id it is: id, login, email, canvas, brightspace, moodle:<assignment>, ...
    Column("kind", Text, primary_key=True),
    Column("value", Text, primary_key=True),
    required("person_id", Integer, ForeignKey("people.id")),
    Index("ix_aliases_person", "person_id"),
)

memberships = Table(
    "memberships",
    metadata,
    Column("person_id", Integer, ForeignKey("people.id"), primary_key=True),
    # Empty for the whole course.
    Column("assignment", Text, primary_key=True),
    required("group_name", Text),
)

# The rest is the server's. These rows do change. An account is a person's `web` alias.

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
)

lms_users = Table(
    "lms_users",
    metadata,
    Column("id", Integer, primary_key=True),
    required("course_id", Integer, ForeignKey("lms_courses.id")),
    required("user_id", Text),
    required("account", Text),
    Index("ix_lms_users_user", "user_id"),
)

# Each assignment's column in an LMS course's gradebook.
line_items = Table(
    "line_items",
    metadata,
    Column("course_id", Integer, ForeignKey("lms_courses.id"), primary_key=True),
    Column("assignment", Text, primary_key=True),
    required("url", Text),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("person_id", Integer, ForeignKey("people.id"), primary_key=True),
    Column("course_id", Integer),
    required("parcel", JSON),
    required("digest", Text),
    # waiting, sent, refused or held.
    required("state", Text),
    required("problem", Text),
    required("tries", Integer),
    required("next_try", Moment),
    # The timestamp last sent, and the newest attempt of which the LMS may have heard.
    Column("stamped_at", Moment),
    Column("announced", Integer),
    Index("ix_deliveries_due", "state", "next_try"),
)
