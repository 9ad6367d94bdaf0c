"""The open event streams: how many there may be, and when each looks at its conversation again."""

import asyncio
import logging
import resource
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import anyio
from sqlalchemy import bindparam, select
from sqlalchemy.exc import SQLAlchemyError

from bot.services import Services
from bot.web.admission import Places, overloaded
from dialogues.tables import conversations

MOST_STREAMS, MOST_OF_A_CONVERSATION = 10_000, 20
# In case a notification was lost.
RECHECK_SECONDS = 15
IDS_AT_ONCE = 500
# When every stream is woken at once, the rest of the server keeps its threads and connections.
LOOKS_AT_ONCE = 4
STANDINGS = select(*conversations.c["id", "version", "last_seq", "queued_at"]).where(
    conversations.c.id.in_(bindparam("ids", expanding=True))
)
Seen = TypeVar("Seen")
log = logging.getLogger(__name__)


class Streams:
    def __init__(self, services: Services) -> None:
        self._services = services
        # Streams must leave files for other requests, the database and the indexes.
        most = min(MOST_STREAMS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] * 3 // 4)
        self.places = Places(most, most // 2)
        self._alarms: dict[str, set[asyncio.Event]] = {}
        self._of_staff: set[asyncio.Event] = set()
        self._looking = anyio.CapacityLimiter(LOOKS_AT_ONCE)

    @property
    def open(self) -> int:
        return self.places.taken

    @contextmanager
    def following(self, conversation_id: str, address: str, is_staff: bool) -> Iterator[asyncio.Event]:
        """Takes a place for a stream. The event is set when its conversation may have changed."""
        is_crowded = len(self._alarms.get(conversation_id, ())) >= MOST_OF_A_CONVERSATION
        if self._services.stopping.is_set() or (is_crowded and not is_staff):
            raise overloaded()
        alarm, loop = asyncio.Event(), asyncio.get_running_loop()
        listening = self._services.events.listening(conversation_id, lambda: loop.call_soon_threadsafe(alarm.set))
        with self.places.one_for(address), listening:
            alarms = self._alarms.setdefault(conversation_id, set())
            alarms.add(alarm)
            if is_staff:
                self._of_staff.add(alarm)
            try:
                yield alarm
            finally:
                self._of_staff.discard(alarm)
                alarms.remove(alarm)
                if not alarms:
                    del self._alarms[conversation_id]

    async def look(self, read: Callable[..., Seen], *arguments: object) -> Seen:
        return await anyio.to_thread.run_sync(read, *arguments, limiter=self._looking)

    async def recheck(self) -> None:
        """Asks SQL about all conversations together, so that an idle stream costs next to nothing.

        Those in the queue look again anyway, as their wait changes. So do staff, whose access may have ended.
        """
        before: dict[str, Any] = {}
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            ids = list(self._alarms)
            try:
                now = await self.look(self._standings, ids)
            except SQLAlchemyError as error:
                log.warning("Could not recheck the event streams: %s", type(error).__name__)
                continue
            due = (each for each in ids if each not in now or now[each] != before.get(each) or now[each].queued_at)
            for alarm in self._of_staff.union(*(self._alarms.get(each, ()) for each in due)):
                alarm.set()
            before = now

    def _standings(self, ids: list[str]) -> dict[str, Any]:
        batches = (ids[at : at + IDS_AT_ONCE] for at in range(0, len(ids), IDS_AT_ONCE))
        with self._services.engine.connect() as connection:
            return {row.id: row for batch in batches for row in connection.execute(STANDINGS, {"ids": batch})}
