"""Customers' details, the queue, attachments, notes, drafts, errands, presence and the search of messages."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

SQLITE_SEARCH = [
    "CREATE VIRTUAL TABLE message_search USING fts5(text, conversation_id)",
    "INSERT INTO message_search SELECT text, conversation_id FROM messages ORDER BY created_at",
    """CREATE TRIGGER message_search_add AFTER INSERT ON messages BEGIN
        INSERT INTO message_search VALUES (new.text, new.conversation_id);
    END""",
    """CREATE TRIGGER message_search_forget AFTER DELETE ON conversations BEGIN
        DELETE FROM message_search WHERE conversation_id MATCH '"' || old.id || '"';
    END""",
]
POSTGRESQL_SEARCH = [
    r"CREATE INDEX message_search ON messages USING gin "
    r"(to_tsvector('simple', regexp_replace(text, '[^a-zA-Z0-9\u00c0-\u1fff\u3040-\uffff]+', ' ', 'g')))"
]


def upgrade() -> None:
    _add_columns()
    op.create_table(
        "attachments",
        sa.Column("id", sa.String(32), primary_key=True),
        _conversation(nullable=False, index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "notes",
        sa.Column("id", sa.Integer, primary_key=True),
        _conversation(nullable=False, index=True),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "drafts",
        _conversation(primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("replies", sa.JSON, nullable=False),
        sa.Column("memory", sa.JSON, nullable=False),
    )
    op.create_table(
        "errands",
        sa.Column("id", sa.String(32), primary_key=True),
        _conversation(nullable=False, index=True),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("lease_until", sa.Double, index=True),
    )
    op.create_table(
        "presence",
        sa.Column("agent", sa.String(254), primary_key=True),
        sa.Column("available", sa.Boolean, nullable=False),
        sa.Column("seen_at", sa.Double, nullable=False),
    )
    for statement in SQLITE_SEARCH if op.get_bind().dialect.name == "sqlite" else POSTGRESQL_SEARCH:
        op.execute(statement)


def _conversation(**options: Any) -> sa.Column[str]:
    key = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    return sa.Column("conversation_id", sa.String(32), key, **options)


def _add_columns() -> None:
    texts = ("name", "email", "page_url", "page_title", "rating_comment", "assignee", "reason")
    added: dict[str, list[sa.Column[Any]]] = {
        "conversations": [
            sa.Column("customer", sa.Text, nullable=False, server_default="", index=True),
            sa.Column("identity", sa.JSON, nullable=False, server_default="{}"),
            *(sa.Column(name, sa.Text) for name in texts),
            sa.Column("rating", sa.Integer),
            sa.Column("confirmed", sa.Boolean),
            sa.Column("blocked", sa.Boolean, nullable=False, server_default=sa.false()),
            sa.Column("seen_seq", sa.Integer, nullable=False, server_default="0"),
            sa.Column("queued_at", sa.Double, index=True),
            sa.Column("unanswered_since", sa.Double, index=True),
            sa.Column("urgent", sa.Boolean, nullable=False, server_default=sa.false()),
            sa.Column("reason_kind", sa.String(16)),
            sa.Column("changed_at", sa.Double, nullable=False, server_default="0"),
            sa.Column("to_learn_at", sa.Double, index=True),
        ],
        "messages": [sa.Column("attachments", sa.JSON), sa.Column("thumb", sa.Integer, index=True)],
        "transitions": [
            sa.Column("event", sa.String(16), nullable=False, server_default=""),
            sa.Column("kind", sa.String(16), nullable=False, server_default=""),
            sa.Column("answered_at", sa.Double),
        ],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)
    op.execute("UPDATE conversations SET customer = id, queued_at = CASE state WHEN 'waiting' THEN state_since END")
    op.create_index("ix_conversations_contact", "conversations", ["name", "email", "id"])
    op.create_index("ix_conversations_created", "conversations", ["created_at", "changed_at"])
    op.create_index("ix_messages_created_at", "messages", ["created_at"])
    op.create_index("ix_transitions_event", "transitions", ["event", "created_at"])
