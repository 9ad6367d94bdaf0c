"""Erases conversations, with everything that was stored because of them."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from redis import RedisError
from sqlalchemy import ColumnElement, Connection, Engine, delete, exists, insert, or_, select, update
from sqlalchemy.exc import OperationalError

from bot.channels.tables import contacts, events, states
from bot.privacy.scrubbing import scrub
from bot.privacy.tables import erasures
from bot.rasa.senders import rasa_senders
from dialogues.events import Events
from dialogues.flows.tables import flow_calls
from dialogues.history import History
from dialogues.tables import conversations

# A turn that ran without its lock, as when Redis was away, has ended by then.
SETTLED_SECONDS = 120
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Eraser:
    engine: Engine
    history: History
    events: Events
    forget_empty_groups: Callable[[], None]

    def erase(self, conversation_ids: Sequence[str]) -> bool:
        """False if a copy is left in Redis or in SQLite's files, for `finish_due` to remove."""
        for conversation_id in conversation_ids:
            self.delete(conversation_id)
        try:
            return self.finish(time.time())
        except OperationalError as error:
            log.warning("An erasure will be finished later: %s", error)
            return False

    def delete(self, conversation_id: str, *only_if: ColumnElement[bool]) -> bool:
        """Waits for a turn in progress. Most tables follow the conversation's row through their foreign keys."""
        own = conversations.c.id == conversation_id, *only_if
        with self.history.lock(conversation_id), self.engine.begin() as connection:
            locked = update(conversations).where(*own).values(version=conversations.c.version + 1)
            if not connection.execute(locked).rowcount:
                return False
            _forget_contact(connection, conversation_id, keeps_pending=bool(only_if))
            for table in (flow_calls, rasa_senders):
                connection.execute(delete(table).filter_by(conversation_id=conversation_id))
            connection.execute(delete(conversations).filter_by(id=conversation_id))
            connection.execute(insert(erasures).values(conversation_id=conversation_id, erased_at=time.time()))
        self.events.publish(conversation_id)
        return True

    def finish_due(self) -> None:
        """Looks again at each erasure, for whatever a crash, an outage or a late turn has left."""
        settled = time.time() - SETTLED_SECONDS
        with self.engine.connect() as connection:
            if not connection.scalar(select(exists().where(erasures.c.erased_at <= settled))):
                return
        if self.finish(settled):
            with self.engine.begin() as connection:
                connection.execute(delete(erasures).where(erasures.c.erased_at <= settled))

    def finish(self, until: float) -> bool:
        """Removes the copies of conversations erased until then, and says whether none is left."""
        due = erasures.c.erased_at <= until
        theirs = select(erasures.c.conversation_id).where(due)
        with self.engine.begin() as connection:
            if connection.execute(delete(flow_calls).where(flow_calls.c.conversation_id.in_(theirs))).rowcount:
                connection.execute(update(erasures).where(due).values(scrubbed=False))
            erased = connection.scalars(theirs).all()
            is_scrubbed = not connection.scalar(select(exists().where(due, ~erasures.c.scrubbed)))
        self.forget_empty_groups()
        began = time.time()
        if not is_scrubbed and (is_scrubbed := scrub(self.engine)):
            with self.engine.begin() as connection:
                connection.execute(update(erasures).where(erasures.c.erased_at < began).values(scrubbed=True))
        try:
            for conversation_id in erased:
                self.history.forget(conversation_id)
        except RedisError as error:
            log.warning("An erasure will be finished when Redis is back: %s", error)
            return False
        return is_scrubbed


def _forget_contact(connection: Connection, conversation_id: str, keeps_pending: bool) -> None:
    for contact in connection.execute(select(contacts).filter_by(conversation_id=conversation_id)).all():
        # The keys stay, so that a service that repeats an old event cannot bring the message back.
        theirs = update(events).filter_by(line=contact.line).values(line="", event=None, pending=False)
        connection.execute(theirs.where(~events.c.pending) if keeps_pending else theirs)
        channel, _, sender = contact.customer.partition(":")
        names = {sender.lstrip("+"), contact.address}
        about_them = or_(*(states.c.error.icontains(name, autoescape=True) for name in names))
        connection.execute(update(states).filter_by(channel=channel).where(about_them).values(error=None))
