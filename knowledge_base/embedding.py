"""The second step of ingestion: vectors for a version's passages. It carries on from wherever it stopped."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from itertools import chain
from typing import Protocol

import numpy as np
from sqlalchemy import Engine, exists, insert, select

from knowledge_base.documents.passages import Passage
from knowledge_base.errors import LeaseLost, UnreadableDocument
from knowledge_base.leases import MOST_ATTEMPTS, Lease
from knowledge_base.library import raise_revision
from knowledge_base.search.stored import PASSAGES, passage_of
from knowledge_base.search.vectors import signs
from knowledge_base.tables import passage_vectors, passages, sketches

BATCH_PASSAGES = 32
CRASHED = (
    "Indexing crashed three times, so it answers only questions that share its words. "
    "Check the server's log and its free memory, then add it again."
)

BatchEmbedder = Callable[[list[Passage]], Generator[list[np.ndarray] | None, None, None]]
"""Yields what `vectors_of` returns. Until then, it yields None well within each lease."""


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
    with suppress(LeaseLost):
        with engine.begin() as connection:
            lease = Lease(connection, version_id, parsed=True)
            ids = connection.scalars(bare.order_by(passages.c.id)).all()
        if ids and lease.attempts > MOST_ATTEMPTS:
            with engine.begin() as connection:
                lease.release(connection, status="failed", error=CRASHED)
            return
        try:
            for at in range(0, len(ids), BATCH_PASSAGES):
                report(at / len(ids))
                _embed_batch(engine, lease, ids[at : at + BATCH_PASSAGES], model, embedder)
        except (ChildProcessError, UnreadableDocument):  # It died, hung or ran out of memory.
            with engine.begin() as connection:
                lease.release(connection)
            return
        except (InterruptedError, KeyboardInterrupt):
            with suppress(LeaseLost), engine.begin() as connection:
                lease.give_back(connection)
            raise
        with engine.begin() as connection:
            raise_revision(connection)
            lease.release(connection, status="ready")


def _embed_batch(engine: Engine, lease: Lease, ids: Sequence[int], model: str, embedder: BatchEmbedder) -> None:
    with engine.connect() as connection:
        rows = connection.execute(PASSAGES.where(passages.c.id.in_(ids))).all()
    with closing(embedder([passage_of(row) for row in rows])) as results:
        for vectors in results:
            with engine.begin() as connection:
                # Only crashes in a row count.
                lease.renew(connection, **({"attempts": 1} if vectors else {}))
                # A later upload may have replaced these passages meanwhile.
                still = select(passages.c.id).where(passages.c.id.in_(ids)).with_for_update(read=True)
                if not (vectors and connection.scalars(still).all()):
                    continue
                whole = [
                    {"passage_id": row.id, "vector": own[0].tobytes(), "unit_vectors": own[1:].tobytes()}
                    for row, own in zip(rows, vectors, strict=True)
                ]
                brief = [
                    {"passage_id": row.id, "version_id": row.version_id, "model": model, "signs": signs(own[0])}
                    for row, own in zip(rows, vectors, strict=True)
                ]
                connection.execute(insert(passage_vectors), whole)
                connection.execute(insert(sketches), brief)
