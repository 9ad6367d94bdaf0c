"""Keeps the starter in step with the stored flows and the taught intents."""

import threading
from functools import cache
from pathlib import Path

import numpy as np
import yaml
from sqlalchemy import Engine

from bot.flows.starter import Starter
from bot.intents.classifier import BUILT_IN
from bot.intents.lessons import Lesson, StoredLessons, built_in_lessons, shipped_lesson
from bot.models.runtime import Embedder
from dialogues.flows.store import Live


class CurrentStarter:
    def __init__(self, engine: Engine, embedder: Embedder, cache_folder: Path) -> None:
        self._lessons, self._embedder, self._cache_folder = StoredLessons(engine, embedder), embedder, cache_folder
        self._lock = threading.Lock()
        self._built: tuple[tuple[int, int], Starter] | None = None

    def of(self, live: Live) -> Starter:
        uses_intents = any(each.flow.intents for each in live.flows.values())
        revisions = live.revision, self._lessons.revision() if uses_intents else 0
        with self._lock:
            if self._built is None or self._built[0] != revisions:
                lessons = self._lessons.all() if uses_intents else {}
                taught = {name: each for name, each in lessons.items() if not name.startswith(BUILT_IN)}
                self._built = revisions, Starter(live.flows, taught, _others(self._embedder, self._cache_folder))
            return self._built[1]


@cache
def _others(embedder: Embedder, cache_folder: Path) -> Lesson:
    near = yaml.safe_load((Path(__file__).parent / "near_misses.yaml").read_bytes())
    lessons = [*built_in_lessons(embedder, cache_folder).values(), shipped_lesson(embedder, cache_folder, near, [])]
    texts = [text for each in lessons for text in each.examples]
    return Lesson(texts, [], np.concatenate([each.vectors for each in lessons]))
