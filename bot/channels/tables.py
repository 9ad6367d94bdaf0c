"""The channels' tables. Times are seconds since the epoch."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    Engine,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.dialects import postgresql, sqlite

from bot.database import upsert_into
from dialogues.tables import metadata

# What has been acknowledged. Once it is handled only its key stays, to recognise a repeat.
events = Table(
    "channel_events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", String(64), nullable=False),
    Column("channel", String(32), nullable=False),
    # Events of one line are handled in order. It is the hash of the sender's address.
    Column("line", String(64), nullable=False, index=True),
    Column("event", Text),
    Column("created_at", Double, nullable=False, index=True),
    Column("pending", Boolean, nullable=False, default=True),
    UniqueConstraint("key", name="uq_channel_events_key"),
    Index("ix_channel_events_pending", "pending", "line"),
)

contacts = Table(
    "channel_contacts",
    metadata,
    Column("line", String(64), primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("address", Text, nullable=False),
    Column("customer", String(255), nullable=False, index=True),
    Column("thread", JSON, nullable=False),
)

# The parts of replies that a service has accepted.
sends = Table(
    "channel_sends",
    metadata,
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("service_id", Text, index=True),
    Column("sent_at", Double, nullable=False),
)

states = Table(
    "channel_states",
    metadata,
    Column("channel", String(32), primary_key=True),
    Column("error", Text),
    Column("error_at", Double),
    # Which process polls, and where it has got to.
    Column("holder", String(32)),
    Column("lease_until", Double, nullable=False, default=0),
    Column("cursor", JSON, nullable=False, default={}),
)


def insert_new(engine: Engine, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that skips a row whose key is taken."""
    return upsert_into(engine, table).on_conflict_do_nothing()
