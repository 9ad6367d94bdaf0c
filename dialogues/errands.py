"""The rows of work behind e-mails and alerts."""

import time
from typing import Any

from sqlalchemy import Engine, Row, delete, exists, select, update

from dialogues.outages import record
from dialogues.tables import conversations, errands

LEASE_SECONDS = 180
FIRST_PAUSE_SECONDS, MOST_ATTEMPTS = 15, 12


class Errands:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def due(self) -> list[str]:
        query = select(errands.c.id).where(errands.c.lease_until < time.time()).order_by(errands.c.lease_until)
        with self._engine.connect() as connection:
            return list(connection.scalars(query.limit(500)))

    def claim(self, errand_id: str) -> Row[Any] | None:
        """None if it is not due, or another of its kind is under way for the conversation and may cover it."""
        now, other = time.time(), errands.alias()
        alike = other.c.conversation_id == errands.c.conversation_id, other.c.kind == errands.c.kind
        under_way = exists().where(*alike, other.c.attempts > 0, other.c.lease_until > now)
        claim = update(errands).where(errands.c.id == errand_id, errands.c.lease_until < now, ~under_way)
        claim = claim.values(lease_until=now + LEASE_SECONDS, attempts=errands.c.attempts + 1, error=None)
        owner = select(errands.c.conversation_id).where(errands.c.id == errand_id).scalar_subquery()
        with self._engine.begin() as connection:
            connection.execute(select(conversations.c.id).where(conversations.c.id == owner).with_for_update())
            return connection.execute(claim.returning(errands)).first()

    def finish(self, errand: Row[Any]) -> None:
        given_up = errands.c.conversation_id == errand.conversation_id, errands.c.kind == errand.kind
        done = delete(errands).where(errands.c.id == errand.id)
        record(self._engine, done, delete(errands).where(*given_up, errands.c.lease_until.is_(None)))

    def fail(self, errand: Row[Any], error: str, is_final: bool) -> None:
        again = time.time() + FIRST_PAUSE_SECONDS * 2 ** (errand.attempts - 1)
        values = {"error": error, "lease_until": None if is_final or errand.attempts >= MOST_ATTEMPTS else again}
        with self._engine.begin() as connection:
            connection.execute(update(errands).where(errands.c.id == errand.id).values(values))

    def failing(self, conversation_id: str | None = None) -> list[Row[Any]]:
        query = select(errands).where(errands.c.error.is_not(None)).limit(10)
        with self._engine.connect() as connection:
            return list(
                connection.execute(query.filter_by(conversation_id=conversation_id) if conversation_id else query)
            )

    def retry(self) -> None:
        """Makes all that have failed due now, as after a setting was corrected."""
        failed = update(errands).where(errands.c.error.is_not(None))
        with self._engine.begin() as connection:
            connection.execute(failed.values(error=None, attempts=0, lease_until=time.time()))
