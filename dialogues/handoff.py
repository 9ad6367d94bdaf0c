"""The queue of conversations, as staff see it."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Engine, Select, func, select

from dialogues.errors import InvalidTransition, UnknownConversation
from dialogues.search import matching_messages
from dialogues.states import Move, State
from dialogues.tables import conversations, deliveries, messages, notes, transitions
from dialogues.writing import DISMISSED, apply, lock


@dataclass(frozen=True)
class Ticket:
    id: str
    channel: str
    state: State
    state_since: float
    name: str | None
    email: str | None
    assignee: str | None
    queued_at: float | None
    urgent: bool
    reason: str | None
    """Why the bot handed it off, if it did."""
    unanswered: bool
    """Whether the assignee owes a reply."""
    undelivered: bool
    """Whether a reply could not be delivered."""
    last_text: str
    """The customer's latest message, or in a search the one that matched."""


_ROW = conversations.c
_OWN_MESSAGES = (messages.c.conversation_id == _ROW.id, messages.c.role == "customer")
_LAST_TEXT = select(messages.c.text).where(*_OWN_MESSAGES).order_by(messages.c.seq.desc()).limit(1).scalar_subquery()
_FAILED = select(deliveries.c.conversation_id).where(deliveries.c.status == "failed")
_TICKETS: Select[*tuple[Any, ...]] = select(
    *_ROW["id", "channel", "state", "state_since", "name", "email", "assignee", "queued_at", "urgent", "reason"],
    _ROW.unanswered_since.is_not(None),
    _FAILED.where(deliveries.c.conversation_id == _ROW.id).exists(),
    func.coalesce(_LAST_TEXT, ""),
)
# "> 0" and not "is not null", for which SQLite would not use the index.
_IN_QUEUE = (_ROW.queued_at > 0) & (_ROW.state != "agent")
_OWED = _ROW.unanswered_since > 0
_QUEUED = select(_ROW.id).where(_IN_QUEUE).correlate(None)
# A reply that never arrived leaves a customer waiting as surely as the queue does, even if it failed after resolution.
_UNDELIVERED = _FAILED.where(deliveries.c.lease_until != DISMISSED)
_WAITING = _ROW.id.in_(_QUEUED.union(_UNDELIVERED))


class Inbox:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def page(self, state: State, limit: int, offset: int = 0, assignee: str | None = None) -> list[Ticket]:
        """Waiting: urgent first, then the longest wait. With an agent: unanswered first. Otherwise the newest."""
        query = select(_ROW.id).where(_WAITING if state == "waiting" else _ROW.state == state, _ROW.last_seq > 0)
        orders: dict[str, tuple[Any, ...]] = {
            "waiting": (_ROW.urgent.desc(), func.coalesce(_ROW.queued_at, _ROW.state_since)),
            "agent": (_ROW.unanswered_since.nulls_last(), _ROW.state_since.desc()),
        }
        query = query.order_by(*orders.get(state, (_ROW.state_since.desc(),))).limit(limit).offset(offset)
        return self._tickets(self._ids(query.where(_ROW.assignee == assignee) if assignee else query))

    def get(self, conversation_id: str) -> Ticket:
        for ticket in self._tickets([conversation_id]):
            return ticket
        raise UnknownConversation("No conversation has that id.")

    def search(self, words: str, limit: int, offset: int = 0) -> list[Ticket]:
        """By id, name or address, then by the words of a message, the latest first, then by a note."""
        words, most = words.replace("\0", " ").strip(), offset + limit
        contact = _ROW.name.icontains(words, autoescape=True) | _ROW.email.icontains(words, autoescape=True)
        noted = select(notes.c.conversation_id, notes.c.text).where(notes.c.text.icontains(words, autoescape=True))
        by_id = select(_ROW.id).where(_ROW.id.between(words, f"{words}z")).limit(most)
        people = self._ids(by_id) if re.fullmatch("[0-9a-f]{6,32}", words) else []
        people += self._ids(select(_ROW.id).where(contact).limit(most))
        found: dict[str, str | None] = dict.fromkeys(people)
        with self._engine.connect() as connection:
            said = matching_messages(connection, words)
            for conversation_id, text in [*said, *connection.execute(noted.order_by(notes.c.id.desc()).limit(most))]:
                found.setdefault(conversation_id, text)
        tickets = self._tickets(list(found)[offset:most])
        return [replace(each, last_text=found[each.id] or each.last_text) for each in tickets]

    def others_of(self, customer: str, conversation_id: str, limit: int = 10) -> list[Ticket]:
        others = select(_ROW.id).where(_ROW.customer == customer, _ROW.id != conversation_id, _ROW.last_seq > 0)
        return self._tickets(self._ids(others.order_by(_ROW.created_at.desc()).limit(limit)))

    def needing_a_person(self) -> int:
        """Those waiting, and those with an agent who owes a reply."""
        return self._count(_WAITING) + self._count(_OWED & _ROW.id.not_in(_UNDELIVERED))

    def counts(self, assignee: str) -> dict[str, int]:
        return {"waiting": self._count(_WAITING), "mine": self._count(_OWED & (_ROW.assignee == assignee))}

    def ahead_of(self, queued_at: float | None, urgent: bool) -> int:
        earlier = _ROW.queued_at < (queued_at or time.time())
        return self._count(_IN_QUEUE & ((_ROW.urgent & earlier) if urgent else (_ROW.urgent | earlier)))

    def latest_arrival(self, assignee: str) -> float:
        """When something last came up for this agent: a customer in the queue, or a reply to give."""
        arrived = select(func.max(_ROW.state_since)).where(_IN_QUEUE, _ROW.state != "bot")
        owed = select(func.max(_ROW.unanswered_since)).where(_OWED, _ROW.assignee == assignee)
        with self._engine.connect() as connection:
            return max(connection.scalar(query) or 0.0 for query in (arrived, owed))

    def recent_waits(self, since: float) -> list[float]:
        """How many seconds the latest handoffs waited for a person's reply."""
        row = transitions.c
        answered = row.event == "hand_off", row.created_at > since, row.answered_at.is_not(None)
        query = select(row.answered_at - row.created_at).where(*answered).order_by(row.created_at.desc()).limit(20)
        with self._engine.connect() as connection:
            return list(connection.scalars(query))

    def release_all(self, assignee: str, actor: str) -> list[str]:
        held = (_ROW.state == "agent") & (_ROW.assignee == assignee)
        return self._release(held, Move("release", actor, f"{assignee} no longer has access", "deactivated"))

    def release_unanswered(self, seconds: float) -> list[str]:
        late = _ROW.unanswered_since < time.time() - seconds
        return self._release(late, Move("release", "Deskhand", "it was left unanswered", "unanswered"))

    def block(self, conversation_id: str, blocked: bool, actor: str) -> list[str]:
        """For all of the customer's conversations. Returns those that it closed."""
        with self._engine.begin() as connection:
            customer = connection.scalar(select(_ROW.customer).where(_ROW.id == conversation_id))
            theirs = connection.scalars(select(_ROW.id).where(_ROW.customer == customer).order_by(_ROW.id)).all()
            changed = [lock(connection, each, blocked=blocked) for each in theirs or [conversation_id]]
            closed = [each.id for each in changed if blocked and each.state != "resolved"]
            for each in closed:
                apply(connection, each, Move("resolve", actor, "blocked the customer", "blocked"))
        return closed

    def _release(self, condition: ColumnElement[bool], move: Move) -> list[str]:
        released = []
        for conversation_id in self._ids(select(_ROW.id).where(condition)):
            with suppress(InvalidTransition), self._engine.begin() as connection:
                apply(connection, conversation_id, move, condition)
                released.append(conversation_id)
        return released

    def _ids(self, query: Any) -> list[str]:
        with self._engine.connect() as connection:
            return list(connection.scalars(query))

    def _tickets(self, ids: Sequence[str]) -> list[Ticket]:
        with self._engine.connect() as connection:
            by_id = {row.id: Ticket(*row) for row in connection.execute(_TICKETS.where(_ROW.id.in_(ids)))}
        return [by_id[each] for each in ids if each in by_id]

    def _count(self, condition: ColumnElement[bool]) -> int:
        with self._engine.connect() as connection:
            return connection.execute(select(func.count()).select_from(conversations).where(condition)).scalar_one()
