from collections.abc import Callable, Sequence

from sqlalchemy import Engine

from bot.decision import Decision, Heard
from bot.intents.classifier import Ranked
from bot.models.runtime import Models
from bot.settings import Settings


class ProductRoute:
    def __init__(self, engine: Engine, models: Models, settings: Settings) -> None:
        pass

    def respond(self, heard: Heard, otherwise: Callable[[], Decision]) -> Decision:
        return otherwise()

    def under_discussion(self, heard: Heard) -> list[str]:
        """The names of the products that this message is about: named in it, or meant by "it"."""
        return []

    def named_in(self, text: str) -> list[str]:
        """The names of the published products that the text may mean; several when it is ambiguous."""
        return []

    def due_feeds(self) -> list[str]:
        return []

    def refresh_feed(self, feed_id: str) -> None:
        pass
