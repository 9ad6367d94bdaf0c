"""The FAQ and notices."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "faq_entries",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("questions", sa.JSON(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("audience", sa.String(length=16), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("follow_ups", sa.JSON(), nullable=False),
        sa.Column("button_only", sa.Boolean(), nullable=False),
        sa.Column("model", sa.String(length=64), nullable=False),
        sa.Column("vectors", sa.LargeBinary(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table("faq_revision", sa.Column("number", sa.Integer(), nullable=False))
    op.execute("INSERT INTO faq_revision VALUES (0)")
    op.create_table(
        "notices",
        sa.Column("id", sa.String(length=32), primary_key=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("products", sa.JSON(), nullable=False),
        sa.Column("topics", sa.JSON(), nullable=False),
        sa.Column("mode", sa.String(length=16), nullable=False),
        sa.Column("ends_at", sa.Double()),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
