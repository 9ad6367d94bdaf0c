from collections.abc import Callable, Sequence

from sqlalchemy import Engine

from bot.decision import Decision, Heard
from bot.intents.classifier import Ranked
from bot.models.runtime import Models
from bot.settings import Settings


class FaqRoute:
    def __init__(self, engine: Engine, models: Models, settings: Settings) -> None:
        pass

    def respond(self, heard: Heard, otherwise: Callable[[], Decision]) -> Decision:
        return otherwise()
