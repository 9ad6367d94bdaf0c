"""Search, then rerank."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bot.models.runtime import Models
from bot.reader.decoding import Reading
from dialogues.utterance import Utterance
from knowledge_base.search import Hit, Query, Search


@dataclass(frozen=True)
class Evidence:
    hit: Hit
    confidence: float
    reading: Reading | None
    """Of the passage's own text."""


class Finder:
    def __init__(self, search: Search, models: Models) -> None:
        self._search, self._models = search, models

    def find(self, question: str, vector: np.ndarray, history: Sequence[Utterance]) -> list[Evidence]:
        queries = [Query(question, vector, 1)]
        earlier = [said.text for said in history if said.role == "customer"][-1:]
        text = " ".join([*earlier, question])
        if earlier:
            queries = [Query(question, vector, 0.6), Query(text, self._models.embedder.embed([text])[0], 0.4)]
        hits = self._search.find(queries, 5)
        scored = [
            (hit.score * 10 - 3.5 + 0.2 * self._models.reranker.score(text, hit.passage.titled_text), hit)
            for hit in hits
        ]
        scored.sort(key=lambda each: -each[0])
        return [
            Evidence(
                hit,
                1 / (1 + math.exp(-score)),
                None if at else self._models.reader.read(hit.passage.text, question, history),
            )
            for at, (score, hit) in enumerate(scored)
        ]
