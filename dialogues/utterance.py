"""One thing that somebody said."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["customer", "bot", "agent"]


@dataclass(frozen=True, slots=True)
class Utterance:
    role: Role
    text: str
    kind: str | None = None
    """For the bot, the kind of its reply."""

    @property
    def side(self) -> Literal["customer", "bot"]:
        """To the models, an agent's words are the shop's side of the conversation, like the bot's."""
        return "customer" if self.role == "customer" else "bot"
