"""The conversations' tables. Times are seconds since the epoch."""

from sqlalchemy import (
    JSON,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()

conversations = Table(
    "conversations",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("token_hash", String(64), nullable=False),
    Column("channel", String(32), nullable=False),
    Column("state", String(16), nullable=False),
    Column("state_since", Double, nullable=False),
    # Raised by each finished turn, agent's reply and change of state; not by a message arriving.
    Column("version", Integer, nullable=False, default=0),
    Column("last_seq", Integer, nullable=False, default=0),
    # What the bot carries from one turn to the next.
    Column("memory", JSON, nullable=False, default={}),
    Column("created_at", Double, nullable=False),
    Index("ix_conversations_state", "state", "state_since"),
)

# A customer's message is also the row of work that answers it.
messages = Table(
    "messages",
    metadata,
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("role", String(16), nullable=False),
    Column("text", Text, nullable=False),
    Column("client_id", String(128)),
    Column("author", Text),
    Column("reply_to", Integer),
    Column("reply", JSON(none_as_null=True)),
    Column("created_at", Double, nullable=False),
    # Set while the message is pending; past this time the sweep takes it up.
    Column("lease_until", Double, index=True),
    Column("attempts", Integer, nullable=False, default=0),
    UniqueConstraint("conversation_id", "role", "client_id", name="uq_messages_client_id"),
)

transitions = Table(
    "transitions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("state", String(16), nullable=False),
    Column("actor", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

# The outbox. A row is deleted once it is sent.
deliveries = Table(
    "deliveries",
    metadata,
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("status", String(16), nullable=False, default="queued"),
    Column("error", Text),
    Column("attempts", Integer, nullable=False, default=0),
    Column("lease_until", Double, nullable=False, default=0),
)
