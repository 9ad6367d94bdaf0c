"""Which agents are there. One counts as available while a console page is open, unless they have said "away"."""

import time

from sqlalchemy import Engine, select

from bot.database import upsert_into
from bot.desk.tables import presence

# A tab in the background may call only once a minute.
GONE_SECONDS, WRITE_SECONDS = 150, 30


class Presence:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def seen(self, agent: str) -> bool:
        """Returns whether they are available."""
        with self._engine.connect() as connection:
            row = connection.execute(select(presence).filter_by(agent=agent)).first()
        if row is None or row.seen_at < time.time() - WRITE_SECONDS:
            self._write(agent)
        return row is None or bool(row.available)

    def set(self, agent: str, available: bool) -> None:
        self._write(agent, available=available)

    def available(self) -> list[str]:
        there = presence.c.available, presence.c.seen_at > time.time() - GONE_SECONDS
        with self._engine.connect() as connection:
            return list(connection.scalars(select(presence.c.agent).where(*there)))

    def _write(self, agent: str, **chosen: bool) -> None:
        values = {"seen_at": time.time(), **chosen}
        insert = upsert_into(self._engine, presence)
        insert = insert.values({"agent": agent, "available": True, **values})
        with self._engine.begin() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["agent"], set_=values))
