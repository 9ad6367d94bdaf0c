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

    @property
    def utterance(self) -> Utterance:
        return Utterance(self.role, self.text, self.reply["kind"] if self.reply else None)


CONVERSATION_COLUMNS = [conversations.c[field.name] for field in fields(Conversation)]
SELECT_MESSAGES = select(*(messages.c[field.name] for field in fields(Message)))
