"""What is left to do for erased conversations."""

from sqlalchemy import Boolean, Column, Double, String, Table

from bot.tables import metadata

# Written with the deletion, and deleted once nothing can be left in Redis, the ledger or SQLite's files.
erasures = Table(
    "erasures",
    metadata,
    Column("conversation_id", String(32), primary_key=True),
    Column("erased_at", Double, nullable=False),
    Column("scrubbed", Boolean, nullable=False, default=False),
)
