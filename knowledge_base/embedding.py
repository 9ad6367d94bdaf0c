"""The second step of ingestion: vectors for a version's passages. It carries on from wherever it stopped."""

import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from itertools import chain
from typing import Protocol

import numpy as np
from sqlalchemy import Connection, Engine, delete, exists, insert, select

from knowledge_base.documents.passages import Passage
from knowledge_base.errors import LeaseLost, UnreadableDocument
from knowledge_base.ingestion import lease_version
from knowledge_base.leasing import MOST_ATTEMPTS, Lease
from knowledge_base.library import raise_revision
from knowledge_base.search.stored import PASSAGES, StoredRow, passage_of
from knowledge_base.search.vectors import signs
from knowledge_base.tables import passage_vectors, passages, sketches

BATCH_PASSAGES = 32
CRASHED = (
    "Indexing crashed three times, so it answers only questions that share its words. "
    "Check the server's log and its free memory, then add it again."
)
log = logging.getLogger(__name__)

BatchEmbedder = Callable[[list[Passage]], Generator[list[np.ndarray] | None, None, None]]
"""Yields what `vectors_of` returns. Until then, it yields None every few seconds."""


class Encoder(Protocol):
    @property
    def tag(self) -> str:
        """Names the model; vectors with different tags cannot be compared."""

    @property
    def dimensions(self) -> int: ...

    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


def vectors_of(some: Sequence[Passage], encoder: Encoder) -> list[np.ndarray]:
    """For each passage: its own vector, then one for each of its units."""
    texts = [[passage.titled_text, *passage.unit_texts] for passage in some]
    vectors = encoder.embed(list(chain.from_iterable(texts))).astype("<f2")
    return np.split(vectors, np.cumsum([len(own) for own in texts]))[:-1]


def embed(
    engine: Engine, version_id: int, model: str, embedder: BatchEmbedder, report: Callable[[float], object]
) -> None:
    """Afterwards the version is ready, unless the embedder crashed. `report` is told the share that is done."""
    bare = select(passages.c.id).filter_by(version_id=version_id)
    bare = bare.where(~exists().where(sketches.c.passage_id == passages.c.id))
    with suppress(LeaseLost), lease_version(engine, version_id, parsed=True) as lease:
        with engine.connect() as connection:
            ids = connection.scalars(bare.order_by(passages.c.id)).all()
        if ids and lease.row.attempts > MOST_ATTEMPTS:
            lease.finish(status="failed", error=CRASHED)
            return
        try:
            for at in range(0, len(ids), BATCH_PASSAGES):
                report(at / len(ids))
                _embed_batch(lease, ids[at : at + BATCH_PASSAGES], model, embedder)
        except (ChildProcessError, UnreadableDocument):  # It died, hung or ran out of memory.
            with engine.begin() as connection:
                lease.release(connection)
            return
        with engine.begin() as connection:
            raise_revision(connection)
            lease.release(connection, status="ready")


def embed_again(lease: Lease, encoder: Encoder) -> int:
    """Replaces the vectors that another model made, and returns for how many passages."""
    stale = select(sketches.c.passage_id).where(sketches.c.model != encoder.tag)
    with lease.engine.connect() as connection:
        ids = connection.scalars(stale.order_by(sketches.c.version_id, sketches.c.passage_id)).all()
    if ids:
        log.warning("The embedding model has changed. %s passages answer by keywords until re-indexed", len(ids))
    for at in range(0, len(ids), BATCH_PASSAGES):
        lease.check()
        rows = _rows(lease.engine, ids[at : at + BATCH_PASSAGES])
        vectors = vectors_of([passage_of(row) for row in rows], encoder)
        with lease.engine.begin() as connection:
            raise_revision(connection)
            lease.renew(connection)
            _store(connection, rows, vectors, encoder.tag)
    return len(ids)


def _embed_batch(lease: Lease, ids: Sequence[int], model: str, embedder: BatchEmbedder) -> None:
    rows = _rows(lease.engine, ids)
    with closing(embedder([passage_of(row) for row in rows])) as results:
        for vectors in results:
            # Only crashes in a row count.
            with lease.writing(**({"attempts": 1} if vectors else {})) as connection:
                if vectors:
                    _store(connection, rows, vectors, model)


def _rows(engine: Engine, ids: Sequence[int]) -> Sequence[StoredRow]:
    with engine.connect() as connection:
        return connection.execute(PASSAGES.where(passages.c.id.in_(ids))).all()


def _store(connection: Connection, rows: Sequence[StoredRow], vectors: Sequence[np.ndarray], model: str) -> None:
    # A later upload may have replaced these passages meanwhile.
    still = select(passages.c.id).where(passages.c.id.in_([row.id for row in rows])).with_for_update(read=True)
    ids = set(connection.scalars(still))
    made = [(row, own) for row, own in zip(rows, vectors, strict=True) if row.id in ids]
    whole = [{"passage_id": row.id, "vector": own[0].tobytes(), "unit_vectors": own[1:].tobytes()} for row, own in made]
    brief = [
        {"passage_id": row.id, "version_id": row.version_id, "model": model, "signs": signs(own[0])}
        for row, own in made
    ]
    for table, values in ((passage_vectors, whole), (sketches, brief)) if made else ():
        connection.execute(delete(table).where(table.c.passage_id.in_(ids)))
        connection.execute(insert(table), values)
