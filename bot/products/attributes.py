"""Matches a question to the columns that answer it, by their words and then by meaning."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from bot.models.runtime import Models
from bot.products.wording import Item
from knowledge_base.catalogue.index import Index
from knowledge_base.catalogue.units import measure, split_heading
from knowledge_base.catalogue.words import SMALL_WORDS, alike, stem, words

# English asks for these with an adjective or a verb, where a column has a noun.
_NOUNS = {
    "weigh heavy light": "weight",
    "tall high": "height",
    "wide": "width",
    "deep": "depth",
    "thick": "thickness",
    "long": "length",
    "big large small": "size dimensions",
    "measure measurements": "dimensions",
    "made": "material",
    "makes": "brand manufacturer",
    "fast": "speed",
    "loud noisy quiet": "noise",
    "far": "range",
    "powerful watts": "power wattage",
    "origin": "country made",
    "hold": "capacity volume",
}
NOUNS = {stem(word): {*map(stem, nouns.split())} for asked, nouns in _NOUNS.items() for word in asked.split()}
# They compete with the real columns, so that a question about a column that is lacking does not land on its neighbour.
_USUAL = (
    "weight",
    "size",
    "colour",
    "material",
    "warranty",
    "delivery",
    "instructions",
    "cleaning",
    "reviews",
    "battery life",
    "charging time",
    "memory",
    "water resistance",
)
_UNITS_OF = {"wattage": "w", "power": "w", "powerful": "w", "voltage": "v", "calories": "kcal", "bright": "lm"}
_SIDES = ("length", "width", "height", "depth", "diameter")
# Cosines between a question and a column. Below SURE, the documents may know better.
WORTH_READING, NEAR, SURE, SAME = 0.42, 0.55, 0.65, 0.85
LEAST_CHANCE = 0.63


@lru_cache(4096)
def _terms(heading: str) -> frozenset[str]:
    return frozenset(
        stem(word)
        for word in words(split_heading(heading)[0])
        if word not in SMALL_WORDS and word not in ("option", "number")
    )


def _meanings(word: str) -> set[str]:
    return alike(stem(word)) | NOUNS.get(stem(word), set())


def covered(asked: Sequence[str], heading: str) -> set[str]:
    return {word for word in asked if _meanings(word) & _terms(heading)}


def columns_in_unit(index: Index, asked: Sequence[str]) -> list[str]:
    """The keys of those that "how many watts?" can mean, whatever they are called."""
    unit = measure(f"1 {_UNITS_OF.get(asked[0], asked[0])}") if len(asked) == 1 else None
    return [key for key, base in index.measures if unit and base == unit.base]


class Attributes:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._vector: Callable[[str], np.ndarray] = lru_cache(4096)(lambda text: models.embedder.embed([text])[0])

    def prepare(self, headings: Sequence[str]) -> None:
        for heading in (*headings, *_USUAL):
            self._asking(heading)

    def by_words(self, asked: Sequence[str], headings: Sequence[str]) -> list[str]:
        """The columns that the words spell out, provided that they leave no word over."""
        meant = set().union(*map(_meanings, asked))
        named = [each for each in headings if _terms(each) and _terms(each) <= meant]
        named = [each for each in named if not any(_terms(each) < _terms(other) for other in named)]
        if named and set(asked) == set().union(*(covered(asked, each) for each in named)):
            return named
        if asked and all(_meanings(word) & {stem("size"), stem("dimensions")} for word in asked):
            return [each for each in headings if split_heading(each)[0].casefold() in _SIDES]
        return []

    def nearest(self, sentence: str, headings: Sequence[str]) -> tuple[str, float]:
        """The column nearest in meaning, and how near. None of them ("") if a column that is lacking is nearer."""
        usual = [
            each for each in _USUAL if not any(self._asking(each) @ self._asking(other) > SAME for other in headings)
        ]
        likeness = np.array([self._asking(each) for each in (*headings, *usual)]) @ self._vector(sentence)
        best = int(likeness.argmax())
        return (headings[best], float(likeness[best])) if best < len(headings) else ("", 0)

    def by_meaning(self, sentence: str, asked: Sequence[str], headings: Sequence[str], item: Item) -> tuple[str, float]:
        """The nearest of all the catalogue's columns, and how surely the item's value for it answers: 0 if not."""
        heading = self.nearest(sentence, headings)[0]
        values = item.values(heading)
        return heading, self._likeness(sentence, asked, heading, values[0]) if values else 0

    def _likeness(self, sentence: str, asked: Sequence[str], heading: str, value: str) -> float:
        fact = f"{split_heading(heading)[0]}: {value[:200]}"
        likeness = float((self._asking(heading) + self._vector(fact)) @ self._vector(sentence)) / 2
        shared = covered(asked, heading)
        # A shared word lifts the likeness, though "screen resolution" is not "screen size". The reader can tell.
        if likeness >= NEAR and len(shared) in (0, len(set(asked))):
            return likeness
        if likeness < WORTH_READING:
            return 0
        chance = 1 - self._models.reader.read(f"{fact}.", sentence, []).chances["unknown"]
        return likeness if chance >= LEAST_CHANCE else 0

    def _asking(self, heading: str) -> np.ndarray:
        return self._vector(f"what is its {split_heading(heading)[0].casefold()}?")
