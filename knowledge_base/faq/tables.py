"""The FAQ's tables."""

from sqlalchemy import JSON, Boolean, Column, Integer, LargeBinary, String, Table, Text

from knowledge_base.tables import metadata

# Ids are never reused, as conversations remember them for their buttons.
entries = Table(
    "faq_entries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("questions", JSON, nullable=False),
    Column("answer", Text, nullable=False),
    Column("audience", String(16), nullable=False),
    Column("url", Text),
    Column("follow_ups", JSON, nullable=False),
    Column("button_only", Boolean, nullable=False),
    Column("model", String(64), nullable=False),
    # In half precision, one for each question.
    Column("vectors", LargeBinary, nullable=False),
    # The revision that last changed it, so that other processes load only the difference.
    Column("revision", Integer, nullable=False),
    sqlite_autoincrement=True,
)

# One row, raised by every change to the FAQ.
revision = Table("faq_revision", metadata, Column("number", Integer, nullable=False))
