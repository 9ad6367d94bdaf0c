"""Conversations and messages as the rest of the program sees them."""

from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import select

from dialogues.states import State
from dialogues.tables import conversations, messages
from dialogues.utterance import Role, Utterance


@dataclass(frozen=True)
class Conversation:
    id: str
    channel: str
    state: State
    state_since: float
    version: int
    last_seq: int
    memory: dict[str, Any]
    created_at: float
    customer: str
    identity: dict[str, str]
    name: str | None
    email: str | None
    page_url: str | None
    page_title: str | None
    rating: int | None
    rating_comment: str | None
    confirmed: bool | None
    blocked: bool
    seen_seq: int
    assignee: str | None
    queued_at: float | None
    urgent: bool
    reason: str | None
    reason_kind: str | None

    @property
    def in_queue(self) -> bool:
        """Also true of a customer who is talking to the bot meanwhile."""
        return self.queued_at is not None and self.state != "agent"


@dataclass(frozen=True)
class Message:
    seq: int
    role: Role
    text: str
    client_id: str | None
    author: str | None
    reply_to: int | None
    reply: dict[str, Any] | None
    """For the bot, its whole reply: kind, sources and buttons too."""
    created_at: float
    attempts: int
    """How often the sweep has found it unanswered."""
    attachments: list[dict[str, Any]] | None = None
    """Each has `id`, `name`, `content_type` and `size`."""
    thumb: int | None = None

    @property
    def utterance(self) -> Utterance:
        return Utterance(self.role, self.text, self.reply["kind"] if self.reply else None)


CONVERSATION_COLUMNS = [conversations.c[field.name] for field in fields(Conversation)]
SELECT_MESSAGES = select(*(messages.c[field.name] for field in fields(Message)))
