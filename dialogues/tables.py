"""The conversations' tables. Times are seconds since the epoch."""

import time
import uuid

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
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
    # The same for one person across conversations. Nobody may choose their own.
    Column("customer", Text, nullable=False, default=lambda: uuid.uuid4().hex, index=True),
    # What the shop's site has vouched for, whereas `name` and `email` may be the customer's own word.
    Column("identity", JSON, nullable=False, default={}),
    Column("name", Text),
    Column("email", Text),
    Column("page_url", Text),
    Column("page_title", Text),
    Column("rating", Integer),
    Column("rating_comment", Text),
    # The customer's answer to "did that solve it?"
    Column("confirmed", Boolean),
    Column("blocked", Boolean, nullable=False, default=False),
    # The last message that the customer has seen, or been e-mailed.
    Column("seen_seq", Integer, nullable=False, default=0),
    Column("assignee", Text),
    # The place in the queue. It is kept until a person replies, resolves or hands back.
    Column("queued_at", Double, index=True),
    # Since when the assignee has owed a reply.
    Column("unanswered_since", Double, index=True),
    Column("urgent", Boolean, nullable=False, default=False),
    Column("reason", Text),
    Column("reason_kind", String(16)),
    # Analytics recounts only the days that have a changed conversation.
    Column("changed_at", Double, nullable=False, default=time.time, onupdate=time.time),
    # Set by each change, and cleared once the learning loop has read the conversation.
    Column("to_learn_at", Double, index=True),
    Index("ix_conversations_created", "created_at", "changed_at"),
    Index("ix_conversations_state", "state", "state_since"),
    Index("ix_conversations_contact", "name", "email", "id"),
)

# A customer's message is also the row of work that answers it. The full-text index differs between the
# databases, so only the migration describes it.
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
    Column("created_at", Double, nullable=False, index=True),
    Column("attachments", JSON(none_as_null=True)),
    # 1 for up and -1 for down.
    Column("thumb", Integer, index=True),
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
    Column("event", String(16), nullable=False, default=""),
    Column("kind", String(16), nullable=False, default=""),
    # For a handoff, when a person first replied.
    Column("answered_at", Double),
    Index("ix_transitions_event", "event", "created_at"),
)

attachments = Table(
    "attachments",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

# Notes and drafts are not messages, so nothing that serves a customer can come across them.
notes = Table(
    "notes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("author", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

drafts = Table(
    "drafts",
    metadata,
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("replies", JSON, nullable=False),
    Column("memory", JSON, nullable=False),
)

# E-mails and alerts to send, each written with its cause and deleted once it has gone.
errands = Table(
    "errands",
    metadata,
    Column("id", String(32), primary_key=True, default=lambda: uuid.uuid4().hex),
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("kind", String(16), nullable=False),
    Column("error", Text),
    Column("attempts", Integer, nullable=False, default=0),
    # Null once it has been given up.
    Column("lease_until", Double, index=True),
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
