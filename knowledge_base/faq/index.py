"""The FAQ at one revision, ready to be searched. Never changed in place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knowledge_base.faq.entries import Entry, wording_key

# In units of cosine. Among hundreds of like questions, the embedder alone may miss the one with the right code.
NAME_WEIGHT = 0.1


@dataclass(frozen=True)
class Embedded:
    entry: Entry
    vectors: np.ndarray
    """One for each question."""

    @cached_property
    def keys(self) -> list[str]:
        return [wording_key(question) for question in self.entry.questions]


@dataclass(frozen=True)
class Wording:
    id: int
    entry: Entry
    text: str


class FaqIndex:
    def __init__(self, embedded: Mapping[int, Embedded], revision: int = 0) -> None:
        self.embedded, self.revision = embedded, revision
        self.entries = {id: each.entry for id, each in embedded.items()}
        self._wordings = [Wording(id, entry, text) for id, entry in self.entries.items() for text in entry.questions]
        keys = (key for each in embedded.values() for key in each.keys)
        self._by_key = dict(zip(keys, self._wordings, strict=True))
        self.words = frozenset(" ".join(self._by_key).split())

    def __len__(self) -> int:
        return len(self._wordings)

    def worded(self, question: str) -> Wording | None:
        """The wording that is the question itself, whatever its audience."""
        return self._by_key.get(wording_key(question))

    def nearest(self, question: str, vector: np.ndarray, is_staff: bool) -> Iterator[tuple[Wording, float]]:
        """With their cosines, best first. Entries with the same answer are not rivals, so only one of them comes."""
        # Not the @ operator: BLAS's threads would spin on, and slow the model that runs next.
        cosines, answers = np.einsum("wd,d->w", self._vectors, vector), set()
        scores = cosines.copy()
        for word in self.names_and_codes(question):
            scores[self._places[word]] += NAME_WEIGHT
        for at in np.argsort(-scores):
            wording = self._wordings[at]
            if can_match(wording.entry, is_staff) and wording.entry.answer not in answers:
                answers.add(wording.entry.answer)
                yield wording, float(cosines[at])

    def names_and_codes(self, text: str) -> set[str]:
        """Those that the FAQ's questions have too."""
        return set(wording_key(text).split()) & self._places.keys()

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        telling = self.names | {word for word in self.words if re.search(r"\d", word)}
        for at, key in enumerate(self._by_key):
            for word in telling.intersection(key.split()):
                places[word].append(at)
        return dict(places)

    @cached_property
    def names(self) -> frozenset[str]:
        """Words that the questions write with a capital, and never without."""
        texts = [wording.text for wording in self._wordings]
        return frozenset(name for text in texts for name in names_in(text)) - set(re.findall(r"\w+", " ".join(texts)))

    @cached_property
    def _vectors(self) -> np.ndarray:
        return np.concatenate([each.vectors for each in self.embedded.values()], dtype=np.float32)


def can_see(entry: Entry, is_staff: bool) -> bool:
    return is_staff or entry.audience == "public"


def can_match(entry: Entry, is_staff: bool) -> bool:
    return can_see(entry, is_staff) and not entry.button_only


def names_in(text: str) -> set[str]:
    """In lower case, the words with a capital within a sentence. A Heading In Title Case has none."""
    if not re.search(r"\b[a-z]{4}|\b(?:is|do|my|can|you|how)\b", text):
        return set()
    return {name.lower() for name in re.findall(r"(?<=[\w,] )[a-z]?[A-Z][^\W\d]+\b", text)}
