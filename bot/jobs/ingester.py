"""The two steps of ingestion, each with a subprocess of its own."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sqlalchemy import Engine

from bot.models.runtime import Embedder
from bot.models.specs import vector_space
from knowledge_base.child import Child, Work
from knowledge_base.digest import digesting
from knowledge_base.embedding import embed, vectors_of
from knowledge_base.ingestion import ingest


class Ingester:
    """Either step does nothing if it is done, or if another process is at it."""

    def __init__(self, engine: Engine, models: Path, stopping: threading.Event) -> None:
        self._engine, self._models = engine, models
        self._parser, self._embedder = Child(digesting, stopping), Child(partial(_embedding, models), stopping)

    def parse(self, version_id: int) -> None:
        """Afterwards the version answers, if only to questions that share its words."""
        ingest(self._engine, version_id, self._parser)

    def index(self, version_id: int, on_progress: Callable[[float], object] | None = None) -> None:
        embed(self._engine, version_id, vector_space(self._models).tag, self._embedder, on_progress or (lambda _: None))

    def close_if_idle(self) -> None:
        self._parser.close_if_idle()
        self._embedder.close_if_idle()

    def close(self) -> None:
        self._parser.close()
        self._embedder.close()


def _embedding(models: Path) -> Work:
    embedder = Embedder(models, in_bulk=True)
    return lambda passages: [vectors_of(passages, embedder)]
