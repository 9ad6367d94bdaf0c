"""The intent classifier. Every process follows the stored lessons, with no restart."""

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sqlalchemy import Engine

from bot.intents.learner import Learner
from bot.intents.lessons import Edits, Lesson, StoredLessons, built_in_lessons, spoken
from bot.models.runtime import Embedder

# Below this a text is out of scope.
LEAST_SCORE = 0.2
RANKING_LENGTH = 10


@dataclass(frozen=True)
class Ranked:
    intent: str
    confidence: float


@dataclass(frozen=True)
class Classification:
    intent: str | None
    confidence: float
    ranking: list[Ranked]


class _Model:
    def __init__(self, lessons: Mapping[str, Lesson], name_vectors: Mapping[str, np.ndarray]) -> None:
        rows = [
            (text, vector, name)
            for name, each in lessons.items()
            for text, vector in zip(each.examples, each.vectors, strict=True)
        ]
        rows += [(spoken(name), vector, name) for name, vector in name_vectors.items()]
        texts, vectors, labels = zip(*rows, strict=True)
        self._learner = Learner(texts, np.stack(vectors), labels)
        self._keywords = [(name, _padded(keyword)) for name, each in lessons.items() for keyword in each.keywords]

    def rank(self, text: str, vector: np.ndarray) -> list[Ranked]:
        scores, words = self._learner.scores(text, vector), _padded(text)
        scores.update((name, 2.0) for name, keyword in self._keywords if keyword in words)  # A rule beats any score.
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:RANKING_LENGTH]
        return [Ranked(name, min(1.0, max(0.0, scores[name]))) for name in best]


class IntentClassifier:
    """Two models: the built-in intents route every turn, whatever else a shop has taught."""

    def __init__(self, engine: Engine, embedder: Embedder, cache: Path) -> None:
        self._embedder, self._stored = embedder, StoredLessons(engine, embedder)
        self._defaults = built_in_lessons(embedder, cache)
        self._lock, self._revision = threading.Lock(), -1
        self._name_vectors: dict[str, np.ndarray] = {}
        self._current()

    def route(self, text: str, vector: np.ndarray) -> Ranked:
        """The built-in intent that fits best."""
        return self._current()[0].rank(text, vector)[0]

    def classify(self, text: str) -> Classification:
        """A taught intent that fits wins over the built-in ones."""
        vector = self._embedder.embed([text])[0]
        built_in, taught = (model.rank(text, vector) if model else [] for model in self._current())
        winner = next(
            (ranking[0] for ranking in (taught, built_in) if ranking and ranking[0].confidence >= LEAST_SCORE),
            None,
        )
        # The best of each model stays in the ranking, however strong the other's are.
        leaders = [*([winner] if winner else []), *taught[:1], *built_in[:1]]
        unique: dict[str, Ranked] = {}
        for each in (*leaders, *sorted(taught + built_in, key=lambda each: -each.confidence)):
            unique.setdefault(each.intent, each)
        ranking = sorted(list(unique.values())[:RANKING_LENGTH], key=lambda each: (each != winner, -each.confidence))
        return Classification(winner.intent if winner else None, ranking[0].confidence, ranking)

    def lessons(self) -> dict[str, Lesson]:
        return self._defaults | self._stored.all()

    def add_examples(self, examples: Mapping[str, Sequence[str]]) -> None:
        def extended(name: str, old: Lesson | None) -> tuple[list[str], list[str]]:
            return list(dict.fromkeys([*(old.examples if old else []), *examples[name]])), old.keywords if old else []

        self._change(lambda lessons: {name: extended(name, lessons.get(name)) for name in examples})

    def replace(self, name: str, examples: Sequence[str], keywords: Sequence[str]) -> None:
        self._change(lambda _: {name: (examples, keywords)})

    def forget(self, name: str) -> None:
        """A built-in intent goes back to how it came."""
        self._change(lambda _: {name: None})

    def _change(self, edit: Callable[[dict[str, Lesson]], Edits]) -> None:
        while True:
            revision = self._stored.revision()
            if self._stored.save(edit(self.lessons()), revision):
                break
        self._current()

    def _current(self) -> tuple[_Model, _Model | None]:
        revision = self._stored.revision()
        with self._lock:
            if revision > self._revision:
                stored = self._stored.all()
                # An intent's name is one more example, and often a good one.
                unseen = list(stored.keys() - self._name_vectors.keys())
                self._name_vectors.update(
                    zip(unseen, self._embedder.embed([spoken(name) for name in unseen]), strict=True)
                )
                built_in = _Model({name: stored.get(name, lesson) for name, lesson in self._defaults.items()}, {})
                taught = _Model(stored, {name: self._name_vectors[name] for name in stored}) if stored else None
                self._models, self._revision = (built_in, taught), revision
            return self._models


def _padded(text: str) -> str:
    words = re.findall(r"\w+", text.casefold())
    return f" {' '.join(words)} "
