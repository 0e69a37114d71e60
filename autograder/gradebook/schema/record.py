"""The tables of work, results, decisions and people.

Nothing is ever deleted or rewritten, except the roster, `seen` and which result an attempt shows.
Grades are worked out from these rows and `course.yml` when read.
"""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from autograder.gradebook.schema.base import Moment, metadata, required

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
    required("packed", Text),
    Column("submitted_at", Moment),
    required("received_at", Moment),
    # Of the files' contents and the problems.
    required("digest", Text),
    # The result that counts. Null until it is graded.
    Column("result_id", Integer),
    # A regrade's result, while it waits for approval.
    Column("proposed_id", Integer),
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
    # {question: the key of its answer in `marks`}. A key is empty if the answer was left blank.
    required("answers", JSON),
    # {question: what it was out of}
    required("points", JSON),
    # What a class's table needs, so that it never loads the bodies: {question: score},
    # {question: digest of its code} and the lines for the TA.
    required("scores", JSON),
    required("codes", JSON),
    required("attention", JSON),
    # {question: the line for the TA}, where the grader lacked something that the answer needs.
    Column("holds", JSON),
    # The choice questions in which it names an option.
    Column("choices", JSON),
    # The whole Result, in its public JSON format.
    required("body", LargeBinary),
    Index("ix_results_attempt", "attempt_id", "fingerprint"),
)

# A mark belongs to an answer, whoever gave it. The newest row for an answer counts.
marks = Table(
    "marks",
    metadata,
    Column("id", Integer, primary_key=True),
    required("assignment", Text),
    required("question", Text),
    required("answer", Text),
    # The id on a hand-in, if the mark is for that one alone.
    required("student", Text),
    required("points", Double),
    # Null in a migrated row, until the gradebook is next opened with its course.
    Column("out_of", Double),
    # The texts of the rubric items that were earned.
    required("rubric", JSON),
    required("comment", Text),
    required("author", Text),
    required("made_at", Moment),
    # It takes back the mark before it, so that the answer waits again.
    Column("withdrawn", Boolean, nullable=False, default=False),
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
    # override, extension, extra_time (minutes, as `points`), excuse, time, choice or discard.
    required("kind", Text),
    required("question", Text),
    Column("points", Double),
    Column("out_of", Double),
    Column("moment", Moment),
    Column("attempt_id", Integer),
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
    # They chose the name themselves, in an LMS, so it proves nothing.
    Column("self_named", Boolean, nullable=False, default=False),
    Column("dropped_at", Moment),
    # The person who now has all that was this one's.
    Column("merged_into", Integer),
)

roster_changes = Table(
    "roster_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    required("person_id", Integer, ForeignKey("people.id")),
    required("what", Text),
    required("author", Text),
    required("made_at", Moment),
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

# The total that was last reported or approved. It is never shown as the grade.
seen = Table(
    "seen",
    metadata,
    Column("assignment", Text, primary_key=True),
    # person:<number>; or id:<the id on a hand-in> while that matches nobody.
    Column("owner", Text, primary_key=True),
    required("student", Text),
    # A Total, as JSON.
    required("total", LargeBinary),
    # The rules that it was approved under: see `rules_of`.
    required("rules", Text),
    # Those of the last review. A move that waits is reported again when they change.
    Column("latest_rules", Text, nullable=False, server_default=""),
    # What moved the total since, if nobody asked for that.
    required("waits_for", Text),
)

moves = Table(
    "moves",
    metadata,
    Column("id", Integer, primary_key=True),
    required("assignment", Text),
    required("owner", Text),
    required("what", Text),
    required("cause", Text),
    required("author", Text),
    required("made_at", Moment),
    Index("ix_moves_owner", "assignment", "owner"),
)
