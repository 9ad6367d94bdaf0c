"""The durable half of ingestion: claim a version, stage its passages, then switch it on at once."""

import time
import uuid
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from itertools import groupby

from sqlalchemy import ColumnElement, Connection, Engine, delete, insert, select, update

from knowledge_base.digest import Batch
from knowledge_base.errors import KnowledgeError, LeaseLost
from knowledge_base.library import raise_revision
from knowledge_base.tables import documents, files, passages, sections, versions

LEASE_SECONDS = 15
MOST_ATTEMPTS = 3

Digester = Callable[[str, bytes], Generator[Batch | None, None, None]]
"""Takes a name and content. While it has no batch ready, it yields None well within each lease."""


def unfinished(engine: Engine) -> list[int]:
    """Versions that wait for a worker, or whose worker has died."""
    with engine.connect() as connection:
        return list(connection.scalars(select(versions.c.id).where(_claimable()).order_by(versions.c.id)))


def ingest(engine: Engine, version_id: int, digester: Digester) -> None:
    """Does nothing if the version is finished, deleted or in another worker's hands."""
    with suppress(LeaseLost):
        job = _Job(engine, version_id)
        try:
            if job.attempts > MOST_ATTEMPTS:
                raise KnowledgeError("Reading the file crashed three times. Export it again, or split it.")
            with closing(digester(*job.file())) as batches:
                for batch in batches:
                    job.stage(batch)
            job.switch_on()
        except LeaseLost:
            raise
        except KnowledgeError as error:
            job.end(status="failed", error=str(error))
        except ChildProcessError:  # The file may be at fault, or the machine; the attempts will tell.
            job.end(status="queued")
        except (KeyboardInterrupt, InterruptedError):  # A shutdown is no fault of the file.
            job.end(status="queued", attempts=job.attempts - 1)
            raise


def _claimable() -> ColumnElement[bool]:
    return versions.c.status.in_(["queued", "processing"]) & (versions.c.lease_until < time.time())


class _Job:
    def __init__(self, engine: Engine, version_id: int) -> None:
        self._engine, self._id, self._holder = engine, version_id, uuid.uuid4().hex
        claim = update(versions).where(versions.c.id == version_id, _claimable())
        claim = claim.values(status="processing", attempts=versions.c.attempts + 1, **self._lease())
        with engine.begin() as connection:
            row = connection.execute(claim.returning(versions.c.attempts, versions.c.document_id)).first()
            if row is None:
                raise LeaseLost
            _drop_sections(connection, version_id)  # What an earlier attempt left.
        self.attempts, self._document_id = row

    def file(self) -> tuple[str, bytes]:
        query = select(documents.c.name, files.c.content).select_from(documents.join(versions).join(files))
        with self._engine.connect() as connection:
            row = connection.execute(query.where(versions.c.id == self._id)).first()
        if row is None:
            raise LeaseLost
        return row.name, row.content

    def stage(self, batch: Batch | None) -> None:
        with self._engine.begin() as connection:
            self._update(connection, **self._lease(), **({"warning": batch.warning} if batch else {}))
            if batch:
                connection.execute(insert(passages), list(self._passage_rows(connection, batch)))

    def switch_on(self) -> None:
        this_document = documents.c.id == self._document_id
        with self._engine.begin() as connection:
            raise_revision(connection)
            self._update(connection, status="ready", lease_until=0)
            live = connection.scalar(select(documents.c.live_version_id).where(this_document)) or 0
            # Two uploads may finish out of order; the later upload wins.
            connection.execute(update(documents).where(this_document).values(live_version_id=max(live, self._id)))
            _drop_sections(connection, min(live, self._id))

    def end(self, **outcome: object) -> None:
        with self._engine.begin() as connection:
            self._update(connection, lease_until=0, **outcome)
            _drop_sections(connection, self._id)

    def _passage_rows(self, connection: Connection, batch: Batch) -> Iterator[dict[str, object]]:
        vectors = iter(batch.vectors)
        for section, own in groupby(batch.passages, lambda passage: passage.section):
            stored = insert(sections).returning(sections.c.id)
            section_id = connection.scalar(stored, {"version_id": self._id, **vars(section)})
            for passage in own:
                place = {"section_id": section_id, "first_unit": passage.first, "stop_unit": passage.stop}
                own_vector, *unit_vectors = (vector.tobytes() for vector in next(vectors))
                yield {**place, "model": batch.model, "vector": own_vector, "unit_vectors": b"".join(unit_vectors)}

    def _lease(self) -> dict[str, object]:
        return {"lease_holder": self._holder, "lease_until": time.time() + LEASE_SECONDS}

    def _update(self, connection: Connection, **values: object) -> None:
        held = update(versions).where(versions.c.id == self._id, versions.c.lease_holder == self._holder)
        if not connection.execute(held.values(values)).rowcount:
            raise LeaseLost


def _drop_sections(connection: Connection, version_id: int) -> None:
    connection.execute(delete(sections).where(sections.c.version_id == version_id))
