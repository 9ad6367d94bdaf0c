"""Keeps this process's indexes in step with SQL."""

import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Engine, Select, select

from knowledge_base.search.keywords import KeywordIndex
from knowledge_base.search.stored import StoredRow
from knowledge_base.search.vectors import VectorIndex
from knowledge_base.tables import documents, passages, revision, sketches, versions

VERSIONS_PER_QUERY = 500
LIVE = select(versions.c.id, versions.c.status, documents.c.audience, documents.c.product).join(
    documents, documents.c.live_version_id == versions.c.id
)


@dataclass(frozen=True)
class Contents:
    """The live versions, at one revision."""

    vectors: VectorIndex
    live: frozenset[int] = frozenset()
    embedded: frozenset[int] = frozenset()
    """Those whose every passage has a vector from this process's model."""
    private: frozenset[int] = frozenset()
    products: dict[int, str] = field(default_factory=dict)
    """For those that are about one product, its name."""


class Indexes:
    def __init__(self, engine: Engine, model: str, dimensions: int) -> None:
        self._engine, self._model = engine, model
        self.keywords = KeywordIndex()
        self._contents = Contents(VectorIndex.empty(dimensions))
        self._revision: int | None = None
        self._lock = threading.Lock()

    def refreshed(self) -> Contents:
        """Applies whatever changed since the revision that this process last saw."""
        with self._lock, self._engine.connect() as connection:
            current = connection.scalar(select(revision.c.number))
            if current != self._revision:
                self._contents, self._revision = self._changed(connection, self._contents), current
            return self._contents

    def _changed(self, connection: Connection, old: Contents) -> Contents:
        rows = connection.execute(LIVE).all()
        live = frozenset(version for version, *_ in rows)
        ready = frozenset(version for version, status, *_ in rows if status == "ready")
        stale = select(sketches.c.version_id).where(sketches.c.model != self._model).distinct()
        embedded = ready - {version for (version,) in _of_versions(connection, stale, ready - old.embedded)}
        vectors = old.vectors
        if embedded != old.embedded:
            packed = select(*sketches.c["passage_id", "version_id", "signs"]).filter_by(model=self._model)
            added = list(_of_versions(connection, packed, embedded - old.embedded))
            vectors = vectors.changed(old.embedded - embedded, added)
        if live != old.live:
            texts = select(*passages.c["id", "version_id", "titled_text"])
            self.keywords.change(old.live - live, _of_versions(connection, texts, live - old.live))
        private = frozenset(version for version, _, audience, _ in rows if audience != "public")
        return Contents(vectors, live, embedded, private, {version: name for version, *_, name in rows if name})


def _of_versions(connection: Connection, query: Select[*tuple[Any, ...]], ids: Collection[int]) -> Iterator[StoredRow]:
    ordered = sorted(ids)
    for at in range(0, len(ordered), VERSIONS_PER_QUERY):
        some = query.selected_columns.version_id.in_(ordered[at : at + VERSIONS_PER_QUERY])
        yield from connection.execute(query.where(some)).all()
