from collections.abc import Callable, Sequence

from sqlalchemy import Engine

from bot.decision import Decision, Heard
from bot.intents.classifier import Ranked
from bot.models.runtime import Models
from bot.settings import Settings


class NoticeRoute:
    def __init__(self, engine: Engine, models: Models) -> None:
        pass

    def apply(self, heard: Heard, decision: Decision, products: Sequence[str]) -> Decision:
        return decision
