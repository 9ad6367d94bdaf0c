from collections.abc import Callable, Sequence

from sqlalchemy import Engine

from bot.decision import Decision, Heard
from bot.intents.classifier import Ranked
from bot.models.runtime import Models
from bot.settings import Settings
from bot.products import ProductRoute


class FlowRoute:
    def __init__(
        self,
        engine: Engine,
        models: Models,
        settings: Settings,
        products: ProductRoute,
        look_up: Callable[[Heard], Decision],
    ) -> None:
        pass

    def respond(self, heard: Heard, intent: Ranked, otherwise: Callable[[], Decision]) -> Decision:
        return otherwise()
