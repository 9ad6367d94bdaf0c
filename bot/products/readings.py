"""What a message is taken to mean, and what the conversation has left in the air."""

from dataclasses import dataclass, field

from bot.products.questions import Request
from knowledge_base.catalogue.names import Mention


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to take a message."""

    request: Request
    products: list[int]
    """One, or several among which the customer has not chosen."""
    mention: Mention | None = None
    others: list[list[int]] = field(default_factory=list)
    """Further products that it names, for a comparison or a fit."""
    is_sure: bool = True
    """Otherwise the documents get the first try."""
    earlier_tokens: list[str] = field(default_factory=list)
    """They choose the variant if the message itself does not: "it" may be the large one."""


@dataclass(frozen=True)
class Context:
    focus: list[int] = field(default_factory=list)
    """What "it" means."""
    shown: list[int] = field(default_factory=list)
    """What "the second one" counts among."""
    request: Request | None = None
    """What "and the blue one?" asks again."""
    asked_which: bool = False
    kind: Mention | None = None
    """What "and the dearest?" chooses among."""
    reply: str = ""
