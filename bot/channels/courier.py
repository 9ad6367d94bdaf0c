"""Sends one stored reply to a service, a part at a time, at a pace that the service allows."""

import threading
import time
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import SQLAlchemyError

from bot.channels.base import Channel, Outgoing
from bot.channels.state import ChannelState
from bot.channels.tables import contacts, insert_new, sends
from bot.channels.wording import parts_of
from dialogues.outages import record
from dialogues.outbox import CustomerUnreachable, NotSent
from dialogues.records import SELECT_MESSAGES, Message
from dialogues.tables import messages
from knowledge_base.library import all_live
from knowledge_base.search.blocks import Blocks


class Courier:
    def __init__(self, engine: Engine, channel: Channel[Any], state: ChannelState) -> None:
        self._engine, self._channel, self._state = engine, channel, state
        self._guard, self._next_slot = threading.Lock(), 0.0

    def send(self, conversation_id: str, seq: int) -> float | None:
        """As the outbox's `Sender`. A part that was accepted is never sent again."""
        key, own = {"conversation_id": conversation_id, "seq": seq}, sends.c.conversation_id == conversation_id
        with self._engine.connect() as connection:
            contact = connection.execute(select(contacts).filter_by(conversation_id=conversation_id)).one()
            message = Message(*connection.execute(SELECT_MESSAGES.filter_by(**key)).one())
            done = set(connection.scalars(select(sends.c.part).filter_by(**key)))
            last_sent = connection.scalar(select(func.max(sends.c.sent_at)).where(own)) or 0
            if (wait := last_sent + self._channel.seconds_between - time.time()) > 0:
                return wait
            self._check(connection, message, contact.customer)
        if any(Blocks(self._engine).forbid(source["title"], source["quote"]) for source in _cited(message)):
            raise NotSent("It quotes a passage that has since been blocked.", attempts=1)
        left = [each for each in enumerate(parts_of(message, self._channel)) if each[0] not in done]
        if not left:
            return None
        part, (text, buttons) = left[0]
        by_person, part_key = message.author is not None, f"{conversation_id}.{seq}.{part}"
        service_id = self._paced(Outgoing(contact.address, text, buttons, by_person, contact.thread, part_key))
        sent = {"part": part, "service_id": service_id, "sent_at": time.time()}
        record(self._engine, insert_new(self._engine, sends).values(key | sent))
        with suppress(SQLAlchemyError):  # The part has gone, so this must not count as a failed send.
            self._state.alerts.clear("sending", self._channel.name)
        return self._channel.seconds_between if left[1:] else None

    def _check(self, connection: Connection, message: Message, customer: str) -> None:
        if not all_live(connection, [source["version"] for source in _cited(message)]):
            raise NotSent("It cites a document that has since been deleted or replaced.", attempts=1)
        if (most := self._channel.most_per_hour) and message.author is None:
            same = (messages.c.conversation_id == sends.c.conversation_id) & (messages.c.seq == sends.c.seq)
            theirs = sends.join(contacts, contacts.c.conversation_id == sends.c.conversation_id).join(messages, same)
            lately = contacts.c.customer == customer, sends.c.sent_at > time.time() - 3600, messages.c.author.is_(None)
            if connection.execute(select(func.count()).select_from(theirs).where(*lately)).scalar_one() >= most:
                raise NotSent(f"The bot has written here {most} times in an hour. A machine may be answering.", 1)

    def _paced(self, message: Outgoing) -> str | None:
        with self._guard:
            slot = max(time.monotonic(), self._next_slot)
            self._next_slot = slot + 1 / self._channel.most_per_second
        time.sleep(max(0, slot - time.monotonic()))
        try:
            return self._channel.send(message)
        except NotSent as error:
            self._state.note_error(str(error))
            if not isinstance(error, CustomerUnreachable):
                self._state.alerts.fail("sending", self._channel.name, self._channel.title)
            raise


def _cited(message: Message) -> list[dict[str, Any]]:
    """The sources that are documents."""
    return [source for source in (message.reply or {}).get("sources", ()) if source.get("version")]
