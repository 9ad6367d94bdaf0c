"""Who owns a conversation, and the only ways in which that changes."""

from typing import Literal, NamedTuple

from dialogues.errors import InvalidTransition

State = Literal["bot", "waiting", "agent", "resolved"]
Event = Literal["hand_off", "take_over", "hand_back", "resolve", "reopen"]

TRANSITIONS: dict[Event, tuple[tuple[State, ...], State]] = {
    "hand_off": (("bot",), "waiting"),
    "take_over": (("bot", "waiting", "resolved"), "agent"),
    "hand_back": (("waiting", "agent"), "bot"),
    "resolve": (("bot", "waiting", "agent"), "resolved"),
    "reopen": (("resolved",), "bot"),
}


class Move(NamedTuple):
    event: Event
    actor: str
    reason: str


def state_after(state: State, event: Event) -> State:
    allowed, following = TRANSITIONS[event]
    if state not in allowed:
        action = event.replace("_", " ")
        raise InvalidTransition(f"Cannot {action} a conversation whose state is '{state}'. Reload it to catch up.")
    return following
