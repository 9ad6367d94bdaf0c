"""Merges what keywords and vectors find."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from urllib.parse import quote

import numpy as np
from sqlalchemy import Engine, select

from knowledge_base.documents.passages import Passage
from knowledge_base.documents.sections import LONGEST_SECTION
from knowledge_base.embedding import Encoder, vectors_of
from knowledge_base.search.blocks import Block, Blocks, allowed_parts
from knowledge_base.search.indexes import Indexes
from knowledge_base.search.stored import PASSAGES, StoredRow, passage_of
from knowledge_base.tables import documents, passage_vectors, passages, sketches

KEYWORD_DEPTH, COMPARED_BY_KEYWORDS = 200, 30
# What the best keyword match is worth, in units of cosine.
KEYWORD_WEIGHT = 0.1
# Passages whose single sentences are compared with the question too. A passage's vector blurs its facts.
CLOSE_LOOK = 24
# These get a close look whatever their cosine, as embeddings are deaf to codes. Without vectors yet, they get them.
BEST_BY_KEYWORDS = 3
LIVE_PASSAGES = (
    PASSAGES.add_columns(*documents.c["name", "url", "product"], *passage_vectors.c["vector", "unit_vectors"])
    .add_columns(sketches.c.model)
    .join(documents, documents.c.live_version_id == passages.c.version_id)
    .outerjoin(passage_vectors)
    .outerjoin(sketches, sketches.c.passage_id == passages.c.id)
)
VECTORS = select(*passage_vectors.c["passage_id", "vector"]).join(
    sketches, sketches.c.passage_id == passage_vectors.c.passage_id
)


@dataclass(frozen=True)
class Query:
    text: str
    vector: np.ndarray


@dataclass(frozen=True)
class Scope:
    """Which documents may answer."""

    with_private: bool = False
    without_products: Collection[str] = ()


@dataclass(frozen=True)
class Hit:
    passage: Passage
    document: str
    url: str | None
    product: str | None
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

    def without(self, blocks: Sequence[Block]) -> Iterator["Hit"]:
        for low, part in allowed_parts(self.passage, blocks):
            own = slice(low + part.first - self.passage.first, low + part.stop - self.passage.first)
            # What follows a block is a section of its own, under an id that no stored section has.
            section_id = -(self.section_id * LONGEST_SECTION + low) if low else self.section_id
            vectors, cosines = self.unit_vectors[own], self.unit_cosines[:, own]
            yield replace(self, passage=part, section_id=section_id, unit_vectors=vectors, unit_cosines=cosines)


class Search:
    def __init__(self, engine: Engine, encoder: Encoder) -> None:
        self._engine, self._model, self._dimensions = engine, encoder.tag, encoder.dimensions
        self.indexes = Indexes(engine, encoder.tag, encoder.dimensions)
        self.blocks = Blocks(engine)
        self._embedded_now = lru_cache(256)(lambda passage: vectors_of([passage], encoder)[0])

    def find(self, queries: Sequence[Query], limit: int, scope: Scope) -> list[Hit]:
        """The passages that best fit the queries together, best first."""
        contents, vectors = self.indexes.refreshed(), np.stack([query.vector for query in queries])
        hidden = {version for version, product in contents.products.items() if product in scope.without_products}
        hidden.update(() if scope.with_private else contents.private)
        matches = [self.indexes.keywords.shares(query.text, KEYWORD_DEPTH, hidden) for query in queries]
        near = {passage for vector in vectors for passage in contents.vectors.nearest(vector, hidden)}
        near.update(passage for each in matches for passage in islice(each, COMPARED_BY_KEYWORDS))

        def keywords(passage: int) -> np.ndarray:
            return np.array([each.get(passage, 0) for each in matches])

        stored = VECTORS.where(passage_vectors.c.passage_id.in_(near), sketches.c.model == self._model)
        with self._engine.connect() as connection:
            ids, packed = zip(*found, strict=True) if (found := connection.execute(stored).all()) else ((), ())
            scores = _cosines(vectors, self._unpacked(b"".join(packed))).sum(0)
            scores += [KEYWORD_WEIGHT * sum(each.get(passage, 0) for each in matches) for passage in ids]
            best = {ids[at] for at in np.argsort(-scores)[: max(limit, CLOSE_LOOK)]}
            best.update(islice(matches[0], BEST_BY_KEYWORDS))
            # The text comes from SQL each time, so an index that lags can never bring back a deleted passage.
            query = LIVE_PASSAGES if scope.with_private else LIVE_PASSAGES.where(documents.c.audience == "public")
            rows = connection.execute(query.where(passages.c.id.in_(best)).order_by(passages.c.id)).all()
        blocks = self.blocks.all()
        hits = (hit for row in rows for hit in self._hit(row, vectors, keywords(row.id)).without(blocks))
        return sorted(hits, key=lambda hit: -hit.score)[:limit]

    def _hit(self, row: StoredRow, queries: np.ndarray, keywords: np.ndarray) -> Hit:
        passage = passage_of(row)
        is_stored = row.model == self._model
        own = self._unpacked(row.vector + row.unit_vectors if is_stored else self._embedded_now(passage).tobytes())
        cosines = _cosines(queries, own)
        name = f"{row.name}/{row.part}" if row.part else row.name
        url = f"{row.url.partition('#')[0]}#{quote(row.anchor)}" if row.url and row.anchor else row.url
        place = name, url, row.product, row.version_id, row.section_id
        return Hit(passage, *place, cosines[:, 0], keywords, own[1:], cosines[:, 1:])

    def _unpacked(self, packed: bytes) -> np.ndarray:
        return np.frombuffer(packed, "<f2").reshape(-1, self._dimensions).astype(np.float32)


def _cosines(queries: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    # Not the @ operator: BLAS's threads would spin on, and slow the model that runs next.
    return np.einsum("qd,vd->qv", queries, vectors)
