"""The steps that every write to a conversation is made of. Each runs in its caller's transaction."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, func, insert, select, update

from dialogues.cards import is_number_asked_for, without_cards
from dialogues.errors import InvalidTransition, UnknownConversation
from dialogues.records import CONVERSATION_COLUMNS, Conversation
from dialogues.states import TRANSITIONS, URGENT, Move
from dialogues.tables import conversations, deliveries, drafts, errands, messages, transitions

ALERT_MAIL, ALERT_WEBHOOK, FOLLOW_UP = "alert_mail", "alert_webhook", "follow_up"
# Long enough for a customer who is still there to see the reply, and for an agent to add to it.
FOLLOW_UP_SECONDS = 120
# In place of a failed delivery's lease, once the conversation has been resolved with that failure on show.
DISMISSED = -1
# Every turn runs these, and building a statement costs more than running it.
_CHANGE = update(conversations).where(conversations.c.id == bindparam("which"))
_LOCK = _CHANGE.values(version=conversations.c.version + bindparam("raised")).returning(*CONVERSATION_COLUMNS)
_COUNT = _CHANGE.values(last_seq=conversations.c.last_seq + 1).returning(conversations.c.last_seq)
_NEW_MESSAGE, _NEW_DELIVERY = insert(messages), insert(deliveries)


def found(row: Sequence[Any] | None) -> Conversation:
    if row is None:
        raise UnknownConversation("No conversation has that id.")
    return Conversation(*row)


def lock(connection: Connection, conversation_id: str, raise_version: bool = True, **values: Any) -> Conversation:
    given = {"which": conversation_id, "raised": int(raise_version), "to_learn_at": time.time(), **values}
    return found(connection.execute(_LOCK, given).first())


def masked_answer(connection: Connection, conversation_id: str | None, text: str) -> str:
    """A customer's words without cards. An order number that was just asked for can look like one, and is kept."""
    if (masked := without_cards(text)) == text:
        return text
    latest = select(*messages.c["role", "text"]).filter_by(conversation_id=conversation_id)
    last = connection.execute(latest.order_by(messages.c.seq.desc()).limit(1)).first()
    return text if last and last.role != "customer" and is_number_asked_for(text, last.text) else masked


def append(connection: Connection, conversation_id: str, role: str, text: str, **values: Any) -> int:
    if role == "customer":
        text = masked_answer(connection, conversation_id, text)
    elif role != "bot":  # The bot's words are the shop's own, or come from messages that are already masked.
        text = without_cards(text)
    seq: int = connection.execute(_COUNT, {"which": conversation_id}).scalar_one()
    key = {"conversation_id": conversation_id, "seq": seq}
    connection.execute(_NEW_MESSAGE, {**key, "role": role, "text": text, "created_at": time.time(), **values})
    if role != "customer":
        connection.execute(_NEW_DELIVERY, key)
    return seq


def apply(
    connection: Connection, conversation_id: str, move: Move, *only_if: ColumnElement[bool], raise_version: bool = True
) -> None:
    """One conditional update, so that of two who make the same move at once, one is refused."""
    (allowed, state), now = TRANSITIONS[move.event], time.time()
    own = conversations.c.id == conversation_id
    change = update(conversations).where(own, conversations.c.state.in_(allowed), *only_if)
    values = {"state": state, "state_since": now, "version": conversations.c.version + int(raise_version)}
    if not connection.execute(change.values(**values, **_effects(move, now), to_learn_at=now)).rowcount:
        raise _refusal(found(connection.execute(select(*CONVERSATION_COLUMNS).where(own)).first()), move)
    reason = f"to {move.to}" if move.to else move.reason
    record = {"state": state, "event": move.event, "actor": move.actor, "reason": reason, "kind": move.kind}
    connection.execute(insert(transitions), {**record, "conversation_id": conversation_id, "created_at": now})
    if state == "waiting":
        for kind in (ALERT_MAIL, ALERT_WEBHOOK):
            add_errand(connection, conversation_id, kind, now)
    elif move.event in ("hand_back", "resolve"):
        connection.execute(delete(drafts).where(drafts.c.conversation_id == conversation_id))
    if move.event == "resolve":
        failed = update(deliveries).filter_by(conversation_id=conversation_id, status="failed")
        connection.execute(failed.values(lease_until=DISMISSED))


def note_answered(connection: Connection, conversation: Conversation) -> None:
    """A person has replied: the handoff has its response time, and a customer who has gone gets an e-mail."""
    now = time.time()
    handoffs = transitions.c.conversation_id == conversation.id, transitions.c.event == "hand_off"
    if conversation.queued_at:
        # Only the handoff that took the place: asking again while keeping it is the same wait.
        unanswered = transitions.c.created_at == conversation.queued_at, transitions.c.answered_at.is_(None)
        connection.execute(update(transitions).where(*handoffs, *unanswered).values(answered_at=now))
    if conversation.email:
        add_errand(connection, conversation.id, FOLLOW_UP, now + FOLLOW_UP_SECONDS)


def add_errand(connection: Connection, conversation_id: str, kind: str, due: float) -> None:
    connection.execute(insert(errands), {"conversation_id": conversation_id, "kind": kind, "lease_until": due})


def _effects(move: Move, now: float) -> dict[str, Any]:
    row = conversations.c
    unassigned = {"assignee": None, "unanswered_since": None}
    match move.event:
        case "hand_off" | "escalate":
            place = {
                "queued_at": func.coalesce(row.queued_at, now),
                "urgent": move.reason.startswith(URGENT) or row.urgent,
            }
            return place | {"reason": move.reason, "reason_kind": move.kind}
        case "take_over" | "transfer":
            is_owed = row.queued_at.is_not(None) | row.unanswered_since.is_not(None)
            return {"assignee": move.to or move.actor, "unanswered_since": case((is_owed, now))}
        case "release":
            return unassigned | {"queued_at": func.coalesce(row.queued_at, row.unanswered_since, now)}
        case "hand_back" | "resolve":
            return unassigned | {"queued_at": None, "urgent": False, "reason": None, "reason_kind": None}
        case "reopen":
            return {"confirmed": None}
    return {}


def _refusal(conversation: Conversation, move: Move) -> InvalidTransition:
    if move.event == "take_over":
        return InvalidTransition(f"{conversation.assignee} has already taken this conversation.")
    action, state = move.event.replace("_", " "), conversation.state
    return InvalidTransition(f"Cannot {action} a conversation whose state is '{state}'. Reload it to catch up.")
