"""Decides what to do with a message: small talk, a person, or the documents."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bot import generator, phrases
from bot.answering.finder import Finder
from bot.answering.questions import clipped, without_pleasantries
from bot.freestyle import Freestyle
from bot.generator import Offer
from bot.intents.classifier import IntentClassifier, Ranked
from bot.models.runtime import Embedder
from bot.reply import Reply
from bot.settings import Boldness
from dialogues.handoff import URGENT
from dialogues.utterance import Utterance
from knowledge_base.library import Library

# A message goes to the documents unless another intent scores this much.
LEAST_INTENT_SCORE = 0.45
HANDOFF_INTENTS = {
    "urgent": ("urgent", f"{URGENT}: safety, a legal threat or a chargeback"),
    "person": ("person", "the customer asked for a person"),
    "frustration": ("stuck", "the customer is frustrated"),
}


@dataclass(frozen=True)
class Decision:
    reply: Reply
    memory: dict[str, Any] = field(default_factory=dict)
    """For the next turn."""
    handoff_reason: str | None = None


def handed_off(phrase: str, reason: str, confidence: float = 1) -> Decision:
    reply = Reply(kind="handoff", text=phrases.HANDOFFS[phrase], confidence=confidence, route="handoff")
    return Decision(reply, handoff_reason=reason)


@dataclass(frozen=True)
class Router:
    embedder: Embedder
    intents: IntentClassifier
    finder: Finder
    library: Library
    boldness: Boldness
    freestyle: Freestyle | None

    def decide(self, text: str, history: Sequence[Utterance], memory: dict[str, Any]) -> Decision:
        if text == phrases.PERSON_BUTTON:
            return handed_off(*HANDOFF_INTENTS["person"])
        for offer in map(Offer.model_validate, memory.get("offers", ())):
            if offer.label.casefold() == text.casefold():
                is_live = self.library.is_live(offer.source.version)
                return Decision(offer.as_answer() if is_live else generator.declined("withdrawn"), memory)

        question = without_pleasantries(text)
        vector = self.embedder.embed([clipped(question)])[0]
        intent = self.intents.route(question, vector)
        if decision := self._by_intent(intent, history, memory):
            return decision

        offers: list[Offer] = []
        if self.finder.is_foreign(question):
            reply = generator.declined("language")
        else:
            reply, offers = generator.write(self.finder.find(question, vector, history), self.boldness)
        if reply.kind == "answer" and self.freestyle:
            reply.text = self.freestyle.reworded(question, reply.text)
        if reply.kind == "decline" and _last_kind(history) == "decline":
            return handed_off("stuck", "the bot failed to answer twice in a row")
        return Decision(reply, {"offers": [offer.model_dump() for offer in offers]})

    def _by_intent(self, intent: Ranked, history: Sequence[Utterance], memory: dict[str, Any]) -> Decision | None:
        if intent.confidence < LEAST_INTENT_SCORE:
            return None
        # A decline offers a person, so "yes" after one takes the offer.
        name = "person" if intent.intent == "yes" and _last_kind(history) == "decline" else intent.intent
        if name in HANDOFF_INTENTS:
            return handed_off(*HANDOFF_INTENTS[name], intent.confidence)
        if name in phrases.SMALL_TALK:
            reply = Reply(kind="chat", text=phrases.SMALL_TALK[name], confidence=intent.confidence, route="small_talk")
            return Decision(reply, memory)
        return None


def _last_kind(history: Sequence[Utterance]) -> str | None:
    return history[-1].kind if history else None
