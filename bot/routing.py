"""Decides what to do with a message: a person, a flow, small talk, or the shop's knowledge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from bot import phrases
from bot.answering.questions import clipped, without_pleasantries
from bot.decision import Caller, Decision, Heard, handed_off
from bot.flows import FlowRoute
from bot.intents.classifier import IntentClassifier, Ranked
from bot.knowledge import Knowledge
from bot.learning.voice import Manner, Voice
from bot.metrics import step
from bot.models.runtime import Embedder
from bot.reply import Reply
from dialogues.states import URGENT
from dialogues.utterance import Utterance

# A message goes to the shop's knowledge unless another intent scores this much.
LEAST_INTENT_SCORE = 0.45
SHORT_MESSAGE, REMEMBERED_VECTORS = 24, 512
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
    knowledge: Knowledge
    voice: Voice

    def hear(self, text: str, history: Sequence[Utterance], memory: dict[str, Any], caller: Caller) -> Heard:
        return self._hear(text, history, memory, caller, self.voice.current())

    def decide(self, text: str, history: Sequence[Utterance], memory: dict[str, Any], caller: Caller) -> Decision:
        """The decision's memory is whole: what was kept, with this turn's changes."""
        manner = self.voice.current()
        heard = self._hear(text, history, memory, caller, manner)
        decision = manner.reworded(self._decide(heard))
        kept = {key: value for key, value in (memory | decision.memory).items() if value is not None}
        return replace(decision, memory=kept, findings=heard.findings)

    def is_urgent(self, text: str) -> bool:
        return self._intent(self.hear(text, [], {}, Caller())).intent == "urgent"

    @step("embedding")
    def _hear(
        self, text: str, history: Sequence[Utterance], memory: dict[str, Any], caller: Caller, manner: Manner
    ) -> Heard:
        question = without_pleasantries(text)
        embed = self._embed_short if len(question) <= SHORT_MESSAGE else self._embed
        vector = embed(question)
        return Heard(text, question, vector, manner.as_shipped(history), memory, caller, manner.boldness)

    def _embed(self, question: str) -> np.ndarray:
        return self.embedder.embed([clipped(question)])[0]

    @cached_property
    def _embed_short(self) -> Callable[[str], np.ndarray]:
        """Short messages recur: "hi", "thanks", a button's label."""
        return lru_cache(REMEMBERED_VECTORS)(self._embed)

    @step("routing")
    def _intent(self, heard: Heard) -> Ranked:
        intent = heard.findings["intent"] = self.intents.route(heard.question, heard.vector)
        return intent if intent.confidence >= LEAST_INTENT_SCORE else Ranked("question", 0)

    def _decide(self, heard: Heard) -> Decision:
        if heard.text == phrases.PERSON_BUTTON:
            return self._handed_off_at_once("person", heard)
        intent = self._intent(heard)
        if intent.intent == "urgent" and not self.knowledge.is_button(heard):
            return self._handed_off_at_once("urgent", heard, intent.confidence)
        return self.flows.respond(heard, intent, lambda: self._outside_flows(heard, intent))

    def _handed_off_at_once(self, intent: str, heard: Heard, confidence: float = 1) -> Decision:
        phrase, reason = HANDOFF_INTENTS[intent]
        return handed_off(phrase, ". ".join(filter(None, [reason, self.flows.details(heard.memory)])), confidence)

    def _outside_flows(self, heard: Heard, intent: Ranked) -> Decision:
        if (decision := _by_intent(intent, heard.history)) and not self.knowledge.expects(heard):
            return decision
        decision = self.knowledge.answer(heard)
        if decision.reply.kind == "decline" and _last_kind(heard.history) == "decline":
            return handed_off("stuck", "the bot failed to answer twice in a row")
        return decision


def _by_intent(intent: Ranked, history: Sequence[Utterance]) -> Decision | None:
    # A decline offers a person, so "yes" after one takes the offer.
    name = "person" if intent.intent == "yes" and _last_kind(history) == "decline" else intent.intent
    if name in HANDOFF_INTENTS:
        return handed_off(*HANDOFF_INTENTS[name], intent.confidence, name)
    if name in phrases.SMALL_TALK:
        text = phrases.SMALL_TALK[name]
        return Decision(Reply(kind="chat", text=text, confidence=intent.confidence, route="small_talk"))
    return None


def _last_kind(history: Sequence[Utterance]) -> str | None:
    return history[-1].kind if history else None
