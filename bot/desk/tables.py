"""Who is at the desk."""

from sqlalchemy import Boolean, Column, Double, String, Table

from bot.tables import metadata

presence = Table(
    "presence",
    metadata,
    Column("agent", String(254), primary_key=True),
    Column("available", Boolean, nullable=False),
    Column("seen_at", Double, nullable=False),
)
