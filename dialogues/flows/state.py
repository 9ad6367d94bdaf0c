"""Where a conversation is in its flows. It is stored as JSON, and commits with the turn."""

from typing import Any

from pydantic import BaseModel


class Visit(BaseModel):
    """A step that has been taken, and that a correction may take back."""

    step: int
    outcome: str = ""
    filled: list[str] = []


class Frame(BaseModel):
    """One flow in progress."""

    flow: str
    version: str
    """It finishes on the version that it began with."""
    began: int
    step: int | None = 0
    slots: dict[str, Any] = {}
    asking: str | None = None
    """The slot, unless the question is a `choose` or a confirmation."""
    question: str = ""
    buttons: dict[str, str] = {}
    """Labels, each with the payload that an action gave it, if any."""
    tries: int = 0
    unchecked: list[str] = []
    """Slots that no validator has seen."""
    trail: list[Visit] = []
    changes: int = 0
    locked: list[str] = []
    """Slots that a change has been made with."""


class State(BaseModel):
    stack: list[Frame] = []
    given: dict[str, tuple[str, str, Any]] = {}
    """By slot, what the customer gave in earlier flows: the flow, the type and the value."""
    kept: dict[str, Any] = {}
    """Rasa's slots, which last for the whole conversation."""
    payloads: dict[str, str] = {}
    """Of the last reply's buttons. Only these are ever obeyed."""
    aside_buttons: list[str] = []
    asides: int = 0
    """Messages in a row that were not for the open flow."""
    is_clarifying: bool = False
    """The last question was an aside's, not the flow's."""
    changed_by: str | None = None
    """The title of the flow that ended last, if it changed something."""
    offered_person: bool = False
    at: float = 0
