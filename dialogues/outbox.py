"""Sends stored replies on their way, in order for each conversation, at least once."""

import logging
import time
from collections.abc import Callable

from sqlalchemy import Engine, delete, select, update

from dialogues.tables import conversations, deliveries

LEASE_SECONDS = 15
MOST_ATTEMPTS = 8
QUEUED = deliveries.c.status == "queued"
log = logging.getLogger(__name__)

Sender = Callable[[str, str, int], None]
"""Takes the channel, the conversation's id and the message's number. Raises if it could not send."""


class Outbox:
    def __init__(self, engine: Engine, send: Sender) -> None:
        self._engine, self._send = engine, send

    def due(self) -> list[str]:
        query = select(deliveries.c.conversation_id).where(QUEUED, deliveries.c.lease_until < time.time())
        with self._engine.connect() as connection:
            return list(connection.scalars(query.distinct()))

    def deliver(self, conversation_id: str) -> None:
        """Stops at a reply that another worker holds or that must wait, so that none overtakes it."""
        while claimed := self._claim(conversation_id):
            channel, seq, attempts = claimed
            this = (deliveries.c.conversation_id == conversation_id, deliveries.c.seq == seq)
            try:
                self._send(channel, conversation_id, seq)
            except Exception as error:
                log.warning("Could not deliver message %s of %s: %s", seq, conversation_id, error)
                status = "failed" if attempts >= MOST_ATTEMPTS else "queued"
                retry = {"status": status, "error": str(error), "lease_until": time.time() + 2**attempts}
                with self._engine.begin() as connection:
                    connection.execute(update(deliveries).where(*this).values(retry))
            else:
                with self._engine.begin() as connection:
                    connection.execute(delete(deliveries).where(*this))

    def _claim(self, conversation_id: str) -> tuple[str, int, int] | None:
        own, now = deliveries.c.conversation_id == conversation_id, time.time()
        oldest = select(conversations.c.channel, deliveries.c.seq).join(deliveries).where(own, QUEUED)
        with self._engine.begin() as connection:
            if (row := connection.execute(oldest.order_by(deliveries.c.seq).limit(1)).first()) is None:
                return None
            claim = update(deliveries).where(own, deliveries.c.seq == row.seq, deliveries.c.lease_until < now)
            claim = claim.values(lease_until=now + LEASE_SECONDS, attempts=deliveries.c.attempts + 1)
            attempts = connection.scalar(claim.returning(deliveries.c.attempts))
        return (row.channel, row.seq, attempts) if attempts else None
