"""Scheduled work, and a count of attempts for feeds."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("catalogue_feeds", sa.Column("attempts", sa.Integer, nullable=False, server_default="0"))
    op.create_table(
        "schedule",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("due_at", sa.Double, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("lease_holder", sa.String(32)),
        sa.Column("lease_until", sa.Double, nullable=False),
    )
