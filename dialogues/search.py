"""Finds messages by their words, through each database's own full-text index."""

import re

from sqlalchemy import Connection, text

MOST_WORDS, MOST_HITS = 12, 1000
_SQLITE = text(
    "SELECT conversation_id, text FROM message_search WHERE text MATCH :words ORDER BY rowid DESC LIMIT :most"
)
# Must be the expression that the migration indexes. It splits at punctuation, so that "10042" finds "TW-10042".
_MATCHES = (
    r"to_tsvector('simple', regexp_replace(text, '[^a-zA-Z0-9\u00c0-\u1fff\u3040-\uffff]+', ' ', 'g')) "
    "@@ plainto_tsquery('simple', :words)"
)
_COLUMNS = "SELECT conversation_id, text, created_at"
# PostgreSQL's index gives matches in no order, and sorting all those of a common word takes seconds.
_SOME = text(
    f"{_COLUMNS}, count(*) OVER () FROM ({_COLUMNS} FROM messages WHERE {_MATCHES} LIMIT :sample) AS sample "
    "ORDER BY created_at DESC LIMIT :most"
)
_LATEST = text(
    f"{_COLUMNS} FROM ({_COLUMNS} FROM messages ORDER BY created_at DESC LIMIT :sample) AS latest "
    f"WHERE {_MATCHES} ORDER BY created_at DESC LIMIT :most"
)
_SAMPLE, _LATEST_SAMPLE = 10_000, 3_000


def matching_messages(connection: Connection, query: str) -> list[tuple[str, str]]:
    """The conversation and text of messages that have every word, the latest first."""
    words = re.findall(r"[^\W_]+", query)[:MOST_WORDS]
    if not words:
        return []
    values = {"words": " ".join(f'"{word}"' for word in words), "most": MOST_HITS}
    if connection.dialect.name == "sqlite":
        rows = connection.execute(_SQLITE, values).all()
    else:
        # With a limit, the planner would gamble on meeting enough matches early in the table.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
        rows = connection.execute(_SOME, values | {"sample": _SAMPLE}).all()
        connection.exec_driver_sql("SET LOCAL enable_seqscan = on")
        if rows and rows[0][3] == _SAMPLE:
            rows = [*connection.execute(_LATEST, values | {"sample": _LATEST_SAMPLE}), *rows]
    return [(row[0], row[1]) for row in rows]
