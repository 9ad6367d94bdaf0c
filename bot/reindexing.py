"""Makes again every stored vector that another embedding model made.

One process holds the job for as long as it lives, not only while there is work. So during a rolling upgrade the model
in SQL can change only when a holder stops, and replicas on different models never take turns undoing each other.
"""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Column, ColumnElement, Connection, Engine, exists, select, true, update

from bot.database import upsert_into
from bot.jobs.queues import log_failure
from bot.jobs.schedule import schedule
from bot.learning.tables import gaps, groups
from bot.models.runtime import Embedder
from bot.models.specs import vector_space
from bot.tables import intents
from dialogues.flows.reading import read_flow
from dialogues.flows.tables import flow_versions
from knowledge_base.child import Child, Work
from knowledge_base.embedding import Encoder, embed_again
from knowledge_base.errors import LeaseLost
from knowledge_base.faq.tables import entries
from knowledge_base.leasing import Lease, is_free
from knowledge_base.tables import revision

JOB = "reindexing"
PAUSE_SECONDS = 5
ROWS_AT_ONCE = 32
# A group's latest questions point the same way as all of them.
GROUP_QUESTIONS = 50
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kind:
    """Rows that hold the vectors of a few texts each, beside a `model` column."""

    vectors: Column[bytes]
    dtype: str
    texts: Callable[[Connection, Any], Sequence[str]]
    is_summed: bool = False
    is_wanted: ColumnElement[bool] = field(default_factory=true)


def _questions(connection: Connection, group: Any) -> Sequence[str]:
    latest = select(gaps.c.question).filter_by(group_id=group.id).order_by(gaps.c.asked_at.desc())
    return connection.scalars(latest.limit(GROUP_QUESTIONS)).all()


# Groups come first: until they are done, new questions cannot join them.
KINDS = (
    Kind(groups.c.vector, "<f2", _questions, is_summed=True, is_wanted=exists().where(gaps.c.group_id == groups.c.id)),
    Kind(intents.c.vectors, "<f4", lambda _, row: row.examples),
    Kind(flow_versions.c.vectors, "<f4", lambda _, row: read_flow(row.source).phrases),
    Kind(entries.c.vectors, "<f2", lambda _, row: row.questions),
)


class Reindexer:
    def __init__(self, engine: Engine, models: Path) -> None:
        self._engine, self._models = engine, models

    def work(self, stopping: threading.Event) -> None:
        with closing(_ChildEncoder(self._models, stopping)) as encoder:
            hold_and_reindex(self._engine, encoder, stopping, rest=encoder.close)


def hold_and_reindex(
    engine: Engine, encoder: Encoder, stopping: threading.Event, rest: Callable[[], object] = lambda: None
) -> None:
    """Waits for the job, then does it until stopped. `rest` is called whenever nothing is left to do."""
    while not stopping.is_set():
        try:
            with engine.begin() as connection:
                connection.execute(upsert_into(engine, schedule).on_conflict_do_nothing(), {"id": JOB})
            with suppress(LeaseLost), Lease(engine, schedule, JOB, is_free(schedule), stopping) as lease:
                _keep_current(lease, encoder, rest)
        except InterruptedError:
            return
        except Exception as error:
            log_failure("Re-indexing", error)
        stopping.wait(PAUSE_SECONDS)


def _keep_current(lease: Lease, encoder: Encoder, rest: Callable[[], object]) -> None:
    seen = None
    while True:
        with lease.engine.connect() as connection:
            current = connection.scalar(select(revision.c.number))
        rows = sum(_renew(lease, kind, encoder) for kind in KINDS)
        # Looking for stale passages reads a large table, so it waits for a change.
        passages, seen = embed_again(lease, encoder) if current != seen else 0, current
        if rows or passages:
            log.info("Re-indexed %s passages and %s other rows with %s", passages, rows, encoder.tag)
        rest()
        lease.sleep(PAUSE_SECONDS)


def _renew(lease: Lease, kind: Kind, encoder: Encoder) -> int:
    table = kind.vectors.table
    (key,) = table.primary_key
    with lease.engine.connect() as connection:
        keys = connection.scalars(select(key).where(table.c.model != encoder.tag, kind.is_wanted)).all()
    for at in range(0, len(keys), ROWS_AT_ONCE):
        lease.check()
        with lease.engine.connect() as connection:
            rows = connection.execute(select(table).where(key.in_(keys[at : at + ROWS_AT_ONCE]))).all()
            texts = [kind.texts(connection, row) for row in rows]
        vectors = iter(encoder.embed([text for own in texts for text in own]))
        with lease.writing() as connection:
            for row, own in zip(rows, texts, strict=True):
                made = np.array(list(islice(vectors, len(own))), np.float32)
                packed = (made.sum(0) if kind.is_summed else made).astype(kind.dtype).tobytes()
                # An edit that came meanwhile brought vectors of its own.
                unchanged = key == row._mapping[key], kind.vectors == row._mapping[kind.vectors]
                if own or not kind.is_summed:
                    connection.execute(
                        update(table).where(*unchanged).values({kind.vectors: packed, "model": encoder.tag})
                    )
    return len(keys)


class _ChildEncoder:
    """The embedder in a subprocess of the lowest priority, started when it is first needed."""

    def __init__(self, models: Path, stopping: threading.Event) -> None:
        self.tag, self.dimensions = vector_space(models)
        self._child = Child(partial(_embedding, models), stopping)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        (vectors,) = (result for result in self._child(texts) if result is not None)
        return np.asarray(vectors)

    def close(self) -> None:
        self._child.close()


def _embedding(models: Path) -> Work:
    embedder = Embedder(models, in_bulk=True)
    return lambda texts: [embedder.embed(texts)]
