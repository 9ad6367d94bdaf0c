"""What each intent is learned from: the built-in lessons, and the shop's own in SQL."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from filelock import FileLock
from sqlalchemy import Engine, delete, insert, select, update

from bot.errors import Refused
from bot.models.runtime import Embedder
from bot.models.specs import EMBEDDER
from bot.tables import intent_revision, intents

BUILT_IN_FILE = Path(__file__).parent / "builtin.yaml"
# Learning takes memory by the square of this, and time by the cube.
MOST_EXAMPLES = 3_000

Edits = Mapping[str, tuple[Sequence[str], Sequence[str]] | None]
"""By intent, its new examples and keywords, or None to delete it."""


@dataclass(frozen=True)
class Lesson:
    examples: list[str]
    keywords: list[str]
    vectors: np.ndarray
    """One for each example."""


def spoken(name: str) -> str:
    """An intent's name as words: "CardNotWorking" and "card_not_working" give "card not working"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip() or name


def built_in_lessons(embedder: Embedder, cache: Path) -> dict[str, Lesson]:
    return {
        name: shipped_lesson(embedder, cache, each["examples"], each.get("keywords", []))
        for name, each in yaml.load(BUILT_IN_FILE.read_bytes(), yaml.CSafeLoader).items()
    }


def shipped_lesson(embedder: Embedder, cache: Path, examples: list[str], keywords: list[str]) -> Lesson:
    """Embedding the examples would add seconds to every start, so their vectors are kept beside the model."""
    path = cache / EMBEDDER.tag / f"examples-{hashlib.sha256(repr(examples).encode()).hexdigest()[:16]}.npy"
    if not path.exists():
        with FileLock(cache / "prepare.lock"):
            draft = path.with_suffix(".partial.npy")
            np.save(draft, embedder.embed(examples))
            draft.replace(path)
    return Lesson(examples, keywords, np.load(path))


class StoredLessons:
    def __init__(self, engine: Engine, embedder: Embedder) -> None:
        self._engine, self._embedder = engine, embedder

    def revision(self) -> int:
        with self._engine.connect() as connection:
            return int(connection.execute(select(intent_revision.c.number)).scalar_one())

    def all(self, prefix: str = "") -> dict[str, Lesson]:
        with self._engine.connect() as connection:
            rows = connection.execute(
                select(intents).where(intents.c.name.startswith(prefix)).order_by(intents.c.name)
            ).all()
        return {row.name: Lesson(row.examples, row.keywords, self._vectors(row)) for row in rows}

    def save(self, lessons: Edits, seen_revision: int) -> bool:
        """Returns False, and changes nothing, if another change came first."""
        stored = self.all()
        kept = sum(len(lesson.examples) for name, lesson in stored.items() if name not in lessons)
        written = {name: lesson for name, lesson in lessons.items() if lesson}
        if kept + sum(len(examples) for examples, _ in written.values()) > MOST_EXAMPLES:
            raise Refused(f"That would make more than {MOST_EXAMPLES:,} examples. Ten to twenty an intent are enough.")
        vectors = {
            text: vector for each in stored.values() for text, vector in zip(each.examples, each.vectors, strict=True)
        }
        new = list({text for examples, _ in written.values() for text in examples} - vectors.keys())
        vectors.update(zip(new, self._embedder.embed(new), strict=True))
        with self._engine.begin() as connection:
            unchanged = update(intent_revision).where(intent_revision.c.number == seen_revision)
            if not connection.execute(unchanged.values(number=seen_revision + 1)).rowcount:
                return False
            connection.execute(delete(intents).where(intents.c.name.in_(lessons)))
            for name, (examples, keywords) in written.items():
                packed = np.array([vectors[text] for text in examples], "<f4").tobytes()
                row = {"name": name, "examples": examples, "keywords": keywords, "model": self._embedder.tag}
                connection.execute(insert(intents), {**row, "vectors": packed})
        return True

    def _vectors(self, row: Any) -> np.ndarray:
        if row.model != self._embedder.tag:
            return self._embedder.embed(row.examples)
        return np.frombuffer(row.vectors, "<f4").reshape(-1, self._embedder.dimensions)
