"""A seen total names both the rules that it was approved under and the latest."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("seen", sa.Column("latest_rules", sa.Text, nullable=False, server_default=""))
