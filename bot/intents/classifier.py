"""The intent classifier. Every process follows the stored lessons, with no restart."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sqlalchemy import Engine

from bot.intents.learner import Learner
from bot.intents.lessons import Edits, Lesson, StoredLessons, built_in_lessons, spoken
from bot.models.runtime import Embedder
from knowledge_base.wording import padded_words

# Below this a text is out of scope. See docs/intents.md for how it was chosen.
LEAST_SCORE = 0.35
RANKING_LENGTH = 10
# A built-in intent is edited under this prefix. A shop's own "cancel" must not become small talk.
BUILT_IN = "builtin/"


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
        self._keywords = [(name, padded_words(keyword)) for name, each in lessons.items() for keyword in each.keywords]

    def rank(self, text: str, vector: np.ndarray) -> list[Ranked]:
        scores, words = self._learner.scores(text, vector), padded_words(text)
        scores.update((name, 2.0) for name, keyword in self._keywords if keyword in words)  # A rule beats any score.
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:RANKING_LENGTH]
        return [Ranked(name, min(1.0, max(0.0, scores[name]))) for name in best]


class _Following:
    """A model that is built when it is first needed, and again whenever the stored lessons have changed."""

    def __init__(self, stored: StoredLessons, build: Callable[[], _Model | None]) -> None:
        self._stored, self._build = stored, build
        self._lock, self._revision = threading.Lock(), -1
        self._model: _Model | None = None

    def current(self) -> _Model | None:
        revision = self._stored.revision()
        with self._lock:
            if revision > self._revision:
                self._model, self._revision = self._build(), revision
            return self._model

    def rank(self, text: str, vector: np.ndarray) -> list[Ranked]:
        model = self.current()
        return model.rank(text, vector) if model else []


class IntentClassifier:
    """Two models, so that nothing a shop teaches can change how turns are routed unless it is meant to."""

    def __init__(self, engine: Engine, embedder: Embedder, cache: Path) -> None:
        self._embedder, self._stored = embedder, StoredLessons(engine, embedder)
        self._defaults = {BUILT_IN + name: lesson for name, lesson in built_in_lessons(embedder, cache).items()}
        self._built_in = _Following(self._stored, self._built_in_model)
        self._taught = _Following(self._stored, self._taught_model)
        self._built_in.current()

    def route(self, text: str, vector: np.ndarray) -> Ranked:
        """The built-in intent that fits best."""
        return self._built_in.rank(text, vector)[0]

    def classify(self, text: str) -> Classification:
        """A taught intent that fits wins over the built-in ones."""
        vector = self._embedder.embed([text])[0]
        built_in, taught = self._built_in.rank(text, vector), self._taught.rank(text, vector)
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
        self._taught.current()

    def _built_in_model(self) -> _Model:
        lessons = self._defaults | self._stored.all(BUILT_IN)
        return _Model({name.removeprefix(BUILT_IN): lessons[name] for name in self._defaults}, {})

    def _taught_model(self) -> _Model | None:
        taught = {name: lesson for name, lesson in self._stored.all().items() if name not in self._defaults}
        # An intent's name is one more example, and often a good one.
        name_vectors = dict(zip(taught, self._embedder.embed([spoken(name) for name in taught]), strict=True))
        return _Model(taught, name_vectors) if taught else None
