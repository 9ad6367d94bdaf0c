"""The durable transcript. Every write starts by updating the conversation's row, which orders writers."""

import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Engine, Executable, bindparam, delete, exists, func, insert, select, update

from dialogues.attachments import Upload, store_uploads
from dialogues.cards import without_cards
from dialogues.errors import ConversationChanged, CustomerBlocked, InvalidTransition
from dialogues.records import CONVERSATION_COLUMNS, SELECT_MESSAGES, Conversation, Message
from dialogues.states import REVIEW, Move
from dialogues.tables import conversations, drafts, messages
from dialogues.tokens import hashed, new_token
from dialogues.utterance import Utterance
from dialogues.writing import append, apply, found, lock, note_answered

TURN_LEASE_SECONDS = 10
PENDING = messages.c.lease_until.is_not(None)
# Every turn runs these, and building a statement costs more than running it.
_GET = select(*CONVERSATION_COLUMNS).where(conversations.c.id == bindparam("which"))
_OPENS = _GET.with_only_columns(conversations.c.id).where(conversations.c.token_hash == bindparam("hash"))
_OWN = messages.c.conversation_id == bindparam("which")
_LATER = SELECT_MESSAGES.where(_OWN, messages.c.seq > bindparam("after")).order_by(messages.c.seq)
_PENDING = SELECT_MESSAGES.where(_OWN, PENDING).order_by(messages.c.seq)
_SAME = select(messages.c.seq).where(_OWN).filter_by(role=bindparam("role"), client_id=bindparam("client_id"))
_DONE = update(messages).where(_OWN, messages.c.seq == bindparam("number"), PENDING).values(lease_until=None)


@dataclass(frozen=True)
class Outcome:
    """All that a turn changes."""

    memory: dict[str, Any]
    replies: Sequence[dict[str, Any]] = field(default_factory=list)
    move: Move | None = None
    draft: dict[str, Any] | None = None
    """The `replies` and changes to `memory` that wait for a person's approval."""


class Conversations:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def start(
        self,
        channel: str,
        customer: str | None = None,
        identity: Mapping[str, str] | None = None,
        name: str | None = None,
        email: str | None = None,
    ) -> tuple[str, str]:
        """Returns the new conversation's id, and the token that opens it. A blocked customer stays blocked."""
        conversation_id, token, now = uuid.uuid4().hex, new_token(), time.time()
        row = {"id": conversation_id, "token_hash": hashed(token), "channel": channel, "state": "bot"}
        identity, customer = dict(identity or {}), customer or conversation_id
        name = name and without_cards(name)
        who = {"identity": identity, "name": identity.get("name") or name, "email": identity.get("email") or email}
        blocked = exists().where(conversations.c.customer == customer, conversations.c.blocked)
        with self._engine.begin() as connection:
            connection.execute(
                insert(conversations).values(customer=customer, blocked=blocked),
                {**row, **who, "state_since": now, "created_at": now},
            )
        return conversation_id, token

    def opens(self, conversation_id: str, token: str) -> bool:
        with self._engine.connect() as connection:
            return connection.scalar(_OPENS, {"which": conversation_id, "hash": hashed(token)}) is not None

    def get(self, conversation_id: str) -> Conversation:
        with self._engine.connect() as connection:
            return found(connection.execute(_GET, {"which": conversation_id}).first())

    def messages(self, conversation_id: str, after: int = 0) -> list[Message]:
        return self._messages(_LATER, which=conversation_id, after=after)

    def next_pending(self, conversation_id: str) -> Message | None:
        return next(iter(self._messages(_PENDING, which=conversation_id)), None)

    def recent(self, conversation_id: str, limit: int, before: int | None = None) -> list[Utterance]:
        """The latest finished turns, each reply after its own question even if they came in a burst."""
        order = func.coalesce(messages.c.reply_to, messages.c.seq).desc(), messages.c.seq.desc()
        query = SELECT_MESSAGES.where(messages.c.conversation_id == conversation_id, ~PENDING)
        if before:
            query = query.where(func.coalesce(messages.c.reply_to, messages.c.seq) < before)
        with self._engine.connect() as connection:
            rows = connection.execute(query.order_by(*order).limit(limit)).all()
        return [Message(*row).utterance for row in reversed(rows)]

    def receive(self, conversation_id: str, text: str, client_id: str | None, uploads: Sequence[Upload] = ()) -> int:
        """Stores a customer's message as pending, once for each `client_id`, and returns its number."""
        with self._engine.begin() as connection:
            conversation = lock(connection, conversation_id, raise_version=False)
            if conversation.blocked:
                raise CustomerBlocked("This conversation has been closed, and takes no more messages.")
            if seq := _already_stored(connection, conversation_id, "customer", client_id):
                return seq
            if conversation.state == "resolved":
                apply(connection, conversation_id, Move("reopen", "customer", "wrote again"))
            if conversation.state == "agent":
                first_owed = conversations.c.id == conversation_id, conversations.c.unanswered_since.is_(None)
                connection.execute(update(conversations).where(*first_owed).values(unanswered_since=time.time()))
            pending = {"client_id": client_id, "lease_until": time.time() + TURN_LEASE_SECONDS}
            attached = store_uploads(connection, conversation_id, uploads)
            return append(connection, conversation_id, "customer", text, attachments=attached or None, **pending)

    def finish_turn(
        self, seen: Conversation, message: Message, outcome: Outcome, still_true: Callable[[Connection], bool]
    ) -> None:
        """Commits the whole turn, unless the conversation has moved on from `seen` or `still_true` fails."""
        with self._engine.begin() as connection:
            conversation = lock(connection, seen.id, memory=outcome.memory)
            was_pending = connection.execute(_DONE, {"which": seen.id, "number": message.seq}).rowcount
            if not (was_pending and conversation.version == seen.version + 1 and still_true(connection)):
                raise ConversationChanged
            for reply in outcome.replies:
                append(connection, seen.id, "bot", reply["text"], reply=reply, reply_to=message.seq)
            if outcome.draft:
                connection.execute(insert(drafts), {"conversation_id": seen.id, "seq": message.seq, **outcome.draft})
            if outcome.move:
                apply(connection, seen.id, outcome.move, raise_version=False)
            elif conversation.reason_kind == REVIEW and not (outcome.draft or outcome.replies):
                # No draft answers this message, so approving the others must not hand the conversation back.
                lock(connection, seen.id, raise_version=False, reason=None, reason_kind=None)

    def approve(
        self, seen: Conversation, seq: int, outcome: Outcome, author: str, still_true: Callable[[Connection], bool]
    ) -> None:
        """Sends what came of the draft for message `seq`, on the same conditions as a turn."""
        own = drafts.c.conversation_id == seen.id
        with self._engine.begin() as connection:
            conversation = lock(connection, seen.id, memory=outcome.memory)
            was_there = connection.execute(delete(drafts).where(own, drafts.c.seq == seq)).rowcount
            if not (was_there and conversation.version == seen.version + 1 and still_true(connection)):
                raise ConversationChanged("The draft is out of date. Read the conversation again, and reply yourself.")
            for reply in outcome.replies:
                append(connection, seen.id, "bot", reply["text"], reply=reply, reply_to=seq, author=author)
            note_answered(connection, conversation)
            if outcome.move:
                if conversation.state != "agent":
                    apply(connection, seen.id, outcome.move)
            elif conversation.reason_kind == REVIEW and not connection.scalar(select(exists().where(own))):
                apply(connection, seen.id, Move("hand_back", author, "approved the draft", REVIEW))

    def reply_as_agent(
        self, conversation_id: str, text: str, author: str, client_id: str | None = None, may_take: bool = True
    ) -> int:
        """`may_take` allows it in a conversation that another agent has, which then becomes the author's."""
        with self._engine.begin() as connection:
            conversation = lock(connection, conversation_id)
            if seq := _already_stored(connection, conversation_id, "agent", client_id):
                return seq
            if conversation.state != "agent":
                apply(connection, conversation_id, Move("take_over", author, "replied"))
            elif conversation.assignee != author:
                if not may_take:
                    raise InvalidTransition(f"{conversation.assignee} has this conversation. Assign it to you first.")
                apply(connection, conversation_id, Move("transfer", author, "replied", to=author))
            lock(connection, conversation_id, queued_at=None, unanswered_since=None)
            connection.execute(delete(drafts).where(drafts.c.conversation_id == conversation_id))
            note_answered(connection, conversation)
            return append(connection, conversation_id, "agent", text, author=author, client_id=client_id)

    def move(self, conversation_id: str, move: Move) -> None:
        with self._engine.begin() as connection:
            apply(connection, conversation_id, move)

    def _messages(self, query: Executable, **given: object) -> list[Message]:
        with self._engine.connect() as connection:
            return [Message(*row) for row in connection.execute(query, given)]


def _already_stored(connection: Connection, conversation_id: str, role: str, client_id: str | None) -> int | None:
    given = {"which": conversation_id, "role": role, "client_id": client_id}
    return None if client_id is None else connection.scalar(_SAME, given)
