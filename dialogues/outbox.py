"""Sends stored replies on their way, in order for each conversation, at least once."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from sqlalchemy import Connection, Engine, delete, insert, select, update

from dialogues.errors import DialogueError
from dialogues.outages import record
from dialogues.tables import conversations, deliveries

# Renewed while a send is under way. After a crash, the conversation's replies wait this long.
LEASE_SECONDS = 15
# With the wait doubling from a second, these last about 17 minutes.
MOST_ATTEMPTS = 11
QUEUED = deliveries.c.status == "queued"
log = logging.getLogger(__name__)

Sender = Callable[[str, str, int], float | None]
"""Takes the channel, the conversation's id and the message's number. Raises if it could not send.

If more of the message is left to send, it returns how many seconds to wait first.
"""


class NotSent(DialogueError):
    """Its text is shown to staff. `attempts` is how many are worthwhile, and `wait` is what the service asked for."""

    def __init__(self, reason: str, attempts: int = MOST_ATTEMPTS, wait: float = 0) -> None:
        super().__init__(reason)
        self.attempts, self.wait = attempts, wait


class CustomerUnreachable(NotSent):
    """The channel works, but not for this customer, who may have blocked the shop."""


class Undelivered(NamedTuple):
    reason: str
    gave_up: bool


class Outbox:
    def __init__(self, engine: Engine, send: Sender) -> None:
        self._engine, self._send = engine, send
        self._sending: dict[tuple[str, int], float] = {}
        self._renewing = threading.Lock()

    def due(self, channel: str | None = None, other_than: Collection[str] = ()) -> list[str]:
        query = select(deliveries.c.conversation_id).join(conversations)
        query = query.where(QUEUED, deliveries.c.lease_until < time.time(), conversations.c.channel.not_in(other_than))
        if channel:
            query = query.where(conversations.c.channel == channel)
        with self._engine.connect() as connection:
            return list(connection.scalars(query.distinct()))

    def deliver(self, conversation_id: str) -> float | None:
        """Stops at a reply that another worker holds or that must wait, so that none overtakes it.

        Returns the seconds until that reply is due, if it was made to wait just now.
        """
        while claimed := self._claim(conversation_id):
            if wait := self._attempt(conversation_id, *claimed):
                return wait
        return None

    def renew(self) -> None:
        """Call it every few seconds, so that no other process repeats a slow send."""
        with self._renewing:
            for (conversation_id, seq), began in self._sending.copy().items():
                if time.monotonic() > began + 1:
                    held = update(deliveries).filter_by(conversation_id=conversation_id, seq=seq).where(QUEUED)
                    with self._engine.begin() as connection:
                        connection.execute(held.values(lease_until=time.time() + LEASE_SECONDS))

    def undelivered(self, conversation_id: str) -> dict[int, Undelivered]:
        """By the message's number."""
        query = select(deliveries).filter_by(conversation_id=conversation_id).where(deliveries.c.error.is_not(None))
        with self._engine.connect() as connection:
            return {row.seq: Undelivered(row.error, row.status == "failed") for row in connection.execute(query)}

    def retry(self, conversation_id: str, seq: int) -> None:
        """Does nothing unless the reply was given up on, so a double click sends it once."""
        failed = update(deliveries).filter_by(conversation_id=conversation_id, seq=seq, status="failed")
        with self._engine.begin() as connection:
            connection.execute(failed.values(status="queued", error=None, attempts=0, lease_until=0))

    def _attempt(self, conversation_id: str, channel: str, seq: int, attempts: int) -> float | None:
        self._sending[conversation_id, seq] = time.monotonic()
        try:
            wait = self._send(channel, conversation_id, seq)
            change: dict[str, object] = {"attempts": 0, "error": None}
        except Exception as error:
            # Only NotSent is known to be free of secrets.
            failure = error if isinstance(error, NotSent) else NotSent(f"Sending failed: {type(error).__name__}.")
            log.warning("Could not deliver message %s of %s: %s", seq, conversation_id, failure)
            gave_up = attempts >= failure.attempts
            wait = 0 if gave_up else max(failure.wait, 2 ** (attempts - 1))
            change = {"status": "failed" if gave_up else "queued", "error": str(failure)}
        with self._renewing:  # A late renewal would overwrite the wait.
            self._sending.pop((conversation_id, seq), None)
        this = (deliveries.c.conversation_id == conversation_id, deliveries.c.seq == seq, QUEUED)
        if wait is None:
            record(self._engine, delete(deliveries).where(*this))
        else:
            record(self._engine, update(deliveries).where(*this).values(lease_until=time.time() + wait, **change))
        return wait

    def _claim(self, conversation_id: str) -> tuple[str, int, int] | None:
        own, now = deliveries.c.conversation_id == conversation_id, time.time()
        oldest = select(conversations.c.channel, *deliveries.c["seq", "lease_until"]).join(deliveries)
        with self._engine.begin() as connection:
            row = connection.execute(oldest.where(own, QUEUED).order_by(deliveries.c.seq).limit(1)).first()
            if row is None or row.lease_until > now:
                return None
            claim = update(deliveries).where(own, QUEUED, deliveries.c.seq == row.seq, deliveries.c.lease_until <= now)
            claim = claim.values(lease_until=now + LEASE_SECONDS, attempts=deliveries.c.attempts + 1)
            attempts = connection.scalar(claim.returning(deliveries.c.attempts))
        return (row.channel, row.seq, attempts) if attempts else None


def mark_failed(connection: Connection, conversation_id: str, seq: int, reason: str) -> None:
    """For a reply that a service accepted, and then could not deliver."""
    key = {"conversation_id": conversation_id, "seq": seq}
    if not connection.execute(update(deliveries).filter_by(**key).values(status="failed", error=reason)).rowcount:
        connection.execute(insert(deliveries).values(status="failed", error=reason, **key))
