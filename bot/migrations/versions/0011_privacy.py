"""What erasing needs."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("flow_calls", sa.Column("conversation_id", sa.String(64)))
    op.create_index("ix_flow_calls_conversation_id", "flow_calls", ["conversation_id"])
    op.create_index("ix_rasa_senders_conversation_id", "rasa_senders", ["conversation_id"])
    op.create_index("ix_channel_events_line", "channel_events", ["line"])
    op.create_table(
        "erasures",
        sa.Column("conversation_id", sa.String(32), primary_key=True),
        sa.Column("erased_at", sa.Double, nullable=False),
        sa.Column("scrubbed", sa.Boolean, nullable=False),
    )
