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
KEYWORD_WEIGHT = 0.1
# Passages whose single sentences are compared with the question too. A passage's vector blurs its facts.
CLOSE_LOOK = 24
VERSIONS_PER_QUERY = 500

StoredRow = Row[*tuple[Any, ...]]
LIVE_PASSAGES = select(
    *passages.c["id", "section_id", "first_unit", "stop_unit"],
    *sections.c["version_id", "headings", "text", "units", "links", "anchor", "part"],
).select_from(passages.join(sections).join(documents, documents.c.live_version_id == sections.c.version_id))


@dataclass(frozen=True)
class Query:
    text: str
    vector: np.ndarray


@dataclass(frozen=True)
class Hit:
    passage: Passage
    document: str
    version_id: int
    section_id: int
    cosines: np.ndarray
    """For each query."""
    keywords: np.ndarray
    """For each query, BM25 as a share of the best passage's."""
    unit_vectors: np.ndarray
    unit_cosines: np.ndarray
    """Query by unit."""

    @property
    def score(self) -> float:
        meaning = (self.cosines.mean() + self.unit_cosines.mean(0).max()) / 2
        return float(meaning + KEYWORD_WEIGHT * self.keywords.mean())


class Search:
    def __init__(self, engine: Engine, model: str, dimensions: int) -> None:
        self._engine, self._model, self._dimensions = engine, model, dimensions
        self.keywords = KeywordIndex()
        self._vectors = VectorIndex.empty(dimensions)
        self._revision: int | None = None
        self._lock = threading.Lock()

    def find(self, queries: Sequence[Query], limit: int) -> list[Hit]:
        """The passages that best fit the queries together, best first."""
        self.refresh()
        index, vectors = self._vectors, np.stack([query.vector for query in queries])
        cosines = index.cosines(vectors)
        keywords = np.stack([self._keyword_shares(query.text, index.passages) for query in queries])
        order = np.argsort(-(cosines + KEYWORD_WEIGHT * keywords).sum(0))
        # The best keyword matches get a close look whatever their cosine: embeddings are deaf to codes.
        by_words = [at for at in np.argsort(-keywords[0])[:3] if keywords[0, at]]
        best = {int(index.passages[at]): at for at in [*order[: max(limit, CLOSE_LOOK)], *by_words]}
        # The text comes from SQL each time, so an index that lags can never bring back a deleted passage.
        query = LIVE_PASSAGES.add_columns(documents.c.name, passages.c.unit_vectors).where(passages.c.id.in_(best))
        with self._engine.connect() as connection:
            rows = connection.execute(query).all()
        hits = []
        for row in rows:
            at, units = best[row.id], np.frombuffer(row.unit_vectors, "<f2").reshape(-1, self._dimensions).astype("f")
            likeness = cosines[:, at], keywords[:, at], units, np.einsum("qd,ud->qu", vectors, units)
            hits.append(Hit(_passage(row), row.name, row.version_id, row.section_id, *likeness))
        return sorted(hits, key=lambda hit: -hit.score)[:limit]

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
                texts = ((row.id, row.version_id, _passage(row).titled_text) for row in added)
                self.keywords.change(indexed - live, texts)
                vectors = [(row.id, row.version_id, row.vector) for row in added]
                self._vectors = self._vectors.changed(indexed - live, vectors)
            self._revision = current

    def _stored(self, connection: Connection, version_ids: list[int]) -> Iterator[StoredRow]:
        query = LIVE_PASSAGES.add_columns(passages.c.vector).where(passages.c.model == self._model)
        for at in range(0, len(version_ids), VERSIONS_PER_QUERY):
            some = sections.c.version_id.in_(version_ids[at : at + VERSIONS_PER_QUERY])
            yield from connection.execute(query.where(some))

    def _keyword_shares(self, text: str, passage_ids: np.ndarray) -> np.ndarray:
        found, shares = self.keywords.best(text, KEYWORD_DEPTH), np.zeros(len(passage_ids))
        places = np.flatnonzero(np.isin(passage_ids, list(found)))
        shares[places] = [found[passage] for passage in passage_ids[places].tolist()]
        return shares / max(found.values(), default=1)


def _passage(row: StoredRow) -> Passage:
    units, links = tuple(map(Unit._make, row.units)), tuple(map(Link._make, row.links))
    section = Section(tuple(row.headings), row.text, units, links, row.anchor, row.part)
    return Passage(section, row.first_unit, row.stop_unit)
