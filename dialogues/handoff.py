"""The queue of conversations, as staff see it."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Engine, Select, case, exists, func, select

from dialogues.errors import UnknownConversation
from dialogues.states import State
from dialogues.tables import conversations, messages, transitions

URGENT = "urgent"
"""A handoff whose reason starts with this goes to the front of the queue."""


@dataclass(frozen=True)
class Ticket:
    id: str
    channel: str
    state: State
    state_since: float
    last_text: str
    """The customer's latest message."""
    reason: str | None
    """Why the bot handed it off, if it did."""
    unanswered: bool
    """Whether the customer spoke last."""

    @property
    def urgent(self) -> bool:
        return (self.reason or "").startswith(URGENT)


_OWN_MESSAGES = (messages.c.conversation_id == conversations.c.id, messages.c.role == "customer")
_LAST_TEXT = select(messages.c.text).where(*_OWN_MESSAGES).order_by(messages.c.seq.desc()).limit(1).scalar_subquery()
# Handing back to the bot, or reopening, wipes the reason.
_HANDOFFS = (transitions.c.conversation_id == conversations.c.id, transitions.c.state.in_(["waiting", "bot"]))
_WHY = case((transitions.c.state == "waiting", transitions.c.reason))
_REASON = select(_WHY).where(*_HANDOFFS).order_by(transitions.c.id.desc()).limit(1).scalar_subquery()
_LATEST = (messages.c.conversation_id == conversations.c.id, messages.c.seq == conversations.c.last_seq)
_UNANSWERED = exists().where(*_LATEST, messages.c.role == "customer")
_TICKETS: Select[*tuple[Any, ...]] = select(
    *conversations.c["id", "channel", "state", "state_since"], func.coalesce(_LAST_TEXT, ""), _REASON, _UNANSWERED
)


class Inbox:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def page(self, state: State, limit: int, offset: int = 0) -> list[Ticket]:
        """Waiting: urgent first, then the longest wait. With an agent: unanswered first. Otherwise the newest."""
        since = conversations.c.state_since
        order = {
            "waiting": (_REASON.startswith(URGENT).desc(), since),
            "agent": (_UNANSWERED.desc(), since.desc()),
        }.get(state, (since.desc(),))
        query = _TICKETS.where(conversations.c.state == state, conversations.c.last_seq > 0).order_by(*order)
        with self._engine.connect() as connection:
            return [Ticket(*row) for row in connection.execute(query.limit(limit).offset(offset))]

    def get(self, conversation_id: str) -> Ticket:
        with self._engine.connect() as connection:
            row = connection.execute(_TICKETS.where(conversations.c.id == conversation_id)).first()
        if row is None:
            raise UnknownConversation("No conversation has that id.")
        return Ticket(*row)

    def needing_a_person(self) -> int:
        """Those waiting, and those with an agent in which the customer has written again."""
        needs = (conversations.c.state == "waiting") | ((conversations.c.state == "agent") & _UNANSWERED)
        with self._engine.connect() as connection:
            return connection.execute(select(func.count()).select_from(conversations).where(needs)).scalar_one()
