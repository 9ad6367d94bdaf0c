"""Loads conversations as transcripts, with the names and order numbers that must be masked in them."""

import re
from functools import lru_cache

from bot.answering.questions import clipped
from bot.intents.classifier import IntentClassifier
from bot.learning.masking import Masker, references_in
from bot.learning.transcripts import Transcript
from bot.models.runtime import Embedder
from bot.phrases import SMALL_TALK
from bot.routing import LEAST_INTENT_SCORE
from dialogues.conversations import Conversations

WITHOUT_TOPIC = {"person", "frustration", *SMALL_TALK}


class Archive:
    def __init__(
        self, conversations: Conversations, intents: IntentClassifier, embedder: Embedder, masker: Masker
    ) -> None:
        self._conversations, self._intents, self.masker = conversations, intents, masker
        self.embedder = embedder
        # A conversation is read again after each of its turns.
        self.vector_of = lru_cache(2_000)(lambda text: embedder.embed([clipped(text)])[0])

    def transcript(self, conversation_id: str) -> Transcript:
        return Transcript(self._conversations.messages(conversation_id), self._has_topic)

    def names_in(self, conversation_id: str, transcript: Transcript) -> set[str]:
        given = re.findall(r"[^\W\d_]{2,}", (self._conversations.get(conversation_id).name or "").casefold())
        texts = [each.text for each in transcript.messages if each.role != "bot"]
        return {*given, *self.masker.names_in(texts)}.union(*map(references_in, texts))

    def _has_topic(self, text: str) -> bool:
        intent = self._intents.route(text, self.vector_of(text))
        return intent.confidence < LEAST_INTENT_SCORE or intent.intent not in WITHOUT_TOPIC
