"""Products, their columns and their feeds."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "products",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("batch", sa.String(32), nullable=False, index=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("details", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table("live_products", sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False))
    op.create_table(
        "catalogue_columns",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
    )
    state = op.create_table(
        "catalogue_state",
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("currency", sa.String(8), nullable=False),
    )
    op.bulk_insert(state, [{"revision": 0, "currency": ""}])
    op.create_table(
        "catalogue_feeds",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("url", sa.Text(), nullable=False, unique=True),
        sa.Column("hours", sa.Double(), nullable=False),
        sa.Column("retire", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("lease_holder", sa.String(32)),
        sa.Column("lease_until", sa.Double(), nullable=False),
        sa.Column("read_at", sa.Double()),
        sa.Column("products", sa.Integer()),
        sa.Column("error", sa.Text()),
    )
