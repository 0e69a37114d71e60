"""Quizzes are printed, or taken on the server."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "printed_papers",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("person_id", sa.Integer, nullable=False),
        sa.Column("student", sa.Text, nullable=False),
        sa.Column("paper", sa.LargeBinary, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_printed_papers"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_printed_papers_person_id"),
    )
    op.create_index("ix_printed_papers_assignment", "printed_papers", ["assignment"])
    op.create_table(
        "sittings",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("student", sa.Text, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("paper", sa.LargeBinary, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("minutes", sa.Double),
        sa.Column("deadline", sa.DateTime),
        sa.Column("handed_in_at", sa.DateTime),
        sa.Column("ran_out", sa.Boolean, nullable=False),
        sa.Column("attempt_id", sa.Integer),
        sa.PrimaryKeyConstraint("id", name="pk_sittings"),
    )
    op.create_index(
        "ix_sittings_number", "sittings", ["assignment", "student", "number"], unique=True
    )
    op.create_table(
        "answers_seen",
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("student", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("assignment", "student", name="pk_answers_seen"),
    )
    op.create_table(
        "sitting_answers",
        sa.Column("sitting_id", sa.Integer, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("saved_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("sitting_id", "question", name="pk_sitting_answers"),
        sa.ForeignKeyConstraint(
            ["sitting_id"], ["sittings.id"], name="fk_sitting_answers_sitting_id"
        ),
    )
