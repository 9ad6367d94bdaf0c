"""A customer's message, with what the application has understood of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any


@dataclass(frozen=True)
class Message:
    text: str
    today: date
    seq: int = 0
    built_in: str = "question"
    """The built-in intent, such as yes, no, cancel or person."""
    starts: str | None = None
    """The flow that it asks for."""
    ranking: Sequence[tuple[str, float]] = ()
    """Intents, best first, for actions."""
    entities: Sequence[dict[str, Any]] = ()
    identity: Mapping[str, str] = field(default_factory=dict)
    """What the shop's site has vouched for."""
    likeness: Callable[[str], float] = lambda _phrase: 0
    """The cosine between the message and one of a flow's phrases."""
    products: Callable[[str], list[str]] = lambda _text: []

    @property
    def customer(self) -> dict[str, Any]:
        return {**self.identity, "verified": bool(self.identity)}
