"""The learning loop's tables. Times are seconds since the epoch."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, String, Table, Text

from bot.tables import metadata
from dialogues.tables import conversations

# Questions that mean the same. It holds no text, so that deleting a conversation leaves none behind.
groups = Table(
    "question_groups",
    metadata,
    Column("id", Integer, primary_key=True),
    # The sum of its questions' vectors, in half precision.
    Column("vector", LargeBinary, nullable=False),
    Column("model", String(64), nullable=False),
    Column("dismissed", Boolean, nullable=False, default=False, index=True),
    Column("joined_at", Double, nullable=False, index=True),
    sqlite_autoincrement=True,
)

# A question that the bot did not settle. Once its group is published it has none, and stays only as a mark.
gaps = Table(
    "open_questions",
    metadata,
    Column("conversation_id", ForeignKey(conversations.c.id, ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("group_id", ForeignKey("question_groups.id", ondelete="SET NULL")),
    # With personal details masked.
    Column("question", Text, nullable=False),
    Column("declined", Boolean, nullable=False),
    Column("thumbed_down", Boolean, nullable=False),
    Column("handed_off", Boolean, nullable=False),
    Column("asked_at", Double, nullable=False),
    # Counting reads this index alone.
    Index("ix_open_questions_group", "group_id", "conversation_id", "declined", "thumbed_down", "handed_off"),
    Index("ix_open_questions_latest", "group_id", "asked_at"),
)

# One row, raised by every change to the groups.
revision = Table("learning_revision", metadata, Column("number", Integer, nullable=False))

cases = Table(
    "test_cases",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("question", Text, nullable=False),
    Column("history", JSON, nullable=False),
    Column("expect", String(16), nullable=False),
    Column("text", Text, nullable=False),
    Column("author", Text, nullable=False),
    # The reply that was marked wrong. No admin has vetted these words, so they go when the conversation does.
    Column("conversation_id", ForeignKey(conversations.c.id, ondelete="CASCADE")),
    Column("seq", Integer),
    Column("passed", Boolean),
    Column("got", Text),
    Column("ran_at", Double),
    Index("ix_test_cases_reply", "conversation_id", "seq", unique=True),
    sqlite_autoincrement=True,
)
