"""Decides what to do with a message. A route that finds nothing falls through to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bot import generator, phrases
from bot.answering.finder import Finder
from bot.answering.questions import clipped, without_pleasantries
from bot.decision import Caller, Decision, Heard, handed_off
from bot.faq import FaqRoute
from bot.flows import FlowRoute
from bot.freestyle import Freestyle
from bot.generator import Offer
from bot.intents.classifier import IntentClassifier, Ranked
from bot.models.runtime import Embedder
from bot.notices import NoticeRoute
from bot.products import ProductRoute
from bot.reply import Reply
from bot.settings import Boldness
from dialogues.handoff import URGENT
from dialogues.utterance import Utterance
from knowledge_base.library import Library

# A message goes to the shop's knowledge unless another intent scores this much.
LEAST_INTENT_SCORE = 0.45
HANDOFF_INTENTS = {
    "urgent": ("urgent", f"{URGENT}: safety, a legal threat or a chargeback"),
    "person": ("person", "the customer asked for a person"),
    "frustration": ("stuck", "the customer is frustrated"),
}


@dataclass(frozen=True)
class Router:
    embedder: Embedder
    intents: IntentClassifier
    flows: FlowRoute
    products: ProductRoute
    faq: FaqRoute
    notices: NoticeRoute
    finder: Finder
    library: Library
    boldness: Boldness
    freestyle: Freestyle | None

    def decide(self, text: str, history: Sequence[Utterance], memory: dict[str, Any], caller: Caller) -> Decision:
        """The decision's memory is whole: what was kept, with this turn's changes."""
        question = without_pleasantries(text)
        heard = Heard(text, question, self.embedder.embed([clipped(question)])[0], history, memory, caller)
        decision = self._decide(heard)
        kept = {key: value for key, value in (memory | decision.memory).items() if value is not None}
        return replace(decision, memory=kept)

    def _decide(self, heard: Heard) -> Decision:
        if heard.text == phrases.PERSON_BUTTON:
            return handed_off(*HANDOFF_INTENTS["person"])
        intent = self.intents.route(heard.question, heard.vector)
        if intent.confidence < LEAST_INTENT_SCORE:
            intent = Ranked("question", 0)
        if intent.intent == "urgent" and not _pressed(heard):
            return handed_off(*HANDOFF_INTENTS["urgent"], intent.confidence)
        return self.flows.respond(heard, intent, lambda: self._outside_flows(heard, intent))

    def _outside_flows(self, heard: Heard, intent: Ranked) -> Decision:
        if offer := _pressed(heard):
            is_live = offer.source.version and self.library.is_live(offer.source.version)
            decision = Decision(offer.as_answer() if is_live else generator.declined("withdrawn"))
        elif by_intent := _by_intent(intent, heard.history):
            return by_intent
        else:
            decision = self.from_knowledge(heard)
        decision = self.notices.apply(heard, decision, self.products.under_discussion(heard))
        if decision.reply.kind == "decline" and _last_kind(heard.history) == "decline":
            return handed_off("stuck", "the bot failed to answer twice in a row")
        return decision

    def from_knowledge(self, heard: Heard) -> Decision:
        decision = self.products.respond(heard, lambda: self.faq.respond(heard, lambda: self._from_documents(heard)))
        return replace(decision, memory={"offers": None} | decision.memory)

    def _from_documents(self, heard: Heard) -> Decision:
        if self.finder.is_foreign(heard.question):
            return Decision(generator.declined("language"))
        reply, offers = generator.write(self.finder.find(heard, self.products.under_discussion(heard)), self.boldness)
        if reply.kind == "answer" and self.freestyle:
            reply.text = self.freestyle.reworded(heard.question, reply.text)
        return Decision(reply, {"offers": [offer.model_dump() for offer in offers]})


def _pressed(heard: Heard) -> Offer | None:
    offers = map(Offer.model_validate, heard.memory.get("offers", ()))
    return next((offer for offer in offers if offer.label.casefold() == heard.text.casefold()), None)


def _by_intent(intent: Ranked, history: Sequence[Utterance]) -> Decision | None:
    # A decline offers a person, so "yes" after one takes the offer.
    name = "person" if intent.intent == "yes" and _last_kind(history) == "decline" else intent.intent
    if name in HANDOFF_INTENTS:
        return handed_off(*HANDOFF_INTENTS[name], intent.confidence)
    if name in phrases.SMALL_TALK:
        text = phrases.SMALL_TALK[name]
        return Decision(Reply(kind="chat", text=text, confidence=intent.confidence, route="small_talk"))
    return None


def _last_kind(history: Sequence[Utterance]) -> str | None:
    return history[-1].kind if history else None
