"""The messaging channels' events, contacts, sent parts and states."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "channel_events",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.String(64), nullable=False),
        sa.Column("channel", sa.String(32), nullable=False),
        sa.Column("line", sa.String(64), nullable=False),
        sa.Column("event", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
        sa.Column("pending", sa.Boolean, nullable=False),
        sa.UniqueConstraint("key", name="uq_channel_events_key"),
        sa.Index("ix_channel_events_pending", "pending", "line"),
    )
    op.create_table(
        "channel_contacts",
        sa.Column("line", sa.String(64), primary_key=True),
        sa.Column("conversation_id", sa.String(32), _conversation(), nullable=False, index=True),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("customer", sa.String(255), nullable=False, index=True),
        sa.Column("thread", sa.JSON, nullable=False),
    )
    op.create_table(
        "channel_sends",
        sa.Column("conversation_id", sa.String(32), _conversation(), primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("service_id", sa.Text, index=True),
        sa.Column("sent_at", sa.Double, nullable=False),
    )
    op.create_table(
        "channel_states",
        sa.Column("channel", sa.String(32), primary_key=True),
        sa.Column("error", sa.Text),
        sa.Column("error_at", sa.Double),
        sa.Column("holder", sa.String(32)),
        sa.Column("lease_until", sa.Double, nullable=False),
        sa.Column("cursor", sa.JSON, nullable=False),
    )


def _conversation() -> sa.ForeignKey:
    return sa.ForeignKey("conversations.id", ondelete="CASCADE")
