"""A result says which choice questions it answers, since only the first answer counts."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("results", sa.Column("choices", sa.JSON))
