"""Flows, their connections and calls, and the senders of Rasa's REST channel."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "flow_versions",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("model", sa.String(64), nullable=False),
        sa.Column("vectors", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "flows",
        sa.Column("name", sa.String(100), primary_key=True),
        sa.Column("version", sa.String(32), sa.ForeignKey("flow_versions.id")),
    )
    op.create_table("flow_revision", sa.Column("number", sa.Integer, nullable=False), sa.Column("domain", sa.JSON))
    op.execute("INSERT INTO flow_revision (number) VALUES (0)")
    op.create_table(
        "flow_connections",
        sa.Column("name", sa.String(100), primary_key=True),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
    )
    op.create_table(
        "flow_calls",
        sa.Column("key", sa.String(32), primary_key=True),
        sa.Column("result", sa.JSON),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "rasa_senders",
        sa.Column("sender", sa.String(255), primary_key=True),
        sa.Column("conversation_id", sa.String(32), nullable=False),
    )
