"""The catalogue's part in a turn."""

from collections.abc import Callable

from sqlalchemy import Engine

from bot.decision import Decision, Heard
from bot.models.runtime import Models
from bot.products.attributes import Attributes
from bot.products.context import Interpreter
from bot.products.cues import ORDINAL
from bot.products.desk import Desk
from bot.products.readings import Reading
from bot.products.stockroom import Stockroom
from bot.settings import Settings
from knowledge_base.catalogue.feeds import Feeds
from knowledge_base.catalogue.index import Index
from knowledge_base.catalogue.shelf import Shelf
from knowledge_base.catalogue.store import Catalogue, Report
from knowledge_base.fetching import Fetcher

# A turn asks for the index several times.
PATIENCE_SECONDS = 0.25


class ProductRoute:
    def __init__(self, engine: Engine, models: Models, settings: Settings) -> None:
        self.catalogue = Catalogue(engine, models.embedder.embed)
        self.feeds = Feeds(engine, self.catalogue, Fetcher(settings.allow_private_addresses))
        self._models, self._shelf, self._attributes = models, Shelf(self.catalogue), Attributes(models)
        self._interpreter = Interpreter(Index(), models.embedder.knows)

    def import_file(self, name: str, content: bytes, *, retire: bool = False, preview: bool = False) -> Report:
        """Returns once its products can be asked about."""
        report = self.catalogue.import_file(name, content, retire=retire, preview=preview)
        self.refresh()
        return report

    def refresh(self) -> None:
        """Catches up with the catalogue now, so that no customer has to wait for it."""
        index = self._shelf.current()
        if index.names:
            self._attributes.prepare(index.headings)

    def respond(self, heard: Heard, otherwise: Callable[[], Decision]) -> Decision:
        interpreter = self._current()
        desk = Desk(Stockroom(self._shelf, interpreter.index), self._attributes, self._models)
        outcome = next(filter(None, map(desk.answer, _readings(interpreter, heard))), None)
        if outcome and outcome.is_sure:
            return Decision(outcome.reply)
        decision = otherwise()
        return Decision(outcome.reply) if outcome and decision.reply.kind == "decline" else decision

    def under_discussion(self, heard: Heard) -> list[str]:
        """The names of the products that this message is about: named in it, or meant by "it"."""
        interpreter = self._current()
        readings = (
            each for each in _readings(interpreter, heard) if each.is_sure or not each.mention or each.mention.is_kind
        )
        return [interpreter.index.names[key] for key in interpreter.subjects(next(readings, None))]

    def is_chosen_in(self, heard: Heard) -> bool:
        """Whether the message only picks a product, like a button's label, and so is no small talk."""
        interpreter = self._current()
        picks = (each for each in _readings(interpreter, heard) if each.products and each.is_sure)
        if (pick := next(picks, None)) is None:
            return False
        request = interpreter.parse(heard.question).about([pick.mention] if pick.mention else [])
        return not request.rest and bool(pick.mention or request.says(ORDINAL))

    def named_in(self, text: str) -> list[str]:
        """The names of the published products that the text may mean; several when it is ambiguous."""
        interpreter = self._current()
        mentions = interpreter.parse(text).mentions if interpreter.index.names else []
        best = max(mentions, key=lambda each: each.score, default=None)
        return [interpreter.index.names[key] for key in best.products] if best and not best.strays else []

    def _current(self) -> Interpreter:
        index, interpreter = self._shelf.current(PATIENCE_SECONDS), self._interpreter
        if interpreter.index is not index:
            interpreter = self._interpreter = Interpreter(index, self._models.embedder.knows)
        return interpreter


def _readings(interpreter: Interpreter, heard: Heard) -> list[Reading]:
    if not interpreter.index.names:
        return []
    return interpreter.readings(interpreter.parse(heard.question), interpreter.context(heard.history))
