"""Preferences, and staff accounts."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "preferences",
        sa.Column("name", sa.String(length=100), primary_key=True),
        sa.Column("value", sa.JSON(), nullable=False),
    )
