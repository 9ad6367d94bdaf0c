"""Answers a question from all that the shop knows. A source that has nothing leaves it to the next."""

from dataclasses import dataclass, replace

from bot import generator
from bot.answering.articles import Article, articles_in
from bot.answering.finder import Evidence, Finder
from bot.decision import Decision, Heard
from bot.faq import FaqRoute
from bot.freestyle import Freestyle
from bot.generator import Offer
from bot.metrics import step
from bot.notices import NoticeRoute
from bot.products import ProductRoute
from bot.settings import Boldness
from knowledge_base.library import Library
from knowledge_base.search.blocks import Blocks

# Buttons that a new answer has not renewed must not fire later.
NO_BUTTONS = {"offers": None, "faq": None}


@dataclass(frozen=True)
class Knowledge:
    products: ProductRoute
    faq: FaqRoute
    notices: NoticeRoute
    finder: Finder
    library: Library
    boldness: Boldness
    freestyle: Freestyle | None
    blocks: Blocks

    def is_button(self, heard: Heard) -> bool:
        return bool(_pressed(heard)) or heard.text.casefold() in heard.memory.get("faq", ())

    def expects(self, heard: Heard) -> bool:
        """Whether the message is a button, an FAQ's wording or a product's name, though it sounds like small talk."""
        return self.is_button(heard) or self.faq.is_asked(heard) or self.products.is_chosen_in(heard)

    def answer(self, heard: Heard) -> Decision:
        named = self.products.under_discussion(heard)

        def from_faq() -> Decision:
            return self.faq.respond(heard, lambda: self._from_documents(heard, named))

        if offer := _pressed(heard):
            source = offer.source
            is_live = source.version and self.library.is_live(source.version)
            is_live = is_live and not self.blocks.forbid(source.title, source.quote)
            decision = Decision(offer.as_answer() if is_live else generator.declined("withdrawn"))
        else:
            decision = from_faq() if self.faq.is_asked(heard) else self.products.respond(heard, from_faq)
            decision = replace(decision, memory=NO_BUTTONS | decision.memory)
        return self.notices.apply(heard, decision, named)

    def articles(self, heard: Heard) -> list[Article]:
        """For a search box: notices and the FAQ's answer, if there are any, then sections of the documents."""
        if self.finder.is_foreign(heard.question) and not self.faq.is_asked(heard):
            return []
        named = self.products.under_discussion(heard)
        evidence = self._evidence(heard, named)
        plain = self.faq.respond(heard, lambda: Decision(generator.write(evidence, heard.boldness or self.boldness)[0]))
        # As if it were an answer, since a notice stands alone on any decline, not only when it replaces answers.
        sources = plain.reply.sources if plain.reply.kind == "answer" else []
        shown = Decision(plain.reply.model_copy(update={"kind": "answer", "sources": sources}))
        reply = self.notices.apply(heard, shown, named).reply
        first = [Article.answering(source) for source in reply.sources if source.version is None]
        if reply.route == "notice":
            return first
        near_entries = [Article.of(each) for each in plain.reply.sources if each.version is None and not sources]
        return [*first, *articles_in(evidence, is_sure=bool(sources) and reply.route == "documents"), *near_entries]

    def _from_documents(self, heard: Heard, named: list[str]) -> Decision:
        if self.finder.is_foreign(heard.question):
            return Decision(generator.declined("language"))
        evidence = self._evidence(heard, named)
        with step("generating"):
            reply, offers = generator.write(evidence, heard.boldness or self.boldness)
            if reply.kind == "answer" and self.freestyle:
                reply.text = self.freestyle.reworded(heard.question, reply.text)
        return Decision(reply, {"offers": [offer.model_dump() for offer in offers]})

    def _evidence(self, heard: Heard, named: list[str]) -> Evidence | None:
        evidence = heard.findings["evidence"] = self.finder.find(heard, named)
        return evidence


def _pressed(heard: Heard) -> Offer | None:
    offers = map(Offer.model_validate, heard.memory.get("offers", ()))
    return next((offer for offer in offers if offer.label.casefold() == heard.text.casefold()), None)
