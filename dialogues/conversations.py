"""The durable transcript. Every write starts by updating the conversation's row, which orders writers."""

import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Connection, Engine, func, insert, select, update

from dialogues.errors import ConversationChanged, UnknownConversation
from dialogues.records import CONVERSATION_COLUMNS, SELECT_MESSAGES, Conversation, Message
from dialogues.states import Move, state_after
from dialogues.tables import conversations, deliveries, messages, transitions
from dialogues.tokens import hashed, new_token
from dialogues.utterance import Utterance

TURN_LEASE_SECONDS = 10
PENDING = messages.c.lease_until.is_not(None)


@dataclass(frozen=True)
class Outcome:
    """All that a turn changes."""

    memory: dict[str, Any]
    replies: Sequence[dict[str, Any]] = field(default_factory=list)
    move: Move | None = None


class Conversations:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def start(self, channel: str) -> tuple[str, str]:
        """Returns the new conversation's id, and the token that opens it."""
        conversation_id, token, now = uuid.uuid4().hex, new_token(), time.time()
        row = {"id": conversation_id, "token_hash": hashed(token), "channel": channel, "state": "bot"}
        with self._engine.begin() as connection:
            connection.execute(insert(conversations), {**row, "state_since": now, "created_at": now})
        return conversation_id, token

    def opens(self, conversation_id: str, token: str) -> bool:
        matches = (conversations.c.id == conversation_id, conversations.c.token_hash == hashed(token))
        with self._engine.connect() as connection:
            return connection.scalar(select(conversations.c.id).where(*matches)) is not None

    def get(self, conversation_id: str) -> Conversation:
        query = select(*CONVERSATION_COLUMNS).where(conversations.c.id == conversation_id)
        with self._engine.connect() as connection:
            return _found(connection.execute(query).first())

    def messages(self, conversation_id: str, after: int = 0) -> list[Message]:
        return self._messages(conversation_id, messages.c.seq > after)

    def next_pending(self, conversation_id: str) -> Message | None:
        return next(iter(self._messages(conversation_id, PENDING)), None)

    def recent(self, conversation_id: str, limit: int) -> list[Utterance]:
        """The latest finished turns, each reply after its own question even if they came in a burst."""
        order = func.coalesce(messages.c.reply_to, messages.c.seq).desc(), messages.c.seq.desc()
        query = SELECT_MESSAGES.where(messages.c.conversation_id == conversation_id, ~PENDING)
        with self._engine.connect() as connection:
            rows = connection.execute(query.order_by(*order).limit(limit)).all()
        return [Message(*row).utterance for row in reversed(rows)]

    def receive(self, conversation_id: str, text: str, client_id: str | None) -> int:
        """Stores a customer's message as pending, once for each `client_id`, and returns its number."""
        with self._engine.begin() as connection:
            conversation = _lock(connection, conversation_id, raise_version=False)
            if seq := _already_stored(connection, conversation_id, "customer", client_id):
                return seq
            if conversation.state == "resolved":
                _move(connection, _lock(connection, conversation_id), Move("reopen", "customer", "wrote again"))
            lease = time.time() + TURN_LEASE_SECONDS
            return _append(connection, conversation_id, "customer", text, client_id=client_id, lease_until=lease)

    def finish_turn(
        self, seen: Conversation, message: Message, outcome: Outcome, still_true: Callable[[Connection], bool]
    ) -> None:
        """Commits the whole turn, unless the conversation has moved on from `seen` or `still_true` fails."""
        with self._engine.begin() as connection:
            conversation = _lock(connection, seen.id, memory=outcome.memory)
            this = (messages.c.conversation_id == seen.id, messages.c.seq == message.seq, PENDING)
            was_pending = connection.execute(update(messages).where(*this).values(lease_until=None)).rowcount
            if not (was_pending and conversation.version == seen.version + 1 and still_true(connection)):
                raise ConversationChanged
            for reply in outcome.replies:
                _append(connection, seen.id, "bot", reply["text"], reply=reply, reply_to=message.seq)
            if outcome.move:
                _move(connection, conversation, outcome.move)

    def reply_as_agent(self, conversation_id: str, text: str, author: str, client_id: str | None = None) -> int:
        with self._engine.begin() as connection:
            conversation = _lock(connection, conversation_id)
            if seq := _already_stored(connection, conversation_id, "agent", client_id):
                return seq
            if conversation.state != "agent":
                _move(connection, conversation, Move("take_over", author, "replied"))
            return _append(connection, conversation_id, "agent", text, author=author, client_id=client_id)

    def move(self, conversation_id: str, move: Move) -> None:
        with self._engine.begin() as connection:
            _move(connection, _lock(connection, conversation_id), move)

    def overdue(self) -> list[str]:
        """Conversations with a message that nobody answered in time. Each gets a new lease."""
        now = time.time()
        late = messages.c.lease_until < now
        renew = (
            update(messages).where(late).values(lease_until=now + TURN_LEASE_SECONDS, attempts=messages.c.attempts + 1)
        )
        with self._engine.begin() as connection:
            if connection.scalar(select(messages.c.seq).where(late).limit(1)) is None:
                return []
            return list(set(connection.scalars(renew.returning(messages.c.conversation_id))))

    def _messages(self, conversation_id: str, condition: ColumnElement[bool]) -> list[Message]:
        query = SELECT_MESSAGES.where(messages.c.conversation_id == conversation_id, condition)
        with self._engine.connect() as connection:
            return [Message(*row) for row in connection.execute(query.order_by(messages.c.seq))]


def _found(row: Sequence[Any] | None) -> Conversation:
    if row is None:
        raise UnknownConversation("No conversation has that id.")
    return Conversation(*row)


def _lock(connection: Connection, conversation_id: str, raise_version: bool = True, **values: Any) -> Conversation:
    change = update(conversations).where(conversations.c.id == conversation_id)
    change = change.values(version=conversations.c.version + int(raise_version), **values)
    return _found(connection.execute(change.returning(*CONVERSATION_COLUMNS)).first())


def _already_stored(connection: Connection, conversation_id: str, role: str, client_id: str | None) -> int | None:
    same = select(messages.c.seq).filter_by(conversation_id=conversation_id, role=role, client_id=client_id)
    return None if client_id is None else connection.scalar(same)


def _append(connection: Connection, conversation_id: str, role: str, text: str, **values: Any) -> int:
    count = update(conversations).where(conversations.c.id == conversation_id)
    count = count.values(last_seq=conversations.c.last_seq + 1).returning(conversations.c.last_seq)
    seq: int = connection.execute(count).scalar_one()
    key = {"conversation_id": conversation_id, "seq": seq}
    connection.execute(insert(messages), {**key, "role": role, "text": text, "created_at": time.time(), **values})
    if role != "customer":
        connection.execute(insert(deliveries), key)
    return seq


def _move(connection: Connection, conversation: Conversation, move: Move) -> None:
    state, now = state_after(conversation.state, move.event), time.time()
    connection.execute(
        update(conversations).where(conversations.c.id == conversation.id).values(state=state, state_since=now)
    )
    record = {"conversation_id": conversation.id, "state": state, "actor": move.actor, "reason": move.reason}
    connection.execute(insert(transitions), {**record, "created_at": now})
