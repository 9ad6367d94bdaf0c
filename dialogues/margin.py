"""What only staff see beside a transcript: private notes, drafts and changes of owner."""

import time
from typing import Any

from sqlalchemy import Engine, Row, Table, delete, insert, select

from dialogues.cards import without_cards
from dialogues.tables import drafts, notes, transitions
from dialogues.writing import lock


class Margin:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add_note(self, conversation_id: str, author: str, text: str) -> None:
        note = {"conversation_id": conversation_id, "author": author, "created_at": time.time()}
        with self._engine.begin() as connection:
            lock(connection, conversation_id, raise_version=False)
            connection.execute(insert(notes), note | {"text": without_cards(text)})

    def notes(self, conversation_id: str) -> list[Row[Any]]:
        return self._rows(notes, conversation_id)

    def moves(self, conversation_id: str) -> list[Row[Any]]:
        return self._rows(transitions, conversation_id)

    def drafts(self, conversation_id: str) -> dict[int, Row[Any]]:
        """By the number of the message that each answers."""
        return {row.seq: row for row in self._rows(drafts, conversation_id)}

    def discard(self, conversation_id: str, seq: int) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(drafts).filter_by(conversation_id=conversation_id, seq=seq))

    def _rows(self, table: Table, conversation_id: str) -> list[Row[Any]]:
        query = select(table).filter_by(conversation_id=conversation_id).order_by(*table.primary_key)
        with self._engine.connect() as connection:
            return list(connection.execute(query))
