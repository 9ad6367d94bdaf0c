"""What the processes share about a channel: its last error, who polls it, and how far."""

import time
from typing import Any, NamedTuple

from sqlalchemy import Engine, select, update

from bot.channels.base import Cursor
from bot.channels.tables import insert_new, states
from bot.operations.alerts import Alerts

# Anyone can cause a refused signature, so repeats of one error must not each cost a write.
SAME_ERROR_SECONDS = 10


class LastError(NamedTuple):
    text: str
    at: float


class ChannelState:
    def __init__(self, engine: Engine, channel: str) -> None:
        self._engine, self._own = engine, states.c.channel == channel
        self._noted, self.alerts = LastError("", 0), Alerts(engine)
        with engine.begin() as connection:
            connection.execute(insert_new(engine, states), {"channel": channel})

    def note_error(self, text: str) -> None:
        now = time.time()
        if text != self._noted.text or now > self._noted.at + SAME_ERROR_SECONDS:
            self._noted = LastError(text, now)
            self._update(error=text, error_at=now)

    def last_error(self) -> LastError | None:
        with self._engine.connect() as connection:
            text, at = connection.execute(select(states.c.error, states.c.error_at).where(self._own)).one()
        return LastError(text, at) if text else None

    def hold(self, holder: str, seconds: float) -> bool:
        """Takes, renews or, with no seconds, gives up the right to poll."""
        free = (states.c.holder == holder) | (states.c.lease_until < time.time())
        return self._update(free, holder=holder, lease_until=time.time() + seconds)

    def cursor(self) -> Cursor:
        with self._engine.connect() as connection:
            return dict(connection.execute(select(states.c.cursor).where(self._own)).scalar_one())

    def move_cursor(self, holder: str, cursor: Cursor) -> None:
        self._update(states.c.holder == holder, cursor=cursor)

    def _update(self, *conditions: Any, **values: object) -> bool:
        with self._engine.begin() as connection:
            return bool(connection.execute(update(states).where(self._own, *conditions).values(values)).rowcount)
