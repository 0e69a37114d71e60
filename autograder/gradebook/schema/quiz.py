"""The papers that students were given. An attempt holds a copy of its own."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Table, Text

from autograder.gradebook.schema.base import Moment, metadata, required

# A student's newest row counts.
printed_papers = Table(
    "printed_papers",
    metadata,
    Column("id", Integer, primary_key=True),
    required("assignment", Text),
    required("person_id", Integer, ForeignKey("people.id")),
    # The id that is printed on it.
    required("student", Text),
    required("paper", LargeBinary),
    required("made_at", Moment),
    Index("ix_printed_papers_assignment", "assignment"),
)

# A quiz that was started on the server.
sittings = Table(
    "sittings",
    metadata,
    Column("id", Integer, primary_key=True),
    required("assignment", Text),
    # The account, as on an upload.
    required("student", Text),
    # Counted from 1, so that two presses of Start make one row.
    required("number", Integer),
    required("paper", LargeBinary),
    required("started_at", Moment),
    # The class's time limit when it was started.
    Column("minutes", Double),
    # The first late moment, as it was then. Null if there was none, or it had passed.
    Column("deadline", Moment),
    Column("handed_in_at", Moment),
    # The server handed it in, since its time was up.
    Column("ran_out", Boolean, nullable=False, default=False),
    Column("attempt_id", Integer),
    Index("ix_sittings_number", "assignment", "student", "number", unique=True),
)

# Who has opened a quiz's feedback on the server, and so knows its right answers.
answers_seen = Table(
    "answers_seen",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("student", Text, primary_key=True),
)

sitting_answers = Table(
    "sitting_answers",
    metadata,
    Column("sitting_id", Integer, ForeignKey("sittings.id"), primary_key=True),
    Column("question", Text, primary_key=True),
    required("text", Text),
    required("saved_at", Moment),
)
