"""The work that waits, read from SQL, which holds it whatever becomes of the queues."""

import time
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Engine, Select, func, select

from bot.channels.tables import events
from dialogues.tables import deliveries, errands, messages
from knowledge_base.catalogue.tables import feeds
from knowledge_base.library import UNFINISHED
from knowledge_base.site_tables import sites
from knowledge_base.tables import versions


class Waiting(NamedTuple):
    rows: int
    seconds: float
    """How long the oldest has waited."""


def backlog(engine: Engine) -> dict[str, Waiting]:
    now = time.time()
    its_reply = (messages.c.conversation_id == deliveries.c.conversation_id) & (messages.c.seq == deliveries.c.seq)
    queries = {
        "turns": _waiting(messages.c.created_at, messages.c.lease_until >= 0),
        "channel_events": _waiting(events.c.created_at, events.c.pending),
        "deliveries": _waiting(messages.c.created_at, deliveries.c.status == "queued").select_from(
            deliveries.join(messages, its_reply)
        ),
        "errands": _waiting(errands.c.lease_until, errands.c.lease_until < now),
        "documents": _waiting(versions.c.created_at, versions.c.status.in_(UNFINISHED)),
        "sites": _waiting(sites.c.due_at, sites.c.due_at < now, sites.c.lease_until < now),
        "feeds": _waiting(feeds.c.due_at, feeds.c.due_at < now, feeds.c.lease_until < now),
    }
    with engine.connect() as connection:
        found = {work: connection.execute(query).one() for work, query in queries.items()}
    return {work: Waiting(rows, max(0, now - (since or now))) for work, (rows, since) in found.items()}


def _waiting(since: ColumnElement[Any], *conditions: ColumnElement[bool]) -> Select[int, Any]:
    # What is wanted at once is due at 0, which says nothing of how long it has waited.
    return select(func.count(), func.min(func.nullif(since, 0))).where(*conditions)
