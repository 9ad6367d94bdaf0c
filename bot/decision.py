"""What every route is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bot import phrases
from bot.reply import Reply
from bot.settings import Boldness
from dialogues.utterance import Utterance


@dataclass(frozen=True)
class Caller:
    """Whose message it is. Without a conversation it is a trial: nothing is stored, and no action runs."""

    conversation_id: str | None = None
    seq: int = 0
    channel: str = "playground"
    identity: dict[str, str] = field(default_factory=dict)
    """What the shop's own site has vouched for, such as `id`, `name` and `email`. Never what was typed."""
    is_staff: bool = False
    """Staff are answered from drafts and staff-only sources too."""


@dataclass(frozen=True)
class Heard:
    text: str
    """As it was typed."""
    question: str
    """Without greetings and thanks."""
    vector: np.ndarray
    """Of the question."""
    history: Sequence[Utterance]
    memory: dict[str, Any]
    caller: Caller
    boldness: Boldness | None = None
    """What an admin has chosen over the environment's."""
    findings: dict[str, Any] = field(default_factory=dict)
    """Each route notes here what it weighed, for the playground to show."""


@dataclass(frozen=True)
class Decision:
    reply: Reply
    memory: dict[str, Any] = field(default_factory=dict)
    """Each route has its own key. A key that is left out keeps its value, and None clears it."""
    handoff_reason: str | None = None
    afterwards: Reply | None = None
    """A second message, as when a flow asks its question again after an aside."""
    handoff_kind: str = "flow"
    """With a reason, one of `dialogues.states.HANDOFF_KINDS`."""
    findings: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def replies(self) -> list[Reply]:
        return [self.reply, *filter(None, [self.afterwards])]


def handed_off(phrase: str, reason: str, confidence: float = 1, kind: str | None = None) -> Decision:
    reply = Reply(kind="handoff", text=phrases.HANDOFFS[phrase], confidence=confidence, route="handoff")
    return Decision(reply, handoff_reason=reason, handoff_kind=kind or phrase)
