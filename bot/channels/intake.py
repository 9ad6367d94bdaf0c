"""Stores a channel's events once, and later turns them into conversations' messages, in order for each sender."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Engine, Row, delete, select, update

from bot.channels.base import Bounce, Channel, Event, File, Incoming
from bot.channels.state import ChannelState
from bot.channels.tables import contacts, events, insert_new, sends
from bot.channels.turnstile import Turnstile
from bot.channels.wording import label_pressed, label_typed
from dialogues.attachments import LARGEST_ATTACHMENT, MEGABYTE, Upload
from dialogues.cards import without_cards
from dialogues.conversations import Conversations
from dialogues.errors import CustomerBlocked, InvalidTransition, NotAccepted, UnknownConversation
from dialogues.outbox import NotSent, mark_failed
from dialogues.records import Message
from dialogues.states import Move
from dialogues.tables import conversations
from dialogues.tokens import hashed
from dialogues.writing import masked_answer

LONGEST_TEXT = 8_000
MOST_FILES = 10
# WhatsApp repeats an event for up to seven days.
KEPT_SECONDS = 8 * 24 * 3600
# How long a failing download is tried again, or a bounce waits for the record of the send that it overtook.
PATIENCE_SECONDS = 30
# The sweep leaves newer events to the job that was queued with them.
FRESH_SECONDS = 3
RECENT_MESSAGES = 200
STORED: TypeAdapter[Event] = TypeAdapter(Event)


class _Later(Exception):
    """The event stays pending, and the sweep comes back to it."""


@dataclass(frozen=True)
class Intake:
    """Handling an event twice changes nothing, so it needs no lease."""

    engine: Engine
    channel: Channel[Any]
    state: ChannelState
    conversations: Conversations
    changed: Callable[[str], None]
    turnstile: Turnstile

    def store(self, arrived: Iterable[Event]) -> set[str]:
        """Returns the lines that have work."""
        rows = [self._row(event) for event in arrived if _says_something(event)]
        if rows:
            with self.turnstile.urgent, self.engine.begin() as connection:
                connection.execute(insert_new(self.engine, events), rows)
        return {row["line"] for row in rows}

    def unfinished(self) -> list[str]:
        left = (
            events.c.pending,
            events.c.channel == self.channel.name,
            events.c.created_at < time.time() - FRESH_SECONDS,
        )
        with self.engine.connect() as connection:
            return list(connection.scalars(select(events.c.line).where(*left).distinct()))

    def handle(self, line: str) -> None:
        while row := self._oldest(line):
            event, is_patient = STORED.validate_json(row.event), time.time() < row.created_at + PATIENCE_SECONDS
            try:
                if isinstance(event, Bounce):
                    self._note_bounce(event, is_patient)
                else:
                    self._receive(event, row, is_patient)
            except _Later:
                return
            except UnknownConversation:  # Erased meanwhile. If the event is still pending, it starts a new one.
                continue
            with self.turnstile.unhurried(), self.engine.begin() as connection:
                connection.execute(update(events).filter_by(id=row.id).values(pending=False, event=None))

    def forget_old(self) -> None:
        old = ~events.c.pending, events.c.created_at < time.time() - KEPT_SECONDS
        with self.engine.begin() as connection:
            if connection.scalar(select(events.c.id).where(*old).limit(1)):
                connection.execute(delete(events).where(*old))

    def _row(self, event: Event) -> dict[str, Any]:
        about, key = (event.address, event.id) if isinstance(event, Incoming) else (event.id, event.report)
        line = hashed(f"{self.channel.name} {about}")
        row = {"key": hashed(f"{line} {key}"), "channel": self.channel.name, "line": line}
        return row | {"event": self._without_cards(event, line).model_dump_json(), "created_at": time.time()}

    def _without_cards(self, event: Event, line: str) -> Event:
        if isinstance(event, Bounce):
            return event.model_copy(update={"reason": without_cards(event.reason)})
        if (text := without_cards(event.text)) != event.text:
            with self.engine.connect() as connection:
                known = connection.scalar(select(contacts.c.conversation_id).filter_by(line=line))
                text = masked_answer(connection, known, event.text)
        files = [file.model_copy(update={"name": without_cards(file.name)}) for file in event.files]
        thread = {key: without_cards(value) if key == "subject" else value for key, value in event.thread.items()}
        name = without_cards(event.name)
        return event.model_copy(update={"text": text, "name": name, "files": files, "thread": thread})

    def _oldest(self, line: str) -> Row[Any] | None:
        query = select(events).where(events.c.pending, events.c.line == line).order_by(events.c.id).limit(1)
        with self.engine.connect() as connection:
            return connection.execute(query).first()

    def _receive(self, message: Incoming, row: Row[Any], is_patient: bool) -> None:
        with self.turnstile.unhurried():
            conversation_id = self._conversation_for(message, row.line, row.id)
        conversation = self.conversations.get(conversation_id)
        if conversation.blocked:
            return
        text = message.text.strip()
        if message.pressed or len(text) <= 3:
            recent = self.conversations.messages(conversation_id, conversation.last_seq - RECENT_MESSAGES)
            text = self._chosen(message, [each for each in recent if each.created_at < row.created_at]) or text
        uploads = [self._fetched(file, is_patient) for file in message.files[:MOST_FILES]]
        if message.files[MOST_FILES:]:
            uploads.append(_missing("further files", f"Only {MOST_FILES} files of a message are kept."))
        if len(text) > LONGEST_TEXT:
            text, uploads = text[: LONGEST_TEXT - 1] + "…", [*uploads, Upload("whole message.txt", text.encode())]
        if text or uploads:
            with self.turnstile.unhurried(), suppress(CustomerBlocked):
                self._store_message(conversation_id, text, row.key, uploads)
            self.changed(conversation_id)
        with suppress(NotSent):
            self.channel.taken(message)

    def _chosen(self, message: Incoming, earlier: list[Message]) -> str | None:
        if message.pressed:
            return label_pressed(message.pressed, earlier)
        return label_typed(message.text, earlier, self.channel)

    def _store_message(self, conversation_id: str, text: str, key: str, uploads: list[Upload]) -> None:
        try:
            self.conversations.receive(conversation_id, text, key, uploads)
        except NotAccepted as error:
            with suppress(InvalidTransition):
                self.conversations.move(conversation_id, Move("hand_off", "channel", "a file was not kept", "trouble"))
            self.conversations.receive(conversation_id, f"{text}\n\n[A file was not kept. {error}]".strip(), key)

    def _fetched(self, file: File, is_patient: bool) -> Upload:
        try:
            content = file.content or self.channel.download(file.reference)
        except NotSent as error:
            if is_patient and error.attempts > 1:
                raise _Later from None
            self.state.note_error(f"A file could not be fetched. {error}")
            return _missing(file.name, str(error))
        if len(content) > LARGEST_ATTACHMENT:
            return _missing(file.name, f"It is larger than {LARGEST_ATTACHMENT // MEGABYTE} MB.")
        return Upload(file.name, content)

    def _conversation_for(self, message: Incoming, line: str, event_id: int) -> str:
        known = select(contacts.c.conversation_id).filter_by(line=line)
        with self.engine.begin() as connection:
            if message.thread:
                connection.execute(update(contacts).filter_by(line=line).values(thread=message.thread))
            if found := connection.scalar(known):
                return str(found)
        customer = f"{self.channel.name}:{message.sender or message.address}"[:255]
        started, _ = self.conversations.start(self.channel.name, customer, None, message.name[:100], message.email)
        contact = {"line": line, "address": message.address, "customer": customer, "thread": message.thread}
        with self.engine.begin() as connection:
            # An event that was erased since it was read must not bring its customer back.
            if connection.scalar(select(events.c.pending).filter_by(id=event_id)):
                connection.execute(insert_new(self.engine, contacts), contact | {"conversation_id": started})
            if (found := connection.scalar(known)) != started:  # Or another process was first.
                connection.execute(delete(conversations).filter_by(id=started))
        if found is None:
            raise UnknownConversation
        return str(found)

    def _note_bounce(self, bounce: Bounce, is_patient: bool) -> None:
        # Without its record, the part counts as unsent, so a retry sends it and no other.
        forget = delete(sends).filter_by(service_id=bounce.id).returning(sends.c.conversation_id, sends.c.seq)
        reason = self.channel.settings.redacted(bounce.reason)
        with self.engine.begin() as connection:
            if sent := connection.execute(forget).first():
                mark_failed(connection, sent.conversation_id, sent.seq, reason)
        if sent:
            self.state.note_error(reason)
            self.changed(sent.conversation_id)
        elif is_patient:
            raise _Later


def _says_something(event: Event) -> bool:
    if isinstance(event, Bounce):
        return bool(event.id)
    return bool(event.id and event.address and (event.text.strip() or event.pressed or event.files))


def _missing(name: str, reason: str) -> Upload:
    """The agent still learns that there was a file, and why it is not here."""
    return Upload(f"{name} (not received).txt", f"The customer sent {name}, which was not received. {reason}".encode())
