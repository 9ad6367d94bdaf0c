"""Who owns a conversation, and the only ways in which that changes."""

from typing import Literal, NamedTuple

State = Literal["bot", "waiting", "agent", "resolved"]
Event = Literal[
    "hand_off", "escalate", "keep_place", "take_over", "transfer", "release", "hand_back", "resolve", "reopen"
]

URGENT = "urgent"
"""A handoff whose reason starts with this goes to the front of the queue."""
REVIEW = "review"
"""The kind of handoff that asks only for a draft to be approved."""
HANDOFF_KINDS = {
    "person": "Asked for a person",
    "stuck": "The bot could not answer",
    "frustration": "Frustrated",
    URGENT: "Urgent",
    "flow": "A task needed a person",
    "attachment": "Sent a file",
    "trouble": "The bot failed",
    REVIEW: "A draft to approve",
    "people_only": "People-only channel",
}

TRANSITIONS: dict[Event, tuple[tuple[State, ...], State]] = {
    "hand_off": (("bot",), "waiting"),
    "escalate": (("waiting",), "waiting"),
    "keep_place": (("waiting",), "bot"),
    "take_over": (("bot", "waiting", "resolved"), "agent"),
    "transfer": (("bot", "waiting", "agent", "resolved"), "agent"),
    "release": (("agent",), "waiting"),
    "hand_back": (("waiting", "agent"), "bot"),
    "resolve": (("bot", "waiting", "agent"), "resolved"),
    "reopen": (("resolved",), "bot"),
}


class Move(NamedTuple):
    event: Event
    actor: str
    reason: str
    kind: str = ""
    """A short fixed name for the reason. For a handoff, one of HANDOFF_KINDS."""
    to: str | None = None
    """Who a transfer is to."""
