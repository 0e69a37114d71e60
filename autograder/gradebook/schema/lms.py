"""What each LMS was last told."""

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text

from autograder.gradebook.schema.base import Moment, metadata, required

# The fields are those of `LmsEntry`. The newest row for a user of an LMS counts.
told = Table(
    "told",
    metadata,
    Column("id", Integer, primary_key=True),
    required("assignment", Text),
    required("route", Text),
    required("place", Text),
    required("lms_user", Text),
    Column("person_id", Integer, ForeignKey("people.id")),
    required("student", Text),
    required("how", Text),
    required("value", Text),
    Column("points", Double),
    Column("out_of", Double),
    required("parts", Text),
    required("download", Text),
    required("told_at", Moment),
    # Only these two ever change.
    required("accepted", Text),
    required("accepted_by", Text),
    Index("ix_told_assignment", "assignment"),
)
