"""Keeps both indexes in step with SQL, and merges what they find."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, Engine, Row, select

from knowledge_base.documents.blocks import Link
from knowledge_base.documents.passages import Passage
from knowledge_base.documents.sections import Section, Unit
from knowledge_base.search.keywords import KeywordIndex
from knowledge_base.search.vectors import VectorIndex
from knowledge_base.tables import documents, passages, revision, sections

KEYWORD_DEPTH = 200
# What the best keyword match is worth, in units of cosine.
KEYWORD_WEIGHT = 0.15
VERSIONS_PER_QUERY = 500

LIVE_PASSAGES = passages.join(sections).join(documents, documents.c.live_version_id == sections.c.version_id)


@dataclass(frozen=True)
class Query:
    text: str
    vector: np.ndarray
    weight: float


@dataclass(frozen=True)
class Hit:
    passage: Passage
    document: str
    version_id: int
    section_id: int
    score: float
    cosines: list[float]
    """For each query."""
    keywords: list[float]
    """For each query, BM25 as a share of the best passage's."""


class Search:
    def __init__(self, engine: Engine, model: str, dimensions: int) -> None:
        self._engine, self._model = engine, model
        self.keywords = KeywordIndex()
        self._vectors = VectorIndex.empty(dimensions)
        self._revision: int | None = None
        self._lock = threading.Lock()

    def find(self, queries: Sequence[Query], limit: int) -> list[Hit]:
        """The passages that best fit the weighted queries together, best first."""
        self.refresh()
        index = self._vectors
        cosines = index.cosines(np.stack([query.vector for query in queries]))
        keywords = np.stack([self._keyword_shares(query.text, index.passages) for query in queries])
        scores = np.array([query.weight for query in queries]) @ (cosines + KEYWORD_WEIGHT * keywords)
        best = {int(index.passages[at]): at for at in np.argsort(-scores)[:limit]}
        # The text comes from SQL each time, so an index that lags can never bring back a deleted passage.
        query = select(*passages.c["id", "first_unit", "stop_unit", "section_id"], *_section_columns(), documents.c.name)
        with self._engine.connect() as connection:
            rows = connection.execute(query.select_from(LIVE_PASSAGES).where(passages.c.id.in_(best))).all()
        hits = []
        for row in rows:
            at, passage = best[row.id], Passage(_section(row), row.first_unit, row.stop_unit)
            signals = float(scores[at]), cosines[:, at].tolist(), keywords[:, at].tolist()
            hits.append(Hit(passage, row.name, row.version_id, row.section_id, *signals))
        return sorted(hits, key=lambda hit: -hit.score)

    def refresh(self) -> None:
        """Applies whatever changed since the revision that this process last saw."""
        with self._lock, self._engine.connect() as connection:
            current = connection.scalar(select(revision.c.number))
            if current == self._revision:
                return
            live = set(connection.scalars(select(documents.c.live_version_id))) - {None}
            indexed = set(self._vectors.versions.tolist())
            if live != indexed:
                added = list(self._stored(connection, sorted(live - indexed)))
                self.keywords.change(indexed - live, ((row.id, row.version_id, text) for row, text in added))
                vectors = [(row.id, row.version_id, row.vector) for row, _ in added]
                self._vectors = self._vectors.changed(indexed - live, vectors)
            self._revision = current

    def _stored(self, connection: Connection, version_ids: list[int]) -> Iterator[tuple[Row[*tuple[Any, ...]], str]]:
        query = select(passages, *_section_columns()).select_from(LIVE_PASSAGES).where(passages.c.model == self._model)
        for at in range(0, len(version_ids), VERSIONS_PER_QUERY):
            some = sections.c.version_id.in_(version_ids[at : at + VERSIONS_PER_QUERY])
            for row in connection.execute(query.where(some)):
                yield row, Passage(_section(row), row.first_unit, row.stop_unit).titled_text

    def _keyword_shares(self, text: str, passage_ids: np.ndarray) -> np.ndarray:
        found, shares = self.keywords.best(text, KEYWORD_DEPTH), np.zeros(len(passage_ids))
        places = np.flatnonzero(np.isin(passage_ids, list(found)))
        shares[places] = [found[passage] for passage in passage_ids[places].tolist()]
        return shares / max(found.values(), default=1)


def _section_columns() -> Any:
    return sections.c["version_id", "headings", "text", "units", "links"]


def _section(row: Row[*tuple[Any, ...]]) -> Section:
    return Section(tuple(row.headings), row.text, tuple(map(Unit._make, row.units)), tuple(map(Link._make, row.links)))
