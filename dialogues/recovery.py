"""Finds the messages that nobody answered in time, and counts the tries to answer them."""

import time

from sqlalchemy import Engine, select, update

from dialogues.conversations import TURN_LEASE_SECONDS
from dialogues.tables import messages


class Recovery:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def overdue(self) -> list[str]:
        """Their conversations, the longest wait first. Each message gets a new lease."""
        now = time.time()
        late = messages.c.lease_until < now
        renew = update(messages).where(late).values(lease_until=now + TURN_LEASE_SECONDS)
        with self._engine.begin() as connection:
            if connection.scalar(select(messages.c.seq).where(late).limit(1)) is None:
                return []
            rows = connection.execute(renew.returning(*messages.c["created_at", "conversation_id"])).all()
        return list(dict.fromkeys(row.conversation_id for row in sorted(rows)))

    def count_attempt(self, conversation_id: str, seq: int) -> None:
        """Only as its turn begins, since waiting in a backlog is no sign that a message kills its process."""
        message = update(messages).filter_by(conversation_id=conversation_id, seq=seq)
        with self._engine.begin() as connection:
            connection.execute(message.values(attempts=messages.c.attempts + 1))
